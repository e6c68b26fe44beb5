"""A cycle must be the author's own, so an implied edge that would close one is dropped."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from workgraph.grouping import grouped
from workgraph.model import Task
from workgraph.relations import graph_of, node_by_id

# Real tangles take a few hundred steps. Past this many, every implied edge that is still in doubt is dropped.
_SEARCH_STEPS = 2_000_000


def drop_closing_edges(tasks: Sequence[Task]) -> tuple[tuple[Task, ...], list[tuple[Task, str]]]:
    """The tasks without such edges, and each dropped edge. Of two that clash, the earlier in the file stays."""
    if not any(task.implied_depends_on for task in tasks):
        return tuple(tasks), []
    tangle = _tangles(tasks)
    before: dict[str, list[str]] = defaultdict(list)
    after: dict[str, list[str]] = defaultdict(list)
    doubtful = []
    for task in tasks:
        if task.id in tangle:
            for awaited in task.depends_on:
                if tangle.get(awaited) == tangle[task.id]:
                    before[task.id].append(awaited)
                    after[awaited].append(task.id)
            doubtful += [(task, other) for other in task.implied_depends_on if tangle.get(other) == tangle[task.id]]

    dropped, steps = [], _SEARCH_STEPS
    for task, awaited in doubtful:
        closes, steps = _waits_for(awaited, task.id, before, after, steps)
        if closes:
            dropped.append((task, awaited))
        else:
            before[task.id].append(awaited)
            after[awaited].append(task.id)
    gone = grouped((task.id, awaited) for task, awaited in dropped)
    return tuple(_without(task, set(gone[task.id])) if task.id in gone else task for task in tasks), dropped


def _without(task: Task, ids: set[str]) -> Task:
    implied = tuple(id for id in task.implied_depends_on if id not in ids)
    return replace(task, implied_depends_on=implied, by_position=tuple(id for id in task.by_position if id not in ids))


def _tangles(tasks: Sequence[Task]) -> dict[str, int]:
    """The strongly connected group of each task that lies on a cycle or waits for itself."""
    nodes = node_by_id(tasks)
    alone = {task.id: nodes[task.id] for task in tasks if task.id in task.waits_for}
    return alone | {tasks[node].id: cycle[0] for cycle in graph_of(tasks).cycles for node in cycle}


def _waits_for(
    late: str, early: str, before: Mapping[str, list[str]], after: Mapping[str, list[str]], steps: int
) -> tuple[bool, int]:
    """Whether a chain leads from `early` to `late`, and the steps left.

    It searches from both ends in turn, so that an edge at the end of a long chain costs one step.
    """
    this, other = ([late], {late}, before), ([early], {early}, after)
    while this[0] and other[0]:
        stack, seen, edges = this
        found = edges[stack.pop()]
        steps -= 1 + len(found)
        if steps < 0 or late == early or not other[1].isdisjoint(found):
            return True, steps
        stack += [id for id in found if id not in seen]
        seen.update(found)
        this, other = other, this
    return False, steps
