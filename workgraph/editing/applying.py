"""Edits → a new plan, by way of its text. The plan stays in its own format."""

from collections.abc import Iterable, Iterator, Mapping
from operator import attrgetter
from typing import Any

from workgraph import graph
from workgraph.editing.changes import FIELDS, Changes, SectionChanges, changed_plan, gather, paired
from workgraph.editing.native import converted, edit_native, is_native
from workgraph.editing.own_files import edit_own_files
from workgraph.edits import AddEntry, Edit, RemoveEntry, SetField
from workgraph.errors import EditError, UnwritableError
from workgraph.formats import FORMAT_NAMES, read_side_file
from workgraph.formats.side_file import NOT_ADDED, declares, is_for, lay_over
from workgraph.model import Plan, Source, Task
from workgraph.relations import graph_of, node_by_id
from workgraph.wording import listing, quote

__all__ = ["BLANK", "apply_edits", "converted", "is_native"]

BLANK = Source({"plan.yaml": "tasks: []\n"})
_NEW_SIDE_FILE = "# What workgraph adds to the plan beside this file. Keep the two together.\ntasks: []\n"
# A reader works these out from the text and from other tasks, so they may move with any edit.
# A file to create is an output, for one, and in CrewAI each dependency is an input.
_DERIVED = frozenset({"description", "impliedDependsOn", "group", "status", "inputs", "outputs"})
_SETTINGS = attrgetter("agents", "budget", "shared_writes")


def apply_edits(plan: Plan, edits: Iterable[Edit]) -> Plan:
    """The plan, read again from its edited text. Raises EditError unless that is just what the edits ask for.

    What the plan's own files can hold goes there, and the rest into the side file.
    """
    if not plan.source.files:  # it was given as Python data
        plan = converted(plan)
    changes = gather(plan, edits)
    if not any(changes.values()):
        return plan
    if is_native(plan):
        return edit_native(plan, changes)
    expected, before = changed_plan(plan, changes), plan.without_side or plan
    # The agents stand wholly in one place, and an edit counts them from there.
    agents_are_in_side = plan.agents != before.agents
    own = edit_own_files(before, {**changes, "agents": SectionChanges()} if agents_are_in_side else changes)
    side = read_side_file(plan.side_file, plan.source.files.get(plan.side_file, _NEW_SIDE_FILE))
    side_changes = dict(gather(side, [*_task_edits(side, own, plan, expected, changes), *_setting_edits(own, changes)]))
    if agents_are_in_side or not own.agents:
        side_changes["agents"] = changes["agents"]
    if any(side_changes.values()):
        edited = lay_over(own, edit_native(side, side_changes))
    else:
        edited = lay_over(own, side) if plan.without_side else own
    _confirm(edited, expected, plan, changes)
    return edited


def _task_edits(side: Plan, own: Plan, plan: Plan, expected: Plan, changes: Changes) -> Iterator[Edit]:
    """Gives the side file each changed field that the plan's own files did not take, and drops those that they did."""
    entries = node_by_id(side.tasks)
    written = {task.id: task for task in own.tasks}
    gone = (plan.tasks[index].id for index in changes["tasks"].removed)
    yield from (RemoveEntry("tasks", entries[id]) for id in gone if id in entries)
    for old, new, values in paired(plan, expected, changes["tasks"]):
        if new.id not in written:
            continue
        fields = {name: _side_value(written[new.id], new, name, values) for name in values if name not in NOT_ADDED}
        identity = {"id": new.id, "title": new.title}
        index = entries.get((old or new).id)
        if index is not None and old and is_for(side.tasks[index], old):
            yield from (SetField("tasks", index, name, value) for name, value in (fields | identity).items())
        elif any(value is not None for value in fields.values()):
            if index is not None:  # it was made for another task
                yield RemoveEntry("tasks", index)
            yield AddEntry("tasks", identity | fields)


def _side_value(written: Task, wanted: Task, name: str, values: Mapping[str, Any]) -> Any:
    """What the side file must hold, so that the task as `written` in its own files reads as `wanted`."""
    if name not in FIELDS["tasks"] or name in wanted.unreadable:
        return values[name]
    if name == "check":
        return [check for check in wanted.check or () if check not in (written.check or ())] or None
    if name.startswith("writeSet") and not declares(written, FIELDS["tasks"][name]):
        return values[name]
    return None if _content(written, name) == _content(wanted, name) else values[name]


