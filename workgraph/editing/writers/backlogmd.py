"""Backlog.md keeps dependencies, files, titles and statuses. It drops any other key at its next edit."""

import re
from collections.abc import Mapping

from workgraph.editing.writers import Revision, TaskChange, entries
from workgraph.formats.reader import File
from workgraph.formats.shared.names import id_resolver
from workgraph.formats.tools.backlogmd import settings_of

_NEW_TASK = "---\nid: new\ntitle: New\nstatus: To Do\nassignee: []\nlabels: []\ndependencies: []\n---\n"


def write(revision: Revision) -> Mapping[str, str]:
    config = next((File(name, text) for name, text in revision.texts.items() if name.endswith("config.yml")), None)
    columns = settings_of(config).entries("statuses") or ("To Do", "In Progress", "Done")
    words = {"pending": columns[0], "completed": columns[-1]}
    if "In Progress" in columns:
        words["running"] = "In Progress"
    resolve = id_resolver([task.id for task in revision.plan.tasks])

    def values_of(change: TaskChange) -> entries.Values:
        return {
            "title": entries.title(change),
            "status": entries.status(change, words),
            "dependencies": entries.dependencies(change, resolve),
            "modified_files": entries.files(change),
        }

    written = entries.set_in_each_file(revision, values_of)
    for task in revision.added:
        slug = re.sub(r"\W+", "-", task.label)[:60]
        if re.fullmatch(r"[A-Za-z]+-[\d.]+", task.id) and (
            name := entries.new_file(revision, f"{task.id.lower()} - {slug}.md")
        ):
            text = entries.set_front_matter(_NEW_TASK, {"id": task.id, "status": columns[0]})
            body = f"\n{task.description}\n" if task.description else ""
            written[name] = entries.set_front_matter(text, values_of(entries.as_change(task))) + body
    return written
