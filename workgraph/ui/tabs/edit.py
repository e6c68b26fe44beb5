"""Several views of one plan, in each of which it can be changed."""

import dataclasses
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.editing.changes import FIELDS
from workgraph.edits import NOUNS, AddEntry, Edit, RemoveEntry, Section, entries_of
from workgraph.errors import EditError, ReadError
from workgraph.fields import PLAN_FIELDS
from workgraph.formats.native.writing import settings_data
from workgraph.model import Plan, Source
from workgraph.render.markdown import literal
from workgraph.ui import changes
from workgraph.ui.analyses import analysis_of, per_analysis
from workgraph.ui.inputs import bind, bind_attribute, form_key, show_select, show_tabs
from workgraph.ui.markup import complain, show
from workgraph.ui.session import Kept, Session
from workgraph.ui.tabs.cells import from_cell
from workgraph.ui.tabs.field_inputs import dependency_options, show_delete, show_input
from workgraph.ui.tabs.tables import show_table
from workgraph.wording import listing, quote

_LONGEST_SOURCE_IN_A_BOX = 600_000  # characters; a browser takes about a second to lay out a million
_NEW_FIELDS: dict[Section, tuple[str, ...]] = {
    "tasks": ("id", "title", "dependsOn", "writeSet", "duration"),
    "agents": ("id", "instances", "accepts", "allowedWritePrefixes"),
}


@dataclass
class _Editing(Kept):
    view: str = "Tasks"
    file: str | None = None  # in Source; None for the plan's first


@dataclass
class _Form:
    """A form goes back to its defaults when it is sent. So what was refused comes back as the defaults of a new one."""

    number: int = 0
    entered: dict[str, Any] = dataclasses.field(default_factory=dict)
    reason: str | None = None


@dataclass
class _NewEntries:
    forms: dict[Section, _Form] = dataclasses.field(default_factory=dict)


def show_tab(session: Session, analysis: Analysis) -> None:
    views = {"Tasks": _tasks, "Agents": _agents, "Plan": _settings, "Source": _source, "Changes": _changes}
    show_tabs(session, bind_attribute(session, "view", of=session.state(_Editing), key="wg-edit-views"), views)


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
    _show_new_entry(session, analysis, "agents")
    if analysis.plan.agents:
        show_table(session, analysis, "agents")
        with st.expander("Delete agents"):
            _offer_to_delete_agents(session, analysis.plan)
    else:
        st.caption("Without this table, each agent name on a task is one agent that may do anything.")


def _offer_to_delete_agents(session: Session, plan: Plan) -> None:
    def delete() -> None:
        if session.edit(lambda plan: [RemoveEntry("agents", index) for index in doomed]):
            session.epoch += 1

    agents, key = plan.agents, f"doomed-agents-{session.epoch}"
    doomed = st.multiselect("Agents to delete", range(len(agents)), None, lambda at: agents[at].id, key)
    kept = [agent for at, agent in enumerate(agents) if at not in doomed]
    gone = {agents[at].id for at in doomed} - {agent.id for agent in kept}
    users = [f"task {quote(task.id)}" for task in plan.tasks if task.agent in gone]
    users += (f"agent {quote(agent.id)}" for agent in kept if gone.intersection(agent.allowed_handoffs or ()))
    with st.container():
        if users:
            st.warning(literal(f"Still named by {listing(users)}."), icon=":material/warning:")
    label = "Delete anyway" if users else "Delete"
    st.button(label, "delete-agents", icon=":material/delete:", on_click=delete, disabled=not doomed)


