"""From unknown answers to known ones: a prompt for the user's own agent, and a box for what it answers."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.comparing.sources import source_diff
from workgraph.editing.updates import Update, updates_of
from workgraph.errors import WorkgraphError
from workgraph.formats.native.writing import inline_value, settings_data, task_data
from workgraph.model import Plan
from workgraph.render.markdown import literal
from workgraph.render.text import verdict_change
from workgraph.suggesting.prompts import prompts as prompts_for
from workgraph.ui import served_repository
from workgraph.ui.analyses import task_labels
from workgraph.ui.changes import show_diff
from workgraph.ui.header import dialog_button
from workgraph.ui.inputs import bind, bind_attribute, show_select
from workgraph.ui.markup import complain, component, page_of, show
from workgraph.ui.session import Kept, Session
from workgraph.wording import count

_PAGE = 25


@dataclass
class _Answer(Kept):
    part: int = 1  # of the prompt
    text: str = ""
    left_out: set[int] = field(default_factory=set)  # the positions of the updates that were not accepted
    applied: int = 0  # a new box follows each answer, so that a late message cannot bring the old text back


def show_button(session: Session, analysis: Analysis) -> None:
    with st.container(horizontal=True, key="wg-complete"):
        if unknown := analysis.verdict.unknown_answers:
            label = f"Ask your agent for the {count(unknown, 'unknown answer')}"
            dialog_button(session, label, "complete", ":material/auto_awesome:")


def show_dialog(session: Session) -> None:
    analysis, answer = session.analysis, session.state(_Answer)
    assert analysis

    def take(text: str) -> None:
        answer.text, answer.left_out = text, set()

    with st.container():
        if prompts := prompts_for(analysis, served_repository.suggestions(session, wait=True) or {}):
            _show_prompt(session, answer, prompts)
    st.subheader("2. Paste its answer", anchor=False)
    bound = bind(session, f"wg-source-answer-{answer.applied}", answer.text, take)
    st.text_area("The answer", **bound, placeholder="The whole reply will do.", label_visibility="collapsed")
    if not answer.text.strip():
        st.button("Show what would change")  # a click leaves the box, and that sends its text
        return
    _show_updates(session, analysis, answer, updates_of(analysis.plan, answer.text, "The answer"))


def _show_prompt(session: Session, answer: _Answer, prompts: Sequence[str]) -> None:
    st.subheader("1. Give this to the agent that can read your repository", anchor=False)
    answer.part = min(answer.part, len(prompts))
    if prompts[1:]:
        bound, label = bind_attribute(session, "part", of=answer), f"Part {{}} of {len(prompts)}".format
        show_select("It comes in parts that each fit an answer", range(1, len(prompts) + 1), bound, format_func=label)
    component("brief", script="copy")(key="prompt", data={"label": "The prompt", "text": prompts[answer.part - 1]})


def _show_updates(session: Session, analysis: Analysis, answer: _Answer, updates: Sequence[Update]) -> None:
    def choose(at: int, accepted: bool) -> None:
        answer.left_out = answer.left_out - {at} if accepted else answer.left_out | {at}

    st.subheader("3. Accept all or some", anchor=False)
    with st.container():
        accepted = [update for at, update in enumerate(updates) if at not in answer.left_out]
        after = _offer_to_apply(session, analysis, answer, accepted)
    name = zlib.crc32(answer.text.encode(errors="replace"))
    listed = page_of(list(enumerate(updates)), _PAGE, "updates")
    with st.container(height=280 if len(updates) > 3 else "content", border=True, gap="xxsmall"):
        for at, update in listed:
            label = task_labels(analysis)[update.task] if update.task else "The plan's settings"
            bound = bind(session, f"accept-{name}-{at}", at not in answer.left_out, partial(choose, at))
            st.checkbox(literal(label), **bound)
            show("editing.update", list(_described(update, analysis.plan, after)))


def _described(update: Update, before: Plan, after: Plan) -> Iterator[tuple[str, str, str]]:
    """Each field, with what the plan would lose there and what it would get."""
    old, new = (_fields_of(plan, update.task) for plan in (before, after))
    for name, value in update.values.items():
        lost = [each for each in _entries(old.get(name)) if each not in _entries(new.get(name))]
        yield name, ", ".join(lost), "none" if value == [] else ", ".join(_entries(value))


def _fields_of(plan: Plan, id: str | None) -> dict[str, Any]:
    """Of that task, or else of the plan itself."""
    task = next((task for task in plan.tasks if task.id == id), None)
    return task_data(task) if task else settings_data(plan)


def _entries(value: object) -> list[str]:
    return [inline_value(each, str) for each in (value if isinstance(value, list) else [value]) if each is not None]


def _offer_to_apply(session: Session, analysis: Analysis, answer: _Answer, accepted: Sequence[Update]) -> Plan:
    """Gives the plan as it would be."""
    edits = [edit for update in accepted for edit in update.edits]
    try:
        _, after = session.preview(edits)
    except WorkgraphError as error:
        complain(f"{error} Untick that task to apply the rest.")
        return analysis.plan
    session.held["preview"], change = after, verdict_change(analysis, after)
    if after is analysis:
        st.info("The plan says all this already." if accepted else "Nothing is accepted.")
        return analysis.plan
    with st.container(horizontal=True, vertical_alignment="center"):
        show("editing.outcome", change)
        if st.button(f"Apply {count(len(accepted), 'change')}", key="apply-answer", type="primary"):
            if session.edit(lambda plan: edits):
                answer.text, answer.part, answer.applied = "", 1, answer.applied + 1
                session.notice = f"{change} Undo takes it back."
            session.dialog = None
            st.rerun()
    with st.expander("What changes in your files"):
        show_diff(source_diff(analysis.plan.source, after.plan.source))
    return after.plan
