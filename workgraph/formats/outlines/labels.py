"""The labelled fields on a line, such as `**Depends on:** Task 1 | **Files:** a.py`, and what each label means."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, cast

from workgraph.formats.syntax.markdown import Line
from workgraph.lazy import regex

Kind = Literal[
    "waits", "blocks", "files", "verb", "inputs", "outputs", "check", "run", "expected", "time", "status", "wave"
]

_VERB = "(?:create|add|new|modify|edit|update|delete|remove|rename|move)"
_LABELS: dict[Kind, str] = {
    "waits": r"(?:also |task |hard |soft |(?:sequenc\w+|order\w*) ?[/&] ?)?"
    r"(?:depend(?:s|s?[ _-]?(?:up)?on|ent on|enc(?:y|ies))?|deps?|pre-?req\w*"
    r"|requires|needs|blocked[ _-]?by|blockers?|(?:starts? )?after|waits? (?:for|on)|predecessors?|upstream|follows)"
    r"|depende de|dépend de|abhängig(?: von|keiten)|依[赖存賴]\w*",
    "blocks": r"(?:un)?blocks|blocking|enables|depend[ae]nts|(?:required|needed) by",
    "inputs": r"consumes|inputs?|reads|read first|files to (?:read|examine|reference)",
    "files": r"(?:(?:target|output|key|primary|test|new|expected|\w+ed) )?files?(?: to \w+| (?:likely )?\w+ed)?"
    r"(?:(?: ?[/&] ?| or | and )\w+)*|(?:also )?touches|owns|write ?set|dateien|fichiers|archivos|\w*(?:ファイル|文件)",
    "verb": rf"{_VERB}s?(?:(?:/| or ){_VERB})*",
    "outputs": r"produces|outputs?|deliverables?|artifacts?",
    "check": r"verif(?:y|ication).*|validat(?:e|ion)|acceptance.*|done when|definition of done|success criteria"
    r"|tests?|testing|test (?:command|strategy|plan)|checks?|how to (?:test|verify)|independent test.*",
    "run": r"run",
    "expected": r"expect(?:ed)?(?: output| result)?",
    "time": r"est\.?|estimat\w+(?: (?:effort|time|duration|hours))?|(?:time|effort)(?: estimate)?|duration",
    "status": r"status",
    "wave": r"wave|batch",
}
_KIND = regex("|".join(f"(?P<{kind}>{labels})" for kind, labels in _LABELS.items()))
# A few words and a colon, with any emphasis around them. Bold words on a line of their own need no colon.
_LABEL = (
    r"(?P<opening>[*_]*+)(?P<label>[^\W\d_](?>[\w /()&-]{1,32}(?<!_)))"
    r"(?P<closing>[*_]*+[:\uff1a][*_]*+|(?<=\w)\*\*(?:$| +(?=[-–—] )[-–—]))\s*+"
)
_AT_START = regex(rf"[\s>]*+(?P<bullet>(?:[-*+]|\d++[.)]) ++(?:\[.\] )?)?(?:[^\w\s*`\[|(]++ ?)?{_LABEL}")
_FURTHER = regex(rf"(?:[|·•;,.–—→] ++|- |\(|(?<=\s)(?=\*\*|_)){_LABEL}")
_ROW = regex(r"\s*+\|[\s*]*+([^|*:]++)[\s*:]*+\| *+([^|]*+)\|$")
_ASIDE = regex(r"(?:[^()]|\([^()]*+\))*+")
_CODE = regex(r"`[^`]*+`")
LIST_ENTRY = regex(r"\s*+(?:[-*+]|\d++[.)]) ")
STEP = regex(r"\W*+(?:[xX]\W++)?Step \d")
_PATH_FIRST = regex(r"`?[^\s`./]*+[./]\S")
MARGIN = -1  # the indent of a task or a label with no bullet: every line below may belong to it


@dataclass(eq=False, slots=True)
class Field:
    kind: Kind
    label: str  # in lower case
    line: int
    values: list[Line]  # what stands beside the label, and then the lines that continue it
    span: tuple[int, int] = (0, 0)  # the columns of what stands beside the label
    start: int = 0  # the column where its label starts, with what parts it from the text before
    stressed: bool = True  # in bold or italics, a heading or a cell, and so surely a label

    @property
    def prose(self) -> list[str]:
        return [line.text for line in self.values if not line.fence]


@lru_cache(maxsize=1024)
def kind_of(label: str) -> Kind | None:
    found = _KIND.fullmatch(label.casefold().partition("(")[0].strip("*_: "))
    return cast(Kind, found.lastgroup) if found else None


def leading_label(text: str) -> re.Match[str] | None:
    """The label that a line starts with, known or not."""
    return _AT_START.match(text) if ":" in text or "**" in text or "\uff1a" in text else None


def fields_on(line: Line, first: re.Match[str] | None, start: int = 0) -> list[Field]:
    """The known fields of a line: that of its `first` label, and the others from the column `start` on."""
    text = line.text
    if not first and "|" in text and (row := _ROW.match(text)):
        return [in_cell(kind, row[1], line, *row.span(2))] if (kind := kind_of(row[1])) else []
    labels = [first] if first else []
    position = first.end() if first else start
    if text.find(":", position) >= 0:
        outside_code = _CODE.sub(lambda code: "`" * len(code[0]), text) if "`" in text else text
        for found in _FURTHER.finditer(outside_code, position):
            # In a sentence, only emphasis makes a label.
            if found["opening"] or ((first or start) and kind_of(found["label"]) not in (None, "verb")):
                labels.append(found)
    fields = []
    for at, found in enumerate(labels):
        if kind := kind_of(found["label"]):
            begin, end = found.end(), labels[at + 1].start() if at + 1 < len(labels) else len(text)
            if found is not first and (aside := _ASIDE.match(text, begin, end)) and text.startswith(")", aside.end()):
                end = aside.end()
            value = text[begin:end].rstrip(" |")
            if found["opening"] and not found["closing"].strip(":\uff1a"):  # as in `_Depends: 1.2_`
                value = value.removesuffix(found["opening"])
            values = [Line(line.number, value)] if value else []
            label, span = found["label"].casefold().strip(), (begin, begin + len(value))
            fields.append(Field(kind, label, line.number, values, span, found.start(), bool(found["opening"])))
    return fields


def in_cell(kind: Kind, label: str, line: Line, start: int, end: int) -> Field:
    value = line.text[start:end].rstrip()
    values = [Line(line.number, part) for part in re.split(r"<br ?/?>", value) if part]
    return Field(kind, label.casefold().strip("* "), line.number, values, (start, start + len(value)), start)


def indent_of(text: str) -> int:
    return len(text) - len(text.lstrip())


class FieldReader:
    """Follows a field from its label down through the lines that continue it."""

    def __init__(self) -> None:
        self._open: Field | None = None
        self._indent = MARGIN  # of the open field's bullet
        self._under_heading = False

    def close(self) -> None:
        self._open = None

    def takes(self, line: Line, fields: list[Field]) -> bool:
        """Whether the line starts or continues a field. New ones are added to `fields`."""
        if line.fence and not self._open:
            return False
        label = None if line.fence or line.level else leading_label(line.text)
        if self._open and self.continues(line) and not (label and self._ends_at(label, self._open)):
            self._open.values.append(line)
            return True
        if line.level:
            kind = kind_of(line.title)
            found = [Field(kind, line.title.casefold(), line.number, [])] if kind else []
        else:
            found = [] if line.fence else fields_on(line, label)
        # "Create: a.py" lists a file, and "Add: a button" does not.
        found = found and [each for each in found if each.kind != "verb" or _lists_files(each)]
        if not found:
            self._open = None
            return False
        fields += found
        self._open, self._under_heading = found[-1], bool(line.level)
        self._indent = indent_of(line.text) if label and label["bullet"] else MARGIN
        return not found[0].start or line.text.lstrip().startswith("|")

    def continues(self, line: Line) -> bool:
        """Whether the line is a part of the open field by where it stands, whatever it says."""
        if not self._open or line.level or line.text.startswith("---"):
            return False
        if "Step" in line.text and STEP.match(line.text):
            return False
        if self._under_heading:
            return True
        last = self._open.values[-1] if self._open.values else None
        if line.fence:
            return not last or last.fence == line.fence or self._open.kind == "check"
        if self._indent != MARGIN:
            return indent_of(line.text) > self._indent
        if not last:
            return True
        if self._open.kind == "check" and last.number != self._open.line:
            return True
        adjacent, is_entry = line.number == last.number + 1, bool(LIST_ENTRY.match(line.text))
        if last.number == self._open.line:
            return adjacent and (last.text.endswith((",", ":")) or (is_entry and line.text[0].isspace()))
        if adjacent:
            return is_entry or line.text[0].isspace() or not LIST_ENTRY.match(last.text)
        # After a blank line, a list of another kind is about something else.
        marks = {re.sub(r"\d", "1", each.text.lstrip()[:1]) for each in (line, self._open.values[0])}
        return is_entry and not last.fence and len(marks) == 1 and "[ ]" not in line.text

    def _ends_at(self, label: re.Match[str], field: Field) -> bool:
        """Whether a label starts a field of its own. Under "Files:", "- Test: a.py" is just an entry."""
        kind = kind_of(label["label"])
        if field.kind == "files" and kind in ("verb", "check", "inputs") and label["bullet"]:
            return kind != "verb" and not label["label"].startswith(("Test", "Read"))
        if field.kind == kind == "check":
            return False
        stands_out = label["opening"] and not label["bullet"]
        return kind in ("waits", "run", "expected") or bool(stands_out or (kind and self._indent == MARGIN))


def _lists_files(found: Field) -> bool:
    return bool(_PATH_FIRST.match(found.values[0].text)) if found.values else found.stressed
