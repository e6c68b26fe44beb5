"""Tasks against the contracts of the plan's agents."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

from workgraph.checks.spelling import nearest_ids
from workgraph.edits import AddEntry, SetField, SetListEntry
from workgraph.estimate.team.assignment import Impasse, assign, own_roles
from workgraph.estimate.team.contracts import Contracts
from workgraph.graph import members
from workgraph.model import Agent, Finding, Location, Severity, Task
from workgraph.relations import Relations
from workgraph.rules.rule import Context, Offers, Rule
from workgraph.wording import listing, names, quote, short_name, shorten

_MOST_SENDERS = 8  # reported for one task


def _give_to(agent: str | None, context: Context, finding: Finding) -> list[SetField]:
    return [SetField("tasks", index, "agent", agent) for index in context.lookup.unique(finding.tasks)]


def _reassign(context: Context, finding: Finding) -> Offers:
    if finding.suggestion:
        yield f"Give it to {short_name(finding.suggestion)}", _give_to(finding.suggestion, context, finding)


def _replace_or_add_agent(context: Context, finding: Finding) -> Offers:
    yield from _reassign(context, finding)
    name = finding.value or ""
    yield f"Add {short_name(name)} to the agents", [AddEntry("agents", {"id": name})]
    if finding.tasks:
        yield "Leave it to any agent", _give_to(None, context, finding)
    else:
        naming = (at for at, agent in enumerate(context.plan.agents) if name in (agent.allowed_handoffs or ()))
        yield f"Drop {short_name(name)}", [SetListEntry("agents", at, "allowedHandoffs", name, None) for at in naming]


def _reassign_or_widen(verb: str, field: str, context: Context, finding: Finding) -> Offers:
    """Another agent, or one more entry in a field of the first task's own agent."""
    yield from _reassign(context, finding)
    tasks = [context.plan.tasks[index] for index in context.lookup.unique(finding.tasks)]
    if tasks and (agent := context.lookup.agent_indexes.get(tasks[0].agent or "")) is not None:
        entry = tasks[-1].agent if field == "allowedHandoffs" else finding.value
        label = f"Let {short_name(tasks[0].agent or '')} {verb} {shorten(entry or '', 40)}"
        yield label, [SetListEntry("agents", agent, field, None, entry)]


@Rule(
    "unknown-agent",
    "error",
    "A task or a handoff names no known agent.",
    fixes=_replace_or_add_agent,
    concern="contract",
)
def unknown_agent(context: Context) -> Iterator[Finding]:
    relations, contracts = context.relations, context.contracts
    ids = list(contracts.role_of)
    mentions: list[tuple[str, str, tuple[str, ...], Location, str]] = [
        (task.agent, f"{quote(task.id)} is given to", (task.id,), task.place_of("agent"), "agent")
        for task in relations.tasks
        if task.agent and task.agent not in contracts.role_of and not task.is_milestone
    ]
    mentions += (
        (name, f"{quote(agent.id)} may hand off to", (), agent.place_of("allowedHandoffs"), "agents.allowedHandoffs")
        for agent in relations.plan.agents
        for name in agent.allowed_handoffs or ()
        if name not in contracts.role_of
    )
    nearest = nearest_ids((name for name, *_ in mentions), ids) if mentions else {}
    for name, opening, tasks, place, field in mentions:
        close = nearest.get(name, [])
        # Of two that are equally near, the list of all the agents says more than a guess.
        meant = close[0][0] if len(close) == 1 or (close and close[0][1] < close[1][1]) else None
        advice = f"Did you mean {quote(meant)}?" if meant else f"Add it, or use {names(ids, len(ids), word='or')}."
        message = f"{opening} {quote(name)}, which is not among the agents. {advice}"
        yield unknown_agent.finding(message, tasks, place, field=field, value=name, suggestion=meant)


