"""What a table's headings mean."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from workgraph.fields import USAGE_FIELDS, Field, plain_key, spellings
from workgraph.formats.shared.keys import SPELLINGS
from workgraph.formats.shared.names import TASK_WORDS
from workgraph.formats.shared.values import MINUTES_PER
from workgraph.formats.shared.waves import WAVE_KEY
from workgraph.lazy import regex

# Two columns of JSON, in which an exported table keeps what has no column: see `writing`.
OWN_FIELDS = Field("ownFields", "", "text", "")
PLAN_SETTINGS = Field("planSettings", "", "text", "")
JOINED_FIELDS = ("dependsOn", "writeSet")  # several columns may feed one of these
PARENT_HEADINGS = ("parent", "parentid", "parentkey", "parentissue", "parenttask", "parentitem")
LEVEL_HEADING = "outlinelevel"
COMPLETED_AT = "completedat"  # all that Asana says of a status
POINTS = "points"  # as the unit of a column

TASK = SPELLINGS["task"]
_KNOWN = TASK | spellings(USAGE_FIELDS) | spellings((OWN_FIELDS, PLAN_SETTINGS))
_NAMES = (*TASK_WORDS, "taskname", "name", "title", "activity")

# A stand-in takes a field only where no column has the field's own name. The better ones come first.
_ID_STAND_INS = (
    "#", "no", "no.", "nr", "nr.", "n°", "№", "编号", "序号", "key", "issuekey", "number", "task#", "taskno",
    "tasknumber", "wbs", "ref", "ticket", "stepid", "itemid", "issueid", "step", *_NAMES,
)  # fmt: skip
_TITLE_STAND_INS = (
    *TASK_WORDS, "summary", "activity", "workitem", "item", "step", "component", "objective", "titel", "titre",
    "título", "description", "taskdescription",
)  # fmt: skip
DONE_HEADINGS = ("done", "done?", "complete", "completed", "%complete", "%done", "percentcomplete")
_STATUS_STAND_INS = ("state", "statut", "estado", "статус", "状态", COMPLETED_AT, *DONE_HEADINGS)
_POINTS_STAND_INS = ("storypoints", "customfield(storypoints)", "storypointestimate", "points", "sp", "pts")
# Headings that people write and that are too loose to be field names in YAML.
_PHRASES = {
    "dependson": r"(task)?(depend((s|ent)on|ency|encies)|predecessors?|prereq(uisite)?s?|wait(s|ing)(on|for))"
    r"(tasks?)?(ids?)?|isblockedby|(must)?(starts?|runs?|comes?)after|abhängig(von|keit|keiten)|vorgänger"
    r"|dépend(de|ances?)|prédécesseurs?|dependede|depend[eê]ncias?|predecess?or[ae]s?|dipendeda|dipendenze"
    r"|afhankelijk(van|heden)|зависимости|зависитот|依赖[于项]?|前置(任务|依赖)|依存(関係|タスク)?|先行タスク|의존성",
    "writeset": r"(primary|key|main|target|affected|changed|new|owned)?(file|path)s?(paths?)?"
    r"(to)?((chang|modif|touch|creat|edit|writ|own|affect|delet|updat)[a-z/&]{0,16})?"
    r"|dateien|fichiers|archivos|arquivos|файлы|(涉及|修改)?文件|ファイル",
    "duration": r"(est\.?|estimated?|planned)?(duration|time|effort)?(estimate)?|dauer|aufwand|durée|duración|duração",
    "check": r"verification|validation|acceptance(criteria|test)?|definitionofdone|donewhen|testcommand",
    "description": r"taskdescription",
    "outputs": r"deliverables?|artifacts?|outputfiles?",
    "agent": r"assignees|owners",
}
# Lists of edges. Only the first pair says for certain which task is the earlier.
_EDGE_ENDS = (("predecessor", "successor"), ("from", "to"), ("source", "target"), ("before", "after"))
_ASIDE = regex(r"[(\[]([^()\[\]]*)[)\]]")
_UNIT_AT_END = regex(r"(.*?)(?:[\s_,/-]+|^|(?<=[a-z])(?=[A-Z]))(?:in[\s_]+)?([A-Za-z][a-z]*|[A-Z]+)\.?")
_LONE_UNITS = ("minutes", "mins", "hours", "hrs", "days")  # "Day" and "Week" say when, not how long
_LONGEST_HEADING = 80


class Column(NamedTuple):
    heading: str
    field: Field | None = None  # None for one of the user's own
    unit: str = ""  # of a duration
    guessed: bool = False  # its heading does not say that it holds dependencies

    @property
    def key(self) -> str:
        return plain_key(self.heading)

    @property
    def is_wave(self) -> bool:
        return bool(WAVE_KEY.fullmatch(self.key))

    @property
    def has_proper_name(self) -> bool:
        return self.key in _KNOWN

    @property
    def names_a_task(self) -> bool:
        return any(word in self.key for word in (*TASK_WORDS, "step", "activity", "workitem"))

    @property
    def holds_names(self) -> bool:
        """Whether its ids are only the tasks' names, or their places in an outline."""
        return self.key in (*_NAMES, "wbs")


