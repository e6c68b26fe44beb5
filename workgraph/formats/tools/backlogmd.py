"""Backlog.md's folder of task files, with the `completed` folder and the settings beside it."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from workgraph import limits
from workgraph.formats.reader import Candidate, File, folder_plan
from workgraph.formats.shared.common import Notes, base_name, finish, state_of, text_of, unique
from workgraph.formats.shared.entries import with_other_fields
from workgraph.formats.shared.front_matter import FrontMatter, fronts_by_folder
from workgraph.formats.shared.hierarchy import nest
from workgraph.formats.shared.names import id_resolver
from workgraph.formats.shared.prose import acceptance_criteria
from workgraph.formats.shared.remarks import Remarks
from workgraph.formats.shared.values import State, state_named
from workgraph.formats.syntax.markdown import without_comments
from workgraph.lazy import regex
from workgraph.model import Location, Plan, Task
from workgraph.wording import quote

_TASK_NAME = regex(r"[A-Za-z]+-\d[\d.]* - .*\.md")
_SET_ASIDE = regex(r"(?:^|/)(?:archive(?:/|$)|drafts$|completed$)")
_READ_KEYS = ("id", "title", "type", "status", "milestone", "modified_files")


def find(files: Sequence[File]) -> Iterator[Candidate]:
    folders = fronts_by_folder(files, lambda file: "\nid" in file.front_matter)
    found = {folder: fronts for folder, fronts in folders.items() if any(map(_is_task, fronts))}
    named = {file.name: file for file in files}
    for folder in sorted(found, key=lambda folder: (bool(_SET_ASIDE.search(folder)), not folder.endswith("tasks"))):
        root, name = posixpath.split(folder)
        if name == "completed" and posixpath.join(root, "tasks") in found:
            continue
        completed = found.get(posixpath.join(root, "completed"), []) if name == "tasks" else []
        fronts = [front for front in found[folder] + completed if _is_task(front) or _is_named_as_task(front)]
        settings = posixpath.join(posixpath.dirname(root), "backlog.config.yml"), posixpath.join(root, "config.yml")
        config = next(filter(None, map(named.get, settings)), None) if name == "tasks" else None
        readme = named.get(posixpath.join(folder, "readme.md"))  # the tool's own, with a sample task in it
        claimed = tuple(file.name for file in [*(front.file for front in fronts), *filter(None, [config, readme])])
        yield folder_plan(folder, claimed, partial(_read, fronts, config))


def _is_task(front: FrontMatter) -> bool:
    """Documents and decisions have an id and a title too."""
    if not (front.has("id") and front.has("title") and front.has("status")):
        return False
    return front.has("dependencies", "assignee", "parent_task_id") or base_name(front.file).lower().startswith("task-")


def _is_named_as_task(front: FrontMatter) -> bool:
    return bool(_TASK_NAME.fullmatch(base_name(front.file)))


def _read(fronts: Sequence[FrontMatter], config: File | None) -> Plan:
    limits.WORKERS.enforce(len(fronts), fronts[0].file.name)
    notes = Notes()
    settings = settings_of(config)
    statuses = settings.entries("statuses") or ()
    source, identified = [], []
    for front in fronts:
        if id := front.text("id"):
            identified.append((id, front))
        else:
            wording = "Backlog.md does not see a file with no id in its front matter, so it is left out: {}."
            notes.not_read(wording, front.location._replace(line=1), quote(base_name(front.file)))
        source.append(front.file if id or _is_task(front) else replace(front.file, text="No id.\n"))
    if config:
        needed = "".join(f"{key}:{settings.raw(key)}\n" for key in ("project_name", "statuses"))
        source.append(replace(config, text=needed))

    ids = [id for id, _ in identified]
    resolve, known = id_resolver(ids), set(ids)
    tasks, parents = [], {}
    for id, front in identified:
        tasks.append(_task(id, front, resolve, statuses, notes))
        parent = resolve(front.text("parent_task_id") or front.text("parent") or id.rpartition(".")[0])
        if parent in known and parent != id:
            parents[id] = [parent]
    tasks = nest(tasks, parents, notes, inherit_waits=False, inherit_completion=False)
    Remarks(tasks, notes).check_descriptions()
    return finish("backlogmd", tasks, notes, source, settings.text("project_name") or "Backlog")


def settings_of(config: File | None) -> FrontMatter:
    return FrontMatter(File("", f"---\n{config.text if config else ''}"))


def _task(id: str, front: FrontMatter, resolve: Callable[[str], str], statuses: Sequence[str], notes: Notes) -> Task:
    status, hold = _state(id, front, statuses, notes)
    written, misnamed = front.dependencies("dependencies", notes, id)
    lines = front.lines(id="id", dependsOn="dependencies", writeSet="modified_files", status="status")
    if written and not re.match(r"(?:\s|#.*+)*+(?:\[|- )", front.raw("dependencies")):
        wording = "Backlog.md ignores dependencies that are not a list. Put brackets around those of {}."
        notes.not_read(wording, Location(front.file.name, lines["dependsOn"]), quote(id), id)
    task = Task(
        id,
        front.text("title"),
        front.text("type"),
        depends_on=unique(map(resolve, written)),
        implied_depends_on=unique(map(resolve, misnamed)),
        write_set=front.entries("modified_files") or None,  # it is empty until someone records the files
        check=acceptance_criteria(front.body),
        status=status,
        hold=hold,
        group=front.text("milestone"),
        description=text_of(without_comments(front.body)),
        location=front.location,
        lines=lines,
    )
    return with_other_fields(task, front.record(*_READ_KEYS), (), notes)


def _state(id: str, front: FrontMatter, statuses: Sequence[str], notes: Notes) -> State:
    """Where the board's columns are known, only the last is final."""
    word, columns = front.text("status") or "", [status.casefold() for status in statuses]
    if front.file.name.split("/")[-2:-1] == ["completed"] or [word.casefold()] == columns[-1:]:
        return State("completed")
    if word.casefold() in columns and not state_named(word):
        return State("pending", None if word.casefold() == columns[0] else word)
    state = state_of(word, front.location, notes, id)
    if columns and state.status == "completed":
        wording = f"Backlog.md counts only the last status, {quote(statuses[-1])}, as finished, and not {{}}."
        notes.not_read(wording, front.location, quote(word), id)
        return State("pending", word)
    return state
