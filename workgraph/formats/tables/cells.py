"""How each kind of cell is read, and how text is marked so that it is taken for nothing else."""

import re
from typing import Any

from workgraph.errors import LimitError, ReadError
from workgraph.fields import LIST_TYPES, Field
from workgraph.formats.shared.statuses import status_word
from workgraph.formats.shared.values import NO_ENTRIES, NOT_KNOWN, split_list, split_paths
from workgraph.formats.syntax.document import parse_json
from workgraph.formats.tables.headings import COMPLETED_AT, DONE_HEADINGS, POINTS, Column
from workgraph.lazy import regex
from workgraph.paths import looks_like_path

UNSAVED = "#UNSAVED!"  # stands for a workbook's formula that has no saved value
_ERRORS = frozenset({UNSAVED, "#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!"})
BLANKS = NO_ENTRIES | NOT_KNOWN
_READ_ONLY = NO_ENTRIES | frozenset({"read-only", "read only", "readonly", "nothing"})
_FILE_COUNT = regex(r"~?\d+\+?(?: files?)?")
_LAST_REMARK = regex(r" \([^()./]*\)$")  # one with no path in it
_LIKE_NO_TASK = regex(
    r"(?:(?:grand |sub-?)?totals?|sum|summe|gesamt)\b|(?:phase|wave|batch|stage|sprint|section|part) |id$"
)
_FORMULA_START = ("=", "+", "-", "@", "\t", "\r")
_QUOTED_LIST = regex(r"""\[\s*["'].*\]""", re.DOTALL)
_BULLET = regex(r"^(?:[-*•] +)")

_DONE = {"completed": "yes y true x 1 100 100%", "pending": "no n false 0 0%"}
_DONE_WORDS = {word: status for status, words in _DONE.items() for word in words.split()}


def _is_special(text: str, is_id: bool) -> bool:
    """Whether a cell with this text could be taken for something else, by a spreadsheet or by this reader."""
    folded = text.casefold()
    if text.startswith(_FORMULA_START) or folded in BLANKS or text in _ERRORS:
        return True
    return is_id and bool(_LIKE_NO_TASK.match(folded))


def marked(text: str, is_id: bool = False) -> str:
    """Puts an apostrophe, a spreadsheet's mark of plain text, before a cell that needs one."""
    return f"'{text}" if _is_special(text.lstrip("'"), is_id) else text


def inert(text: str) -> str:
    """The same, for a table that is only for people: just what would run as a formula is marked."""
    return f"'{text}" if text.startswith(_FORMULA_START) else text


def unmarked(text: str, is_id: bool = False) -> str:
    return text[1:] if text[:1] == "'" and _is_special(text.lstrip("'"), is_id) else text


def has_no_value(column: Column, text: str) -> bool:
    """A formula that failed or was never worked out. A failed duration or dependency is an error by itself."""
    return text in _ERRORS and (text == UNSAVED or bool(column.field and column.field.type not in ("duration", "ids")))


def is_size_in_words(column: Column, text: str) -> bool:
    """Under "Effort" or "Points", "L" and "High" are the user's own scale rather than a bad duration."""
    return not any(map(str.isdigit, text)) and column.unit in ("", POINTS) and not column.has_proper_name


def status_in(column: Column, text: str) -> str | None:
    """The status word of a cell. None if it is in doubt."""
    if column.key == COMPLETED_AT:
        return "completed"
    text = text.casefold()
    if column.key in DONE_HEADINGS and (text in _DONE_WORDS or re.fullmatch(r"0[.,]\d+|\d\d?%?", text)):
        return _DONE_WORDS.get(text, "running")
    return status_word(text)


def read_cell(column: Column, text: str) -> Any:
    """A filled cell as the value that YAML would give. None stands for an absent field."""
    field = column.field
    if field is None or field.type == "id":
        return unmarked(text, is_id=field is not None)
    folded = text.casefold()
    if field.type == "paths" and _FILE_COUNT.fullmatch(folded):  # how many files, and not which
        return None
    if field.type in LIST_TYPES:
        return None if folded in NOT_KNOWN and field.type != "ids" else _entries(field, unmarked(text))
    if folded in BLANKS:
        return None
    if field.type == "duration":
        text = text.removesuffix("?") or text  # Microsoft Project marks an estimate so
        if column.unit in (POINTS, "seconds") and text == "0":  # a tracker's way to say "not estimated"
            return None
        if column.unit not in ("", POINTS) and text[-1].isdigit() and not re.search(r"[a-df-z:]", folded):
            return f"{text} {column.unit}"
    return unmarked(text)


def _entries(field: Field, text: str) -> Any:
    if text[0] == "[" and (_QUOTED_LIST.fullmatch(text) or (field.type == "ids" and text[-1] == "]")):
        from workgraph.formats.syntax.yaml_events import parse_yaml  # few tables pay for importing PyYAML

        try:
            return (parse_json if text[1] == '"' else parse_yaml)(text)
        except LimitError:
            raise
        except ReadError:
            pass  # not a list after all
    if field.type == "ids":
        return text  # `references` splits it once all ids are known
    if (_LAST_REMARK.sub("", text) if text[-1] == ")" else text).strip("()").casefold() in _READ_ONLY:
        return []
    if field.type == "paths":
        return split_paths(text)
    entries = text.split("\n") if field.type == "checks" else split_list(text)
    if " " not in text:
        return entries
    entries = [_BULLET.sub("", entry.strip()) for entry in entries]
    if field.type == "artifacts":
        return [path for entry in entries for path in (split_paths(entry) if looks_like_path(entry) else [entry])]
    return entries
