"""The fix for a registry or a barrel that several tasks add a line to: one later task makes all of those edits."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from pathlib import PurePosixPath
from typing import Any

from workgraph.edits import MOST_EDITS, AddEntry, Edit, SetListEntry, add_dependency
from workgraph.graph import mask_of, members
from workgraph.lazy import regex
from workgraph.model import Finding, Task, shared_files
from workgraph.paths import read_entry
from workgraph.rules.rule import Context, Offers
from workgraph.wording import listing, shorten

_REGISTRY = regex(
    r"(?:.*[._-])?(?:index|__init__|mod|lib|main|cli|app|server|routes?|router|urls|registry|commands|plugins|exports"
    r"|modules?|providers|sidebars?|nav|navigation|menu|changelog)",
    re.IGNORECASE,
)
_MINUTES_PER_EDIT = 5


def follow_up(context: Context, finding: Finding) -> Offers:
    path, lookup = finding.path or "", context.lookup
    if not _REGISTRY.fullmatch(PurePosixPath(path).stem) or len(finding.tasks) > MOST_EDITS:
        return
    indexes = lookup.unique(finding.tasks)
    tasks = [context.plan.tasks[index] for index in indexes]
    drops = [list(_drops(index, task, path)) for index, task in zip(indexes, tasks, strict=True)]
    only_registers = all(len(task.write_set or ()) > 1 for task in tasks)  # or else this file is a task's whole work
    if not (tasks and only_registers and all(drops)) or any(map(lookup.has_started, indexes)):
        return
    new = _new_task(context.plan.tasks, tasks, path)
    new["dependsOn"] = lookup.latest(finding.tasks)
    waits = [add_dependency(index, new["id"]) for index in _waiting_for(context, indexes)]
    edits = [*(edit for each in drops for edit in each), *_settled_pairs(indexes, tasks, path), *waits]
    yield f"Move the edits of {shorten(path, 40)} into one follow-up task", [*edits, AddEntry("tasks", new)]


def _drops(index: int, task: Task, path: str) -> Iterator[Edit]:
    for field, entries in (("writeSet", task.write_set), ("outputs", task.outputs)):
        for entry in entries or ():
            if read_entry(entry).paths == (path,):
                yield SetListEntry("tasks", index, field, entry, None)


def _settled_pairs(indexes: Sequence[int], tasks: Sequence[Task], path: str) -> Iterator[Edit]:
    """Where the plan says that two tasks share files, and this was the only one, they no longer do."""
    for (index, one), (other_index, other) in combinations(zip(indexes, tasks, strict=True), 2):
        resource = shared_files(one.id, other.id)
        if resource in one.resources and set(one.write_set or ()) & set(other.write_set or ()) == {path}:
            yield from (SetListEntry("tasks", each, "resources", resource, None) for each in (index, other_index))


def _waiting_for(context: Context, indexes: Sequence[int]) -> list[int]:
    """The first tasks that come after any of these and before none. They may rely on the edits."""
    ancestors = context.lookup.ancestors
    group = mask_of(indexes)
    later = mask_of(index for index, mask in enumerate(ancestors) if mask & group)
    # A parent's dependencies count for its subtasks too, which would make a cycle.
    tasks = context.plan.tasks
    parents = {tasks[index].id.rpartition(".")[0] for index in indexes}
    later &= ~mask_of(index for index in members(later) if tasks[index].id in parents)
    after = mask_of(index for index in members(later) if not any(ancestors[each] >> index & 1 for each in indexes))
    return [at for at in members(after) if ancestors[at] & after == 1 << at and not context.lookup.has_started(at)]


def _new_task(everyone: Sequence[Task], tasks: Sequence[Task], path: str) -> dict[str, Any]:
    # Its id is modelled on one of the highest level, since a subtask may be unable to wait for a whole task.
    model = min(reversed(tasks), key=lambda task: task.id.count("."))
    new: dict[str, Any] = {
        "id": _next_id(model.id, {task.id for task in everyone}),
        "title": f"Update {path} for {listing((task.id for task in tasks), most=20)}",
        "writeSet": [path],
    }
    if durations := [task.duration for task in tasks if task.duration]:
        shortest = min(durations)
        new["duration"] = f"{_MINUTES_PER_EDIT * len(tasks)}m" if shortest.timed else shortest.text
    return new


def _next_id(like: str, taken: set[str]) -> str:
    """In the plan's own numbering, if it has one, since a tool may know no other."""
    numbered = re.fullmatch(r"(.*?)(\d{1,9})", like)
    prefix, width = (numbered[1], len(numbered[2]) * numbered[2].startswith("0")) if numbered else ("follow-up-", 0)
    endings = (id.removeprefix(prefix) for id in taken if id.startswith(prefix))
    last = max((int(ending) for ending in endings if re.fullmatch("[0-9]{1,9}", ending)), default=0)
    return f"{prefix}{last + 1:0{width}}"
