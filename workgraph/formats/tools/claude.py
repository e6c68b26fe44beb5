"""Claude Code's task list: a folder with one numbered JSON file for each task."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial

from workgraph import limits
from workgraph.errors import LimitError, ReadError
from workgraph.formats.reader import Candidate, File, folder_plan
from workgraph.formats.shared.common import Notes, base_name, by_folder, finish, joined, state_of, text_of, unique
from workgraph.formats.shared.entries import lines_of, references, with_other_fields
from workgraph.formats.shared.file_lists import with_listed_files, with_named_files
from workgraph.formats.shared.remarks import Remarks
from workgraph.formats.syntax.document import Record
from workgraph.lazy import regex
from workgraph.model import Location, Plan, Task
from workgraph.wording import quote

_NUMBERED = regex(r"(?i)\d+\.json")
_READ_KEYS = ("id", "subject", "description", "status", "blocks", "blockedBy")


def find(files: Sequence[File]) -> Iterator[Candidate]:
    numbered = [file for file in files if _is_task_file(file)]
    for folder, members in by_folder(numbered).items():
        if any(file.told or ('"subject"' in file.text and '"block' in file.text) for file in members):
            yield folder_plan(folder, (file.name for file in members), partial(_read, members))


def _is_task_file(file: File) -> bool:
    return bool(_NUMBERED.fullmatch(base_name(file)) or (file.alone and file.told)) and not (file.alone and file.fenced)


def _read(files: Sequence[File]) -> Plan:
    limits.WORKERS.enforce(len(files), files[0].name)
    notes = Notes()
    entries = list(_entries(files, notes))
    ids = {id for id, _, _ in entries}
    blockers: dict[str, list[str]] = defaultdict(list)
    for id, entry, file in entries:
        blockers[id] += references(id, entry, "blockedBy", file, notes)
        for blocked in references(id, entry, "blocks", file, notes):
            blockers[blocked].append(id)
            if blocked not in ids:
                place = Location(file.name, entry.line_of("blocks"))
                notes.not_read("blocks names a task that is not in this folder: {}.", place, quote(blocked), id)
    tasks = [_task(id, entry, file, unique(blockers[id]), ids, notes) for id, entry, file in entries]
    Remarks(tasks, notes).check_descriptions()
    return finish("claude", tasks, notes, files, "Task list")


def _entries(files: Sequence[File], notes: Notes) -> Iterator[tuple[str, Record, File]]:
    for file in files:
        try:
            entry = file.document
        except ReadError as error:
            if isinstance(error, LimitError) or len(files) == 1:
                raise
            notes.lost(error.cause, Location(file.name, error.line))
            continue
        if not isinstance(entry, Record) or not (id := text_of(entry.get("id"))):
            notes.lost("This file holds no task with an id.", Location(file.name, file.first_line))
        elif entry.get("status") == "deleted":
            notes.add("Deleted tasks are left out: {}.", Location(file.name, entry.line), quote(id))
        else:
            yield id, entry, file


def _task(id: str, entry: Record, file: File, blockers: Sequence[str], ids: Collection[str], notes: Notes) -> Task:
    location, description = Location(file.name, entry.line), joined(entry.get("description"))
    status, hold = state_of(text_of(entry.get("status")), location, notes, id)
    task = Task(
        id,
        text_of(entry.get("subject")),
        depends_on=tuple(other for other in blockers if other in ids),
        # The file of a finished task may have been cleared away, and a missing implied task is only a warning.
        implied_depends_on=tuple(other for other in blockers if other not in ids),
        status=status,
        hold=hold,
        description=description,
        location=location,
        lines=lines_of(entry, id="id", dependsOn="blockedBy", impliedDependsOn="blockedBy", status="status"),
    )
    task = with_listed_files(task, description or "", notes)
    if task.write_set is None:
        task = with_named_files(task, [task.title or "", *(description or "").split("\n")[:1]], notes)
    return with_other_fields(task, entry, _READ_KEYS, notes)
