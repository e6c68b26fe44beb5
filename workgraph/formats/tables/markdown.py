"""The tables and fenced blocks of a Markdown text, such as a chat answer.

A Markdown parser would drop a row's surplus cells and take `__init__.py` and `**/*.ts` for emphasis, so tables
are scanned for directly.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from workgraph import limits
from workgraph.formats.reader import Candidate, File
from workgraph.formats.syntax.markdown import Fence, fences, scan, without_comments
from workgraph.formats.tables.headings import has, is_evident
from workgraph.formats.tables.joining import Group, groups_of
from workgraph.formats.tables.rows import SECTION, Row, Table, table_under
from workgraph.formats.tables.table import read_tables
from workgraph.lazy import regex
from workgraph.model import Plan

_PLAN_LANGUAGES = frozenset({"json", "jsonc", "json5", "jsonl", "yaml", "yml", "csv", "tsv", "mermaid"})
_TEXT_LANGUAGES = frozenset({"", "text", "txt", "plain", "plaintext", "markdown", "md"})
_WRAPPED_FENCE = regex(r"> *+(?:```|~~~)|::: *+mermaid")
_QUOTE_MARKS = regex(r"^(?: *+> ?)++", re.MULTILINE)
_COLON_FENCE = regex(r"^ *+:{3,}+ *+mermaid *+$((?:\n(?! *+:::).*+)*+)(?:\n.*+)?", re.MULTILINE)
_ROW = r"(?=[^|\n]*+\|).*+"
_RULE = r"(?=[^-\n]*+-)[ \t>|:-]++$"
# People break a table with an empty line or a heading, and go on with its rows. Above a rule, a row starts a new table.
_BREAK = rf"(?:(?:[ \t>]*+|(?:#|\*\*)[^|\n]*+)\n)++(?=[ \t>]*+\|.*+(?!\n{_RULE}))"
_TITLE_OR_TABLE = regex(
    rf"^(?:(?P<header>{_ROW})\n{_RULE}(?P<body>(?:\n(?:{_BREAK})?+{_ROW})*+)"
    r"|(?P<title>#{1,6} .*+|\*\*(?i:phase|wave|batch|stage) .*+))",
    re.MULTILINE,
)
_BOLD_LEVEL = 7  # of a line in bold, as a heading
_JSON_AT_MARGIN = regex(r'\n(?=(?:\[\s*+)?\{\s*+")')
_JSON_END = regex(r"[]}] *+$(?!\s*+[]}{,\"])", re.MULTILINE)
CELL_END = regex(r"(?<!\\)\|")
_MARKUP = regex(
    r"(?P<ticks>``?)(?P<code>[^`]++)(?P=ticks)"
    r"|(?<![\w/*.])(?P<stars>\*\*?)(?P<stressed>[^\s*/.][^*]*+)(?<![\s/.])(?P=stars)(?![\w/*]|\.\w)"
    r"|(?<![\w/])\[(?P<link>[^\[\]]++)\]\([^()\s]*+\)"
    r"|(?P<break><br ?/?>)|\\(?P<escaped>[*_\[\]#~`])|(?P<entity>&#?\w{1,10};)"
)
_MARKUP_SIGN = regex(r"[`*\[<\\&]")


def _fences(file: File) -> list[Fence]:
    found = list(islice(fences(file.text, file.first_line), limits.MARKDOWN_PARTS.most + 1))
    limits.MARKDOWN_PARTS.enforce(len(found), file.name)
    return found


def _unfenced_json(file: File) -> list[Fence]:
    """An answer that was copied as it is shown has lost its fences."""
    start = _JSON_AT_MARGIN.search(file.text)
    end = start and _JSON_END.search(file.text, start.end())
    if not (start and end):
        return []
    return [Fence(start.end(), end.end(), 0, "json", file.line_at(start.start()), True)]


def blocks(file: File) -> Iterator[File]:
    """The fenced blocks that are not marked as code in some other language, or else the JSON amid the prose."""
    for start, end, indent, language, line, _ in _fences(file) or _unfenced_json(file):
        if language in _PLAN_LANGUAGES or language in _TEXT_LANGUAGES:
            text = re.sub(rf"(?m)^ {{1,{indent}}}", "", file.text[start:end]) if indent else file.text[start:end]
            yield File(file.name, text, line + 1, file.alone)


def unwrapped(file: File) -> File | None:
    """The file with plain fences for those in a block quote and for `:::mermaid`, if it has any. Lines stay put."""
    if not _WRAPPED_FENCE.search(file.text):
        return None
    return replace(file, text=_COLON_FENCE.sub(r"```mermaid\1\n```", _QUOTE_MARKS.sub("", file.text)))


def find(files: Sequence[File]) -> Iterator[Candidate]:
    for file in files:
        has_diagram = "```mermaid" in file.text
        for number, group in enumerate(groups(file), 1):
            # A table of files alone says less about order than a diagram beside it.
            has_edges = any(has(table.columns, "dependsOn") for table in group.tables)
            doubtful = not group.is_evident or (has_diagram and not has_edges)
            if group.is_evident or file.alone:
                yield Candidate(file.name, (file.name,), partial(_read, file, group), f"table {number}", doubtful)


def groups(file: File) -> list[Group]:
    tables = list(islice(_tables(file), limits.MARKDOWN_PARTS.most + 1))
    limits.MARKDOWN_PARTS.enforce(len(tables), file.name)
    return groups_of(tables) if file.alone or any(is_evident(table.columns) for table in tables) else []


def _tables(file: File) -> Iterator[Table]:
    """The tables about tasks that lie outside fences and comments."""
    bounds = [0, *(bound for fence in _fences(file) for bound in fence[:2]), len(file.text)]
    visible = without_comments(file.text).split("\n") if "<!--" in file.text else None
    line, counted = file.first_line, 0
    sections: dict[int, str] = {}  # the headings of phases and waves that are still open, by level
    for start, end in zip(bounds[::2], bounds[1::2], strict=True):
        for part in _TITLE_OR_TABLE.finditer(file.text, start, end):
            if title := part["title"]:
                level = len(title) - len(title.lstrip("#")) or _BOLD_LEVEL
                sections = {above: text for above, text in sections.items() if above < level}
                sections |= {level: title.strip("#* ")} if SECTION.match(title) else {}
                continue
            line, counted = line + file.text.count("\n", counted, part.start()), part.start()
            header = Row(line, _cells(part["header"]), (part.start(), part.end("header") + 1))
            if (table := table_under(header, file)) and (not visible or visible[line - file.first_line]):
                section = ["", *sections.values()][-1]
                table.body = _rows(file.text, part.start("body") + 1, part.end(), line + 2, section)
                yield table


def _rows(text: str, start: int, end: int, first_line: int, section: str) -> Iterator[Row]:
    for line, written in enumerate(text[start:end].split("\n", 4 * limits.WORKERS.most), first_line):
        span = start, (start := start + len(written) + 1)
        if "|" not in written:
            section = written.strip("#*> ") if SECTION.match(written) else section
        elif "".join(cells := _cells(written)).strip("-: "):
            yield Row(line, cells, span, section)


def _read(file: File, group: Group) -> Plan:
    read = {row.line for table in group.tables for row in (table.header, *table.rows)}
    prose = (line for line in scan(file.text, file.first_line) if line.number not in read)
    return read_tables(group, "markdown", prose)


def _cells(line: str) -> list[str]:
    cells = CELL_END.split(line.lstrip("> \t").rstrip().removeprefix("|"))
    return [plain_cell(cell.strip()) for cell in (cells if cells[-1] else cells[:-1])]


def plain_cell(cell: str) -> str:
    return _MARKUP.sub(_unmark, cell.replace("\\|", "|")).strip() if _MARKUP_SIGN.search(cell) else cell


def _unmark(markup: re.Match[str]) -> str:
    if markup["break"]:
        return "\n"
    if markup["entity"]:
        return html.unescape(markup["entity"])
    return markup["code"] or markup["escaped"] or (markup["stressed"] or markup["link"]).strip("`")
