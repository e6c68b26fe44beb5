"""Cursor's plans. The tasks are the todos in the front matter, whatever lists or diagrams the text below has."""

from collections.abc import Iterator, Sequence
from functools import partial

from workgraph.formats.reader import Candidate, File, unfinished_first
from workgraph.formats.shared.common import Notes, finish, one_after_another, state_of, text_of
from workgraph.formats.shared.entries import dependency_key, identified, lines_of, references, with_other_fields
from workgraph.formats.shared.file_lists import with_named_files
from workgraph.formats.shared.front_matter import FrontMatter
from workgraph.formats.shared.remarks import Remarks
from workgraph.formats.syntax.document import Record
from workgraph.lazy import regex
from workgraph.model import Location, Plan, Task
from workgraph.wording import shorten

_UNFINISHED = regex(r"status: *+[\"']?(?:pending|in.progress)")


def find(files: Sequence[File]) -> Iterator[Candidate]:
    found = []
    for front in map(FrontMatter, files):
        todos = front.raw("todos") + front.raw("phases")
        if "content" in todos or ("id:" in todos and front.file.name.endswith(".plan.md")):
            candidate = Candidate(front.file.name, (front.file.name,), partial(_read, front))
            found.append((not _UNFINISHED.search(todos), candidate))
    return unfinished_first(found)


def _read(front: FrontMatter) -> Plan:
    file, notes = front.file, Notes()
    phases = front.strictly("phases").get("phases")
    holders = [front.strictly("todos"), *(phases if isinstance(phases, list) else ())]
    tasks = [
        _task(id, todo, text_of(holder.get("name")), file, notes)
        for holder in holders
        if isinstance(holder, Record)
        for id, todo in identified(holder, "todos", file, notes)
    ]
    if any(task.depends_on for task in tasks):
        notes.add("Some todos name their dependencies, so the order of the list adds none.", front.location)
    else:
        tasks = one_after_another(tasks)
    Remarks(tasks, notes).check_texts("title", [(task, task.label) for task in tasks])
    return finish("cursor", tasks, notes, [file], front.text("name"))


def _task(id: str, todo: Record, phase: str | None, file: File, notes: Notes) -> Task:
    location, waits = Location(file.name, todo.line), dependency_key(todo)
    content = text_of(todo.get("content")) or ""
    title = shorten(content.partition("\n")[0], 200)
    status, hold = state_of(text_of(todo.get("status")), location, notes, id)
    task = Task(
        id,
        title or None,
        depends_on=references(id, todo, waits, file, notes),
        status=status,
        hold=hold,
        group=phase,
        description=content if content != title else None,
        location=location,
        lines=lines_of(todo, id="id", dependsOn=waits, status="status"),
    )
    return with_other_fields(with_named_files(task, [content], notes), todo, ("id", "content", "status", waits), notes)
