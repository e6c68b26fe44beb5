"""Review a task graph before you hand it to several AI agents."""

from workgraph.analysis import Analysis
from workgraph.api import (
    InvalidPlanError,
    analyze,
    diff,
    fix,
    next_tasks,
    prompts,
    report,
    save,
    suggest,
    tool_commands,
    update,
    validate,
    verify,
)
from workgraph.errors import EditError, ReadError
from workgraph.formats import load
from workgraph.model import Agent, Finding, Plan, Task

__all__ = [
    "Agent",
    "Analysis",
    "EditError",
    "Finding",
    "InvalidPlanError",
    "Plan",
    "ReadError",
    "Task",
    "analyze",
    "diff",
    "fix",
    "load",
    "next_tasks",
    "prompts",
    "report",
    "save",
    "suggest",
    "tool_commands",
    "update",
    "validate",
    "verify",
]
