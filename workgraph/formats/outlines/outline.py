"""Markdown → an outline: its sections, its tasks as they are written, and the lines that belong to each."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache, lru_cache

from workgraph import limits
from workgraph.fields import loose_id
from workgraph.formats.outlines.labels import Field, Kind, fields_on, in_cell, kind_of, leading_label
from workgraph.formats.reader import File, Sureness
from workgraph.formats.syntax.markdown import Line, scan
from workgraph.lazy import cached_property

NUMBER = r"\d++[A-Za-z]?(?:\.\d++[A-Za-z]?)*+"
NAME = r"(?:(?:[A-Z]{1,5}+-?)?\d++[A-Za-z]?(?:(?:\.|-(?=\d++[:.]))\d++[A-Za-z]?)*+|(?<= )[A-Z](?=[:.*]| [-–—]))"
_START = (
    r"(?P<indent>[ \t]*+)(?:(?P<hashes>#{1,6})[ \t]++(?:[-*] )?)?(?P<bullet>(?:[-*+]|\d++[.)])(?:[ \t]++|(?=\[)))?"
    r"(?:\[(?P<box>[^\]T]?| [xX]|[xX] |DONE|SKIP(?:PED)?|WIP)\](?:\\?\*(?= ))?[ \t]*+)?"
)
# After an id, these make its line a summary of several tasks.
MORE_IDS = re.compile(r"(?:[a-z]?/[a-z]\b|[*` ]*+(?:[-–~→]|->|\.\.|,|&)[*` ]*+T(?:ASK)?-?\d|(?:[-–/]|, | & | and )\d)")
# In Spec Kitty's lists the packages are the tasks, and Spec Kit's lines are only their steps.
WORK_PACKAGE = re.compile(r"^## (?:Work Package )?WP\d", re.MULTILINE)
_COMMENTARY = re.compile(
    r"\W*+(?:\d[\d.]* )?(?:\w[\w-]* ){0,3}(?:dependenc|parallel|notes|strategy|checklist|summary|progress"
    r"|execution order|criteria|definition of done|self-review|open questions|out of scope|risks)|.*依[赖存賴]",
    re.IGNORECASE,
)
_PHASE = re.compile(r"\W*+(?:(?:phase|stage|epic|wave|batch|user story) \w{1,3}\b|US\d)", re.IGNORECASE)
_ON_ORDER = re.compile(r"dependenc|(?:execution|implementation|task) order|sequenc|依[赖存賴]", re.IGNORECASE)
_LIST_ENTRY = re.compile(r"\s*+(?:[-*+]|\d++[.)]) ")
STEP = re.compile(r"\W*+(?:[xX]\W++)?Step \d")
_PATH_FIRST = re.compile(r"`?[^\s`./]*+[./]\S")
_CELL = re.compile(r"\| *+((?:[^|\\]|\\.)*+)(?=\|)")
_ID_IN_CELL = re.compile(r"\W*+(?:(?:Task|Story|Step) )?([\w.-]*\w)")
_MARGIN = -1  # the indent of a task or a label with no bullet: every line below may belong to it


def shape(id: str, start: str = "") -> re.Pattern[str]:
    """The pattern of a task's line. `id` has the group `id`, and `start` looks ahead for what must open the line."""
    return re.compile(rf"{start}{_START}{id}")


@cache
def headings(nouns: str) -> re.Pattern[str]:
    """The shape of `### Task 1.2: Title`."""
    return shape(rf"(?:[^\w\[]|\[[\w -]{{1,20}}\]|\d[\d.]*+ )*+(?i:{nouns})[ #-]*+(?P<id>{NAME})(?![\w'])", r"(?=#)")


# `- [ ] 1. Title` and `- [ ] 1.1 Title`, but not `- [ ] 3 retries`.
NUMBERED_BOX = shape(
    rf"(?(box)|(?!))[*_]*+(?:Task )?(?P<id>\d++[a-z]?(?=[.:)](?!\d))|(?=\d++[a-z]?\.){NUMBER})(?=[*.:) ]|$)"
)


@lru_cache(maxsize=1 << 16)
def id_key(id: str) -> str:
    """The same for `T001`, `T-1` and `TASK-01`."""
    return loose_id(id).replace("task", "t").replace("t-", "t")


