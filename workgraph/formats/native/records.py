"""Mappings of workgraph's own fields → a Plan. JSON, YAML, tables and Python data all come through here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from workgraph import limits
from workgraph.fields import Field
from workgraph.formats.native.reverse import with_reverse_edges
from workgraph.formats.shared.keys import AGENTS, TASKS, Layout, layout, section_key
from workgraph.formats.shared.order_words import may_state_order
from workgraph.formats.shared.values import (
    DROPPED,
    NO_ENTRIES,
    READERS,
    BadValue,
    letters_of,
    read_state,
    read_text,
    separators,
    split_list,
)
from workgraph.formats.syntax.document import Record
from workgraph.model import Agent, Finding, Location, Plan, Task, make_task
from workgraph.rules.reading import INVALID_FIELD, INVALID_MAX_ATTEMPTS
from workgraph.rules.rule import Rule
from workgraph.wording import quote

_OWN_FIELD = Field("own", "", "text", "")

_Arguments = dict[str, Any]  # for a Task, an Agent or a Plan


def build_plan(document: Mapping[str, Any] | Sequence[Any], file: str = "", format: str = "python") -> Plan:
    """Reads a plan's mapping, or its bare list of tasks. What cannot be read becomes a finding."""
    plan = read_records(document, file, format)
    titles = "\n".join([task.title for task in plan.tasks if task.title]).casefold()
    has_own_fields = any(owner.own_fields for owner in (plan, *plan.agents, *plan.tasks))
    if not (has_own_fields or may_state_order(titles) or any(task.group or task.description for task in plan.tasks)):
        return plan
    from workgraph.formats.native.strays import with_doubts  # a plain plan does not pay for it

    return with_doubts(plan)


def read_records(document: Mapping[str, Any] | Sequence[Any], file: str, format: str) -> Plan:
    """The same, without a look at what the user's own fields and text may say."""
    if not isinstance(document, Mapping):
        document = {"tasks": document}
    findings: list[Finding] = []
    values = _read_record("plan", document, file, findings)
    written = list(_read_section("task", document, file, findings))
    dropped = {task["id"] for task in written if task.pop("dropped", False)}
    tasks = [make_task(**values) for values in written]
    agents = [Agent(**agent) for agent in _read_section("agent", document, file, findings)]
    plan = Plan(split_joined_ids(tasks, file), tuple(agents), format=format, findings=tuple(findings), **values)
    plan = with_reverse_edges(plan)
    return replace(plan, findings=(*plan.findings, *_waits_in_vain(plan, dropped))) if dropped else plan


def _waits_in_vain(plan: Plan, dropped: set[str]) -> tuple[Finding, ...]:
    from workgraph.formats.shared.common import Notes

    notes = Notes()
    for task in plan.tasks:
        for id in (id for id in task.depends_on if id in dropped and task.status != "completed"):
            wording = "A dependency counts as met, though its task was called off and never done: {}."
            notes.not_read(wording, task.place_of("dependsOn"), f"{quote(task.id)} on {quote(id)}", task.id)
    return notes.findings()


def _read_section(noun: str, document: Mapping[str, Any], file: str, findings: list[Finding]) -> Iterator[_Arguments]:
    key = section_key(document, f"{noun}s")
    section_line = document.line_of(key) if key and isinstance(document, Record) else None
    entries = section_entries(noun, document[key] if key else None)
    limits.WORKERS.enforce(len(entries), file)
    for position, entry in enumerate(entries, 1):
        line = section_line
        if isinstance(entry, (dict, Mapping)):
            values = _read_record(noun, entry, file, findings)
            if "id" in values:
                yield values
                continue
            line = values["location"].line
            if "id" in values.get("unreadable", ()):
                continue
        if entry is not None:
            example = "" if isinstance(entry, Mapping) else ", as in {id: api}"
            message = f"{noun.capitalize()} number {position} has no id. Give it one{example}."
            field = "id" if noun == "task" else "agents.id"
            findings.append(INVALID_FIELD.finding(message, (), Location(file, line), field=field))


def section_entries(noun: str, section: Any) -> Sequence[Any]:
    if isinstance(section, Mapping):
        return _keyed_by_id(section)
    entries = section if isinstance(section, list | tuple) else [section]
    if noun == "task":
        return entries
    if isinstance(section, str) and not section.isdigit():  # `agents: 3` is a head count, and names nobody
        return [{"id": name} for name in split_list(section)]
    return [{"id": entry} if isinstance(entry, str) and entry is not section else entry for entry in entries]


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
        if not layout("task", tuple(fields)).key_of("id"):
            record["id"] = key
            record.key_lines += (line,) if line else ()
        listed.append(record)
    return listed


class _Steps(NamedTuple):
    """How to read the records that have one set of keys, laid out for the inner loop."""

    keys: Layout
    field_names: list[str]  # for each key: its field's name, or else the key itself
    readers: list[tuple[str, Field, str, Callable[[Any], Any]]]  # each with its key, field and attribute


