"""Task Master's tasks.json. Each tag is a plan of its own."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from workgraph import limits
from workgraph.errors import ReadError
from workgraph.formats.reader import Candidate, File, damaged
from workgraph.formats.shared.common import (
    Notes,
    finish,
    note_other_edges,
    report_repeats,
    status_of,
    text_of,
    time_of,
    unique,
)
from workgraph.formats.shared.hierarchy import nest
from workgraph.formats.shared.keys import layout
from workgraph.formats.shared.values import READERS, BadValue, split_list
from workgraph.formats.syntax.document import Record
from workgraph.model import Location, Plan, Task
from workgraph.wording import quote

_SIGN = re.compile(r'"(?:subtasks|testStrategy|master)"\s*:')
_SHARED_KEYS = frozenset({"id", "title", "status", "dependencies"})  # with workgraph's own format
_PLAN_KEYS = frozenset({"agents", "budget", "sharedWrites"})  # only workgraph's own format has these
_UNREAD_KEYS = frozenset({"inputs", "outputs", "check", "resources", "agent", "fanOut", "maxAttempts"})
_KEY = re.compile(r'[\s{,]*+("(?:[^"\\]|\\.)*+")\s*+:\s*+', re.DOTALL)


def find(files: Sequence[File]) -> Iterator[Candidate]:
    found = []
    for file in files:
        if file.syntax != "json" or '"tasks"' not in file.text:
            continue
        try:
            file = _unwrapped(file)
            tags = _tags(file.document)
        except ReadError as error:
            if _SIGN.search(file.text):
                found.append(damaged(file, error))
            continue
        if None in tags and not _PLAN_KEYS.isdisjoint(file.document):
            continue
        has_master = tags and ("master" in tags or file.document.get("master") == {})
        if has_master or any(_is_task_master(items, tag) for tag, items in tags.items()):
            for tag in sorted(tags, key=lambda tag: (not tags[tag], tag != "master")):
                read = partial(_read, file, tag)
                found.append(Candidate(file.name, (file.name,), read, text_of(tag), doubtful=not tags[tag]))
    yield from sorted(found, key=lambda candidate: not candidate.name.endswith("tasks.json"))


def _tags(document: Any) -> dict[str | None, list[Any]]:
    """The tasks of each tag. The older layout has one list, and no tag."""
    if not isinstance(document, Record):
        return {}
    holders = {None: document} | {tag: value for tag, value in document.items() if isinstance(value, Record)}
    return {tag: holder["tasks"] for tag, holder in holders.items() if isinstance(holder.get("tasks"), list)}


def _is_task_master(items: list[Any], tag: str | None) -> bool:
    """A plan in workgraph's own format may have a field called `details` too, and must not lose its others."""
    keys = {key for item in items if isinstance(item, Record) for key in item}
    foreign = {field.name for key, field in layout("task", tuple(keys - _SHARED_KEYS)).fields}
    if keys >= _SHARED_KEYS | {"details", "priority"}:
        foreign -= {"agent", "kind"}  # `assignee` and `type` are often added to Task Master's own
    if keys & {"subtasks", "testStrategy"}:
        return "dependencies" in keys or not foreign
    return not foreign and ("details" in keys or (tag is not None and (keys >= _SHARED_KEYS or not items)))


def _read(file: File, tag: str | None) -> Plan:
    tags = _tags(file.document)
    holder = file.document if tag is None else file.document[tag]
    notes = Notes()
    items = _identified(holder, "tasks", file, notes)
    top_level = {id for id, _ in items}
    tasks, parents = [], {}
    for id, item in items:
        tasks.append(_task(id, item, _dependencies(id, item, file, notes), file, notes))
        for subtask in _subtasks(id, item, top_level, file, notes):
            tasks.append(subtask)
            parents[subtask.id] = [id]
        limits.WORKERS.enforce(len(tasks), file.name)
    about = holder.get("metadata") or holder.get("meta")
    title = text_of(about.get("projectName")) if isinstance(about, Record) else None
    source, others = file, {"tasks" if other is None else other for other in tags if other != tag}
    if tag != "tags" and _wrapped_tags(file.document):
        place = Location(file.name, file.document.line_of("tags"))
        notes.add('The tasks under "tags" are left out, since Task Master reads those beside it.', place)
        others.add("tags")
    if others:
        # A tag with none of Task Master's own fields was known by its neighbours. An empty master stands for them.
        mark = "" if tag == "master" else '"master": {}, '
        source = _without_keys(file, others, mark)
    if not title and tag != "master":
        title = text_of(tag)
    return finish("taskmaster", nest(tasks, parents, notes), notes, [source], title)


def _identified(holder: Record, key: str, file: File, notes: Notes) -> list[tuple[str, Record]]:
    report_repeats(holder, file, notes, key)
    listed = holder.get(key) or []
    items = []
    for item in listed if isinstance(listed, list) else [listed]:
        if isinstance(item, Record) and (id := text_of(item.get("id"))):
            items.append((id, item))
        elif isinstance(item, str) and key == "subtasks":
            wording = "Subtasks that are plain text, with no id, are left out."
            notes.add(wording, Location(file.name, holder.line_of(key)))
        else:
            line = item.line if isinstance(item, Record) else holder.line_of(key)
            notes.lost(f"One of the {key} has no id. Give it one.", Location(file.name, line))
    return items


