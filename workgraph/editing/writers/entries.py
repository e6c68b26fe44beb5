"""What the writers share: a task's change as new values under its tool's keys, set in JSON, YAML or front matter."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from workgraph.editing.spans import Node
from workgraph.editing.splicing import Splicer
from workgraph.editing.styling import Style
from workgraph.editing.writers import Revision, TaskChange
from workgraph.errors import EditError
from workgraph.formats.reader import File
from workgraph.formats.shared.front_matter import FrontMatter
from workgraph.formats.shared.keys import layout
from workgraph.formats.shared.values import split_list, tidy
from workgraph.grouping import grouped
from workgraph.model import Task
from workgraph.paths import read_entry
from workgraph.wording import quote


class ListEdit(NamedTuple):
    """Entries that stay are left as they were written."""

    drops: Callable[[str], bool]
    added: Sequence[Any]


Values = Mapping[str, Any]  # by key: a scalar, a `ListEdit`, or None for no change


def dropped_edges(change: TaskChange) -> set[str]:
    old, new = change
    return set(old.waits_for) - set(new.waits_for)


def added_edges(change: TaskChange) -> list[str]:
    return [id for id in change.new.depends_on if id not in change.old.depends_on]


def dependencies(
    change: TaskChange, resolve: Callable[[str], str | None] = str, spell: Callable[[str], Any] = str
) -> ListEdit | None:
    """`resolve` gives the id that a reference means, and `spell` the reference for an id."""
    dropped, added = dropped_edges(change), added_edges(change)
    return ListEdit(lambda text: resolve(text) in dropped, list(map(spell, added))) if dropped or added else None


def declared_files(task: Task) -> tuple[str, ...] | None:
    """A guess is never written into a tool's files."""
    return None if task.write_set_guessed else task.write_set


def files(change: TaskChange) -> ListEdit | None:
    old, new = map(declared_files, change)
    if new is None or new == old:
        return None
    dropped = set(old or ()) - set(new)
    added = [path for path in new if path not in (old or ())]
    return ListEdit(lambda text: text in dropped or dropped.issuperset(read_entry(text).paths or [text]), added)


def title(change: TaskChange) -> str | None:
    return change.new.title if change.new.title != change.old.title else None


def status(change: TaskChange, words: Mapping[str, str]) -> str | None:
    """`words` has the tool's own for each status and each hold that it knows."""
    old, new = change
    return words.get(new.hold or new.status) if (old.status, old.hold) != (new.status, new.hold) else None


def duration(change: TaskChange) -> str | None:
    """Only one that the tool's file has is changed there. A new one goes into the side file."""
    old, new = change.old.duration, change.new.duration
    return new.text if old and new and old.amount and new.timed and new != old else None


def added_fields(change: TaskChange, entry: Node) -> Values:
    """For those of workgraph's own fields that the user has already put into the entry."""
    keys = layout("task", tuple(entry.fields()))
    values = {keys.key_of("writeSet"): files(change), keys.key_of("duration"): duration(change)}
    return {key: value for key, value in values.items() if key}


def as_change(task: Task) -> TaskChange:
    """A new task, as a change to an empty one."""
    return TaskChange(Task(task.id), task)


def set_values(splicer: Splicer, entry: Node, values: Values) -> None:
    """A key that the entry lacks goes at its end."""
    pairs = entry.resolved.pairs()
    places = {key.text: (key, node) for key, node in reversed(pairs)}
    new_pairs = []
    for name, value in values.items():
        if value is None:
            continue
        key, node = places.get(name, (None, entry.resolved.inherited.get(name)))
        if isinstance(value, ListEdit):
            if key and node and node.kind == "list":
                _edit_list(splicer, key, node, value)
                continue
            value = [*(text for text in _texts(node) if not value.drops(text)), *value.added]
        if key and node:
            splicer.replace(node, _written(splicer, value, node), key)
        else:
            new_pairs.append(splicer.pair(name, value, pairs[0][0]))
    splicer.rearrange(entry.resolved, (), {len(pairs) - 1: new_pairs})


