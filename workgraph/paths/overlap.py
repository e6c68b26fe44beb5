"""Whether two patterns meet, and whether some contain another, each with a path as proof."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import islice, product

from workgraph.lazy import regex
from workgraph.paths.names import fixed_ends, is_wild
from workgraph.paths.pattern import ANY_DEPTH, CLASS, Pattern

_FRESH = "\0"  # a character that only a wildcard matches
_CHARACTERS = "x" + "".join(map(chr, range(126, 32, -1))).replace("/", "").replace("*", "").replace("?", "")
_WILDCARD = regex(rf"{CLASS}|[*?]")
_MOST_INTERSECTIONS = 64  # past this, exclusions are not relied on to keep two globs apart


def common_path(first: Pattern, second: Pattern) -> str | None:
    """A path that lies in both, or None. It ends in a slash if both hold all of that folder."""
    if first.outside != second.outside:
        return None
    example = _common_but_for_exclusions(first, second)
    if not example or not (without := first.without + second.without):
        return example
    if file := next((each for each in (first, second) if each.kind == "file"), None):
        return path_outside(file, without) and example
    try:
        parts = _intersection(first.segments, second.segments, ANY_DEPTH, _segment_intersection)
    except OverflowError:
        return example
    texts = map("/".join, parts)
    globs = (
        Pattern(text, tuple(text.split("/")), "glob" if is_wild(text) else "file", first.outside) for text in texts
    )
    return next(filter(None, (path_outside(glob, without) for glob in globs)), None)


def _common_but_for_exclusions(first: Pattern, second: Pattern) -> str | None:
    for outer, inner in ((first, second), (second, first)):
        if _names_folder_of(outer, inner):
            return inner.text if inner.kind != "glob" else _example(inner, inner)
    return _example(first, second)


def _names_folder_of(outer: Pattern, inner: Pattern) -> bool:
    """Even `next.js` is a folder once another entry goes on beneath it."""
    return outer.kind != "glob" and inner.stem[: len(outer.stem)] == outer.stem


def _example(first: Pattern, second: Pattern) -> str | None:
    segments = _common(first.segments, second.segments, ANY_DEPTH, _common_segment)
    if segments is None:
        return None
    whole_folder = first.segments[-1] == second.segments[-1] == ANY_DEPTH and "." not in "".join(segments[-1:])
    return ("/".join(segments) or ".") + ("/" if whole_folder else "")


def segments_meet(first: str, second: str) -> bool:
    """Quicker than finding a proof: unless something stands between two wildcards, the two ends decide."""
    if first == second:
        return True
    both = first + second
    if "?" in both or "[" in both:
        return _common_segment(first, second) is not None
    glob, other = (first, second) if "*" in first else (second, first)
    (start, end), (other_start, other_end) = fixed_ends(glob), fixed_ends(other)
    if "*" in other:
        starts_agree = start.startswith(other_start) or other_start.startswith(start)
        return starts_agree and (end.endswith(other_end) or other_end.endswith(end))
    fits = "*" in glob and other.startswith(start) and other.endswith(end) and len(other) >= len(start) + len(end)
    return fits and (glob.count("*") == 1 or _common_segment(first, second) is not None)


@lru_cache(maxsize=1 << 14)
def _common_segment(first: str, second: str) -> str | None:
    first, second = first.replace(ANY_DEPTH, "*"), second.replace(ANY_DEPTH, "*")
    if not is_wild(first) and not is_wild(second):
        return first if first == second else None
    if "*" in (first, second) and not is_wild(other := second if first == "*" else first):
        return other or None
    if not (_has_letters_of(first, second) and _has_letters_of(second, first)):
        return None
    # `.py` lies in `*.py`, but `x.py` makes the better example.
    for one, other in ((first.replace("*", "?*"), second.replace("*", "?*")), (first, second)):
        if characters := _common(_characters(one), _characters(other), "*", _common_character):
            return "".join(characters)
    return None


def _has_letters_of(name: str, glob: str) -> bool:
    """A quick way to rule out most pairs: a plain name must hold each piece of plain text in a glob."""
    return is_wild(name) or all(piece in name for piece in _WILDCARD.split(glob))


def _characters(segment: str) -> Sequence[str]:
    """A class counts as one."""
    return re.findall(f"(?s){CLASS}|.", segment) if "[" in segment and is_wild(segment) else segment


@lru_cache(maxsize=256)
def _members(character: str) -> str:
    """Of a class: those that are ASCII or written in it. Of a plain character: itself."""
    if len(character) == 1:
        return character
    return "".join(each for each in dict.fromkeys(_CHARACTERS + character) if _accepts(character, each))


def _accepts(character: str, plain: str) -> bool:
    if len(character) == 1:
        return character in "*?" or character == plain
    return fnmatchcase(plain, character.replace("[^", "[!"))


def _common_character(first: str, second: str) -> str | None:
    if len(first) == len(second) == 1:
        if first in "*?":
            return "x" if second in "*?" else second
        return first if second in "*?" or first == second else None
    candidates = _members(first) + _members(second)
    return next((c for c in candidates if c not in "*?" and _accepts(first, c) and _accepts(second, c)), None)


def _common(
    first: Sequence[str], second: Sequence[str], star: str, meet: Callable[[str, str], str | None]
) -> list[str] | None:
    """A sequence that both match: a walk through pairs of positions, for segments and for characters alike."""
    came_from: dict[tuple[int, int], tuple[tuple[int, int], str | None]] = {}
    end = (len(first), len(second))
    reached = [(0, 0)]
    for here in reached:
        i, j = here
        one, other = first[i] if i < end[0] else None, second[j] if j < end[1] else None
        steps: list[tuple[tuple[int, int], str | None]] = [((i + 1, j), None)] if one == star else []
        if other == star:
            steps.append(((i, j + 1), None))
        if one is not None and other is not None and not one == other == star:
            item = meet(one, other)
            if item is not None:
                steps.append(((i + (one != star), j + (other != star)), item))
        for there, item in steps:
            if there not in came_from:
                came_from[there] = (here, item)
                reached.append(there)
    if end not in came_from:
        return None
    items = []
    while end != (0, 0):
        end, item = came_from[end]
        if item is not None:  # None where a star stood for nothing
            items.append(item)
    return items[::-1]


def _intersection(
    first: Sequence[str], second: Sequence[str], star: str, meet: Callable[[str, str], Iterable[str]]
) -> list[tuple[str, ...]]:
    """Sequences that together match just what both do, for segments and for characters alike.

    Dynamic programming from the ends: `tails[i, j]` is the answer for `first[i:]` and `second[j:]`.
    """
    tails: dict[tuple[int, int], list[tuple[str, ...]]] = {}
    for i, j in product(range(len(first), -1, -1), range(len(second), -1, -1)):
        one, other = first[i] if i < len(first) else None, second[j] if j < len(second) else None
        found: list[tuple[str, ...]] = [()] if one is other is None else []
        found += tails[i + 1, j] if one == star else ()
        found += tails[i, j + 1] if other == star else ()
        if one == other == star:
            found = [tail if tail[:1] == (star,) else (star, *tail) for tail in found]
        elif one is not None and other is not None and (rest := tails[i + (one != star), j + (other != star)]):
            heads = [other] if one == star else [one] if other == star else meet(one, other)
            found += [(head, *tail) for head in heads for tail in rest]
        tails[i, j] = list(dict.fromkeys(found))
        if len(tails[i, j]) > _MOST_INTERSECTIONS:
            raise OverflowError
    return tails[0, 0]


@lru_cache(maxsize=1 << 12)
def _segment_intersection(first: str, second: str) -> list[str]:
    if _common_segment(first, second) is None:
        return []
    if plain := [segment for segment in (first, second) if not is_wild(segment)]:
        return plain[:1]
    parts = _intersection(_characters(first), _characters(second), "*", _character_intersection)
    # Without a wildcard beside it, a class would be plain text, so its members are spelt out.
    spelt = (each for part in parts for each in ([part] if {"*", "?"} & {*part} else product(*map(_members, part))))
    return list(islice(map("".join, spelt), _MOST_INTERSECTIONS + 1))


def _character_intersection(first: str, second: str) -> list[str]:
    if "?" in (first, second) or first == second:
        return [second if first == "?" else first]
    return [each for each in _members(first) + _members(second) if _accepts(first, each) and _accepts(second, each)]


def path_outside(inner: Pattern, outers: Sequence[Pattern]) -> str | None:
    """A path of `inner` that lies in none of `outers`, or None if together they contain it."""
    outers = [outer for outer in (*outers, *inner.without) if outer.outside == inner.outside]
    holes = dict.fromkeys(hole for outer in outers for hole in outer.without)
    if holes := dict.fromkeys(hole for hole in holes if common_path(inner, hole)):
        # What one excludes, another that excludes nothing here may still hold.
        rest = inner._replace(
            without=tuple(o._replace(without=()) for o in outers if holes.keys().isdisjoint(o.without))
        )
        if excluded := next(filter(None, (common_path(rest, hole) for hole in holes)), None):
            return excluded
    if any(_names_folder_of(outer, inner) or outer.segments == inner.segments for outer in outers):
        return None
    globs = [outer.segments for outer in outers if outer.kind == "glob"]
    for segments in _probes(inner, globs):
        path = Pattern("", segments, "file", inner.outside)
        inside = any(_names_folder_of(outer, path) for outer in outers)
        if not inside and not any(_common(segments, glob, ANY_DEPTH, _common_segment) is not None for glob in globs):
            return inner.text if inner.kind != "glob" else "/".join(segments).replace(_FRESH, "x")
    return None


def _probes(inner: Pattern, globs: list[tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    """The least and the most that each wildcard can stand for, in characters that only a wildcard matches.

    A glob that takes in both can do so only with a wildcard of its own there, and so takes in all between.
    A class stands for each of its members in turn, and a wildcard also for what a glob's `[!…]` refuses.
    """
    if inner.kind == "file":
        yield inner.segments
        return
    deepest = max(map(len, globs), default=1) + 1
    longest = max(("".join(glob).count("?") for glob in globs), default=0) + 1
    classes = [each for segment in inner.segments if "[" in segment for each in _characters(segment)]
    turns = max([len(_members(each)) for each in classes], default=1)
    refused = re.findall(r"\[[!^](.)", "/".join(segment for glob in globs for segment in glob))
    lengths = dict.fromkeys((1, 0, longest))
    for filler, depth, length, turn in product([_FRESH, *refused], (1, 0, deepest), lengths, range(turns)):
        probe: list[str] = []
        for segment in inner.segments:
            filled = _filled(segment.replace(ANY_DEPTH, "*"), filler, length, turn)
            probe += [filled] * (depth if segment == ANY_DEPTH else 1)
        # A final `**` at depth 0 is the folder's own name, which is no file to write.
        if probe and (depth or inner.segments[-1] != ANY_DEPTH or inner.segments[-2:-1] == ("*",)):
            yield tuple(probe)


def _filled(segment: str, filler: str, length: int, turn: int) -> str:
    if "[" in segment:
        choices = (_members(each) or _FRESH for each in _characters(segment))
        segment = "".join(members[turn % len(members)] for members in choices)
    run = filler * (length if segment.strip("*.") else max(length, 1))  # "" and "." are no names
    return segment.replace("*", run).replace("?", filler)
