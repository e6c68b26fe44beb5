"""Holds a plan against the rest of its text: reads each plain statement of order, and warns of what is left."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from workgraph.formats.outlines.order import Order
from workgraph.formats.outlines.outline import Item, Outline, Section
from workgraph.formats.outlines.references import References, Run, stated_in
from workgraph.formats.outlines.shapes import MORE_IDS
from workgraph.formats.outlines.status import CHECKBOX
from workgraph.formats.outlines.waits import ASIDE
from workgraph.formats.shared.common import Notes
from workgraph.formats.shared.order_words import SIDE_BY_SIDE, VERB, sentences
from workgraph.formats.shared.prose import guess_paths, without_bullet
from workgraph.formats.shared.remarks import Remarks
from workgraph.formats.shared.values import SAYS_NONE
from workgraph.formats.syntax.markdown import Line
from workgraph.lazy import regex
from workgraph.model import Location, Task
from workgraph.wording import quote

_TASK_HEADING = regex(r"\W*+(?:T-|Task\b(?! [A-Za-z]{2}))")
# The checkboxes under such a heading are for ticking off results, or are not to be done now.
_NO_WORK = regex(
    r"(?i)(?!\d|(?:phase|stage) \w+[:.]).*?(?:criteria|checklist|definition of done|validation|verification"
    r"|deliverables|metrics|review|questions|out of scope|future|post-mvp)"
)
# Tasks that something has spoilt: a quote mark, a colour code, or a heading with no space.
_BOX_NEAR_START = regex(r".{0,12}?\[.\]\*? ")
_LIKE_A_HEADING = regex(r".{0,8}?(?:#|\*\*)[# ]*+(?=(?:Task|Story) \d[\w.]*+:)")
_CODE_FIRST = regex(r"[A-Z]{1,5}-?\d++")
_REMINDER = regex(r"(?i)\W*+(?:remember|reminder|note)\b")
_LABELLED = regex(r"(?i)\W*+(?:depend|deps|prereq|requires|blocked by)")
_CONFLICT_MARK = regex("^<<<<<<< ", re.MULTILINE)

_NO_ID = "What looks like a task has no id, and is left out: {}. Number it like the others."
_NO_TASK = "An id that starts no line in the way that the tasks do is not read as a task: {}."
_NO_EDGE = 'A task names another that it could run beside: {}. If it must wait, write "depends on" before the id.'
_UNCLEAR = 'An order that is unclear is left out: {}. Write "depends on" in the task itself.'
_CONTRARY = "An order that contradicts the rest of the plan is left out: {}."


def read_statements(outline: Outline, order: Order) -> None:
    """Adds the edges of sentences such as "T006 before T007". Free text is easily misread, so it overrules nothing."""
    references, reach = order.references, cache(order.reach)  # few plans have such a sentence
    unclear: list[tuple[Location, list[Run]]] = []

    for line, section in outline.loose:
        if line.level or (line.fence and line.fence.language not in ("", "text", "txt", "plain", "mermaid")):
            continue
        place = Location(outline.file.name, line.number)
        for sentence in sentences(without_bullet(line.text)):
            # Where the list gives the order, a sentence about phases is only a summary of it, or advice.
            groups = bool(order.free) and section.is_on_order
            if not (runs := references.runs(sentence, bare=section.is_on_order, remarks=True)) and not groups:
                continue
            pairs = stated_in(sentence, references, section.is_on_order, groups)
            for early, late in pairs:
                if reach().waits(early, late):
                    order.notes.not_read(_CONTRARY, place, f"line {line.number}", *late, may_hide_edge=True)
                    continue
                if reach().unordered(late, early):
                    wording = "A sentence is read as ordering tasks that could otherwise run together: {}."
                    order.notes.add(wording, place, f"{quote(late[0])} after {quote(early[0])}")
                order.require(early, late)
            if runs and not pairs and _speaks_of_order(sentence, section, len(runs)):
                unclear.append((place, runs))
    _warn_of_lost_order(outline.file.name, order, unclear)


def _warn_of_lost_order(file: str, order: Order, unclear: Sequence[tuple[Location, list[Run]]]) -> None:
    reach, notes = order.reach(), order.notes
    work = reach.mask(item.id for item in order.work)
    for place, runs in unclear:
        ids = [id for run in runs for id in run.ids if order.references.knows(id)]
        first, others = runs[0].ids, {id for run in runs[1:] for id in run.ids}.difference(runs[0].ids)
        # Nothing is lost if they are ordered anyway, or if each says for itself what it waits for.
        if not order.free.issuperset(ids) and reach.unordered(first, others or work & ~reach.mask(first)):
            notes.not_read(_UNCLEAR, place, f"line {place.line}", *ids, may_hide_edge=True)
    for place, text, ids in order.unclear_gates:
        if reach.unordered(ids, work & ~reach.mask(ids)):
            notes.not_read(_UNCLEAR, place, quote(text), *ids, may_hide_edge=True)
    in_company = set(reach.unordered((item.id for item in order.tasks), work))
    for item, task in order.tasks.items():
        for number, id in _mentions(item, task, order.references) if task.id in in_company else ():
            if reach.unordered([task.id], [id]):
                what = f"{quote(task.id)} names {quote(id)}"
                notes.not_read(_NO_EDGE, Location(file, number), what, task.id, may_hide_edge=True)


def warn_of_remarks(outline: Outline, order: Order, tasks: Sequence[Task]) -> None:
    """A task that follows no list may name what it waits for by title, as in "None, but it needs the schema"."""
    remarks = Remarks(tasks, order.notes)
    if order.free:
        prose = (line for line, _ in outline.loose if not (line.fence or line.level or line.text.startswith("|")))
        remarks.check_ends((line.text, Location(outline.file.name, line.number), None) for line in prose)
    for item, task in order.tasks.items():
        if item.id in order.free:
            fields = (line for field in item.labelled("waits") for line in field.values if SAYS_NONE.match(line.text))
            for line in (*fields, *item.prose):
                if not order.references.named_in(line.text):
                    remarks.check_order(line.text, Location(task.location.file, line.number), task.id)


def _speaks_of_order(sentence: str, section: Section, runs: int) -> bool:
    if SIDE_BY_SIDE.search(sentence) or SIDE_BY_SIDE.search(section.title):
        return False
    signs = [bool(VERB.search(sentence)), section.is_on_order, runs > 1]
    return sum(signs) >= 2 or bool(_LABELLED.match(sentence))


def _mentions(item: Item, task: Task, references: References) -> Iterator[tuple[int, str]]:
    """The other tasks that an item names, unless it says that they run beside it."""
    lines = [Line(item.line, ASIDE.sub("", item.words) if "(" in item.words else item.words), *item.prose]
    lines += (line for field in item.fields for line in field.values if not references.exactly(line.text))
    for line in lines:
        if not line.fence and references.named_in(line.text):
            for sentence in sentences(line.text):
                ids = references.named_in(SIDE_BY_SIDE.split(sentence.replace("[P]", ""))[0])
                yield from ((line.number, id) for id in ids if id != task.id and id not in task.depends_on)


def warn_of_lost_tasks(outline: Outline, references: References, notes: Notes) -> None:
    name = outline.file.name
    for number, id in _ids_of_no_task(outline, references):
        notes.not_read(_NO_TASK, Location(name, number), quote(id))
    for line in _without_ids(outline, references):
        text = without_bullet(line.text)
        if _REMINDER.match(text) and not guess_paths(text):
            notes.add("A reminder is no task: {}.", Location(name, line.number), quote(text))
        else:
            notes.not_read(_NO_ID, Location(name, line.number), f"line {line.number}")
    for number, wording in _damage(outline, references):
        notes.not_read(wording, Location(name, number), f"line {number}", may_hide_edge=True)


def _subject(line: Line, references: References) -> str | None:
    """The id that a line starts with, or that a heading holds."""
    box = _BOX_NEAR_START.match(line.text)
    text = line.text[box.end() :] if box else without_bullet(line.text)
    runs = references.runs(text.lstrip("|#>*_`[ "), bare=bool(box and re.match(r"\d++\.", text)), remarks=True)
    return runs[0].ids[0] if runs and runs[0].ids and (line.level or not runs[0].start) else None


def _ids_of_no_task(outline: Outline, references: References) -> Iterator[tuple[int, str]]:
    named = [
        (line.number, id)
        for line, section in outline.loose
        if not line.fence and (line.text.startswith("|") or not section.is_commentary)
        if (id := _subject(line, references))
    ]
    for item in outline.items:
        for line in item.prose if item.level else ():
            if ":" in line.text and (start := _LIKE_A_HEADING.match(line.text)):
                named += [(line.number, id) for id in references.named_in(line.text[start.end() :])[:1]]
        if MORE_IDS.match(item.rest):
            named += [(item.line, id) for run in references.runs(item.id + item.rest, bare=True)[:1] for id in run.ids]
    return ((number, id) for number, id in (*named, *_other_series(outline)) if not references.knows(id))


def _other_series(outline: Outline) -> Iterator[tuple[int, str]]:
    """Lines that are dressed as the tasks are and stand among them, with ids of another series: I001 after T004."""
    first = outline.items[0]
    if first.box is not None or not _CODE_FIRST.match(first.id):  # a stray checkbox gets a warning of its own
        return
    lead = first.head.string[: first.head.start("id")]
    near = {section for item in outline.items for section in item.section.with_parents[:2] if section.level > 1}
    lines = [(line, item.section) for item in outline.items if not item.level for line in item.prose]
    for line, section in (*lines, *outline.loose):
        if not line.fence and line.text.startswith(lead) and (id := _CODE_FIRST.match(line.text, len(lead))):
            is_alike = line.text.startswith(first.rest[:1], id.end()) and line.number > first.line
            is_near = section is first.section or section.is_phase or not near.isdisjoint(section.with_parents[:2])
            if is_alike and is_near and not section.is_commentary:
                yield line.number, id[0]


def _without_ids(outline: Outline, references: References) -> Iterator[Line]:
    """The headings that stand among those of tasks, and the unticked checkboxes that belong to no task."""
    levels = {item.level for item in outline.items}
    with_tasks = {section for item in outline.items for section in item.section.with_parents}
    criteria = {line for each in outline.sections for f in each.fields if f.kind == "check" for line in f.values}
    for line, section in outline.loose:
        if line.level:
            is_below_first = line.number > outline.items[0].line
            has_fields = is_below_first and any(field.kind in ("files", "waits") for field in section.fields)
            is_peer = line.level in levels and section not in with_tasks and not section.is_commentary
            looks_so = is_peer and (has_fields or _TASK_HEADING.match(section.title))
        elif not line.fence and (box := CHECKBOX.match(line.text)) and box[1] not in "xX" and line not in criteria:
            looks_so = section in with_tasks or not any(_NO_WORK.match(each.title) for each in section.with_parents)
        else:
            continue
        if looks_so and not _subject(line, references):
            yield line


def _damage(outline: Outline, references: References) -> Iterator[tuple[int, str]]:
    """What a file that is cut short or badly merged leaves behind."""
    if conflict := _CONFLICT_MARK.search(outline.file.text):
        number = outline.file.line_at(conflict.start())
        yield number, "A merge conflict is not resolved, so both of its sides were read: {}."
    if outline.unclosed:
        yield outline.unclosed.line, "A code block is never closed, so nothing below it is read: {}."
    lines = [line for item in outline.items for line in item.body] + [line for line, _ in outline.loose]
    following = cache(lambda: _next_ids(outline))  # few plans have a task's line in a code block
    for line in lines:
        may_be_task = line.fence and line.fence.closed and line.text.lstrip().startswith(("#", "- ["))
        task = may_be_task and outline.shape.match(line.text)
        if task and task["id"] in following() and not references.knows(task["id"]):
            yield line.number, "The next task lies inside a code block, which may lack its end: {}."


def _next_ids(outline: Outline) -> set[str]:
    """The ids that could follow each of its own: 2 and 1.4 and 2.1 after 1.3."""
    following = set()
    for id in (item.id for item in outline.items):
        for number in re.finditer(r"\d{1,9}", id):
            start = id[: number.start()] + str(int(number[0]) + 1).zfill(len(number[0]))
            following |= {start, f"{start}.1"}
    return following
