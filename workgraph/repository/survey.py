"""The work that has been done on a plan, as git shows it. Judging it is left to the rules."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from pathlib import Path
from typing import NamedTuple

from workgraph.errors import ReadError
from workgraph.graph import make_graph, mask_of, members
from workgraph.paths import covering, looks_like_path, read_entry
from workgraph.relations import Relations
from workgraph.repository.branches import Branch, list_branches, named, usual_base, with_uncommitted
from workgraph.repository.files import own_files
from workgraph.repository.git import Git, is_shallow, shown
from workgraph.repository.history import Change, History
from workgraph.repository.merging import has_copy, may_clash, merge_all
from workgraph.repository.naming import Names
from workgraph.repository.work import match, merged_commits, unmerged_commits
from workgraph.wording import quote


class Work(NamedTuple):
    task: str
    ref: str  # its branch or worktree, or the base if its commits are all that is left
    changed: Sequence[str]
    merged: bool
    uncommitted: bool


class Clash(NamedTuple):
    """Work that git cannot merge."""

    tasks: tuple[str, ...]
    paths: Sequence[str]
    with_base: bool  # then the first task's work does not go into the base, where any others changed those paths


@dataclass(frozen=True)
class Survey:
    base: str
    work: Sequence[Work]  # in the plan's order
    clashes: Sequence[Clash]
    stale: Sequence[tuple[str, str]]  # a task, and one that it waits for whose work its branch lacks
    missing_outputs: Sequence[tuple[str, str]]  # a completed task, and the entry
    unclear: Sequence[tuple[str, tuple[str, ...]]]  # a sentence, and the tasks in question
    strangers: Sequence[str]  # branches whose work is no task's
    unread: Sequence[str]  # branches whose worktree lay out of bounds
    merge_order: Sequence[str]


def survey(git: Git, relations: Relations, base: str | None, told: Mapping[str, str], within: Path | None) -> Survey:
    """`relations` holds every task. `told` names the branch of some of them. Raises ReadError."""
    if is_shallow(git):
        cause = "This is a shallow clone, which cannot show where each branch began. Run `git fetch --unshallow` first."
        raise ReadError(cause, str(git.root))
    if unknown := [task for task in told if task not in relations.node_of]:
        raise ReadError(f"The plan has no task {quote(unknown[0])}.")
    with git.with_scratch() as scratch:
        return _Surveyor(scratch, relations, base, told, within).survey()


class _Surveyor:
    def __init__(
        self, git: Git, relations: Relations, base: str | None, told: Mapping[str, str], within: Path | None
    ) -> None:
        self.git, self.relations = git, relations
        listed = list_branches(git)
        self.unread = [
            each.name for each in listed if within and each.worktree and not each.worktree.is_relative_to(within)
        ]
        listed = [each._replace(worktree=None) if each.name in self.unread else each for each in listed]
        self.base = named(git, listed, base) if base else usual_base(git, listed)
        chosen = {task: named(git, listed, name) for task, name in told.items()}
        # A copy of the base is no task's branch, whatever its commits say.
        bases = {self.base.name, self.base.name.removeprefix("origin/"), f"origin/{self.base.name}"}
        others = [each for each in listed if each.name not in bases and each not in chosen.values()]
        chosen = {task: with_uncommitted(git, branch, listed) for task, branch in chosen.items()}
        others = [with_uncommitted(git, branch, listed) for branch in others]
        self.history = history = History(git, self.base.tip, (each.tip for each in (*chosen.values(), *others)))
        ids = Names(task.id for task in relations.tasks)
        self.told, self.matching = told, match(history, ids, others, chosen)
        self.branches = self.matching.branches
        self.own = own_files(relations.plan, git.root)
        self.unmerged = unmerged_commits(history, ids, relations, self.branches)
        tasks_branches = {task: each for task, each in self.branches.items() if each.name not in bases}
        self.merged = merged_commits(
            git, history, ids, relations, tasks_branches, history.since(self.own, self.base.tip)
        )
        lacked = [
            history.in_base & ~history.reach(self.branches[task].tip) for task, mask in self.unmerged.items() if mask
        ]
        history.load_changes(_union([*self.unmerged.values(), *self.merged.values(), *lacked]))
        self.changes = {task: self._changes(mask) for task, mask in self.unmerged.items()}
        # By task, the changes that have yet to reach the base.
        self.pending = {task: self._not_in_base(task) for task in relations.node_of if self.changes.get(task)}
        self.pending = {
            task: self.pending[task]
            for task in sorted(self.pending, key=relations.node_of.__getitem__)
            if self.pending[task]
        }

    def _is_own(self, path: str) -> bool:
        return path in self.own or path.startswith(tuple(f"{own}/" for own in self.own))

    def _changes(self, commits: int) -> dict[str, Change]:
        return {path: change for path, change in self.history.net_changes(commits).items() if not self._is_own(path)}

    def _not_in_base(self, task: str) -> Mapping[str, Change]:
        tip, changes = self.branches[task].tip, self.changes[task]
        if has_copy(self.git, self.history, self.base.tip, tip, changes):
            return {}
        # A branch that was stacked on another still carries that one's commits after they were squashed into the base.
        for other in self._awaited(task):
            theirs = self._changes(self.merged.get(other, 0))
            changes = {path: change for path, change in changes.items() if theirs.get(path) != change}
        self.changes[task] = dict(changes)
        return changes

    def _awaited(self, task: str) -> list[str]:
        """The tasks with work that it waits for."""
        node_of = self.relations.node_of
        ancestors = self.relations.ancestors[node_of[task]]
        return [other for other in {**self.merged, **self.changes} if other != task and ancestors >> node_of[other] & 1]

    def survey(self) -> Survey:
        work = list(self._work())
        clashes = list(self._clashes(work))
        return Survey(
            shown(self.base.name),
            work,
            clashes,
            list(self._stale()),
            list(self._missing_outputs()),
            [(shown(sentence), tasks) for sentence, tasks in self.matching.unclear],
            [shown(branch.name) for branch in self.matching.strangers],
            [shown(name) for name in self.unread if any(name == each.ref for each in work)],
            self._merge_order(clashes),
        )

    def _work(self) -> Iterator[Work]:
        for task in dict.fromkeys(task.id for task in self.relations.tasks):
            branch = self.branches.get(task)
            loose = [path for path in branch.uncommitted if not self._is_own(path)] if branch else []
            changed = sorted({*self._changes(self.merged.get(task, 0)), *self.changes.get(task, ()), *loose})
            if branch or changed:
                is_merged = bool(changed) and task not in self.pending and not loose
                yield Work(task, shown((branch or self.base).name), list(map(shown, changed)), is_merged, bool(loose))

    def _clashes(self, work: Sequence[Work]) -> Iterator[Clash]:
        tips = {task: self.branches[task].tip for task in self.pending}
        behind = [task for task, tip in tips.items() if self.history.in_base & ~self.history.reach(tip)]
        pairs = may_clash(self.pending)
        trials = [
            *((self.base.tip, tips[task]) for task in behind),
            *((tips[one], tips[other]) for one, other in pairs),
        ]
        merges = merge_all(self.git, trials)
        drift: dict[str, Sequence[str]] = {}
        for task, merge in zip(behind, merges, strict=False):
            drift[task] = merge.conflicts
            if not merge.is_clean and (paths := self._reported(merge.conflicts)) is not None:
                landed = (each.task for each in work if each.merged and not set(paths).isdisjoint(each.changed))
                yield Clash((task, *landed), paths, True)
        for (one, other), merge in zip(pairs, merges[len(behind) :], strict=True):
            # One may be at odds with the base, and the other merely have more of the base.
            theirs = {*drift.get(one, ()), *drift.get(other, ())} - (
                self.pending[one].keys() & self.pending[other].keys()
            )
            if not merge.is_clean and (paths := self._reported(merge.conflicts, theirs.__contains__)) is not None:
                yield Clash((one, other), paths, False)

    def _reported(
        self, conflicts: Sequence[str], is_excused: Callable[[str], bool] = lambda path: False
    ) -> list[str] | None:
        """None if no conflict is left to report. Git names no path for some, such as a folder that was split."""
        paths = [shown(path) for path in conflicts if not (self._is_own(path) or is_excused(path))]
        return paths if paths or not conflicts else None

    def _stale(self) -> Iterator[tuple[str, str]]:
        node_of = self.relations.node_of
        for task, branch in self.branches.items():
            is_unused = not (self.changes[task] or self.merged.get(task))
            if task in self.pending or (is_unused and (branch.worktree or task in self.told)):
                lacking = [other for other in self._awaited(task) if not self._has_work(branch, other)]
                # Taking in the latest of them brings the earlier ones along.
                earlier = _union(
                    [self.relations.ancestors[node_of[other]] & ~(1 << node_of[other]) for other in lacking]
                )
                yield from (
                    (task, other)
                    for other in lacking
                    if not earlier >> node_of[other] & 1 or self.relations.graph.cycles
                )

    def _has_work(self, branch: Branch, task: str) -> bool:
        unmerged, merged = self.unmerged.get(task, 0), self.merged.get(task, 0)
        # Once a branch is squashed into the base, either form of its work will do.
        forms = (
            [unmerged | merged]
            if task in self.pending
            else [mask for mask in (unmerged, merged) if self._changes(mask)]
        )
        return not forms or any(self._holds(branch, commits) for commits in forms)

    def _holds(self, branch: Branch, commits: int) -> bool:
        absent = commits & ~self.history.reach(branch.tip)
        changes = self._changes(absent)
        return not changes or has_copy(
            self.git, self.history, branch.tip, self.history.ids[absent.bit_length() - 1], changes
        )

    def _missing_outputs(self) -> Iterator[tuple[str, str]]:
        listings: dict[str, set[str]] = {}
        for task in self.relations.tasks:
            entries = [entry for entry in task.outputs or () if looks_like_path(entry) and not entry.startswith("!")]
            if task.status != "completed" or not entries:
                continue
            branch = self.branches[task.id] if task.id in self.pending else self.base
            if branch.tip not in listings:
                listings[branch.tip] = set(
                    self.git.names("ls-tree", "-r", "-z", "--name-only", "--full-tree", branch.tip)
                )
            files, folder = listings[branch.tip], branch.worktree or self.git.root
            for entry in entries:
                # What a build leaves is on the disk, and not in git.
                is_there = any(path in files or (folder / path).exists() for path in read_entry(entry).paths)
                if not is_there and not any(map(covering([entry]), files)):
                    yield task.id, entry

    def _merge_order(self, clashes: Sequence[Clash]) -> list[str]:
        """Each after what it waits for or is stacked on. Otherwise work that merges cleanly goes first."""
        troubled = {task for clash in clashes for task in clash.tasks}
        tasks = sorted(self.pending, key=troubled.__contains__)
        place = {task: place for place, task in enumerate(tasks)}

        def before(task: str) -> list[int]:
            reach, awaited = self.history.reach(self.branches[task].tip), self._awaited(task)
            below = (other for other in tasks if other != task and not self.unmerged[other] & ~reach)
            return list(members(mask_of(place[other] for other in (*awaited, *below) if other in place)))

        return [tasks[node] for node in make_graph(list(map(before, tasks))).order]


def _union(masks: Sequence[int]) -> int:
    return reduce(or_, masks, 0)
