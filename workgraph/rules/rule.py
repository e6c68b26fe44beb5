"""What a rule is, and the context that every rule is given."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from workgraph.checks.evidence import Evidence, gather_evidence
from workgraph.checks.lookup import Lookup
from workgraph.edits import Edit
from workgraph.estimate import Estimate, estimate
from workgraph.estimate.team.contracts import Contracts
from workgraph.lazy import cached_property
from workgraph.model import Finding, Location, Severity
from workgraph.relations import Relations
from workgraph.repository.facts import Facts

if TYPE_CHECKING:
    from workgraph.repository.survey import Survey

MOST_NAMED = 50  # tasks in a finding, where each of thousands could otherwise name all the others
MOST_CHOICES = 6  # among the fixes of one finding

Offers = Iterator[tuple[str, Sequence[Edit]]]  # each fix's label and edits
# An error in the structure may withhold the estimate, and one in a contract withholds the team's part of it.
# The rules about branches need a survey of a repository.
Concern = Literal["structure", "contract", "tasks", "branches"]

_FEED_THE_ESTIMATE = frozenset({"id", "dependsOn", "impliedDependsOn", "duration", "fanOut"})
_NOWHERE = Location()


@dataclass(frozen=True)
class Rule:
    id: str
    severity: Severity  # a finding may be milder, where the rule is unsure
    summary: str
    check: Callable[["Context"], Iterable[Finding]] = lambda context: ()  # none, if only readers raise it
    # Every JSON report lists all fixes, so this must not schedule or parse.
    fixes: Callable[["Context", Finding], Offers] = lambda context, finding: iter(())
    concern: Concern = "tasks"
    in_answers: bool = False  # one of the task's five answers says the same
    minor: bool = False  # reports show one of its findings, and count the rest
    # The tasks that a finding keeps from starting.
    stops: Callable[[Finding], Sequence[str]] = lambda finding: finding.tasks if finding.severity == "error" else ()
    # What stays the same when a finding outlives an edit, besides its path, field and value.
    subject: Callable[[Finding], Hashable] = lambda finding: frozenset(finding.tasks)

    def __call__(self, check: Callable[["Context"], Iterable[Finding]]) -> "Rule":
        """As a decorator, it turns the check below it into the whole rule."""
        return replace(self, check=check)

    def finding(
        self,
        message: str,
        tasks: tuple[str, ...] = (),
        location: Location = _NOWHERE,
        path: str | None = None,
        severity: Severity | None = None,
        **details: Any,
    ) -> Finding:
        """`details` are the remaining fields of a Finding."""
        return Finding(self.id, severity or self.severity, message, tasks, location, path, **details)

    def among(self, findings: Iterable[Finding]) -> list[Finding]:
        return [finding for finding in findings if finding.rule == self.id]


class Context:
    """One plan under a set of rules. Each part is worked out when a rule or a fix first needs it."""

    def __init__(
        self,
        relations: Relations,
        rules: Iterable[Rule],
        agents: int | None = None,
        facts: Facts | None = None,
        survey: "Survey | None" = None,
    ) -> None:
        self.relations, self.plan = relations, relations.plan
        self.facts = facts or Facts()
        self._rules, self._agents, self._survey = tuple(rules), agents, survey

    @property
    def survey(self) -> "Survey":
        assert self._survey, "only the rules about branches are given one"
        return self._survey

    @cached_property
    def evidence(self) -> Evidence:
        return gather_evidence(self.relations, self.facts)

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.relations)

    @cached_property
    def contracts(self) -> Contracts:
        return Contracts(self.plan)

    @cached_property
    def structural_findings(self) -> list[Finding]:
        """Includes those that the plan's reader raised. An error that touches only tasks out of scope is a warning."""
        relations, findings = self.relations, []
        for finding in (*self.plan.findings, *self._check("structure")):
            past = relations.out_of_scope and finding.tasks and relations.node_of.keys().isdisjoint(finding.tasks)
            findings.append(finding._replace(severity="warning") if past and finding.severity == "error" else finding)
        return findings

    @cached_property
    def contract_findings(self) -> list[Finding]:
        return self._check("contract") if self.plan.agents else []  # without any, every name is an unrestricted agent

    @cached_property
    def withholds_estimate(self) -> bool:
        """Whether an error may have cost an edge or a worker, which would make the plan look better than it is."""
        errors = _errors(self.structural_findings)
        return any(error.may_hide_edge or error.field in _FEED_THE_ESTIMATE for error in errors)

    @cached_property
    def estimate(self) -> Estimate | None:
        if self.withholds_estimate:
            return None
        unread = any((error.field or "").startswith(("agent", "kind")) for error in _errors(self.structural_findings))
        team = not unread and not _errors(self.contract_findings)
        return estimate(self.relations, self._agents, team=team, findings=self.structural_findings)

    def findings(self) -> list[Finding]:
        return self._located([*self.structural_findings, *self.contract_findings, *self._check("tasks")])

    def branch_findings(self) -> list[Finding]:
        return self._located(self._check("branches"))

    def _located(self, findings: list[Finding]) -> list[Finding]:
        """Each with the path to its file from the working directory."""
        source = self.plan.source
        if not source.folder:
            return findings
        return [each._replace(location=source.locate(each.location)) for each in findings]

    def _check(self, concern: Concern) -> list[Finding]:
        return [finding for rule in self._rules if rule.concern == concern for finding in rule.check(self)]


def _errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]
