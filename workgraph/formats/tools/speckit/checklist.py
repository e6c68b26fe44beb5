"""A Spec Kit task list that has no ids. Its checkboxes are numbered, and then it is read like any other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from workgraph import limits
from workgraph.formats.reader import Candidate, File, import_note
from workgraph.formats.shared.prose import HEADING, first_heading, lines_with_fences
from workgraph.formats.tools.speckit.outline import is_commentary, read_outline
from workgraph.formats.tools.speckit.reading import read_tasks
from workgraph.model import Plan, Source

_CHECKBOX = re.compile(r"(?:[-*+]|\d++[.)]) \[[ xX]\] ")


def find(files: Sequence[File]) -> Iterator[Candidate]:
    for file in files:
        # Any README or pull request has checkboxes, so it must also say that they are tasks.
        titled = re.search(r"(?i)\btasks\b|\btask (?:list|breakdown)", first_heading(file.text) or "")
        named = file.name.casefold().endswith("tasks.md")
        marked = "] [P] " in file.text
        if sum(map(bool, (titled, named, marked, file.alone))) > 1 and (text := _numbered(file)):
            yield Candidate(file.name, (file.name,), partial(_read, file, text), doubtful=True)


def _numbered(file: File) -> str | None:
    """The text with an id on each outermost checkbox, unless there is none or the list has ids of its own."""
    lines, number, aside = file.text.split("\n"), 0, 0  # `aside` is the level of a heading such as "Notes"
    for position, line, fence in lines_with_fences(file.text, 0):
        if not fence and (heading := HEADING.match(line)) and not 0 < aside < len(heading[1]):
            aside = len(heading[1]) if len(heading[1]) > 1 and is_commentary(heading[2]) else 0
        elif not (fence or aside) and (box := _CHECKBOX.match(line)):
            limits.WORKERS.enforce(number := number + 1, file.name)
            lines[position] = f"{box[0]}T{number:03} {line[box.end() :]}"
    has_ids = number and any(item.is_marked for item in read_outline(file).items)
    return "\n".join(lines) if number and not has_ids else None


def _read(file: File, numbered: str) -> Plan:
    plan = read_tasks(file, read_outline(replace(file, text=numbered)))
    message = "The tasks have no ids such as T001, so they were numbered. Dependencies in their text are not read."
    note = import_note(message, plan.location)
    return replace(plan, findings=(note, *plan.findings), source=Source({file.name: file.text}))
