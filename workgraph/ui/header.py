"""The plan's name, how it was read, and the actions that apply to all of it."""

from collections.abc import Callable

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.ui import served_plan
from workgraph.ui.inputs import bind, show_select, take_changes
from workgraph.ui.markup import show
from workgraph.ui.review.login import show_log_out
from workgraph.ui.session import Session
from workgraph.ui.tabs import tables


def show_header(session: Session, analysis: Analysis) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="wg-header"):
        show("page.title", analysis.plan, bool(session.draft and session.draft.edited))
        _show_choice(session, analysis)
        if len({task.status == "completed" for task in analysis.plan.tasks}) > 1:
            st.toggle("Include completed", **bind(session, "whole", session.whole, session.set_scope))
        with st.container(horizontal=True, width="content", gap="xsmall", key="wg-actions"):
            for name, step, drafts in (("undo", session.undo, session.past), ("redo", session.redo, session.future)):
                icon = f":material/{name}:"
                st.button(name.title(), icon=icon, on_click=_travel, args=(session, step), disabled=not drafts)
            dialog_button(session, "Open", "open", ":material/folder_open:")
            if served_plan.can_save(session):
                changed = bool(session.draft and session.draft.source.files != session.draft.upload.files)
                dialog_button(session, "Save", "write", ":material/save:", primary=changed)
            dialog_button(session, "Download", "download", ":material/download:")
            dialog_button(session, "Share", "share", ":material/share:", primary=True)
            show_log_out(session)


def dialog_button(session: Session, label: str, dialog: str, icon: str, primary: bool = False, key: str = "") -> None:
    def open_dialog() -> None:
        session.dialog, session.problem, session.refusal = dialog, None, None

    key = key or f"{dialog}-button"
    st.button(label, icon=icon, on_click=open_dialog, type="primary" if primary else "secondary", key=key)


def _travel(session: Session, step: Callable[[], None]) -> None:
    take_changes(session, tables.KEY_PREFIX)  # a cell that this click left is the step to undo
    step()


def _show_choice(session: Session, analysis: Analysis) -> None:
    """Where the upload holds several plans."""
    plan = analysis.plan
    if session.draft and plan.source.choice and plan.source.choice in plan.choices:
        bound = bind(session, f"choice-{session.draft.upload.id}", plan.source.choice, session.choose)
        show_select("Plan", plan.choices, bound, label_visibility="collapsed", width=260, icon=":material/layers:")
