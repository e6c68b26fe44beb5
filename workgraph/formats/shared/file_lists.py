"""The files of a task, from its own text: from a list such as "Files to modify", or from its sentences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from workgraph.formats.shared.common import Notes, unique
from workgraph.formats.shared.prose import all_listed, created_files, guess_paths, listed_files
from workgraph.formats.syntax import markdown
from workgraph.lazy import regex
from workgraph.model import Task
from workgraph.paths import is_clearly_file, looks_like_path, read_entry
from workgraph.wording import quote

_TITLE = r"(?:(?:affected|modified|changed|new) files|files?(?: [a-z /&]{1,30})?)"
_HEADING = regex(rf"\W{{0,4}}{_TITLE}\W*$", re.IGNORECASE)
_LABEL = regex(rf"([ \t*-]*+{_TITLE}\**+:\**+)(.*)", re.IGNORECASE)
_CHANGED = regex(r"(?i)files?\W*$|affected|modif|chang|creat|\bnew\b|touch|edit|updat|delet|\badd|involved")
_BULLET = regex(r"( *+)(?:[-*+]|\d++\.) ")


def with_listed_files(task: Task, text: str, notes: Notes) -> Task:
    """A list of nothing but paths is the task's write set. From any other, the set is only guessed."""
    runs = groupby(list_lines(text), itemgetter(0)) if "file" in text.lower() else ()
    if not (lists := [(label, [entry for _, entry, _ in run]) for label, run in runs]):
        return task
    written, created, read, _ = all_listed([listed_files(entries, label) for label, entries in lists])
    if not all(map(_is_one_path, written)):
        return with_named_files(task, [entry for _, entries in lists for entry in entries], notes)
    return replace(task, write_set=written or None, outputs=created or None, inputs=read or None)


def _is_one_path(entry: str) -> bool:
    return read_entry(entry) == ((entry,), True) and (looks_like_path(entry) or is_clearly_file(entry))


def with_named_files(task: Task, sentences: Sequence[str], notes: Notes) -> Task:
    """The task with a write set that is guessed from the sentences."""
    sentences = [sentence for sentence in sentences if "." in sentence or "file" in sentence or "/" in sentence]
    written = unique(path for sentence in sentences for path in guess_paths(sentence))
    if not written:
        return task
    notes.add("Write sets are guessed from the files that a task's text names: {}.", task.location, quote(task.id))
    created = unique(path for sentence in sentences for path in created_files(sentence))
    return replace(task, write_set=written, write_set_guessed=True, outputs=created or None)


def list_lines(text: str) -> Iterator[tuple[str, str, markdown.Line]]:
    """For each line of each list of files: the list's heading or label, the entry, and the line."""
    heading, level = "", 0
    label, margin = "", 0  # a label's list is the bullets from this column on
    goes_on = False
    for line in markdown.scan(text):
        if line.fence or not line.text.strip(" -"):
            continue
        bullet = _BULLET.match(line.text)
        if line.level:
            label = ""
            if _HEADING.match(line.title) and _CHANGED.search(line.title):
                heading, level = line.title, min(level or line.level, line.level)
            elif line.level <= level:
                heading, level = "", 0
        elif ":" in line.text and (found := _LABEL.match(line.text)) and _CHANGED.search(found[1]):
            label, margin = found[1], len(bullet[1]) + 1 if bullet else 0
            if found[2].strip():
                yield label, found[2].strip().removesuffix(","), line
        elif label and (goes_on or (bullet and len(bullet[1]) >= margin)):
            yield label, line.text.removesuffix(","), line
        else:
            label = ""
            if heading:
                yield heading, line.text, line
        goes_on = line.text.endswith(",")
