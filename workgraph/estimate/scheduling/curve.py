"""The *curve*: the finish, and a lower bound on it, for each number of interchangeable agents."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from operator import add

from workgraph import graph as graphs
from workgraph.estimate.bounds.stages import Stages
from workgraph.estimate.figures import Point
from workgraph.estimate.scheduling.jobs import Run, jobs_of
from workgraph.estimate.scheduling.replay import Replay, replay_of
from workgraph.estimate.scheduling.search import Search
from workgraph.estimate.timing import timing_of
from workgraph.lazy import cached_property
from workgraph.relations import Relations

_EVERY_COUNT_UP_TO = 16
_LARGE = 500  # jobs; below this a replay saves too little
_REPLAY_GAP = 0.0002  # a replay that ends this close to the bound is kept


def nearly(finish: int, best: int) -> bool:
    """Within 5%."""
    return 20 * finish <= 21 * best


class Scheduler:
    """Schedules and bounds for one plan, in ticks. Each is worked out once, and only if it is asked for."""

    def __init__(self, relations: Relations) -> None:
        self.relations = relations
        self.timing = timing_of(relations.tasks)
        self.jobs = jobs_of(relations, self.timing.ticks)
        self.search = Search(self.jobs)
        self.work = sum(self.jobs.durations)
        self.stages = Stages(relations, self.jobs)
        self._runs: dict[int, Run] = {}
        self._replayed: dict[int, int] = {}
        self._bounds: dict[int, int] = {}

    @cached_property
    def width(self) -> int:
        weights = [0 if task.is_milestone else task.fan_out for task in self.relations.tasks]
        return graphs.width(self.relations.graph, weights)

    @cached_property
    def unlimited(self) -> Run:
        """With an agent for every job. It guides the other searches and ends the curve, so it gets more effort."""
        if any(self.jobs.rivals):
            return self.search.best(len(self.jobs.durations), self.stages.floor, effort=4)
        return Run(self.stages.floor, list(map(add, self.jobs.heads, self.jobs.durations)))

    @cached_property
    def peak(self) -> int:
        return self.unlimited.peak(self.jobs)

    @cached_property
    def floor(self) -> int:
        """The bound for any number of agents."""
        return self.unlimited.finish if self.unlimited.optimal else self.stages.floor

    def bound(self, agents: int) -> int:
        """It rises to the finish of `run(agents)`, if that search proves its schedule optimal."""
        if agents not in self._bounds:
            self._bounds[agents] = max(self.stages.bound(agents), self.floor)
        return self._bounds[agents]

    def run(self, agents: int) -> Run:
        """The search is a heuristic, so fewer agents may have a shorter schedule. `run_on` allows for that."""
        if agents >= self.peak:
            return self.unlimited
        if agents not in self._runs:
            if self._replayed_finish(agents) and self._replay:
                return self._replay.run(agents)  # quicker to make again than to hold
            run = self._runs[agents] = self.search.best(agents, self._goal(agents), guide=self.unlimited)
            if run.optimal:
                self._bounds[agents] = run.finish
        return self._runs[agents]

    def _finish(self, agents: int) -> int:
        return self._replayed_finish(agents) or self.run(agents).finish

    def _goal(self, agents: int) -> int:
        return max(self.bound(agents), self.unlimited.finish)

    def _replayed_finish(self, agents: int) -> int:
        """0 unless a replay is good enough."""
        if agents not in self._replayed:
            few = 2 * agents <= self._most_kept_busy and agents < self.peak
            finish = self._replay.finish(agents) if few and self._replay else 0
            self._replayed[agents] = finish if finish <= self._goal(agents) * (1 + _REPLAY_GAP) else 0
        return self._replayed[agents]

    @cached_property
    def _most_kept_busy(self) -> int:
        """The most agents, of 16, 32, 64…, that there is enough work to keep busy. 0 for a small plan."""
        counts = _counts(self.width)[_EVERY_COUNT_UP_TO - 1 :] if len(self.jobs.durations) >= _LARGE else []
        return max((agents for agents in counts if agents * self.floor <= self.work), default=0)

    @cached_property
    def _replay(self) -> Replay | None:
        return replay_of(self.jobs, self.run(self._most_kept_busy))

    def rough_finish(self) -> float:
        """That of a first schedule with an agent for every job, in the plan's unit."""
        return self.timing.time(self.search.dispatcher.run(len(self.jobs.durations)).finish)

    def fastest(self) -> Run:
        """The schedule of the curve's last point."""
        if self.unlimited.finish == self.floor or min(self._near_best.values()) == self.unlimited.finish:
            return self.unlimited
        return self.run_on(self.curve, max(self.width, 1))

    def run_on(self, curve: Sequence[Point], agents: int) -> Run:
        """The schedule behind the curve's point at or below this number, unless the number's own is shorter."""
        below = curve[bisect_right(curve, agents, key=lambda point: point.agents) - 1]
        if agents >= self.peak and self.timing.time(self.unlimited.finish) <= below.finish:
            return self.unlimited
        known = self.run(next(point.agents for point in curve if point.finish == below.finish))
        if agents == below.agents or known.finish <= self.bound(agents):
            return known
        return min(known, self.run(agents), key=lambda run: run.finish)

    @cached_property
    def curve(self) -> list[Point]:
        counts, finishes = list(self.finishes), list(self.finishes.values())
        # A bound for more agents holds for fewer too.
        bounds = list(accumulate(map(self.bound, reversed(counts)), max))[::-1]
        return list(map(Point, counts, self.timing.times(finishes), self.timing.times(bounds)))

    @cached_property
    def useful_agents(self) -> int:
        return _fewest_near_best(self._near_best)

    @property
    def finish(self) -> int:
        """With the useful number of agents. It takes far fewer schedules than the whole curve."""
        return self._near_best[self.useful_agents]

    @cached_property
    def finishes(self) -> dict[int, int]:
        """By rising number of agents. One fewer than `useful_agents` is among them, or is ruled out by its bound."""
        finishes, best = {}, self.work
        for agents, known in self._near_best.items():
            if (best := min(best, known)) > self.bound(agents) and agents > 1:
                best = min(best, self._finish(agents))
            finishes[agents] = best
        return finishes

    @cached_property
    def _near_best(self) -> dict[int, int]:
        """The same, but no schedule is made for a number whose bound is more than 5% above the best finish."""
        finishes = {1: self.work}
        best = self.work
        for agents in _counts(self.width):
            if best > self.bound(agents) and nearly(self.bound(agents), self.unlimited.finish):
                best = min(best, self._finish(agents))
            finishes[agents] = best
        while agents := self._next_to_try(finishes):
            finishes[agents] = self._finish(agents)
            counts = sorted(finishes)
            finishes = dict(zip(counts, accumulate(map(finishes.__getitem__, counts), min), strict=True))
        return finishes

    def _next_to_try(self, finishes: dict[int, int]) -> int:
        """A number between two points that may be the fewest useful agents, or 0."""
        enough, best = _fewest_near_best(finishes), min(finishes.values())
        between = range(max((agents for agents in finishes if agents < enough), default=0) + 1, enough)
        possible = between[bisect_left(between, True, key=lambda agents: nearly(self.bound(agents), best)) :]
        if not possible:
            return 0
        # The bound is mostly tight, so the first number that it allows is the best guess.
        return possible[0] if possible != between else possible[(len(possible) - 1) // 2]


def _fewest_near_best(finishes: dict[int, int]) -> int:
    best = min(finishes.values())
    return next(agents for agents, finish in finishes.items() if nearly(finish, best))


def _counts(width: int) -> list[int]:
    counts = list(range(2, min(width, _EVERY_COUNT_UP_TO) + 1))
    while counts and counts[-1] < width:
        counts.append(min(width, 2 * counts[-1]))
    return counts
