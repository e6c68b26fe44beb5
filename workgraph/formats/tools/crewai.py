"""CrewAI's tasks.yaml, a mapping from each task's name to its fields, and its crew.jsonc, which lists them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from workgraph import limits
from workgraph.errors import ReadError
from workgraph.formats.reader import Candidate, File, damaged
from workgraph.formats.shared.common import Notes, besides, finish, joined, text_of, unique
from workgraph.formats.shared.entries import lines_of, report_repeats, with_other_fields
from workgraph.formats.shared.keys import layout, section_key
from workgraph.formats.shared.values import split_list
from workgraph.formats.syntax.document import Record, make_record, parse_json
from workgraph.lazy import regex
from workgraph.model import Location, Plan, Task
from workgraph.wording import quote

_OPENS_WITH_A_KEY = regex(r"(?:\s++|#.*+|---)*+(?P<key>[\w \"'-]++):[ \t]*+(?P<value>[^#&{\n])?")
_STRING_OR_COMMENT = regex(r'("(?:[^"\\\n]|\\.)*+")|//.*+|/\*(?:[^*]|\*(?!/))*+(?:\*/)?')
_STRING_OR_LAST_COMMA = regex(r'("(?:[^"\\\n]|\\.)*+")|,(?=\s*+[]}])')
_JSON_CREW = regex(r'"agents"\s*+:\s*+\[(?!\s*+\{)')  # workgraph's own agents are objects
_READ_KEYS = frozenset({"description", "expected_output", "agent", "context", "output_file"})


def find(files: Sequence[File]) -> Iterator[Candidate]:
    for file in files:
        if is_json(file.text):
            if file.told or file.name.endswith(("crew.jsonc", "crew.json")) or _JSON_CREW.search(file.text):
                yield Candidate(file.name, (file.name,), partial(_read_json, file))
            continue
        opening = _OPENS_WITH_A_KEY.match(file.text)
        if not opening or "expected_output:" not in file.text:
            continue
        try:
            if crew := _crew(file.document, bool(file.told)):
                yield Candidate(file.name, (file.name,), partial(_read, file, crew))
        except ReadError as error:
            opens_with_a_task = not opening["value"] and opening["key"] != "tasks" and " " not in opening["key"]
            if opens_with_a_task and not file.fenced and not file.name.endswith(".py"):
                yield damaged(file, error)


def is_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "/"))


def without_comments(text: str) -> str:
    """JSONC with spaces for its comments, so that all else keeps its place."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)


def _crew(document: object, told: bool) -> Record | None:
    """The mapping of tasks. Under `tasks` it could be workgraph's own, so there it takes a context to tell."""
    section = section_key(document, "tasks") if isinstance(document, Record) else None
    crew = document[section] if section and isinstance(document, Record) else document
    if not isinstance(crew, Record):
        return None
    keys = {key for fields in crew.values() if isinstance(fields, Record) for key in fields}
    if section and not told and ("context" not in keys or layout("task", tuple(keys - {"agent", "name"})).fields):
        return None
    return crew if "expected_output" in keys else None


def _read_json(file: File) -> Plan:
    text = _STRING_OR_LAST_COMMA.sub(lambda found: found[1] or " ", without_comments(file.text))
    crew = parse_json(text, file.name, file.first_line)
    listed = crew.get("tasks") if isinstance(crew, Record) else None
    if not isinstance(listed, list) or not all(isinstance(fields, Record) for fields in listed):
        raise ReadError('A crew needs "tasks": a list with an object for each task.', file.name, file.first_line)
    pairs = [(text_of(fields.get("name")) or str(number), fields) for number, fields in enumerate(listed, 1)]
    plan = _read(file, make_record(pairs, [fields.line for fields in listed], file.first_line))
    return replace(plan, title=text_of(crew.get("name")))


def _read(file: File, document: Record) -> Plan:
    notes = Notes()
    limits.WORKERS.enforce(len(document), file.name)
    entries = {}
    for (key, fields), line in zip(document.items(), document.key_lines, strict=True):
        location = Location(file.name, line)
        if (id := text_of(key)) and isinstance(fields, Record) and fields.keys() & {"description", "expected_output"}:
            entries[id] = (fields, location)
            report_repeats(fields, file, notes, "context")
        else:
            notes.not_read("An entry with no description is no task, and is left out: {}.", location, quote(key))
    tasks = [_task(id, fields, location, entries, notes) for id, (fields, location) in entries.items()]
    flags = [(text_of(fields.get("async_execution")) or "").casefold() for fields, _ in entries.values()]
    tasks = _in_order(tasks, [flag in ("true", "yes") for flag in flags], notes)
    tasks += [Task(id, location=Location(file.name, line)) for key, line in document.repeated if (id := text_of(key))]
    return finish("crewai", tasks, notes, [file])


