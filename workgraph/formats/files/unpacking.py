"""Paths, archives and bytes → text, by file name."""

import codecs
import glob
import io
import os
import posixpath
from collections.abc import Collection, Iterator, Mapping
from itertools import takewhile
from pathlib import Path

from workgraph import limits
from workgraph.errors import LimitError, ReadError

SPOILT = "\0"  # starts the text of a file that could not be decoded; the reason follows
_NO_ACCESS = b"\0no access"  # stands for the bytes of a file that may not be read
SIDE_SUFFIX = ".workgraph.yaml"
_ZIP_START = (b"PK\x03\x04", b"PK\x05\x06")
_OLD_OFFICE_START = b"\xd0\xcf\x11\xe0"
SKIPPED_FOLDERS = frozenset({
    ".git", ".hg", ".svn", "node_modules", "bower_components", "site-packages", ".venv", "venv", ".tox", ".nox",
    "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", ".cache", ".next", ".nuxt", ".gradle",
    ".terraform", ".idea", ".vscode", "dist", "build", "target", "vendor", "coverage", "templates", "__MACOSX",
})  # fmt: skip
# A name never makes a file a plan. It only saves reading a project's code, pictures and databases.
PLAN_SUFFIXES = frozenset({
    ".json", ".jsonc", ".jsonl", ".ndjson", ".yaml", ".yml", ".md", ".markdown", ".mdx", ".mmd", ".mermaid", ".csv",
    ".tsv", ".tab", ".txt", ".xlsx", ".xlsm",
})  # fmt: skip


class Assumed(str):
    """Text that was taken for Windows-1252. Nearly any bytes fit that encoding, so its letters may be wrong."""

    __slots__ = ()


def files_at(path: str | Path) -> dict[str, bytes]:
    """The file with its side files, or the folder's files that could belong to a plan, by their names within it."""
    root = Path(path)
    try:
        if not root.is_dir():
            with root.open("rb") as stream:
                data = stream.read(limits.INPUT_BYTES.most + 1)
            limits.INPUT_BYTES.enforce(len(data), root.name)
            sides = root.parent.glob(f"{glob.escape(root.stem)}*{SIDE_SUFFIX}")
            beside = (side for side in sides if side.name.startswith(f"{root.stem}.") and not side.is_symlink())
            return {side.name: side.read_bytes() for side in beside} | {root.name: data}
        entries = dict(sorted(_walk(root), key=lambda found: found[0].split("/")))
        limits.INPUT_BYTES.enforce(sum(entry.stat().st_size for entry in entries.values()), str(root))
        return {name: _contents(entry) for name, entry in entries.items()}
    except OSError as error:
        raise ReadError(f"{error.strerror or error}.", str(error.filename or path)) from None


def last_change(path: str | Path) -> int:
    """Differs once a file that `files_at` reads has changed, come or gone."""
    root = Path(path)
    try:
        if not root.is_dir():
            return hash((root, root.stat().st_mtime_ns))
        files = ((name, entry.stat().st_mtime_ns, os.access(entry, os.R_OK)) for name, entry in _walk(root))
        return hash(frozenset(files))
    except OSError:
        return 0


