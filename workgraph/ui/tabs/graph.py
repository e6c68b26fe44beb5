"""The graph, with the selected task beside it."""

import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from random import randrange
from typing import Any, NamedTuple, get_args

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.render import board
from workgraph.render.boxes import ColourBy, Mark, natural_colouring
from workgraph.render.dot import to_dot
from workgraph.render.layout import Frame
from workgraph.render.picture import Picture, draw
from workgraph.render.search import find
from workgraph.render.views import MOST_UNFOLDED, View, related_to, with_neighbours
from workgraph.ui.analyses import per_analysis, task_labels, work_out
from workgraph.ui.inputs import bind, bind_attribute, show_select
from workgraph.ui.markup import component, show
from workgraph.ui.review.second_look import changed_tasks
from workgraph.ui.served_repository import following
from workgraph.ui.session import Session
from workgraph.ui.tabs import task_panel
from workgraph.wording import names

_KEY = "graph"
_PLACES = 8  # for the chart; more than two, since the browser may not hear of a run that was abandoned
_LAPTOP = Frame(990, 565)  # in a window of 1440 × 900. The browser says so where it has much more room, or less.
_SMALLEST, _LARGEST = Frame(300, 300), Frame(2400, 1400)


class _Notes(NamedTuple):
    """What is drawn on the graph that is not in the plan."""

    threads: tuple[tuple[str, int], ...]
    marks: tuple[Mark, ...]


class _Drawing(NamedTuple):
    picture: Picture
    name: str  # by which the script tells the chart that it has been told of from an earlier one
    dot: str


@dataclass
class _Look:
    colour_by: ColourBy | None = None  # None for the one that suits the plan
    redundant: bool = False
    frame: Frame = _LAPTOP
    query: str = ""
    epoch: int = 0  # in which the query was typed
    clicked: str | None = None  # a selected task that was not clicked was *found*, and is shown with its neighbours
    drawn_for: tuple[weakref.ref[Analysis], _Notes] | None = None
    dot: str = ""
    place: int = field(default_factory=lambda: randrange(_PLACES))  # the browser may still show an earlier session's


def _notes(session: Session) -> _Notes:
    """To point out tasks or pairs on the graph, add a Mark here."""
    changes = changed_tasks(session).items()
    marks = (
        Mark(tag, "since your last decision", tuple(id for id, how in changes if how == change))
        for change, tag in (("added", "new"), ("changed", "changed"))
    )
    work = following(session).verification
    return _Notes(tuple(session.threads.items()), (*marks, *(board.marks(work) if work else ())))


def is_drawn(session: Session) -> bool:
    """While it is up to date, it is worth keeping behind another tab: coming back then needs no new layout."""
    drawn_for = session.state(_Look).drawn_for
    return bool(drawn_for and drawn_for[0]() is session.analysis and drawn_for[1] == _notes(session))


def show_tab(session: Session, analysis: Analysis) -> None:
    if not analysis.plan.tasks:
        st.info("There is nothing to draw yet. Add a task in the Edit tab.")
        return
    look = session.state(_Look)
    look.drawn_for = (weakref.ref(analysis), _notes(session))
    if look.epoch != session.epoch:
        look.epoch, look.query = session.epoch, ""
    if session.selected not in task_labels(analysis):
        session.selected = None
    drawing = _drawing_of(session, analysis, look)
    if session.selected and not _shows_selection(analysis, drawing.picture, session, look):
        session.view = View("around", (session.selected,))
        drawing = _drawing_of(session, analysis, look)
    left, right = st.columns([11, 4], gap="medium")
    with left, st.container(gap="xsmall"):
        _show_controls(session, analysis, look)
        _show_drawing(session, analysis, look, drawing)
        show("parts.legend", drawing.picture)
    if session.tab != "Graph":  # it is only kept behind another tab, and the panel is quick to make again
        return
    with right, st.container(key="wg-panel"):
        with st.container():
            _show_matches(session, analysis, look.query)
        task_panel.show_panel(session, analysis)


def _drawing_of(session: Session, analysis: Analysis, look: _Look) -> _Drawing:
    return _drawing(analysis, session.view or View(), look.frame, look.colour_by, look.redundant, _notes(session))


@per_analysis
def _drawing(
    analysis: Analysis, view: View, frame: Frame, colour_by: ColourBy | None, redundant: bool, notes: _Notes
) -> _Drawing:
    threads, marks = dict(notes.threads), notes.marks
    drawn = partial(
        draw, view=view, frame=frame, colour_by=colour_by, redundant=redundant, threads=threads, marks=marks
    )
    picture = work_out(drawn, analysis) if view.kind == "whole" else drawn(analysis)  # the others hold few tasks
    name = f"p{abs(hash((*picture.boxes, *picture.links, *picture.open_folds, *picture.layout[:4])))}"
    return _Drawing(picture, name, to_dot(picture, name))


