"""The plan's verdict, and the sentences that explain it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from workgraph.checks.answers import Answers
from workgraph.graph import members
from workgraph.model import Finding
from workgraph.relations import Relations
from workgraph.wording import count, listing, names

VerdictName = Literal["blocked", "needs-work", "incomplete", "ready"]


class Gap(NamedTuple):
    """A field that would settle unknown answers."""

    field: str
    tasks: tuple[str, ...]  # those that lack it
    answers: int


class Verdict(NamedTuple):
    name: VerdictName
    scope: str  # "1 of 89 tasks left"
    summary: str
    gaps: Sequence[Gap]  # write sets first, as the estimate rests on them too; then by the answers that each settles

    @property
    def unknown_answers(self) -> int:
        return sum(gap.answers for gap in self.gaps)


def fault_counts(findings: Iterable[Finding]) -> list[str]:
    """`2 errors` and `1 warning`, for each that there is."""
    severities = Counter(finding.severity for finding in findings)
    return [count(severities[each], each) for each in ("error", "warning") if severities[each]]


def verdict_of(relations: Relations, findings: Sequence[Finding], answers: Sequence[Answers | None]) -> Verdict:
    verdicts, gaps = _tally(relations, answers)
    faults, failure, to_settle = fault_counts(findings), _what_failed(relations), _what_would_settle(gaps, answers)
    name: VerdictName
    if any(finding.severity == "error" for finding in findings):
        name, summary = "blocked", f"{listing(faults)}: {_rules(findings)}."
    elif faults:
        name, summary = "needs-work", f"No errors, but {listing(faults)}: {_rules(findings)}. {to_settle}"
    elif verdicts["fail"]:
        failing = count(verdicts["fail"], "answer fails", "answers fail")
        name, summary = "needs-work", f"The graph is sound, but {failing}. {to_settle}"
    elif failure:
        name, summary = "needs-work", to_settle
    elif gaps:
        name, summary = "incomplete", f"{_established(relations, verdicts)} {to_settle}"
    else:
        name, summary = "ready", "The graph is sound, and every task passes all five questions."
    return Verdict(name, _scope(relations), f"{failure} {summary}".strip(), gaps)


def _what_failed(relations: Relations) -> str:
    failed = [task.id for task in relations.tasks if task.status == "failed"]
    if not failed:
        return ""
    it = "it" if len(failed) == 1 else "each"
    return f"{names(failed)} failed: mend the cause and set {it} back to pending, or take it out of the plan."


def _rules(findings: Sequence[Finding]) -> str:
    rules = Counter(finding.rule for finding in findings if finding.severity != "info")
    return listing(rule if times == 1 or len(rules) == 1 else f"{rule} ({times:,})" for rule, times in rules.items())


def _scope(relations: Relations) -> str:
    total = len(relations.plan.tasks)
    if len(relations.tasks) < total:
        return f"{len(relations.tasks):,} of {count(total, 'task')} left"
    if total and relations.retrospective:
        return f"{count(total, 'task')}, all completed"
    completed = sum(task.status == "completed" for task in relations.tasks)
    return f"all {count(total, 'task')}, {completed:,} completed" if completed else count(total, "task")


def _tally(relations: Relations, answers: Sequence[Answers | None]) -> tuple[Counter[str], list[Gap]]:
    verdicts: list[str] = []
    lacking: dict[str, list[str]] = defaultdict(list)
    for task, five in zip(relations.tasks, answers, strict=True):
        for answer in five or ():
            verdicts.append(answer.verdict)
            if answer.field:
                lacking[answer.field].append(task.id)
    gaps = [
        Gap(field, _undeclared(relations) if field == "writeSet" else tuple(ids), len(ids))
        for field, ids in lacking.items()
    ]
    return Counter(verdicts), sorted(gaps, key=lambda gap: (gap.field != "writeSet", -gap.answers))


def _undeclared(relations: Relations) -> tuple[str, ...]:
    """First those that can run beside the most others, and so leave the most in doubt."""
    nodes = sorted(members(relations.undeclared), key=relations.company, reverse=True)
    return tuple(relations.tasks[node].id for node in nodes)


def _established(relations: Relations, verdicts: Counter[str]) -> str:
    if not relations.undeclared:
        return "The graph is sound, and no write sets conflict."
    if not verdicts["pass"]:
        return "The graph is sound."
    return f"The graph is sound, and {verdicts['pass']:,} of {verdicts.total():,} answers pass."


def _what_would_settle(gaps: Sequence[Gap], answers: Sequence[Answers | None]) -> str:
    if not gaps:
        return ""
    first, *rest = ("a command in check" if gap.field == "check" else gap.field for gap in gaps)
    unknown = count(sum(gap.answers for gap in gaps), "answer is", "answers are")
    lacking, asked = len(gaps[0].tasks), sum(five is not None for five in answers)
    start = f"{first} on {'every task' if lacking == asked > 1 else count(lacking, 'task')}"
    return f"{unknown} unknown: declare {f'{start} first, then {listing(rest)}' if rest else start}."
