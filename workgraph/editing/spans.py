"""JSON or YAML text → a tree that knows where each value starts and ends."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import yaml

from workgraph.formats.syntax.document import Bare
from workgraph.formats.syntax.yaml_events import BARE_WORDS, inherit
from workgraph.lazy import regex

_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_FLAT_MAP = rf'\{{(?:[^"{{}}]++|{_STRING})*+\}}'
_SHALLOW_MAP = rf'\{{[^"{{}}]*+(?:(?:{_STRING}|{_FLAT_MAP})[^"{{}}]*+)*+\}}'  # as a task is, with its usage inside
_JSON_TOKEN = re.compile(rf'{_STRING}|{_SHALLOW_MAP}|[\[\]{{}}]|[^\s,:\[\]{{}}"]++')

LONG_YAML = 100_000  # characters, from which the entries of a list are parsed only when they are needed
# A dash, the mapping after it with all its lines, and the next dash of that list if there is one.
_BLOCK_ENTRY = regex(r"(?m)^(( *+)- ++)(\w++:.*+(?:\n(?:\2 .*+|[ \r]*+$))*+)(?=(\n\2- ))?")
_MAY_SHARE = regex(r"&[\w-]|<<")  # an anchor or a merge
_MAY_END_UNCLEARLY = regex(r"#.*+\Z|[\x85\u2028\u2029]")  # in a comment, or with a line end that only YAML knows


@dataclass(slots=True, eq=False)
class Node:
    kind: Literal["scalar", "list", "map", "alias"]
    start: int  # at its anchor or tag, if it has one
    end: int  # after its last character that is no space and no comment
    style: str = ""  # a scalar's quote or block sign; "flow" for a list or a map in brackets
    value: str = ""  # of a scalar
    items: Sequence["Node"] = ()  # a map's keys and values take turns; an alias holds what it stands for
    inherited: Mapping[str, "Node"] = field(default_factory=dict)  # by a map, through `<<`

    @property
    def resolved(self) -> "Node":
        return self.items[0] if self.kind == "alias" else self

    @property
    def text(self) -> str:
        """Of a scalar, or of an alias of one."""
        return self.resolved.value

    @property
    def is_null(self) -> bool:
        return self.kind == "scalar" and not self.style and BARE_WORDS.get(self.value, "") is None

    @property
    def is_block(self) -> bool:
        return self.kind in ("list", "map") and not self.style

    def pairs(self) -> list[tuple["Node", "Node"]]:
        return list(zip(self.items[::2], self.items[1::2], strict=True)) if self.kind == "map" else []

    def fields(self) -> dict[str, "Node"]:
        """A map's values by key, inherited ones included. Of a repeated key, the first."""
        found: dict[str, Node] = {}
        for key, value in self.resolved.pairs():
            found.setdefault(key.text, value)
        return inherit(found, [self.resolved.inherited])

    def data(self) -> Any:
        """As plain data, with aliases written out."""
        top: dict[Any, Any] = {}
        pending: list[tuple[Any, Any, Node]] = [(top, 0, self)]
        while pending:
            holder, place, node = pending.pop()
            node = node.resolved
            if node.kind == "scalar":
                holder[place] = node.value if node.style else BARE_WORDS.get(node.value, Bare(node.value))
            else:
                inner: dict[Any, Node] = node.fields() if node.kind == "map" else dict(enumerate(node.items))
                holder[place] = dict.fromkeys(inner) if node.kind == "map" else [None] * len(inner)
                pending += ((holder[place], key, value) for key, value in inner.items())
        return top[0]


class Tree(NamedTuple):
    root: Node
    aliases: Sequence[Node] = ()


class _LazyMap(Node):
    """A map whose inside is parsed when it is first needed. An edit touches few of a large plan's tasks."""

    def __init__(self, text: str, start: int, end: int, style: str) -> None:
        super().__init__("map", start, end, style)
        self._text = text
        del self.items

    def __getattr__(self, name: str) -> Sequence[Node]:
        if name != "items":
            raise AttributeError(name)
        if self.style:
            self.items = _json_nodes(self._text, self.start + 1, self.end - 1)
        else:
            line = self._text.rfind("\n", 0, self.start) + 1
            next_dash = self._text.index("-", self.end)  # a block scalar keeps the line ends before it
            alone = " " * (self.start - line) + self._text[self.start : next_dash].rstrip(" ")
            self.items = _yaml_tree(alone, offset=line).root.items
        return self.items


