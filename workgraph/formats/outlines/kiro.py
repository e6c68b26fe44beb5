"""Kiro's `.kiro/specs/*/tasks.md`: numbered checkboxes, in newer files with a JSON block that puts them in waves."""

import re
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from workgraph.errors import ReadError
from workgraph.formats.outlines.order import Order, Stage, top_to_bottom
from workgraph.formats.outlines.outline import Outline
from workgraph.formats.outlines.parsing import parse
from workgraph.formats.outlines.reading import Dialect
from workgraph.formats.outlines.shapes import NUMBERED_BOX
from workgraph.formats.outlines.status import BOXES
from workgraph.formats.reader import File
from workgraph.formats.shared.values import State
from workgraph.formats.syntax.document import Record, parse_json
from workgraph.formats.syntax.markdown import Fence, fences
from workgraph.lazy import regex
from workgraph.model import Location
from workgraph.wording import quote

_SIGN = regex(r'^[ \t]*+[-*] [*_]+(?:Requirements?|Depends|Boundary):|"waves"\s*+:', re.MULTILINE)
_CHECKPOINT = regex(r"(?i)check ?point|检查点|チェックポイント|punto de control")


def _outline(file: File) -> Outline | None:
    is_named = file.name.endswith("tasks.md")
    is_marked = "openspec/" not in file.path and (is_named or file.alone) and _SIGN.search(file.text)
    return parse(file, NUMBERED_BOX) if file.told or is_marked or (is_named and ".kiro/" in file.path) else None


def waves_block(file: File) -> Fence | None:
    blocks = fences(file.text, file.first_line) if '"waves"' in file.text else ()
    return next((block for block in blocks if '"waves"' in file.text[block.start : block.end]), None)


def _order(outline: Outline, order: Order) -> None:
    if block := waves_block(outline.file):
        place = Location(outline.file.name, block.line)
        try:
            document = parse_json(outline.file.text[block.start : block.end], place.file, block.line + 1)
            order.in_waves(sorted(_waves(document, order, place), key=itemgetter(0)))
        except ReadError as error:
            order.notes.lost(f"The waves cannot be read. {error.cause}", place._replace(line=error.line or block.line))
    for task in (order.tasks[item] for item in order.work if order.free and item.id not in order.free):
        if task.status != "completed" and not _CHECKPOINT.search(task.label):
            wording = "A task is in no wave, so it follows the tasks above it, and no wave waits for it: {}."
            order.notes.not_read(wording, task.location, quote(task.id), task.id, may_hide_edge=True)
    top_to_bottom(order)


def _waves(document: Any, order: Order, block: Location) -> Iterator[tuple[int, Stage]]:
    """A parent stands for those of its subtasks that no wave names."""
    waves = document.get("waves") if isinstance(document, Record) else None
    if not isinstance(waves, list):
        raise ReadError('"waves" must be a list.')
    listed: list[Any] = [wave.get("tasks") if isinstance(wave, Record) else wave for wave in waves]
    if not all(isinstance(ids, list) and all(isinstance(id, str) for id in ids) for ids in listed):
        raise ReadError('Each wave must have a list of ids under "tasks".')
    wave_of: dict[str, int] = {}
    for at, id in ((at, id.rstrip(".")) for at, ids in enumerate(listed) for id in ids):
        if wave_of.setdefault(id, at) != at:
            order.notes.not_read("A task is in two waves, and only the first counts: {}.", block, quote(id))
    stages: list[Stage] = [[] for _ in waves]
    for item in order.work:
        own = [wave_of[id] for id in (item.id, item.parent and item.parent.id) if id in wave_of]
        if own:
            stages[own[0]].append(order.tasks[item])
    for id in sorted(wave_of.keys() - {item.id for item in order.tasks}):
        order.notes.not_read("A wave names a task that is not in the list: {}.", block, quote(id))
    for key, value in document.items():
        if key not in ("waves", "notes", "description") and not isinstance(value, str):
            order.notes.not_read("Only the waves of this block are read, and not {}.", block, quote(key))
    for at, (wave, stage) in enumerate(zip(waves, stages, strict=True)):
        number = wave.get("id", wave.get("wave")) if isinstance(wave, Record) else None
        yield int(number) if isinstance(number, str) and re.fullmatch(r"[0-9]{1,9}", number) else at, stage


KIRO = Dialect(
    "kiro", _outline, _order, {**BOXES, "-": State("running"), "~": State("pending")}, waits_label="_Depends: {}_"
)
find = KIRO.find