def _show_new_entry(session: Session, analysis: Analysis, section: Section) -> None:
    noun, form = NOUNS[section], session.state(_NewEntries).forms.setdefault(section, _Form())
    keys = {name: form_key(session, f"new-{noun}-{form.number}-{name}") for name in _NEW_FIELDS[section]}

    def add() -> None:
        entered = {name: st.session_state[key] for name, key in keys.items()}
        values = {name: from_cell(FIELDS[section][name], cell) for name, cell in entered.items()}
        reason = session.try_edit(lambda plan: _addition(plan, section, values))
        if reason or form.reason:
            form.number, form.reason, form.entered = form.number + 1, reason, entered if reason else {}

    with st.form(f"new-{noun}", clear_on_submit=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for name, key in keys.items():
                if name == "dependsOn":
                    picked = form.entered.get(name, [])
                    options = list(dict.fromkeys([*dependency_options(analysis), *picked]))
                    st.multiselect(name, options, picked, key=key, select_all=False, placeholder="")
                else:
                    label = f"New {noun}'s id" if name == "id" else name
                    st.text_input(label, form.entered.get(name, ""), key=key, required=name == "id", autocomplete="off")
            st.form_submit_button(f"Add {noun}", icon=":material/add:", on_click=add)
        if form.reason:
            show("editing.fault", f"Not added. {form.reason}")


def _addition(plan: Plan, section: Section, values: Mapping[str, Any]) -> list[Edit]:
    if any(entry.id == values["id"] for entry in entries_of(plan, section)):
        raise EditError(f"Another {NOUNS[section]} has the id {quote(values['id'])}. Choose a different one.")
    return [AddEntry(section, values)]


def _settings(session: Session, analysis: Analysis) -> None:
    with st.container(width=640):
        for field in PLAN_FIELDS:
            show_input(session, "plan", 0, settings_data(analysis.plan), field.name, "plan")


def _source(session: Session, analysis: Analysis) -> None:
    draft, editing = session.draft, session.state(_Editing)
    assert draft
    unparsed = draft.unparsed or {}
    own = [name for name in analysis.plan.source.files if name in draft.source.files]
    files = list(dict.fromkeys([*own, *unparsed]))
    name = editing.file if editing.file in files else next(iter(unparsed), files[0])
    with st.container():
        if len(files) > 1:
            show_select("File", files, bind_attribute(session, "file", name, of=editing, key="source-file"))
        if unparsed:
            reason = _why_unreadable(analysis, tuple({**draft.source.files, **unparsed}.items()), draft.source[1:])
            with st.container(horizontal=True, vertical_alignment="center"):
                complain(f"{reason} The verdict is that of the last plan that could be read.")
                st.button("Discard this text", on_click=session.discard_unparsed)
    _show_text_box(session, name, unparsed.get(name, draft.source.files[name]))


def _show_text_box(session: Session, name: str, text: str) -> None:
    if len(text) > _LONGEST_SOURCE_IN_A_BOX:
        st.info("This file is too long for a text box. Use the tables, or download it and use your own editor.")
        return
    assert session.draft
    epoch, upload = session.epoch, session.draft.upload

    def take(typed: str) -> None:
        typed = typed.replace("\n", "\r\n") if "\r\n" in text else typed  # a text box knows only one line end
        # On a slow line a second Undo or Redo comes with the text from before the first, which is no new edit.
        stale = session.epoch != epoch and session.has_step(name, typed)
        if not stale and session.draft and session.draft.upload is upload and name in session.draft.source.files:
            session.retype(name, typed)

    key = f"wg-source-{upload.id}-{zlib.crc32(name.encode(errors='replace'))}"
    bound = bind(session, key, text.replace("\r\n", "\n"), take)
    st.text_area("Source", **bound, height=480, label_visibility="collapsed")
    st.caption(f"This is {literal(name)}. Press Ctrl+Enter, or leave the box, to check it.")


@per_analysis
def _why_unreadable(_: Analysis, files: tuple[tuple[str, str], ...], options: tuple[Any, ...]) -> str:
    try:
        analysis_of(Source(dict(files), *options), whole=False)
    except ReadError as error:
        return str(error)
    return "This text has not been checked: change it, or undo it."


def _changes(session: Session, analysis: Analysis) -> None:
    assert session.draft
    if session.draft.source == session.draft.opened:
        st.caption("Nothing has changed since the plan was opened.")
    else:
        before = analysis_of(session.draft.opened, session.whole, session.repository_for(session.draft))
        session.held["opened"] = before
        changes.show_comparison(before, analysis)
