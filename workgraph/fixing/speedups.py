"""The few changes that would make a plan finish sooner, each with the finish that it leads to."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count, islice, pairwise, zip_longest
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from workgraph.analysis import Analysis
from workgraph.edits import (
    AddEntry,
    Edit,
    Fix,
    SetField,
    SetListEntry,
    add_dependency,
    dependencies_of,
    drop_dependency,
    make_fix,
)
from workgraph.estimate import Estimate
from workgraph.estimate.scheduling.curve import Scheduler
from workgraph.fixing.prices import Outcome, context_after, outcome_in
from workgraph.formats.native.writing import task_data
from workgraph.graph import union
from workgraph.limits import NAME_LENGTH
from workgraph.model import Task
from workgraph.paths import common_path, looks_like_path, patterns, read_entry
from workgraph.rules.conflicts import write_conflict
from workgraph.wording import length, names, quote, shorten

_MOST_SHOWN = 4
# Each trial schedules the whole plan, so a large plan gets fewer.
_TASKS_TRIED, _FEWEST_TRIALS, _MOST_TRIALS = 12_000, 3, 24


class Speedup(NamedTuple):
    fix: Fix
    why: str
    outcome: Outcome


class _Idea(NamedTuple):
    label: str
    why: str
    edits: Sequence[Edit]


def speedups(analysis: Analysis) -> list[Speedup]:
    """The soonest finish first. Each saves time on its own, and brings no new error."""
    if not analysis.estimate:
        return []
    ideas = _Ideas(analysis, analysis.estimate)
    in_turn = filter(None, chain.from_iterable(zip_longest(ideas.edges(), ideas.files(), ideas.halves())))
    trials = max(_FEWEST_TRIALS, min(_MOST_TRIALS, _TASKS_TRIED // len(analysis.relations.tasks)))
    known = {(finding.rule, finding.path or finding.tasks) for finding in analysis.errors}
    tried = []
    for idea in islice(in_turn, trials):
        fix = make_fix(analysis.plan, idea.label, idea.edits)
        if after := context_after(analysis, fix):
            tried.append((Scheduler(after.relations), after, fix, idea.why))
    found: list[Speedup] = []
    # The exact outcome takes several times as long as the rough one, so only the most promising get it.
    for scheduler, after, fix, why in sorted(tried, key=lambda trial: trial[0].rough_finish()):
        if len(found) < _MOST_SHOWN and (outcome := outcome_in(scheduler)).finish < analysis.estimate.finish:
            faults = chain(write_conflict.check(after), after.contract_findings)
            if all((fault.rule, fault.path or fault.tasks) in known for fault in faults if fault.severity == "error"):
                found.append(Speedup(fix, why, outcome))
    return sorted(found, key=lambda speedup: speedup.outcome)


class _Ideas:
    """Three kinds of change, each with its most promising first."""

    def __init__(self, analysis: Analysis, estimate: Estimate) -> None:
        self.plan, self.relations, self.estimate = analysis.plan, analysis.relations, estimate
        self.conflicts, self.supplies = write_conflict.among(analysis.findings), analysis.context.evidence.supplies
        self.tasks = self.relations.tasks
        self.indexes = [at for at, task in enumerate(self.plan.tasks) if self.relations.in_scope(task)]  # by node
        self.critical = [self.relations.node_of[id] for id in estimate.critical_path]

    def _can_change(self, node: int) -> bool:
        return self.tasks[node].status in ("pending", "failed") or self.relations.retrospective

    def _can_move(self, node: int) -> bool:
        return self._can_change(node) and self.tasks[node].fan_out == 1

    def _parts(self, path: str) -> Iterator[str]:
        """Names that nobody writes yet: `src/routes_2.py` and so on, for `src/routes.py`."""
        file = PurePosixPath(path)
        # Before every ending, or `billing.spec.ts` would no longer be a test. A leading dot starts no ending.
        stem, dot, endings = file.name[1:].partition(".")
        parts = (str(file.with_name(f"{file.name[0]}{stem}_{number}{dot}{endings}")) for number in count(2))
        return (part for part in parts if patterns(part)[0] not in self.relations.writes.exclusive.owners)

    def _move(self, node: int, path: str, part: str) -> list[Edit]:
        task = self.tasks[node]
        lists = {"writeSet": task.write_set or (), "outputs": filter(looks_like_path, task.outputs or ())}
        naming = ((field, entry) for field, entries in lists.items() for entry in entries if _file(entry) == path)
        return [SetListEntry("tasks", self.indexes[node], field, entry, part) for field, entry in naming]

    def _untie(self, first: int, then: int) -> list[Edit]:
        """Drops one edge, and keeps the order of every other pair of tasks."""
        tasks, indexes, graph, node_of = self.tasks, self.indexes, self.relations.graph, self.relations.node_of

        def reach(node: int, besides: int) -> int:
            return union(self.relations.ancestors[before] for before in graph.predecessors[node] if before != besides)

        edits = drop_dependency(self.plan, indexes[then], tasks[first].id)
        kept = reach(then, first)
        for field, id in dependencies_of(tasks[first]):
            if id in node_of and not kept >> node_of[id] & 1:
                edits.append(add_dependency(indexes[then], id, field))
        afters = (after for after in graph.successors[then] if not reach(after, then) >> first & 1)
        return edits + [add_dependency(indexes[after], tasks[first].id) for after in afters]

    def edges(self) -> Iterator[_Idea]:
        """Critical dependencies that carry no declared artifact, and guard nothing or just one file."""
        durations, supplied = self.estimate.durations, self.supplies
        for first, then in sorted(pairwise(self.critical), key=lambda edge: -min(durations[node] for node in edge)):
            # What is not declared may be just what the dependency is for.
            if _hides_inputs(self.tasks[then]) or self.relations.undeclared & (1 << first | 1 << then):
                continue
            needed = any(supply.earlier >> first & 1 for supply in supplied.get(then, ()))
            needed |= any(supply.later >> then & 1 for supply in supplied.get(first, ()))
            if needed or not (durations[first] and durations[then] and self._can_change(then)):
                continue
            one, other = self.tasks[first], self.tasks[then]
            beside = f"{quote(other.id)} beside {quote(one.id)}"
            why = f"{quote(other.id)} waits for {quote(one.id)} on the critical path, but reads nothing that it makes."
            common = set(map(_file, one.write_set or ())).intersection(map(_file, other.write_set or ())) - {""}
            if not self.relations.excludes[then] >> first & 1:
                yield _Idea(f"Run {beside}", why, self._untie(first, then))
            elif len(common) == 1 and self._can_move(then):
                [path] = common
                edits = self._untie(first, then) + self._move(then, path, next(self._parts(path)))
                yield _Idea(f"Split {shorten(path, 40)} to run {beside}", f"{why} Both write {path}.", edits)

    def files(self) -> Iterator[_Idea]:
        """Files that unordered tasks name outright. The first keeps the file, and each other gets one of its own."""
        contests = [
            (finding.path, [self.relations.node_of[id] for id in finding.tasks])
            for finding in self.conflicts
            if finding.severity != "info" and finding.path and _file(finding.path)
        ]

        def promise(contest: tuple[str, list[int]]) -> tuple[bool, float]:
            work = sum(self.estimate.durations[node] for node in contest[1])
            return contest[0] != self.estimate.limit.path, min(self.estimate.slack[node] for node in contest[1]) - work

        for path, nodes in sorted(contests, key=promise):
            writers = sorted(set(nodes).intersection(self.relations.writes.exclusive.owners.get(patterns(path)[0], ())))
            moving = filter(self._can_move, sorted(writers, key=self._can_move)[1:])
            moves = zip(moving, self._parts(path), strict=False)
            if edits := [edit for node, part in moves for edit in self._move(node, path, part)]:
                why = f"{names([self.tasks[node].id for node in writers])} take turns at {path}."
                yield _Idea(f"Split {shorten(path, 40)}", f"{why} With a file each, they need not.", edits)

    def halves(self) -> Iterator[_Idea]:
        """Long critical tasks, as two that run side by side."""
        ids = {task.id for task in self.plan.tasks}
        for node in sorted(self.critical, key=lambda node: -self.estimate.durations[node]):
            task, index = self.tasks[node], self.indexes[node]
            if self.estimate.unit == "steps" or not (task.duration and task.duration.amount) or task.resources:
                continue
            if task.fan_out > 1 or not self._can_change(node) or not (halves := _halve(task, self._parts)):
                continue
            twin = next(id for number in count(2) if (id := f"{task.id}-{number}") not in ids)
            own = task.own_fields or {}
            copied = {name: value for name, value in task_data(task).items() if name not in own}
            edits: list[Edit] = [SetField("tasks", index, name, value) for name, value in halves[0].items()]
            edits.append(
                AddEntry("tasks", copied | halves[1] | {"id": twin, "title": task.title and f"{task.title} (2)"})
            )
            edits += (add_dependency(self.indexes[after], twin) for after in self.relations.graph.successors[node])
            why = (
                f"{quote(task.id)} takes {length(task.duration.amount, self.estimate.unit)} of the critical path. "
                "This supposes that it divides into two equal parts that can run side by side."
            )
            yield _Idea(f"Split {quote(task.id)} in two", why, edits)


def _hides_inputs(task: Task) -> bool:
    """To list only the files that it edits says nothing of what else it needs."""
    return task.inputs is None or (bool(task.inputs) and set(task.inputs) <= set(task.write_set or ()))


def _file(entry: str) -> str:
    """The one file that the entry names, or nothing. A part's name must stay within the limit too."""
    found = patterns(entry)
    is_one_file = len(found) == 1 and found[0].kind == "file" and read_entry(entry).clear
    return found[0].text if is_one_file and len(entry) + 10 < NAME_LENGTH.most else ""


