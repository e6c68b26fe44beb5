"""The plan, its reports and its pictures as files."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import Literal

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.editing.applying import is_native
from workgraph.errors import WorkgraphError
from workgraph.formats.native.writing import refuse_if_unread
from workgraph.model import Source
from workgraph.render import exports
from workgraph.render.dot import to_dot
from workgraph.render.html import to_html
from workgraph.render.json_report import to_json
from workgraph.render.markdown import to_markdown
from workgraph.ui.markup import complain, component
from workgraph.ui.plan_picker import Uploads
from workgraph.ui.session import Session

_GRAPH_GOES_HERE = "<svg/>"
_SUFFIXES = {"mermaid": "mmd"}
_NAMES = {"yaml": "YAML", "json": "JSON", "csv": "CSV", "dot": "DOT", "mermaid": "Mermaid"}


def show_downloads(session: Session) -> None:
    analysis = session.analysis
    assert analysis
    plan = analysis.plan
    file = PurePosixPath(next(iter(plan.source.files))).name
    named = len(plan.source.files) == 1 and "." in file
    stem = (named and re.sub(r"[^\w-]+", "-", file.partition(".")[0])) or "plan"

    st.subheader("The plan", anchor=False)
    if is_native(plan):
        st.caption("Your own file, with your edits and otherwise as it was. The other forms leave out comments.")
    else:
        st.caption("In workgraph's own fields. What was implied or guessed stays marked as such.")
    with st.container(horizontal=True, gap="xsmall"):
        if is_native(plan):
            _offer(
                "Plan file", _as_it_came(session, plan.source), file if named else f"{stem}.{plan.format}", primary=True
            )
        try:
            refuse_if_unread(plan)
        except WorkgraphError as error:
            complain(str(error))
        else:
            for form, write in exports.PLAN_WRITERS.items():
                if not (is_native(plan) and form == plan.format):
                    first = form == "yaml" and not is_native(plan)
                    _offer(_NAMES[form], partial(write, plan), f"{stem}.{form}", primary=first)

    st.subheader("Report and picture", anchor=False)
    with st.container(horizontal=True, gap="xsmall"):
        _offer("Markdown report", partial(to_markdown, analysis), f"{stem}-report.md")
        _offer("JSON report", partial(to_json, analysis), f"{stem}-report.json")
        for form in exports.GRAPH_WRITERS:
            _offer(_NAMES[form], partial(_graph_text, analysis, form), f"{stem}.{_SUFFIXES.get(form, form)}")
    _offer_drawn(analysis, stem)


def _as_it_came(session: Session, source: Source) -> bytes:
    """In the encoding of the upload, unless an edit has brought in a character that it lacks."""
    [(name, text)] = source.files.items()
    try:
        return text.encode(session.state(Uploads).encodings.get(name, "utf-8"))
    except UnicodeEncodeError:
        return text.encode(errors="replace")


def _graph_text(analysis: Analysis, form: str) -> str:
    return exports.GRAPH_WRITERS[form](exports.whole_picture(analysis))


def _offer(label: str, data: str | bytes | Callable[[], str | bytes], name: str, primary: bool = False) -> None:
    kind: Literal["primary", "secondary"] = "primary" if primary else "secondary"
    st.download_button(
        label, data, name, "application/octet-stream", on_click="ignore", type=kind, icon=":material/download:"
    )


def _offer_drawn(analysis: Analysis, stem: str) -> None:
    """The browser lays the graph out, unseen, and makes these two files itself, so the server needs no Graphviz."""
    picture = exports.bounded_picture(analysis)
    report = to_html(analysis, picture, _GRAPH_GOES_HERE)
    with st.container(key="wg-drawn"):
        component("drawn")(data={"report": report.split(_GRAPH_GOES_HERE), "stem": stem})
        st.graphviz_chart(to_dot(picture))
