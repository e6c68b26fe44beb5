"""The two things that only the browser knows: the fragment of its address, and the draft in its tab's own storage.

A new session knows nothing, whether after a reload, a dropped connection or a restart. The script sees the new token,
and greets it with both. From then on the session tells the script what to keep.
"""

from typing import Any

import msgspec
import streamlit as st

from workgraph.analysis import Analysis
from workgraph.limits import ReadError
from workgraph.model import Source
from workgraph.sharing import snapshot
from workgraph.ui import served
from workgraph.ui.analyses import per_analysis
from workgraph.ui.markup import component
from workgraph.ui.session import Draft, Session

_KEY = "browser"


class _Kept(msgspec.Struct):
    """A draft in the tab's storage. Its sources are snapshots, whose format every release can read."""

    source: str
    opened: str
    link: str = ""
    revision: int | None = None
    unparsed: str | None = None
    whole: bool = False


class _Greeting(msgspec.Struct):
    token: str
    number: int  # rises when the user enters another link, which loads no new page if only the fragment differs
    fragment: str
    kept: str | None
    place: dict[str, Any] | None


def take_greeting(session: Session) -> None:
    try:
        greeting = msgspec.convert(st.session_state.get(_KEY, {}).get("greeting"), _Greeting)
    except msgspec.ValidationError:
        return
    if greeting.token != session.token or greeting.number == session.memory.get("greeting"):
        return
    session.memory["greeting"] = greeting.number
    restored = not session.greeted and _restore(session, greeting)
    session.greeted = True
    from_this_link = restored and session.draft and session.draft.link == greeting.fragment
    if snapshot.is_snapshot(greeting.fragment) and not from_this_link:
        _open_snapshot(session, greeting.fragment)


def _restore(session: Session, greeting: _Greeting) -> bool:
    """What is damaged, or from another release, is passed over: the page must open in any case."""
    try:
        kept = msgspec.json.decode(greeting.kept or "", type=_Kept)
        source, opened = snapshot.decode(kept.source).source, snapshot.decode(kept.opened).source
    except (msgspec.DecodeError, ReadError):
        return False
    if not session.open_draft(Draft(source, opened, kept.link, kept.revision, kept.unparsed), kept.whole):
        return False
    place = greeting.place or {}
    session.tab, session.selected = str(place.get("tab") or session.tab), str(place.get("task") or "") or None
    return True


def _open_snapshot(session: Session, fragment: str) -> None:
    try:
        shared = snapshot.decode(fragment)
    except ReadError as error:
        session.problem = str(error)
        return
    if session.open(shared.source, link=fragment, whole=shared.whole_plan):
        session.tab, session.agents = "Graph", shared.agents


def keep_in_step(session: Session) -> None:
    data: dict[str, Any] = {"token": session.token, "greeted": session.greeted}
    if session.draft and session.analysis:
        data |= {"link": session.draft.link, "kept": _kept(session, session.draft, session.analysis)}
        data["place"] = {"tab": session.tab, "task": session.selected}
    component("browser")(key=_KEY, data=data, on_greeting_change=lambda: None, on_full_change=lambda: None)


def _kept(session: Session, draft: Draft, analysis: Analysis) -> str | None:
    if served.is_open_unchanged(session):
        return None
    # Of an upload only the plan's own files are kept, and they are known only while it is as it was opened.
    if not draft.edited:
        session.memory["kept opened"] = (draft.opened, _encoded(analysis))
    known_for, opened = session.memory.get("kept opened", (None, ""))
    if known_for is not draft.opened:
        opened = _encode(draft.opened)
        session.memory["kept opened"] = (draft.opened, opened)
    kept = _Kept(_encoded(analysis), opened, draft.link, draft.revision, draft.unparsed, session.whole)
    return msgspec.json.encode(kept).decode()


@per_analysis
def _encoded(analysis: Analysis) -> str:
    return _encode(analysis.plan.source)


def _encode(source: Source) -> str:
    return snapshot.encode(snapshot.Snapshot(source))


def warn_if_not_kept(session: Session) -> None:
    if st.session_state.get(_KEY, {}).get("full") and session.draft and session.draft.edited:
        st.warning("This plan is too large for the browser to keep. Download it before you reload the page.")
