"""The one scanner of Markdown: code fences, comments and headings, each with its line.

markdown-it-py alone takes most of the time that a reader has for a large plan, so it is only the oracle in the tests.
Two things differ from CommonMark, because authors mean them so: a fence may be indented by any amount, and a
`markdown` fence may hold whole fences of its own length. A heading is a line that starts with `#`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from workgraph.lazy import regex

_MARK = regex("```|~~~|<!--")
_OPENING = regex(
    r"(?:(?P<indent>[ \t]*+(?:(?:[-*+]|\d{1,9}[.)]) ++)?)(?P<mark>`{3,}+(?!.*`)|~{3,}+)(?P<info>.*)|[ \t]*+<!--)"
)
_FENCE_LINE = regex(r"\n([ \t]*+)(`{3,}+|~{3,}+)(.*)")
_HEADING = regex(r" {0,3}(#{1,6})[ \t]")
_LANGUAGE = regex(r"\s*+([a-z\d]*+)")


class Fence(NamedTuple):
    """A fenced block, whose code is `text[start:end]`."""

    start: int
    end: int
    indent: int
    language: str  # in lower case; empty if it names none
    line: int  # of its opening mark
    closed: bool  # if not, it runs to the end of the text


@dataclass(eq=False, slots=True)  # quicker to make and to read than a named tuple
class Line:
    number: int
    text: str  # without trailing space
    fence: Fence | None = None  # the block that it is code of
    level: int = 0  # as a heading, or 0

    @property
    def title(self) -> str:
        """A heading's words."""
        words = self.text.lstrip()[self.level :]
        bare = words.rstrip("#")
        return (bare if bare.endswith((" ", "\t")) else words).strip()  # "C#" keeps its sign


class _Span(NamedTuple):
    """A comment, or a fenced block with its marks."""

    start: int
    end: int
    fence: Fence | None


def fences(text: str, first_line: int = 1) -> Iterator[Fence]:
    """The fenced blocks that are not commented out."""
    return (span.fence for span in _spans(text, first_line) if span.fence)


def without_comments(text: str) -> str:
    """The text without the HTML comments that start a line. Every line keeps its number."""
    kept, position = [], 0
    for start, end, fence in _spans(text, 1) if "<!--" in text else ():
        if not fence:
            kept += [text[position:start], "\n" * text.count("\n", start, end)]
            position = end
    return "".join([*kept, text[position:]])


def scan(text: str, first_line: int = 1, blanks: bool = False) -> Iterator[Line]:
    """Every line of code or prose, but blank prose only with `blanks`. Comments and fences' marks are left out."""
    if not _MARK.search(text):
        return _prose(text.split("\n"), first_line, blanks)
    return _with_code(without_comments(text), first_line, blanks)


def _with_code(text: str, first_line: int, blanks: bool) -> Iterator[Line]:
    position, number = 0, first_line
    for start, end, fence in _spans(text, first_line):
        if fence:
            yield from _prose(text[position:start].split("\n")[:-1], number, blanks)
            code = text[fence.start : fence.end].split("\n")
            for number, line in enumerate(code[:-1] if fence.closed else code, fence.line + 1):
                yield Line(number, line.rstrip(), fence)
            position, number = end + 1, fence.line + len(code) + 1
    if position <= len(text):
        yield from _prose(text[position:].split("\n"), number, blanks)


def _prose(lines: list[str], first_line: int, blanks: bool) -> Iterator[Line]:
    for number, line in enumerate(lines, first_line):
        if (words := line.rstrip()) or blanks:
            heading = "#" in line and _HEADING.match(line)
            yield Line(number, words, None, len(heading[1]) if heading else 0)


def _spans(text: str, line: int) -> Iterator[_Span]:
    position = counted = 0
    while opening := _next_opening(text, position):
        position = opening.end()
        if opening["mark"]:
            line, counted = line + text.count("\n", counted, position), position
            language = _LANGUAGE.findall(opening["info"].casefold())[0]
            closing = _closing(text, opening, nests=language in ("markdown", "md"))
            start, end = min(position + 1, len(text)), closing.start() + 1 if closing else len(text)
            position = closing.end() if closing else len(text)
            fence = Fence(start, end, len(opening["indent"]), language, line, bool(closing))
            yield _Span(opening.start(), position, fence)
        else:
            # A comment that is not closed before the next one opens hides nothing.
            following = text.find("<!--", position)
            end = text.find("-->", position - 2, following if following >= 0 else None)
            if end >= 0:
                position = end + 3
                yield _Span(opening.start(), position, None)


def _next_opening(text: str, position: int) -> re.Match[str] | None:
    """Looks for the marks first, which is many times quicker than trying every line."""
    while mark := _MARK.search(text, position):
        start = text.rfind("\n", 0, mark.start()) + 1
        if start >= position and (opening := _OPENING.match(text, start)):
            return opening
        position = text.find("\n", mark.end()) + 1 or len(text)
    return None


def _closing(text: str, opening: re.Match[str], nests: bool) -> re.Match[str] | None:
    depth = 0
    for mark in _FENCE_LINE.finditer(text, opening.end()):
        if mark[2].startswith(opening["mark"]) and len(mark[1]) < len(opening["indent"]) + 4:
            if mark[3].strip():
                depth += nests and "`" not in mark[3]
            elif depth:
                depth -= 1
            else:
                return mark
    return None
