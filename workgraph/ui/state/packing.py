"""The undo history as text that is small enough for a browser tab's storage, and back.

Drafts refer by number to versions of the files. Each version is stored as its difference from the one before.
"""

import base64
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import msgspec

from workgraph.errors import ReadError
from workgraph.formats.files.unpacking import Assumed
from workgraph.limits import INPUT_BYTES
from workgraph.model import NOTHING, Record, Source
from workgraph.sharing import snapshot
from workgraph.ui.session import MOST_HISTORY_CHARACTERS, Session
from workgraph.ui.state.drafts import Draft, Files, Upload, changed_span

ROOM = 4_000_000  # characters; a browser gives a tab about five million
_MOST_UNPACKED = MOST_HISTORY_CHARACTERS + 3 * INPUT_BYTES.most

# Each changed file's span, by name, and then all the names if they are not the same as before.
_Difference = tuple[dict[str, tuple[int, int, str]], list[str] | None]
_Source = tuple[int, str | None, str | None, str, int]  # a `Source`, with the numbers of its files and facts


class History(NamedTuple):
    past: list[Draft]
    draft: Draft
    future: list[Draft]


class _Upload(msgspec.Struct, array_like=True):
    files: int
    secured: int
    encodings: dict[str, str]
    served: str


class _Draft(msgspec.Struct, array_like=True):
    upload: str
    source: _Source
    opened: _Source
    link: int  # a snapshot's link is long, and every step would repeat it
    revision: int | None
    unparsed: int | None


class _Packed(msgspec.Struct):
    owner: str
    versions: list[str]
    links: list[str]
    records: list[Record]
    uploads: dict[str, _Upload]
    drafts: list[_Draft]
    at: int  # the position of the draft on screen


class _FirstRelease(msgspec.Struct):
    """What version 0.2 kept, and a tab that is open during an upgrade still holds."""

    source: str
    opened: str
    link: str = ""
    revision: int | None = None
    unparsed: str | None = None
    owner: str = ""


@dataclass
class Packer:
    """Remembers the differences that it last worked out, so that an edit costs one more and not all again."""

    # By the identity of two versions. Each entry holds on to both, so that no other object takes their identity.
    _known: dict[tuple[int, int], tuple[Files, Files, str]] = field(default_factory=dict)
    _packed_for: object = None
    _packed: tuple[str | None, bool] = (None, False)

    def pack(self, session: Session, owner: str) -> tuple[str | None, bool]:
        """As much of the history as fits, if any does, and whether that holds all the edits of the open upload."""
        assert session.draft
        upload = session.draft.upload
        state = ([*session.past], session.draft, [*session.future], upload.files, upload.secured, owner)
        if state != self._packed_for:
            known, self._known = self._known, {}
            tries = ((self._pack(history, owner, known), complete) for history, complete in _ever_smaller(session))
            self._packed_for, self._packed = (
                state,
                next((each for each in tries if len(each[0]) <= ROOM), (None, False)),
            )
        return self._packed

    def _pack(self, history: History, owner: str, known: dict[tuple[int, int], tuple[Files, Files, str]]) -> str:
        versions: list[str] = []
        numbers: dict[int, int] = {}
        last = NOTHING

        def number(files: Files) -> int:
            nonlocal last
            if id(files) not in numbers:
                pair = id(last), id(files)
                self._known[pair] = self._known.get(pair) or known.get(pair) or (last, files, _encode(last, files))
                numbers[id(files)], last = len(versions), files
                versions.append(self._known[pair][2])
            return numbers[id(files)]

        drafts = [*history.past, history.draft, *reversed(history.future)]
        links = list(dict.fromkeys(draft.link for draft in drafts))
        records = list(dict.fromkeys(each.facts for draft in drafts for each in (draft.opened, draft.source)))
        uploads, packed = {}, []
        for draft in drafts:
            upload = draft.upload
            uploads[upload.id] = _Upload(
                number(upload.files), number(upload.secured), {**upload.encodings}, upload.served
            )
            opened, source = (
                (number(each.files), *each[1:-1], records.index(each.facts)) for each in (draft.opened, draft.source)
            )
            unparsed = number(draft.unparsed) if draft.unparsed else None
            packed.append(_Draft(upload.id, source, opened, links.index(draft.link), draft.revision, unparsed))
        return json.dumps(
            msgspec.to_builtins(_Packed(owner, versions, links, records, uploads, packed, len(history.past)))
        )


