"""The only pipeline: Plan → Analysis."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from workgraph.checks.answers import Answers, answer_all
from workgraph.checks.progress import Progress, progress_of
from workgraph.checks.size import enforce_limits
from workgraph.checks.verdict import Verdict, verdict_of
from workgraph.estimate.figures import Estimate
from workgraph.lazy import cached_property
from workgraph.model import Finding, Plan, Task
from workgraph.relations import Relations, relate
from workgraph.repository.facts import Facts
from workgraph.rules import RULES
from workgraph.rules.reading import may_lack_edges
from workgraph.rules.rule import Context

_SEVERITIES = {"error": 0, "warning": 1, "info": 2}


@dataclass(frozen=True, eq=False)
class Analysis:
    plan: Plan
    relations: Relations
    context: Context
    findings: Sequence[Finding]  # worst first, then by place
    answers_by_node: Sequence[Answers | None]
    verdict: Verdict

    @property
    def estimate(self) -> Estimate | None:
        """None while an error withholds it. It takes the longest, so it is worked out when it is first asked for."""
        return self.context.estimate

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    @property
    def ok(self) -> bool:
        return self.verdict.name != "blocked"

    def answers(self, task_id: str) -> Answers | None:
        """None for a milestone, and for a task out of scope."""
        node = self.relations.node_of.get(task_id)
        return None if node is None else self.answers_by_node[node]

    def agent_of(self, task: Task) -> str | None:
        """Its own, or else the one that the team's schedule proposes."""
        team = None if task.agent or not self.estimate else self.estimate.team
        return team.proposed.get(task.id) if team else task.agent

    @cached_property
    def progress(self) -> Progress:
        faults = {id: finding for finding in reversed(self.findings) for id in RULES[finding.rule].stops(finding)}
        faults = may_lack_edges(self.findings, self.relations.tasks) | faults
        return progress_of(self.relations, faults, self.estimate.slack if self.estimate else None)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: (_SEVERITIES[each.severity], each.location.file, each.location.line or 0))


def analyze(
    plan: Plan,
    *,
    agents: int | None = None,
    whole: bool = False,
    facts: Facts | None = None,
    before: Analysis | None = None,
) -> Analysis:
    """Reports every fault in one pass. Raises ReadError only for a plan past a limit."""
    enforce_limits(plan)
    relations = relate(plan, whole, before.relations if before else None)
    context = Context(relations, RULES.values(), agents, facts)
    findings = worst_first(context.findings())
    answers = answer_all(relations, context.evidence)
    return Analysis(plan, relations, context, findings, answers, verdict_of(relations, findings, answers))
