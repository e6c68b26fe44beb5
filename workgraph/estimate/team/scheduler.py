"""Schedules and bounds for a team with any numbers of instances."""

from collections.abc import Sequence
from functools import cache

from workgraph.estimate.bounds.workload import Window, Workload, in_turn
from workgraph.estimate.scheduling.curve import Scheduler
from workgraph.estimate.scheduling.gate import RoleMasks
from workgraph.estimate.scheduling.jobs import Run
from workgraph.graph import mask_of, masks_by, members
from workgraph.grouping import grouped

_MOST_SHARED_POOLS = 16  # sets of several roles that get a bound of their own


class TeamScheduler:
    """`possible` and `choices` are those of an `Assignment`, and `loads` is each node's work."""

    def __init__(
        self, scheduler: Scheduler, possible: Sequence[int], choices: Sequence[int], loads: Sequence[int]
    ) -> None:
        self._scheduler, self._choices, self._loads = scheduler, choices, loads
        jobs = scheduler.jobs
        by_roles = grouped((possible[node], job) for job, node in enumerate(jobs.nodes) if jobs.durations[job])
        # A pool is a set of roles, with the jobs that no other role may take.
        self._pools = {roles: own for roles, own in by_roles.items() if roles.bit_count() == 1}
        shared = sorted(by_roles.keys() - self._pools.keys(), key=lambda roles: (-len(by_roles[roles]), roles))
        for pool in shared[:_MOST_SHARED_POOLS]:
            self._pools[pool] = [job for roles, own in by_roles.items() if not roles & ~pool for job in own]
        self._pool_bound = cache(self._find_pool_bound)

    def run(self, instances: Sequence[int], effort: float = 1) -> Run:
        jobs = self._scheduler.jobs
        team, order = self._masks(instances)
        run = self._scheduler.search.best(sum(instances), self.bound(instances), team=team, effort=effort)
        # A task that takes no time was never handed to anyone.
        places = (
            place if duration else team.choices[node].bit_length() - 1
            for place, duration, node in zip(run.roles, jobs.durations, jobs.nodes, strict=True)
        )
        return run._replace(roles=[order[place] for place in places])

    def bound(self, instances: Sequence[int]) -> int:
        """Holds for every valid assignment."""
        pools = (self._pool_bound(pool, sum(instances[role] for role in members(pool))) for pool in self._pools)
        return max([self._scheduler.bound(sum(instances)), *pools])

    def _find_pool_bound(self, pool: int, agents: int) -> int:
        jobs = self._scheduler.jobs
        windows = [Window(jobs.heads[job], jobs.durations[job], jobs.tails[job]) for job in self._pools[pool]]
        return in_turn(windows) if agents == 1 else Workload(*zip(*windows, strict=True)).bound(agents)

    def _masks(self, instances: Sequence[int]) -> tuple[RoleMasks, list[int]]:
        """Roles are renumbered, least in demand first, so that jobs leave the others free. Also gives that order."""
        demand, narrowed = self._demand(instances), list(self._choices)
        for node, task in enumerate(self._scheduler.relations.tasks):
            if task.fan_out > 1 and narrowed[node].bit_count() > 1:  # all the workers of a task have the same agent
                able, load = list(members(narrowed[node])), self._loads[node]
                share = load / sum(instances[role] for role in able)
                for role in able:
                    demand[role] -= share
                chosen = min(able, key=lambda role: demand[role] + load / min(instances[role], task.fan_out))
                demand[chosen] += load / instances[chosen]
                narrowed[node] = 1 << chosen
        order = sorted(range(len(instances)), key=demand.__getitem__)
        place_of = {role: place for place, role in enumerate(order)}
        takes, peers, placed = [0] * len(order), [0] * len(order), {}
        for roles, mask in masks_by((roles, node) for node, roles in enumerate(narrowed)).items():
            placed[roles] = mask_of(place_of[role] for role in members(roles))
            for place in members(placed[roles]):
                takes[place] |= mask
                peers[place] |= placed[roles]
        choices = [placed[roles] for roles in narrowed]
        return RoleMasks([instances[role] for role in order], choices, takes, peers), order

    def _demand(self, instances: Sequence[int]) -> list[float]:
        """By role: the work of one instance, if each task were shared out among all that may take it."""
        demand = [0.0] * len(instances)
        for roles, loads in grouped(zip(self._choices, self._loads, strict=True)).items():
            work, hands = sum(loads), sum(instances[role] for role in members(roles))
            for role in members(roles):
                demand[role] += work / hands
        return demand