def _task(id: str, fields: Record, location: Location, ids: Mapping[str, object], notes: Notes) -> Task:
    context = fields.get("context")
    if isinstance(context, str):
        context = split_list(context)
    lines = lines_of(fields, dependsOn="context", impliedDependsOn="context", inputs="context", agent="agent")
    lines |= lines_of(fields, writeSet="output_file", outputs="output_file", check="expected_output")
    if context is not None and not (isinstance(context, list) and all(isinstance(name, str) for name in context)):
        notes.lost(f"Task {quote(id)}: context must be a list of task names.", location._replace(line=lines["inputs"]))
        context = None
    names = unique(map(text_of, context or ()))
    output_file = unique([text_of(fields.get("output_file"))])
    task = Task(
        id,
        depends_on=tuple(name for name in names if name in ids),
        # CrewAI looks a name up among the crew's Python methods, so it may exist although this file lacks it.
        implied_depends_on=tuple(name for name in names if name not in ids),
        inputs=None if context is None else tuple(f"output of {name}" for name in names),
        outputs=(f"output of {id}", *output_file),
        write_set=output_file or None,
        check=unique([text_of(fields.get("expected_output"))]) or None,
        agent=text_of(fields.get("agent")),
        description=joined(fields.get("description")),
        location=location,
        lines=lines,
    )
    return with_other_fields(task, fields, _READ_KEYS | ({"name"} if fields.get("name") == id else set()), notes)


def _in_order(tasks: Sequence[Task], asynchronous: Sequence[bool], notes: Notes) -> list[Task]:
    """Adds what the order of the list implies."""
    loose_ends: dict[str, None] = {}  # the tasks so far that no other waits for: waiting for them is waiting for all
    running: dict[str, None] = {}
    finished: list[str] = []  # the loose ends when the first of the running tasks started
    last_writer: dict[tuple[str, ...] | None, str] = {}
    ordered: dict[str, Task] = {}
    edges = 0
    for task, in_background in zip(tasks, asynchronous, strict=True):
        if in_background and not running:
            finished = list(loose_ends)
        if task.inputs is None or task.implied_depends_on:
            implied = finished if in_background else list(loose_ends)
            if implied:
                wording = "A task with no context gets all earlier outputs, so it waits for the tasks above it: {}."
                notes.add(wording, task.location, quote(task.id))
        else:
            implied = [] if in_background else list(running)
            notes.add(
                "CrewAI runs its tasks one at a time, in order, unless they have async_execution. "
                "The estimate shows what their context would allow.",
                task.place_of("dependsOn"),
            )
        if task.write_set and (writer := last_writer.get(task.write_set)) and writer not in running:
            implied = [*implied, writer]
            notes.add(
                "A later task overwrites an output_file: {}.", task.place_of("writeSet"), quote(task.write_set[0])
            )
        if any(id not in ordered and id != task.id for id in task.depends_on):
            _refused(task, "has a later task in its context", notes)
        if in_background and any(id in running for id in task.depends_on):
            _refused(task, "is async and has an async neighbour in its context", notes)
        limits.DEPENDENCIES.enforce(edges := edges + len(implied), *task.location)
        waits = besides([*task.implied_depends_on, *implied], *task.depends_on)
        ordered[task.id] = replace(task, implied_depends_on=waits)
        for id in (*task.depends_on, *waits):
            loose_ends.pop(id, None)
        loose_ends[task.id] = None
        last_writer[task.write_set] = task.id
        if in_background:
            running[task.id] = None
        else:
            running = {}
    if len(running) > 1:
        _refused(tasks[-1], "is async, like the one before it, and comes last", notes)
    return list(ordered.values())


def _refused(task: Task, reason: str, notes: Notes) -> None:
    wording = f"CrewAI refuses to run a crew in which a task {reason}: {{}}."
    notes.not_read(wording, task.place_of("dependsOn"), quote(task.id), task.id)
