"""Calls, tokens and cost: in total and by agent."""

from collections.abc import Mapping, Sequence
from math import fsum

from workgraph.estimate.figures import Spend, UsageTotals
from workgraph.grouping import grouped
from workgraph.model import NOTHING, Task, Usage


def usage_of(tasks: Sequence[Task], proposed: Mapping[str, str] = NOTHING) -> UsageTotals | None:
    """None if no task gives a figure, or if one gives a figure that could not be read."""
    counted = [task for task in tasks if task.usage and task.usage != Usage()]
    if not counted or any("usage" in task.unreadable for task in tasks):
        return None
    by_agent = grouped((task.agent or proposed.get(task.id, ""), task) for task in counted)
    without = sum(not task.is_milestone for task in tasks) - sum(not task.is_milestone for task in counted)
    return UsageTotals(spend_of(counted), {agent: spend_of(own) for agent, own in by_agent.items()}, without)


def spend_of(tasks: Sequence[Task]) -> Spend:
    counted = [(task, task.usage) for task in tasks if task.usage]
    planned = _total([(usage, task.fan_out) for task, usage in counted])
    if any("maxAttempts" in task.unreadable for task, _ in counted):
        return Spend(planned, Usage())
    return Spend(planned, _total([(usage, task.fan_out * task.max_attempts) for task, usage in counted]))


def _total(usages: list[tuple[Usage, int]]) -> Usage:
    columns = ([each * times for usage, times in usages if (each := usage[at]) is not None] for at in range(3))
    # Rounding keeps 0.1 + 0.2 within a budget of 0.3.
    return Usage(*(float(f"{fsum(column):.15g}") if column else None for column in columns))
