"""The values in fields of the user's own, and a warning that quotes one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from workgraph import limits
from workgraph.formats.shared.remarks import Remarks
from workgraph.model import Task
from workgraph.wording import quote


class Held(NamedTuple):
    """One task's value of a field."""

    task: Task
    value: Any
    text: str  # all the words within it


def within(value: Any) -> Iterator[Any]:
    """The value, and every key and value at any depth within it."""
    pending = [value]
    while pending:
        yield (value := pending.pop())
        if isinstance(value, Mapping):
            pending += reversed([part for pair in value.items() for part in pair])
        elif isinstance(value, list | tuple):
            pending += reversed(value)


def text_within(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "\n".join(str(part) for part in within(value) if isinstance(part, str | int | float))


def words_of(text: str) -> list[str]:
    return [*text.split("\n", limits.WORKERS.most), *re.split(r"-+>|[\s,;→]", text, maxsplit=limits.WORKERS.most)]


def report(
    key: str, wording: str, found: Sequence[Held], remarks: Remarks, *more: str, may_hide_edge: bool = False
) -> None:
    if found:
        example = f"{quote(key)}, as in {quote(' '.join(found[0].text[:200].split()))},"
        ids, place = [held.task.id for held in found], found[0].task.place_of(key)
        remarks.notes.not_read("{} " + wording, place, example, *ids, *more, may_hide_edge=may_hide_edge)
