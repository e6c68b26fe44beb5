"""Who waits for whom, directly or through others, asked by id."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from workgraph import graph


class Reach:
    """An id of no task is passed over, and a `completed` task runs beside nothing."""

    def __init__(self, nodes: Mapping[str, int], edges: graph.Graph, completed: Iterable[str] = ()) -> None:
        self._nodes, self._before = nodes, graph.ancestors(edges)
        done, every = self.mask(completed), -1
        # For each task, those that cannot run beside it.
        self._apart = [
            every if done >> node & 1 else before | after | done
            for node, (before, after) in enumerate(zip(self._before, graph.descendants(edges), strict=True))
        ]

    def mask(self, ids: Iterable[str]) -> int:
        return graph.mask_of(self._nodes[id] for id in ids if id in self._nodes)

    def waits(self, late: Iterable[str], early: Iterable[str]) -> bool:
        """Whether one of `late` waits for one of `early`."""
        mask = self.mask(early)
        return any(self._before[node] & mask & ~(1 << node) for node in graph.members(self.mask(late)))

    def unordered(self, ids: Iterable[str], others: Iterable[str] | int) -> list[str]:
        """Those of `ids` that may run beside one of the `others`, which may be given as their mask."""
        mask = others if isinstance(others, int) else self.mask(others)
        return [id for id in ids if id in self._nodes and mask & ~self._apart[self._nodes[id]]]

    def ahead_of_their_wave(self, waves: Sequence[Sequence[str]]) -> list[str]:
        """The tasks that wait for nothing in the wave before theirs. If none, the waves only sum up the edges."""
        late: list[str] = []
        for before, wave in pairwise(waves):
            mask = self.mask(before)
            late += (id for id in wave if not mask & self._apart[self._nodes[id]])
        return late
