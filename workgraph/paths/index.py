"""Which of many patterns meet a given one, whatever their letter case, without trying each pair.

Plain paths are looked up by their leading folders, and globs are left to `walk`.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from workgraph.graph import mask_of, members
from workgraph.lazy import cached_property
from workgraph.paths.overlap import common_path, path_outside
from workgraph.paths.pattern import Pattern
from workgraph.paths.walk import Enough, Walk

_CHUNK_BITS = 256
# The work that one index may spend on second looks. Past it, classes and exclusions keep no more patterns apart.
_EFFORT = 200_000
_EFFORT_FOR_TWO_GLOBS = 20  # a look at a file counts 1


class _Met(NamedTuple):
    """The numbers of the patterns that meet one, by how they were found."""

    above: list[int]  # plain ones, at or above it
    beneath: Sequence[int]  # all that lie beneath it, if it is plain
    usual: int  # a mask of those that the walk found, and finds for many others
    walked: int  # and a mask of the rest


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
        by_text = sorted(owners, key=attrgetter("text"))
        stems = [
            each.segments if each.kind == "file" and each.text.islower() else each.folded().stem for each in by_text
        ]
        order = sorted(range(len(stems)), key=stems.__getitem__)
        self._stems = [stems[at] for at in order]
        self._patterns = [by_text[at] for at in order]
        self._owners_by_number = list(map(owners.__getitem__, self._patterns))
        self._plain: dict[tuple[str, ...], list[int]] = {}
        for number, pattern in enumerate(self._patterns):
            if pattern.kind != "glob":
                self._plain.setdefault(self._stems[number], []).append(number)
        self._plain_depths = sorted(set(map(len, self._plain)))
        self._has_globs = "glob" in map(attrgetter("kind"), owners)
        self._deepest = max(map(len, stems), default=0) + self._has_globs
        self._second_looks: dict[tuple[Pattern, int], bool] = {}
        self._effort = 0
        self._owners_of_chunk = lru_cache(maxsize=4096)(self._find_owners_of_chunk)
        self._owners_of_usual = lru_cache(maxsize=256)(self._owners_of_mask)

    def crowded(self) -> Iterator[Pattern]:
        """The patterns that may meet another, or have several owners. Most are files of one task's own, and do not."""
        if self._has_globs:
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
        above, beneath, usual, walked = self._search(pattern)
        return [self._patterns[number] for number in dict.fromkeys([*above, *beneath, *members(usual | walked)])]

    def contains(self, pattern: Pattern) -> bool:
        """Whether every path of the pattern lies in some indexed one."""
        return not path_outside(pattern, self.meeting(pattern))

    def owners_meeting(self, pattern: Pattern) -> int:
        """The mask of the owners of the patterns that meet this one."""
        if not self.owners:
            return 0
        above, beneath, usual, walked = self._search(pattern, self._has_every_owner)
        owners = self._owners_of([*above, *beneath]) if above or beneath else 0
        if usual:
            owners |= self._owners_of_usual(usual)
        return owners | self._owners_of_mask(walked) if walked else owners

    def owners_within(self, folder: Pattern) -> int:
        """Of those, the ones whose pattern starts with the folder's name."""
        stem = folder.folded().stem
        return self._owners_of([*self._plain.get(stem, ()), *self._beneath(stem)])

    def owners_holding(self, pattern: Pattern) -> int:
        """Of those, some that plainly hold all of the pattern, and therefore all meet each other."""
        own = mask_of(self.owners.get(pattern, ()))
        above = [at for at in self._above(pattern.folded()) if not self._patterns[at].without]
        if pattern.kind != "file":
            return own | self._owners_of(above)
        usual, walked = self._walk.meeting(pattern.folded(), globs_only=True) if self._has_globs else (0, 0)
        # To a glob, an entry such as `next.js` is a file, so the two need not meet although both hold this one.
        depth = len(pattern.segments)
        plain = (at for at in above if self._patterns[at].kind == "folder" or len(self._stems[at]) == depth)
        return own | self._owners_of(plain) | self._owners_of_mask((usual | walked) & ~self._narrowed)

    def _search(self, pattern: Pattern, enough: Enough | None = None) -> _Met:
        widened = pattern.widened()
        query = widened.folded()
        plain = query.kind != "glob" and query.stem
        exact = widened is pattern and not self._narrowed
        walks = 0, 0
        # Two plain patterns meet only if one lies in the other, so a plain one takes the walk against globs alone.
        if self._has_globs or not plain:
            walks = self._walk.meeting(query, bool(plain), enough if exact else None)
        met = _Met(self._above(query), self._beneath(plain) if plain else (), *walks)
        return met if exact else self._second_look(pattern, met)

    def _has_every_owner(self, numbers: int) -> bool:
        return self._owners_of_usual(numbers) == self._every_owner

    @cached_property
    def _every_owner(self) -> int:
        return self._owners_of(range(len(self._patterns)))

    def _above(self, folded: Pattern) -> list[int]:
        found: list[int] = []
        stem = folded.stem if self._plain else ()
        for depth in self._plain_depths:
            if depth > len(stem):
                break
            if depth or not folded.outside:
                found += self._plain.get(stem[:depth], ())
        return found

    def _beneath(self, stem: tuple[str, ...]) -> range:
        if not 0 < len(stem) < self._deepest:
            return range(0)
        start = bisect_left(self._stems, stem)
        return range(start, bisect_left(self._stems, (*stem[:-1], stem[-1] + "\0"), start))

    def _second_look(self, pattern: Pattern, met: _Met) -> _Met:
        """The search knows no classes or exclusions, and so finds too many where there are some."""
        found = mask_of([*met.above, *met.beneath]) | met.usual | met.walked
        apart = set()
        for number in members(found & self._narrowed if pattern.widened() is pattern else found):
            other = self._patterns[number]
            if other == pattern:
                continue
            if (pattern, number) not in self._second_looks:
                if self._effort > _EFFORT:
                    break
                self._effort += 1 if "file" in (pattern.kind, other.kind) else _EFFORT_FOR_TWO_GLOBS
                meet = common_path(pattern, other) or common_path(pattern.folded(), other.folded())
                self._second_looks[pattern, number] = bool(meet)
            if not self._second_looks[pattern, number]:
                apart.add(number)
        if not apart:
            return met
        above, beneath = ([number for number in numbers if number not in apart] for numbers in met[:2])
        return _Met(above, beneath, 0, (met.usual | met.walked) & ~mask_of(apart))

    @cached_property
    def _narrowed(self) -> int:
        """The mask of the patterns that have a class of characters or an exclusion."""
        return mask_of(
            number
            for number, pattern in enumerate(self._patterns)
            if pattern.kind != "file" and pattern.widened() is not pattern
        )

    @cached_property
    def _walk(self) -> Walk:
        return Walk([pattern.widened().folded() for pattern in self._patterns])

    def _owners_of(self, numbers: Iterable[int]) -> int:
        return mask_of(chain.from_iterable(map(self._owners_by_number.__getitem__, numbers)))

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
