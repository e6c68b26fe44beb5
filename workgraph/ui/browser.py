"""The two things that only the browser knows: the fragment of its address, and the draft in its tab's own storage.

A new session knows nothing, whether after a reload, a dropped connection or a restart. The script sees the new token,
and greets it with both. From then on the session tells the script what to keep.
"""

import json
from typing import Annotated, Any

import msgspec
import streamlit as st
from msgspec.structs import asdict

from workgraph.analysis import Analysis
from workgraph.limits import WORKERS, ReadError
from workgraph.model import Source
from workgraph.sharing import snapshot
from workgraph.ui import served
from workgraph.ui.analyses import per_analysis
from workgraph.ui.markup import component
from workgraph.ui.review import links, login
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
    owner: str = ""  # who was logged in: the next to log in at this tab does not get their draft


class _Place(msgspec.Struct):
    tab: str = "Graph"
    task: str | None = None
    agents: Annotated[int, msgspec.Meta(ge=1, le=WORKERS.most)] | None = None
    name: str = ""
    about: str | None = None  # the task that an unsent comment is on
    unsent: dict[str, str] = msgspec.field(default_factory=dict)


class _Greeting(msgspec.Struct):
    token: str
    number: int  # rises when the user enters another link, which loads no new page if only the fragment differs
    query: str
    fragment: str
    kept: str | None
    place: str | None

    @property
    def link(self) -> str:
        if snapshot.is_snapshot(self.fragment):
            return self.fragment
        return self.query if "review" in links.query_of(self.query) else ""


def open_query(session: Session) -> None:
    """A review link need not wait for the greeting, since the first run has its query."""
    if "first query" not in session.memory:
        query = st.query_params.to_dict()
        session.memory["first query"] = (query, links.open_review(session, query))


def take_greeting(session: Session) -> None:
    try:
        greeting = msgspec.convert(st.session_state.get(_KEY, {}).get("greeting"), _Greeting)
    except msgspec.ValidationError:
        return
    if greeting.token != session.token or greeting.number == session.memory.get("greeting"):
        return
    session.memory["greeting"] = greeting.number
    link, first, session.greeted = greeting.link, not session.greeted, True
    if not first and (not link or (session.draft and session.draft.link == link)):
        return
    opened = bool(link) and _open_link(session, link, first)
    problem = session.problem if link else None
    if first:
        _restore(session, greeting, opened)
    if not opened and session.draft and session.draft.link == link:
        problem = None  # the tab's own copy stands in, and the review's status says why
    session.problem = problem or session.problem
    session.memory["link problem"] = None if opened else problem


def _open_link(session: Session, link: str, first: bool) -> bool:
    if link.startswith("#"):
        return links.open_snapshot(session, link)
    query, opened = session.memory["first query"]
    return opened if first and query == links.query_of(link) else links.open_review(session, links.query_of(link))


def _restore(session: Session, greeting: _Greeting, link_opened: bool) -> None:
    """What is damaged, or from another release, is passed over: the page must open in any case."""
    try:
        place = msgspec.json.decode(greeting.place or "{}", type=_Place)
        session.memory["name"] = place.name
        kept = msgspec.json.decode(greeting.kept or "", type=_Kept)
        source, opened = snapshot.decode(kept.source).source, snapshot.decode(kept.opened).source
    except (msgspec.DecodeError, ReadError):
        return
    if kept.owner != _owner():
        return
    draft = Draft(source, opened, kept.link, kept.revision, kept.unparsed)
    if link_opened and greeting.link != kept.link:
        session.past.append(draft)
        return
    if link_opened and not draft.edited:
        session.set_scope(kept.whole)  # the link stands: its review may have a newer revision by now
    elif not session.open_draft(draft, kept.whole):
        return
    session.tab, session.selected, session.agents = place.tab, place.task, place.agents
    session.memory.update(about=place.about, unsent=place.unsent)


def _owner() -> str:
    author = login.verified_author()
    return author.name if author else ""


def keep_in_step(session: Session) -> None:
    data: dict[str, Any] = {"token": session.token, "greeted": session.greeted}
    if session.draft and session.analysis:
        # A link that failed stays in the address bar as long as its message does, so that a reload tries it again.
        failed = session.problem and session.problem == session.memory.get("link problem")
        typed = {name: session.memory[name] for name in ("name", "about", "unsent") if name in session.memory}
        place = _Place(session.tab, session.selected, session.agents, **typed)
        data["link"] = None if failed else session.draft.link
        data |= {"kept": _kept(session, session.draft, session.analysis), "place": json.dumps(asdict(place))}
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
    kept = _Kept(_encoded(analysis), opened, draft.link, draft.revision, draft.unparsed, session.whole, _owner())
    return msgspec.json.encode(kept).decode()


@per_analysis
def _encoded(analysis: Analysis) -> str:
    return _encode(analysis.plan.source)


def _encode(source: Source) -> str:
    return snapshot.encode(snapshot.Snapshot(source))


def warn_if_not_kept(session: Session) -> None:
    if st.session_state.get(_KEY, {}).get("full") and session.draft and session.draft.edited:
        st.warning("This plan is too large for the browser to keep. Download it before you reload the page.")