def _misassigned(context: Context) -> Iterator[tuple[Task, int, str | None]]:
    """Each task that its own agent may not take, with that agent's role and the id of one that may."""
    contracts = context.contracts
    for task, writes in zip(context.relations.tasks, context.relations.writes.by_node, strict=True):
        role = None if task.is_milestone else contracts.role_of.get(task.agent or "")
        if role is not None and not (eligible := contracts.eligible(task, writes)) >> role & 1:
            yield task, role, next(_ids(contracts, eligible), None)


@Rule(
    "kind-not-accepted",
    "error",
    "A task's agent does not accept its kind.",
    fixes=partial(_reassign_or_widen, "accept", "accepts"),
    concern="contract",
)
def kind_not_accepted(context: Context) -> Iterator[Finding]:
    for task, role, other in _misassigned(context):
        if context.contracts.accepting(task) >> role & 1:
            continue
        agent = context.contracts.agents[role]
        accepts = f"accepts only {names(agent.accepts, len(agent.accepts))}" if agent.accepts else "accepts no kind"
        message = (
            f"{quote(task.id)} is of kind {quote(task.kind or '')}, but its agent {quote(agent.id)} {accepts}. "
            f"{f'Give the task to {quote(other)}, or add' if other else 'Add'} that kind to the agent's accepts."
        )
        yield kind_not_accepted.finding(
            message, (task.id,), task.place_of("kind"), field="kind", value=task.kind, suggestion=other
        )


@Rule(
    "write-not-allowed",
    "error",
    "A task writes where its agent may not.",
    fixes=partial(_reassign_or_widen, "write", "allowedWritePrefixes"),
    concern="contract",
)
def write_not_allowed(context: Context) -> Iterator[Finding]:
    for task, role, other in _misassigned(context):
        if not (trespass := context.contracts.trespass(task, role)):
            continue
        (entry, path), agent = trespass, context.contracts.agents[role]
        such_as = "" if path.rstrip("/") == entry.rstrip("/") else f", which takes in {quote(path)}"
        advice = f"Give the task to {quote(other)}" if other else "Narrow the write set"
        message = (
            f"{quote(task.id)} writes {quote(entry)}{such_as}, but its agent {quote(agent.id)} {_may_write(agent)}. "
            f"{advice}, or widen the agent's allowedWritePrefixes."
        )
        place = task.place_of("writeSet")
        yield write_not_allowed.finding(
            message, (task.id,), place, path, field="writeSet", value=entry, suggestion=other
        )


def _may_write(agent: Agent) -> str:
    prefixes = agent.allowed_write_prefixes
    return f"may write only in {names(prefixes, len(prefixes))}" if prefixes else "may write nothing"


@Rule(
    "handoff-not-allowed",
    "error",
    "A task waits for one whose agent may not hand off to its own.",
    fixes=partial(_reassign_or_widen, "hand off to", "allowedHandoffs"),
    concern="contract",
    stops=lambda finding: finding.tasks[-1:],
)
def handoff_not_allowed(context: Context) -> Iterator[Finding]:
    """One for each task and each agent that may not hand off to it. A milestone hands on what it was handed."""
    contracts, tasks, graph = context.contracts, context.relations.tasks, context.relations.graph
    if not contracts.restricts_handoffs:
        return
    roles = own_roles(context.relations, contracts)
    named = {node: roles[node].bit_length() - 1 for node, task in enumerate(tasks) if task.agent and roles[node]}
    tasks_of = [0] * len(contracts.agents)
    for node, role in named.items():
        tasks_of[role] |= 1 << node
    barred = cache(lambda senders: sum(tasks_of[role] for role in members(contracts.everyone ^ senders)))
    handed: dict[int, int] = {}  # by milestone: the tasks whose work passes through it
    for node in graph.order:
        if tasks[node].is_milestone:
            handed[node] = 0
            for before in graph.predecessors[node]:
                handed[node] |= handed.get(before, 1 << before)
    for node, role in named.items():
        forbidden, reported = barred(contracts.senders[role]), 0
        for before in graph.predecessors[node]:
            while reported < _MOST_SENDERS and forbidden and (senders := handed.get(before, 1 << before) & forbidden):
                sender = next(members(senders & -senders))
                forbidden ^= tasks_of[named[sender]]
                reported += 1
                yield _handoff(tasks[sender], tasks[before], tasks[node])


