"""Where each task's inputs come from, and whether it may write its outputs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from workgraph.model import Task
from workgraph.paths import PathIndex, looks_like_path, owners_by_pattern, path_outside, patterns
from workgraph.relations import Relations


class Supply(NamedTuple):
    """The other tasks that write or output one input, as masks."""

    entry: str
    earlier: int
    unordered: int
    later: int  # only those that output it: a later edit of a file does not put its existence in doubt
    completed: str | None  # a task out of scope that output it


def supplies(relations: Relations) -> dict[int, list[Supply]]:
    """By node, for the tasks that list inputs."""
    readers = {node: task.inputs for node, task in enumerate(relations.tasks) if task.inputs and not task.is_milestone}
    if not readers:
        return {}
    finished = [task for task in relations.plan.tasks if task.status == "completed" and relations.scope != "all"]
    outputters = _finder([task.outputs or () for task in relations.tasks])
    writes = relations.writes
    writers = _finder([task.write_set or () for task in relations.tasks], writes.exclusive, writes.merged)
    finishers = _finder([task.outputs or () for task in finished])
    readers_of: dict[str, list[int]] = defaultdict(list)
    for node, inputs in readers.items():
        for entry in inputs:
            readers_of[entry].append(node)
    found: dict[tuple[int, str], Supply] = {}
    for entry, nodes in readers_of.items():
        outputting, writing, done = outputters(entry), writers(entry), finishers(entry)
        everyone = outputting | writing
        # Most readers wait for everyone who makes their input. They share one supply, and so one long mask.
        usual = Supply(entry, everyone, 0, 0, finished[done.bit_length() - 1].id if done else None)
        for node in nodes:
            if everyone & relations.ancestors[node] == everyone and not everyone >> node & 1:
                found[node, entry] = usual
                continue
            makers = everyone & ~(1 << node)
            # Tasks that all edit a file in sharedWrites also read it, and have agreed not to wait for each other.
            merged = writing >> node & 1 and writes.is_merged(entry)
            found[node, entry] = usual._replace(
                earlier=makers & relations.ancestors[node],
                unordered=0 if merged else relations.unordered(node, makers),
                later=outputting & makers & relations.descendants[node],
            )
    return {node: [found[node, entry] for entry in inputs] for node, inputs in readers.items()}


def _finder(entries_by_node: Sequence[Iterable[str]], *indexes: PathIndex) -> Callable[[str], int]:
    """Who lists an entry: by overlap if it is a path, and otherwise by name. `indexes` hold the paths if given."""
    named: dict[str, int] = defaultdict(int)
    for node, entries in enumerate(entries_by_node):
        for entry in entries:
            if not looks_like_path(entry):
                named[_plain_name(entry)] |= 1 << node
    indexes = indexes or (PathIndex(owners_by_pattern(filter(looks_like_path, each) for each in entries_by_node)),)

    def find(entry: str) -> int:
        if not looks_like_path(entry):
            return named.get(_plain_name(entry), 0)
        found = 0
        for pattern in patterns(entry):
            for index in indexes:
                found |= index.owners_meeting(pattern)
        return found

    return find


def _plain_name(entry: str) -> str:
    return " ".join(entry.casefold().split())


def outputs_outside_write_set(task: Task) -> list[str]:
    if not task.outputs or task.write_set is None or task.write_set_guessed:
        return []
    written = set(task.write_set)
    others = [entry for entry in task.outputs if entry not in written and looks_like_path(entry)]
    if not others:
        return []
    allowed = PathIndex(owners_by_pattern([task.write_set]))
    return [entry for entry in others if any(path_outside(p, allowed.meeting(p)) for p in patterns(entry))]