@dataclass(eq=False)
class Section:
    title: str = ""
    level: int = 0
    line: int = 0
    parent: "Section | None" = None
    is_commentary: bool = False  # it speaks about the tasks, as "Notes" and "Dependencies" do
    is_on_order: bool = False
    fields: list[Field] = field(default_factory=list)

    @property
    def is_phase(self) -> bool:
        return self.level > 1 and not self.is_commentary and bool(_PHASE.match(self.title))

    @cached_property
    def phase(self) -> "Section | None":
        """The outermost heading above that is called a phase, or else the outermost below the document's title."""
        above = [each for each in reversed(self.with_parents) if each.level > 1]
        return next((each for each in above if each.is_phase), above[0] if above else None)

    @cached_property
    def with_parents(self) -> list["Section"]:
        """Innermost first, and without the document itself."""
        return [self, *self.parent.with_parents] if self.parent else []


@dataclass(eq=False)
class Item:
    """One task as it is written."""

    id: str
    head: re.Match[str]  # its first line, by the outline's shape
    line: int
    section: Section
    level: int  # as a heading, or 0 for a list entry
    indent: int
    box: str | None
    last_line: int
    parent: "Item | None" = None
    scope: str = ""  # what was put before its id to tell it from another phase's, such as "2."
    wrapped: list[Line] = field(default_factory=list)  # where its first line runs on below
    fields: list[Field] = field(default_factory=list)
    body: list[Line] = field(default_factory=list)  # every line below the first that is not blank
    prose: list[Line] = field(default_factory=list)  # those of them that are neither code nor part of a field

    @property
    def first_line(self) -> Line:
        return Line(self.line, self.head.string)

    @property
    def rest(self) -> str:
        """Its first line after the id."""
        return self.head.string[self.head.end() :]

    @cached_property
    def words(self) -> str:
        """The same with the lines on which it runs on."""
        return " ".join([self.rest, *(line.text.strip() for line in self.wrapped)])

    @cached_property
    def title(self) -> str:
        """Those words up to the first field on its line."""
        has_inline = self.fields and self.fields[0].line == self.line
        return self.head.string[self.head.end() : self.fields[0].start] if has_inline else self.words

    @property
    def is_marked(self) -> bool:
        """Whether it is a heading or a checkbox, and no plain line."""
        return self.level > 0 or self.box is not None

    def is_under(self, other: "Item") -> bool:
        return self.id.startswith(f"{other.id}.") and self.parent is not None

    def labelled(self, *kinds: Kind) -> list[Field]:
        return [each for each in self.fields if each.kind in kinds] if self.fields else []


@dataclass
class Outline:
    file: File
    shape: re.Pattern[str]
    items: list[Item] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    loose: list[tuple[Line, Section]] = field(default_factory=list)  # the lines that belong to no task
    sureness: Sureness = Sureness.TOOL

    @property
    def title(self) -> str | None:
        return next((section.title for section in self.sections if section.level == 1), None)

    def disown(self, items: Collection[Item]) -> None:
        """Makes loose lines of items that are no tasks after all."""
        if items:
            self.items = [item for item in self.items if item not in items]
            self.loose += [(line, item.section) for item in items for line in (item.first_line, *item.body)]
            self.loose.sort(key=lambda each: each[0].number)


def parse(file: File, shape: re.Pattern[str], sureness: Sureness = Sureness.TOOL) -> Outline:
    outline, section = Outline(file, shape, sureness=sureness), Section()
    item: Item | None = None
    reader = _FieldReader()
    for line in scan(file.text, file.first_line):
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
                (item.wrapped if runs_on and not _LIST_ENTRY.match(line.text) else item.prose).append(line)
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
    indent = _indent(line.text) if task["box"] is not None or _LIST_ENTRY.match(line.text) else _MARGIN
    item = Item(task["id"], task, line.number, section, level, indent, task["box"], line.number)
    item.fields = fields_on(line, None, task.end())
    return item


def _section(heading: Line, above: Section) -> Section:
    while above.parent and above.level >= heading.level:
        above = above.parent
    title = heading.title.strip("* ")
    is_aside = heading.level > 1 and _COMMENTARY.match(title[:200])
    is_on_order = heading.level > 1 and not _PHASE.match(title) and _ON_ORDER.search(title)
    commentary, on_order = bool(is_aside or above.is_commentary), bool(is_on_order or above.is_on_order)
    return Section(title, heading.level, heading.number, above, commentary, on_order)


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _starts_task(task: re.Match[str], line: Line, above: Item | None, section: Section) -> bool:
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
    if above.indent == _MARGIN:
        return not (above.level or task["indent"] or _LIST_ENTRY.match(line.text))
    return not above.level and _indent(line.text) <= above.indent


