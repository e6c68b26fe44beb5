"""For one plan and scope, who is ordered and who is in conflict. Computed once, for rules and estimate alike.

A *node* is a task's position in `Relations.tasks`, and a *mask* is a set of nodes, as in `workgraph.graph`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from operator import attrgetter
from typing import Literal, NamedTuple

from workgraph import graph as graphs
from workgraph.graph import Graph, first_members, make_graph, mask_of, masks_by, members
from workgraph.grouping import grouped
from workgraph.lazy import cached_property
from workgraph.model import Plan, Task
from workgraph.paths import has_placeholder
from workgraph.wording import names, quote
from workgraph.writes import Writes, declarations, join_by_owner

_MOST_NAMESAKES = 8  # a dependency on a duplicated id waits for this many of its tasks
_id_and_edges = attrgetter("id", "depends_on", "implied_depends_on")
# The cached properties that rest on nothing else.
_OF_THE_ORDER = ("ancestors", "descendants", "node_of", "redundant_edges", "redundant_written_edges")


class Lock(NamedTuple):
    """A path or a resource, and tasks of which no two may run together because of it."""

    kind: Literal["shared-write", "resource"]
    name: str
    holders: int


@dataclass(frozen=True, eq=False)
class Relations:
    plan: Plan
    scope: Literal["unfinished", "all"]
    tasks: Sequence[Task]  # those in scope, in the file's order
    graph: Graph  # written and implied edges; those to unknown tasks, and to tasks out of scope, are left out
    writes: Writes

    @cached_property
    def ancestors(self) -> Sequence[int]:
        """Each mask holds the node itself, as do those of `descendants`."""
        return graphs.ancestors(self.graph)

    @cached_property
    def descendants(self) -> Sequence[int]:
        return graphs.descendants(self.graph)

    @cached_property
    def node_of(self) -> Mapping[str, int]:
        return node_by_id(self.tasks)

    @cached_property
    def retrospective(self) -> bool:
        """Whether all the work is done, so that the review looks back."""
        return all(task.status == "completed" for task in self.plan.tasks)

    def in_scope(self, task: Task) -> bool:
        return self.scope == "all" or task.status != "completed"

    @cached_property
    def out_of_scope(self) -> Sequence[Task]:
        return list(filterfalse(self.in_scope, self.plan.tasks))

    def after_edit(self, plan: Plan) -> "Relations":
        """Those of a later version of the plan, in the same scope."""
        return relate(plan, self.scope == "all", self)

    def task(self, id: str) -> Task:
        return self.tasks[self.node_of[id]]

    def waits_for(self, id: str, other: str) -> bool:
        """However indirectly."""
        return id != other and bool(self.ancestors[self.node_of[id]] >> self.node_of[other] & 1)

    def declares_all_files(self, id: str) -> bool:
        return not self.undeclared >> self.node_of[id] & 1

    def names(self, mask: int) -> str:
        """The first few of these tasks, for a message."""
        if (total := mask.bit_count()) == 1:
            return quote(self.tasks[mask.bit_length() - 1].id)
        return names(self.ids(mask, 4), total, most=3)

    def ids(self, mask: int, most: int | None = None) -> tuple[str, ...]:
        return tuple(map(self._ids.__getitem__, first_members(mask, most) if most else members(mask)))

    @cached_property
    def _ids(self) -> Sequence[str]:
        return [task.id for task in self.tasks]

    def unordered(self, node: int, among: int) -> int:
        """Those of `among` that no chain of dependencies joins to the node."""
        if not among:
            return 0
        ordered = self.ancestors[node] | self.descendants[node] | self._namesakes.get(node, 0)
        return among ^ (among & ordered)  # `among & ~ordered`, without the cost of a long negative number

    def company(self, node: int) -> int:
        """How many tasks are unordered with the node."""
        return len(self.tasks) - (self.ancestors[node] | self.descendants[node]).bit_count()

    def together(self, node: int, among: int) -> int:
        """Those of `among` that may run beside the node. Two running tasks do, whatever the dependencies say."""
        found = among and self.unordered(node, among)
        if among and self.tasks[node].status == "running":
            found |= among & self.running & ~(1 << node | self._namesakes.get(node, 0))
        return found

    def in_one_wave(self, node: int, among: int) -> int:
        """The same, but for those that the plan's own tool keeps apart by running one wave after another."""
        task = self.tasks[node]
        if task.wave is not None:
            among &= self._waves[task.wave] | self._waves[None] | (self.running if task.status == "running" else 0)
        return self.together(node, among)

    def conflicts(self, node: int) -> int:
        """The tasks that may run beside the node, and write a path that it writes."""
        return self.together(node, self.writes.overlaps[node])

    def where(self, test: Callable[[Task], object]) -> int:
        return mask_of(node for node, task in enumerate(self.tasks) if test(task))

    @cached_property
    def running(self) -> int:
        return self.where(lambda task: task.status == "running")

    @cached_property
    def redundant_edges(self) -> Sequence[tuple[int, int, int]]:
        """Each (before, after, through) where the edge from `before` to `after` is implied by way of `through`."""
        return graphs.redundant_edges(self.graph, self.ancestors)

    @cached_property
    def redundant_written_edges(self) -> Sequence[tuple[int, int, int]]:
        """The same among written edges alone: an implied one is a reader's guess, and replaces nothing."""
        if not any(task.implied_depends_on for task in self.tasks):
            return self.redundant_edges
        written = graph_of(self.tasks, implied=False)
        return graphs.redundant_edges(written, graphs.ancestors(written))

    @cached_property
    def guessed(self) -> int:
        """The tasks whose write set was guessed from prose."""
        return self.where(lambda task: task.write_set_guessed)

    @cached_property
    def undeclared(self) -> int:
        """The tasks whose write set is absent, guessed, or not known in full."""
        silent = self.where(lambda task: (task.write_set is None or task.write_set_guessed) and not task.is_milestone)
        return silent | self.writes.unclear

    @cached_property
    def resource_users(self) -> Mapping[str, int]:
        """By the resource's name in lower case."""
        return masks_by((name.lower(), node) for node, task in enumerate(self.tasks) for name in task.resources)

    @cached_property
    def excludes(self) -> Sequence[int]:
        """For each node, the tasks that may not run beside it, for a path or a resource.

        The node's own bit means nothing: `worker_locks` tells whether its workers exclude each other.
        """
        held = ((list(members(users)), users) for users in self.resource_users.values())
        by_resource = join_by_owner(len(self.tasks), held)
        return [path | used if used else path for path, used in zip(self.writes.overlaps, by_resource, strict=True)]

    @cached_property
    def worker_locks(self) -> Mapping[int, Lock]:
        """The fan-outs whose workers must take turns, each with the first path or resource that makes it so."""
        locks = {}
        for node, task in enumerate(self.tasks):
            if task.fan_out > 1:
                held = [Lock("shared-write", path, 1 << node) for path in self.paths_of_every_worker(node)]
                held += (Lock("resource", name, 1 << node) for name in task.resources)
                if held:
                    locks[node] = held[0]
        return locks

    def paths_of_every_worker(self, node: int) -> list[str]:
        """A folder or a glob among the outputs is what the workers leave between them, and so is not one."""
        write_set = self.tasks[node].write_set or ()
        entries = (
            entry
            for pattern, entry in self.writes.by_node[node].items()
            if pattern in self.writes.exclusive.owners and (pattern.kind == "file" or entry in write_set)
        )
        return [entry for entry in dict.fromkeys(entries) if not has_placeholder(entry)]

    def locks(self) -> Iterator[Lock]:
        """One for each resource, and for each entry that tasks share. Lazy, as there may be very many."""
        for name, users in self.resource_users.items():
            yield Lock("resource", name, users)
        for pattern in self.writes.rivals:
            yield Lock("shared-write", pattern.text, self.writes.exclusive.owners_holding(pattern))

    @cached_property
    def _waves(self) -> Mapping[int | None, int]:
        return {None: 0} | masks_by((task.wave, node) for node, task in enumerate(self.tasks))

    @cached_property
    def _namesakes(self) -> Mapping[int, int]:
        """Tasks that share an id are one fault already; they do not also conflict with each other."""
        if len(self.node_of) == len(self.tasks):
            return {}
        masks = [(nodes, mask_of(nodes)) for nodes in nodes_by_id(self.tasks).values() if len(nodes) > 1]
        return {node: mask for nodes, mask in masks for node in nodes}


