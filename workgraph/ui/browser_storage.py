"""The two things that only the browser knows: the fragment of its address, and the draft in its tab's own storage.

A new session knows nothing, whether after a reload, a dropped connection or a restart. The script sees the new token,
and greets it with both. From then on the session tells the script what to keep.
"""

import json
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
import streamlit as st
from msgspec.structs import asdict

from workgraph.analysis import Analysis
from workgraph.errors import ReadError
from workgraph.limits import WORKERS
from workgraph.model import Source
from workgraph.sharing import snapshot
from workgraph.ui import served_plan
from workgraph.ui.analyses import per_analysis
from workgraph.ui.markup import component
from workgraph.ui.review import links, login
from workgraph.ui.review.state import Focus, Outbox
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


@dataclass
class _Arrival:
    query: dict[str, str] | None = None  # of the first run
    query_opened: bool = False
    greeting: int = 0  # the number of the last that was taken
    link_problem: str | None = None  # why its link did not open


@dataclass
class _Opened:
    """The plan as it was opened, and the snapshot that is kept of it."""

    source: Source | None = None
    encoded: str = ""


def open_query(session: Session) -> None:
    """A review link need not wait for the greeting, since the first run has its query."""
    if (arrival := session.state(_Arrival)).query is None:
        query = st.query_params.to_dict()
        arrival.query, arrival.query_opened = query, links.open_review(session, query)


def take_greeting(session: Session) -> None:
    try:
        greeting = msgspec.convert(st.session_state.get(_KEY, {}).get("greeting"), _Greeting)
    except msgspec.ValidationError:
        return
    arrival = session.state(_Arrival)
    if greeting.token != session.token or greeting.number == arrival.greeting:
        return
    arrival.greeting = greeting.number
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
    arrival.link_problem = None if opened else problem


def _open_link(session: Session, link: str, first: bool) -> bool:
    if link.startswith("#"):
        return links.open_snapshot(session, link)
    arrival, query = session.state(_Arrival), links.query_of(link)
    return arrival.query_opened if first and query == arrival.query else links.open_review(session, query)


def _restore(session: Session, greeting: _Greeting, link_opened: bool) -> None:
    """What is damaged, or from another release, is passed over: the page must open in any case."""
    try:
        place = msgspec.json.decode(greeting.place or "{}", type=_Place)
        session.state(Outbox).name = place.name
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
    session.state(Focus).about, session.state(Outbox).unsent = place.about, place.unsent


def _owner() -> str:
    author = login.verified_author()
    return author.name if author else ""


def keep_in_step(session: Session) -> None:
    data: dict[str, Any] = {"token": session.token, "greeted": session.greeted}
    if session.draft and session.analysis:
        # A link that failed stays in the address bar as long as its message does, so that a reload tries it again.
        failed = session.problem and session.problem == session.state(_Arrival).link_problem
        outbox, about = session.state(Outbox), session.state(Focus).about
        place = _Place(session.tab, session.selected, session.agents, outbox.name, about, outbox.unsent)
        data["link"] = None if failed else session.draft.link
        data |= {"kept": _kept(session, session.draft, session.analysis), "place": json.dumps(asdict(place))}
    component("browser")(key=_KEY, data=data, on_greeting_change=lambda: None, on_full_change=lambda: None)


def _kept(session: Session, draft: Draft, analysis: Analysis) -> str | None:
    if served_plan.is_open_unchanged(session):
        return None
    # Of an upload only the plan's own files are kept, and they are known only while it is as it was opened.
    opened = session.state(_Opened)
    if not draft.edited or opened.source is not draft.opened:
        opened.source, opened.encoded = draft.opened, _encode(draft.opened) if draft.edited else _encoded(analysis)
    kept = _Kept(
        _encoded(analysis), opened.encoded, draft.link, draft.revision, draft.unparsed, session.whole, _owner()
    )
    return msgspec.json.encode(kept).decode()


@per_analysis
def _encoded(analysis: Analysis) -> str:
    return _encode(analysis.plan.source)


def _encode(source: Source) -> str:
    return snapshot.encode(snapshot.Snapshot(source))


def warn_if_not_kept(session: Session) -> None:
    if st.session_state.get(_KEY, {}).get("full") and session.draft and session.draft.edited:
        st.warning("This plan is too large for the browser to keep. Download it before you reload the page.")