def _is_within(item: Item, line: Line, reader: "_FieldReader") -> bool:
    if item.level or line.level:
        return not line.level or 0 < item.level < line.level
    if (line.fence.indent if line.fence else _indent(line.text)) > item.indent:
        return True
    # Fields are often left unindented, and so is a list under a numbered line.
    label, adjacent = leading_label(line.text), line.number == item.last_line + 1
    if label and not line.fence and (kind := kind_of(label["label"])):
        return (adjacent and not label["label"].startswith("Independent")) or kind in ("waits", "files")
    in_number = item.head.string.lstrip()[0].isdigit() and line.text.lstrip().startswith(("- ", "* "))
    return reader.continues(line) if line.fence else (in_number or reader.continues(line)) and "[ ]" not in line.text


class _FieldReader:
    """Follows a field from its label down through the lines that continue it."""

    def __init__(self) -> None:
        self._open: Field | None = None
        self._indent = _MARGIN  # of the open field's bullet
        self._under_heading = False

    def close(self) -> None:
        self._open = None

    def takes(self, line: Line, fields: list[Field]) -> bool:
        """Whether the line starts or continues a field. New ones are added to `fields`."""
        label = None if line.fence or line.level else leading_label(line.text)
        if self._open and self.continues(line) and not (label and self._ends_at(label)):
            self._open.values.append(line)
            return True
        if line.level:
            kind = kind_of(line.title)
            found = [Field(kind, line.title.casefold(), line.number, [])] if kind else []
        else:
            found = [] if line.fence else fields_on(line, label)
        # "Create: a.py" lists a file, and "Add: a button" does not.
        found = [each for each in found if each.kind != "verb" or _lists_files(each)]
        fields += found
        self._open, self._under_heading = found[-1] if found else None, bool(line.level)
        self._indent = _indent(line.text) if label and label["bullet"] else _MARGIN
        return bool(found) and (not found[0].start or line.text.lstrip().startswith("|"))

    def continues(self, line: Line) -> bool:
        if not self._open or line.level or STEP.match(line.text) or line.text.startswith("---"):
            return False
        if self._under_heading:
            return True
        last = self._open.values[-1] if self._open.values else None
        if line.fence:
            return not last or last.fence == line.fence or self._open.kind == "check"
        if self._indent != _MARGIN:
            return _indent(line.text) > self._indent
        if not last:
            return True
        adjacent, is_entry = line.number == last.number + 1, bool(_LIST_ENTRY.match(line.text))
        if last.number == self._open.line:
            return adjacent and (last.text.endswith((",", ":")) or (is_entry and line.text[0].isspace()))
        if self._open.kind == "check":
            return True
        if adjacent:
            return is_entry or line.text[0].isspace() or not _LIST_ENTRY.match(last.text)
        # After a blank line, a list of another kind is about something else.
        marks = {re.sub(r"\d", "1", each.text.lstrip()[:1]) for each in (line, self._open.values[0])}
        return is_entry and not last.fence and len(marks) == 1 and "[ ]" not in line.text

    def _ends_at(self, label: re.Match[str]) -> bool:
        """Whether a label starts a field of its own. Under "Files:", "- Test: a.py" is just an entry."""
        kind = kind_of(label["label"])
        if self._open and self._open.kind == "files" and kind in ("verb", "check", "inputs") and label["bullet"]:
            return kind != "verb" and not label["label"].startswith(("Test", "Read"))
        if self._open and self._open.kind == kind == "check":
            return False
        return bool(
            kind in ("waits", "run", "expected")
            or (not label["bullet"] and label["opening"])
            or (kind and self._indent == _MARGIN)
        )


def _lists_files(found: Field) -> bool:
    return bool(_PATH_FIRST.match(found.values[0].text)) if found.values else found.stressed


def _definitions(items: list[Item]) -> list[Item]:
    """Leaves out the lines that only mention a task which is defined better elsewhere, and sets each parent."""

    def rank(item: Item) -> tuple[bool, ...]:
        single = not MORE_IDS.match(item.rest)
        return single, not item.section.is_commentary, item.level > 0, item.box is not None, item.indent != _MARGIN

    mentions = defaultdict(list)
    for item in items:
        mentions[id_key(item.id) or str(item.line)].append(item)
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
    joined, previous = set(), 0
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
                        joined.add(line.number if kind == "waits" else 0)
        previous = line.number
    outline.loose = [(line, section) for line, section in outline.loose if line.number not in joined]


def _is_about_tasks(header: list[str]) -> bool:
    """Other tables number their rows too."""
    return bool(header and re.match(r"(?i)\W*+(?:task|story|step|ticket)", header[0])) or "waits" in map(
        kind_of, header
    )
