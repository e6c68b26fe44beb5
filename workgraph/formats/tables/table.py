"""Rows of cells → a Plan. CSV, workbooks and Markdown tables all come through here."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from workgraph import limits
from workgraph.errors import ReadError
from workgraph.fields import LIST_TYPES, USAGE_FIELDS
from workgraph.formats.native.records import build_plan
from workgraph.formats.reader import File, import_note
from workgraph.formats.shared.common import Notes, status_of, without_closing_edges
from workgraph.formats.shared.hierarchy import nest
from workgraph.formats.shared.keys import layout
from workgraph.formats.shared.values import separators, split_list, status_named
from workgraph.formats.syntax.document import Record, make_record, parse_json
from workgraph.formats.tables.columns import (
    JOINED_FIELDS,
    OWN_FIELDS,
    PLAN_SETTINGS,
    SECTION,
    TOTAL,
    Column,
    id_place,
    is_size_in_words,
    read_cell,
)
from workgraph.formats.tables.references import References
from workgraph.model import Finding, Location, Plan, Source
from workgraph.rules.reading import INVALID_FIELD
from workgraph.wording import count, quote

_MOST_OTHER_ROWS = 1_000  # headings, totals and repeated headers, beyond the rows of tasks
_TICKS = ("✅", "✓", "✔", "☑", "[x]", "[X]")


class Row(NamedTuple):
    line: int
    cells: list[str]  # stripped


class _Aside(NamedTuple):
    """What rows give besides tasks."""

    findings: list[Finding]
    settings: dict[str, Any]


def read_table(file: File, format: str, tables: Sequence[tuple[Sequence[Column], Iterable[Row]]]) -> Plan:
    """Reads one or more tables as one plan. Each is its columns, and the rows below them that are not blank."""
    aside, notes = _Aside([], {}), Notes()
    records = [record for columns, rows in tables for record in _records(columns, rows, file.name, aside)]
    references = References(records, file.name, notes)
    references.split_dependencies()
    parents = references.take_parents([column.heading for columns, _ in tables for column in columns])
    for record in records:
        if isinstance(record.get("status"), str):
            record["status"] = _status(record["status"], Location(file.name, record.line), notes)
    aside.findings.extend(_read_thousands_points(records, file.name))
    plan = build_plan(aside.settings | {"tasks": records}, file.name, format)
    tasks = without_closing_edges(nest(plan.tasks, parents, notes), notes) if parents else plan.tasks
    findings = (*aside.findings, *plan.findings, *notes.findings())
    return replace(plan, tasks=tasks, findings=findings, source=Source({file.name: file.text}))


def _status(cell: str, place: Location, notes: Notes) -> str:
    """Trackers have words of their own, and people tick a cell or add a remark."""
    words = re.split(r"[(:,;—–]| - ", cell.removeprefix("[ ]"), maxsplit=1)[0].strip(" ⬜☐")
    ticked = cell.startswith(_TICKS) and not status_named(words)
    return "completed" if ticked else words if status_named(words) else status_of(words, place, notes)


def _records(columns: Sequence[Column], rows: Iterable[Row], file: str, aside: _Aside) -> Iterator[Record]:
    body = _bounded(columns, rows, file)
    widest = max(len(columns), min((len(row.cells) for row in body), default=0))
    named = max(place for place, column in enumerate(columns, 1) if column.heading)
    columns = _distinct(columns[:named])
    outranked = [field.name for _, field in layout("task", tuple(c.heading for c in columns if not c.field)).fields]
    ids_at = id_place(columns)
    for row in body:
        place = Location(file, row.line)
        if any(row.cells[named:]) or (len(row.cells) > widest and _may_be_split(columns, row)):
            message = (
                f"This row has {count(len(row.cells), 'cell')}, but the header names {count(named, 'column')}. "
                "Put quotes around a cell that holds the separator, or name the column."
            )
            aside.findings.append(INVALID_FIELD.finding(message, (), place, may_hide_edge=True))
        record = _record(columns, row, place, aside)
        id_cell = "".join(row.cells[ids_at : ids_at + 1])
        what = _not_a_task(record, id_cell)
        if not what and id_cell.casefold() in ("total", "totals"):
            aside.findings.append(import_note("This row was taken for a task. If it is a total, remove it.", place))
        if what:
            aside.findings.append(import_note(f"This row was taken for {what}, and left out.", place))
        elif record:
            for name in outranked:  # or an empty "Duration" cell would let the "Estimate" beside it take its place
                if name not in record:
                    record[name] = None
                    record.key_lines += (row.line,)
            yield record


def _distinct(columns: Sequence[Column]) -> list[Column]:
    """Numbers the columns whose heading is blank or repeats, as "Labels" does in a tracker's export."""
    first: dict[str, int] = {}
    return [
        column
        if column.heading and first.setdefault(column.heading, number) == number
        else column._replace(heading=f"{column.heading or 'column'} {number}")
        for number, column in enumerate(columns, 1)
    ]


