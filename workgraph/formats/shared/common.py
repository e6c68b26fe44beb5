"""What the readers of all tools need: forgiving values, folded notes, and the finished plan."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import filterfalse, pairwise
from typing import Any, NamedTuple

from workgraph import limits
from workgraph.formats.reader import File
from workgraph.formats.shared.cycles import drop_closing_edges
from workgraph.formats.shared.values import (
    NO_ENTRIES,
    NOT_KNOWN,
    READERS,
    BadValue,
    State,
    read_duration,
    read_text,
    state_named,
)
from workgraph.grouping import grouped
from workgraph.model import Duration, Finding, Location, Plan, Source, Task
from workgraph.rules.reading import IMPORT_NOTE, INVALID_FIELD, NOT_READ
from workgraph.rules.rule import Rule
from workgraph.wording import listing, quote

NO_TIME = Duration(0, False, "0")
UNKNOWN_STATUS = "A status that is not known counts as pending: {}."


class _Folded(NamedTuple):
    rule: Rule
    location: Location
    items: dict[str, None]
    tasks: dict[str, None]
    may_hide_edge: bool = False


class Notes:
    """A reader's findings. Those with the same wording fold into one, placed at the first of them."""

    def __init__(self) -> None:
        self._damage: list[Finding] = []
        self._folded: dict[str, _Folded] = {}

    def add(self, wording: str, location: Location, item: str = "") -> None:
        """A guess that hides nothing. The items are listed where the wording has `{}`."""
        self._folded.setdefault(wording, _Folded(IMPORT_NOTE, location, {}, {})).items[item] = None

    def not_read(
        self, wording: str, location: Location, item: str = "", *tasks: str, may_hide_edge: bool = False
    ) -> None:
        """The same for what may hide a task, an order, a path, a status or a size. It is a warning about `tasks`."""
        folded = self._folded.setdefault(wording, _Folded(NOT_READ, location, {}, {}, may_hide_edge))
        folded.items[item] = None
        folded.tasks.update(dict.fromkeys(tasks))

    def lost(self, message: str, location: Location) -> None:
        """Damage that may have cost a task or an edge, and so withholds the estimate."""
        self._damage.append(INVALID_FIELD.finding(message, (), location, may_hide_edge=True))

    def given_twice(self, key: str, location: Location) -> None:
        self.lost(f"{quote(key)} is given twice. Keep one.", location)

    def findings(self) -> tuple[Finding, ...]:
        notes = [
            rule.finding(wording.replace("{}", listing(items)), tuple(tasks), location, may_hide_edge=may_hide_edge)
            for wording, (rule, location, items, tasks, may_hide_edge) in self._folded.items()
        ]
        return (*self._damage, *notes)


def text_of(value: Any) -> str | None:
    """Another tool's field is never a fault, so a value of an odd type counts as absent."""
    if isinstance(value, str) and value.isascii():  # nearly every value
        return value.strip() or None
    return read_text(value) if isinstance(value, str | bool) else None


def time_of(text: str | None) -> Duration | None:
    """A duration with a unit, or None. Zero would turn a task into a milestone."""
    try:
        duration = read_duration(text)
    except BadValue:
        return None
    return duration if duration and duration.timed and duration.amount else None


def duration_of(text: str | None, location: Location, notes: Notes, id: str) -> Duration | None:
    """Like `time_of`, with a warning where something is written that is no time."""
    duration = time_of(text)
    if text and not duration and text != "0" and text.casefold() not in NOT_KNOWN | NO_ENTRIES:
        notes.not_read("A size that is not a time such as 30m or 2-4h is not read: {}.", location, quote(text), id)
    return duration


def state_of(word: str | None, location: Location, notes: Notes, id: str) -> State:
    state = state_named(word or "pending")
    if word and not state:
        notes.not_read(UNKNOWN_STATUS, location, quote(word), id)
    return state or State("pending")


def joined(*texts: Any) -> str | None:
    """The pieces of a task's text, as its description."""
    return "\n\n".join(unique(map(READERS["prose"], texts))) or None


def unique(entries: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, entries))) if entries else ()


def besides(entries: Iterable[str], *others: str) -> tuple[str, ...]:
    """The entries, once each, that are not among the others."""
    return unique(filterfalse(set(others).__contains__, entries))


def natural_order(name: str) -> str:
    """A sort key that puts 2 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold())


def base_name(file: File) -> str:
    return file.name.rpartition("/")[2]


def by_folder(files: Iterable[File]) -> dict[str, list[File]]:
    in_order = sorted(files, key=lambda file: natural_order(file.name))
    return grouped((file.name.rpartition("/")[0], file) for file in in_order)


def one_after_another(tasks: Sequence[Task]) -> list[Task]:
    """Each task waits for the one above it, for no reason but their order. What is completed came first."""
    order = sorted(range(len(tasks)), key=lambda position: tasks[position].status != "completed")
    ordered = list(tasks)
    for above, position in pairwise(order):
        task, id = tasks[position], tasks[above].id
        if id not in task.depends_on:
            ordered[position] = replace(task, implied_depends_on=(*task.implied_depends_on, id), by_position=(id,))
    return ordered


def warn_behind_cancelled(tasks: Iterable[Task], cancelled: Collection[str], tool: str, notes: Notes) -> None:
    """For a tool in which only work that was done meets a dependency."""
    for task in tasks:
        if task.status == "pending" and (awaited := next((id for id in task.depends_on if id in cancelled), None)):
            wording = f"{tool} never starts a task that waits for a cancelled one. Remove the dependency of {{}}."
            item = f"{quote(task.id)} on {quote(awaited)}"
            notes.not_read(wording, task.place_of("dependsOn"), item, task.id, may_hide_edge=True)


def without_closing_edges(tasks: Sequence[Task], notes: Notes) -> tuple[Task, ...]:
    kept, dropped = drop_closing_edges(tasks)
    for task, awaited in dropped:
        wording = "An implied dependency that would close a cycle is left out: {}."
        notes.not_read(wording, task.location, f"{quote(task.id)} on {quote(awaited)}", task.id)
    return kept


def finish(format: str, tasks: Sequence[Task], notes: Notes, files: Sequence[File], title: str | None = None) -> Plan:
    """`files` is all that it takes to read this plan again, and no more: it is what a link shares."""
    name = files[0].name
    limits.WORKERS.enforce(len(tasks), name)
    limits.DEPENDENCIES.enforce(sum(len(task.depends_on) + len(task.implied_depends_on) for task in tasks), name)
    return Plan(
        without_closing_edges(tasks, notes),
        title=title,
        format=format,
        findings=notes.findings(),
        source=Source({file.name: file.text for file in files}),
        location=Location(name),
    )
