"""Keeps Kiro's waves in step with its list: Kiro runs the waves, so a dependency holds only if they follow it."""

import json
import re
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import count

from workgraph.editing.writers import Revision, spliced
from workgraph.errors import EditError
from workgraph.formats.outlines.kiro import waves_block
from workgraph.formats.reader import File
from workgraph.lazy import regex

_WAVE = regex(r'\{[^{}]*?"tasks"\s*+:\s*+\[(?P<ids>[^\[\]]*+)\][^{}]*+\}')
_NUMBER = regex(r'"(?:id|wave)"\s*+:\s*+(\d{1,9})')


def with_waves_following(text: str, revision: Revision) -> str:
    """A wave in which one task waits for another is split, so that all the order that it had stays."""
    block = waves_block(File("", text))
    waves = list(_WAVE.finditer(text, block.start, block.end)) if block else []
    if not waves:
        return text
    names = {old.id: new.id for old, new in revision.changed} | {task.id: "" for task in revision.removed}
    needs = {new.id: new.depends_on for old, new in revision.changed if set(new.depends_on) - set(old.depends_on)}
    first_number = _NUMBER.search(waves[0][0])
    numbers, splices, is_renumbered = count(int(first_number[1]) if first_number else 0), [], False
    gap = text[waves[0].end() : waves[1].start()] if len(waves) > 1 else ", "
    for wave in waves:
        had = re.findall(r'[^\s",]+', wave["ids"])
        parts = _levels([name for id in had if (name := names.get(id, id))], needs)
        parts += [[task.id] for task in revision.added] if wave is waves[-1] else []
        is_renumbered |= len(parts) > 1
        copies = [
            _copy(wave, ids if ids != had else None, number if is_renumbered else None)
            for ids, number in zip(parts, numbers, strict=False)
        ]
        splices.append((*wave.span(), gap.join(copies)))
    return spliced(text, splices)


def _levels(ids: Sequence[str], needs: Mapping[str, Sequence[str]]) -> list[list[str]]:
    positions = {id: at for at, id in enumerate(ids)}
    sorter = TopologicalSorter({id: [other for other in needs.get(id, ()) if other in positions] for id in ids})
    try:
        sorter.prepare()
    except CycleError:
        raise EditError("Tasks that wait for each other cannot be put in waves.") from None
    levels = []
    while ready := sorter.get_ready():
        levels.append(sorted(ready, key=positions.__getitem__))
        sorter.done(*ready)
    return levels or [[]]


def _copy(wave: re.Match[str], ids: Sequence[str] | None, number: int | None) -> str:
    """The wave as it is written, with other ids or another number where they are given."""
    start, end = (at - wave.start() for at in wave.span("ids"))
    splices = [] if ids is None else [(start, end, json.dumps(ids)[1:-1])]
    if number is not None and (written := _NUMBER.search(wave[0])):
        splices.append((*written.span(1), str(number)))
    return spliced(wave[0], splices)
