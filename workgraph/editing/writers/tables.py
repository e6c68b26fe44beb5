"""Changes to a CSV, TSV or Markdown table. A cell keeps what it says already, and more is said in the table's way."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

from workgraph.editing.writers import Revision, spliced
from workgraph.editing.writers.table_cells import RowText
from workgraph.errors import EditError
from workgraph.formats.native.reverse import is_reverse
from workgraph.formats.native.writing import inline_value, quoted, task_cells, task_data
from workgraph.formats.reader import File
from workgraph.formats.shared.values import MINUTES_PER, NO_ENTRIES, split_list
from workgraph.formats.tables import delimited, markdown
from workgraph.formats.tables.cells import BLANKS, marked, read_cell
from workgraph.formats.tables.headings import COMPLETED_AT, DONE_HEADINGS, TASK, Column, place_of
from workgraph.formats.tables.joining import Group
from workgraph.formats.tables.references import References
from workgraph.formats.tables.rows import Row, Table
from workgraph.formats.tables.table import rows_of
from workgraph.lazy import cached_property, regex
from workgraph.model import Location, Task

_SAMPLE = 50  # rows
_NEW_HEADINGS = {"dependsOn": "Depends on", "writeSet": "Files", "title": "Title"}
_NOTHING = regex(rf"(?:{'|'.join(map(re.escape, BLANKS))}|read-only)(?= \(|$)", re.IGNORECASE)

Line = tuple[Table, Row]
Cell = tuple[Table, RowText, int]


def write(revision: Revision) -> Mapping[str, str]:
    tables = _Tables(_group(revision), revision)
    for old, new in revision.changed:
        tables.change(old, new)
    for task in revision.added:
        tables.add(task)
    for task in revision.removed:
        tables.remove(task)
    return tables.texts()


def _group(revision: Revision) -> Group:
    plan = revision.plan
    files = [File(name, text, alone=True) for name, text in revision.texts.items()]
    groups = markdown.groups(files[0]) if plan.format == "markdown" else delimited.groups(files)
    for group in groups:
        lines = (Location(table.file.name, row.line) for table in group.tables for row in table.rows)
        if not plan.tasks or plan.tasks[0].location in lines:
            return group
    raise EditError("This plan's table cannot be found in its text. Edit the text instead.")


class _Tables:
    """The tables of one plan, while they are being changed."""

    def __init__(self, group: Group, revision: Revision) -> None:
        self._tables, self._revision = group.tables, revision
        records, self._names, aside = rows_of(group)
        self._references = References(self._tables, records, self._names, aside)
        self._titles = {task.id: task.title for task in revision.plan.tasks}
        self._lines: dict[str, list[Line]] = defaultdict(list)  # the rows about each task, and about no other
        for table in self._tables:
            ids_at = place_of(table.columns, "id")
            for row in table.rows:
                id = read_cell(table.id_column, row.cell(ids_at))
                if id and len(ids := self._names.listed(id) or []) == 1:
                    self._lines[ids[0]].append((table, row))
        self._texts: dict[tuple[Table, int], RowText] = {}  # by line, or by a number below 0 for a new row

    def _text(self, table: Table, row: Row) -> RowText:
        if (table, row.line) not in self._texts:
            self._texts[table, row.line] = RowText(table, row)
        return self._texts[table, row.line]

    def _lines_of(self, task: Task) -> list[Line]:
        """Of tasks that share an id, each has only its own row."""
        lines = self._lines[task.id]
        own = [(table, row) for table, row in lines if (table.file.name, row.line) == task.location]
        return own + [(table, row) for table, row in lines if not own or table is not own[0][0]]

    def _cells(self, lines: Sequence[Line], fits: Callable[[Column], bool]) -> list[Cell]:
        return [
            (table, self._text(table, row), place)
            for table, row in lines
            for place, column in enumerate(table.columns)
            if fits(column)
        ]

    def _cells_for(self, lines: Sequence[Line], name: str) -> list[Cell]:
        """Those that hold a field. If there is none, the task's table gets a column for it."""
        field = TASK[name.casefold()]
        if lines and not self._cells(lines, lambda column: column.field is field):
            self._add_column(lines[0][0], Column(_NEW_HEADINGS[name], field))
        return self._cells(lines, lambda column: column.field is field)

    def _add_column(self, table: Table, column: Column) -> None:
        width = len(table.columns)
        table.columns.append(column)
        for row in (table.header, *table.repeated_headers):
            self._text(table, row)[width] = column.heading
        for row in table.rows:
            if len(row.cells) == width:  # prose and headings are shorter, and stay as they are
                self._text(table, row).widen(width + 1)
        if not table.separator:
            start = table.header.span[1]
            rule = Row(table.header.line + 1, [], (start, (table.file.text + "\n").index("\n", start) + 1))
            self._text(table, rule).widen(width + 1, "---")

    def change(self, old: Task, new: Task, lines: Sequence[Line] = ()) -> None:
        lines = lines or self._lines_of(old)
        if old.depends_on != new.depends_on:
            self._set_dependencies(old, new, lines)
        if old.write_set != new.write_set and not new.write_set_guessed:
            self._set_files(new.write_set, lines)
        before, after = task_data(old), task_data(new)
        changed = {name for name in before | after if before.get(name) != after.get(name)} - {"dependsOn", "writeSet"}
        values = task_cells(after, self._names.ids) if changed else {}
        for table, text, place in self._cells(lines, lambda column: _name_of(column) in changed):
            column = table.columns[place]
            value = _in_column(column, new, values.get(_name_of(column), ""))
            if value or after.get(_name_of(column)) is None:  # or else no cell can hold it
                text[place] = text.spelt(value, as_code=text[place].startswith("`"))

    def _set_dependencies(self, old: Task, new: Task, lines: Sequence[Line]) -> None:
        ids_in = self._references.ids_in
        self._unblock(old.id, set(old.depends_on).difference(new.depends_on))
        # What a column such as "Blocks" says is not said again.
        cells = self._cells(lines, lambda column: column.field is TASK["dependson"])
        stated = {id for cell in cells for id in ids_in(_read(cell))}
        wanted = [id for id in new.depends_on if id in stated or id not in old.depends_on]
        if wanted or stated:
            _set_list(self._cells_for(lines, "dependsOn"), wanted, ids_in, self._name)

    def _set_files(self, files: Sequence[str] | None, lines: Sequence[Line]) -> None:
        def paths_in(text: str) -> list[str]:
            return list(read_cell(Column("", TASK["writeset"]), text) or ()) if text else []

        cells = self._cells_for(lines, "writeSet")
        if files:
            _set_list(cells, files, paths_in, str)
        else:
            for _, text, place in cells:
                text[place] = "" if files is None else "none"

    @cached_property
    def _example(self) -> tuple[str, str]:
        """An entry of the table that names a task, and that task's id."""
        for table in self._tables:
            for row in table.rows:
                for entry in split_list(row.cell(place_of(table.columns, "dependsOn"))):
                    if id := self._names.one(entry):
                        return entry, id
        return "", ""

    def _name(self, id: str) -> str:
        """A task as the table names others: by row number, by title, as `#2` or `Task 2`, or by id."""
        entry, example = self._example
        if numbers := self._references.row_numbers:
            name = next((number for number, other in numbers.items() if other == id), id)
        elif entry and entry == self._titles.get(example):
            name = self._titles.get(id) or id
        elif example.startswith(entry) and entry != example:  # "T1" for "T1: Models"
            name = re.split("[:. ]", id)[0]
        else:
            name = entry.removesuffix(example) + id if entry.endswith(example) else id
        return name if self._references.ids_in(name) == [id] else id

    def add(self, task: Task) -> None:
        table = next(table for table in reversed(self._tables) if table is self._tables[0] or self._has_tasks(table))
        rows = [row for lines in self._lines.values() for other, row in lines if other is table and row.line > 0]
        last = max(rows, default=table.header)
        text = RowText(table, last)
        if last is table.header and not table.separator:
            text.end = (table.file.text + "\n").index("\n", last.span[1])  # below the rule
        text.start = text.end
        text.blank()
        row = Row(-len(self._texts) - 1, [])
        self._texts[table, row.line] = text
        self._lines[task.id].append((table, row))
        self._names.add(task.id, task.title)
        if task.title and not table.id_column.names_a_task:
            self._cells_for([(table, row)], "title")
        self.change(Task(""), task, [(table, row)])

    def _has_tasks(self, table: Table) -> bool:
        lines = {task.location.line for task in self._revision.plan.tasks if task.location.file == table.file.name}
        return any(row.line in lines for row in table.rows)

    def remove(self, task: Task) -> None:
        if self._references.row_numbers:
            raise EditError("The dependencies in this table are row numbers, which would shift. Edit the text instead.")
        for table, row in self._lines_of(task):
            self._text(table, row).is_removed = True
        self._unblock(task.id, task.depends_on)

    def _unblock(self, id: str, dependencies: Iterable[str]) -> None:
        """Takes the task out of their cells in a column such as "Blocks"."""
        ids_in, lines = self._references.ids_in, [line for each in dependencies for line in self._lines[each]]
        for cell in self._cells(lines, lambda column: is_reverse(column.heading)):
            _set_list([cell], [other for other in ids_in(_read(cell)) if other != id], ids_in, self._name)

    def texts(self) -> dict[str, str]:
        splices: dict[File, list[tuple[int, int, str]]] = defaultdict(list)
        for (table, line), text in self._texts.items():
            if text.is_removed:
                splices[table.file].append((text.start - 1, text.end, ""))
            elif line < 0:
                text.widen(len(table.columns))
                splices[table.file].append((text.end, text.end, f"\n{text}"))
            else:
                splices[table.file].append((text.start, text.end, str(text)))
        return {file.name: spliced(file.text, its_own) for file, its_own in splices.items()}


