"""How much room a picture takes, known before Graphviz lays it out.

Boxes are of one size, and each is given its *stage*: a column if the picture runs left to right, or else a row.
Graphviz only orders each stage and routes the links. Sizes are in points, which the page shows as pixels.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Literal, NamedTuple

from workgraph.graph import Graph, make_graph

Direction = Literal["LR", "TB"]
Pair = tuple[int, int]

DIRECTIONS: tuple[Direction, ...] = ("LR", "TB")
FONT_SIZE = 12
BOX_GAP = 10  # within a stage
PADDING = 8
STAGE_GAPS = {"LR": 24, "TB": 19}
_LINE = 14
# The width of a box and the lines of its title, from the roomiest. The last is the lowest, for long and narrow plans.
_BOXES = ((200, 2), (174, 2), (160, 3), (160, 2), (146, 3), (146, 2), (134, 3), (134, 2), (122, 3), (122, 2), (270, 1))
_SMALLEST_BOX = (122, 2)
_PASSING_LINK = 2 * BOX_GAP + 2  # what Graphviz keeps free in a stage for a link that crosses it


class Frame(NamedTuple):
    width: int
    height: int

    def along_and_across(self, direction: Direction) -> Pair:
        return (self.width, self.height) if direction == "LR" else (self.height, self.width)


class Layout(NamedTuple):
    direction: Direction = "LR"
    box_width: int = 180
    title_lines: int = 3
    frame: Frame | None = None  # which the picture fits, if its boxes stand in `stages`
    stages: Sequence[int] = ()  # by box

    @property
    def box(self) -> Frame:
        return Frame(self.box_width, (self.title_lines + 1) * _LINE + 10)


def graph_between(size: int, links: Sequence[Pair]) -> Graph:
    predecessors: list[set[int]] = [set() for _ in range(size)]
    for start, end in links:
        if start != end:
            predecessors[end].add(start)
    return make_graph(list(map(sorted, predecessors)))


def stages_of(size: int, links: Sequence[Pair]) -> list[int]:
    """Each box stands just after the last that it waits for or, if it waits for none, just before the first to come."""
    graph, stages = graph_between(size, links), [-1] * size
    for box in graph.order:
        stages[box] = 1 + max((stages[before] for before in graph.predecessors[box]), default=-1)
    for box, successors in enumerate(graph.successors):
        if successors and not graph.predecessors[box]:
            stages[box] = min(stages[after] for after in successors) - 1
    return stages


def capacity(frame: Frame, direction: Direction) -> Pair:
    """The most stages that a frame holds, and the most boxes in one."""
    return _capacity(frame, Layout(direction, *_SMALLEST_BOX))


def _capacity(frame: Frame, layout: Layout) -> Pair:
    along, across = frame.along_and_across(layout.direction)
    box_along, box_across = layout.box.along_and_across(layout.direction)
    gap = STAGE_GAPS[layout.direction]
    return (along - 2 * PADDING + gap) // (box_along + gap), (across - 2 * PADDING + BOX_GAP) // (box_across + BOX_GAP)


def fitted(
    size: int, links: Sequence[Pair], unordered: Sequence[Pair], frame: Frame, directions: Sequence[Direction]
) -> Layout | None:
    """The layout with the roomiest boxes that fits the frame. `unordered` links take room, but set no stage."""
    stages = stages_of(size, links)
    linked = {box for start, end in links if start != end for box in (start, end)}
    for (width, lines), direction in product(_BOXES, directions):
        if layout := _placed(Layout(direction, width, lines), frame, stages, linked, [*links, *unordered]):
            return layout
    return None


def _placed(
    layout: Layout, frame: Frame, stages: Sequence[int], linked: set[int], links: Sequence[Pair]
) -> Layout | None:
    """None if the boxes do not fit. One that has no dependency goes in the first stage that has room."""
    most_stages, _ = _capacity(frame, layout)
    if max(stages, default=0) >= most_stages:
        return None
    along, across = frame.along_and_across(layout.direction)
    room = across - 2 * PADDING + BOX_GAP
    each = layout.box.along_and_across(layout.direction)[1] + BOX_GAP
    taken: Counter[int] = Counter()
    for box in linked:
        taken[stages[box]] += each
    placed = list(stages)
    for box in sorted(set(range(len(stages))) - linked):
        # A link may yet have to pass, so a stage with room to spare comes first.
        placed[box] = min(range(most_stages), key=lambda stage: max(taken[stage] + each + 2 * _PASSING_LINK, room))
        taken[placed[box]] += each
    for start, end in links:
        first, last = sorted((placed[start], placed[end]))
        taken.update(dict.fromkeys([first] if first == last else range(first + 1, last), _PASSING_LINK))
    if (fullest := max(taken.values(), default=0)) > room:
        return None
    # Graphviz scatters unlinked boxes over all the room that it is given.
    needed = Frame(along, min(across, fullest * 4 // 3 + 2 * PADDING))
    return layout._replace(frame=Frame(*needed.along_and_across(layout.direction)), stages=placed)
