"""Fields of the user's own that may hold tasks, an order, files, a status or a size. None is passed over in silence.

A field is judged by its name and by what it holds, since its name may be in any language.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from workgraph import limits
from workgraph.fields import plain_key
from workgraph.formats.native.carried import with_carried_warnings
from workgraph.formats.native.reverse import entries_in, is_reverse
from workgraph.formats.shared.common import Notes
from workgraph.formats.shared.keys import layout
from workgraph.formats.shared.remarks import MAY_HOLD_PATH, Remarks, is_file, undeclared
from workgraph.formats.shared.values import MINUTES_PER, NO_ENTRIES, NOT_KNOWN, state_named
from workgraph.formats.shared.waves import WAVE_KEY, WAVE_TITLE, in_waves, read_wave
from workgraph.lazy import regex
from workgraph.model import Finding, Location, Plan, Task
from workgraph.paths import looks_like_path, read_entry
from workgraph.rules.reading import INVALID_FIELD
from workgraph.wording import quote

# These match a plain key.
_EDGE_KEY = regex(
    "depend|deps|block|prereq|preced|pred$|predec|wait|after|before|stream|requir|follow|next|prev|prior(?!it)|^edges"
)
_TYPED_LINK = regex(r"(?im)^(?:(?:is.)?blocked.?by|depends.?on)$")  # as in `links: [{type: blocked_by, id: a}]`
_STAGE_NAME = regex(r"\d|(?:^|\s)(?:[A-Z]|[IVX]+)$")
_EDGE_LIST_KEY = regex("depend|deps|edges|links|connections|graph")
NO_ORDER_KEY = regex(
    "parallel|concurrent|independent|alongside|beside|relat|similar|seealso|duplicate|clone|priorit|prio$|rank|score|"
    "complex|risk|point|count|number|version|label|tag|reference|requirement|story|feature|component|module|area|"
    "category|team|branch|summary|slug|index|line$|row$|^#$|^no$|^column|id$|key$"
)
_TASKS_KEY = regex("task|subitem|workitem|children|backlog|followup|todo|job|ticket")
_STAGE_KEY = regex(
    r"(?:execution|run|build|parallel|planned)?(?:order|sequence|seq|stage|phase|round|level|tier|layer|step|sprint|"
    r"iteration|week|day|group|start|startdate|wave|batch)(?:e?s)?"
)
_ALONE_KEY = regex(r"(?:can(?:be|run)?(?:in)?)?parallel(?:i[sz]\w*|safe)?\??|(sequential|serial|exclusive)")
_FILE_KEY = regex("(?<!pro)file|path|writ|touch|modif|chang|creat|edit|scope|delet|folder|dir(?:s|ector|$)|owns")
_READING_KEY = regex("doc|spec|ref|link|url|context|source|see|read|example|attach|evidence|prompt|template|plan")
_SIZE_KEY = regex(
    r"(?:customfield\()?(?:est\.?|estimated?|planned|expected|original|tshirt)?(?:duration|time|effort|size|estimate|"
    r"(?:story)?points?|sp|pts|hours|hrs|days|minutes|mins|tshirt|est\.?|loe)"
    r"(?:estimate|(?:in)?(?:hours|days|min\w*)|\(.*)?\)?"
    r"|.*(?:duration|effort|estimate(?![dr]?by)|hours|(?:man|person|work(?:ing)?)days).*"
)
_OTHER_TIME_KEY = regex("spent|actual|timeout|ttl|interval|elapsed|logged|remain|limit|max|every|date|created")
_TIME = regex(rf"(?i)(?:[a-z.]++ |[~≈] ?)?[\d.,–-]++ ?(?:{'|'.join(MINUTES_PER)})\b.{{0,12}}|\d\d?:\d\d")
_HOLD_KEY = regex("(?:is)?(?:blocked|deferred|(?:on)?hold|paused|failed)(?:reason)?\\??")
_DONE_KEY = regex("state|progress|(?:is|%)?(?:done|completed?|finished)\\??")
_NUMBERED_GROUP = regex(r"\W*(?:(?:phase|stage|sprint|round|week) ?#?|p)?(\d{1,6}|[a-h]$|[ivx]+$)\b", re.IGNORECASE)
_PLAIN_WORDS = regex(r"[A-Za-z]++(?: [a-z]++){4,}+\.?")
_NO = frozenset({"no", "n", "false", "0", "0%", "❌", "✗", "✘"})
_UNSAID = NO_ENTRIES | NOT_KNOWN | {""}
_NAMES_TASKS = "names tasks, but is not read. Call it dependsOn if they must finish first."
_MOST_MISSES = 20  # so that a long column of prose is not searched to its end
_FIELDS_OF_WORK = frozenset({"dependsOn", "writeSet", "duration", "outputs"})


class _Held(NamedTuple):
    """One task's value of a field."""

    task: Task
    value: Any
    text: str  # all the words within it


