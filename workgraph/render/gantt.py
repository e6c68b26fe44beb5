"""The measurements of a Gantt chart."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from workgraph.estimate.figures import Slot, Unit
from workgraph.render.lettering import width_of
from workgraph.wording import length, number, shorten

_MOST_LANES = 40
_MOST_BARS = 1500
_LEAST_WIDTH, _MOST_WIDTH = 36, 900  # of the time axis, in ems; a chart that is wider than its place scrolls
_USUAL_WIDTH = 110  # on a laptop
_TICK_WIDTH, _TITLED_WIDTH = 6, 10
_BAR_PADDING = 1
_ROUND_MINUTES = (1, 2, 5, 10, 15, 30)


class Bar(NamedTuple):
    slot: Slot
    name: str  # "" if there is no room for it
    has_title: bool  # there is room for that too


class Gantt(NamedTuple):
    """A schedule, as much of it as can be drawn."""

    lanes: dict[str, list[Bar]]  # by agent
    end: float
    width: int  # in ems, at the least
    ticks: list[tuple[float, str]]
    omitted: int  # turns


def gantt_of(slots: Sequence[Slot], unit: Unit) -> Gantt:
    """Wide enough for nine bars in ten to hold their task's id. A long schedule is cut off in time."""
    agents = sorted({(slot.role, slot.instance, slot.agent) for slot in slots})[:_MOST_LANES]
    lanes: dict[str, list[Bar]] = {agent: [] for _, _, agent in agents}
    drawn = sorted((slot for slot in slots if slot.agent in lanes), key=lambda slot: slot.start)[:_MOST_BARS]
    end = max((slot.end for slot in drawn), default=0) or 1
    names = [shorten(slot.task, 20) for slot in drawn]
    needs = [
        (width_of(name) + _BAR_PADDING) * end / (slot.end - slot.start) if slot.end > slot.start else float("inf")
        for slot, name in zip(drawn, names, strict=True)
    ]
    enough = sorted(needs)[len(needs) * 9 // 10] if needs else 0
    width = int(min(max(enough, _LEAST_WIDTH), _MOST_WIDTH)) + 1
    usual = max(width, _USUAL_WIDTH)
    for slot, name, need in zip(drawn, names, needs, strict=True):
        has_title = (slot.end - slot.start) / end * usual > _TITLED_WIDTH
        lanes[slot.agent].append(Bar(slot, name if need <= usual else "", has_title))
    return Gantt(lanes, end, width, ticks(0, end, unit, width // _TICK_WIDTH), len(slots) - len(drawn))


def ticks(start: float, end: float, unit: Unit, most: int) -> list[tuple[float, str]]:
    """Round times for an axis, with their labels. Rounds are never split."""
    scale = 60 if unit == "minutes" else 1
    small = _ROUND_MINUTES if unit == "minutes" else ()
    large = (scale * digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for steps in (small, large) for step in steps if step * most >= end - start)
    times = range(-int(-start // step) * step, int(end) + 1, step)
    return [(time, length(time, unit) if time and unit == "minutes" else number(time)) for time in times]
