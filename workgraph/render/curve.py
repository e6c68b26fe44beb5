"""The measurements of the chart of the finish by number of agents. Places are shares of its width and height."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

from workgraph.estimate.figures import Estimate, Point
from workgraph.render.gantt import ticks

_FEWEST_SHOWN = 5
_MOST_EVENLY_SPACED = 24  # agents; more are on a logarithmic axis
_MOST_TICKS = 12, 5  # across, and up


class Dot(NamedTuple):
    point: Point
    across: float
    finish: float  # from the top, as is `bound`
    bound: float


class Curve(NamedTuple):
    dots: Sequence[Dot]
    across: Sequence[tuple[float, int]]  # each tick's place and label
    up: Sequence[tuple[float, str]]


def points_shown(estimate: Estimate) -> list[Point]:
    """Past the width nothing changes, and a narrow plan's chart should show that rather than stop short."""
    last = estimate.curve[-1]
    return [*estimate.curve, *(last._replace(agents=agents) for agents in range(last.agents + 1, _FEWEST_SHOWN + 1))]


def curve_of(estimate: Estimate) -> Curve:
    points = points_shown(estimate)
    most, top = points[-1].agents, points[0].finish
    is_even = most <= _MOST_EVENLY_SPACED

    def across(agents: int) -> float:
        return (agents - 1) / (most - 1) if is_even else log(agents, most)

    step = -(-most // _MOST_TICKS[0])
    counts = range(1, most + 1, step) if is_even else [2**power for power in range(most.bit_length())]
    return Curve(
        [Dot(each, across(each.agents), 1 - each.finish / top, 1 - each.lower_bound / top) for each in points],
        [(across(agents), agents) for agents in counts],
        [(1 - time / top, label) for time, label in ticks(0, top, estimate.unit, _MOST_TICKS[1])],
    )
