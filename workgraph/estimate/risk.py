"""How late the plan may end, by Monte Carlo simulation.

Each *sample* draws a length for every job, and is scheduled by the same order of urgency as the others: the team
does not know the draws. Only samples in which every task succeeds are drawn. The chance of the rest is exact.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import ceil, expm1, fsum, log, log1p, sqrt
from random import Random

from workgraph.estimate.figures import Bin, Driver, Risk
from workgraph.estimate.scheduling.curve import Scheduler, nearly
from workgraph.estimate.scheduling.jobs import Jobs, Run
from workgraph.model import Task

_PARTS = 1 << 16  # of a tick, in which lengths are drawn
_MOST_DRAWN_ATTEMPTS = 12  # the sum of more is as good as normal
_MOST_DRIVERS = 5
_BINS = 24


def sample_count(jobs: int) -> int:
    """Small plans get many, as their finish varies the most."""
    return max(40_000 // (jobs + 6), min(150, 150_000 // jobs), 20)


def simulate(scheduler: Scheduler, agents: int, useful_agents: int) -> Risk:
    jobs, tasks = scheduler.jobs, scheduler.relations.tasks
    columns = _draw(scheduler, sample_count(len(jobs.durations)))
    samples = list(zip(*columns, strict=True))
    finishes, critical = [], Counter[int]()
    for lengths in samples:
        run = scheduler.search.dispatcher.run(agents, durations=lengths)
        finishes.append(run.finish)
        critical.update({jobs.nodes[job] for job in _deciding_jobs(jobs, run, lengths)})

    def time(parts: float) -> float:
        return scheduler.timing.time(parts) / _PARTS

    more = _more_agents(scheduler, samples, finishes, agents) if useful_agents <= agents < scheduler.width else None
    ranges = {node: max(columns[node]) - min(columns[node]) for node in critical}
    # A task that always takes the same time makes no run later than another.
    drivers = sorted(
        [node for node in critical if ranges[node]] or critical, key=lambda n: (-critical[n], -ranges[n], n)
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


def _failure(tasks: Sequence[Task]) -> float:
    """The chance that some worker uses up its attempts. Logarithms keep very small chances from rounding to 0."""
    logs = [task.fan_out * log1p(-(task.failure_rate**task.max_attempts)) for task in tasks if task.failure_rate]
    return abs(expm1(fsum(logs)))


def _draw(scheduler: Scheduler, samples: int) -> list[Sequence[int]]:
    """By job, its length in each sample.

    This is Latin hypercube sampling: each job gets evenly spaced quantiles of its own distribution, in a random order.
    """
    random, tasks = Random(0), scheduler.relations.tasks
    quantiles = [(at + 0.5) / samples for at in range(samples)]

    def shuffled(values: Sequence[int]) -> list[int]:
        keys = [random.random() for _ in values]
        return sorted(values, key=lambda _: keys.pop())  # twice as fast as Random.shuffle

    @cache
    def lengths(ticks: int, spread: float, rate: float, most_attempts: int) -> list[int]:
        offsets = [2 * quantile - 1 for quantile in quantiles]  # of the first attempt, between its range's ends
        random.shuffle(offsets)
        attempts = [_attempts(rate, most_attempts, quantile) for quantile in quantiles]
        if spread:
            offsets = [first + _offsets(random, made - 1) for first, made in zip(offsets, attempts, strict=True)]
        totals = (made + spread * offset for made, offset in zip(attempts, offsets, strict=True))
        return [max(1, round(total * _PARTS)) * ticks for total in totals]

    columns: list[Sequence[int]] = []
    for node, ticks in zip(scheduler.jobs.nodes, scheduler.jobs.durations, strict=True):
        task = tasks[node]
        spread = (
            task.duration.spread / task.duration.amount if ticks and task.duration and scheduler.timing.ranges else 0
        )
        rate = task.failure_rate if ticks and task.failure_rate and task.max_attempts > 1 else 0
        varies = spread or rate
        columns.append(
            shuffled(lengths(ticks, spread, rate, task.max_attempts)) if varies else [ticks * _PARTS] * samples
        )
    return columns


def _attempts(rate: float, most: int, quantile: float) -> int:
    """The inverse of the geometric distribution, given that one of the `most` attempts succeeds."""
    return min(most, ceil(log1p(-quantile * (1 - rate**most)) / log(rate))) if rate else 1


def _offsets(random: Random, draws: int) -> float:
    """The sum of so many uniform draws between -1 and 1."""
    if draws > _MOST_DRAWN_ATTEMPTS:
        return random.gauss(0, sqrt(draws / 3))
    return sum([random.uniform(-1, 1) for _ in range(draws)]) if draws else 0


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
