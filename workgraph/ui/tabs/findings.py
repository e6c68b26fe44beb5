"""The findings, worst first, each with its source line and its fixes at their price."""

from collections.abc import Sequence

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.comparing.sources import source_diff
from workgraph.edits import Fix
from workgraph.fixing.fixes import fixes_for, recommended
from workgraph.fixing.prices import Outcome, outcome_of, price, price_in_words
from workgraph.model import Finding
from workgraph.render.markdown import literal
from workgraph.rules import RULES
from workgraph.ui.analyses import per_analysis, work_out
from workgraph.ui.changes import show_diff
from workgraph.ui.header import dialog_button
from workgraph.ui.markup import page_of, show
from workgraph.ui.session import Session
from workgraph.wording import count, shorten

_PAGE = 8
_MOST_TASKS_PRICED_UNASKED = 1500


def show_tab(session: Session, analysis: Analysis) -> None:
    if not analysis.findings:
        st.success("No findings.", icon=":material/check:")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        all_fixes = st.container(width="content")
        priced = len(analysis.relations.tasks) <= _MOST_TASKS_PRICED_UNASKED or st.toggle("Work out each fix's price")
    listed, redundant = _split(analysis)
    _show_findings(session, analysis, page_of(listed, _PAGE, "findings"), priced)
    if redundant:
        label = f"{count(len(redundant), 'dependency', 'dependencies')} that others imply"
        with st.expander(label, key="redundant-findings", on_change="rerun"):
            if st.session_state["redundant-findings"]:
                _show_findings(session, analysis, page_of(redundant, _PAGE, "redundant"), priced)
    if _recommended(analysis):  # last, because on a large plan it takes the longest
        with all_fixes:
            dialog_button(session, "Apply recommended fixes…", "fixes", ":material/build:", primary=True)


def prepare(analysis: Analysis) -> None:
    """Works out what a first visit would wait for."""
    for at in _split(analysis)[0][:_PAGE]:
        for number, _ in enumerate(fixes_for(analysis.context, analysis.findings[at])):
            _price_in_words(analysis, at, number)
    _recommended(analysis)


@per_analysis
def _split(analysis: Analysis) -> tuple[list[int], list[int]]:
    """The positions of the findings that are listed, and of those that are folded."""
    positions: tuple[list[int], list[int]] = ([], [])
    for at, finding in enumerate(analysis.findings):
        positions[RULES[finding.rule].minor].append(at)
    return positions


def _show_findings(session: Session, analysis: Analysis, positions: Sequence[int], priced: bool) -> None:
    for at in positions:
        finding = analysis.findings[at]
        with st.container(border=True, gap="xsmall"):
            show("parts.finding", finding, _source_line(analysis, finding))
            fixes = fixes_for(analysis.context, finding)
            if not fixes and not finding.tasks:
                continue
            with st.container(horizontal=True, gap="xsmall"):
                for number, fix in enumerate(fixes):
                    cost = f" :gray[· {_price_in_words(analysis, at, number)}]" if priced else ""
                    fix_button(session, fix, literal(fix.label) + cost, f"fix-{at}-{number}")
                graph_button(session, finding, f"show-{at}")


def graph_button(session: Session, finding: Finding, key: str) -> None:
    if finding.tasks:
        st.button("Show in graph", key, on_click=session.show_around, args=(finding.tasks,), type="tertiary")


def fix_button(session: Session, fix: Fix, label: str, key: str) -> None:
    """A fix belongs to the plan that it was made for: a second click, on its way meanwhile, must not apply another."""
    st.button(label, f"{key}-{id(session.analysis)}", on_click=session.apply, args=(fix.edits,), wrap=True)


@per_analysis
def _source_lines(analysis: Analysis, file: str) -> list[str]:
    source = analysis.plan.source
    return next((text for name, text in source.files.items() if source.path_of(name) == file), "").split("\n")


def _source_line(analysis: Analysis, finding: Finding) -> str:
    """Where a list only opens on that line, the entry at fault is shown with it."""
    file, line = finding.location
    if not line:
        return ""
    first, *following = [text.strip() for text in _source_lines(analysis, file)[line - 1 : line + 40]] or [""]
    entry = finding.value or finding.path
    if entry and first.endswith((":", "[")):
        first += next((f" … {text}" for text in following if entry in text), "")
    return shorten(first, 240)


@per_analysis
def _price_in_words(analysis: Analysis, at: int, number: int) -> str:
    return finish_in_words(analysis, price(analysis, fixes_for(analysis.context, analysis.findings[at])[number]))


def finish_in_words(analysis: Analysis, outcome: Outcome | None) -> str:
    return price_in_words(outcome_of(analysis), outcome)


@per_analysis
def _recommended(analysis: Analysis) -> Fix | None:
    return work_out(recommended, analysis)


def show_recommended(session: Session) -> None:
    analysis = session.analysis
    if not analysis or not (fix := _recommended(analysis)):
        st.write("Nothing can be fixed without a guess.")
        return
    _, after = session.preview(fix.edits)
    st.write(f"{literal(fix.label)}: {finish_in_words(analysis, outcome_of(after))}.")
    show_diff(source_diff(analysis.plan.source, after.plan.source))
    if st.button("Apply", type="primary"):
        session.apply(fix.edits)
        session.dialog = None
        st.rerun()
