"""What a run of edits comes to, and the plan that it should give. No text is touched here."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from workgraph.edits import NOUNS, AddEntry, Edit, RemoveEntry, Section, SetField, entries_of
from workgraph.errors import EditError
from workgraph.fields import AGENT_FIELDS, PLAN_FIELDS, TASK_FIELDS, Field
from workgraph.formats.native.records import split_joined_ids
from workgraph.formats.shared.values import READERS, BadValue, read_state
from workgraph.model import DEFAULTS, Agent, Plan, Task

FIELDS: dict[Section, dict[str, Field]] = {
    "tasks": {field.name: field for field in TASK_FIELDS},
    "agents": {field.name: field for field in AGENT_FIELDS},
    "plan": {field.name: field for field in PLAN_FIELDS},
}


@dataclass
class SectionChanges:
    values: dict[int, dict[str, Any]] = dataclasses.field(default_factory=dict)  # by index, then by field
    removed: set[int] = dataclasses.field(default_factory=set)
    added: list[dict[str, Any]] = dataclasses.field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.values or self.removed or self.added)


Changes = Mapping[Section, SectionChanges]


class _ListDraft:
    """A list that takes each edit in constant time."""

    def __init__(self, entries: Iterable[str] | None) -> None:
        self.absent = entries is None
        self.places = {entry: place for place, entry in enumerate(entries or ())}
        self.size = len(self.places)

    def put(self, old: str | None, new: str | None) -> None:
        place = self.size if old is None else self.places.pop(old, None)
        self.size += 1
        if new is not None and place is not None:
            self.places.setdefault(new, place)

    def entries(self) -> list[str] | None:
        """Dropping from a list that is unknown must not declare it empty."""
        return None if self.absent and not self.places else sorted(self.places, key=self.places.__getitem__)


def gather(plan: Plan, edits: Iterable[Edit]) -> Changes:
    """The last value of each field, leaving out those that the plan has already."""
    changes = {section: SectionChanges() for section in FIELDS}
    for edit in edits:
        change, entries = changes[edit.section], entries_of(plan, edit.section)
        if isinstance(edit, AddEntry):
            change.added.append({name: value for name, value in edit.values.items() if value not in (None, "")})
        elif not 0 <= edit.index < len(entries):
            raise EditError(f"The plan has no {NOUNS[edit.section]} number {edit.index + 1}.")
        elif isinstance(edit, RemoveEntry):
            change.removed.add(edit.index)
        elif isinstance(edit, SetField):
            change.values.setdefault(edit.index, {})[edit.field] = None if edit.value == "" else edit.value
            if edit.field == "writeSet" and entries[edit.index].write_set_guessed:  # what is typed is no guess
                change.values[edit.index].setdefault("writeSetGuessed", None)
        else:
            values = change.values.setdefault(edit.index, {})
            _draft(entries[edit.index], FIELDS[edit.section][edit.field], values).put(edit.old, edit.new)
    for section, change in changes.items():
        entries = entries_of(plan, section)
        news = ((index, _news(entries[index], section, values)) for index, values in change.values.items())
        change.values = {index: values for index, values in news if values and index not in change.removed}
    return changes


def _draft(owner: Any, field: Field, values: dict[str, Any]) -> _ListDraft:
    if not isinstance(values.get(field.name), _ListDraft):
        if field.name in values:
            owner = _changed(owner, {field.name: field}, {field.name: values[field.name]})
        if field.name in owner.unreadable:
            raise EditError(f"Mend {field.name} first, or this edit would lose it.", *owner.place_of(field.name))
        values[field.name] = _ListDraft(getattr(owner, field.attribute))
    draft: _ListDraft = values[field.name]
    return draft


def _news(owner: Any, section: Section, values: Mapping[str, Any]) -> dict[str, Any]:
    settled = {name: value.entries() if isinstance(value, _ListDraft) else value for name, value in values.items()}
    news = {name: value for name, value in settled.items() if not _has_already(owner, section, name, value)}
    if section == "tasks" and owner.write_set_guessed and news.keys() & {"writeSet", "writeSetGuessed"}:
        # The two go together, since a guess may come from the task's text and stand in no field.
        news = {"writeSet": settled.get("writeSet", owner.write_set), "writeSetGuessed": True} | news
    return news


def _has_already(owner: Any, section: Section, name: str, value: Any) -> bool:
    """A default or a null may be written out, so only the text can tell whether there is a field to remove."""
    if value is None or name in owner.unreadable:
        return False
    if field := FIELDS[section].get(name):
        return bool(_changed(owner, {name: field}, {name: value}) == owner)
    return bool((owner.own_fields or {}).get(name) == value)


def changed_plan(plan: Plan, changes: Changes) -> Plan:
    """The plan as it should read after the changes. Its source, lines and findings are still the old ones."""
    tasks = _changed_entries(plan, "tasks", changes["tasks"], Task(""))
    settings: Plan = _changed(plan, FIELDS["plan"], changes["plan"].values.get(0, {}))
    return replace(
        settings,
        tasks=split_joined_ids(tasks, plan.location.file),
        agents=tuple(_changed_entries(plan, "agents", changes["agents"], Agent(""))),
    )


def paired(plan: Plan, changed: Plan, change: SectionChanges) -> Iterator[tuple[Task | None, Task, Mapping[str, Any]]]:
    """Each task that was changed or added: as it was, if it was there; as it is in `changed`; and its new values."""
    staying = [index for index in range(len(plan.tasks)) if index not in change.removed]
    for index, task in zip(staying, changed.tasks, strict=False):
        if index in change.values:
            yield plan.tasks[index], task, change.values[index]
    for task, values in zip(changed.tasks[len(staying) :], change.added, strict=True):
        yield None, task, values


def _changed_entries(plan: Plan, section: Section, change: SectionChanges, blank: Task | Agent) -> list[Any]:
    entries = [
        _changed(entry, FIELDS[section], change.values[index]) if index in change.values else entry
        for index, entry in enumerate(entries_of(plan, section))
        if index not in change.removed
    ]
    entries += (_changed(blank, FIELDS[section], values) for values in change.added)
    if not all(isinstance(entry.id, str) and entry.id for entry in entries):
        raise EditError(f"Every {NOUNS[section]} needs an id.")
    return entries


def _changed(owner: Any, fields: Mapping[str, Field], values: Mapping[str, Any]) -> Any:
    own = dict(owner.own_fields or {})
    unreadable = [name for name in owner.unreadable if name not in values]
    attributes = {}
    for name, value in values.items():
        if field := fields.get(name):
            try:
                plain = list(value) if isinstance(value, tuple) else value
                read = None if value is None else READERS[field.type](plain)
            except BadValue:
                read = None
                unreadable.append(name)
            attributes[field.attribute] = DEFAULTS[field.attribute] if read is None else read
            if field.type == "status":
                attributes["hold"] = read_state(value).hold if read and value else None
        elif value is None:
            own.pop(name, None)
        else:
            own[name] = value
    return replace(owner, own_fields=own or None, unreadable=tuple(unreadable), **attributes)
