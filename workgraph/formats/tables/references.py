"""The tasks that a table's cells name as dependencies or parents."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from workgraph import limits
from workgraph.fields import loose_id, plain_key
from workgraph.formats.native.reverse import is_reverse
from workgraph.formats.native.strays.order import NO_ORDER_KEY
from workgraph.formats.shared.common import time_of
from workgraph.formats.shared.names import Names
from workgraph.formats.shared.order_words import DEPENDS
from workgraph.formats.shared.values import NO_ENTRIES, says_completed, split_list
from workgraph.formats.shared.waves import WAVE_KEY
from workgraph.formats.syntax.document import Record
from workgraph.formats.tables.cells import read_cell
from workgraph.formats.tables.headings import LEVEL_HEADING, PARENT_HEADINGS, TASK, Column, has, place_of
from workgraph.formats.tables.rows import Aside, Table
from workgraph.lazy import cached_property, regex
from workgraph.model import Location
from workgraph.wording import number, quote

_REMARK = regex(r" \(([^()]*)\)")
_AROUND_ID = regex(rf"(?i)^(?:after|{DEPENDS}) | ?[✅✓✔.]\ufe0f?$")
_PAGE_LINK = regex(r" \((?:https?://[^()\s]*+|[^()\s]*?\.(?:md|html|csv))\)")  # Notion puts one after each title
# As in Microsoft Project: finish-to-start and its three siblings, also in German, and then a lag.
_LINK = regex(r"(.*?\d) ?(FS|SS|FF|SF|EA|AA|EE|AE)?(?: ?\(?([+-]) ?([\d.,]++ ?[A-Za-z%]++)\.?\??\)?)?")
_STAGE = regex(r"(?:all (?:of )?)?(wave|batch|phase) (\d+(?:\.\d+)?)(?: tasks| complete| done)?", re.IGNORECASE)
_OWN_STAGE = regex(r"\W*(?:(wave|batch|phase) )?(\d+(?:\.\d+)?)", re.IGNORECASE)
_WAITS = regex(r"\b(?:after|once|until|needs|requires|wait\w*|blocked)\b", re.IGNORECASE)
_NO_EDGE_KEY = regex("parent|epic|child|sub|conflict|exclu|review|owner|before|next|succ|enabl|unlock|block[si]|down")


def tell_dependency_column(table: Table, names: Names) -> bool:
    """Takes a column for the dependencies if there is none, and it holds nothing but tasks from rows above."""
    if has(table.columns, "dependsOn", "impliedDependsOn"):
        return False
    ids_at = place_of(table.columns, "id")
    rows = {names.one(row.cell(ids_at)): number for number, row in enumerate(table.rows)}
    for place, column in enumerate(table.columns):
        is_other = NO_ORDER_KEY.search(column.key) or _NO_EDGE_KEY.search(column.key) or is_reverse(column.key)
        if column.field or column.is_wave or is_other or column.key == LEVEL_HEADING:
            continue
        cells = [(number, row.cell(place)) for number, row in enumerate(table.rows)]
        cells = [(number, text) for number, text in cells if text and text.casefold() not in NO_ENTRIES]
        named = ((number, names.listed(text)) for number, text in cells)
        if cells and all(ids and all(rows.get(id, -1) < number for id in ids) for number, ids in named):
            table.columns[place] = column._replace(field=TASK["dependson"], guessed=True)
            return True
    return False


def _row_numbers(table: Table, records: Sequence[Record]) -> dict[str, str]:
    """Each task by the number of its row, if dependencies are such numbers, as in a project manager's table."""
    places = [place for place, column in enumerate(table.columns) if column.field is TASK["dependson"]]
    if not table.id_column.holds_names or not places:
        return {}
    entries = {entry for row in table.rows for place in places for entry in split_list(row.cell(place))}
    numbers = {link[1] for link in map(_LINK.fullmatch, entries) if link and link[1].isdigit()}
    ids = {record.line: record["id"] for record in records if "id" in record}
    if numbers.issubset(ids.values()) or (table.id_column.key != "wbs" and any(id[0].isdigit() for id in ids.values())):
        return {}
    counted = {str(number): row.line for number, row in enumerate(table.rows, 1)}
    # In a spreadsheet people may go by the numbers in its margin, which count the header too.
    for lines in (counted, {str(row.line): row.line for row in table.rows}):
        own = {line: number for number, line in lines.items()}
        waits_for_itself = any(own[row.line] in split_list(row.cell(places[0])) for row in table.rows)
        if all(lines.get(number) in ids for number in numbers) and not waits_for_itself:
            return {number: ids[line] for number, line in lines.items() if line in ids}
    return {}


