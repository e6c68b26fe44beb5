"""The sentences and small tables that every report shares, as plain text."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from workgraph.analysis import Analysis
from workgraph.checks.answers import QUESTIONS, Answers
from workgraph.estimate.figures import Estimate, Schedule, Team, UsageTotals
from workgraph.estimate.headline import risk_sentences
from workgraph.fields import USAGE_NOUNS
from workgraph.formats import FORMAT_NAMES
from workgraph.model import Finding, Location, Plan, Task, Usage
from workgraph.rules import RULES
from workgraph.wording import count, length, listing, names, number, quote

MARKS = {"pass": "✓", "fail": "✕", "unknown": "?"}
VERDICT_TITLES = {"blocked": "Blocked", "needs-work": "Needs work", "incomplete": "Incomplete", "ready": "Ready"}


class Figure(NamedTuple):
    name: str
    value: str
    meaning: str


def plan_name(plan: Plan) -> str:
    return plan.title or plan.source.choice or plan.location.file or next(iter(plan.source.files), "Plan")


def what_was_read(plan: Plan) -> str:
    """`Spec Kit: 89 tasks, 14 dependencies and 102 implied dependencies`."""
    written = sum(len(task.depends_on) for task in plan.tasks)
    implied = sum(len(task.implied_depends_on) for task in plan.tasks)
    parts = [count(len(plan.tasks), "task")]
    if written or not implied:
        parts.append(count(written, "dependency", "dependencies"))
    if implied:
        parts.append(count(implied, "implied dependency", "implied dependencies"))
    return f"{FORMAT_NAMES[plan.format]}: {listing(parts)}"


def place(location: Location) -> str:
    """`plan.yaml:12`, or as much of it as is known."""
    return ":".join(str(part) for part in location if part)


def fold(findings: Sequence[Finding], most: int) -> tuple[list[Finding], list[str]]:
    """The first few findings of each rule, and a sentence for each rule that has more."""
    seen: Counter[tuple[str, str]] = Counter()
    shown = []
    for finding in findings:
        seen[finding.rule, finding.severity] += 1
        if seen[finding.rule, finding.severity] <= most and not RULES[finding.rule].minor:
            shown.append(finding)
    seen.subtract((finding.rule, finding.severity) for finding in shown)
    rest = []
    for (rule, severity), left in (+seen).items():
        if RULES[rule].minor:
            first = RULES[rule].among(findings)[0]
            more = f" The same goes for {count(left - 1, 'other')}." if left > 1 else ""
            shown.append(first._replace(message=first.message + more))
        else:
            rest.append(f"{count(left, 'more ' + ('note' if severity == 'info' else severity))} [{rule}]")
    return shown, rest


def answered(analysis: Analysis) -> list[tuple[Task, Answers]]:
    return [(task, five) for task, five in zip(analysis.relations.tasks, analysis.answers_by_node, strict=True) if five]


def tallies(analysis: Analysis) -> dict[str, Counter[str]]:
    """For each question, how many tasks have each verdict."""
    fives = [five for five in analysis.answers_by_node if five]
    return {question: Counter(getattr(five, question).verdict for five in fives) for question in QUESTIONS}


def worst_verdict(five: Answers) -> str:
    verdicts = {answer.verdict for answer in five}
    return next(verdict for verdict in ("fail", "unknown", "pass") if verdict in verdicts)


def headline(analysis: Analysis) -> str:
    if analysis.estimate:
        return analysis.estimate.headline
    if not analysis.plan.tasks:
        return "There is nothing to estimate yet."
    return "No estimate until the errors are mended: a lost task or dependency would make the plan look parallel."


def figures(analysis: Analysis) -> list[Figure]:
    estimate = analysis.estimate
    if not estimate:
        return []
    at_most = "≤ " if estimate.at_most and estimate.useful_agents > 1 else ""
    return [
        Figure(
            "Useful agents", f"{at_most}{estimate.useful_agents:,}", "The fewest that finish within 5% of the best."
        ),
        Figure("Finish", length(estimate.finish, estimate.unit), "With that many agents, and no two on one file."),
        *_risk_figures(estimate),
        Figure("Work", length(estimate.work, estimate.unit), "What one agent alone would take."),
        Figure("Critical path", length(estimate.span, estimate.unit), "The longest chain of dependencies."),
        Figure("Width", f"{estimate.width:,}", "The most workers of which none waits for another."),
    ]


def _risk_figures(estimate: Estimate) -> list[Figure]:
    if not (risk := estimate.risk):
        return []
    team = "" if risk.agents == estimate.useful_agents else f" with {count(risk.agents, 'agent')}"
    return [
        Figure(f"P50{team}", length(risk.p50, estimate.unit), "Half of the simulated runs end within this."),
        Figure(f"P90{team}", length(risk.p90, estimate.unit), "Nine in ten end within this."),
    ]


def _finish_sentence(who: str, timing: Schedule | Team, estimate: Estimate) -> str:
    if timing.finish > timing.lower_bound:
        proof = f"and no schedule can beat {length(timing.lower_bound, estimate.unit)}"
    else:
        proof = "which is optimal" + (" for what is declared" if estimate.at_most else "")
    return f"With {who} it takes {length(timing.finish, estimate.unit)}, {proof}."


def schedule_sentence(schedule: Schedule, estimate: Estimate) -> str:
    sentence = _finish_sentence(count(schedule.agents, "agent"), schedule, estimate)
    if schedule.wave_finish > schedule.finish:
        sentence += f" Run wave by wave, it takes {length(schedule.wave_finish, estimate.unit)}."
    return sentence


def team_sentences(team: Team, estimate: Estimate) -> list[str]:
    sentences = [_finish_sentence("the plan's own team", team, estimate)]
    if team.bottleneck:
        saving = length(team.saving, estimate.unit)
        sentences.append(f"The bottleneck is {quote(team.bottleneck)}: one more instance would save {saving}.")
    elif team.finish > estimate.span:
        sentences.append("One more instance of any one role was not found to save time.")
    else:
        sentences.append("No role is a bottleneck.")
    if team.never_together:
        pairs = listing((" with ".join(pair) for pair in team.never_together), most=3)
        sentences.append(f"Roles that can never work at the same time: {pairs}.")
    return sentences


def potential_sentences(estimate: Estimate) -> list[str]:
    if not (potential := estimate.potential):
        return []
    agents, finish = count(potential.useful_agents, "agent"), length(potential.finish, estimate.unit)
    return [f"Without the order that comes only from the list, {agents} could take {finish}.", *potential.assumptions]


def amounts(usage: Usage) -> str:
    given = [f"{number(amount)} {noun}" for amount, noun in zip(usage, USAGE_NOUNS, strict=True) if amount is not None]
    return listing(given) or "unknown"


def usage_sentences(usage: UsageTotals, budget: Usage | None) -> list[str]:
    sentences = [f"Planned usage: {amounts(usage.total.planned)}."]
    if usage.total.worst_case != usage.total.planned:
        sentences.append(f"If every attempt is used: {amounts(usage.total.worst_case)}.")
    if budget:
        sentences.append(f"Budget: {amounts(budget)}.")
    if usage.tasks_without_figures:
        sentences.append(f"{count(usage.tasks_without_figures, 'task')} gave no figures, so the real total is higher.")
    return sentences


def held_up_sentences(analysis: Analysis, most: int) -> list[str]:
    sentences = []
    for failed, behind in list(analysis.progress.held_up.items())[:most]:
        waiting = names(analysis.relations.ids(behind, most + 1), behind.bit_count(), most=most) or "nothing"
        sentences.append(f"{quote(failed)} failed, and holds up {waiting}.")
    return sentences


def estimate_sentences(analysis: Analysis) -> list[str]:
    """What a report says below the headline and the figures."""
    estimate = analysis.estimate
    if not estimate:
        return []
    sentences = [schedule_sentence(estimate.schedule, estimate)] if estimate.work else []
    if estimate.risk:
        sentences.append(" ".join(risk_sentences(estimate.risk, estimate.unit)))
    if estimate.potential:
        sentences.append(" ".join(potential_sentences(estimate)))
    if estimate.team:
        sentences.append(" ".join(team_sentences(estimate.team, estimate)))
    if estimate.usage:
        sentences.append(" ".join(usage_sentences(estimate.usage, analysis.plan.budget)))
    if can_start := analysis.progress.can_start:
        sentences.append(f"Can start now: {names(can_start, most=8)}.")
    sentences += held_up_sentences(analysis, 5)
    if estimate.assumptions:
        sentences.append(f"Assumptions: {' '.join(estimate.assumptions)}")
    return sentences