def _halve(task: Task, parts: Callable[[str], Iterator[str]]) -> tuple[dict[str, Any], dict[str, Any]] | None:
    """The fields in which the two parts differ from the whole. None if its files cannot be shared out."""
    assert task.duration
    both: dict[str, Any] = {"duration": _half(task.duration.amount, task.duration.timed)}
    if task.usage:
        both["usage"] = {name: _half(figure) for name, figure in task_data(task)["usage"].items()}
    entries = list(task.write_set or ())
    if not entries:
        return both, both
    if not all(map(patterns, entries)):  # an exclusion, or no path
        return None
    if len(entries) == 1:
        if not (path := _file(entries[0])):
            return None
        entries.append(next(parts(path)))
    kept, given = entries[: (len(entries) + 1) // 2], entries[(len(entries) + 1) // 2 :]
    first, second = both | {"writeSet": kept}, both | {"writeSet": given}
    if task.outputs:
        paths = [output for output in task.outputs if looks_like_path(output)]
        moved = [path for path in paths if _meets(path, given)]
        # A part that is left with no output of the whole's is confirmed by the files that it writes.
        first["outputs"] = [output for output in task.outputs if output not in moved] or kept
        second["outputs"] = moved or given
    return first, second


def _half(amount: float, timed: bool = False) -> Any:
    half = amount / 2
    return f"{half:.12g}m" if timed else int(half) if half.is_integer() else half


def _meets(path: str, entries: Sequence[str]) -> bool:
    return any(common_path(one, other) for one in patterns(path) for entry in entries for other in patterns(entry))
