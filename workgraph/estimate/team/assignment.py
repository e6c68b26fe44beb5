"""Agents for the tasks that name none, such that no contract is broken, handoffs included.

Handoffs make this as hard as colouring a graph. So each task's roles are narrowed to those that its neighbours
leave possible (arc consistency), and what remains is searched with backtracking, for a fixed number of steps.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, reduce
from operator import and_
from typing import NamedTuple

from workgraph.estimate.team.contracts import Contracts
from workgraph.graph import components, members, union
from workgraph.relations import Relations

_WASTED_STEPS = 100_000  # how much narrowing may be undone before the search gives up


class Impasse(NamedTuple):
    """Tasks for which no assignment was found."""

    nodes: Sequence[int]  # the first has no agent of its own
    proven: bool  # or else the search gave up


class Assignment(NamedTuple):
    """Masks of roles, by node. A milestone has none."""

    possible: Sequence[int]  # no valid assignment goes outside these
    choices: Sequence[int]  # any pick from these is valid
    impasses: Sequence[Impasse]  # if there are any, the masks mean nothing


def own_roles(relations: Relations, contracts: Contracts) -> list[int]:
    """The role of each task's own agent, or else all that are eligible. 0 for a milestone or an unknown agent."""
    named = {id: 1 << role for id, role in contracts.role_of.items()}
    return [
        0 if task.is_milestone else named.get(task.agent, 0) if task.agent else contracts.eligible(task, writes)
        for task, writes in zip(relations.tasks, relations.writes.by_node, strict=True)
    ]


def assign(relations: Relations, contracts: Contracts, loads: Sequence[int]) -> Assignment:
    """`loads` is each task's work, which is spread evenly where handoffs force an early choice.

    Faults that involve no choice are passed over: a task that nobody can take, or a handoff between named agents.
    """
    possible = own_roles(relations, contracts)
    if not contracts.restricts_handoffs or all(task.agent or task.is_milestone for task in relations.tasks):
        return Assignment(possible, possible, ())
    network = _Network(relations, contracts, possible)
    impasses = network.narrow_all()
    if impasses:
        return Assignment(possible, possible, impasses)
    possible = network.roles.copy()
    balance = _Balance(contracts, possible, loads)
    impasses = [impasse for group in network.open_groups() if (impasse := network.search(group, balance))]
    return Assignment(
        possible, possible if impasses else _widened(relations, contracts, network.roles, possible), impasses
    )


def _widened(relations: Relations, contracts: Contracts, picks: Sequence[int], possible: Sequence[int]) -> list[int]:
    """Gives each task back every role that suits all the roles of its neighbours, so that a schedule can choose."""
    everyone, graph = contracts.everyone, relations.graph
    milestones = [task.is_milestone for task in relations.tasks]
    onwards, back = _common_to(contracts.receivers), _common_to(contracts.senders)
    choices, may_precede, may_follow = list(picks), [everyone] * len(picks), [everyone] * len(picks)
    for node in reversed(graph.order):
        allowed = may_precede[node] if milestones[node] else back(picks[node])
        for before in graph.predecessors[node]:
            may_precede[before] &= allowed
    for node in graph.order:
        choices[node] |= possible[node] & may_precede[node] & may_follow[node]
        allowed = may_follow[node] if milestones[node] else onwards(choices[node])
        for after in graph.successors[node]:
            may_follow[after] &= allowed
    return choices


class _Balance:
    """Prefers the role whose instances have the least work so far."""

    def __init__(self, contracts: Contracts, possible: Sequence[int], loads: Sequence[int]) -> None:
        self._agents, self._loads = contracts.agents, loads
        self._work = [0] * len(contracts.agents)
        for node, roles in enumerate(possible):
            if roles.bit_count() == 1:
                self._work[roles.bit_length() - 1] += loads[node]

    def offers(self, node: int, roles: int) -> Iterator[int]:
        """Each role in turn. One counts as taken until the next is asked for."""
        load = self._loads[node]
        for role in sorted(members(roles), key=lambda role: (self._work[role] + load) / self._agents[role].instances):
            self._work[role] += load
            yield 1 << role
            self._work[role] -= load