def with_doubts(plan: Plan) -> Plan:
    """The plan, with a finding for each of its own fields and remarks that may matter."""
    plan = with_carried_warnings(plan)
    remarks = Remarks(plan.tasks, Notes())
    errors: list[Finding] = []
    for key, value in _leaves(plan.own_fields):
        if key in (plan.own_fields or ()) or not _EDGE_LIST_KEY.search(plain_key(key)):  # else a default for tasks
            errors += _plan_field(key, value, plan, remarks)
    fields: dict[str, list[_Held]] = defaultdict(list)
    for task in plan.tasks:
        for key, value in _leaves(task.own_fields) if task.own_fields else ():
            if (text := _text(value)).casefold() not in _UNSAID:
                fields[key].append(_Held(task, value, text))
    for name in ("title", "description"):
        remarks.check_texts(name, [(task, getattr(task, name) or "") for task in plan.tasks])
    misspelt = {finding.value for finding in plan.findings if finding.suggestion}  # and so an error already
    for key, holders in fields.items():
        errors += () if key in misspelt else _task_field(key, holders, remarks)
    _groups(remarks)
    for agent in plan.agents:
        for key, value in _leaves(agent.own_fields):
            if _paths(key, value) and not _READING_KEY.search(plain_key(key)):
                wording = "{} holds paths, but is not read. Say where an agent may write in allowedWritePrefixes."
                remarks.notes.not_read(wording, agent.location, quote(key))
    return replace(plan, findings=(*plan.findings, *errors, *remarks.notes.findings()))


def _leaves(fields: Mapping[str, Any] | None) -> Iterator[tuple[str, Any]]:
    """The fields, and those one level within them, as in `meta: {files: […]}`."""
    for key, value in (fields or {}).items():
        yield str(key), value
        if isinstance(value, dict):
            yield from ((str(inner), value[inner]) for inner in value)


def _within(value: Any) -> Iterator[Any]:
    """The value, and every key and value at any depth within it."""
    pending = [value]
    while pending:
        yield (value := pending.pop())
        if isinstance(value, Mapping):
            pending += reversed([part for pair in value.items() for part in pair])
        elif isinstance(value, list | tuple):
            pending += reversed(value)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "\n".join(str(part) for part in _within(value) if isinstance(part, str | int | float))


def _words(text: str) -> list[str]:
    return [*text.split("\n", limits.WORKERS.most), *re.split(r"-+>|[\s,;→]", text, maxsplit=limits.WORKERS.most)]


def _holds_tasks(key: str, value: Any) -> bool:
    """Risks and requirements have ids too, but no dependencies, files or durations."""
    for entry in _within(value) if isinstance(value, list | dict) else ():
        if isinstance(entry, Mapping):
            fields = {field.name: entry[name] for name, field in layout("task", tuple(entry)).fields}
            has_name = "id" in fields or "title" in fields or (entry is not value and isinstance(value, dict))
            is_work = not _FIELDS_OF_WORK.isdisjoint(fields) or (fields and _TASKS_KEY.search(plain_key(key)))
            if is_work and (has_name or "writeSet" in fields) and (entry is not value or "id" in fields):
                return True
    return False


def _plan_field(key: str, value: Any, plan: Plan, remarks: Remarks) -> Iterator[Finding]:
    plain, text, by_id = plain_key(key), _text(value), remarks.by_id
    place = Location(plan.location.file, (plan.lines or {}).get(key, plan.location.line))
    named = [word for word in dict.fromkeys(_words(text)) if word in by_id]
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
    elif _STAGE_KEY.fullmatch(plain) and isinstance(value, list | dict) and len(named) > 1:
        stages = value.values() if isinstance(value, dict) else value
        waves = [[word for word in _words(_text(stage)) if word in by_id] for stage in stages]
        _report_stages(key, remarks.reach.ahead_of_their_wave(list(filter(None, waves))), place, remarks)
    else:
        remarks.check_order(text, place)


def _report_stages(key: str, late: Sequence[str], place: Location, remarks: Remarks) -> None:
    if late:
        wording = "{} may state an order that the dependencies do not have. If it does, add them."
        remarks.notes.not_read(wording, place, quote(key), *late, may_hide_edge=True)


