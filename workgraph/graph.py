"""Order, cycles, reachability and width of a directed graph whose nodes are 0, 1, 2, …

A set of nodes is a *mask*: an integer in which bit i stands for node i. One `|` then joins thousands of nodes,
which is what keeps a whole transitive closure cheap. Nothing here recurses.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count, islice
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


def first_members(mask: int, most: int) -> Iterator[int]:
    """The lowest few, without a look at the rest of a long mask."""
    length = 16 * most
    while length < mask.bit_length() and (mask & (1 << length) - 1).bit_count() < most:
        length *= 8
    return islice(members(mask & (1 << length) - 1), most)


def _sparse_members(mask: int) -> Iterator[int]:
    node = -1
    while mask:
        step = (mask ^ (mask - 1)).bit_length()
        node += step
        yield node
        mask >>= step


def positions(order: Sequence[int]) -> list[int]:
    """For each node, where it stands in an order of them all."""
    found = [0] * len(order)
    for position, node in enumerate(order):
        found[node] = position
    return found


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
    order = _free_first(predecessors, successors)
    if len(order) == len(predecessors):
        return Graph(predecessors, successors, order, [])
    groups = _strong_groups(sorted(set(range(len(predecessors))).difference(order)), predecessors, successors)
    order += (node for group in groups for node in group)
    return Graph(predecessors, successors, order, [group for group in groups if len(group) > 1])


def _free_first(predecessors: Edges, successors: Edges) -> list[int]:
    """Kahn's order. It leaves out what lies on a cycle or behind one."""
    waiting = list(map(len, predecessors))
    order = [node for node, left in enumerate(waiting) if not left]
    for node in order:
        for after in successors[node]:
            waiting[after] -= 1
            if not waiting[after]:
                order.append(after)
    return order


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


def _closure(order: Sequence[int], edges: Edges, cycles: Edges) -> list[int]:
    reach = [0] * len(edges)
    cycle_of = {node: cycle for cycle in cycles for node in cycle}
    for node in order:
        if node not in cycle_of:
            mask = 1 << node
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
    lateness = positions(graph.order).__getitem__
    found = []
    for after, befores in enumerate(graph.predecessors):
        if len(befores) < 2 or after in on_cycle:
            continue
        left = sorted(befores, key=lateness)
        needed = [left.pop()]
        covered = reach[needed[0]]
        while left:
            before = left.pop()
            if not covered >> before & 1:
                if left:
                    needed.append(before)
                    covered |= reach[before]
            elif before not in on_cycle:
                found.append((before, after, next(other for other in needed if reach[other] >> before & 1)))
    return found


def width(graph: Graph, weights: Sequence[int]) -> int:
    """The greatest total weight of pairwise unordered nodes, in a graph without cycles.

    By Dilworth's theorem this is the fewest chains that cover every unit of weight, and each link that joins a unit
    to an earlier one saves a chain. So it is the total weight less a maximum matching.
    """
    # Each unit gets a bit. The nearer to the graph's end, the higher: those have the fewest units to be linked from.
    order = _free_first(graph.successors, graph.predecessors)[::-1]
    through = [0] * len(weights)
    choices: list[int] = []
    for node in order:
        earlier = 0
        for before in graph.predecessors[node]:
            earlier |= through[before]
        if graph.successors[node]:
            through[node] = earlier | ((1 << weights[node]) - 1) << len(choices)
        choices += [earlier] * weights[node]
    return len(choices) - _most_links(choices)


def _most_links(choices: list[int]) -> int:
    """A maximum matching, given for each unit the mask of those that it may follow."""
    follower: dict[int, int] = {}  # by the bit length of the unit that is followed: the choices of its follower
    ends = (1 << len(choices)) - 1  # the units that nothing follows yet
    unlinked = []
    # Linking the pickiest first, each to its least wanted choice, leaves few for the slower search below.
    for earlier in sorted(filter(None, choices)):
        if end := (earlier & ends).bit_length():
            follower[end] = earlier
            ends ^= 1 << (end - 1)
        else:
            unlinked.append(earlier)

    movable = ((1 << len(choices)) - 1) ^ ends  # followed, by a unit that may have somewhere else to go
    for earlier in unlinked:
        unvisited, path, taken, end = movable, [earlier], [], 0
        while not end:
            if followed := (path[-1] & unvisited).bit_length():
                unvisited ^= 1 << (followed - 1)
                taken.append(followed)
                path.append(follower[followed])
                end = (path[-1] & ends).bit_length()
            elif taken:
                path.pop()
                taken.pop()
            else:
                break
        if end:
            follower.update(zip([*taken, end], path, strict=True))
            ends ^= 1 << (end - 1)
            movable |= 1 << (end - 1)
        else:
            movable = unvisited  # where one search has failed, every later one would
    return len(follower)
