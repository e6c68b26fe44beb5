"""Parents and children → plain tasks and implied edges."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from workgraph import limits
from workgraph.formats.shared.common import NO_TIME, Notes, besides, unique
from workgraph.grouping import grouped
from workgraph.model import Task
from workgraph.wording import quote


class _Place(NamedTuple):
    """What a task takes over from the containers above it."""

    waits: tuple[str, ...] = ()
    completed: bool = False
    hold: str | None = None


def nest(
    tasks: Sequence[Task],
    parents: Mapping[str, Sequence[str]],
    notes: Notes,
    containers: Collection[str] = (),
    *,
    inherit_waits: bool = True,
    inherit_completion: bool = True,
) -> list[Task]:
    """A parent takes no time and waits for its children. Tools differ in what the children inherit.

    `parents` holds only ids of tasks. `containers` names the tasks that are containers even with no children.
    """
    by_id = {task.id: task for task in tasks}
    children = grouped((parent, child) for child, its_parents in parents.items() for parent in its_parents)
    places = _places(by_id, parents, children) if inherit_waits else {}
    finished = {task.id for task in tasks if task.status == "completed"}
    if inherit_completion:
        finished |= {id for id, place in places.items() if place.completed}

    nested = []
    for task in tasks:
        place = places.get(task.id, _Place())
        its_parents = parents.get(task.id, ())
        # A sibling passes on what both inherit, unless it is completed and so leaves the graph before this task.
        passed_on = any(
            id != task.id and parents.get(id) == its_parents and (id not in finished or task.id in finished)
            for id in task.depends_on
        )
        awaited_children = [id for id in children.get(task.id, ()) if id in finished or task.id not in finished]
        if inherit_completion and place.completed and task.status != "completed":
            wording = "An unfinished task under a completed parent counts as completed: {}."
            notes.add(wording, task.location, quote(task.id))
            task = replace(task, status="completed", hold=None)
        if task.id in children or task.id in containers:
            task = _as_parent(task, [by_id[id] for id in children.get(task.id, ())], notes)
        if its_parents or awaited_children:
            implied = [*task.implied_depends_on, *(() if passed_on else place.waits), *awaited_children]
            task = replace(
                task,
                implied_depends_on=besides(implied, *task.depends_on),
                hold=task.hold or (place.hold if task.status == "pending" else None),
                group=its_parents[0] if its_parents else task.group,
            )
        nested.append(task)
    return nested


def _as_parent(task: Task, children: Sequence[Task], notes: Notes) -> Task:
    """It keeps the files that it declares and its children do not, so that their conflicts are still found."""
    notes.add("A parent takes no time, and ends with its last child: {}.", task.location, quote(task.id))
    if task.duration and task.duration.amount and not any(child.duration for child in children):
        wording = "The duration of a parent is not counted. Give one to the tasks under {}."
        notes.not_read(wording, task.place_of("duration"), quote(task.id), task.id)
    declared = () if task.write_set_guessed else task.write_set or ()
    files = besides(declared, *(path for child in children for path in child.write_set or ()))
    return replace(task, duration=NO_TIME, write_set=files or None, write_set_guessed=False)


def _places(
    tasks: Mapping[str, Task], parents: Mapping[str, Sequence[str]], children: Mapping[str, list[str]]
) -> dict[str, _Place]:
    """Each task's place, outermost first. A task under a loop of parents has none."""
    unplaced = {id: len(parents.get(id, ())) for id in tasks}
    order = [id for id, count in unplaced.items() if not count]
    above: dict[str, frozenset[str]] = {}
    size = 0
    for id in order:
        above[id] = frozenset(parents.get(id, ())).union(*(above[parent] for parent in parents.get(id, ())))
        size += len(above[id])
        limits.DEPENDENCIES.enforce(size, *tasks[id].location)
        for child in children.get(id, ()):
            unplaced[child] -= 1
            if not unplaced[child]:
                order.append(child)

    # A parent that waits for its own child says no more than that it is a parent: the others don't inherit that.
    handed_down = {
        parent: [
            id
            for id in tasks[parent].waits_for
            if id in above and id != parent and parent not in above[id] and id not in above[parent]
        ]
        for parent in order
        if parent in children
    }
    places: dict[str, _Place] = {}
    size = 0
    for id in order:
        its_parents = parents.get(id, ())
        waits = unique(wait for parent in its_parents for wait in (*handed_down[parent], *places[parent].waits))
        size += len(waits)
        limits.DEPENDENCIES.enforce(size, *tasks[id].location)
        completed = any(places[parent].completed or tasks[parent].status == "completed" for parent in its_parents)
        holds = unique(tasks[parent].hold or places[parent].hold for parent in its_parents)
        places[id] = _Place(waits, completed, holds[0] if holds else None)
    return places
