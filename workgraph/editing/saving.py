"""Saves a plan over its file, whole or not at all."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from workgraph.errors import EditError
from workgraph.formats import decode_text


def save_in_place(path: str | Path, original: bytes, text: str) -> None:
    """`original` is what the file held when it was read. Raises EditError, and then the file is as it was."""
    encoding = decode_text(original)[1]
    try:
        data = text.encode(encoding)
    except UnicodeEncodeError as error:
        cause = f"Its encoding cannot hold {text[error.start]!r}. Save the file as UTF-8, and try again."
        raise EditError(cause, str(path)) from None
    try:
        _replace(Path(path).resolve(strict=True), original, data, str(path))
    except OSError as error:
        raise EditError(f"It could not be saved: {error.strerror or error}.", str(path)) from None


def _replace(target: Path, original: bytes, data: bytes, name: str) -> None:
    if not target.is_file() or not os.access(target, os.W_OK):  # renaming over it would succeed all the same
        raise EditError("It could not be saved: it is read-only, or no ordinary file.", name)
    descriptor, draft = tempfile.mkstemp(prefix=".workgraph-", suffix=".tmp", dir=target.parent)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(descriptor)
        with suppress(PermissionError, AttributeError):  # not every user may, and Windows has no owners of this kind
            os.chown(draft, target.stat().st_uid, target.stat().st_gid)
        shutil.copymode(target, draft)
        if target.read_bytes() != original:  # checked last, to leave another writer the least time
            raise EditError("It has changed since it was read, so nothing was saved. Try again.", name)
        Path(draft).replace(target)
    finally:
        Path(draft).unlink(missing_ok=True)
