"""Which tasks a picture is of."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from workgraph.analysis import Analysis
from workgraph.model import Task

MOST_UNFOLDED = 300  # a layout takes seconds past a few hundred boxes, and nobody can read that many


class View(NamedTuple):
    """The whole plan and the tasks around some are folded to fit a frame. The other two have a box for each task."""

    kind: Literal["whole", "around", "every", "critical"] = "whole"
    focus: tuple[str, ...] = ()  # the tasks that "around" is around
    opened: tuple[str, ...] = ()  # the ids of the folds that were opened, the latest last


def with_neighbours(analysis: Analysis, ids: Collection[str]) -> set[str]:
    """These tasks, those that they name as dependencies, and those that name them."""
    centre, found = set(ids), set(ids)
    for task in analysis.plan.tasks:
        if task.id in centre:
            found.update(task.waits_for)
        if not centre.isdisjoint(task.waits_for):
            found.add(task.id)
    return found


def related_to(analysis: Analysis, id: str) -> set[str]:
    """The task, all that it waits for and that waits for it, and its rivals."""
    relations, found = analysis.relations, with_neighbours(analysis, [id])
    if (node := relations.node_of.get(id)) is not None:
        found.update(relations.ids(relations.ancestors[node] | relations.descendants[node] | relations.conflicts(node)))
    return found


def tasks_in(analysis: Analysis, view: View) -> list[Task]:
    """In the file's order. Of tasks that share an id, the first."""
    by_id: dict[str, Task] = {}
    for task in analysis.plan.tasks:
        by_id.setdefault(task.id, task)
    chosen: Collection[str] = by_id
    if view.kind == "critical" and analysis.estimate:
        chosen = set(analysis.estimate.critical_path[:MOST_UNFOLDED])
    elif view.kind == "around" and not by_id.keys().isdisjoint(view.focus):
        chosen = with_neighbours(analysis, view.focus)
    elif view.kind == "every":
        # Completed tasks have left the graph, but those next to what is left, or at fault, help to read it.
        chosen = {id for task in analysis.relations.tasks for id in (task.id, *task.waits_for)}
        chosen |= {id for finding in analysis.findings if finding.severity != "info" for id in finding.tasks}
    return [task for id, task in by_id.items() if id in chosen]
