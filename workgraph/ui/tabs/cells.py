"""A field's value as one piece of text, for a table's cell or a text box, and what a change to it does to the plan."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from workgraph.analysis import Analysis
from workgraph.editing.changes import FIELDS
from workgraph.edits import Edit, Section, SetField, rename
from workgraph.fields import LIST_TYPES, Field
from workgraph.formats.shared.values import BadValue, read_flag, split_list
from workgraph.model import Finding, Plan
from workgraph.ui.analyses import per_analysis

_UNREADABLE = "(unreadable)"
_HINTS = {
    "paths": 'Separate them with commas, or type "none" for an empty list.',
    "usage": "For example: tokens 150000, calls 40.",
    "checks": "One on each line.",
}
_HINTS["artifacts"] = _HINTS["words"] = _HINTS["paths"]


class Fault(NamedTuple):
    """What a box holds that the plan cannot use, and why."""

    entered: Any
    reason: str


def help_for(field: Field) -> str:
    return f"{field.help} {_HINTS.get(field.type, '')}".strip()


def to_cell(field: Field | None, value: Any) -> Any:
    """Text, except that dependencies stay a list to pick from. `value` is as `writing.task_data` gives it."""
    if field and field.type == "ids":
        return list(value or ())
    if isinstance(value, list):
        return _joined(field, value) or "none"
    if isinstance(value, dict):
        return ", ".join(f"{name} {figure}" for name, figure in value.items())
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def to_text(field: Field | None, value: Any) -> str:
    """The same with dependencies as text too."""
    if field and field.type == "ids":
        return _joined(field, value) if value else ""
    return str(to_cell(field, value))


def _joined(field: Field | None, entries: list[str]) -> str:
    on_lines = field and (field.type == "checks" or any(split_list(entry) != [entry] for entry in entries))
    return ("\n" if on_lines else ", ").join(entries)


def fault_in(analysis: Analysis, section: Section, entry: Any, name: str) -> Fault | None:
    """A value that could not be read is not in the model. It must still show in its box, or it could not be cleared."""
    if name not in entry.unreadable:
        return None
    field = f"agents.{name}" if section == "agents" else name
    finding = _by_field(analysis).get((field, entry.id if section == "tasks" else entry.place_of(name)))
    return Fault(finding.value or _UNREADABLE, finding.message) if finding else Fault(_UNREADABLE, "Type it again.")


@per_analysis
def _by_field(analysis: Analysis) -> dict[tuple[str, object], Finding]:
    """The reader's findings, by their field and by their task or else their place."""
    findings = reversed(analysis.plan.findings)
    return {(each.field, each.tasks[0] if each.tasks else each.location): each for each in findings if each.field}


def from_cell(field: Field | None, cell: Any) -> Any:
    """None for an empty cell. What cannot be understood is passed on as typed, and comes back as a finding."""
    if isinstance(cell, list):
        return cell or None
    text = str(cell or "").strip()
    if not text or not field:
        return text or None
    if field.type == "checks" or (field.type in LIST_TYPES and "\n" in text):
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        return lines[0] if len(lines) == 1 else lines
    if field.type in LIST_TYPES:
        return split_list(text)
    if field.type == "usage":
        pairs = [re.fullmatch(r"([A-Za-z ]+?)[\s:=]+(\S+)", part) for part in re.split(r"[,;]\s*(?=[A-Za-z])", text)]
        return {pair[1]: _number(pair[2]) for pair in pairs if pair} if all(pairs) else text
    if field.type == "flag":
        try:
            return read_flag(text)
        except BadValue:
            return text
    return _number(text) if field.type == "count" else text


def _number(text: str) -> int | str:
    return int(text) if re.fullmatch(r"[1-9][0-9]{0,14}|0", text) else text


def edits_for(plan: Plan, section: Section, index: int, name: str, cell: Any) -> Sequence[Edit]:
    value = from_cell(FIELDS[section].get(name), cell)
    if name == "dependsOn" and isinstance(cell, str) and any(task.id == cell.strip() for task in plan.tasks):
        value = [cell.strip()]  # an id may hold a comma, or be "none"
    if name == "id":
        return rename(plan, section, index, value or "")
    return [SetField(section, index, name, value)]
