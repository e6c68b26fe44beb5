"""Task Master's tasks.json. Each tag is a plan of its own."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from workgraph import limits
from workgraph.errors import ReadError
from workgraph.formats.reader import Candidate, File, damaged
from workgraph.formats.shared.common import Notes, finish, joined, state_of, text_of, unique, warn_behind_cancelled
from workgraph.formats.shared.entries import identified, lines_of, references, report_repeats, with_other_fields
from workgraph.formats.shared.hierarchy import nest
from workgraph.formats.shared.keys import layout
from workgraph.formats.shared.remarks import Remarks
from workgraph.formats.syntax.document import Record
from workgraph.lazy import regex
from workgraph.model import Location, Plan, Task
from workgraph.wording import quote

_SIGN = regex(r'"(?:subtasks|testStrategy|master)"\s*:')
_SHARED_KEYS = frozenset({"id", "title", "status", "dependencies"})  # with workgraph's own format
_PLAN_KEYS = frozenset({"agents", "budget", "sharedWrites"})  # only workgraph's own format has these
_READ_KEYS = _SHARED_KEYS | {"description", "details", "testStrategy", "subtasks"}
_KEYS_OF_FIELDS = {
    "id": "id", "dependsOn": "dependencies", "impliedDependsOn": "dependencies", "check": "testStrategy",
    "status": "status", "writeSet": "relevantFiles", "inputs": "relevantFiles", "outputs": "relevantFiles",
}  # fmt: skip
_ACTIVE_TAG = regex(r'"currentTag"\s*+:\s*+"([^"]*+)"')
_KEY = regex(r'[\s{,]*+("(?:[^"\\]|\\.)*+")\s*+:\s*+', re.DOTALL)


def find(files: Sequence[File]) -> Iterator[Candidate]:
    active_tags = {
        posixpath.join(posixpath.dirname(file.name), "tasks", "tasks.json"): active_tag[1]
        for file in files
        if file.name.endswith("state.json") and (active_tag := _ACTIVE_TAG.search(file.text))
    }
    for file in sorted(files, key=lambda file: not file.name.endswith("tasks.json")):
        if file.syntax != "json" or '"tasks"' not in file.text:
            continue
        try:
            file = _unwrapped(file)
            tags = _tags(file.document)
        except ReadError as error:
            if _SIGN.search(file.text) or (file.told and file.alone):
                yield damaged(file, error)
            continue
        if None in tags and not file.told and not _PLAN_KEYS.isdisjoint(file.document):
            continue
        has_master = tags and ("master" in tags or file.document.get("master") == {})
        if has_master or file.told or any(_is_task_master(items, tag) for tag, items in tags.items()):
            active = active_tags.get(file.name, "master")
            for tag in sorted(tags, key=lambda tag: (not tags[tag], tag != active, tag != "master")):
                read = partial(_read, file, tag)
                yield Candidate(file.name, (file.name,), read, text_of(tag), doubtful=not tags[tag])


def keys_to_tasks(file: File, plan: Plan) -> list[str]:
    """The keys that lead from the top of the file to the object that holds the plan's tasks."""
    inner = _unwrapped(file)
    tags = _tags(inner.document)
    first = plan.tasks[0].location.line if plan.tasks else None
    # Its name tells the tag, and where it was chosen by another name, the line of its first task does.
    tag = max(
        tags,
        key=lambda tag: (
            plan.source.choice == tag or (plan.source.choice or "").endswith(f"({tag})"),
            any(getattr(task, "line", None) == first for task in tags[tag]),
        ),
    )
    return ["tags"] * (inner is not file) + ([] if tag is None else [tag])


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
    items = identified(holder, "tasks", file, notes)
    top_level = {id for id, _ in items}
    tasks, parents, cancelled = [], {}, set()
    for id, item in items:
        steps = item["subtasks"] if _has_steps(item) else None
        own = _task(id, item, references(id, item, "dependencies", file, notes), steps, file, notes)
        for task, entry in [(own, item), *_subtasks(id, item, top_level, file, notes)]:
            tasks.append(task)
            if task is not own:
                parents[task.id] = [id]
            if entry.get("status") == "cancelled":
                cancelled.add(task.id)
        limits.WORKERS.enforce(len(tasks), file.name)
    tasks = nest(tasks, parents, notes)
    warn_behind_cancelled(tasks, cancelled, "Task Master", notes)
    Remarks(tasks, notes).check_descriptions()
    about = holder.get("metadata") or holder.get("meta")
    title = text_of(about.get("projectName")) if isinstance(about, Record) else None
    others = {"tasks" if other is None else other for other in tags if other != tag}
    # A tag with none of Task Master's own fields was known by its neighbours. An empty master stands for them.
    stand_ins = "" if tag == "master" else '"master": {}, '
    if tag != "tags" and _wrapped_tags(file.document):
        place = Location(file.name, file.document.line_of("tags"))
        notes.not_read('The tasks under "tags" are left out, since Task Master reads those beside it.', place)
        others.add("tags")
        stand_ins += '"tags": {"master": {"tasks": [{}]}}, '
    source = _without_keys(file, others, stand_ins) if others else file
    if not title and tag != "master":
        title = text_of(tag)
    return finish("taskmaster", tasks, notes, [source], title)


