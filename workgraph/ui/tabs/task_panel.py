"""Beside the graph: the selected task's five answers, each with the field that settles it, or where to start."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.checks.answers import QUESTIONS
from workgraph.edits import SetField
from workgraph.fields import TASK_FIELDS
from workgraph.formats.native.writing import task_data
from workgraph.model import Finding, Task
from workgraph.render import summary
from workgraph.render.markdown import literal
from workgraph.rules import RULES
from workgraph.rules.reading import IMPORT_NOTE
from workgraph.ui.analyses import task_labels
from workgraph.ui.markup import page_of, show
from workgraph.ui.review.threads import show_discuss_button
from workgraph.ui.served_repository import following
from workgraph.ui.session import Session
from workgraph.ui.tabs.field_inputs import show_delete, show_input
from workgraph.ui.tabs.suggested import show_suggestions
from workgraph.wording import count, length, names, shorten

_SETTLED_BY = {"input": "inputs", "artifact": "outputs", "verifiable": "check", "overlap": "writeSet"}
_LINKS_ON_A_PAGE = 5


@dataclass
class _Inputs:
    """An input stays once it has been shown, so that a slip can be put right where it was made."""

    task: tuple[int, int] | None = None  # the session's epoch, and the task's index
    shown: set[str] = field(default_factory=set)  # by question


def show_panel(session: Session, analysis: Analysis) -> None:
    found = ((index, task) for index, task in enumerate(analysis.plan.tasks) if task.id == session.selected)
    if selection := next(found, None):
        _show_task(session, analysis, *selection)
    else:
        _show_overview(session, analysis)


def show_links(session: Session, analysis: Analysis, heading: str, ids: Sequence[str]) -> None:
    """A list of tasks, each of which leads to that task."""
    if not ids:
        return
    labels, key = task_labels(analysis), f"wg-links-{heading.replace(' ', '-')}"
    with st.container(gap=None, key=key):
        show("page.links_heading", heading, len(ids))
        for at, id in enumerate(page_of(ids, _LINKS_ON_A_PAGE, f"{key}-page")):
            label = literal(shorten(labels.get(id, f"{id} (no such task)"), 56))
            follow = partial(session.show_task, id)
            st.button(label, f"to-{key}-{at}", on_click=follow, type="tertiary", disabled=id not in labels)


def _show_task(session: Session, analysis: Analysis, index: int, task: Task) -> None:
    show("page.task_heading", task, list(_facts(analysis, task)))
    data, five = task_data(task), analysis.answers(task.id)
    with st.container(gap="xsmall"):
        show_links(session, analysis, "Waits for", task.waits_for)
        waiting = [other.id for other in analysis.plan.tasks if task.id in other.waits_for]
        show_links(session, analysis, "Waited for by", waiting)
    with st.container():
        for finding in islice(_faults(session, analysis, task), 3):
            show("parts.finding", finding)
        show_discuss_button(session, task.id)
    if (inputs := session.state(_Inputs)).task != (session.epoch, index):
        inputs.task, inputs.shown = (session.epoch, index), set()
    for (key, question), answer in zip(QUESTIONS.items(), five or (), strict=False):
        with st.container(gap="xsmall", key=f"wg-answer-{key}"):
            show("page.answer", question, answer)
            if key in _SETTLED_BY and (answer.verdict != "pass" or key in inputs.shown):
                inputs.shown.add(key)
                show_input(session, "tasks", index, data, _SETTLED_BY[key], "answer")
            if key in _SETTLED_BY:
                show_suggestions(session, index, task, _SETTLED_BY[key])
            if key == "overlap" and task.write_set_guessed:
                confirm = [SetField("tasks", index, "writeSetGuessed", None)]
                st.button("These are its files", on_click=session.apply, args=(confirm,))
    with st.expander("Edit this task", key="edit-task", on_change="rerun"):
        if st.session_state["edit-task"]:
            for each in TASK_FIELDS:
                show_input(session, "tasks", index, data, each.name, "panel")
            show_delete(session, [index], "panel")


def _faults(session: Session, analysis: Analysis, task: Task) -> Iterator[Finding]:
    """Those of the task's work, and then those of the plan that the five answers do not already tell of."""
    work = following(session).verification
    untold = (finding for finding in analysis.findings if not RULES[finding.rule].in_answers)
    for finding in chain(work.findings if work else (), untold):
        if finding.severity != "info" and task.id in finding.tasks:
            yield finding


def _facts(analysis: Analysis, task: Task) -> Iterator[str]:
    node, estimate = analysis.relations.node_of.get(task.id), analysis.estimate
    if node is None:
        yield "It is completed, so it has left the analysis."
    elif task.is_milestone:
        yield "It is a milestone: it takes no time, and has no questions."
    if node is not None and estimate:
        slack = estimate.slack[node]
        yield (
            f"It can slip by {length(slack, estimate.unit)}." if slack else "It has no slack: a delay delays the plan."
        )
        if branch := estimate.waits_longest_for.get(task.id):
            yield f"It is a join, and waits longest for {names([branch])}."


def _show_overview(session: Session, analysis: Analysis) -> None:
    faults = [finding for finding in analysis.findings if finding.severity != "info"]
    if faults:
        st.subheader("Start here", anchor=False)
        show("parts.finding", faults[0])
        label = "See how to fix it" if len(faults) == 1 else f"See all {count(len(faults), 'fault')}"
        st.button(label, on_click=setattr, args=(session, "tab", "Findings"), type="primary")
    st.subheader("Five answers for each task", anchor=False)
    show("page.tallies", summary.tallies(analysis))
    if gap := next(iter(analysis.verdict.gaps), None):
        st.caption(f"{gap.field} on {count(len(gap.tasks), 'task')} would settle {count(gap.answers, 'answer')}.")
        st.button(literal(f"Start with {names(gap.tasks[:1])}"), on_click=session.show_task, args=gap.tasks[:1])
    else:
        st.caption("Click a task to read its answers, or a folded box to open it.")
    if notes := [finding.message for finding in IMPORT_NOTE.among(analysis.findings)]:
        st.subheader("Guessed or left out", anchor=False)
        show("page.notes", notes)
