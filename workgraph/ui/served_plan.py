"""The plan that was named to `workgraph serve`."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st

from workgraph.errors import ReadError
from workgraph.formats import source_at
from workgraph.formats.files.unpacking import last_change
from workgraph.model import Source
from workgraph.ui.review import login
from workgraph.ui.session import Session
from workgraph.ui.state.drafts import Upload

_POLL_SECONDS = 2


@dataclass
class _Disk:
    visited: bool = False
    stamp: tuple[int, ...] = ()  # of the files, when they were last read
    source: Source | None = None  # what they held then, if it could be read
    encodings: dict[str, str] = field(default_factory=dict)
    problem: str = ""


def path() -> str:
    return os.environ.get("WORKGRAPH_PLAN", "")


def _options() -> tuple[str | None, str | None]:
    return os.environ.get("WORKGRAPH_TAG") or None, os.environ.get("WORKGRAPH_FORMAT") or None


def name() -> str:
    """Stands for the served plan in the tab's storage, without telling its path."""
    return hashlib.sha256(repr((path(), _options())).encode()).hexdigest()[:16]


def served_upload(session: Session) -> Upload | None:
    """The open draft's upload, if that is the served plan."""
    return session.draft.upload if path() and session.draft and session.draft.upload.served == name() else None


def can_save(session: Session) -> bool:
    """`serve` allows it only where nobody else can reach the page. A server with a login is a team's in any case."""
    return bool(os.environ.get("WORKGRAPH_SAVE") and served_upload(session) and not login.account())


def folder(session: Session) -> str:
    """Where the served files lie. Raises ReadError."""
    if not (disk := _read(session)).source:
        raise ReadError(disk.problem)
    return disk.source.folder


def open_at_first_visit(session: Session) -> None:
    """Unless a link or a draft is open. A served plan that came back from the tab without edits is read again."""
    if not path() or (disk := session.state(_Disk)).visited:
        return
    disk.visited, draft = True, session.draft
    untouched = draft and draft.upload.served and not (draft.link or draft.changed_files or draft.unparsed)
    if not draft or (untouched and (not served_upload(session) or _has_changed(session))):
        problem = session.problem  # of a link
        _open(session)
        session.problem = problem or session.problem


@st.fragment(run_every=_POLL_SECONDS)
def offer_reload(session: Session) -> None:
    if _has_changed(session):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info("The plan has changed on disk. Undo brings back what is open now.", icon=":material/sync:")
            if st.button("Reload", type="primary"):
                _open(session)
                st.rerun()


def _has_changed(session: Session) -> bool:
    upload, disk = served_upload(session), _read(session)
    return bool(upload and (not disk.source or disk.source.files != upload.files))


def _read(session: Session) -> _Disk:
    disk = session.state(_Disk)
    beside: list[str] = []  # a plan that is named by one file may have more, such as its side file
    if disk.source and session.analysis and not Path(path()).is_dir():
        beside = [disk.source.path_of(file) for file in (*disk.source.files, session.analysis.plan.side_file) if file]
    if (stamp := tuple(map(last_change, (path(), *beside)))) != disk.stamp:
        disk.stamp, disk.source, disk.encodings = stamp, None, {}
        try:
            disk.source = source_at(path(), *_options(), disk.encodings)
        except ReadError as error:
            disk.problem = str(error)
    return disk


def _open(session: Session) -> None:
    """On the plan that was chosen, if the files still hold it."""
    disk = _read(session)
    if not disk.source:
        session.problem = disk.problem
        return
    chosen = session.draft.source.choice if session.draft and served_upload(session) else None
    for choice in dict.fromkeys([chosen or disk.source.choice, disk.source.choice]):
        if session.open_files(disk.source._replace(choice=choice), disk.encodings, name()):
            return
