"""What the plan leaves unsaid, and what the estimate takes in its place."""

from collections.abc import Iterable
from typing import NamedTuple

from workgraph.estimate.timing import Timing
from workgraph.graph import members
from workgraph.model import Finding
from workgraph.relations import Relations
from workgraph.wording import count


class Doubts(NamedTuple):
    """Sentences for the headline, on all that can make the plan look better than it is. Each may be empty."""

    order: str
    files: str
    durations: str
    holds: str


def doubts_of(relations: Relations, timing: Timing, findings: Iterable[Finding]) -> Doubts:
    held = sum(bool(task.hold) and not task.is_milestone for task in relations.tasks)
    return Doubts(
        "A dependency may be missing: see the warnings." if _may_lack_an_edge(relations, findings) else "",
        _files(relations),
        timing.doubt,
        f"The time that {count(held, 'task stays', 'tasks stay')} on hold is not counted." if held else "",
    )


def _may_lack_an_edge(relations: Relations, findings: Iterable[Finding]) -> bool:
    """An edge that was lost to a task out of scope no longer matters."""
    lost = [finding.tasks for finding in findings if finding.may_hide_edge]
    past = {task.id for task in relations.plan.tasks}.difference(relations.node_of) if lost else set()
    return any(not ids or not past.issuperset(ids) for ids in lost)


def _files(relations: Relations) -> str:
    unknown, guessed, partial = _undeclared(relations)
    if not relations.undeclared:
        return ""
    everyone = sum(not task.is_milestone for task in relations.tasks)
    kinds = ((unknown, "not declared"), (guessed, "guessed"), (partial, "not known in full"))
    (first, state), *rest = [kind for kind in kinds if kind[0]]
    if unknown == everyone:
        return "No task declares its files."
    whose = "every task" if first == everyone else count(first, "task")
    return f"The files of {whose} are {state}" + "".join(f", and of {more:,} more {how}" for more, how in rest) + "."


def _undeclared(relations: Relations) -> tuple[int, int, int]:
    """How many write sets are absent, how many guessed, and how many were read only in part."""
    tasks = [relations.tasks[node] for node in members(relations.undeclared)]
    unknown = sum(task.write_set is None for task in tasks)
    guessed = sum(task.write_set is not None and task.write_set_guessed for task in tasks)
    return unknown, guessed, len(tasks) - unknown - guessed


def assumptions_of(relations: Relations, timing: Timing, doubts: Doubts) -> tuple[str, ...]:
    tasks = relations.tasks
    unknown, guessed, partial = _undeclared(relations)
    running = sum(task.status == "running" for task in tasks)
    unchecked = relations.plan.budget and not any(task.usage for task in tasks)
    retried = any(task.max_attempts > 1 or task.failure_rate for task in tasks)
    notes = (
        (doubts.order, "Only the dependencies that could be read are counted."),
        (unknown, f"No conflict is counted for {count(unknown, 'task')} whose files are unknown."),
        (guessed, f"The files of {count(guessed, 'task')} are guessed, and taken as they stand."),
        (partial, f"For {count(partial, 'task')}, only the files that could be read are counted."),
        (running, f"The whole length of {count(running, 'running task')} is counted."),
        (doubts.holds, doubts.holds),
        (unchecked, "No task gives its usage, so the budget is not checked."),
        (retried, "Every task succeeds at its first attempt."),
    )
    return (*timing.assumptions, *(note for applies, note in notes if applies))
