"""Branch and bound on which job starts next, depth first.

Each job starts as early as it can, on the agent that is free first. Some order of starts gives an optimal schedule
in that way, so it is enough to try the orders in which the starts never fall.
"""

from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import add, itemgetter
from typing import NamedTuple

from workgraph.estimate.bounds.workload import work_done_by
from workgraph.estimate.scheduling.jobs import Answer, Jobs, Run

_STEPS = 3_000  # jobs looked at as the next to start


class _Partial(NamedTuple):
    """A schedule as far as some job's start."""

    last: tuple[int, int, int]  # that start, the job's start in the guide, and its number, which settle ties
    ready: dict[int, int]  # the jobs whose dependencies have all started, with the earliest start of each
    free: list[int]  # when each agent is free, in rising order
    work: int


class Starting:
    def __init__(self, agents: int, rivals: Sequence[Sequence[int]]) -> None:
        self._agents, self._rivals, self._steps_left = agents, rivals, _STEPS

    def search(self, jobs: Jobs, deadline: int, guide: Run) -> Answer:
        """The guide's order is tried first, so the search begins where that schedule falls behind."""
        tree = _Tree(jobs, self._agents, self._rivals, deadline, guide.starts(jobs))
        path = [tree.branches(tree.root())]
        while path and self._steps_left > 0:
            if not (partial := next(path[-1], None)):
                path.pop()
            elif partial.ready:
                self._steps_left -= len(partial.ready) + 2
                path.append(tree.branches(partial))
            else:
                return Run(max(tree.ends), tree.ends)
        return "unknown" if path else "impossible"


class _Tree:
    """`ends` is that of the branch in hand, and 0 for a job that has not started in it."""

    def __init__(
        self, jobs: Jobs, agents: int, rivals: Sequence[Sequence[int]], deadline: int, guide: list[int]
    ) -> None:
        self._jobs, self._agents, self._rivals, self._deadline, self._guide = jobs, agents, rivals, deadline, guide
        self._latest = [deadline - chain for chain in map(add, jobs.durations, jobs.tails)]
        # Energetic reasoning: even if every job starts at its latest, some work must be done by each time. Until
        # then the agents may idle for no more than the rest.
        due = list(work_done_by(self._latest, jobs.durations))
        self._times = [time for time, _ in due]
        self._most_idle = [*accumulate((agents * time - work for time, work in reversed(due)), min)][::-1]
        self._waiting = list(map(len, jobs.graph.predecessors))
        self.ends = [0] * len(guide)

    def root(self) -> _Partial:
        firsts = [job for job, befores in enumerate(self._waiting) if not befores]
        ready = {job: 0 for job in firsts if self._jobs.durations[job]}
        self._release([job for job in firsts if job not in ready], ready)
        return _Partial((-1, 0, 0), ready, [0] * self._agents, 0)

    def branches(self, partial: _Partial) -> Iterator[_Partial]:
        """Each is undone when the next is asked for."""
        for key in self._candidates(partial):
            start, _, job = key
            idle = sum([time if time > start else start for time in partial.free]) - partial.work
            if idle > self._most_idle[bisect_left(self._times, start)]:
                continue
            self.ends[job] = end = start + self._jobs.durations[job]
            ready, free, started = partial.ready.copy(), partial.free[1:], [job]
            del ready[job]
            for rival in self._rivals[job]:
                if ready.get(rival, end) < end:
                    ready[rival] = end
            self._release(started, ready)
            insort(free, end)
            yield _Partial(key, ready, free, partial.work + end - start)
            self.ends[job] = 0
            for each in started:
                for after in self._jobs.graph.successors[each]:
                    self._waiting[after] += 1

    def _candidates(self, partial: _Partial) -> list[tuple[int, int, int]]:
        """Nothing starts so late that another job would miss its latest start, or would fit in before it."""
        durations, latest, guide = self._jobs.durations, self._latest, self._guide
        first_free, cutoff, keys = partial.free[0], self._deadline, []
        for job, start in partial.ready.items():
            if start < first_free:
                start = first_free
            if start > latest[job]:
                return []
            if latest[job] < cutoff:
                cutoff = latest[job]
            if start + durations[job] <= cutoff:
                cutoff = start + durations[job] - 1
            keys.append((start, guide[job], job))
        return sorted([key for key in keys if key[0] <= cutoff and key > partial.last], key=itemgetter(1))

    def _release(self, started: list[int], ready: dict[int, int]) -> None:
        """A job that takes no time starts as soon as it is released, and so joins `started`."""
        graph, waiting, ends = self._jobs.graph, self._waiting, self.ends
        for job in started:
            for after in graph.successors[job]:
                waiting[after] -= 1
                if not waiting[after]:
                    earliest = max([ends[other] for other in (*graph.predecessors[after], *self._rivals[after])])
                    if self._jobs.durations[after]:
                        ready[after] = earliest
                    else:
                        ends[after] = earliest
                        started.append(after)
