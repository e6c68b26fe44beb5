"""Which of many patterns meet a given one, whatever their letter case, without trying each pair.

Plain paths are looked up by their leading folders. Globs take the walk of `overlap._common`, but against every
indexed pattern at once: each pair of positions holds the mask of the patterns that can reach it.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter

from workgraph.graph import mask_of, members
from workgraph.lazy import cached_property
from workgraph.paths.names import is_wild
from workgraph.paths.overlap import common_path, path_outside
from workgraph.paths.pattern import ANY_DEPTH, Pattern

_CHUNK_BITS = 256
_MOST_SECOND_LOOKS = 50_000  # past this many in one index, classes and exclusions keep no more patterns apart


class _Columns:
    """Numbered sequences, of segments or of characters, by what each holds at each position."""

    def __init__(self, sequences: Iterable[tuple[Sequence[str], Sequence[int]]], star: str) -> None:
        self.star = star
        self.holding: list[dict[str, list[int]]] = []
        ending: dict[int, list[int]] = defaultdict(list)
        for sequence, numbers in sequences:
            self.holding += (defaultdict(list) for _ in range(len(sequence) - len(self.holding)))
            for column, item in zip(self.holding, sequence, strict=False):
                column[item] += numbers
            ending[len(sequence)] += numbers
        self.stars = [*(mask_of(column.pop(star, ())) for column in self.holding), 0]
        self.ends = [mask_of(ending[length]) for length in range(len(self.stars))]

    def meeting(self, query: Sequence[str], among: int, matching: Callable[[int, str], int]) -> int:
        """`matching(position, item)` gives the sequences whose item there, not a star, can be the same as `item`."""
        last = len(self.holding)
        row = self._slide([among] + [0] * last)
        for item in query:
            if item == self.star:
                reached = 0
                for position, mask in enumerate(row):
                    row[position] = reached = reached | mask
                continue
            following = [0] * (last + 1)
            for position, mask in enumerate(row[:last]):
                if mask:
                    following[position] |= mask & self.stars[position]
                    following[position + 1] = mask & matching(position, item)
            if not any(following):
                return 0
            row = self._slide(following)
        met = 0
        for mask, ends in zip(row, self.ends, strict=True):
            met |= mask & ends
        return met

    def _slide(self, row: list[int]) -> list[int]:
        """A star may stand for nothing."""
        for position, stars in enumerate(self.stars):
            if stars and row[position]:
                row[position + 1] |= row[position] & stars
        return row


class _Names:
    """The segments that the indexed patterns have at one depth."""

    def __init__(self, holding: Mapping[str, list[int]]) -> None:
        self._holding = holding
        self._wild = mask_of(number for name, numbers in holding.items() if is_wild(name) for number in numbers)
        self._with_character = lru_cache(maxsize=4096)(self._find_character)
        self.meeting = lru_cache(maxsize=2048)(self._meeting)

    @cached_property
    def _characters(self) -> _Columns:
        return _Columns(self._holding.items(), "*")

    def _find_character(self, position: int, character: str) -> int:
        column = self._characters.holding[position]
        lists = column.values() if character == "?" else (column.get(character, ()), column.get("?", ()))
        return mask_of(number for numbers in lists for number in numbers)

    def _meeting(self, name: str) -> int:
        if is_wild(name):
            return self._characters.meeting(name, -1, self._with_character)
        same = mask_of(self._holding.get(name, ()))
        return same | self._characters.meeting(name, self._wild, self._with_character) if self._wild else same


def owners_by_pattern(patterns_by_node: Iterable[Iterable[Pattern]]) -> dict[Pattern, list[int]]:
    owners: dict[Pattern, list[int]] = {}
    for node, patterns in enumerate(patterns_by_node):
        for pattern in patterns:
            owners.setdefault(pattern, []).append(node)
    return owners


class PathIndex:
    """Patterns, each with the nodes that own it."""

    def __init__(self, owners: Mapping[Pattern, Sequence[int]]) -> None:
        self.owners = owners
        # Sorting by text first is quick, and leaves little for the slower comparison of segments.
        keyed = sorted([(pattern.folded().stem, pattern) for pattern in sorted(owners, key=attrgetter("text"))])
        self._stems = [stem for stem, _ in keyed]
        self._patterns = [pattern for _, pattern in keyed]
        self._globs = mask_of(number for number, pattern in enumerate(self._patterns) if pattern.kind == "glob")
        self._outside = mask_of(number for number, pattern in enumerate(self._patterns) if pattern.outside)
        self._narrowed = mask_of(number for number, each in enumerate(self._patterns) if each.widened() != each)
        self._second_looks: dict[tuple[Pattern, int], bool] = {}
        self._plain: dict[tuple[str, ...], list[int]] = {}
        for number, (stem, pattern) in enumerate(keyed):
            if pattern.kind != "glob":
                self._plain.setdefault(stem, []).append(number)
        self._plain_depths = sorted(set(map(len, self._plain)))
        self._deepest = max([len(stem) + (pattern.kind == "glob") for stem, pattern in keyed], default=0)
        self._owners_of_chunk = lru_cache(maxsize=4096)(self._find_owners_of_chunk)

    def crowded(self) -> Iterator[Pattern]:
        """The patterns that may meet another, or have several owners. Most are files of one task's own, and do not."""
        if self._globs:
            yield from self.owners
            return
        alone = set()
        start = 0
        for number, stem in enumerate([*self._stems, None]):
            # In sorted order, whatever lies in a folder comes straight after it.
            if stem is None or stem[: len(self._stems[start])] != self._stems[start]:
                if number == start + 1:
                    alone.add(self._patterns[start].text)
                start = number
        yield from (pattern for pattern, owners in self.owners.items() if len(owners) > 1 or pattern.text not in alone)

    def meeting(self, pattern: Pattern) -> list[Pattern]:
        """The indexed patterns that have a path in common with this one."""
        above, beneath, wild = self._search(pattern)
        return [self._patterns[number] for number in dict.fromkeys([*above, *beneath, *members(wild)])]

    def owners_meeting(self, pattern: Pattern) -> int:
        """The mask of the owners of those patterns."""
        if not self.owners:
            return 0
        above, beneath, wild = self._search(pattern)
        return self._owners_of([*above, *beneath]) | self._owners_of_mask(wild)

    def owners_within(self, folder: Pattern) -> int:
        """Of those, the ones whose pattern starts with the folder's name."""
        stem = folder.folded().stem
        above, beneath, _ = self._search(folder)
        return self._owners_of([*beneath, *(at for at in above if self._stems[at] == stem)])

    def contains(self, pattern: Pattern) -> bool:
        """Whether every path of the pattern lies in some indexed one."""
        return not path_outside(pattern, self.meeting(pattern))

    def owners_holding(self, pattern: Pattern) -> int:
        """Of those, some that plainly hold all of the pattern, and therefore all meet each other."""
        above, _, wild = self._search(pattern)
        own = mask_of(self.owners.get(pattern, ()))
        if pattern.kind != "file":
            return own | self._owners_of(at for at in above if not self._patterns[at].without)
        # To a glob, an entry such as `next.js` is a file, so the two need not meet although both hold this one.
        depth = len(pattern.segments)
        plain = (at for at in above if self._patterns[at].kind == "folder" or len(self._stems[at]) == depth)
        return own | self._owners_of(plain) | self._owners_of_mask(wild)

    def _search(self, pattern: Pattern) -> tuple[list[int], Sequence[int], int]:
        """The plain entries at or above the pattern, all entries beneath it if it is plain, and what globs add.

        The index knows no classes or exclusions, so it finds too many where they occur, and each gets a second look.
        """
        widened = pattern.widened()
        above, beneath, wild = self._search_widely(widened.folded())
        doubtful = self._narrowed if widened == pattern else -1
        if not doubtful:
            return above, beneath, wild
        apart = set()
        for number in members((mask_of([*above, *beneath]) | wild) & doubtful):
            if (pattern, number) not in self._second_looks:
                if len(self._second_looks) >= _MOST_SECOND_LOOKS:
                    break
                other = self._patterns[number]
                meet = common_path(pattern, other) or common_path(pattern.folded(), other.folded())
                self._second_looks[pattern, number] = bool(meet)
            if not self._second_looks[pattern, number]:
                apart.add(number)
        return (
            [at for at in above if at not in apart],
            [at for at in beneath if at not in apart],
            wild & ~mask_of(apart),
        )

    def _search_widely(self, pattern: Pattern) -> tuple[list[int], range, int]:
        stem = pattern.stem
        above: list[int] = []
        for depth in self._plain_depths:
            if depth > len(stem):
                break
            if depth or not pattern.outside:
                above += self._plain.get(stem[:depth], ())
        beneath = range(0)
        if 0 < len(stem) < self._deepest and pattern.kind != "glob":
            start = bisect_left(self._stems, stem)
            beneath = range(start, bisect_left(self._stems, (*stem[:-1], stem[-1] + "\0"), start))
        among = self._globs if stem and pattern.kind != "glob" else -1
        if not among:
            return above, beneath, 0
        among &= self._outside if pattern.outside else ~self._outside
        return above, beneath, self._segments.meeting(pattern.segments, among, self._with_segment)

    @cached_property
    def _segments(self) -> _Columns:
        return _Columns(
            ((p.widened().folded().segments, (number,)) for number, p in enumerate(self._patterns)), ANY_DEPTH
        )

    @cached_property
    def _names(self) -> list[_Names]:
        return [_Names(column) for column in self._segments.holding]

    def _with_segment(self, depth: int, segment: str) -> int:
        return self._names[depth].meeting(segment)

    def _owners_of(self, numbers: Iterable[int]) -> int:
        return mask_of({owner for number in numbers for owner in self.owners[self._patterns[number]]})

    def _owners_of_mask(self, numbers: int) -> int:
        """Neighbouring patterns tend to be met together, so stretches of the mask are looked up, not single bits."""
        owners = 0
        while numbers:
            start = (numbers.bit_length() - 1) // _CHUNK_BITS * _CHUNK_BITS
            chunk = numbers >> start
            owners |= self._owners_of_chunk(start, chunk)
            numbers ^= chunk << start
        return owners

    def _find_owners_of_chunk(self, start: int, chunk: int) -> int:
        return self._owners_of(start + offset for offset in members(chunk))
