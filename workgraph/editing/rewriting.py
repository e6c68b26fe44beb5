"""A plan's JSON or YAML text, with changes made in place."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from workgraph.editing.changes import Changes, SectionChanges
from workgraph.editing.mappings import MappingWriter
from workgraph.editing.spans import Node
from workgraph.editing.splicing import Splicer
from workgraph.edits import NOUNS, Section, entries_of
from workgraph.errors import EditError
from workgraph.fields import plain_key
from workgraph.formats.native.phases import id_of, phases_in
from workgraph.formats.native.reading import unwrapped
from workgraph.formats.native.reverse import entries_in
from workgraph.formats.reader import File
from workgraph.formats.shared.keys import layout, section_key
from workgraph.formats.shared.values import split_list
from workgraph.model import Plan
from workgraph.rules.reading import IMPORT_NOTE

_LISTS: tuple[Section, ...] = ("agents", "tasks")
_SAMPLES = 200
_SHORTHAND = "Nothing was changed: this phase has an alias, or a task with no fields. Edit the text instead."

Added = Sequence[Mapping[str, Any]]  # the values of each new entry


class _Place(NamedTuple):
    key: Node | None
    node: Node


class _Entry(NamedTuple):
    position: int  # among all the items of its section
    key: Node | None  # its id, where the section is keyed by id
    node: Node


def rewrite(text: str, plan: Plan, changes: Changes, expected: Plan) -> tuple[str, set[str]]:
    """The new text, and the keys in it that hold edges in reverse, as `blocks` does."""
    splicer = Splicer(text, plan.format == "json")
    reversed_keys = _follow_reversed_edges(splicer, plan, changes["tasks"], expected)
    while _make_room(splicer, plan, changes):
        splicer = Splicer(splicer.result(), splicer.is_json)
    top = _top(splicer.root)
    new_sections: dict[str, str] = {}
    for section in _LISTS:
        place = _section(top, section)
        if place and changes[section]:
            _rewrite_section(splicer, place, section, plan, changes[section])
        elif changes[section]:
            first = top.node.items[0]
            entries = _new_section(splicer, section, changes[section].added, top.node, first)
            colon = ":\n" if top.node.is_block else splicer.colon
            new_sections[section] = splicer.scalar(section, first) + colon + entries
    if changes["plan"] or new_sections:
        writer = MappingWriter(splicer, "plan", [top.node])
        writer.change(top.node, changes["plan"].values.get(0, {}), top.key, new_sections)
    return splicer.result(), reversed_keys


def rewrite_phases(text: str, plan: Plan, change: SectionChanges) -> str:
    """The new text of a plan whose tasks stand in phases. New tasks join the last of them."""
    splicer, document = Splicer(text, plan.format == "json"), File("", text, told=plan.format).document
    wrapper = () if unwrapped(document) is document else tuple(document)
    phases, start = [phase for phase in phases_in(unwrapped(document)) if phase.entries], 0
    if not all(id_of(entry) for phase in phases for entry in phase.entries):
        raise EditError("Nothing was changed: give each task an id first.")
    for phase in phases:
        indices = range(start, start := start + len(phase.entries))
        own = SectionChanges(
            {at: change.values[index] for at, index in enumerate(indices) if index in change.values},
            {at for at, index in enumerate(indices) if index in change.removed},
            change.added if phase is phases[-1] else [],
        )
        if own:
            place = _follow(splicer.root, (*wrapper, *phase.path))
            part = replace(plan, tasks=plan.tasks[indices.start : start])
            if any(entry.node.kind != "map" for entry in _entries(place, "tasks", part)):
                raise EditError(_SHORTHAND)
            _rewrite_section(splicer, place, "tasks", part, own)
    return splicer.result()


def _follow(node: Node, path: Sequence[str | int]) -> _Place:
    place = _Place(None, node)
    for step in path:
        keyed = {key.text: _Place(key, value) for key, value in reversed(place.node.pairs())}
        found = _Place(None, place.node.items[step]) if isinstance(step, int) else keyed.get(step)
        if not found or found.node.kind == "alias":
            raise EditError(_SHORTHAND)
        place = found
    return place


def _top(root: Node) -> _Place:
    """The plan's mapping or its bare list, which may be wrapped as in `{"plan": …}`."""
    if root.kind == "map" and len(root.items) == 2 and not section_key(root.fields(), "tasks"):
        return _Place(*root.items)
    return _Place(None, root)


def _section(top: _Place, section: Section) -> _Place | None:
    if top.node.kind == "list":
        return top if section == "tasks" else None
    name = section_key(top.node.fields(), section)
    return next((_Place(key, value) for key, value in top.node.pairs() if key.text == name), None)


def _is_keyed(node: Node) -> bool:
    return node.kind == "map" and all(value.resolved.kind == "map" or value.is_null for _, value in node.pairs())


