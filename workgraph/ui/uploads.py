"""Files that are dropped on the page or picked. drop.js sends them with their folders, which Streamlit would lose."""

from dataclasses import dataclass

import msgspec
import streamlit as st

from workgraph.errors import ReadError
from workgraph.formats import decode_files
from workgraph.formats.files.unpacking import PLAN_SUFFIXES, SKIPPED_FOLDERS
from workgraph.limits import INPUT_BYTES
from workgraph.model import Source
from workgraph.ui.markup import component
from workgraph.ui.session import Session

PASTED = "Pasted plan"  # the name of pasted text, as a file


class _Sent(msgspec.Struct):
    number: int
    size: int  # in bytes; past the limit, no file is sent
    files: list[tuple[str, bytes]]
    unreadable: str | None = None  # the browser's reason


@dataclass
class _Uploads:
    taken: int = 0  # the number of the last

    @property
    def key(self) -> str:
        """A new one follows each upload, or the browser would send those files again with every click."""
        return f"drop-{self.taken}"


def listen(session: Session) -> None:
    uploads = session.state(_Uploads)
    rules = {"suffixes": sorted(PLAN_SUFFIXES), "skipped": sorted(SKIPPED_FOLDERS), "most": INPUT_BYTES.most}
    data = {"taken": uploads.taken, "pasted": PASTED, **rules}
    component("drop")(key=uploads.key, data=data, on_sent_change=lambda: None)


def take(session: Session) -> None:
    uploads = session.state(_Uploads)
    try:
        sent = msgspec.convert(st.session_state.get(uploads.key, {}).get("sent"), _Sent)
    except msgspec.ValidationError:
        return
    uploads.taken = sent.number
    encodings: dict[str, str] = {}
    try:
        if session.open_files(Source(decode_files(_contents(sent), encodings)), encodings):
            session.tab = "Graph"
    except ReadError as error:
        session.problem = str(error)
    if session.dialog != "open":  # any other would hide the problem
        session.dialog = None


def _contents(sent: _Sent) -> dict[str, bytes]:
    INPUT_BYTES.enforce(sent.size)
    if sent.unreadable:
        raise ReadError(f"The browser could not read the files. {sent.unreadable}")
    if not sent.files:
        raise ReadError("This folder has no file that could hold a plan.")
    contents: dict[str, bytes] = {}
    for at, (name, data) in enumerate(sent.files, 1):
        # Loose files of one name can come from different folders, and neither may hide the other.
        contents[f"{at}/{name}" if name in contents else name] = data
    return contents
