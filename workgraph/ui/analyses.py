"""Analyses, and what is worked out from them, shared by everyone who has the same plan open.

An entry lives just as long as some session holds its analysis, so memory follows the plans that are on screen.
"""

import threading
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import NamedTuple, TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

from workgraph.analysis import Analysis, analyze
from workgraph.checks.verdict import Verdict
from workgraph.editing.applying import apply_edits, converted
from workgraph.edits import Edit
from workgraph.formats import read_source
from workgraph.model import Plan, Source
from workgraph.repository.facts import Facts
from workgraph.repository.files import Repository
from workgraph.repository.lookups import facts_of
from workgraph.ui import workers
from workgraph.wording import shorten

LONGEST_IN_PLACE = 250_000  # characters: about a thousand tasks, which take a tenth of a second
_MOST_REMEMBERED = 64  # results of one function for one analysis

Rest = TypeVarTuple("Rest")
Result = TypeVar("Result")

_analyses: WeakValueDictionary[Hashable, Analysis] = WeakValueDictionary()
_subjects: WeakKeyDictionary[Analysis, "Subject"] = WeakKeyDictionary()
_latest: list[Analysis] = []  # a worker has no session, and holds this one itself: the next request may build on it
_turns: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
_lock = threading.Lock()
_take_verdict: ContextVar[Callable[[Verdict], None]] = ContextVar("take_verdict", default=lambda verdict: None)


class Subject(NamedTuple):
    """All that an analysis rests on."""

    source: Source
    whole: bool
    repository: Repository | None = None  # without one, the source's own facts count

    @property
    def key(self) -> Hashable:
        return tuple(self.source.files.items()), self.source[1:], self.whole, self.repository is None

    def facts_for(self, plan: Plan) -> Facts:
        return facts_of(plan, self.repository) if self.repository else Facts(dict(self.source.facts))

    @property
    def is_large(self) -> bool:
        return sum(map(len, self.source.files.values())) > LONGEST_IN_PLACE

    def with_files(self, files: Mapping[str, str]) -> "Subject":
        return self._replace(source=self.source._replace(files={**self.source.files, **files}))


class Edited(NamedTuple):
    files: Mapping[str, str]  # those that were changed or added
    analysis: Analysis


def analysis_of(source: Source, whole: bool, repository: Repository | None = None) -> Analysis:
    """Raises ReadError."""
    subject = Subject(source, whole, repository)
    with _turn_at(subject.key):
        return _known(subject) or _shared(subject, _run(_analyse, subject))


def after_edits(subject: Subject, edits: Sequence[Edit]) -> Edited | None:
    """None if they change nothing. Raises WorkgraphError."""
    edited = _run(_edit, subject, edits) if edits else None
    return edited and edited._replace(analysis=_shared(subject.with_files(edited.files), edited.analysis))


def edited_copy(analysis: Analysis, edits: Sequence[Edit]) -> Source:
    """The plan as workgraph YAML, with the edits made there. Raises WorkgraphError."""
    return _run(_edit_copy, _subjects[analysis], edits)


def is_large(analysis: Analysis) -> bool:
    return _subjects[analysis].is_large


def work_out(function: Callable[[Analysis], Result], analysis: Analysis) -> Result:
    """For work that grows with the plan, and has a small result. Raises WorkerError."""
    return _run(_work_out, _subjects[analysis], function)


@contextmanager
def early_verdicts(take: Callable[[Verdict], None]) -> Iterator[None]:
    """Within it, a large plan's verdict is passed on while its worker is still busy with the estimate."""
    token = _take_verdict.set(take)
    try:
        yield
    finally:
        _take_verdict.reset(token)


def _run(job: Callable[[Subject, *Rest], Result], subject: Subject, *rest: *Rest) -> Result:
    """A large plan goes to a worker process. For a small one, that would only add delay."""
    if not subject.is_large:
        return job(subject, *rest)
    return workers.run(job, subject, *rest, topic=hash(subject.key), listen=_take_verdict.get())


def _analyse(subject: Subject, plan: Plan | None = None, before: Analysis | None = None) -> Analysis:
    if not (found := _known(subject)):
        plan = plan or _plan_of(subject)
        made = analyze(plan, whole=subject.whole, facts=subject.facts_for(plan), before=before)
        workers.tell(made.verdict)
        _ = made.estimate  # here and once, rather than by each viewer
        found = _shared(subject, made)
    if subject.is_large:
        _latest[:] = [found]
    return found


def _work_out(subject: Subject, function: Callable[[Analysis], Result]) -> Result:
    return function(_analyse(subject))


def _edit(subject: Subject, edits: Sequence[Edit]) -> Edited | None:
    plan = apply_edits(_plan_of(subject), edits)
    files = {name: text for name, text in plan.source.files.items() if subject.source.files.get(name) != text}
    if not files:
        return None
    edited = subject.with_files(files)
    # The other files of an upload can add findings, so with any of those the plan is read again.
    alone = edited.source.files.keys() == plan.source.files.keys()
    return Edited(files, _analyse(edited, plan if alone else None, _analyses.get(subject.key)))


def _edit_copy(subject: Subject, edits: Sequence[Edit]) -> Source:
    return apply_edits(converted(_plan_of(subject)), edits).source


def _plan_of(subject: Subject) -> Plan:
    known = _analyses.get(subject.key)
    return known.plan if known else read_source(subject.source)


def _known(subject: Subject) -> Analysis | None:
    """An analysis outlives a change to its repository, unless that now answers one of its questions differently."""
    found = _analyses.get(subject.key)
    if found and subject.repository and subject.repository is not _subjects[found].repository:
        if not found.context.facts.agree_with(subject.facts_for(found.plan)):
            return None
        _subjects[found] = subject
    return found


def _shared(subject: Subject, analysis: Analysis) -> Analysis:
    if known := _known(subject):
        return known
    _subjects[analysis] = subject
    _analyses[subject.key] = analysis
    return analysis


def _turn_at(work: Hashable) -> threading.Lock:
    """Of all who want the same work done at the same time, one does it, and the others then find it done."""
    with _lock:
        return _turns.setdefault(work, threading.Lock())


def per_analysis(function: Callable[[Analysis, *Rest], Result]) -> Callable[[Analysis, *Rest], Result]:
    """Remembers results by the analysis and the other arguments. A result must not refer to the analysis."""
    remembered: WeakKeyDictionary[Analysis, dict[Hashable, Result]] = WeakKeyDictionary()

    @wraps(function)
    def remembering(analysis: Analysis, /, *rest: *Rest) -> Result:
        with _turn_at((function, analysis, rest)):
            with _lock:
                results = remembered.setdefault(analysis, {})
                if rest in results:
                    return results[rest]
            result = function(analysis, *rest)
            with _lock:
                if len(results) >= _MOST_REMEMBERED:
                    del results[next(iter(results))]
                results[rest] = result
            return result

    return remembering


@per_analysis
def task_labels(analysis: Analysis) -> dict[str, str]:
    """By id, for a list to pick from."""
    return {task.id: shorten(f"{task.id}: {task.title}" if task.title else task.id) for task in analysis.plan.tasks}
