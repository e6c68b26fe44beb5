"""Lower bounds from the work that a number of agents must get through. Each comes with the reason why it holds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import accumulate
from operator import add
from typing import NamedTuple

from workgraph.lazy import cached_property


class Window(NamedTuple):
    """A piece of work, and how much time must pass before it and after it."""

    head: int
    duration: int
    tail: int


def in_turn(windows: Sequence[Window]) -> int:
    """The finish if no two may run together but each may be interrupted, which can only help (Jackson's rule)."""
    arrivals = sorted(windows, reverse=True)
    started: list[tuple[int, int]] = []
    now = finish = 0
    while arrivals or started:
        if not started:
            now = arrivals[-1].head
        while arrivals and arrivals[-1].head <= now:
            _, duration, tail = arrivals.pop()
            heappush(started, (-tail, duration))
        urgency, left = heappop(started)
        if arrivals and arrivals[-1].head < now + left:
            heappush(started, (urgency, now + left - arrivals[-1].head))
            now = arrivals[-1].head
        else:
            now += left
            finish = max(finish, now - urgency)
    return finish


class Workload:
    """Bounds on the finish of some jobs, for any number of agents."""

    def __init__(self, heads: Sequence[int], durations: Sequence[int], tails: Sequence[int]) -> None:
        self._heads, self._durations, self._tails = heads, durations, tails
        self.work = sum(durations)

    def bound(self, agents: int) -> int:
        return max(self._with_idle_ends(agents), self._longest_jobs(agents), self._identical_jobs(agents))

    def _with_idle_ends(self, agents: int) -> int:
        """Energetic reasoning at both ends: agents idle until enough jobs can have started, and again at the end."""
        (early, opening), (late, closing) = (
            max([(agents * time - done, time) for time, done in ramp]) for ramp in self._ramps
        )
        # The two idle times add up only if they cannot be the same stretch of time.
        one_end = -(-(self.work + max(early, late)) // agents)
        apart = opening + closing <= one_end or self.work + early + late > agents * (opening + closing)
        return -(-(self.work + early + late) // agents) if apart else one_end

    def _longest_jobs(self, agents: int) -> int:
        """Of the longest `rounds × agents + 1` jobs, some agent does `rounds + 1`: at best, the shortest of them."""
        sums = self._longest_first
        counts = range(1, len(sums), agents)[:8]
        return max((sums[count] - sums[count - rounds - 1] for rounds, count in enumerate(counts)), default=0)

    def _identical_jobs(self, agents: int) -> int:
        """Jobs with the same window, such as the workers of a fan-out, run in whole rounds."""
        crowds = ((window, size) for window, size in self._crowds if size > agents)
        return max((head + -(-size // agents) * each + tail for (head, each, tail), size in crowds), default=0)

    @cached_property
    def _ramps(self) -> list[list[tuple[int, int]]]:
        return [_ramp(side, self._durations) for side in (self._heads, self._tails)]

    @cached_property
    def _longest_first(self) -> list[int]:
        return [0, *accumulate(sorted(self._durations, reverse=True))]

    @cached_property
    def _crowds(self) -> list[tuple[tuple[int, int, int], int]]:
        return Counter(zip(self._heads, self._durations, self._tails, strict=True)).most_common(32)


def work_done_by(starts: Sequence[int], durations: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Each time at which a job starts or ends, with the work that is done by then."""
    changes = Counter(starts)
    changes.subtract(Counter(map(add, starts, durations)))
    last = done = busy = 0
    for time in sorted(changes):
        done += busy * (time - last)
        last = time
        busy += changes[time]
        yield time, done


def _ramp(starts: Sequence[int], durations: Sequence[int]) -> list[tuple[int, int]]:
    """Times, each with the most work that can be done by then. Idle time peaks on their lower convex hull."""
    hull = [(0, 0)]
    for time, done in work_done_by(starts, durations):
        while len(hull) > 1:
            (first_time, first_done), (middle_time, middle_done) = hull[-2:]
            if (middle_done - first_done) * (time - first_time) < (done - first_done) * (middle_time - first_time):
                break
            hull.pop()
        hull.append((time, done))
    return hull
