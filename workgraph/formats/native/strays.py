"""Fields of the user's own that hold edges, files or tasks after all. None of them is passed over in silence."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from workgraph import limits
from workgraph.fields import plain_key
from workgraph.formats.reader import import_note
from workgraph.formats.shared.values import READERS, BadValue
from workgraph.model import Finding, Plan, Task
from workgraph.paths import looks_like_path
from workgraph.rules.reading import INVALID_FIELD
from workgraph.wording import names, quote

_REVERSE_KEY = re.compile(
    r"(?:blocks|blocking|unblocks|successors|depend[ae]nts|before|outwardissuelink\(blocks\))(?:\(dependencies\))?\d*"
)
_EDGE_KEY = re.compile("depend|deps|block|prereq|preced|pred$|predec|wait|after|before|stream|requir|follow|next|prev")
_EDGE_LIST_KEY = re.compile("depend|deps|edges|links|connections|graph")
_FILE_KEY = re.compile("(?<!pro)file|path|writ|touch|modif|chang|creat|edit|scope")


def is_reverse(key: str) -> bool:
    """Whether a field of this name would list the tasks that wait for this one."""
    return bool(_REVERSE_KEY.fullmatch(plain_key(str(key))))


def settle_strays(plan: Plan) -> Plan:
    holders: dict[str, list[int]] = defaultdict(list)
    for position, task in enumerate(plan.tasks):
        for key in task.own_fields or ():
            holders[key].append(position)
    if not holders and not plan.own_fields:
        return plan
    ids = {task.id for task in plan.tasks}
    tasks, findings = list(plan.tasks), list(plan.findings)
    for key, value in (plan.own_fields or {}).items():
        if _EDGE_LIST_KEY.search(plain_key(str(key))) and not ids.isdisjoint(_words_within(value)):
            message = f"{quote(str(key))} names tasks, but is not read. Put each edge in its task's dependsOn."
            findings.append(INVALID_FIELD.finding(message, (), plan.location, may_hide_edge=True))
    for key, positions in holders.items():
        if is_reverse(key) and any(ids.intersection(_entries(tasks[at], key)) for at in positions):
            findings += _reverse_edges(key, positions, tasks)
        elif finding := _doubt(key, [tasks[at] for at in positions], ids):
            findings.append(finding)
    return replace(plan, tasks=tuple(tasks), findings=tuple(findings))


def _own(task: Task, key: str) -> Any:
    return (task.own_fields or {})[key]


def _entries(task: Task, key: str) -> tuple[str, ...]:
    try:
        return READERS["words"](_own(task, key)) or ()
    except BadValue:
        return ()


def _words_within(value: Any) -> set[str]:
    words: set[str] = set()
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, Mapping):
            pending += [*value, *value.values()]
        elif isinstance(value, list | tuple):
            pending += value
        elif isinstance(value, str | int):
            words.update([str(value)], re.split(r"-+>|[\s,;→]", str(value), maxsplit=limits.WORKERS.most))
    return words


def _reverse_edges(key: str, positions: list[int], tasks: list[Task]) -> list[Finding]:
    """Moves `a: {blocks: [b]}` into b's dependsOn, in place."""
    ids = {task.id for task in tasks}
    waits_for: dict[str, list[str]] = defaultdict(list)
    findings = []
    for position in positions:
        task = tasks[position]
        entries = _entries(task, key)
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
            tasks[position] = replace(
                task, depends_on=tuple(dict.fromkeys([*task.depends_on, *waits_for.pop(task.id)]))
            )
    message = f"{quote(key)} was read in reverse: each task that it names depends on the task that names it."
    return [*findings, import_note(message, tasks[positions[0]].location)]


def _doubt(key: str, holders: list[Task], ids: set[str]) -> Finding | None:
    """One finding for all the tasks that have this field, if it seems to matter."""
    plain, name = plain_key(str(key)), quote(str(key))
    if _EDGE_KEY.search(plain):
        for task in holders:
            if (_words_within(_own(task, key)) & ids) - {task.id, *task.depends_on}:
                message = f"{name} names tasks, but is not read. Call it dependsOn if they must finish first."
                return INVALID_FIELD.finding(message, (task.id,), task.location, may_hide_edge=True)
    if _FILE_KEY.search(plain):
        for task in holders:
            if any(looks_like_path(entry) and entry not in (task.write_set or ()) for entry in _entries(task, key)):
                message = f"{name} holds paths, but is not read. Put those that a task changes in its writeSet."
                return import_note(message, task.location, task.id)
    if plain == "resource":  # in a project manager's table it is a person, so it cannot simply be an alias
        message = f"{name} is not read. Call it resources if tasks take turns on it, or agent if it does the work."
        return import_note(message, holders[0].location, holders[0].id)
    first = next((task for task in holders if _own(task, key)), holders[0])
    value = _own(first, key)
    if isinstance(value, list) and any(isinstance(entry, Mapping) and "id" in entry for entry in value):
        message = f"The entries under {name} were left out. List them among the tasks to have them checked."
        return import_note(message, first.location, first.id)
    if _names_only_other_tasks(key, holders, ids):
        message = f"{name} names tasks, but is not read. Call it dependsOn if they must finish first."
        return import_note(message, first.location, first.id)
    return None


def _names_only_other_tasks(key: str, holders: list[Task], ids: set[str]) -> bool:
    """True of a heading in another language. A score that every task has, such as a priority, does not count."""
    naming = 0
    for task in holders:
        entries = _entries(task, key)
        if task.id in entries or not ids.issuperset(entries):
            return False
        naming += bool(entries)
    return 0 < naming < len(ids)
