"""The files of a task, from its own text: from a list such as "Files to modify", or from its sentences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from workgraph.formats.shared.common import Notes, unique
from workgraph.formats.shared.prose import created_files, guess_paths, listed_files
from workgraph.formats.syntax import markdown
from workgraph.model import Task
from workgraph.paths import is_clearly_file, looks_like_path
from workgraph.wording import quote

_TITLE = r"(?:(?:affected|modified|changed|new) files|files?(?: [a-z /&]{1,30})?)"
_HEADING = re.compile(rf"\W{{0,4}}{_TITLE}\W*$", re.IGNORECASE)
_LABEL = re.compile(rf"([ \t*-]*+{_TITLE}\**+:\**+)(.*)", re.IGNORECASE)
_CHANGED = re.compile(r"(?i)files?\W*$|affected|modif|chang|creat|\bnew\b|touch|edit|updat|delet|\badd|involved")
_BULLET = re.compile(r"( *+)(?:[-*+]|\d++\.) ")


def with_listed_files(task: Task, text: str, notes: Notes) -> Task:
    """A list of nothing but paths is the task's write set. From any other, the set is only guessed."""
    if "file" not in text.lower():
        return task
    lists = [(label, [entry for _, entry in run]) for label, run in groupby(_entries(text), itemgetter(0))]
    listed = [listed_files(entries, label) for label, entries in lists]
    written = unique(path for each in listed for path in each.written)
    if not all(looks_like_path(path) or is_clearly_file(path) for path in written):
        return with_named_files(task, [entry for _, entries in lists for entry in entries], notes)
    created = unique(path for each in listed for path in each.created)
    read = unique(path for each in listed for path in each.read)
    return replace(task, write_set=written or None, outputs=created or None, inputs=read or None)


def with_named_files(task: Task, sentences: Sequence[str], notes: Notes) -> Task:
    """The task with a write set that is guessed from the sentences."""
    sentences = [sentence for sentence in sentences if "." in sentence or "file" in sentence or "/" in sentence]
    written = unique(path for sentence in sentences for path in guess_paths(sentence))
    if not written:
        return task
    notes.add("Write sets are guessed from the files that a task's text names: {}.", task.location, quote(task.id))
    created = unique(path for sentence in sentences for path in created_files(sentence))
    return replace(task, write_set=written, write_set_guessed=True, outputs=created or None)


def _entries(text: str) -> Iterator[tuple[str, str]]:
    """Each line of each such list, with the list's heading or label."""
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
        elif (found := _LABEL.match(line.text)) and _CHANGED.search(found[1]):
            label, margin = found[1], len(bullet[1]) + 1 if bullet else 0
            if found[2].strip():
                yield label, found[2].strip().removesuffix(",")
        elif label and (goes_on or (bullet and len(bullet[1]) >= margin)):
            yield label, line.text.removesuffix(",")
        else:
            label = ""
            if heading:
                yield heading, line.text
        goes_on = line.text.endswith(",")
