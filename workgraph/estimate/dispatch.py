"""List scheduling: whenever an agent is free, it starts the most urgent job that can run."""

from collections.abc import Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from workgraph.estimate.gate import Gate, Staff
from workgraph.estimate.jobs import Jobs, Run


class Queue(NamedTuple):
    order: Sequence[int]  # the jobs, most urgent first
    ranks: Sequence[int]  # each job's place in it


def queue_by(urgency: Sequence[float]) -> Queue:
    order = sorted(range(len(urgency)), key=urgency.__getitem__, reverse=True)
    ranks = [0] * len(order)
    for rank, job in enumerate(order):
        ranks[job] = rank
    return Queue(order, ranks)


class Dispatcher:
    """Holds what every pass over the same jobs needs. A pass is the estimate's inner loop, so it is kept bare."""

    def __init__(self, jobs: Jobs) -> None:
        self.jobs = jobs
        self._waiting = [len(befores) or 1 for befores in jobs.graph.predecessors]
        # One more job, which ends at time 0, sets off those that wait for nothing.
        roots = [job for job, befores in enumerate(jobs.graph.predecessors) if not befores]
        self._successors = [*jobs.graph.successors, roots]
        self._contended = any(jobs.rivals)
        # An event is one integer, end × base + job, which a heap compares faster than a pair.
        self._base = len(self._successors)
        self._steps = [duration * self._base + job for job, duration in enumerate(jobs.durations)]
        self._never = (sum(jobs.durations) + 1) * self._base

    def run(self, queue: Queue, agents: int, staff: Staff | None = None) -> Run:
        order, ranks = queue
        durations, successors, steps, base = self.jobs.durations, self._successors, self._steps, self._base
        waiting, ends = self._waiting.copy(), [0] * base
        ready: list[int] = []
        gate = Gate(self.jobs, ranks, ready, staff) if staff or self._contended else None
        gated = [*(durations if staff else self.jobs.rivals), 0] if gate else ()
        events, never, free = [base - 1, self._never], self._never, agents - 1
        while (event := heappop(events)) != never:
            job = event % base
            ends[job] = event // base
            now = event - job
            free += 1
            if gate and gated[job]:
                gate.leave(job)
            for after in successors[job]:
                if waiting[after] > 1:
                    waiting[after] -= 1
                elif durations[after]:
                    heappush(ready, ranks[after])
                else:  # it takes no time, so it needs no free agent and holds nothing
                    heappush(events, now + after)
                    free -= 1
            if events[0] - now >= base:  # nothing else ends at this moment
                while ready and free:
                    job = order[heappop(ready)]
                    if not gate or not gated[job] or gate.enter(job):
                        heappush(events, now + steps[job])
                        free -= 1
        del ends[-1]
        return Run(now // base, ends, gate.roles if gate else ())
