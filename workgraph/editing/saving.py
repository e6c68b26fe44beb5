"""Saves a plan's changed files, each whole or not at all."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from workgraph.editing.own_files import is_export
from workgraph.errors import EditError, ReadError, StaleError
from workgraph.formats import decode_text
from workgraph.formats.reader import SHEET_SUFFIX
from workgraph.model import Plan

_DRAFT_PREFIX, _DRAFT_SUFFIX = ".workgraph-", ".tmp"


def files_to_save(before: Plan, after: Plan) -> dict[str, str]:
    """The text of each file that differs, by name."""
    kept = {after.side_file} if is_export(before) else after.source.files
    return {
        name: text
        for name, text in after.source.files.items()
        if name in kept and text != before.source.files.get(name)
    }


def save(before: Plan, after: Plan) -> list[str]:
    """Writes what differs over the files that `before` was loaded from, and gives their paths. Raises EditError."""
    source, changed = before.source, files_to_save(before, after)
    if not changed:
        return []
    if (before.format, before.side_file) != (after.format, after.side_file) or not before.side_file:
        raise EditError("Only a plan that was loaded from files, and is still in their format, can be saved over them.")
    folder = Path(source.folder or ".")
    try:
        with _locked((folder / before.side_file).parent):
            targets = {name: _target(folder, name, is_named=name in source.files) for name in changed}
            # Checked last, to leave a writer that knows nothing of the lock the least time.
            with _drafts({targets[name]: _encoded(targets[name], text) for name, text in changed.items()}) as drafts:
                for name in {**source.files, **changed}:
                    _refuse_if_changed(folder, name, source.files.get(name))
                for target, draft in drafts.items():
                    draft.replace(target)
    except NotADirectoryError:
        raise EditError("A plan in an archive cannot be saved. Unpack it first.", source.folder) from None
    except OSError as error:
        raise EditError(f"It could not be saved: {error.strerror or error}.", str(error.filename or "")) from None
    return [source.path_of(name) for name in changed]


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """One save at a time. A lock on the folder itself leaves no file behind, and ends with its process."""
    if sys.platform == "win32":  # which cannot lock a folder
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _target(folder: Path, name: str, is_named: bool) -> Path:
    """A link is followed only where the plan was read through it."""
    path = folder / name
    target = path.resolve()
    if not path.parent.resolve().is_relative_to(folder.resolve()) or (path.is_symlink() and not is_named):
        raise EditError("It could not be saved: it lies outside the plan's folder.", str(path))
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):  # a rename would succeed all the same
        raise EditError("It could not be saved: it is read-only, or no ordinary file.", str(path))
    return target


def _encoded(target: Path, text: str) -> bytes:
    try:
        return text.encode(decode_text(target.read_bytes())[1] if target.exists() else "utf-8")
    except UnicodeEncodeError as error:
        cause = f"Its encoding cannot hold {text[error.start]!r}. Save the file as UTF-8, and try again."
        raise EditError(cause, str(target)) from None


@contextmanager
def _drafts(contents: Mapping[Path, bytes]) -> Iterator[dict[Path, Path]]:
    """A full copy beside each target, so that a full disk stops the save before any file is replaced."""
    folders = {target.parent for target in contents}
    try:
        yield {target: _draft(target, data) for target, data in contents.items()}
    finally:  # this also clears what a save that was killed has left
        for draft in [draft for folder in folders for draft in folder.glob(f"{_DRAFT_PREFIX}*{_DRAFT_SUFFIX}")]:
            draft.unlink(missing_ok=True)


def _draft(target: Path, data: bytes) -> Path:
    descriptor, draft = tempfile.mkstemp(_DRAFT_SUFFIX, _DRAFT_PREFIX, target.parent)
    with os.fdopen(descriptor, "wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(descriptor)
    like = target if target.exists() else target.parent
    with suppress(PermissionError, AttributeError):  # not every user may, and Windows has no owners of this kind
        os.chown(draft, like.stat().st_uid, like.stat().st_gid)
    shutil.copymode(like, draft)
    if like != target:  # a new file is as open as its folder, but is no program
        Path(draft).chmod(like.stat().st_mode & 0o666)
    return Path(draft)


def _refuse_if_changed(folder: Path, name: str, text: str | None) -> None:
    """`text` is None for a file that was not there."""
    path = folder / name
    if SHEET_SUFFIX.search(name):  # a workbook is never written
        return
    with suppress(ReadError):  # it is no longer text
        if (decode_text(path.read_bytes())[0] if path.exists() else None) == text:
            return
    raise StaleError("It has changed since it was read, so nothing was saved. Try again.", str(path))
