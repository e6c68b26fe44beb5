"""Mappings of workgraph's own fields → a Plan. JSON, YAML, tables and Python data all come through here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from workgraph import limits
from workgraph.fields import AGENT_FIELDS, PLAN_FIELDS, TASK_FIELDS, Field, plain_key, spellings
from workgraph.formats.document import Record
from workgraph.formats.values import READERS, BadValue, split_list
from workgraph.model import Agent, Finding, Location, Plan, Task
from workgraph.wording import quote

_SECTIONS = (
    Field("tasks", "tasks", "text", "", "workItems items steps nodes"),
    Field("agents", "agents", "text", "", "roles"),
)
_SPELLINGS = {
    "task": spellings(TASK_FIELDS),
    "agent": spellings(AGENT_FIELDS),
    "plan": spellings(PLAN_FIELDS + _SECTIONS),
}
# Two names for one of these would lose edges or files. Elsewhere `name` beside `title` is just the user's own field.
_ONE_NAME_ONLY = frozenset({"dependsOn", "writeSet"})
# Real words that lie one slip from a field's name.
_NO_TYPOS = frozenset(
    "writer written filed fixes lines rules tiles roles rule state stats store checked estimated estimator alter "
    "needed required produced producer product created links blocks types times names notes grouped verified "
    "attempt reader ready leads seeds terms modes codes stops".split()
)


class Layout(NamedTuple):
    """What the keys of a mapping mean. Tasks share a few layouts, so each is worked out once."""

    fields: tuple[tuple[str, Field, int], ...]  # each key that names a field, with its position
    own: tuple[str, ...]
    twice: tuple[tuple[str, Field], ...]
    misspelt: tuple[tuple[str, Field], ...]


@lru_cache(maxsize=4096)
def layout(noun: str, keys: tuple[str, ...]) -> Layout:
    """`noun` is "task", "agent" or "plan"."""
    known = _SPELLINGS[noun]
    rank = {spelling: position for position, spelling in enumerate(known)}
    plain = {key: plain_key(str(key)) for key in keys}
    taken: dict[Field, str] = {}
    own, twice = [], []
    for key in sorted(keys, key=lambda key: rank.get(plain[key], len(rank))):
        field = known.get(plain[key])
        if field and field not in taken:
            taken[field] = key
        elif field and (field.name in _ONE_NAME_ONLY or plain[taken[field]] == plain[key]):
            twice.append((key, field))
        else:
            own.append(key)
    meant = [(key, _nearest_field(plain[key], noun)) for key in own if plain[key] not in known]
    return Layout(
        tuple((key, field, keys.index(key)) for field, key in taken.items()),
        tuple(own),
        tuple(twice),
        tuple((key, field) for key, field in meant if field and (field not in taken or field.name in _ONE_NAME_ONLY)),
    )


@lru_cache(maxsize=4096)
def _nearest_field(key: str, noun: str) -> Field | None:
    from rapidfuzz.distance import OSA  # most plans have no unknown key, and skip this import

    if key in _NO_TYPOS:
        return None
    for spelling, field in _SPELLINGS[noun].items():
        slips = 2 if len(spelling) >= 9 else 1
        # Short words lie close together: of those, only two swapped letters count as a slip.
        comparable = len(spelling) > 4 or (len(key) > 2 and sorted(key) == sorted(spelling))
        if comparable and OSA.distance(key, spelling, score_cutoff=slips) <= slips:
            return field
    return None


def section_key(document: Mapping[str, Any], name: str) -> str | None:
    """The key under which a plan holds its "tasks" or "agents"."""
    return next((key for key, field, _ in layout("plan", tuple(document)).fields if field.name == name), None)


def build_plan(document: Mapping[str, Any] | Sequence[Any], file: str = "", format: str = "python") -> Plan:
    """Reads a plan's mapping, or its bare list of tasks. What cannot be read becomes a finding."""
    if not isinstance(document, Mapping):
        document = {"tasks": document}
    findings: list[Finding] = []
    values = _read_record("plan", document, file, findings)
    tasks = [Task(**task) for task in _read_section("task", document, file, findings)]
    agents = [Agent(**agent) for agent in _read_section("agent", document, file, findings)]
    return Plan(_split_joined_ids(tasks), tuple(agents), format=format, findings=tuple(findings), **values)


def _read_section(noun: str, document: Mapping[str, Any], file: str, findings: list[Finding]) -> list[dict[str, Any]]:
    key = section_key(document, f"{noun}s")
    entries = document[key] if key else None
    line = document.line_of(key) if key and isinstance(document, Record) else None
    field = "id" if noun == "task" else "agents.id"
    if isinstance(entries, Mapping):
        entries = _keyed_by_id(entries)
    elif not isinstance(entries, list | tuple):
        entries = [] if entries is None else [entries]
    limits.WORKERS.enforce(len(entries), file)
    read = []
    for position, entry in enumerate(entries, 1):
        if noun == "agent" and isinstance(entry, str):
            entry = {"id": entry}
        if isinstance(entry, Mapping):
            values = _read_record(noun, entry, file, findings)
            if "id" in values:
                read.append(values)
                continue
            line = values["location"].line
            if "id" in values.get("unreadable", ()):
                continue
        if entry is not None:
            message = f"{noun.capitalize()} number {position} has no id. Give it one, as in {{id: api}}."
            findings.append(Finding("invalid-field", "error", message, (), Location(file, line), field=field))
    return read


