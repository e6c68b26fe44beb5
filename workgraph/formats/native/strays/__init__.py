"""Fields of the user's own that may hold tasks, an order, files, a status or a size. None is passed over in silence.

A field is judged by its name and by what it holds, since its name may be in any language.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from workgraph.fields import plain_key
from workgraph.formats.native.carried import with_carried_warnings
from workgraph.formats.native.reverse import entries_in, is_reverse
from workgraph.formats.native.strays.held import Held, report, text_within, within, words_of
from workgraph.formats.native.strays.order import (
    NAMES_TASKS,
    STAGE_KEY,
    check_groups,
    check_order,
    report_stages,
    with_lost_edges,
)
from workgraph.formats.native.strays.work import READING_KEY, check_work, paths_in
from workgraph.formats.shared.common import Notes
from workgraph.formats.shared.keys import layout
from workgraph.formats.shared.remarks import Remarks
from workgraph.formats.shared.values import NO_ENTRIES, NOT_KNOWN
from workgraph.lazy import regex
from workgraph.model import Finding, Plan
from workgraph.rules.reading import INVALID_FIELD
from workgraph.wording import quote

# Each …_KEY matches a plain key.
_EDGE_LIST_KEY = regex("depend|deps|edges|links|connections|graph")
_TASKS_KEY = regex("task|subitem|workitem|children|backlog|followup|todo|job|ticket")
_UNSAID = NO_ENTRIES | NOT_KNOWN | {""}
_FIELDS_OF_WORK = frozenset({"dependsOn", "writeSet", "duration", "outputs"})


def with_doubts(plan: Plan) -> Plan:
    """The plan, with a finding for each of its own fields and remarks that may matter."""
    plan = with_carried_warnings(plan)
    remarks = Remarks(plan.tasks, Notes())
    errors: list[Finding] = []
    for key, value in _leaves(plan.own_fields):
        if key in (plan.own_fields or ()) or not _EDGE_LIST_KEY.search(plain_key(key)):  # else a default for tasks
            errors += _plan_field(key, value, plan, remarks)
    fields: dict[str, list[Held]] = defaultdict(list)
    for task in plan.tasks:
        for key, value in _leaves(task.own_fields) if task.own_fields else ():
            if (text := text_within(value)).casefold() not in _UNSAID:
                fields[key].append(Held(task, value, text))
    for name in ("title", "description"):
        remarks.check_texts(name, [(task, getattr(task, name) or "") for task in plan.tasks])
    misspelt = {finding.value for finding in plan.findings if finding.suggestion}  # and so an error already
    for key, holders in fields.items():
        errors += () if key in misspelt else _task_field(key, holders, remarks)
    check_groups(remarks)
    for agent in plan.agents:
        for key, value in _leaves(agent.own_fields):
            if paths_in(key, value) and not READING_KEY.search(plain_key(key)):
                wording = "{} holds paths, but is not read. Say where an agent may write in allowedWritePrefixes."
                remarks.notes.not_read(wording, agent.location, quote(key))
    return replace(plan, findings=(*plan.findings, *errors, *remarks.notes.findings()))


def _leaves(fields: Mapping[str, Any] | None) -> Iterator[tuple[str, Any]]:
    """The fields, and those one level within them, as in `meta: {files: […]}`."""
    for key, value in (fields or {}).items():
        yield str(key), value
        if isinstance(value, dict):
            yield from ((str(inner), value[inner]) for inner in value)


def _holds_tasks(key: str, value: Any) -> bool:
    """Risks and requirements have ids too, but no dependencies, files or durations."""
    for entry in within(value) if isinstance(value, list | dict) else ():
        if isinstance(entry, Mapping):
            fields = {field.name: entry[name] for name, field in layout("task", tuple(entry)).fields}
            has_name = "id" in fields or "title" in fields or (entry is not value and isinstance(value, dict))
            is_work = not _FIELDS_OF_WORK.isdisjoint(fields) or (fields and _TASKS_KEY.search(plain_key(key)))
            if is_work and (has_name or "writeSet" in fields) and (entry is not value or "id" in fields):
                return True
    return False


def _plan_field(key: str, value: Any, plan: Plan, remarks: Remarks) -> Iterator[Finding]:
    plain, text, by_id = plain_key(key), text_within(value), remarks.by_id
    place = plan.place_of(key)
    named = [word for word in dict.fromkeys(words_of(text)) if word in by_id]
    is_list_of_tasks = isinstance(value, list) and value and not named and _TASKS_KEY.search(plain)
    if _EDGE_LIST_KEY.search(plain) and named:
        message = f"{quote(key)} names tasks, but is not read. Put each edge in its task's dependsOn."
        yield INVALID_FIELD.finding(message, (), place, may_hide_edge=True)
    elif is_list_of_tasks or _holds_tasks(key, value):
        wording = "{} seems to hold tasks, but is not read. List them under tasks to have them checked."
        remarks.notes.not_read(wording, place, quote(key), may_hide_edge=True)
    elif isinstance(value, dict) and value and by_id.keys() >= value.keys():
        wording = "{} says something of each task that it names, but is not read. Put that in the task's own fields."
        remarks.notes.not_read(wording, place, quote(key), *value, may_hide_edge=True)
    elif STAGE_KEY.fullmatch(plain) and isinstance(value, list | dict) and len(named) > 1:
        stages = value.values() if isinstance(value, dict) else value
        waves = [[word for word in words_of(text_within(stage)) if word in by_id] for stage in stages]
        report_stages(key, remarks.reach.ahead_of_their_wave(list(filter(None, waves))), remarks, place)
    else:
        remarks.check_order(text, place)
        remarks.check_ends([(text, place, None)])


def _task_field(key: str, holders: list[Held], remarks: Remarks) -> Iterator[Finding]:
    plain, by_id = plain_key(key), remarks.by_id
    if nested := [held for held in holders if held.value is not held.text and _holds_tasks(key, held.value)]:
        wording = "seems to hold tasks, but is not read. List them among the others to have them checked."
        report(key, wording, nested, remarks)
    elif is_reverse(key) and any(by_id.keys() & entries_in(held.value) for held in holders):
        return  # it names an unknown task too, which is an error already
    elif task := with_lost_edges(plain, holders, by_id):
        message = f"{quote(key)} {NAMES_TASKS}"
        yield INVALID_FIELD.finding(message, (task.id,), task.location, may_hide_edge=True)
    elif not check_order(key, holders, remarks):
        check_work(key, [held for held in holders if held.task.status != "completed"], remarks)
