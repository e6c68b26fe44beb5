"""Markdown → an outline: which lines start a task, and which belong to it."""

import re

from workgraph import limits
from workgraph.formats.outlines.labels import (
    LIST_ENTRY,
    MARGIN,
    FieldReader,
    fields_on,
    in_cell,
    indent_of,
    kind_of,
    leading_label,
)
from workgraph.formats.outlines.outline import PHASE, Item, Outline, Section, id_key
from workgraph.formats.outlines.shapes import MORE_IDS, shape
from workgraph.formats.reader import File, Sureness
from workgraph.formats.syntax.markdown import Line, scan
from workgraph.grouping import grouped
from workgraph.lazy import regex

_COMMENTARY = regex(
    r"\W*+(?:\d[\d.]* )?(?:\w[\w-]* ){0,3}(?:dependenc|parallel|notes|strategy|checklist|summary|progress"
    r"|execution order|criteria|definition of done|self-review|open questions|out of scope|risks)|.*依[赖存賴]",
    re.IGNORECASE,
)
_HOLDS_TASKS = regex(r"(?i)\btasks?\b.*(?: and | with | & )|breakdown|(?:implementation|task) checklist")
_ON_ORDER = regex(r"dependenc|(?:execution|implementation|task) order|sequenc|依[赖存賴]", re.IGNORECASE)
_CELL = regex(r"\| *+((?:[^|\\]|\\.)*+)(?=\|)")
_ID_IN_CELL = regex(r"\W*+(?:(?:Task|Story|Step) )?([\w.-]*\w)")


def parse(file: File, shape: re.Pattern[str], sureness: Sureness = Sureness.TOOL) -> Outline:
    outline, section = Outline(file, shape, sureness=sureness), Section()
    item: Item | None = None
    reader = FieldReader()
    for line in scan(file.text, file.first_line):
        if line.fence and not line.fence.closed:
            outline.unclosed = line.fence
        if not line.text:
            continue
        task = None if line.fence else shape.match(line.text)
        if task and _starts_task(task, line, item, section):
            item = _item(task, line, section)
            outline.items.append(item)
            limits.WORKERS.enforce(len(outline.items), file.name, line.number)
            reader.close()
        elif item and _is_within(item, line, reader):
            item.body.append(line)
            item.last_line = line.number
            if not reader.takes(line, item.fields) and not line.fence:
                runs_on = len(item.body) == len(item.wrapped) + 1 == line.number - item.line and not item.level
                (item.wrapped if runs_on and not LIST_ENTRY.match(line.text) else item.prose).append(line)
        else:
            if item or line.level:
                reader.close()
            item = None
            if line.level:
                outline.sections.append(section := _section(line, section))
            else:
                reader.takes(line, section.fields)
            outline.loose.append((line, section))
    mentions, outline.items = set(outline.items), _definitions(outline.items)
    outline.disown(mentions.difference(outline.items))
    _join_tables(outline)
    for item in outline.items:
        item.kinds = {field.kind for field in item.fields}
    return outline


def parse_unnumbered(file: File, sureness: Sureness) -> Outline:
    """A list with no ids. Its outermost checkboxes become T001, T002 and so on."""
    outline = parse(file, shape(r"(?(box)(?P<id>)(?=\S)|(?!))", start=r"(?=[-*+\d])"), sureness)
    asides = {item for item in outline.items if item.section.is_commentary}
    outline.disown(asides if 2 * len(asides) < len(outline.items) else ())  # else "Checklist" names the list itself
    for number, item in enumerate(outline.items, 1):
        item.id = f"T{number:03}"
    return outline


def _item(task: re.Match[str], line: Line, section: Section) -> Item:
    level = len(task["hashes"] or "")
    while section.parent and 0 < level <= section.level:
        section = section.parent
    indent = indent_of(line.text) if task["box"] is not None or LIST_ENTRY.match(line.text) else MARGIN
    item = Item(task["id"], task, line.number, section, level, indent, task["box"], line.number)
    item.fields = fields_on(line, None, task.end())
    return item


