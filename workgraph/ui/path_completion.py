"""Gives the browser the repository's files, so that the path fields complete as one types."""

import zlib
from functools import lru_cache

import streamlit as st

from workgraph.ui.markup import component
from workgraph.ui.session import Session

_KEY = "paths"


@lru_cache(maxsize=1)
def _listing(files: frozenset[str]) -> tuple[str, str]:
    """A name for this version of the list, and the list."""
    text = "\0".join(sorted(files))
    return str(zlib.crc32(text.encode())), text


def mount(session: Session) -> None:
    """The list is left out once the browser says that it has it, since every run would send it again."""
    if not session.repositories:
        return
    repository = session.draft and session.repository_for(session.draft)
    version, files = _listing(repository.files) if repository else ("", None)
    has = st.session_state.get(_KEY, {}).get("has") or ""
    data = {"version": version, "has": has, "files": None if has == version else files}
    component("paths")(key=_KEY, data=data, on_has_change=lambda: None)
