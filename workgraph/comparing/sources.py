"""A unified diff of two sources, in time that grows with their length and not with its square."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz.distance import Indel

from workgraph.model import Source

_CONTEXT = 3
_MOST_CELLS = 100_000_000  # lines times lines; a larger stretch with no line to go by is shown as replaced

Change = tuple[int, int, int, int]  # the old lines from and to, and the new ones that take their place


def source_diff(before: Source, after: Source) -> str:
    """Empty if no line differs."""
    lines = []
    for name in dict.fromkeys([*before.files, *after.files]):
        old, new = (_lines(source.files.get(name, "")) for source in (before, after))
        if old != new:
            lines.append(f"--- a/{name}" if name in before.files else "--- /dev/null")
            lines.append(f"+++ b/{name}" if name in after.files else "+++ /dev/null")
            lines += (line for hunk in _hunks(_changes(old, new)) for line in _hunk_lines(hunk, old, new))
    return "".join(line + "\n" for line in lines)


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n") if text else []


def _changes(old: Sequence[str], new: Sequence[str]) -> Iterator[Change]:
    for (old_from, new_from), (old_to, new_to) in pairwise([(-1, -1), *_landmarks(old, new), (len(old), len(new))]):
        olds, news = old[old_from + 1 : old_to], new[new_from + 1 : new_to]
        if len(olds) * len(news) > _MOST_CELLS and olds != news:
            yield old_from + 1, old_to, new_from + 1, new_to
        elif olds != news:
            i = j = 0
            for block in Indel.opcodes(olds, news).as_matching_blocks():
                if (i, j) != (block.a, block.b):
                    yield old_from + 1 + i, old_from + 1 + block.a, new_from + 1 + j, new_from + 1 + block.b
                i, j = block.a + block.size, block.b + block.size


def _landmarks(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest run, in order on both sides, of the lines that occur once on each: the patience method."""
    old_uses, new_uses = Counter(old), Counter(new)
    place = {line: at for at, line in enumerate(new) if new_uses[line] == 1 == old_uses[line]}
    pairs = [(at, place[line]) for at, line in enumerate(old) if line in place]
    ends: list[int] = []  # for each length of run, the pair that ends it the earliest
    previous = []
    for number, (_, new_at) in enumerate(pairs):
        length = bisect_left(ends, new_at, key=lambda end: pairs[end][1])
        previous.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [number]
    run, number = [], ends[-1] if ends else -1
    while number >= 0:
        run.append(pairs[number])
        number = previous[number]
    return run[::-1]


def _hunks(changes: Iterator[Change]) -> list[list[Change]]:
    hunks: list[list[Change]] = []
    for change in changes:
        if not hunks or change[0] - hunks[-1][-1][1] > 2 * _CONTEXT:
            hunks.append([])
        hunks[-1].append(change)
    return hunks


def _hunk_lines(hunk: Sequence[Change], old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    lead, tail = min(_CONTEXT, hunk[0][0]), min(_CONTEXT, len(old) - hunk[-1][1])
    done = hunk[0][0] - lead
    yield f"@@ -{_range(done, hunk[-1][1] + tail)} +{_range(hunk[0][2] - lead, hunk[-1][3] + tail)} @@"
    for old_from, old_to, new_from, new_to in hunk:
        yield from (" " + line for line in old[done:old_from])
        yield from ("-" + line for line in old[old_from:old_to])
        yield from ("+" + line for line in new[new_from:new_to])
        done = old_to
    yield from (" " + line for line in old[done : done + tail])


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
