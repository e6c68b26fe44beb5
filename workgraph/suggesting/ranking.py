"""Ranks the files that a task may change, by a weighted sum of the evidence."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from workgraph.model import Task
from workgraph.suggesting.layout import test_name
from workgraph.suggesting.signals import Evidence, Signal, strongest
from workgraph.suggesting.suggestions import Suggestion


class _Weight(NamedTuple):
    thin: float  # for a task that declares no files
    declared: float  # for the files that a write set forgets


# Fitted to what the tasks of public plans went on to change, and rounded: see docs/repository.md.
WEIGHTS = {
    "edited": _Weight(1.5, 1.5),
    "named": _Weight(1, 1.5),
    "new": _Weight(2, 0),
    "contents": _Weight(2, 1),
    "path": _Weight(1.5, 0),
    "planned": _Weight(2, 0),
    "commits": _Weight(1.5, 1.5),
    "tasks": _Weight(1, 2),
    "recent": _Weight(1, 0),
    "test": _Weight(2.5, 0),
    "importing test": _Weight(0, 2.5),
    "companion": _Weight(0, 3),
    "barrel": _Weight(2.5, 1),
    "lock file": _Weight(1, 2),
    "installs": _Weight(1, 2.5),
    "package": _Weight(0, 1.5),
}
_DOCUMENT = _Weight(-1, 0)  # prose shares words with any task, and is seldom what changes
_TEST = _Weight(-0.5, 0.5)  # tests repeat the words of their subject, but write sets often forget them
_LIKELY_FORGOTTEN = 6  # the least score
_SURE = 7  # the score from which a guess counts as much as a declared file
_CORE_GUESSES = 3
_CANDIDATES = 20  # from each signal


def signals_of(task: Task, evidence: Evidence) -> dict[str, Signal]:
    signals = evidence.from_text(task)
    if declared := evidence.of_task[task.id].declared:
        return signals | evidence.from_files(task, dict.fromkeys(declared, 1))
    guesses = strongest(_scores(signals, is_declared=False), _CORE_GUESSES)
    core = {path: min(1, score / _SURE) for path, score in guesses.items() if score > 0}
    return signals | evidence.from_files(task, core)


def ranked_files(task: Task, evidence: Evidence, is_wanted: Callable[[str], bool], most: int) -> list[Suggestion]:
    signals, is_declared = signals_of(task, evidence), bool(task.write_set) and not task.write_set_guessed
    scores = {path: score for path, score in _scores(signals, is_declared).items() if score > 0 and is_wanted(path)}
    edited = evidence.of_task[task.id].edited

    def is_likely(path: str, score: float) -> bool:
        return score >= _LIKELY_FORGOTTEN if is_declared else edited.get(path) == 1 and evidence.layout.fits(path)

    return [
        Suggestion(path, _why(path, signals, is_declared), is_likely(path, score))
        for path, score in strongest(scores, most).items()
    ]


def _scores(signals: Mapping[str, Signal], is_declared: bool) -> dict[str, float]:
    weighted = [(weight, each.strengths) for name, each in signals.items() if (weight := WEIGHTS[name][is_declared])]
    candidates = sorted({path for _, strengths in weighted for path in strongest(strengths, _CANDIDATES)})
    return {
        path: sum(weight * strengths.get(path, 0) for weight, strengths in weighted)
        + (_DOCUMENT[is_declared] if path.endswith(".md") else _TEST[is_declared] if test_name(path) else 0)
        for path in candidates
    }


def _why(path: str, signals: Mapping[str, Signal], is_declared: bool) -> str:
    """The two weightiest reasons."""
    parts = {name: WEIGHTS[name][is_declared] * each.strengths.get(path, 0) for name, each in signals.items()}
    reasons = dict.fromkeys(signals[name].why(path) for name in strongest(parts, 4) if parts[name])
    return " ".join(list(reasons)[:2])
