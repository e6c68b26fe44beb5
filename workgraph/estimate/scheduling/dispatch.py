"""List scheduling, or parallel schedule generation: whenever an agent is free, it starts the most urgent job."""

from collections.abc import Sequence
from heapq import heappop, heappush

from workgraph.estimate.scheduling.gate import Gate, Ranking, RoleMasks
from workgraph.estimate.scheduling.jobs import Jobs, Run


class Dispatcher:
    """One order of urgency, for any number of agents. Inside, a job goes by its *rank* in that order.

    `run` is the estimate's inner loop, so it calls as little as it can.
    """

    def __init__(self, jobs: Jobs, urgency: Sequence[int]) -> None:
        order = sorted(range(len(urgency)), key=urgency.__getitem__, reverse=True)
        self._ranking = Ranking(order)
        rank_of, graph = self._ranking.ranks.__getitem__, jobs.graph
        self._successors = [tuple(map(rank_of, graph.successors[job])) for job in order]
        self._waiting = [len(graph.predecessors[job]) for job in order]
        # One more job, which ends at time 0, releases those that wait for nothing.
        self._successors.append(tuple([rank for rank, befores in enumerate(self._waiting) if not befores]))
        self._durations = [jobs.durations[job] for job in order]
        self._nodes = [jobs.nodes[job] for job in order]
        self._rivals = jobs.rivals
        self._contended = [*[bool(jobs.rivals[job]) for job in order], False]
        # A job's end is packed into one integer, time × base + rank, which a heap compares faster than a pair.
        self._base = len(order) + 1
        self._steps = [duration * self._base + rank for rank, duration in enumerate(self._durations)]

    def run(self, agents: int, team: RoleMasks | None = None, durations: Sequence[int] = ()) -> Run:
        """`durations`, by job, take the place of the jobs' own, and are 0 where those are."""
        successors, base, order, ranks = self._successors, self._base, self._ranking.order, self._ranking.ranks
        steps = [durations[job] * base + rank for rank, job in enumerate(order)] if durations else self._steps
        durations, never = self._durations, sum(steps) + base
        waiting, ends = self._waiting.copy(), [0] * base
        ready: list[int] = []
        gate = Gate(self._nodes, self._rivals, self._ranking, ready, team)
        gated = [*map(bool, durations), False] if team else self._contended
        events, free = [base - 1, never], agents - 1
        while (event := heappop(events)) != never:
            job = event % base
            ends[job] = event
            now = event - job
            free += 1
            if gated[job]:
                gate.leave(job)
            for after in successors[job]:
                if waiting[after] > 1:
                    waiting[after] -= 1
                elif durations[after]:
                    heappush(ready, after)
                else:  # it takes no time, so it needs no free agent and holds nothing
                    heappush(events, now + after)
                    free -= 1
            if events[0] - now >= base:  # nothing else ends at this moment
                while free and ready:
                    job = heappop(ready)
                    if not gated[job] or gate.enter(job):
                        heappush(events, now + steps[job])
                        free -= 1
        roles = [gate.roles[rank] for rank in ranks] if team else ()
        return Run(now // base, [ends[rank] // base for rank in ranks], roles)
