"""Small inputs in each shape that the readers take, and ways to look at the result."""

import io
import zipfile

import openpyxl

from workgraph.formats import read_source
from workgraph.model import Source

NATIVE = "tasks:\n  - {id: a}\n  - {id: b, dependsOn: [a]}\n"
DIAGRAM = "# Project\n\n```mermaid\nflowchart LR\n  ui --> api\n```\n"


def read(text, name="pasted", tag=None):
    return read_source(Source({name: text}, tag))


def edges(plan):
    return {task.id: list(task.depends_on) for task in plan.tasks}


def faults(plan):
    return [(finding.rule, finding.location.line) for finding in plan.findings]


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook(sheets, adjust=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    adjust(book)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