class _Network:
    """The constraint network: each task's remaining roles. A milestone passes on what its neighbours allow."""

    def __init__(self, relations: Relations, contracts: Contracts, roles: Sequence[int]) -> None:
        self._graph, self._contracts = relations.graph, contracts
        self._edges = (relations.graph.successors, relations.graph.predecessors)
        self._milestones = [task.is_milestone for task in relations.tasks]
        self._open = [bool(mask) and not task.agent for task, mask in zip(relations.tasks, roles, strict=True)]
        self.roles = list(roles)
        self._passed = ([contracts.everyone] * len(roles), [contracts.everyone] * len(roles))  # onwards, and back
        self._partners = (_union_of(contracts.receivers), _union_of(contracts.senders))
        self._trail: list[tuple[list[int], int, int]] = []  # what to undo
        self._wasted = 0

    def narrow_all(self) -> list[Impasse]:
        stuck = list(self._spread(node for node, roles in enumerate(self.roles) if roles))
        return [Impasse([node, *self._in_the_way(node)], proven=True) for node in sorted(stuck)]

    def _spread(self, changed: Iterable[int]) -> Iterator[int]:
        """Narrows the neighbours of these nodes, and so on. Yields each task that is left without a role."""
        queue = list(changed)
        for node in queue:
            for side, passed in enumerate(self._passed):
                if self._milestones[node]:
                    allowed = passed[node]
                elif self.roles[node]:
                    allowed = self._partners[side](self.roles[node])
                else:
                    break
                for other in self._edges[side][node] if allowed != self._contracts.everyone else ():
                    masks = passed if self._milestones[other] else self.roles
                    if masks[other] & ~allowed and (self._open[other] or self._milestones[other]):
                        self._trail.append((masks, other, masks[other]))
                        masks[other] &= allowed
                        queue.append(other)
                        if self._open[other] and not masks[other]:
                            yield other

    def _in_the_way(self, node: int, most: int = 50) -> list[int]:
        """The nearest tasks on either side that rule out some role."""
        found = []
        for side, edges in enumerate(self._edges):
            reached = list(edges[node][:most])
            for other in reached:
                if self._milestones[other]:
                    reached += [each for each in edges[other][: max(0, most - len(reached))] if each not in reached]
                elif self.roles[other] and self._partners[1 - side](self.roles[other]) != self._contracts.everyone:
                    found.append(other)
        return sorted(set(found) - {node})

    def open_groups(self) -> Iterator[list[int]]:
        """The tasks that still have a choice, in groups that do not bear on each other, neighbours first."""
        free = (node for node, roles in enumerate(self.roles) if roles.bit_count() > 1 or self._milestones[node])
        for group in components(self._graph.order, free, *self._edges):
            yield [node for node in group if not self._milestones[node]]

    def search(self, group: list[int], balance: _Balance) -> Impasse | None:
        """Leaves each task of the group with one role."""
        tried: list[tuple[Iterator[int], int]] = []
        depth = deepest = 0
        while depth < len(group):
            node = group[depth]
            if depth == len(tried):
                tried.append((balance.offers(node, self.roles[node]), len(self._trail)))
            offers, mark = tried[-1]
            self._undo(mark)
            deepest = max(deepest, depth)
            role = next(offers, 0)
            if not role:
                tried.pop()
                depth -= 1
            else:
                self._trail.append((self.roles, node, self.roles[node]))
                self.roles[node] = role
                if next(self._spread([node]), None) is None:
                    depth += 1
                    continue
            if depth < 0 or self._wasted > _WASTED_STEPS:
                self._undo(tried[0][1] if tried else mark)
                return Impasse([group[deepest], *group[:deepest], *group[deepest + 1 :]], proven=depth < 0)
        return None

    def _undo(self, mark: int) -> None:
        self._wasted += len(self._trail) - mark
        while len(self._trail) > mark:
            masks, node, mask = self._trail.pop()
            masks[node] = mask


def _union_of(partners: Sequence[int]) -> Callable[[int], int]:
    return cache(lambda roles: union(map(partners.__getitem__, members(roles))))


def _common_to(partners: Sequence[int]) -> Callable[[int], int]:
    return cache(lambda roles: reduce(and_, map(partners.__getitem__, members(roles)), -1))
