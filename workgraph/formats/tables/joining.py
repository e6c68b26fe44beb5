"""Which tables make one plan, and how their rows are joined by id."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from workgraph import limits
from workgraph.fields import plain_key
from workgraph.formats.native.reverse import is_reverse
from workgraph.formats.shared.names import Names
from workgraph.formats.shared.values import state_named
from workgraph.formats.shared.waves import WAVE_KEY, read_wave
from workgraph.formats.syntax.document import Record
from workgraph.formats.tables.headings import JOINED_FIELDS, TASK, has, is_evident
from workgraph.formats.tables.rows import Aside, Table, add_field, join, records
from workgraph.model import Location
from workgraph.wording import quote

_WORDING = ("title", "description", "group", "kind")  # where two tables differ in these, nothing is lost


@dataclass
class Group:
    """The tables of one plan."""

    tables: list[Table]
    rivals: list[Table] = field(default_factory=list)  # in the same file, and left out though they may belong

    @property
    def is_evident(self) -> bool:
        return any(is_evident(table.columns) for table in self.tables)


class _Known:
    """What the tables of a group have said so far."""

    def __init__(self, group: Group) -> None:
        self.group, self.names = group, Names()
        self.titles: dict[str, str] = {}
        self.shapes: set[str] = set()
        self.layouts: set[frozenset[str]] = set()
        self.learn(group.tables[0])

    def learn(self, table: Table) -> None:
        self.layouts.add(_layout(table))
        new = [(id, title) for id, title in table.tasks if not (self.titles and self.names.listed(id))]
        for id, title in new:
            self.names.add(id, title)
            self.titles.setdefault(id, title)
            self.shapes.add(_shape(id))
        limits.WORKERS.enforce(len(self.titles), table.file.name)

    def takes(self, table: Table) -> bool:
        """A table for each phase is one plan, and so are tables that say different things of the same tasks."""
        first = self.group.tables[0]
        named = [(ids, cell, title) for cell, title in table.tasks if (ids := self.names.listed(cell))]
        if table.file is not first.file:
            is_beside = table.file.name.rpartition("/")[0] == first.file.name.rpartition("/")[0]
            if not (is_beside and named and all(map(_layout(table).isdisjoint, self.layouts))):
                return False
        if not named:
            is_alike = _layout(table) in self.layouts or (is_evident(table.columns) and self.group.is_evident)
            has_like_ids = any(_shape(id) in self.shapes for id, _ in table.tasks[:1])
            if table.is_annex and has_like_ids and has(table.columns, "title") and _shape(table.tasks[0][0])[1:]:
                table.is_annex = not _is_about_tasks(table)  # as in a first phase, which has no dependencies to list
            return not table.is_annex and _is_about_tasks(table) and (is_alike or has_like_ids)
        are_numbers = all(cell.isdigit() for _, cell, _ in named)
        only_adds_own_fields = table.id_column.key == "id" and sum(bool(each.field) for each in table.columns) == 1
        if are_numbers and (not (_is_about_tasks(table) or only_adds_own_fields) or table.id_column.key == "tasks"):
            return False  # the numbers of some other list, or how many tasks there are
        renamed = sum(not _agree(title, self.titles[ids[0]]) for ids, _, title in named)
        return _layout(table) not in self.layouts and 2 * renamed <= len(named)


def _layout(table: Table) -> frozenset[str]:
    """What it says of a task, besides its name."""
    names = (column.field.name if column.field else column.key for column in table.columns)
    return frozenset(names) - {"id", "title"}


def _shape(id: str) -> str:
    """`T#` for T12 and for T-3a. All ids without a number have one shape."""
    return re.split(r"[\W\d]", id, maxsplit=1)[0] + "#" if re.search(r"\d", id) else ""


def _agree(title: str, other: str) -> bool:
    """A second table often shortens a title."""
    words, others = (set(re.findall(r"\w+", text.casefold())) - {"the", "a", "add"} for text in (title, other))
    return title == other or not (words and others) or not words.isdisjoint(others)


def _is_about_tasks(table: Table) -> bool:
    """Risks, questions and requirements are numbered too."""
    if is_evident(table.columns) or any(column.is_wave for column in table.columns):
        return True
    all_fields = all(column.field for column in table.columns) and has(table.columns, "duration", "status", "check")
    return all_fields or any(column.names_a_task for column in table.columns if has([column], "id", "title"))


def _thinness(table: Table) -> tuple[bool, bool, bool]:
    """The tables that bring in the tasks come before those that add to them, such as one with a row for each file."""
    return table.is_annex, len(dict(table.tasks)) < len(table.tasks), not has(table.columns, "title")


def groups_of(tables: Sequence[Table]) -> list[Group]:
    plans = [table for table in tables if not table.is_annex]
    if len(tables) == 1 or not plans:
        return [Group([table]) for table in plans]
    groups: list[Group] = []
    first = latest = None
    for table in sorted(tables, key=_thinness):
        if known := next((known for known in dict.fromkeys([latest, first]) if known and known.takes(table)), None):
            known.group.tables.append(table)
            known.learn(table)
        elif not table.is_annex:
            groups.append(Group([table]))
            if _is_about_tasks(table) or len(plans) == 1:
                latest = _Known(groups[-1])
                first = latest if not first or (groups[-1].is_evident and not first.group.is_evident) else first
    if first:
        own = {tuple(row.cells) for table in first.group.tables for row in table.rows}
        others = (table for group in groups if group is not first.group for table in group.tables)
        first.group.rivals = [
            table
            for table in others
            if table.file is first.group.tables[0].file and _is_about_tasks(table)
            if any(tuple(row.cells) not in own for row in table.rows)
        ]
    return groups


def joined_records(tables: Iterable[Table], names: Names, aside: Aside) -> list[Record]:
    """A record for each task. `names` comes to hold them all."""
    tasks: list[Record] = []
    by_id: dict[str, Record] = {}
    for table in tables:
        rows = list(records(table, aside))
        named = [names.listed(record["id"]) if by_id and "id" in record else None for record in rows]
        adds_to_others = any(named)
        for record, ids in zip(rows, named, strict=True):
            id, place = record.get("id"), Location(table.file.name, record.line)
            if ids := ids or ([id] if adds_to_others and id in by_id else None):
                for id in ids:
                    _merge(by_id[id], record, place, aside, shared=len(ids) > 1)
            elif table.is_annex:
                wording = "This row names no task of the plan, and is left out: {}."
                aside.notes.not_read(wording, place, quote(str(id or "")), may_hide_edge=True)
            else:
                record.file = table.file.name
                tasks.append(record)
                if isinstance(id, str):
                    by_id.setdefault(id, record)
                    names.add(id, record.get("title") if isinstance(record.get("title"), str) else None)
                    if jira_id := record.get("Issue id"):
                        names.add(id, str(jira_id))
    return sorted(tasks, key=lambda record: (record.file != tasks[0].file, record.line))


def _merge(task: Record, more: Record, place: Location, aside: Aside, shared: bool) -> None:
    """`shared` is true of a row about several tasks, whose duration and remarks are those of them all."""
    line = place.line if place.file == task.file else None
    more["id"] = task["id"]  # the remarks in its cells are about that task
    for key, value in more.items():
        is_wave = WAVE_KEY.fullmatch(plain_key(key))
        if key == "id" or value is None or (shared and not (is_wave or key in (*JOINED_FIELDS, "status", "agent"))):
            continue
        if is_wave:
            key = next(filter(lambda key: WAVE_KEY.fullmatch(plain_key(key)), task), key)
        if task.get(key) is None:
            add_field(task, key, value, line)
            task[key] = value
        elif key in JOINED_FIELDS or is_reverse(key):
            task[key] = join(task[key], value)
        elif plain_key(key) not in TASK and not is_wave and key != "usage":
            task[key] = f"{task[key]}\n{value}"
        elif key not in _WORDING and _meaning(key, task[key]) != _meaning(key, value):
            wording = "A second table gives another value, which is left out: {}."
            item = f"{key} of {quote(task['id'])}"
            aside.notes.not_read(wording, place, item, task["id"], may_hide_edge=bool(is_wave))


def _meaning(key: str, value: Any) -> Any:
    if key == "status":
        return state_named(value)
    return read_wave(value) or value if WAVE_KEY.fullmatch(plain_key(key)) else value
