"""The Share dialog."""

from dataclasses import dataclass, field
from functools import partial
from operator import setitem
from typing import Any

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.errors import ReadError
from workgraph.render.markdown import literal
from workgraph.render.summary import plan_name
from workgraph.sharing import addresses, snapshot
from workgraph.sharing.addresses import ReviewAddress
from workgraph.sharing.reviews import Author
from workgraph.ui.analyses import per_analysis
from workgraph.ui.inputs import bind, bind_attribute
from workgraph.ui.markup import complaining, component, show
from workgraph.ui.review import login
from workgraph.ui.review.feeds import Feed, store
from workgraph.ui.review.links import current_feed
from workgraph.ui.review.state import Focus, Outbox
from workgraph.ui.review.writing import (
    action_button,
    shared_source,
    show_files,
    show_refusal,
    snapshot_of,
    write_button,
)
from workgraph.ui.session import Session
from workgraph.wording import count, quote

_LONGEST_ADDRESS = 1_000_000  # characters; Firefox opens nothing much longer


@dataclass
class _Sharing:
    pinned: dict[str, bool] = field(default_factory=dict)  # by the field of the address
    typed_key: str = ""


def show_share(session: Session) -> None:
    analysis, draft, feed = session.analysis, session.draft, current_feed(session)
    assert analysis and draft
    base = addresses.public_url() or addresses.base_url(st.context.url or addresses.DEFAULT_BASE)
    show_files(analysis, session.whole, "Either link shares")
    with st.container():
        if draft.unparsed is not None:
            st.warning("The source that you typed cannot be read yet, so this shares the last plan that could.")
    with st.container(border=True, gap="xsmall", key="wg-review-link"):
        show("review.review_audience", addresses.is_local(base), bool(login.verified_author()))
        if feed and not feed.gone:
            _show_review_link(session, feed, base)
        else:
            _offer_review(session, analysis)
    with st.container(border=True, gap="xsmall", key="wg-snapshot-link"):
        _show_snapshot_link(session, analysis, base)
    if feed and not feed.gone:
        with st.expander("Delete this review"):
            _offer_deletion(session, feed)


def _show_copyable(label: str, text: str) -> None:
    component("copy")(key=f"copy {label}", data={"label": label, "text": text})


@per_analysis
def _snapshot_link(analysis: Analysis, base: str, whole: bool, agents: int | None) -> str:
    return addresses.snapshot_link(base, snapshot.Snapshot(shared_source(analysis, whole), whole, agents))


def _show_snapshot_link(session: Session, analysis: Analysis, base: str) -> None:
    show("review.snapshot_audience", addresses.is_local(base))
    with complaining(ReadError):
        link = _snapshot_link(analysis, base, session.whole, session.agents)
        if len(link) > snapshot.CHAT_LENGTH:
            where = "a browser" if len(link) > _LONGEST_ADDRESS else "most chats"
            advice = "Use a review link, which is short."
            st.warning(f"At {len(link):,} characters this link is too long for {where}. {advice}")
        if len(link) <= _LONGEST_ADDRESS:
            _show_copyable("Snapshot link", link)


def _offer_review(session: Session, analysis: Analysis) -> None:
    def create(author: Author, _: str) -> None:
        new = store().create(plan_name(analysis.plan), snapshot_of(session), author)
        session.state(Outbox).delete_keys[new.id] = new.delete_key
        session.mark_shared(addresses.review_query(ReviewAddress(new.id)), 1)
        session.dialog = "shared"  # a change of dialog runs the whole page again, which is now a review's

    with st.container(horizontal=True, vertical_alignment="bottom", key="wg-create"):
        login.show_name(session, "dialog")
        write_button(session, "create", "Create review link", create, plan=True, type="primary")
    show_refusal(session, "create")


def _show_review_link(session: Session, feed: Feed, base: str) -> None:
    assert session.draft
    link, pinned = st.container(), session.state(_Sharing).pinned
    pins: dict[str, Any] = {}
    with st.container(horizontal=True, vertical_alignment="center", key="wg-pins"):
        st.caption("Open it at", width="content")
        for name, (value, label) in _pins_on_offer(session).items():
            bound = bind(session, f"pin-{name}", pinned.get(name, False), partial(setitem, pinned, name))
            if st.checkbox(literal(label), **bound):
                pins[name] = value
    with link:
        _show_copyable("Review link", addresses.review_link(base, ReviewAddress(feed.id, **pins)))
    with st.container():
        if session.draft.edited:
            st.warning("Your unsaved edits are not in the review. Save them as a new revision first.")
    keys = session.state(Outbox).delete_keys
    if feed.id in keys:
        with st.container(gap="xsmall", key="wg-delete-key"):
            show("review.delete_key")
            _show_copyable("Your delete key", keys[feed.id])
            action_button(session, "I have kept the key", "key-kept", lambda: keys.pop(feed.id, None))


def _pins_on_offer(session: Session) -> dict[str, tuple[object, str]]:
    """Each field of the address that could be pinned, with its value and its label."""
    assert session.draft
    revision, agents = session.draft.revision, session.agents
    task = session.state(Focus).about if session.tab == "Review" else session.selected
    pins = {
        "revision": (revision, f"revision {revision}"),
        "tab": (session.tab, f"the {session.tab} tab"),
        "task": (task, f"task {quote(task or '')}"),
        "agents": (agents, count(agents or 0, "agent")),
    }
    return {name: pin for name, pin in pins.items() if pin[0]}


def _offer_deletion(session: Session, feed: Feed) -> None:
    sharing = session.state(_Sharing)

    def delete(*_: object) -> None:
        store().delete(feed.id, sharing.typed_key)
        feed.refresh()
        session.state(Outbox).delete_keys.pop(feed.id, None)
        session.mark_shared("", None)
        session.dialog, sharing.typed_key = None, ""
        st.toast("The review was deleted.")

    st.caption("Its revisions, comments and decisions go for good. The plan stays open in this tab.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("Delete key", **bind_attribute(session, "typed_key", of=sharing), autocomplete="off")
        write_button(session, "delete", "Delete for everyone", delete, icon=":material/delete:")
    show_refusal(session, "delete")
