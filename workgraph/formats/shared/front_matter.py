"""The YAML at the top of a Markdown file. Real files often break YAML's rules, so each key is read on its own."""

import re
from collections.abc import Callable, Sequence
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
_CLOSING = regex(r"^---[ \t]*$", re.MULTILINE)
_KEY = regex(r"^([A-Za-z_][\w-]*+)[ \t]*+:(.*(?:\n(?:[ \t#\]-].*|(?=\n)))*+)", re.MULTILINE)
# Most values are so simple that they need no YAML parser, which is slow to start.
_PLAIN = regex(r"\w(?:[\w ./-]|:(?=\S))*+")
_QUOTED = regex(r"""'[^'\n]*+'|"[^"\\\n]*+\"""")
_SIMPLE = rf"\w[\w./-]*+|{_QUOTED.pattern}"
_SIMPLE_LIST = regex(rf"\[(?:(?:{_SIMPLE})(?:, *+)?)++\]|(?:\s*+- (?:{_SIMPLE})$)++", re.MULTILINE)
_DEPENDENCY_KEYS = ("depends_on", "dependencies", "blocked_by")
_NO_VALUE_AFTER = regex(r"(?<![\s])(?:[ \t]*+\n(?:#.*+)?)++\Z")  # empty lines and comments
_COMMENT = regex(r"(?:^|[ \t])#.*", re.MULTILINE)
_plain = lru_cache(maxsize=1024)(plain_key)  # the same few keys come in every file


class FrontMatter:
    """Keys match whatever their case, dashes and underscores. A file with no front matter has no keys."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.body = file.text
        self._values: dict[str, tuple[str, int]] = {}
        self._repeats: dict[str, int] = {}
        self._keys: dict[str, str] = {}  # as they are spelt
        self._spans: dict[str, tuple[int, int]] = {}
        self.end: int | None = None  # where the closing dashes start
        if opening := _OPENING.match(file.text):
            closing = _CLOSING.search(file.text, opening.end())
            self.body = file.text[closing.end() if closing else 0 :]
            self.end = closing.start() if closing else None
            line, counted = file.first_line, 0
            for key in _KEY.finditer(file.text, opening.end(), closing.start() if closing else len(file.text)):
                line, counted = line + file.text.count("\n", counted, key.start()), key.start()
                if self._values.setdefault(name := _plain(key[1]), (key[2], line))[0].strip() != key[2].strip():
                    self._repeats[name] = line
                self._keys.setdefault(name, key[1])
                self._spans.setdefault(name, key.span())

    @property
    def location(self) -> Location:
        return Location(self.file.name, min((line for _, line in self._values.values()), default=self.file.first_line))

    def has(self, *keys: str) -> bool:
        """Whether it has any of the keys."""
        return not self._values.keys().isdisjoint(map(_plain, keys))

    def lines(self, **keys: str) -> dict[str, int]:
        """The line of each key that is there, under its field's name: `lines(dependsOn="depends_on")`."""
        return {field: self._values[_plain(key)][1] for field, key in keys.items() if self.has(key)}

    def raw(self, key: str) -> str:
        return self._values.get(_plain(key), ("", 0))[0]

    def span(self, key: str) -> tuple[str, int, int]:
        """The key as it is spelt, and where it lies with its value. One that is missing would lie at the end."""
        name = _plain(key)
        if name not in self._spans:
            return key, self.end or 0, self.end or 0
        start, end = self._spans[name]
        return self._keys[name], start, start + len(_NO_VALUE_AFTER.sub("", self.file.text[start:end]))

    def is_valid(self, key: str) -> bool:
        """Whether the key is there, and as YAML allows."""
        return self.has(key) and self._parsed(key) != {}

    def text(self, key: str) -> str | None:
        value = self._parsed(key)
        return text_of(value if isinstance(value, str | bool | None) else unquoted(self.raw(key)))

    def entries(self, key: str) -> tuple[str, ...] | None:
        """A list, however it was typed, or None if the key has no value."""
        value = self._parsed(key)
        if value is None:
            return None
        if isinstance(value, str):
            value = split_list(value)
        elif not isinstance(value, list) or not all(isinstance(entry, str | None) for entry in value):
            value = _as_typed(self.raw(key))
        return unique(text for text in map(text_of, value) if text and text.casefold() not in NO_ENTRIES)

    def dependencies(self, proper: str, notes: Notes, id: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Those under the tool's `proper` key, and the others that stand under another tool's."""
        if line := self._repeats.get(_plain(proper)):
            notes.given_twice(proper, Location(self.file.name, line))
        written = self.entries(proper) or ()
        misnamed = besides(
            (entry for key in _DEPENDENCY_KEYS if key != proper for entry in self.entries(key) or ()), *written
        )
        if misnamed:
            wording = f"The tool ignores dependencies that are not under {proper}. Move those of {{}} there."
            notes.not_read(wording, self.location, quote(id), id)
        return written, misnamed

    def record(self, *read: str) -> Record:
        """The values of all keys but those that were `read` and those of dependencies."""
        skipped = _plain_keys(*read, *_DEPENDENCY_KEYS)
        names = [name for name in self._keys if name not in skipped]
        pairs = [(self._keys[name], self._value(name)) for name in names]
        return make_record(pairs, [self._values[name][1] for name in names], self.location.line or 1)

    def strictly(self, key: str) -> Record:
        """The key alone, for a value too deep to be guessed at. Raises ReadError if it is not valid YAML."""
        if line := self._repeats.get(_plain(key)):
            raise ReadError(f"{quote(key)} is given twice. Keep one.", self.file.name, line)
        raw, line = self._values.get(_plain(key), ("", 1))
        record: Record = parse_yaml(f"{key}: {raw}\n", self.file.name, line)
        return record

    def _value(self, key: str) -> Any:
        value, raw = self._parsed(key), self.raw(key).strip()
        if value != {}:
            return value
        return _as_typed(raw) if raw.startswith(("[", "- ")) else unquoted(raw)

    def _parsed(self, key: str) -> Any:
        """The key's value. One that is not valid YAML is an empty mapping: neither text nor a list."""
        raw = self.raw(key)
        written = raw.strip()
        if written in ("", "null"):
            return None
        if written == "[]":
            return []
        if _PLAIN.fullmatch(written):
            return written
        if simple := _QUOTED.fullmatch(written):
            return simple[0][1:-1]
        if "null" not in written and _SIMPLE_LIST.fullmatch(written):
            return [unquoted(entry) for entry in re.findall(_SIMPLE, written)]
        try:
            return parse_yaml(f"key: {raw}\n", self.file.name, self._values[_plain(key)][1])["key"]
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
