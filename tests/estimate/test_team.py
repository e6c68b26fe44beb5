from tests.estimate.samples import (
    assert_feasible,
    contract_findings,
    keeps_contracts,
    optimum,
    random_plan,
    valid_assignments,
)
from workgraph.estimate import estimate
from workgraph.relations import relate


def assert_within_contracts(plan, team):
    assert_feasible(plan, team.slots, team.finish)
    agent_of = {each.id: each.agent for each in plan.tasks} | team.proposed
    assert keeps_contracts(plan, agent_of)
    instances = {agent.id: agent.instances for agent in plan.agents}
    for slot in team.slots:
        assert slot.role == agent_of[slot.task]
        assert 1 <= slot.instance <= instances[slot.role]
    for load in team.loads:
        busy = sum(slot.end - slot.start for slot in team.slots if agent_of[slot.task] == load.agent)
        assert (load.busy, load.idle) == (busy, load.instances * team.finish - busy)
    for one in team.slots:
        beside = {agent_of[other.task] for other in team.slots if min(one.end, other.end) > max(one.start, other.start)}
        assert not any(beside >= {*pair} and agent_of[one.task] in pair for pair in team.never_together)


def test_an_assignment_is_found_just_when_there_is_one_and_its_bound_holds():
    teams = 0
    for seed in range(500):
        plan = random_plan(seed, most=5, team=True, fan_outs=(1, 1, 1, 1, 1, 2))
        relations, valid = relate(plan), list(valid_assignments(plan))
        assert bool(valid) != bool(contract_findings(relations)), seed
        if valid:
            teams += 1
            team = estimate(relations).team
            assert_within_contracts(plan, team)
            instances = {agent.id: agent.instances for agent in plan.agents}
            best = min(optimum(plan, instances.get, lambda task, each=each: each[task.id]) for each in valid)
            assert team.lower_bound <= best <= team.finish, seed
    assert 200 < teams < 450


def test_larger_teams_keep_their_contracts():
    teams = 0
    for seed in range(150):
        relations = relate(random_plan(seed, most=70, team=True))
        if not contract_findings(relations):
            teams += 1
            assert_within_contracts(relations.plan, estimate(relations).team)
    assert teams > 10
