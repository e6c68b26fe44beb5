"""The user's own files as one download: under the paths, and in the encodings, that they came with."""

import io
import zipfile
from pathlib import PurePosixPath
from typing import NamedTuple

from workgraph.formats.reader import SHEET_SUFFIX
from workgraph.model import Plan
from workgraph.ui.state.drafts import Draft

_SUFFIXES = {"yaml": "yaml", "json": "json", "csv": "csv", "mermaid": "mmd", "taskmaster": "json", "beads": "jsonl"}


class Returned(NamedTuple):
    contents: dict[str, bytes]  # by path
    notes: list[str]  # where a file could not be given back in the form that it came in

    def name(self, stem: str) -> str:
        return PurePosixPath(min(self.contents)).name if len(self.contents) == 1 else f"{stem}-files.zip"

    def data(self) -> bytes:
        """One file as itself, and several as a ZIP."""
        if len(self.contents) == 1:
            return next(iter(self.contents.values()))
        with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as members:
            for path, data in self.contents.items():
                members.writestr(path, data)
        return archive.getvalue()


def own_files(draft: Draft, plan: Plan) -> Returned:
    """Those that were changed, for any plan of the upload, or else those of this plan."""
    returned = Returned({}, [])
    for name, text in (draft.changed_files or plan.source.files).items():
        # A shared plan names its own files, and a name must not lead out of the folder that the ZIP is unpacked in.
        path = "/".join(step for step in name.replace("\\", "/").split("/") if step.strip(".")) or "plan"
        encoding = draft.upload.encodings.get(name, "utf-8")
        if SHEET_SUFFIX.search(name):
            book, _, sheet = path.rpartition("/")
            path, encoding = f"{book.rpartition('.')[0]}-{sheet}.csv", "utf_8_sig"
            returned.notes.append(f"A workbook cannot be changed in place, so its sheet comes as {path}.")
        elif not PurePosixPath(path).suffix:  # as pasted text has none
            path += f".{_SUFFIXES.get(plan.format, 'md')}"
        try:
            returned.contents[path] = text.encode(encoding)
        except UnicodeEncodeError as error:
            returned.contents[path] = text.encode("utf_8_sig", errors="replace")
            returned.notes.append(f"{path} comes as UTF-8, since its own encoding has no {text[error.start]!r}.")
    return returned
