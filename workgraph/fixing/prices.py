"""The finish time that a fix leads to."""

from typing import NamedTuple

from workgraph.analysis import Analysis
from workgraph.checks.size import enforce_limits
from workgraph.editing.applying import apply_edits
from workgraph.editing.changes import FIELDS, changed_plan, gather
from workgraph.edits import Fix, SetListEntry
from workgraph.errors import WorkgraphError
from workgraph.estimate.figures import Unit
from workgraph.estimate.scheduling.curve import Scheduler
from workgraph.rules import RULES
from workgraph.rules.rule import Context
from workgraph.wording import count, length


class Outcome(NamedTuple):
    """The figures that the banner shows."""

    finish: float
    useful_agents: int
    unit: Unit


def outcome_of(analysis: Analysis) -> Outcome | None:
    """None while the estimate is withheld."""
    estimate = analysis.estimate
    return Outcome(estimate.finish, estimate.useful_agents, estimate.unit) if estimate else None


def price(analysis: Analysis, fix: Fix) -> Outcome | None:
    """What `outcome_of` gives once the fix is applied, in the same scope. None too if it cannot be applied."""
    after = context_after(analysis, fix)
    return outcome_in(Scheduler(after.relations)) if after else None


def outcome_in(scheduler: Scheduler) -> Outcome:
    """Skips the rest of the estimate."""
    return Outcome(scheduler.timing.time(scheduler.finish), scheduler.useful_agents, scheduler.timing.unit)


def price_in_words(before: Outcome | None, after: Outcome | None) -> str:
    """`finish 2 h (+15 min)`, or `finish 1 h (−45 min), with 3 agents instead of 2`."""
    if after is None:
        return "no estimate yet"
    finish = f"finish {length(after.finish, after.unit)}"
    if before is None or before.unit != after.unit:
        return f"{finish}, with {count(after.useful_agents, 'agent')}"
    change = after.finish - before.finish
    finish += f" ({'+' if change > 0 else '−'}{length(abs(change), after.unit)})" if change else " (same)"
    more = after.useful_agents > before.useful_agents
    return finish + (f", with {after.useful_agents:,} agents instead of {before.useful_agents:,}" if more else "")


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
    after = Context(analysis.relations.after_edit(fixed), RULES.values())
    return None if after.withholds_estimate else after
