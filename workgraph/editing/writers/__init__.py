"""Writers, which splice changes into another tool's own files and leave every other character alone.

A writer is a module with `write(revision: Revision) -> Mapping[str, str]`, the new text of each file that it changes
or creates. It writes what its tool honours, and passes over the rest. The caller reads the result back, puts what is
still missing into the side file, and refuses the edit if a dependency or a task did not arrive. It may also have
`commands` and `unwritable_waits`, which `own_files` describes.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from workgraph.model import Plan, Task


class TaskChange(NamedTuple):
    old: Task
    new: Task


@dataclass(frozen=True)
class Revision:
    plan: Plan  # as read from its own files, without the side file
    texts: Mapping[str, str]  # by name, as readers see them: with "\n" for every line end, and no byte-order mark
    changed: Sequence[TaskChange] = ()
    added: Sequence[Task] = ()
    removed: Sequence[Task] = ()


def spliced(text: str, splices: Iterable[tuple[int, int, str]]) -> str:
    """The text with each (start, end, new text) put in. Removals may overlap, and insertions keep their order."""
    pieces, done = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[done:start], new]
        done = max(done, end)
    return "".join(pieces) + text[done:]
