"""The plan as a scheduler sees it: one *job* for each worker.

A task's first worker has the task's node as its number, and all other jobs come after the nodes. A fan-out gets a job
of no duration before its workers and one after them, so that two fan-outs in a row need one edge between them.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from operator import add, sub
from typing import Literal, NamedTuple

from workgraph.graph import Edges, Graph, make_graph, masks_by
from workgraph.relations import Relations

NO_TASK = -1


class Jobs(NamedTuple):
    graph: Graph
    durations: Sequence[int]
    nodes: Sequence[int]  # each job's task, or NO_TASK
    heads: Sequence[int]  # the longest chain before each job
    tails: Sequence[int]  # and after it
    rivals: Sequence[int]  # by job: the nodes that may not run beside it, or 0 if dependencies keep them all apart

    @property
    def span(self) -> int:
        return max(map(add, self.heads, map(add, self.durations, self.tails)), default=0)

    def mirrored(self) -> "Jobs":
        """The same with time running backwards."""
        graph = Graph(self.graph.successors, self.graph.predecessors, self.graph.order[::-1], ())
        return self._replace(graph=graph, heads=self.tails, tails=self.heads)


class Run(NamedTuple):
    """A feasible schedule."""

    finish: int
    ends: Sequence[int]  # by job
    roles: Sequence[int] = ()  # by job, for a team: the position of its agent
    optimal: bool = False  # a search has shown that its number of agents can do no better

    def starts(self, jobs: Jobs) -> list[int]:
        return list(map(sub, self.ends, jobs.durations))

    def mirrored(self, jobs: Jobs) -> "Run":
        """The same with time running backwards."""
        return self._replace(ends=[self.finish - start for start in self.starts(jobs)])

    def peak(self, jobs: Jobs) -> int:
        """The most jobs that run at once."""
        starts, ends = sorted(self.starts(jobs)), sorted(self.ends)
        return max((bisect_right(starts, time) - bisect_right(ends, time) for time in set(starts)), default=0)


Answer = Run | Literal["impossible", "unknown"]  # to whether a plan can end by a deadline


def jobs_of(relations: Relations, ticks: Sequence[int]) -> Jobs:
    graph, nodes, durations = relations.graph, list(range(len(ticks))), ticks
    rivals = [
        mask if mask and ticks[node] and relations.unordered(node, mask) else 0
        for node, mask in enumerate(relations.excludes)
    ]
    if fanned := [node for node, task in enumerate(relations.tasks) if task.fan_out > 1 and not task.is_milestone]:
        graph = _with_workers(relations, fanned, nodes)
        durations = [0 if node == NO_TASK else ticks[node] for node in nodes]
        rivals = [0 if node == NO_TASK else rivals[node] for node in nodes]
    return Jobs(graph, durations, nodes, *chains_around(graph, durations), rivals)


def _with_workers(relations: Relations, fanned: list[int], nodes: list[int]) -> Graph:
    """Appends the task of each new job to `nodes`."""
    predecessors = list(relations.graph.predecessors)
    first, last = list(nodes), list(nodes)

    def new_job(node: int, befores: Sequence[int]) -> int:
        nodes.append(node)
        predecessors.append(befores)
        return len(nodes) - 1

    for node in fanned:
        others = range(relations.tasks[node].fan_out - 1)
        if node in relations.worker_locks:  # identical workers that take turns may as well do so in order
            for _ in others:
                last[node] = new_job(node, [last[node]])
        else:
            first[node] = new_job(NO_TASK, ())
            predecessors[node] = [first[node]]
            last[node] = new_job(NO_TASK, [node, *(new_job(node, predecessors[node]) for _ in others)])
    for node, befores in enumerate(relations.graph.predecessors):
        predecessors[first[node]] = [last[before] for before in befores]
    return make_graph(predecessors)


def chains_around(graph: Graph, durations: Sequence[int]) -> tuple[list[int], list[int]]:
    """The length of the longest chain before each node, and of the longest after it."""
    return (
        longest_chains(graph.order, graph.successors, durations),
        longest_chains(reversed(graph.order), graph.predecessors, durations),
    )


def longest_chains(order: Iterable[int], onward: Edges, durations: Sequence[int]) -> list[int]:
    lengths = [0] * len(durations)
    lengthen(lengths, order, onward, durations)
    return lengths


def lengthen(lengths: list[int], order: Iterable[int], onward: Edges, durations: Sequence[int]) -> None:
    """Makes the chain up to each node at least as long as those through the nodes that lead to it."""
    for node in order:
        end = lengths[node] + durations[node]
        for other in onward[node]:
            if lengths[other] < end:
                lengths[other] = end


def rivals_by_job(jobs: Jobs) -> list[int]:
    """The mask of the jobs that each job excludes: every worker of each rival task, and none of its own task."""
    workers = masks_by((node, job) for job, node in enumerate(jobs.nodes) if jobs.rivals[job])
    return [
        sum([mask for other, mask in workers.items() if rivals >> other & 1 and other != node]) if rivals else 0
        for node, rivals in zip(jobs.nodes, jobs.rivals, strict=True)
    ]
