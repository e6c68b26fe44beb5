"""What each agent's contract allows. A *role* is an agent's position in the team, and sets of roles are masks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from workgraph.graph import first_nodes, mask_of, masks_by, members
from workgraph.grouping import grouped
from workgraph.lazy import cached_property
from workgraph.model import Agent, Plan, Task
from workgraph.paths import PathIndex, Pattern, granted, owners_by_pattern, path_outside, patterns_of
from workgraph.writes import written


def names_agents(plan: Plan) -> bool:
    return bool(plan.agents) or any(task.agent for task in plan.tasks)


class Contracts:
    def __init__(self, plan: Plan) -> None:
        named = dict.fromkeys(task.agent for task in plan.tasks if task.agent and not task.is_milestone)
        by_id: dict[str, Agent] = {}
        for agent in plan.agents or map(Agent, named):
            by_id.setdefault(agent.id, agent)
        self.agents: Sequence[Agent] = list(by_id.values())
        self.role_of = {agent.id: role for role, agent in enumerate(self.agents)}
        self.everyone = first_nodes(len(self.agents))
        self._any_kind = mask_of(role for role, agent in enumerate(self.agents) if agent.accepts is None)
        self._anywhere = mask_of(role for role, each in enumerate(self.agents) if each.allowed_write_prefixes is None)
        self._writers: dict[Pattern, int] = {}

    def eligible(self, task: Task, writes: Iterable[Pattern]) -> int:
        """The roles that could take the task, handoffs aside. `writes` is all that it is known to write."""
        roles = self.accepting(task)
        for pattern in writes if self._anywhere != self.everyone else ():
            roles &= self._writers_of(pattern)
        return roles

    def accepting(self, task: Task) -> int:
        return self._any_kind | self._by_kind.get(task.kind.casefold(), 0) if task.kind else self.everyone

    def trespass(self, task: Task, role: int) -> tuple[str, str] | None:
        """The first entry that the task writes and the role may not, and a path in it that shows why."""
        for pattern, entry in written(task).items():
            if not self._writers_of(pattern) >> role & 1:
                return entry, path_outside(pattern, self._prefixes_meeting(pattern).get(role, [])) or entry
        return None

    @cached_property
    def receivers(self) -> Sequence[int]:
        """By role: those that it may hand off to, itself among them."""
        return [
            self.everyone
            if agent.allowed_handoffs is None
            else mask_of(self.role_of[name] for name in (agent.id, *agent.allowed_handoffs) if name in self.role_of)
            for agent in self.agents
        ]

    @cached_property
    def senders(self) -> Sequence[int]:
        """By role: those that may hand off to it."""
        unrestricted = mask_of(role for role, roles in enumerate(self.receivers) if roles == self.everyone)
        senders = [unrestricted] * len(self.agents)
        for role in members(self.everyone ^ unrestricted):
            for receiver in members(self.receivers[role]):
                senders[receiver] |= 1 << role
        return senders

    @cached_property
    def restricts_handoffs(self) -> bool:
        return any(roles != self.everyone for roles in self.receivers)

    def _writers_of(self, pattern: Pattern) -> int:
        if pattern not in self._writers:
            roles, stem = self._anywhere, pattern.stem
            for depth in range(len(stem) + 1):
                roles |= self._by_folder.get((pattern.outside, stem[:depth]), 0)
            if self._with_globs & ~roles:
                near = self._prefixes_meeting(pattern).items()
                roles |= mask_of(role for role, prefixes in near if not path_outside(pattern, prefixes))
            self._writers[pattern] = roles
        return self._writers[pattern]

    def _prefixes_meeting(self, pattern: Pattern) -> dict[int, list[Pattern]]:
        return grouped((role, each) for each in self._prefixes.meeting(pattern) for role in self._prefixes.owners[each])

    @cached_property
    def _prefixes(self) -> PathIndex:
        lists = (granted(agent.allowed_write_prefixes or ()) for agent in self.agents)
        return PathIndex(owners_by_pattern(map(patterns_of, lists)))

    @cached_property
    def _by_folder(self) -> dict[tuple[bool, tuple[str, ...]], int]:
        """Most prefixes are plain, and hold whatever starts with their segments."""
        roles: dict[tuple[bool, tuple[str, ...]], int] = defaultdict(int)
        for prefix, owners in self._prefixes.owners.items():
            if _is_plain(prefix):
                roles[prefix.outside, prefix.stem] |= mask_of(owners)
        return roles

    @cached_property
    def _with_globs(self) -> int:
        return mask_of(role for each, roles in self._prefixes.owners.items() if not _is_plain(each) for role in roles)

    @cached_property
    def _by_kind(self) -> dict[str, int]:
        return masks_by((kind.casefold(), at) for at, agent in enumerate(self.agents) for kind in agent.accepts or ())


def _is_plain(prefix: Pattern) -> bool:
    return prefix.kind != "glob" and not prefix.without
