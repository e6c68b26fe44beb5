"""Plan and repository → how the work compares with the plan."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from workgraph.analysis import worst_first
from workgraph.checks.size import enforce_limits
from workgraph.errors import ReadError
from workgraph.model import Finding, Plan
from workgraph.relations import relate
from workgraph.repository.git import open_repository
from workgraph.repository.survey import Survey, survey
from workgraph.rules import RULES
from workgraph.rules.rule import Context
from workgraph.rules.work import stray_paths


@dataclass(frozen=True, eq=False)
class Verification:
    context: Context
    survey: Survey
    findings: Sequence[Finding]  # worst first, then by place
    stray: Mapping[str, Sequence[str]]  # by task
    only: Collection[str]  # the tasks that the findings are about, or none for all

    @property
    def ok(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)


def verify(
    plan: Plan,
    repo: str | Path,
    base: str | None,
    branches: Mapping[str, str],
    only: Collection[str],
    within: Path | None,
) -> Verification:
    """Raises ReadError where the repository cannot give a true answer."""
    enforce_limits(plan)
    relations = relate(plan, whole=True)
    git = open_repository(repo)
    if within and not git.root.is_relative_to(within):
        raise ReadError("The repository's root lies outside the folder that may be read. Start in that root.")
    found = survey(git, relations, base, branches, within)
    context = Context(relations, RULES.values(), survey=found)
    findings = [each for each in context.branch_findings() if not only or not set(only).isdisjoint(each.tasks)]
    stray = {work.task: stray_paths(context, work.task, work.changed) for work in found.work}
    return Verification(context, found, worst_first(findings), stray, only)
