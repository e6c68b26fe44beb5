"""The Python interface, which `workgraph` itself exports.

Each function imports what only it needs, so that a plain check starts fast.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workgraph import analysis
from workgraph.analysis import Analysis
from workgraph.errors import StaleError
from workgraph.formats.native.records import build_plan
from workgraph.model import NOTHING, Finding, Plan
from workgraph.render.text import finding_line
from workgraph.repository.facts import Facts

if TYPE_CHECKING:
    from workgraph.editing.updates import Changes
    from workgraph.render.briefs import Handout
    from workgraph.repository.files import Repository
    from workgraph.suggesting.suggestions import Suggestions
    from workgraph.verification import Verification

    Repo = str | Path | Repository | None

_MOST_SAVES = 50  # tries, while other writers keep getting there first

PlanLike = Plan | Sequence[Mapping[str, Any]] | Mapping[str, Any]


class InvalidPlanError(ValueError):
    """`errors` holds every error of the plan."""

    def __init__(self, errors: Sequence[Finding]) -> None:
        super().__init__(errors)
        self.errors = tuple(errors)

    def __str__(self) -> str:
        return "\n".join(map(finding_line, self.errors))


def _plan(plan: PlanLike) -> Plan:
    if not isinstance(plan, Plan | Mapping | list | tuple):
        raise TypeError(f"Expected a plan or a list of tasks, not {type(plan).__name__}. To read a file, use load().")
    return plan if isinstance(plan, Plan) else build_plan(plan)


def analyze(
    plan: PlanLike,
    *,
    agents: int | None = None,
    whole: bool = False,
    repo: "Repo" = None,
    before: Analysis | None = None,
) -> Analysis:
    """Analyses a plan, a list of task dicts, or a plan's mapping.

    `agents` is the number of agents to schedule, by default the useful number. `whole` includes completed tasks.
    `repo` is a git repository to hold the plan to. `before`, of another version of the plan, only saves time.
    """
    if agents is not None and agents < 1:
        raise ValueError("agents must be 1 or more.")
    plan = _plan(plan)
    return analysis.analyze(plan, agents=agents, whole=whole, facts=facts_in(repo, plan), before=before)


def _opened(repo: "str | Path | Repository") -> "Repository":
    from workgraph.repository.files import Repository

    return repo if isinstance(repo, Repository) else Repository(repo)


def facts_in(repo: "Repo", plan: Plan) -> Facts:
    if not repo:
        return Facts()
    from workgraph.repository.lookups import facts_of

    return facts_of(plan, _opened(repo))


def validate(plan: PlanLike, *, whole: bool = False) -> None:
    """Raises InvalidPlanError if the plan has errors."""
    if errors := analyze(plan, whole=whole).errors:
        raise InvalidPlanError(errors)


def verify(
    plan: PlanLike,
    repo: str | Path = ".",
    *,
    base: str | None = None,
    branches: Mapping[str, str] = NOTHING,
    only: bool = False,
    within: Path | None = None,
) -> "Verification":
    """Holds the work in a repository to the plan. Raises ReadError.

    `branches` names the branch of some tasks, and with `only` the findings are about just those. No
    folder outside `within` is read, so of a worktree there only its commits count.
    """
    from workgraph import verification

    return verification.verify(_plan(plan), repo, base, branches, branches if only else (), within)


def report(analysis: "Analysis | Verification") -> dict[str, Any]:
    """The JSON report of `check` or of `verify`, as plain data."""
    if not isinstance(analysis, Analysis):
        from workgraph.render.verification import to_data

        return dict(json.loads(json.dumps(to_data(analysis))))
    from workgraph.render.json_report import to_json

    data: dict[str, Any] = json.loads(to_json(analysis))
    return data


def suggest(analysis: Analysis, *, repo: "Repo" = None) -> "Suggestions":
    """Values for the missing fields, by task id and then by field, the best first.

    `repo` is a git repository to draw them from. It also shows the files that a declared write set may have forgotten.
    """
    from workgraph.suggesting import suggestions
    from workgraph.suggesting.from_repository import from_repository

    return suggestions.suggest(analysis, from_repository(analysis, _opened(repo)) if repo else NOTHING)


def prompts(analysis: Analysis, *, repo: "Repo" = None) -> list[str]:
    """What to ask the planning agent for the missing fields, in parts that each fit an answer."""
    from workgraph.suggesting import prompts

    return prompts.prompts(analysis, suggest(analysis, repo=repo))


def update(plan: PlanLike, changes: "Changes") -> Plan:
    """The plan with those fields set, in its own format. Nothing is saved. Raises ReadError or EditError."""
    from workgraph.editing.applying import apply_edits
    from workgraph.editing.updates import updates_of

    plan = _plan(plan)
    return apply_edits(plan, [edit for update in updates_of(plan, changes) for edit in update.edits])


def fix(plan: PlanLike | Analysis) -> Plan:
    """The plan with the fixes that need no guess about intent. Nothing is saved. Raises EditError."""
    from workgraph.editing.applying import apply_edits
    from workgraph.fixing.fixes import recommended

    found = plan if isinstance(plan, Analysis) else analyze(plan)
    fixes = recommended(found)
    return apply_edits(found.plan, fixes.edits) if fixes else found.plan


def diff(before: Plan, after: Plan) -> str:
    """A unified diff of the files that `save` would write."""
    from workgraph.comparing.sources import source_diff
    from workgraph.editing.saving import files_to_save
    from workgraph.model import Source

    source, changed = before.source, files_to_save(before, after)
    old = {source.path_of(name): source.files[name] for name in changed if name in source.files}
    return source_diff(Source(old), Source({source.path_of(name): text for name, text in changed.items()}))


def tool_commands(before: Plan, after: Plan) -> list[str]:
    """For a tool whose truth is a database, the commands that make the changes that `save` cannot."""
    from workgraph.editing import own_files

    return own_files.tool_commands(before, after)


def save(before: Plan, after: Plan) -> list[str]:
    """Writes `after` over the files that `before` was loaded from, and gives the paths written. Raises EditError."""
    from workgraph.editing import saving

    return saving.save(before, after)


def change_files(read: Callable[[], Plan], change: Callable[[Plan], Plan]) -> tuple[Plan, Plan]:
    """Reads, changes and saves, and starts again if another writer came between. Gives the plan before and after."""
    for tries_left in reversed(range(_MOST_SAVES)):
        try:
            before = read()
            save(before, after := change(before))
            break
        except StaleError:
            if not tries_left:
                raise
    return before, after


def next_tasks(analysis: Analysis, agents: int | None = None, task: str | None = None, path: str = "PLAN") -> "Handout":
    """The tasks to hand out now, each with its brief, and why the rest must wait."""
    from workgraph.render.briefs import hand_out

    return hand_out(analysis, agents, task, path)
