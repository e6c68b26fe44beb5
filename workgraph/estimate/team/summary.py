"""The schedule of the plan's own agents, within their contracts and instances."""

from collections.abc import Sequence
from itertools import combinations

from workgraph.estimate.figures import Load, Team
from workgraph.estimate.scheduling.curve import Scheduler
from workgraph.estimate.scheduling.jobs import Run
from workgraph.estimate.scheduling.slots import slots_of
from workgraph.estimate.team.assignment import assign
from workgraph.estimate.team.contracts import Contracts
from workgraph.estimate.team.scheduler import TeamScheduler
from workgraph.graph import first_nodes, mask_of, members
from workgraph.relations import Relations

_WHAT_IF_JOBS = 4_000  # over all the roles that are tried with one more instance
_MOST_ROLES = 40  # the busiest, which are tried so, and compared in pairs


def team_of(scheduler: Scheduler) -> Team | None:
    """None if the plan has no agents, if what they may do could not be read, or if no assignment was found."""
    relations, time = scheduler.relations, scheduler.timing.time
    contracts, tasks = Contracts(relations.plan), relations.tasks
    if not contracts.agents or _unreadable(relations):
        return None
    loads = [ticks * task.fan_out for task, ticks in zip(tasks, scheduler.timing.ticks, strict=True)]
    possible, choices, impasses = assign(relations, contracts, loads)
    if impasses or not all(roles or task.is_milestone for task, roles in zip(tasks, choices, strict=True)):
        return None
    size, ids = len(scheduler.jobs.durations), [agent.id for agent in contracts.agents]
    instances = [min(agent.instances, size) for agent in contracts.agents]
    team = TeamScheduler(scheduler, possible, choices, loads)
    run = team.run(instances)
    role_of = {node: run.roles[node] for node, roles in enumerate(possible) if roles}
    busy, counts = [0] * len(ids), [0] * len(ids)
    for node, role in role_of.items():
        busy[role] += loads[node]
        counts[role] += 1
    busiest = sorted((role for role, work in enumerate(busy) if work), key=lambda role: -busy[role] / instances[role])
    del busiest[_MOST_ROLES:]
    bottleneck, saving = _bottleneck(team, instances, run, busiest)
    return Team(
        finish=time(run.finish),
        lower_bound=time(team.bound(instances)),
        slots=slots_of(scheduler, run, ids),
        loads=[
            Load(agent.id, agent.instances, taken, time(work), time(agent.instances * run.finish - work))
            for agent, taken, work in zip(contracts.agents, counts, busy, strict=True)
        ],
        proposed={tasks[node].id: ids[role] for node, role in role_of.items() if not tasks[node].agent},
        bottleneck=None if bottleneck is None else ids[bottleneck],
        saving=time(saving),
        never_together=[(ids[one], ids[other]) for one, other in _never_together(relations, possible, busiest)],
    )


def _unreadable(relations: Relations) -> bool:
    plan = relations.plan
    needed = {"agent", "kind", "writeSet"} if plan.agents else {"agent"}
    broken = "agents" in plan.unreadable or any(agent.unreadable for agent in plan.agents)
    return broken or any(needed.intersection(task.unreadable) for task in relations.tasks if task.unreadable)


def _bottleneck(team: TeamScheduler, instances: list[int], run: Run, busiest: list[int]) -> tuple[int | None, int]:
    """The role of which one more instance saves most, and how much. A large plan tries only the likeliest."""
    found, finish, tries = None, run.finish, max(1, _WHAT_IF_JOBS // len(run.ends))
    for role in busiest:
        more = [each + (other == role) for other, each in enumerate(instances)]
        if tries and team.bound(more) < finish:
            tries -= 1
            if (shorter := team.run(more, effort=0.5).finish) < finish:
                found, finish = role, shorter
    return found, run.finish - finish


def _never_together(relations: Relations, possible: Sequence[int], busiest: list[int]) -> list[tuple[int, int]]:
    """Pairs among the busiest roles, such that all that the one could take is ordered with or excludes the other's."""
    considered = mask_of(busiest)
    everyone = first_nodes(len(possible))
    takes: dict[int, int] = {}
    beside: dict[int, int] = {}
    for node, roles in enumerate(possible):
        if roles := roles & considered:
            free = relations.unordered(node, everyone ^ relations.excludes[node])
            takes[roles] = takes.get(roles, 0) | 1 << node
            beside[roles] = beside.get(roles, 0) | free
    own, near = dict.fromkeys(members(considered), 0), dict.fromkeys(members(considered), 0)
    for roles in takes:
        for role in members(roles):
            own[role] |= takes[roles]
            near[role] |= beside[roles]
    return [(one, other) for one, other in combinations(own, 2) if not near[one] & own[other]]