def _handoff(sender: Task, entry: Task, task: Task) -> Finding:
    giver, taker = quote(sender.agent or ""), quote(task.agent or "")
    through = "" if entry is sender else f" through {quote(entry.id)}"
    message = (
        f"{quote(task.id)} waits for {quote(sender.id)}{through}, but {giver} may not hand off to {taker}. "
        f"Add {taker} to the allowedHandoffs of {giver}, or give one of the tasks to another agent."
    )
    field = "dependsOn" if entry.id in task.depends_on else "impliedDependsOn"
    place = task.place_of(field)
    return handoff_not_allowed.finding(message, (sender.id, task.id), place, field=field, value=entry.id)


@Rule("no-eligible-agent", "error", "No agent could take a task.", concern="contract")
def no_eligible_agent(context: Context) -> Iterator[Finding]:
    relations, contracts = context.relations, context.contracts
    roles = own_roles(relations, contracts)
    for task, own in zip(relations.tasks, roles, strict=True):
        if not (own or task.agent or task.is_milestone or "agent" in task.unreadable):
            yield _no_taker(task, contracts)
    if contracts.restricts_handoffs:
        for impasse in assign(relations, contracts, [1] * len(roles)).impasses:
            yield _no_assignment(relations, contracts, roles, impasse)


def _no_taker(task: Task, contracts: Contracts) -> Finding:
    at = no_eligible_agent.finding("", (task.id,))
    opening = f"No agent can take {quote(task.id)}"
    accepting = contracts.accepting(task)
    if not accepting:
        message = f"{opening}: none accepts the kind {quote(task.kind or '')}. Add it to an agent's accepts."
        return at._replace(message=message, location=task.place_of("kind"), field="kind", value=task.kind)
    barred = [
        (contracts.agents[role].id, *trespass)
        for role in islice(members(accepting), 3)
        if (trespass := contracts.trespass(task, role))
    ]
    reasons = listing(f"{quote(agent)} may not write {quote(entry)}" for agent, entry, _ in barred)
    rest = ", and so on" if accepting.bit_count() > len(barred) else ""
    rest += "" if accepting == contracts.everyone else f"; no other accepts the kind {quote(task.kind or '')}"
    message = f"{opening}: {reasons}{rest}. Split the task, or widen an agent's allowedWritePrefixes."
    _, entry, path = barred[0]
    return at._replace(message=message, location=task.place_of("writeSet"), path=path, field="writeSet", value=entry)


def _no_assignment(relations: Relations, contracts: Contracts, roles: list[int], impasse: Impasse) -> Finding:
    tasks = [relations.tasks[node] for node in impasse.nodes]

    def with_agents(node: int) -> str:
        agents = names(_ids(contracts, roles[node]), roles[node].bit_count(), most=3, word="or")
        return f"{quote(relations.tasks[node].id)} ({agents})"

    first, *others = impasse.nodes
    neighbours = listing(map(with_agents, others), len(others), word="or") or "its neighbours"
    verdict = "No agent can take" if impasse.proven else "A limited search found no agent for"
    message = (
        f"{verdict} {with_agents(first)} without breaking a handoff with {neighbours}. "
        f"Widen the allowedHandoffs of these agents{'' if impasse.proven else ', or name agents for these tasks'}."
    )
    ids = tuple(dict.fromkeys(task.id for task in tasks))
    severity: Severity = "error" if impasse.proven else "warning"
    return no_eligible_agent.finding(message, ids, tasks[0].location, severity=severity, field="agent")


def _ids(contracts: Contracts, roles: int) -> Iterator[str]:
    return (contracts.agents[role].id for role in members(roles))
