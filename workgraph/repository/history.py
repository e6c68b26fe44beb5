"""The commits that bear on a plan, read in two runs of git. A *mask* is a set of them, as in `workgraph.graph`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from workgraph.errors import ReadError
from workgraph.graph import first_nodes, mask_of, members, union
from workgraph.repository.git import Git

_MOST_MERGED = 2000  # of the base's latest commits
_MOST_UNMERGED = 20_000
_LOG = ("log", "--topo-order", "--reverse", "--format=%H%x00%P%x00%s%x00%b", "-z", "--stdin")
_RAW_DIFF = ("--raw", "--root", "--no-renames", "--no-abbrev", "--no-ext-diff", "--no-textconv")


class Change(NamedTuple):
    """A path's mode and content before and after, each as git names them. None where it does not exist."""

    old: str | None
    new: str | None


class History:
    """The base's latest commits, and all that the tips have beyond it. Parents come before their children."""

    def __init__(self, git: Git, base: str, tips: Sequence[str]) -> None:
        self._git, self._base = git, base
        self._beyond_base = "\n".join([*tips, f"^{base}"])
        merged = git.run(*_LOG, f"--max-count={_MOST_MERGED}", input=base).split("\0")[:-1]
        unmerged = git.run(*_LOG, f"--max-count={_MOST_UNMERGED}", input=self._beyond_base).split("\0")[:-1]
        if len(unmerged) == 4 * _MOST_UNMERGED:
            raise ReadError(
                f"The branches are {_MOST_UNMERGED:,} commits or more ahead of the base. Is it the right one?"
            )
        fields = merged + unmerged  # four for each commit
        self.ids, self.subjects, self.bodies = fields[::4], fields[2::4], fields[3::4]
        self.number = {id: number for number, id in enumerate(self.ids)}
        self.parents = [[self.number.get(id) for id in parents.split()] for parents in fields[1::4]]  # None if older
        self.in_base = first_nodes(len(merged) // 4)
        self._reach: list[int] = []
        for number, parents in enumerate(self.parents):
            self._reach.append(self.behind(parents) | 1 << number)
        self._changes: dict[int, dict[str, Change]] = defaultdict(dict)
        self._loaded = 0
        self._touching: dict[str, int] = defaultdict(int)

    def behind(self, numbers: Iterable[int | None]) -> int:
        """These commits, and all that they build on."""
        return union(self._reach[number] for number in numbers if number is not None)

    def reach(self, id: str) -> int:
        return self.behind([self.number.get(id)])

    def last(self, mask: int) -> str:
        return self.ids[mask.bit_length() - 1]

    def unmerged(self, id: str) -> int:
        return self.reach(id) & ~self.in_base

    def first_parents(self, id: str) -> int:
        """The commits that were made on this branch itself, or on one that it was started from."""
        numbers, number = [], self.number.get(id)
        while number is not None:
            numbers.append(number)
            number = next(iter(self.parents[number]), None)
        return mask_of(numbers)

    def load_changes(self, mask: int) -> None:
        """A branch's merge counts with what its author changed beyond git's own merge. The base's do not count."""
        wanted = list(members(mask & ~self._loaded))
        self._loaded |= mask
        if plain := [self.ids[number] for number in wanted if len(self.parents[number]) < 2]:
            self._read_changes(plain, "--no-walk=unsorted")
        if merges := [self.ids[n] for n in wanted if len(self.parents[n]) > 1 and not self.in_base >> n & 1]:
            # Without a walk, git would take the wrong commit for the two sides' common start.
            self._read_changes([*merges, f"^{self._base}"], "--merges", "--diff-merges=remerge")

    def _read_changes(self, revisions: Sequence[str], *options: str) -> None:
        options = (*options, *_RAW_DIFF, "--ignore-submodules=none", "--format=%H", "-z", "--stdin")
        output = self._git.run("log", *options, input="\n".join(revisions))
        fields = iter(output.split("\0"))
        number = 0
        for field in map(str.strip, fields):
            if field.startswith(":"):
                old_mode, new_mode, old, new, _ = field[1:].split()
                path = next(fields)
                self._changes[number][path] = Change(_state(old_mode, old), _state(new_mode, new))
                self._touching[path] |= 1 << number
            elif field in self.number:
                number = self.number[field]

    def changes_of(self, number: int) -> Mapping[str, Change]:
        """For a commit whose changes are loaded."""
        return self._changes[number]

    def touching(self, path: str) -> int:
        """The commits that change the path, of those whose changes are loaded."""
        return self._touching.get(path, 0)

    def net_changes(self, mask: int) -> dict[str, Change]:
        """What these commits come to. A file that they put back as it was is not among it."""
        self.load_changes(mask)
        net: dict[str, Change] = {}
        for number in members(mask):
            for path, change in self._changes[number].items():
                net[path] = Change(net[path].old, change.new) if path in net else change
        return {path: change for path, change in net.items() if change.old != change.new}

    def since(self, paths: Sequence[str]) -> int:
        """The base's commits that are no older than the first to add any of these paths, or all if none did."""
        if not paths:
            return self.in_base
        oldest = self.ids[0]
        if self._git.run("ls-tree", "--name-only", oldest, "--", *paths):
            return self.in_base & ~self.reach(oldest)
        for revisions in (f"{self._base}\n^{oldest}", self._beyond_base):
            if touching := self._git.run("rev-list", "--stdin", "--", *paths, input=revisions).split():
                first = self.number.get(touching[-1])
                return self.in_base & ~self.behind([] if first is None else self.parents[first])
        return self.in_base


def _state(mode: str, content: str) -> str | None:
    return f"{mode} {content}" if int(mode) else None
