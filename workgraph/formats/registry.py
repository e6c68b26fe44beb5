"""Every format, in one list. A new one is a module, as `reader.py` describes it, and a line here."""

import re
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from workgraph.formats.reader import SHEET_SUFFIX, File, Sureness

Sign = Callable[[File], bool]


class Format(NamedTuple):
    name: str  # in `--from`, the JSON report and `Plan.format`
    label: str  # for people
    module: str  # within `workgraph.formats`
    sign: Sign  # cheap; unless it is true of some file, the module is not even imported
    sureness: Sureness = Sureness.TOOL  # of what the module finds, at best
    spans_files: bool = False  # if so, the module also sees the files that lack the sign
    writer: str | None = None  # the module in `workgraph.editing.writers` that saves changes in the tool's own files

    def load(self) -> ModuleType:
        return import_module(f"workgraph.formats.{self.module}")


def _holds(*words: str) -> Sign:
    return lambda file: any(word in file.text for word in words)


def _matches(pattern: str) -> Sign:
    return lambda file: re.search(pattern, file.text) is not None


def _has_front_matter(file: File) -> bool:
    return file.has_front_matter


def _is_sheet(file: File) -> bool:
    return SHEET_SUFFIX.search(file.name) is not None


_TASK_MASTER_KEYS = _holds('"subtasks"', '"testStrategy"', '"details"', '"master"', '"metadata"')

# The order does not matter. A format that has several modules has a line for each.
FORMATS = [
    Format("yaml", "YAML", "native.reading", lambda file: file.syntax == "yaml", Sureness.DATA),
    Format("json", "JSON", "native.reading", lambda file: file.syntax == "json", Sureness.DATA),
    Format("csv", "CSV", "tables.delimited", lambda file: not _is_sheet(file), Sureness.CELLS),
    Format("xlsx", "Excel workbook", "tables.delimited", _is_sheet, Sureness.CELLS),
    Format("markdown", "Markdown", "tables.markdown", _holds("|"), Sureness.IN_PROSE),
    Format("mermaid", "Mermaid", "tools.mermaid", _holds("graph", "flowchart"), Sureness.DIAGRAM),
    Format("taskmaster", "Task Master", "tools.taskmaster", _TASK_MASTER_KEYS),
    Format("beads", "Beads", "tools.beads", _holds('"issue_type"', '"depends_on_id"', '"priority"')),
    Format(
        "gsd", "GSD", "tools.gsd", lambda file: file.has_front_matter or "<objective>" in file.text, spans_files=True
    ),
    Format("ccpm", "CCPM", "tools.ccpm", _has_front_matter, spans_files=True),
    Format("backlogmd", "Backlog.md", "tools.backlogmd", _has_front_matter, spans_files=True),
    Format("crewai", "CrewAI", "tools.crewai", _holds("expected_output")),
    Format("speckit", "Spec Kit", "tools.speckit.reading", _matches(r"\[[ xX]\].{0,30}?T(?:ASK)?-?\d"), Sureness.LIST),
    Format("speckit", "Spec Kit", "tools.speckit.reading", _matches(r"T(?:ASK)?-?\d"), Sureness.LOOSE_LIST),
    Format("speckit", "Spec Kit", "tools.speckit.checklist", _matches(r"\[[ xX]\] "), Sureness.DOUBTFUL),
]


def readable() -> dict[str, str]:
    """The label of each format that can be read, by its name."""
    return {format.name: format.label for format in FORMATS}


FORMAT_NAMES = readable() | {"python": "Python data"}
