"""A task as an entry in another tool's JSON or YAML: its id, its references, and the fields that are left over."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from workgraph.fields import Field
from workgraph.formats.reader import File
from workgraph.formats.shared.common import Notes, duration_of, text_of, unique
from workgraph.formats.shared.keys import layout
from workgraph.formats.shared.remarks import undeclared
from workgraph.formats.shared.values import READERS, BadValue, split_list
from workgraph.formats.syntax.document import Record
from workgraph.model import NOTHING, Location, Task
from workgraph.wording import quote

# Those of workgraph's own fields that people add to a tool's tasks. Under other names, a tool means something else.
_ADDABLE = frozenset({"writeSet", "inputs", "outputs", "check", "resources", "duration", "fanOut", "maxAttempts"})


def identified(holder: Record, key: str, file: File, notes: Notes) -> list[tuple[str, Record]]:
    """The entries of the list under `key`, each with its id."""
    report_repeats(holder, file, notes, key)
    listed = holder.get(key) or []
    entries = []
    for entry in listed if isinstance(listed, list) else [listed]:
        if isinstance(entry, Record) and (id := text_of(entry.get("id"))):
            entries.append((id, entry))
        else:
            line = entry.line if isinstance(entry, Record) else holder.line_of(key)
            notes.lost(f"One of the {key} has no id. Give it one.", Location(file.name, line))
    return entries


def references(id: str, entry: Record, key: str, file: File, notes: Notes) -> tuple[str, ...]:
    """The ids that the task lists under `key`."""
    report_repeats(entry, file, notes, key)
    written = entry.get(key) or []
    if isinstance(written, str):
        written = split_list(written)
    if isinstance(written, list) and all(isinstance(each, str | None) for each in written):
        return unique(map(text_of, written))
    notes.lost(f"Task {quote(id)}: {key} must be one list of ids.", Location(file.name, entry.line_of(key)))
    return ()


def dependency_key(entry: Collection[str], default: str = "dependencies") -> str:
    """For a tool that has no fixed name for dependencies, the one that this entry uses."""
    return layout("task", tuple(entry)).key_of("dependsOn") or default


def lines_of(entry: Record, **keys: str) -> dict[str, int]:
    """The line of each key that is there, under its field's name: `lines_of(entry, dependsOn="context")`."""
    lines = entry.lines()
    return {field: lines[key] for field, key in keys.items() if key in lines}


def report_repeats(record: Record, file: File, notes: Notes, key: str) -> None:
    """Only the first value of a repeated key is read, which matters where the key holds tasks or edges."""
    for repeated, line in record.repeated:
        if repeated == key:
            notes.given_twice(key, Location(file.name, line))


def with_other_fields(task: Task, entry: Mapping[str, Any], read: Collection[str], notes: Notes) -> Task:
    """The task with all that its entry has besides the keys that were `read`, as its own fields or as workgraph's."""
    for key, line in entry.repeated if isinstance(entry, Record) else ():
        if "file" in key.casefold() or layout("task", (key,)).key_of("writeSet"):
            wording = "{} is given twice, and only the first list of files is read. Join the two."
            notes.not_read(wording, Location(task.location.file, line), quote(key), task.id)
    own = {key: value for key, value in entry.items() if key not in read and value not in (None, "", [], {})}
    if entry.get("writeSet") == []:  # it says that the task only reads
        own["writeSet"] = []
    if not own:
        return task
    keys = layout("task", tuple(own))
    key_lines = entry.lines() if isinstance(entry, Record) and keys.fields else NOTHING
    added: dict[str, Any] = {}
    lines = dict(task.lines or NOTHING)
    for key, field in (*keys.fields, *keys.twice, *keys.misspelt):
        place = Location(task.location.file, key_lines.get(key, task.location.line))
        if field.name == "dependsOn":
            wording = "Dependencies under {} are not read, since the tool has another key for them."
            notes.not_read(wording, place, quote(key), task.id, may_hide_edge=True)
        elif field.name in _ADDABLE and (key, field) in keys.fields:
            value = _added_value(task, field, own[key], place, notes)
            if type(value) is tuple and not (field.name == "writeSet" and task.write_set_guessed):
                value = unique([*(getattr(task, field.attribute) or ()), *value])
            if value is not None:
                added[field.attribute], lines[field.name] = value, place.line or 1
                del own[key]
    for key in (key for key in own if _lists_writes(key) and isinstance(own[key], list)):
        if undeclared(task, [path for path in own[key] if isinstance(path, str)]):
            wording = "The files under {} are not read, as the tool ignores them."
            notes.not_read(wording, task.location, quote(key), task.id)
    guessed = task.write_set_guessed and "write_set" not in added
    return replace(task, **added, write_set_guessed=guessed, own_fields=own or None, lines=lines)


@lru_cache(maxsize=1024)
def _lists_writes(key: str) -> bool:
    return "file" in key.casefold() and bool(re.search("(?i)creat|add|new|modif|chang|touch|delet|edit|updat", key))


def _added_value(task: Task, field: Field, value: Any, place: Location, notes: Notes) -> Any:
    if field.name == "duration":
        return duration_of(text_of(value), place, notes, task.id)
    try:
        return READERS[field.type](value)
    except BadValue as error:
        notes.not_read(f"The {field.name} of {{}} is not read: it {error}.", place, quote(task.id), task.id)
        return None
