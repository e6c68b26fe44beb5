"""The files that a project's tools and languages tie to a task's *core* files, and that a plan seldom spells out."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from workgraph.lazy import cached_property
from workgraph.repository.facts import LOCK_FILES, manager_of
from workgraph.repository.files import Repository, nearest_above
from workgraph.repository.lookups import BARRELS
from workgraph.suggesting.layout import test_name
from workgraph.suggesting.signals import Reason, Strengths

_INSTALLS = re.compile(
    r"\b(?:npm i|p?npm install|(?:pnpm|yarn|bun|uv|poetry|cargo|bundle)(?: --filter \S++)? add|go get|composer require)"
    r"(?: (?!-g\b|--global)-\S++)*+ (?!(?:and|at|in|on|from|then|to)\b)[@a-z][\w@/.-]*+"
)
_GENERATES = re.compile(r"\b(?:drizzle-kit |db:)generate\b")
_MIGRATION = re.compile(r"(\d{4})_.*\.sql")
_JOURNAL = "meta/_journal.json"  # in a folder of Drizzle's migrations
_NEARNESS = (1, 0.5, 0.5)  # of a barrel in a file's own folder, and in the two above


@dataclass(frozen=True)
class Conventions:
    repository: Repository
    paths: frozenset[str]  # those that exist, and those that tasks create
    recency: Strengths

    def manifests(self, text: str, core: Strengths, named: Strengths) -> Iterator[Reason]:
        """Manifests and lock files. Only a lock file that an install rewrites has strength 1, which makes it likely."""
        installs = {command.split()[0]: command for command in _INSTALLS.findall(text)}  # by package manager
        for manifest in dict.fromkeys(nearest_above(path, LOCK_FILES, self.paths) for path in core):
            package = manifest, self._lock_file(manifest)
            yield from ((path, 0.3, "A new dependency of its package would change it.") for path in package)
            for name in LOCK_FILES.get(posixpath.basename(manifest), ()):
                if command := installs.get(manager_of(name)):
                    yield from ((path, 0.8, f"The task runs `{command}`.") for path in package)
                    lock = nearest_above(manifest, [name], self.paths)
                    yield lock, 1, f"The task runs `{command}`, which rewrites this lock file."
        for path, strength in {**named, **core}.items():
            yield self._lock_file(path), 0.6 * strength, f"It is the lock file of {path}."

    def _lock_file(self, manifest: str) -> str:
        """A project that changed its package manager may keep the old one's file, so the livelier one counts."""
        names = LOCK_FILES.get(posixpath.basename(manifest), ())
        found = (nearest_above(manifest, [name], self.paths) for name in names)
        return max(found, key=lambda lock: (bool(lock), lock.count("/"), self.recency.get(lock, 0)), default="")

    def scaffolding(self, text: str, core: Strengths) -> Iterator[Reason]:
        """What a new package needs."""
        for path, strength in core.items():
            folder, name = posixpath.split(path)
            is_new, marker = path not in self.repository.files, posixpath.join(folder, "__init__.py")
            if name.endswith(".py") and folder and folder not in self.repository.by_folder and marker not in self.paths:
                yield marker, strength, f"It makes a package of the new folder {folder}/."
            if name in LOCK_FILES and is_new:
                yield ".gitignore", 0.5 * strength, f"The new {path} brings build output to ignore."
            if name in LOCK_FILES and not self._lock_file(path) and (lock := _first_lock(name, text)):
                # The packages of a workspace share one, beside the manifest above them.
                workspace = posixpath.dirname(nearest_above(folder, [name], self.paths) or path)
                yield posixpath.join(workspace, lock), 0.8 * strength, f"The first install for {path} writes it."
        if "gitignore" in text:
            yield ".gitignore", 0.5, "The task speaks of it."

    def barrels(self, core: Strengths) -> Iterator[Reason]:
        """The files that export the modules of a new file's folder."""
        for path in (path for path in core if path not in self.repository.files and not test_name(path)):
            folder = path
            for nearness in _NEARNESS:
                folder = posixpath.dirname(folder)
                for name in BARRELS.get(posixpath.splitext(path)[1], ()):
                    if self._exports(barrel := posixpath.join(folder, name)):
                        yield barrel, nearness * core[path], f"It may have to export the new {path}."

    def _exports(self, barrel: str) -> bool:
        """An empty one only marks a package."""
        return barrel in self.paths and (barrel not in self.repository.files or bool(self.repository.text(barrel, 1)))

    def snapshots(self, text: str, core: Strengths) -> Iterator[Reason]:
        """Drizzle writes a snapshot of the schema with each migration that it generates, under the same number."""
        if not (command := _GENERATES.search(text)):
            return
        for folder, numbers in self._migrations.items():
            own = _numbers([path for path in core if posixpath.dirname(path) == folder])
            number = max(set(own) - set(numbers), default=max(numbers, default=-1) + 1)
            snapshot = posixpath.join(folder, f"meta/{number:04}_snapshot.json")
            yield snapshot, 1, f"`{command[0]}` writes it with migration {number:04}."

    @cached_property
    def _migrations(self) -> Mapping[str, Sequence[int]]:
        """The numbers that are taken, by folder."""
        journals = (path for path in sorted(self.paths) if f"/{path}".endswith(f"/{_JOURNAL}"))
        folders = (journal.removesuffix(_JOURNAL).rstrip("/") for journal in journals)
        return {folder: _numbers(self.repository.by_folder.get(folder, ())) for folder in folders}


def _numbers(paths: Sequence[str]) -> list[int]:
    return [int(found[1]) for path in paths if (found := _MIGRATION.fullmatch(posixpath.basename(path)))]


def _first_lock(manifest: str, text: str) -> str:
    """That of the package manager which the text names. Empty if there is no telling."""
    locks, words = LOCK_FILES[manifest], set(text.replace("`", " ").split())
    usual = "package-lock.json" if manifest == "package.json" else "" if locks[1:] else locks[0]
    return next((lock for lock in locks if manager_of(lock) in words), usual)
