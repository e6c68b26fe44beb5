"""Order, cycles, reachability and width of a directed graph whose nodes are 0, 1, 2, …

A set of nodes is a *mask*: an integer in which bit i stands for node i. One `|` then joins thousands of nodes,
which is what keeps a whole transitive closure cheap. Nothing here recurses.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from typing import NamedTuple

Edges = Sequence[Sequence[int]]  # for each node, its neighbours in one direction, without repeats or itself

_BIT_VALUES = bytes.maketrans(b"01", b"\0\1")


def mask_of(nodes: Iterable[int]) -> int:
    mask = 0
    for node in nodes:
        mask |= 1 << node
    return mask


def members(mask: int) -> Iterator[int]:
    """The nodes of a mask, lowest first."""
    if mask.bit_count() * 16 > mask.bit_length():
        return compress(count(), bin(mask)[:1:-1].encode().translate(_BIT_VALUES))
    return _sparse_members(mask)


def _sparse_members(mask: int) -> Iterator[int]:
    node = -1
    while mask:
        step = (mask ^ (mask - 1)).bit_length()
        node += step
        yield node
        mask >>= step


class Graph(NamedTuple):
    predecessors: Edges
    successors: Edges
    order: Sequence[int]  # each node after its predecessors; the members of a cycle stand together
    cycles: Sequence[Sequence[int]]  # the strongly connected groups of two or more


def make_graph(predecessors: Edges) -> Graph:
    successors: list[list[int]] = [[] for _ in predecessors]
    for node, befores in enumerate(predecessors):
        for before in befores:
            successors[before].append(node)
    waiting = list(map(len, predecessors))
    order = [node for node, left in enumerate(waiting) if not left]
    for node in order:
        for after in successors[node]:
            waiting[after] -= 1
            if not waiting[after]:
                order.append(after)
    # What is left lies on a cycle or behind one.
    groups = _strong_groups([node for node, left in enumerate(waiting) if left], predecessors, successors)
    order += (node for group in groups for node in group)
    return Graph(predecessors, successors, order, [group for group in groups if len(group) > 1])


def _strong_groups(nodes: list[int], predecessors: Edges, successors: Edges) -> list[list[int]]:
    """Kosaraju's two walks. The groups come out in dependency order."""
    unseen = set(nodes)
    finished = []
    walk: list[tuple[int, Iterator[int]]] = [(-1, iter(nodes))]
    while walk:
        after = next((after for after in walk[-1][1] if after in unseen), None)
        if after is None:
            finished.append(walk.pop()[0])
        else:
            unseen.remove(after)
            walk.append((after, iter(successors[after])))
    ungrouped = set(nodes)
    groups = []
    for root in reversed(finished):
        if root in ungrouped:
            ungrouped.remove(root)
            group = [root]
            for node in group:
                found = ungrouped.intersection(predecessors[node])
                ungrouped -= found
                group += found
            groups.append(sorted(group))
    return groups


def shortest_loop(graph: Graph, cycle: Sequence[int]) -> list[int]:
    """A shortest loop through the first member of a cycle. Each node waits for the next, and the last for the first."""
    start, inside = cycle[0], set(cycle)
    came_from: dict[int, int] = {}
    queue = deque([start])
    while start not in came_from:
        node = queue.popleft()
        for before in graph.predecessors[node]:
            if before in inside and before not in came_from:
                came_from[before] = node
                queue.append(before)
    loop = [came_from[start]]
    while loop[-1] != start:
        loop.append(came_from[loop[-1]])
    return loop[::-1]


def ancestors(graph: Graph) -> list[int]:
    """For each node, the mask of itself and all that it waits for, however indirectly."""
    return _closure(graph.order, graph.predecessors, graph.cycles)


def descendants(graph: Graph) -> list[int]:
    """For each node, the mask of itself and all that waits for it."""
    return _closure(graph.order[::-1], graph.successors, graph.cycles)


