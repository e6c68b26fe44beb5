"""The board: what each task's branch has changed, what is wrong with that, and the order to merge in."""

import streamlit as st

from workgraph.fixing.fixes import fixes_for
from workgraph.render.board import cards
from workgraph.render.markdown import literal
from workgraph.render.verification import conclusion
from workgraph.ui.markup import complain, page_of, show
from workgraph.ui.served_repository import following
from workgraph.ui.session import Session
from workgraph.ui.tabs.findings import fix_button, graph_button
from workgraph.verification import Verification

_CARDS, _FINDINGS = 12, 5  # on a page


def show_board(session: Session) -> None:
    seen = following(session)
    st.subheader("The work so far", anchor=False)
    if not seen.reading:
        st.caption("Reading the repository…")
    elif not (verification := seen.verification):
        complain(f"The work was not verified. {seen.reading.problem}")
    else:
        show("board.summary", conclusion(verification), verification.survey.merge_order, seen.is_current)
        with st.container():
            if listed := cards(verification):
                show("board.cards", page_of(listed, _CARDS, "cards"))
            else:
                st.caption("A branch or worktree shows here within seconds, once its name holds a task's id.")
        _show_findings(session, verification, seen.is_current)


def _show_findings(session: Session, verification: Verification, is_current: bool) -> None:
    for finding in page_of(list(dict.fromkeys(verification.findings)), _FINDINGS, "work-findings"):
        # By the finding and not by its place in the list, which a commit may change while a click is on its way.
        key = f"work-{hash(finding)}"
        with st.container(border=True, gap="xsmall"):
            show("parts.finding", finding)
            if finding.tasks:
                with st.container(horizontal=True, gap="xsmall"):
                    for number, fix in enumerate(fixes_for(verification.context, finding) if is_current else ()):
                        fix_button(session, fix, literal(fix.label), f"{key}-{number}")
                    graph_button(session, finding, key)
