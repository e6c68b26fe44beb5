"""What the box of a task, or of a fold, says."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from workgraph.analysis import Analysis
from workgraph.model import Task
from workgraph.render.folding import Part
from workgraph.render.summary import MARKS, worst_verdict
from workgraph.wording import count, length, listing, shorten

ColourBy = Literal["answers", "status", "kind", "agent"]

RED, AMBER, GREEN, BLUE, GREY, INDIGO = "#e5484d", "#e08c00", "#2f9e62", "#3b82f6", "#8b8d98", "#6366f1"
PINK = "#d6409f"
# Worst first: a fold takes the first that it holds.
_FIXED_COLOURS = {
    "answers": {"some fail": RED, "some unknown": BLUE, "all pass": GREEN},
    "status": {"failed": RED, "running": AMBER, "pending": GREY, "completed": GREEN},
}
_PALETTE = (BLUE, AMBER, "#12a594", "#ab4aba", "#f76b15", "#8db600", "#ad7f58", "#00a2c7")
_ANSWER_WORDS = {"fail": "some fail", "unknown": "some unknown", "pass": "all pass"}
_THE_REST = {"chain": "then {} more", "stretch": "and {} more", "batch": "and {} beside it"}


class Mark(NamedTuple):
    """Something to point out that the analysis does not know of, such as what a revision changed."""

    tag: str  # a word, for the boxes
    meaning: str  # for the legend, after the tag
    tasks: tuple[str, ...] = ()
    pairs: tuple[tuple[str, str], ...] = ()  # each is joined by a line


class Box(NamedTuple):
    id: str  # of the task or the fold
    title: str
    details: str
    shape: Literal["task", "milestone", "stack", "missing", "fold"]
    tasks: tuple[str, ...]
    colour: str = GREY
    rest: str = ""  # after the title of a fold that has no name of its own: "then 4 more"
    contents: str = ""  # of a fold, in a sentence
    critical: bool = False
    error: bool = False
    marked: bool = False
    join: bool = False
    faded: bool = False  # out of scope


def natural_colouring(analysis: Analysis) -> ColourBy:
    if any(task.status != "pending" for task in analysis.relations.tasks) and not analysis.relations.retrospective:
        return "status"
    return "agent" if any(task.agent for task in analysis.relations.tasks) else "answers"


class BoxMaker:
    """The details of a box repeat in words whatever its colour and its outline say."""

    def __init__(
        self,
        analysis: Analysis,
        tasks: Mapping[str, Task],
        colour_by: ColourBy,
        threads: Mapping[str, int],
        marks: Sequence[Mark],
    ) -> None:
        self._analysis, self._tasks, self._colour_by, self._threads = analysis, tasks, colour_by, threads
        self._critical = set(analysis.estimate.critical_path if analysis.estimate else ())
        self._in_error = {id for error in analysis.errors for id in error.tasks}
        self._tags = [(mark.tag, {*mark.tasks, *(id for pair in mark.pairs for id in pair)}) for mark in marks]
        self._verdicts = {id: worst_verdict(five) for id in tasks if (five := analysis.answers(id))}
        self._meanings = {id: meaning for id, task in tasks.items() if (meaning := self._meaning(task))}
        self.colours = _colours(colour_by, Counter(self._meanings.values()))

    def box(self, part: Part) -> Box:
        ids, relations = part.tasks, self._analysis.relations
        if self._tasks.keys().isdisjoint(ids):
            if part.parts:
                return self._fold(part, ())._replace(details=f"{len(ids):,} missing", colour=RED)
            return Box(part.id, part.id, "no such task", "missing", ids, RED)
        error = not self._in_error.isdisjoint(ids)
        tagged = [(tag, amount) for tag, tasks in self._tags if (amount := len(tasks.intersection(ids)))]
        threads = sum(self._threads.get(id, 0) for id in ids)
        # A narrow box shows only the start of its details, so what is urgent comes first.
        urgent = [
            *(["error"] if error else []),
            *(f"{amount:,} {tag}" if part.parts else tag for tag, amount in tagged),
            *([count(threads, "thread")] if threads else []),
        ]
        box = self._fold(part, urgent) if part.parts else self._task(self._tasks[part.id], urgent)
        verdicts = {self._verdicts.get(id) for id in ids}
        worst = "fail" if error else next((verdict for verdict in _ANSWER_WORDS if verdict in verdicts), None)
        return box._replace(
            details=f"{MARKS[worst]} {box.details}".strip() if worst else box.details,
            colour=self._colour(ids),
            critical=not self._critical.isdisjoint(ids),
            error=error,
            marked=bool(tagged),
            faded=relations.node_of.keys().isdisjoint(ids),
        )

    def _task(self, task: Task, urgent: Sequence[str]) -> Box:
        relations, estimate = self._analysis.relations, self._analysis.estimate
        node = relations.node_of.get(task.id)
        timed = estimate and estimate.unit != "steps" and node is not None and not task.is_milestone
        details = [
            *urgent,
            shorten(task.id, 20) if task.label != task.id else "",
            f"×{task.fan_out:,}" if task.fan_out > 1 else "",
            task.hold or (task.status if task.status != "pending" else ""),
            length(task.duration.amount, estimate.unit) if timed and estimate and task.duration else "",
            shorten((task.kind if self._colour_by == "kind" else self._analysis.agent_of(task)) or "", 20),
        ]
        words = " · ".join(filter(None, details))
        return Box(
            task.id,
            task.label,
            f"◆ {words or 'milestone'}" if task.is_milestone else words,
            "milestone" if task.is_milestone else "stack" if task.fan_out > 1 else "task",
            (task.id,),
            join=node is not None and len(relations.graph.predecessors[node]) > 1,
        )

    def _fold(self, part: Part, urgent: Sequence[str]) -> Box:
        statuses = Counter(self._tasks[id].status for id in part.tasks if id in self._tasks)
        active = [status for status in ("failed", "running") if statuses[status]]
        return Box(
            part.id,
            self._title(part),
            " · ".join([count(statuses.total(), "task"), *urgent, *active]),
            "fold",
            part.tasks,
            rest=_THE_REST.get(part.kind, "").format(f"{len(part.parts) - 1:,}"),
            contents=listing((shorten(self._title(each), 50) for each in part.parts), len(part.parts), most=8),
        )

    def _title(self, part: Part) -> str:
        while part.kind in _THE_REST:
            part = part.parts[0]
        if part.kind == "completed":
            return "Completed"
        name = part.name or part.id
        return self._tasks[name].label if name in self._tasks else name

    def _colour(self, ids: Sequence[str]) -> str:
        meanings = {self._meanings[id] for id in ids if id in self._meanings}
        if len(meanings) > 1 and self._colour_by not in _FIXED_COLOURS:
            return GREY
        return next((colour for meaning, colour in self.colours.items() if meaning in meanings), GREY)

    def _meaning(self, task: Task) -> str | None:
        if self._colour_by == "answers":
            return _ANSWER_WORDS.get(self._verdicts.get(task.id, ""))
        return {"status": task.status, "kind": task.kind, "agent": self._analysis.agent_of(task)}[self._colour_by]


def _colours(colour_by: ColourBy, meanings: Counter[str]) -> dict[str, str]:
    """Past the end of the palette, the rarest stay grey."""
    if fixed := _FIXED_COLOURS.get(colour_by):
        return {meaning: colour for meaning, colour in fixed.items() if meaning in meanings}
    return dict(zip(sorted(meaning for meaning, _ in meanings.most_common(len(_PALETTE))), _PALETTE, strict=False))
