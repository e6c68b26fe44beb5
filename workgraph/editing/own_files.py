"""Changes to the files that a plan's own tool reads, as far as that tool would honour them."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from types import ModuleType

from workgraph.editing.changes import Changes, changed_plan, paired
from workgraph.editing.lines import like_original
from workgraph.editing.native import edit_native, is_native, is_phased
from workgraph.editing.rewriting import rewrite_phases
from workgraph.editing.writers import Revision, TaskChange
from workgraph.errors import EditError, LimitError, ReadError
from workgraph.formats import read_source
from workgraph.formats.reader import uniform
from workgraph.formats.registry import FORMATS
from workgraph.formats.syntax.markdown import Fence, fences
from workgraph.model import Plan, Source, Task


def edit_own_files(plan: Plan, changes: Changes) -> Plan:
    """The plan, which has no side file, read again from its edited files."""
    if is_native(plan):
        return edit_native(plan, changes)
    texts = {name: uniform(text) for name, text in plan.source.files.items()}
    try:
        fence = _fence_around(plan, texts)
        written = _write_block(plan, texts, fence, changes) if fence else _write(plan, texts, changes)
        new = {name: text for name, text in written.items() if text != texts.get(name)}
        if not new:
            return plan
        files = {name: like_original(plan.source.files.get(name, ""), text) for name, text in new.items()}
        source = plan.source._replace(files={**plan.source.files, **files})
        edited = read_source(source)
    except LimitError:
        raise
    except ReadError as error:
        raise EditError(f"Nothing was changed, as the result could not be read. {error.cause}") from None
    known = sum(finding.severity == "error" for finding in plan.findings)
    if edited.format != plan.format or sum(finding.severity == "error" for finding in edited.findings) > known:
        cause = next((f" {finding.message}" for finding in edited.findings if finding.severity == "error"), "")
        raise EditError(f"Nothing was changed, as the result would not read back as asked.{cause}")
    return replace(edited, source=source._replace(files=edited.source.files), side_file=plan.side_file)


def tool_commands(before: Plan, after: Plan) -> list[str]:
    """Where a tool's files are only an export of its database, the commands that make the changes there."""
    commands = getattr(_writer(before), "commands", None)
    return list(commands(before.without_side or before, after.without_side or after)) if commands else []


def is_export(plan: Plan) -> bool:
    """Whether the tool would overwrite the plan's own files, so that saving them is of no use."""
    return hasattr(_writer(plan), "commands")


def unwritable_waits(plan: Plan, tasks: Sequence[Task]) -> Sequence[int]:
    """For each of these tasks, the mask of those among them that the plan's own tool cannot make it wait for."""
    find = getattr(_writer(plan), "unwritable_waits", None)
    return find(tasks) if find else [0] * len(tasks)


def _writer(plan: Plan) -> ModuleType | None:
    name = next((format.writer for format in FORMATS if format.name == plan.format and format.writer), None)
    return import_module(f"workgraph.editing.writers.{name}") if name else None


def _write(plan: Plan, texts: Mapping[str, str], changes: Changes) -> Mapping[str, str]:
    writer, change = _writer(plan), changes["tasks"]
    if change and is_phased(plan):
        return {name: rewrite_phases(text, plan, change) for name, text in texts.items()}
    if not (writer and change):
        return {}
    pairs = list(paired(plan, changed_plan(plan, changes), change))
    changed = [TaskChange(old, new) for old, new, _ in pairs if old]
    added = [new for old, new, _ in pairs if not old]
    revision = Revision(plan, texts, changed, added, [plan.tasks[index] for index in sorted(change.removed)])
    written: Mapping[str, str] = writer.write(revision)
    return written


def _fence_around(plan: Plan, texts: Mapping[str, str]) -> Fence | None:
    """The fenced block that is the plan, if it stands in a Markdown file."""
    file, line = plan.tasks[0].location if plan.tasks else plan.location
    text = texts.get(file, "")
    if "```" not in text and "~~~" not in text:
        return None
    above = [fence for fence in fences(text) if fence.line < (line or 0)]
    is_inside = above and (line or 0) <= above[-1].line + 1 + text.count("\n", above[-1].start, above[-1].end - 1)
    return above[-1] if is_inside else None


def _write_block(plan: Plan, texts: Mapping[str, str], fence: Fence, changes: Changes) -> Mapping[str, str]:
    name = (plan.tasks[0] if plan.tasks else plan).location.file
    text, margin = texts[name], " " * fence.indent
    block = "".join(line.removeprefix(margin) for line in text[fence.start : fence.end].splitlines(keepends=True))
    inner = read_source(Source({name: block}))
    if [task.id for task in inner.tasks] != [task.id for task in plan.tasks]:
        return {}
    edited = edit_own_files(inner, changes).source.files[name]
    return {name: text[: fence.start] + textwrap.indent(edited, margin) + text[fence.end :]} if edited != block else {}
