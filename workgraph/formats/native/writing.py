"""A Plan → YAML, JSON or CSV that reads back as the same plan."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from workgraph.errors import ReadError
from workgraph.fields import AGENT_FIELDS, LIST_TYPES, PLAN_FIELDS, TASK_FIELDS, USAGE_FIELDS, Field, plain_key
from workgraph.formats.native import carried
from workgraph.formats.native.records import build_plan
from workgraph.formats.native.reverse import is_reverse
from workgraph.formats.shared.keys import SPELLINGS, layout
from workgraph.formats.shared.values import split_list, state_named, tidy
from workgraph.formats.syntax.document import Bare
from workgraph.formats.tables import cells, headings
from workgraph.lazy import regex
from workgraph.model import DEFAULTS, Agent, Duration, Plan, Task, Usage
from workgraph.rules.reading import NOT_READ

_WIDTH = 100
_OWN_KEYS_ARE_CHECKED = ("yaml", "json", "csv", "xlsx", "markdown", "python")  # by the readers of these formats
_NUMBER = regex(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_WHOLE_NUMBER = regex(r"0|[1-9][0-9]{0,14}")
# Safe without quotes in a block and inside brackets alike.
_PLAIN = regex(r"(?:[\w/(]|\.[\w/])[\w ./()*+=@&'|<>~$%!;-]*+(?<! )")
# What some YAML parser would take for a boolean, a null, a number or a date.
_NOT_TEXT = regex(
    r"y|n|yes|no|on|off|true|false|null|\.inf|\.nan|[\d_.]+(?:e[-+]?\d+)?|0[xob][\da-f_]+|\d{4}-\d\d?-\d\d?",
    re.IGNORECASE,
)
# In a cell. XlsxWriter takes text in <r> for markup, and a workbook spells other characters as _x000D_.
_GARBLED = regex(r"[\0-\x08\x0b-\x1f\ufffe\uffff]|^<r>|_x[\dA-Fa-f]{4}_")
_UNPRINTABLE = regex("[\x7f-\xa0\u2028\u2029\ufeff\ufffe\uffff]")


def task_data(task: Task) -> dict[str, Any]:
    """Field name → plain value, without defaults, and then the user's own fields."""
    return _data(task, "task", TASK_FIELDS)


def agent_data(agent: Agent) -> dict[str, Any]:
    return _data(agent, "agent", AGENT_FIELDS)


def settings_data(plan: Plan) -> dict[str, Any]:
    return {key: value for key, value in _data(plan, "plan", PLAN_FIELDS).items() if key != "tasks"}


def _data(owner: Task | Agent | Plan, noun: str, fields: tuple[Field, ...]) -> dict[str, Any]:
    values = ((field, _value(owner, field)) for field in fields)
    data = {field.name: _plain_value(value) for field, value in values if value != DEFAULTS[field.attribute]}
    for key in owner.own_fields or ():
        if field := SPELLINGS[noun].get(plain_key(str(key))):
            data.setdefault(field.name, None)  # or the user's `name` would read back as the title
    return data | {str(key): value for key, value in (owner.own_fields or {}).items()}


def _value(owner: Task | Agent | Plan, field: Field) -> Any:
    if field.type == "status" and isinstance(owner, Task) and owner.status == "pending" and owner.hold:
        # Another tool may have a word of its own for it, which would not read back.
        return owner.hold if state_named(owner.hold) == ("pending", owner.hold) else "on hold"
    return getattr(owner, field.attribute)


def _plain_value(value: Any) -> Any:
    if isinstance(value, Duration):
        return Bare(value.text) if _NUMBER.fullmatch(value.text) else value.text
    if isinstance(value, Usage):
        figures = ((field.name, figure) for field, figure in zip(USAGE_FIELDS, value, strict=True))
        return {name: int(figure) if figure % 1 == 0 else figure for name, figure in figures if figure is not None}
    return list(value) if isinstance(value, tuple) else value


