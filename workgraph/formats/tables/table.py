"""The tables of one plan → a Plan. CSV, workbooks and Markdown tables all come through here."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from workgraph.formats.native.records import read_records
from workgraph.formats.native.strays import with_doubts
from workgraph.formats.reader import import_note
from workgraph.formats.shared.common import Notes, unique, without_closing_edges
from workgraph.formats.shared.hierarchy import nest
from workgraph.formats.shared.names import Names
from workgraph.formats.shared.remarks import Remarks
from workgraph.formats.shared.waves import WAVE_TITLE, in_waves, order_waves, read_wave
from workgraph.formats.syntax.document import Record
from workgraph.formats.syntax.markdown import Line
from workgraph.formats.tables.headings import Column, has
from workgraph.formats.tables.joining import Group, joined_records
from workgraph.formats.tables.prose import check_prose
from workgraph.formats.tables.references import References, tell_dependency_column
from workgraph.formats.tables.rows import Aside
from workgraph.model import Finding, Location, Plan, Source, Task
from workgraph.wording import quote


def read_tables(group: Group, format: str, prose: Iterable[Line] = ()) -> Plan:
    """`prose` is the text around the tables."""
    tables, file = group.tables, group.tables[0].file
    records, names, aside = rows_of(group)
    references = References(tables, records, names, aside)
    aside.findings += _read_thousands_points(records)
    references.split_dependencies()
    parents = references.take_parents()
    plan = read_records(aside.settings | {"tasks": records}, file.name, format)

    notes = aside.notes
    tasks: Sequence[Task] = _nested(plan.tasks, parents, notes) if parents else plan.tasks
    columns = [column for table in tables for column in table.columns]
    tasks = _in_waves(tasks, columns, {parent for [parent] in parents.values()}, notes)
    plan = replace(plan, tasks=without_closing_edges(tasks, notes) if tasks is not plan.tasks else plan.tasks)

    remarks = Remarks(plan.tasks, notes)
    for record, remark in aside.remarks:
        if record.get("id") in remarks.by_id:
            remarks.check_order(remark, Location(record.file or file.name, record.line), record["id"], implied="after")
    check_prose([*prose, *aside.prose], file.name, remarks)
    for rival in group.rivals:
        wording = "This table of tasks is left out, as another plan or another version. If it is neither, join the two."
        notes.not_read(wording, Location(file.name, rival.header.line))
    # A second table may call a task by another name than its id.
    named = (each._replace(tasks=unique(map(remarks.names.one, each.tasks))) for each in notes.findings())
    findings = (*aside.findings, *plan.findings, *named)
    source = Source({table.file.name: table.file.text for table in tables})
    return with_doubts(replace(plan, findings=findings, source=source))


def rows_of(group: Group) -> tuple[list[Record], Names, Aside]:
    """Reads the rows once more if their tasks show that some column holds dependencies."""
    while True:
        names, aside = Names(), Aside()
        records = joined_records(group.tables, names, aside)
        if not [table for table in group.tables if tell_dependency_column(table, names)]:
            return records, names, aside


def _nested(tasks: Sequence[Task], parents: Mapping[str, Sequence[str]], notes: Notes) -> list[Task]:
    parts: dict[str, float] = defaultdict(float)
    for task in tasks:
        for parent in parents.get(task.id, ()):
            parts[parent] += task.duration.amount if task.duration else 0
    for task in tasks:
        if task.id in parts and task.duration and task.duration.amount > parts[task.id] + 1e-9:
            wording = "A parent's duration is left out, though it is more than those of its children together: {}."
            notes.not_read(wording, task.location, quote(task.id), task.id)
    return nest(tasks, parents, notes)


def _in_waves(tasks: Sequence[Task], columns: list[Column], parents: set[str], notes: Notes) -> Sequence[Task]:
    # In an export, `group` and `ownFields` only say what they would in YAML, and the order is written out.
    keys = {column.heading for column in columns if column.is_wave} | (set() if has(columns, "ownFields") else {"wave"})
    by_group = all(column.heading != "group" for column in columns)
    ranks = {}
    for task in tasks:
        written = [str(value) for key, value in (task.own_fields or {}).items() if key in keys]
        written += [task.group] if by_group and task.group and WAVE_TITLE.match(task.group) else []
        if written and task.id not in parents and (wave := read_wave(written[0])):
            ranks[task.id] = wave.rank
    if len(waves := in_waves(ranks)) < 2:
        return tasks
    notes.add("Each wave waits for the one before it.", next(task.location for task in tasks if task.id in ranks))
    return order_waves(tasks, waves)


def _read_thousands_points(records: list[Record]) -> Iterator[Finding]:
    """In a column with decimal commas, `1.200` is twelve hundred."""
    timed = [record for record in records if isinstance(record.get("duration"), str)]
    if any(re.match(r"[\d.]++,\d{1,2}\b", record["duration"]) for record in timed):
        for record in timed:
            written = record["duration"]
            record["duration"] = re.sub(r"^([1-9]\d{0,2})\.(?=\d{3}\b)", r"\1", written)
            if record["duration"] != written:
                message = f"{quote(written)} was read as {quote(record['duration'])}, since others have decimal commas."
                yield import_note(message, Location(record.file, record.line))
