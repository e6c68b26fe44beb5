"""A review's revisions: listing, comparing and saving them."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from workgraph.errors import ReadError
from workgraph.sharing.addresses import ReviewAddress, review_query
from workgraph.sharing.reviews import Author, Review, Revision, StoreError
from workgraph.ui.changes import show_comparison
from workgraph.ui.inputs import bind_attribute, show_select
from workgraph.ui.markup import complain, complaining, page_of, show
from workgraph.ui.review import login
from workgraph.ui.review.feeds import Feed, store
from workgraph.ui.review.links import current_feed, open_revision, revisions_to_compare
from workgraph.ui.review.state import Focus
from workgraph.ui.review.writing import action_button, show_files, show_refusal, show_text, snapshot_of, write_button
from workgraph.ui.session import Session

_PAGE = 6


@dataclass
class _Saved:
    revision: Revision | None = None
    missed: int | None = None  # of the revisions that got ahead of it, the one on show


def show_history(session: Session, feed: Feed, review: Review, shown: int) -> None:
    with st.container(gap="xsmall", key="wg-revisions"):
        for revision in page_of(review.revisions[::-1], _PAGE, "revisions"):
            with st.container(horizontal=True, vertical_alignment="center", border=True):
                show("review.revision", revision, review)
                if revision.number == shown:
                    st.caption("On screen", width="content")
                else:
                    show_open_button(session, review, revision.number, "history")
    latest = review.latest.number
    if latest == 1:
        st.caption("Edit the plan and save it, and the revisions can be compared here.")
        return
    st.subheader("Compare", anchor=False)
    focus = session.state(Focus)
    focus.before = focus.before if focus.before and focus.before <= latest else latest - 1
    focus.after = focus.after if focus.after and focus.after <= latest else latest
    with st.container(horizontal=True):
        for label, name in (("From", "before"), ("To", "after")):
            bound = bind_attribute(session, name, of=focus)
            show_select(label, range(latest, 0, -1), bound, format_func="Revision {}".format)
    _show_difference(session, feed, focus.before, focus.after)


def show_open_button(session: Session, review: Review, number: int, place: str) -> None:
    open_it = partial(open_revision, session, review.id, number)
    edited = session.draft and session.draft.edited
    hint = "Undo brings your unsaved edits back." if edited else None
    action_button(session, f"Open revision {number}", f"open-{place}-{number}", open_it, help=hint)


def _show_difference(session: Session, feed: Feed, before: int, after: int) -> None:
    with complaining(StoreError, ReadError):
        show_comparison(*revisions_to_compare(session, feed, before, after))


def show_save(session: Session) -> None:
    """The dialog that saves the edits as a new revision."""
    feed, draft, analysis = current_feed(session), session.draft, session.analysis
    assert feed and draft and draft.revision and analysis

    def save(author: Author, note: str) -> None:
        saved = store().save(feed.id, snapshot_of(session), author, note, based_on=draft.revision)
        session.mark_shared(review_query(ReviewAddress(feed.id)), saved.number)
        last, focus = session.state(_Saved), session.state(Focus)
        last.revision, last.missed, focus.before, focus.after = saved, None, None, None
        session.dialog = "missed" if saved.missed else None

    if draft.unparsed is not None:
        complain("The source that you typed cannot be read yet. Mend it in the Edit tab, or undo it, and then save.")
        return
    newer = feed.review.revisions[draft.revision :] if feed.review else ()
    show_files(analysis, session.whole, "Everyone with the review link will see")
    show("review.saving", draft.revision, newer)
    login.show_name(session, "dialog")
    show_text(session, "revision", "What did you change?", placeholder="Optional")
    show_refusal(session, "revision")
    write_button(session, "revision", "Save revision", save, plan=True, type="primary")


def show_missed(session: Session) -> None:
    """The dialog that follows a save which others had got ahead of."""
    feed, last = current_feed(session), session.state(_Saved)
    saved = last.revision
    assert feed and saved
    show("review.missed", saved)
    if feed.review and feed.review.latest.number >= saved.number:
        last.missed = last.missed or saved.missed[-1]
        if len(saved.missed) > 1:
            bound = bind_attribute(session, "missed", of=last)
            show_select("Show the changes of", saved.missed[::-1], bound, format_func="Revision {}".format)
        theirs = feed.review.revisions[last.missed - 1]
        show("review.revision", theirs, feed.review)
        _show_difference(session, feed, theirs.based_on or 1, theirs.number)
