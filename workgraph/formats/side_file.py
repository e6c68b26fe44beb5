"""The side file, which holds the fields that a plan's own format has no place for, and is laid over that plan."""

import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from workgraph.fields import LIST_TYPES, PLAN_FIELDS, TASK_FIELDS, Field
from workgraph.formats.files.unpacking import SIDE_SUFFIX
from workgraph.formats.reader import SHEET_SUFFIX, Candidate
from workgraph.lazy import regex
from workgraph.model import DEFAULTS, Finding, Plan, Task
from workgraph.rules.reading import IMPORT_NOTE, NOT_READ
from workgraph.wording import names, quote

_IN_A_FOLDER = "tasks"  # the stem for a plan of several files
_FIRST_PART = regex(r"(?:table 1|block 1)? ?(?:master)?")
# The tool runs the plan, so an order that only the side file knew would be false comfort.
NOT_ADDED = frozenset({"id", "title", "dependsOn", "impliedDependsOn"})


def side_files(files: Collection[str]) -> set[str]:
    """Those that may belong to another of the files. Any other file of such a name is a plan of its own."""
    sides = {name for name in files if name.endswith(SIDE_SUFFIX)}
    if not sides or len(sides) == len(files):
        return set()
    stems = {_stem(name) for name in files if name not in sides}
    return {name for name in sides if _stem(name) in stems or _stem(name)[1] == _IN_A_FOLDER}


def _stem(name: str) -> tuple[str, str]:
    folder, file = posixpath.split(SHEET_SUFFIX.sub("", name))
    return folder, file.partition(".")[0]


def side_name(candidate: Candidate) -> str:
    """`tasks.workgraph.yaml`, or `tasks.feature.workgraph.yaml` where the file holds several plans."""
    if candidate.folder is not None:
        return posixpath.join(candidate.folder, _IN_A_FOLDER + SIDE_SUFFIX)
    stem = posixpath.splitext(SHEET_SUFFIX.sub("", candidate.name))[0]
    sheet = SHEET_SUFFIX.search(candidate.name)
    part = sheet[0][1:] if sheet else candidate.part or ""
    return stem + ("" if _FIRST_PART.fullmatch(part) else "." + re.sub(r"[^\w-]+", "-", part)) + SIDE_SUFFIX


def declares(owner: Task | Plan, field: Field) -> bool:
    """Whether the plan has a value of its own, which wins. Checks add up instead, since more can only help."""
    if isinstance(owner, Task) and field.name in ("writeSet", "writeSetGuessed"):
        return owner.write_set is not None and not owner.write_set_guessed
    on_hold = field.name == "status" and isinstance(owner, Task) and owner.hold is not None
    return on_hold or (field.name != "check" and getattr(owner, field.attribute) != DEFAULTS[field.attribute])


def is_for(entry: Task, task: Task) -> bool:
    """Tools give an old id to a new task, so an entry also remembers the title."""
    return entry.title in (None, task.title, task.label)


def lay_over(plan: Plan, side: Plan) -> Plan:
    """`side` is the side file, read as a plan."""
    # A side file holds no order, so a reader's doubts about the order that its titles speak of are beside the point.
    findings = [finding for finding in side.findings if finding.severity == "error" or not finding.may_hide_edge]
    tasks = list(plan.tasks)
    positions = {task.id: position for position, task in enumerate(tasks)}
    used = set()
    for entry in side.tasks:
        position = positions.get(entry.id)
        if position is None:
            message = f"The plan no longer has a task {quote(entry.id)}, so this entry is not used. Remove it."
            findings.append(NOT_READ.finding(message, (), entry.location))
        elif not is_for(entry, tasks[position]):
            message = (
                f"This entry was made for {quote(entry.label)}, but {quote(entry.id)} is now "
                f"{quote(tasks[position].label)}, so it is not used. If it still holds, correct its title."
            )
            findings.append(NOT_READ.finding(message, (entry.id,), entry.location))
        elif entry.id in used:  # as after a merge of two branches that both added it
            message = f"{quote(entry.id)} has an entry above, so this one is not used. Join the two."
            findings.append(NOT_READ.finding(message, (entry.id,), entry.location))
        else:
            used.add(entry.id)
            findings += _unused(tasks[position], entry)
            tasks[position] = _with_entry(tasks[position], entry)
    settings = {field.attribute: getattr(side, field.attribute) for field in PLAN_FIELDS if not declares(plan, field)}
    if plan.agents and side.agents and plan.agents != side.agents:
        findings.append(NOT_READ.finding("The plan has agents of its own, so these are not used.", (), side.location))
    return replace(
        plan,
        tasks=tuple(tasks),
        agents=plan.agents or side.agents,
        findings=(*plan.findings, *findings),
        source=plan.source._replace(files={**plan.source.files, **side.source.files}),
        without_side=plan,
        **settings,
    )


def _given(entry: Task) -> list[Field]:
    return [field for field in TASK_FIELDS if field.name in (entry.lines or ()) and field.name not in NOT_ADDED]


def _counts(task: Task, entry: Task, field: Field) -> bool:
    """Whether the entry's value is used: where the task has none, or where its list only adds to the task's."""
    own, added = getattr(task, field.attribute), getattr(entry, field.attribute)
    return not declares(task, field) or (field.type in LIST_TYPES and added is not None and set(own) < set(added))


def _with_entry(task: Task, entry: Task) -> Task:
    counted = [field for field in _given(entry) if _counts(task, entry, field)]
    values = {field.attribute: getattr(entry, field.attribute) for field in counted}
    if values.get("write_set") is not None:
        values["write_set_guessed"] = entry.write_set_guessed
    else:
        values.pop("write_set", None)
        values.pop("write_set_guessed", None)
    if "status" in values:
        values["hold"] = entry.hold
    if task.check and "check" in values:
        values["check"] = tuple(dict.fromkeys([*task.check, *(entry.check or ())]))
    return replace(task, unreadable=task.unreadable + entry.unreadable, **values)


def _unused(task: Task, entry: Task) -> Iterator[Finding]:
    if unknown := [id for id in entry.waits_for if id not in task.waits_for]:
        message = (
            f"{quote(task.id)} waits for {names(unknown)} only in the side file, which its tool does not read. "
            "Put that dependency in the plan itself."
        )
        yield NOT_READ.finding(message, (task.id,), entry.place_of("dependsOn"), may_hide_edge=True)
    for field in _given(entry):
        differs = getattr(task, field.attribute) != getattr(entry, field.attribute)
        if differs and not _counts(task, entry, field) and field.name != "status":
            message = f"{quote(task.id)} has {field.name} in the plan itself, which wins over this."
            yield IMPORT_NOTE.finding(message, (task.id,), entry.place_of(field.name))
