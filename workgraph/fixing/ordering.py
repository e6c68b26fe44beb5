"""The recommended fixes: the fewest new edges that give each task its inputs and settle every declared conflict.

Edges are added in passes. A pass puts all the tasks in one line that keeps their dependencies, and then links each
task to those before it that it should wait for. As every new edge points back along that line, none makes a cycle.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from math import inf
from operator import or_
from typing import NamedTuple

from workgraph.analysis import Analysis
from workgraph.checks.artifacts import Supply, supplies
from workgraph.editing.own_files import unwritable_waits
from workgraph.edits import Edit, Fix, SetListEntry, add_dependency, dependencies_of, make_fix
from workgraph.estimate import best_finish, best_starts
from workgraph.estimate.team.assignment import own_roles
from workgraph.estimate.team.contracts import Contracts
from workgraph.graph import Graph, descendants, first_nodes, make_graph, mask_of, masks_by, members, union
from workgraph.grouping import grouped
from workgraph.model import Task
from workgraph.relations import Relations, graph_of
from workgraph.rules.reading import may_lack_edges
from workgraph.wording import count, listing

Edge = tuple[str, str]  # the task that goes first, and the one that waits for it


class _Wants(NamedTuple):
    """By node, the unordered tasks that it may be made to wait for."""

    settled: Sequence[int]  # the direction is given: they make its inputs, or they have started
    all: Sequence[int]  # those, and the ones in conflict with it


def recommended_fix(analysis: Analysis) -> Fix | None:
    plan = analysis.plan
    uses = Counter(task.id for task in plan.tasks)
    dropped: list[Edit] = [
        SetListEntry("tasks", index, field, id, None)
        for index, task in enumerate(plan.tasks)
        for field, id in dependencies_of(task)
        if id == task.id and uses[id] == 1 and field not in task.unreadable
    ]
    index_of = {task.id: index for index, task in enumerate(plan.tasks)}
    ambiguous = {id for id, times in uses.items() if times > 1}
    edges = _Orderer(analysis, ambiguous).new_edges()
    added = [add_dependency(index_of[then], first) for first, then in edges]
    parts = [f"add {count(len(added), 'dependency', 'dependencies')}"] if added else []
    parts += [f"drop {count(len(dropped), 'self-dependency', 'self-dependencies')}"] if dropped else []
    return make_fix(plan, listing(parts).capitalize(), [*dropped, *added]) if parts else None


class _Orderer:
    def __init__(self, analysis: Analysis, ambiguous: set[str]) -> None:
        self.relations = analysis.relations
        self.ambiguous = ambiguous
        self.in_doubt = may_lack_edges(analysis.errors, self.relations.tasks)
        self.completed = self.relations.out_of_scope
        self.wants = self._wants(analysis.context.evidence.supplies)
        self.edges: list[Edge] = []

    def new_edges(self) -> list[Edge]:
        before = -1
        while before < len(self.edges) and any(self.wants.all):
            before = len(self.edges)
            self._adopt(self._pass(self.wants.settled))
            if any(self.wants.all):
                self._adopt(self._as_scheduled())
            # What is left cannot go the way of the schedule, but perhaps the other way.
            self._adopt(self._pass(self.wants.all))
        tasks = self.relations.tasks
        implied = {(tasks[first].id, tasks[then].id) for first, then, _ in self.relations.redundant_edges}
        return [edge for edge in self.edges if edge not in implied]

    def _as_scheduled(self) -> list[Edge]:
        """The file's own order is the least surprising, so it is kept where it finishes as soon, or none can tell."""
        as_listed = self._pass(self.wants.all, range(len(self.relations.tasks)))
        if self.relations.graph.cycles:
            return as_listed
        candidates = as_listed, self._pass(self.wants.all, best_starts(self.relations))
        return min(candidates, key=lambda edges: best_finish(self._with(edges)))

    def _pass(self, wishes: Sequence[int], starts: Sequence[float] | None = None) -> list[Edge]:
        """The line follows `starts` if given, and otherwise meets as many wishes as it can."""
        if not any(wishes):
            return []
        tasks = self.relations.tasks
        # Completed tasks are lined up too, since a cycle may pass through one.
        graph = graph_of([*tasks, *self.completed]) if self.completed else self.relations.graph
        padding = [0] * len(self.completed)
        priorities = [*(starts or range(len(tasks))), *(inf for _ in padding)]
        line = _line_up(graph, priorities, [0] * len(priorities) if starts else [*wishes, *padding])
        return list(_sweep(self.relations, [node for node in line if node < len(tasks)], wishes))

    def _adopt(self, edges: Sequence[Edge]) -> None:
        if edges:
            self.edges += edges
            self.relations = self._with(edges)
            self.wants = self._wants(supplies(self.relations))

    def _with(self, edges: Sequence[Edge]) -> Relations:
        old, gained = self.relations, grouped((then, first) for first, then in edges)
        tasks = (replace(t, depends_on=(*t.depends_on, *gained[t.id])) if t.id in gained else t for t in old.tasks)
        return old.after_edit(replace(old.plan, tasks=(*tasks, *self.completed)))

    def _wants(self, supplied: Mapping[int, Sequence[Supply]]) -> _Wants:
        relations, tasks, where = self.relations, self.relations.tasks, self.relations.where
        started = where(lambda task: task.status == "completed" or "dependsOn" in task.unreadable)
        started |= union(relations.ancestors[node] for node in members(relations.running))
        unclear = where(lambda task: task.id in self.ambiguous) | mask_of(n for c in relations.graph.cycles for n in c)
        guessed = relations.guessed
        doubtful = where(lambda task: task.id in self.in_doubt)
        behind_doubt = union(relations.descendants[node] for node in members(doubtful))
        makers, readers = _makers_and_readers(tasks, supplied, guessed)
        barred = list(map(or_, _barred_handoffs(relations), unwritable_waits(relations.plan, tasks)))
        settled, everything = [0] * len(tasks), [0] * len(tasks)
        for node in members(first_nodes(len(tasks)) & ~(started | unclear)):
            rivals = 0 if guessed >> node & 1 else relations.writes.overlaps[node] & ~guessed
            for name in tasks[node].resources:
                rivals |= relations.resource_users[name.lower()]
            if not (wanted := relations.unordered(node, makers[node] | rivals)):
                continue
            wanted &= ~(unclear | barred[node] | (readers[node] & ~makers[node] & ~started))
            # A task that lost an edge may have meant to wait for this one, and so may all that is behind it.
            if doubtful & ~relations.ancestors[node]:
                wanted &= ~behind_doubt
            everything[node] = wanted
            settled[node] = wanted & (makers[node] & ~readers[node] | started)
        return _Wants(settled, everything)


