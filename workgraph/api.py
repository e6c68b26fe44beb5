"""The Python interface, which `workgraph` itself exports."""

from collections.abc import Mapping, Sequence
from typing import Any

from workgraph import analysis
from workgraph.analysis import Analysis
from workgraph.formats.native.records import build_plan
from workgraph.model import Finding, Plan
from workgraph.render.text import finding_line

PlanLike = Plan | Sequence[Mapping[str, Any]] | Mapping[str, Any]


class InvalidPlanError(ValueError):
    """`errors` holds every error of the plan."""

    def __init__(self, errors: Sequence[Finding]) -> None:
        super().__init__(errors)
        self.errors = tuple(errors)

    def __str__(self) -> str:
        return "\n".join(map(finding_line, self.errors))


def analyze(plan: PlanLike, *, agents: int | None = None, whole: bool = False) -> Analysis:
    """Analyses a plan, a list of task dicts, or a plan's mapping.

    `agents` is the number of agents to schedule, by default the useful number. `whole` includes completed tasks.
    """
    if not isinstance(plan, Plan | Mapping | list | tuple):
        raise TypeError(f"Expected a plan or a list of tasks, not {type(plan).__name__}. To read a file, use load().")
    if agents is not None and agents < 1:
        raise ValueError("agents must be 1 or more.")
    return analysis.analyze(plan if isinstance(plan, Plan) else build_plan(plan), agents=agents, whole=whole)


def validate(plan: PlanLike, *, whole: bool = False) -> None:
    """Raises InvalidPlanError if the plan has errors."""
    if errors := analyze(plan, whole=whole).errors:
        raise InvalidPlanError(errors)
