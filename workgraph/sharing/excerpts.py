"""What is shared of a plan's files: the plan, and not the text, the other plans or the folders around it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby

from workgraph.errors import ReadError
from workgraph.formats import read_source
from workgraph.formats.reader import uniform
from workgraph.model import Plan, Source


def shareable(plan: Plan) -> Source:
    """The least that reads back as this plan, with each task on its line. Raises ReadError if nothing does."""
    choice, format = plan.source.choice, plan.source.format
    cut = read_source(plan.source, cut=True)
    for files in _cuts(cut):
        # With its folder or its neighbours gone, a file may no longer show which tool wrote it.
        for source in (Source(files, None, format), Source(files, choice, format), Source(files, None, plan.format)):
            with suppress(ReadError):
                if (again := read_source(source)) == plan and _faults(again) == _faults(cut):
                    return source
    raise ReadError("This plan cannot be shared, since it would not read back the same. Share it as YAML instead.")


def _faults(plan: Plan) -> set[tuple[str, tuple[str, ...]]]:
    """The text around a plan may be why it gets a warning, which its reviewers must see too.

    One that touches no task only says that the file holds another plan, and that plan is not to be shared.
    """
    own = (each for each in plan.findings if each.location.file in plan.source.files and each.severity != "info")
    return {(each.rule, each.tasks) for each in own if each.tasks or each.may_hide_edge or each.severity == "error"}


def _cuts(plan: Plan) -> Iterator[Mapping[str, str]]:
    """The files with less and less taken out."""
    files = plan.source.files
    if plan.format == "markdown":
        name = plan.location.file or next(iter(files))
        lines = {line for task in plan.tasks for line in (task.lines or {}).values()}  # in joined tables too
        yield {**files, name: _tables(uniform(files[name]), lines)}
    yield files


def _tables(text: str, task_lines: set[int]) -> str:
    """The text with empty lines for all but the tables that hold tasks."""
    kept: list[str] = []
    for is_table, run in groupby(text.split("\n"), lambda line: "|" in line):
        lines = list(run)
        header = len(lines)
        if is_table and not task_lines.isdisjoint(range(len(kept) + 1, len(kept) + len(lines) + 1)):
            header = next((at for at, below in enumerate(lines[1:]) if not below.strip(" \t>|:-")), 0)
        kept += [""] * header + lines[header:]
    return "\n".join(kept).rstrip("\n") + "\n"