def _ever_smaller(session: Session) -> Iterator[tuple[History, bool]]:
    draft, past = session.draft, session.past
    assert draft and session.analysis
    yield History(past, draft, session.future), True
    yield History([each for each in past[-10:] if each.upload is draft.upload], draft, []), True
    yield History([], draft, []), True
    own = session.analysis.plan.source.files
    if len(own) < len(draft.source.files):  # the plan without the rest of the folder that it came in
        names = own.keys() | (draft.unparsed or {}).keys()

        def cut(files: Files) -> Files:
            return {name: text for name, text in files.items() if name in names}

        source, opened = (each._replace(files=cut(each.files)) for each in (draft.source, draft.opened))
        upload = replace(draft.upload, files=cut(draft.upload.files), secured=cut(draft.upload.secured))
        alone = replace(draft, upload=upload, source=source, opened=opened)
        yield History([], alone, []), draft.changed_files.keys() <= names


def _encode(old: Files, new: Files) -> str:
    spans = {name: changed_span(old.get(name, ""), text) for name, text in new.items() if old.get(name) != text}
    text = json.dumps([spans, list(new) if [*old] != [*new] else None], ensure_ascii=False)
    return base64.b64encode(zlib.compress(snapshot.to_bytes(text), 3)).decode()


def unpack(text: str, owner: str) -> History | None:
    """None if it is damaged, or another user's: the page must open in any case."""
    try:
        data = json.loads(text)
        if data["owner"] != owner:
            return None
        if "versions" not in data:
            return _upgraded(msgspec.convert(data, _FirstRelease))
        return _history(msgspec.convert(data, _Packed))
    except (ValueError, LookupError, TypeError, RecursionError, zlib.error, msgspec.ValidationError, ReadError):
        return None


def _history(packed: _Packed) -> History:
    versions = list(_versions(packed.versions))
    uploads = {
        id: Upload(versions[each.files], versions[each.secured], each.encodings, each.served, id)
        for id, each in packed.uploads.items()
    }
    for each in packed.uploads.values():  # the reader warns of text whose encoding was assumed
        files = versions[each.files]
        for name in (name for name in files if each.encodings.get(name) == "cp1252"):
            files[name] = Assumed(files[name])

    def source(numbered: _Source) -> Source:
        return Source(versions[numbered[0]], *numbered[1:-1], packed.records[numbered[-1]])

    drafts = [
        Draft(
            uploads[each.upload],
            source(each.source),
            source(each.opened),
            packed.links[each.link],
            each.revision,
            None if each.unparsed is None else versions[each.unparsed],
        )
        for each in packed.drafts
    ]
    return History(drafts[: packed.at], drafts[packed.at], drafts[: packed.at : -1])


def _versions(encoded: list[str]) -> Iterator[dict[str, str]]:
    """The browser may send anything, so what it unpacks to is bounded."""
    files: dict[str, str] = {}
    room = _MOST_UNPACKED
    for each in encoded:
        text = snapshot.to_text(zlib.decompressobj().decompress(base64.b64decode(each), room))
        spans, names = msgspec.convert(json.loads(text), _Difference)
        changed = {
            name: files.get(name, "")[:start] + middle + files.get(name, "")[end:]
            for name, (start, end, middle) in spans.items()
        }
        files = {
            name: changed[name] if name in changed else files[name] for name in (files if names is None else names)
        }
        room -= len(files) + sum(map(len, changed.values()))
        if room <= 0:
            raise ReadError("The history is too large.")
        yield files


def _upgraded(old: _FirstRelease) -> History:
    source, opened = snapshot.decode(old.source).source, snapshot.decode(old.opened).source
    unparsed = None if old.unparsed is None else {min(source.files): old.unparsed}
    return History([], Draft(Upload(opened.files, opened.files), source, opened, old.link, old.revision, unparsed), [])
