from itertools import pairwise

import networkx as nx
import pytest

from tests.estimate.samples import assert_feasible, digraph, optimum, random_plan, task
from workgraph.estimate import best_finish, best_starts, estimate, schedule_for
from workgraph.model import Plan
from workgraph.relations import relate


def longest_through(graph, durations, id):
    """Each edge weighs what its first task lasts, and every task leads to one end."""
    near = graph.subgraph({id} | nx.ancestors(graph, id) | nx.descendants(graph, id))
    before, after = nx.ancestors(near, id) | {id}, nx.descendants(near, id) | {id}
    total = 0
    for part, ending in ((before, []), (after, [(each, "end") for each in after])):
        weighted = nx.DiGraph((a, b, {"weight": durations[a]}) for a, b in [*near.subgraph(part).edges, *ending])
        total += nx.dag_longest_path_length(weighted)
    return total


def test_span_slack_and_width_agree_with_networkx():
    for seed in range(100):
        plan = random_plan(seed, most=10)
        found, graph = estimate(relate(plan)), digraph(plan)
        durations = {each.id: each.duration.amount for each in plan.tasks}
        workers = {each.id: 0 if each.is_milestone else each.fan_out for each in plan.tasks}
        through = [longest_through(graph, durations, id) for id in durations]
        assert found.span == max(through) == sum(durations[id] for id in found.critical_path)
        assert list(found.slack) == [found.span - length for length in through]
        assert nx.is_path(graph, found.critical_path)
        assert found.work == sum(durations[id] * workers[id] for id in durations)
        assert found.width == max(sum(map(workers.get, antichain)) for antichain in nx.antichains(graph))


def test_no_bound_is_above_the_optimum_and_nearly_every_schedule_meets_it():
    points = missed = 0
    for seed in range(400):
        plan = random_plan(seed, most=7, fan_outs=(1,) * 8 + (2, 3))
        if sum(each.fan_out for each in plan.tasks) <= 7:
            for point in estimate(relate(plan)).curve[1:]:
                best = optimum(plan, lambda _, agents=point.agents: agents)
                assert point.lower_bound <= best <= point.finish, seed
                points, missed = points + 1, missed + (point.finish > best)
    assert missed < points / 100


@pytest.mark.parametrize(("most", "plans"), [(8, 150), (40, 12), (150, 3)])
def test_every_schedule_is_feasible_and_agrees_with_the_curve(most, plans):
    for seed in range(plans):
        relations = relate(random_plan(seed, most))
        found = estimate(relations)
        assert all(a.finish >= b.finish and a.agents < b.agents for a, b in pairwise(found.curve))
        assert found.curve[-1].agents == max(found.width, 1)
        assert found.curve[-1].finish == best_finish(relations)
        for agents in (1, 2, 3, 5, 19, found.useful_agents, 10**9):
            schedule = schedule_for(relations, found, agents)
            assert_feasible(relations.plan, schedule.slots, schedule.finish)
            assert len({slot.agent for slot in schedule.slots}) <= agents == schedule.agents
            assert schedule.lower_bound <= min(schedule.finish, schedule.wave_finish)
            below = [point for point in found.curve if point.agents <= agents][-1]
            assert schedule[:3] == below if below.agents == agents else schedule.finish <= below.finish
        for agents in (3, 19):
            assert estimate(relations, agents).schedule == schedule_for(relations, found, agents)


def test_best_starts_are_those_of_the_fastest_schedule():
    for seed in range(100):
        relations = relate(random_plan(seed, most=12))
        found = estimate(relations, 10**6)
        first = {slot.task: slot.start for slot in reversed(found.schedule.slots)}
        starts = zip(relations.tasks, best_starts(relations), strict=True)
        assert {each.id: start for each, start in starts if not each.is_milestone} == first


def test_useful_agents_is_found_between_the_sparse_points():
    found = estimate(relate(Plan((task("long", 10), task("map", 1, fan_out=365)))))
    assert found.useful_agents == 38
    assert (38, 10, 10) in found.curve
    assert len(found.curve) < 25


def test_waves_wait_for_their_slowest_task():
    plan = Plan((task("a", 1), task("b", 10), task("gate", 0, "a"), task("c", 9, "gate")))
    assert estimate(relate(plan), 2).schedule[:4] == (2, 10, 10, 19)


def test_a_join_names_the_branch_that_it_waits_longest_for():
    plan = Plan((task("a", 1), task("b", 3), task("c", 3, "a"), task("join", 1, "b c")))
    assert estimate(relate(plan)).waits_longest_for == {"join": "c"}
