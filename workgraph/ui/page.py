"""The page, from top to bottom."""

import gc

import streamlit as st

from workgraph.ui import (
    browser,
    downloads,
    edit_tab,
    findings_tab,
    graph_tab,
    header,
    opening,
    parallelism_tab,
    progress_tab,
    questions_tab,
    served,
)
from workgraph.ui.inputs import bind_attribute, current_session, take_changes
from workgraph.ui.markup import complain, show, show_style
from workgraph.ui.session import Session

TABS = {
    "Graph": graph_tab.show_tab,
    "Findings": findings_tab.show_tab,
    "Five questions": questions_tab.show_tab,
    "Parallelism": parallelism_tab.show_tab,
    "Progress": progress_tab.show_tab,
    "Edit": edit_tab.show_tab,
}
DIALOGS = {
    "open": ("Open a plan", opening.show_sources),
    "download": ("Download", downloads.show_downloads),
    "fixes": ("Recommended fixes", findings_tab.show_recommended),
}

gc.freeze()  # Streamlit collects garbage after runs, and need not walk every imported library each time


def show_page() -> None:
    st.set_page_config(page_title="workgraph", layout="wide")
    show_style()
    session = current_session()
    with st.container(key="wg-busy"), st.spinner("Working…", show_time=True):
        take_changes(session)
        browser.take_greeting(session)
        served.open_at_first_visit(session)
    # Each part keeps its place whatever the others draw, so that the browser does not rebuild what is being typed in.
    unseen, notices, body = st.container(key="wg-unseen"), st.container(key="wg-notices"), st.container()
    with notices:
        if session.problem and session.analysis and not session.dialog:
            complain(session.problem)
        served.offer_reload(session)
        browser.warn_if_not_kept(session)
    with body:
        if session.analysis:
            _show_plan(session)
        else:
            opening.show_welcome(session)
    with unseen:
        browser.keep_in_step(session)
    if session.dialog:
        _show_dialog(session, session.dialog)


def _show_plan(session: Session) -> None:
    assert session.analysis
    header.show_header(session, session.analysis)
    show("parts.verdict", session.analysis)
    tabs = st.tabs(list(TABS), key=bind_attribute(session, "tab"), on_change="rerun")
    for tab, (name, show_tab) in zip(tabs, TABS.items(), strict=True):
        with tab:
            if name == session.tab:
                show_tab(session, session.analysis)


def _show_dialog(session: Session, name: str) -> None:
    def close() -> None:
        session.dialog = session.problem = None

    title, show_contents = DIALOGS[name]

    @st.dialog(title, width="medium", on_dismiss=close)
    def dialog() -> None:
        with st.container(key="wg-dialog-busy"), st.spinner("Working…", show_time=True):
            take_changes(session)  # a dialog's widgets run only the dialog again
        if session.dialog != name:
            st.rerun()
        show_contents(session)

    dialog()
