"""For each rule, the ways to clear its findings. Every report lists them all, so nothing here schedules or parses."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, islice, pairwise

from workgraph import graph as graphs
from workgraph.checks.tasks import MOST_NAMED
from workgraph.edits import (
    Edit,
    SetField,
    SetListEntry,
    add_dependency,
    drop_dependency,
)
from workgraph.formats.shared.keys import layout
from workgraph.lazy import cached_property
from workgraph.model import Finding
from workgraph.paths import common_path, path_outside, patterns
from workgraph.relations import Relations, graph_of, nodes_by_id
from workgraph.wording import count, names, quote, shorten

MOST_EDITS = 25  # in one fix; a larger tangle is left to the recommended fixes
_MOST_CHOICES = 6  # of the edges of one cycle, and of the tasks that make one input

Offers = Iterator[tuple[str, Sequence[Edit]]]


class Lookup:
    """What the fixes of one analysis share. Each part is worked out when it is first needed."""

    def __init__(self, relations: Relations) -> None:
        self.relations, self.plan = relations, relations.plan

    @cached_property
    def indexes(self) -> Mapping[str, Sequence[int]]:
        return nodes_by_id(self.plan.tasks)

    @cached_property
    def agent_indexes(self) -> Mapping[str, int]:
        return {agent.id: index for index, agent in reversed(list(enumerate(self.plan.agents)))}

    @cached_property
    def ancestors(self) -> Sequence[int]:
        """By index in the whole plan, since a cycle may pass through a completed task."""
        whole = len(self.relations.tasks) == len(self.plan.tasks)
        return self.relations.ancestors if whole else graphs.ancestors(graph_of(self.plan.tasks))

    def unique(self, ids: Sequence[str]) -> list[int]:
        """The tasks' indexes, or none if an id does not say which task is meant."""
        found = [self.indexes.get(id, ()) for id in ids]
        return [indexes[0] for indexes in found] if all(len(indexes) == 1 for indexes in found) else []

    def at_fault(self, finding: Finding, field: str) -> list[int]:
        """The finding's task. Among tasks that share an id, its place tells."""
        namesakes = self.indexes[finding.tasks[0]][:MOST_EDITS]
        return [at for at in namesakes if not namesakes[1:] or self.plan.tasks[at].place_of(field) == finding.location]

    def waits_for(self, index: int, other: int) -> bool:
        """Within the scope."""
        node, before = (self.relations.node_of[self.plan.tasks[at].id] for at in (index, other))
        return bool(self.relations.ancestors[node] >> before & 1)

    def latest(self, ids: Sequence[str]) -> list[str]:
        """Those for which none of the others waits. Of the members of a cycle, one."""
        ancestors, node_of = self.relations.ancestors, self.relations.node_of
        covered, needed = 0, set()
        for id in sorted(ids, key=lambda id: -ancestors[node_of[id]].bit_count()):
            if not covered >> node_of[id] & 1:
                covered |= ancestors[node_of[id]]
                needed.add(id)
        return [id for id in ids if id in needed]

    def has_started(self, index: int) -> bool:
        return self.plan.tasks[index].status in ("running", "completed") and not self.relations.retrospective

    def may_wait(self, index: int, other: int) -> bool:
        return not self.has_started(index) and not self.ancestors[other] >> index & 1


def _short(id: str) -> str:
    return quote(shorten(id, 30))


def _write_conflict(lookup: Lookup, finding: Finding) -> Offers:
    if finding.path and finding.severity != "info":
        yield from _orders(lookup, finding)
        if _sharing_settles(lookup.relations, finding.path):
            yield _share(finding.path)


def _share(*paths: str) -> tuple[str, list[Edit]]:
    what = shorten(paths[0], 40) if len(paths) == 1 else count(len(paths), "path")
    return f"Declare {what} shared", [SetListEntry("plan", 0, "sharedWrites", None, path) for path in paths]


