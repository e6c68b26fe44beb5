"""Task Master keeps dependencies, titles and statuses. Any field that it does not know is lost at its next update."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from workgraph.editing.spans import Node
from workgraph.editing.splicing import Splicer
from workgraph.editing.writers import Revision, TaskChange, entries
from workgraph.errors import UnwritableError
from workgraph.formats.reader import File
from workgraph.formats.tools.taskmaster import keys_to_tasks
from workgraph.graph import mask_of
from workgraph.grouping import grouped
from workgraph.model import Task
from workgraph.wording import quote

_STATUSES = {
    "pending": "pending", "running": "in-progress", "completed": "done", "blocked": "blocked", "deferred": "deferred",
}  # fmt: skip


def unwritable_waits(tasks: Sequence[Task]) -> list[int]:
    """A subtask cannot name a whole task."""
    whole = mask_of(node for node, task in enumerate(tasks) if "." not in task.id)
    return [whole if "." in task.id else 0 for task in tasks]


def write(revision: Revision) -> Mapping[str, str]:
    entries.refuse_shared_ids(revision)
    name = revision.plan.location.file
    splicer = Splicer(revision.texts[name], is_json=True)
    holder = splicer.root
    for key in keys_to_tasks(File(name, revision.texts[name]), revision.plan):
        holder = holder.fields()[key]
    tasks = entries.entries_by_id(holder.fields()["tasks"])
    places = {id: (task, "") for id, task in tasks.items()} | {  # each entry, with its parent's id if it has one
        id if id.startswith(f"{parent}.") else f"{parent}.{id}": (entry, parent)
        for parent, task in tasks.items()
        for id, entry in entries.entries_by_id(task.fields().get("subtasks")).items()
    }
    numbered = any(not task.fields()["id"].style for task in tasks.values())
    for change in revision.changed:
        entry, parent = places[change.old.id]
        _change_relevant_files(splicer, entry, change)
        entries.set_values(splicer, entry, {**_values(change, parent, numbered), **entries.added_fields(change, entry)})
    removed = grouped((parent, entry) for entry, parent in (places[task.id] for task in revision.removed))
    added: dict[str, list[entries.Values]] = defaultdict(list)
    for task in revision.added:
        parent, _, number = task.id.rpartition(".")
        if number.isdecimal() and (not parent or (parent in tasks and "subtasks" in tasks[parent].fields())):
            added[parent].append(_new_entry(task, parent, _number(number, numbered or bool(parent)), numbered))
    for parent in removed.keys() | added.keys():
        owner, key = (tasks[parent], "subtasks") if parent else (holder, "tasks")
        if owner not in removed.get("", ()):
            entries.replace_entries(splicer, owner, key, removed.get(parent, ()), added[parent])
    return {name: splicer.result()}


def _change_relevant_files(splicer: Splicer, entry: Node, change: TaskChange) -> None:
    """Only where they declare the task's files already, and so would win over the side file."""
    listed, edit = entry.fields().get("relevantFiles"), entries.files(change)
    if listed and listed.items and edit and change.old.write_set:
        gone = [file for file in listed.items if edit.drops(file.fields().get("path", file).text)]
        added = [{"path": path, "description": "", "action": "modify"} for path in edit.added]
        entries.replace_entries(splicer, entry, "relevantFiles", gone, added)


def _new_entry(task: Task, parent: str, id: int | str, numbered: bool) -> entries.Values:
    waits = _values(entries.as_change(task), parent, numbered)["dependencies"]
    return {
        "id": id,
        "title": task.label,
        "description": task.description or task.label,
        "status": _STATUSES.get(task.hold or task.status, "pending"),
        "dependencies": waits.added if waits else [],
        **({} if parent else {"subtasks": []}),
    }


def _values(change: TaskChange, parent: str, numbered: bool) -> entries.Values:
    """In a subtask, a bare number is a sibling. It has no way to name a top-level task."""

    def resolve(reference: str) -> str:
        return f"{parent}.{reference}" if parent and "." not in reference else reference

    def spell(id: str) -> Any:
        owner, dot, own = id.partition(".")
        if parent and not dot:
            raise UnwritableError(
                f"In Task Master a subtask cannot wait for a whole task. Let {quote(parent)} wait for {quote(id)}."
            )
        return _number(own, True) if parent and owner == parent else _number(id, numbered)

    return {
        "title": entries.title(change),
        "status": entries.status(change, _STATUSES),
        "dependencies": entries.dependencies(change, resolve, spell),
    }


def _number(id: str, numbered: bool) -> int | str:
    return int(id) if numbered and id.isdecimal() and len(id) < 16 and id == str(int(id)) else id
