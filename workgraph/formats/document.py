"""JSON and YAML text → lists, records and scalars, with every scalar as typed and every key's line."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, repeat
from typing import Any

from workgraph import limits
from workgraph.limits import ReadError


class Bare(str):
    """A scalar written without quotes. It stays text, so that `1.10` and `010` are not read as numbers."""

    __slots__ = ()


class Record(dict[str, Any]):
    """A mapping that knows where it was written. Its values are records, lists, text, booleans and None."""

    line: int | None = None
    key_lines: tuple[int, ...] = ()  # in the order of the keys
    repeated: tuple[tuple[str, int], ...] = ()  # the keys given again, with their lines; the first value stands
    in_braces: bool = False

    def line_of(self, key: str) -> int | None:
        return dict(zip(self, self.key_lines, strict=False)).get(key, self.line)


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


_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_UP_TO_KEY_OR_BRACE = re.compile(rf'(?:[^"{{}}]++|{_STRING}(?!\s*+:))*+(?:[{{}}]|{_STRING}|\Z|")', re.DOTALL)
_NOT_BRACKETS = re.compile(rf'(?:[^"\[\]{{}}]++|{_STRING})++|".*', re.DOTALL)


def parse_json(text: str, file: str = "", first_line: int = 1) -> Any:
    """The standard decoder does the parsing; a second pass in step with it supplies the lines."""
    _refuse_deep_json(text, file)
    places = _json_object_places(text, first_line)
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
        cause = f"This is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}."
        raise ReadError(cause, file, error.lineno + first_line - 1) from None


def _refuse_deep_json(text: str, file: str) -> None:
    steps = map({"[": 1, "{": 1, "]": -1, "}": -1}.__getitem__, _NOT_BRACKETS.sub("", text))
    limits.NESTING.enforce(max(accumulate(steps), default=0), file)


def _json_object_places(text: str, first_line: int) -> Iterator[tuple[list[int], int]]:
    """The key lines and the first line of each object, in the order that the objects close."""
    stretches = _UP_TO_KEY_OR_BRACE.findall(text)
    lines = accumulate(map(str.count, stretches, repeat("\n")), initial=first_line)
    next(lines)
    key_lines: list[int] = []
    enclosing = []
    for stretch, line in zip(stretches, lines, strict=True):
        last = stretch[-1:]
        if last == '"':
            key_lines.append(line)
        elif last == "{":
            enclosing.append((key_lines, line))
            key_lines = []
        elif last == "}":
            outer_key_lines, opened = enclosing.pop()
            yield key_lines, opened
            key_lines = outer_key_lines


def parse_yaml(text: str, file: str = "", first_line: int = 1) -> Any:
    from workgraph.formats import yaml_events  # a JSON plan does not pay for importing PyYAML

    return yaml_events.parse(text, file, first_line)