class References:
    def __init__(self, tables: Sequence[Table], records: Sequence[Record], names: Names, aside: Aside) -> None:
        self._tables, self._records, self._names, self._aside = tables, records, names, aside
        self.row_numbers = _row_numbers(tables[0], records) if len(tables) == 1 else {}
        self._has_files = any(record.get("writeSet") for record in records)

    def _guess(self, wording: str, place: Location, item: str = "", sure: bool = True) -> None:
        """An order that is guessed wrongly only lengthens a plan, unless there are files: then it hides a conflict."""
        (self._aside.notes.not_read if self._has_files or not sure else self._aside.notes.add)(wording, place, item)

    def split_dependencies(self) -> None:
        """Turns each cell of dependencies, or of dependants, into a list of ids, in place."""
        self._report_guesses()
        edges, ids = 0, self._names.ids
        reverse = list(filter(is_reverse, {key for record in self._records for key in record}))
        for record in self._records:
            for key in ("dependsOn", "impliedDependsOn", *reverse):
                if isinstance(text := record.get(key), str) and (self.row_numbers or text not in ids):
                    if not self.row_numbers and ids.issuperset(plain := text.split(", ")):  # nearly every cell
                        record[key] = plain
                        edges += len(plain)
                        continue
                    entries: list[str] = []
                    lags: list[str] = []
                    for entry in self._entries(text, record):
                        entries += self._meant(entry, record, lags) or [entry]
                        limits.DEPENDENCIES.enforce(edges + len(entries), record.file)
                    if key not in reverse or not ids.isdisjoint(entries):
                        record[key] = entries
                        edges += len(entries)
                    if lags:
                        self._add_lag(record, lags, own=key not in reverse)

    def ids_in(self, text: str) -> list[str]:
        """What a cell of dependencies names."""
        listed = read_cell(Column("", TASK["dependson"]), text) if text else []
        if isinstance(listed, list) or (listed in self._names.ids and not self.row_numbers):
            return listed if isinstance(listed, list) else [listed]
        return [id for entry in self._entries(listed, Record()) for id in self._meant(entry, Record(), []) or [entry]]

    def _report_guesses(self) -> None:
        for table in self._tables:
            place = Location(table.file.name, table.header.line)
            for column in (column for column in table.columns if column.guessed):
                wording = (
                    'The heading {} is not known, and its tasks were taken to come first. If so, call it "Depends on".'
                )
                self._guess(wording, place, quote(column.heading))
            if self.row_numbers:
                first = self.row_numbers.get("1") or next(iter(self.row_numbers.values()))
                row = next(number for number, id in self.row_numbers.items() if id == first)
                wording = "Dependencies were read as row numbers, with {}. A column of ids would settle it."
                has_gap = any(below.after_gap for _, below in pairwise(table.rows))
                self._guess(wording, place, f"{quote(first)} as row {row}", sure=not has_gap)

    def _entries(self, text: str, record: Record) -> list[str]:
        """`T1 (the schema)` is T1, and `None (with T2)` is none. The remark is kept, since it may name more."""
        entries, names = split_list(text), self._names
        if names.ids.issuperset(entries):
            return entries
        if names.one(text):
            return [text]
        if len(titles := _PAGE_LINK.split(text)) > 1 and not titles[-1]:
            titles = [title.strip(", \n") for title in titles[:-1]]
            if all(map(names.one, titles)):
                return titles
        bare = []
        for entry in entries:
            remarks = [] if names.one(entry) or _LINK.fullmatch(entry) else _REMARK.findall(entry)
            bare += split_list(_REMARK.sub("", entry) if remarks else entry)
            for remark in remarks:
                self._aside.remarks.append((record, remark))
                if _WAITS.search(remark) and not bare and not names.mentioned(_WAITS.sub(",", remark)):
                    wording = "This may wait for something, but names no task: {}."
                    place = Location(record.file, record.line)
                    self._aside.notes.not_read(wording, place, quote(text), record.get("id", ""), may_hide_edge=True)
        return bare

    def _meant(self, entry: str, record: Record, lags: list[str]) -> list[str] | None:
        if entry in self.row_numbers:
            return [self.row_numbers[entry]]
        place = Location(record.file, record.line)
        if not self._names.one(entry):
            entry = _AROUND_ID.sub("", entry)
        if ids := self._names.several(entry):
            number = loose_id(entry).removesuffix(".0").rpartition(" ")[2].lstrip("#")
            if ids[0] != entry and self._names.one(entry) and number not in loose_id(ids[0]):
                wording = "A dependency that is no id is read as the task with that title or number: {}."
                self._aside.notes.add(wording, place, f"{quote(entry)} as {quote(ids[0])}")
            return ids
        if (stage := _STAGE.fullmatch(entry)) and (ids := self._stages.get((stage[1].casefold(), float(stage[2])))):
            return ids
        link = _LINK.fullmatch(entry) if len(entry) <= limits.NAME_LENGTH.most else None
        if not link or not (id := self.row_numbers.get(link[1]) or self._names.one(link[1])):
            return None
        if link[2] not in (None, "FS", "EA") or link[3] == "-":
            self._guess("A link that lets two tasks overlap is read as a wait for the finish: {}.", place, quote(entry))
        lags += [link[4]] if link[3] == "+" else []
        return [id]

    @cached_property
    def _stages(self) -> dict[tuple[str, float], list[str]]:
        """The tasks of each wave and each phase."""
        stages = defaultdict(list)
        for record in (record for record in self._records if "id" in record):
            for key, value in record.items():
                is_wave = WAVE_KEY.fullmatch(plain_key(key))
                if (is_wave or key == "group") and (stage := _OWN_STAGE.match(str(value))):
                    word = stage[1] or (("batch" if "batch" in key.casefold() else "wave") if is_wave else "phase")
                    stages[word.casefold(), float(stage[2])].append(record["id"])
        return stages

    def _add_lag(self, record: Record, lags: list[str], own: bool) -> None:
        """A plan has no idle time, so the task takes that much longer. Its finish is then never too early."""
        place, id = Location(record.file, record.line), record.get("id", "")
        times = [time for time in map(time_of, lags) if time]
        duration = time_of(record["duration"]) if isinstance(record.get("duration"), str) else None
        if own and duration and not duration.spread and len(times) == len(lags):
            lag = max(times)
            record["duration"] = f"{number(duration.amount + lag.amount).replace(',', '')}m"
            self._aside.notes.add("A lag is added to the task that waits: {}.", place, f"{lag.text} to {quote(id)}")
        else:
            self._aside.notes.not_read("A lag is left out: {}.", place, f"{quote(lags[0])} of {quote(id)}", id)

    def take_parents(self) -> dict[str, list[str]]:
        """Each row's parent, from a column of parents or outline levels.

        A row that writes files, or that its child waits for, is work of its own and contains nothing.
        """
        headings = dict.fromkeys(column.heading for table in self._tables for column in table.columns)
        columns = [heading for heading in headings if plain_key(heading) in PARENT_HEADINGS]
        levels = next((heading for heading in headings if plain_key(heading) == LEVEL_HEADING), None)
        rows = {record["id"]: record for record in self._records if "id" in record} if columns or levels else {}
        parents = {}
        above: list[tuple[int, str]] = []
        for id, record in rows.items():
            named = {key: self._names.one(_PAGE_LINK.sub("", str(record[key]))) for key in columns if key in record}
            if levels and re.fullmatch(r"[0-9]{1,2}", level := str(record.get(levels))):
                above = [*(row for row in above if row[0] < int(level)), (int(level), id)]
                named[levels] = above[-2][1] if len(above) > 1 else None
            written = record.get("dependsOn")
            awaited = written if isinstance(written, list) else [written]
            for key, parent in named.items():
                if parent and parent != id and not rows[parent].get("writeSet") and parent not in awaited:
                    if not _is_done(rows[parent]) or _is_done(record):  # a closed parent finishes no open child
                        parents[id] = [parent]
                    record.key_lines = tuple(line for name, line in record.lines().items() if name != key)
                    del record[key]  # it has been read, and is no stray field
        return parents


def _is_done(record: Record) -> bool:
    return says_completed(str(record.get("status")))
