"""The longest chain of dependencies, and how much room the other tasks have."""

from collections.abc import Mapping, Sequence
from operator import add
from typing import NamedTuple

from workgraph.estimate.scheduling.curve import Scheduler
from workgraph.estimate.scheduling.jobs import chains_around


class Chains(NamedTuple):
    span: int
    critical_path: tuple[str, ...]
    slack: Sequence[int]
    waits_longest_for: Mapping[str, str]


def chains_of(scheduler: Scheduler) -> Chains:
    tasks, graph, ticks = scheduler.relations.tasks, scheduler.relations.graph, scheduler.timing.ticks
    heads, tails = scheduler.jobs.heads, scheduler.jobs.tails
    if scheduler.relations.worker_locks:  # the jobs' chains would include the workers that take turns
        heads, tails = chains_around(graph, ticks)
    ends = list(map(add, heads, ticks))
    span = max(ends, default=0)
    path = [node for node, end in enumerate(ends) if end == span and not graph.successors[node]][:1]
    for node in path:
        if befores := graph.predecessors[node]:
            path.append(max(befores, key=ends.__getitem__))
    joins = {
        task.id: tasks[max(befores, key=ends.__getitem__)].id
        for task, befores in zip(tasks, graph.predecessors, strict=True)
        if len(befores) > 1
    }
    slack = [span - chain for chain in map(add, ends, tails)]
    return Chains(span, tuple([tasks[node].id for node in reversed(path)]), slack, joins)