@lru_cache(maxsize=4096)
def _steps(noun: str, keys: tuple[str, ...]) -> _Steps:
    found = layout(noun, keys)
    names = {key: field.name for key, field in found.fields}
    plain = [(key, field) for key, field in found.fields if field not in (TASKS, AGENTS)]
    readers = [(key, field, field.attribute, READERS[field.type]) for key, field in plain]
    return _Steps(found, [names.get(key, key) for key in keys], readers)


def _read_record(noun: str, record: Mapping[str, Any], file: str, findings: list[Finding]) -> _Arguments:
    keys, field_names, readers = _steps(noun, tuple(record))
    values: _Arguments = {"location": Location(getattr(record, "file", "") or file, getattr(record, "line", None))}
    if key_lines := getattr(record, "key_lines", ()):
        values["lines"] = dict(zip(field_names, key_lines, strict=False))
    faults: list[tuple[str, Field, BadValue]] = []
    for key, field, attribute, read in readers:
        written = record[key]
        if written is None or written == "":
            continue
        try:
            if (value := read(written)) is not None:
                values[attribute] = value
        except BadValue as error:
            faults.append((key, field, error))
    if "status" in values:
        word = read_text(record[keys.key_of("status") or ""]) or ""
        values["hold"], values["dropped"] = read_state(word).hold, letters_of(word) in DROPPED
    if keys.own:
        values["own_fields"] = {key: record[key] for key in keys.own}
    valueless = keys.own and getattr(record, "in_braces", False) and None in values["own_fields"].values()
    if faults or valueless or keys.twice or keys.misspelt or getattr(record, "repeated", ()):
        _report(noun, record, keys, faults, values, findings)
    return values


def _report(
    noun: str,
    record: Mapping[str, Any],
    keys: Layout,
    faults: list[tuple[str, Field, BadValue]],
    values: _Arguments,
    findings: list[Finding],
) -> None:
    """Reports the bad values and the bad keys, and marks each field that is in doubt as unreadable."""
    written = record if isinstance(record, Record) else Record(record)
    lines = written.lines()
    owner = f"{noun.capitalize()} {quote(values['id'])}" if "id" in values else f"This {noun}"
    tasks = (values["id"],) if noun == "task" and "id" in values else ()

    def report(line: int | None, text: str, rule: Rule = INVALID_FIELD, **details: Any) -> None:
        findings.append(rule.finding(f"{owner}: {text}", tasks, Location(values["location"].file, line), **details))

    def report_field(line: int | None, field: Field, text: str, **details: Any) -> None:
        name = None if field is TASKS else f"agents.{field.name}" if noun == "agent" else field.name
        report(line, text, field=name, may_hide_edge=not name, **details)
        values["unreadable"] = tuple(dict.fromkeys([*values.get("unreadable", ()), field.name]))

    for key, field, error in faults:
        is_scalar = isinstance(record[key], str | int | float)
        typed = read_text(record[key]) if is_scalar else None
        shown = f", not {quote(typed or '')}" if is_scalar else ""
        rule = INVALID_MAX_ATTEMPTS if field.name == "maxAttempts" else INVALID_FIELD
        report_field(lines.get(key), field, f"{field.name} {error}{shown}.", rule=rule, value=typed)
    for key, field in keys.twice:
        report_field(lines.get(key), field, f"{field.name} is given twice, once as {quote(key)}. Keep one.")
    for key, line in written.repeated:
        report_field(line, dict(keys.fields).get(key, _OWN_FIELD), f"{quote(key)} is given twice. Keep one.")
    for key, field in keys.misspelt:
        text = f"{quote(key)} is not a field. Did you mean {field.name}?"
        report(lines.get(key), text, value=key, suggestion=field.name, may_hide_edge=True)
    for key in (key for key in keys.own if written.in_braces and record[key] is None):
        text = f"{quote(key)} has no value. Put a list in [ ], text in quotes."
        report(lines.get(key), text, value=key, may_hide_edge=True)


def split_joined_ids(tasks: list[Task], file: str) -> tuple[Task, ...]:
    """`dependsOn: a, b` is two ids and `dependsOn: none` is none, unless a task has just that id."""
    ids = {task.id for task in tasks}
    edges = 0
    for position, task in enumerate(tasks):
        for attribute in ("depends_on", "implied_depends_on"):
            entries = getattr(task, attribute)
            if len(entries) == 1 and entries[0] not in ids:
                limits.DEPENDENCIES.enforce(edges + separators(entries[0]), file)
                split = split_list(entries[0])
                entries = tuple(dict.fromkeys(id for id in split if id in ids or id.casefold() not in NO_ENTRIES))
                tasks[position] = replace(tasks[position], **{attribute: entries})  # type: ignore[arg-type]
            edges += len(entries)
    limits.DEPENDENCIES.enforce(edges, file)
    return tuple(tasks)
