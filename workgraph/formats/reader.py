"""What every format's module is given, and what it gives back.

A format is one module with one public function, `find(files: Sequence[File]) -> Iterator[Candidate]`. It recognises
its plans by content, cheaply, and leaves the real work to `Candidate.read`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

from workgraph.errors import LimitError, ReadError
from workgraph.formats.syntax.document import parse_json, parse_yaml
from workgraph.lazy import cached_property
from workgraph.model import Finding, Location, Plan
from workgraph.rules.reading import IMPORT_NOTE

_JSON_START = re.compile(r'(?:\s*+//.*+)*+[\s\[]*+(?:\{(?:\s*+//.*+)*+\s*+["}]|\]\s*$)')
_FENCE = re.compile(r"\n(?:```|~~~)")
# In the name that `unpacking` gives to a sheet, such as "plan.xlsx/Sprint 1", what follows the workbook's own.
SHEET_SUFFIX = re.compile(r"(?<=\.xls[xm])/[^/]*$", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    name: str  # relative, with forward slashes
    text: str  # with "\n" for every line end, and no byte-order mark
    first_line: int = 1  # above 1 for a block that was cut from a Markdown file
    alone: bool = False  # the user pointed at this very file, so it gets the benefit of the doubt

    @cached_property
    def syntax(self) -> str:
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
            return (parse_json if self.syntax == "json" else parse_yaml)(self.text, self.name, self.first_line)
        except ReadError as error:
            return error

    @cached_property
    def fenced(self) -> bool:
        """A code fence at the margin, which no JSON or YAML file has."""
        return self.text.startswith(("```", "~~~")) or bool(_FENCE.search(self.text))

    @cached_property
    def has_front_matter(self) -> bool:
        return self.text.lstrip().startswith("---") and "\n---" in self.text.lstrip()


def uniform(text: str) -> str:
    """The user's text as a `File` holds it."""
    if not text.isascii():  # text copied from a web page is often indented with no-break spaces
        text = text.removeprefix("\ufeff").replace("\xa0", " ").encode(errors="replace").decode()
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


class Candidate(NamedTuple):
    """One plan that a format has recognised."""

    name: str  # its file, or its folder if it has several
    files: tuple[str, ...]  # the files that it claims, so that no later format reads them too
    read: Callable[[], Plan]  # sets `format`, and `source.files` to this plan's own text and nothing else
    part: str | None = None  # its tag, sheet or block, where a file can hold several plans
    doubtful: bool = False  # it has ids, but nothing else that marks a plan
    damage: ReadError | None = None  # what `read` will raise, where that is known already


def damaged(file: File, error: ReadError, doubtful: bool = False) -> Candidate:
    """Stands for a file that was meant as a plan and cannot be read, so that it hides no other."""
    if isinstance(error, LimitError):
        raise error

    def read() -> NoReturn:
        raise error

    return Candidate(file.name, (file.name,), read, doubtful=doubtful, damage=error)


def import_note(message: str, location: Location, *tasks: str) -> Finding:
    return IMPORT_NOTE.finding(message, tasks, location)
