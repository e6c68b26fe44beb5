"""An entry of a write set, as typed → the patterns that it stands for."""

import posixpath
import re
from functools import lru_cache
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

from workgraph import limits

ANY_DEPTH = "**"

_PATH_LIKE = re.compile(r"[/\\]|\.[A-Za-z{*][\w{},*]*$")
_PLACEHOLDER = re.compile(r"\{(?:(?!\.\.)[^{},/])*\}")
_CLEAN_FILE = re.compile(r"(?:[\w@+-][\w@+.-]*+/)*+[\w@+-]++\.[\w.-]++")
_IN_QUOTES = re.compile(r"""^(["'`])([^"'`]+)\1$""")  # as a table's cell or a model may leave a path
_OUTSIDE = re.compile(r"/|~(?:/|$)|[A-Za-z]:(?:/|$)|\.\.(?:/|$)")
_FILES_WITHOUT_DOT = frozenset(
    "makefile gnumakefile dockerfile containerfile jenkinsfile vagrantfile procfile gemfile rakefile brewfile "
    "justfile pipfile podfile caddyfile tiltfile license licence copying notice readme changelog authors "
    "codeowners gradlew mvnw".split()
)


class Pattern(NamedTuple):
    """A set of paths. In a segment, `*` and `?` are wildcards; a segment `**` is any number of segments."""

    text: str  # normalised; a folder ends in a slash
    segments: tuple[str, ...]
    kind: Literal["file", "folder", "glob"]
    outside: bool = False  # absolute, or above the root, where no wildcard of the repository reaches

    @property
    def stem(self) -> tuple[str, ...]:
        """The segments before the first wildcard."""
        if self.kind != "glob":
            return self.segments if self.kind == "file" else self.segments[:-1]
        return self.segments[: next(at for at, segment in enumerate(self.segments) if is_wild(segment))]

    def folded(self) -> "Pattern":
        """The same on a file system that ignores letter case."""
        text = self.text.lower()
        return self if text == self.text else self._replace(text=text, segments=tuple(map(str.lower, self.segments)))


def is_wild(segment: str) -> bool:
    return "*" in segment or "?" in segment


def looks_like_path(entry: str) -> bool:
    """An input or output is a path if it has no space, and has a slash or an extension."""
    return " " not in entry and "://" not in entry and bool(_PATH_LIKE.search(entry))


def has_placeholder(entry: str) -> bool:
    """Whether the entry differs for each worker of a fan-out, as `out/{i}.json` does."""
    return bool(_PLACEHOLDER.search(entry))


@lru_cache(maxsize=1 << 16)
def patterns(entry: str) -> tuple[Pattern, ...]:
    """One pattern for each choice that the entry's braces allow. Raises ReadError past a limit."""
    limits.NAME_LENGTH.enforce(len(entry))
    if _CLEAN_FILE.fullmatch(entry):  # most entries, and nothing to normalise
        return (Pattern(entry, tuple(entry.split("/")), "file"),)
    entry = _IN_QUOTES.sub(r"\2", entry).replace("\\", "/")
    return tuple(dict.fromkeys(map(_pattern, _choices(entry) if "{" in entry else [entry])))


def _choices(entry: str) -> list[str]:
    import bracex  # few plans have braces

    limits.NESTING.enforce(max(accumulate({"{": 1, "}": -1}.get(character, 0) for character in entry)))
    try:
        return bracex.expand(re.sub(r", +(?=[^{]*\})", ",", entry), limit=limits.GLOB_EXPANSIONS.most) or ["."]
    except (bracex.ExpansionLimitException, OverflowError):
        limits.GLOB_EXPANSIONS.enforce(float("inf"))
        raise


def _pattern(choice: str) -> Pattern:
    text = posixpath.normpath(re.sub("//+", "/", choice))
    outside = bool(_OUTSIDE.match(text))
    segments = [] if text == "." else [_segment(written) for written in text.rstrip("/").split("/")]
    wild = any(map(is_wild, segments))
    last = segments[-1] if segments else ""
    slashed = choice.endswith(("/", "/.", "/..")) or last == ".."
    if slashed and is_wild(last) and last != ANY_DEPTH:
        segments += ["*", ANY_DEPTH]  # `src/*/` names folders, so it must not meet `src/a.py`
    elif slashed or last == "*" or not (is_wild(last) or "." in last or last.lower() in _FILES_WITHOUT_DOT):
        segments.append(ANY_DEPTH)
    elif not wild:
        return Pattern(text, tuple(segments), "file", outside)
    if slashed or not wild:
        text = text.rstrip("/") + "/"
    segments = [kept for segment, run in groupby(segments) for kept in ([segment] if segment == ANY_DEPTH else run)]
    return Pattern(text, tuple(segments), "glob" if wild else "folder", outside)


def _segment(written: str) -> str:
    return written if written == ANY_DEPTH else re.sub(r"\*\*+", "*", _PLACEHOLDER.sub("*", written))