@lru_cache(maxsize=1024)
def read_heading(heading: str) -> Column:
    """The meaning of one heading, whatever stands beside it."""
    if plain_key(heading) == "inwardissuelink(blocks)":  # Jira's "is blocked by"
        return Column(heading, TASK["dependson"])
    written = unicodedata.normalize("NFKC", heading[:_LONGEST_HEADING])  # full-width brackets become plain
    name = _ASIDE.sub("", written).strip(" *:?")
    if field := _field(name) if plain_key(name) not in MINUTES_PER else None:
        asides = [word for aside in _ASIDE.findall(written) for word in re.findall(r"[a-z]+", aside.casefold())]
        if field.name == "writeSet" and not {"read", "input", "inputs"}.isdisjoint(asides):
            return Column(heading, TASK["inputs"])
        units = (word for word in asides if word in MINUTES_PER and field.type == "duration")
        return Column(heading, field, next(units, ""))
    split = _UNIT_AT_END.fullmatch(name)
    unit = split[2].casefold() if split else ""
    if split and unit in MINUTES_PER and (_field(split[1]) is TASK["duration"] if split[1] else unit in _LONE_UNITS):
        return Column(heading, TASK["duration"], unit)
    return Column(heading)


def _field(name: str) -> Field | None:
    plain = plain_key(name)
    if plain in _KNOWN or not plain:
        return _KNOWN.get(plain)
    return next((TASK[meant] for meant, phrase in _PHRASES.items() if re.fullmatch(phrase, plain)), None)


def read_header(cells: Sequence[str], annex: bool = False) -> list[Column] | None:
    """The columns, if these cells are the header of a table of tasks.

    Less is asked of an `annex`, which only says more about the tasks of another table.
    """
    columns = [read_heading(cell) for cell in cells]
    plain = [plain_key(cell) for cell in cells]

    def stand_in(name: str, spelt: Sequence[str], unit: str = "", guessed: bool = False) -> None:
        places = (plain.index(spelling) for spelling in spelt if spelling in plain)
        place = next((at for at in places if columns[at].field is not TASK["id"]), None)
        if place is not None and not has(columns, TASK[name].name):
            columns[place] = Column(cells[place], TASK[name], unit, guessed)

    if from_jira := "issuekey" in plain:
        stand_in("duration", ["originalestimate"], "seconds")
    stand_in("duration", _POINTS_STAND_INS, POINTS)
    from_board = has(columns, "status") and has(columns, "agent")
    has_order = is_evident(columns) or any(column.is_wave for column in columns)
    if has_order or has(columns, "duration") or from_jira or from_board or annex:
        stand_in("id", (*_ID_STAND_INS, "tasks", "taskids") if annex else _ID_STAND_INS)
    for earlier, later in _EDGE_ENDS if annex and not has(columns, "id") else ():
        if earlier in plain and later in plain:
            stand_in("id", [later])
            stand_in("dependson", [earlier], guessed=True)
    if not has(columns, "id"):
        return None
    stand_in("title", _TITLE_STAND_INS)
    stand_in("status", _STATUS_STAND_INS)
    return _distinct(_one_column_each(columns))


def _one_column_each(columns: list[Column]) -> list[Column]:
    """Of "Title" and "Name", the better heading takes the field. Columns of edges or files all count."""
    ranks = {spelling: rank for rank, spelling in enumerate(_KNOWN)}
    best: dict[Field | None, Column] = {}
    for column in sorted(columns, key=lambda one: (not one.unit, ranks.get(one.key, len(ranks)))):
        best.setdefault(column.field, column)
    return [
        column if best[column.field] == column or has([column], *JOINED_FIELDS) else Column(column.heading)
        for column in columns
    ]


def _distinct(columns: Sequence[Column]) -> list[Column]:
    """Numbers the columns whose heading is blank or repeats, as "Labels" does in a tracker's export."""
    named = max(place for place, column in enumerate(columns, 1) if column.heading)
    first: dict[str, int] = {}
    return [
        column
        if column.heading and first.setdefault(column.heading, number) == number
        else column._replace(heading=f"{column.heading or 'column'} {number}")
        for number, column in enumerate(columns[:named], 1)
    ]


def has(columns: Sequence[Column], *names: str) -> bool:
    return any(column.field and column.field.name in names for column in columns)


def place_of(columns: Sequence[Column], name: str) -> int | None:
    """Of the first column that holds a field."""
    return next((place for place, column in enumerate(columns) if column.field and column.field.name == name), None)


def is_evident(columns: Sequence[Column]) -> bool:
    """A table of data has ids too, but no dependencies and no write sets."""
    return has(columns, *JOINED_FIELDS)


def is_own_heading(heading: str) -> bool:
    """Whether a column of this name would be read as the user's own, whatever stands beside it."""
    column = read_heading(heading)
    stand_ins = (*_TITLE_STAND_INS, *_STATUS_STAND_INS, *_POINTS_STAND_INS, *PARENT_HEADINGS, LEVEL_HEADING)
    return not (column.field or column.key in stand_ins or column.is_wave)
