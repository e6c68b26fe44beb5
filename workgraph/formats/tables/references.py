"""The tasks that a table's cells name: by id, by number or by title, as people and trackers write them."""

import re
from collections.abc import Sequence

from workgraph import limits
from workgraph.fields import loose_id, plain_key
from workgraph.formats.native.strays import is_reverse
from workgraph.formats.shared.common import Notes
from workgraph.formats.shared.values import NO_ENTRIES, split_list
from workgraph.formats.syntax.document import Record
from workgraph.formats.tables.columns import LEVEL_HEADING, PARENT_HEADINGS
from workgraph.lazy import cached_property
from workgraph.model import Location
from workgraph.wording import quote

_REMARK = re.compile(r" \(([^()]*)\)")
_PAGE_LINK = re.compile(r" \((?:https?://[^()\s]*+|[^()\s]*?\.(?:md|html|csv))\)")  # Notion puts one after each title
_JOINERS = frozenset({"and", "&", "+", "|", "/", "-", "*", "•"})
_NOUN = re.compile(r"^(?:(?:task|step)s?[ -]?)?#?(?=\d)|^tasks? ", re.IGNORECASE)
_LABEL = re.compile(r"(?:task |step )?[a-z-]{0,12}\d[\w.-]{0,12}?(?=[:.]? )", re.IGNORECASE)  # T1, in "T1: Models"
_RANGE = re.compile(r"(\D{0,20}?)(\d{1,6}) ?(?:[-–—]|\.\.|to) ?\1?(\d{1,6})")
_TYPED_LINK = re.compile(r"(\d+)(?:FS|SS|FF|SF)(?: ?[+-] ?[\d.]+ ?[a-z%?]*)?")  # as in Microsoft Project


def _loose(name: str) -> str:
    return _NOUN.sub("", loose_id(name))


class References:
    def __init__(self, records: Sequence[Record], file: str, notes: Notes) -> None:
        self._records, self._file, self._notes = records, file, notes
        self._rows = [(record["id"], record) for record in records if isinstance(record.get("id"), str)]
        self._ids = {id for id, _ in self._rows}

    @cached_property
    def _aliases(self) -> dict[str, str | None]:
        """Each other name of a task. One that fits several tasks means none."""
        aliases: dict[str, str | None] = {}
        for id, record in self._rows:
            label = _LABEL.match(id)
            for name in (id, label and label[0], record.get("title"), record.get("Issue id")):
                if isinstance(name, str) and aliases.setdefault(_loose(name), id) != id:
                    aliases[_loose(name)] = None
        return aliases

    def _one(self, name: str) -> str | None:
        if name in self._ids:
            return name
        return self._aliases.get(_loose(name)) or self._aliases.get(_loose(name.removesuffix(".0")))

    def split_dependencies(self) -> None:
        """Turns each cell of dependencies, or of dependants, into a list of ids, in place."""
        edges = 0
        reverse = list(filter(is_reverse, {key for record in self._records for key in record}))
        for record in self._records:
            for key in ("dependsOn", "impliedDependsOn", *reverse):
                if isinstance(text := record.get(key), str) and text not in self._ids:
                    entries: list[str] = []
                    for entry in self._entries(text):
                        entries += self._meant(entry, record) or [entry]
                        limits.DEPENDENCIES.enforce(edges + len(entries), self._file)
                    if key not in reverse or not self._ids.isdisjoint(entries):
                        record[key] = entries
                        edges += len(entries)

    def _entries(self, text: str) -> list[str]:
        """`T1 (the schema)` is T1, and `None (with T2)` is none. A remark that may add an edge stays, as a fault."""
        entries = split_list(text)
        if self._ids.issuperset(entries):
            return entries
        if self._one(text):
            return [text]
        if len(titles := _PAGE_LINK.split(text)) > 1 and not titles[-1]:
            titles = [title.strip(", \n") for title in titles[:-1]]
            if all(map(self._one, titles)):
                return titles
        bare = _REMARK.sub("", text)
        if bare.strip("()").casefold() in NO_ENTRIES:
            return []
        remarks = re.findall(r"[\w.-]+", " ".join(_REMARK.findall(text)))
        return split_list(bare) if self._ids.isdisjoint(remarks) and not all(map(self._one, entries)) else entries

    def _meant(self, entry: str, record: Record) -> list[str] | None:
        """The ids in `Task 1`, `T1 and T2`, `#1 #2`, `T1-T4` or `2FS+1d`, provided that each of them is one."""
        if id := self._one(entry):
            if id != entry and not _loose(id).startswith(_loose(entry).removesuffix(".0")):
                wording = "A dependency that is no id is read as the task with that title or number: {}."
                self._notes.add(wording, Location(self._file, record.line), f"{quote(entry)} as {quote(id)}")
            return [id]
        if link := _TYPED_LINK.fullmatch(entry):
            names = [link[1]]
            if entry != f"{link[1]}FS":
                wording = "A link with a lag or of another type is read as a plain wait for the finish: {}."
                self._notes.add(wording, Location(self._file, record.line), quote(entry))
        elif (span := _RANGE.fullmatch(entry)) and 0 < int(span[3]) - int(span[2]) < len(self._ids):
            names = [span[1] + str(number).zfill(len(span[2])) for number in range(int(span[2]), int(span[3]) + 1)]
        else:
            names = [word for word in re.sub(r"(?i)\b(?:task|step)s? ", "", entry).split() if word not in _JOINERS]
        ids = list(filter(None, map(self._one, names)))
        return ids if len(ids) == len(names) else None

    def take_parents(self, headings: Sequence[str]) -> dict[str, list[str]]:
        """Each row's parent, from a column of parents or outline levels.

        A row that writes files, or that its child waits for, is work of its own and contains nothing.
        """
        columns = [heading for heading in dict.fromkeys(headings) if plain_key(heading) in PARENT_HEADINGS]
        levels = next((heading for heading in headings if plain_key(heading) == LEVEL_HEADING), None)
        writers = {id for id, record in self._rows if record.get("writeSet")}
        parents = {}
        above: list[tuple[int, str]] = []
        for id, record in self._rows if columns or levels else ():
            named = {key: self._one(_PAGE_LINK.sub("", str(record[key]))) for key in columns if key in record}
            if levels and re.fullmatch(r"[0-9]{1,2}", level := str(record.get(levels))):
                above = [*(row for row in above if row[0] < int(level)), (int(level), id)]
                named[levels] = above[-2][1] if len(above) > 1 else None
            written = record.get("dependsOn")
            awaited = written if isinstance(written, list) else [written]
            for key, parent in named.items():
                if parent and parent != id and parent not in writers and parent not in awaited:
                    parents[id] = [parent]
                    del record[key]  # it has been read, and is no stray field
        return parents