def _shows_selection(analysis: Analysis, picture: Picture, session: Session, look: _Look) -> bool:
    """A task that was clicked only has to be there. One that was found needs its neighbours, and all within sight."""
    assert session.selected
    drawn = {box.id for box in picture.boxes}
    if session.selected == look.clicked or (session.view and session.selected in session.view.focus):
        return session.selected in drawn
    return bool(picture.layout.frame) and drawn >= with_neighbours(analysis, [session.selected])


@per_analysis
def _matches(analysis: Analysis, query: str) -> list[str]:
    return [task.id for task in find(analysis.plan.tasks, query)]


def _show_matches(session: Session, analysis: Analysis, query: str) -> None:
    if not query.strip():
        return
    matches = _matches(analysis, query)
    if not matches:
        st.info("No task has that in its id or title.")
    elif others := [id for id in matches if id != session.selected]:
        task_panel.show_links(session, analysis, "Also found", others)


def _show_controls(session: Session, analysis: Analysis, look: _Look) -> None:
    view = (session.view or View())._replace(opened=())
    views = _views(session, analysis, view)

    def search(query: str) -> None:
        assert session.analysis
        look.query, look.clicked = query, None
        session.selected, session.view = next(iter(_matches(session.analysis, query)), None), None

    def change_view(name: str) -> None:
        session.view, look.query = views[name], ""
        session.selected = session.selected if views[name].kind == "around" else None

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="wg-graph-controls"):
        st.text_input(
            "Find a task",
            **bind(session, "wg-find", look.query, search),
            type="search",
            live=True,
            placeholder="Find a task",
            autocomplete="off",
            label_visibility="collapsed",
        )
        shown = next(name for name, each in views.items() if each == view)
        show_select("View", views, bind(session, "view", shown, change_view), label_visibility="collapsed")
        show_select(
            "Colour",
            get_args(ColourBy),
            bind_attribute(session, "colour_by", look.colour_by or natural_colouring(analysis), of=look),
            format_func="Colour by {}".format,
            label_visibility="collapsed",
        )
        if analysis.relations.redundant_edges:
            st.toggle("Redundant edges", **bind_attribute(session, "redundant", of=look))
        if session.view not in (None, View()):
            st.button("Back to the whole plan", on_click=change_view, args=("Whole plan",))


def _views(session: Session, analysis: Analysis, current: View) -> dict[str, View]:
    views = {"Whole plan": View()}
    if len(analysis.relations.tasks) <= MOST_UNFOLDED or current.kind == "every":
        views["Nothing folded"] = View("every")
    if analysis.estimate or current.kind == "critical":
        views["Critical path"] = View("critical")
    if session.selected:
        views[f"Around {names([session.selected])}"] = View("around", (session.selected,))
    if current.kind == "around":
        views[f"Around {names(current.focus, most=2)}"] = current
    return views


def _show_drawing(session: Session, analysis: Analysis, look: _Look, drawing: _Drawing) -> None:
    picture, view = drawing.picture, session.view or View()
    lit = related_to(analysis, session.selected) if session.selected else set()
    data = {
        "name": drawing.name,
        "boxes": [{"id": box.id, "lit": not lit.isdisjoint(box.tasks)} for box in picture.boxes],
        "openFolds": [fold.box.id for fold in picture.open_folds],
        "lastOpened": view.opened[-1] if view.opened else None,
        "selected": session.selected,
        "found": session.selected != look.clicked,
        "frame": look.frame if picture.layout.frame else None,
    }
    with st.container(key="wg-graph"):
        component("graph")(
            key=_KEY,
            data=data,
            on_click_change=lambda: _take_click(session, st.session_state[_KEY].get("click") or {}),
            on_frame_change=lambda: _take_frame(look, st.session_state[_KEY].get("frame")),
        )
        _show_chart(look, drawing.dot)


def _take_click(session: Session, click: Mapping[str, str]) -> None:
    """On a `task`, on a `fold` to open or close it, or on nothing."""
    view = session.view or View()
    if fold := click.get("fold"):
        others = tuple(id for id in view.opened if id != fold)
        session.view = view._replace(opened=others if fold in view.opened else (*others, fold))
    session.selected = session.state(_Look).clicked = click.get("task")


def _take_frame(look: _Look, size: Any) -> None:
    if size:
        look.frame = Frame(*(sorted(sides)[1] for sides in zip(_SMALLEST, map(int, size), _LARGEST, strict=True)))


def _show_chart(look: _Look, dot: str) -> None:
    """A chart that is given new DOT morphs into it, which can freeze the tab for seconds. So each takes a new place.

    A new key is not enough: the browser may move the old chart into the new container before it hears of the new DOT.
    """
    if look.dot != dot:
        look.dot, look.place = dot, (look.place + 1) % _PLACES
    for place in range(_PLACES):
        if place == look.place:
            st.graphviz_chart(dot, width="stretch", alt="The task graph")
        else:
            st.empty()
