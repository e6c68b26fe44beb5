"""Whether two patterns meet, and whether some contain another, each with a path as proof."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from workgraph.paths.pattern import ANY_DEPTH, Pattern, is_wild

_FRESH = "\0"  # a character that only a wildcard matches


def common_path(first: Pattern, second: Pattern) -> str | None:
    """A path that lies in both, or None. It ends in a slash if both hold all of that folder."""
    if first.outside != second.outside:
        return None
    for outer, inner in ((first, second), (second, first)):
        if _names_folder_of(outer, inner):
            return inner.text if inner.kind != "glob" else _example(inner, inner)
    return _example(first, second)


def _names_folder_of(outer: Pattern, inner: Pattern) -> bool:
    """Even `.github` or `v1.2` is a folder once another entry goes on beneath it."""
    return outer.kind != "glob" and inner.stem[: len(outer.stem)] == outer.stem


def _example(first: Pattern, second: Pattern) -> str | None:
    segments = _common(first.segments, second.segments, ANY_DEPTH, _common_segment)
    if segments is None:
        return None
    whole_folder = first.segments[-1] == second.segments[-1] == ANY_DEPTH and "." not in "".join(segments[-1:])
    return ("/".join(segments) or ".") + ("/" if whole_folder else "")


@lru_cache(maxsize=1 << 14)
def _common_segment(first: str, second: str) -> str | None:
    first, second = first.replace(ANY_DEPTH, "*"), second.replace(ANY_DEPTH, "*")
    if not is_wild(first) and not is_wild(second):
        return first if first == second else None
    # `.py` lies in `*.py`, but `x.py` makes the better example.
    for one, other in ((first.replace("*", "?*"), second.replace("*", "?*")), (first, second)):
        if characters := _common(one, other, "*", _common_character):
            return "".join(characters)
    return None


def _common_character(first: str, second: str) -> str | None:
    if first in "*?":
        return "x" if second in "*?" else second
    return first if second in "*?" or first == second else None


def _common(
    first: Sequence[str], second: Sequence[str], star: str, meet: Callable[[str, str], str | None]
) -> list[str] | None:
    """A sequence that both match: a walk through pairs of positions, for segments and for characters alike."""
    came_from: dict[tuple[int, int], tuple[tuple[int, int], str]] = {}
    end = (len(first), len(second))
    reached = [(0, 0)]
    for here in reached:
        i, j = here
        one, other = first[i] if i < end[0] else None, second[j] if j < end[1] else None
        steps = [((i + 1, j), "")] if one == star else []
        if other == star:
            steps.append(((i, j + 1), ""))
        if one is not None and other is not None and not one == other == star:
            item = meet(one, other)
            if item is not None:
                steps.append(((i + (one != star), j + (other != star)), item + "/"))
        for there, item in steps:
            if there not in came_from:
                came_from[there] = (here, item)
                reached.append(there)
    if end not in came_from:
        return None
    items = []
    while end != (0, 0):
        end, item = came_from[end]
        if item:  # the mark after each item tells an empty segment from a step that took nothing
            items.append(item[:-1])
    return items[::-1]


def path_outside(inner: Pattern, outers: Sequence[Pattern]) -> str | None:
    """A path of `inner` that lies in none of `outers`, or None if together they contain it."""
    outers = [outer for outer in outers if outer.outside == inner.outside]
    if any(_names_folder_of(outer, inner) for outer in outers):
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
    """
    if inner.kind == "file":
        yield inner.segments
        return
    deepest = max(map(len, globs), default=1) + 1
    longest = max(("".join(glob).count("?") for glob in globs), default=0) + 1
    for depth in (1, 0, deepest):
        for length in dict.fromkeys((1, 0, longest)):
            probe: list[str] = []
            for segment in inner.segments:
                if segment == ANY_DEPTH:
                    probe += [_FRESH * max(length, 1)] * depth
                else:
                    filler = _FRESH * (length if segment.strip("*.") else max(length, 1))  # "" and "." are no names
                    probe.append(segment.replace("*", filler).replace("?", _FRESH))
            # A final `**` at depth 0 is the folder's own name, which is no file to write.
            if probe and (depth or inner.segments[-1] != ANY_DEPTH or inner.segments[-2:-1] == ("*",)):
                yield tuple(probe)
