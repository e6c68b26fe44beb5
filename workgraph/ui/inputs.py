"""Widgets that show a value of the session's, and change it, without ever losing a change.

Streamlit may abandon a run, callbacks included, when the next event arrives. So instead of a callback each widget
leaves a *watch*, which compares its state with what was last taken from it. Every run starts with the watches.
"""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.ui.session import Session

_LINGER_SECONDS = 1

Value = TypeVar("Value")
TabView = Callable[[Session, Analysis], None]


def current_session() -> Session:
    if "session" not in st.session_state:
        st.session_state.session = Session()
    session: Session = st.session_state.session
    return session


def take_changes(session: Session) -> None:
    for key, watch in list(session.watches.items()):
        if key in st.session_state:
            watch()
        else:
            del session.watches[key]


def bind(session: Session, key: str, value: Value, change: Callable[[Value], object]) -> str:
    """Makes the widget with this key show `value`, and call `change` when the user changes it. Returns the key."""
    # A value is sent only in the run that sets it, and the greeting's run can overtake the first before it is drawn.
    if session.arriving or key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    taken: Any = value

    def watch() -> None:
        nonlocal taken
        if (entered := st.session_state[key]) != taken:
            taken = entered
            change(entered)

    session.watches[key] = watch
    return key


def bind_attribute(session: Session, name: str, shown: Any = None, *, of: object = None, key: str = "") -> str:
    """`bind` for an attribute of the session, or `of` a state. `shown` stands in for it where it does not apply."""
    owner = of or session
    value = getattr(owner, name) if shown is None else shown
    return bind(session, key or name, value, lambda entered: setattr(owner, name, entered))


@dataclass
class _Switches:
    last: dict[str, tuple[str, str | None, float]] = field(default_factory=dict)  # by tab bar: to, from and when


def show_tabs(
    session: Session, key: str, views: Mapping[str, TabView], with_tables: Collection[str] = (), kept: str | None = None
) -> None:
    """Fills only the tab that is open, and the `kept` one.

    A table reports an edit only after a pause, and not at all once it is gone. So a tab that has one is filled for a
    moment longer after it was left.
    """
    assert session.analysis
    tabs = st.tabs(list(views), key=key, on_change="rerun")
    switches = session.state(_Switches).last
    shown, left, left_at = switches.get(key, (None, None, 0.0))
    if shown != st.session_state[key]:
        shown, left, left_at = switches[key] = st.session_state[key], shown, time.monotonic()
    lingering = left if left in with_tables and time.monotonic() - left_at < _LINGER_SECONDS else None
    for name in dict.fromkeys(filter(None, (shown, lingering, kept))):
        with tabs[list(views).index(name)]:
            views[name](session, session.analysis)
