"""Text that waits to be sent, and buttons that write to the store. A write that fails loses nothing."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.errors import ReadError
from workgraph.model import Source
from workgraph.sharing.excerpts import shareable
from workgraph.sharing.quotas import RateLimit
from workgraph.sharing.records import facts_in_words, shareable_facts
from workgraph.sharing.reviews import Author, StoreError
from workgraph.sharing.snapshot import Snapshot
from workgraph.ui.analyses import per_analysis
from workgraph.ui.inputs import bind
from workgraph.ui.markup import complain, show
from workgraph.ui.review.links import current_feed
from workgraph.ui.review.login import author_of, confirm, show_name
from workgraph.ui.review.state import Outbox
from workgraph.ui.session import Refusal, Session

Write = Callable[[Author, str], object]  # it is given the text that was typed in its place

_RATE = RateLimit()


def show_text(session: Session, place: str, label: str, height: int = 68, **options: Any) -> None:
    """What is typed here stays, through a change of tab or a reload too, until a write from the same place succeeds."""
    unsent = session.state(Outbox).unsent
    bound = bind(session, _text_key(session, place), unsent.get(place, ""), lambda text: unsent.update({place: text}))
    st.text_area(label, **bound, height=height, **options)


def _text_key(session: Session, place: str) -> str:
    """A new box follows each write, so that a late message from the browser cannot bring the sent text back."""
    return f"{place}-text-{session.state(Outbox).writes.get(place, 0)}"


def action_button(session: Session, label: str, key: str, action: Callable[[], object], **options: Any) -> None:
    """Runs `action` as a watch (see `inputs`): under the spinner, and after any text that came with the click."""

    def once() -> None:
        del session.watches[key]
        action()

    st.button(label, key=key, on_click=lambda: session.watches.update({key: once}), **options)


def write_button(session: Session, place: str, label: str, write: Write, plan: bool = False, **options: Any) -> None:
    """`plan` says that the write stores the open plan, which counts for more against the rate limit."""
    key = _text_key(session, place)

    def attempt() -> None:
        if key != _text_key(session, place):  # the second half of a double click
            return
        author, outbox = author_of(session), session.state(Outbox)
        try:
            confirm()
            _RATE.admit(author.account or session.token, snapshot_of(session) if plan else None)
            write(author, outbox.unsent.get(place, ""))
        except (StoreError, ReadError) as error:
            session.refusal = Refusal(place, str(error), not author.name)
            return
        outbox.unsent.pop(place, None)
        session.refusal, outbox.writes[place] = None, outbox.writes.get(place, 0) + 1
        if feed := current_feed(session):
            feed.refresh()

    action_button(session, label, f"{place}-{label}", attempt, **options)


def show_refusal(session: Session, place: str) -> None:
    with st.container():
        if session.refusal and session.refusal.place == place:
            complain(session.refusal.message)
            if session.refusal.nameless and not session.dialog:  # the tab's own input may be out of sight
                show_name(session, "refusal")


@per_analysis
def shared_source(analysis: Analysis, whole: bool) -> Source:
    """The plan's own text, and never the rest of the upload or the document that it came in. Raises ReadError."""
    return shareable(analysis.plan)._replace(facts=shareable_facts(analysis, whole))


def show_files(analysis: Analysis, whole: bool, lead: str) -> None:
    """Names what would be shared. Raises ReadError if the plan would not read back from it."""
    source, own = shared_source(analysis, whole), analysis.plan.source
    show("review.files", lead, source.files, own.choice, source.files != own.files, facts_in_words(source.facts))


def snapshot_of(session: Session) -> Snapshot:
    assert session.analysis
    return Snapshot(shared_source(session.analysis, session.whole), session.whole, session.agents)
