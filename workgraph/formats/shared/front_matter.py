"""The YAML at the top of a Markdown file. Real files often break YAML's rules, so each key is read on its own."""

import re
from typing import Any

from workgraph.errors import LimitError, ReadError
from workgraph.fields import plain_key
from workgraph.formats.reader import File
from workgraph.formats.shared.common import Notes, base_name, text_of, unique
from workgraph.formats.shared.values import NO_ENTRIES, split_list
from workgraph.formats.syntax.yaml_events import parse_yaml
from workgraph.model import Location
from workgraph.wording import quote

_OPENING = re.compile(r"\s*+---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)
_KEY = re.compile(r"^([A-Za-z_][\w-]*+)[ \t]*+:(.*(?:\n(?:[ \t#\]-].*|(?=\n)))*+)", re.MULTILINE)
_PLAIN = re.compile(r"\w[\w ./-]*")
_COMMENT = re.compile(r"(?:^|[ \t])#.*", re.MULTILINE)


class FrontMatter:
    """Keys match whatever their case, dashes and underscores. A file with no front matter has no keys."""

    def __init__(self, file: File) -> None:
        self.file = file
        self.body = file.text
        self._values: dict[str, tuple[str, int]] = {}
        self._repeats: dict[str, int] = {}
        if opening := _OPENING.match(file.text):
            closing = _CLOSING.search(file.text, opening.end())
            self.body = file.text[closing.end() if closing else 0 :]
            line, counted = file.first_line, 0
            for key in _KEY.finditer(file.text, opening.end(), closing.start() if closing else len(file.text)):
                line, counted = line + file.text.count("\n", counted, key.start()), key.start()
                if self._values.setdefault(name := plain_key(key[1]), (key[2], line))[0].strip() != key[2].strip():
                    self._repeats[name] = line

    @property
    def location(self) -> Location:
        return Location(self.file.name, min((line for _, line in self._values.values()), default=self.file.first_line))

    def has(self, *keys: str) -> bool:
        """Whether it has any of the keys."""
        return any(plain_key(key) in self._values for key in keys)

    def lines(self, **keys: str) -> dict[str, int]:
        """The line of each key that is there, under its field's name: `lines(dependsOn="depends_on")`."""
        return {field: self._values[plain_key(key)][1] for field, key in keys.items() if self.has(key)}

    def raw(self, key: str) -> str:
        return self._values.get(plain_key(key), ("", 0))[0]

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

    def dependencies(self, proper: str, notes: Notes) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Those under the tool's `proper` key, and, if it has none, those under another tool's."""
        if line := self._repeats.get(plain_key(proper)):
            notes.given_twice(proper, Location(self.file.name, line))
        if written := self.entries(proper):
            return written, ()
        keys = ("depends_on", "dependencies", "blocked_by")
        entries = unique(entry for key in keys for entry in self.entries(key) or ())
        if entries:
            wording = f"Dependencies under a key other than {proper} count here, but the tool ignores them: {{}}."
            notes.add(wording, self.location, quote(base_name(self.file)))
        return (), entries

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
        try:
            return parse_yaml(f"key: {raw}\n", self.file.name, self._values[plain_key(key)][1])["key"]
        except LimitError:
            raise
        except ReadError:
            return {}


def unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`" else text


def _as_typed(raw: str) -> list[str]:
    """The entries of a list that YAML refuses, such as `[app/[id]/page.tsx, *.css]`."""
    text = _COMMENT.sub("", raw).strip()
    if text.startswith("["):
        text = text[1:].removesuffix("]")
    return [unquoted(entry.removeprefix("- ")) for entry in split_list(text)]
