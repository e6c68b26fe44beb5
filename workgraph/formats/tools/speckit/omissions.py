"""Holds a Spec Kit plan against its text, and notes whatever looks like a task or a dependency and was not read."""

import re
from collections.abc import Sequence

from workgraph import graph
from workgraph.formats.reader import File
from workgraph.formats.shared.common import Notes
from workgraph.formats.shared.cycles import graph_of
from workgraph.formats.shared.prose import lines_with_fences
from workgraph.formats.tools.speckit.outline import Outline
from workgraph.formats.tools.speckit.phrases import ID, VERB, id_key, sentences, statements
from workgraph.lazy import cached_property
from workgraph.model import Location, Task
from workgraph.wording import quote

_NAMED = re.compile(rf"(?<![A-Za-z0-9]){ID}")
_CHECKBOX = re.compile(r"[\s>]*+(?:[-*+]|\d++[.)]) \[[^P]\] ")
_TASK_HEADING = re.compile(r"(#++) \W*+(?:T-|Task \d)")
_SIDE_BY_SIDE = re.compile(r"(?i)parallel|independent|concurrent|together|simultaneous|\[P\]|∥|\|\||[并並]行|並列|병렬")
_BESIDE_OTHERS = re.compile(rf"(?i:parallel(?: with| to)?|independent of)(?:\W++(?:and )?{ID})++")
_LABELLED = re.compile(r"(?i)\W*+(?:depend|deps|prereq|requires|blocked by)")
_NAMES_DEPENDANTS = re.compile(r"(?i)\b(?:before|(?:un)?blocks|blocking|enables|depend[ae]nts)\b")

_NO_ID = "An item with no id such as T001 is left out: {}."
_NO_TASK = "An id that starts no checkbox or heading of its own is not read as a task: {}."
_NO_EDGE = 'A task names another that it does not wait for: {}. If it must wait, write "depends on" before the id.'
_NO_ORDER = 'An order that is unclear or contradicts the list is left out: {}. Write "depends on" in the task itself.'


class _Order:
    """Who waits for whom in the plan as it was read."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self._tasks = tasks

    @cached_property
    def _reach(self) -> tuple[dict[str, int], list[int]]:
        nodes, whole = graph_of(self._tasks)
        return {id_key(id): node for id, node in nodes.items()}, graph.ancestors(whole)

    def holds(self, early: Sequence[str], late: Sequence[str]) -> bool:
        """Whether each of `late` waits for all of `early`. An id of no task is reported elsewhere."""
        nodes, ancestors = self._reach
        firsts, thens = ([nodes[key] for key in map(id_key, ids) if key in nodes] for ids in (early, late))
        mask = graph.mask_of(firsts)
        return all(ancestors[node] & mask == mask for node in thens)


def note_omissions(file: File, outline: Outline, tasks: Sequence[Task], notes: Notes) -> None:
    order = _Order(tasks)
    pairs = zip(outline.items, tasks, strict=False)  # added milestones come last
    owners = {line: task for item, task in pairs for line in range(item.line, item.last_line + 1)}
    levels = {item.level for item in outline.items}
    on_order = {line for line, _ in outline.on_order}
    # An unknown dependency is an error of its own, and "T013-FIX" is named by its first part.
    written = {id for task in tasks for id in (task.id, *task.depends_on)}
    known = set(map(id_key, _NAMED.findall(" ".join(written))))
    for number, line, fence in lines_with_fences(outline.text, file.first_line):
        if not line:
            continue
        place, owner, ids = Location(file.name, number), owners.get(number), _NAMED.findall(line)
        if fence and len(ids) < 2 and number not in on_order and not _CHECKBOX.match(line):
            continue
        for id in ids:
            if id not in written and id_key(id) not in known:
                notes.add(_NO_TASK, place, quote(id))
        if owner:
            for id in _not_awaited(owner, line, order) if len(ids) > (number == owner.location.line) else ():
                notes.add(_NO_EDGE, place, f"{quote(owner.id)} names {quote(id)}")
        elif ids:
            if not all(_is_followed(sentence, number in on_order, order) for sentence in sentences(line)):
                notes.add(_NO_ORDER, place, f"line {number}")
        elif not fence and _looks_like_task(line, levels):
            notes.add(_NO_ID, place, f"line {number}")


def _looks_like_task(line: str, levels: set[int]) -> bool:
    heading = _TASK_HEADING.match(line)
    return len(heading[1]) in levels if heading else bool(_CHECKBOX.match(line))


def _not_awaited(task: Task, line: str, order: _Order) -> list[str]:
    written = {task.id, *task.depends_on}
    named = [id for id in _NAMED.findall(_BESIDE_OTHERS.sub("", line)) if id not in written]
    if _NAMES_DEPENDANTS.search(line):
        named = [id for id in named if not order.holds([task.id], [id])]
    return [id for id in named if not order.holds([id], [task.id])]


def _is_followed(sentence: str, on_order: bool, order: _Order) -> bool:
    """Whether the plan agrees with a sentence that belongs to no task, as far as it speaks of order."""
    stated = [(_NAMED.findall(early), _NAMED.findall(late)) for early, late in statements(sentence)]
    if between_tasks := list(filter(all, stated)):
        return all(order.holds(*pair) for pair in between_tasks)
    named = _NAMED.findall(sentence)
    if not named or _SIDE_BY_SIDE.search(sentence):
        return True
    return not (on_order or _LABELLED.match(sentence) or (len(named) > 1 and VERB.search(sentence)))
