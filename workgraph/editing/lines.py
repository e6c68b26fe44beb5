"""Which lines of a text have changed, in time that grows with its length and not with its square."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from workgraph.formats.reader import uniform
from workgraph.lazy import regex

_MOST_CELLS = 100_000_000  # lines times lines; a larger stretch with no line to go by counts as replaced
_LINE = regex(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")

Change = tuple[int, int, int, int]  # the old lines from and to, and the new ones that take their place


def like_original(original: str, edited: str) -> str:
    """`edited` is a uniform text. It gets the original's line ends, and each line that it has kept gets its bytes."""
    if uniform(original) == original:
        return edited
    body = original.removeprefix("\ufeff")
    ending = re.search(r"\r\n?|\n", body)
    lines, new = _LINE.findall(body), _LINE.findall(edited)
    for start, end, new_start, new_end in reversed(list(changed_lines(_LINE.findall(uniform(body)), new))):
        lines[start:end] = [line.replace("\n", ending[0] if ending else "\n") for line in new[new_start:new_end]]
    return original[: len(original) - len(body)] + "".join(lines)


def changed_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[Change]:
    from rapidfuzz.distance import Indel  # most edits skip this import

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
