"""How a Spec Kit task list names tasks, and says that one comes before another."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from workgraph import limits
from workgraph.fields import loose_id
from workgraph.formats.shared.common import unique

ID = (
    r"T(?:\d-(?=\d{3})|(?:ASK)?-?)[0-9]++"
    r"(?:[a-zA-Z]\d?|[._]\d++|(?<=\d{3})[.-][A-Za-z\d](?![A-Za-z0-9]))*+(?![A-Za-z0-9])"
)
_RANGE = re.compile(
    rf"(?<![A-Za-z0-9])({ID})(?:[*` ]*+(?:[-–—~〜]|\.\.\.?|to|through)[*` ]*+({ID})|(?:[-–]|\.\.)(\d{{2,}})\b)?"
)
_SHORTHAND = re.compile(
    r"(?<![\w/])(?:(?P<stem>T(?:ASK)?-?\d++)[a-z](?:(?:[/+&–-]|, ?)[b-z]\b)++"
    r"|(?P<prefix>T(?:ASK)?-?)\d{3,}+(?:/\d{2,}+\b|(?:[+&]|, ?)0\d{2,}+\b)++)(?!/|[.-]\w)"
)
_AFTER = r"depends? (?:up)?on|dependent on|after|requires?|needs|blocked by|follows|←|<-"
_BEFORE = r"before|blocks?|enables?|unblocks|precedes?|then|->|[→⇒]"
VERB = re.compile(rf"(?<![a-z])(?:({_AFTER})|{_BEFORE})(?![a-z])", re.IGNORECASE)
NO_ORDER = re.compile(r"(?i)\b(?:no|not|none|may|parallel\w*|independent\w*|optional\w*)\b|[|∥]")


def id_key(id: str) -> str:
    return loose_id(id).replace("task", "t").replace("t-", "t")


def spelt_out(text: str) -> str:
    """`T012a/b` → `T012a/T012b`, and `T012, 013` → `T012, T013`."""

    def in_full(short: re.Match[str]) -> str:
        return re.sub(r"(?<=[a-z\d])([/+&–-]|, ?)", rf"\g<1>{short['stem'] or short['prefix']}", short[0])

    return _SHORTHAND.sub(in_full, text)


class Ids:
    """Resolves the ids that a text names, and ranges of them, however they are padded."""

    def __init__(self, ids: Sequence[str], file: str) -> None:
        self._ids, self._file, self._named = ids, file, 0
        self._positions = {id_key(id): position for position, id in reversed(list(enumerate(ids)))}

    def named_in(self, text: str) -> tuple[str, ...]:
        found: list[str] = []
        for first, last, number in _RANGE.findall(text):
            ends = [first, last or (f"T{number}" if number else first)]
            start, stop = (self._positions.get(id_key(end)) for end in ends)
            if start is not None and stop is not None and start <= stop:
                named = self._ids[start : stop + 1]
            else:
                named = [end if at is None else self._ids[at] for end, at in zip(ends, (start, stop), strict=True)]
            self._named += len(named)
            limits.DEPENDENCIES.enforce(self._named, self._file)
            found += named
        return unique(found)


def sentences(line: str) -> list[str]:
    return re.split(r"[.;] |[。\uff1b]| # ", line)


def statements(sentence: str) -> Iterator[tuple[str, str]]:
    """For each plain statement of order, the words that name what comes first, and those that name what waits."""
    verbs = list(VERB.finditer(sentence))
    in_words = any(verb[0][0].isalpha() for verb in verbs)
    if in_words and (len(verbs) > 1 or NO_ORDER.search(sentence)):
        return
    cuts = [0, *(verb.start() for verb in verbs), len(sentence)]
    parts = [sentence[start:end] for start, end in pairwise(cuts)]
    for verb, (left, right) in zip(verbs, pairwise(parts), strict=True):
        yield (right, left) if verb[1] else (left, right)