def _subtasks(
    parent: str, item: Record, top_level: set[str], file: File, notes: Notes
) -> Iterator[tuple[Task, Record]]:
    if _has_steps(item):
        report_repeats(item, file, notes, "subtasks")
        return
    items = identified(item, "subtasks", file, notes)
    siblings = {id: id if id.startswith(f"{parent}.") else f"{parent}.{id}" for id, _ in items}
    known = set(siblings.values())
    for short_id, subtask in items:
        id = siblings[short_id]
        written, implied = [], []
        for entry in references(id, subtask, "dependencies", file, notes):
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
        if subtask.get("subtasks") and not _has_steps(subtask):
            place = Location(file.name, subtask.line_of("subtasks"))
            wording = "Task Master has one level of subtasks, so those under {} are read only as its text."
            notes.not_read(wording, place, quote(id), id)
        task = _task(id, subtask, unique(written), subtask.get("subtasks"), file, notes)
        yield replace(task, implied_depends_on=tuple(implied)) if implied else task, subtask


def _has_steps(item: Record) -> bool:
    """Subtasks that are plain text are a part of the task's description."""
    subtasks = item.get("subtasks")
    return isinstance(subtasks, list) and all(isinstance(subtask, str) for subtask in subtasks)


def _task(id: str, item: Record, depends_on: tuple[str, ...], steps: Any, file: File, notes: Notes) -> Task:
    """`steps` are the subtasks that are read only as its text."""
    location = Location(file.name, item.line)
    status, hold = state_of(text_of(item.get("status")), location, notes, id)
    files = _relevant_files(item)
    task = Task(
        id,
        text_of(item.get("title")),
        depends_on=depends_on,
        inputs=unique(path for path, action in files if action == "reference") or None,
        outputs=unique(path for path, action in files if action == "create") or None,
        write_set=unique(path for path, action in files if action != "reference") or None,
        check=unique([text_of(item.get("testStrategy"))]) or None,
        status=status,
        hold=hold,
        description=joined(item.get("description"), item.get("details"), steps or None),
        location=location,
        lines=lines_of(item, **_KEYS_OF_FIELDS),
    )
    return with_other_fields(task, item, _READ_KEYS, notes)


def _relevant_files(item: Record) -> list[tuple[str | None, str | None]]:
    """Each path, and what the task does with it."""
    listed = item.get("relevantFiles")
    if not isinstance(listed, list):
        return []
    entries = (each if isinstance(each, Record) else {"path": each} for each in listed)
    return [(text_of(entry.get("path")), text_of(entry.get("action"))) for entry in entries]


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
