"""Holds back the jobs whose files, resources or agents are busy, and *wakes* them when they may be free.

Where many could be woken, they are woken one at a time, most urgent first: waking them all would be quadratic when
thousands wait for one file. `a ^= a & b` takes mask b out of mask a, and is quicker than `a &= ~b`.
"""

from collections.abc import Sequence
from functools import reduce
from heapq import heappush
from operator import or_
from typing import NamedTuple

from workgraph.estimate.planes import bit_planes
from workgraph.graph import first_nodes, members, positions
from workgraph.lazy import cached_property

_FEW = 4  # so few are quicker to wake all at once than to check first


class RoleMasks(NamedTuple):
    """The plan's own team. A job goes to the first role that may take it and has a free instance."""

    instances: Sequence[int]  # by role
    choices: Sequence[int]  # by node: a mask of roles
    takes: Sequence[int]  # by role: a mask of nodes
    peers: Sequence[int]  # by role: the mask of the roles that could take one of the same tasks


class Ranking:
    """An order of urgency. A job's *rank* is its place in it."""

    def __init__(self, order: Sequence[int]) -> None:
        self.order, self.ranks = order, positions(order)

    def best(self, jobs: int) -> int:
        """The most urgent job of a mask: digit by digit, those with a 0 in their rank stay, if any has one."""
        for zeros in self._zeros_by_digit:
            jobs = jobs & zeros or jobs
        return jobs.bit_length() - 1

    @cached_property
    def _zeros_by_digit(self) -> list[int]:
        everyone = first_nodes(len(self.ranks))
        return [everyone ^ ones for ones in reversed(bit_planes(self.ranks))]


class _Barred:
    """The nodes that some running task excludes, without a look at each running task each time.

    For every node it counts the running tasks that exclude it, in *bit planes*: plane i is the mask of the nodes whose
    count has a 1 as its binary digit i. So one ripple of carries adds 1 to all the nodes of a mask.
    """

    def __init__(self, rivals: Sequence[int]) -> None:
        self._rivals = rivals
        self._counted: set[int] = set()
        self._planes: list[int] = []

    def by(self, running: set[int]) -> int:
        planes = self._planes
        for node in self._counted ^ running:
            carry, adding = self._rivals[node], node in running
            for digit, plane in enumerate(planes):
                planes[digit] = changed = plane ^ carry
                carry &= plane if adding else changed
                if not carry:
                    break
            else:
                planes.append(carry)
        self._counted = running
        return reduce(or_, planes) if planes else 0


class Gate:
    """A job goes by its rank, in `nodes` and in the heap `ready`. `rivals` is looked up by node."""

    def __init__(
        self, nodes: Sequence[int], rivals: Sequence[int], ranking: Ranking, ready: list[int], team: RoleMasks | None
    ) -> None:
        self._nodes, self._rivals, self._ranking, self._ready, self._team = nodes, rivals, ranking, ready, team
        self._barred = _Barred(rivals)
        self._workers: dict[int, int] = {}  # how many are running, for each node that has rivals
        self._running = 0  # those nodes
        self._held: dict[int, list[int]] = {}  # by node: the jobs held back
        self._blocked = 0  # held, and something is in their way
        self._freed = 0  # held with nothing in their way, until the more urgent ones have been tried
        self._idle = list(team.instances) if team else []
        self._open_roles = first_nodes(len(self._idle))
        self._without_agent = 0  # the nodes of which every role is busy
        self.roles = [0] * len(nodes) if team else []

    def enter(self, job: int) -> bool:
        """Starts the job if it can, and otherwise holds it back."""
        node, team = self._nodes[job], self._team
        rivals = self._rivals[node]
        roles = team.choices[node] & self._open_roles if team else 1
        if not roles or (rivals & self._running and node not in self._workers):
            self._held.setdefault(node, []).append(job)
            self._blocked |= 1 << node
            entered = False
        else:
            if rivals:
                self._workers[node] = self._workers.get(node, 0) + 1
                self._running |= 1 << node
            if team:
                self._occupy(team, job, (roles & -roles).bit_length() - 1)  # the lowest set bit
            if self._freed and (shut := self._freed & (rivals | self._without_agent)):
                self._freed ^= shut
                self._blocked |= shut
            if self._held.get(node):  # the next worker of its fan-out
                self._wake(node)
            entered = True
        if self._freed:
            self._wake_best()
        return entered

    def leave(self, job: int) -> None:
        node = self._nodes[job]
        if eased := self._rivals[node]:
            if others := self._workers.pop(node) - 1:
                self._workers[node], eased = others, 0
            else:
                self._running ^= 1 << node
        if self._team:
            eased |= self._vacate(self._team, self.roles[job])
        woken = eased & self._blocked
        if not woken:
            return
        if many := woken.bit_count() > _FEW:
            woken ^= woken & (self._barred.by(set(self._workers)) | self._without_agent)
        self._blocked ^= woken
        if many and woken.bit_count() > _FEW:
            self._freed |= woken
            self._wake_best()
            return
        while woken:
            node = woken.bit_length() - 1
            woken ^= 1 << node
            self._wake(node)

    def _occupy(self, team: RoleMasks, job: int, role: int) -> None:
        self.roles[job] = role
        self._idle[role] -= 1
        if not self._idle[role]:
            self._open_roles ^= 1 << role
            left = team.takes[role]
            for peer in members(self._open_roles & team.peers[role]):
                left ^= left & team.takes[peer]
                if not left:
                    break
            self._without_agent |= left

    def _vacate(self, team: RoleMasks, role: int) -> int:
        """Returns the nodes that have a free agent again."""
        self._idle[role] += 1
        self._open_roles |= 1 << role
        eased = self._without_agent & team.takes[role]
        self._without_agent ^= eased
        return eased

    def _wake(self, node: int) -> bool:
        held = self._held[node]
        if not held:  # its last worker was woken when another one started
            return False
        heappush(self._ready, held.pop())
        return True

    def _wake_best(self) -> None:
        while self._freed:
            node = self._ranking.best(self._freed)
            self._freed ^= 1 << node
            if self._wake(node):
                return
