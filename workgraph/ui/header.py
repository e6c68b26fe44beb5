"""The plan's name, how it was read, and the actions that apply to all of it."""

from dataclasses import dataclass

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.model import Source
from workgraph.ui.inputs import bind, show_select
from workgraph.ui.markup import show
from workgraph.ui.review.login import show_log_out
from workgraph.ui.session import Session


@dataclass
class _Choices:
    """The plans that an upload held."""

    upload: Source | None = None
    labels: tuple[str, ...] = ()
    chosen: str | None = None


def show_header(session: Session, analysis: Analysis) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="wg-header"):
        show("page.title", analysis.plan, bool(session.draft and session.draft.edited))
        _show_choice(session, analysis)
        if len({task.status == "completed" for task in analysis.plan.tasks}) > 1:
            st.toggle("Include completed", **bind(session, "whole", session.whole, session.set_scope))
        with st.container(horizontal=True, width="content", gap="xsmall", key="wg-actions"):
            st.button("Undo", icon=":material/undo:", on_click=session.undo, disabled=not session.past)
            st.button("Redo", icon=":material/redo:", on_click=session.redo, disabled=not session.future)
            dialog_button(session, "Open", "open", ":material/folder_open:")
            dialog_button(session, "Download", "download", ":material/download:")
            dialog_button(session, "Share", "share", ":material/share:", primary=True)
            show_log_out()


def dialog_button(session: Session, label: str, dialog: str, icon: str, primary: bool = False, key: str = "") -> None:
    def open_dialog() -> None:
        session.dialog, session.problem, session.refusal = dialog, None, None

    key = key or f"{dialog}-button"
    st.button(label, icon=icon, on_click=open_dialog, type="primary" if primary else "secondary", key=key)


def _show_choice(session: Session, analysis: Analysis) -> None:
    """Where the upload held several plans. It stays on offer after an edit, which undo can still bring back."""
    assert session.draft
    upload, plan, choices = session.draft.opened, analysis.plan, session.state(_Choices)
    if plan.choices:
        choices.upload, choices.labels, choices.chosen = upload, plan.choices, plan.source.choice
    if choices.upload is upload:
        bound = bind(session, "choice", choices.chosen, lambda choice: session.open(Source(upload.files, choice)))
        show_select("Plan", choices.labels, bound, label_visibility="collapsed", width=260, icon=":material/layers:")