def _makers_and_readers(
    tasks: Sequence[Task], supplied: Mapping[int, Sequence[Supply]], guessed: int
) -> tuple[list[int], list[int]]:
    """By node: who surely makes an input that it does not wait for, and who has such an input from it."""
    sides: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for node, found in supplied.items():
        for supply in found:
            if supply.unordered:
                sides[supply.entry][0] |= supply.unordered
                sides[supply.entry][1] |= 1 << node
    makers, readers = [0] * len(tasks), [0] * len(tasks)
    for entry, (making, reading) in sides.items():
        making ^= mask_of(node for node in members(making & guessed) if entry not in (tasks[node].outputs or ()))
        for node in members(reading):
            makers[node] |= making
        for node in members(making):
            readers[node] |= reading
    return makers, readers


def _barred_handoffs(relations: Relations) -> list[int]:
    """By node, the tasks whose agents may not hand off to its agent."""
    contracts = Contracts(relations.plan)
    if not contracts.restricts_handoffs:
        return [0] * len(relations.tasks)
    roles = own_roles(relations, contracts)
    nodes = masks_by((own, node) for node, own in enumerate(roles))
    barred = {0: 0}
    for own in filter(None, nodes):
        senders = union(contracts.senders[role] for role in members(own))
        barred[own] = sum(mask for others, mask in nodes.items() if others and not others & senders)
    return [barred[own] for own in roles]


def _line_up(graph: Graph, priorities: Sequence[float], wishes: Sequence[int]) -> list[int]:
    """The nodes by priority, each after its predecessors and after those that it wishes.

    A depth-first walk. It passes over only a wish for a node that must itself wait for one on the walk, so the wishes
    that it meets put that pair in order too, and no second try is needed.
    """
    acyclic = make_graph([sorted(befores) for befores in _without_cycles(graph)])
    behind = descendants(acyclic)
    unseen = first_nodes(len(behind))
    line = []
    # Each step holds a node, its predecessors still to visit, and all that waits for the walk so far.
    walk = [(-1, iter(sorted(range(len(behind)), key=priorities.__getitem__)), 0)]
    while walk:
        node, befores, waiting = walk[-1]
        before = next((before for before in befores if unseen >> before & 1), None)
        if before is None and node >= 0 and (wished := wishes[node] & unseen & ~waiting):
            before = (wished & -wished).bit_length() - 1
        if before is None:
            line.append(walk.pop()[0])
        else:
            unseen ^= 1 << before
            walk.append((before, iter(acyclic.predecessors[before]), waiting | behind[before]))
    return line[:-1]


def _without_cycles(graph: Graph) -> list[set[int]]:
    """The predecessors, with each cycle laid out as a chain that is entered at its start and left at its end."""
    last_of = {node: cycle[-1] for cycle in graph.cycles for node in cycle}
    predecessors = [{last_of.get(before, before) for before in befores} for befores in graph.predecessors]
    for cycle in graph.cycles:
        entering = set().union(*(predecessors[node] for node in cycle)) - {cycle[-1]}
        for position, node in enumerate(cycle):
            predecessors[node] = {cycle[position - 1]} if position else entering
    return predecessors


def _sweep(relations: Relations, line: Sequence[int], wishes: Sequence[int]) -> Iterator[Edge]:
    """Links each task to the latest that it wishes before it in the line, which most often brings the others along."""
    reach = list(relations.ancestors)
    up_to = list(accumulate((1 << node for node in line), or_))  # by place in the line, the nodes so far
    for place, node in enumerate(line):
        for before in relations.graph.predecessors[node]:
            reach[node] |= reach[before]
        left = wishes[node] & up_to[place]
        while left := left & ~reach[node]:
            latest = line[bisect_left(up_to, left, key=left.__and__)]  # the first place that has them all
            reach[node] |= reach[latest]
            yield relations.tasks[latest].id, relations.tasks[node].id
