"""Ranks the files that a task may change, by a weighted sum of the evidence."""

import re
from collections.abc import Callable, Mapping
from itertools import islice
from typing import NamedTuple

from workgraph.model import Task
from workgraph.suggesting.evidence import Evidence
from workgraph.suggesting.layout import test_name
from workgraph.suggesting.named import is_about_tests
from workgraph.suggesting.signals import Signal, strongest
from workgraph.suggesting.suggestions import Suggestion


class _Weight(NamedTuple):
    thin: float  # for a task that declares no files
    declared: float  # for the files that a write set forgets


# Fitted to what the tasks of public plans went on to change, and rounded: see docs/repository.md.
WEIGHTS = {
    "edited": _Weight(1, 2.5),
    "named": _Weight(1, 1),
    "new": _Weight(3, 0),
    "unclaimed": _Weight(0, 2),
    "identifier": _Weight(0, 1),
    "contents": _Weight(2.5, 0.5),
    "path": _Weight(1.5, 1),
    "planned": _Weight(1.5, 0),
    "commits": _Weight(1, 1),
    "tasks": _Weight(1, 1.5),
    "popular": _Weight(0, 1),
    "recent": _Weight(1.5, 0),
    "test": _Weight(2.5, 2),
    "new test": _Weight(2.5, 1),
    "together": _Weight(0, 1.5),
    "companion": _Weight(0, 2),
    "scaffold": _Weight(0, 3),
    "barrel": _Weight(0, 2.5),
    "namesake": _Weight(0, 3.5),
    "manifest": _Weight(0.5, 4.5),
}
_DOCUMENT = _Weight(-1.5, -1)  # prose shares words with any task, and is seldom what changes
_TEST = _Weight(-0.5, 0)  # tests repeat the words of their subject
_ASKED_FOR = _Weight(1.5, 0)  # a document or a test, where the title speaks of such
_DOCUMENTS = re.compile(r"\b(?:docs?|document\w*|readme)\b", re.IGNORECASE)
_SURE = 7  # the score from which a guess counts as much as a declared file
_CORE_GUESSES = 3
_CANDIDATES = 20  # from each signal


def signals_of(task: Task, evidence: Evidence) -> dict[str, Signal]:
    signals = evidence.from_text(task)
    if declared := evidence.of_task[task.id].declared:
        return signals | evidence.from_files(task, dict.fromkeys(declared, 1))
    guesses = strongest(_scores(task, signals, is_declared=False), _CORE_GUESSES)
    core = {path: min(1, score / _SURE) for path, score in guesses.items() if score > 0}
    return signals | evidence.from_files(task, core)


def ranked_files(task: Task, evidence: Evidence, is_wanted: Callable[[str], bool], most: int) -> list[Suggestion]:
    signals, is_declared = signals_of(task, evidence), bool(task.write_set) and not task.write_set_guessed
    scores = _scores(task, signals, is_declared)
    wanted = (path for path in sorted(scores, key=lambda path: -scores[path]) if scores[path] > 0 and is_wanted(path))

    def is_likely(path: str) -> bool:
        if is_declared:
            return signals["manifest"].strengths.get(path) == 1
        return signals["edited"].strengths.get(path) == 1 and evidence.layout.fits(path)

    return [Suggestion(path, _why(path, signals, is_declared), is_likely(path)) for path in islice(wanted, most)]


def _scores(task: Task, signals: Mapping[str, Signal], is_declared: bool) -> dict[str, float]:
    weighted = [(weight, each.strengths) for name, each in signals.items() if (weight := WEIGHTS[name][is_declared])]
    candidates = sorted({path for _, strengths in weighted for path in strongest(strengths, _CANDIDATES)})
    return {
        path: sum(weight * strengths.get(path, 0) for weight, strengths in weighted)
        + _for_kind_of_file(task, path, is_declared)
        for path in candidates
    }


def _for_kind_of_file(task: Task, path: str, is_declared: bool) -> float:
    if path.endswith(".md"):
        return _DOCUMENT[is_declared] + _ASKED_FOR[is_declared] * bool(_DOCUMENTS.search(task.title or ""))
    return _TEST[is_declared] + _ASKED_FOR[is_declared] * is_about_tests(task) if test_name(path) else 0


def _why(path: str, signals: Mapping[str, Signal], is_declared: bool) -> str:
    """The two weightiest reasons."""
    parts = {name: WEIGHTS[name][is_declared] * each.strengths.get(path, 0) for name, each in signals.items()}
    reasons = dict.fromkeys(signals[name].why(path) for name in strongest(parts, 4) if parts[name])
    return " ".join(list(reasons)[:2])
