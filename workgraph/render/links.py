"""The lines of a picture: dependencies, conflicts and marked pairs, between tasks or the folds that hold them."""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple, get_args

from workgraph.analysis import Analysis
from workgraph.graph import ancestors, first_nodes, mask_of, members, redundant_edges
from workgraph.model import Task
from workgraph.render.folding import Part
from workgraph.render.layout import Pair, graph_between, stages_of
from workgraph.render.views import MOST_UNFOLDED
from workgraph.rules.structure import dependency_cycle

# Where one line stands for several dependencies, it is of the kind that comes first here.
LinkKind = Literal[
    "cycle",
    "missing",
    "critical",
    "implied-critical",
    "written",
    "implied",
    "redundant",
    "marked",
    "conflict",
    "guessed-conflict",
]
UNORDERED = ("marked", "conflict", "guessed-conflict")

_PRECEDENCE = {kind: at for at, kind in enumerate(get_args(LinkKind))}
_FEW_RIVALS = 3
_MOST_LINKS = 3 * MOST_UNFOLDED
_MOST_SPAN = 14 * MOST_UNFOLDED  # the stages that all links cross; the time of a layout grows with it, and faster


class Link(NamedTuple):
    start: int  # positions in `Picture.boxes`
    end: int
    kind: LinkKind


Tie = tuple[str, str, LinkKind]  # a link between two tasks, by id


def dependencies(analysis: Analysis, tasks: Sequence[Task], missing: Collection[str]) -> Iterator[Tie]:
    scope, drawn = analysis.relations.tasks, {task.id for task in tasks}
    cycle_of = {id: at for at, cycle in enumerate(dependency_cycle.among(analysis.findings)) for id in cycle.tasks}
    critical = set(pairwise(analysis.estimate.critical_path if analysis.estimate else ()))
    needless = {(scope[before].id, scope[after].id) for before, after, _ in analysis.relations.redundant_edges}
    for task in tasks:
        written = set(task.depends_on)
        for id in task.waits_for:
            pair = (id, task.id)
            if id in missing:
                yield *pair, "missing"
            elif id not in drawn:
                continue
            elif id == task.id or cycle_of.get(id, -1) == cycle_of.get(task.id):
                yield *pair, "cycle"
            elif pair in critical:
                yield *pair, "critical" if id in written else "implied-critical"
            else:
                yield *pair, "redundant" if pair in needless else "written" if id in written else "implied"


def conflicts(analysis: Analysis, tasks: Sequence[Task]) -> Iterator[Tie]:
    """A task with many rivals is joined to the nearest only: twenty writers of one file would need 190 lines."""
    relations = analysis.relations
    nodes = [relations.node_of[task.id] for task in tasks if task.id in relations.node_of]
    shown = mask_of(nodes)
    pairs = set()
    for node in nodes:
        if rivals := relations.conflicts(node) & shown:
            others = members(rivals) if rivals.bit_count() <= _FEW_RIVALS else [_nearest(rivals, node)]
            pairs |= {(min(node, other), max(node, other)) for other in others}
    for pair in sorted(pairs):
        first, second = (relations.tasks[node] for node in pair)
        guessed = first.write_set_guessed or second.write_set_guessed
        yield first.id, second.id, "guessed-conflict" if guessed else "conflict"


def _nearest(mask: int, node: int) -> int:
    """The last member of the mask before the node or, if there is none, its first."""
    earlier = mask & first_nodes(node)
    return earlier.bit_length() - 1 if earlier else next(members(mask))


def between(parts: Sequence[Part], ties: Sequence[Tie]) -> list[Link]:
    """One link for all the ties of two parts, and none for those inside a fold or with what is folded as completed."""
    position = {id: at for at, part in enumerate(parts) if part.kind != "completed" for id in part.tasks}
    kinds: dict[tuple[int, int, str], LinkKind] = {}
    for first, second, kind in ties:
        start, end = position.get(first), position.get(second)
        if start is None or end is None or (start == end and parts[start].parts):
            continue
        if kind in UNORDERED:
            kinds[min(start, end), max(start, end), kind] = kind
        elif _PRECEDENCE[kind] <= _PRECEDENCE[kinds.get((start, end, ""), kind)]:
            kinds[start, end, ""] = kind
    return [Link(start, end, kind) for (start, end, _), kind in kinds.items()]


def ordering(links: Sequence[Link]) -> list[Pair]:
    return [(start, end) for start, end, kind in links if kind not in UNORDERED]


def without_shortcuts(parts: Sequence[Part], links: Sequence[Link]) -> Sequence[Link]:
    """Folding makes links redundant that were not. One to or from a fold is dropped if other links imply it."""
    if not any(part.parts for part in parts):
        return links
    graph = graph_between(len(parts), ordering(links))
    implied = {(start, end) for start, end, _ in redundant_edges(graph, ancestors(graph))}
    return [
        link
        for link in links
        if link.kind in UNORDERED or link[:2] not in implied or not (parts[link.start].parts or parts[link.end].parts)
    ]


def affordable(links: Sequence[Link], boxes: int) -> list[Link]:
    """Of too many links to lay out, those that are not redundant come first, and of those the shortest."""
    stages = stages_of(boxes, ordering(links))
    lengths = [abs(stages[end] - stages[start]) for start, end, _ in links]
    ranked = sorted(range(len(links)), key=lambda at: (links[at].kind == "redundant", lengths[at]))
    totals = accumulate(lengths[at] for at in ranked[:_MOST_LINKS])
    return [links[at] for at in sorted(at for at, total in zip(ranked, totals, strict=False) if total <= _MOST_SPAN)]
