"""Branch and bound on which of two rivals goes first, as if there were an agent for every job."""

from collections.abc import Sequence
from operator import add

from workgraph.estimate.scheduling.jobs import Answer, Jobs, Run, lengthen

_STEPS = 60_000  # jobs, edges and pairs of rivals looked at

Pairs = Sequence[tuple[int, int]]


class Ordering:
    def __init__(self, jobs: Jobs, agents: int, rivals: Sequence[Sequence[int]]) -> None:
        self._agents = agents
        self._pairs = [(job, other) for job, others in enumerate(rivals) for other in others]
        self._passes_left = _STEPS // (len(rivals) + len(self._pairs) + sum(map(len, jobs.graph.successors)))

    def narrowed(self, jobs: Jobs, deadline: int, chosen: Pairs = ()) -> Jobs | None:
        """Constraint propagation: a job that cannot go before its rival goes after it, which lengthens the chains.

        `chosen` are pairs whose order is taken as given. None if some chain comes to outlast the deadline.
        """
        graph, durations, heads, tails = jobs.graph, jobs.durations, list(jobs.heads), list(jobs.tails)
        while max(map(add, heads, map(add, durations, tails))) <= deadline:
            self._passes_left -= 1
            forced = [(b, a) for a, b in self._pairs if heads[a] + durations[a] + durations[b] + tails[b] > deadline]
            changed = False
            for first, second in (*chosen, *forced):
                if heads[second] < heads[first] + durations[first]:
                    heads[second], changed = heads[first] + durations[first], True
                if tails[first] < tails[second] + durations[second]:
                    tails[first], changed = tails[second] + durations[second], True
            if not changed or self._passes_left < 0:
                return jobs._replace(heads=heads, tails=tails)
            lengthen(heads, graph.order, graph.successors, durations)
            lengthen(tails, reversed(graph.order), graph.predecessors, durations)
        return None

    def search(self, root: Jobs, deadline: int) -> Answer:
        """Starts every job as early as it can, and where two rivals overlap, tries both of their orders."""
        durations = root.durations
        branches: list[tuple[Jobs, Pairs]] = [(root, ())]
        while branches:
            parent, chosen = branches.pop()
            jobs = self.narrowed(parent, deadline, chosen)
            if self._passes_left < 0:
                return "unknown"
            if jobs:
                heads, tails, ends = jobs.heads, jobs.tails, list(map(add, jobs.heads, durations))
                # Each overlapping pair in its better order, after the finish that this order forces.
                overlaps = [
                    (ends[a] + durations[b] + tails[b], a, b)
                    for a, b in self._pairs
                    if heads[a] < ends[b] and heads[b] < ends[a] and heads[a] + tails[b] <= heads[b] + tails[a]
                ]
                if not overlaps:
                    run = Run(max(ends), ends)
                    return run if run.peak(jobs) <= self._agents else "unknown"
                _, a, b = max(overlaps)
                branches += [(jobs, [*chosen, (b, a)]), (jobs, [*chosen, (a, b)])]
        return "impossible"
