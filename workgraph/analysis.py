"""The only pipeline: Plan → Analysis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from workgraph.checks import conflicts, roles, structure
from workgraph.checks import tasks as task_rules
from workgraph.checks.answers import Answers, answer_all
from workgraph.checks.progress import Progress, progress_of
from workgraph.checks.size import enforce_limits
from workgraph.checks.verdict import Verdict, verdict_of
from workgraph.estimate import estimate
from workgraph.estimate.figures import Estimate
from workgraph.lazy import cached_property
from workgraph.model import Finding, Plan
from workgraph.relations import Relations, relate

STRUCTURAL_RULES = (
    structure.empty_plan,
    structure.duplicate_ids,
    structure.bad_dependencies,
    structure.cycles,
    structure.mixed_durations,
)
PLAN_RULES = (
    conflicts.write_conflicts,
    conflicts.merged_overlaps,
    conflicts.resource_conflicts,
    conflicts.fan_out_conflicts,
    task_rules.unsafe_retries,
    task_rules.paths_outside_repo,
    roles.budget_findings,
    structure.redundant_dependencies,
    structure.status_order,
)
EVIDENCE_RULES = (task_rules.missing_dependencies, task_rules.stray_outputs, task_rules.weak_checks)

# An error in one of these fields may have cost an edge or a worker, which would make the plan look better than it is.
_FEED_THE_ESTIMATE = frozenset({None, "id", "dependsOn", "impliedDependsOn", "duration", "fanOut"})
_SEVERITIES = {"error": 0, "warning": 1, "info": 2}


@dataclass(frozen=True, eq=False)
class Analysis:
    plan: Plan
    relations: Relations
    findings: Sequence[Finding]  # worst first, then by place
    answers_by_node: Sequence[Answers | None]
    estimate: Estimate | None  # None while an error withholds it
    verdict: Verdict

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

    @cached_property
    def progress(self) -> Progress:
        return progress_of(self.relations, self.estimate.slack if self.estimate else None)


def analyze(plan: Plan, *, agents: int | None = None, whole: bool = False) -> Analysis:
    """Reports every fault in one pass. Raises ReadError only for a plan past a limit."""
    enforce_limits(plan)
    relations = relate(plan, whole)
    structural = list(structural_findings(relations))
    contracts = roles.contract_findings(relations)
    evidence = task_rules.gather_evidence(relations)
    findings = [
        *structural,
        *contracts,
        *chain.from_iterable(rule(relations) for rule in PLAN_RULES),
        *chain.from_iterable(rule(relations, evidence) for rule in EVIDENCE_RULES),
    ]
    figures = None
    if not withholds_estimate(structural):
        team_in_doubt = any(map(_concerns_agents, structural)) or any(f.severity == "error" for f in contracts)
        figures = estimate(relations, agents, team=not team_in_doubt)
        findings += roles.team_findings(relations, figures)
    findings.sort(key=lambda f: (_SEVERITIES[f.severity], f.location.file, f.location.line or 0))
    answers = answer_all(relations, evidence)
    return Analysis(plan, relations, findings, answers, figures, verdict_of(relations, findings, answers))


def structural_findings(relations: Relations) -> Iterator[Finding]:
    """The reader's findings and the structural rules'. An error that touches only tasks out of scope is a warning."""
    for finding in chain(relations.plan.findings, *(rule(relations) for rule in STRUCTURAL_RULES)):
        past = relations.scope != "all" and finding.tasks and relations.node_of.keys().isdisjoint(finding.tasks)
        yield finding._replace(severity="warning") if past and finding.severity == "error" else finding


def withholds_estimate(structural: Sequence[Finding]) -> bool:
    return any(finding.severity == "error" and finding.field in _FEED_THE_ESTIMATE for finding in structural)


def _concerns_agents(finding: Finding) -> bool:
    return finding.severity == "error" and (finding.field or "").startswith(("agent", "kind"))