def _walk(root: Path) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Each file with its name within the root. Over a large project, `Path` objects would take most of the time."""
    folders = [""]
    for folder in folders:
        if not os.access(root / folder, os.R_OK | os.X_OK):
            continue
        entries = list(os.scandir(root / folder))
        is_environment = any(entry.name == "pyvenv.cfg" for entry in entries)
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if not is_environment and entry.name not in SKIPPED_FOLDERS:
                    folders.append(f"{folder}{entry.name}/")
            elif _could_hold_plan(entry.name) and entry.is_file(follow_symlinks=False):
                yield folder + entry.name, entry


def _contents(entry: os.DirEntry[str]) -> bytes:
    if not os.access(entry, os.R_OK):
        return _NO_ACCESS
    with io.FileIO(entry) as stream:
        return stream.readall()


def _could_hold_plan(name: str) -> bool:
    name = name.rpartition("/")[2]
    return posixpath.splitext(name)[1].lower() in PLAN_SUFFIXES and not name.startswith(("._", "~$"))


def _worth_reading(names: Collection[str]) -> list[str]:
    """Of several files, those that a walk of their folder would find, and any archive beside them."""
    if len(names) == 1:
        return list(names)
    folders = {name: name.split("/")[:-1] for name in names}
    shared = takewhile(lambda steps: len(set(steps)) == 1, zip(*folders.values(), strict=False))
    chosen = len(list(shared))  # the folder that the user picked may have any name
    return sorted(
        name
        for name, folder in folders.items()
        if SKIPPED_FOLDERS.isdisjoint(folder[chosen:]) and (_could_hold_plan(name) or not folder)
    )


def decode_text(data: bytes) -> tuple[str, str]:
    """The text, and the encoding that turns it into the same bytes again. Raises ReadError."""
    if data.isascii() and b"\0" not in data:  # most files, and a plan may have thousands
        return data.decode(), "utf_8"
    from charset_normalizer import from_bytes

    # With a sample of one byte, the first encoding that fits wins. Judged by how natural the result looks, one short
    # UTF-8 file in twenty and half of the Windows ones came out wrong. Any further encoding takes Western files too.
    encodings = ["utf_8", "utf_16", "cp1252"]
    match = from_bytes(data, 1, 1, threshold=100, cp_isolation=encodings, preemptive_behaviour=False).best()
    if match is None or "\0" in str(match)[:4]:
        raise ReadError("This is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    if data.startswith(codecs.BOM_UTF16_BE):  # Python has no codec that writes this mark, so it stays in the text
        return f"\ufeff{match}", "utf_16_be"
    return str(match), "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding


def decode_files(files: Mapping[str, bytes], encodings: dict[str, str] | None = None) -> dict[str, str]:
    """Text by name, with ZIPs unpacked and each sheet of a workbook as CSV, named as in "plan.xlsx/Sheet1".

    A single file that cannot be decoded raises ReadError. Among several it is kept, as `SPOILT` and the reason.
    `encodings` is filled with that of each text file.
    """
    names = _worth_reading(files)
    limits.INPUT_BYTES.enforce(sum(len(files[name]) for name in names))
    budget = limits.Budget()
    texts: dict[str, str] = {}
    pending = [(_safe_name(name), files[name], True) for name in reversed(names)]
    while pending:
        name, data, outermost = pending.pop()
        try:
            if data == _NO_ACCESS:
                raise ReadError("You have no permission to read it.")
            if data.startswith(_OLD_OFFICE_START):
                raise ReadError("This is an old (XLS) or password-protected Office file. Save it as XLSX or CSV.")
            if not data.startswith(_ZIP_START):
                budget.spend(len(data) if outermost else 0)
                text, encoding = decode_text(data)
                texts[name] = Assumed(text) if encoding == "cp1252" else text
                if encodings is not None:
                    encodings[name] = encoding
                continue
            members, is_workbook = _unzip(data, budget)
            if is_workbook:
                from workgraph.formats.files import workbook

                texts |= {f"{name}/{sheet}": text for sheet, text in workbook.sheets(data, members, budget).items()}
            elif outermost:
                folder = f"{name}/" if len(names) > 1 else ""
                pending += [(folder + member, members[member], False) for member in reversed(members)]
        except ReadError as error:
            if isinstance(error, LimitError) or (len(names) == 1 and outermost):
                raise type(error)(error.cause, name) from None
            if _could_hold_plan(name) or data.startswith(_ZIP_START):
                texts[name] = SPOILT + error.cause
    return texts


def _safe_name(name: str) -> str:
    return name.encode(errors="replace").decode().replace("\\", "/")


def _unzip(data: bytes, budget: limits.Budget) -> tuple[dict[str, bytes], bool]:
    """The members that matter, and whether they make up a workbook."""
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = {_safe_name(entry.filename): entry for entry in archive.infolist() if entry.file_size}
            if "mimetype" in entries or "xl/workbook.bin" in entries:
                raise ReadError("OpenDocument and XLSB files cannot be read. Save it as XLSX or CSV.")
            is_workbook = "xl/workbook.xml" in entries
            names = [name for name in entries if "/media/" not in name] if is_workbook else _worth_reading(entries)
            budget.spend(sum(entries[name].file_size for name in names))
            members = {}
            for name in names:
                if entries[name].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ReadError("This archive is not compressed in the usual way. Unpack it first.")
                with archive.open(entries[name]) as member:
                    members[name] = member.read(entries[name].file_size + 1)  # the stated size may be untrue
            return members, is_workbook
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError):
        raise ReadError("This archive or workbook is damaged, or needs a password. Save it again.") from None
