"""What is shared of a plan's files: of a Markdown document, only the table or the block that is the plan."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from workgraph.editing.applying import is_native
from workgraph.errors import ReadError
from workgraph.formats import read_source
from workgraph.formats.reader import File, uniform
from workgraph.formats.tables import markdown
from workgraph.model import Plan, Source


def excerpt(plan: Plan) -> Source | None:
    """The plan without the text around it, on the same lines. None if its files have to be shared in full."""
    if is_native(plan) or len(plan.source.files) != 1:
        return None
    [(name, text)] = plan.source.files.items()
    file = File(name, uniform(text))
    task_lines = {task.location.line or 0 for task in plan.tasks}
    tables = [_tables(file, task_lines)] if plan.format == "markdown" else []
    for part in (*tables, *_blocks(file, task_lines)):
        source = Source({name: part})
        with suppress(ReadError):
            if read_source(source) == plan:
                return source
    return None


def _tables(file: File, task_lines: set[int]) -> str:
    kept: list[str] = []
    for is_table, run in groupby(file.text.split("\n"), lambda line: "|" in line):
        lines = list(run)
        header = len(lines)
        if is_table and not task_lines.isdisjoint(range(len(kept) + 1, len(kept) + len(lines) + 1)):
            header = next((at for at, below in enumerate(lines[1:]) if not below.strip(" \t>|:-")), 0)
        kept += [""] * header + lines[header:]
    return "\n".join(kept).rstrip("\n") + "\n"


def _blocks(file: File, task_lines: set[int]) -> Iterator[str]:
    for block in markdown.blocks(file):
        if 0 <= min(task_lines, default=0) - block.first_line <= block.text.count("\n"):
            fence = max(re.findall("`+", block.text), key=len, default="") + "```"
            yield "\n" * (block.first_line - 2) + "\n".join([fence, block.text.removesuffix("\n"), fence, ""])
