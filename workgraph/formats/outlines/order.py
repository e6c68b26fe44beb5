"""The implied order of an outline: what its list, its marks, its waves and its sentences put before each task."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from workgraph import limits
from workgraph.formats.outlines.outline import Item
from workgraph.formats.outlines.references import References
from workgraph.formats.shared.common import NO_TIME, Notes, besides, unique
from workgraph.formats.shared.reach import Reach
from workgraph.graph import make_graph
from workgraph.model import Location, Status, Task
from workgraph.wording import quote

_MOST_PAIRS = 10_000

Stage = list[Task]  # tasks that may run together: a run of marked lines under one heading, or one unmarked task


class Ends(NamedTuple):
    """The tasks that nothing waits for yet.

    A completed task leaves the graph, so the order must also hold among the unfinished ones alone.
    """

    last: dict[str, None]
    unfinished: dict[str, None]


def joined(ends: Iterable[Ends]) -> Ends:
    together = Ends({}, {})
    for last, unfinished in ends:
        together.last.update(last)
        together.unfinished.update(unfinished)
    return together


class Order:
    """Gathers implied edges. `items` and `tasks` run in step."""

    def __init__(self, items: Sequence[Item], tasks: Sequence[Task], references: References, notes: Notes) -> None:
        self.references, self.notes = references, notes
        self.tasks = dict(zip(items, tasks, strict=True))
        self._by_id = {task.id: task for task in tasks}
        self.work = self._awaited_first(_children_first([item for item in items if not self.tasks[item].is_milestone]))
        self.free: set[str] = set()  # the tasks that do not follow the one above them
        self.unclear_gates: list[tuple[Location, str, list[str]]] = []  # what a whole phase is said to wait for
        self._placed: dict[str, list[str]] = defaultdict(list)  # what a task waits for by its place in the list
        self._stated: dict[str, list[str]] = defaultdict(list)  # and because a wave, a parent or a sentence says so
        self._waves: dict[str, int] = {}
        self._joins: list[Task] = []
        self._edges = 0

    @property
    def has_placed(self) -> bool:
        return any(self._placed.values())

    def require(self, early: Iterable[str], late: Iterable[str]) -> None:
        """An order that the plan states. An id of no task is passed over."""
        known = [id for id in early if id in self._by_id]
        for id in late if known else ():
            if id in self._by_id:
                self._add(self._stated, self._by_id[id], known)

    def reach(self) -> Reach:
        """By all the edges so far, written or implied."""
        tasks = {**self._by_id, **{join.id: join for join in self._joins}}
        nodes = {id: node for node, id in enumerate(tasks)}
        awaited = (
            {*task.waits_for, *self._placed.get(id, ()), *self._stated.get(id, ())} - {id} for id, task in tasks.items()
        )
        return Reach(nodes, make_graph([[nodes[id] for id in ids if id in nodes] for ids in awaited]))

    def stages(self, items: Iterable[Item]) -> list[Stage]:
        def together(item: Item) -> object:
            task = self.tasks[item]
            return (item.section, item.parent, task.parallel_claim) if task.parallel_claim else item

        return [[self.tasks[item] for item in run] for _, run in groupby(items, key=together)]

    def in_turn(self, stages: Iterable[Stage], after: Iterable[Ends] = (), stated: bool = False) -> Ends:
        """Makes each stage follow the one before it. Unless the plan has `stated` so, that leaves out the `free`."""
        ends = joined(after)
        for stage in stages:
            bound = [task for task in stage if stated or task.id not in self.free]
            if len(bound) > 1 and len(bound) * len(ends.last | ends.unfinished) > _MOST_PAIRS:
                ends = self._join(ends, bound[0])
            for task in bound:
                awaited = ends.last if task.status == "completed" else ends.last | ends.unfinished
                self._add(self._stated if stated else self._placed, task, awaited)
            if bound:
                ends = Ends({}, {} if any(task.status != "completed" for task in bound) else ends.unfinished)
            for task in stage:
                is_open = task.status != "completed"
                for id in (*task.depends_on, *self._stated.get(task.id, ())) if task.id in self.free else ():
                    ends.last.pop(id, None)
                    if is_open:
                        ends.unfinished.pop(id, None)
                ends.last[task.id] = None
                if is_open:
                    ends.unfinished[task.id] = None
            if len(bound) > 1 and not stated:
                self._compare_marks(stage)
        return ends

    def in_waves(self, waves: Sequence[tuple[int, Stage]]) -> None:
        """Each wave, with its number, follows the one before it, wherever its tasks stand in the list."""
        self.in_turn([stage for _, stage in waves if stage], stated=True)
        self._waves |= {task.id: number for number, stage in waves for task in stage}
        self.free.update(self._waves)

    def result(self) -> list[Task]:
        """The tasks with their implied edges, and then any milestones that were added."""
        ordered = []
        for task in self.tasks.values():
            stated = self._stated.get(task.id, ())
            implied = besides([*self._placed.get(task.id, ()), *stated], task.id, *task.depends_on)
            by_position = besides(implied, *stated) if stated else implied
            wave = self._waves.get(task.id)
            claim = task.parallel_claim if wave is None else f"in wave {wave}"
            task = replace(task, implied_depends_on=implied, by_position=by_position, wave=wave, parallel_claim=claim)
            ordered.append(task)
        return ordered + self._joins

    def _awaited_first(self, items: Sequence[Item]) -> list[Item]:
        """A written dependency overrules the list: a task moves up above the first that waits for it."""
        by_id, seen = {item.id: item for item in items}, set()
        ordered = []
        stack: list[tuple[Item | None, Iterator[Item]]] = [(None, iter(items))]  # a depth-first search
        while stack:
            if item := next((each for each in stack[-1][1] if each not in seen), None):
                seen.add(item)
                stack.append((item, (by_id[id] for id in self.tasks[item].depends_on if id in by_id)))
            elif item := stack.pop()[0]:
                ordered.append(item)
        return ordered

    def _add(self, edges: dict[str, list[str]], task: Task, awaited: Collection[str]) -> None:
        self._edges += len(awaited)
        limits.DEPENDENCIES.enforce(self._edges, *task.location)
        edges[task.id] += awaited

    def _join(self, ends: Ends, first: Task) -> Ends:
        """A milestone that stands for an edge between each pair of tasks in two long runs."""
        id, awaited = f"before {first.id}", unique([*ends.last, *ends.unfinished])
        self.notes.add("A milestone is added between two long runs of parallel tasks: {}.", first.location, quote(id))
        status: Status = "pending" if ends.unfinished else "completed"
        self._joins.append(
            Task(id, implied_depends_on=awaited, duration=NO_TIME, status=status, location=first.location)
        )
        return Ends({id: None}, {id: None} if ends.unfinished else {})

    def _compare_marks(self, stage: Stage) -> None:
        together = {task.id for task in stage}
        for task in stage:
            if other := next((id for id in task.depends_on if id in together and id != task.id), None):
                wording = "A task is marked as parallel but depends on its neighbour, which is what counts: {}."
                self.notes.add(wording, task.place_of("dependsOn"), f"{quote(task.id)} on {quote(other)}")


def _children_first(items: Sequence[Item]) -> list[Item]:
    """The order of work: a parent that has work of its own does it after its subtasks."""
    ordered: list[Item] = []
    waiting: list[Item] = []
    for item in items:
        while waiting and not item.is_under(waiting[-1]):
            ordered.append(waiting.pop())
        waiting.append(item)
    return ordered + waiting[::-1]


def top_to_bottom(order: Order) -> None:
    """Each task follows the one above it. Parents that are marked as parallel start together, as tasks do."""

    def marked_parent(item: Item) -> Item | None:
        return item.parent if item.parent and order.tasks[item.parent].parallel_claim else None

    ends: list[Ends] = []
    for is_marked, items in groupby(order.work, key=lambda item: bool(marked_parent(item))):
        blocks = [list(block) for _, block in groupby(items, key=marked_parent)] if is_marked else [list(items)]
        start = [joined(ends)]
        ends = [order.in_turn(order.stages(block), start) for block in blocks]
