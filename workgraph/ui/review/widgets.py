"""Small things that every part of a review's page needs."""

from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import streamlit as st

from workgraph.ui.inputs import bind
from workgraph.ui.session import Session


def remembered(session: Session, name: str, default: object = None, key: str = "") -> str:
    """`bind` for an entry of the session's memory, where None stands for the default."""
    if session.memory.get(name) is None:
        session.memory[name] = default
    return bind(session, key or f"review {name}", session.memory[name], lambda new: session.memory.update({name: new}))


def local_zone() -> tzinfo:
    try:
        return ZoneInfo(st.context.timezone or "UTC")
    except (ZoneInfoNotFoundError, ValueError, OSError):  # the name comes from the browser
        return UTC
