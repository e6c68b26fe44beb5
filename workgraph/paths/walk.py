"""The walk of `overlap._common`, against many patterns at once.

Patterns are numbered, and each pair of positions holds the mask of those that can reach it: a bit-parallel
simulation of all their automata. The same walk serves for the segments of paths and the characters of segments.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from operator import and_, or_

from workgraph.graph import mask_of, union
from workgraph.grouping import grouped
from workgraph.lazy import cached_property
from workgraph.paths.names import fixed_ends, is_wild
from workgraph.paths.overlap import segments_meet
from workgraph.paths.pattern import ANY_DEPTH, Pattern

_EVERY = -1  # the mask with all bits set
_BLANK = "/"  # stands for the one segment in which the queries of a template differ; no real segment is a slash
_MOST_TRIED = 32  # names that are quicker to try one by one than to walk
_USES_FOR_TEMPLATE = 4  # a template costs several walks, so it is made only once it keeps coming up

Enough = Callable[[int], bool]  # whether a mask of patterns settles the caller's question


class _Columns:
    """Numbered sequences, of segments or of characters, by what each holds at each position."""

    def __init__(self, sequences: Iterable[tuple[Sequence[str], Sequence[int]]], star: str) -> None:
        self.star = star
        self.holding: list[dict[str, list[int]]] = []
        ending: dict[int, list[int]] = defaultdict(list)
        for sequence, numbers in sequences:
            while len(self.holding) < len(sequence):
                self.holding.append(defaultdict(list))
            for column, item in zip(self.holding, sequence, strict=False):
                column[item] += numbers
            ending[len(sequence)] += numbers
        self.stars = [*(mask_of(column.pop(star, ())) for column in self.holding), 0]
        self.ends = [mask_of(ending[length]) for length in range(len(self.stars))]

    def meeting(self, query: Sequence[str], among: int, matching: Callable[[int, str], int]) -> int:
        """`matching(position, item)` gives the sequences whose item there, not a star, can be the same as `item`."""
        last = len(self.holding)
        row = self._skip_stars([among] + [0] * last)
        for item in query:
            if item == self.star:
                row = list(accumulate(row, or_))
                continue
            following = [0] * (last + 1)
            for position, mask in enumerate(row[:last]):
                if mask:
                    following[position] |= mask & self.stars[position]
                    following[position + 1] = mask & matching(position, item)
            if not any(following):
                return 0
            row = self._skip_stars(following)
        return union(map(and_, row, self.ends))

    def _skip_stars(self, row: list[int]) -> list[int]:
        """A star may stand for nothing."""
        for position, stars in enumerate(self.stars):
            if stars and row[position]:
                row[position + 1] |= row[position] & stars
        return row


class _Starts:
    """Names by the plain text that they start with."""

    def __init__(self, starts: Iterable[tuple[str, str]]) -> None:
        ordered = sorted(starts)
        self._starts, self._names = [start for start, _ in ordered], [name for _, name in ordered]
        self._wild = grouped((start, name) for start, name in ordered if len(start) < len(name))
        self._lengths = sorted(set(map(len, self._wild)))

    def agreeing(self, start: str, wild: bool) -> list[str] | None:
        """Those that can start as a name with this start does. None if they are too many to try."""
        first = bisect_left(self._starts, start)
        end = bisect_left(self._starts, start + ("\U0010ffff" if wild else "\0"), first)
        found = self._names[first : min(end, first + _MOST_TRIED + 1)]
        for length in self._lengths:
            if length < len(start) and start[:length] in self._wild:
                found += self._wild[start[:length]][: _MOST_TRIED + 1]
        return found if len(found) <= _MOST_TRIED else None


class _Names:
    """The segments that the patterns have at one depth."""

    def __init__(self, holding: Mapping[str, list[int]]) -> None:
        self._holding = holding
        self._any_wild = any(map(is_wild, holding))
        self._with_name = lru_cache(maxsize=256)(lambda name: mask_of(holding[name]))
        self._with_character = lru_cache(maxsize=4096)(self._find_character)
        self.meeting = lru_cache(maxsize=2048)(self._meeting)

    def _meeting(self, name: str) -> int:
        wild = is_wild(name)
        if not wild and not self._any_wild:
            return mask_of(self._holding.get(name, ()))
        start, end = fixed_ends(name)
        near = self._by_start.agreeing(start, wild)
        if near is None and (near := self._by_end.agreeing(end[::-1], wild)) is None:
            return self._characters.meeting(name, _EVERY, self._with_character)
        met = 0
        for other in near:
            if segments_meet(name, other):
                met = met | self._with_name(other) if met else self._with_name(other)
        return met

    @cached_property
    def _by_start(self) -> _Starts:
        return _Starts((fixed_ends(name)[0], name) for name in self._holding)

    @cached_property
    def _by_end(self) -> _Starts:
        return _Starts((fixed_ends(name)[1][::-1], name) for name in self._holding)

    @cached_property
    def _characters(self) -> _Columns:
        return _Columns(self._holding.items(), "*")

    def _find_character(self, position: int, character: str) -> int:
        column = self._characters.holding[position]
        lists = column.values() if character == "?" else (column.get(character, ()), column.get("?", ()))
        return mask_of(number for numbers in lists for number in numbers)


class Walk:
    """Globs in a large plan are mostly alike but for one segment, as in `packages/*/src/NAME/**`.

    Such a *template* is walked once. All that is left for each query is to look up its own segment.
    """

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._segments = _Columns(((each.segments, (number,)) for number, each in enumerate(patterns)), ANY_DEPTH)
        self._names = [_Names(column) for column in self._segments.holding]
        self._globs = mask_of([number for number, each in enumerate(patterns) if each.kind == "glob"])
        self._outside = mask_of([number for number, each in enumerate(patterns) if each.outside])
        self._asked: dict[str, int] = {}
        self._uses: Counter[tuple[str, ...]] = Counter()
        self._template = lru_cache(maxsize=1024)(self._walk_template)

    def meeting(self, pattern: Pattern, globs_only: bool, enough: Enough | None = None) -> tuple[int, int]:
        """The patterns that meet every query of its template, and unless those are `enough`, the rest that meet it."""
        query, asked = pattern.segments, self._asked
        counts = [asked.get(segment, 0) for segment in query]
        at = counts.index(min(counts))
        for segment in query:
            asked[segment] = asked.get(segment, 0) + 1
        template = (*query[:at], _BLANK, *query[at + 1 :])
        self._uses[template] += 1
        if self._uses[template] < _USES_FOR_TEMPLATE or query[at] == ANY_DEPTH:
            among = self._among(pattern.outside, globs_only)
            return 0, self._segments.meeting(query, among, partial(self._matching, None))
        always, by_depth = self._template(template, pattern.outside, globs_only)
        met = 0
        for names, mask in () if always and enough and enough(always) else by_depth:
            met |= names.meeting(query[at]) & mask
        return always, met

    def _walk_template(
        self, template: tuple[str, ...], outside: bool, globs_only: bool
    ) -> tuple[int, list[tuple[_Names, int]]]:
        """Those that meet it whatever fills the blank; and by depth, those that do if their segment there fits."""
        walk = partial(self._segments.meeting, template, self._among(outside, globs_only))
        always = walk(partial(self._matching, None))
        by_depth = [(names, walk(partial(self._matching, depth)) & ~always) for depth, names in enumerate(self._names)]
        return always, [(names, mask) for names, mask in by_depth if mask]

    def _among(self, outside: bool, globs_only: bool) -> int:
        return (self._globs if globs_only else _EVERY) & (self._outside if outside else ~self._outside)

    def _matching(self, blank_depth: int | None, depth: int, segment: str) -> int:
        if segment == _BLANK:
            return _EVERY if depth == blank_depth else 0
        return self._names[depth].meeting(segment)
