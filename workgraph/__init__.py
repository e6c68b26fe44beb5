"""Review a task graph before you hand it to several AI agents."""

from workgraph.analysis import Analysis
from workgraph.api import InvalidPlanError, analyze, validate
from workgraph.errors import ReadError
from workgraph.formats import load
from workgraph.model import Agent, Finding, Plan, Task

__all__ = [
    "Agent",
    "Analysis",
    "Finding",
    "InvalidPlanError",
    "Plan",
    "ReadError",
    "Task",
    "analyze",
    "load",
    "validate",
]
