"""A schedule for many agents, replayed by fewer: in the same order, each job goes to the agent that is free first.

What many agents can all keep busy with, a few nearly always can. A replay makes no choices, so it takes a third of
the time of list scheduling. It is for large plans.
"""

from collections.abc import Sequence
from heapq import heapreplace

from workgraph.estimate.scheduling.jobs import Jobs, Run


def order_of(jobs: Jobs, run: Run) -> list[int]:
    """By start, and each job after those that it waits for."""
    return sorted(jobs.graph.order, key=run.starts(jobs).__getitem__)


def replay(jobs: Jobs, order: Sequence[int], agents: int) -> Run:
    predecessors, durations, nodes, rivals = jobs.graph.predecessors, jobs.durations, jobs.nodes, jobs.rivals
    ends, free = [0] * len(order), [0] * agents
    holding: list[int] = []  # the jobs that have rivals, and may not have ended when the next one starts
    for job in order:
        start = free[0]
        if rivals[job]:
            holding = [other for other in holding if ends[other] > start]
            for other in holding:
                if ends[other] > start and rivals[job] >> nodes[other] & 1 and nodes[other] != nodes[job]:
                    start = ends[other]
            holding.append(job)
        for before in predecessors[job]:
            if ends[before] > start:
                start = ends[before]
        ends[job] = end = start + durations[job]
        heapreplace(free, end)
    return Run(max(free), ends)
