"""Finds the tasks that a finding names, and tells which of them a fix may put in order."""

from collections.abc import Mapping, Sequence

from workgraph import graph as graphs
from workgraph.edits import MOST_EDITS
from workgraph.lazy import cached_property
from workgraph.model import Finding
from workgraph.relations import Relations, graph_of, nodes_by_id


class Lookup:
    """An *index* is a task's position in the whole plan, as in an edit."""

    def __init__(self, relations: Relations) -> None:
        self.relations, self.plan = relations, relations.plan

    @cached_property
    def indexes(self) -> Mapping[str, Sequence[int]]:
        return nodes_by_id(self.plan.tasks)

    @cached_property
    def agent_indexes(self) -> Mapping[str, int]:
        return {agent.id: index for index, agent in reversed(list(enumerate(self.plan.agents)))}

    @cached_property
    def ancestors(self) -> Sequence[int]:
        """By index in the whole plan, since a cycle may pass through a completed task."""
        whole = len(self.relations.tasks) == len(self.plan.tasks)
        return self.relations.ancestors if whole else graphs.ancestors(graph_of(self.plan.tasks))

    def unique(self, ids: Sequence[str]) -> list[int]:
        """The tasks' indexes, or none if an id does not say which task is meant."""
        found = [self.indexes.get(id, ()) for id in ids]
        return [indexes[0] for indexes in found] if all(len(indexes) == 1 for indexes in found) else []

    def at_fault(self, finding: Finding, field: str) -> list[int]:
        """The finding's task. Among tasks that share an id, its place tells."""
        namesakes = self.indexes[finding.tasks[0]][:MOST_EDITS]
        places = {at: self.plan.source.locate(self.plan.tasks[at].place_of(field)) for at in namesakes}
        return [at for at in namesakes if not namesakes[1:] or places[at] == finding.location]

    def latest(self, ids: Sequence[str]) -> list[str]:
        """Those for which none of the others waits. Of the members of a cycle, one."""
        ancestors, node_of = self.relations.ancestors, self.relations.node_of
        covered, needed = 0, set()
        for id in sorted(ids, key=lambda id: -ancestors[node_of[id]].bit_count()):
            if not covered >> node_of[id] & 1:
                covered |= ancestors[node_of[id]]
                needed.add(id)
        return [id for id in ids if id in needed]

    def has_started(self, index: int) -> bool:
        return self.plan.tasks[index].status in ("running", "completed") and not self.relations.retrospective

    def may_wait(self, index: int, other: int) -> bool:
        return not self.has_started(index) and not self.ancestors[other] >> index & 1
