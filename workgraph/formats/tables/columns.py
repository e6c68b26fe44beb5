"""What a table's headings mean, and how each kind of cell is read."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from workgraph.errors import LimitError, ReadError
from workgraph.fields import LIST_TYPES, USAGE_FIELDS, Field, plain_key, spellings
from workgraph.formats.shared.keys import SPELLINGS
from workgraph.formats.shared.values import LAST_REMARK, MINUTES_PER, NO_ENTRIES, NOT_KNOWN, paths_in, split_list
from workgraph.formats.syntax.document import parse_json

# Two columns of JSON, in which an exported table keeps what has no column: see `writing`.
OWN_FIELDS = Field("ownFields", "", "text", "")
PLAN_SETTINGS = Field("planSettings", "", "text", "")
JOINED_FIELDS = ("dependsOn", "writeSet")  # several columns may feed one of these

_TASK = SPELLINGS["task"]
_KNOWN = _TASK | spellings(USAGE_FIELDS) | spellings((OWN_FIELDS, PLAN_SETTINGS))
_ID_STAND_INS = (
    "#", "no", "no.", "nr", "nr.", "key", "issuekey", "number", "task#", "taskno", "tasknumber", "wbs", "ref",
    "ticket", "stepid", "itemid", "issueid", "step", "task", "taskname", "name", "title",
)  # fmt: skip
_TITLE_STAND_INS = (
    "task",
    "summary",
    "activity",
    "workitem",
    "item",
    "step",
    "component",
    "description",
    "taskdescription",
)
# Headings that people write and that are too loose to be field names in YAML.
_PHRASES = {
    "dependson": r"(task)?(depend((s|ent)on|ency|encies)|predecessors?|prereqs?|wait(s|ing)(on|for))"
    r"(tasks?)?(ids?)?|isblockedby",
    "writeset": r"(primary|key|main|target|affected|changed|new|owned)?(file|path)s?(paths?)?"
    r"(to)?((chang|modif|touch|creat|edit|writ|own|affect|delet|updat)[a-z/&]{0,16})?",
    "duration": r"(est\.?|estimated?|planned)?(duration|time|effort)?(estimate)?",
    "check": r"verification|validation|acceptance(criteria|test)?|definitionofdone|donewhen|testcommand",
    "description": r"taskdescription",
    "outputs": r"deliverables?|artifacts?",
    "agent": r"assignees|owners",
}
_COMPLETED_AT = "completedat"  # all that Asana says of a status
PARENT_HEADINGS = ("parent", "parentid", "parentkey", "parentissue", "parenttask", "parentitem")
LEVEL_HEADING = "outlinelevel"
_FILE_COUNT = re.compile(r"~?\d+(?: files?)?")
_ASIDE = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_UNIT_AT_END = re.compile(r"(.*?)(?:[\s_,/-]+|^|(?<=[a-z])(?=[A-Z]))(?:in[\s_]+)?([A-Za-z][a-z]*|[A-Z]+)\.?")
_LONE_UNITS = ("minutes", "mins", "hours", "hrs", "days")  # "Day" and "Week" say when, not how long
_LONGEST_HEADING = 80


class Column(NamedTuple):
    heading: str
    field: Field | None = None  # None for one of the user's own
    unit: str = ""  # of a duration


@lru_cache(maxsize=1024)
def read_heading(heading: str) -> Column:
    """The meaning of one heading, whatever stands beside it."""
    if plain_key(heading) == "inwardissuelink(blocks)":  # Jira's "is blocked by"
        return Column(heading, _TASK["dependson"])
    name = _ASIDE.sub("", heading[:_LONGEST_HEADING]).strip(" *:?")
    if field := _field(name) if plain_key(name) not in MINUTES_PER else None:
        asides = [word for aside in _ASIDE.findall(heading) for word in re.findall(r"[a-z]+", aside.casefold())]
        if field.name == "writeSet" and not {"read", "input", "inputs"}.isdisjoint(asides):
            return Column(heading, _TASK["inputs"])
        units = (word for word in asides if word in MINUTES_PER and field.type == "duration")
        return Column(heading, field, next(units, ""))
    split = _UNIT_AT_END.fullmatch(name)
    unit = split[2].casefold() if split else ""
    if split and unit in MINUTES_PER and (_field(split[1]) is _TASK["duration"] if split[1] else unit in _LONE_UNITS):
        return Column(heading, _TASK["duration"], unit)
    return Column(heading)


def _field(name: str) -> Field | None:
    plain = plain_key(name)
    if plain in _KNOWN or not plain:
        return _KNOWN.get(plain)
    return next((_TASK[meant] for meant, phrase in _PHRASES.items() if re.fullmatch(phrase, plain)), None)


def read_header(cells: Sequence[str]) -> list[Column] | None:
    """The columns, if these cells are the header of a table of tasks."""
    columns = [read_heading(cell) for cell in cells]
    plain = [plain_key(cell) for cell in cells]

    def stand_in(name: str, spelt: Sequence[str], unit: str = "") -> None:
        places = (plain.index(spelling) for spelling in spelt if spelling in plain)
        place = next((at for at in places if columns[at].field is not _TASK["id"]), None)
        if place is not None and not has(columns, name):
            columns[place] = Column(cells[place], _TASK[name], unit)

    if from_jira := "issuekey" in plain:
        stand_in("duration", ["originalestimate"], "seconds")
    from_board = has(columns, "status") and has(columns, "agent")
    if is_evident(columns) or has(columns, "duration") or from_jira or from_board:
        stand_in("id", _ID_STAND_INS)
    if not has(columns, "id"):
        return None
    stand_in("title", _TITLE_STAND_INS)
    stand_in("status", [_COMPLETED_AT])
    return _one_column_each(columns)


def _one_column_each(columns: list[Column]) -> list[Column]:
    """Of "Title" and "Name", the better heading takes the field. Columns of edges or files all count."""
    ranks = {spelling: rank for rank, spelling in enumerate(_KNOWN)}
    best: dict[Field | None, Column] = {}
    for column in sorted(columns, key=lambda one: (not one.unit, ranks.get(plain_key(one.heading), len(ranks)))):
        best.setdefault(column.field, column)
    return [
        column if best[column.field] == column or has([column], *JOINED_FIELDS) else Column(column.heading)
        for column in columns
    ]


def has(columns: Sequence[Column], *names: str) -> bool:
    return any(column.field and column.field.name in names for column in columns)


def id_place(columns: Sequence[Column]) -> int:
    return [column.field for column in columns].index(_TASK["id"])


def is_evident(columns: Sequence[Column]) -> bool:
    """A table of data has ids too, but no dependencies and no write sets."""
    return has(columns, *JOINED_FIELDS)


_BLANKS = NO_ENTRIES | NOT_KNOWN
_READ_ONLY = NO_ENTRIES | frozenset({"read-only", "read only", "readonly", "nothing"})
TOTAL = re.compile(r"(?:(?:grand |sub-?)?totals?|sum|summe|gesamt)\b[^\n]{0,20}", re.IGNORECASE)
SECTION = re.compile(r"(?:phase|wave|stage|sprint|section|part) [^\n]*", re.IGNORECASE)
_FORMULA_START = ("=", "+", "-", "@", "\t", "\r")
_QUOTED_LIST = re.compile(r"""\[\s*["'].*\]""", re.DOTALL)
_BULLET = re.compile(r"^(?:[-*•] +)")


def _is_special(text: str, is_id: bool) -> bool:
    """Whether a cell with this text would be taken for something else, by a spreadsheet or by this reader."""
    if text.startswith(_FORMULA_START) or text.casefold() in _BLANKS:
        return True
    return is_id and bool(TOTAL.fullmatch(text) or SECTION.fullmatch(text))


def marked(text: str, is_id: bool = False) -> str:
    """Puts an apostrophe, a spreadsheet's mark of plain text, before a cell that needs one."""
    return f"'{text}" if _is_special(text.lstrip("'"), is_id) else text


def inert(text: str) -> str:
    """The same, for a table that is only for people: just what would run as a formula is marked."""
    return f"'{text}" if text.startswith(_FORMULA_START) else text


def _unmarked(text: str, is_id: bool = False) -> str:
    return text[1:] if text[0] == "'" and _is_special(text.lstrip("'"), is_id) else text


def is_own_heading(heading: str) -> bool:
    """Whether a column of this name would be read as the user's own, whatever stands beside it."""
    stands_in = plain_key(heading) in (*_TITLE_STAND_INS, _COMPLETED_AT, *PARENT_HEADINGS, LEVEL_HEADING)
    return not (stands_in or read_heading(heading).field or marked(heading) != heading)


def is_size_in_words(column: Column, text: str) -> bool:
    """Under "Effort" or "Time", "L" and "High" are the user's own scale rather than a bad duration."""
    if column.field is not _TASK["duration"] or any(map(str.isdigit, text)):
        return False
    return not column.unit and plain_key(column.heading) not in _KNOWN


def read_cell(column: Column, text: str) -> Any:
    """A filled cell as the value that YAML would give. None stands for an absent field."""
    field = column.field
    if field is None or field.type == "id":
        return _unmarked(text, is_id=field is not None)
    folded = text.casefold()
    if field.type == "paths" and _FILE_COUNT.fullmatch(folded):  # how many files, and not which
        return None
    if field.type in LIST_TYPES:
        return None if folded in NOT_KNOWN and field.type != "ids" else _entries(field, _unmarked(text))
    if folded in _BLANKS:
        return None
    if field.type == "status" and plain_key(column.heading) == _COMPLETED_AT:
        return "completed"
    if field.type == "duration":
        text = text.removesuffix("?") or text  # Microsoft Project marks an estimate so
    if column.unit and text[-1].isdigit() and not re.search(r"[a-df-z:]", folded):
        return f"{text} {column.unit}"
    return _unmarked(text)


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
    if (LAST_REMARK.sub("", text) if text[-1] == ")" else text).strip("()").casefold() in _READ_ONLY:
        return []
    entries = text.split("\n") if field.type == "checks" else split_list(text)
    if " " not in text:
        return entries
    entries = [_BULLET.sub("", entry.strip()) for entry in entries]
    return entries if field.type in ("checks", "words") else [path for entry in entries for path in paths_in(entry)]
