"""Where each task's inputs come from, and whether it may write its outputs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from workgraph import limits
from workgraph.lazy import cached_property
from workgraph.model import Task
from workgraph.paths import PathIndex, Pattern, looks_like_path, owners_by_pattern, patterns, patterns_of
from workgraph.relations import Relations
from workgraph.writes import written

# How an input names a task: "T1", "the output of T1", "T1's result", "schema (from T1)".
_RESULT_OF = r"(?:.*\b(?:(?:outputs?|results?) of|from) )?(?:task )?(.+?)(?:(?:'s |\.| )(?:outputs?|results?))?\)?"


class Supply(NamedTuple):
    """The other tasks that write or output one input, as masks."""

    entry: str
    earlier: int
    unordered: int
    later: int  # only those that output it: a later edit of a file does not put its existence in doubt
    completed: str | None  # a task out of scope that output it


def supplies(relations: Relations) -> dict[int, list[Supply]]:
    """By node, for the tasks that list inputs."""
    makers = _Makers(relations)
    known: dict[str | tuple[str, tuple[Pattern, ...]], tuple[Supply, int, int]] = {}
    found: dict[int, list[Supply]] = {}
    for node, task in enumerate(relations.tasks):
        if not task.inputs or task.is_milestone:
            continue
        found[node], own, ancestors = [], 1 << node, relations.ancestors[node]
        before = ancestors ^ own
        for entry, narrowed in _inputs(task.inputs):
            key = entry if narrowed is None else (entry, narrowed)
            if key not in known:
                known[key] = makers.of(entry, narrowed)
            supply, outputting, writing = known[key]
            # Most readers wait for everyone who makes their input. They share one supply, and so one long mask.
            if supply.earlier & before != supply.earlier:
                others = supply.earlier & ~own
                # Tasks that all edit a file in sharedWrites also read it, and have agreed not to wait for each other.
                merged = writing & own and relations.writes.is_merged(entry)
                unordered = 0 if merged else relations.unordered(node, others)
                later = outputting & others & relations.descendants[node]
                supply = Supply(entry, others & ancestors, unordered, later, supply.completed)
            found[node].append(supply)
    return found


def _inputs(entries: Sequence[str]) -> Iterable[tuple[str, tuple[Pattern, ...] | None]]:
    """Each entry but the exclusions, and its patterns if the list has any exclusion."""
    if "!" not in "".join(entries):
        return dict.fromkeys(entries).items()
    by_entry = defaultdict(list)
    for pattern, entry in patterns_of(filter(_fits_a_path, entries)).items():
        by_entry[entry].append(pattern)
    return [(entry, tuple(by_entry[entry])) for entry in entries if not (entry[0] == "!" and looks_like_path(entry))]


class _Outputs:
    """Who among some tasks outputs what."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self.tasks = tasks
        self.paths = PathIndex(owners_by_pattern(patterns_of(filter(looks_like_path, t.outputs or ())) for t in tasks))

    @cached_property
    def by_name(self) -> dict[str, int]:
        found: dict[str, int] = defaultdict(int)
        for node, task in enumerate(self.tasks):
            for entry in task.outputs or ():
                if not looks_like_path(entry):
                    found[_plain_name(entry)] |= 1 << node
        return found

    @cached_property
    def by_id(self) -> dict[str, int]:
        return {_plain_name(task.id): node for node, task in enumerate(self.tasks)}

    def named_by(self, name: str) -> int:
        """The task whose id the input is."""
        node = self.by_id.get(name)
        if node is None and _fits_a_path(name) and (result := re.fullmatch(_RESULT_OF, name)):
            node = self.by_id.get(result[1])
        return 0 if node is None else 1 << node


class _Makers:
    def __init__(self, relations: Relations) -> None:
        self._relations = relations

    @cached_property
    def _outputs(self) -> tuple[_Outputs, _Outputs]:
        """Of the tasks in scope, and of the others."""
        relations = self._relations
        finished = [task for task in relations.plan.tasks if task.status == "completed" and relations.scope != "all"]
        return _Outputs(relations.tasks), _Outputs(finished)

    def of(self, entry: str, narrowed: tuple[Pattern, ...] | None) -> tuple[Supply, int, int]:
        """The supply for a reader that waits for them all; those who output the input; and those who write it."""
        (current, past), writes = self._outputs, self._relations.writes
        outputting = writing = done = 0
        wanted = narrowed if narrowed is not None else patterns(entry) if _fits_a_path(entry) else ()
        if not (is_path := looks_like_path(entry)):
            name = _plain_name(entry)
            outputting, done = current.by_name.get(name, 0), past.by_name.get(name, 0)
            if outputting or done:
                wanted = ()
            else:
                writing, done = current.named_by(name), past.named_by(name)
        for pattern in wanted:
            # A word such as `src` is a folder only if someone names it as one: `**/*.py` would meet any word.
            find = PathIndex.owners_meeting if is_path or pattern.kind != "folder" else PathIndex.owners_within
            outputting |= find(current.paths, pattern)
            writing |= find(writes.exclusive, pattern) | find(writes.merged, pattern)
            done |= find(past.paths, pattern)
        completed = past.tasks[done.bit_length() - 1].id if done else None
        return Supply(entry, outputting | writing, 0, 0, completed), outputting, writing


def _fits_a_path(entry: str) -> bool:
    return len(entry) <= limits.NAME_LENGTH.most


def _plain_name(entry: str) -> str:
    return " ".join(entry.casefold().split())


def outputs_outside_write_set(task: Task) -> list[str]:
    if not task.outputs or task.write_set is None or task.write_set_guessed:
        return []
    return [entry for entry in dict.fromkeys(written(task).values()) if entry not in task.write_set]
