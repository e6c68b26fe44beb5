"""The plan that was named to `workgraph serve`."""

import os

import streamlit as st

from workgraph.formats.unpacking import decode_files, files_at, last_change
from workgraph.limits import ReadError
from workgraph.model import Source
from workgraph.ui.session import Session

_POLL_SECONDS = 2


def open_at_first_visit(session: Session) -> None:
    if os.environ.get("WORKGRAPH_PLAN") and "served" not in session.memory and not session.draft:
        _open(session)


def is_open_unchanged(session: Session) -> bool:
    """Then a reload should read the file again, rather than bring back a copy."""
    return bool(session.draft and not session.draft.edited and session.draft.opened is session.memory.get("served"))


def offer_reload(session: Session) -> None:
    if os.environ.get("WORKGRAPH_PLAN"):
        if "served stamp" not in session.memory:
            session.memory["served stamp"] = _stamp()
        _watch(session)


@st.fragment(run_every=_POLL_SECONDS)
def _watch(session: Session) -> None:
    if _stamp() != session.memory["served stamp"]:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info("The plan has changed on disk. Undo brings back what is open now.", icon=":material/sync:")
            if st.button("Reload", type="primary"):
                _open(session)
                st.rerun()


def _open(session: Session) -> None:
    session.memory.update({"served": None, "served stamp": _stamp()})
    try:
        source = Source(decode_files(files_at(os.environ["WORKGRAPH_PLAN"])), os.environ.get("WORKGRAPH_TAG") or None)
    except ReadError as error:
        session.problem = str(error)
        return
    session.memory["served"] = source
    session.open(source)


def _stamp() -> int:
    return last_change(os.environ["WORKGRAPH_PLAN"])
