"""The kinds of evidence that a task will change a file. Each gives files a strength from 0 to 1, and can say why."""

import heapq
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from math import sqrt
from typing import NamedTuple, TypeVar

from workgraph.grouping import grouped
from workgraph.lazy import cached_property
from workgraph.model import Task
from workgraph.repository.facts import LOCK_FILES
from workgraph.repository.files import Commit, Repository, nearest_above
from workgraph.repository.lookups import lock_file
from workgraph.suggesting.layout import Layout, test_name
from workgraph.suggesting.named import files_of_tasks
from workgraph.suggesting.search import Index, Query, shares
from workgraph.wording import count, names, quote, shorten

Key = TypeVar("Key")
Strengths = Mapping[str, float]
Reason = tuple[str, float, str]  # a path, its strength, and why

_COMMITS = 500
_LARGEST_COMMIT = 50  # files: one with more is a move or a reformatting, and links nothing
_HALF_LIFE = 20  # commits, for how recent a change is
_MOST_RECENT = 200  # files
_BYTES_IN_ALL, _LEAST_BYTES, _MOST_BYTES = 15_000_000, 500, 100_000  # that are searched: in all, and of one file
_BYTES_OF_IMPORTS = 2000
_LOCKS = frozenset(name for locks in LOCK_FILES.values() for name in locks)
_IMPORTED = re.compile(
    r"""from ['"][^'"\n]*/([^/'"\n]+?)(?:\.[jt]sx?)?['"]|^from (?:\w*+\.)*+(\w+) import""", re.MULTILINE
)
_INSTALLS = re.compile(
    r"\b(?:npm i|p?npm install|(?:pnpm|yarn|bun|uv|poetry|cargo|bundle)(?: --filter \S++)? add|go get|composer require)"
    r"(?: -\S++)*+ (?!(?:and|at|in|from|then|to)\b)[@a-z][\w@/.-]*+"
)


class Signal(NamedTuple):
    strengths: Strengths
    why: Callable[[str], str]  # of one of those files


def strongest(strengths: Mapping[Key, float], most: int) -> dict[Key, float]:
    return {key: strengths[key] for key in heapq.nlargest(most, strengths, key=strengths.__getitem__)}


def _signal(reasons: Iterable[Reason]) -> Signal:
    """A file keeps its strongest reason."""
    best = {path: (strength, why) for path, strength, why in sorted(reasons, key=lambda each: each[1]) if path}
    return Signal({path: strength for path, (strength, _) in best.items()}, lambda path: best[path][1])


def _first_lock(manifest: str, text: str) -> str:
    """That of the package manager which the text names. Empty if there is no telling."""
    locks, words = LOCK_FILES[manifest], set(text.replace("`", " ").split()) - {"package"}
    usual = "package-lock.json" if manifest == "package.json" else "" if locks[1:] else locks[0]
    return next((lock for lock in locks if re.split("[.-]", lock)[0] in words), usual)


