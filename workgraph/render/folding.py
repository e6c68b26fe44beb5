"""Folds tasks into boxes until their picture fits its frame.

The plan's own parents and groups fold first. If that is not enough, the emptiest neighbouring stages merge, and what
hangs together within them becomes one box. Last, boxes fold with others that stand beside them.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import Literal, NamedTuple

from workgraph.graph import components
from workgraph.grouping import grouped
from workgraph.model import Task
from workgraph.render.layout import Direction, Frame, Pair, capacity, graph_between, stages_of

_DEEPEST = 8  # parents within parents; this also ends a loop of them
_FEW_BOXES = 7
_MANY_PARTS = 150


class Part(NamedTuple):
    """What one box stands for: a task, or a *fold* of other parts."""

    kind: Literal["task", "parent", "group", "completed", "chain", "stretch", "batch"]
    tasks: tuple[str, ...]
    parts: tuple["Part", ...] = ()
    name: str = ""  # of the group, or the id of the parent

    @property
    def id(self) -> str:
        return self.tasks[0] if self.kind == "task" else repr((self.kind, self.name or self.tasks[0], len(self.tasks)))


class Room(NamedTuple):
    """What is to be fitted, and into what."""

    frame: Frame
    directions: Sequence[Direction]
    links: Callable[[Sequence[Part]], list[Pair]]  # the dependencies between parts, by position
    fits: Callable[[Sequence[Part]], bool]
    pinned: Collection[str] = ()  # tasks that stay out of every fold


def singles(ids: Sequence[str]) -> list[Part]:
    return [Part("task", (id,)) for id in ids]


def by_hierarchy(ids: Sequence[str], tasks: Mapping[str, Task], completed: Collection[str]) -> list[Part]:
    """The outermost parents and groups, the tasks that are in none, and one fold for all that is completed."""
    groups = {task.group for task in tasks.values()}

    def lineage(id: str) -> list[str]:
        found = [id] if id in groups else []
        while id in tasks and (group := tasks[id].group) and group not in found and len(found) < _DEEPEST:
            found.append(id := group)
        return found[::-1]

    lineages = {id: lineage(id) for id in ids}

    def nested(inside: Sequence[str], depth: int) -> list[Part]:
        held = grouped(((True, lineages[id][depth]) if lineages[id][depth:] else (False, id), id) for id in inside)
        if len(held) == 1 and len(inside) > 1:
            return nested(inside, depth + 1)
        return [
            Part("parent" if name in tasks else "group", tuple(members), tuple(nested(members, depth + 1)), name)
            if len(members) > 1
            else Part("task", tuple(members))
            for (_, name), members in held.items()
        ]

    done = [id for id in ids if id in completed]
    left = nested([id for id in ids if id not in completed], 0)
    return left + ([Part("completed", tuple(done), tuple(nested(done, 0)))] if len(done) > 1 else singles(done))


def fold_to_fit(parts: Sequence[Part], room: Room) -> Sequence[Part]:
    """The finest parts that fit. Two or more parts never become one, so opening a fold always shows more."""
    every = singles([id for part in parts for id in part.tasks])
    unfinished = [each for part in parts for each in ([part] if part.kind == "completed" else singles(part.tasks))]
    parts = _without_wrappers(parts)
    for candidate in (every, unfinished):
        if room.fits(candidate):
            return candidate
    if room.fits(parts):
        return _with_more_to_see(parts, room)
    links = room.links(parts)
    stages = stages_of(len(parts), links)
    # Trying a direction takes a few passes over the plan, so a large plan gets only the one that holds more stages.
    directions = sorted(room.directions, key=lambda direction: -capacity(room.frame, direction)[0])
    tried = directions if len(parts) < _MANY_PARTS else directions[:1]
    found = (next(_coarser(parts, links, stages, room, direction), []) for direction in tried)
    return max(found, key=len) or _batches(parts, 2)


def _without_wrappers(parts: Sequence[Part]) -> Sequence[Part]:
    """A parent that holds most of the plan would hide it."""
    total = sum(len(part.tasks) for part in parts if part.kind != "completed")
    while wrapper := next((part for part in parts if part.kind == "parent" and 2 * len(part.tasks) > total), None):
        parts = _opening(wrapper, parts)
    return parts


def _with_more_to_see(parts: Sequence[Part], room: Room) -> Sequence[Part]:
    """Parents open while there is room and little to see. Groups stay closed, since only their box has their name."""
    for parent in [part for part in parts if part.kind == "parent"]:
        if len(parts) < _FEW_BOXES and room.fits(finer := _opening(parent, parts)):
            parts = finer
    return parts


def _opening(fold: Part, parts: Sequence[Part]) -> list[Part]:
    return [each for part in parts for each in (part.parts if part is fold else [part])]


def _coarser(
    parts: Sequence[Part], links: Sequence[Pair], stages: Sequence[int], room: Room, direction: Direction
) -> Iterator[list[Part]]:
    """The foldings that fit, finest first."""
    apart = {at for at, part in enumerate(parts) if part.kind == "completed" or part.tasks[0] in room.pinned}
    most_stages, most_abreast = capacity(room.frame, direction)
    for length in range(most_stages, 0, -1):
        bands = _bands(stages, length)
        joined = _joined(parts, links, bands, apart)
        everything = list(chain.from_iterable(joined))
        neighbours = _neighbours(everything, room.links(everything))
        # Many boxes of many tasks each would be joined by a thicket of links.
        for abreast in range(most_abreast if len(parts) < _MANY_PARTS else min(most_abreast, 3), 0, -1):
            folded = [part for band in joined for part in _narrowed(band, neighbours, abreast)]
            folded += (parts[at] for at in apart)
            if len(folded) > 1 and room.fits(folded):
                yield folded


def _bands(stages: Sequence[int], most: int) -> list[int]:
    """For each part, its band: a run of stages. The neighbours that hold the fewest parts merge first."""
    step = max(stages) // (8 * most) + 1  # evenly at first, or a long plan would take very many merges
    bands: list[list[int]] = [[] for _ in range(max(stages) // step + 1)]
    for at, stage in enumerate(stages):
        bands[stage // step].append(at)
    while len(bands) > most:
        first = min(range(len(bands) - 1), key=lambda band: len(bands[band]) + len(bands[band + 1]))
        bands[first] += bands.pop(first + 1)
    band_of = {at: band for band, members in enumerate(bands) for at in members}
    return [band_of[at] for at in range(len(stages))]


def _joined(parts: Sequence[Part], links: Sequence[Pair], bands: Sequence[int], apart: set[int]) -> list[list[Part]]:
    """For each band, its connected components."""
    inner = [(start, end) for start, end in links if bands[start] == bands[end] and apart.isdisjoint((start, end))]
    graph, stages = graph_between(len(parts), inner), stages_of(len(parts), inner)
    joined: list[list[Part]] = [[] for _ in range(max(bands) + 1)]
    loose = [at for at in range(len(parts)) if at not in apart]
    for members in components(loose, loose, graph.predecessors, graph.successors):
        members.sort(key=lambda at: (stages[at], at))
        in_a_row = len({stages[at] for at in members}) == len(members)
        joined[bands[members[0]]].append(_fold("chain" if in_a_row else "stretch", [parts[at] for at in members]))
    return joined


def _neighbours(parts: Sequence[Part], links: Sequence[Pair]) -> dict[str, frozenset[int]]:
    """By each part's first task."""
    found: list[set[int]] = [set() for _ in parts]
    for start, end in links:
        found[start].add(end)
        found[end].add(start)
    return {part.tasks[0]: frozenset(others) for part, others in zip(parts, found, strict=True)}


