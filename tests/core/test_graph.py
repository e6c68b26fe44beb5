import random
from itertools import combinations, pairwise

import networkx as nx
import pytest

from workgraph import graph as graphs


def random_graph(seed, acyclic, most=14):
    rng = random.Random(seed)
    size = rng.randint(1, most)
    rank = rng.sample(range(size), size)
    density = rng.choice([0.5, 1, 2, 4]) / size
    allowed = (lambda a, b: rank[a] < rank[b]) if acyclic else (lambda a, b: a != b)
    predecessors = [[a for a in range(size) if allowed(a, b) and rng.random() < density] for b in range(size)]
    oracle = nx.DiGraph((a, b) for b, befores in enumerate(predecessors) for a in befores)
    oracle.add_nodes_from(range(size))
    return graphs.make_graph(predecessors), oracle


@pytest.mark.parametrize("nodes", [[], [0], [3, 4, 5], [0, 700, 9000], list(range(0, 300, 2))])
def test_a_mask_gives_back_its_members(nodes):
    assert list(graphs.members(graphs.mask_of(nodes))) == nodes


def test_cycles_order_and_reach_agree_with_networkx():
    for seed in range(400):
        graph, oracle = random_graph(seed, acyclic=False)
        groups = [sorted(group) for group in nx.strongly_connected_components(oracle) if len(group) > 1]
        assert sorted(graph.cycles) == sorted(groups)
        assert sorted(graph.order) == sorted(oracle)
        for a, b in oracle.edges:
            assert graph.order.index(a) < graph.order.index(b) or nx.has_path(oracle, b, a)
        for node, (up, down) in enumerate(zip(graphs.ancestors(graph), graphs.descendants(graph), strict=True)):
            assert set(graphs.members(up)) == nx.ancestors(oracle, node) | {node}
            assert set(graphs.members(down)) == nx.descendants(oracle, node) | {node}
        for cycle in graph.cycles:
            loop = graphs.shortest_loop(graph, cycle)
            assert len(set(loop)) == len(loop) > 1
            assert all(oracle.has_edge(b, a) for a, b in pairwise([*loop, loop[0]]))


def test_the_first_members_of_a_mask_are_its_lowest_bits():
    rng = random.Random(0)
    for _ in range(300):
        nodes = sorted(rng.sample(range(5000), rng.choice([0, 3, 60, 2000])))
        most = rng.choice([1, 4, 50])
        assert list(graphs.first_members(graphs.mask_of(nodes), most)) == nodes[:most]


def test_redundant_edges_are_those_outside_the_transitive_reduction():
    for seed in range(300):
        graph, oracle = random_graph(seed, acyclic=True)
        found = graphs.redundant_edges(graph, graphs.ancestors(graph))
        assert {(a, b) for a, b, _ in found} == set(oracle.edges) - set(nx.transitive_reduction(oracle).edges)
        assert all(oracle.has_edge(through, b) and a in nx.ancestors(oracle, through) for a, b, through in found)


def test_width_is_the_heaviest_antichain():
    for seed in range(400):
        graph, oracle = random_graph(seed, acyclic=True, most=11)
        rng = random.Random(seed)
        weights = [rng.choice([0, 1, 1, 2, 5]) if seed % 2 else 1 for _ in oracle]
        heaviest = max(sum(weights[node] for node in antichain) for antichain in nx.antichains(oracle))
        assert graphs.width(graph, weights) == heaviest


def test_width_of_larger_graphs_agrees_with_a_maximum_matching():
    for seed in range(25):
        graph, oracle = random_graph(seed, acyclic=True, most=150)
        pairs = nx.Graph((("out", a), ("in", b)) for a, b in nx.transitive_closure_dag(oracle).edges)
        matching = nx.bipartite.maximum_matching(pairs, [node for node in pairs if node[0] == "out"])
        assert graphs.width(graph, [1] * len(oracle)) == len(oracle) - len(matching) // 2


def test_a_long_loop_needs_no_recursion():
    graph = graphs.make_graph([[(node + 1) % 5000] for node in range(5000)])
    assert graph.cycles == [list(range(5000))]
    assert len(graphs.shortest_loop(graph, graph.cycles[0])) == 5000


def test_edges_into_a_cycle_do_not_make_each_other_redundant():
    graph = graphs.make_graph([[1], [0], [0, 1]])
    assert graphs.redundant_edges(graph, graphs.ancestors(graph)) == []
    assert all(a == b for a, b in combinations(graphs.ancestors(graph)[:2], 2))
