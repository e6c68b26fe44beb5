"""Beads' truth is its database, and the file only an export. So changes are shown here, and made by `bd` commands."""

import shlex
from collections.abc import Iterator, Mapping

from workgraph.editing.spans import Node
from workgraph.editing.splicing import Splicer
from workgraph.editing.writers import Revision, TaskChange, entries
from workgraph.formats.tools.beads import is_list
from workgraph.model import Plan

_STATUSES = {
    "pending": "open", "running": "in_progress", "completed": "closed", "blocked": "blocked", "deferred": "deferred",
}  # fmt: skip


def write(revision: Revision) -> Mapping[str, str]:
    name = revision.plan.location.file
    text = revision.texts[name]
    if is_list(text):
        entries.refuse_shared_ids(revision)
        splicer = Splicer(text, is_json=True)
        issues = entries.entries_by_id(splicer.root.fields().get("data", splicer.root))
        for change in revision.changed:
            _change(splicer, issues[change.old.id], change)
        return {name: splicer.result()}
    lines = text.split("\n")
    for change in revision.changed:
        position = (change.old.location.line or 1) - 1
        splicer = Splicer(lines[position], is_json=True)
        _change(splicer, splicer.root, change)
        lines[position] = splicer.result()
    return {name: "\n".join(lines)}


def _change(splicer: Splicer, issue: Node, change: TaskChange) -> None:
    values = {
        "title": entries.title(change),
        "status": entries.status(change, _STATUSES),
        "estimated_minutes": _minutes(change),
    }
    dropped, id = entries.dropped_edges(change), change.old.id
    added = [{"issue_id": id, "depends_on_id": other, "type": "blocks"} for other in entries.added_edges(change)]
    links = issue.fields().get("dependencies")
    if links and links.kind == "list":
        gone = [link for link in links.items if _blocker(link) in dropped]
        entries.replace_entries(splicer, issue, "dependencies", gone, added)
        added = []
    entries.set_values(splicer, issue, values | {"dependencies": added or None})


def _minutes(change: TaskChange) -> int | None:
    return round(change.new.duration.amount) if change.new.duration and entries.duration(change) else None


def _blocker(link: Node) -> str | None:
    fields = {key: node.text for key, node in link.fields().items()}
    kind = fields.get("type") or fields.get("dependency_type") or "blocks"
    return fields.get("depends_on_id") or fields.get("id") or link.text if kind.endswith("blocks") else None


def commands(before: Plan, after: Plan) -> Iterator[str]:
    known = {task.id: task for task in before.tasks}
    for change in (TaskChange(known[task.id], task) for task in after.tasks if known.get(task.id, task) != task):
        id = change.old.id
        # An implied dependency is a link of the task's own only where it names a missing issue.
        dropped = {other for other in entries.dropped_edges(change) if other not in known}
        dropped |= set(change.old.depends_on) - set(change.new.depends_on)
        yield from (shlex.join(["bd", "dep", "remove", id, other]) for other in sorted(dropped))
        yield from (shlex.join(["bd", "dep", "add", id, other]) for other in entries.added_edges(change))
        if title := entries.title(change):
            yield shlex.join(["bd", "update", id, f"--title={title}"])
        if minutes := _minutes(change):
            yield shlex.join(["bd", "update", id, f"--estimate={minutes}"])
        if status := entries.status(change, _STATUSES):
            yield shlex.join(["bd", "close", id] if status == "closed" else ["bd", "update", id, f"--status={status}"])