def _section(heading: Line, above: Section) -> Section:
    while above.parent and above.level >= heading.level:
        above = above.parent
    title = heading.title.strip("* ")
    is_aside = heading.level > 1 and _COMMENTARY.match(title[:200]) and not _HOLDS_TASKS.search(title[:200])
    is_on_order = heading.level > 1 and not PHASE.match(title) and _ON_ORDER.search(title)
    commentary, on_order = bool(is_aside or above.is_commentary), bool(is_on_order or above.is_on_order)
    return Section(title, heading.level, heading.number, above, commentary, on_order)


def _starts_task(task: re.Match[str], line: Line, above: Item | None, section: Section) -> bool:
    """A checkbox or a heading does. A plain line does not where it is a remark, or lies within the task above."""
    if task["box"] is not None:
        return True
    if MORE_IDS.match(line.text, task.end()):
        return False
    if task["hashes"]:
        return True
    if section.is_commentary or (line.text[0] == "T" and task.start("id") == 0 and not section.parent):
        return False
    if not above:
        return True
    if above.indent == MARGIN:
        return not (above.level or task["indent"] or LIST_ENTRY.match(line.text))
    return not above.level and indent_of(line.text) <= above.indent


def _is_within(item: Item, line: Line, reader: FieldReader) -> bool:
    if item.level or line.level:
        return not line.level or 0 < item.level < line.level
    if (line.fence.indent if line.fence else indent_of(line.text)) > item.indent:
        return True
    # Fields are often left unindented, and so is a list under a numbered line.
    label, adjacent = leading_label(line.text), line.number == item.last_line + 1
    if label and not line.fence and (kind := kind_of(label["label"])):
        return (adjacent and not label["label"].startswith("Independent")) or kind in ("waits", "files")
    in_number = item.head.string.lstrip()[0].isdigit() and line.text.lstrip().startswith(("- ", "* "))
    return reader.continues(line) if line.fence else (in_number or reader.continues(line)) and "[ ]" not in line.text


def _definitions(items: list[Item]) -> list[Item]:
    """Leaves out the lines that only mention a task which is defined better elsewhere, and sets each parent."""

    def rank(item: Item) -> tuple[bool, ...]:
        single = not MORE_IDS.match(item.rest)
        plain = (True, True) if item.is_marked else (bool(item.fields), item.indent != MARGIN)
        return single, not item.section.is_commentary, item.level > 0, item.box is not None, *plain

    mentions = grouped((id_key(item.id) or str(item.line), item) for item in items)
    kept = set()
    for same in mentions.values():
        best = max(map(rank, same)) if len(same) > 1 else None
        boxes = [item.box for item in same if item.box is not None]
        for item in same:
            if best is None or rank(item) == best:
                kept.add(item)
                if item.box is None and boxes:
                    item.box = min(boxes)  # unticked if any of them is
    # A plain bullet is a task only in a list that has no other kind.
    marked = {item for item in kept if item.is_marked} or kept
    above: dict[str, Item] = {}
    for item in (items := [item for item in items if item in marked]):
        item.parent = above.get(item.id.rpartition(".")[0]) if item.id[:1].isdigit() else None
        above[item.id] = item
    return items


def _join_tables(outline: Outline) -> None:
    """A table with a row for each task gives them the fields that its columns name."""
    by_key: dict[str, Item] = {}
    header: list[str] = []
    joined, previous = set(), 0  # the rows that give dependencies are read here, and are no longer loose lines
    for line, _ in outline.loose:
        if line.fence or not line.text.lstrip().startswith("|"):
            continue
        cells = list(_CELL.finditer(line.text))
        if line.number != previous + 1:
            header = [cell[1] for cell in cells]
        elif cells and (id := _ID_IN_CELL.match(cells[0][1])) and not MORE_IDS.match(cells[0][1], id.end()):
            by_key = by_key or {id_key(item.id): item for item in outline.items}
            if _is_about_tasks(header) and (item := by_key.get(id_key(id[1]))):
                for label, cell in zip(header[1:], cells[1:], strict=False):
                    if kind := kind_of(label):
                        item.fields.append(in_cell(kind, label, line, *cell.span(1)))
                    if kind == "waits":
                        joined.add(line.number)
        previous = line.number
    outline.loose = [(line, section) for line, section in outline.loose if line.number not in joined]


def _is_about_tasks(header: list[str]) -> bool:
    """Other tables number their rows too."""
    starts_with_tasks = header and re.match(r"(?i)\W*+(?:task|story|step|ticket)", header[0])
    return bool(starts_with_tasks) or "waits" in map(kind_of, header)
