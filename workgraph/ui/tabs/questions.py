"""The five answers of every task, as a grid to filter, search and download, under what many have in common."""

import csv
import io
import secrets
from dataclasses import dataclass

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.checks.answers import QUESTIONS, Answers
from workgraph.formats.tables.cells import inert
from workgraph.model import Task
from workgraph.render import summary
from workgraph.render.advice import in_common
from workgraph.render.markdown import literal
from workgraph.ui.analyses import per_analysis
from workgraph.ui.markup import component, markup, page_of, show, show_trusted
from workgraph.ui.session import Session
from workgraph.wording import short_name

_PAGE = 300
_ANY_QUESTION = "any"


@dataclass
class _Download:
    token: str | None = None  # while one is on its way


def show_tab(session: Session, analysis: Analysis) -> None:
    rows = summary.answered(analysis)
    with st.container():
        _show_common(session, analysis)
    with st.container(horizontal=True, vertical_alignment="center"):
        words = st.text_input(
            "Search",
            placeholder="Search tasks and reasons",
            icon=":material/search:",
            label_visibility="collapsed",
            key="wg-search",
            live=True,
        )
        verdict = st.segmented_control(
            "Verdict",
            list(summary.MARKS),
            format_func=lambda v: f"{summary.MARKS[v]} {v}",
            label_visibility="collapsed",
        )
        question = st.selectbox(
            "Question",
            [_ANY_QUESTION, *QUESTIONS],
            format_func=lambda key: "in any answer" if key == _ANY_QUESTION else f"in {key}",
            label_visibility="collapsed",
            width=170,
        )
        kept = (
            [row for row in rows if _matches(*row, words.casefold(), verdict, question)] if words or verdict else rows
        )
        _offer_download(session, kept, len(kept) == len(rows))
    if kept:
        shown = tuple(page_of(kept, _PAGE, "questions"))
        show_trusted("wg-answers", _grid(analysis, shown, tuple(session.threads.items())))
    else:
        st.info("No task matches." if rows else "No task has questions yet.")


@per_analysis
def _grid(_: Analysis, rows: tuple[tuple[Task, Answers], ...], threads: tuple[tuple[str, int], ...]) -> str:
    return markup("parts.answers", rows, dict(threads))


_in_common = per_analysis(in_common)


def _show_common(session: Session, analysis: Analysis) -> None:
    if not (commons := _in_common(analysis)):
        return
    with st.container(horizontal=True, key="wg-commons"):
        for at, common in enumerate(commons):
            with st.container(border=True, gap="xsmall"):
                show("parts.common", common)
                if first := common.tasks[:1]:
                    label = literal(f"Start with {short_name(*first)}")
                    st.button(label, f"common-{at}", on_click=session.show_task, args=first)


def _offer_download(session: Session, rows: list[tuple[Task, Answers]], whole: bool) -> None:
    """A download button would give the rows that it was drawn for, though a search was typed just before the click."""
    download = session.state(_Download)

    def ask() -> None:
        download.token = secrets.token_hex(8)

    def finish() -> None:
        download.token = None

    label = "Download table" if whole else f"Download these {len(rows):,}"
    st.button(label, "download-answers", icon=":material/download:", on_click=ask)
    if download.token:
        data = {"token": download.token, "name": "five-questions.csv", "text": _to_csv(rows)}
        component("save")(key="wg-save", data=data, on_saved_change=finish)


def _matches(task: Task, five: Answers, words: str, verdict: str | None, question: str) -> bool:
    answers = five if question == _ANY_QUESTION else [getattr(five, question)]
    texts = (task.id, task.label, task.agent or "", *(answer.reason for answer in answers))
    return (not verdict or any(answer.verdict == verdict for answer in answers)) and words in " ".join(texts).casefold()


def _to_csv(rows: list[tuple[Task, Answers]]) -> str:
    """It starts with the byte order mark, by which a spreadsheet knows UTF-8."""
    headings = ["id", "title", *(heading for key in QUESTIONS for heading in (key, f"{key} reason"))]
    cells = [
        [task.id, task.label, *(text for answer in five for text in (answer.verdict, answer.reason))]
        for task, five in rows
    ]
    text = io.StringIO()
    csv.writer(text).writerows(map(inert, row) for row in [headings, *cells])
    return f"\ufeff{text.getvalue()}"
