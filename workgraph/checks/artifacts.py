"""Where each task's inputs come from, and whether it may write its outputs."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import filterfalse
from typing import NamedTuple

from workgraph import limits
from workgraph.graph import masks_by
from workgraph.grouping import grouped
from workgraph.lazy import cached_property
from workgraph.model import Task
from workgraph.paths import (
    PathIndex,
    Pattern,
    are_plain_files,
    fails_as_path,
    looks_like_path,
    owners_by_pattern,
    patterns,
    patterns_of,
)
from workgraph.relations import Relations

# How an input names a task: "T1", "the output of T1", "T1's result", "schema (from T1)".
_RESULT_OF = r"(?:.*\b(?:(?:outputs?|results?) of|from) )?(?:task )?(.+?)(?:(?:'s |\.| )(?:outputs?|results?))?\)?"

_Narrowed = tuple[Pattern, ...] | None  # an input's patterns, if its list has exclusions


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
    usual = cache(makers.supply)
    found: dict[int, list[Supply]] = {}
    for node, task in enumerate(relations.tasks):
        if not task.inputs or task.is_milestone:
            continue
        found[node], own, ancestors = [], 1 << node, relations.ancestors[node]
        before = ancestors ^ own
        for entry, narrowed in _inputs(task.inputs):
            supply = usual(entry, narrowed)
            # Most readers wait for everyone who makes their input. They share one supply, and so one long mask.
            if supply.earlier & before != supply.earlier:
                others = supply.earlier & ~own
                # Tasks that all edit a file in sharedWrites also read it, and have agreed not to wait for each other.
                merged = supply.earlier & own and relations.writes.is_merged(entry)
                unordered = 0 if merged else relations.unordered(node, others)
                later = others & relations.descendants[node]
                later = later and later & makers.all_outputs.of(entry, narrowed)
                supply = Supply(entry, others & ancestors, unordered, later, supply.completed)
            found[node].append(supply)
    return found


def unclear_inputs(task: Task) -> list[str]:
    return [] if not task.inputs or are_plain_files(task.inputs) else list(filter(fails_as_path, task.inputs))


def _inputs(entries: Sequence[str]) -> Iterable[tuple[str, _Narrowed]]:
    """Each entry but the exclusions."""
    if "!" not in "".join(entries):
        return dict.fromkeys(entries).items()
    by_entry = grouped((entry, each) for each, entry in patterns_of(filter(_fits_a_path, entries)).items())
    kept = (entry for entry in entries if not (entry.startswith("!") and looks_like_path(entry)))
    return [(entry, tuple(by_entry.get(entry, ()))) for entry in kept]


class _Outputs:
    """Which of the tasks output a path or a named artifact. Only tasks that pass `counts` are indexed."""

    def __init__(self, tasks: Sequence[Task], counts: Callable[[Task], bool] = lambda task: True) -> None:
        outputs = [task.outputs if task.outputs and counts(task) else () for task in tasks]
        self.paths = PathIndex(owners_by_pattern(patterns_of(filter(looks_like_path, each)) for each in outputs))
        named = ((entry, node) for node, each in enumerate(outputs) for entry in filterfalse(looks_like_path, each))
        self.names = masks_by((_plain_name(entry), node) for entry, node in named)

    def of(self, entry: str, narrowed: _Narrowed) -> int:
        named = self.names.get(_plain_name(entry), 0) if self.names else 0
        return named | _owners(self.paths, entry, narrowed)


class _Makers:
    """Finds the tasks that make an input. Each index is built when it is first needed."""

    def __init__(self, relations: Relations) -> None:
        self._relations = relations

    def supply(self, entry: str, narrowed: _Narrowed) -> Supply:
        """The supply of an input to a task that waits for all of its makers."""
        writes, finished = self._relations.writes, self._relations.out_of_scope
        makers = self._unwritten.of(entry, narrowed)
        done = self._finished.of(entry, narrowed) if finished else 0
        completed = finished[done.bit_length() - 1].id if done else None
        is_path = looks_like_path(entry)
        if is_path or not (completed or _plain_name(entry) in self._unwritten.names):
            makers |= _owners(writes.exclusive, entry, narrowed) | _owners(writes.merged, entry, narrowed)
            if not (is_path and makers) and (id := self._task_named(entry)):
                node = self._relations.node_of.get(id)
                makers, completed = (makers, id) if node is None else (makers | 1 << node, completed)
        return Supply(entry, makers, 0, 0, completed)

    def _task_named(self, entry: str) -> str | None:
        name = _plain_name(entry)
        if name not in self._ids and _fits_a_path(name) and (result := re.fullmatch(_RESULT_OF, name)):
            name = result[1]
        return self._ids.get(name)

    @cached_property
    def _ids(self) -> dict[str, str]:
        return {_plain_name(task.id): task.id for task in self._relations.plan.tasks}

    @cached_property
    def _unwritten(self) -> _Outputs:
        """Plain files among the outputs are found as writes, and need no second index."""
        return _Outputs(self._relations.tasks, lambda t: t.is_milestone or not are_plain_files(t.outputs or ()))

    @cached_property
    def all_outputs(self) -> _Outputs:
        return _Outputs(self._relations.tasks)

    @cached_property
    def _finished(self) -> _Outputs:
        return _Outputs(self._relations.out_of_scope)


def _owners(index: PathIndex, entry: str, narrowed: _Narrowed) -> int:
    found = 0
    if index.owners and _fits_a_path(entry):
        for pattern in patterns(entry) if narrowed is None else narrowed:
            # A word such as `src` is a folder only if someone names it as one: `**/*.py` would meet any word.
            is_word = pattern.kind == "folder" and not looks_like_path(entry)
            found |= index.owners_within(pattern) if is_word else index.owners_meeting(pattern)
    return found


def _fits_a_path(entry: str) -> bool:
    return len(entry) <= limits.NAME_LENGTH.most


def _plain_name(entry: str) -> str:
    return " ".join(entry.casefold().split())


def outputs_outside_write_set(task: Task, writes: Mapping[Pattern, str]) -> list[str]:
    if not task.outputs or task.write_set is None or task.write_set_guessed:
        return []
    declared = set(task.write_set)
    return [entry for entry in dict.fromkeys(writes.values()) if entry not in declared]