def refuse_if_unread(plan: Plan) -> None:
    """Raises ReadError if something of the plan could not be read: an export would look clean, and be wrong."""
    for finding in plan.findings:
        if finding.severity == "error":
            raise ReadError(f"Mend this first, or the export would lose it. {finding.message}", *finding.location)


def _plan_data(plan: Plan) -> dict[str, Any]:
    refuse_if_unread(plan)
    data = settings_data(plan)
    if plan.agents:
        data["agents"] = list(map(agent_data, plan.agents))
    data["tasks"] = [task_data(_without_clashes(task, plan)) for task in plan.tasks]
    if doubts := NOT_READ.among(plan.findings):
        raised_again = {finding.message for finding in build_plan(data).findings}
        if lost := [finding for finding in doubts if finding.message not in raised_again]:
            data = {carried.KEY: carried.carried_data(lost)} | data
    return data


def _without_clashes(task: Task, plan: Plan) -> Task:
    """Another tool's own field may have a name that means something to workgraph, as `files` and `blocks` do."""
    if not task.own_fields or plan.format in _OWN_KEYS_ARE_CHECKED:
        return task
    return replace(task, own_fields={_own_name(str(key)): value for key, value in task.own_fields.items()})


@lru_cache(maxsize=1024)
def _own_name(key: str) -> str:
    found = layout("task", (key,))
    return f"original {key}" if found.fields or found.misspelt or is_reverse(key) else key


def yaml_scalar(text: str) -> str:
    """The text as YAML, in quotes only where it needs them. Safe in a block and inside brackets.

    A whole number gets none, as in a plan whose ids are numbers: workgraph reads it as text all the same.
    """
    return str(text) if _WHOLE_NUMBER.fullmatch(text) else _yaml_text(text)


def _yaml_text(text: str) -> str:
    """The same, for any reader of YAML."""
    is_plain = _PLAIN.fullmatch(text) and not _NOT_TEXT.fullmatch(text) and tidy(text) == text
    return str(text) if is_plain else quoted(text)


def quoted(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda character: f"\\u{ord(character[0]):04x}", quoted)


def inline_value(value: Any, text_as: Callable[[str], str]) -> str:
    """A value on one line, in the syntax that JSON and YAML share."""
    pieces: list[str] = []
    pending: list[tuple[str, Any]] = [("", value)]  # punctuation, and the value that follows it
    while pending:
        before, value = pending.pop()
        pieces.append(before)
        if isinstance(value, str):
            pieces.append(value if isinstance(value, Bare) and _NUMBER.fullmatch(value) else text_as(value))
        elif isinstance(value, Mapping | list | tuple):
            if isinstance(value, Mapping):
                brackets, entries = "{}", [(f"{text_as(str(key))}: ", entry) for key, entry in value.items()]
            else:
                brackets, entries = "[]", [("", entry) for entry in value]
            pieces.append(brackets[0])
            pending.append((brackets[1], ...))
            pending += reversed([(", " * bool(at) + key, entry) for at, (key, entry) in enumerate(entries)])
        elif value is not ...:
            pieces.append(json.dumps(value) if isinstance(value, int | float | None) else text_as(str(value)))
    return "".join(pieces)


def to_yaml(plan: Plan) -> str:
    lines = []
    for key, value in _plan_data(plan).items():
        if key in ("agents", "tasks") and value:
            lines.append(f"{key}:")
            for entry in value:
                fields = [line for pair in entry.items() for line in _yaml_field(*pair)]
                lines += [f"  - {fields[0]}", *(f"    {line}" if line else "" for line in fields[1:])]
        else:
            lines += _yaml_field(key, value)
    return "\n".join(lines) + "\n"


def _yaml_field(key: str, value: Any) -> Iterator[str]:
    line = f"{_yaml_text(key)}: {inline_value(value, _yaml_text)}"
    if len(line) > _WIDTH and isinstance(value, list) and value:
        yield f"{_yaml_text(key)}:"
        yield from (f"  - {inline_value(entry, _yaml_text)}" for entry in value)
    elif isinstance(value, str) and _fits_a_literal_block(value):
        yield f"{_yaml_text(key)}: |-"
        yield from (line and f"  {line}" for line in value.split("\n"))
    else:
        yield line