def _sharing_settles(relations: Relations, path: str) -> bool:
    """Not where the path is only an example of what two wider entries have in common."""
    shared, index = patterns(path)[0], relations.writes.exclusive
    if shared not in index.owners:
        return False
    others = [other for other in index.meeting(shared) if other != shared][:MOST_EDITS]
    wider = [other.folded() for other in others if path_outside(other, [shared])]
    written_twice = any(other.text.lower() == path.lower() and index.owners[other][1:] for other in others)
    return not written_twice and all(common_path(*pair) != path.lower() for pair in combinations(wider[:6], 2))


def _orders(lookup: Lookup, finding: Finding) -> Offers:
    """The tasks one after another, each way round."""
    indexes = lookup.unique(finding.tasks) if len(finding.tasks) <= MOST_EDITS else []
    offered = []
    for direction in (indexes, indexes[::-1]):
        order = _in_turn(lookup, direction)
        links = [(first, then) for first, then in pairwise(order) if not lookup.waits_for(then, first)]
        if order not in offered and all(lookup.may_wait(then, first) for first, then in links):
            offered.append(order)
            ids = [lookup.plan.tasks[index].id for index in order]
            edits = [add_dependency(then, lookup.plan.tasks[first].id) for first, then in links]
            if len(ids) == 2:
                yield f"Run {_short(ids[0])} before {_short(ids[1])}", edits
            elif ids:
                yield f"Run all {len(ids)} in turn, from {_short(ids[0])} to {_short(ids[-1])}", edits


def _in_turn(lookup: Lookup, preferred: Sequence[int]) -> list[int]:
    """As near to the preferred order as dependencies allow, with what has started first."""
    group = graphs.mask_of(preferred)
    behind = {index: lookup.ancestors[index] & group for index in preferred}
    order: dict[int, None] = {}
    for index in sorted(preferred, key=lambda index: not lookup.has_started(index)):
        if index not in order:
            order |= dict.fromkeys(sorted(graphs.members(behind[index]), key=lambda other: behind[other].bit_count()))
    return list(order)


def _fan_out_conflict(lookup: Lookup, finding: Finding) -> Offers:
    for index in lookup.unique(finding.tasks):
        yield _share(*lookup.relations.paths_of_every_worker(lookup.plan.tasks[index]))


def _missing_dependency(lookup: Lookup, finding: Finding) -> Offers:
    reader, *makers = finding.tasks
    indexes = lookup.unique(finding.tasks) if len(makers) < MOST_NAMED else []  # or some are not named
    if indexes and all(lookup.may_wait(indexes[0], maker) for maker in indexes[1:]):
        ids = lookup.latest(makers)
        if len(ids) <= _MOST_CHOICES:
            label = f"Make {_short(reader)} wait for {names((shorten(id, 30) for id in ids), most=2)}"
            yield label, [add_dependency(indexes[0], id) for id in ids]


def _bad_dependency(lookup: Lookup, finding: Finding) -> Offers:
    """One that is unknown, or the task's own id."""
    if not (finding.tasks and finding.value and finding.field in ("dependsOn", "impliedDependsOn")):
        return
    field, wrong, meant = finding.field, finding.value, finding.suggestion
    indexes = lookup.at_fault(finding, field)
    if meant and not any(lookup.ancestors[lookup.indexes[meant][0]] >> index & 1 for index in indexes):
        yield f"Use {_short(meant)}", [SetListEntry("tasks", index, field, wrong, meant) for index in indexes]
    label = f"Drop {_short(wrong)} from its {'own ' * (wrong == finding.tasks[0])}dependencies"
    yield label, [SetListEntry("tasks", index, field, wrong, None) for index in indexes]


def _redundant_dependency(lookup: Lookup, finding: Finding) -> Offers:
    if indexes := lookup.unique(finding.tasks):
        first, then = finding.tasks
        yield f"Drop {_short(first)} from {_short(then)}", [SetListEntry("tasks", indexes[1], "dependsOn", first, None)]