def _texts(node: Node | None) -> list[str]:
    if node is None or node.resolved.is_null:
        return []
    return [item.text for item in node.resolved.items] or split_list(node.text)


def _edit_list(splicer: Splicer, key: Node, node: Node, edit: ListEdit) -> None:
    dash = splicer.dash(node)[1] if node.is_block else ""
    removed = {position for position, item in enumerate(node.items) if edit.drops(item.text)}
    added = [dash + _written(splicer, value, node.items[-1] if node.items else None) for value in edit.added]
    splicer.rearrange(node, removed, {len(node.items) - 1: added}, key)


def _written(splicer: Splicer, value: Any, like: Node | None) -> str:
    """In the same quotes as `like`. Text never becomes a number, in which 3.10 would be 3.1."""
    return splicer.value(value, like if like and like.style in ("'", '"') else None)


def entries_by_id(listed: Node | None, key: str = "id") -> dict[str, Node]:
    """As the readers take them: one mapping is a list of one."""
    entries = () if listed is None else listed.resolved.items if listed.resolved.kind == "list" else [listed]
    return {tidy(id.text).strip(): entry for entry in reversed(entries) if (id := entry.fields().get(key))}


def refuse_shared_ids(revision: Revision) -> None:
    """For a writer that finds a task by its id, and so would take the first in the file for any other with that id."""
    places = grouped((task.id, task.location) for task in revision.plan.tasks)
    for task in (*(change.old for change in revision.changed), *revision.removed):
        file, line = task.location
        if sum(other.file != file or (other.line or 0) <= (line or 0) for other in places[task.id]) > 1:
            raise EditError(f"Several tasks have the id {quote(task.id)}. Give each its own first.", file, line)


def replace_entries(splicer: Splicer, holder: Node, key: str, removed: Sequence[Node], added: Sequence[Values]) -> None:
    """Takes whole entries out of the list under `key`, and puts others at its end, laid out like the last."""
    key_node, listed = next(pair for pair in holder.pairs() if pair[0].text == key)
    last = listed.items[-1] if listed.items else None
    if listed.is_block:
        column, dash = splicer.dash(listed)
        gap = "\n" + " " * (column + len(dash))
        new = [dash + gap.join(f"{name}: {splicer.value(v)}" for name, v in values.items()) for values in added]
    else:
        new = [splicer.bracketed("map", [splicer.pair(*pair) for pair in each.items()], last) for each in added]
    gone = set(removed)
    positions = {position for position, entry in enumerate(listed.items) if entry in gone}
    splicer.rearrange(listed, positions, {len(listed.items) - 1: new}, key_node)


def set_front_matter(text: str, values: Values) -> str:
    """Each key is changed on its own, since the others may not be valid YAML."""
    for name, value in values.items():
        if value is None:
            continue
        front = FrontMatter(File("", text))
        if front.end is None:
            text = f"---\n---\n{text}"
            front = FrontMatter(File("", text))
        key, start, end = front.span(name)
        pair = text[start:end]
        if not front.is_valid(name):
            entries = list(front.entries(name) or ()) if isinstance(value, ListEdit) else []
            pair = f"{key}: {Style('', is_json=False).value(entries)}"
        splicer = Splicer(pair + "\n", is_json=False)
        set_values(splicer, splicer.root, {key: value})
        text = text[:start] + splicer.result().removesuffix("\n" if start < end else "") + text[end:]
    return text


def set_in_each_file(revision: Revision, values_of: Callable[[TaskChange], Values]) -> dict[str, str]:
    """For a tool that has a Markdown file for each task."""
    named = ((change.old.location.file, change) for change in revision.changed)
    return {name: set_front_matter(revision.texts[name], values_of(change)) for name, change in named}


def new_file(revision: Revision, name: str) -> str | None:
    """The name within the folder of the plan's first task, unless it is taken."""
    path = re.sub("[^/]*$", "", revision.plan.location.file) + name
    return None if path in revision.texts else path