def _entries(place: _Place, section: Section, plan: Plan) -> list[_Entry]:
    """Those that the plan has, in its order."""
    node = place.node.resolved
    if _is_keyed(node):
        keys = [key.text for key in node.items[::2]]
        first = {key: position for position, key in reversed(list(enumerate(keys)))}
        listed = [_Entry(position, *pair) for position, pair in enumerate(node.pairs())]
        listed.sort(key=lambda entry: first[keys[entry.position]] < entry.position)  # a repeated key is read last
    else:
        items = node.items if node.kind == "list" else [node]
        listed = [_Entry(position, None, item) for position, item in enumerate(items)]
    wanted = len(entries_of(plan, section))
    entries = listed if len(listed) == wanted else [entry for entry in listed if _has_id(entry, section)]
    if len(entries) != wanted:
        raise EditError(f"The {section} cannot be told apart in the text.")
    return entries


def _has_id(entry: _Entry, section: Section) -> bool:
    node = entry.node.resolved
    fields = node.fields()
    key = layout("task" if entry.key else NOUNS[section], tuple(fields)).key_of("id")
    named = entry.key or (node if section == "agents" and node.kind == "scalar" else None)
    id = fields[key] if key else named
    return bool(id and entries_in([id.data()]))


def _follow_reversed_edges(splicer: Splicer, plan: Plan, change: SectionChanges, expected: Plan) -> set[str]:
    """The reader moves `a: {blocks: [b]}` into b's dependsOn, so a change to either task may have to change it."""
    place = _section(_top(splicer.root), "tasks")
    if not (place and change and IMPORT_NOTE.among(plan.findings)):
        return set()
    staying = [index for index in range(len(plan.tasks)) if index not in change.removed]
    became = dict(zip(staying, expected.tasks, strict=False))
    heirs = {plan.tasks[index].id: (task.id, set(task.depends_on)) for index, task in became.items()}
    keys = set()
    for index, entry in enumerate(_entries(place, "tasks", plan)):
        fields = entry.node.resolved.fields()
        for key in set(layout("task", tuple(fields)).own).difference(plan.tasks[index].own_fields or ()):
            keys.add(key)
            old = list(entries_in(fields[key].data() or []))
            waiting = [heirs[id] for id in old if id in heirs and index in became]
            if index in became and (new := [id for id, waits in waiting if became[index].id in waits]) != old:
                change.values.setdefault(index, {})[key] = new
    return keys


def _make_room(splicer: Splicer, plan: Plan, changes: Changes) -> bool:
    """Writes out one layer of the shorthand that is in the way of the changes. False if there is none left."""
    top = _top(splicer.root)
    emptied = len(changes["tasks"].removed) == len(plan.tasks) > 0 and not changes["tasks"].added
    if top.node.kind == "list" and (changes["plan"] or changes["agents"] or (emptied and not splicer.is_json)):
        _name_bare_list(splicer, top)
        return True
    tasks = _section(top, "tasks")
    key = tasks.key if tasks else None
    if emptied and key and plain_key(key.text) != "tasks":  # with nothing under it, no other name marks a plan
        splicer.replace(key, splicer.scalar("tasks", key))
        return True
    for section in _LISTS:
        if changes[section] and (place := _section(top, section)):
            _open_section(splicer, place, section, plan, changes[section])
    return splicer.changed


def _name_bare_list(splicer: Splicer, top: _Place) -> None:
    node = top.node
    if splicer.is_json or (node.style and not splicer.starts_line(node.start)):
        splicer.put(node.start, node.start, "{" + splicer.scalar("tasks", None) + splicer.colon)
        splicer.put(node.end, node.end, "}")
    elif top.key:
        splicer.replace(top.key, "tasks")
    elif node.style:
        splicer.put(node.start, node.start, "tasks: ")
    elif not splicer.starts_line(node.start):
        raise EditError("A list with a tag or an anchor cannot be given a key.")
    else:  # a list may stand as far left as its key, so no other line moves
        start = splicer.skip_back(node.start)
        splicer.put(start, start, "tasks:\n")


def _open_section(splicer: Splicer, place: _Place, section: Section, plan: Plan, change: SectionChanges) -> None:
    node = place.node
    if node.kind == "alias":
        splicer.replace(node, splicer.value(node.data()))
    elif node.kind == "scalar":
        if entries_of(plan, section):  # `agents: builder, reviewer`
            splicer.replace(node, splicer.value(split_list(node.text), node))
    elif node.kind == "map" and not _is_keyed(node) and (change.added or change.removed):
        _make_list_of_one(splicer, node)
    elif change.values:
        entries = _entries(place, section, plan)
        for _, key, entry in (entries[index] for index in change.values):
            if entry.kind == "scalar":  # a task that is only a key, or an agent that is only a name
                splicer.replace(entry, "{}" if key else splicer.value({"id": entry.data()}, entry), key)
            elif entry.kind == "alias" or (entry.style and splicer.text[entry.end - 1] != "}"):
                splicer.replace(entry, splicer.value(entry.data()), key)


