"""Analyses, and what is worked out from them, shared by everyone who has the same plan open.

An entry lives just as long as some session holds its analysis, so memory follows the plans that are on screen.
"""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from workgraph.analysis import Analysis, analyze
from workgraph.formats import read_source
from workgraph.model import Plan, Source
from workgraph.repository.facts import Facts
from workgraph.repository.files import Repository, own_files
from workgraph.repository.lookups import facts_of
from workgraph.wording import shorten

_MOST_REMEMBERED = 64  # results of one function for one analysis

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_analyses: WeakValueDictionary[Hashable, Analysis] = WeakValueDictionary()
_lock = threading.Lock()


def key_of(source: Source, whole: bool) -> Hashable:
    return tuple(source.files.items()), source[1:], whole


def analysis_of(
    source: Source, whole: bool, plan: Plan | None = None, repository: Repository | None = None
) -> Analysis:
    """Give `plan` if the source has been read already. Without a repository, the source's own facts count.

    With one, the analysis stays the same object until the repository answers differently. Raises ReadError.
    """
    key = (key_of(source, whole), repository is None)
    found = _analyses.get(key)
    plan = plan or (found.plan if found else read_source(source))
    facts = facts_of(repository, own_files(plan, repository.git.root)) if repository else Facts(dict(source.facts))
    if found is None or (repository and not found.context.facts.agree_with(facts)):
        found = _analyses[key] = analyze(plan, whole=whole, facts=facts)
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
