"""What one would write without workgraph: span, width, redundant edges and same-file conflicts, with networkx.

Run as `python benchmarks/plain_networkx.py PLAN.json`. It reads only the plans of `benchmarks.plans`.
"""

import json
import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from typing import Any

import networkx as nx


def figures(tasks: list[dict[str, Any]]) -> dict[str, int]:
    graph = nx.DiGraph((before, task["id"]) for task in tasks for before in task["dependsOn"])
    graph.add_nodes_from(task["id"] for task in tasks)
    minutes = {task["id"]: int(task["duration"].removesuffix("m")) for task in tasks}
    ends: dict[str, int] = {}
    for node in nx.topological_sort(graph):
        ends[node] = minutes[node] + max((ends[before] for before in graph.predecessors(node)), default=0)
    return {
        "span": max(ends.values()),
        "width": _width(graph),
        "redundant": graph.number_of_edges() - nx.transitive_reduction(graph).number_of_edges(),
        "conflicts": _conflicts(graph, tasks),
    }


def _width(graph: "nx.DiGraph[str]") -> int:
    """The fewest chains that cover the graph. Flow may pass through a node, so no closure is needed."""
    network = nx.DiGraph()
    for node in graph:
        network.add_edge("source", ("out", node), capacity=1)
        network.add_edge(("in", node), "sink", capacity=1)
        network.add_edge(("in", node), ("out", node))
    network.add_edges_from((("out", before), ("in", after)) for before, after in graph.edges)
    return len(graph) - nx.maximum_flow_value(network, "source", "sink")


def _conflicts(graph: "nx.DiGraph[str]", tasks: list[dict[str, Any]]) -> int:
    writers = defaultdict(list)
    for task in tasks:
        for path in task["writeSet"]:
            writers[path].append(task["id"])
    pairs = {tuple(sorted(pair)) for ids in writers.values() for pair in combinations(ids, 2)}
    below = {node: nx.descendants(graph, node) for node in {node for pair in pairs for node in pair}}
    return sum(a not in below[b] and b not in below[a] for a, b in pairs)


if __name__ == "__main__":
    print(json.dumps(figures(json.loads(Path(sys.argv[1]).read_text()))))