def _name_of(column: Column) -> str:
    return column.field.name if column.field else column.heading


def _read(cell: Cell) -> str:
    _, text, place = cell
    return text.read(text[place])


def _in_column(column: Column, task: Task, value: str) -> str:
    """A duration goes by the column's unit, and a status by what its heading asks."""
    duration = task.duration
    if column.unit in MINUTES_PER and duration and duration.timed and duration.text.endswith(f" {column.unit}"):
        return duration.text.removesuffix(f" {column.unit}")
    if column.field is TASK["status"]:
        if column.key == COMPLETED_AT:
            raise EditError(f'"{column.heading}" holds dates, so a status cannot be set here. Set it in the tracker.')
        if column.key in DONE_HEADINGS and value in ("", "completed"):
            return ("100%" if value else "0%") if "%" in column.key else "yes" if value else "no"
        return value or "pending"
    return value


def _set_list(
    cells: Sequence[Cell], wanted: Sequence[str], values_in: Callable[[str], list[str]], name: Callable[[str], str]
) -> None:
    """Keeps each entry that still holds, as it is written, and adds the rest to the last cell."""
    found: list[str] = []
    for cell in cells:
        table, text, place = cell
        as_code, joiner, nothing = _style(table, place)
        entries = split_list(_NOTHING.sub("", text[place]))
        remarks = [entry for entry in entries if entry.startswith("(") and entry.endswith(")")]
        kept = []
        for entry in (entry for entry in entries if entry not in remarks):
            values = values_in(text.read(entry))
            staying = [value for value in values if value in wanted]
            kept += [entry] if staying == values else [text.spelt(name(value), as_code) for value in staying]
            found += staying
        missing = [value for value in wanted if value not in found] if cell is cells[-1] else []
        added = [text.spelt(name(value), as_code) for value in missing]
        if kept == entries and kept:
            text[place] = joiner.join([text[place], *added])
        elif kept + added or (entries and not remarks):
            text[place] = " ".join([joiner.join(kept + added) or nothing, *remarks])
    if list(dict.fromkeys(value for cell in cells for value in values_in(_read(cell)))) != list(wanted):
        # Their order, or a comma within one of them, calls for a list that is written anew.
        for _, text, place in cells:
            text[place] = ""
        _, text, place = cells[-1]
        listed = ", ".join(wanted)
        is_plain = marked(listed) == listed and values_in(listed) == list(wanted)
        text[place] = text.spelt(listed if is_plain else inline_value(list(wanted), quoted))


@lru_cache(maxsize=8)
def _style(table: Table, place: int) -> tuple[bool, str, str]:
    """Whether a column's entries are code, what stands between two, and what stands for none."""
    texts = [RowText(table, row)[place] for row in table.rows[:_SAMPLE]]
    joiners = Counter(joiner for text in texts for joiner in re.findall(r"[,;] ?|\n", re.sub(r"[({].*", "", text)))
    blanks = Counter(text for text in texts if not text or text.casefold() in NO_ENTRIES)
    is_files = table.columns[place].field is TASK["writeset"]  # there "none" would say that it is read-only
    nothing = "" if is_files else max(blanks, key=blanks.__getitem__, default="")
    return any(text.startswith("`") for text in texts), max(joiners, key=joiners.__getitem__, default=", "), nothing
