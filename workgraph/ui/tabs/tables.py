"""The tasks and the agents as tables to edit.

table.js numbers each cell that is typed, and sends it with every later one until the server says that it has been
taken. So none is lost, however slow the browser, the line or the server. `st.data_editor` cannot promise that: it
drops the keys that are pressed while it opens a cell.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
import streamlit as st

from workgraph.analysis import Analysis
from workgraph.editing.changes import FIELDS
from workgraph.edits import NOUNS, Edit, Section, entries_of
from workgraph.formats.native.writing import agent_data, task_data
from workgraph.model import Plan
from workgraph.ui.analyses import per_analysis
from workgraph.ui.inputs import bind_attribute
from workgraph.ui.markup import component, page_of
from workgraph.ui.session import Kept, Session
from workgraph.ui.tabs.cells import Fault, edits_for, fault_in, help_for, to_text
from workgraph.wording import quote

KEY_PREFIX = "wg-table-"
_PAGE = 300
_MOST_ROWS_WITHOUT_SEARCH = 12
_MOST_OWN_COLUMNS = 12
_FIRST = ("id", "title", "dependsOn", "writeSet", "duration", "agent", "status")
_WIDTHS = {"title": 240, "dependsOn": 170, "writeSet": 240, "inputs": 180, "outputs": 180, "check": 220}
_WIDTHS |= {"description": 320, "impliedDependsOn": 150, "writeSetGuessed": 140, "allowedWritePrefixes": 240}


class _Cell(msgspec.Struct):
    number: int
    plan: str  # see `_plan_name`
    epoch: int
    index: int
    id: str  # of its row
    field: str
    text: str


@dataclass
class _Taken(Kept):
    numbers: dict[str, int] = field(default_factory=dict)  # of the last cell, by section


@dataclass
class _Table:
    search: str = ""
    found: tuple[object, Sequence[int]] = (None, ())  # what was searched, and the rows that it found
    refused: dict[tuple[int, Section, int, str], Fault] = field(default_factory=dict)  # by epoch and place


def show_table(session: Session, analysis: Analysis, section: Section) -> None:
    key, fields, entries = KEY_PREFIX + section, FIELDS[section], entries_of(analysis.plan, section)
    (columns, data), refused = _rows(analysis, section), session.state(_Table).refused

    def watch() -> None:
        _take(session, section, msgspec.convert(st.session_state[key].get("cells") or [], list[_Cell]))

    def cell(index: int, name: str) -> str | Fault:
        fault = refused.get((session.epoch, section, index, name)) or fault_in(analysis, section, entries[index], name)
        return fault or to_text(fields.get(name), data[index].get(name))

    with st.container(horizontal=True, vertical_alignment="center"):
        shown = page_of(_search(session, section, data), _PAGE, f"{key}-page")
    helps = {name: help_for(fields[name]) if name in fields else "A field of your own." for name in columns}
    table = {
        "section": section,
        "plan": _plan_name(session),
        "epoch": session.epoch,
        "taken": session.state(_Taken).numbers.get(section, 0),
        "columns": [{"name": name, "help": helps[name], "width": _WIDTHS.get(name, 120)} for name in columns],
        "rows": [{"index": at, "id": entries[at].id, "cells": [cell(at, name) for name in columns]} for at in shown],
    }
    session.watches[key] = watch
    component("table")(key=key, data=table, on_cells_change=lambda: None)


@per_analysis
def _rows(analysis: Analysis, section: Section) -> tuple[list[str], list[dict[str, Any]]]:
    """The names of the columns, and each row's values by name."""
    plan, fields = analysis.plan, FIELDS[section]
    data = list(map(task_data, plan.tasks) if section == "tasks" else map(agent_data, plan.agents))
    unfit = fields.keys() | {name for row in data for name, value in row.items() if isinstance(value, list | dict)}
    own = [name for name in dict.fromkeys(name for row in data for name in row) if name not in unfit]
    first = [name for name in _FIRST if name in fields]
    return list(dict.fromkeys([*first, *fields, *own[:_MOST_OWN_COLUMNS]])), data


def _search(session: Session, section: Section, data: Sequence[Mapping[str, Any]]) -> Sequence[int]:
    """A row that was found stays, even if an edit takes the words out of it: rows must not move under the cursor."""
    if section != "tasks" or len(data) <= _MOST_ROWS_WITHOUT_SEARCH:
        return range(len(data))
    table = session.state(_Table)
    bound = bind_attribute(session, "search", of=table, key="table-search")
    look: dict[str, Any] = {"icon": ":material/search:", "label_visibility": "collapsed", "width": 280}
    st.text_input("Find rows", **bound, placeholder="Find rows", autocomplete="off", **look)
    if not (words := table.search.strip().casefold()):
        return range(len(data))
    if table.found[0] != (searched := (words, session.epoch, len(data))):
        texts = ("\n".join(map(str, row.values())).casefold() for row in data)
        table.found = searched, [index for index, text in enumerate(texts) if words in text]
    st.caption(f"{len(table.found[1]):,} of {len(data):,} tasks", width="content")
    return table.found[1]


def _plan_name(session: Session) -> str:
    assert session.draft
    return f"{session.draft.upload.id} {session.draft.source.choice}"


def _take(session: Session, section: Section, cells: list[_Cell]) -> None:
    """Cells that arrive together, as from a paste, are one step. A rename is its own: it also changes other rows."""
    numbers = session.state(_Taken).numbers
    cells = [cell for cell in cells if cell.number > numbers.get(section, 0)]
    if not cells:
        return
    numbers[section] = cells[-1].number
    batches: list[list[_Cell]] = []
    for cell in cells:
        if cell.plan == _plan_name(session) and _locate(session, section, cell):
            if not batches or "id" in (cell.field, batches[-1][0].field):
                batches.append([])
            batches[-1].append(cell)
    for batch in batches:
        if not _apply(session, section, batch) and len(batch) > 1:
            for cell in batch:
                _apply(session, section, [cell])


def _locate(session: Session, section: Section, cell: _Cell) -> bool:
    """If the rows may have moved since the cell was typed, its row is found again by its id."""
    assert session.analysis
    if cell.epoch == session.epoch:
        return True
    ids = [entry.id for entry in entries_of(session.analysis.plan, section)]
    if cell.id not in ids:
        session.notice = f"{quote(cell.text)} was not entered: the {NOUNS[section]} {quote(cell.id)} is gone."
        return False
    cell.index = ids.index(cell.id)
    return True


def _apply(session: Session, section: Section, cells: list[_Cell]) -> bool:
    def build(plan: Plan) -> list[Edit]:
        return [edit for cell in cells for edit in edits_for(plan, section, cell.index, cell.field, cell.text)]

    reason, refused = session.try_edit(build), session.state(_Table).refused
    for cell in cells:
        refused.pop(place := (session.epoch, section, cell.index, cell.field), None)
        if reason:
            refused[place] = Fault(cell.text, f"Not changed. {reason}")
    return not reason
