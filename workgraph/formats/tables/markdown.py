"""The tables and fenced blocks of a Markdown text, such as a chat answer.

A Markdown parser would drop a row's surplus cells and take `__init__.py` and `**/*.ts` for emphasis, so the two
constructs are scanned for directly.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from workgraph import limits
from workgraph.formats.reader import Candidate, File
from workgraph.formats.tables.columns import Column, has, id_place, is_evident, read_header
from workgraph.formats.tables.table import Row, read_table
from workgraph.model import Plan

_FENCE = re.compile(r"^( *+)(`{3,}+|~{3,}+)([^`\n]*+)$", re.MULTILINE)
_PLAN_LANGUAGES = frozenset({"json", "jsonc", "json5", "jsonl", "yaml", "yml", "csv", "tsv", "mermaid"})
_TEXT_LANGUAGES = frozenset({"", "text", "txt", "plain", "plaintext", "markdown", "md"})
_WRAPPED_FENCE = re.compile(r"> *+(?:```|~~~)|::: *+mermaid")
_QUOTE_MARKS = re.compile(r"^(?: *+> ?)++", re.MULTILINE)
_COLON_FENCE = re.compile(r"^ *+:{3,}+ *+mermaid *+$((?:\n(?! *+:::).*+)*+)(?:\n.*+)?", re.MULTILINE)
_ROW = r"(?=[^|\n]*+\|).*+"
_RULE = r"(?=[^-\n]*+-)[ \t>|:-]++$"
# People break a table with an empty line or a heading, and go on with its rows. Above a rule, a row starts a new table.
_BREAK = rf"(?:(?:[ \t>]*+|(?:#|\*\*)[^|\n]*+)\n)++(?=[ \t>]*+\|.*+(?!\n{_RULE}))"
_TABLE = re.compile(rf"^({_ROW})\n{_RULE}((?:\n(?:{_BREAK})?+{_ROW})*+)", re.MULTILINE)
_JSON_AT_MARGIN = re.compile(r'\n(?=(?:\[\s*+)?\{\s*+")')
_JSON_END = re.compile(r"[]}] *+$(?!\s*+[]}{,\"])", re.MULTILINE)
_CELL_END = re.compile(r"(?<!\\)\|")
_MARKUP = re.compile(
    r"(?P<ticks>``?)(?P<code>[^`]++)(?P=ticks)"
    r"|(?<![\w/*.])(?P<stars>\*\*?)(?P<stressed>[^\s*/.][^*]*+)(?<![\s/.])(?P=stars)(?![\w/*]|\.\w)"
    r"|(?<![\w/])\[(?P<link>[^\[\]]++)\]\([^()\s]*+\)"
    r"|(?P<break><br ?/?>)|\\(?P<escaped>[*_\[\]#~`])|(?P<entity>&#?\w{1,10};)"
)
_MARKUP_SIGN = re.compile(r"[`*\[<\\&]")


class _Fence(NamedTuple):
    start: int
    end: int
    indent: int
    language: str


def _fences(file: File) -> Iterator[_Fence]:
    """Where the text inside each fence lies. One that is not closed runs to the end."""
    text, opening = file.text, None
    marks = list(islice(_FENCE.finditer(text), 2 * limits.MARKDOWN_PARTS.most + 1))
    limits.MARKDOWN_PARTS.enforce(len(marks) / 2, file.name)
    for mark in [*marks, None]:
        if opening is None:
            opening = mark
        elif mark is None or (mark[2].startswith(opening[2]) and not mark[3].strip()):
            language = re.split(r"[^a-z\d]", opening[3].strip().casefold(), maxsplit=1)[0]
            yield _Fence(opening.end() + 1, mark.start() if mark else len(text), len(opening[1]), language)
            opening = None


def _unfenced_json(text: str) -> list[_Fence]:
    """An answer that was copied as it is shown has lost its fences."""
    start = _JSON_AT_MARGIN.search(text)
    end = start and _JSON_END.search(text, start.end())
    return [_Fence(start.end(), end.end(), 0, "json")] if start and end else []


def blocks(file: File) -> Iterator[File]:
    """The fenced blocks that are not marked as code in some other language, or else the JSON amid the prose."""
    line, counted = file.first_line, 0
    for start, end, indent, language in list(_fences(file)) or _unfenced_json(file.text):
        line, counted = line + file.text.count("\n", counted, start), start
        if language in _PLAN_LANGUAGES or language in _TEXT_LANGUAGES:
            text = re.sub(rf"(?m)^ {{1,{indent}}}", "", file.text[start:end]) if indent else file.text[start:end]
            yield File(file.name, text, line, file.alone)


def unwrapped(file: File) -> File | None:
    """The file with plain fences for those in a block quote and for `:::mermaid`, if it has any. Lines stay put."""
    if not _WRAPPED_FENCE.search(file.text):
        return None
    return replace(file, text=_COLON_FENCE.sub(r"```mermaid\1\n```", _QUOTE_MARKS.sub("", file.text)))


class _Table(NamedTuple):
    columns: list[Column]
    body: str
    first_line: int

    def rows(self) -> Iterator[Row]:
        lines = self.body.split("\n", 4 * limits.WORKERS.most)
        rows = (Row(line, _cells(text)) for line, text in enumerate(lines, self.first_line) if "|" in text)
        return (row for row in rows if "".join(row.cells).strip("-: "))

    def ids(self) -> set[str]:
        place = id_place(self.columns)
        return {cell for row in islice(self.rows(), limits.WORKERS.most) for cell in row.cells[place : place + 1]}


def find(files: Sequence[File]) -> Iterator[Candidate]:
    for file in files:
        every_table = list(islice(_tables(file), limits.MARKDOWN_PARTS.most + 1))
        limits.MARKDOWN_PARTS.enforce(len(every_table), file.name)
        has_diagram = "```mermaid" in file.text
        for number, tables in enumerate(_grouped(every_table), 1):
            evident = is_evident(tables[0].columns)
            # A table of files alone says less about order than a diagram beside it.
            doubtful = not evident or (has_diagram and not any(has(table.columns, "dependsOn") for table in tables))
            if evident or file.alone:
                yield Candidate(file.name, (file.name,), partial(_read, file, tables), f"table {number}", doubtful)


def _tables(file: File) -> Iterator[_Table]:
    """The tables of tasks that lie outside fences."""
    bounds = [0, *(bound for fence in _fences(file) for bound in fence[:2]), len(file.text)]
    line, counted = file.first_line, 0
    for start, end in zip(bounds[::2], bounds[1::2], strict=True):
        for table in _TABLE.finditer(file.text, start, end):
            line, counted = line + file.text.count("\n", counted, table.start()), table.start()
            if columns := read_header(_cells(table[1])):
                yield _Table(columns, table[2][1:], line + 2)


def _grouped(tables: list[_Table]) -> list[list[_Table]]:
    """A table for each phase is one plan. A table that repeats ids is another version of it."""
    if len(tables) == 1:
        return [tables]
    groups: list[list[_Table]] = []
    latest: dict[object, tuple[list[_Table], set[str]]] = {}
    for table in tables:
        ids = table.ids() - {""}
        kind = is_evident(table.columns) or tuple(table.columns)
        if kind not in latest or not latest[kind][1].isdisjoint(ids):
            latest[kind] = ([], set())
            groups.append(latest[kind][0])
        latest[kind][0].append(table)
        latest[kind][1].update(ids)
        limits.WORKERS.enforce(len(latest[kind][1]) if kind is True else 0)
    return groups


def _read(file: File, tables: list[_Table]) -> Plan:
    return read_table(file, "markdown", [(table.columns, table.rows()) for table in tables])


def _cells(line: str) -> list[str]:
    cells = _CELL_END.split(line.lstrip("> \t").rstrip().removeprefix("|"))
    return [_plain(cell.strip()) for cell in (cells if cells[-1] else cells[:-1])]


def _plain(cell: str) -> str:
    return _MARKUP.sub(_unmark, cell.replace("\\|", "|")).strip() if _MARKUP_SIGN.search(cell) else cell


def _unmark(markup: re.Match[str]) -> str:
    if markup["break"]:
        return "\n"
    if markup["entity"]:
        return html.unescape(markup["entity"])
    return markup["code"] or markup["escaped"] or (markup["stressed"] or markup["link"]).strip("`")
