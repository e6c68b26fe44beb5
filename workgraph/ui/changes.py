"""Two versions of a plan, side by side."""

import streamlit as st

from workgraph import api
from workgraph.analysis import Analysis
from workgraph.comparing.plans import compare
from workgraph.comparing.sources import source_diff
from workgraph.editing.applying import converted, is_native
from workgraph.errors import WorkgraphError
from workgraph.model import Plan, Source
from workgraph.ui.markup import show
from workgraph.wording import count

_MOST_DIFF_LINES = 400


def show_comparison(before: Analysis, after: Analysis) -> None:
    show("changes.comparison", compare(before, after), before.verdict.name, after.verdict.name)
    if diff := source_diff(_comparable_source(before, after), after.plan.source):
        show_diff(diff)


def _comparable_source(before: Analysis, after: Analysis) -> Source:
    """A plan that was converted to YAML is compared as YAML, or every line would differ."""
    try:
        return converted(before.plan).source if is_native(after.plan) else before.plan.source
    except WorkgraphError:
        return before.plan.source


def show_tool_commands(before: Plan, after: Plan) -> None:
    if commands := api.tool_commands(before, after):
        st.warning("This tool keeps its plan in a database, and its files are only an export. Run these to change it:")
        st.code("\n".join(commands), language="bash", wrap_lines=True)


def show_diff(diff: str) -> None:
    lines = diff.splitlines()
    shown = "\n".join(line[:500] for line in lines[:_MOST_DIFF_LINES])
    st.code(shown, language="diff", wrap_lines=True, height=360 if len(lines) > 16 else "content")
    if len(lines) > _MOST_DIFF_LINES:
        st.caption(f"… and {count(len(lines) - _MOST_DIFF_LINES, 'more line')}.")
