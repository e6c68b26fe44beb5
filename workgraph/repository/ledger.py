"""What each task has changed, and how much of that has yet to reach the base."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce
from itertools import takewhile
from operator import and_

from workgraph.graph import mask_of, members, union
from workgraph.paths import covering
from workgraph.relations import Relations
from workgraph.repository.branches import Branch
from workgraph.repository.commits import merged_commits, unmerged_commits
from workgraph.repository.git import Git
from workgraph.repository.history import Change, History
from workgraph.repository.merging import merge_all
from workgraph.repository.naming import Names
from workgraph.repository.reverts import Reverts

_MOST_LOOKALIKES = 3  # commits that are tried as the squash of one branch


class Ledger:
    """Each mapping is by task id. `merged` and `unmerged` hold masks of commits, and the others hold changes."""

    def __init__(
        self,
        git: Git,
        history: History,
        relations: Relations,
        ids: Names,
        base: Branch,
        branches: Mapping[str, Branch],
        plan_files: Sequence[str],
    ) -> None:
        self.git, self.history, self.relations, self.base = git, history, relations, base
        self._plan_files, self._plan_folders = set(plan_files), tuple(f"{path}/" for path in plan_files)
        off_base = {task: branch for task, branch in branches.items() if branch.local_name != base.local_name}
        landed = merged_commits(git, history, ids, relations, off_base, history.since(plan_files))
        self.reverts = Reverts(history, self._may_undo(landed, off_base), self.changes)
        self.merged = {task: self._still_merged(commits) for task, commits in landed.items()}
        self.branches = dict(branches)
        for task, branch in branches.items():
            self.branches |= self._carried_dependencies(task, branch, ids)
        self.unmerged = unmerged_commits(git, history, ids, relations, self.branches)
        history.load_changes(union(self.unmerged.values()))  # in one run of git
        self.in_base = {task: self.changes(commits) for task, commits in self.merged.items()}
        self.on_branch = {task: self.changes(commits) for task, commits in self.unmerged.items()}
        self.pending: dict[str, Mapping[str, Change]] = {}  # in the plan's order
        for task in sorted(self._with_commits(), key=relations.node_of.__getitem__):
            if not self.has_copy(base.tip, self.branches[task].tip, self.on_branch[task]):
                self.on_branch[task] = self._without_copies(task)
                self.pending |= {task: self.on_branch[task]} if self.on_branch[task] else {}
        self.reverted = {task: paths for task, commits in landed.items() if (paths := self._lost(task, commits))}

    def is_plan_file(self, path: str) -> bool:
        return path in self._plan_files or path.startswith(self._plan_folders)

    def changes(self, commits: int) -> dict[str, Change]:
        net = self.history.net_changes(commits)
        return {path: change for path, change in net.items() if not self.is_plan_file(path)}

    def paths_of(self, task: str) -> Collection[str]:
        return {*self.in_base.get(task, ()), *self.on_branch.get(task, ())}

    def awaited(self, task: str) -> list[str]:
        """The tasks that it waits for, of those that have a branch or merged work."""
        return [other for other in {**self.merged, **self.unmerged} if self.relations.waits_for(task, other)]

    def has_copy(self, target: str, source: str, changes: Mapping[str, Change]) -> bool:
        """Whether `target` holds these changes of `source` under other commits, as after a squash or a rebase."""
        history = self.history
        others = self.reverts.standing_at(target) & ~history.reach(source)
        history.load_changes(others)
        touching = {path: history.touching(path) & others for path in changes}
        if not changes or not all(touching.values()):
            return False

        def was_reached(path: str) -> bool:
            return any(history.changes_of(number)[path].new == changes[path].new for number in members(touching[path]))

        if all(map(was_reached, changes)):
            return True
        # A squash also takes in what others did to the same files. It is a commit to which the source adds nothing.
        # That says nothing of a commit that builds on the source, which adds nothing even once it is reverted.
        lookalikes = [history.ids[number] for number in members(reduce(and_, touching.values()))]
        candidates = [*lookalikes[:_MOST_LOOKALIKES], target]
        candidates = [id for id in candidates if history.reach(source) & ~history.reach(id)]
        trees = self.git.run("rev-parse", *(f"{id}^{{tree}}" for id in candidates)).split()
        merges = merge_all(self.git, [(id, source) for id in candidates])
        return any(merge.is_clean and merge.tree == tree for merge, tree in zip(merges, trees, strict=True))

    def replayed(self, source: str, target: str) -> int:
        """The commits of `source` whose patch `target` has in another commit, as after a rebase."""
        history = self.history
        marked = self.git.run("rev-list", "--cherry-mark", "--no-merges", f"{target}...{source}").split()
        twins = mask_of(history.number[id[1:]] for id in marked if id[0] == "=" and id[1:] in history.number)
        is_reverted = twins & history.reach(target) & ~self.reverts.standing_at(target)
        return 0 if is_reverted else twins & history.reach(source)

    def _may_undo(self, landed: Mapping[str, int], branches: Mapping[str, Branch]) -> int:
        """The base's commits since work began. Not a task's, which may be meant to remove what another added."""
        history, work = self.history, union(landed.values())
        since = history.in_base & -(work & -work)  # from the lowest bit up
        tips = (branch.tip for branch in branches.values() if history.unmerged(branch.tip))
        since |= union(history.in_base & ~history.reach(tip) for tip in tips)
        history.load_changes(since)
        return since & ~union(commits for commits in landed.values() if self.changes(commits))

    def _still_merged(self, commits: int) -> int:
        commits &= ~self.reverts.mere_reverts(commits)
        undone = commits & ~self.reverts.standing_at(self.base.tip)
        is_redone = undone and self.has_copy(self.base.tip, self.history.last(undone), self.changes(undone))
        return commits if is_redone else commits & ~undone

    def _lost(self, task: str, landed: int) -> list[str]:
        """The paths whose changes the base had and then undid, unless the task has made them anew."""
        history, standing = self.history, self.reverts.standing
        if not (undone := landed & ~self.merged[task] & ~self.reverts.mere_reverts(landed)):
            return []
        # What a branch took back before it was merged was never the base's.
        undone &= union(standing(history.behind([each])) for each in members(history.first_parents(self.base.tip)))
        later = (self.merged[task] | self.unmerged.get(task, 0)) & ~history.behind(members(undone))
        # A commit on top of the reverted ones does not bring them back: git takes those for merged.
        anew = union(
            1 << each for each in members(later) if not standing(history.behind(history.parents[each])) & undone
        )
        return sorted(self.changes(undone).keys() - self.changes(anew).keys())

    def _with_commits(self) -> list[str]:
        return [task for task, commits in self.unmerged.items() if commits]

    def _carried_dependencies(self, task: str, branch: Branch, ids: Names) -> dict[str, Branch]:
        """A stacked branch still holds the commits of a dependency whose own branch is gone. The last stands for it."""
        history, relations = self.history, self.relations
        gone = [id for id in relations.ids(relations.ancestors[relations.node_of[task]]) if id not in self.branches]
        if not gone:
            return {}
        last = {}
        for number in members(history.unmerged(branch.tip)):
            said = ids.in_subject(history.subjects[number])
            # Once a task is merged, a further commit that names it merely mentions it.
            if len(said) == 1 and min(said) in gone and min(said) not in self.merged:
                last[min(said)] = number
        for number, paths in self._squashed(branch):
            if makers := [other for other in gone if self._is_about(other, paths)]:
                last[makers[-1]] = number
                break
        return {other: Branch(history.ids[number][:7], history.ids[number]) for other, number in last.items()}

    def _squashed(self, branch: Branch) -> Iterator[tuple[int, Collection[str]]]:
        """Each commit below the tip up to which the base has a copy of the branch, the latest first, with the paths."""
        history = self.history
        lacked = history.in_base & ~history.reach(branch.tip)
        below_tip = history.behind(history.parents[history.number[branch.tip]]) if history.unmerged(branch.tip) else 0
        below_tip &= ~history.in_base
        history.load_changes(below_tip and below_tip | lacked)

        def meets_base(number: int) -> bool:
            return all(history.touching(path) & lacked for path in self.changes(1 << number))

        for number in reversed(list(takewhile(meets_base, members(below_tip)))):
            changes = self.changes(history.unmerged(history.ids[number]))
            if self.has_copy(self.base.tip, history.ids[number], changes):
                yield number, changes.keys()

    def _is_about(self, task: str, paths: Collection[str]) -> bool:
        declared = self.relations.task(task).write_set or ()
        merged = self.changes(self.merged.get(task, 0))
        return any(map(covering(declared), paths)) or any(path in merged for path in paths)

    def _without_copies(self, task: str) -> dict[str, Change]:
        """A stacked branch still holds the old commits of a dependency that has since been rebased."""
        commits, tip = self.unmerged[task], self.branches[task].tip
        for other in self.awaited(task):
            if not self.on_branch[task].keys().isdisjoint(self.paths_of(other)):
                home = self.branches[other] if self.unmerged.get(other) else self.base
                commits &= ~self.replayed(tip, home.tip)
        return self.changes(commits)
