"""What a task's text, the other tasks and the history tell about the files that it will change."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import chain
from math import sqrt

from workgraph.grouping import grouped
from workgraph.lazy import cached_property
from workgraph.model import Task
from workgraph.paths.mentions import IN_MANY_FOLDERS
from workgraph.repository.facts import LOCK_FILES
from workgraph.repository.files import Commit, Repository, stem_of
from workgraph.suggesting.conventions import Conventions
from workgraph.suggesting.layout import Layout, test_name
from workgraph.suggesting.named import files_of_tasks
from workgraph.suggesting.search import Index, Query, shares
from workgraph.suggesting.signals import Reason, Signal, Strengths, signal_of, strongest
from workgraph.wording import count, names, quote, shorten

_COMMITS = 500
_LARGEST_COMMIT = 50  # files: one with more is a move or a reformatting, and links nothing
_HALF_LIFE = 20  # commits, for how recent a change is
_MOST_RECENT = 200  # files
_BYTES_IN_ALL, _LEAST_BYTES, _MOST_BYTES = 15_000_000, 500, 100_000  # that are searched: in all, and of one file
_BYTES_OF_IMPORTS = 2000
_LOCKS = frozenset(name for locks in LOCK_FILES.values() for name in locks)
_IDENTIFIER = re.compile(r"\b[A-Za-z][a-z]*+(?:[A-Z_-][A-Za-z][a-z]*+)++")  # of several words
_IMPORTED = re.compile(
    r"""from ['"][^'"\n]*/([^/'"\n]+?)(?:\.[jt]sx?)?['"]|^from (?:\w*+\.)*+(\w+) import""", re.MULTILINE
)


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
        self._conventions = Conventions(repository, self.files.union(self._makers), self._recent.strengths)
        # The title says most, so its words count three times.
        self._queries = {task.id: Query(f"{task.title or ''} " * 2 + task.text) for task in tasks}
        self._contents = Index(self._texts())
        self._paths = Index((path, path) for path in sorted(self._conventions.paths))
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
            "identifier": signal_of(self._identified(task.text, own.named)),
            "contents": Signal(contents.scores, lambda path: f"It mentions {names(contents.shared_words(path)[:3])}."),
            "path": Signal(paths.scores, lambda path: f"Its path matches {names(paths.shared_words(path)[:3])}."),
            "planned": Signal(planned, lambda path: f"{quote(self._makers[path])} creates it."),
            "commits": self._like_commits(query),
            "tasks": self._like_tasks(task.id, query),
            "popular": self._popular,
            "recent": self._recent,
        }

    def _identified(self, text: str, named: Strengths) -> Iterator[Reason]:
        for word in dict.fromkeys(_IDENTIFIER.findall(text)):
            if (path := self.layout.called(word)) not in named:
                yield path, 1, f"The task speaks of {word}."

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
        return signal_of(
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
        conventions, text = self._conventions, task.text
        return {
            "test": signal_of(chain(self._tests(core), self._importing_tests(core))),
            "new test": signal_of(self._new_tests(core)),
            "together": signal_of(self._changed_together(core)),
            "scaffold": signal_of(chain(conventions.scaffolding(text, core), conventions.snapshots(text, core))),
            "barrel": signal_of(conventions.barrels(core)),
            "namesake": signal_of(self._namesakes(core)),
            "companion": signal_of(self._companions(core)),
            "manifest": signal_of(conventions.manifests(text, core, self.of_task[task.id].named)),
        }

    def _namesakes(self, core: Strengths) -> Iterator[Reason]:
        """A plan may put a file in the wrong folder, or leave out the start of its path."""
        for path in (path for path in core if path not in self.files):
            longer, name = self.layout.ending_in(path), posixpath.basename(path)
            is_usual = name in LOCK_FILES or name.partition(".")[0] in IN_MANY_FOLDERS  # each package may have one
            if len(found := longer or ([] if is_usual else self.layout.ending_in(name))) == 1:
                yield found[0], core[path] * (1 if longer else 0.5), f"{path} does not exist, and may stand for it."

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
            tests = self._tests_by_import.get(stem_of(path), ())
            yield from ((test, core[path] / sqrt(len(tests)), f"This test imports {path}.") for test in tests)

    @cached_property
    def _tests_by_import(self) -> Mapping[str, Collection[str]]:
        """By a module's name, in Python, JavaScript and TypeScript. Not one that many files share, such as `index`."""
        tops = ((test, self.repository.text(test, _BYTES_OF_IMPORTS)) for test in sorted(filter(test_name, self.files)))
        tests = grouped((name, test) for test, top in tops for name in set(map("".join, _IMPORTED.findall(top))))
        modules = Counter(map(stem_of, self.files))
        return {name: found for name, found in tests.items() if modules[name] == 1 and len(found) <= 100}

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
