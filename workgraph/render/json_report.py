"""The report for programs. Its keys are a public contract: add to them, and never rename one."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import msgspec

from workgraph.analysis import Analysis
from workgraph.checks.answers import Answers
from workgraph.estimate.figures import Estimate, Potential, Risk, Slot, Spend, Team, UsageTotals
from workgraph.fields import USAGE_FIELDS
from workgraph.fixing.fixes import fix_data, fixes_for
from workgraph.model import Finding, Usage
from workgraph.rules.rule import MOST_NAMED, Context

_LONGEST_INDENTED = 1_000_000  # bytes; nobody reads more by eye


class _Task(msgspec.Struct, rename="camel", gc=False):
    """Tasks and slots are most of a report, and a struct is quicker to make and to write than a dict."""

    id: str
    title: str
    kind: str | None
    agent: str | None
    status: str
    ready: bool
    depends_on: Sequence[str]
    implied_depends_on: Sequence[str]
    write_set: Sequence[str] | None
    write_set_guessed: bool
    fan_out: int
    duration: float | None
    slack: float | None
    conflict_count: int
    conflicts_with: Sequence[str]
    answers: Answers | None


class _Slot(msgspec.Struct, gc=False):
    task: str
    agent: str
    start: float | None
    end: float | None


def to_json(analysis: Analysis) -> bytes:
    """Without a final newline, since adding one would copy the whole report."""
    compact = msgspec.json.encode(_report(analysis), enc_hook=str)
    return msgspec.json.format(compact, indent=1) if len(compact) < _LONGEST_INDENTED else compact


def _report(analysis: Analysis) -> dict[str, Any]:
    plan, progress = analysis.plan, analysis.progress
    return {
        "version": 1,
        "format": plan.format,
        "title": plan.title,
        "tag": plan.source.choice,
        "tags": plan.choices,
        "ok": analysis.ok,
        "verdict": analysis.verdict.name,
        "scope": analysis.relations.scope,
        "summary": analysis.verdict.summary,
        "findings": [finding_data(analysis.context, finding) for finding in analysis.findings],
        "tasks": list(_tasks(analysis)),
        "progress": {
            "canStart": progress.can_start,
            "mustWait": progress.must_wait,
            "notReady": progress.not_ready,
            "heldUp": {
                failed: {"count": behind.bit_count(), "tasks": analysis.relations.ids(behind, MOST_NAMED)}
                for failed, behind in progress.held_up.items()
            },
        },
        "estimate": analysis.estimate and _estimate(analysis.estimate, plan.budget),
    }


@lru_cache(maxsize=4096)
def _figure(amount: float | None) -> float | None:
    """30 rather than 30.0, and no noise from division."""
    if amount is None:
        return None
    if amount == (whole := int(amount)):  # most figures, and rounding is slow
        return whole
    rounded = round(amount, 6)
    return int(rounded) if rounded == int(rounded) else rounded


def finding_data(context: Context, finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "tasks": finding.tasks,
        "file": finding.location.file or None,
        "line": finding.location.line,
        "path": finding.path,
        "fixes": [fix_data(fix) for fix in fixes_for(context, finding)],
    }


def _tasks(analysis: Analysis) -> Iterator[_Task]:
    relations, estimate = analysis.relations, analysis.estimate
    node = -1
    ready = analysis.progress.ready
    for task in analysis.plan.tasks:
        duration, slack, conflicts, five = task.duration and task.duration.amount, None, 0, None
        if relations.in_scope(task):
            node += 1
            conflicts, five = relations.conflicts(node), analysis.answers_by_node[node]
            if estimate:
                duration, slack = estimate.durations[node], estimate.slack[node]
        yield _Task(
            id=task.id,
            title=task.label,
            kind=task.kind,
            agent=task.agent,
            status=task.status,
            ready=task.id in ready,
            depends_on=task.depends_on,
            implied_depends_on=task.implied_depends_on,
            write_set=task.write_set,
            write_set_guessed=task.write_set_guessed,
            fan_out=task.fan_out,
            duration=_figure(duration),
            slack=_figure(slack),
            conflict_count=conflicts.bit_count(),
            conflicts_with=relations.ids(conflicts, MOST_NAMED) if conflicts else (),
            answers=five,
        )


def _estimate(estimate: Estimate, budget: Usage | None) -> dict[str, Any]:
    schedule = estimate.schedule
    return {
        "unit": estimate.unit,
        "work": _figure(estimate.work),
        "span": _figure(estimate.span),
        "width": estimate.width,
        "criticalPath": estimate.critical_path,
        "waitsLongestFor": estimate.waits_longest_for,
        "usefulAgents": estimate.useful_agents,
        "atMost": estimate.at_most,
        "speedup": round(estimate.speedup, 2),
        "limit": estimate.limit._asdict(),
        "headline": estimate.headline,
        "curve": [
            {"agents": point.agents, "finish": _figure(point.finish), "lowerBound": _figure(point.lower_bound)}
            for point in estimate.curve
        ],
        "schedule": {
            "agents": schedule.agents,
            "finish": _figure(schedule.finish),
            "lowerBound": _figure(schedule.lower_bound),
            "waveFinish": _figure(schedule.wave_finish),
            "slots": _slots(schedule.slots),
        },
        "potential": estimate.potential and _potential(estimate.potential),
        "risk": estimate.risk and _risk(estimate.risk),
        "team": estimate.team and _team(estimate.team),
        "usage": estimate.usage and _usage(estimate.usage, budget),
        "assumptions": estimate.assumptions,
    }


def _potential(potential: Potential) -> dict[str, Any]:
    useful_agents, finish, assumptions = potential
    return {"usefulAgents": useful_agents, "finish": _figure(finish), "assumptions": assumptions}


def _risk(risk: Risk) -> dict[str, Any]:
    more = risk.more_agents
    return {
        "agents": risk.agents,
        "p50": _figure(risk.p50),
        "p90": _figure(risk.p90),
        "failure": float(f"{risk.failure:.6g}"),
        "samples": risk.samples,
        "drivers": [driver.task for driver in risk.drivers],
        "moreAgents": more and {"agents": more[0], "p90": _figure(more[1])},
    }


def _slots(slots: Sequence[Slot]) -> list[_Slot]:
    return [_Slot(slot.task, slot.agent, _figure(slot.start), _figure(slot.end)) for slot in slots]


def _team(team: Team) -> dict[str, Any]:
    return {
        "finish": _figure(team.finish),
        "lowerBound": _figure(team.lower_bound),
        "agents": [{**load._asdict(), "busy": _figure(load.busy), "idle": _figure(load.idle)} for load in team.loads],
        "proposed": team.proposed,
        "bottleneck": team.bottleneck and {"agent": team.bottleneck, "saving": _figure(team.saving)},
        "neverTogether": team.never_together,
        "slots": _slots(team.slots),
    }


def _usage(usage: UsageTotals, budget: Usage | None) -> dict[str, Any]:
    return {
        **_spend(usage.total),
        "budget": budget and _amounts(budget),
        "byAgent": [{"agent": agent or None, **_spend(spend)} for agent, spend in usage.by_agent.items()],
        "tasksWithoutFigures": usage.tasks_without_figures,
    }


def _spend(spend: Spend) -> dict[str, Any]:
    return {"planned": _amounts(spend.planned), "worstCase": _amounts(spend.worst_case)}


def _amounts(usage: Usage) -> dict[str, float | None]:
    return {field.name: _figure(getattr(usage, field.attribute)) for field in USAGE_FIELDS}
