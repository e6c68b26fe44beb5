"""Does running the plan in parallel buy anything? The method is in docs/estimate.md."""

from workgraph.estimate.figures import Estimate, Schedule
from workgraph.estimate.summary import best_finish, best_starts, estimate, risk_for, schedule_for

__all__ = ["Estimate", "Schedule", "best_finish", "best_starts", "estimate", "risk_for", "schedule_for"]
