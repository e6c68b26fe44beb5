"""Holds back the jobs whose files, resources or agents are busy, and hands them back when they may be free.

Those held back are kept as masks of nodes, and handed back one at a time, best first. Waking them all would be
quadratic when thousands wait for one file.
"""

from collections.abc import Sequence
from functools import reduce
from heapq import heappush
from operator import or_
from typing import NamedTuple

from workgraph.estimate.planes import bit_planes
from workgraph.graph import members, positions
from workgraph.lazy import cached_property

_FEW = 4  # so few are quicker to wake all at once than to sift


class Staff(NamedTuple):
    """A team. A *role* is an agent's position in it; a job takes the first role that it may and that is free."""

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
        everyone = (1 << len(self.ranks)) - 1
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
        self, nodes: Sequence[int], rivals: Sequence[int], ranking: Ranking, ready: list[int], staff: Staff | None
    ) -> None:
        self._nodes, self._rivals, self._ranking, self._ready, self._staff = nodes, rivals, ranking, ready, staff
        self._barred = _Barred(rivals)
        self._workers: dict[int, int] = {}  # how many are running, for each node that has rivals
        self._running = 0  # those nodes
        self._held: dict[int, list[int]] = {}  # by node: the jobs held back
        self._blocked = 0  # held, and something is in their way
        self._freed = 0  # held, only until the better ones have had their turn
        self._idle = list(staff.instances) if staff else []
        self._open_roles = (1 << len(self._idle)) - 1
        self._unstaffed = 0  # the nodes of which every role is busy
        self.roles = [0] * len(nodes) if staff else []

    def enter(self, job: int) -> bool:
        """Starts the job if it can, and otherwise holds it back."""
        node, staff = self._nodes[job], self._staff
        rivals = self._rivals[node]
        roles = staff.choices[node] & self._open_roles if staff else 1
        if not roles or (rivals & self._running and node not in self._workers):
            self._held.setdefault(node, []).append(job)
            self._blocked |= 1 << node
            entered = False
        else:
            if rivals:
                self._workers[node] = self._workers.get(node, 0) + 1
                self._running |= 1 << node
            if staff:
                self._occupy(staff, job, (roles & -roles).bit_length() - 1)
            if self._freed and (shut := self._freed & (rivals | self._unstaffed)):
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
        if self._staff:
            eased |= self._vacate(self._staff, self.roles[job])
        woken = eased & self._blocked
        if not woken:
            return
        if many := woken.bit_count() > _FEW:
            woken ^= woken & (self._barred.by(set(self._workers)) | self._unstaffed)
        self._blocked ^= woken
        if many and woken.bit_count() > _FEW:
            self._freed |= woken
            self._wake_best()
            return
        while woken:
            node = woken.bit_length() - 1
            woken ^= 1 << node
            self._wake(node)

    def _occupy(self, staff: Staff, job: int, role: int) -> None:
        self.roles[job] = role
        self._idle[role] -= 1
        if not self._idle[role]:
            self._open_roles ^= 1 << role
            left = staff.takes[role]
            for peer in members(self._open_roles & staff.peers[role]):
                left ^= left & staff.takes[peer]
                if not left:
                    break
            self._unstaffed |= left

    def _vacate(self, staff: Staff, role: int) -> int:
        """Returns the nodes that have a free agent again."""
        self._idle[role] += 1
        self._open_roles |= 1 << role
        staffed = self._unstaffed & staff.takes[role]
        self._unstaffed ^= staffed
        return staffed

    def _wake(self, node: int) -> bool:
        held = self._held[node]
        if not held:  # its last worker was handed back when another one started
            return False
        heappush(self._ready, held.pop())
        return True

    def _wake_best(self) -> None:
        while self._freed:
            node = self._ranking.best(self._freed)
            self._freed ^= 1 << node
            if self._wake(node):
                return
