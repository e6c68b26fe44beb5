"""A schedule for many agents, replayed by fewer: in the same order, each job goes to the agent that is free first.

An order that keeps many agents busy nearly always keeps a few busy too. A replay makes no choices, so it takes a
fraction of the time of list scheduling. It is for large plans.
"""

from collections import Counter
from collections.abc import Sequence
from heapq import heapreplace

from workgraph.estimate.scheduling.jobs import Jobs, Run
from workgraph.graph import mask_of, members, positions

_MOST_WAITS = 30  # for rivals, for each job on average; with more, list scheduling is quicker


class Replay:
    """Jobs go by their place in the order, so that a replay walks through memory from end to end."""

    def __init__(self, jobs: Jobs, order: Sequence[int], rivals_before: dict[int, list[int]]) -> None:
        self._places = positions(order)
        place_of, predecessors = self._places.__getitem__, list(jobs.graph.predecessors)
        for job, rivals in rivals_before.items():
            predecessors[job] = [*predecessors[job], *rivals]
        self._steps = [(jobs.durations[job], tuple(map(place_of, predecessors[job]))) for job in order]

    def finish(self, agents: int) -> int:
        return self._replay(agents)[0]

    def run(self, agents: int) -> Run:
        finish, ends = self._replay(agents)
        return Run(finish, [ends[place] for place in self._places])

    def _replay(self, agents: int) -> tuple[int, list[int]]:
        """The finish, and each job's end."""
        ends: list[int] = []
        free = [0] * agents  # a heap of the times at which the agents come free
        for duration, befores in self._steps:
            time = free[0]
            for before in befores:
                if ends[before] > time:
                    time = ends[before]
            time += duration
            ends.append(time)
            heapreplace(free, time)
        return max(free), ends


def replay_of(jobs: Jobs, run: Run) -> Replay | None:
    order = sorted(jobs.graph.order, key=run.starts(jobs).__getitem__)
    rivals_before = _rivals_before(jobs, [job for job in order if jobs.rivals[job]])
    return None if rivals_before is None else Replay(jobs, order, rivals_before)


def _rivals_before(jobs: Jobs, contended: Sequence[int]) -> dict[int, list[int]] | None:
    """For each job, earlier ones to wait for, such that it runs beside no rival. None if they are too many.

    A task is forgotten once each of its later rivals must wait for a job that already waits for it.
    """
    workers_left = Counter(jobs.nodes[job] for job in contended)
    to_come, remembered, waits_left = mask_of(workers_left), 0, _MOST_WAITS * len(jobs.nodes)
    workers: dict[int, list[int]] = {}  # by node that is remembered: its jobs so far
    exposed: dict[int, int] = {}  # and the rivals that could still run beside them
    found: dict[int, list[int]] = {}
    for job in contended:
        node, bit = jobs.nodes[job], 1 << jobs.nodes[job]
        rivals = (jobs.rivals[job] | bit) ^ bit
        workers_left[node] -= 1
        if not workers_left[node]:
            to_come ^= bit
        found[job], not_behind_it = [], to_come ^ (to_come & rivals)
        for other in members(rivals & remembered):
            found[job] += workers[other]
            exposed[other] &= not_behind_it
            if not exposed[other]:
                remembered ^= 1 << other
                del workers[other], exposed[other]
        if (waits_left := waits_left - len(found[job])) < 0:
            return None
        workers.setdefault(node, []).append(job)
        exposed[node] = rivals
        remembered |= bit
    return found
