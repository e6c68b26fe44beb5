"""The finish time that a fix leads to."""

from workgraph.analysis import Analysis
from workgraph.checks.size import enforce_limits
from workgraph.editing.applying import apply_edits
from workgraph.editing.changes import FIELDS, changed_plan, gather
from workgraph.edits import Fix, SetListEntry
from workgraph.errors import WorkgraphError
from workgraph.estimate import best_finish
from workgraph.relations import relate
from workgraph.rules import RULES
from workgraph.rules.rule import Context


def finish_of(analysis: Analysis) -> float | None:
    """The finish with enough agents, in the estimate's unit. None while the estimate is withheld."""
    return analysis.estimate.curve[-1].finish if analysis.estimate else None


def price(analysis: Analysis, fix: Fix) -> float | None:
    """What `finish_of` gives once the fix is applied, in the same scope. None too if it cannot be applied."""
    after = context_after(analysis, fix)
    return best_finish(after.relations) if after else None


def context_after(analysis: Analysis, fix: Fix) -> Context | None:
    """None unless the fixed plan would have an estimate."""
    plan = analysis.plan
    lists_only = all(isinstance(edit, SetListEntry) for edit in fix.edits)  # these mend no value, and spoil none
    try:
        changes = gather(plan, fix.edits)
        fixed = changed_plan(plan, changes)
        # Only the reader can say what it would make of bad values and of other keys, so those go by way of the text.
        if (
            any(f.severity == "error" and (f.may_hide_edge or not lists_only) for f in plan.findings)
            or (not lists_only and any(task.unreadable for task in fixed.tasks))
            or any(
                values.keys() - FIELDS[section].keys()
                for section, change in changes.items()
                for values in (*change.values.values(), *change.added)
            )
        ):
            fixed = apply_edits(plan, fix.edits)
        enforce_limits(fixed)
    except WorkgraphError:
        return None
    after = Context(relate(fixed, analysis.relations.scope == "all", analysis.relations), RULES.values())
    return None if after.withholds_estimate else after
