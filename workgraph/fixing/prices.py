"""The finish time that a fix leads to."""

from workgraph.analysis import Analysis, structural_findings, withholds_estimate
from workgraph.checks.size import enforce_limits
from workgraph.editing.applying import apply_edits
from workgraph.editing.changes import FIELDS, changed_plan, gather
from workgraph.edits import Fix, SetListEntry
from workgraph.estimate import best_finish
from workgraph.limits import ReadError
from workgraph.relations import Relations, relate


def finish_of(analysis: Analysis) -> float | None:
    """The finish with enough agents, in the estimate's unit. None while the estimate is withheld."""
    return analysis.estimate.curve[-1].finish if analysis.estimate else None


def price(analysis: Analysis, fix: Fix) -> float | None:
    """What `finish_of` gives once the fix is applied, in the same scope. None too if it cannot be applied."""
    relations = relations_after(analysis, fix)
    return best_finish(relations) if relations else None


def relations_after(analysis: Analysis, fix: Fix) -> Relations | None:
    """None unless the fixed plan would have an estimate."""
    plan = analysis.plan
    lists_only = all(isinstance(edit, SetListEntry) for edit in fix.edits)  # these mend no value, and spoil none
    try:
        changes = gather(plan, fix.edits)
        fixed = changed_plan(plan, changes)
        # Only the reader can say what it would make of bad values and of other keys, so those go by way of the text.
        if (
            any(f.severity == "error" and not (f.field and lists_only) for f in plan.findings)
            or (not lists_only and any(task.unreadable for task in fixed.tasks))
            or any(
                values.keys() - FIELDS[section].keys()
                for section, change in changes.items()
                for values in (*change.values.values(), *change.added)
            )
        ):
            fixed = apply_edits(plan, fix.edits)
        enforce_limits(fixed)
    except ReadError:
        return None
    relations = relate(fixed, analysis.relations.scope == "all", analysis.relations)
    return None if withholds_estimate(list(structural_findings(relations))) else relations
