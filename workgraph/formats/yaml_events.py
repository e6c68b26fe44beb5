"""YAML → the records of `document`, built from libyaml's events so that no scalar is ever converted."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from workgraph import limits
from workgraph.formats.document import Bare, Record, make_record
from workgraph.limits import ReadError

_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_UNQUOTED_GLOB = re.compile(r"[\[,:-]\s*(\*|\{[^\s:]*\}[^\s,\]}]|[\w./-]+[\[{])")
_ALIAS_VALUE_COST = 16  # what an expanded value is charged beyond its text, so that many tiny values count too


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end has not been reached."""

    start: Any
    size_before: int
    values: list[Any] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


def parse(text: str, file: str, first_line: int) -> Any:
    try:
        return _build(yaml.CBaseLoader(text), file, first_line)
    except yaml.MarkedYAMLError as error:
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
    except _UnknownAnchor as error:
        name, line = error.args
        raise ReadError(f"*{name} names no anchor. If it is a glob, put it in quotes.", file, line) from None


def _hint(text: str, line: int) -> str:
    written = text.split("\n", line + 1)[line]
    if "\t" in written[: len(written) - len(written.lstrip())]:
        return " Indent with spaces, not tabs."
    if _UNQUOTED_GLOB.search(written):
        return ' Put quotes around a path that holds *, [ or {, as in "**/*.ts".'
    if written.count(": ") > 1 and "{" not in written:
        return ' Put quotes around a value that holds ": ".'
    return ""


class _UnknownAnchor(Exception):
    pass


def _build(loader: Any, file: str, first_line: int) -> Any:
    top = current = _Open(None, 0)
    enclosing: list[_Open] = []
    anchors: dict[str, tuple[Any, int]] = {}
    size = 0  # of everything so far, with aliases expanded
    aliased = 0
    for event in iter(loader.get_event, None):
        kind = type(event)
        if kind is yaml.ScalarEvent:
            value = event.value
            before, size = size, size + len(value) + _ALIAS_VALUE_COST
            if not event.style:
                value = Bare(value) if value not in _NULLS else None
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            enclosing.append(current)
            limits.NESTING.enforce(len(enclosing), file, event.start_mark.line + first_line)
            current = _Open(event, size)
            size += _ALIAS_VALUE_COST
            continue
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            value = current.values if kind is yaml.SequenceEndEvent else _record(current, file, first_line)
            event, before, current = current.start, current.size_before, enclosing.pop()
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                raise _UnknownAnchor(event.anchor, event.start_mark.line + first_line)
            value, cost = anchors[event.anchor]
            before, size, aliased = size, size + cost, aliased + cost
            limits.INPUT_BYTES.enforce(aliased, file, event.start_mark.line + first_line)
        else:
            continue
        if event.anchor:
            anchors[event.anchor] = (value, size - before)
        current.values.append(value)
        current.lines.append(event.start_mark.line + first_line)
    return _only_document(top, file)


def _only_document(top: _Open, file: str) -> Any:
    documents = [(value, line) for value, line in zip(top.values, top.lines, strict=True) if value is not None]
    if len(documents) > 1:
        raise ReadError("A second YAML document starts here. Keep one plan in a file.", file, documents[1][1])
    return documents[0][0] if documents else None


def _record(closed: _Open, file: str, first_line: int) -> Record:
    keys, key_lines = closed.values[::2], closed.lines[::2]
    line = closed.start.start_mark.line + first_line
    try:
        names = ["null" if key is None else str.__str__(key) for key in keys]
    except TypeError:
        raise ReadError("A key here is a list or a mapping. Put quotes around text in braces.", file, line) from None
    record = make_record(list(zip(names, closed.values[1::2], strict=True)), key_lines, line)
    record.in_braces = bool(closed.start.flow_style)
    return _merged(record) if "<<" in record else record


def _merged(record: Record) -> Record:
    """Resolves `<<: *defaults`: the record's own keys win, then the earlier of the merged ones."""
    bases = record["<<"] if isinstance(record["<<"], list) else [record["<<"]]
    if not all(isinstance(base, Record) for base in bases):
        return record
    lines = dict(zip(record, record.key_lines, strict=True))
    merge_line = lines["<<"]
    del record["<<"]
    for base in bases:
        record.update({key: value for key, value in base.items() if key not in record})
    record.key_lines = tuple(lines.get(key, merge_line) for key in record)
    return record
