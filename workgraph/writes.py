"""What each task writes, and whose writes overlap, whatever their order. Nodes and masks are as in `relations`."""

from collections.abc import Iterable, Sequence

from workgraph.graph import mask_of
from workgraph.model import Task
from workgraph.paths import (
    PathIndex,
    Pattern,
    are_plain_files,
    fails_as_path,
    granted,
    looks_like_path,
    owners_by_pattern,
    patterns,
    patterns_of,
    read_entry,
)


def written(task: Task) -> dict[Pattern, str]:
    """Each pattern with its entry: those of the write set, then the paths in `outputs` that it does not cover."""
    listed = patterns_of(task.write_set or ())
    if not task.outputs or task.is_milestone:
        return listed
    folders = tuple(each.text for each in listed if each.text.endswith("/") and not each.without)
    entries: Iterable[str] = filter(looks_like_path, task.outputs)
    if are_plain_files(task.outputs):
        files = {each.text for each in listed}
        entries = [entry for entry in task.outputs if entry not in files and not entry.startswith(folders)]
    outputs = patterns_of(entries)
    others = [each for each in outputs if each not in listed]
    if others and listed:
        index = PathIndex(owners_by_pattern([listed]))
        others = [each for each in others if not index.contains(each)]
    # An output such as `/api/users` is more likely a route than a folder.
    return listed | {each: outputs[each] for each in others if each.kind == "file" or not each.outside}


def unclear_writes(task: Task) -> list[tuple[str, str]]:
    """Each field and entry that keeps the task's writes from being known in full."""
    entries = task.write_set or ()
    if are_plain_files([*entries, *(task.outputs or ())]):
        return []
    found = [("writeSet", entry) for entry in entries if not read_entry(entry).clear]
    if entries and not found and all(entry.startswith("!") for entry in entries):
        found.append(("writeSet", entries[0]))
    return found + [("outputs", entry) for entry in task.outputs or () if fails_as_path(entry)]


def declarations(tasks: Sequence[Task], shared_writes: Sequence[str]) -> object:
    """All that `Writes` rests on."""
    return [(task.write_set, task.outputs, task.outputs and task.is_milestone) for task in tasks], shared_writes


class Writes:
    def __init__(self, tasks: Sequence[Task], shared_writes: Sequence[str]) -> None:
        self.declared = declarations(tasks, shared_writes)
        self.by_node = list(map(written, tasks))
        plain = are_plain_files([entry for t in tasks for each in (t.write_set, t.outputs) for entry in each or ()])
        self.unclear = 0 if plain else mask_of(node for node, task in enumerate(tasks) if unclear_writes(task))
        self._shared = PathIndex(owners_by_pattern([patterns_of(granted(shared_writes))]))
        owners = owners_by_pattern(self.by_node)
        merged = list(filter(self._shared.contains, owners)) if shared_writes else []
        self.merged = PathIndex({pattern: owners.pop(pattern) for pattern in merged})  # who writes within sharedWrites
        self.exclusive = PathIndex(owners)  # and who writes all else

        met = ((pattern, self.exclusive.owners_meeting(pattern)) for pattern in self.exclusive.crowded())
        distinct: dict[int, int] = {}  # equal masks share their memory
        # For each exclusive entry that two or more tasks meet, those tasks.
        self.rivals = {pattern: distinct.setdefault(mask, mask) for pattern, mask in met if mask.bit_count() > 1}
        # For each node, the tasks whose write sets overlap its own. It may hold the node itself.
        self.overlaps = join_by_owner(len(tasks), ((owners[each], mask) for each, mask in self.rivals.items()))

    def is_merged(self, entry: str) -> bool:
        """Whether all of the entry lies within `sharedWrites`."""
        found = patterns(entry) if self._shared.owners else ()
        return bool(found) and all(each not in self.exclusive.owners and self._shared.contains(each) for each in found)


def join_by_owner(size: int, masks: Iterable[tuple[Sequence[int], int]]) -> list[int]:
    """For each node, the union of the masks that list it among their owners."""
    joined = [0] * size
    for owners, mask in masks:
        for node in owners:
            # Taking a first mask as it is lets ten thousand writers of one file share one integer.
            joined[node] = joined[node] | mask if joined[node] else mask
    return joined
