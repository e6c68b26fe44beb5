"""Widgets that show a value of the session's, and change it, without ever losing a change.

Streamlit may abandon a run, callbacks included, when the next event arrives. So instead of a callback each widget
leaves a *watch*, which compares its state with what was last taken from it. Every run starts with the watches.

A widget that the browser builds anew starts from its default, and reports that as if the user had entered it. So the
default is always the value itself: an empty one would erase what the plan holds.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypedDict, TypeVar

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.ui.markup import complaining
from workgraph.ui.session import Session
from workgraph.ui.workers import WorkerError

Value = TypeVar("Value")
TabView = Callable[[Session, Analysis], None]


class Bound(TypedDict):
    """The arguments that tie a widget to its value."""

    key: str
    value: Any


def current_session() -> Session:
    if "session" not in st.session_state:
        st.session_state.session = Session()
    session: Session = st.session_state.session
    return session


def take_changes(session: Session, prefix: str = "") -> None:
    """Runs the watches, or those whose key starts with `prefix`."""
    for key, watch in list(session.watches.items()):
        if key not in st.session_state:
            del session.watches[key]
        elif key.startswith(prefix):
            watch()


def _left_in(session: Session, key: str) -> str | None:
    """What was being typed in this box when the last session ended. The browser knows a box by its CSS class."""
    return session.typed.pop(re.sub(r"[^a-zA-Z0-9_-]", "-", key.strip()), None) if session.typed else None


def form_key(session: Session, key: str) -> str:
    """The key of a text box in a form, which gets back what it held before a reload or a restart."""
    if text := _left_in(session, key):
        st.session_state[key] = text
    return key


def bind(session: Session, key: str, value: Value, change: Callable[[Value], object]) -> Bound:
    """Makes the widget with this key show `value`, and call `change` when the user changes it."""
    if (text := _left_in(session, key)) is not None and text != value:
        others = session.typed  # an edit drops them
        change(text)  # type: ignore[arg-type]
        session.typed = others
        st.rerun()
    # A value is sent only in the run that sets it. That would overwrite what is being typed, so it is set only where
    # it has changed, or where the browser may not have the widget, whatever state it last reported for it.
    appearing = key not in session.was_bound and key not in session.bound
    if appearing or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    session.bound.add(key)
    taken: Any = value

    def watch() -> None:
        nonlocal taken
        if (entered := st.session_state[key]) != taken:
            taken = entered
            change(entered)

    session.watches[key] = watch
    return Bound(key=key, value=value)


def bind_attribute(session: Session, name: str, shown: Any = None, *, of: object = None, key: str = "") -> Bound:
    """`bind` for an attribute of the session, or `of` a state. `shown` stands in for it where it does not apply."""
    owner = of or session
    value = getattr(owner, name)

    def change(entered: Any) -> None:
        nonlocal value
        # On a slow line a click comes with the widget's old value, which must not undo what that click has just set.
        if getattr(owner, name) == value:
            setattr(owner, name, value := entered)

    return bind(session, key or name, value if shown is None else shown, change)


def show_select(label: str, options: Iterable[Any], bound: Bound, clearable: bool = False, **more: Any) -> None:
    """Streamlit lets a select box be cleared only if it has no default."""
    listed = list(options)
    index = None if clearable else listed.index(bound["value"])
    st.selectbox(label, listed, index, key=bound["key"], **more)


def show_tabs(session: Session, bound: Bound, views: Mapping[str, TabView], kept: str | None = None) -> None:
    """Fills only the tab that is open, and the `kept` one."""
    assert session.analysis
    tabs = st.tabs(list(views), key=bound["key"], on_change="rerun")
    for name in dict.fromkeys(filter(None, (st.session_state[bound["key"]], kept))):
        with tabs[list(views).index(name)], complaining(WorkerError):
            views[name](session, session.analysis)