def _make_list_of_one(splicer: Splicer, node: Node) -> None:
    if node.style:
        splicer.put(node.start, node.start, "[")
        splicer.put(node.end, node.end, "]")
        return
    start = node.items[0].start
    splicer.put(start, start, "- ")
    for line in re.compile(r"\n(?!\r?\n)").finditer(splicer.text, start, node.end):
        splicer.put(line.end(), line.end(), "  ")


def _rewrite_section(splicer: Splicer, place: _Place, section: Section, plan: Plan, change: SectionChanges) -> None:
    under, node = place
    if not node.items:
        _fill_empty_section(splicer, place, section, change.added)
        return
    entries = _entries(place, section, plan)
    writer = MappingWriter(splicer, section, [entries[index].node for index in _samples(plan, section)])
    keyed = _is_keyed(node)
    taken = {key.text for key, _ in node.pairs()}
    for index, values in change.values.items():
        _, key, entry = entries[index]
        is_renamed = "id" in values and values["id"] not in taken
        if key and is_renamed and not layout("task", tuple(entry.fields())).key_of("id"):
            values = dict(values)
            taken.add(id := str(values.pop("id")))
            splicer.replace(key, splicer.scalar(id, key))
        writer.change(entry, values, key)
    like = next((entry.node for entry in reversed(entries) if entry.node.kind == "map" and entry.node.items), None)
    added = list((_keyed_entries if keyed else _listed_entries)(writer, change.added, node, like))
    removed = {entries[index].position for index in change.removed}
    splicer.rearrange(node, removed, {len(node.items) // (1 + keyed) - 1: added}, under)


def _fill_empty_section(splicer: Splicer, place: _Place, section: Section, added: Added) -> None:
    under, node = place
    top = _top(splicer.root).node
    if node.kind == "list" and "#" in splicer.text[node.start : node.end]:  # the comment in its brackets stays
        splicer.rearrange(node, (), {-1: list(_listed_entries(MappingWriter(splicer, section, []), added, node, None))})
    elif under and top.is_block:
        splicer.hang_below(under, node, _new_section(splicer, section, added, top, under))
    else:
        splicer.replace(node, _new_section(splicer, section, added, top, under), under)


def _samples(plan: Plan, section: Section) -> list[int]:
    """The entries that show how the section is written: the last ones, and the last with each set of fields."""
    entries = entries_of(plan, section)
    by_fields = {tuple(entry.lines or ()): index for index, entry in enumerate(entries)}
    return sorted({*by_fields.values(), *range(len(entries))[-_SAMPLES:]})


def _mapping(writer: MappingWriter, values: Mapping[str, Any], column: int | None, like: Node | None) -> str:
    """A block whose keys stand in `column`, or without one, a mapping in braces."""
    key_like = like.items[0] if like else None
    pairs = [writer.new_pair(name, values[name], column, key_like) for name in sorted(values, key=writer.rank)]
    return writer.splicer.bracketed("map", pairs, like) if column is None else ("\n" + " " * column).join(pairs)


def _listed_entries(writer: MappingWriter, added: Added, node: Node, like: Node | None) -> Iterator[str]:
    dashes, dash = writer.splicer.dash(node) if node.is_block else (0, "")
    column = dashes + len(dash) if node.is_block and not (like and like.style) else None
    return (dash + _mapping(writer, values, column, like) for values in added)


def _keyed_entries(writer: MappingWriter, added: Added, node: Node, like: Node | None) -> Iterator[str]:
    splicer = writer.splicer
    column = splicer.column(like.items[0].start) if like and like.is_block else None
    taken = {key.text for key, _ in node.pairs()}
    for values in added:
        key = id = str(values["id"])
        while key in taken:  # a key cannot be repeated, so the id goes inside
            key += "_"
        taken.add(key)
        rest = {name: value for name, value in values.items() if name != "id" or key != id}
        lead = splicer.colon if column is None or not rest else ":\n" + " " * column
        yield splicer.scalar(key, node.items[-2]) + lead + _mapping(writer, rest, column if rest else None, like)


def _new_section(splicer: Splicer, section: Section, added: Added, top: Node, key: Node | None) -> str:
    """The first entries of a section: lines to go beneath the key in a block, and otherwise a list in brackets."""
    writer = MappingWriter(splicer, section, [])
    if key and top.is_block:
        column = splicer.column(key.start) + 2
        return "\n".join(" " * column + "- " + _mapping(writer, values, column + 2, None) for values in added)
    entries = [_mapping(writer, values, None, None) for values in added]
    if not (key and splicer.starts_line(key.start)):
        return splicer.bracketed("list", entries, None)
    indent = splicer.text[splicer.skip_back(key.start) : key.start]
    return "[" + ",".join(f"\n{indent * 2}{entry}" for entry in entries) + f"\n{indent}]"
