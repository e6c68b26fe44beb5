"""The files that were opened, and each version of them in the undo history."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from rapidfuzz.distance import Postfix, Prefix

from workgraph.errors import EditError
from workgraph.model import Source

Files = Mapping[str, str]  # text by name


@dataclass(eq=False)
class Upload:
    """Files that were opened together, by any route. They may hold several plans, and all their drafts share this."""

    files: Files  # as the user has them
    secured: Files  # with the edits that have been downloaded or shared since
    encodings: Mapping[str, str] = field(default_factory=dict)  # by name; UTF-8 if it is not listed
    served: str = ""  # stands for the path that `workgraph serve` read them from
    id: str = field(default_factory=lambda: secrets.token_hex(8))


@dataclass(frozen=True)
class Draft:
    """One step of the undo history."""

    upload: Upload
    source: Source  # all the upload's files with their edits, and which plan in them is on screen
    opened: Source  # the same when this plan was opened, or last saved
    link: str = ""  # the end of the address that opens this plan: "#v1.…" or "?review=…"
    revision: int | None = None  # of that review
    unparsed: Files | None = None  # text that was typed over some files, and cannot be read yet

    @property
    def edited(self) -> bool:
        return self.source != self.opened or self.unparsed is not None

    @property
    def unsaved(self) -> bool:
        """Whether it holds work, on any of its plans, that exists only in this tab."""
        return self.unparsed is not None or self.source.files not in (self.upload.files, self.upload.secured)

    @property
    def changed_files(self) -> Files:
        return {name: text for name, text in self.source.files.items() if self.upload.files.get(name) != text}

    def with_files(self, files: Files) -> "Draft":
        """The draft once an edit has changed or added these. Raises EditError."""
        source = self.source._replace(files={**self.source.files, **files})
        unparsed = {
            name: _merged(name, self.source.files[name], typed, source.files[name])
            for name, typed in (self.unparsed or {}).items()
        }
        return replace(self, source=source, unparsed=unparsed or None)


def changed_span(old: str, new: str) -> tuple[int, int, str]:
    """Where the part of `old` that differs starts and ends, and what `new` has in its place."""
    start = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[start:], new[start:])
    return start, len(old) - tail, new[start : len(new) - tail]


def _merged(name: str, base: str, typed: str, edited: str) -> str:
    """A three-way merge, so that mending the typed text later does not undo the edit. They must be lines apart."""
    if edited == base:
        return typed
    (start, end, first), (next_start, next_end, second) = sorted(changed_span(base, text) for text in (typed, edited))
    if "\n" not in base[end:next_start]:
        raise EditError("It clashes with text in Source that cannot be read yet. Mend or discard that first.", name)
    return base[:start] + first + base[end:next_start] + second + base[next_end:]
