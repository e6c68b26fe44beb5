"""The YAML at the top of a Markdown file. Real files often break YAML's rules, so each key is read on its own."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from workgraph.errors import LimitError, ReadError
from workgraph.fields import plain_key
from workgraph.formats.reader import File
from workgraph.formats.shared.common import Notes, besides, by_folder, text_of, unique
from workgraph.formats.shared.values import NO_ENTRIES, split_list
from workgraph.formats.syntax.document import Record, make_record
from workgraph.formats.syntax.yaml_events import parse_yaml
from workgraph.lazy import regex
from workgraph.model import Location
from workgraph.wording import quote

_OPENING = regex(r"\s*+---[ \t]*\n")
_CLOSING = regex(r"---(?<=\n---)[ \t]*$", re.MULTILINE)
_KEY = regex(r"^([A-Za-z_][\w-]*+)[ \t]*+:(.*(?:\n(?:[ \t#\]-].*|(?=\n)))*+)", re.MULTILINE)
# Most values are so simple that they need no YAML parser, which is slow to start.
_PLAIN = regex(r"\w(?:[\w ./-]|:(?=\S))*+")
_QUOTED = regex(r"""'[^'\n]*+'|"[^"\\\n]*+\"""")
_SIMPLE = regex(rf"\w[\w./-]*+|{_QUOTED.pattern}")
_SIMPLE_LIST = regex(rf"\[(?:(?:{_SIMPLE.pattern})(?:, *+)?)++\]|(?:\s*+- (?:{_SIMPLE.pattern})$)++", re.MULTILINE)
_DEPENDENCY_KEYS = ("depends_on", "dependencies", "blocked_by")
_NO_VALUE_AFTER = regex(r"(?<![\s])(?:[ \t]*+\n(?:#.*+)?)++\Z")  # empty lines and comments
_COMMENT = regex(r"(?:^|[ \t])#.*", re.MULTILINE)
_plain = lru_cache(maxsize=1024)(plain_key)  # the same few keys come in every file


@dataclass(slots=True)
class _Entry:
    key: str  # as it is spelt
    raw: str  # all that follows the colon
    line: int
    span: tuple[int, int]