def _keyed_by_id(entries: Mapping[str, Any]) -> list[Any]:
    """`tasks: {api: {…}, docs: {…}}`, as CI pipelines are written. One mapping of fields is a list of one."""
    if not all(isinstance(fields, Mapping | None) for fields in entries.values()):
        return [entries]
    lines = dict(zip(entries, getattr(entries, "key_lines", ()), strict=False))
    listed = []
    for key, line in [*((key, lines.get(key)) for key in entries), *getattr(entries, "repeated", ())]:
        fields = entries[key] or {}
        record = Record(fields)
        vars(record).update(getattr(fields, "__dict__", {}), line=line)
        if not any(field.name == "id" for _, field, _ in layout("task", tuple(fields)).fields):
            record["id"] = key
            record.key_lines += (line,) if line else ()
        listed.append(record)
    return listed


def _read_record(noun: str, record: Mapping[str, Any], file: str, findings: list[Finding]) -> dict[str, Any]:
    """The arguments for a Task, an Agent or a Plan."""
    keys = layout(noun, tuple(record))
    key_lines = getattr(record, "key_lines", ())
    values: dict[str, Any] = {"location": Location(file, getattr(record, "line", None))}
    if key_lines:
        values["lines"] = {field.name: key_lines[position] for _, field, position in keys.fields}
    faults: list[tuple[str, Field | None, str]] = []
    for key, field, _ in keys.fields:
        written = record[key]
        if written is None or written == "" or (noun == "plan" and field in _SECTIONS):
            continue
        try:
            if (value := READERS[field.type](written)) is not None:
                values[field.attribute] = value
        except BadValue as error:
            shown = f", not {quote(str(written).strip())}" if isinstance(written, str | int | float) else ""
            faults.append((key, field, f"{field.name} {error}{shown}."))
    if keys.own:
        values["own_fields"] = {key: record[key] for key in keys.own}
    if faults or keys.own or keys.twice or getattr(record, "repeated", ()):
        _report(noun, record, keys, faults, values, findings)
    return values


def _report(
    noun: str,
    record: Mapping[str, Any],
    keys: Layout,
    faults: list[tuple[str, Field | None, str]],
    values: dict[str, Any],
    findings: list[Finding],
) -> None:
    """Adds the faults of the keys to those of the values, and marks each field that is in doubt as unreadable."""
    written = record if isinstance(record, Record) else Record(record)
    field_of = {key: field for key, field, _ in keys.fields}
    found = [(written.line_of(key), field, text) for key, field, text in faults]
    for key, field in keys.twice:
        found.append((written.line_of(key), field, f"{field.name} is given twice, once as {quote(key)}. Keep one."))
    for key, line in written.repeated:
        found.append((line, field_of.get(key, _OWN_FIELD), f"{quote(key)} is given twice. Keep one."))
    for key, field in keys.misspelt:
        found.append((written.line_of(key), None, f"{quote(key)} is not a field. Did you mean {field.name}?"))
    for key in keys.own:
        if written.in_braces and record[key] is None:
            found.append((written.line_of(key), None, f"{quote(key)} has no value. Put a list in [ ], text in quotes."))

    owner = f"{noun.capitalize()} {quote(values['id'])}" if "id" in values else f"This {noun}"
    tasks = (values["id"],) if noun == "task" and "id" in values else ()
    for line, at_fault, text in found:
        name = None if at_fault in (None, _SECTIONS[0]) else ("agents." if noun == "agent" else "") + at_fault.name
        rule = "invalid-max-attempts" if name == "maxAttempts" and "twice" not in text else "invalid-field"
        location = Location(values["location"].file, line)
        findings.append(Finding(rule, "error", f"{owner}: {text}", tasks, location, field=name))
    values["unreadable"] = tuple(dict.fromkeys(field.name for _, field, _ in found if field))


_OWN_FIELD = Field("own", "", "text", "")


def _split_joined_ids(tasks: list[Task]) -> tuple[Task, ...]:
    """`dependsOn: a, b` is two ids and `dependsOn: none` is none, unless a task has just that id."""
    ids = {task.id for task in tasks}
    return tuple(
        replace(task, depends_on=tuple(dict.fromkeys(split_list(task.depends_on[0]))))
        if len(task.depends_on) == 1 and task.depends_on[0] not in ids
        else task
        for task in tasks
    )
