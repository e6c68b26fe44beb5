"""Tasks against the contracts of the plan's agents."""

from collections.abc import Iterator
from functools import cache
from itertools import islice

from workgraph.checks.spelling import nearest_ids
from workgraph.estimate.team.assignment import Impasse, assign, own_roles
from workgraph.estimate.team.contracts import Contracts
from workgraph.graph import members
from workgraph.model import Agent, Finding, Location, Severity, Task
from workgraph.relations import Relations
from workgraph.wording import listing, names, quote

_MOST_SENDERS = 8  # reported for one task


def breaches(relations: Relations) -> Iterator[Finding]:
    contracts = Contracts(relations.plan)
    roles = own_roles(relations, contracts)
    yield from _unknown_agents(relations, contracts)
    for task, own in zip(relations.tasks, roles, strict=True):
        if task.agent and own:
            yield from _outside_contract(task, contracts, own.bit_length() - 1)
        elif not (own or task.agent or task.is_milestone or "agent" in task.unreadable):
            yield _no_taker(task, contracts)
    if contracts.restricts_handoffs:
        yield from _forbidden_handoffs(relations, contracts, roles)
        for impasse in assign(relations, contracts, [1] * len(roles)).impasses:
            yield _no_assignment(relations, contracts, roles, impasse)


def _unknown_agents(relations: Relations, contracts: Contracts) -> Iterator[Finding]:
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
        yield Finding("unknown-agent", "error", message, tasks, place, field=field, value=name, suggestion=meant)


def _outside_contract(task: Task, contracts: Contracts, role: int) -> Iterator[Finding]:
    eligible = contracts.eligible(task)
    if eligible >> role & 1:
        return
    agent = contracts.agents[role]
    other = next(_ids(contracts, eligible), None)
    instead = f"Give the task to {quote(other)}, or " if other else ""
    at = Finding("", "error", "", (task.id,), suggestion=other)
    if not contracts.accepting(task) >> role & 1:
        accepts = f"accepts only {names(agent.accepts, len(agent.accepts))}" if agent.accepts else "accepts no kind"
        message = (
            f"{quote(task.id)} is of kind {quote(task.kind or '')}, but its agent {quote(agent.id)} {accepts}. "
            f"{instead}{'add' if other else 'Add'} that kind to the agent's accepts."
        )
        place = task.place_of("kind")
        yield at._replace(rule="kind-not-accepted", message=message, location=place, field="kind", value=task.kind)
    if trespass := contracts.trespass(task, role):
        entry, path = trespass
        such_as = "" if path.rstrip("/") == entry.rstrip("/") else f", which takes in {quote(path)}"
        message = (
            f"{quote(task.id)} writes {quote(entry)}{such_as}, but its agent {quote(agent.id)} {_may_write(agent)}. "
            f"{instead}{'widen' if other else 'Narrow the write set, or widen'} the agent's allowedWritePrefixes."
        )
        at = at._replace(location=task.place_of("writeSet"), path=path, field="writeSet", value=entry)
        yield at._replace(rule="write-not-allowed", message=message)


def _may_write(agent: Agent) -> str:
    prefixes = agent.allowed_write_prefixes
    return f"may write only in {names(prefixes, len(prefixes))}" if prefixes else "may write nothing"


def _no_taker(task: Task, contracts: Contracts) -> Finding:
    at = Finding("no-eligible-agent", "error", "", (task.id,))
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


def _forbidden_handoffs(relations: Relations, contracts: Contracts, roles: list[int]) -> Iterator[Finding]:
    """One for each task and each agent that may not hand off to it. A milestone hands on what it was handed."""
    tasks, graph = relations.tasks, relations.graph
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
    return Finding("handoff-not-allowed", "error", message, (sender.id, task.id), place, field=field, value=entry.id)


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
    return Finding("no-eligible-agent", severity, message, ids, tasks[0].location, field="agent")


def _ids(contracts: Contracts, roles: int) -> Iterator[str]:
    return (contracts.agents[role].id for role in members(roles))
