"""The Review tab."""

from dataclasses import replace

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.sharing.reviews import Author, Review, Verdict
from workgraph.ui.header import dialog_button
from workgraph.ui.inputs import TabView, bind_attribute, show_tabs
from workgraph.ui.markup import show
from workgraph.ui.review import history, login, threads
from workgraph.ui.review.feeds import store
from workgraph.ui.review.links import current_feed
from workgraph.ui.review.state import Focus
from workgraph.ui.review.writing import Write, action_button, show_refusal, show_text, write_button
from workgraph.ui.review.zone import local_zone
from workgraph.ui.session import Session


def show_tab(session: Session, analysis: Analysis) -> None:
    feed, draft = current_feed(session), session.draft
    if not (feed and draft and draft.revision):
        _invite(session, analysis)
        return
    if not (review := feed.review):
        st.caption("The discussion appears here as soon as the review can be read.")
        return
    shown = draft.revision
    views: dict[str, TabView] = {
        "Discussion": lambda *_: threads.show_discussion(session, analysis, review, shown),
        "History": lambda *_: history.show_history(session, feed, review, shown),
    }
    left, right = st.columns([7, 3], gap="medium")
    with left:
        show_tabs(session, bind_attribute(session, "view", of=session.state(Focus), key="review-view"), views)
    with right, st.container(key="wg-decision"):
        login.show_name(session, "tab")
        _show_decision(session, review, shown, draft.edited)


def _invite(session: Session, analysis: Analysis) -> None:
    show("review.invitation")
    with st.container(horizontal=True, gap="xsmall"):
        dialog_button(session, "Share for review", "share", ":material/group:", primary=True, key="share-for-review")
        # A plan is often rewritten elsewhere, by a model or in an editor, and then opened here again.
        if left := next((draft for draft in reversed(session.past) if draft.revision), None):
            revised = replace(left, source=analysis.plan.source, unparsed=None)
            label = "Take it into the review that you had open"
            action_button(session, label, "revise", lambda: session.open_draft(revised, session.whole))


def _show_decision(session: Session, review: Review, revision: int, edited: bool) -> None:
    def deciding(verdict: Verdict) -> Write:
        def decide(author: Author, note: str) -> None:
            store().decide(review.id, revision, author, verdict, note)

        return decide

    show("review.decisions", review, revision, edited, local_zone())
    show_text(session, "decision", "Reason", placeholder="Your reason (optional)", label_visibility="collapsed")
    show_refusal(session, "decision")
    with st.container(horizontal=True, gap="xsmall"):
        write_button(session, "decision", "Approve", deciding("approved"), icon=":material/check:", disabled=edited)
        write_button(session, "decision", "Request changes", deciding("changes-requested"), disabled=edited)
