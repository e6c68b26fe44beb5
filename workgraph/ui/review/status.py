"""The line that says where a review stands, on every tab, and the polling that keeps it true."""

import time
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass

import streamlit as st

from workgraph.render.markdown import literal
from workgraph.sharing.reviews import Review
from workgraph.ui import served_repository
from workgraph.ui.header import dialog_button
from workgraph.ui.markup import show
from workgraph.ui.review import login
from workgraph.ui.review.feeds import Feed
from workgraph.ui.review.history import show_open_button
from workgraph.ui.review.links import current_feed
from workgraph.ui.review.second_look import show_comparison_button, since_decision
from workgraph.ui.session import Session

_POLL_SECONDS = 2
_TABS_WITH_COUNTS = ("Graph", "Five questions")


@dataclass
class _Shown:
    news: Hashable = None
    at: float | None = None  # when the last whole run ended; None during one


def show_status(session: Session) -> None:
    """Also counts the open threads, so it comes before the tabs."""
    feed, draft = current_feed(session), session.draft
    if not (feed and draft and draft.revision):
        session.threads = {}
        return
    feed.poll()  # each run restarts the browser's timer, so someone who keeps busy is never polled for
    session.state(_Shown).news = _news(session, feed)
    review, shown = feed.review, draft.revision
    session.threads = _open_threads(review)

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="wg-status"):
        show("review.status", review, shown, draft.edited, feed.gone, since_decision(session))
        if review and review.latest.number > shown:
            show_comparison_button(session, "See what changed", shown)
            show_open_button(session, review, review.latest.number, "status")
        if draft.edited and not feed.gone:
            dialog_button(session, "Save as a new revision", "save", ":material/save:", primary=True)
    if feed.failure:
        st.warning(literal(f"{feed.failure} Your plan is still here, and checking works as usual."))


def _open_threads(review: Review | None) -> dict[str, int]:
    threads = review.threads if review else ()
    return Counter(thread.topic.task for thread in threads if thread.topic.task and not thread.resolved_by)


def _news(session: Session, feed: Feed) -> Hashable:
    """All that this tab shows of the review. The page is run again only when it changes."""
    review, shown = feed.review, session.draft and session.draft.revision
    if not (review and shown):
        return str(feed.failure)
    counts = tuple(_open_threads(review).items()) if session.tab in _TABS_WITH_COUNTS else None
    discussion = review.changes if session.tab == "Review" else counts
    return str(feed.failure), review.latest.number, review.verdict(shown), discussion


def keep_current(session: Session) -> None:
    """Runs the page again when the review or the repository has news, or the login has lapsed."""
    login.mark_admitted()
    feed = current_feed(session)
    if feed or login.verified_author() or served_repository.following(session).board:
        session.state(_Shown).at = None
        _poll(session, feed)
        session.state(_Shown).at = time.monotonic()


@st.fragment(run_every=_POLL_SECONDS)
def _poll(session: Session, feed: Feed | None) -> None:
    if (drawn_at := session.state(_Shown).at) is None:
        return  # this is part of a whole run, which must come to its end even if there is always news
    # A poll this early was sent during the last whole run. On a busy server Streamlit then drops the part of that run
    # which it had yet to send, so the page must be run again.
    crossed = time.monotonic() - drawn_at < _POLL_SECONDS / 2
    if feed:
        feed.poll()
    has_news = feed and _news(session, feed) != session.state(_Shown).news
    if crossed or has_news or served_repository.has_news(session) or login.standing() not in (None, "valid"):
        st.rerun()
