"""How long each task is taken to last, in whole *ticks*, so that every comparison is exact."""

from collections.abc import Sequence
from math import floor, gcd, log10
from typing import NamedTuple

from workgraph.estimate.figures import Unit
from workgraph.model import Task
from workgraph.wording import count, length

_FINENESS = 1_200_000  # parts of a minute or unit: milliseconds, and the midpoints between them, come out whole
_MOST_DECIMALS = 30  # added for very small durations; with more, ticks could outgrow a float


class Timing(NamedTuple):
    unit: Unit
    ticks: Sequence[int]  # by node, for one worker
    tick: tuple[int, int]  # its length in the unit, as a numerator and a denominator
    assumptions: tuple[str, ...]
    doubt: str  # for the headline, where durations are missing
    ranges: int = 0  # how many of the durations in use are ranges

    def time(self, ticks: float) -> float:
        return ticks * self.tick[0] / self.tick[1]

    def times(self, ticks: Sequence[int]) -> list[float]:
        above, below = self.tick
        return [each * above / below for each in ticks]


def timing_of(tasks: Sequence[Task]) -> Timing:
    amounts = [task.duration.amount if task.duration else None for task in tasks]
    given = [task.duration for task in tasks if task.duration and task.duration.amount]
    missing = amounts.count(None)
    if len(given) < missing or not given:
        steps = [int(amount != 0) for amount in amounts]
        if not missing:
            return Timing("steps", steps, (1, 1), (), "")
        some = f"Only {len(given):,} of {count(sum(steps), 'task')} {'has' if len(given) == 1 else 'have'}"
        why = f"{some if given else 'No task has'} a duration, so each task counts as one step."
        more = (missing - len(given) + 1) // 2
        until = f"until {count(more, 'more task has', 'more tasks have')}" if given else "as no task has"
        return Timing(
            "steps", steps, (1, 1), (why,), f"Time is counted in rounds{' ' if given else ', '}{until} a duration."
        )

    unit: Unit = "minutes" if given[0].timed else "units"
    known = sorted(duration.amount for duration in given)
    median = known[len(known) // 2] / 2 + known[(len(known) - 1) // 2] / 2
    takes = count(missing, "task has no duration and takes", "tasks have no duration and take")
    doubt = f"{takes} the median of the others, {length(median, unit)}." if missing else ""
    assumptions = [doubt] if doubt else []
    if ranged := sum(bool(duration.spread) for duration in given):
        counts = "counts as its midpoint" if ranged == 1 else "count as their midpoints"
        assumptions.append(f"{count(ranged, 'range')} {counts}.")

    scale = _FINENESS * 10 ** min(_MOST_DECIMALS, max(0, -floor(log10(known[0]))))
    parts = {amount: _scaled(median if amount is None else amount, scale) for amount in set(amounts)}
    # The longest tick that divides every duration: bounds may be rounded up to it.
    tick = gcd(*parts.values())
    return Timing(unit, [parts[amount] // tick for amount in amounts], (tick, scale), tuple(assumptions), doubt, ranged)


def _scaled(amount: float, scale: int) -> int:
    above, below = amount.as_integer_ratio()
    return max((2 * above * scale + below) // (2 * below), 1) if amount else 0
