"""The five answers of every task, as a table to filter, search and download."""

import pandas as pd
import streamlit as st

from workgraph.analysis import Analysis
from workgraph.checks.answers import QUESTIONS, Answers
from workgraph.formats.tables.columns import inert
from workgraph.model import Task
from workgraph.render import summary
from workgraph.ui.markup import page_of, show
from workgraph.ui.session import Session

_PAGE = 25
_ANY_QUESTION = "any"


def show_tab(session: Session, analysis: Analysis) -> None:
    rows = summary.answered(analysis)
    with st.container(horizontal=True, vertical_alignment="center"):
        words = st.text_input(
            "Search",
            placeholder="Search tasks and reasons",
            icon=":material/search:",
            label_visibility="collapsed",
            key="wg-search",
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
        label = "Download table" if len(kept) == len(rows) else f"Download these {len(kept):,}"
        st.download_button(
            label, lambda: to_csv(kept), "five-questions.csv", "text/csv", icon=":material/download:", on_click="ignore"
        )
    if kept:
        show("parts.answer_table", page_of(kept, _PAGE, "questions"), session.threads)
    else:
        st.info("No task matches." if rows else "No task has questions yet.")


def _matches(task: Task, five: Answers, words: str, verdict: str | None, question: str) -> bool:
    answers = five if question == _ANY_QUESTION else [getattr(five, question)]
    texts = (task.id, task.label, task.agent or "", *(answer.reason for answer in answers))
    return (not verdict or any(answer.verdict == verdict for answer in answers)) and words in " ".join(texts).casefold()


def to_csv(rows: list[tuple[Task, Answers]]) -> bytes:
    headings = ["id", "title", *(heading for key in QUESTIONS for heading in (key, f"{key} reason"))]
    cells = [
        [task.id, task.label, *(text for answer in five for text in (answer.verdict, answer.reason))]
        for task, five in rows
    ]
    return pd.DataFrame(cells, columns=headings).map(inert).to_csv(index=False).encode("utf-8-sig")
