"""Spec Kitty has a package's dependencies and files in its own file, in the manifest, or in both."""

from collections.abc import Mapping
from dataclasses import replace

from workgraph.editing.splicing import Splicer
from workgraph.editing.writers import Revision, TaskChange, entries
from workgraph.formats.reader import File
from workgraph.formats.tools.speckitty import is_manifest


def write(revision: Revision) -> Mapping[str, str]:
    manifests = {name: text for name, text in revision.texts.items() if is_manifest(File(name, text, alone=True))}
    in_own_files = [change for change in revision.changed if change.old.location.file not in manifests]
    written = entries.set_in_each_file(replace(revision, changed=in_own_files), _values)
    for name, text in manifests.items():
        entries.refuse_shared_ids(revision)
        splicer = Splicer(text, is_json=False)
        packages = entries.entries_by_id(splicer.root.fields().get("work_packages"))
        for change in revision.changed:
            if change.old.id in packages:
                entries.set_values(splicer, packages[change.old.id], _values(change))
        written[name] = splicer.result()
    return written


def _values(change: TaskChange) -> entries.Values:
    return {
        "title": entries.title(change),
        "dependencies": entries.dependencies(change),
        "owned_files": entries.files(change),
    }
