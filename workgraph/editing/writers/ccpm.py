"""CCPM's scripts read `depends_on` from one line, by exact file name, so that line is written whole."""

import re
from collections.abc import Callable, Mapping

from workgraph.editing.writers import Revision, TaskChange, entries
from workgraph.formats.reader import File
from workgraph.formats.shared.file_lists import list_lines
from workgraph.formats.shared.front_matter import FrontMatter
from workgraph.formats.shared.names import id_resolver
from workgraph.model import Task, shared_files
from workgraph.paths import read_entry

_STATUSES = {"pending": "open", "running": "in-progress", "completed": "closed", "blocked": "blocked"}
_NEW_TASK = "---\nname: New\nstatus: open\ndepends_on: []\nparallel: true\nconflicts_with: []\n---\n"


def write(revision: Revision) -> Mapping[str, str]:
    resolve = id_resolver([task.id for task in revision.plan.tasks])
    written = {}
    for change in revision.changed:
        name = change.old.location.file
        text = _changed(revision.texts[name], change)
        written[name] = entries.set_front_matter(text, {"conflicts_with": _settled(text, change, resolve)})
    for task in revision.added:
        if task.id.isdecimal() and (new_name := entries.new_file(revision, f"{task.id}.md")):
            written[new_name] = _changed(_NEW_TASK + _body(task), entries.as_change(task))
    return written


def _settled(text: str, change: TaskChange, resolve: Callable[[str], str]) -> entries.ListEdit | None:
    """Drops the tasks with which this one no longer shares files."""
    gone, id = set(change.old.resources) - set(change.new.resources), change.old.id

    def drops(reference: str) -> bool:
        other = resolve(reference)
        return shared_files(id, other) in gone or shared_files(other, id) in gone

    listed = FrontMatter(File("", text)).entries("conflicts_with") if gone else None
    return entries.ListEdit(drops, ()) if listed else None


def _body(task: Task) -> str:
    """The agent that runs it reads only this file."""
    parts = [task.description or f"# {' '.join(task.label.split())}"]
    if paths := entries.declared_files(task):
        parts.append("## Files to Modify\n" + "\n".join(f"- `{path}`" for path in paths))
    return "\n" + "\n\n".join(parts) + "\n"


def _changed(text: str, change: TaskChange) -> str:
    front = FrontMatter(File("", text))
    values = {
        "title" if front.has("title") else "name": entries.title(change),
        "status": entries.status(change, _STATUSES),
        "hours": entries.duration(change),
    }
    text = entries.set_front_matter(text, values)
    if entries.dependencies(change):
        text = entries.set_front_matter(text, {} if front.has("depends_on") else {"depends_on": []})
        _, start, end = FrontMatter(File("", text)).span("depends_on")
        comment = re.search(r"(?<=\])[ \t]++#.*+$", text[start:end])
        line = f"depends_on: [{', '.join(change.new.depends_on)}]{comment[0] if comment else ''}"
        text = text[:start] + line + text[end:]
    # Files that the task does not declare itself go into the side file.
    if entries.declared_files(change.old) and (files := entries.files(change)):
        key = next((key for key in ("files", "files_modified") if front.entries(key)), None)
        text = entries.set_front_matter(text, {key: files}) if key else _relisted(text, files)
    return text


def _relisted(text: str, edit: entries.ListEdit) -> str:
    """Changes a list such as "Files to Modify". New files go at its end, and a label's own line is written afresh."""
    lines, body = text.split("\n"), FrontMatter(File("", text)).body
    above = text.count("\n") - body.count("\n") - 1
    listed = [(above + line.number, entry) for _, entry, line in list_lines(body)]
    for position, entry in reversed(listed):
        added = edit.added if position == listed[-1][0] else ()
        paths = read_entry(entry).paths
        kept = [path for path in paths if not edit.drops(path)]
        label, _, end = lines[position].rpartition(entry)
        bullet = re.match(r"\s*+[-*+] ", entry) if not label else None
        start = bullet[0] if bullet else label
        if bullet and len(paths) == 1:
            lines[position : position + 1] = [lines[position]] * len(kept) + [f"{start}`{path}`" for path in added]
        elif added or len(kept) < len(paths):
            lines[position] = start + ", ".join(f"`{path}`" for path in (*kept, *added)) + end
    return "\n".join(lines)
