"""What can start now, and what a failure holds up."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workgraph.model import Finding
from workgraph.relations import Relations


class Progress(NamedTuple):
    """By task id. A task whose dependencies are all met is in just one of the first three."""

    can_start: Sequence[str]  # together, and beside what is running, with no declared conflict
    must_wait: Mapping[str, str]  # ready, but in conflict with this running or starting task
    not_ready: Mapping[str, str]  # with the reason
    held_up: Mapping[str, int]  # the mask of the unfinished tasks behind each failed one

    @property
    def ready(self) -> set[str]:
        return {*self.can_start, *self.must_wait}


def progress_of(relations: Relations, faults: Mapping[str, Finding], slack: Sequence[float] | None) -> Progress:
    """`faults` keep their tasks from starting. Of two ready tasks in conflict, the one with less slack starts."""
    tasks = relations.tasks
    met = [task.status == "completed" for task in tasks]
    ready, not_ready = [], {}
    for node in relations.graph.order:
        task = tasks[node]
        if task.status in ("completed", "failed") or not all(map(met.__getitem__, relations.graph.predecessors[node])):
            continue
        if task.status == "running" and not task.is_milestone:
            continue
        if task.hold:
            not_ready[task.id] = f"Its status is {task.hold}."
        elif task.id in faults:
            not_ready[task.id] = faults[task.id].message
        elif task.is_milestone:
            met[node] = True  # nobody has to do a milestone, so it holds nothing up
        else:
            ready.append(node)
    busy = relations.running
    can_start, must_wait = [], {}
    for node in sorted(sorted(ready), key=slack.__getitem__ if slack else None):
        if rivals := relations.excludes[node] & busy:
            must_wait[tasks[node].id] = tasks[rivals.bit_length() - 1].id
        else:
            can_start.append(tasks[node].id)
            busy |= 1 << node
    failed = [node for node, task in enumerate(tasks) if task.status == "failed"]
    unfinished = relations.where(lambda task: task.status != "completed") if failed else 0
    held_up = {tasks[node].id: relations.descendants[node] & ~(1 << node) & unfinished for node in failed}
    return Progress(can_start, must_wait, not_ready, held_up)
