"""Ralph's agent reads each story whole, but takes them in order of priority, which a dependency cannot overrule."""

from collections.abc import Mapping

from workgraph.editing.splicing import Splicer
from workgraph.editing.writers import Revision, entries
from workgraph.errors import UnwritableError
from workgraph.formats.shared.entries import dependency_key
from workgraph.formats.tools.ralph import STORY_KEYS
from workgraph.wording import quote


def write(revision: Revision) -> Mapping[str, str]:
    entries.refuse_shared_ids(revision)
    name = revision.plan.location.file
    splicer = Splicer(revision.texts[name], is_json=True)
    lists = {key: node for key, node in splicer.root.fields().items() if node.kind == "list"}
    key = next(key for key in STORY_KEYS if key in lists)
    stories = entries.entries_by_id(lists[key])
    ranks = {task.id: rank for rank, task in enumerate(revision.plan.tasks) if task.status != "completed"}
    for change in revision.changed:
        old, new = change
        if later := [id for id in entries.added_edges(change) if ranks.get(id, -1) > ranks.get(old.id, len(stories))]:
            raise UnwritableError(
                f"Ralph goes by priority. To let {quote(old.id)} wait for {quote(later[0])}, give it a later one.",
                *old.location,
            )
        values = {
            "title": entries.title(change),
            "passes": new.status == "completed" if new.status != old.status else None,
            dependency_key(stories[old.id].fields(), "dependsOn"): entries.dependencies(change),
        }
        entries.set_values(splicer, stories[old.id], {**values, **entries.added_fields(change, stories[old.id])})
    entries.replace_entries(splicer, splicer.root, key, [stories[task.id] for task in revision.removed], ())
    return {name: splicer.result()}
