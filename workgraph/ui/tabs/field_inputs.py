"""The widgets that edit one task, or the plan's own fields, outside a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, get_args

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.editing.changes import FIELDS
from workgraph.edits import Section, delete_tasks, entries_of
from workgraph.fields import Field
from workgraph.model import Status
from workgraph.ui.analyses import per_analysis
from workgraph.ui.inputs import Bound, bind, show_select
from workgraph.ui.markup import show
from workgraph.ui.session import Session
from workgraph.ui.tabs.cells import Fault, edits_for, fault_in, help_for, to_cell

_PLACEHOLDERS = {
    "inputs": "docs/spec.md, src/types.ts",
    "outputs": "src/api/invites.py",
    "writeSet": "src/api/, tests/api/*.py, or none",
    "check": "pytest tests/api",
    "duration": "30m",
    "failureRate": "30%",
    "sharedWrites": "CHANGELOG.md",
    "budget": "tokens 2000000",
}


@dataclass
class _Refused:
    """A box keeps what was refused, with the reason below it, until it is changed again."""

    by_key: dict[str, Fault] = field(default_factory=dict)


@per_analysis
def dependency_options(analysis: Analysis) -> list[str]:
    """Unknown ids too, or a broken plan's entries could not be shown and removed."""
    tasks = analysis.plan.tasks
    named = (id for task in tasks for id in task.waits_for)
    return list(dict.fromkeys([*(task.id for task in tasks), *named]))


def show_input(session: Session, section: Section, index: int, data: Mapping[str, Any], name: str, place: str) -> None:
    """`data` holds the values by field name. `place` tells apart two inputs for one field."""
    analysis, epoch, refused = session.analysis, session.epoch, session.state(_Refused).by_key
    assert analysis
    field, key = FIELDS[section][name], f"{place}-{epoch}-{section}-{index}-{name}"

    def change(entered: Any) -> None:
        # If a click has replaced the plan in the same run, the index would now be another task's.
        if session.epoch != epoch:
            return
        refused.pop(key, None)
        if reason := session.try_edit(lambda plan: edits_for(plan, section, index, name, entered)):
            refused[key] = Fault(entered, f"Not changed. {reason}")
        elif name == "id":
            session.selected = entered.strip()

    fault = refused.get(key) or fault_in(analysis, section, entries_of(analysis.plan, section)[index], name)
    cell = fault.entered if fault else to_cell(field, data.get(name))
    with st.container(gap="xxsmall"):
        _show_box(analysis, field, bind(session, key, (cell or "pending") if field.type == "status" else cell, change))
        if fault:
            show("editing.fault", fault.reason)


def _show_box(analysis: Analysis, field: Field, bound: Bound) -> None:
    label, hint, value = field.name, help_for(field), bound["value"]
    if isinstance(value, list):
        options = list(dict.fromkeys([*dependency_options(analysis), *value]))
        st.multiselect(label, options, value, key=bound["key"], help=hint, select_all=False)
    elif field.type == "status":
        show_select(label, dict.fromkeys([*get_args(Status), "blocked", "deferred", value]), bound, help=hint)
    elif field.type == "prose" or "\n" in value:
        st.text_area(label, **bound, help=hint)
    else:
        st.text_input(label, **bound, help=hint, placeholder=_PLACEHOLDERS.get(field.name), autocomplete="off")


def show_delete(session: Session, indexes: list[int], place: str) -> None:
    def delete() -> None:
        reconnect = st.session_state[f"{place}-reconnect"]
        if session.edit(lambda plan: delete_tasks(plan, indexes, reconnect)):
            session.epoch += 1  # the tasks after them have moved up

    st.checkbox("Reconnect neighbours, so that their order is kept", True, key=f"{place}-reconnect")
    st.button("Delete", icon=":material/delete:", key=f"{place}-delete", on_click=delete, disabled=not indexes)
