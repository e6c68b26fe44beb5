"""What both the rules and the five answers rest on, worked out once."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workgraph.checks.artifacts import Supply, outputs_outside_write_set, supplies
from workgraph.checks.commands import Judgement, judge
from workgraph.checks.existence import Missing, missing_inputs, missing_scripts
from workgraph.relations import Relations
from workgraph.repository.facts import Facts


class Evidence(NamedTuple):
    """By node. Milestones have none."""

    supplies: Mapping[int, Sequence[Supply]]
    stray_outputs: Mapping[int, Sequence[str]]
    checks: Mapping[int, Judgement]
    facts: Facts
    missing_inputs: Mapping[int, Sequence[Missing]]
    missing_scripts: Mapping[int, Sequence[Missing]]


def gather_evidence(relations: Relations, facts: Facts) -> Evidence:
    tasks = {node: task for node, task in enumerate(relations.tasks) if not task.is_milestone}
    supplied = supplies(relations)
    return Evidence(
        supplied,
        {node: stray for node, task in tasks.items() if task.outputs and (stray := outputs_outside_write_set(task))},
        {node: judged for node, task in tasks.items() if task.check and (judged := judge(task.check))},
        facts,
        missing_inputs(relations, supplied, facts) if facts else {},
        missing_scripts(relations, facts) if facts else {},
    )