def _dependencies(id: str, item: Record, file: File, notes: Notes) -> tuple[str, ...]:
    written = item.get("dependencies") or []
    if isinstance(written, str):
        written = split_list(written)
    readable = isinstance(written, list) and all(isinstance(entry, str | None) for entry in written)
    report_repeats(item, file, notes, "dependencies")
    note_other_edges(item, "dependencies", Location(file.name), notes)
    if not readable:
        place = Location(file.name, item.line_of("dependencies"))
        notes.lost(f"Task {quote(id)}: dependencies must be one list of ids.", place)
    return unique(map(text_of, written)) if readable else ()


def _subtasks(parent: str, item: Record, top_level: set[str], file: File, notes: Notes) -> Iterator[Task]:
    items = _identified(item, "subtasks", file, notes)
    siblings = {id: id if id.startswith(f"{parent}.") else f"{parent}.{id}" for id, _ in items}
    known = set(siblings.values())
    for short_id, subtask in items:
        id = siblings[short_id]
        written, implied = [], []
        for entry in _dependencies(id, subtask, file, notes):
            if entry in siblings or "." in entry:
                written.append(siblings.get(entry, entry))
            elif f"{parent}.{entry}" in known:
                written.append(f"{parent}.{entry}")
            else:
                implied.append(f"{parent}.{entry}")
                if entry in top_level and entry != parent:
                    implied.append(entry)
                    notes.add(
                        "A bare number in a subtask means a sibling. Where there is none, the top-level task with "
                        "that number is taken instead: {}.",
                        Location(file.name, subtask.line_of("dependencies")),
                        f"{quote(id)} on {quote(entry)}",
                    )
        if subtask.get("subtasks"):
            place = Location(file.name, subtask.line_of("subtasks"))
            notes.add("Subtasks below the first level are left out, under {}.", place, quote(id))
        yield _task(id, subtask, unique(written), file, notes, tuple(implied))


def _task(
    id: str, item: Record, depends_on: tuple[str, ...], file: File, notes: Notes, implied: tuple[str, ...] = ()
) -> Task:
    location = Location(file.name, item.line)
    lines = item.lines()
    keys = {"id": "id", "dependsOn": "dependencies", "impliedDependsOn": "dependencies", "check": "testStrategy"}
    keys |= {"status": "status", "writeSet": "writeSet", "duration": "duration"}
    for key in sorted(_UNREAD_KEYS.intersection(item)):
        wording = "This was read as Task Master, so {} is left out. Export it to YAML to use workgraph's own fields."
        notes.add(wording, location, key)
    # Task Master has no field for files or time, so workgraph's own two may be added to its tasks.
    write_set, duration = None, time_of(text_of(item.get("duration")))
    if item.get("duration") and not duration:
        notes.add("A duration that is not a time such as 30m is left out: {}.", location, quote(id))
    try:
        write_set = READERS["paths"](item["writeSet"]) if item.get("writeSet") is not None else None
    except BadValue:
        notes.add("A writeSet that is not a list of paths is left out: {}.", location, quote(id))
    return Task(
        id,
        text_of(item.get("title")),
        depends_on=depends_on,
        implied_depends_on=implied,
        write_set=write_set,
        duration=duration,
        check=unique([text_of(item.get("testStrategy"))]) or None,
        status=status_of(text_of(item.get("status")), location, notes),
        location=location,
        lines={field: lines[key] for field, key in keys.items() if key in lines},
    )


def _members(text: str) -> Iterator[tuple[str, int, int, int]]:
    """Each key of a valid JSON object, with where it starts, and where its value starts and ends."""
    decoder, end = json.JSONDecoder(strict=False, parse_int=str), 0
    while key := _KEY.match(text, end):
        _, end = decoder.raw_decode(text, key.end())
        yield decoder.decode(key[1]), key.start(1), key.end(), end


def _unwrapped(file: File) -> File:
    """Some files keep their tags under "tags". They are read as that object alone, on its own lines."""
    if not _wrapped_tags(file.document) or any(_tags(file.document).values()):
        return file
    start, end = next((start, end) for key, _, start, end in _members(file.text) if key == "tags")
    return replace(file, text="\n" * file.text.count("\n", 0, start) + file.text[start:end] + "\n")


def _wrapped_tags(document: Any) -> bool:
    return isinstance(document, Record) and any(tasks for tag, tasks in _tags(document.get("tags")).items() if tag)


def _without_keys(file: File, unwanted: set[str], opening: str) -> File:
    """The file with nothing but line breaks where the unwanted keys were."""
    pieces, comma, kept = ["{", opening], "", 0
    for key, start, _, end in _members(file.text):
        if key not in unwanted:
            pieces += ["\n" * file.text.count("\n", kept, start), comma, file.text[start:end]]
            comma, kept = ",", end
    return replace(file, text="".join(pieces) + "}\n")
