"""Graph analysis alone (order, reachability, span, redundant edges, width), against rustworkx with scipy."""

from collections.abc import Sequence
from statistics import geometric_mean

import numpy as np
import rustworkx as rx
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow

from benchmarks.plans import make_tasks
from benchmarks.timing import Rows, fastest
from workgraph import graph as graphs
from workgraph.estimate.scheduling.jobs import longest_chains

Figures = tuple[int, int, int]


def ours(predecessors: Sequence[Sequence[int]], minutes: Sequence[int]) -> Figures:
    graph = graphs.make_graph(predecessors)
    reach = graphs.ancestors(graph)
    heads = longest_chains(graph.order, graph.successors, minutes)
    span = max(map(sum, zip(heads, minutes, strict=True)))
    return span, len(graphs.redundant_edges(graph, reach)), graphs.width(graph, [1] * len(minutes))


def theirs(predecessors: Sequence[Sequence[int]], minutes: Sequence[int]) -> Figures:
    size = len(minutes)
    edges = [(before, after) for after, befores in enumerate(predecessors) for before in befores]
    graph = rx.PyDiGraph()
    graph.add_nodes_from(range(size))
    graph.add_edges_from_no_data(edges)
    redundant = len(edges) - rx.transitive_reduction(graph)[0].num_edges()
    start = graph.add_node(size)
    graph.add_edges_from_no_data([(start, node) for node in range(size)])
    span = rx.dag_weighted_longest_path_length(graph, lambda _, after, __: float(minutes[after]))

    # The fewest covering chains, as a flow that may pass through nodes: far quicker than matching on the closure.
    nodes, (befores, afters) = np.arange(size), np.array(edges).T
    source, sink = np.full(size, 2 * size), np.full(size, 2 * size + 1)
    starts = np.concatenate([source, nodes + size, nodes + size, befores])
    ends = np.concatenate([nodes, sink, nodes, afters + size])
    room = np.concatenate([np.ones(2 * size), np.full(size + len(edges), size)]).astype(np.int32)
    network = csr_array((room, (starts, ends)), shape=(2 * size + 2, 2 * size + 2))
    return round(span), redundant, size - int(maximum_flow(network, 2 * size, 2 * size + 1).flow_value)


def run(quick: bool) -> Rows:
    rows = []
    for size in (1000,) if quick else (1000, 10_000):
        ratios, times = [], []
        for shape in ("layered", "random"):
            tasks = make_tasks(shape, size, seed=1)
            node_of = {task["id"]: node for node, task in enumerate(tasks)}
            given = [[node_of[id] for id in t["dependsOn"]] for t in tasks], [int(t["duration"][:-1]) for t in tasks]
            if ours(*given) != theirs(*given):
                raise AssertionError(f"The two disagree on the {shape} plan.")
            mine, other = fastest(ours, *given, times=5), fastest(theirs, *given, times=3)
            ratios.append(other / mine)
            times.append(f"{shape} {mine * 1000:.1f} ms against {other * 1000:.0f} ms")
        rows.append((f"Graph analysis, {size:,} tasks", f"{geometric_mean(ratios):.1f}× faster: {'; '.join(times)}"))
    return rows
