"""The tasks and the agents as tables to edit."""

from dataclasses import dataclass
from typing import Any, get_args

import pandas as pd
import streamlit as st

from workgraph.analysis import Analysis
from workgraph.editing.changes import FIELDS
from workgraph.edits import Edit, Section
from workgraph.fields import Field
from workgraph.formats.native.writing import agent_data, task_data
from workgraph.model import Plan, Status
from workgraph.ui.analyses import per_analysis
from workgraph.ui.session import Session
from workgraph.ui.tabs.cells import edits_for, help_for, to_cell
from workgraph.ui.tabs.field_inputs import dependency_options

_MOST_OWN_COLUMNS = 12
_FIRST = ("id", "title", "dependsOn", "writeSet", "duration", "agent", "status")
_WIDTHS = {"title": 200, "dependsOn": 190, "writeSet": 220, "inputs": 180, "outputs": 180, "check": 200}
_ROW_PIXELS = 34


@dataclass
class _Refused:
    """A table would go on showing a change that was refused, so each such change brings a new one."""

    changes: int = 0


def show_table(session: Session, analysis: Analysis, section: Section) -> None:
    """Rows are added and deleted elsewhere: only with fixed rows does Streamlit keep a table whose values change.

    Its state holds each edited cell until the data agrees with it, so a change is what differs from the last state.
    """
    frame = _frame(analysis, section)
    key = f"table-{section}-{session.epoch}-{session.state(_Refused).changes}-{len(frame)}"
    taken, epoch = _edited_cells(key), session.epoch

    def watch() -> None:
        nonlocal taken
        cells = _edited_cells(key)
        changed = {place: cell for place, cell in cells.items() if place not in taken or taken[place] != cell}
        taken = cells
        if changed and session.epoch == epoch:
            _apply(session, section, changed)

    session.watches[key] = watch
    st.data_editor(
        frame,
        key=key,
        hide_index=True,
        height=min(len(frame) + 1, 14) * _ROW_PIXELS + 4,
        row_height=_ROW_PIXELS,
        column_config={name: _column(analysis, FIELDS[section].get(name)) for name in frame.columns},
        placeholder="",
    )


def _edited_cells(key: str) -> dict[tuple[int, str], Any]:
    rows = st.session_state[key]["edited_rows"] if key in st.session_state else {}
    return {(int(row), name): cell for row, cells in rows.items() for name, cell in cells.items()}


def _apply(session: Session, section: Section, changed: dict[tuple[int, str], Any]) -> None:
    """A rename goes last and alone, so that it also reaches the dependencies that were picked just before it."""
    renames = {place: cell for place, cell in changed.items() if place[1] == "id"}
    others = {place: cell for place, cell in changed.items() if place not in renames}
    done = True
    for batch in (others, *({place: cell} for place, cell in renames.items())):

        def build(plan: Plan, batch: dict[tuple[int, str], Any] = batch) -> list[Edit]:
            return [edit for (row, name), cell in batch.items() for edit in edits_for(plan, section, row, name, cell)]

        done &= session.edit(build)
    if not done:
        session.state(_Refused).changes += 1


@per_analysis
def _frame(analysis: Analysis, section: Section) -> pd.DataFrame:
    plan, fields = analysis.plan, FIELDS[section]
    rows = list(map(task_data, plan.tasks) if section == "tasks" else map(agent_data, plan.agents))
    nested = {name for row in rows for name, value in row.items() if isinstance(value, list | dict)}
    own = [name for name in dict.fromkeys(name for row in rows for name in row) if name not in fields.keys() | nested]
    names = dict.fromkeys([*(name for name in _FIRST if name in fields), *fields, *own[:_MOST_OWN_COLUMNS]])
    return pd.DataFrame({name: [to_cell(fields.get(name), row.get(name)) for row in rows] for name in names})


def _column(analysis: Analysis, field: Field | None) -> Any:
    if field is None:
        return st.column_config.TextColumn(help="A field of your own.")
    shared: dict[str, Any] = {"help": help_for(field), "width": _WIDTHS.get(field.name, 110)}
    if field.type == "ids":
        return st.column_config.MultiselectColumn(options=dependency_options(analysis), **shared)
    if field.type == "status":
        return st.column_config.SelectboxColumn(options=get_args(Status), **shared)
    return st.column_config.TextColumn(pinned=field.type == "id", required=field.type == "id", **shared)
