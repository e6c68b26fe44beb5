"""Lists, records and scalars, with every scalar as typed and every key's line, and how JSON text becomes them."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from workgraph import limits
from workgraph.errors import ReadError
from workgraph.formats.syntax import size
from workgraph.lazy import regex


class Bare(str):
    """A scalar written without quotes. It stays text, so that `1.10` and `010` are not read as numbers."""

    __slots__ = ()


class Record(dict[str, Any]):
    """A mapping that knows where it was written. Its values are records, lists, text, booleans and None."""

    file: str = ""  # only where one plan's records come from several
    line: int | None = None
    key_lines: tuple[int, ...] = ()  # in the order of the keys
    repeated: tuple[tuple[str, int], ...] = ()  # the keys given again, with their lines; the first value stands
    in_braces: bool = False

    def line_of(self, key: str) -> int | None:
        return self.lines().get(key, self.line)

    def lines(self) -> dict[str, int]:
        return dict(zip(self, self.key_lines, strict=False))


def make_record(pairs: list[tuple[str, Any]], key_lines: list[int], line: int) -> Record:
    record = Record(pairs)
    if len(record) < len(pairs):
        record, first_lines, repeated = Record(), [], []
        for (key, value), key_line in zip(pairs, key_lines, strict=True):
            if key in record:
                repeated.append((key, key_line))
            else:
                record[key] = value
                first_lines.append(key_line)
        record.repeated, key_lines = tuple(repeated), first_lines
    record.line, record.key_lines = line, tuple(key_lines)
    return record


_SURVEYED = 1_000_000  # values: fewer are parsed quickly enough, whatever they turn out to be
_SURROGATES = regex(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f][\da-f]{2}", re.IGNORECASE)
_NOT_MARKS = bytes(set(range(256)) - set(b'{}[]:\n"'))
_DEPTH_STEPS = dict(zip(b"{[]}", (1, 1, -1, -1), strict=True))
_JSON_HINTS = (
    (regex(r"/[/*]|#"), " JSON takes no comments: remove this one, or use YAML."),
    (regex(r"[]}]|,\s*[]}]"), " Look for a comma after the last entry, or a bracket that does not match."),
    (regex("['‘’“”]"), ' Use straight double quotes (").'),
    (regex(r"\s*\Z"), " The text stops short: it may have been cut off."),
    (regex(r"\\"), " Write paths with forward slashes."),
)


def parse_json(text: str, file: str = "", first_line: int = 1) -> Any:
    """The standard decoder does the parsing; a second pass in step with it supplies the lines."""
    if len(text) > _SURVEYED and (values := sum(map(text.count, ",:[{"))) > _SURVEYED:
        size.survey_json(text, file)
        limits.VALUES.enforce(values, file)
    structure = _structure(text)
    limits.NESTING.enforce(
        max(accumulate(map(_DEPTH_STEPS.__getitem__, structure.translate(None, b":\n")), initial=0)), file
    )
    if "\\u" in text:  # JSON can spell half of a surrogate pair, which no terminal, database or browser will take
        text = _SURROGATES.sub(lambda escape: escape[1] or r"\ufffd", text)
    places = _object_places(structure, first_line)
    try:
        return json.loads(
            text,
            object_pairs_hook=lambda pairs: make_record(pairs, *next(places)),
            parse_int=Bare,
            parse_float=Bare,
            parse_constant=Bare,
            strict=False,
        )
    except json.JSONDecodeError as error:
        hint = next((hint for sign, hint in _JSON_HINTS if sign.match(text, error.pos)), "")
        if error.msg == "Extra data" and text.startswith("{", error.pos):
            hint = " Put the tasks in one list: [ ] around them, and commas between them."
        cause = f"This is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}.{hint}"
        raise ReadError(cause, file, min(error.lineno - 1, text.rstrip().count("\n")) + first_line) from None


def _structure(text: str) -> bytes:
    """The brackets and colons that lie outside strings, and every line end."""
    unescaped = text.replace("\\\\", "").replace('\\"', "") if "\\" in text else text
    marks = unescaped.encode("ascii", "ignore").translate(None, _NOT_MARKS)
    # Most strings are empty by now. Taking out two quotes in a row moves no mark into a string or out of one.
    parts = marks.replace(b'""', b"").split(b'"', 2 * limits.VALUES.most)
    parts[1::2] = [b"\n" * string.count(b"\n") for string in parts[1::2]]
    return b"".join(parts).replace(b'"', b"")  # past the last split, quotes remain


def _object_places(structure: bytes, line: int) -> Iterator[tuple[list[int], int]]:
    """The key lines and the first line of each object, in the order that the objects close."""
    key_lines: list[int] = []
    enclosing = []
    for mark in structure.translate(None, b"[]").decode():
        if mark == ":":
            key_lines.append(line)
        elif mark == "\n":
            line += 1
        elif mark == "{":
            enclosing.append((key_lines, line))
            key_lines = []
        else:
            outer_key_lines, opened = enclosing.pop()
            yield key_lines, opened
            key_lines = outer_key_lines
