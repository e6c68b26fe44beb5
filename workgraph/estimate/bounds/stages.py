"""The plan's lower bound, stage by stage.

A *stage* is a set of tasks that waits for all of the stages before it, as a phase does, or the branches between a fork
and its join. Stages cannot overlap in time, so their bounds add up. Many plans are one stage.
"""

from workgraph.estimate.bounds.contention import contention_by_stage
from workgraph.estimate.bounds.workload import Workload
from workgraph.estimate.scheduling.jobs import Jobs
from workgraph.grouping import grouped
from workgraph.lazy import cached_property
from workgraph.relations import Relations

_MOST_DETAILED = 100  # stages, the largest, that get every kind of bound


class Stages:
    def __init__(self, relations: Relations, jobs: Jobs) -> None:
        self._jobs, self._span = jobs, jobs.span
        self._stage_of = _stage_numbers(relations)
        contention = contention_by_stage(relations, jobs, self._stage_of)
        self.worst_contention = max(contention.values(), key=lambda each: each.bound, default=None)
        # A job's head and tail include the spans of all other stages, so what a bound adds to the plan's span is a
        # delay within its own stage, and the delays of different stages add up.
        self._delays = {stage: max(0, each.bound - self._span) for stage, each in contention.items()}
        self.floor = self._span + sum(self._delays.values())  # for any number of agents

    def bound(self, agents: int) -> int:
        delays = dict(self._delays)
        for position, (stage, size, outside, workload) in enumerate(self._workloads):
            if size <= agents:
                break
            inside = workload.bound(agents) if position < _MOST_DETAILED else -(-workload.work // agents)
            delays[stage] = max(delays.get(stage, 0), inside + outside - self._span)
        return self._span + sum(delays.values())

    @cached_property
    def _workloads(self) -> list[tuple[int, int, int, Workload]]:
        """Largest first: each stage of several jobs, their number, the span of the other stages, and its own work."""
        jobs = self._jobs
        by_stage = grouped((self._stage_of[node], job) for job, node in enumerate(jobs.nodes) if jobs.durations[job])
        workloads = []
        for stage, own in by_stage.items():
            if len(own) > 1:
                heads, durations, tails = (
                    [each[job] for job in own] for each in (jobs.heads, jobs.durations, jobs.tails)
                )
                before, after = min(heads), min(tails)
                workload = Workload([head - before for head in heads], durations, [tail - after for tail in tails])
                workloads.append((stage, len(own), before + after, workload))
        return sorted(workloads, key=lambda each: -each[1])


def _stage_numbers(relations: Relations) -> list[int]:
    """A stage ends where all the nodes so far are followed by all the rest."""
    order = relations.graph.order
    numbers, stage = [0] * len(order), 0
    followers = -1  # of every node of this stage so far
    for position, node in enumerate(order):
        numbers[node] = stage
        if followers:
            followers &= relations.descendants[node] ^ 1 << node
            if followers.bit_count() == len(order) - position - 1:
                stage, followers = stage + 1, -1
    return numbers
