"""What every format's module is given, and what it gives back.

A format is a line in `registry.py` and a module with the function `find(files: Sequence[File]) -> Iterator[Candidate]`.
That recognises its plans by content, cheaply, and leaves the real work to `Candidate.read`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any, NamedTuple, NoReturn

from workgraph.errors import LimitError, ReadError
from workgraph.formats.syntax.document import parse_json
from workgraph.lazy import cached_property, regex
from workgraph.model import Finding, Location, Plan
from workgraph.rules.reading import IMPORT_NOTE

_JSON_START = regex(r'(?:\s*+//.*+)*+[\s\[]*+(?:\{(?:\s*+//.*+)*+\s*+["}]|\]\s*$)')
_FRONT_MATTER = regex(r"\s*+---.*+(?:\n(?!---).*+)*+\n---")
_FENCE = regex(r"\n(?:```|~~~)")
# In the name that `unpacking` gives to a sheet, such as "plan.xlsx/Sprint 1", what follows the workbook's own.
SHEET_SUFFIX = regex(r"(?<=\.xls[xm])/[^/]*$", re.IGNORECASE)


class Sureness(IntEnum):
    """How surely a find is a plan, the surest first.

    Down to `OUTLINE`, a find is the whole of its files, and no format that is less sure gets to read them.
    """

    TOOL = auto()  # it has keys or a layout that only one tool writes
    DATA = auto()  # tasks in YAML or JSON
    CELLS = auto()  # rows and columns, which much other text can pass for
    LIST = auto()  # a document that is one list of tasks
    OUTLINE = auto()  # the same, in no tool's own shape
    IN_PROSE = auto()  # a table or a block within a document
    LOOSE_LIST = auto()  # perhaps just remarks on such a table
    DIAGRAM = auto()
    DOUBTFUL = auto()


@dataclass(frozen=True)
class File:
    name: str  # relative, with forward slashes
    text: str  # with "\n" for every line end, and no byte-order mark
    first_line: int = 1  # above 1 for a block that was cut from a Markdown file
    alone: bool = False  # the user pointed at this very file, so it gets the benefit of the doubt
    told: str | None = None  # the format that the user named, which then need not tell its files from the others'
    folder: str = ""  # what lies above `name`, if the file came from a disk

    @property
    def path(self) -> str:
        """All that is known of where it lies, since a tool's own folder may be the only mark of its plans."""
        return f"{self.folder}/{self.name}"

    def line_at(self, position: int) -> int:
        return self.first_line + self.text.count("\n", 0, position)

    @cached_property
    def syntax(self) -> str:
        if self.told in ("json", "yaml"):
            return self.told
        return "json" if _JSON_START.match(self.text) else "yaml"

    @property
    def document(self) -> Any:
        """The text parsed as JSON or YAML, once for all formats. Raises ReadError."""
        if isinstance(self._parsed, ReadError):
            raise self._parsed
        return self._parsed

    @cached_property
    def _parsed(self) -> Any:
        try:
            if self.syntax == "json":
                return parse_json(self.text, self.name, self.first_line)
            from workgraph.formats.syntax.yaml_events import parse_yaml  # a JSON plan does not pay for importing PyYAML

            return parse_yaml(self.text, self.name, self.first_line)
        except ReadError as error:
            return error

    @cached_property
    def fenced(self) -> bool:
        """A code fence at the margin, which no JSON or YAML file has."""
        return self.text.startswith(("```", "~~~")) or bool(_FENCE.search(self.text))

    @cached_property
    def front_matter(self) -> str:
        """The text between the dashes at the top, in lower case."""
        found = _FRONT_MATTER.match(self.text)
        return found[0].lower() if found else ""

    @property
    def has_front_matter(self) -> bool:
        return bool(self.front_matter)


def origins_of(names: Iterable[str]) -> set[str]:
    """The files as the user knows them: a workbook is one, whatever its sheets."""
    return {SHEET_SUFFIX.sub("", name) for name in names}


def uniform(text: str) -> str:
    """The user's text as a `File` holds it."""
    if not text.isascii():  # text copied from a web page is often indented with no-break spaces
        text = text.removeprefix("\ufeff").replace("\xa0", " ").encode(errors="replace").decode()
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


class Candidate(NamedTuple):
    """One plan that a format has recognised."""

    name: str  # its file, or its folder if it has several
    files: tuple[str, ...]  # the files that it claims, so that no other format reads them too
    read: Callable[[], Plan]  # sets `format`, and `source.files` to what may be shared: this plan and no more
    part: str | None = None  # its tag, sheet or block, where a file can hold several plans
    doubtful: bool = False  # it has ids, but nothing else that marks a plan
    damage: ReadError | None = None  # what `read` will raise, where that is known already
    sureness: Sureness = Sureness.TOOL  # it counts only where it is less sure than its format's
    folder: str | None = None  # set where the plan is a folder of files, however few


def folder_plan(folder: str, files: Iterable[str], read: Callable[[], Plan]) -> Candidate:
    """The folder that the user gave has no name, so there the first file stands for it."""
    claimed = tuple(dict.fromkeys(files))
    return Candidate(folder or claimed[0], claimed, read, folder=folder)


def unfinished_first(found: Iterable[tuple[bool, Candidate]]) -> Iterator[Candidate]:
    """Takes each plan with whether it is finished, so that the default is the first that has work left."""
    return (candidate for _, candidate in sorted(found, key=lambda each: each[0]))


def damaged(file: File, error: ReadError, doubtful: bool = False) -> Candidate:
    """Stands for a file that was meant as a plan and cannot be read, so that it hides no other."""
    if isinstance(error, LimitError):
        raise error

    def read() -> NoReturn:
        raise error

    return Candidate(file.name, (file.name,), read, doubtful=doubtful, damage=error)


def import_note(message: str, location: Location, *tasks: str) -> Finding:
    return IMPORT_NOTE.finding(message, tasks, location)
