"""Seeded plans of any size in workgraph's own formats and as tables, for timing the readers."""

import csv
import io
import json
import random
from collections.abc import Callable
from typing import Any

import openpyxl
import yaml

HEADER = ["ID", "Title", "Depends on", "Files", "Duration", "Check"]


def _tasks(size: int) -> list[dict[str, Any]]:
    chance = random.Random(size)
    return [
        {
            "id": f"t{number}",
            "title": f"Build part {number}",
            "dependsOn": [f"t{other}" for other in chance.sample(range(number), min(number, 3))],
            "writeSet": [f"src/part{number}/main.py", f"tests/test_part{number}.py"],
            "duration": f"{chance.randrange(5, 120, 5)}m",
            "check": f"pytest tests/test_part{number}.py",
        }
        for number in range(size)
    ]


def _rows(size: int) -> list[list[str]]:
    cells = (
        [value if isinstance(value, str) else ", ".join(value) for value in task.values()] for task in _tasks(size)
    )
    return [HEADER, *cells]


def _json(size: int) -> dict[str, bytes]:
    return {"plan.json": json.dumps({"tasks": _tasks(size)}, indent=2).encode()}


def _yaml(size: int) -> dict[str, bytes]:
    return {"plan.yaml": yaml.dump({"tasks": _tasks(size)}, Dumper=yaml.CSafeDumper, sort_keys=False).encode()}


def _csv(size: int) -> dict[str, bytes]:
    text = io.StringIO()
    csv.writer(text).writerows(_rows(size))
    return {"plan.csv": text.getvalue().encode()}


def _xlsx(size: int) -> dict[str, bytes]:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Tasks")
    for row in _rows(size):
        sheet.append(row)
    data = io.BytesIO()
    book.save(data)
    return {"plan.xlsx": data.getvalue()}


def _markdown(size: int) -> dict[str, bytes]:
    header, *rows = _rows(size)
    rows = [[f"**{id}**", *middle, f"`{check}`"] for id, *middle, check in rows]
    lines = [f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]]
    return {"answer.md": "\n".join(["Here is the plan.", "", *lines, ""]).encode()}


GENERATORS: dict[str, Callable[[int], dict[str, bytes]]] = {
    "json": _json,
    "yaml": _yaml,
    "csv": _csv,
    "xlsx": _xlsx,
    "markdown": _markdown,
}
