"""Analyses, and what is worked out from them, shared by everyone who has the same plan open.

An entry lives just as long as some session holds its analysis, so memory follows the plans that are on screen.
"""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from workgraph.analysis import Analysis
from workgraph.api import analyze
from workgraph.formats import read_source
from workgraph.model import Plan, Source
from workgraph.wording import shorten

_MOST_REMEMBERED = 64  # results of one function for one analysis

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_analyses: WeakValueDictionary[Hashable, Analysis] = WeakValueDictionary()
_lock = threading.Lock()


def analysis_of(source: Source, whole: bool, plan: Plan | None = None, repo: str | None = None) -> Analysis:
    """Give `plan` if the source has been read already. Raises ReadError."""
    key = (tuple(source.files.items()), source[1:], whole, repo)
    found = _analyses.get(key)
    if found is None:
        found = _analyses[key] = analyze(plan or read_source(source), whole=whole, repo=repo)
    return found


def per_analysis(
    function: Callable[Concatenate[Analysis, Arguments], Result],
) -> Callable[Concatenate[Analysis, Arguments], Result]:
    """Remembers results by the analysis and the other arguments. A result must not refer to the analysis."""
    remembered: WeakKeyDictionary[Analysis, dict[Hashable, Any]] = WeakKeyDictionary()

    @wraps(function)
    def remembering(analysis: Analysis, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        key = (args, tuple(kwargs.items()))
        with _lock:
            results = remembered.setdefault(analysis, {})
            if key in results:
                known: Result = results[key]
                return known
        result = function(analysis, *args, **kwargs)
        with _lock:
            if len(results) >= _MOST_REMEMBERED:
                del results[next(iter(results))]
            results[key] = result
        return result

    return remembering


@per_analysis
def task_labels(analysis: Analysis) -> dict[str, str]:
    """By id, for a list to pick from."""
    return {task.id: shorten(f"{task.id}: {task.title}" if task.title else task.id) for task in analysis.plan.tasks}
