"""An update of 100 tasks in a plan of 1,000, in each other tool's format."""

from typing import Any

import workgraph
from benchmarks.timing import Rows, fastest
from benchmarks.tool_plans import GENERATORS
from workgraph.formats import read_source
from workgraph.model import Source, Task


def run(quick: bool) -> Rows:
    rows = []
    for name, generate in GENERATORS.items():
        plan = read_source(Source(generate(1000)))
        first, *others = (task for task in plan.tasks if not task.is_milestone)
        changes = [_change(task, first, name) for task in others[5::7][:100]]
        rows.append((name, f"{fastest(workgraph.update, plan, changes, times=1 if quick else 3):.2f} s"))
    return rows


def _change(task: Task, first: Task, format: str) -> dict[str, Any]:
    """One field for the side file, and a file and a dependency where the format can take them."""
    change: dict[str, Any] = {"id": task.id, "failureRate": 0.1}
    if format not in ("github", "crewai"):
        change["dependsOn"] = list(dict.fromkeys([*task.depends_on, first.id]))
        change["writeSet"] = [*(task.write_set or ()), f"docs/{task.id}.md"]
    return change
