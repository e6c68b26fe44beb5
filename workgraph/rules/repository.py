"""Rules that hold the plan to the files of a repository. Without one they find nothing."""

import re
from collections.abc import Iterator

from workgraph.edits import SetListEntry
from workgraph.graph import members
from workgraph.model import Finding, Task
from workgraph.rules.rule import Context, Offers, Rule
from workgraph.wording import count, quote, short_name


def _use_near_path(context: Context, finding: Finding) -> Offers:
    for index in context.lookup.unique(finding.tasks) if finding.suggestion else ():
        task = context.plan.tasks[index]
        lists = {"inputs": task.inputs, "writeSet": task.write_set, "outputs": task.outputs}
        fields = [field for field, entries in lists.items() if finding.value in (entries or ())]
        edits = [SetListEntry("tasks", index, field, finding.value, finding.suggestion) for field in fields]
        yield f"Use {short_name(finding.suggestion or '')}", edits


@Rule("missing-path", "warning", "A path that the plan counts on does not exist.", fixes=_use_near_path)
def missing_path(context: Context) -> Iterator[Finding]:
    if not context.facts:
        return
    relations = context.relations
    for node, inputs in context.evidence.missing_inputs.items():
        task = relations.tasks[node]
        for entry, near, _ in inputs:
            fault = f"reads {entry}, which does not exist, and which no earlier task declares"
            yield _missing_path(task, "inputs", entry, entry, near, fault)
    for task, written in zip(relations.tasks, relations.writes.by_node, strict=True):
        if task.write_set_guessed:
            continue
        paths = {pattern.text: entry for pattern, entry in written.items() if pattern.kind == "file"}
        for path, entry in paths.items():
            if (near := context.facts.ask("slip", path)) and near not in paths:  # with both, it is a rename
                yield _missing_path(task, "writeSet", entry, path, near, f"writes {path}, which would be a new file")


def _missing_path(task: Task, field: str, entry: str, path: str, near: str, fault: str) -> Finding:
    advice = f"Did you mean {near}?" if near else "Correct it, or add it to the outputs of the task that makes it."
    message, place = f"{quote(task.id)} {fault}. {advice}", task.place_of(field)
    return missing_path.finding(message, (task.id,), place, path, field=field, value=entry, suggestion=near or None)


@Rule("missing-script", "warning", "A check calls a script that does not exist.")
def missing_script(context: Context) -> Iterator[Finding]:
    for node, scripts in context.evidence.missing_scripts.items():
        task = context.relations.tasks[node]
        for name, near, file in scripts:
            what = f"{quote(name)}, which {file} does not define" if file else f"{name}, which does not exist"
            advice = f"Correct it, or add {file or name} to the write set of the task that adds it."
            message = f"The check of {quote(task.id)} calls {what}. {f'Did you mean {near}?' if near else advice}"
            yield missing_script.finding(message, (task.id,), task.place_of("check"), file or name, value=name)


@Rule("busy-file", "info", "Much recent work changed a file that undeclared tasks may meet in.")
def busy_file(context: Context) -> Iterator[Finding]:
    relations = context.relations
    silent = relations.undeclared if context.facts else 0
    together = [node for node in members(silent) if relations.together(node, silent)]
    if not together:
        return
    if context.facts.ask("shallow"):
        message = "This clone is shallow, so busy files may be missed. `git fetch --unshallow` gets the rest."
        yield busy_file.finding(message, (), context.plan.location)
    for path, changes, commits in re.findall(r"(?:^|\0)([^\0]+) (\d+) (\d+)(?=\0|$)", context.facts.ask("busy")):
        if not relations.writes.is_merged(path):
            message = (
                f"{changes} of the last {commits} commits changed {path}, and {count(len(together), 'task')} with "
                "undeclared files may run side by side. Declare which of them will change it."
            )
            yield busy_file.finding(message, (), context.plan.location, path)