def _narrowed(band: Sequence[Part], neighbours: Mapping[str, frozenset[int]], most: int) -> Sequence[Part]:
    """Parts with the same neighbours fold first, since that hides no order. Then the smallest do."""
    if len(band) <= most:
        return band
    alike = grouped((neighbours[part.tasks[0]], part) for part in band)
    if len(alike) > 1:
        excess, band = len(band) - most, []
        for twins in sorted(alike.values(), key=len, reverse=True):
            band += [_fold("batch", twins)] if excess > 0 else twins
            excess -= len(twins) - 1
    if len(band) > 4 * most:
        return _batches(band, most)
    band = sorted(band, key=lambda part: -len(part.tasks))
    return [*band[: most - 1], _fold("batch", band[most - 1 :])] if len(band) > most else band


def _batches(parts: Sequence[Part], most: int) -> list[Part]:
    size = -(-len(parts) // most)
    return [_fold("batch", parts[start : start + size]) for start in range(0, len(parts), size)]


def _fold(kind: Literal["chain", "stretch", "batch"], parts: Sequence[Part]) -> Part:
    if len(parts) == 1:
        return parts[0]
    inside = tuple(each for part in parts for each in (part.parts if part.kind == "batch" else [part]))
    return Part(kind, tuple(id for part in parts for id in part.tasks), inside)