def _fits_a_literal_block(text: str) -> bool:
    """Whether it has several lines, and comes back the same from `|-`."""
    return "\n" in text and text == tidy(text).strip() and text.replace("\n", "").isprintable()


def to_json(plan: Plan) -> str:
    return _json_object(_plan_data(plan), "") + "\n"


def _json_object(data: Mapping[str, Any], indent: str) -> str:
    """A line for each field of the plan, and for each field of its tasks and agents."""
    lines = []
    for key, value in data.items():
        if not indent and key in ("agents", "tasks") and value:
            text = "[\n    " + ",\n    ".join(_json_object(entry, "    ") for entry in value) + "\n  ]"
        else:
            text = inline_value(value, quoted)
        lines.append(f"{indent}  {quoted(key)}: {text}")
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def to_csv(plan: Plan) -> str:
    """For programs. A spreadsheet needs a byte-order mark as well, which the encoding `utf-8-sig` gives it."""
    text = io.StringIO()
    csv.writer(text).writerows(plan_rows(plan))
    return text.getvalue()


def plan_rows(plan: Plan) -> list[list[str]]:
    """A header, and a row for each task. What belongs to the whole plan is JSON in the first `planSettings` cell."""
    settings = _plan_data(plan)
    ids = {task.id for task in plan.tasks}
    rows = [task_cells(data, ids) for data in settings.pop("tasks")]
    if settings:
        rows = rows or [{}]
        rows[0][headings.PLAN_SETTINGS.name] = inline_value(settings, quoted)
    used = dict.fromkeys(["id", "dependsOn", *(heading for row in rows for heading in row)])
    if "description" in used:
        used["title"] = None  # or the descriptions would read back as titles
    first = [field.name for field in (*TASK_FIELDS, *USAGE_FIELDS) if field.name in used]
    last = [field.name for field in (headings.OWN_FIELDS, headings.PLAN_SETTINGS) if field.name in used]
    header = [*first, *(name for name in used if name not in first + last), *last]
    return [header, *([row.get(heading, "") for heading in header] for row in rows)]


_TASK_FIELD = {field.name: field for field in TASK_FIELDS}


def task_cells(data: Mapping[str, Any], ids: set[str]) -> dict[str, str]:
    """Whatever would not come back the same from a column goes, as JSON, in the `ownFields` cell."""
    row: dict[str, str] = {}
    rest = {}
    for key, value in data.items():
        field = _TASK_FIELD.get(key)
        if field and value is not None and field.type == "usage":
            row |= {name: str(figure) for name, figure in value.items()}
        elif field and value is not None and field.type in LIST_TYPES:
            row[key] = _list_cell(field, value, ids)
        elif field and isinstance(value, int | float):
            row[key] = json.dumps(value)
        elif _survives(value) and (field or _is_own_heading(key)):
            row[key] = cells.marked(value, is_id=key == "id")
        else:
            rest[key] = value
    return row | ({headings.OWN_FIELDS.name: inline_value(rest, quoted)} if rest else {})


@lru_cache(maxsize=1024)
def _is_own_heading(key: str) -> bool:
    return _survives(key) and headings.is_own_heading(key) and cells.marked(key) == key


def _survives(value: Any) -> bool:
    return isinstance(value, str) and value == tidy(value).strip() != "" and not _GARBLED.search(value)


def _list_cell(field: Field, entries: list[str], ids: set[str]) -> str:
    """The entries as a person would type them, or else as a JSON list."""
    if not entries:
        return "none"
    text = ("\n" if field.type == "checks" else ", ").join(entries)
    if _survives(text) and cells.marked(text) == text:
        read = cells.read_cell(headings.Column(field.name, field), text)
        if field.type == "ids" and read == text and ids.issuperset(entries):
            read = [text] if text in ids else split_list(text)
        if read == entries:
            return text
    return inline_value(entries, quoted)
