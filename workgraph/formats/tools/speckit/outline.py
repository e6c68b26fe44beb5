"""The Markdown of a Spec Kit task list → its phases, and the lines that belong to each task."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from workgraph import limits
from workgraph.formats.reader import File
from workgraph.formats.shared.common import text_of
from workgraph.formats.shared.prose import HEADING, lines_with_fences
from workgraph.formats.tools.speckit.phrases import ID, id_key, spelt_out

_TASK = re.compile(
    r"(?P<indent>[ \t]*+)(?:(?P<hashes>#{2,6})[ \t]++(?:[-*] |\d[\d.]*+ )?|(?P<bullet>[-*+]|\d++[.)])(?:[ \t]++|(?=\[))"
    r"|(?=\[.\] |\*\*T|T))(?:\[(?P<box>[^\]T]?| [xX]|[xX] |DONE|SKIP(?:PED)?|WIP)\][ \t]*+)?"
    r"(?P<ordinal>\**+(?:Task|Step) \d[\w.]*+[*: ]*+[(\[](?=[\w.-]++[)\]]))?"  # as in "Task 5 (T005)"
    r"(?P<before>(?:[^\w\[]|\[(?!T(?:ASK)?-?\d)[\w /-]{1,20}\]|\[(?=T)|_|Task )*+)"
    rf"(?P<id>{ID}(?:-[A-Z]{{2,}}+\d?(?!-\d))?)(?(ordinal)[)\]])(?P<rest>.*)"
)
_MORE_IDS = re.compile(r"[*` ]*+(?:[-–~→]|->|\.\.|,|&)[*` ]*+T(?:ASK)?-?\d")
_TABLE_ROW = re.compile(r"\s*+\|([^|]++)\|([^|]*+)\|")
_FIELD = re.compile(r"[\s*_>+-]*+([^\W\d_][\w /()-]{1,30}+)[*_]*+[:\uff1a][\s*_]*+(.*)")
# Under "Files:", "- Create: src/a.py" is an entry of the list, and no field of its own.
_FILE_ENTRY = re.compile(r"(?i)\s*+[-*+] (?:create|add|new|modify|edit|update|delete|remove|test): `?[^\s`./]*+[./]\S")
_PHASE_TITLE = re.compile(r"\W*+(?:phase|stage|user story|US\d)", re.IGNORECASE)
_COMMENTARY = re.compile(
    r"\W*+(?:\w+ ){0,2}(?:dependenc|parallel|notes|strategy|checklist|summary|progress|execution order)|.*依[赖存賴]",
    re.I,
)
_PARAGRAPH = -1  # the indent of a task with no bullet: every line below belongs to it
_ON_ORDER = re.compile(r"dependenc|execution order|依[赖存賴]", re.IGNORECASE)


@dataclass(eq=False)
class Phase:
    title: str | None = None
    test: str | None = None  # its "Independent Test"


@dataclass(eq=False)
class Item:
    """One task as it is written."""

    id: str
    text: str  # the rest of its line, with any marks before the id
    box: str | None
    line: int
    phase: Phase
    heading: int  # the line of the heading above it
    level: int  # as a heading, or 0 for a list entry
    indent: int
    in_commentary: bool
    last_line: int = 0  # of those below it that belong to it
    wrapped: list[str] = field(default_factory=list)  # where its text runs on below
    fields: dict[str, tuple[int, list[str]]] = field(default_factory=dict)  # by label: its line, and its values

    @property
    def is_marked(self) -> bool:
        """Whether it is a heading or a checkbox, and no plain line."""
        return self.level > 0 or self.box is not None


@dataclass
class Outline:
    text: str  # without comments, and with every id spelt out
    title: str | None = None
    items: list[Item] = field(default_factory=list)
    on_order: list[tuple[int, str]] = field(default_factory=list)  # the lines of the Dependencies section


def read_outline(file: File) -> Outline:
    outline, phase = Outline(spelt_out(_without_comments(file.text))), Phase()
    headings: list[tuple[int, str]] = []  # those above this line, outermost first
    heading_line, phase_level = 0, 2
    commentary = on_order = False
    item: Item | None = None
    values: list[str] | None = None  # of the field that a list on the next lines would continue
    for number, line, fence in lines_with_fences(outline.text, file.first_line):
        if fence or not line:
            if fence and on_order:
                outline.on_order.append((number, line))
            continue
        task, heading = _TASK.match(line), HEADING.match(line)
        if task and _starts_task(task, item, may_be_plain=not commentary and bool(task["bullet"] or headings)):
            text, level = task["before"] + task["rest"], len(task["hashes"] or "")
            indent = len(task["indent"]) if task["bullet"] or task["box"] is not None else _PARAGRAPH
            item = Item(task["id"], text, task["box"], number, phase, heading_line, level, indent, commentary)
            outline.items.append(item)
            limits.WORKERS.enforce(len(outline.items), file.name, number)
            values = None
        elif heading and item and 0 < item.level < len(heading[1]):
            values = item.fields.setdefault(heading[2].casefold().strip("*: "), (number, []))[1]
        elif heading:
            level, title, item, heading_line = len(heading[1]), heading[2].strip("#* "), None, number
            headings = [*(above for above in headings if above[0] < level), (level, title)]
            if level == 1 and not outline.title:
                outline.title = text_of(re.sub(r"(?i)^(?:implementation )?tasks\s*[:–—-]", "", title))
            if level <= phase_level or (_PHASE_TITLE.match(title) and not _PHASE_TITLE.match(phase.title or "")):
                phase, phase_level = Phase(text_of(title) if level > 1 else None), max(level, 2)
            asides = [title for level, title in headings if level > 1 and is_commentary(title)]
            commentary, on_order = bool(asides), any(map(_ON_ORDER.search, asides))
        elif item and _is_within(item, line):
            values = _add_detail(item, line, number, values)
        else:
            item = None
            if on_order:
                outline.on_order.append((number, line))
            elif (found := _FIELD.match(line)) and found[1].casefold().startswith("independent test"):
                phase.test = text_of(found[2])
        if item:
            item.last_line = number
    outline.items = _definitions(outline.items)
    return outline


def _starts_task(task: re.Match[str], above: Item | None, may_be_plain: bool) -> bool:
    if task["box"] is not None:
        return True
    if _MORE_IDS.match(task["rest"]):
        return False
    next_paragraph = above and not above.level and above.indent == _PARAGRAPH and not (task["bullet"] or task["indent"])
    return bool(task["hashes"] or (may_be_plain and (next_paragraph or not _is_within(above, task.string))))


def _without_comments(text: str) -> str:
    comment = re.compile(r"^[ \t]*+<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->", re.MULTILINE)
    return comment.sub(lambda found: "\n" * found[0].count("\n"), text)


def is_commentary(title: str) -> bool:
    return bool(_COMMENTARY.match(title[:200])) and not re.match(r"(?i)\W*+(?:phase|stage|user story) \d", title)


def _is_within(item: Item | None, line: str) -> bool:
    if item is None:
        return False
    labelled = line.startswith(("**File", "**Depend"))  # often left unindented
    return item.level > 0 or labelled or len(line) - len(line.lstrip()) > item.indent


def _add_detail(item: Item, line: str, number: int, values: list[str] | None) -> list[str] | None:
    """Files a line under its task, and returns the field that the next line may continue."""
    row = _TABLE_ROW.match(line)
    found = _FIELD.match(f"**{row[1].strip('* ')}**: {row[2].strip()}" if row else line)
    if found and (values is None or "**" in line or not (re.match(ID, found[1]) or _FILE_ENTRY.match(line))):
        values = item.fields.setdefault(found[1].casefold().strip(), (number, []))[1]
        if not found[2]:
            return values
        values.append(found[2])
    elif values is not None and re.match(r"\s*+(?:[-*+]|\d+\.) ", line):
        values.append(line.strip())
        return values
    elif not item.level and not item.fields and line.lstrip()[0] not in "-*+|":
        item.wrapped.append(line.strip())
    return None


def _definitions(items: list[Item]) -> list[Item]:
    """Leaves out the lines that only mention a task which is defined better elsewhere."""

    def rank(item: Item) -> tuple[bool, ...]:
        single = not _MORE_IDS.match(item.text)
        return single, not item.in_commentary, item.level > 0, item.box is not None, item.indent != _PARAGRAPH

    mentions = defaultdict(list)
    for item in items:
        mentions[id_key(item.id)].append(item)
    kept = set()
    for same in mentions.values():
        best = max(map(rank, same))
        boxes = [item.box for item in same if item.box is not None]
        for item in same:
            if rank(item) == best:
                kept.add(item)
                if item.box is None and boxes:
                    item.box = min(boxes)  # unticked if any of them is
    # A plain bullet is a task only in a list that has no other kind.
    marked = {item for item in kept if item.is_marked} or kept
    return [item for item in items if item in marked]
