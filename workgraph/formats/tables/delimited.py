"""CSV, TSV, cells pasted from a spreadsheet, and the sheets of a workbook."""

import csv
import io
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from workgraph import limits
from workgraph.errors import LimitError, ReadError
from workgraph.formats.reader import SHEET_SUFFIX, Candidate, File
from workgraph.formats.tables.headings import Column, is_evident, read_header
from workgraph.formats.tables.joining import Group, groups_of
from workgraph.formats.tables.rows import MOST_OTHER_ROWS, SECTION, Row, Table, table_under
from workgraph.formats.tables.table import read_tables
from workgraph.lazy import regex
from workgraph.model import Location, Plan

_SEPARATORS = ",;\t|"
_HEADER_ROWS = 30  # titles and notes may stand above the header
_GLANCE = 100_000  # characters
_MARKDOWN_RULE = regex(r"-:? *+\| *+:?-")

csv.field_size_limit(max(csv.field_size_limit(), limits.INPUT_BYTES.most))
_reader = partial(csv.reader, skipinitialspace=True)


class _Header(NamedTuple):
    known: int  # how many of its columns name a field
    row: int  # among the filled rows, from 0
    separator: str
    columns: list[Column]
    is_regular: bool  # the next row has as many cells


def find(files: Sequence[File]) -> Iterator[Candidate]:
    taken = set()
    for group in groups(files):
        names = tuple(dict.fromkeys(table.file.name for table in group.tables))
        part = f"line {group.tables[0].header.line}" if names[0] in taken else None
        taken.add(names[0])
        yield Candidate(names[0], names, partial(_read, group), part, doubtful=not group.is_evident)


def groups(files: Sequence[File]) -> list[Group]:
    """The sheets of a workbook, and the files of a folder, may be tables of one plan."""
    return groups_of([table for file in files for table in _tables(file, has_company=len(files) > 1)])


def _tables(file: File, has_company: bool) -> Iterator[Table]:
    """A second header starts another table."""
    header = _first_header(file, has_company)
    if not header:
        return
    rows = islice(_rows(file, header.separator), header.row, None)
    body: list[Row] = []
    is_annex = read_header([column.heading for column in header.columns]) is None
    table = Table(file, Row(file.first_line, []), header.columns, body, header.separator, is_annex)
    try:
        table.header = next(rows)
        for number, row in enumerate(row for row in rows if any(row.cells)):
            limits.WORKERS.enforce(number - MOST_OTHER_ROWS, file.name)
            has_title = _is_title(body)
            may_be_header = row.after_gap or has_title or table.id_column.heading in row.cells[:2]
            if may_be_header and row.cells != table.header.cells and (below := _next_table(table, row)):
                title = body.pop() if has_title else None
                yield table
                table, body = below, [title] if title and SECTION.match(title.cells[0]) else []
                table.body = body
            else:
                body.append(row)
    except LimitError:
        raise
    except ReadError as error:
        table.damage = error
    yield table


def _first_header(file: File, has_company: bool) -> _Header | None:
    """The row that names the most fields, unless another table stands above it."""
    best = max(_headers(file), key=lambda header: (header.known, -header.row), default=None)
    if not best:
        return next(_headers(file, annex=True), None) if has_company and file.alone else None
    if not (file.alone or is_evident(best.columns)):
        return None
    above = (each for each in _headers(file, annex=True) if each.separator == best.separator and each.is_regular)
    first = next(above, best) if best.row > 1 else best
    return first if first.row < best.row - 1 and _is_telling(first.columns) else best


def _is_telling(columns: list[Column]) -> bool:
    """Whether a row that stands among others is a header beyond doubt."""
    return columns[0].key == "id" or sum(bool(column.field or column.is_wave) for column in columns) > 1


def _is_title(rows: list[Row]) -> bool:
    """Whether the last of them could be the title of a table below, which a lone id such as T9 could not."""
    if len(rows) < 2 or not rows[-1].after_gap:
        return False
    title, *others = rows[-1].cells
    return not any(others) and (" " in title or title.isalpha())


def _next_table(above: Table, row: Row) -> Table | None:
    table = table_under(row, above.file, above.separator)
    return table if table and len(table.columns) > 1 and _is_telling(table.columns) else None


def _headers(file: File, annex: bool = False) -> Iterator[_Header]:
    start = file.text[:_GLANCE]
    markdown = "```" in start or "~~~" in start or _MARKDOWN_RULE.search(start)
    for separator in _SEPARATORS:
        if separator in start or separator == ",":
            rows = list(islice(filter(any, _reader(io.StringIO(start), delimiter=separator)), _HEADER_ROWS))
            for number, cells in enumerate(rows):
                below = rows[number + 1 : number + 2]
                if markdown and any(_is_markup(row) for row in rows[: number + 1 + (separator == "|")]):
                    break
                # A sentence can look like a header. In a table, the next row has as many cells.
                regular = len(cells) > 1 and all(len(row) == len(cells) for row in below)
                trusted = regular or (file.alone and not markdown and (len(cells) > 1 or number == 0))
                if trusted and (columns := read_header([cell.strip() for cell in cells], annex)):
                    yield _Header(sum(bool(column.field) for column in columns), number, separator, columns, regular)


def _is_markup(cells: list[str]) -> bool:
    return cells[0].startswith(("```", "~~~")) or not "".join(cells).strip(">|:- ")


def _read(group: Group) -> Plan:
    for table in group.tables:
        if table.damage:
            raise table.damage
    return read_tables(group, "xlsx" if SHEET_SUFFIX.search(group.tables[0].file.name) else "csv")


def _rows(file: File, separator: str) -> Iterator[Row]:
    """A sheet's row is placed by its number, and a text file's by the line on which it starts."""
    is_sheet = SHEET_SUFFIX.search(file.name)
    lines = io.StringIO(file.text)
    reader = _reader(chain(lines, ["\n"]), delimiter=separator)
    lines_read = start = 0
    after_gap = False
    for number, cells in enumerate(reader):
        line, end = file.first_line + (number if is_sheet else lines_read), lines.tell()
        if reader.line_num > lines_read + 1:
            _refuse_stray_quote(file.text[start:end], separator, Location(file.name, line))
        if any(cells):
            yield Row(line, [cell.strip() for cell in cells], (start, end), after_gap=after_gap)
        lines_read, start, after_gap = reader.line_num, end, not any(cells)


def _refuse_stray_quote(row: str, separator: str, place: Location) -> None:
    """A quote that is not closed would swallow the rows below it."""
    try:
        next(_reader([row], delimiter=separator, strict=True))
    except csv.Error:
        raise ReadError('A quote (") in this row is not closed. Close it, or write it twice.', *place) from None
