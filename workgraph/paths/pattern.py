"""One entry → the patterns that it stands for."""

import posixpath
import re
from functools import lru_cache
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

from workgraph import limits
from workgraph.lazy import regex
from workgraph.paths.entry import STAND_IN, is_plain_file, is_tidy, read_entry
from workgraph.paths.names import fixed_ends, is_clearly_file, is_wild

ANY_DEPTH = "**"
CLASS = r"\[[!^]?[^\[\]/*?]+\]"  # `[jt]`, `[0-9]`, `[!_]`

_PLACEHOLDER = regex(r"\{(?:(?!\.\.)[^{},/])*\}")
_OUTSIDE = regex(r"/|~(?:/|$)|[A-Za-z]:(?:/|$)|\.\.(?:/|$)")


class Pattern(NamedTuple):
    """A set of paths. In a segment, `*` and `?` are wildcards; a segment `**` is any number of segments.

    Square brackets are a class of characters in a segment that has a wildcard, and plain in any other.
    """

    text: str  # normalised; a folder ends in a slash
    segments: tuple[str, ...]
    kind: Literal["file", "folder", "glob"]
    outside: bool = False  # absolute, or above the root, where no wildcard of the repository reaches
    without: tuple["Pattern", ...] = ()  # the exclusions of its list that take some of its paths away

    @property
    def stem(self) -> tuple[str, ...]:
        """The segments before the first wildcard."""
        if self.kind != "glob":
            return self.segments if self.kind == "file" else self.segments[:-1]
        return self.segments[: fixed_ends("/".join(self.segments))[0].count("/")]

    def widened(self) -> "Pattern":
        """With `?` for each class, and no exclusions."""
        if "[" not in self.text and not self.without:
            return self
        segments = tuple(re.sub(CLASS, "?", each) if is_wild(each) else each for each in self.segments)
        return self._replace(segments=segments, without=()) if self.without or segments != self.segments else self

    def folded(self) -> "Pattern":
        """The same on a file system that ignores letter case."""
        text = self.text.lower()
        if text == self.text and not self.without:
            return self
        without = tuple(map(Pattern.folded, self.without))
        return Pattern(text, tuple(map(str.lower, self.segments)), self.kind, self.outside, without)


def has_placeholder(entry: str) -> bool:
    """Whether the entry differs for each worker of a fan-out, as `out/{i}.json` does."""
    return bool(_PLACEHOLDER.search(entry))


@lru_cache(maxsize=1 << 16)
def patterns(entry: str) -> tuple[Pattern, ...]:
    """One for each path in the entry, and each choice in braces; none for an exclusion. Raises past a limit."""
    limits.NAME_LENGTH.enforce(len(entry))
    if pattern := _as_it_stands(entry):
        return (pattern,)
    return _expand([path for path in read_entry(entry).paths if not path.startswith("!")])


def exclusions(entry: str) -> tuple[Pattern, ...]:
    """What an entry such as `!src/auth/**` takes out of its list."""
    return _expand([path[1:] for path in read_entry(entry).paths if path.startswith("!")]) if "!" in entry else ()


def _as_it_stands(entry: str) -> Pattern | None:
    """The quick way, for an entry with nothing to shed, to expand or to normalise."""
    if STAND_IN.search(entry):
        return None
    if is_plain_file(entry):
        return Pattern(entry, tuple(entry.split("/")), "file")
    return _pattern(entry, entry.rstrip("/"), entry.rstrip("/").split("/")) if is_tidy(entry) else None


def _expand(paths: list[str]) -> tuple[Pattern, ...]:
    slashed = (path.replace("\\", "/") for path in paths)
    choices = (one for path in slashed for one in (_choices(path) if "{" in path else [path]))
    return tuple(dict.fromkeys(_as_it_stands(one) or _normalised(one) for one in choices))


def _choices(entry: str) -> list[str]:
    import bracex  # few plans have braces

    limits.NESTING.enforce(max(accumulate({"{": 1, "}": -1}.get(character, 0) for character in entry)))
    try:
        return bracex.expand(re.sub(r", +(?=[^{]*\})", ",", entry), limit=limits.GLOB_EXPANSIONS.most) or ["."]
    except (bracex.ExpansionLimitException, OverflowError):
        limits.GLOB_EXPANSIONS.enforce(float("inf"))
        raise


def _normalised(choice: str) -> Pattern:
    text = posixpath.normpath(re.sub("//+", "/", choice))
    spelt_out = re.sub(r"(?<![^/])\*\*(?=\.)", "**/*", text.rstrip("/"))  # `**.py`, as GitHub Actions reads it
    segments = [] if text == "." else [_segment(written) for written in spelt_out.split("/")]
    pattern = _pattern(choice, text, segments)
    runs = groupby(pattern.segments)
    kept = tuple(one for segment, run in runs for one in ([segment] if segment == ANY_DEPTH else run))
    return pattern._replace(segments=kept, outside=bool(_OUTSIDE.match(text)))


def _pattern(typed: str, text: str, segments: list[str]) -> Pattern:
    wild = is_wild("".join(segments))
    last = segments[-1] if segments else ""
    slashed = typed.endswith(("/", "/.", "/..")) or last == ".."
    if slashed and is_wild(last) and last != ANY_DEPTH:
        segments += ["*", ANY_DEPTH]  # `src/*/` names folders, so it must not meet `src/a.py`
    elif last != ANY_DEPTH and (slashed or not is_clearly_file(last)):
        segments.append(ANY_DEPTH)
    elif not wild:
        return Pattern(text, tuple(segments), "file")
    if slashed or not (wild or "." in last):
        text = text.rstrip("/") + "/"
    return Pattern(text, tuple(segments), "glob" if wild else "folder")


def _segment(written: str) -> str:
    return written if written == ANY_DEPTH else re.sub(r"\*\*+", "*", STAND_IN.sub("*", _PLACEHOLDER.sub("*", written)))
