"""A path on disk → the text of the files that may hold its plan, and where they lie."""

from pathlib import Path

from workgraph.formats.files.unpacking import SIDE_SUFFIX, decode_files, files_at
from workgraph.formats.reader import origins_of
from workgraph.formats.registry import FORMATS
from workgraph.model import Source


def source_at(
    path: str | Path, tag: str | None = None, format: str | None = None, encodings: dict[str, str] | None = None
) -> Source:
    """For a file, a folder or a ZIP. Raises ReadError."""
    root = Path(path)
    data, folder = files_at(root), root if root.is_dir() else root.parent
    if companions := _companions(root):
        above, paths = companions
        data = {(folder / name).relative_to(above).as_posix(): content for name, content in data.items()}
        data |= {path.relative_to(above).as_posix(): files_at(path)[path.name] for path in paths}
        folder = above
    files = decode_files(data, encodings)
    if len(data) == 1 and root.is_file() and root.name not in origins_of(files):
        folder = root  # a ZIP, whose members are named from within it
    if folder.is_absolute() and folder.is_relative_to(Path.cwd()):
        folder = folder.relative_to(Path.cwd())
    return Source(files, tag, format, folder.as_posix() if folder.parts else "")


def _companions(root: Path) -> tuple[Path, list[Path]] | None:
    """The folder above the path in which its tool keeps more of the plan, such as the statuses, and those files."""
    for format in FORMATS:
        for ending, globs in format.beside.items():
            if root.match(ending):
                above = root.parents[ending.count("/")]
                if paths := _matching(above, *globs):
                    return above, paths + _matching(above, f"tasks{SIDE_SUFFIX}")
    return None


def _matching(folder: Path, *globs: str) -> list[Path]:
    """No link is followed, whether it is the file or a folder on the way to it."""
    found = (path for glob in globs for path in folder.glob(glob) if path.is_file())
    return [path for path in found if path.resolve() == folder.resolve() / path.relative_to(folder)]
