"""The labelled fields on a line, such as `**Depends on:** Task 1 | **Files:** a.py`, and what each label means."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from workgraph.formats.syntax.markdown import Line

Kind = Literal[
    "waits", "blocks", "files", "verb", "inputs", "outputs", "check", "run", "expected", "time", "status", "wave"
]

_VERB = "(?:create|add|new|modify|edit|update|delete|remove|rename|move)"
_LABELS: dict[Kind, str] = {
    "waits": r"(?:also |task |hard )?(?:depend(?:s|s?[ _-]?(?:up)?on|ent on|enc(?:y|ies))?|deps?|pre-?req\w*|requires"
    r"|needs|blocked[ _-]?by|blockers?|(?:starts? )?after|waits? (?:for|on)|predecessors?)|depende de|依[赖存賴]\w*",
    "blocks": r"(?:un)?blocks|blocking|enables|depend[ae]nts|(?:required|needed) by",
    "inputs": r"consumes|inputs?|reads|read first|files to (?:read|examine|reference)",
    "files": r"(?:(?:target|output|key|primary|test|new|expected|\w+ed) )?files?(?: to \w+| (?:likely )?\w+ed)?"
    r"(?:(?: ?[/&] ?| or | and )\w+)*|touches|owns|write ?set|\w*(?:ファイル|文件)",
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
_KIND = re.compile("|".join(f"(?P<{kind}>{labels})" for kind, labels in _LABELS.items()))
_LABEL = (
    r"(?P<opening>[*_]*+)(?P<label>[^\W\d_](?:[^\W_]|[ /()&-]|_(?=\w)){1,32}+)"
    r"(?P<closing>[*_]*+[:\uff1a][*_]*+|(?<=\w)\*\*(?:$| +(?=[-–—] )[-–—]))\s*+"
)
_AT_START = re.compile(rf"[\s>]*+(?P<bullet>(?:[-*+]|\d++[.)]) ++(?:\[.\] )?)?(?:[^\w\s*`\[|(]++ ?)?{_LABEL}")
_FURTHER = re.compile(rf"(?P<gap>[|·•;,.–—→] ++|- |\(|(?<=\s)(?=\*\*|_)){_LABEL}")
_ROW = re.compile(r"\s*+\|[\s*]*+([^|*:]++)[\s*:]*+\| *+([^|]*+)\|$")
_ASIDE = re.compile(r"(?:[^()]|\([^()]*+\))*+")
_CODE = re.compile(r"`[^`]*+`")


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
    return next((kind for kind in _LABELS if found[kind]), None) if found else None


def leading_label(text: str) -> re.Match[str] | None:
    """The label that a line starts with, known or not."""
    return _AT_START.match(text) if ":" in text or "**" in text or "\uff1a" in text else None


def fields_on(line: Line, first: re.Match[str] | None, start: int = 0) -> list[Field]:
    """The known fields of a line: that of its `first` label, and the others from the column `start` on."""
    text = line.text
    if not first and (row := _ROW.match(text)):
        return [in_cell(kind, row[1], line, *row.span(2))] if (kind := kind_of(row[1])) else []
    labels = [first] if first else []
    position = first.end() if first else start
    if text.find(":", position) >= 0:
        outside_code = _CODE.sub(lambda code: "`" * len(code[0]), text)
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