def _task_field(key: str, holders: list[_Held], remarks: Remarks) -> Iterator[Finding]:
    plain, by_id = plain_key(key), remarks.by_id
    if nested := [held for held in holders if held.value is not held.text and _holds_tasks(key, held.value)]:
        wording = "seems to hold tasks, but is not read. List them among the others to have them checked."
        _report(key, wording, nested, remarks)
    elif is_reverse(key) and any(by_id.keys() & entries_in(held.value) for held in holders):
        return  # it names an unknown task too, which is an error already
    elif _holds_edges(plain, holders) and (task := next(_with_lost_edges(holders, by_id), None)):
        message = f"{quote(key)} {_NAMES_TASKS}"
        yield INVALID_FIELD.finding(message, (task.id,), task.location, may_hide_edge=True)
    elif WAVE_KEY.fullmatch(plain):
        _waves(key, {held.task.id: held.text for held in holders}, remarks)
    elif _STAGE_KEY.fullmatch(plain) and (stages := _stage_names(holders)):
        _stages(key, stages, remarks)
    elif naming := _naming_tasks(plain, holders, remarks):
        named = (id for _, ids in naming for id in ids)  # they may as well be the ones that wait
        _report(key, _NAMES_TASKS, [held for held, _ in naming], remarks, *named, may_hide_edge=True)
    else:
        _other_field(key, [held for held in holders if held.task.status != "completed"], remarks)


def _holds_edges(plain: str, holders: list[_Held]) -> bool:
    links = [held.text for held in holders if isinstance(held.value, list)]
    return bool(_EDGE_KEY.search(plain)) or any(map(_TYPED_LINK.search, links))


def _stage_names(holders: list[_Held]) -> dict[str, str]:
    """Those that have a number or a letter, and so an order. `steps` may also be a list of things to do."""
    named = (held for held in holders if not isinstance(held.value, list))
    return {held.task.id: held.text for held in named if _STAGE_NAME.search(held.text)}


def _with_lost_edges(holders: list[_Held], by_id: Mapping[str, Task]) -> Iterator[Task]:
    for task, _, text in holders:
        if (by_id.keys() & _words(text)) - {task.id, *task.depends_on, *task.implied_depends_on}:
            yield task


def _other_field(key: str, holders: list[_Held], remarks: Remarks) -> None:
    plain = plain_key(key)
    # In a project manager's table a resource is a person, so it cannot simply be an alias.
    is_shared_resource = plain == "resource" and len({held.text for held in holders}) < len(holders)
    doubts = {
        "holds paths, but is not read. Put those that a task changes in its writeSet.": _files(key, holders),
        "may be a size, but is not read. Give a duration, such as 2h, or a number.": _sizes(plain, holders),
        "may be a status, but is not read. Say that under status.": _statuses(plain, holders),
        "is not read. Call it resources if tasks take turns on it, or agent if it does the work.": (
            holders if is_shared_resource else []
        ),
    }
    for wording, found in doubts.items():
        _report(key, wording, found, remarks)
    wording = "is not read, so nothing keeps the task from running beside others. Give it dependencies or resources."
    _report(key, wording, _running_alone(plain, holders, remarks), remarks, may_hide_edge=True)
    texts = [(task, text) for task, value, text in holders if " " in text and not isinstance(value, dict)]
    remarks.check_texts(key, texts)
    for task, text in texts:
        if task.write_set is not None and MAY_HOLD_PATH.search(text):
            remarks.check_files(text, task.location, task.id)


def _report(
    key: str, wording: str, found: Sequence[_Held], remarks: Remarks, *more: str, may_hide_edge: bool = False
) -> None:
    if found:
        example = f"{quote(key)}, as in {quote(' '.join(found[0].text[:200].split()))},"
        ids, place = [held.task.id for held in found], found[0].task.place_of(key)
        remarks.notes.not_read("{} " + wording, place, example, *ids, *more, may_hide_edge=may_hide_edge)


def _waves(key: str, written: Mapping[str, str], remarks: Remarks) -> None:
    """A table's waves have become edges by now, so there this finds only those that could not be read."""
    waves = {id: read_wave(text) for id, text in written.items()}
    if len(set(written.values())) > 1 or any(wave and not wave.clear for wave in waves.values()):
        late = remarks.reach.ahead_of_their_wave(in_waves({id: wave.rank for id, wave in waves.items() if wave}))
        unplaced = [task.id for task in remarks.tasks if not (task.id in waves or task.depends_on or task.is_milestone)]
        unclear = [id for id, wave in waves.items() if not (wave and wave.clear)]
        late += remarks.reach.unordered([*unplaced, *unclear], waves)
        _report_stages(key, late, remarks.by_id[late[0]].location if late else Location(), remarks)


def _stages(key: str, written: Mapping[str, str], remarks: Remarks) -> None:
    """Phases, sprints and start dates may overlap. But where no dependency joins two, they may be all the order."""
    if len(set(written.values())) > 1 and not any(
        written.get(awaited) != written.get(task.id)
        for task in remarks.tasks
        for awaited in (*task.depends_on, *task.implied_depends_on)
    ):
        first = next(iter(written.values()))
        late = remarks.reach.unordered([id for id in written if written[id] != first], written)
        _report_stages(key, late, remarks.by_id[late[0]].location if late else Location(), remarks)


