"""What can start now, and what a failure holds up."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workgraph.graph import mask_of
from workgraph.model import Plan
from workgraph.relations import Relations


class Progress(NamedTuple):
    """By task id."""

    can_start: Sequence[str]  # together, and beside what is running, with no declared conflict
    must_wait: Mapping[str, str]  # ready, but in conflict with this running or starting task
    held_up: Mapping[str, int]  # the mask of the unfinished tasks behind each failed one


def ready_flags(plan: Plan) -> list[bool]:
    """For each task of the plan: is it pending, with all that it waits for completed?"""
    ids = {task.id for task in plan.tasks}
    completed = ids - {task.id for task in plan.tasks if task.status != "completed"}
    return [
        task.status == "pending"
        and completed.issuperset(task.depends_on)
        and completed.issuperset(ids.intersection(task.implied_depends_on))
        for task in plan.tasks
    ]


def progress_of(relations: Relations, slack: Sequence[float] | None) -> Progress:
    """Of two ready tasks in conflict, the one with less slack starts."""
    tasks = relations.tasks
    known = {task.id for task in relations.plan.tasks}
    met = [task.status == "completed" for task in tasks]
    ready = []
    for node in relations.graph.order:
        task = tasks[node]
        if met[node] or not all(map(met.__getitem__, relations.graph.predecessors[node])):
            continue
        if known.issuperset(task.depends_on) and task.id not in task.depends_on:
            met[node] = task.is_milestone  # nobody has to do a milestone, so it holds nothing up
            if task.status == "pending" and not task.is_milestone:
                ready.append(node)
    busy = mask_of(node for node, task in enumerate(tasks) if task.status == "running")
    can_start, must_wait = [], {}
    for node in sorted(ready, key=slack.__getitem__) if slack else ready:
        if rivals := relations.excludes[node] & busy:
            must_wait[tasks[node].id] = tasks[rivals.bit_length() - 1].id
        else:
            can_start.append(tasks[node].id)
            busy |= 1 << node
    failed = [node for node, task in enumerate(tasks) if task.status == "failed"]
    unfinished = mask_of(node for node, task in enumerate(tasks) if task.status != "completed") if failed else 0
    held_up = {tasks[node].id: (relations.descendants[node] ^ 1 << node) & unfinished for node in failed}
    return Progress(can_start, must_wait, held_up)
