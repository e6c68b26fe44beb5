"""Cursor keeps each todo's text, status and dependencies in the plan's front matter."""

from collections.abc import Mapping

from workgraph.editing.splicing import Splicer
from workgraph.editing.writers import Revision, entries
from workgraph.formats.reader import File
from workgraph.formats.shared.entries import dependency_key
from workgraph.formats.shared.front_matter import FrontMatter

_STATUSES = {"pending": "pending", "running": "in_progress", "completed": "completed"}


def write(revision: Revision) -> Mapping[str, str]:
    entries.refuse_shared_ids(revision)
    name = revision.plan.location.file
    text = revision.texts[name]
    for key in filter(FrontMatter(File(name, text)).has, ("todos", "phases")):
        _, start, end = FrontMatter(File(name, text)).span(key)
        splicer = Splicer(text[start:end], is_json=False)
        for holder in [splicer.root] if key == "todos" else splicer.root.items[1].items:
            todos = entries.entries_by_id(holder.fields().get("todos"))
            for change in (change for change in revision.changed if change.old.id in todos):
                todo = todos[change.old.id]
                values = {
                    "content": None if change.old.description else entries.title(change),  # or the rest would be lost
                    "status": entries.status(change, _STATUSES),
                    dependency_key(todo.fields()): entries.dependencies(change),
                }
                entries.set_values(splicer, todo, values)
            added = [
                {"id": task.id, "content": task.label, "status": _STATUSES.get(task.status, "pending")}
                | ({"dependencies": list(task.depends_on)} if task.depends_on else {})
                for task in (revision.added if key == "todos" else ())
            ]
            if todos:
                removed = [todos[task.id] for task in revision.removed if task.id in todos]
                entries.replace_entries(splicer, holder, "todos", removed, added)
        text = text[:start] + splicer.result() + text[end:]
    return {name: text}