def _groups(remarks: Remarks) -> None:
    groups = {task.id: task.group for task in remarks.tasks if task.group}
    if waves := {id: group for id, group in groups.items() if WAVE_TITLE.match(group)}:
        _waves(next(iter(waves.values())), waves, remarks)
    elif phases := {id: group for id, group in groups.items() if _NUMBERED_GROUP.match(group)}:
        parents = {task.id for task in remarks.tasks if task.is_milestone}
        _stages("phase", {id: group for id, group in phases.items() if group not in parents}, remarks)


def _naming_tasks(plain: str, holders: list[_Held], remarks: Remarks) -> list[tuple[_Held, list[str]]]:
    """Those that name tasks which may run beside their own, if the field mostly names other tasks."""
    if NO_ORDER_KEY.search(plain) and not _EDGE_KEY.search(plain):
        return []
    if not _EDGE_KEY.search(plain) and all(map(_is_sentence, holders[:_MOST_MISSES])):
        titles = {(task.title or task.id).casefold() for task in remarks.tasks}
        if titles.isdisjoint(held.text.casefold() for held in holders):
            return []
    naming, misses = [], 0
    for held in holders:
        ids = remarks.names.listed(held.text) if len(held.text) <= limits.NAME_LENGTH.most else None
        if _EDGE_KEY.search(plain) and re.match(r"(?i)(?:all|every\w*|previous|above)\b", held.text):
            return [(held, list(remarks.by_id))]
        if ids and held.task.id not in ids:
            naming.append((held, ids))
        elif not _EDGE_KEY.search(plain):
            misses += 1
            # A score may happen to be an id, so numbers count only if all of them are.
            if 2 * misses > len(holders) or misses > len(naming) + _MOST_MISSES or held.text.isdigit():
                return []
    if len(naming) == len(remarks.tasks):  # some task has to go first
        return []
    return [(held, ids) for held, ids in naming if remarks.reach.unordered([held.task.id], ids)]


def _is_sentence(held: _Held) -> bool:
    """Five or more words, with nothing that could part the names in a list."""
    return bool(_PLAIN_WORDS.fullmatch(held.text)) and " and " not in held.text


def _paths(key: str, value: Any) -> list[str]:
    """Under a name that says nothing of files, more is asked of a path."""
    paths = [path for entry in entries_in(_text(value)) if looks_like_path(entry) for path in read_entry(entry).paths]
    return paths if _FILE_KEY.search(plain_key(key)) else list(filter(is_file, paths))


def _files(key: str, holders: list[_Held]) -> list[_Held]:
    if _READING_KEY.search(plain_key(key)) and not re.search("writ|touch|modif|chang|creat|edit", plain_key(key)):
        return []
    pathlike = (held for held in holders if MAY_HOLD_PATH.search(held.text))
    return [held for held in pathlike if (paths := _paths(key, held.value)) and undeclared(held.task, paths)]


def _sizes(plain: str, holders: list[_Held]) -> list[_Held]:
    if plain in ("lag", "delay"):
        return [held for held in holders if held.text.casefold() not in _NO]
    if _OTHER_TIME_KEY.search(plain):
        return []
    unsized = [held for held in holders if not held.task.duration and held.text != "0"]
    return unsized if _SIZE_KEY.fullmatch(plain) else [held for held in unsized if _TIME.fullmatch(held.text)]


def _statuses(plain: str, holders: list[_Held]) -> list[_Held]:
    if _HOLD_KEY.fullmatch(plain):
        return [held for held in holders if held.text.casefold() not in _NO and not held.task.hold]
    unset = [held for held in holders if "status" not in (held.task.lines or ()) and held.text.casefold() not in _NO]
    states = [state_named(held.text) if len(held.text) < 30 else None for held in unset]
    # "New" and "review" are also kinds of work, so under an unknown name they are no sign of a status.
    if _DONE_KEY.fullmatch(plain) or (all(states) and set(states) - {("pending", None), ("running", None)}):
        return [held for held, state in zip(unset, states, strict=True) if state != ("pending", None)]
    return []


def _running_alone(plain: str, holders: list[_Held], remarks: Remarks) -> list[_Held]:
    """`parallel: false` and `sequential: true`, on a task with no dependency that could be what is meant by it."""
    key = _ALONE_KEY.fullmatch(plain)
    alone = [held for held in holders if key and (held.text.casefold() in _NO) != bool(key[1])]
    free = [held.task.id for held in alone if not (held.task.depends_on or held.task.implied_depends_on)]
    beside = set(remarks.reach.unordered(free, remarks.by_id)) if free else set()
    return [held for held in alone if held.task.id in beside]
