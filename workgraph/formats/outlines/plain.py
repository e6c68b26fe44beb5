"""An outline as any model writes one: headings or a numbered list, with labels such as "Depends on" and "Files"."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from workgraph.formats.outlines.order import Order, Stage, top_to_bottom
from workgraph.formats.outlines.outline import Item, Outline
from workgraph.formats.outlines.parsing import parse
from workgraph.formats.outlines.reading import Dialect
from workgraph.formats.outlines.references import References, stated_in
from workgraph.formats.outlines.shapes import (
    NAME,
    NUMBER,
    NUMBERED_BOX,
    OTHER_TASK_WORDS,
    WORK_PACKAGE,
    headings,
    shape,
)
from workgraph.formats.outlines.waits import written_on
from workgraph.formats.reader import File, Sureness
from workgraph.formats.shared.common import natural_order
from workgraph.formats.shared.order_words import ON_SEQUENCE, VERB, sentences
from workgraph.formats.shared.values import SAYS_NONE
from workgraph.formats.shared.waves import WAVE_TITLE, read_wave
from workgraph.lazy import regex
from workgraph.model import Task

_DRESS = r"(?:[^\w\s\[]++ ?|\[[\w -]{1,6}\] )*+"
_CODE = r"(?!T-?\d{3})[A-Z]{1,5}+-?\d++[a-z]?(?:[.-]\d++)*+"  # T001 is Spec Kit's
_END = r"(?=[*.:)\] ]|$)"


def _numbers(start: str, end: str) -> re.Pattern[str]:
    """The shape of a task whose id is the number of its list entry or heading."""
    return re.compile(rf"(?P<indent> *+){start}(?P<id>{NUMBER}){end}\**+ (?:\[(?P<box>.)\] )?")


# The ways in which a task's line starts, the likeliest first. Beside each is the word that a file's name or title must
# have for such lines to be tasks even without labelled fields. With None, they always need such fields.
_ANY_NAME = ""
_SHAPES = [
    (headings("Task|Story|Ticket"), _ANY_NAME),
    (headings(r"Work Package|(?=WP\d)"), _ANY_NAME),
    (shape(rf"{_DRESS}(?i:Task)[ #-]*+(?P<id>{NAME})(?=[*.:)]| [-–—(\[]|$)", r"(?!#)"), _ANY_NAME),
    (NUMBERED_BOX, _ANY_NAME),
    (shape(rf"{_DRESS}\[?(?P<id>{_CODE}){_END}", r"(?=#)"), "plan"),
    (shape(rf"{_DRESS}\[?(?P<id>{_CODE}){_END}", r"(?=\s*+[-*+\d])"), None),
    (headings("Step|Item|PR"), "plan"),
    (headings(f"{OTHER_TASK_WORDS}|Agent"), None),
    (headings("Unit|Slice|Increment|Chunk|Deliverable|Job"), None),
    (_numbers(rf"(?P<hashes>#{{2,6}}) {_DRESS}(?=\d++(?:\.\d|[a-z]))", "[.:)]?"), "tasks.md"),
    (_numbers(rf"(?P<hashes>#{{2,6}}) {_DRESS}", "[.:)]"), "tasks.md"),
    (_numbers(r"(?P<hashes>)(?:- )?\**+", r"(?:[.)]|(?<=\.\d))"), None),
    (headings("Phase|Stage|Milestone"), "implementation.plan"),
]
_LABELS = regex(r"(?i)depend|blocked by|prereq|\bdeps\b|\bfiles?\b[\w /()*]{0,20}:|\bafter\b|依|文件|ファイル")
_NO_PLAN = regex(r"(?i)(?:^|/)(?:readme|changelog|contributing|agents|claude|skill)[^/]*$|templates?[./]")
_SPEC_KIT = regex(r"^[^\w\n]*+(?:[xX]\][^\w\n]*+)?T(?:ASK)?-?\d{3}|\[[ xX]\] [*`\[]*+T-?\d", re.MULTILINE)
_ALL_TASKS = regex(r"(?i)\b(?:all|both|these)(?: \w+)? tasks (?:can|may|run|are)\b")
_SAYS_YES = regex(r"(?i)\W*+(?:can run in )?parallel\w*+\W++(?:yes|true)\b")
_SIDE_BY_SIDE = regex(r"(?i)\W*+(?:workstream|agent)")  # the name of a task that is meant for a worker of its own


def _outline(file: File) -> Outline | None:
    """The first way of reading it in which tasks have dependencies or files, or else the first with tasks."""
    if file.told and (as_found := _outline(replace(file, told=None))):
        return as_found
    may_be_plan = not _NO_PLAN.search(file.name)
    is_spec_kit = _SPEC_KIT.search(file.text) and not WORK_PACKAGE.search(file.text)
    if not file.told and (is_spec_kit or not (file.alone or may_be_plan)):
        return None
    lines, has_labels = file.text.split("\n"), _LABELS.search(file.text)
    called = file.name.rpartition("/")[2] + (lines[0] if file.alone else "")
    if "- [" in file.text:  # in a tasks.md, checkboxes are the tasks and headings their groups
        called = called.replace("tasks.md", "")
    unlabelled = None
    for pattern, word in _SHAPES:
        is_sure = word == _ANY_NAME
        needs_no_labels = file.told or (may_be_plan and word is not None and re.search(word, called, re.IGNORECASE))
        if not (has_labels or needs_no_labels) or not any(map(pattern.match, lines)):
            continue
        outline = parse(file, pattern, Sureness.OUTLINE if file.alone or is_sure else Sureness.LOOSE_LIST)
        if _only_orders_a_table(outline.items):
            continue
        labelled = _labelled(outline)
        if labelled and word in (None, "tasks.md"):  # bare numbers, which any list may have
            outline.disown(_other_lists(outline.items, labelled))
        if not _made_distinct(outline.items) and not (is_sure or 2 * len(labelled) > len(outline.items)):
            continue
        total = len(outline.items)
        enough = 1 if file.alone and (is_sure or total > 1) else 2
        if len(labelled) >= (enough if is_sure else max(enough, total / 4)):
            # Sections that only repeat the order may be remarks on a flowchart, which then is the plan.
            remarks = not is_sure and "```mermaid" in file.text and not any(item.labelled("files") for item in labelled)
            return replace(outline, sureness=Sureness.DOUBTFUL) if remarks else outline
        if not unlabelled and needs_no_labels and total > (0 if file.told else 1):
            unlabelled = replace(outline, sureness=Sureness.LOOSE_LIST if is_sure else Sureness.DOUBTFUL)
            if is_sure:  # whatever else is numbered is a part of these tasks
                break
    return unlabelled


def _only_orders_a_table(items: list[Item]) -> bool:
    """A bare list under "Order", whose entries get their fields from a table, is a remark on that table."""
    is_bare = all(ON_SEQUENCE.search(item.section.title) and not (item.level or item.body) for item in items)
    return is_bare and any(field.line != item.line for item in items for field in item.labelled("waits"))


def _labelled(outline: Outline) -> set[Item]:
    """The items that list files, or say which tasks they depend on."""
    with_files = {item for item in outline.items if "files" in item.kinds}
    if len(with_files) == len(outline.items):
        return with_files
    references = References(outline)
    return {
        item
        for item in outline.items
        if item in with_files
        or any(SAYS_NONE.match(text) for field in item.labelled("waits") for text in field.prose)
        or any(mention.ids for mention in written_on(item, references, ()))
    }


def _other_lists(items: list[Item], labelled: set[Item]) -> set[Item]:
    """A document may also number its goals or its risks. A list ends where the numbers start again."""
    lists: list[list[Item]] = []
    for item in items:
        if not lists or natural_order(item.id) < natural_order(lists[-1][-1].id) or item.id == "1":
            lists.append([])
        lists[-1].append(item)
    return {item for each in lists if not each[0].section.is_phase and labelled.isdisjoint(each) for item in each}


def _made_distinct(items: list[Item]) -> bool:
    """Whether the ids differ. Where each phase numbers its tasks from 1 again, step 3 of phase 2 becomes 2.3."""
    if len({item.id for item in items}) == len(items):
        return True
    phases = [re.search(r"\d+", item.section.title) for item in items]
    ids = [f"{phase[0]}.{item.id}" for phase, item in zip(phases, items, strict=True) if phase]
    if len(set(ids)) < len(items):
        return False
    for item, id in zip(items, ids, strict=True):
        item.id, item.scope = id, id.removesuffix(item.id)
    return True


def _order(outline: Outline, order: Order) -> None:
    """A task that says what it depends on waits for no more. One that says nothing follows the tasks above it."""
    stating, silent = free_tasks(order.tasks)
    order.free |= {item.id for item in (*stating, *silent)}
    if not stating and _has_graph(outline, order.references):
        order.free |= {item.id for item in order.work}
    waves: dict[int, Stage] = defaultdict(list)
    for item in order.work:
        names = [f"wave {text}" for field in item.labelled("wave") for text in field.prose[:1]]
        names += [section.title for section in item.section.with_parents]
        wave = next(map(read_wave, filter(WAVE_TITLE.match, names)), None)
        if wave and wave.rank < math.inf:
            waves[int(wave.rank)].append(order.tasks[item])
    order.in_waves(sorted(waves.items()))
    _mark_parallel(outline, order)
    top_to_bottom(order)


def free_tasks(tasks: Mapping[Item, Task]) -> tuple[set[Item], set[Item]]:
    """The items that state all their dependencies, and those whose silence means that they have none.

    Silence means so where most tasks name dependencies, and none says "none".
    """
    stating: set[Item] = set()
    says_none = False
    for item, task in tasks.items():
        fields = [field for field in item.labelled("waits") if field.prose]
        if fields and all(field.label.startswith("also") for field in fields):
            continue
        is_none = not task.depends_on and any(SAYS_NONE.match(field.prose[0]) for field in fields)
        says_none |= is_none
        if is_none or task.depends_on or item.parent in stating:
            stating.add(item)
    is_most = stating and 2 * len(stating) >= len(tasks) - 1
    return stating, set(tasks) - stating if is_most and not says_none else set()


def _has_graph(outline: Outline, references: References) -> bool:
    """Whether a section on order says what most tasks wait for, and says it so plainly that all of it is read."""
    waiting: set[str] = set()
    for line, section in outline.loose:
        for sentence in sentences(line.text) if section.is_on_order and not line.level else ():
            pairs = stated_in(sentence, references, bare=True, groups=True)
            if not pairs and re.search("-->|->|[→─│]", sentence):
                return False
            waiting.update(id for _, late in pairs for id in late)
    return bool(waiting) and 2 * len(waiting) >= len(outline.items) - 1


def _mark_parallel(outline: Outline, order: Order) -> None:
    """For a heading such as "Phase 2 (parallel)", and a sentence such as "Tasks 2 and 3 can run in parallel"."""
    said = {item.id for item in order.work if _SIDE_BY_SIDE.match(item.head[0])}
    said.update(_all_in_parallel(outline))
    lines = [(line.text, "") for line, _ in outline.loose if not line.fence]
    lines += [(text, item.id) for item in order.work for text in (item.rest, *(line.text for line in item.prose))]
    for text, owner in lines:
        for sentence in sentences(text) if _is_parallel(text) else ():
            runs = order.references.runs(sentence) if _is_parallel(sentence) else ()
            beside = (run for run in runs if not VERB.search(sentence[max(0, run.start - 12) : run.start]))
            ids = [id for run in beside for id in run.ids]
            said.update([owner, *ids] if len(ids) + bool(owner) > 1 or _SAYS_YES.match(sentence) else ())
    for item in order.work:
        if not order.tasks[item].parallel_claim and (item.id in said or _is_parallel(item.section.title)):
            order.tasks[item] = replace(order.tasks[item], parallel_claim="said to run in parallel")


def _all_in_parallel(outline: Outline) -> Iterator[str]:
    """The tasks under a heading where it says "All tasks can run in parallel"."""
    sections = {section for line, section in outline.loose if _ALL_TASKS.search(line.text) and _is_parallel(line.text)}
    for item in outline.items if sections else ():
        if item.section in sections or not sections.isdisjoint(item.section.with_parents):
            yield item.id


def _is_parallel(text: str) -> bool:
    text = text.lower()
    if "parallel" not in text and "concurrent" not in text:
        return False
    return bool(re.search(r"\b(?:parallel|concurrent)", text)) and not re.search(r"\b(?:can)?not\b|n't|never", text)


PLAIN = Dialect("outline", _outline, _order, waits_label="**Depends on:** {}")
find = PLAIN.find
