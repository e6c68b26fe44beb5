"""A repository's files as they are now, and what has changed of late."""

import posixpath
from collections.abc import Collection, Container, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from workgraph.grouping import grouped
from workgraph.lazy import cached_property
from workgraph.model import Plan
from workgraph.repository.git import open_repository, shown

RECENT_COMMITS = 200
_LARGEST_FILE = 1_000_000  # bytes that are read of one
_TOOLS_FOLDERS = (".planning", ".taskmaster", ".beads")  # in which a tool keeps its state beside the plan


def own_files(plan: Plan, root: Path) -> list[str]:
    """The plan's files and folders, from the repository's root. They are nobody's work."""
    paths = [Path(plan.source.path_of(name)).resolve() for name in (*plan.source.files, plan.side_file) if name]
    files = [path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)]
    tasks = {task.location.file for task in plan.tasks}
    home = [posixpath.dirname(files[-1])] if files and len(tasks) > 1 else []  # a folder with a file for each task
    state = [top for file in files if (top := file.partition("/")[0]) in _TOOLS_FOLDERS]
    return list(dict.fromkeys(filter(None, [*files, *home, *state])))


def stem_of(path: str) -> str:
    """The file's name without its ending."""
    return posixpath.splitext(posixpath.basename(path))[0]


def nearest_above(path: str, names: Collection[str], files: Container[str]) -> str:
    """The first of the files with one of these names in the path's folder, or in the nearest one above."""
    while path:
        path = posixpath.dirname(path)
        if found := next((each for name in names if (each := posixpath.join(path, name)) in files), None):
            return found
        path = path.strip("/")
    return ""


class Commit(NamedTuple):
    subject: str
    paths: Sequence[str]


class Repository:
    """Each part is read when it is first needed, and then kept. Open it again to see later changes."""

    def __init__(self, folder: str | Path) -> None:
        """Raises ReadError."""
        self.git = open_repository(folder)
        self._folders: dict[str, Path | None] = {}  # resolving is slow, and thousands of files may be read

    @cached_property
    def files(self) -> frozenset[str]:
        """Tracked or not, but not ignored."""
        listed = self.git.run_for_bytes("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return frozenset(listed.decode(errors="backslashreplace").split("\0")[:-1])

    @cached_property
    def by_folder(self) -> Mapping[str, Sequence[str]]:
        return grouped((path.rpartition("/")[0], path) for path in sorted(self.files))

    @cached_property
    def by_name(self) -> Mapping[str, Sequence[str]]:
        """By the last segment, in lower case."""
        return grouped((path.rpartition("/")[2].lower(), path) for path in sorted(self.files))

    def exists(self, path: str) -> bool:
        """Also an ignored file, such as `.env` or what a build leaves."""
        return (found := self._inside(path)) is not None and found.exists()

    def text(self, path: str, most: int = _LARGEST_FILE) -> str:
        """Empty for what cannot be read."""
        found = self._inside(path)
        try:
            if found is None or not found.is_file():
                return ""
            with found.open("rb", buffering=0) as stream:
                return stream.read(most).decode(errors="replace")
        except OSError:
            return ""

    def _inside(self, path: str) -> Path | None:
        """A plan must not learn of anything outside the repository, by `..` or through a link."""
        folder, name = posixpath.split(path)
        if folder not in self._folders:
            self._folders[folder] = self._resolved(folder)
        if name in ("..", ".git") or (parent := self._folders[folder]) is None:
            return self._resolved(path)
        try:
            return self._resolved(path) if (found := parent / name).is_symlink() else found
        except OSError:
            return None

    def _resolved(self, path: str) -> Path | None:
        try:
            found = (self.git.root / path).resolve()
        except (OSError, ValueError, RuntimeError):
            return None
        return found if found.is_relative_to(self.git.root) and ".git" not in path.split("/") else None

    def commits(self, most: int = RECENT_COMMITS) -> list[Commit]:
        """The latest first, without merges."""
        options = ("--no-merges", "--no-renames", "--name-only", "--no-ext-diff", "-z", "--format=%x01%s")
        entries = shown(self.git.run("log", f"--max-count={most}", *options, may_fail=True)).split("\x01")[1:]
        parts = (entry.split("\0") for entry in entries)
        return [Commit(subject, [path.lstrip("\n") for path in paths if path]) for subject, *paths in parts]
