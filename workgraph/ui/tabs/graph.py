"""The graph, with the selected task beside it."""

import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from random import randrange
from typing import NamedTuple, get_args

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.render.dot import to_dot
from workgraph.render.picture import ColourBy, Picture, draw, natural_colouring
from workgraph.render.views import View, opening_view
from workgraph.ui.analyses import per_analysis, task_labels
from workgraph.ui.inputs import bind, bind_attribute, show_select
from workgraph.ui.markup import component, show
from workgraph.ui.session import Session
from workgraph.ui.tabs import task_panel
from workgraph.wording import names

_KEY = "graph"
_PLACES = 8  # for the chart; more than two, since the browser may not hear of a run that was abandoned


class Drawing(NamedTuple):
    picture: Picture
    dot: str


@dataclass
class _Look:
    colour_by: ColourBy | None = None  # None for the one that suits the plan
    redundant: bool = False
    drawn_for: tuple[weakref.ref[Analysis], Mapping[str, int]] | None = None  # with the open threads
    dot: str = ""
    place: int = field(default_factory=lambda: randrange(_PLACES))  # the browser may still show an earlier session's


def is_drawn(session: Session) -> bool:
    """While it is up to date, it is worth keeping behind another tab: coming back then needs no new layout."""
    drawn_for = session.state(_Look).drawn_for
    return bool(drawn_for and drawn_for[0]() is session.analysis and drawn_for[1] == session.threads)


def show_tab(session: Session, analysis: Analysis) -> None:
    if not analysis.plan.tasks:
        st.info("There is nothing to draw yet. Add a task in the Edit tab.")
        return
    session.state(_Look).drawn_for = (weakref.ref(analysis), session.threads)
    if session.selected not in task_labels(analysis):
        session.selected = None
    left, right = st.columns([7, 3], gap="medium")
    with left:
        drawing = _show_controls(session, analysis)
        _show_drawing(session, drawing)
        show("parts.legend", drawing.picture)
    with right, st.container(key="wg-panel"):
        task_panel.show_panel(session, analysis)


@per_analysis
def _drawing(
    analysis: Analysis, view: View, colour_by: ColourBy, redundant: bool, threads: tuple[tuple[str, int], ...]
) -> Drawing:
    picture = draw(analysis, view, colour_by, redundant=redundant, threads=dict(threads))
    return Drawing(picture, to_dot(picture))


def _show_controls(session: Session, analysis: Analysis) -> Drawing:
    look = session.state(_Look)
    colour_by = look.colour_by or natural_colouring(analysis)
    redundant = bool(look.redundant and analysis.relations.redundant_edges)
    threads = tuple(session.threads.items())
    view = session.view or opening_view(analysis)
    drawing = _drawing(analysis, view, colour_by, redundant, threads)
    # A task that was searched for, or reached from another tab, has to be in the picture.
    if session.selected and all(box.id != session.selected for box in drawing.picture.boxes):
        view = session.view = View("around", (session.selected,))
        drawing = _drawing(analysis, view, colour_by, redundant, threads)

    labels, views = task_labels(analysis), _views(session, analysis, view)

    def change_view(name: str) -> None:
        session.view = views[name]
        session.selected = session.selected if views[name].kind == "around" else None

    with st.container(horizontal=True, vertical_alignment="center", key="wg-graph-controls"):
        show_select(
            "Find a task",
            labels,
            bind_attribute(session, "selected"),
            clearable=True,
            format_func=labels.__getitem__,
            placeholder="Find a task",
            icon=":material/search:",
            label_visibility="collapsed",
        )
        shown = next(name for name, each in views.items() if each == view)
        show_select("View", views, bind(session, "view", shown, change_view), label_visibility="collapsed")
        show_select(
            "Colour",
            get_args(ColourBy),
            bind_attribute(session, "colour_by", colour_by, of=look),
            format_func="Colour by {}".format,
            label_visibility="collapsed",
        )
        if analysis.relations.redundant_edges:
            st.toggle("Redundant edges", **bind_attribute(session, "redundant", of=look))
    return drawing


def _views(session: Session, analysis: Analysis, current: View) -> dict[str, View]:
    fits = len(analysis.relations.tasks) <= current.most
    views = {"All tasks" if fits else f"First {current.most} tasks": View()}
    if analysis.estimate or current.kind == "critical":
        views["Critical path"] = View("critical")
    if current.kind == "groups" or any(task.group for task in analysis.relations.tasks):
        views["Groups folded"] = View("groups")
    if session.selected:
        views[f"Around {names([session.selected])}"] = View("around", (session.selected,))
    if current.kind == "around":
        views[f"Around {names(current.focus, most=2) or 'the start'}"] = current
    return views


def _show_drawing(session: Session, drawing: Drawing) -> None:
    boxes = drawing.picture.boxes

    def take_click() -> None:
        at = st.session_state[_KEY].get("click")
        box = boxes[at] if isinstance(at, int) and 0 <= at < len(boxes) else None
        if box and box.shape == "group":
            tasks = session.analysis.relations.tasks if session.analysis else ()
            session.view = View("around", tuple(task.id for task in tasks if (task.group or "No group") == box.id))
        else:
            session.selected = box.id if box and box.shape != "missing" else None

    selected = next((at for at, box in enumerate(boxes) if box.id == session.selected), None)
    with st.container(key="wg-graph"):
        component("graph")(key=_KEY, data={"selected": selected}, on_click_change=take_click)
        _show_chart(session.state(_Look), drawing.dot)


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
