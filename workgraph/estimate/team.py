"""The schedule of the plan's own agents, within their contracts and instances."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from workgraph.estimate.assignment import assign
from workgraph.estimate.bounds import Window, Workload, in_turn
from workgraph.estimate.contracts import Contracts
from workgraph.estimate.curve import Scheduler
from workgraph.estimate.figures import Load, Team
from workgraph.estimate.gate import Staff
from workgraph.estimate.jobs import NO_TASK, Run
from workgraph.estimate.slots import slots_of
from workgraph.graph import mask_of, members
from workgraph.model import Agent
from workgraph.relations import Relations

_MOST_SHARED_POOLS = 16  # sets of several roles that get a bound of their own
_WHAT_IF_JOBS = 12_000  # over all the roles that are tried with one more instance
_MOST_PAIRED_ROLES = 40


def team_of(scheduler: Scheduler) -> Team | None:
    """None if the plan has no agents, if what they may do could not be read, or if no assignment was found."""
    relations, timing = scheduler.relations, scheduler.timing
    contracts, tasks = Contracts(relations.plan), relations.tasks
    if not contracts.agents or _unreadable(relations):
        return None
    loads = [ticks * task.fan_out for task, ticks in zip(tasks, timing.ticks, strict=True)]
    possible, choices, impasses = assign(relations, contracts, loads)
    if impasses or not all(roles or task.is_milestone for task, roles in zip(tasks, choices, strict=True)):
        return None
    crew = _Crew(scheduler, contracts.agents, possible, choices, loads)
    run = crew.run(crew.instances)
    role_of = {node: crew.roles[run.roles[node]] for node, roles in enumerate(choices) if roles}
    nodes_of: list[list[int]] = [[] for _ in contracts.agents]
    for node, role in role_of.items():
        nodes_of[role].append(node)
    busy = [sum(loads[node] for node in nodes) for nodes in nodes_of]
    ids = [agent.id for agent in contracts.agents]
    bottleneck, saving = crew.bottleneck(run, busy)
    return Team(
        finish=timing.time(run.finish),
        lower_bound=timing.time(crew.bound(crew.instances)),
        slots=slots_of(scheduler, run, lambda place, instance: f"{ids[crew.roles[place]]}#{instance}"),
        loads=[
            Load(
                each.id, each.instances, len(nodes), timing.time(work), timing.time(each.instances * run.finish - work)
            )
            for each, nodes, work in zip(contracts.agents, nodes_of, busy, strict=True)
        ],
        proposed={tasks[node].id: ids[role] for node, role in role_of.items() if not tasks[node].agent},
        bottleneck=None if bottleneck is None else ids[bottleneck],
        saving=timing.time(saving),
        never_together=[(ids[one], ids[other]) for one, other in _never_together(relations, possible, busy)],
    )


def _unreadable(relations: Relations) -> bool:
    plan = relations.plan
    needed = {"agent", "kind", "writeSet"} if plan.agents else {"agent"}
    broken = "agents" in plan.unreadable or any(agent.unreadable for agent in plan.agents)
    return broken or any(needed.intersection(task.unreadable) for task in relations.tasks if task.unreadable)


class _Crew:
    def __init__(
        self,
        scheduler: Scheduler,
        agents: Sequence[Agent],
        possible: Sequence[int],
        choices: Sequence[int],
        loads: Sequence[int],
    ) -> None:
        self._scheduler = scheduler
        jobs = scheduler.jobs
        self.instances = [min(agent.instances, len(jobs.durations)) for agent in agents]
        self._staff, self.roles = _staff(scheduler.relations, self.instances, choices, loads)
        self._jobs_by_roles: dict[int, list[int]] = {}
        for job, node in enumerate(jobs.nodes):
            if jobs.durations[job]:
                self._jobs_by_roles.setdefault(possible[node], []).append(job)
        shared = [roles for roles in self._jobs_by_roles if roles.bit_count() > 1]
        shared = sorted(shared, key=lambda roles: -len(self._jobs_by_roles[roles]))[:_MOST_SHARED_POOLS]
        self._pools = {roles: own for roles, own in self._jobs_by_roles.items() if roles.bit_count() == 1}
        for pool in shared:
            self._pools[pool] = [job for roles, own in self._jobs_by_roles.items() if not roles & ~pool for job in own]
        self._pool_bounds: dict[tuple[int, int], int] = {}

    def run(self, instances: Sequence[int]) -> Run:
        jobs = self._scheduler.jobs
        staff = self._staff._replace(instances=[instances[role] for role in self.roles])
        run = self._scheduler.search.best(sum(instances), self.bound(instances), staff=staff)
        # A task that takes no time never came to the gate.
        roles = [
            role if duration or node == NO_TASK else max(0, staff.choices[node].bit_length() - 1)
            for role, duration, node in zip(run.roles, jobs.durations, jobs.nodes, strict=True)
        ]
        return run._replace(roles=roles)

    def bound(self, instances: Sequence[int]) -> int:
        """Holds for every valid assignment: each set of roles must do all that no other role may."""
        pools = (self._pool_bound(pool, sum(instances[role] for role in members(pool))) for pool in self._pools)
        return max([self._scheduler.bound(sum(instances)), *pools])

    def _pool_bound(self, pool: int, agents: int) -> int:
        if (pool, agents) not in self._pool_bounds:
            jobs = self._scheduler.jobs
            windows = [Window(jobs.heads[job], jobs.durations[job], jobs.tails[job]) for job in self._pools[pool]]
            bound = in_turn(windows) if agents == 1 else Workload(*zip(*windows, strict=True)).bound(agents)
            self._pool_bounds[pool, agents] = bound
        return self._pool_bounds[pool, agents]

    def bottleneck(self, run: Run, busy: Sequence[int]) -> tuple[int | None, int]:
        """The role of which one more instance saves most, and how much. In a large plan only the busiest are tried."""
        found, finish = None, run.finish
        workers = Counter(self.roles[place] for place in run.roles)
        by_load = sorted(workers, key=lambda role: (-busy[role] / self.instances[role], role))
        for role in by_load[: max(1, min(_MOST_PAIRED_ROLES, _WHAT_IF_JOBS // len(run.ends)))]:
            instances = list(self.instances)
            instances[role] += 1
            if self.bound(instances) < finish and (shorter := self.run(instances).finish) < finish:
                found, finish = role, shorter
        return found, run.finish - finish


def _staff(
    relations: Relations, instances: Sequence[int], choices: Sequence[int], loads: Sequence[int]
) -> tuple[Staff, list[int]]:
    """The staff has the roles in least demand first, so that a job leaves the others free. Also returns that order."""
    nodes_by_choice: dict[int, list[int]] = {}
    for node, roles in enumerate(choices):
        nodes_by_choice.setdefault(roles, []).append(node)
    demand = [0.0] * len(instances)
    for roles, nodes in nodes_by_choice.items():
        work, hands = sum(loads[node] for node in nodes), sum(instances[role] for role in members(roles))
        for role in members(roles):
            demand[role] += work / hands
    order = sorted(range(len(instances)), key=demand.__getitem__)
    place_of = {role: place for place, role in enumerate(order)}
    placed = {roles: mask_of(place_of[role] for role in members(roles)) for roles in nodes_by_choice}

    nodes_by_places: dict[int, list[int]] = {}
    by_node = [placed[roles] for roles in choices]
    given = [0] * len(order)
    for node, task in enumerate(relations.tasks):
        if task.fan_out > 1 and by_node[node].bit_count() > 1:  # all the workers of a task have the same agent
            place = min(
                members(by_node[node]), key=lambda place: (given[place] + loads[node]) / instances[order[place]]
            )
            given[place] += loads[node]
            by_node[node] = 1 << place
        nodes_by_places.setdefault(by_node[node], []).append(node)
    takes, peers = [0] * len(order), [0] * len(order)
    for places, nodes in nodes_by_places.items():
        mask = mask_of(nodes)
        for place in members(places):
            takes[place] |= mask
            peers[place] |= places
    return Staff((), by_node, takes, peers), order


def _never_together(relations: Relations, possible: Sequence[int], busy: Sequence[int]) -> list[tuple[int, int]]:
    """Pairs among the busiest roles, such that all that the one could take is ordered with or excludes the other's."""
    working = sorted((role for role, work in enumerate(busy) if work), key=lambda role: -busy[role])
    considered = mask_of(working[:_MOST_PAIRED_ROLES])
    everyone = (1 << len(possible)) - 1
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
