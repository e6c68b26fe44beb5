"""The widgets that edit one task, or the plan's own fields, outside a table."""

from collections.abc import Mapping
from typing import Any, get_args

import streamlit as st

from workgraph.analysis import Analysis
from workgraph.editing.applying import is_native
from workgraph.editing.changes import FIELDS
from workgraph.edits import Section, delete_tasks
from workgraph.formats import FORMAT_NAMES
from workgraph.model import Status
from workgraph.ui.analyses import per_analysis
from workgraph.ui.inputs import bind, show_select
from workgraph.ui.session import Session
from workgraph.ui.tabs.cells import edits_for, help_for, to_cell

_PLACEHOLDERS = {
    "inputs": "docs/spec.md, src/types.ts",
    "outputs": "src/api/invites.py",
    "writeSet": "src/api/, tests/api/*.py, or none",
    "check": "pytest tests/api",
    "duration": "30m",
    "sharedWrites": "CHANGELOG.md",
    "budget": "tokens 2000000",
}


def say_if_converted(analysis: Analysis) -> None:
    if not is_native(analysis.plan):
        name = FORMAT_NAMES[analysis.plan.format]
        st.caption(
            f"An edit turns this {name} plan into workgraph YAML, for you to download. Your files stay as they are."
        )


@per_analysis
def dependency_options(analysis: Analysis) -> list[str]:
    """Unknown ids too, or a broken plan's entries could not be shown and removed."""
    tasks = analysis.plan.tasks
    named = (id for task in tasks for id in task.depends_on + task.implied_depends_on)
    return list(dict.fromkeys([*(task.id for task in tasks), *named]))


def show_input(session: Session, section: Section, index: int, data: Mapping[str, Any], name: str, place: str) -> None:
    """`data` holds the values by field name. `place` tells apart two inputs for one field."""
    assert session.analysis
    field = FIELDS[section][name]
    cell = to_cell(field, data.get(name))

    epoch = session.epoch

    def change(entered: Any) -> None:
        # If a click has replaced the plan in the same run, the index would now be another task's.
        if session.epoch != epoch:
            return
        if session.edit(lambda plan: edits_for(plan, section, index, name, entered)) and name == "id":
            session.selected = entered.strip()

    key = f"{place}-{epoch}-{section}-{index}-{name}"
    bound = bind(session, key, cell or "pending" if field.type == "status" else cell, change)
    label, hint = name, help_for(field)
    if field.type == "ids":
        st.multiselect(label, dependency_options(session.analysis), cell, key=key, help=hint, select_all=False)
    elif field.type == "status":
        show_select(label, get_args(Status), bound, help=hint)
    elif "\n" in cell:
        st.text_area(label, **bound, help=hint)
    else:
        st.text_input(label, **bound, help=hint, placeholder=_PLACEHOLDERS.get(name), autocomplete="off")


def show_delete(session: Session, indexes: list[int], place: str) -> None:
    def delete() -> None:
        reconnect = st.session_state[f"{place}-reconnect"]
        if session.edit(lambda plan: delete_tasks(plan, indexes, reconnect)):
            session.epoch += 1  # the tasks after them have moved up

    st.checkbox("Reconnect neighbours, so that their order is kept", True, key=f"{place}-reconnect")
    st.button("Delete", icon=":material/delete:", key=f"{place}-delete", on_click=delete, disabled=not indexes)
