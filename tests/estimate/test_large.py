"""Plans too large for the search, where list scheduling stands alone."""

import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.plans import make_tasks
from tests.estimate.samples import clash, random_plan, task
from workgraph.estimate import estimate, schedule_for
from workgraph.estimate.scheduling.curve import Scheduler
from workgraph.estimate.scheduling.replay import replay_of
from workgraph.estimate.scheduling.slots import slots_of
from workgraph.formats.native.records import build_plan
from workgraph.model import Agent, Plan
from workgraph.relations import relate


def crowded_plan(seed, size=900):
    rng = random.Random(seed)
    paths = [*(f"src/{number}.py" for number in range(rng.choice([4, 30]))), "src/", "out/{i}.json"]
    tasks = [
        task(
            f"t{number}",
            rng.randint(1, 9),
            " ".join(f"t{before}" for before in rng.sample(range(number), min(number, rng.randint(0, 1)))),
            tuple(rng.sample(paths, rng.randint(0, 2))),
            fan_out=rng.choice([1] * 9 + [4]),
            kind=rng.choice("abc"),
        )
        for number in range(size)
    ]
    rng.shuffle(tasks)
    return Plan(tuple(tasks), (Agent("x", 2, ("a", "b")), Agent("y", 1, ("b", "c")), Agent("z", 3, ("c",))))


def assert_keeps_order_and_turns(plan, slots, finish):
    """`samples.assert_feasible` compares every pair, which is too slow at this size."""
    by_id = {each.id: each for each in plan.tasks}
    assert Counter(slot.task for slot in slots) == {each.id: each.fan_out for each in plan.tasks}
    assert finish == max(slot.end for slot in slots)
    ends, running = {slot.task: slot.end for slot in slots}, []
    for slot in slots:
        own = by_id[slot.task]
        assert slot.start >= max((ends[before] for before in own.depends_on), default=0)
        running = [other for other in running if other.end > slot.start]
        assert not any(other.agent == slot.agent or clash(own, by_id[other.task]) for other in running)
        running.append(slot)


@pytest.mark.parametrize("seed", range(6))
def test_crowded_schedules_are_feasible(seed):
    plan = crowded_plan(seed)
    found = estimate(relate(plan))
    for schedule in (found.schedule, found.team):
        assert schedule.lower_bound <= schedule.finish
        assert_keeps_order_and_turns(plan, schedule.slots, schedule.finish)
    assert len({slot.agent for slot in found.schedule.slots}) <= found.useful_agents
    assert {slot.agent for slot in found.team.slots} <= {"x#1", "x#2", "y#1", "z#1", "z#2", "z#3"}


@pytest.mark.parametrize("agents", [2, 7, 16])
@pytest.mark.parametrize("seed", range(4))
def test_a_schedule_can_be_replayed_by_any_number_of_agents(seed, agents):
    plan = crowded_plan(seed)
    scheduler = Scheduler(relate(plan))
    run = replay_of(scheduler.jobs, scheduler.unlimited).run(agents)
    slots = slots_of(scheduler, run)
    assert_keeps_order_and_turns(plan, slots, scheduler.timing.time(run.finish))
    assert len({slot.agent for slot in slots}) <= agents


def test_a_wide_plan_keeps_few_agents_busy_to_the_end():
    plan = build_plan(make_tasks("random", 2000))
    relations = relate(plan)
    found = estimate(relations)
    for point in found.curve[1:16]:
        assert point.finish <= 1.0002 * point.lower_bound
        schedule = schedule_for(relations, found, point.agents)
        assert_keeps_order_and_turns(plan, schedule.slots, point.finish)


def test_two_large_fan_outs_in_a_row():
    plan = Plan((task("map", 2, fan_out=5000), task("reduce", 1, "map", fan_out=4000)))
    found = estimate(relate(plan), 2500)
    assert (found.work, found.span, found.width, found.useful_agents) == (14000, 3, 5000, 5000)
    assert found.schedule[:3] == (2500, 6, 6)
    assert len(found.schedule.slots) == 9000


def estimates():
    return [estimate(relate(random_plan(seed, most=25, team=True))) for seed in range(20)]


def test_the_estimate_is_the_same_under_any_hash_seed():
    command = [sys.executable, "-c", "from tests.estimate.test_large import estimates; print(ascii(estimates()))"]
    for seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output(command, cwd=Path(__file__).parents[2], env=environment, text=True)
        assert printed.strip() == ascii(estimates())
