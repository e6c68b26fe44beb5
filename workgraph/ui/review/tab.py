"""The Review tab."""

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.render.markdown import literal
from workgraph.sharing.reviews import Author, Review, Verdict
from workgraph.ui.header import dialog_button
from workgraph.ui.inputs import TabView, bind_attribute, show_tabs
from workgraph.ui.markup import show
from workgraph.ui.review import history, login, threads
from workgraph.ui.review.feeds import feed_of, store
from workgraph.ui.review.links import current_feed, review_id_of
from workgraph.ui.review.second_look import show_second_look
from workgraph.ui.review.state import Focus
from workgraph.ui.review.writing import Write, action_button, show_refusal, show_text, write_button
from workgraph.ui.session import Session
from workgraph.wording import quote


def show_tab(session: Session, analysis: Analysis) -> None:
    feed, draft = current_feed(session), session.draft
    if not (feed and draft and draft.revision) or feed.gone:
        _invite(session)
        return
    if not (review := feed.review):
        st.caption("The discussion appears here as soon as the review can be read.")
        return
    shown = draft.revision
    focus = session.state(Focus)
    views: dict[str, TabView] = {
        "Discussion": lambda *_: _show_discussion(session, analysis, review, shown),
        "History": lambda *_: history.show_history(session, feed, review, shown),
    }
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show_tabs(session, bind_attribute(session, "view", of=focus, key="review-view"), views)
    with right, st.container(key="wg-decision"):
        login.show_name(session, "tab")
        with st.container(border=True, gap="xsmall"):
            threads.show_composer(session, analysis, review, shown)
        _show_decision(session, review, shown, draft.edited)


def _show_discussion(session: Session, analysis: Analysis, review: Review, shown: int) -> None:
    with st.container():
        show_second_look(session, review, shown)
    with st.container(key="wg-discussion"):
        threads.show_threads(session, analysis, review)


def _invite(session: Session) -> None:
    show("review.invitation")
    with st.container(horizontal=True, gap="xsmall"):
        dialog_button(session, "Share for review", "share", ":material/group:", primary=True, key="share-for-review")
        _offer_last_review(session)


def _offer_last_review(session: Session) -> None:
    """A plan is often rewritten elsewhere, by a model or in an editor, and then opened here again."""
    left = next((draft for draft in reversed(session.past) if draft.revision), None)
    if not (left and (review_id := review_id_of(left))):
        return
    feed = session.held["last review"] = feed_of(review_id)
    if not (feed.review or feed.failure):
        feed.refresh()
    if feed.review:
        label = literal(f"Take it into the review {quote(feed.review.title)}")
        action_button(session, label, "revise", lambda: session.revise(left))


def _show_decision(session: Session, review: Review, revision: int, edited: bool) -> None:
    def deciding(verdict: Verdict) -> Write:
        def decide(author: Author, note: str) -> None:
            # The second half of a double click must not replace the reason with none.
            stands = store().review(review.id).standing(revision)
            if note or not any((made.author, made.verdict) == (author, verdict) for made in stands):
                store().decide(review.id, revision, author, verdict, note)

        return decide

    show("review.decisions", review, revision, edited)
    show_text(session, "decision", "Reason", placeholder="Your reason (optional)", label_visibility="collapsed")
    show_refusal(session, "decision")
    with st.container(horizontal=True, gap="xsmall"):
        write_button(session, "decision", "Approve", deciding("approved"), icon=":material/check:", disabled=edited)
        write_button(session, "decision", "Request changes", deciding("changes-requested"), disabled=edited)
