"""Writes new values into one mapping of the source: a task, an agent or the plan itself."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from workgraph.editing.changes import FIELDS
from workgraph.editing.spans import Node
from workgraph.editing.splicing import Splicer
from workgraph.edits import NOUNS, Section
from workgraph.fields import LIST_TYPES, USAGE_FIELDS, Field, plain_key, spellings
from workgraph.formats.native.writing import yaml_scalar
from workgraph.formats.shared.keys import SPELLINGS, layout
from workgraph.formats.shared.values import READERS, BadValue, split_list, tidy
from workgraph.lazy import cached_property, regex

_USAGE = spellings(USAGE_FIELDS)
_BLOCK_SCALAR = regex(r"[^\n]*+\s*\n( ++)")


class MappingWriter:
    """For the entries of one section, which are each other's examples of spelling and layout."""

    def __init__(self, splicer: Splicer, section: Section, neighbours: Sequence[Node]) -> None:
        self.splicer, self.neighbours = splicer, neighbours
        self.noun, self.fields = NOUNS[section], FIELDS[section]
        self.ranks = {name: rank for rank, name in enumerate([*self.fields, "agents", "tasks"])}

    @cached_property
    def _examples(self) -> dict[str, tuple[Node, Node]]:
        """For each field, a key and a value as the plan writes them. A value with something in it is the best."""
        by_key: dict[str, tuple[Node, Node]] = {}
        for entry in reversed(self.neighbours):
            for key, value in entry.pairs():
                known = by_key.get(key.value)
                if not known or not (known[1].items or known[1].value):
                    by_key[key.value] = key, value
        named = layout(self.noun, tuple(by_key)).fields
        return by_key | {field.name: by_key[key] for key, field in named}

    def _spelling(self, name: str) -> str:
        if name in self._examples:
            return self._examples[name][0].text
        snake_case = any("_" in key.value for field, (key, _) in self._examples.items() if field in self.fields)
        return re.sub("[A-Z]", lambda hump: "_" + hump[0].lower(), name) if snake_case and name in self.fields else name

    def _like(self, name: str) -> Node | None:
        """A reference to a task is written as its id is, unless the plan has others to go by."""
        for example in (name, "id") if name in self.fields and self.fields[name].type == "ids" else (name,):
            _, value = self._examples.get(example, (None, None))
            if value and (value.items or value.value) and not value.is_null:
                return value
        return None

    def new_pair(self, name: str, value: Any, column: int | None, key_like: Node | None, key: str = "") -> str:
        """`column` is that of the key in a block, and None inside brackets."""
        splicer, like = self.splicer, self._like(name)
        written = splicer.scalar(key or self._spelling(name), key_like)
        if column is not None and like and like.kind == "list" and like.is_block and value and isinstance(value, list):
            dashes, dash = splicer.dash(like)
            offset = dashes - splicer.column(self._examples[name][0].start)
            return written + ":" + "".join(f"\n{' ' * (column + offset)}{dash}{splicer.value(v, like)}" for v in value)
        if name == "check" and not (like and like.kind == "list"):
            value = _on_one_line(self.fields[name], value, several=False)
        return written + splicer.colon + splicer.value(value, like)

    def change(self, node: Node, values: Mapping[str, Any], under: Node | None, more: Mapping[str, str] = {}) -> None:
        """`under` is the key under which the mapping stands. `more` holds whole new pairs, by field name."""
        pairs = node.pairs()
        keys = [key.text for key, _ in pairs]
        inherited = list(node.inherited)
        named = layout(self.noun, tuple(dict.fromkeys(keys + inherited)))
        column = self.splicer.column(pairs[0][0].start) if node.is_block else None
        removed: set[int] = set()
        added: dict[str, tuple[str, Any]] = {}
        for name, value in values.items():
            field = self.fields.get(name)
            key = named.key_of(name) if field else name
            rivals = [other for other in keys + inherited if field and self._field_of(other) == field]
            # Where another key would take over, only a null removes the field.
            if value is None and key not in inherited and len(rivals) < 2:
                removed.update(position for position, other in enumerate(keys) if other == key)
            elif key in keys:
                self._set(*pairs[keys.index(key)], name, value)
            elif key or not (field and field.type == "ids" and value == []):  # its edges were written in reverse
                added[name] = key or "", value
        key_like = pairs[0][0] if pairs else None
        new_pairs = dict(more)
        for name, (key, value) in added.items():
            same = (at for at in removed if keys[at] not in self.fields and pairs[at][1].data() == value)
            if (position := next(same, None)) is not None:  # a misspelt key is corrected where it stands
                removed.remove(position)
                self.splicer.replace(pairs[position][0], self.splicer.scalar(key or self._spelling(name), key_like))
            else:
                new_pairs[name] = self.new_pair(name, value, column, key_like, key)
        self.splicer.rearrange(node, removed, self._placed(new_pairs, keys), under)

    def _field_of(self, key: str) -> Field | None:
        return SPELLINGS[self.noun].get(plain_key(key))

    def _placed(self, new_pairs: Mapping[str, str], keys: Sequence[str]) -> dict[int, list[str]]:
        """Each goes after the last of the fields that usually come before it, and the user's own go at the end."""
        ranks = {at: self.rank(field.name) for at, key in enumerate(keys) if (field := self._field_of(key))}
        inserted = defaultdict(list)
        for name in sorted(new_pairs, key=self.rank):
            earlier = (at for at, rank in ranks.items() if rank < self.rank(name))
            inserted[max(earlier, default=-1) if name in self.ranks else len(keys) - 1].append(new_pairs[name])
        return inserted

    def rank(self, name: str) -> int:
        return self.ranks.get(name, len(self.ranks))

    def _set(self, key: Node, old: Node, name: str, value: Any) -> None:
        splicer, field = self.splicer, self.fields.get(name)
        if old.kind == "list" and old.items and isinstance(value, list | tuple):
            _set_list(splicer, key, old, value)
            return
        if old.kind == "map" and old.items and isinstance(value, Mapping) and not old.inherited:
            self._set_figures(key, old, value)
            return
        if field and old.kind == "scalar" and not old.is_null:
            value = _on_one_line(field, value, several="," in old.value)
        if old.style in ("|", ">") and isinstance(value, str) and self._refill_block_scalar(old, value):
            return
        like = self._like(name) if old.is_null or (old.kind == "list" and not old.items) else old
        # A comma outside quotes shows that the value stands in a block, where commas are safe.
        unquoted = "," in old.value and not old.style and isinstance(value, str)
        if unquoted and all(yaml_scalar(part) == part for part in value.split(", ")):
            splicer.replace(old, value)
        elif not (old.kind == "scalar" and old.data() == value):
            splicer.replace(old, splicer.value(value, like), key)

    def _refill_block_scalar(self, old: Node, text: str) -> bool:
        """Keeps `|` and `>` where they can hold the text."""
        head = _BLOCK_SCALAR.match(self.splicer.text, old.start, old.end)
        lines = text.split("\n")
        if not head or text != text.strip() or not all(map(str.isprintable, lines)) or (old.style == ">" and lines[1:]):
            return False
        body = "\n".join(line and head[1] + line for line in lines)
        self.splicer.replace(Node("scalar", head.start(1), old.end), body)
        return True

    def _set_figures(self, under: Node, old: Node, figures: Mapping[str, Any]) -> None:
        splicer = self.splicer
        wanted = {_figure_name(name): (name, figure) for name, figure in figures.items() if figure is not None}
        removed = set()
        for position, (key, value) in enumerate(old.pairs()):
            name, figure = wanted.pop(_figure_name(key.text), (None, None))
            if name is None:
                removed.add(position)
            elif not _same_figure(value.data(), figure):
                splicer.replace(value, splicer.value(figure, value), key)
        added = [splicer.pair(name, figure, old.items[0]) for name, figure in wanted.values()]
        splicer.rearrange(old, removed, {len(old.items) // 2 - 1: added}, under)


def _figure_name(key: str) -> Field | str:
    return _USAGE.get(plain_key(key), key)


def _same_figure(old: Any, new: Any) -> bool:
    """`150k` stays as it is when it is set to 150000."""
    try:
        return bool(READERS["usage"]({"calls": old}) == READERS["usage"]({"calls": new}))
    except BadValue:
        return bool(old == new)


def _on_one_line(field: Field, value: Any, several: bool) -> Any:
    """A list as `a` or as `a, b`, if that reads back as the same list."""
    if field.type not in LIST_TYPES or not isinstance(value, list | tuple) or not (several or len(value) == 1):
        return value
    text = ", ".join(map(str, value))
    read = split_list(text) if field.type == "ids" else READERS[field.type](text)
    return text if text and list(read or ()) == list(value) else value


def _set_list(splicer: Splicer, key: Node, old: Node, entries: Sequence[Any]) -> None:
    """Entries that stay are not touched, and one that takes another's place keeps its quotes and its comment."""
    places = {tidy(item.text).strip(): at for at, item in reversed(list(enumerate(old.items))) if item.text}
    dash = splicer.dash(old)[1] if old.is_block else ""
    removed: set[int] = set()
    inserted: dict[int, list[str]] = {}
    last = -1
    waiting: list[Any] = []
    for entry in [*entries, ...]:
        place = len(old.items) if entry is ... else places.get(entry, -1) if isinstance(entry, str) else -1
        if place <= last:
            waiting.append(entry)
            continue
        skipped = range(last + 1, place)
        for position, successor in zip(skipped, waiting, strict=False):
            splicer.replace(old.items[position], splicer.value(successor, old.items[position]))
        removed.update(skipped[len(waiting) :])
        inserted[place - 1] = [dash + splicer.value(new, old.items[-1]) for new in waiting[len(skipped) :]]
        last, waiting = place, []
    splicer.rearrange(old, removed, inserted, key)