def _cycle(lookup: Lookup, finding: Finding) -> Offers:
    """Edges that point to a later task come first, as the likelier slips."""
    indexes = lookup.unique(finding.tasks)
    tasks = [lookup.plan.tasks[index] for index in indexes]
    graph = graph_of(tasks)
    if not graph.cycles:
        return
    loop = graphs.shortest_loop(graph, graph.cycles[0])
    edges = sorted(pairwise([*loop, loop[0]]), key=lambda edge: edge[0] > edge[1])[:_MOST_CHOICES]
    breaking = [(then, first) for then, first in edges if _breaks_up(graph, then, first)]
    for then, first in breaking:
        label = f"Stop {_short(tasks[then].id)} waiting for {_short(tasks[first].id)}"
        yield label, drop_dependency(lookup.plan, indexes[then], tasks[first].id)
    if not breaking:
        forward = ((then, first) for then, firsts in enumerate(graph.predecessors) for first in firsts if first > then)
        dropped = [drop_dependency(lookup.plan, indexes[t], tasks[f].id) for t, f in islice(forward, MOST_EDITS + 1)]
        label = f"Drop {count(len(dropped), 'dependency', 'dependencies')} on tasks listed later"
        yield label, [edit for edits in dropped for edit in edits]


def _breaks_up(graph: graphs.Graph, then: int, first: int) -> bool:
    predecessors = list(graph.predecessors)
    predecessors[then] = [before for before in predecessors[then] if before != first]
    return all(len(cycle) < len(predecessors) for cycle in graphs.make_graph(predecessors).cycles)


def _stray_output(lookup: Lookup, finding: Finding) -> Offers:
    edits = [SetListEntry("tasks", at, "writeSet", None, finding.path) for at in lookup.at_fault(finding, "outputs")]
    yield f"Add {shorten(finding.path or '', 40)} to its write set", edits


def _unsafe_retry(lookup: Lookup, finding: Finding) -> Offers:
    yield (
        "Try it only once",
        [SetField("tasks", at, "maxAttempts", 1) for at in lookup.at_fault(finding, "maxAttempts")],
    )


def _wrong_agent(lookup: Lookup, finding: Finding) -> Offers:
    if finding.suggestion:
        edits = [SetField("tasks", index, "agent", finding.suggestion) for index in lookup.unique(finding.tasks)]
        yield f"Give it to {_short(finding.suggestion)}", edits


def _broken_contract(lookup: Lookup, finding: Finding) -> Offers:
    """Another agent, or a wider contract for the first task's own."""
    yield from _wrong_agent(lookup, finding)
    tasks = [lookup.plan.tasks[index] for index in lookup.unique(finding.tasks)]
    if not tasks or (agent := lookup.agent_indexes.get(tasks[0].agent or "")) is None:
        return
    verb, field, entry = {
        "kind-not-accepted": ("accept", "accepts", finding.value),
        "write-not-allowed": ("write", "allowedWritePrefixes", finding.value),
        "handoff-not-allowed": ("hand off to", "allowedHandoffs", tasks[-1].agent),
    }[finding.rule]
    label = f"Let {_short(tasks[0].agent or '')} {verb} {shorten(entry or '', 40)}"
    yield label, [SetListEntry("agents", agent, field, None, entry)]


def _misspelt_key(lookup: Lookup, finding: Finding) -> Offers:
    for index in lookup.unique(finding.tasks[:1]) if finding.field is None else ():
        task = lookup.plan.tasks[index]
        own = task.own_fields or {}
        for key, field in layout("task", tuple(own)).misspelt:
            if field.name not in (task.lines or ()) and f"{quote(key)} is not a field" in finding.message:
                edits = [SetField("tasks", index, key, None), SetField("tasks", index, field.name, own[key])]
                yield f"Correct {_short(key)} to {field.name}", edits


OFFERS: dict[str, Callable[[Lookup, Finding], Offers]] = {
    "write-conflict": _write_conflict,
    "resource-conflict": _orders,
    "fan-out-conflict": _fan_out_conflict,
    "missing-dependency": _missing_dependency,
    "unknown-dependency": _bad_dependency,
    "self-dependency": _bad_dependency,
    "redundant-dependency": _redundant_dependency,
    "cycle": _cycle,
    "output-outside-write-set": _stray_output,
    "unsafe-retry": _unsafe_retry,
    "unknown-agent": _wrong_agent,
    "kind-not-accepted": _broken_contract,
    "write-not-allowed": _broken_contract,
    "handoff-not-allowed": _broken_contract,
    "invalid-field": _misspelt_key,
}
