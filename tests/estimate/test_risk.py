import random
from dataclasses import replace
from statistics import quantiles

import pytest

from tests.estimate.samples import random_plan, task
from workgraph.estimate import estimate, risk_for
from workgraph.estimate.headline import risk_sentences
from workgraph.model import Duration, Plan
from workgraph.relations import relate


def ranged(id, low, high, after="", **fields):
    return replace(
        task(id, None, after, **fields), duration=Duration((low + high) / 2, True, "", spread=(high - low) / 2)
    )


def risk_of(*tasks, agents=None):
    return estimate(relate(Plan(tasks)), agents).risk


@pytest.mark.parametrize("branches", [1, 2, 5, 40])
def test_a_join_waits_for_the_slowest_of_its_branches(branches):
    risk = risk_of(ranged("branch", 0, 60, fan_out=branches), agents=branches)
    assert (risk.p50, risk.p90) == pytest.approx((60 * 0.5 ** (1 / branches), 60 * 0.9 ** (1 / branches)), rel=0.02)


def test_two_ranges_in_a_row_add_up_to_a_triangle():
    risk = risk_of(ranged("a", 0, 60), task("gate", 0, "a"), ranged("b", 0, 60, "gate"))
    assert (risk.p50, risk.p90) == pytest.approx((60, 120 - 60 * 0.2**0.5), rel=0.02)
    assert sum(each.share for each in risk.histogram) == pytest.approx(1)
    assert risk.histogram[12].share > 5 * risk.histogram[0].share
    assert sorted(risk.drivers) == [("a", 1), ("b", 1)]


def test_attempts_are_repeated_and_may_run_out():
    risk = risk_of(task("a", 10, max_attempts=2, failure_rate=0.3))
    assert (risk.p50, risk.p90, risk.failure) == (10, 20, pytest.approx(0.09))
    assert risk_sentences(risk, "minutes")[1] == "The chance that some task uses up its attempts is 9%."
    risk = risk_of(task("a", 10, failure_rate=0.5, fan_out=3), agents=3)
    assert (risk.p90, risk.failure, risk.histogram) == (10, pytest.approx(0.875), [(10, 10, 1)])


def test_very_many_attempts_take_no_longer_to_draw():
    risk = risk_of(ranged("a", 0, 2, max_attempts=10**9, failure_rate=0.9999))
    assert (risk.p50, risk.p90) == pytest.approx((6931, 23025), rel=0.02)


def test_rare_failures_count_where_the_samples_are_few():
    risk = risk_of(task("scan", 10, fan_out=3000, max_attempts=2, failure_rate=0.001), agents=3000)
    assert risk.samples < 100
    assert risk.p50 == 20


def test_there_is_no_risk_without_a_rate_or_a_range_in_use():
    assert risk_of(task("a", 10, max_attempts=3)) is None
    assert risk_of(ranged("a", 1, 3), task("b"), task("c")) is None
    assert risk_of(ranged("a", 1, 3), task("b", max_attempts=2, failure_rate=0.3), task("c"), agents=3).p90 == 2


def test_the_drivers_are_the_varying_tasks_that_end_last():
    branches = ranged("a", 0, 60, "root"), ranged("b", 0, 30, "root")
    risk = risk_of(task("root", 5), *branches, ranged("end", 5, 6, "a b"), ranged("aside", 0, 1), agents=3)
    assert risk.drivers == [("a", pytest.approx(0.75, abs=0.02)), ("b", pytest.approx(0.25, abs=0.02)), ("end", 1)]


def test_more_agents_may_help_only_in_late_runs():
    relations = relate(Plan((task("long", 60), *(ranged(id, 0, 60) for id in "ab"))))
    found = estimate(relations)
    assert (found.useful_agents, found.risk.more_agents) == (2, (3, 60))
    assert found.headline.endswith(" min with 2 agents (P90).")
    assert risk_for(relations, found, 3) == estimate(relations, 3).risk
    assert risk_for(relations, found, 3).more_agents is risk_for(relations, found, 1).more_agents is None


def simulated_finish(tasks, agents, rng):
    """A free agent takes the ready task with the longest chain of midpoints ahead of it."""

    def length(each):
        while True:  # a run in which the attempts run out is drawn again
            total = 0
            for _ in range(each.max_attempts):
                total += each.duration.amount + rng.uniform(-1, 1) * each.duration.spread
                if rng.random() >= each.failure_rate:
                    return total

    now, waiting, running, done = 0, list(tasks), {}, set()
    while waiting or running:
        for each in list(waiting):
            if len(running) < agents and done.issuperset(each.depends_on):
                waiting.remove(each)
                running[each] = now + length(each)
        first = min(running, key=running.get)
        now = running.pop(first)
        done.add(first.id)
    return now


@pytest.mark.parametrize("seed", range(4))
def test_percentiles_agree_with_a_plain_simulation(seed):
    rng, tasks, ahead = random.Random(seed), [], {}
    for number in range(10):
        low, after = rng.uniform(5, 40), " ".join(f"t{before}" for before in range(number) if rng.random() < 0.2)
        tasks.append(ranged(f"t{number}", low, low * rng.uniform(1, 3), after, max_attempts=3, failure_rate=0.1))
    for each in reversed(tasks):
        later = [ahead[other.id] for other in tasks if each.id in other.depends_on]
        ahead[each.id] = each.duration.amount + max(later, default=0)
    tasks.sort(key=lambda each: -ahead[each.id])
    deciles = quantiles([simulated_finish(tasks, 3, rng) for _ in range(3000)], n=10)
    risk = risk_of(*tasks, agents=3)
    assert (risk.p50, risk.p90) == pytest.approx((deciles[4], deciles[8]), rel=0.02)


def test_no_run_without_surprises_beats_the_bound():
    for seed in range(12):
        tasks = [replace(each, failure_rate=0.2) for each in random_plan(seed, most=8).tasks]
        found = estimate(relate(Plan(tuple(tasks))), 3)
        assert found.schedule.lower_bound <= found.risk.p50 == found.risk.p90 <= found.work
