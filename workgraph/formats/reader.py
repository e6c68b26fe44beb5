"""What every format's module is given, and what it gives back.

A format is one module with one public function, `find(files: Sequence[File]) -> Iterator[Candidate]`. It recognises
its plans by content, cheaply, and leaves the real work to `Candidate.read`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from workgraph.formats.document import parse_json, parse_yaml
from workgraph.model import Finding, Location, Plan

_JSON_START = re.compile(r'\s*(?:\[\s*)*(?:\{\s*["}]|\]\s*$)')


@dataclass(frozen=True)
class File:
    name: str  # relative, with forward slashes
    text: str
    first_line: int = 1  # above 1 for a block that was cut from a Markdown file

    @cached_property
    def syntax(self) -> str:
        return "json" if _JSON_START.match(self.text) else "yaml"

    @cached_property
    def document(self) -> Any:
        """The text parsed as JSON or YAML, once for all formats. Raises ReadError."""
        return (parse_json if self.syntax == "json" else parse_yaml)(self.text, self.name, self.first_line)


class Candidate(NamedTuple):
    """One plan that a format has recognised."""

    name: str  # its file, or its folder if it has several
    files: tuple[str, ...]  # the files that it claims, so that no later format reads them too
    read: Callable[[], Plan]  # sets `format`, and `source.files` to this plan's own text and nothing else
    part: str | None = None  # its tag, sheet or block, where a file can hold several plans


def import_note(message: str, location: Location, *tasks: str) -> Finding:
    return Finding("import-note", "info", message, tasks, location)