def _setting_edits(own: Plan, changes: Changes) -> Iterator[Edit]:
    for name, value in changes["plan"].values.get(0, {}).items():
        taken = name in FIELDS["plan"] and declares(own, FIELDS["plan"][name])
        yield SetField("plan", 0, name, None if taken else value)


def _content(task: Task, name: str) -> Any:
    """The field's value, less what may differ once it is written: the order of a list, and the spelling."""
    value = getattr(task, FIELDS["tasks"][name].attribute)
    if name == "status":
        return value, task.hold is None
    if name == "duration":
        return value and (value.amount, value.spread)
    return set(value) if isinstance(value, tuple) and FIELDS["tasks"][name].type != "usage" else value


def _confirm(edited: Plan, expected: Plan, plan: Plan, changes: Changes) -> None:
    """Raises EditError unless every change arrived, and nothing else was touched or lost."""
    label = FORMAT_NAMES[plan.format]
    got, wanted = ({task.id: task for task in each.tasks} for each in (edited, expected))
    # A reader may make milestones of its own for phases.
    if odd := [id for id, task in (got | wanted).items() if (id in got) != (id in wanted) and not task.is_milestone]:
        raise UnwritableError(f"workgraph cannot add, remove or rename {quote(odd[0])} in this {label} plan.")
    pairs = list(paired(plan, expected, changes["tasks"]))
    asked = {new.id: values for _, new, values in pairs}
    added = {new.id for old, new, _ in pairs if not old}
    for id in (id for id in wanted if id in got and got[id] != wanted[id]):
        for name in FIELDS["tasks"]:
            if _content(got[id], name) != _content(wanted[id], name):
                _refuse_difference(got[id], wanted[id], name, name in asked.get(id, ()), id in added, edited)
    if _SETTINGS(edited) != _SETTINGS(expected):
        raise UnwritableError(f"This {label} plan has settings of its own, which workgraph cannot change.")
    if edited.title != expected.title:
        raise UnwritableError(f"This {label} plan has a title of its own, which workgraph cannot change.")
    # What a dependency implied for a task's children rightly goes with it.
    if not changes["tasks"].removed and all(not old or {*old.depends_on} <= {*new.depends_on} for old, new, _ in pairs):
        _confirm_order(edited, expected)


def _refuse_difference(got: Task, wanted: Task, name: str, is_asked: bool, is_new: bool, edited: Plan) -> None:
    """Raises EditError, unless the difference is one that the reader had to make."""
    has, should_have = _content(got, name), _content(wanted, name)
    if name == "check" and set(wanted.check or ()) <= set(got.check or ()):
        return  # the plan's own checks stay beside the added ones
    if name == "dependsOn" and has <= should_have <= has.union(got.implied_depends_on):
        return
    place = edited.source.locate(got.place_of(name))
    if is_asked:
        what = f"workgraph cannot set {name} of {quote(got.id)} in this {FORMAT_NAMES[edited.format]} plan"
        if isinstance(has, set) and (kept := sorted(has - (should_have or set()))):
            advice = "Keep that in the list, or change it in the plan itself."
            raise UnwritableError(f"{what}, which itself names {listing(kept, most=3)}. {advice}", *place)
        raise UnwritableError(f"{what}. Change it in the plan itself.", *place)
    if name == "title" and (wanted.title or "").startswith(got.title or ""):
        return  # a dependency that was dropped stood in its words
    is_guess = name.startswith("writeSet") and (wanted.write_set_guessed or wanted.write_set is None)
    if not (is_new or is_guess or name in _DERIVED):
        raise EditError(f"Nothing was changed: {name} of {quote(got.id)} would not read back as it was.", *place)


def _confirm_order(edited: Plan, expected: Plan) -> None:
    """In some formats one written dependency switches off the order that the list implied."""
    direct = {task.id: set(task.waits_for) for task in edited.tasks}
    implied = ((id, task.id) for task in expected.tasks if task.id in direct for id in task.implied_depends_on)
    if lost := [(first, then) for first, then in implied if first in direct and first not in direct[then]]:
        node = {task.id: node for node, task in enumerate(edited.tasks)}
        ancestors = graph.ancestors(graph_of(edited.tasks))
        for first, then in lost:
            # A written dependency outranks an implied one that points the other way.
            if not (ancestors[node[then]] >> node[first] & 1 or ancestors[node[first]] >> node[then] & 1):
                raise UnwritableError(f"Nothing was changed: {quote(then)} would no longer wait for {quote(first)}.")
