"""The work so far, what can start now, with a brief for each, and why other tasks cannot."""

from collections import Counter

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.render import summary
from workgraph.render.briefs import briefs
from workgraph.render.markdown import literal
from workgraph.ui import served_plan
from workgraph.ui.markup import component, page_of, show
from workgraph.ui.served_repository import following
from workgraph.ui.session import Session
from workgraph.ui.tabs.board import show_board
from workgraph.wording import count, listing, quote

_PAGE = 6
_MOST_LISTED = 20


def show_tab(session: Session, analysis: Analysis) -> None:
    relations, progress = analysis.relations, analysis.progress
    statuses = Counter(task.hold or task.status for task in analysis.plan.tasks)
    st.caption(literal(listing(f"{amount:,} {status}" for status, amount in statuses.most_common())))
    with st.container():
        if following(session).board:
            show_board(session)
    if progress.held_up:
        st.subheader("Held up by a failure", anchor=False)
        show("parts.sentences", summary.held_up_sentences(analysis, _MOST_LISTED))

    st.subheader("Can start now", anchor=False)
    if not progress.can_start:
        st.write(
            "Everything is completed." if relations.retrospective and relations.tasks else "Nothing can start now."
        )
    elif unsure := sum(not relations.declares_all_files(id) for id in progress.can_start):
        st.caption(f"No conflict is known, but for {count(unsure, 'task')} the files are not declared.")
    else:
        st.caption("Their declared files meet neither each other's nor a running task's. Copy a brief for each agent.")
    ids = page_of(progress.can_start, _PAGE, "briefs")
    with st.container(horizontal=True, key="wg-briefs"):
        for each in briefs(analysis, ids, served_plan.path() if served_plan.served_upload(session) else "PLAN"):
            data = {"label": f"Brief for {each.id}", "text": each.brief}
            component("brief", script="copy")(key=f"brief-{hash(each.id)}", data=data)

    waits = [f"{quote(id)} cannot start. {reason}" for id, reason in progress.not_ready.items()]
    waits += (f"{quote(id)} must not run beside {quote(rival)}." for id, rival in progress.must_wait.items())
    if waits:
        st.subheader("Next in line, but cannot start", anchor=False)
        show("parts.sentences", page_of(waits, _MOST_LISTED, "waits"))
