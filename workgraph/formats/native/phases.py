"""A plan whose tasks stand in phases, as in `phases: [{name: Setup, tasks: […]}]`. Each waits for the one before."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from workgraph.fields import loose_id, plain_key
from workgraph.formats.native.records import read_records, section_entries
from workgraph.formats.native.reverse import entries_in, is_reverse
from workgraph.formats.native.strays import with_doubts
from workgraph.formats.shared.common import Notes, text_of, unique, without_closing_edges
from workgraph.formats.shared.keys import PHASE_WORD, PHASED, PHASES, layout, may_have_phases, section_key
from workgraph.formats.shared.values import NO_ENTRIES, state_named
from workgraph.formats.shared.waves import order_waves
from workgraph.formats.syntax.document import Record, make_record
from workgraph.lazy import regex
from workgraph.model import Location, Plan, Task
from workgraph.wording import quote

_NUMBER = regex(rf"(?i)\W*+(?:(?:{PHASE_WORD}|[a-z])[ _-]?)?(\d{{1,6}}(?:\.\d++)?)")
_NAME_KEY = regex(f"id|name|title|number|order|{PHASE_WORD}")
_TELLING_KEY = regex("depend|block|wait|after|before|follow|prereq|parallel|concurren|sequen|serial|overlap|file|path")

Path = tuple[str | int, ...]  # the keys and positions that lead to a value


class Phase(NamedTuple):
    names: tuple[str, ...]  # what it is called: its key, its id, its title
    number: tuple[float, ...] | None  # after those of the phases that it is a part of
    holders: tuple[Record, ...]  # its own mapping, after theirs
    path: Path  # to its tasks
    entries: Sequence[Any]


def phases_in(document: Any) -> list[Phase]:
    """In the order of the file. One that lists no tasks is a task itself."""
    phases, pending = [], _parts(document, Phase((), (), (), (), ()))[::-1]
    while pending:
        value, phase = pending.pop()
        parts = _parts(value, phase) if isinstance(value, Mapping) else []
        if isinstance(value, Mapping) and (key := section_key(value, "tasks")):
            phases.append(phase._replace(path=(*phase.path, key), entries=section_entries("task", value[key] or [])))
        elif not parts:
            phases.append(phase._replace(holders=phase.holders[:-1], entries=section_entries("task", value or [])))
        pending += reversed(parts)
    return phases


def _parts(holder: Any, outer: Phase) -> list[tuple[Any, Phase]]:
    """The phases right within a value: under `phases`, under `phase1` and `phase2`, or as `[{phase: 1, tasks}]`."""
    found: list[tuple[Path, Any]] = [((at,), each) for at, each in enumerate(holder)] if type(holder) is list else []
    for key, value in holder.items() if isinstance(holder, Mapping) else ():
        if isinstance(value, list | Mapping) and (word := PHASES.fullmatch(plain_key(key))):
            inner = value.items() if isinstance(value, Mapping) else enumerate(value)
            members: list[tuple[Path, Any]] = [((key, at), each) for at, each in inner]
            members = [((key,), value)] if word["number"] else members
            found += members if any(_has_tasks(each) for _, each in members) else []
    return [(value, _phase(outer, path, value)) for path, value in found]


def _has_tasks(phase: Any) -> bool:
    """Unlike a milestone with only a date, or a wave that only names tasks."""
    if isinstance(phase, Mapping) and may_have_phases(phase):
        return True
    key = section_key(phase, "tasks") if isinstance(phase, Mapping) else None
    entries = section_entries("task", phase[key] if key else phase)
    return any(
        entry is not phase and isinstance(entry, Mapping) and layout("task", tuple(entry)).fields for entry in entries
    )


def _phase(outer: Phase, path: Path, value: Any) -> Phase:
    fields = value if isinstance(value, Record) else Record()
    names = unique(map(text_of, [path[-1], *(fields[key] for key in fields if _NAME_KEY.fullmatch(plain_key(key)))]))
    found = next(filter(None, map(_NUMBER.match, names)), None)
    number = (*outer.number, float(found[1])) if found and outer.number is not None else None
    return Phase(names, number, (*outer.holders, fields), outer.path + path, ())


def flattened(document: Any, phases: Sequence[Phase]) -> Record:
    """The same plan with one list of tasks."""
    top = document if isinstance(document, Record) else Record()
    keys = {phase.path[0] for phase in phases}
    lines = {key: line for key, line in top.lines().items() if key not in keys}
    # Much other data has stages or layers. Only the key `tasks` marks a plan by itself, so none is made up.
    name = "tasks" if any(phase.path[-1] == "tasks" for phase in phases) else "items"
    pairs = [*((key, top[key]) for key in lines), (name, [entry for phase in phases for entry in phase.entries])]
    flat = make_record(pairs, [*lines.values(), top.line or 1], top.line or 1)
    flat.repeated = top.repeated
    return flat


def read_phases(document: Any, file: str, format: str) -> Plan:
    phases, notes = phases_in(document), Notes()
    plan = read_records(flattened(document, phases), file, format)
    if all(phase.number for phase in phases):
        phases.sort(key=lambda phase: phase.number or ())
    by_id = {task.id: task for task in plan.tasks}
    members = [[by_id.pop(id) for id in map(id_of, phase.entries) if id in by_id] for phase in phases]
    titles = {task.id: _title(phase) for phase, tasks in zip(phases, members, strict=True) for task in tasks}
    _warn_of_fields(phases, members, file, notes)
    _warn_of_repeats(document, phases, file, notes)

    tasks = [replace(task, group=task.group or titles.get(task.id)) for task in plan.tasks]
    if len(waves := [[task.id for task in each] for each in members if each]) > 1:
        notes.add("Each phase waits for the one before it.", plan.location)
        tasks = list(without_closing_edges(order_waves(tasks, waves), notes))
    lines = {**(plan.lines or {}), PHASED: plan.location.line or 1}
    return with_doubts(replace(plan, tasks=tuple(tasks), findings=(*plan.findings, *notes.findings()), lines=lines))


def id_of(entry: Any) -> str | None:
    key = layout("task", tuple(entry)).key_of("id") if isinstance(entry, Mapping) else None
    return "".join(entries_in([entry[key]])) if key else None


def _title(phase: Phase) -> str | None:
    name = max(phase.names, key=len, default="")
    return f"Phase {name}" if name.isdigit() else name or None


def _warn_of_fields(phases: Sequence[Phase], members: Sequence[Sequence[Task]], file: str, notes: Notes) -> None:
    """Of a phase, only its name and its tasks are read."""
    seen: set[int] = set()
    for above, phase, tasks in zip([None, *phases], phases, members, strict=False):
        for fields in (fields for fields in phase.holders if id(fields) not in seen):
            seen.add(id(fields))
            for key in (key for key in fields if key != phase.path[-1] and not PHASES.fullmatch(plain_key(key))):
                if _matters(key, fields, above, tasks):
                    wording = "A field of a phase is not read: {}. Say it of the phase's tasks."
                    place = Location(file, fields.line_of(key))
                    notes.not_read(wording, place, quote(key), *(task.id for task in tasks), may_hide_edge=True)


def _warn_of_repeats(document: Any, phases: Sequence[Phase], file: str, notes: Notes) -> None:
    """Only the first value of a repeated key is read, and the keys on the way to a phase hold tasks."""
    for path in dict.fromkeys(phase.path[:end] for phase in phases for end in range(1, len(phase.path))):
        for key, line in getattr(reduce(getitem, path, document), "repeated", ()):
            notes.given_twice(key, Location(file, line))


def _short(name: str) -> str:
    """The same for `2`, `phase-2` and "Phase 2: Build"."""
    return loose_id(found[1] if (found := _NUMBER.match(name)) else name)


def _matters(key: str, fields: Record, above: Phase | None, tasks: Sequence[Task]) -> bool:
    """Whether the field may say more than the order of the phases, and its tasks, say already."""
    value, field = fields[key], next((field.name for _, field in layout("task", (key,)).fields), None)
    if field == "dependsOn":
        named = {_short(name) for name in entries_in(value) if name.casefold() not in NO_ENTRIES}
        return named.isdisjoint(map(_short, above.names)) if above else bool(named)
    if field == "status":
        state = state_named(text_of(value) or "pending")
        is_plain = state and state.status in ("pending", "running") and not state.hold
        return not is_plain and any(task.status == "pending" and not task.hold for task in tasks)
    if field == "duration":
        return not any(task.duration for task in tasks)
    if plain_key(key) == "parallel" and value is True:  # its tasks may run together anyway
        return False
    holds_records = isinstance(value, list) and any(isinstance(entry, Mapping) for entry in value)
    is_telling = field in ("writeSet", "resources", "agent") or is_reverse(key) or _TELLING_KEY.search(plain_key(key))
    return value not in (None, []) and bool(is_telling or holds_records)
