"""The fix that rules about collisions share: run the tasks one after another."""

from collections.abc import Sequence
from itertools import pairwise

from workgraph import graph as graphs
from workgraph.checks.lookup import Lookup
from workgraph.edits import MOST_EDITS, add_dependency
from workgraph.model import Finding
from workgraph.rules.rule import Context, Offers
from workgraph.wording import short_name


def take_turns(context: Context, finding: Finding) -> Offers:
    """Offers the tasks in the order of the finding, and in the reverse."""
    lookup, tasks, waits_for = context.lookup, context.plan.tasks, context.relations.waits_for
    indexes = lookup.unique(finding.tasks) if len(finding.tasks) <= MOST_EDITS else []
    offered = []
    for direction in (indexes, indexes[::-1]):
        order = _in_turn(lookup, direction)
        links = [(first, then) for first, then in pairwise(order) if not waits_for(tasks[then].id, tasks[first].id)]
        if links and order not in offered and all(lookup.may_wait(then, first) for first, then in links):
            offered.append(order)
            ids = [tasks[index].id for index in order]
            edits = [add_dependency(then, tasks[first].id) for first, then in links]
            if len(ids) == 2:
                yield f"Run {short_name(ids[0])} before {short_name(ids[1])}", edits
            else:
                yield f"Run all {len(ids)} in turn, from {short_name(ids[0])} to {short_name(ids[-1])}", edits


def _in_turn(lookup: Lookup, preferred: Sequence[int]) -> list[int]:
    """As near to the preferred order as dependencies allow, with what has started first."""
    group = graphs.mask_of(preferred)
    behind = {index: lookup.ancestors[index] & group for index in preferred}
    order: dict[int, None] = {}
    for index in sorted(preferred, key=lambda index: not lookup.has_started(index)):
        if index not in order:
            order |= dict.fromkeys(sorted(graphs.members(behind[index]), key=lambda other: behind[other].bit_count()))
    return list(order)
