"""Which tasks to draw. Layout takes seconds past a few hundred, and nobody can read that many."""

from collections.abc import Iterable
from itertools import chain
from typing import Literal, NamedTuple

from workgraph.analysis import Analysis
from workgraph.rules.structure import CYCLE

MOST_TASKS = 300
_MOST_IN_A_PART = 60


class View(NamedTuple):
    kind: Literal["all", "critical", "around", "groups"] = "all"
    focus: tuple[str, ...] = ()  # the tasks that "around" is around
    most: int = MOST_TASKS


def opening_view(analysis: Analysis, most: int = MOST_TASKS) -> View:
    """Everything if it fits; otherwise the critical path or, for a broken plan, the worst finding."""
    if len(analysis.relations.tasks) <= most:
        return View(most=most)
    if analysis.estimate:
        return View("critical", most=most)
    return View("around", next((finding.tasks for finding in analysis.findings if finding.tasks), ()), most)


def tasks_in(analysis: Analysis, view: View) -> list[str]:
    """By id, the most important first."""
    relations = analysis.relations
    in_order = (relations.tasks[node].id for node in relations.graph.order)
    if view.kind == "critical" and analysis.estimate:
        return _with_neighbours(analysis, analysis.estimate.critical_path, min(view.most, _MOST_IN_A_PART), rings=1)
    if view.kind == "around" and view.focus:
        return _with_neighbours(analysis, view.focus, min(view.most, _MOST_IN_A_PART), rings=2)
    # Completed tasks have left the graph, but those next to what is left, or in a cycle, help to read it.
    in_cycles = (id for finding in CYCLE.among(analysis.findings) for id in finding.tasks)
    known = {task.id for task in analysis.plan.tasks}
    just_done = (id for task in relations.tasks for id in task.depends_on + task.implied_depends_on if id in known)
    ids = list(dict.fromkeys(chain(in_order, in_cycles, just_done)))
    return ids if view.kind == "groups" else ids[: view.most]


def _with_neighbours(analysis: Analysis, ids: Iterable[str], most: int, rings: int) -> list[str]:
    relations = analysis.relations
    chosen = dict.fromkeys(list(ids)[:most])
    for _ in range(rings):
        for node in [relations.node_of[id] for id in chosen if id in relations.node_of]:
            for other in chain(relations.graph.predecessors[node], relations.graph.successors[node]):
                if len(chosen) >= most:
                    return list(chosen)
                chosen[relations.tasks[other].id] = None
    return list(chosen)
