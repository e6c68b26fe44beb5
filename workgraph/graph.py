"""Order, cycles, reachability and width of a directed graph whose nodes are 0, 1, 2, …

A set of nodes is a *mask*: an integer in which bit i stands for node i. One `|` then joins thousands of nodes,
which is what keeps a whole transitive closure cheap. Nothing here recurses.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import compress, count, islice
from operator import or_
from typing import NamedTuple

from workgraph.grouping import Key, grouped

Edges = Sequence[Sequence[int]]  # for each node, its neighbours in one direction, without repeats or itself

_FEW_NODES = 100
_DIGIT_VALUES = bytes.maketrans(b"01", b"\0\1")


def first_nodes(amount: int) -> int:
    """The mask of the nodes 0 to `amount` - 1."""
    return (1 << amount) - 1


def mask_of(nodes: Iterable[int]) -> int:
    listed = list(nodes)
    if len(listed) > _FEW_NODES:  # each `|` would copy the whole mask, so it is written out as binary digits
        digits, one = bytearray(b"0") * (max(listed) + 1), ord("1")
        for node in listed:
            digits[node] = one
        return int(digits[::-1], 2)
    mask = 0
    for node in listed:
        mask |= 1 << node
    return mask


def masks_by(pairs: Iterable[tuple[Key, int]]) -> dict[Key, int]:
    """From pairs of a key and a node, the mask of each key's nodes."""
    return {key: mask_of(nodes) for key, nodes in grouped(pairs).items()}


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def members(mask: int) -> Iterator[int]:
    """The nodes of a mask, lowest first."""
    if mask.bit_count() * 16 > mask.bit_length():  # dense: quicker to read as binary digits, lowest first
        return compress(count(), f"{mask:b}"[::-1].encode().translate(_DIGIT_VALUES))
    return _sparse_members(mask)


def first_members(mask: int, most: int) -> Iterator[int]:
    """The lowest few, without a look at the rest of a long mask."""
    length = 16 * most
    while length < mask.bit_length() and (mask & first_nodes(length)).bit_count() < most:
        length *= 8
    return islice(members(mask & first_nodes(length)), most)


def _sparse_members(mask: int) -> Iterator[int]:
    node = -1
    while mask:
        step = (mask ^ (mask - 1)).bit_length()  # subtracting 1 flips all bits up to the lowest that is set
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
    order = _topological_order(predecessors, successors)
    if len(order) == len(predecessors):
        return Graph(predecessors, successors, order, [])
    groups = _strong_components(sorted(set(range(len(predecessors))).difference(order)), predecessors, successors)
    order += (node for group in groups for node in group)
    return Graph(predecessors, successors, order, [group for group in groups if len(group) > 1])


def _topological_order(predecessors: Edges, successors: Edges) -> list[int]:
    """Kahn's algorithm. It leaves out what lies on a cycle or behind one."""
    waiting = list(map(len, predecessors))
    order = [node for node, left in enumerate(waiting) if not left]
    for node in order:
        for after in successors[node]:
            waiting[after] -= 1
            if not waiting[after]:
                order.append(after)
    return order


def _strong_components(nodes: list[int], predecessors: Edges, successors: Edges) -> list[list[int]]:
    """Kosaraju's algorithm. The strongly connected components come out in dependency order."""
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
    return list(map(sorted, components(reversed(finished), nodes, predecessors)))


def components(roots: Iterable[int], among: Iterable[int], *edges: Edges) -> Iterator[list[int]]:
    """The nodes of `among` that the edges join, in groups. Each starts at its first root, and goes on breadth first."""
    unseen = set(among)
    for root in roots:
        if root in unseen:
            unseen.remove(root)
            group = [root]
            for node in group:
                found = sorted(unseen.intersection(other for each in edges for other in each[node]))
                unseen.difference_update(found)
                group += found
            yield group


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
    # A node of weight w is w units, each with a bit. Late units get high bits, and the matching takes those first,
    # since few other units could follow them.
    order = _topological_order(graph.successors, graph.predecessors)[::-1]
    through = [0] * len(weights)
    choices: list[int] = []
    for node in order:
        earlier = 0
        for before in graph.predecessors[node]:
            earlier |= through[before]
        if graph.successors[node]:
            through[node] = earlier | first_nodes(weights[node]) << len(choices)
        choices += [earlier] * weights[node]
    return len(choices) - _maximum_matching(choices)


def _maximum_matching(choices: list[int]) -> int:
    """The size of a maximum bipartite matching, given for each unit the mask of those that it may follow.

    A greedy pass, then Kuhn's augmenting paths. A unit is named by `bit_length()`: its bit's number plus 1, 0 for none.
    """
    follower: dict[int, int] = {}  # for each unit that is followed, the choices of its follower
    free = first_nodes(len(choices))  # the units that nothing follows yet
    unmatched = []
    for earlier in sorted(filter(None, choices)):  # those with the fewest choices tend to come first
        if end := (earlier & free).bit_length():
            follower[end] = earlier
            free ^= 1 << (end - 1)
        else:
            unmatched.append(earlier)

    movable = first_nodes(len(choices)) ^ free  # followed, by a unit that may be able to follow another instead
    for earlier in unmatched:
        unvisited, path, taken, end = movable, [earlier], [], 0
        while not end:
            if followed := (path[-1] & unvisited).bit_length():
                unvisited ^= 1 << (followed - 1)
                taken.append(followed)
                path.append(follower[followed])
                end = (path[-1] & free).bit_length()
            elif taken:
                path.pop()
                taken.pop()
            else:
                break
        if end:
            follower.update(zip([*taken, end], path, strict=True))
            free ^= 1 << (end - 1)
            movable |= 1 << (end - 1)
        else:
            movable = unvisited  # where one search has failed, every later one would
    return len(follower)
