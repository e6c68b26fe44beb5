"""An XLSX workbook → one CSV text for each sheet, with a row for each of its rows."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Mapping
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from workgraph import limits
from workgraph.errors import ReadError
from workgraph.formats.tables.cells import UNSAVED

_CELL_COST = 8  # bytes charged for each cell of a sheet's rectangle, empty or not: the library holds them all
_FILLED_CELL = re.compile(rb"<(?:\w++:)?c(?=[\s>])([^<>]*+)(?<!/)>(?!</)")
_REFERENCE = re.compile(rb"""\sr\s*=\s*["']\$?([A-Za-z]{1,9})\$?(\d{1,12})""")
_FORMULA_CELL = re.compile(
    rb"<c(?P<attributes>\s[^<>]*+)>\s*+<f\b[^<>]*+>(?:[^<>]*+</f>)?\s*+(?:<v\s*+/?>(?P<value>[^<>]*+)(?:</v>)?\s*+)?</c>"
)
_SHARED_TEXT = re.compile(rb"""\st=["']s["'][^<>]{0,300}+>\s*+<(?:\w++:)?v>(\d{1,12})""")


def sheets(data: bytes, members: Mapping[str, bytes], budget: limits.Budget) -> dict[str, str]:
    """`members` are the workbook's unpacked parts. Hidden sheets come last."""
    marked = _with_unsaved_formulas_marked(members)
    _refuse_oversize(marked)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data if marked == members else _zipped(marked)))
        grids = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        grids.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        return {grid.name: _csv(book.get_sheet_by_name(grid.name, load_merged_cells=True), budget) for grid in grids}
    except CalamineError as error:
        raise ReadError(f"This workbook is damaged ({error}). Save it again.") from None


def _with_unsaved_formulas_marked(members: Mapping[str, bytes]) -> dict[str, bytes]:
    """A program that writes formulas cannot work them out. It saves no value, or 0 and a request to recalculate."""
    is_stale = re.search(rb"""fullCalcOnLoad=["'](?:1|true)""", members["xl/workbook.xml"])

    def mark(cell: re.Match[bytes]) -> bytes:
        is_empty_text = cell["value"] == b"" and re.search(rb"""\st=["']str""", cell["attributes"])
        if is_empty_text or (cell["value"] and not (is_stale and cell["value"] == b"0")):
            return cell[0]
        attributes = re.sub(rb"""\st=["']\w*["']""", b"", cell["attributes"])
        return b'<c%s t="str"><v>%s</v></c>' % (attributes, UNSAVED.encode())

    return {name: _FORMULA_CELL.sub(mark, xml) if b"sheetData" in xml else xml for name, xml in members.items()}


def _zipped(members: Mapping[str, bytes]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def _refuse_oversize(members: Mapping[str, bytes]) -> None:
    """One far-off cell, or one long text used in many cells, makes a small file vast once it is loaded."""
    shared = b"".join(xml for name, xml in members.items() if name.lower().endswith("sharedstrings.xml"))
    lengths = list(map(len, re.split(rb"<(?:\w++:)?si\b", shared)))[1:]
    loaded = 0
    for xml in members.values():
        if b"sheetData" in xml:
            loaded += _CELL_COST * _area(xml)
            loaded += sum(lengths[index] for index in map(int, _SHARED_TEXT.findall(xml)) if index < len(lengths))
            limits.INPUT_BYTES.enforce(loaded)


def _area(xml: bytes) -> int:
    cells = _FILLED_CELL.findall(xml)
    references = _REFERENCE.findall(b"".join(cells))
    last = max({letters.upper() for letters, _ in references}, key=lambda letters: (len(letters), letters), default=b"")
    width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(last)))
    height = max((int(row) for _, row in references), default=0)
    if len(references) < len(cells):  # a cell without a reference follows the one before it
        rows = re.split(rb"<(?:\w++:)?row\b", xml)
        width += max(len(re.findall(rb"<(?:\w++:)?c\b", row)) for row in rows)
        height += len(rows) + max(map(int, re.findall(rb"""row\s[^<>]{0,300}?r=["'](\d{1,12})""", xml)), default=0)
    return width * height


def _csv(sheet: Any, budget: limits.Budget) -> str:
    grid = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[cell if type(cell) is str else _text(cell) for cell in row] for row in grid]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:  # a cell merged down several rows speaks for each
        for row in rows[top + 1 : bottom + 1] if top < len(rows) and column < len(rows[top]) else ():
            row[column] = rows[top][column]
            budget.spend(_CELL_COST + len(row[column]))
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _text(cell: Any) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, float):
        return f"{cell:.15g}"  # the digits that a spreadsheet shows
    if isinstance(cell, datetime.timedelta):
        return f"{cell.total_seconds() / 60:.15g}m"
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
