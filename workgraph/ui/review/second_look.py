"""What has changed in a review since the visitor's last decision."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import streamlit as st

from workgraph.comparing.plans import Comparison, compare
from workgraph.errors import ReadError
from workgraph.sharing.reviews import Decision, Review, StoreError
from workgraph.ui.markup import show
from workgraph.ui.review.links import current_feed, revisions_to_compare
from workgraph.ui.review.login import author_of
from workgraph.ui.review.state import Focus
from workgraph.ui.session import Session
from workgraph.wording import count

Change = Literal["added", "changed"]


class SinceDecision(NamedTuple):
    decision: Decision
    changes: Comparison

    @property
    def tasks(self) -> dict[str, Change]:
        """Those that the plan still has. A task whose dependencies differ has changed."""
        added, removed, changed = self.changes.tasks
        waiting = [task for _, task in (*self.changes.edges_added, *self.changes.edges_removed) if task not in removed]
        marks: dict[str, Change] = dict.fromkeys([*changed, *waiting], "changed")
        return marks | dict.fromkeys(added, "added")

    @property
    def summary(self) -> str:
        kinds = [*self.tasks.values(), *("removed" for _ in self.changes.tasks.removed)]
        parts = [
            f"{count(kinds.count(kind), 'task')} {kind}" for kind in ("added", "changed", "removed") if kind in kinds
        ]
        parts += ["agents changed"] if any(self.changes.agents) else []
        parts += ["settings changed"] if self.changes.plan_fields else []
        return ", ".join(parts) or "no change to the tasks, agents or settings"


@dataclass
class _Compared:
    key: tuple[str, int, int, bool] | None = None  # the review, both revisions, and whether completed tasks count
    changes: Comparison | None = None


def since_decision(session: Session) -> SinceDecision | None:
    """None unless the visitor has decided on an earlier revision than the one on screen, and on no later one."""
    feed, shown = current_feed(session), session.draft and session.draft.revision
    decision = feed.review.last_decision(author_of(session)) if feed and feed.review else None
    if not (feed and shown and decision and decision.revision < shown):
        return None
    compared, key = session.state(_Compared), (feed.id, decision.revision, shown, session.whole)
    if compared.key != key or not compared.changes:
        try:
            compared.changes = compare(*revisions_to_compare(session, feed, decision.revision, shown))
            compared.key = key
        except (StoreError, ReadError):
            return None  # History gives the reason
    return SinceDecision(decision, compared.changes)


def changed_tasks(session: Session) -> dict[str, Change]:
    """For the graph to mark."""
    since = since_decision(session)
    return since.tasks if since else {}


def show_comparison_button(session: Session, label: str, before: int, after: int | None = None) -> None:
    """Leads to History, at those two revisions."""

    def compare_them() -> None:
        focus = session.state(Focus)
        session.tab, focus.view, focus.before, focus.after = "Review", "History", before, after

    st.button(label, on_click=compare_them)


def show_second_look(session: Session, review: Review, shown: int) -> None:
    if since := since_decision(session):
        with st.container(border=True, gap="xsmall"):
            show("review.second_look", since, review.revisions[since.decision.revision : shown])
            with st.container(horizontal=True, gap="xsmall"):
                if since.tasks:
                    st.button("Show on the graph", on_click=setattr, args=(session, "tab", "Graph"))
                show_comparison_button(session, "Compare in full", since.decision.revision, shown)
    elif not author_of(session).name and any(made.revision < shown for made in review.decisions):
        st.caption("If you have decided on this plan before, give your name to see what has changed since.")
