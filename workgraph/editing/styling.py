"""New values as text, in the style of a value that is there already."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from workgraph.editing.spans import Node
from workgraph.formats.native.writing import inline_value, quoted, yaml_scalar
from workgraph.formats.syntax.document import Bare
from workgraph.lazy import regex

_JSON_NUMBER = regex(r"(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_YAML_NUMBER = regex(r"[0-9][0-9.]*")
_WORD = regex(r"[\w.+-]*\w")
_OPENING = regex(r"[^\[{]*.(\s*)")


class Style:
    """The text of a plan, and how it is laid out."""

    def __init__(self, original: str, is_json: bool) -> None:
        self.is_json = is_json
        # What the reader sees, with every character in its place.
        self.text = re.sub("\r(?!\n)", "\n", original.encode(errors="replace").decode().replace("\xa0", " "))
        self.colon = ":" if is_json and re.match(r"[^:]*:[^\s]", self.text) else ": "

    def skip_back(self, position: int, characters: str = " \t") -> int:
        while position and self.text[position - 1] in characters:
            position -= 1
        return position

    def starts_line(self, position: int) -> bool:
        start = self.skip_back(position)
        return not start or self.text[start - 1] == "\n"

    def column(self, position: int) -> int:
        return position - self.text.rfind("\n", 0, position) - 1

    def next_line(self, position: int) -> int:
        return self.text.index("\n", position) + 1

    def scalar(self, text: str, like: Node | None) -> str:
        while like and like.kind != "scalar":
            like = like.items[-1] if like.items else None
        number = _JSON_NUMBER if self.is_json else _YAML_NUMBER
        if like and not like.style and number.fullmatch(like.value) and number.fullmatch(text):
            return text
        if self.is_json or (like and like.style == '"'):
            return quoted(text)
        if like and like.style == "'" and text.isprintable():
            return "'" + text.replace("'", "''") + "'"
        return str(text) if isinstance(text, Bare) and _WORD.fullmatch(text) else yaml_scalar(text)

    def value(self, value: Any, like: Node | None = None) -> str:
        """Safe in a block and inside brackets alike."""

        def one_line(inner: Any) -> str:
            return inline_value(inner, lambda text: self.scalar(text, like))

        if isinstance(value, Mapping):
            key_like = like.items[0] if like and like.kind == "map" and like.items else None
            pairs = [self.scalar(str(key), key_like) + self.colon + one_line(inner) for key, inner in value.items()]
            return self.bracketed("map", pairs, like)
        if isinstance(value, list | tuple):
            return self.bracketed("list", list(map(one_line, value)), like)
        return one_line(value)

    def pair(self, key: str, value: Any, key_like: Node | None = None) -> str:
        return self.scalar(key, key_like) + self.colon + self.value(value)

    def bracketed(self, kind: str, items: Sequence[str], like: Node | None) -> str:
        opening, closing = "{}" if kind == "map" else "[]"
        is_alike = like and like.kind == kind and like.style and like.items and self.text[like.end - 1] == closing
        if not (items and like and is_alike):
            return opening + ("," + self.colon[1:]).join(items) + closing
        padding = _OPENING.match(self.text, like.start)
        before = padding[1] if padding else ""
        after = self.text[self.skip_back(like.end - 1, " \t\r\n") : like.end - 1]
        before, after = (re.sub(r"\s*\n", "\n", space) for space in (before, after))
        return opening + before + ("," + self.gap(like)).join(items) + after + closing

    def gap(self, node: Node) -> str:
        """What follows a comma in a list or a map in brackets."""
        step = 2 if node.kind == "map" else 1
        last = node.items[-step].start
        space = self.text[self.skip_back(last) : last]
        if self.starts_line(last):
            return "\n" + space
        return space if len(node.items) > step else self.colon[1:]
