"""A Superpowers plan: `### Task 1: Name`, each with its `**Files:**` and its steps, run one task at a time."""

import re
from collections.abc import Iterator, Sequence

from workgraph.formats.outlines.outline import Outline
from workgraph.formats.outlines.parsing import parse
from workgraph.formats.outlines.reading import Dialect
from workgraph.formats.outlines.shapes import headings
from workgraph.formats.reader import Candidate, File, Sureness
from workgraph.lazy import regex

_NAMES_ITSELF = regex(r"superpowers:(?:executing-plans|subagent-driven)")
_FILES = regex(r"^\*\*Files:\*\*\s++- (?:Create|Modify|Test): ", re.MULTILINE)
_EXPECTED = regex(r"^\s*+Expected:|\*\*Step 1", re.MULTILINE)


def _outline(file: File) -> Outline | None:
    is_marked = "superpowers/plans/" in file.path or _NAMES_ITSELF.search(file.text)
    if file.told or is_marked:
        return parse(file, headings("Task"))
    # Any model may list files so. Where it also gives dependencies, it does not mean one task at a time.
    if _FILES.search(file.text) and _EXPECTED.search(file.text):
        outline = parse(file, headings("Task"), Sureness.DATA)
        return None if any(item.labelled("waits") for item in outline.items) else outline
    return None


SUPERPOWERS = Dialect("superpowers", _outline, reads_what_it_edits=True, waits_label="**Depends on:** {}")


def find(files: Sequence[File]) -> Iterator[Candidate]:
    """The newest first, since their names start with a date."""
    return reversed(list(SUPERPOWERS.find(files)))
