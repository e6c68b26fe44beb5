"""The page, from top to bottom."""

from threading import Thread

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.errors import WorkgraphError
from workgraph.render.markdown import literal
from workgraph.ui import (
    browser_storage,
    completing,
    downloads,
    header,
    path_completion,
    plan_picker,
    saving,
    served_plan,
    served_repository,
    uploads,
)
from workgraph.ui.analyses import early_verdicts, is_large, per_analysis
from workgraph.ui.banner import Banner
from workgraph.ui.inputs import bind_attribute, current_session, show_tabs, take_changes
from workgraph.ui.markup import complain, complaining, show_style
from workgraph.ui.review import history, login, share, status
from workgraph.ui.review import tab as review_tab
from workgraph.ui.session import Session
from workgraph.ui.tabs import edit, findings, graph, parallelism, progress, questions

TABS = {
    "Graph": graph.show_tab,
    "Findings": findings.show_tab,
    "Five questions": questions.show_tab,
    "Parallelism": parallelism.show_tab,
    "Progress": progress.show_tab,
    "Edit": edit.show_tab,
    "Review": review_tab.show_tab,
}
DIALOGS = {  # one that raises a WorkgraphError shows it in place of the rest of its contents
    "open": ("Open a plan", plan_picker.show_sources),
    "download": ("Download", downloads.show_downloads),
    "complete": ("Complete the plan", completing.show_dialog),
    "write": ("Save to your files", saving.show_dialog),
    "fixes": ("Recommended fixes", findings.show_recommended),
    "share": ("Share", share.show_share),
    "shared": ("Your review is ready", share.show_share),
    "save": ("Save as a new revision", history.show_save),
    "missed": ("Someone saved before you", history.show_missed),
    "logout": ("Log out?", login.confirm_log_out),
}


def show_page() -> None:
    st.set_page_config(page_title="workgraph", layout="wide")
    show_style()
    if not login.admit():
        return
    session = current_session()
    session.bound = set()
    # Each part keeps its place whatever the others draw, so that the browser does not rebuild what is being typed in.
    busy, unseen, notices, body = (st.container(key=f"wg-{name}") for name in ("busy", "unseen", "notices", "body"))
    with body:
        top, banner, rest = st.container(), Banner(session), st.container()
    with busy, st.spinner("Working…", show_time=True):
        with early_verdicts(banner.show_early):
            _take_events(session)
        with unseen:  # first, so that an edit is safe from a reload by the time that it shows
            uploads.listen(session)
            with st.container():
                path_completion.mount(session)
            with st.container():
                safe = browser_storage.keep_in_step(session)
        with notices:
            _show_notices(session, safe)
        if session.analysis:
            with top:
                header.show_header(session, session.analysis)
                with st.container():
                    status.show_status(session)
            banner.show()
            with rest:
                _show_tabs(session)
        else:
            banner.clear()
            with rest:
                plan_picker.show_welcome(session)
                with st.container(key="wg-account"):
                    login.show_log_out(session)
    with unseen:
        status.keep_current(session)
        if session.greeted and not session.analysis:
            _fetch_widgets_early()
    if session.analysis and session.draft and not session.draft.edited:
        _prepare_tabs(session.analysis)
    if session.dialog:
        _show_dialog(session, session.dialog)
    # The first run may be cut short in the browser by the one that the greeting starts, so its widgets do not count.
    if session.greeted:
        session.was_bound = session.bound


def _take_events(session: Session) -> None:
    served_repository.offer(session)
    take_changes(session)
    browser_storage.take_greeting(session)
    if session.greeted:  # or the draft that comes back with the greeting would replace them
        served_plan.open_at_first_visit(session)
        uploads.take(session)
    served_repository.follow(session)
    # A link may name a tab in any letter case, or one that does not exist.
    session.tab = next((name for name in TABS if name.casefold() == session.tab.casefold()), "Graph")


def _show_notices(session: Session, safe: bool) -> None:
    if session.problem and session.analysis and not session.dialog:
        complain(session.problem)
    if session.notice:
        st.info(literal(session.notice), icon=":material/info:")
    if session.unwritable:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info("A copy in workgraph's own format can hold that change, but your tool will not read the copy.")
            st.button("Continue in a YAML copy", on_click=session.continue_in_copy)
    if served_plan.served_upload(session):
        served_plan.offer_reload(session)
    if not safe:
        st.warning("This is too large for the browser to keep. Download your edits before you reload the page.")


def _fetch_widgets_early() -> None:
    """The browser loads the code that draws graphs when it first meets one. Best while a file is picked."""
    st.graphviz_chart("digraph {}")


@per_analysis
def _prepare_tabs(analysis: Analysis) -> None:
    """While the graph is being read. In a review, the first to open a slow tab would also hold up the rest."""

    def prepare() -> None:
        findings.prepare(analysis)
        parallelism.prepare(analysis)

    if not is_large(analysis):
        Thread(target=prepare, daemon=True).start()


def _show_tabs(session: Session) -> None:
    assert session.analysis
    completing.show_button(session, session.analysis)
    kept = "Graph" if graph.is_drawn(session) else None
    show_tabs(session, bind_attribute(session, "tab"), TABS, kept=kept)


def _show_dialog(session: Session, name: str) -> None:
    def close() -> None:
        session.dialog = session.problem = None

    title, show_contents = DIALOGS[name]

    @st.dialog(title, width="medium", on_dismiss=close)
    def dialog() -> None:
        busy, contents = st.container(key="wg-dialog-busy"), st.container()
        with busy, st.spinner("Working…", show_time=True), contents:
            take_changes(session)  # a dialog's widgets run only the dialog again
            if session.dialog != name:
                st.rerun()
            with complaining(WorkgraphError):
                show_contents(session)

    dialog()
