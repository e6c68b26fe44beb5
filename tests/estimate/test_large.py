"""Plans too large for the search, where list scheduling stands alone."""

import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.estimate.samples import clash, random_plan, task
from workgraph.estimate import estimate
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


@pytest.mark.parametrize("seed", range(6))
def test_crowded_schedules_are_feasible(seed):
    plan = crowded_plan(seed)
    by_id, found = {each.id: each for each in plan.tasks}, estimate(relate(plan))
    for schedule in (found.schedule, found.team):
        assert Counter(slot.task for slot in schedule.slots) == {each.id: each.fan_out for each in plan.tasks}
        assert schedule.lower_bound <= schedule.finish == max(slot.end for slot in schedule.slots)
        ends, running = {slot.task: slot.end for slot in schedule.slots}, []
        for slot in schedule.slots:
            own = by_id[slot.task]
            assert slot.start >= max((ends[before] for before in own.depends_on), default=0)
            running = [other for other in running if other.end > slot.start]
            assert not any(other.agent == slot.agent or clash(own, by_id[other.task]) for other in running)
            running.append(slot)
    assert len({slot.agent for slot in found.schedule.slots}) <= found.useful_agents
    assert {slot.agent for slot in found.team.slots} <= {"x#1", "x#2", "y#1", "z#1", "z#2", "z#3"}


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
