"""Each branch and bound alone, against trying every order."""

import pytest

from benchmarks.schedules import ours, tight_plan_of
from tests.estimate.samples import assert_feasible, optimum, random_plan, task
from workgraph.estimate import estimate
from workgraph.estimate.scheduling.curve import Scheduler
from workgraph.estimate.scheduling.exact.ordering import Ordering
from workgraph.estimate.scheduling.exact.starting import Starting
from workgraph.estimate.scheduling.jobs import rivals_by_job
from workgraph.estimate.scheduling.slots import slots_of
from workgraph.graph import members
from workgraph.model import Plan
from workgraph.relations import relate


def small_plans():
    plans = (random_plan(seed, most=7, fan_outs=(1,) * 8 + (2, 3)) for seed in range(400))
    return [plan for plan in plans if 3 < sum(each.fan_out for each in plan.tasks if each.duration.amount) <= 7]


def answer(search, scheduler, agents, deadline):
    jobs, guide = scheduler.jobs, scheduler.search.dispatcher.run(1)
    rivals = [list(members(mask)) for mask in rivals_by_job(jobs)]
    ordering = Ordering(jobs, agents, rivals)
    if not (narrowed := ordering.narrowed(jobs, deadline)):
        return "impossible"
    if search == "ordering":
        return ordering.search(narrowed, deadline)
    if search == "forwards":
        return Starting(agents, rivals).search(narrowed, deadline, guide)
    found = Starting(agents, rivals).search(narrowed.mirrored(), deadline, guide)
    return found if isinstance(found, str) else found.mirrored(jobs)


@pytest.mark.parametrize(("search", "agents"), [("ordering", 7), ("forwards", 2), ("forwards", 7), ("backwards", 3)])
def test_the_optimum_is_found_and_one_tick_less_is_ruled_out(search, agents):
    for plan in small_plans():
        scheduler, best = Scheduler(relate(plan)), optimum(plan, lambda _: agents)
        ticks = round(best / scheduler.timing.time(1))
        slots = slots_of(scheduler, answer(search, scheduler, agents, ticks))
        assert_feasible(plan, slots, best)
        assert len({slot.agent for slot in slots}) <= agents
        assert answer(search, scheduler, agents, ticks - 1) == "impossible"


def test_a_proof_raises_the_bound():
    """Five tasks in a ring of shared files take three rounds, though no three of them all exclude each other."""
    ring = [task(f"t{number}", writes=(f"{number}.py", f"{(number + 1) % 5}.py")) for number in range(5)]
    assert estimate(relate(Plan(tuple(ring)))).curve[-1] == (5, 3, 3)


def test_most_schedules_of_tight_plans_are_proven_optimal():
    results = [ours(tight_plan_of(seed), agents) for seed in range(20) for agents in (2, 3, 5, 8)]
    assert sum(result.finish == result.bound for result in results) >= 0.8 * len(results)
