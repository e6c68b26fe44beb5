"""Rules about how well each task is defined."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from workgraph.checks.artifacts import Supply, outputs_outside_write_set, supplies
from workgraph.checks.commands import Judgement, judge
from workgraph.model import Finding
from workgraph.relations import Relations
from workgraph.wording import names, quote, shorten

MOST_NAMED = 50  # tasks, where each of thousands could otherwise name all the others


class Evidence(NamedTuple):
    """What both these rules and the five answers rest on, by node. Milestones have none."""

    supplies: Mapping[int, Sequence[Supply]]
    stray_outputs: Mapping[int, Sequence[str]]
    checks: Mapping[int, Judgement]


def gather_evidence(relations: Relations) -> Evidence:
    tasks = {node: task for node, task in enumerate(relations.tasks) if not task.is_milestone}
    return Evidence(
        {node: found for node, found in supplies(relations).items() if node in tasks},
        {node: stray for node, task in tasks.items() if task.outputs and (stray := outputs_outside_write_set(task))},
        {node: judged for node, task in tasks.items() if task.check and (judged := judge(task.check))},
    )


def missing_dependencies(relations: Relations, evidence: Evidence) -> Iterator[Finding]:
    """The reader is the first of the finding's tasks."""
    for node, found in evidence.supplies.items():
        task = relations.tasks[node]
        for supply in found:
            if supply.unordered:
                makers, total = relations.ids(supply.unordered, MOST_NAMED), supply.unordered.bit_count()
                message = (
                    f"{quote(task.id)} reads {shorten(supply.entry)}, but does not wait for {names(makers, total)}, "
                    f"which {'writes' if total == 1 else 'write'} it. Add the dependency."
                )
                place = task.place_of("inputs")
                yield Finding("missing-dependency", "warning", message, (task.id, *makers), place, supply.entry)


def stray_outputs(relations: Relations, evidence: Evidence) -> Iterator[Finding]:
    for node, entries in evidence.stray_outputs.items():
        task = relations.tasks[node]
        for entry in entries:
            message = f"{quote(task.id)} outputs {entry}, which its write set does not cover. Add it to writeSet."
            yield Finding("output-outside-write-set", "warning", message, (task.id,), task.place_of("outputs"), entry)


def weak_checks(relations: Relations, evidence: Evidence) -> Iterator[Finding]:
    for node, judged in evidence.checks.items():
        if judged.kind == "weak":
            task = relations.tasks[node]
            message = (
                f"The check of {quote(task.id)}, {judged.quoted}, {judged.flaw}. "
                "Use a command that exits with an error when the work is wrong."
            )
            yield Finding("weak-check", "warning", message, (task.id,), task.place_of("check"))


def unsafe_retries(relations: Relations) -> Iterator[Finding]:
    for task in relations.tasks:
        if not task.idempotent and task.max_attempts > 1:
            message = (
                f"{quote(task.id)} may be tried {task.max_attempts:,} times, but running it twice does harm. "
                "Set maxAttempts to 1, or make it safe to repeat."
            )
            yield Finding("unsafe-retry", "warning", message, (task.id,), task.place_of("maxAttempts"))


def paths_outside_repo(relations: Relations) -> Iterator[Finding]:
    for index in (relations.writes.exclusive, relations.writes.merged):
        for pattern, owners in index.owners.items():
            for node in owners if pattern.outside else ():
                task = relations.tasks[node]
                message = (
                    f"{quote(task.id)} writes {pattern.text}, which lies outside the repository. "
                    "Give the path from the repository's root."
                )
                place = task.place_of("writeSet")
                yield Finding("path-outside-repo", "warning", message, (task.id,), place, pattern.text)
