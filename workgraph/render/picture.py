"""What a drawing of the graph holds, whether it ends as DOT or as Mermaid."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from workgraph.analysis import Analysis
from workgraph.graph import make_graph, mask_of, members
from workgraph.model import NOTHING, Task
from workgraph.render.summary import MARKS, worst_verdict
from workgraph.render.views import View, tasks_in
from workgraph.rules.structure import CYCLE
from workgraph.wording import count, length, shorten

ColourBy = Literal["answers", "status", "kind", "agent"]
LinkKind = Literal[
    "written",
    "implied",
    "redundant",
    "critical",
    "implied-critical",
    "cycle",
    "missing",
    "conflict",
    "guessed-conflict",
]

RED, AMBER, GREEN, BLUE, GREY, INDIGO = "#e5484d", "#e08c00", "#2f9e62", "#3b82f6", "#8b8d98", "#6366f1"
_FIXED_COLOURS = {
    "answers": {"all pass": GREEN, "some unknown": BLUE, "some fail": RED},
    "status": {"pending": GREY, "running": AMBER, "completed": GREEN, "failed": RED},
}
_PALETTE = (BLUE, AMBER, "#12a594", "#ab4aba", "#e93d82", "#8db600", "#ad7f58", "#00a2c7")
_ANSWER_WORDS = {"pass": "all pass", "unknown": "some unknown", "fail": "some fail"}
_LINKS_PER_BOX = 3
_SPAN_PER_BOX = 14
_MOST_CONFLICT_LINKS = 40


class Box(NamedTuple):
    id: str  # of the task, or the name of the group
    title: str
    details: str
    shape: Literal["task", "milestone", "stack", "missing", "group"] = "task"
    colour: str = GREY
    critical: bool = False
    in_cycle: bool = False
    join: bool = False
    faded: bool = False  # out of scope


class Link(NamedTuple):
    start: int  # positions in `Picture.boxes`
    end: int
    kind: LinkKind


class Picture(NamedTuple):
    boxes: Sequence[Box]
    links: Sequence[Link]
    colours: Mapping[str, str]  # by meaning, for the legend
    omitted: str  # a sentence on what is not drawn, or ""


def natural_colouring(analysis: Analysis) -> ColourBy:
    statuses = {task.status for task in analysis.plan.tasks}
    if len(statuses) > 1:
        return "status"
    return "agent" if any(task.agent for task in analysis.relations.tasks) else "answers"


def draw(
    analysis: Analysis,
    view: View,
    colour_by: ColourBy | None = None,
    *,
    redundant: bool = False,
    threads: Mapping[str, int] = NOTHING,
) -> Picture:
    """`threads` counts the open review threads on each task."""
    by_id = {task.id: task for task in reversed(analysis.plan.tasks)}
    tasks = [by_id[id] for id in tasks_in(analysis, view) if id in by_id]
    if view.kind == "groups":
        return _folded(analysis, tasks, view.most)
    colour_by = colour_by or natural_colouring(analysis)
    meanings = [_meaning(analysis, task, colour_by) for task in tasks]
    colours = _colours(colour_by, meanings)
    cycle_of = {id: at for at, f in enumerate(CYCLE.among(analysis.findings)) for id in f.tasks}
    critical = set(analysis.estimate.critical_path if analysis.estimate else ())
    boxes = [
        _box(analysis, task, colour_by, threads.get(task.id, 0))._replace(
            colour=colours.get(meaning or "", GREY), critical=task.id in critical, in_cycle=task.id in cycle_of
        )
        for task, meaning in zip(tasks, meanings, strict=True)
    ]
    missing = dict.fromkeys(id for task in tasks for id in task.depends_on if id not in by_id)
    boxes += (Box(id, id, "no such task", "missing", RED) for id in list(missing)[: view.most // 5])
    links = list(_dependencies(analysis, tasks, boxes, cycle_of, redundant))
    kept = _affordable(links, len(boxes), view.most)
    conflicts = list(_conflicts(analysis, tasks))
    in_scope = sum(not box.faded for box in boxes[: len(tasks)])
    omitted = _omitted(
        (len(analysis.relations.node_of) - in_scope, "task", ""),
        (len(links) - len(kept), "dependency", "dependencies"),
        (len(conflicts) - _MOST_CONFLICT_LINKS, "conflict", ""),
    )
    return Picture(boxes, kept + conflicts[:_MOST_CONFLICT_LINKS], colours, omitted)


def spans(links: Sequence[Link], boxes: int) -> list[int]:
    """How many columns each link advances. The time that a layout takes grows with their total size, and faster."""
    predecessors: list[list[int]] = [[] for _ in range(boxes)]
    for start, end, kind in links:
        if start != end and "conflict" not in kind:
            predecessors[end].append(start)
    column = [0] * boxes
    for node in make_graph(predecessors).order:
        column[node] = 1 + max((column[before] for before in predecessors[node]), default=0)
    return [column[end] - column[start] for start, end, _ in links]


def _affordable(links: Sequence[Link], boxes: int, most_boxes: int) -> list[Link]:
    """Of too many links, those that are not redundant come first, and of those the shortest."""
    lengths = list(map(abs, spans(links, boxes)))
    ranked = sorted(range(len(links)), key=lambda at: (links[at].kind == "redundant", lengths[at]))
    totals = accumulate(lengths[at] for at in ranked[: most_boxes * _LINKS_PER_BOX])
    kept = [at for at, total in zip(ranked, totals, strict=False) if total <= most_boxes * _SPAN_PER_BOX]
    return [links[at] for at in sorted(kept)]


def _omitted(*amounts: tuple[int, str, str]) -> str:
    parts = [count(*amount) for amount in amounts if amount[0] > 0]
    return f"Not drawn: {', '.join(parts)}." if parts else ""


def _agent_of(analysis: Analysis, task: Task) -> str | None:
    team = analysis.estimate and analysis.estimate.team
    return task.agent or (team.proposed.get(task.id) if team else None)


def _meaning(analysis: Analysis, task: Task, colour_by: ColourBy) -> str | None:
    if colour_by == "answers":
        five = analysis.answers(task.id)
        return _ANSWER_WORDS[worst_verdict(five)] if five else None
    return {"status": task.status, "kind": task.kind, "agent": _agent_of(analysis, task)}[colour_by]


def _colours(colour_by: ColourBy, meanings: Sequence[str | None]) -> dict[str, str]:
    """Past the end of the palette, the rarest stay grey."""
    if fixed := _FIXED_COLOURS.get(colour_by):
        return {meaning: colour for meaning, colour in fixed.items() if meaning in meanings}
    commonest = [meaning for meaning, _ in Counter(filter(None, meanings)).most_common(len(_PALETTE))]
    return dict(zip(sorted(commonest), _PALETTE, strict=False))


def _box(analysis: Analysis, task: Task, colour_by: ColourBy, threads: int) -> Box:
    """The details repeat in words whatever the colour says."""
    node, five, estimate = analysis.relations.node_of.get(task.id), analysis.answers(task.id), analysis.estimate
    timed = estimate and estimate.unit != "steps" and node is not None and task.duration and not task.is_milestone
    who = task.kind if colour_by == "kind" else _agent_of(analysis, task)
    details = [
        shorten(task.id, 20) if task.title and task.title != task.id else "",
        f"×{task.fan_out:,}" if task.fan_out > 1 else "",
        length(task.duration.amount, estimate.unit) if timed and estimate and task.duration else "",
        shorten(who or "", 20),
        task.status if task.status != "pending" else "",
        count(threads, "thread") if threads else "",
    ]
    mark = f"{MARKS[worst_verdict(five)]} " if five else ""
    return Box(
        task.id,
        task.label,
        (mark + " · ".join(filter(None, details))).strip() or "milestone",
        "milestone" if task.is_milestone else "stack" if task.fan_out > 1 else "task",
        join=node is not None and len(analysis.relations.graph.predecessors[node]) > 1,
        faded=node is None,
    )


def _dependencies(
    analysis: Analysis, tasks: Sequence[Task], boxes: Sequence[Box], cycle_of: Mapping[str, int], redundant: bool
) -> Iterator[Link]:
    scope = analysis.relations.tasks
    position = {box.id: at for at, box in enumerate(boxes)}
    path = analysis.estimate.critical_path if analysis.estimate else ()
    critical = set(pairwise(path))
    needless = {(scope[before].id, scope[after].id) for before, after, _ in analysis.relations.redundant_edges}
    for end, task in enumerate(tasks):
        for id in dict.fromkeys(task.depends_on + task.implied_depends_on):
            if id not in position:
                continue
            kind: LinkKind
            if boxes[position[id]].shape == "missing":
                kind = "missing"
            elif id == task.id or cycle_of.get(id, -1) == cycle_of.get(task.id):
                kind = "cycle"
            elif (id, task.id) in needless and (id, task.id) not in critical:
                kind = "redundant"
            elif id not in task.depends_on:
                kind = "implied-critical" if (id, task.id) in critical else "implied"
            else:
                kind = "critical" if (id, task.id) in critical else "written"
            if redundant or kind != "redundant":
                yield Link(position[id], end, kind)


def _conflicts(analysis: Analysis, tasks: Sequence[Task]) -> Iterator[Link]:
    """Each task is joined to its nearest rival only: twenty writers of one file would otherwise need 190 lines."""
    relations = analysis.relations
    position = {relations.node_of[task.id]: at for at, task in enumerate(tasks) if task.id in relations.node_of}
    shown = mask_of(position)
    pairs = set()
    for node in position:
        if rivals := relations.conflicts(node) & shown:
            few = rivals.bit_count() <= 3
            others = members(rivals) if few else [min(members(rivals), key=lambda other: abs(other - node))]
            pairs |= {(min(node, other), max(node, other)) for other in others}
    for first, second in sorted(pairs):
        guessed = relations.tasks[first].write_set_guessed or relations.tasks[second].write_set_guessed
        yield Link(position[first], position[second], "guessed-conflict" if guessed else "conflict")


def _folded(analysis: Analysis, tasks: Sequence[Task], most: int) -> Picture:
    """One box for each group. A container, whose id is its children's group, is folded in with them."""
    names = {task.group for task in tasks}
    group_of = {task.id: task.id if task.id in names else task.group or "No group" for task in tasks}
    groups: dict[str, list[Task]] = defaultdict(list)
    for task in tasks:
        groups[group_of[task.id]].append(task)
    position = {name: at for at, name in enumerate(list(groups)[:most])}
    boxes, colours = [], {}
    for name in position:
        verdicts = Counter(worst_verdict(five) for task in groups[name] if (five := analysis.answers(task.id)))
        worst = _ANSWER_WORDS[next((verdict for verdict in ("fail", "unknown") if verdicts[verdict]), "pass")]
        colours[worst] = colour = _FIXED_COLOURS["answers"][worst]
        title = next((task.label for task in groups[name] if task.id == name), name)
        boxes.append(Box(name, title, f"{count(len(groups[name]), 'task')} · {worst}", "group", colour))
    pairs = {
        (position[group_of[id]], position[group_of[task.id]])
        for task in tasks
        for id in task.depends_on + task.implied_depends_on
        if group_of.get(id) in position and group_of[task.id] in position
    }
    links = [Link(start, end, "written") for start, end in sorted(pairs) if start != end]
    kept = _affordable(links, len(boxes), most)
    omitted = _omitted((len(groups) - most, "group", ""), (len(links) - len(kept), "dependency", "dependencies"))
    return Picture(boxes, kept, colours, omitted)
