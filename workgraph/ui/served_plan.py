"""The plan that was named to `workgraph serve`."""

import os
from dataclasses import dataclass

import streamlit as st

from workgraph.errors import ReadError
from workgraph.formats.files.unpacking import decode_files, files_at, last_change
from workgraph.model import Source
from workgraph.ui.session import Session

_POLL_SECONDS = 2


@dataclass
class _Served:
    tried: bool = False
    source: Source | None = None  # as it was last read
    stamp: int | None = None  # of its files at that time


def open_at_first_visit(session: Session) -> None:
    if os.environ.get("WORKGRAPH_PLAN") and not session.state(_Served).tried and not session.draft:
        _open(session)


def is_open_unchanged(session: Session) -> bool:
    """Then a reload should read the file again, rather than bring back a copy."""
    return bool(session.draft and not session.draft.edited and session.draft.opened is session.state(_Served).source)


def offer_reload(session: Session) -> None:
    if os.environ.get("WORKGRAPH_PLAN"):
        if (served := session.state(_Served)).stamp is None:
            served.stamp = _stamp()
        _watch(session)


@st.fragment(run_every=_POLL_SECONDS)
def _watch(session: Session) -> None:
    if _stamp() != session.state(_Served).stamp:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info("The plan has changed on disk. Undo brings back what is open now.", icon=":material/sync:")
            if st.button("Reload", type="primary"):
                _open(session)
                st.rerun()


def _open(session: Session) -> None:
    served = session.state(_Served)
    served.tried, served.source, served.stamp = True, None, _stamp()
    try:
        source = Source(decode_files(files_at(os.environ["WORKGRAPH_PLAN"])), os.environ.get("WORKGRAPH_TAG") or None)
    except ReadError as error:
        session.problem = str(error)
        return
    served.source = source
    session.open(source)


def _stamp() -> int:
    return last_change(os.environ["WORKGRAPH_PLAN"])
