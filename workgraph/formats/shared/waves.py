"""Tasks in waves or batches, each of which starts when the one before it is finished."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from workgraph.formats.shared.common import NO_TIME, besides
from workgraph.grouping import grouped
from workgraph.lazy import regex
from workgraph.model import Task

WAVE_WORD = "wave|batch|welle|vague|onda|oleada|волна|波次|批次"
WAVE_KEY = regex(  # for a plain key
    rf"(?:exec(?:ution)?|parallel|run|phase/)?(?:{WAVE_WORD})(?:#|no\.?|number|id|/(?:phase|batch|group))?"
)
WAVE_TITLE = regex(rf"\W*(?:{WAVE_WORD}) ?#?(?:\d|[a-z]\b|final\b)", re.IGNORECASE)
_WAVE = regex(rf"\W*(?:(?:{WAVE_WORD}|[wb](?=\d))[ _-]?#?)?(?:(\d{{1,6}}(?:\.\d+)?)|([a-z])\b|final\b|last\b)(.*)")
_SAYS_MORE = regex(r"^[a-z]\b|^ ?(?:[-–/,+&]|or|and|to) ?\d++(?! ?[a-z])|sequen|serial|in order|one at a time")
_MOST_DIRECT_EDGES = 2_000


class Wave(NamedTuple):
    rank: float
    clear: bool  # `1b`, `2-3` and `1 (sequential)` say more than the rank does


def read_wave(text: str) -> Wave | None:
    """`2`, `W2`, `Wave 2: Build`, `B` or `final`."""
    wave = _WAVE.match(text[:200].casefold())
    if not wave:
        return None
    rank = float(wave[1]) if wave[1] else ord(wave[2]) - ord("a") + 1 if wave[2] else math.inf
    return Wave(rank, not _SAYS_MORE.search(wave[3]))


def in_waves(ranks: Mapping[str, float]) -> list[list[str]]:
    """The ids in each wave, the earliest wave first."""
    waves = grouped((rank, id) for id, rank in ranks.items())
    return [waves[rank] for rank in sorted(waves)]


def order_waves(tasks: Sequence[Task], waves: Sequence[Sequence[str]]) -> list[Task]:
    """Each task waits for the wave before its own. In a large plan it does so by way of a milestone.

    Two waves of a thousand tasks then take two thousand edges, and not a million.
    """
    by_id = {task.id: task for task in tasks}
    is_large = sum(len(early) * len(late) for early, late in pairwise(waves)) > _MOST_DIRECT_EDGES
    waits: dict[str, Sequence[str]] = {}
    milestones = []
    awaited: Sequence[str] = ()
    for number, (early, late) in enumerate(pairwise(waves), 1):
        # A completed wave leaves the graph, and so cannot pass on the wait for what is unfinished before it.
        is_done = all(by_id[id].status == "completed" for id in early)
        awaited = [*(id for id in awaited if is_done and by_id[id].status != "completed"), *early]
        if is_large and len(awaited) * len(late) > len(awaited) + len(late):
            id = f"end-of-wave-{number}"
            while id in by_id:
                id += "_"
            by_id[id] = Task(id, duration=NO_TIME, implied_depends_on=tuple(awaited), location=by_id[late[0]].location)
            milestones.append(by_id[id])
            awaited = [id]
        waits |= dict.fromkeys(late, awaited)
    ordered = [
        replace(task, implied_depends_on=besides([*task.implied_depends_on, *waits[task.id]], *task.depends_on))
        if task.id in waits
        else task
        for task in tasks
    ]
    return ordered + milestones
