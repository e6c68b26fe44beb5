"""Several views of one plan, in each of which it can be changed."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.checks.size import enforce_limits
from workgraph.editing.applying import editable
from workgraph.editing.changes import FIELDS
from workgraph.edits import AddEntry, RemoveEntry, Section
from workgraph.errors import ReadError, WorkgraphError
from workgraph.fields import PLAN_FIELDS
from workgraph.formats import read_source
from workgraph.formats.native.writing import settings_data
from workgraph.model import Source
from workgraph.render.markdown import literal
from workgraph.ui import changes
from workgraph.ui.analyses import analysis_of, per_analysis
from workgraph.ui.inputs import bind, bind_attribute, show_tabs
from workgraph.ui.markup import complain
from workgraph.ui.session import Session
from workgraph.ui.tabs.cells import from_cell
from workgraph.ui.tabs.field_inputs import dependency_options, say_if_converted, show_delete, show_input
from workgraph.ui.tabs.tables import show_table

_LONGEST_SOURCE_IN_A_BOX = 600_000  # characters; a browser takes about a second to lay out a million
_NEW_FIELDS: dict[Section, tuple[str, ...]] = {
    "tasks": ("id", "title", "dependsOn", "writeSet", "duration"),
    "agents": ("id", "instances", "accepts", "allowedWritePrefixes"),
}


@dataclass
class _Editing:
    view: str = "Tasks"
    opened: Analysis | None = None  # held, so that it is not worked out again for each look at the changes


def show_tab(session: Session, analysis: Analysis) -> None:
    views = {"Tasks": _tasks, "Agents": _agents, "Plan": _settings, "Source": _source, "Changes": _changes}
    bound = bind_attribute(session, "view", of=session.state(_Editing), key="wg-edit-views")
    with st.container(key="wg-edit-notice"):
        say_if_converted(analysis)
    show_tabs(session, bound, views, with_tables=("Tasks", "Agents"))


def _tasks(session: Session, analysis: Analysis) -> None:
    _show_new_entry(session, analysis, "tasks")
    if tasks := analysis.plan.tasks:
        show_table(session, analysis, "tasks")
        with st.expander("Delete tasks", key="delete-tasks", on_change="rerun"):
            if st.session_state["delete-tasks"]:
                key = f"doomed-{session.epoch}"
                doomed = st.multiselect("Tasks to delete", range(len(tasks)), None, lambda at: tasks[at].id, key)
                show_delete(session, doomed, "table")


def _agents(session: Session, analysis: Analysis) -> None:
    def delete(doomed: list[int]) -> None:
        if session.edit(lambda plan: [RemoveEntry("agents", index) for index in doomed]):
            session.epoch += 1

    _show_new_entry(session, analysis, "agents")
    if agents := analysis.plan.agents:
        show_table(session, analysis, "agents")
        with st.expander("Delete agents"):
            key = f"doomed-agents-{session.epoch}"
            doomed = st.multiselect("Agents to delete", range(len(agents)), None, lambda at: agents[at].id, key)
            st.button("Delete", icon=":material/delete:", on_click=delete, args=(doomed,), disabled=not doomed)
    else:
        st.caption("Without this table, each agent name on a task is one agent that may do anything.")


def _show_new_entry(session: Session, analysis: Analysis, section: Section) -> None:
    noun = section.removesuffix("s")
    keys = {name: f"new-{noun}-{name}" for name in _NEW_FIELDS[section]}

    def add() -> None:
        typed = {name: from_cell(FIELDS[section][name], st.session_state[key]) for name, key in keys.items()}
        values: dict[str, Any] = {name: value for name, value in typed.items() if value is not None}
        session.edit(lambda plan: [AddEntry(section, values)])

    with st.form(f"new-{noun}", clear_on_submit=True), st.container(horizontal=True, vertical_alignment="bottom"):
        for name, key in keys.items():
            if name == "dependsOn":
                st.multiselect(name, dependency_options(analysis), key=key, select_all=False, placeholder="")
            else:
                label = f"New {noun}'s id" if name == "id" else name
                st.text_input(label, key=key, required=name == "id", autocomplete="off")
        st.form_submit_button(f"Add {noun}", icon=":material/add:", on_click=add)


def _settings(session: Session, analysis: Analysis) -> None:
    with st.container(width=640):
        for field in PLAN_FIELDS:
            show_input(session, "plan", 0, settings_data(analysis.plan), field.name, "plan")


@per_analysis
def _file_to_edit(analysis: Analysis) -> tuple[Source, str]:
    """The source that edits are made in, and the name of its file to show."""
    try:
        source = editable(analysis.plan).source
    except WorkgraphError as error:
        source = analysis.plan.source  # converting it would lose a bad value, so it is mended as it is
        if error.file in source.files:
            return source, error.file
    return source, next(iter(source.files))


def _source(session: Session, analysis: Analysis) -> None:
    assert session.draft
    source, name = _file_to_edit(analysis)
    text, unparsed, epoch = source.files[name], session.draft.unparsed, session.epoch
    if len(text) > _LONGEST_SOURCE_IN_A_BOX:
        st.info("This source is too long for a text box. Use the tables, or download it and use your own editor.")
        return

    def holding(typed: str) -> Source:
        return Source({**source.files, name: typed})

    def take(typed: str) -> None:
        typed = typed.replace("\n", "\r\n") if "\r\n" in text else typed  # a text box knows only one line end
        # On a slow line a second Undo or Redo comes with the text from before the first, which is no new edit.
        if session.epoch == epoch or not session.has_step(holding(typed), typed):
            session.retype(holding(typed), typed)

    with st.container():
        if unparsed is not None:
            complain(f"{_why_unreadable(holding(unparsed))} The verdict is that of the last plan that could be read.")
    shown = (text if unparsed is None else unparsed).replace("\r\n", "\n")
    st.text_area("Source", **bind(session, "source", shown, take), height=480, label_visibility="collapsed")
    st.caption(f"This is {literal(name)}. Press Ctrl+Enter, or leave the box, to check it.")


def _why_unreadable(source: Source) -> str:
    try:
        enforce_limits(read_source(source))
    except ReadError as error:
        return str(error)
    return "This text has not been checked: change it, or undo it."


def _changes(session: Session, analysis: Analysis) -> None:
    assert session.draft
    if session.draft.source == session.draft.opened:
        st.caption("Nothing has changed since the plan was opened.")
    else:
        session.state(_Editing).opened = before = analysis_of(session.draft.opened, session.whole)
        changes.show_comparison(before, analysis)