class Evidence:
    """What is read once for a whole plan. `is_work` is false of the planning tool's own files."""

    def __init__(self, tasks: Sequence[Task], repository: Repository, is_work: Callable[[str], bool]) -> None:
        self.repository = repository
        self.files = frozenset(filter(is_work, repository.files))
        self.layout = Layout(self.files)
        self.of_task = files_of_tasks(tasks, self.files, self.layout, is_work)
        self._commits = [
            Commit(commit.subject, kept)
            for commit in repository.commits(_COMMITS)
            if len(commit.paths) <= _LARGEST_COMMIT and (kept := [path for path in commit.paths if path in self.files])
        ]
        self._makers = {path: id for id, own in self.of_task.items() for path in own.own if path not in self.files}
        self._paths_to_come = self.files | self._makers.keys()  # with those that tasks create
        # The title says most, so its words count three times.
        self._queries = {task.id: Query(f"{task.title or ''} " * 2 + task.text) for task in tasks}
        self._contents = Index(self._texts())
        self._paths = Index((path, path) for path in sorted(self._paths_to_come))
        self._subjects = Index((str(age), commit.subject) for age, commit in enumerate(self._commits))
        self._tasks = Index((task.id, task.text) for task in tasks)

    def _texts(self) -> Iterator[tuple[str, str]]:
        """In a large repository, the files that changed of late whole, and an equal share of each of the rest."""
        recent, left = self._recent.strengths, _BYTES_IN_ALL
        paths = [*recent, *sorted(self.files - recent.keys())]
        for number, path in enumerate(paths):
            share = _MOST_BYTES if path in recent else left // (len(paths) - number)
            text = self.repository.text(path, min(_MOST_BYTES, max(_LEAST_BYTES, share)))
            if posixpath.basename(path) not in _LOCKS and "\0" not in text:
                left -= len(text)
                yield path, text

    def from_text(self, task: Task) -> dict[str, Signal]:
        own, query = self.of_task[task.id], self._queries[task.id]
        new = {path: strength for path, strength in own.named.items() if path not in self.files}
        folders = {posixpath.dirname(path) for path in own.declared}
        unclaimed = {
            path: 1
            for path, strength in new.items()
            if strength == 1 and path not in self._makers
            if (folder := posixpath.dirname(path)) in folders or folder in self.repository.by_folder
        }
        contents, paths = self._contents.search(query), self._paths.search(query)
        planned = {} if own.own else {path: score for path, score in paths.scores.items() if path in self._makers}

        def naming(path: str) -> str:
            if posixpath.basename(path) in (task.title or ""):
                return "The task's title names it."
            if path in own.edited:
                return f"The task says that it {'creates' if path in new else 'changes'} this file."
            return "The task names it, and it does not exist yet." if path in new else "The task names it."

        return {
            "edited": Signal(own.edited, naming),
            "named": Signal(own.named, naming),
            "new": Signal(new, naming),
            "unclaimed": Signal(unclaimed, naming),
            "contents": Signal(contents.scores, lambda path: f"It mentions {names(contents.shared_words(path)[:3])}."),
            "path": Signal(paths.scores, lambda path: f"Its path matches {names(paths.shared_words(path)[:3])}."),
            "planned": Signal(planned, lambda path: f"{quote(self._makers[path])} creates it."),
            "commits": self._like_commits(query),
            "tasks": self._like_tasks(task.id, query),
            "popular": self._popular,
            "recent": self._recent,
        }

    def _like_commits(self, query: Query) -> Signal:
        amounts: dict[str, float] = defaultdict(float)
        subjects: dict[str, str] = {}
        for age, likeness in strongest(self._subjects.search(query).scores, 10).items():
            subject, paths = self._commits[int(age)]
            for path in paths:
                amounts[path] += likeness**2 / sqrt(len(paths))
                subjects.setdefault(path, subject)
        return Signal(shares(amounts), lambda path: f'A similar commit changed it: "{shorten(subjects[path], 70)}".')

    def _like_tasks(self, id: str, query: Query) -> Signal:
        others = shares({other: score for other, score in self._tasks.search(query).scores.items() if other != id})
        return _signal(
            (path, likeness / len(paths) ** 0.25, f"The similar task {quote(other)} changes it.")
            for other, likeness in strongest(others, 5).items()
            for paths in [self.of_task[other].own]
            for path in paths
        )

    @cached_property
    def _popular(self) -> Signal:
        times, tasks = Counter(path for files in self.of_task.values() for path in files.own), len(self.of_task)
        return Signal(
            {path: each / tasks for path, each in times.items()},
            lambda path: f"The plan gives it to {times[path]} of {count(tasks, 'task')}.",
        )

    @cached_property
    def _recent(self) -> Signal:
        heat = {path: sum(0.5 ** (age / _HALF_LIFE) for age in ages) for path, ages in self._ages.items()}
        return Signal(
            {path: sqrt(share) for path, share in shares(strongest(heat, _MOST_RECENT)).items()},
            lambda path: f"It changed in {len(self._ages[path])} of {count(len(self._commits), 'recent commit')}.",
        )

    def from_files(self, task: Task, core: Strengths) -> dict[str, Signal]:
        """What tends to change along with the `core` files: the declared ones, or else the best guesses."""
        return {
            "test": _signal(chain(self._tests(core), self._importing_tests(core))),
            "new test": _signal(self._new_tests(core)),
            "together": _signal(self._changed_together(core)),
            "scaffold": _signal(self._scaffolding(task, core)),
            "companion": _signal(self._companions(core)),
            "manifest": _signal(self._manifests(task, core)),
        }

    def _manifests(self, task: Task, core: Strengths) -> Iterator[Reason]:
        """Manifests and lock files. Only a lock file that an install rewrites has strength 1, which makes it likely."""
        installs = _INSTALLS.search(task.text)
        for manifest in dict.fromkeys(nearest_above(path, LOCK_FILES, self._paths_to_come) for path in core):
            lock = lock_file(self.repository, manifest)
            if installs:
                yield manifest, 0.8, f"The task runs `{installs[0]}`."
                yield lock, 1, f"The task runs `{installs[0]}`, which rewrites this lock file."
            else:
                for path in (manifest, lock):
                    yield path, 0.3, "A new dependency of its package would change it."
        for path, strength in {**self.of_task[task.id].named, **core}.items():
            yield lock_file(self.repository, path), 0.6 * strength, f"It is the lock file of {path}."

    def _tests(self, core: Strengths) -> Iterator[Reason]:
        for path, strength in core.items():
            if (test := self.layout.test_of(path)) in self.files:
                yield test, strength, f"It tests {path}."

    def _new_tests(self, core: Strengths) -> Iterator[Reason]:
        for path, strength in core.items():
            if path not in self.files and (test := self.layout.test_of(path)) not in self.files:
                yield test, strength, f"This project would put the test of {path} here."

    def _importing_tests(self, core: Strengths) -> Iterator[Reason]:
        for path in filter(self.files.__contains__, core):
            tests = self._tests_by_import.get(posixpath.splitext(posixpath.basename(path))[0], ())
            yield from ((test, core[path] / sqrt(len(tests)), f"This test imports {path}.") for test in tests)

    @cached_property
    def _tests_by_import(self) -> Mapping[str, Collection[str]]:
        """By a module's name, in Python, JavaScript and TypeScript. Not one that many files share, such as `index`."""
        tops = ((test, self.repository.text(test, _BYTES_OF_IMPORTS)) for test in sorted(filter(test_name, self.files)))
        tests = grouped((name, test) for test, top in tops for name in set(map("".join, _IMPORTED.findall(top))))
        modules = Counter(posixpath.splitext(posixpath.basename(path))[0] for path in self.files)
        return {name: found for name, found in tests.items() if modules[name] == 1 and len(found) <= 100}

    def _scaffolding(self, task: Task, core: Strengths) -> Iterator[Reason]:
        """What a new package needs, and a plan seldom spells out."""
        for path in (path for path in core if path not in self.files):
            folder, name = posixpath.split(path)
            marker = posixpath.join(folder, "__init__.py")
            if (
                name.endswith(".py")
                and folder
                and folder not in self.repository.by_folder
                and marker not in self._makers
            ):
                yield marker, core[path], f"It makes a package of the new folder {folder}/."
            if name in LOCK_FILES:
                yield ".gitignore", 0.5 * core[path], f"The new {path} brings build output to ignore."
                if not lock_file(self.repository, path) and (lock := _first_lock(name, task.text)):
                    yield posixpath.join(folder, lock), 0.6 * core[path], f"The first install for {path} writes it."
        if "gitignore" in task.text:
            yield ".gitignore", 0.5, "The task speaks of it."

    def _changed_together(self, core: Strengths) -> Iterator[Reason]:
        for path, strength in core.items():
            found = self._along_with(self._ages.get(path, ()), strength, f"changed {path}")
            yield from (each for each in found if each[0] != path)

    @cached_property
    def _ages(self) -> Mapping[str, Sequence[int]]:
        """By file, the places in `_commits` of those that changed it, the latest first."""
        return grouped((path, age) for age, commit in enumerate(self._commits) for path in commit.paths)

    def _companions(self, core: Strengths) -> Iterator[Reason]:
        """Such as the journal of a folder of migrations, or the file that registers each route."""
        folders = {
            posixpath.dirname(path): core[path] for path in sorted(core, key=core.__getitem__) if path not in self.files
        }
        for folder, strength in folders.items():
            yield from self._along_with(self._additions.get(folder, ()), strength, f"added a file to {folder or '.'}/")

    @cached_property
    def _additions(self) -> Mapping[str, Sequence[int]]:
        """The same by folder, for the commits in which one of its files first appears."""
        return grouped(sorted({(posixpath.dirname(path), ages[-1]) for path, ages in self._ages.items()}))

    def _along_with(self, ages: Sequence[int], strength: float, deed: str) -> Iterator[Reason]:
        """The files that the latest of these commits changed more than once."""
        ages = ages[:20]
        for path, times in Counter(path for age in ages for path in self._commits[age].paths).items():
            if times > 1:
                why = f"It changed in {times} of {len(ages)} commits that {deed}."
                yield path, strength * times / (len(ages) + 1), why
