"""How a session learns what only the browser knows: the address, and what the tab has in its storage.

A new session knows nothing, whether after a reload, a lost connection or a restart. The page's script sees the new
token, and answers with a *greeting* that holds both. From then on the session tells the script what to store.
"""

import json
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from workgraph.limits import WORKERS
from workgraph.sharing import snapshot
from workgraph.ui.review import links
from workgraph.ui.session import Session
from workgraph.ui.state.packing import unpack


class Greeting(msgspec.Struct):
    token: str  # of the session that it is meant for
    number: int  # rises with each: a link that differs only in its fragment loads no new page, and so greets again
    query: str = ""
    fragment: str = ""
    history: str | None = None  # see `packing`
    place: str | None = None
    typed: dict[str, str] = msgspec.field(default_factory=dict)
    reconnected: bool = False  # the page was not loaded again, so the user expects to see what they saw

    @property
    def link(self) -> str:
        if snapshot.is_snapshot(self.fragment):
            return self.fragment
        return self.query if "review" in links.query_of(self.query) else ""


class _Place(msgspec.Struct):
    owner: str = ""  # who was logged in: the next to log in at this tab gets nothing of theirs
    tab: str = "Graph"
    task: str | None = None
    agents: Annotated[int, msgspec.Meta(ge=1, le=WORKERS.most)] | None = None
    whole: bool = False
    epoch: int = 0
    states: dict[str, Any] = msgspec.field(default_factory=dict)


@dataclass
class _Arrival:
    greeting: int = 0  # the number of the last that was taken
    link_problem: str | None = None  # why its link did not open


def place_of(session: Session, owner: str) -> str:
    place = _Place(
        owner, session.tab, session.selected, session.agents, session.whole, session.epoch, session.kept_states()
    )
    return json.dumps(msgspec.to_builtins(place, str_keys=True))


def address_of(session: Session) -> str | None:
    """None leaves the address as it is: a link that failed stays as long as its message, so a reload tries again."""
    failed = session.problem and session.problem == session.state(_Arrival).link_problem
    return session.draft.link if session.draft and not failed else None


def take_greeting(session: Session, greeting: Greeting, owner: str) -> None:
    arrival, link = session.state(_Arrival), greeting.link
    if greeting.token != session.token or greeting.number == arrival.greeting:
        return
    first, session.greeted, arrival.greeting = not session.greeted, True, greeting.number
    restored = first and _restore(session, greeting, owner)
    if session.draft and session.draft.link == link:
        if restored and not (greeting.reconnected or session.has_unsaved_work):
            links.open_latest(session)
            session.typed = greeting.typed
    elif link:
        opened = links.open_link(session, link)
        arrival.link_problem = None if opened else session.problem


def _restore(session: Session, greeting: Greeting, owner: str) -> bool:
    """Whether a draft came back. What is damaged is passed over: the page must open in any case."""
    try:
        place = msgspec.convert(json.loads(greeting.place or ""), _Place)
    except (ValueError, RecursionError, msgspec.ValidationError):
        place = None
    if not place or place.owner != owner:
        place, greeting.typed = _Place(), {}
    history = unpack(greeting.history or "", owner)
    restored = history is not None and session.restore(*history, place.whole)
    if restored:
        session.tab, session.selected, session.agents, session.epoch = place.tab, place.task, place.agents, place.epoch
    session.restore_states(place.states)
    session.typed = greeting.typed
    return restored
