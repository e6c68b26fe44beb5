"""A field's value as one piece of text, for a table's cell or a text box, and what a change to it does to the plan."""

import re
from collections.abc import Sequence
from typing import Any

from workgraph.editing.changes import FIELDS
from workgraph.edits import Edit, Section, SetField, rename
from workgraph.fields import LIST_TYPES, Field
from workgraph.formats.shared.values import BadValue, read_flag, split_list
from workgraph.model import Plan

_HINTS = {
    "paths": 'Separate them with commas, or type "none" for an empty list.',
    "usage": "For example: tokens 150000, calls 40.",
    "checks": "One on each line.",
}
_HINTS["artifacts"] = _HINTS["words"] = _HINTS["paths"]


def help_for(field: Field) -> str:
    return f"{field.help} {_HINTS.get(field.type, '')}".strip()


def to_cell(field: Field | None, value: Any) -> Any:
    """Text, except that dependencies stay a list to pick from. `value` is as `writing.task_data` gives it."""
    if field and field.type == "ids":
        return list(value or ())
    if isinstance(value, list):
        on_lines = field and (field.type == "checks" or any(split_list(entry) != [entry] for entry in value))
        return ("\n" if on_lines else ", ").join(value) or "none"
    if isinstance(value, dict):
        return ", ".join(f"{name} {figure}" for name, figure in value.items())
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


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
    if name == "id":
        return rename(plan, section, index, value or "")
    return [SetField(section, index, name, value)]