def _bounded(columns: Sequence[Column], rows: Iterable[Row], file: str) -> list[Row]:
    """The rows, without repeats of the header. Stops as soon as there are too many."""
    header = [column.heading for column in columns]
    edge_places = [place for place, column in enumerate(columns) if column.field and column.field.type == "ids"]
    body, edges = [], 0
    for number, row in enumerate(rows, 1):
        edges += sum(separators(row.cells[place]) for place in edge_places if place < len(row.cells))
        limits.WORKERS.enforce(number - _MOST_OTHER_ROWS, file)
        limits.DEPENDENCIES.enforce(edges, file)
        if row.cells != header or len(header) == 1:
            body.append(row)
    return body


def _may_be_split(columns: Sequence[Column], row: Row) -> bool:
    """Spare empty cells do no harm, unless a list without quotes has pushed the rest of the row along."""
    pairs = zip(columns, row.cells, row.cells[1:], strict=False)
    return any(column.field and column.field.type in LIST_TYPES and cell and after for column, cell, after in pairs)


def _record(columns: Sequence[Column], row: Row, place: Location, aside: _Aside) -> Record:
    pairs: list[tuple[str, Any]] = []
    joined: dict[str, Any] = {}  # the fields that several columns may feed
    for column, text in zip(columns, row.cells, strict=False):
        if not text or (value := read_cell(column, text)) is None:
            continue
        field = column.field
        if field is None or is_size_in_words(column, text):
            pairs.append((column.heading, value))
        elif field.name in JOINED_FIELDS:
            joined[field.name] = _joined(joined[field.name], value) if field.name in joined else value
        elif field in USAGE_FIELDS:
            joined.setdefault("usage", {})[field.name] = value
        elif field is OWN_FIELDS:
            pairs += _json_object(text, place).items()
        elif field is PLAN_SETTINGS:
            aside.settings.update(_json_object(text, place))
        else:
            pairs.append((field.name, value))
    pairs += joined.items()
    return make_record(pairs, [row.line] * len(pairs), row.line)


def _joined(first: Any, second: Any) -> Any:
    """Text stays text, since what it names is settled once all ids are known."""
    entries = _listed(first) + _listed(second)
    return "\n".join(entries) if isinstance(first, str) and isinstance(second, str) else entries


def _listed(value: Any) -> list[Any]:
    return split_list(value) if isinstance(value, str) else value if isinstance(value, list) else [value]


def _json_object(text: str, place: Location) -> Record:
    value = parse_json(text, place.file, place.line or 1)
    if not isinstance(value, Record):
        raise ReadError(f"The cell {quote(text)} must hold a JSON object.", *place)
    return value


def _not_a_task(record: Record, id_cell: str) -> str | None:
    """What the row is instead, if anything."""
    if not record or record.get("dependsOn") or record.get("writeSet"):
        return None
    if "id" in record:
        untitled = "title" not in record or str(record["title"])[:1].isdigit()  # or titled "12 tasks"
        if untitled and TOTAL.fullmatch(id_cell) and re.fullmatch(r"[^-_]*|sub-totals?", id_cell.lower()):
            return "a total"
        return "a heading" if len(record) == 1 and SECTION.fullmatch(id_cell) else None
    texts = [value for value in record.values() if isinstance(value, str)]
    if any(map(TOTAL.fullmatch, texts)):
        return "a total"
    if len(record) == 1 and any(map(SECTION.fullmatch, texts)):
        return "a heading"
    return None


def _read_thousands_points(records: list[Record], file: str) -> Iterator[Finding]:
    """In a column with decimal commas, `1.200` is twelve hundred."""
    timed = [record for record in records if isinstance(record.get("duration"), str)]
    if any(re.match(r"[\d.]++,\d{1,2}\b", record["duration"]) for record in timed):
        for record in timed:
            written = record["duration"]
            record["duration"] = re.sub(r"^([1-9]\d{0,2})\.(?=\d{3}\b)", r"\1", written)
            if record["duration"] != written:
                message = f"{quote(written)} was read as {quote(record['duration'])}, since others have decimal commas."
                yield import_note(message, Location(file, record.line))
