"""The plan, its reports and its pictures as files."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.editing.own_files import is_export
from workgraph.errors import WorkgraphError
from workgraph.formats import read_source
from workgraph.formats.native.writing import refuse_if_unread
from workgraph.formats.tables.writing import to_xlsx
from workgraph.model import Plan
from workgraph.render import exports
from workgraph.render.dot import to_dot
from workgraph.render.html import to_html
from workgraph.render.json_report import to_json
from workgraph.render.markdown import literal, to_markdown
from workgraph.ui.changes import show_tool_commands
from workgraph.ui.markup import complaining, component
from workgraph.ui.session import Session
from workgraph.ui.state.returning import own_files
from workgraph.wording import listing

_MIME, _ICON = "application/octet-stream", ":material/download:"
_GRAPH_GOES_HERE = "<svg/>"
_SUFFIXES = {"mermaid": "mmd"}
_NAMES = {"dot": "DOT", "mermaid": "Mermaid"}
# Without the byte-order mark, a spreadsheet takes a CSV for its own country's encoding.
_FOR_SPREADSHEETS = {"csv": lambda plan: exports.PLAN_WRITERS["csv"](plan).encode("utf-8-sig"), "xlsx": to_xlsx}


def show_downloads(session: Session) -> None:
    analysis = session.analysis
    assert analysis
    plan = analysis.plan
    file, *others = (PurePosixPath(name).name for name in plan.source.files if name != plan.side_file)
    named = "." in file and not others
    stem = (named and re.sub(r"[^\w-]+", "-", file.partition(".")[0])) or "plan"

    _offer_own_files(session, plan, stem)
    _offer_conversions(plan, stem)

    st.subheader("Report and picture", anchor=False)
    with st.container(horizontal=True, gap="xsmall"):
        _offer("Markdown report", partial(to_markdown, analysis), f"{stem}-report.md")
        _offer("JSON report", partial(to_json, analysis), f"{stem}-report.json")
        for form in exports.GRAPH_WRITERS:
            _offer(_NAMES[form], partial(_graph_text, analysis, form), f"{stem}.{_SUFFIXES.get(form, form)}")
    _offer_drawn(analysis, stem)


def _offer_own_files(session: Session, plan: Plan, stem: str) -> None:
    assert session.draft
    returned, changed = own_files(session.draft, plan), bool(session.draft.changed_files)
    paths = listing(returned.contents, most=6)
    st.subheader("Your own files", anchor=False)
    st.caption(
        literal(f"With your edits, and otherwise as you gave them: {paths}." if changed else f"Unchanged: {paths}.")
    )
    if plan.side_file in returned.contents:
        st.caption(literal(f"{plan.side_file} holds what the plan's own format cannot. Keep it beside the plan."))
    for note in returned.notes:
        st.warning(literal(note))
    if changed and is_export(plan):
        show_tool_commands(read_source(session.draft.source._replace(files=session.draft.upload.files)), plan)
    if session.draft.unparsed:
        st.warning("The text in Source that cannot be read yet is left out.")
    label = "Plan file" if len(returned.contents) == 1 else "Plan files, as a ZIP"
    # Made now and not on the click: the run that the click starts could drop a file that had yet to be made.
    data, name = returned.data(), returned.name(stem)
    st.download_button(label, data, name, _MIME, on_click=session.mark_downloaded, type="primary", icon=_ICON)


def _offer_conversions(plan: Plan, stem: str) -> None:
    """Under a name of their own, so that saving one beside the original cannot replace it."""
    st.subheader("Converted to a workgraph plan", anchor=False)
    st.caption(
        "A new file in workgraph's own fields, with each task's text, but without comments or layout. "
        "Another tool will not read it. For a spreadsheet take XLSX, where an id such as 1.10 stays text."
    )
    with complaining(WorkgraphError):
        refuse_if_unread(plan)
        with st.container(horizontal=True, gap="xsmall"):
            for form, write in (exports.PLAN_WRITERS | _FOR_SPREADSHEETS).items():
                _offer(form.upper(), partial(write, plan), f"{stem}-converted.{form}")


def _offer_drawn(analysis: Analysis, stem: str) -> None:
    """The downloads that need a layout. The browser does it, unseen, so the server needs no Graphviz."""
    overview = exports.report_picture(analysis)
    report = to_html(analysis, overview, _GRAPH_GOES_HERE)
    with st.container(key="wg-drawn"):
        component("drawn")(data={"report": report.split(_GRAPH_GOES_HERE), "stem": stem})
        st.graphviz_chart(to_dot(overview))
        st.graphviz_chart(to_dot(exports.bounded_picture(analysis)))


def _graph_text(analysis: Analysis, form: str) -> str:
    return exports.GRAPH_WRITERS[form](exports.whole_picture(analysis))


def _offer(label: str, data: Callable[[], str | bytes], name: str) -> None:
    st.download_button(label, data, name, _MIME, on_click="ignore", icon=_ICON)
