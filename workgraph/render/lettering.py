"""Fits text to a width without a font to measure it in. Widths are in ems, and err on the wide side of Helvetica."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from unicodedata import combining, east_asian_width

_WIDTHS = {
    **dict.fromkeys(" .,:;'|!ijlIft/·", 0.28),
    **dict.fromkeys('r-()[]"`', 0.35),
    **dict.fromkeys("mwMW@%", 0.9),
    **dict.fromkeys("…—✓✕◆→", 1.0),
}
_LAST_BREAK = re.compile(r".*[ /_-]")


@lru_cache(maxsize=4096)
def _width(character: str) -> float:
    if character in _WIDTHS:
        return _WIDTHS[character]
    if combining(character):
        return 0
    if east_asian_width(character) in "WF":
        return 1.0 if character.isalpha() else 1.25  # an emoji is wider than a kanji
    return 0.72 if character.isupper() else 0.55 if character.isascii() else 0.65


def width_of(text: str) -> float:
    return sum(map(_width, text))


def _fitting(text: str, width: float) -> int:
    """How many characters fit, and at least one."""
    return max(1, bisect_right(list(accumulate(map(_width, text[: int(8 * width)]))), width))


def clipped(text: str, width: float) -> str:
    return text if _fitting(text, width) >= len(text) else text[: _fitting(text, width - 1)].rstrip(" ·") + "…"


def wrapped(text: str, width: float, most_lines: int) -> list[str]:
    """Breaks between words where that leaves a line a third full, and otherwise anywhere, as Japanese needs."""
    lines: list[str] = []
    while len(lines) < most_lines - 1 and (end := _fitting(text, width)) < len(text):
        if text[end] != " " and (words := _LAST_BREAK.match(text, 0, end)) and 3 * words.end() > end:
            end = words.end()
        lines.append(text[:end].rstrip())
        text = text[end:].lstrip()
    return [*lines, clipped(text, width)]
