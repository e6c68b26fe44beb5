"""Claude Code keeps each dependency twice: under `blockedBy` of one task, and under `blocks` of the other."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from workgraph.editing.splicing import Splicer
from workgraph.editing.writers import Revision, entries

_STATUSES = {"pending": "pending", "running": "in_progress", "completed": "completed"}


def write(revision: Revision) -> Mapping[str, str]:
    entries.refuse_shared_ids(revision)
    texts, names = dict(revision.texts), {task.id: task.location.file for task in revision.plan.tasks}
    changes = list(revision.changed)
    for task in revision.added:
        if task.id.isdecimal() and (name := entries.new_file(revision, f"{task.id}.json")):
            entry = {"id": task.id, "subject": task.label, "description": task.description or "", "status": "pending"}
            names[task.id], texts[name] = name, json.dumps(entry | {"blocks": [], "blockedBy": []}, indent=2)
            changes.append(entries.as_change(task))
    values: dict[str, dict[str, Any]] = defaultdict(dict)
    freed, blocked = defaultdict(set), defaultdict(list)
    for change in changes:
        id = change.old.id
        values[id] |= {"subject": entries.title(change), "status": entries.status(change, _STATUSES)}
        values[id]["blockedBy"] = entries.dependencies(change)
        for other in entries.dropped_edges(change):
            freed[other].add(id)
        for other in entries.added_edges(change):
            blocked[other].append(id)
    for id in (freed.keys() | blocked.keys()) & names.keys():
        values[id]["blocks"] = entries.ListEdit(freed[id].__contains__, blocked[id])
    for id, new in values.items():
        splicer = Splicer(texts[names[id]], is_json=True)
        entries.set_values(splicer, splicer.root, new)
        texts[names[id]] = splicer.result()
    return texts