def json_tree(text: str) -> Tree:
    """The text must be valid."""
    return Tree(_json_nodes(text, 0, len(text))[0])


def _json_nodes(text: str, first: int, last: int) -> list[Node]:
    items: list[Node] = []
    enclosing = []
    for token in _JSON_TOKEN.finditer(text, first, last):
        written, (start, end) = token[0], token.span()
        if written[0] == '"':
            value = json.loads(written, strict=False) if "\\" in written else written[1:-1]
            items.append(Node("scalar", start, end, '"', value))
        elif written in "[{":
            enclosing.append(items)
            items = []
            enclosing[-1].append(Node("list" if written == "[" else "map", start, end, "flow", "", items))
        elif written[0] == "{":
            items.append(_LazyMap(text, start, end, "flow"))
        elif written in "]}":
            items = enclosing.pop()
            items[-1].end = end
        else:
            items.append(Node("scalar", start, end, "", written))
    return items


def yaml_tree(text: str) -> Tree:
    """The text must be valid, and have no byte-order mark: libyaml's marks count every character but that."""
    if len(text) < LONG_YAML or _MAY_SHARE.search(text):
        return _yaml_tree(text)
    put_off: dict[int, Node] = {}

    def blank(entry: re.Match[str]) -> str:
        """The parser gets a null of the same length in its place."""
        inside = entry[3].rstrip()
        if not entry[4] or _MAY_END_UNCLEARLY.search(inside) or any(inside.count(quote) % 2 for quote in "\"'"):
            return entry[0]
        put_off[entry.start(3)] = _LazyMap(text, entry.start(3), entry.start(3) + len(inside), "")
        return entry[1] + "~".ljust(len(inside)) + entry[3][len(inside) :]

    tree = _yaml_tree(_BLOCK_ENTRY.sub(blank, text), put_off=put_off)
    return _yaml_tree(text) if put_off else tree  # one that is left over was no entry, but part of some text


def _yaml_tree(text: str, offset: int = 0, put_off: dict[int, Node] | None = None) -> Tree:
    """`offset` is where the text starts. A node in `put_off` is taken out of it for the scalar at its position."""
    items: list[Node] = []
    enclosing, aliases = [], []
    anchors: dict[str, Node] = {}
    events: Iterator[Any] = iter(yaml.CBaseLoader(text).get_event, None)
    for event in events:
        kind = type(event)
        if kind is yaml.ScalarEvent:
            start, end = event.start_mark.index, event.end_mark.index
            if event.style in ("|", ">"):  # its mark lies past the blank lines that follow
                end = start + len(text[start:end].rstrip(" \t\r\n"))
            node = Node("scalar", offset + start, offset + end, event.style, event.value)
            items.append(put_off.pop(start, node) if put_off and event.value == "~" else node)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            enclosing.append(items)
            items = []
            shape: Literal["map", "list"] = "map" if kind is yaml.MappingStartEvent else "list"
            node = Node(shape, offset + event.start_mark.index, 0, "flow" if event.flow_style else "", "", items)
            enclosing[-1].append(node)
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            items = enclosing.pop()
            closed = items[-1]
            closed.end = offset + event.end_mark.index if closed.style else closed.items[-1].end
            for merged in (value.resolved for key, value in closed.pairs() if key.value == "<<"):
                closed.inherited = inherit({}, map(Node.fields, merged.items if merged.kind == "list" else [merged]))
            continue
        else:
            if kind is yaml.AliasEvent:
                items.append(Node("alias", event.start_mark.index, event.end_mark.index, items=[anchors[event.anchor]]))
                aliases.append(items[-1])
            continue
        if event.anchor:
            anchors[event.anchor] = node
    return Tree(next(document for document in items if not document.is_null), aliases)
