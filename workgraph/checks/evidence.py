"""What both the rules and the five answers rest on, worked out once."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from workgraph.checks.artifacts import Supply, outputs_outside_write_set, supplies
from workgraph.model import NOTHING, Task
from workgraph.relations import Relations
from workgraph.repository.facts import Facts

if TYPE_CHECKING:
    from workgraph.checks.commands import Judgement
    from workgraph.checks.existence import Missing


class Evidence(NamedTuple):
    """By node. Milestones have none."""

    supplies: Mapping[int, Sequence[Supply]]
    stray_outputs: Mapping[int, Sequence[str]]
    checks: Mapping[int, "Judgement"]
    facts: Facts
    missing_inputs: Mapping[int, Sequence["Missing"]] = NOTHING
    missing_scripts: Mapping[int, Sequence["Missing"]] = NOTHING


def gather_evidence(relations: Relations, facts: Facts) -> Evidence:
    tasks = {node: task for node, task in enumerate(relations.tasks) if not task.is_milestone}
    stray = {
        node: entries
        for node, task in tasks.items()
        if task.outputs and (entries := outputs_outside_write_set(task, relations.writes.by_node[node]))
    }
    evidence = Evidence(supplies(relations), stray, _judged(tasks), facts)
    if not facts:
        return evidence
    from workgraph.checks.existence import missing_inputs, missing_scripts

    inputs = missing_inputs(relations, evidence.supplies, facts)
    return evidence._replace(missing_inputs=inputs, missing_scripts=missing_scripts(relations, facts))


def _judged(tasks: Mapping[int, Task]) -> dict[int, "Judgement"]:
    checks = {node: task.check for node, task in tasks.items() if task.check}
    if not checks:
        return {}
    from workgraph.checks.commands import judge  # a plan without checks does not pay for it

    return {node: judged for node, each in checks.items() if (judged := judge(each))}
