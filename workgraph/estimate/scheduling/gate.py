"""Holds back the jobs whose files, resources or agents are busy, and hands them back when they may be free.

Those held back are kept as masks of nodes, and handed back one at a time, best first. Waking them all would be
quadratic when thousands wait for one file.
"""

from collections.abc import Sequence
from heapq import heappush
from typing import NamedTuple

from workgraph.graph import members
from workgraph.lazy import cached_property

_FEW = 4  # so few are quicker to wake all at once than to sift
_SHORT = 24  # so few are quicker to compare one by one


class Staff(NamedTuple):
    """A team. A *role* is an agent's position in it; a job takes the first role that it may and that is free."""

    instances: Sequence[int]  # by role
    choices: Sequence[int]  # by node: a mask of roles
    takes: Sequence[int]  # by role: a mask of nodes
    peers: Sequence[int]  # by role: the mask of the roles that could take one of the same tasks


class Gate:
    """A job goes by its rank, in `nodes` and in the heap `ready`. `rivals` and `ranks` are looked up by node."""

    def __init__(
        self, nodes: Sequence[int], rivals: Sequence[int], ranks: Sequence[int], ready: list[int], staff: Staff | None
    ) -> None:
        self._nodes, self._rivals, self._ranks, self._ready, self._staff = nodes, rivals, ranks, ready, staff
        self._workers: dict[int, int] = {}  # how many are running, for each node that has rivals
        self._running = 0  # those nodes
        self._held: dict[int, list[int]] = {}  # by node: the jobs held back
        self._blocked = 0  # held, and something is in their way
        self._freed = 0  # held, only until the better ones have had their turn
        self._idle = list(staff.instances) if staff else []
        self._open_roles = (1 << len(self._idle)) - 1
        self._unstaffed = 0  # the nodes of which every role is busy
        self.roles = [0] * len(ranks) if staff else []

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
        if woken.bit_count() <= _FEW:
            self._blocked ^= woken
            while woken:
                node = woken.bit_length() - 1
                woken ^= 1 << node
                self._wake(node)
            return
        woken ^= woken & self._unstaffed
        for running in self._workers:
            woken ^= woken & self._rivals[running]
        if woken:
            self._blocked ^= woken
            self._freed |= woken
            self._wake_best()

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
        while best := self._freed:
            if best.bit_count() > _SHORT:
                for zeros in self._rank_digits:
                    best = best & zeros or best
            node = min(members(best), key=self._ranks.__getitem__)
            self._freed ^= 1 << node
            if self._wake(node):
                return

    @cached_property
    def _rank_digits(self) -> list[int]:
        """For each binary digit of the ranks, highest first, the mask of those that have a 0 there."""
        digits = len(self._ranks).bit_length()
        table = "".join([f"{rank:0{digits}b}" for rank in reversed(self._ranks)])
        everyone = (1 << len(self._ranks)) - 1
        return [int(table[digit::digits], 2) ^ everyone for digit in range(digits)]