def _closure(order: Sequence[int], edges: Edges, cycles: Edges, own: Sequence[int] | None = None) -> list[int]:
    reach = [0] * len(edges)
    cycle_of = {node: cycle for cycle in cycles for node in cycle}
    for node in order:
        if node not in cycle_of:
            mask = 1 << node if own is None else own[node]
            for neighbour in edges[node]:
                mask |= reach[neighbour]
            reach[node] = mask
        elif not reach[node]:
            cycle = cycle_of[node]
            mask = mask_of(cycle)
            for neighbour in {neighbour for member in cycle for neighbour in edges[member]}:
                mask |= reach[neighbour]
            for member in cycle:
                reach[member] = mask
    return reach


def redundant_edges(graph: Graph, reach: Sequence[int]) -> list[tuple[int, int, int]]:
    """Each (before, after, through) where `after` also waits for `before` by way of its predecessor `through`.

    `reach` is `ancestors(graph)`. Edges that touch a cycle are left out: there, each would imply the other.
    """
    on_cycle = {node for cycle in graph.cycles for node in cycle}
    rank = [0] * len(reach)
    for position, node in enumerate(graph.order):
        rank[node] = position
    found = []
    for after, befores in enumerate(graph.predecessors):
        if len(befores) < 2 or after in on_cycle:
            continue
        latest, *earlier = sorted(befores, key=rank.__getitem__, reverse=True)
        needed, covered = [latest], reach[latest]
        for before in earlier:
            bit = 1 << before
            if not covered & bit:
                needed.append(before)
                covered |= reach[before]
            elif before not in on_cycle:
                found.append((before, after, next(other for other in needed if reach[other] & bit)))
    return found


def width(graph: Graph, reach: Sequence[int], weights: Sequence[int]) -> int:
    """The greatest total weight of pairwise unordered nodes in a graph without cycles. `reach` is its `ancestors`.

    By Dilworth's theorem this is the fewest chains that cover every unit of weight, and each link that joins a unit
    to an earlier one saves a chain. So it is the total weight less a maximum matching.
    """
    if all(weight == 1 for weight in weights):
        return len(weights) - _most_links([(1 << node, reach[node]) for node in graph.order])
    own, total = [0] * len(weights), 0
    for node in graph.order:
        own[node] = ((1 << weights[node]) - 1) << total
        total += weights[node]
    reach = _closure(graph.order, graph.predecessors, (), own)
    units: list[tuple[int, int]] = []
    for node in graph.order:
        earlier = reach[node] ^ own[node]
        units += ((1 << unit, earlier | 1 << unit) for unit in members(own[node]))
    return total - _most_links(units)


def _most_links(units: Sequence[tuple[int, int]]) -> int:
    """A maximum matching of units to earlier ones. Each unit is its bit and its reach, in dependency order."""
    follower: dict[int, int] = {}  # by the bit length of the unit that is followed
    ends = 0  # the units that nothing follows yet
    unlinked = []
    for unit, (bit, reach) in enumerate(units):
        if choices := reach & ends:
            followed = choices.bit_length()
            follower[followed] = unit
            ends ^= 1 << (followed - 1)
        elif reach != bit:
            unlinked.append(unit)
        ends |= bit
    linked = -1
    while linked < len(follower):
        linked = len(follower)
        unlinked, ends = _relink(units, unlinked, follower, ends)
    return linked


def _relink(
    units: Sequence[tuple[int, int]], unlinked: list[int], follower: dict[int, int], ends: int
) -> tuple[list[int], int]:
    """One round of augmenting paths that share no unit (Pothen and Fan). Returns the unlinked and the ends."""
    unvisited = mask_of(followed - 1 for followed in follower)
    left = []
    for start in unlinked:
        path, taken = [start], []
        while path:
            bit, reach = units[path[-1]]
            earlier = reach ^ bit
            if choices := earlier & ends:
                taken.append(choices.bit_length())
                ends ^= 1 << (taken[-1] - 1)
                follower.update(zip(taken, path, strict=True))
                break
            if choices := earlier & unvisited:
                taken.append(choices.bit_length())
                unvisited ^= 1 << (taken[-1] - 1)
                path.append(follower[taken[-1]])
            else:
                path.pop()
                del taken[-1:]
        else:
            left.append(start)
    return left, ends
