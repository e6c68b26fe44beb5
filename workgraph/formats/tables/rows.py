"""A table, and its rows → records of workgraph's own fields. Some rows are no tasks: totals, headings and prose."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any, NamedTuple

from workgraph import limits
from workgraph.errors import ReadError
from workgraph.fields import LIST_TYPES, USAGE_FIELDS
from workgraph.formats.native.reverse import is_reverse
from workgraph.formats.reader import File, import_note
from workgraph.formats.shared.common import Notes
from workgraph.formats.shared.keys import layout
from workgraph.formats.shared.values import NO_ENTRIES, separators, split_list
from workgraph.formats.shared.waves import WAVE_TITLE
from workgraph.formats.syntax.document import Record, make_record, parse_json
from workgraph.formats.syntax.markdown import Line
from workgraph.formats.tables.cells import UNSAVED, has_no_value, is_size_in_words, read_cell, status_in, unmarked
from workgraph.formats.tables.headings import JOINED_FIELDS, OWN_FIELDS, PLAN_SETTINGS, Column, place_of, read_header
from workgraph.lazy import cached_property, regex
from workgraph.model import Finding, Location
from workgraph.rules.reading import INVALID_FIELD
from workgraph.wording import count, quote

MOST_OTHER_ROWS = 1_000  # headings, totals and prose, beyond the rows of tasks
_TOTAL = regex(
    r"(?:(?:grand |sub-?)?totals?|sum|summe|gesamt)"
    r"(?: (?:hours|days|time|effort|estimated?|duration|points|tasks|work|cost|phase|\d+|\([^()]*\))){0,3}:?",
    re.IGNORECASE,
)
SECTION = regex(r"\W*(?i:phase|wave|batch|stage|sprint|section|part) (?:\d|[A-Z]\b|[IVX]+\b|(?i:one|two|three|final))")


class Row(NamedTuple):
    line: int
    cells: list[str]  # stripped
    span: tuple[int, int] = (0, 0)  # in the text of its file, with its line end
    section: str = ""  # the Markdown heading of its phase or wave
    after_gap: bool = False

    def cell(self, place: int | None) -> str:
        return "" if place is None or place >= len(self.cells) else self.cells[place]


@dataclass(eq=False)
class Table:
    file: File
    header: Row
    columns: list[Column]
    body: Iterable[Row]  # the rows below the header that are not blank
    separator: str | None = None  # None in Markdown
    is_annex: bool = False  # it is no plan by itself, and can only say more about the tasks of another
    damage: ReadError | None = None  # what stopped its rows short
    repeated_headers: list[Row] = field(default_factory=list)  # among its rows

    @cached_property
    def rows(self) -> list[Row]:
        """Without repeats of the header. Stops as soon as there are too many."""
        edges_at = [place for place, column in enumerate(self.columns) if column.field and column.field.type == "ids"]
        rows: list[Row] = []
        edges = 0
        for number, row in enumerate(self.body, 1):
            for place in edges_at:
                edges += separators(row.cell(place))
            limits.WORKERS.enforce(number - MOST_OTHER_ROWS, self.file.name)
            limits.DEPENDENCIES.enforce(edges, self.file.name)
            (rows if row.cells != self.header.cells or len(row.cells) == 1 else self.repeated_headers).append(row)
        return rows

    @cached_property
    def tasks(self) -> list[tuple[str, str]]:
        """The id and the title in each row that has an id."""
        ids, titles = place_of(self.columns, "id"), place_of(self.columns, "title")
        return [(unmarked(id, is_id=True), row.cell(titles)) for row in self.rows if (id := row.cell(ids))]

    @cached_property
    def id_column(self) -> Column:
        return self.columns[place_of(self.columns, "id") or 0]


def table_under(header: Row, file: File, separator: str | None = None) -> Table | None:
    """With no rows yet. None if the row is no header, not even of an annex."""
    own = read_header(header.cells)
    columns = own or read_header(header.cells, annex=True)
    return Table(file, header, columns, [], separator, is_annex=not own) if columns else None


@dataclass
class Aside:
    """What tables give besides tasks."""

    notes: Notes = field(default_factory=Notes)
    findings: list[Finding] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    prose: list[Line] = field(default_factory=list)
    remarks: list[tuple[Record, str]] = field(default_factory=list)  # made beside a dependency or a status


def records(table: Table, aside: Aside) -> Iterator[Record]:
    columns, rows = table.columns, table.rows
    widest = max(len(table.header.cells), min((len(row.cells) for row in rows), default=0))
    outranked = [field.name for _, field in layout("task", tuple(c.heading for c in columns if not c.field)).fields]
    ids_at, has_waves = place_of(columns, "id"), any(column.is_wave for column in columns)
    section, ids_are_codes, below = "", None, False
    for row in rows:
        place, id = Location(table.file.name, row.line), row.cell(ids_at)
        if table.separator and ids_are_codes is not None and _is_prose(row, id, table, ids_are_codes, below):
            aside.prose.append(Line(row.line, ", ".join(filter(None, row.cells))))
            aside.notes.add("This was taken for prose below the table, and left out.", place)
            below = True
            continue
        if any(row.cells[len(columns) :]) or (len(row.cells) > widest and _may_be_split(columns, row)):
            message = (
                f"This row has {count(len(row.cells), 'cell')}, but the header names {count(len(columns), 'column')}. "
                "Put quotes around a cell that holds the separator, or name the column."
            )
            aside.findings.append(INVALID_FIELD.finding(message, (), place, may_hide_edge=True))
        record = _record(columns, row, id, place, aside)
        what = _not_a_task(record, id)
        if not what and id.casefold() in ("total", "totals"):
            aside.findings.append(import_note("This row was taken for a task. If it is a total, remove it.", place))
        if what:
            section = "".join(row.cells) if what == "a heading" else section
            aside.findings.append(import_note(f"This row was taken for {what}, and left out.", place))
        elif record:
            if title := section or row.section:
                add_field(record, "wave" if WAVE_TITLE.match(title) and not has_waves else "group", title)
            for name in outranked:  # or an empty "Duration" cell would let the "Estimate" beside it take its place
                add_field(record, name, None)
            ids_are_codes, below = ids_are_codes is not False and " " not in id, False
            yield record


def add_field(record: Record, name: str, value: Any, line: int | None = None) -> None:
    """Unless the record has it already."""
    if name not in record:
        record[name] = value
        record.key_lines += (line or record.line or 1,)


def _is_prose(row: Row, id: str, table: Table, ids_are_codes: bool, after_prose: bool) -> bool:
    """A sentence below a pasted table. It may hold commas, but it fills no row as a task does."""
    is_apart = row.after_gap or after_prose
    if len(table.columns) == 1 or not (is_apart or " " in id or len(row.cells) < len(table.columns)):
        return False
    filled = list(filter(None, row.cells))
    text = " ".join(filled)
    is_one_text = len(filled) == 1 or (table.separator in (",", ";") and len(filled) == len(row.cells))
    if not is_one_text or SECTION.match(text) or _TOTAL.fullmatch(id) or text.startswith("'"):
        return False
    ends_well = text.endswith((".", "!", "?", ":", "。"))
    if len(filled) == len(table.columns):
        is_no_code = " " in id or not re.search(r"\d", id)
        return is_apart and ends_well and ids_are_codes and is_no_code and " " in filled[-1]
    if ids_are_codes:
        return (is_apart and (ends_well or " " in id)) or (ends_well and " " in id)
    return is_apart and ends_well and len(row.cells) < len(table.columns)


def _may_be_split(columns: Sequence[Column], row: Row) -> bool:
    """Spare empty cells do no harm, unless a list without quotes has pushed the rest of the row along."""
    pairs = zip(columns, row.cells, row.cells[1:], strict=False)
    return any(column.field and column.field.type in LIST_TYPES and cell and after for column, cell, after in pairs)


def _record(columns: Sequence[Column], row: Row, id: str, place: Location, aside: Aside) -> Record:
    pairs: list[tuple[str, Any]] = []
    joined: dict[str, Any] = {}  # the fields that several columns may feed
    unknown_files: list[str] = []
    remark = ""
    for column, text in zip(columns, chain(row.cells, repeat("")), strict=False):
        field = column.field
        if text[:1] == "#" and has_no_value(column, text):
            if not _TOTAL.fullmatch(id or next(filter(None, row.cells))):
                _report_formula(column, text, id, place, aside.notes)
            text = "unknown" if field and field.type == "paths" else ""
        if not text or (value := read_cell(column, text)) is None:
            unknown_files += [text] if field and field.name == "writeSet" else []
        elif field is None or (field.type == "duration" and is_size_in_words(column, text)):
            pairs.append((column.heading, value))
        elif field.name in JOINED_FIELDS:
            joined[field.name] = join(joined[field.name], value) if field.name in joined else value
        elif field.type == "count" and field in USAGE_FIELDS:
            joined.setdefault("usage", {})[field.name] = value
        elif field is OWN_FIELDS:
            pairs += _json_object(text, place).items()
        elif field is PLAN_SETTINGS:
            aside.settings.update(_json_object(text, place))
        elif field.type != "status":
            pairs.append((field.name, value))
        elif status := status_in(column, remark := text):
            pairs.append((field.name, status))
        else:
            aside.notes.not_read("A status that is not clear counts as pending: {}.", place, quote(text), id)
    if unknown_files and "writeSet" in joined:
        # Beside a column that says TBD, the others give only a part of the files.
        known = joined.pop("writeSet")
        joined |= {"writeSet": join(known, ["TBD"] if any(unknown_files) else [])} if known else {}
    pairs += joined.items()
    record = make_record(pairs, [row.line] * len(pairs), row.line)
    if " " in remark and record.get("status") != "completed":
        aside.remarks.append((record, remark))
    return record


def _report_formula(column: Column, text: str, id: str, place: Location, notes: Notes) -> None:
    heading = quote(column.heading)
    if text == UNSAVED:
        wording = (
            f"A formula under {heading} has no saved value. Open the workbook in a spreadsheet, and save it again."
        )
    else:
        wording = f"A formula under {heading} failed, and gives {{}}."
    may_hide_edge = column.field.type in ("ids", "id") if column.field else column.is_wave or is_reverse(column.heading)
    notes.not_read(wording, place, text, *([id] if id != text else []), may_hide_edge=may_hide_edge)


def join(first: Any, second: Any) -> Any:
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
    if not record or record.get("writeSet") or str(record.get("dependsOn") or "-").casefold() not in NO_ENTRIES:
        return None
    if "id" in record:
        untitled = "title" not in record or str(record["title"])[:1].isdigit()  # or titled "12 tasks"
        if untitled and _TOTAL.fullmatch(id_cell):
            return "a total"
        is_marked = id_cell.startswith("'")  # as an export does, for a task with such an id
        return "a heading" if len(record) == 1 and SECTION.match(id_cell) and not is_marked else None
    texts = [value for value in record.values() if isinstance(value, str)]
    if any(map(_TOTAL.fullmatch, texts)):
        return "a total"
    return "a heading" if len(record) == 1 and any(map(SECTION.match, texts)) else None
