"""Bounds from tasks that must take turns, for a path or a resource."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from workgraph.estimate.bounds.workload import Window, in_turn
from workgraph.estimate.planes import bit_planes
from workgraph.estimate.scheduling.jobs import Jobs
from workgraph.graph import mask_of, members
from workgraph.grouping import grouped
from workgraph.lazy import cached_property
from workgraph.relations import Lock, Relations

_EFFORT = 2_000  # tasks looked at in detail, besides a quarter of the plan's
_SHORT = 32  # so few tasks are quicker to add up one by one


class Contention(NamedTuple):
    bound: int  # no schedule is shorter, however many agents it has
    lock: Lock
    nodes: Sequence[int]  # holders of the lock, and any others that can run beside none of them


def contention_by_stage(relations: Relations, jobs: Jobs, stage_of: Sequence[int]) -> dict[int, Contention]:
    """The worst in each stage that has any. Empty if dependencies alone keep apart all that must be kept apart."""
    if not any(jobs.rivals) and not relations.worker_locks:
        return {}
    turns = _Turns(relations, jobs)
    fan_outs = ((lock, [node]) for node, lock in relations.worker_locks.items())
    worst: dict[int, Contention] = {}
    for lock, nodes in chain(fan_outs, turns.heaviest() if any(jobs.rivals) else ()):
        for stage, within in grouped((stage_of[node], node) for node in nodes if jobs.durations[node]).items():
            if len(within) > 1 or within[0] in relations.worker_locks:
                bound = turns.bound(within)
                if stage not in worst or bound > worst[stage].bound:
                    worst[stage] = Contention(bound, lock, within)
    return worst


class _Turns:
    def __init__(self, relations: Relations, jobs: Jobs) -> None:
        self._relations, self._jobs = relations, jobs
        # Workers that may run side by side hold a path for as long as one of them does.
        self._held = list(jobs.durations[: len(relations.tasks)])
        for node in relations.worker_locks:
            self._held[node] *= relations.tasks[node].fan_out

    def bound(self, nodes: Sequence[int]) -> int:
        heads, durations, tails, held = self._jobs.heads, self._jobs.durations, self._jobs.tails, self._held
        # Where workers take turns, the first one's tail includes the others, which `held` counts already.
        return in_turn([Window(heads[n], held[n], tails[n] + durations[n] - held[n]) for n in nodes])

    def heaviest(self) -> Iterator[tuple[Lock, list[int]]]:
        """Cliques of rivals: tasks that all exclude each other. Those that hold a lock longest come first."""
        contended = mask_of(node for node in range(len(self._held)) if self._jobs.rivals[node])
        locks: dict[int, Lock] = {}
        for lock in self._relations.locks():
            if lock.holders & contended:
                locks.setdefault(lock.holders, lock)
        effort = _EFFORT + len(self._held) // 4
        for holders in sorted(locks, key=self._total, reverse=True):
            nodes = list(members(holders))
            yield locks[holders], nodes
            if joiners := self._joiners(nodes, holders):
                yield locks[holders], sorted(nodes + joiners)
            effort -= len(nodes) + len(joiners) + 8
            if effort < 0:
                return

    def _joiners(self, nodes: list[int], holders: int) -> list[int]:
        """Greedily grows the clique: tasks may exclude all of these over different files, as globs often do."""
        excludes = self._relations.excludes
        candidates = ~holders
        for node in nodes:
            candidates &= excludes[node]
        joiners = []
        for node in sorted(members(candidates), key=self._held.__getitem__, reverse=True):
            if candidates >> node & 1:
                joiners.append(node)
                candidates &= excludes[node]
        return joiners

    def _total(self, mask: int) -> int:
        """How long its tasks hold what they share."""
        if mask.bit_count() <= _SHORT:
            return sum(map(self._held.__getitem__, members(mask)))
        return sum((mask & plane).bit_count() << digit for digit, plane in enumerate(self._planes))

    @cached_property
    def _planes(self) -> list[int]:
        return bit_planes(self._held)
