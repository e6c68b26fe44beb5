"""The fixes of a finding and of a whole plan, and their form in the JSON report."""

from collections.abc import Sequence
from typing import Any

from workgraph.analysis import Analysis
from workgraph.edits import (
    MOST_EDITS,
    NOUNS,
    AddEntry,
    Edit,
    Fix,
    RemoveEntry,
    SetField,
    SetListEntry,
    entries_of,
    make_fix,
)
from workgraph.model import Finding, Plan
from workgraph.rules import RULES
from workgraph.rules.rule import Context


def fixes_for(context: Context, finding: Finding) -> list[Fix]:
    """The few ways to clear one of its findings."""
    return [
        make_fix(context.plan, label, edits)
        for label, edits in RULES[finding.rule].fixes(context, finding)
        if edits
        and _tasks_changed(edits) <= MOST_EDITS
        and not any(_extends_unread_list(context.plan, edit) for edit in edits)
    ]


def recommended(analysis: Analysis) -> Fix | None:
    """All the fixes that need no guess about intent, as one. None if there are none."""
    from workgraph.fixing.ordering import recommended_fix

    return recommended_fix(analysis)


def fix_data(fix: Fix) -> dict[str, Any]:
    """For the JSON report."""
    return {"label": fix.label, "edits": [_edit_data(edit, id) for edit, id in zip(fix.edits, fix.ids, strict=True)]}


def _edit_data(edit: Edit, id: str | None) -> dict[str, Any]:
    if isinstance(edit, AddEntry):
        return {"action": "create", NOUNS[edit.section]: dict(edit.values)}
    owner = {} if edit.section == "plan" else {NOUNS[edit.section]: id}
    if isinstance(edit, RemoveEntry):
        return {"action": "delete", **owner}
    if isinstance(edit, SetField):
        return {"action": "set", **owner, "field": edit.field, "value": edit.value}
    if edit.old is not None and edit.new is not None:
        return {"action": "replace", **owner, "field": edit.field, "value": edit.old, "with": edit.new}
    return {"action": "drop" if edit.old else "add", **owner, "field": edit.field, "value": edit.old or edit.new}


def _tasks_changed(edits: Sequence[Edit]) -> int:
    """Each entry of the plan's own lists counts as one too."""
    return len(
        {at if edit.section == "plan" else edit[:2] for at, edit in enumerate(edits) if not isinstance(edit, AddEntry)}
    )


def _extends_unread_list(plan: Plan, edit: Edit) -> bool:
    return isinstance(edit, SetListEntry) and edit.field in entries_of(plan, edit.section)[edit.index].unreadable
