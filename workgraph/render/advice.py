"""What to do about a plan: the next step, and what many tasks have in common."""

from collections import defaultdict
from typing import NamedTuple

from workgraph.analysis import Analysis
from workgraph.checks.answers import QUESTIONS
from workgraph.render.summary import answered
from workgraph.wording import count, names

_FEWEST_IN_COMMON = 3
_WHAT_TO_DECLARE = {
    "writeSet": "say which files each task changes",
    "inputs": "say what each task reads",
    "outputs": "say what each task must leave behind",
    "check": "give each task a command that can fail",
}


class Common(NamedTuple):
    """Answers that have one cause."""

    verdict: str
    questions: list[str]
    tasks: tuple[str, ...]  # where to act, the most useful first
    advice: str
    field: str | None = None  # that would settle them


def next_step(analysis: Analysis) -> str:
    if not analysis.plan.tasks:
        return "Next: add a task."
    if errors := len(analysis.errors):
        return f"Next: mend {'the error' if errors == 1 else count(errors, 'error')}, before any agent starts."
    if analysis.relations.retrospective:
        return "Nothing is left to do: this is a look back."
    if failed := [task.id for task in analysis.relations.tasks if task.status == "failed"]:
        return f"Next: retry or replace {names(failed, most=2)}, which failed."
    if warnings := sum(finding.severity == "warning" for finding in analysis.findings):
        return f"Next: look into {'the warning' if warnings == 1 else count(warnings, 'warning')}."
    if failing := [task.id for task, five in answered(analysis) if any(each.verdict == "fail" for each in five)]:
        return f"Next: mend the failing answers of {names(failing, most=2)}."
    if analysis.verdict.gaps:
        return f"Next: {_declaring(analysis.verdict.gaps[0].field)}."
    if can_start := analysis.progress.can_start:
        return f"Next: start {names(can_start, most=2)}."
    return "Nothing more can start now."


def _declaring(field: str) -> str:
    return _WHAT_TO_DECLARE.get(field, f"correct {field}")


def in_common(analysis: Analysis) -> list[Common]:
    """Failures that several tasks share word for word, then each field that would settle unknown answers."""
    failing: dict[tuple[str, str], list[str]] = defaultdict(list)
    unsettled: dict[str | None, set[str]] = defaultdict(set)
    for task, five in answered(analysis):
        for question, answer in zip(QUESTIONS, five, strict=True):
            unsettled[answer.field].add(question)
            if answer.verdict == "fail":
                failing[question, answer.reason].append(task.id)
    commonest = sorted(failing.items(), key=lambda item: -len(item[1]))[:3]
    common = [Common("fail", [key], tuple(ids), why) for (key, why), ids in commonest if len(ids) >= _FEWEST_IN_COMMON]
    for field, tasks, _ in analysis.verdict.gaps:
        questions, advice = [key for key in QUESTIONS if key in unsettled[field]], _declaring(field)
        common.append(Common("unknown", questions, tasks, f"{advice[0].upper()}{advice[1:]}.", field))
    return common
