"""CrewAI has a task's dependencies as its `context`, which may name only the tasks above it."""

from collections.abc import Mapping, Sequence

from workgraph.editing.splicing import Splicer
from workgraph.editing.writers import Revision, entries
from workgraph.errors import UnwritableError
from workgraph.formats.shared.keys import section_key
from workgraph.formats.tools.crewai import is_json, without_comments
from workgraph.graph import first_nodes
from workgraph.model import Task
from workgraph.wording import quote


class _CommentedJson(Splicer):
    """Finds its places in the text without comments, and makes its changes in the text with them."""

    def __init__(self, original: str) -> None:
        super().__init__(without_comments(original), is_json=True)
        self._original = original + self._original[len(original) :]


def unwritable_waits(tasks: Sequence[Task]) -> list[int]:
    return [first_nodes(len(tasks)) ^ first_nodes(node + 1) for node in range(len(tasks))]


def write(revision: Revision) -> Mapping[str, str]:
    entries.refuse_shared_ids(revision)
    name = revision.plan.location.file
    text = revision.texts[name]
    splicer = _CommentedJson(text) if is_json(text) else Splicer(text, is_json=False)
    section = section_key(splicer.root.fields(), "tasks")
    crew = splicer.root.fields()[section] if section else splicer.root
    tasks = crew.fields() or entries.entries_by_id(crew, "name")
    positions = {task.id: position for position, task in enumerate(revision.plan.tasks)}
    for change in (change for change in revision.changed if change.old.id in tasks):
        old, new = change
        if later := [id for id in entries.added_edges(change) if positions.get(id, -1) > positions[old.id]]:
            cause = f"CrewAI refuses a context that names a later task. Move {quote(old.id)} below {quote(later[0])}."
            raise UnwritableError(cause, *old.location)
        values = {"context": entries.dependencies(change), "agent": new.agent if new.agent != old.agent else None}
        entries.set_values(splicer, tasks[old.id], values)
    return {name: splicer.result()}
