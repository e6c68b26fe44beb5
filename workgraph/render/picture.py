"""What a drawing of the graph holds, whether it ends as DOT or as Mermaid."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from workgraph.analysis import Analysis
from workgraph.model import NOTHING, Task
from workgraph.render.boxes import Box, BoxMaker, ColourBy, Mark, natural_colouring
from workgraph.render.folding import Part, Room, by_hierarchy, fold_to_fit, singles
from workgraph.render.layout import DIRECTIONS, Direction, Frame, Layout, capacity, fitted, stages_of
from workgraph.render.links import (
    UNORDERED,
    Link,
    Tie,
    affordable,
    between,
    conflicts,
    dependencies,
    ordering,
    without_shortcuts,
)
from workgraph.render.views import View, tasks_in
from workgraph.wording import count

_MOST_UNORDERED = 40
_MOST_PINNED = 4
_OPEN_BOX = (160, 2)  # with a fold open, the picture no longer has to fit


class OpenFold(NamedTuple):
    box: Box  # as it would be if it were closed
    boxes: range  # the positions of what it holds


class Picture(NamedTuple):
    boxes: Sequence[Box]
    links: Sequence[Link]
    layout: Layout
    open_folds: Sequence[OpenFold]  # each before those inside it
    colours: Mapping[str, str]  # by meaning, for the legend
    marks: Sequence[Mark]
    omitted: str  # what has no box or line of its own, in sentences, or ""
    captioned: bool = False  # it stands alone, so those sentences are drawn in it


def draw(
    analysis: Analysis,
    view: View,
    frame: Frame | None = None,
    colour_by: ColourBy | None = None,
    *,
    redundant: bool = False,
    threads: Mapping[str, int] = NOTHING,
    marks: Sequence[Mark] = (),
) -> Picture:
    """Without a frame nothing is folded, and no dependency left out. `threads` counts the open ones on each task."""
    tasks = {task.id: task for task in tasks_in(analysis, view)}
    known = {task.id for task in analysis.plan.tasks}
    in_scope = (task for task in tasks.values() if task.id in analysis.relations.node_of or task.id in view.focus)
    missing = dict.fromkeys(id for task in in_scope for id in task.waits_for if id not in known)
    drawn, focus = list(tasks.values()), set(view.focus)
    ties: list[Tie] = [
        (before, after, kind)
        for before, after, kind in dependencies(analysis, drawn, missing)
        if redundant or kind != "redundant" or before in focus or after in focus  # a task in focus shows all of its own
    ]
    ties += ((first, second, "marked") for mark in marks for first, second in mark.pairs)
    ties += conflicts(analysis, drawn)
    parts: Sequence[Part] = singles([*tasks, *missing])
    layout, opened = Layout(), list[tuple[Part, range]]()
    if frame and view.kind in ("whole", "around"):
        if view.kind == "whole":
            parts = by_hierarchy([*tasks, *missing], tasks, tasks.keys() - analysis.relations.node_of.keys())
        parts, layout, opened = _folded(parts, ties, view, frame)
    links = without_shortcuts(parts, between(parts, ties))
    ordered = [link for link in links if link.kind not in UNORDERED]
    unordered = [link for link in links if link.kind in UNORDERED]
    kept = affordable(ordered, len(parts)) if frame else ordered
    if frame and view.kind not in ("whole", "around"):
        layout = _layout(parts, ties, frame, DIRECTIONS) or Layout(_nearest_direction(len(parts), kept, frame))

    maker = BoxMaker(analysis, tasks, colour_by or natural_colouring(analysis), threads, marks)
    boxes = list(map(maker.box, parts))
    undrawn = sum(task.id not in tasks for task in analysis.relations.tasks)
    return Picture(
        boxes,
        kept + unordered[:_MOST_UNORDERED],
        layout,
        [OpenFold(maker.box(fold), inside) for fold, inside in opened],
        maker.colours,
        [mark for mark in marks if mark.tasks or mark.pairs],
        _omitted(boxes, tasks, undrawn, len(ordered) - len(kept), len(unordered) - _MOST_UNORDERED),
    )


def _folded(
    parts: Sequence[Part], ties: Sequence[Tie], view: View, frame: Frame
) -> tuple[list[Part], Layout, list[tuple[Part, range]]]:
    """The parts on show, their layout, and each open fold with the positions of its parts."""

    def room(directions: Sequence[Direction]) -> Room:
        layout_of = partial(_layout, ties=ties, frame=frame, directions=directions)
        links_of = partial(between, ties=ties)
        pinned = view.focus[:_MOST_PINNED]
        return Room(frame, directions, lambda of: ordering(links_of(of)), lambda of: bool(layout_of(of)), pinned)

    closed = fold_to_fit(parts, room(DIRECTIONS))
    layout = _layout(closed, ties, frame, DIRECTIONS) or Layout()
    shown: list[Part] = []
    opened: list[tuple[Part, range]] = []

    def show(part: Part) -> None:
        if part.parts and part.id in view.opened:
            at, start = len(opened), len(shown)
            for each in fold_to_fit(part.parts, room([layout.direction])):
                show(each)
            opened.insert(at, (part, range(start, len(shown))))
        else:
            shown.append(part)

    for part in closed:
        show(part)
    return shown, Layout(layout.direction, *_OPEN_BOX) if opened else layout, opened


def _layout(parts: Sequence[Part], ties: Sequence[Tie], frame: Frame, directions: Sequence[Direction]) -> Layout | None:
    if all(len(parts) > stages * abreast for stages, abreast in (capacity(frame, each) for each in directions)):
        return None
    links = without_shortcuts(parts, between(parts, ties))
    unordered = [(start, end) for start, end, kind in links if kind in UNORDERED][:_MOST_UNORDERED]
    return fitted(len(parts), ordering(links), unordered, frame, directions)


def _nearest_direction(boxes: int, links: Sequence[Link], frame: Frame) -> Direction:
    """The direction in which a picture that does not fit overflows the least."""
    stages = stages_of(boxes, ordering(links))
    length, breadth = max(stages, default=0) + 1, max(Counter(stages).values(), default=0)
    return min(DIRECTIONS, key=lambda each: max(length / capacity(frame, each)[0], breadth / capacity(frame, each)[1]))


def _omitted(boxes: Sequence[Box], tasks: Mapping[str, Task], undrawn: int, dependencies: int, conflicts: int) -> str:
    folds = [box for box in boxes if box.shape == "fold"]
    folded = sum(id in tasks for box in folds for id in box.tasks)
    amounts = ((undrawn, "task", ""), (dependencies, "dependency", "dependencies"), (conflicts, "conflict", ""))
    left_out = [count(*amount) for amount in amounts if amount[0] > 0]
    sentences = [
        f"{count(folded, 'task is', 'tasks are')} folded into {count(len(folds), 'box', 'boxes')}." if folded else "",
        f"Not drawn: {', '.join(left_out)}." if left_out else "",
    ]
    return " ".join(filter(None, sentences))
