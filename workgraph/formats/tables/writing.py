"""A Plan → an XLSX workbook that reads back as the same plan."""

import io

import xlsxwriter  # type: ignore[import-untyped]

from workgraph.errors import ReadError
from workgraph.formats.native.writing import plan_rows
from workgraph.model import Plan
from workgraph.wording import quote

_LONGEST_CELL = 32_767  # characters; XlsxWriter would cut a longer text short
_WIDEST_COLUMN = 60


def to_xlsx(plan: Plan) -> bytes:
    """Every cell is text, so that `1.10` stays as it is and nothing runs as a formula. Raises ReadError."""
    header, *rows = plan_rows(plan)
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Tasks")
        as_text, bold = book.add_format({"num_format": "@", "valign": "top"}), book.add_format({"bold": True})
        sheet.freeze_panes(1, 1)
        for place, heading in enumerate(header):
            width = max(len(row[place]) for row in (header, *rows))
            if width > _LONGEST_CELL:
                raise ReadError(f"A value of {quote(heading)} is too long for a workbook. Export CSV, YAML or JSON.")
            sheet.set_column(place, place, min(width + 2, _WIDEST_COLUMN), as_text)
            sheet.write_string(0, place, heading, bold)
            for number, row in enumerate(rows, 1):
                if row[place]:
                    sheet.write_string(number, place, row[place])
    return data.getvalue()
