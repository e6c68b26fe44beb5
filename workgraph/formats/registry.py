"""Every format, in one list. A new one is a module, as `reader.py` describes it, and a line here."""

import re
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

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


def _tool(name: str, label: str, sign: Sign, **more: Any) -> Format:
    return Format(name, label, f"tools.{name}", sign, writer=name, **more)


def _outline(name: str, label: str, sign: Sign, **more: Any) -> Format:
    def in_text(file: File) -> bool:
        return file.syntax != "json" and sign(file)

    return Format(name, label, f"outlines.{name}", in_text, writer="outlines", **more)


def _holds(*words: str) -> Sign:
    """`rfind` goes through a long text twice as fast as `in` does."""
    return lambda file: any(file.text.rfind(word) >= 0 for word in words)


def _in_json(*words: str) -> Sign:
    holds = _holds(*words)
    return lambda file: file.syntax == "json" and holds(file)


def _matches(pattern: str) -> Sign:
    return lambda file: re.search(pattern, file.text) is not None


def _in_front_matter(*words: str) -> Sign:
    return lambda file: any(map(file.front_matter.__contains__, words))


def _is_sheet(file: File) -> bool:
    return SHEET_SUFFIX.search(file.name) is not None


def _may_be_gsd(file: File) -> bool:
    return _GSD_KEYS(file) or "<objective>" in file.text or file.name.endswith("-PLAN.md")


def _may_be_outline(file: File) -> bool:
    is_called_so = file.alone or re.search(r"(?i)plan|tasks|todo|roadmap|breakdown", file.name + file.text[:100])
    if file.syntax == "json":
        return False
    return bool(is_called_so and re.search(r"(?m)^ *+(?:\d++[.)]|[-*+#T].{0,30}?(?:\d|Task [A-Z]| [A-Z]:))", file.text))


_TASK_MASTER_KEYS = _in_json('"subtasks"', '"testStrategy"', '"details"', '"master"', '"metadata"', '"currentTag"')
_GSD_KEYS = _in_front_matter("wave", "depends", "modified")
_NUMBERED_BOX = _matches(r"\]\\?\*? [*_]*(?:Task )?\d")

_TASK_MASTER_FILES = {".taskmaster/tasks/tasks.json": [".taskmaster/state.json"]}
_BACKLOG_FILES = {"backlog/tasks": ["backlog.config.yml", "backlog/config.yml", "backlog/completed/*.md"]}
_KITTY_FILES = dict.fromkeys(["tasks", "tasks.md", "wps.yaml"], ("tasks/**/WP*.md", "wps.yaml", "status.events.jsonl"))
_BMAD_FILES = {"planning-artifacts/epics.md": ["*/sprint-status.yaml"], "epics.md": ["sprint-status.yaml"]}

# The order does not matter.
FORMATS = [
    Format("yaml", "YAML", "native.reading", lambda file: file.syntax == "yaml", Sureness.DATA),
    Format("json", "JSON", "native.reading", lambda file: file.syntax == "json", Sureness.DATA),
    Format("csv", "CSV", "tables.delimited", lambda file: not _is_sheet(file), Sureness.CELLS, writer="tables"),
    Format("xlsx", "Excel workbook", "tables.delimited", _is_sheet, Sureness.CELLS),
    Format("markdown", "Markdown", "tables.markdown", _holds("|"), Sureness.IN_PROSE, writer="tables"),
    _tool("mermaid", "Mermaid", _holds("graph", "flowchart"), sureness=Sureness.DIAGRAM),
    _tool("taskmaster", "Task Master", _TASK_MASTER_KEYS, beside=_TASK_MASTER_FILES),
    _tool("beads", "Beads", _holds('"issue_type"', '"depends_on_id"', '"priority"')),
    _tool("gsd", "GSD", _may_be_gsd, spans_files=True),
    _tool("ccpm", "CCPM", _in_front_matter("depends", "parallel", "conflicts", "github:"), spans_files=True),
    _tool("backlogmd", "Backlog.md", _in_front_matter("status"), spans_files=True, beside=_BACKLOG_FILES),
    _tool("speckitty", "Spec Kitty", _holds("work_package"), spans_files=True, beside=_KITTY_FILES),
    _tool("cursor", "Cursor", _in_front_matter("todos:")),
    _tool("ralph", "Ralph", _in_json('"userStories"', '"user_stories"', '"stories"')),
    _tool("claude", "Claude Code", _holds('"subject"'), spans_files=True),
    _tool("crewai", "CrewAI", _holds("expected_output")),
    Format("github", "GitHub issues", "tools.github", _holds('"number"', "/issues/")),
    _outline("speckit", "Spec Kit", _matches(r"T(?:ASK)?-?\d|\[[ xX]\] "), sureness=Sureness.LIST),
    _outline("kiro", "Kiro", _NUMBERED_BOX),
    _outline("openspec", "OpenSpec", _holds("] ")),
    _outline("superpowers", "Superpowers", _holds("# Task ")),
    _outline("bmad", "BMAD", _holds("# Story "), spans_files=True, beside=_BMAD_FILES),
    Format("outline", "Outline", "outlines.plain", _may_be_outline, Sureness.OUTLINE, writer="outlines"),
]


def readable() -> dict[str, str]:
    """The label of each format that can be read, by its name."""
    return {format.name: format.label for format in FORMATS}


FORMAT_NAMES = readable() | {"python": "Python data"}
