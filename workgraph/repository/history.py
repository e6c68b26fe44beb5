"""The commits that bear on a plan, read in two runs of git. A *mask* is a set of them, as in `workgraph.graph`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from workgraph.errors import ReadError
from workgraph.graph import mask_of, members
from workgraph.repository.git import Git

_MOST_MERGED = 2000  # of the base's latest commits
_MOST_UNMERGED = 20_000
_LOG = ("log", "--topo-order", "--reverse", "--format=%H%x00%P%x00%s", "-z", "--stdin")


class Change(NamedTuple):
    """A path's mode and content before and after, each as git names them. None where it does not exist."""

    old: str | None
    new: str | None


class History:
    """The base's latest commits, and all that the tips have beyond it. Parents come before their children."""

    def __init__(self, git: Git, base: str, tips: Iterable[str]) -> None:
        self._git, self._base = git, base
        merged = git.run(*_LOG, f"--max-count={_MOST_MERGED}", input=base).split("\0")[:-1]
        beyond = "\n".join([*tips, f"^{base}"])
        unmerged = git.run(*_LOG, f"--max-count={_MOST_UNMERGED}", input=beyond).split("\0")[:-1]
        if len(unmerged) == 3 * _MOST_UNMERGED:
            raise ReadError(
                f"The branches are {_MOST_UNMERGED:,} commits or more ahead of the base. Is it the right one?"
            )
        fields = merged + unmerged
        self.ids, self.subjects = fields[::3], fields[2::3]
        self.number = {id: number for number, id in enumerate(self.ids)}
        self.parents = [[self.number.get(id) for id in parents.split()] for parents in fields[1::3]]  # None if older
        self.in_base = (1 << len(merged) // 3) - 1
        self._reach: list[int] = []
        for number, parents in enumerate(self.parents):
            self._reach.append(self.behind(parents) | 1 << number)
        self._changes: dict[int, dict[str, Change]] = {}

    def behind(self, numbers: Iterable[int | None]) -> int:
        """These commits, and all that they build on."""
        mask = 0
        for number in numbers:
            mask |= 0 if number is None else self._reach[number]
        return mask

    def reach(self, id: str) -> int:
        return self.behind([self.number.get(id)])

    def first_parents(self, id: str) -> int:
        """The unmerged commits that were made on this branch itself, or on one that it was started from."""
        numbers, number = [], self.number.get(id)
        while number is not None and not self.in_base >> number & 1:
            numbers.append(number)
            number = next(iter(self.parents[number]), None)
        return mask_of(numbers)

    def load_changes(self, mask: int) -> None:
        """A branch's merge counts with what its author changed beyond git's own merge. The base's do not count."""
        wanted = [number for number in members(mask) if number not in self._changes]
        self._changes |= {number: {} for number in wanted}
        if plain := [self.ids[number] for number in wanted if len(self.parents[number]) < 2]:
            self._read_changes(plain, "--no-walk=unsorted")
        if merges := [self.ids[n] for n in wanted if len(self.parents[n]) > 1 and not self.in_base >> n & 1]:
            # Without a walk, git would take the wrong commit for the two sides' common start.
            self._read_changes([*merges, f"^{self._base}"], "--merges", "--diff-merges=remerge")

    def _read_changes(self, revisions: Sequence[str], *options: str) -> None:
        raw = (
            "--raw",
            "--root",
            "--no-renames",
            "--no-abbrev",
            "--no-ext-diff",
            "--no-textconv",
            "--ignore-submodules=none",
        )
        output = self._git.run("log", *options, *raw, "--format=%H", "-z", "--stdin", input="\n".join(revisions))
        fields = iter(output.split("\0"))
        changes: dict[str, Change] = {}
        for field in map(str.strip, fields):
            if field.startswith(":"):
                old_mode, new_mode, old, new, _ = field[1:].split()
                changes[next(fields)] = Change(_state(old_mode, old), _state(new_mode, new))
            elif field in self.number:
                changes = self._changes.setdefault(self.number[field], {})

    def changes_of(self, number: int) -> Mapping[str, Change]:
        self.load_changes(1 << number)
        return self._changes[number]

    def net_changes(self, mask: int) -> dict[str, Change]:
        """What these commits come to. A file that they put back as it was is not among it."""
        self.load_changes(mask)
        net: dict[str, Change] = {}
        for number in members(mask):
            for path, change in self._changes[number].items():
                net[path] = Change(net[path].old, change.new) if path in net else change
        return {path: change for path, change in net.items() if change.old != change.new}

    def since(self, paths: Sequence[str], base: str) -> int:
        """The base's commits that came after the first to touch any of these paths, or all if none did."""
        oldest = self.ids[0]
        listed = self._git.run("rev-list", base, f"^{oldest}", "--", *paths).split() if paths else []
        was_there = paths and self._git.run("ls-tree", "--name-only", oldest, "--", *paths)
        first = oldest if was_there else listed[-1] if listed else ""
        return self.in_base & ~self.reach(first)


def _state(mode: str, content: str) -> str | None:
    return f"{mode} {content}" if int(mode) else None