def relate(plan: Plan, whole: bool = False, before: Relations | None = None) -> Relations:
    """Completed tasks leave the graph, unless `whole` is set or no other task is left.

    `before` is an earlier version. Its overlaps are kept if no write set has changed, and its order if no edge has.
    """
    unfinished = [] if whole else [task for task in plan.tasks if task.status != "completed"]
    tasks = unfinished or plan.tasks
    unchanged = before and before.writes.declared == declarations(tasks, plan.shared_writes)
    writes = before.writes if before and unchanged else Writes(tasks, plan.shared_writes)
    scope: Literal["unfinished", "all"] = "unfinished" if unfinished else "all"
    if not before or list(map(_id_and_edges, tasks)) != list(map(_id_and_edges, before.tasks)):
        return Relations(plan, scope, tasks, graph_of(tasks), writes)
    relations = Relations(plan, scope, tasks, before.graph, writes)
    vars(relations).update((name, known) for name in _OF_THE_ORDER if (known := vars(before).get(name)))
    return relations


def graph_of(tasks: Sequence[Task], implied: bool = True) -> Graph:
    nodes: Mapping[str, Sequence[int]] = {task.id: (node,) for node, task in enumerate(tasks)}
    if len(nodes) < len(tasks):
        nodes = {id: namesakes[:_MOST_NAMESAKES] for id, namesakes in nodes_by_id(tasks).items()}
    predecessors = []
    for task in tasks:
        own, ids = task.id, task.waits_for if implied else task.depends_on
        predecessors.append([node for id in ids if id != own and id in nodes for node in nodes[id]])
    return make_graph(predecessors)


def node_by_id(tasks: Sequence[Task]) -> dict[str, int]:
    """Of tasks that share an id, the first."""
    return {task.id: node for node, task in reversed(list(enumerate(tasks)))}


def nodes_by_id(tasks: Sequence[Task]) -> dict[str, list[int]]:
    return grouped((task.id, node) for node, task in enumerate(tasks))
