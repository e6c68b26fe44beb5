"""CSV, TSV, cells pasted from a spreadsheet, and the sheets of a workbook."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from workgraph import limits
from workgraph.errors import ReadError
from workgraph.formats.reader import SHEET_SUFFIX, Candidate, File
from workgraph.formats.tables.columns import Column, is_evident, read_header
from workgraph.formats.tables.table import Row, read_table
from workgraph.model import Location, Plan

_SEPARATORS = ",;\t|"
_HEADER_ROWS = 30  # titles and notes may stand above the header
_GLANCE = 100_000  # characters
_MARKDOWN_RULE = re.compile(r"-:? *+\| *+:?-")

csv.field_size_limit(max(csv.field_size_limit(), limits.INPUT_BYTES.most))
_reader = partial(csv.reader, skipinitialspace=True)


class _Header(NamedTuple):
    known: int  # how many of its columns name a field
    row: int  # among the filled rows, from 0
    separator: str
    columns: list[Column]


def find(files: Sequence[File]) -> Iterator[Candidate]:
    for file in files:
        header = max(_headers(file), key=lambda header: (header.known, -header.row), default=None)
        if header and (file.alone or is_evident(header.columns)):
            yield Candidate(
                file.name, (file.name,), partial(_read, file, header), doubtful=not is_evident(header.columns)
            )


def _headers(file: File) -> Iterator[_Header]:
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
                if trusted and (columns := read_header([cell.strip() for cell in cells])):
                    yield _Header(sum(bool(column.field) for column in columns), number, separator, columns)


def _is_markup(cells: list[str]) -> bool:
    return cells[0].startswith(("```", "~~~")) or not "".join(cells).strip(">|:- ")


def _read(file: File, header: _Header) -> Plan:
    is_sheet = bool(SHEET_SUFFIX.search(file.name))
    rows = islice(_rows(file, header.separator, is_sheet), header.row + 1, None)
    return read_table(file, "xlsx" if is_sheet else "csv", [(header.columns, (row for row in rows if any(row.cells)))])


def _rows(file: File, separator: str, is_sheet: bool) -> Iterator[Row]:
    """A sheet's row is placed by its number, and a text file's by the line on which it starts."""
    lines = io.StringIO(file.text)
    reader = _reader(chain(lines, ["\n"]), delimiter=separator)
    lines_read = start = 0
    for number, cells in enumerate(reader):
        line = file.first_line + (number if is_sheet else lines_read)
        if reader.line_num > lines_read + 1:
            _refuse_stray_quote(file.text[start : lines.tell()], separator, Location(file.name, line))
        lines_read, start = reader.line_num, lines.tell()
        if any(cells):
            yield Row(line, [cell.strip() for cell in cells])


def _refuse_stray_quote(row: str, separator: str, place: Location) -> None:
    """A quote that is not closed would swallow the rows below it."""
    try:
        next(_reader([row], delimiter=separator, strict=True))
    except csv.Error:
        raise ReadError('A quote (") in this row is not closed. Close it, or write it twice.', *place) from None
