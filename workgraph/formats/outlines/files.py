"""The files of a task in an outline: declared by its labelled lists, or else guessed from its sentences."""

import re
from collections.abc import Sequence
from itertools import filterfalse
from typing import NamedTuple

from workgraph.formats.outlines.labels import Field, Kind
from workgraph.formats.outlines.outline import Item
from workgraph.formats.shared.common import besides, unique
from workgraph.formats.shared.prose import Listed, all_listed, created_files, guess_paths, listed_files, without_bullet
from workgraph.formats.shared.values import SAYS_NONE
from workgraph.lazy import regex
from workgraph.paths import covering, looks_like_path, read_entry
from workgraph.paths.entry import is_plain_file
from workgraph.wording import shorten

_ONLY_LOOKS = regex(
    r"(?i)[\W_]*+(?:use|reuse|see|read|follow|import|ref(?:erence)?|call|run|verify|ensure|check|confirm|assert|mirror"
    r"|do not|don't|note|source|spec|design|depends|requirements|validates|git)\b"
)
_PLACE = regex(r"(?i)[\W_]*+(?:scope|changes|location|tests?|also \w+)[*_]*+:[*_]*+ ++(.*)")
_GIT_ADD = regex(r"\bgit add ([^&;|#`]*+)")


class Files(NamedTuple):
    written: tuple[str, ...] | None
    guessed: bool
    inputs: tuple[str, ...] | None
    outputs: tuple[str, ...] | None


def files_of(item: Item, title: str, sentences: Sequence[str], reads_edits: bool) -> Files:
    fields = item.labelled("files", "verb")
    lists = [listed_files(entries, field.label) for field in fields if (entries := _entries(field))]
    inputs, outputs = _artifacts(item, "inputs"), _artifacts(item, "outputs")
    written: tuple[str, ...] | None
    created: Sequence[str]
    if lists:
        listed = all_listed(lists)
        guessed = _unlisted(_guessed([re.sub(r"\b(?:for|of) \S++", "", title)]), listed) if "." in title else ()
        written = unique([*listed.written, *_unlisted(_declared_elsewhere(item), listed), *guessed])
        inputs += listed.read + listed.edited if reads_edits else listed.read
        created = listed.created or _tests(item)
    else:
        on_work = [sentences[0], *filterfalse(_ONLY_LOOKS.match, sentences[1:])]
        guessed = _guessed(on_work)
        written = guessed or None
        created = [path for each in on_work for path in created_files(each) if path in guessed] if guessed else []
    knows_inputs = inputs or any(field.label == "consumes" for field in item.labelled("inputs"))
    return Files(written, bool(guessed), unique(inputs) if knows_inputs else None, unique([*created, *outputs]) or None)


def _entries(field: Field) -> list[str]:
    """A code block counts if it holds nothing but paths."""
    code = [line.text.strip() for line in field.values if line.fence]
    return field.prose + (code if all(map(looks_like_path, code)) else [])


def _declared_elsewhere(item: Item) -> list[str]:
    """The files under a label such as "Location:", and those that the task's own `git add` commits."""
    listed = {line.number for field in item.labelled("files") for line in field.values}
    paths: list[str] = []
    for line in item.body:
        if line.number in listed:
            continue
        if "git add " in line.text:
            paths += " ".join(_GIT_ADD.findall(line.text)).split()
        elif not line.fence and ":" in line.text and (found := _PLACE.match(line.text)) and looks_like_path(found[1]):
            paths += read_entry(found[1]).paths
    return list(filter(is_plain_file, paths))


def _tests(item: Item) -> list[str]:
    """A task that creates nothing else leaves the files listed as "Test:"."""
    entries = [without_bullet(line) for field in item.labelled("files") for line in field.prose if "Test:" in line]
    tests = [text for text in entries if text.startswith("Test:") and looks_like_path(text)]
    return [path for text in tests for path in read_entry(text).paths]


def _guessed(sentences: Sequence[str]) -> tuple[str, ...]:
    paths = unique([path for sentence in sentences for path in guess_paths(_without_commands(sentence))])
    # `a.py` beside `src/a.py` is the same file.
    return besides(paths, *(path.rpartition("/")[2] for path in paths if "/" in path)) if len(paths) > 1 else paths


def _without_commands(sentence: str) -> str:
    """A command names the files that it runs or reads."""
    if "`" not in sentence:
        return sentence
    parts = sentence.split("`")
    parts[1::2] = ["" if " " in code else code for code in parts[1::2]]
    return "`".join(parts)


def _unlisted(named: Sequence[str], listed: Listed) -> tuple[str, ...]:
    """Those of the files that no list of the task names."""
    entries = listed.written + listed.read
    others = [path for path in named if not any(path in entry for entry in entries)]
    return tuple(filterfalse(covering(entries), others)) if others else ()


def _artifacts(item: Item, kind: Kind) -> list[str]:
    """Inputs or outputs: paths where an entry is nothing else, and otherwise its words."""
    artifacts: list[str] = []
    for field in item.labelled(kind):
        # A plain "Input:" is more often part of an example.
        if field.stressed or field.label in ("consumes", "produces"):
            for text in map(without_bullet, field.prose):
                if looks_like_path(text) and not re.search(r"(?:^|[ `])/", text):  # `/admin` is a route
                    artifacts += read_entry(text).paths
                elif looks_like_path(text) or not SAYS_NONE.match(text):
                    artifacts.append(shorten(text, 200))
    return artifacts