class FrontMatter:
    """Keys match whatever their case, dashes and underscores. A file with no front matter has no keys."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.body = text = file.text
        self._entries: dict[str, _Entry] = {}
        self._repeats: dict[str, int] = {}
        self.end: int | None = None  # where the closing dashes start
        if opening := _OPENING.match(text):
            closing = _CLOSING.search(text, opening.end())
            self.body = text[closing.end() if closing else 0 :]
            self.end = closing.start() if closing else None
            line, counted = file.first_line, 0
            for found in _KEY.finditer(text, opening.end(), closing.start() if closing else len(text)):
                (key, raw), span = found.groups(), found.span()
                line, counted = line + text.count("\n", counted, span[0]), span[0]
                if (name := _plain(key)) not in self._entries:
                    self._entries[name] = _Entry(key, raw, line, span)
                elif self._entries[name].raw.strip() != raw.strip():
                    self._repeats[name] = line
        first = next(iter(self._entries.values()), None)
        self.location = Location(file.name, first.line if first else file.first_line)

    def has(self, *keys: str) -> bool:
        """Whether it has any of the keys."""
        return not self._entries.keys().isdisjoint(map(_plain, keys))

    def lines(self, **keys: str) -> dict[str, int]:
        """The line of each key that is there, under its field's name: `lines(dependsOn="depends_on")`."""
        return {field: entry.line for field, key in keys.items() if (entry := self._entries.get(_plain(key)))}

    def raw(self, key: str) -> str:
        return entry.raw if (entry := self._entries.get(_plain(key))) else ""

    def span(self, key: str) -> tuple[str, int, int]:
        """The key as it is spelt, and where it lies with its value. One that is missing would lie at the end."""
        if not (entry := self._entries.get(_plain(key))):
            return key, self.end or 0, self.end or 0
        start, end = entry.span
        return entry.key, start, start + len(_NO_VALUE_AFTER.sub("", self.file.text[start:end]))

    def is_valid(self, key: str) -> bool:
        """Whether the key is there, and as YAML allows."""
        return self.has(key) and self._parsed(key) != {}

    def text(self, key: str) -> str | None:
        value = self._parsed(key)
        return None if value is None else text_of(unquoted(self.raw(key)) if isinstance(value, (list, dict)) else value)

    def entries(self, key: str) -> tuple[str, ...] | None:
        """A list, however it was typed, or None if the key has no value."""
        value = self._parsed(key)
        if value is None:
            return None
        if isinstance(value, str):
            value = split_list(value)
        elif not isinstance(value, list) or not all(entry is None or isinstance(entry, str) for entry in value):
            value = _as_typed(self.raw(key))
        return unique([text for text in map(text_of, value) if text and text.casefold() not in NO_ENTRIES])

    def dependencies(self, proper: str, notes: Notes, id: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Those under the tool's `proper` key, and the others that stand under another tool's."""
        if line := self._repeats.get(_plain(proper)):
            notes.given_twice(proper, Location(self.file.name, line))
        written = self.entries(proper) or ()
        others = [entry for key in _DEPENDENCY_KEYS if key != proper for entry in self.entries(key) or ()]
        if misnamed := besides(others, *written) if others else ():
            wording = f"The tool ignores dependencies that are not under {proper}. Move those of {{}} there."
            notes.not_read(wording, self.location, quote(id), id)
        return written, misnamed

    def record(self, *read: str) -> Record:
        """The values of all keys but those that were `read` and those of dependencies. Any key may be `repeated`."""
        skipped = _plain_keys(*read, *_DEPENDENCY_KEYS)
        others = [entry for name, entry in self._entries.items() if name not in skipped]
        pairs = [(entry.key, self._value(entry.key)) for entry in others]
        record = make_record(pairs, [entry.line for entry in others], self.location.line or 1)
        record.repeated = tuple((self._entries[name].key, line) for name, line in self._repeats.items())
        return record

    def strictly(self, key: str) -> Record:
        """The key alone, for a value too deep to be guessed at. Raises ReadError if it is not valid YAML."""
        if line := self._repeats.get(_plain(key)):
            raise ReadError(f"{quote(key)} is given twice. Keep one.", self.file.name, line)
        record: Record = parse_yaml(f"{key}: {self.raw(key)}\n", self.file.name, self.lines(key=key).get("key", 1))
        return record

    def _value(self, key: str) -> Any:
        if (value := self._parsed(key)) != {}:
            return value
        raw = self.raw(key).strip()
        return _as_typed(raw) if raw.startswith(("[", "- ")) else unquoted(raw)

    def _parsed(self, key: str) -> Any:
        """The key's value. One that is not valid YAML is an empty mapping: neither text nor a list."""
        entry = self._entries.get(_plain(key))
        if not entry or (written := entry.raw.strip()) in ("", "null"):
            return None
        if written == "[]":
            return []
        if _PLAIN.fullmatch(written):
            return written
        if simple := _QUOTED.fullmatch(written):
            return simple[0][1:-1]
        if "null" not in written and _SIMPLE_LIST.fullmatch(written):
            return list(map(unquoted, _SIMPLE.findall(written)))
        try:
            return parse_yaml(f"key: {entry.raw}\n", self.file.name, entry.line)["key"]
        except LimitError:
            raise
        except ReadError:
            return {}


@cache
def _plain_keys(*keys: str) -> frozenset[str]:
    return frozenset(map(_plain, keys))


def fronts_by_folder(files: Sequence[File], may_be_task: Callable[[File], object]) -> dict[str, list[FrontMatter]]:
    """All the files of each folder in which one passes the test, which must be cheap."""
    folders = {file.name.rpartition("/")[0] for file in files if may_be_task(file)}
    near = (file for file in files if file.name.rpartition("/")[0] in folders)
    return {folder: list(map(FrontMatter, members)) for folder, members in by_folder(near).items()}


def unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`" else text


def _as_typed(raw: str) -> list[str]:
    """The entries of a list that YAML refuses, such as `[app/[id]/page.tsx, *.css]`."""
    text = _COMMENT.sub("", raw).strip()
    if text.startswith("["):
        text = text[1:].removesuffix("]")
    return [unquoted(entry.removeprefix("- ")) for entry in split_list(text)]
