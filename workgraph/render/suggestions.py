"""Suggestions for a terminal, for programs, and as changes that `update` takes."""

from collections.abc import Iterator
from typing import Any

from workgraph.formats.native.writing import quoted
from workgraph.model import Plan
from workgraph.render.text import printable
from workgraph.suggesting.suggestions import Suggestions, declared


def to_data(suggestions: Suggestions) -> dict[str, Any]:
    return {
        "tasks": [
            {"id": id, **{field: [each._asdict() for each in values] for field, values in fields.items()}}
            for id, fields in suggestions.items()
        ]
    }


def to_text(suggestions: Suggestions) -> str:
    lines = []
    for id, fields in suggestions.items():
        rows = [
            f"  {field:<9} {each.value}{' (likely)' * each.likely}: {each.why}"
            for field, values in fields.items()
            for each in values
        ]
        lines += [id, *rows] if rows else []
    return "".join(printable(line) + "\n" for line in lines)


def to_yaml(plan: Plan, suggestions: Suggestions) -> str:
    """Only the likely ones are live. The others stand in comments, to be taken by deleting a `#`."""
    return "".join(printable(line) + "\n" for line in _yaml_lines(plan, suggestions)) or "[]\n"


def _yaml_lines(plan: Plan, suggestions: Suggestions) -> Iterator[str]:
    tasks = {task.id: task for task in plan.tasks}
    for id, fields in suggestions.items():
        if any(fields.values()):
            yield f"- id: {quoted(id)}"
        for field, values in fields.items():
            if values:
                off = "" if any(each.likely for each in values) else "# "
                yield f"  {off}{field}:"
                yield from (f"  {off}  - {quoted(entry)}" for entry in declared(tasks[id], field))
                yield from (f"  {'' if each.likely else '# '}  - {quoted(each.value)}  # {each.why}" for each in values)
