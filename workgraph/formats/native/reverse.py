"""Fields such as `blocks`, which list the tasks that wait for this one."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from workgraph.fields import plain_key
from workgraph.formats.reader import import_note
from workgraph.formats.shared.values import READERS, BadValue
from workgraph.lazy import regex
from workgraph.model import Finding, Plan, Task
from workgraph.rules.reading import INVALID_FIELD
from workgraph.wording import names, quote

_REVERSE_KEY = regex(
    r"(?:blocks|blocking|unblocks|successors?|depend[ae]nts|before|(?:needed|required)by|nachfolger|successeurs"
    r"|sucesoras|outwardissuelink\(blocks\))(?:\(dependencies\))?\d*"
)


def is_reverse(key: str) -> bool:
    return bool(_REVERSE_KEY.fullmatch(plain_key(str(key))))


def entries_in(value: Any) -> tuple[str, ...]:
    """A field of the user's own as a list of text, or none if it is something else."""
    try:
        return () if value is None else READERS["words"](value) or ()
    except BadValue:
        return ()


def with_reverse_edges(plan: Plan) -> Plan:
    keys = list(filter(is_reverse, dict.fromkeys(key for task in plan.tasks for key in task.own_fields or ())))
    if not keys:
        return plan
    tasks = list(plan.tasks)
    findings = [finding for key in keys for finding in _reverse(key, tasks)]
    return replace(plan, tasks=tuple(tasks), findings=(*plan.findings, *findings))


def _reverse(key: str, tasks: list[Task]) -> list[Finding]:
    """Moves `a: {blocks: [b]}` into b's dependsOn, in place."""
    ids = {task.id for task in tasks}
    named = {at: entries_in(own[key]) for at, task in enumerate(tasks) if key in (own := task.own_fields or {})}
    if all(map(ids.isdisjoint, named.values())):
        return []
    waits_for: dict[str, list[str]] = defaultdict(list)
    findings = []
    for position, entries in named.items():
        task = tasks[position]
        for entry in entries:
            waits_for[entry].append(task.id)
        if unknown := [entry for entry in entries if entry not in ids]:
            message = f"Task {quote(task.id)}: {quote(key)} names {names(unknown)}, but no task has such an id."
            findings.append(INVALID_FIELD.finding(message, (task.id,), task.location, may_hide_edge=True))
        else:
            kept = {name: value for name, value in (task.own_fields or {}).items() if name != key}
            tasks[position] = replace(task, own_fields=kept or None)
    for position, task in enumerate(tasks):
        if task.id in waits_for:
            awaited = tuple(dict.fromkeys([*task.depends_on, *waits_for.pop(task.id)]))
            tasks[position] = replace(task, depends_on=awaited)
    message = f"{quote(key)} was read in reverse: each task that it names depends on the task that names it."
    return [*findings, import_note(message, tasks[min(named)].location)]
