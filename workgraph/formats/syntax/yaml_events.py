"""YAML → the records of `document`, built from libyaml's events so that no number is ever converted."""

import json
import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, NamedTuple

import yaml

from workgraph import limits
from workgraph.errors import ReadError
from workgraph.formats.syntax import size
from workgraph.formats.syntax.document import Bare, Record, make_record
from workgraph.lazy import regex
from workgraph.wording import shorten

# Only the spellings that can be told from the value again: an id `True` or `no` stays as typed.
BARE_WORDS = {"true": True, "false": False} | dict.fromkeys(["", "~", "null", "Null", "NULL"])
_STARTS = frozenset({yaml.MappingStartEvent, yaml.SequenceStartEvent})
_ENDS = frozenset({yaml.MappingEndEvent, yaml.SequenceEndEvent})
_UNQUOTED_GLOB = regex(r"[\[,:-]\s*(\*|\{[^\s:]*\}[^\s,\]}]|[\w./-]+[\[{])")
_STRETCH = 250_000  # events between two surveys of what has been read
_ALIAS_VALUE_COST = 12  # what an expanded value is charged beyond its text, so that many tiny values count too


class _Open(NamedTuple):
    """A list or mapping whose end has not been reached."""

    start: Any
    values: list[Any]
    lines: list[int]


def parse_yaml(text: str, file: str = "", first_line: int = 1) -> Any:
    try:
        return _build(yaml.CBaseLoader(text), file, first_line)
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # libyaml looks ahead, and may meet its own limit before ours
            limits.NESTING.enforce(float("inf"), file)
        line = error.problem_mark.line if error.problem_mark else 0
        line = min(line, text.rstrip().count("\n"))
        began = error.context_mark.line if error.context_mark else line
        cause = f"This is not valid YAML: {error.problem}"
        if began != line and error.context:
            cause += f" ({error.context} that starts on line {began + first_line})"
        raise ReadError(f"{cause}.{_hint(text, line)}", file, line + first_line) from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n")
        raise ReadError(f"This is not valid YAML: {error.reason}.", file, line + first_line) from None


def _hint(text: str, line: int) -> str:
    written = text.split("\n", line + 1)[line][:1000]
    if "\t" in written[: len(written) - len(written.lstrip())]:
        return " Indent with spaces, not tabs."
    if re.search(r'"[^"]*\\[^"\\nt]', written):
        return " Write paths with forward slashes."
    if _UNQUOTED_GLOB.search(written):
        return ' Put quotes around a path that holds *, [ or {, as in "**/*.ts".'
    if written.count(": ") > 1 and "{" not in written:
        return ' Put quotes around a value that holds ": ".'
    return ""


def _build(loader: Any, file: str, first_line: int) -> Any:
    stack = [_Open(None, [], [])]
    _, values, lines = stack[0]
    anchors = _Anchors(file)
    scalar, events = yaml.ScalarEvent, iter(loader.get_event, None)
    closed_values = 0
    while True:
        for event in islice(events, _STRETCH):
            kind = type(event)
            if kind is scalar:
                value = event.value
                if not event.style:
                    if event.tag and event.tag[0] == "!":  # `!src/a.py` and `! grep …` are meant as text
                        value = f"{event.tag} {value}".strip()
                    value = BARE_WORDS[value] if value in BARE_WORDS else Bare(value)
            elif kind in _STARTS:
                values, lines = [], []
                stack.append(_Open(event, values, lines))
                if len(stack) > limits.NESTING.most:
                    limits.NESTING.enforce(len(stack) - 1, file, event.start_mark.line + first_line)
                continue
            elif kind in _ENDS:
                closed = stack.pop()
                closed_values += len(values)
                value = values if kind is yaml.SequenceEndEvent else _record(closed, file, first_line)
                event, (_, values, lines) = closed.start, stack[-1]
            elif kind is yaml.AliasEvent:
                value = anchors.expand(event.anchor, len(stack) - 1, event.start_mark.line + first_line)
            else:
                continue
            if event.anchor:
                anchors.values[event.anchor] = value
            values.append(value)
            lines.append(event.start_mark.line + first_line)
        if loader.check_event():
            size.survey(_so_far(stack), file)
        limits.VALUES.enforce(closed_values + anchors.copied + sum(len(part.values) for part in stack), file)
        if not loader.check_event():
            return _only_document(stack[0], file)


class _Anchors:
    """Charges each alias what it would take to write out, so that a few bytes cannot stand for gigabytes."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.values: dict[str, Any] = {}
        self.expanded = 0  # bytes
        self.copied = 0  # keys and values

    def expand(self, name: str, depth: int, line: int) -> Any:
        if name not in self.values:
            raise ReadError(f"*{shorten(name)} names no anchor. If it is a glob, put it in quotes.", self.file, line)
        level = [self.values[name]]
        while level:
            inner: list[Any] = []
            for value in level:
                if isinstance(value, list | dict):
                    limits.NESTING.enforce(depth + 1, self.file, line)
                    inner += [*value, *value.values()] if isinstance(value, dict) else value
                self.expanded += _ALIAS_VALUE_COST + (len(value) if isinstance(value, str) else 0)
            limits.INPUT_BYTES.enforce(self.expanded + _ALIAS_VALUE_COST * len(inner), self.file, line)
            self.copied += len(inner)
            level, depth = inner, depth + 1
        return self.values[name]


def _so_far(stack: list[_Open]) -> Any:
    """The document as it would be if everything that is open ended here."""
    inner: list[Any] = []
    for start, values, _ in reversed(stack[1:]):
        entries = values + inner
        pairs = (pair for pair in zip(entries[::2], entries[1::2], strict=False) if isinstance(pair[0], str))
        inner = [dict(pairs) if isinstance(start, yaml.MappingStartEvent) else entries]
    return inner[0] if inner else None


def _only_document(top: _Open, file: str) -> Any:
    documents = [(value, line) for value, line in zip(top.values, top.lines, strict=True) if value is not None]
    if len(documents) > 1:
        raise ReadError("A second YAML document starts here. Keep one plan in a file.", file, documents[1][1])
    return documents[0][0] if documents else None


def _record(closed: _Open, file: str, first_line: int) -> Record:
    keys = closed.values[::2]
    line = closed.start.start_mark.line + first_line
    try:
        names = list(map(str.__str__, keys))
    except TypeError:
        if any(isinstance(key, list | dict) for key in keys):
            cause = "A key here is a list or a mapping. Put quotes around text in braces."
            raise ReadError(cause, file, line) from None
        names = [str.__str__(key) if isinstance(key, str) else json.dumps(key) for key in keys]
    record = make_record(list(zip(names, closed.values[1::2], strict=True)), closed.lines[::2], line)
    record.in_braces = bool(closed.start.flow_style)
    return _merged(record) if "<<" in record and isinstance(keys[names.index("<<")], Bare) else record


def _merged(record: Record) -> Record:
    bases = record["<<"] if isinstance(record["<<"], list) else [record["<<"]]
    if all(isinstance(base, Record) for base in bases):
        lines = record.lines()
        inherit(record, bases)
        record.key_lines = tuple(lines.get(key, lines["<<"]) for key in record)
    return record


def inherit(fields: dict[str, Any], bases: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Resolves `<<: *defaults` in place: a mapping's own keys win, then those of the earlier base."""
    for base in bases:
        fields.update({key: value for key, value in base.items() if key not in fields})
    fields.pop("<<", None)
    return fields
