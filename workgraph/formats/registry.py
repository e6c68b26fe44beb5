"""Every format, in one list. A new one is a module, as `reader.py` describes it, and a line here."""

import re
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from workgraph.formats.reader import SHEET_SUFFIX, File, Sureness
from workgraph.model import NOTHING

Sign = Callable[[File], bool]


class Format(NamedTuple):
    name: str  # in `--from`, the JSON report and `Plan.format`
    label: str  # for people
    module: str  # within `workgraph.formats`
    sign: Sign  # cheap; unless it is true of some file, the module is not even imported
    sureness: Sureness = Sureness.TOOL  # of what the module finds, at best
    spans_files: bool = False  # if so, the module also sees the files that lack the sign
    writer: str | None = None  # the module in `workgraph.editing.writers` that saves changes in the tool's own files
    # Where the user names a path that ends in a key, these globs bring along the files that complete its plan.
    beside: Mapping[str, Sequence[str]] = NOTHING

    def load(self) -> ModuleType:
        return import_module(f"workgraph.formats.{self.module}")


def _holds(*words: str) -> Sign:
    return lambda file: any(word in file.text for word in words)


def _matches(pattern: str) -> Sign:
    return lambda file: re.search(pattern, file.text) is not None


def _in_front_matter(*words: str) -> Sign:
    return lambda file: any(word in file.front_matter for word in words)


def _is_sheet(file: File) -> bool:
    return SHEET_SUFFIX.search(file.name) is not None


def _may_be_outline(file: File) -> bool:
    is_called_so = file.alone or re.search(r"(?i)plan|tasks|todo|roadmap|breakdown", file.name + file.text[:100])
    return bool(is_called_so and re.search(r"(?m)^ *+(?:\d++[.)]|[-*+#T].{0,30}?(?:\d|Task [A-Z]))", file.text))


_TASK_MASTER_KEYS = _holds('"subtasks"', '"testStrategy"', '"details"', '"master"', '"metadata"', '"currentTag"')
_GSD_KEYS = _in_front_matter("wave", "depends", "modified")
_STATUS_KEY = _in_front_matter("status")
_CCPM_KEYS = _in_front_matter("depends", "parallel", "conflicts", "github:")
_BOX_OR_ID = _matches(r"T(?:ASK)?-?\d|\[[ xX]\] ")
_NUMBERED_BOX = _matches(r"\]\\?\*? [*_]*(?:Task )?\d")

_TASK_MASTER_FILES = {".taskmaster/tasks/tasks.json": [".taskmaster/state.json"]}
_BACKLOG_FILES = {"backlog/tasks": ["backlog.config.yml", "backlog/config.yml", "backlog/completed/*.md"]}
_KITTY_FILES = dict.fromkeys(["tasks", "tasks.md", "wps.yaml"], ("tasks/**/WP*.md", "status.events.jsonl"))
_BMAD_FILES = {"planning-artifacts/epics.md": ["*/sprint-status.yaml"], "epics.md": ["sprint-status.yaml"]}

# The order does not matter.
FORMATS = [
    Format("yaml", "YAML", "native.reading", lambda file: file.syntax == "yaml", Sureness.DATA),
    Format("json", "JSON", "native.reading", lambda file: file.syntax == "json", Sureness.DATA),
    Format("csv", "CSV", "tables.delimited", lambda file: not _is_sheet(file), Sureness.CELLS),
    Format("xlsx", "Excel workbook", "tables.delimited", _is_sheet, Sureness.CELLS),
    Format("markdown", "Markdown", "tables.markdown", _holds("|"), Sureness.IN_PROSE),
    Format("mermaid", "Mermaid", "tools.mermaid", _holds("graph", "flowchart"), Sureness.DIAGRAM),
    Format("taskmaster", "Task Master", "tools.taskmaster", _TASK_MASTER_KEYS, beside=_TASK_MASTER_FILES),
    Format("beads", "Beads", "tools.beads", _holds('"issue_type"', '"depends_on_id"', '"priority"')),
    Format("gsd", "GSD", "tools.gsd", lambda file: _GSD_KEYS(file) or "<objective>" in file.text, spans_files=True),
    Format("ccpm", "CCPM", "tools.ccpm", _CCPM_KEYS, spans_files=True),
    Format("backlogmd", "Backlog.md", "tools.backlogmd", _STATUS_KEY, spans_files=True, beside=_BACKLOG_FILES),
    Format("speckitty", "Spec Kitty", "tools.speckitty", _holds("work_package"), spans_files=True, beside=_KITTY_FILES),
    Format("cursor", "Cursor", "tools.cursor", _in_front_matter("todos:")),
    Format("ralph", "Ralph", "tools.ralph", _holds('"userStories"', '"user_stories"', '"stories"')),
    Format("claude", "Claude Code", "tools.claude", _holds('"subject"'), spans_files=True),
    Format("github", "GitHub issues", "tools.github", _holds('"number"', "/issues/")),
    Format("crewai", "CrewAI", "tools.crewai", _holds("expected_output")),
    Format("speckit", "Spec Kit", "outlines.speckit", _BOX_OR_ID, Sureness.LIST, writer="outlines"),
    Format("kiro", "Kiro", "outlines.kiro", _NUMBERED_BOX, writer="outlines"),
    Format("openspec", "OpenSpec", "outlines.openspec", _NUMBERED_BOX, writer="outlines"),
    Format("superpowers", "Superpowers", "outlines.superpowers", _holds("# Task "), writer="outlines"),
    Format(
        "bmad", "BMAD", "outlines.bmad", _holds("# Story "), spans_files=True, beside=_BMAD_FILES, writer="outlines"
    ),
    Format("outline", "Outline", "outlines.plain", _may_be_outline, Sureness.OUTLINE, writer="outlines"),
]


def readable() -> dict[str, str]:
    """The label of each format that can be read, by its name."""
    return {format.name: format.label for format in FORMATS}


FORMAT_NAMES = readable() | {"python": "Python data"}
