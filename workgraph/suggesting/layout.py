"""Where a project keeps its files: what a shortened path stands for, and where a file's test goes."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from workgraph.grouping import grouped
from workgraph.lazy import cached_property
from workgraph.repository.files import stem_of

_TEST_NAME = re.compile(r"(test_)(.+)()(\.py)|()(.+?)([._-](?:test|spec)|Tests?)(\.\w+)")
_FAMILIES = {".tsx": ".ts", ".jsx": ".js"}
_NO_SEPARATORS = str.maketrans("", "", "-_.")
_MOST_NAMESAKES = 50  # a name that is more common says nothing about a file


class TestName(NamedTuple):
    before: str
    subject: str
    after: str
    ending: str


def test_name(path: str) -> TestName | None:
    found = _TEST_NAME.fullmatch(path.rpartition("/")[2])
    return TestName(*(part for part in found.groups() if part is not None)) if found else None


def _kind(path: str) -> str:
    ending = posixpath.splitext(path)[1]
    return _FAMILIES.get(ending, ending)


def _subject(path: str) -> tuple[str, str]:
    """What a file and its tests have in common."""
    test = test_name(path)
    stem = test.subject if test else stem_of(path)
    return _plain(stem), _kind(path)


def _plain(name: str) -> str:
    return name.lower().translate(_NO_SEPARATORS)


def _folders(path: str) -> tuple[str, ...]:
    return tuple(path.split("/")[:-1])


def _likeness(one: str, other: str) -> int:
    return len(set(_folders(one)) & set(_folders(other)))


class _Habit(NamedTuple):
    """The tests of the files under `source` lie under `tests`, in the same subfolders and then in `inner`."""

    source: tuple[str, ...]
    tests: tuple[str, ...]
    inner: tuple[str, ...]
    before: str
    after: str


class Layout:
    def __init__(self, files: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._sources: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._tests: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._files = sorted(files)
        for path in self._files:
            self._by_name[posixpath.basename(path)].append(path)
            (self._tests if test_name(path) else self._sources)[_subject(path)].append(path)
        self._test_folders = {_folders(test) for tests in self._tests.values() for test in tests}

    def ending_in(self, path: str) -> list[str]:
        """The file itself, or else those of which this is a short form."""
        namesakes = self._by_name.get(posixpath.basename(path), ())
        return [path] if path in namesakes else [each for each in namesakes if each.endswith(f"/{path}")]

    def called(self, identifier: str) -> str:
        """The one file that `CartItem` stands for, such as `cart-item.tsx`. Empty if there is not just one."""
        found = self._by_stem.get(_plain(identifier), ())
        return found[0] if len(found) == 1 else ""

    @cached_property
    def _by_stem(self) -> Mapping[str, Sequence[str]]:
        return grouped((_plain(stem_of(path)), path) for path in self._files)

    def rooted(self, path: str) -> str:
        """A new `src/ui/a.ts` is `web/src/ui/a.ts`, if only there are such folders with such files."""
        folders = _folders(path)
        for depth in range(len(folders), 0, -1):
            if roots := self._roots.get((folders[:depth], _kind(path))):
                return "/".join((*min(roots), path)) if len(roots) == 1 else path
        return path

    def fits(self, path: str) -> bool:
        """Whether its top folder holds files of its kind. If not, the path may start in a package yet to be made."""
        return "/" not in path or () in self._roots.get((_folders(path)[:1], _kind(path)), ())

    @cached_property
    def _roots(self) -> dict[tuple[tuple[str, ...], str], set[tuple[str, ...]]]:
        """For a run of folders and a kind of file within them, the places where that run starts."""
        roots = defaultdict(set)
        for folders, kind in {(_folders(path), _kind(path)) for path in self._files}:
            for start in range(min(3, len(folders))):
                for end in range(start + 1, len(folders) + 1):
                    roots[folders[start:end], kind].add(folders[:start])
        return roots

    def source_of(self, test: str) -> str:
        return self._nearest(test, self._sources.get(_subject(test), ()))

    def test_of(self, source: str) -> str:
        """The one that it has, or else where the project would put one. Empty if it tests no such files."""
        if test_name(source):
            return ""
        own = (test for test in self._tests.get(_subject(source), ()) if self.source_of(test) in (source, ""))
        return self._nearest(source, list(own)) or self._new_test(source)

    def _new_test(self, source: str) -> str:
        folders, (stem, ending) = _folders(source), posixpath.splitext(posixpath.basename(source))
        for depth in range(len(folders), -1, -1):
            if (habits := self._habits.get((folders[:depth], _kind(source)))) and stem not in ("__init__", "index"):
                habit = habits.most_common(1)[0][0]
                name = f"{habit.before}{stem}{habit.after}{ending}"
                mirrored = (*habit.tests, *folders[len(habit.source) :])
                if habit.tests != habit.source:  # a tree of tests is seldom as deep as that of the code
                    while mirrored[len(habit.tests) + 1 :] and mirrored not in self._test_folders:
                        mirrored = mirrored[:-1]
                return "/".join((*mirrored, *habit.inner, name))
        return ""

    @cached_property
    def _habits(self) -> dict[tuple[tuple[str, ...], str], Counter[_Habit]]:
        """By folder and kind of file, those that the files within it follow."""
        habits: dict[tuple[tuple[str, ...], str], Counter[_Habit]] = defaultdict(Counter)
        for source, habit in self._tested():
            folders = _folders(source)
            for depth in range(len(habit.source), len(folders) + 1):
                habits[folders[:depth], _kind(source)][habit] += 1
        return habits

    def _tested(self) -> Iterator[tuple[str, _Habit]]:
        for test in (test for tests in self._tests.values() for test in tests):
            if (source := self.source_of(test)) and (name := test_name(test)):
                ours, theirs = _folders(source), _folders(test)
                inner = theirs[len(ours) :] if ours and theirs[: len(ours)] == ours else ()
                theirs = theirs[: len(theirs) - len(inner)]
                while ours and ours[-1:] == theirs[-1:]:
                    ours, theirs = ours[:-1], theirs[:-1]
                yield source, _Habit(ours, theirs, inner, name.before, name.after)

    @staticmethod
    def _nearest(path: str, among: Sequence[str]) -> str:
        return max(among, key=lambda each: _likeness(path, each)) if 0 < len(among) <= _MOST_NAMESAKES else ""
