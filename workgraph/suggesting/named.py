"""The files that each task declares or names, as paths from the repository's root."""

import posixpath
import re
from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from workgraph.model import Task
from workgraph.paths import patterns_of
from workgraph.paths.mentions import files_edited_in
from workgraph.paths.names import EXTENSIONS
from workgraph.suggesting.layout import Layout, test_name

_WORD = re.compile(r"(?:[\w.@$~/+-]|(?<=/)(?:\([\w-]++\)|\[[\w.]++\]))++")  # with folders such as (auth) and [id]
_PATH = re.compile(r"(?:(?!\.\.?/|\.git/)[\w.()\[\]+-]++/)*+\.?\w[\w.+-]*+")
_LIBRARY = re.compile(r"[A-Z][a-z]+\.js")  # Node.js
_TESTS = re.compile(r"\b(?:tests?|testing|e2e)\b|\[unit\]", re.IGNORECASE)
_LONGEST_PATH = 200
_MOST_READINGS = 3  # of a short name


class TaskFiles(NamedTuple):
    """A named file has a strength, which is less than 1 where it is unsure which file is meant."""

    declared: Sequence[str]
    named: Mapping[str, float]
    edited: Mapping[str, float]  # those of the named that it says it changes

    @property
    def own(self) -> Collection[str]:
        return self.declared or self.edited


def is_about_tests(task: Task) -> bool:
    return bool(_TESTS.search(task.title or ""))


def files_of_tasks(
    tasks: Sequence[Task], files: frozenset[str], layout: Layout, is_work: Callable[[str], bool]
) -> dict[str, TaskFiles]:
    """By id. One task's `src/store/db.py` also places another's plain `db.py`."""
    declared = {task.id: [] if task.write_set_guessed else _files(task.write_set, files) for task in tasks}
    spelt = {task.id: list(filter(is_work, _names(task, files))) for task in tasks}
    full = {path for paths in declared.values() for path in paths}
    full |= {
        layout.rooted(name)
        for id, names in spelt.items()
        for name in names
        if not declared[id] and "/" in name and not layout.ending_in(name)
    }
    planned = Layout(full - files)

    def readings(name: str) -> dict[str, float]:
        found = _readings(name, layout, planned)
        return {path: strength for path, strength in found.items() if is_work(path)}

    by_id = {}
    for task in tasks:
        # "Unit tests for cart.py" leaves cart.py as it is.
        in_title = (name for name in _named_in(task.title or "", files) if test_name(name) or not is_about_tests(task))
        says_edit = {*files_edited_in(task.text), *in_title, *_promised(task, files)}
        named: dict[str, float] = {}
        edited: dict[str, float] = {}
        for name in spelt[task.id]:
            if (found := readings(name)).keys().isdisjoint(declared[task.id]):
                for target in (named, edited) if name in says_edit else (named,):
                    target |= {path: max(strength, target.get(path, 0)) for path, strength in found.items()}
        by_id[task.id] = TaskFiles(declared[task.id], named, edited)
    return by_id


def _readings(name: str, existing: Layout, planned: Layout) -> dict[str, float]:
    found = existing.ending_in(name) + planned.ending_in(name)
    if not found and name.endswith(".js"):  # TypeScript imports `a.ts` as `a.js`
        found = existing.ending_in(f"{name[:-2]}ts") + planned.ending_in(f"{name[:-2]}ts")
    if found:
        found = [name] if name in found else found
        return dict.fromkeys(found, 1 / len(found)) if len(found) <= _MOST_READINGS else {}
    if "/" in name:
        return {existing.rooted(name): 1}
    if test_name(name) and (source := existing.source_of(name)):
        return {posixpath.join(posixpath.dirname(existing.test_of(source) or source), name): 1}
    return {name: 0.4}  # nothing tells its folder


def _files(entries: Sequence[str] | None, existing: Container[str]) -> list[str]:
    return [each.text for each in patterns_of(entries or ()) if _is_file(each.text, existing)]


def _promised(task: Task, existing: Container[str]) -> list[str]:
    return _files((*(task.write_set or ()), *(task.outputs or ())), existing)


def _names(task: Task, existing: Container[str]) -> list[str]:
    return list(dict.fromkeys((*_named_in(task.text, existing), *_promised(task, existing))))


def _named_in(text: str, existing: Container[str]) -> Iterator[str]:
    words = (word.rstrip(".-").removeprefix("@").removeprefix("./") for word in dict.fromkeys(_WORD.findall(text)))
    # A script called `test` is seldom what that word means.
    return (word for word in words if not (word.isalpha() and word.islower()) and _is_file(word, existing))


def _is_file(word: str, existing: Container[str]) -> bool:
    if word in existing:
        return True
    *folders, name = word.split("/")
    if len(word) > _LONGEST_PATH or not _has_ending(name) or _LIBRARY.fullmatch(word):
        return False
    return bool(_PATH.fullmatch(word)) and not any(map(_has_ending, folders))  # not "a.py/b.py", for either of two


def _has_ending(name: str) -> bool:
    _, dot, ending = name.rpartition(".")
    return bool(dot) and ending in EXTENSIONS
