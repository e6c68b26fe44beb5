"""How late the plan may end, by Monte Carlo simulation.

Each *sample* draws a length for every job, and is scheduled by the same order of urgency as the others: the team
does not know the draws. Only samples in which every task succeeds are drawn. The chance of the rest is exact.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from math import ceil, dist, expm1, fsum, log, log1p, sqrt
from random import Random

from workgraph.estimate.figures import Bin, Driver, Risk
from workgraph.estimate.scheduling.curve import Scheduler, nearly
from workgraph.estimate.scheduling.jobs import Jobs, Run
from workgraph.model import Task

_PARTS = 1 << 24  # of a tick, in which lengths are drawn
_MOST_DRAWN_ATTEMPTS = 12  # the sum of more is as good as normal
_MOST_DRIVERS = 5
_BINS = 24


def simulate(scheduler: Scheduler, agents: int, useful_agents: int) -> Risk:
    jobs, tasks, random = scheduler.jobs, scheduler.relations.tasks, Random(0)
    size, in_use = _sample_count(jobs), bool(scheduler.timing.ranges)
    by_job = [
        _lengths(tasks[node], ticks * _PARTS, in_use, size, random) if ticks else [0] * size
        for node, ticks in zip(jobs.nodes, jobs.durations, strict=True)
    ]
    samples = list(zip(*by_job, strict=True))
    finishes, critical = [], Counter[int]()
    for lengths in samples:
        run = scheduler.search.dispatcher.run(agents, durations=lengths)
        finishes.append(run.finish)
        critical.update({jobs.nodes[job] for job in _deciding_jobs(jobs, run, lengths)})

    def time(parts: float) -> float:
        return scheduler.timing.time(parts) / _PARTS

    more = _more_agents(scheduler, samples, finishes, agents) if useful_agents <= agents < scheduler.width else None
    # A task that is always on the last chain, but whose length hardly varies, makes no run later than another.
    weights = {node: times * _deviation(by_job[node]) for node, times in critical.items()}
    drivers = sorted(
        [node for node in critical if weights[node]] or critical, key=lambda n: (-weights[n], -critical[n], n)
    )
    return Risk(
        agents=agents,
        p50=time(_percentile(finishes, 50)),
        p90=time(_percentile(finishes, 90)),
        failure=_failure(tasks),
        samples=len(samples),
        drivers=[Driver(tasks[node].id, critical[node] / len(samples)) for node in drivers[:_MOST_DRIVERS]],
        histogram=_histogram([time(finish) for finish in finishes]),
        more_agents=more and (more[0], time(more[1])),
    )


def _sample_count(jobs: Jobs) -> int:
    """As many as fit a fixed amount of work. Small plans get the most, and their finish varies the most."""
    cost = 10 + len(jobs.durations) + 4 * sum(map(bool, jobs.rivals)) + sum(map(len, jobs.graph.successors)) // 8
    return max(50_000 // cost, min(200, 200_000 // cost), 20)


def _failure(tasks: Sequence[Task]) -> float:
    """The chance that some worker uses up its attempts. Logarithms keep very small chances from rounding to 0."""
    logs = [task.fan_out * log1p(-(task.failure_rate**task.max_attempts)) for task in tasks if task.failure_rate]
    return abs(expm1(fsum(logs)))


def _lengths(task: Task, midpoint: int, with_range: bool, samples: int, random: Random) -> list[int]:
    """One job's length in each sample.

    This is Latin hypercube sampling: the job gets evenly spaced quantiles of its distribution, in a random order.
    """
    spread = round(midpoint * (task.duration.spread / task.duration.amount)) if with_range and task.duration else 0
    lengths, draw = [midpoint] * samples, random.random
    if step := 2 * spread // samples:
        first = max(1, midpoint - spread + int(step * draw()))
        lengths = sorted(range(first, first + step * samples, step), key=lambda _: draw())  # a quick shuffle
    if task.failure_rate:
        shift = draw()
        attempts = (
            _attempts(task.failure_rate, task.max_attempts, (at - shift) / samples) for at in range(samples, 0, -1)
        )
        retries = [made - 1 for made in takewhile(lambda made: made > 1, attempts)]
        for sample, more in zip(random.sample(range(samples), len(retries)), retries, strict=True):
            lengths[sample] += more * midpoint + int(spread * _uniform_sum(more, random))
    return lengths


def _attempts(rate: float, most: int, quantile: float) -> int:
    """The inverse of the geometric distribution, given that one of the `most` attempts succeeds."""
    return min(most, ceil(log1p(-quantile * (1 - rate**most)) / log(rate)))


def _uniform_sum(draws: int, random: Random) -> float:
    """The sum of so many draws between -1 and 1."""
    if draws > _MOST_DRAWN_ATTEMPTS:
        return random.gauss(0, sqrt(draws / 3))
    return sum([random.uniform(-1, 1) for _ in range(draws)])


def _deciding_jobs(jobs: Jobs, run: Run, lengths: Sequence[int]) -> list[int]:
    """Back from the last job: each started when the one before it ended, as a dependency or by freeing its way."""
    ends, predecessors = run.ends, jobs.graph.predecessors
    ended_at = {end: job for job, end in enumerate(ends) if lengths[job]}
    deciding, time = [], run.finish
    job = ended_at.get(time)
    while job is not None:
        if lengths[job]:
            deciding.append(job)
            time -= lengths[job]
        waited_for = [before for before in predecessors[job] if ends[before] == time]
        job = waited_for[0] if waited_for else ended_at.get(time)
    return deciding


def _more_agents(
    scheduler: Scheduler, samples: Sequence[Sequence[int]], finishes: list[int], agents: int
) -> tuple[int, int] | None:
    """The fewest agents whose P90 is within 5% of the best, and that P90, if they are more than `agents`."""

    @cache
    def p90(agents: int, among: int) -> int:
        return _percentile(
            [scheduler.search.dispatcher.run(agents, durations=each).finish for each in samples[:among]], 90
        )

    trial = len(samples) // 4  # the same samples for every number, so that chance favours none
    best = p90(scheduler.width, trial)
    if nearly(_percentile(finishes[:trial], 90), best):
        return None
    # Doubling the step and then halving it takes few trials, as one or two more agents are mostly enough.
    step = 1
    while not nearly(p90(min(agents + step, scheduler.width), trial), best):
        step *= 2
    counts = range(agents + step // 2 + 1, min(agents + step, scheduler.width) + 1)
    enough = counts[bisect_left(counts[:-1], True, key=lambda more: nearly(p90(more, trial), best))]
    better = p90(enough, len(samples))
    return (enough, better) if better < _percentile(finishes, 90) else None


def _deviation(lengths: Sequence[int]) -> float:
    """In proportion to their standard deviation."""
    return dist(lengths, [sum(lengths) // len(lengths)] * len(lengths))


def _percentile(finishes: Sequence[int], percent: int) -> int:
    """By nearest rank, so that it is the finish of some sample."""
    return sorted(finishes)[(len(finishes) * percent - 1) // 100]


def _histogram(finishes: Sequence[float]) -> list[Bin]:
    first, last = min(finishes), max(finishes)
    if first == last:
        return [Bin(first, last, 1.0)]
    width = (last - first) / _BINS
    counts = Counter(min(_BINS - 1, int((finish - first) / width)) for finish in finishes)
    return [Bin(first + at * width, first + (at + 1) * width, counts[at] / len(finishes)) for at in range(_BINS)]
