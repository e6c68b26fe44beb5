"""What each task has changed, and how much of that has yet to reach the base."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import takewhile

from workgraph.graph import members
from workgraph.paths import covering
from workgraph.relations import Relations
from workgraph.repository.branches import Branch
from workgraph.repository.commits import merged_commits, unmerged_commits, waits_for
from workgraph.repository.git import Git
from workgraph.repository.history import Change, History, union
from workgraph.repository.merging import has_copy, replayed
from workgraph.repository.naming import Names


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
        self.merged = merged_commits(git, history, ids, relations, off_base, history.since(plan_files))
        self.branches = dict(branches)
        for task, branch in branches.items():
            self.branches |= self._carried_dependencies(task, branch, ids)
        self.unmerged = unmerged_commits(git, history, ids, relations, self.branches)
        # One run of git reads all that will be needed.
        lacked = (history.in_base & ~history.reach(self.branches[task].tip) for task in self._with_commits())
        history.load_changes(union([*self.unmerged.values(), *self.merged.values(), *lacked]))
        self.in_base = {task: self.changes(commits) for task, commits in self.merged.items()}
        self.on_branch = {task: self.changes(commits) for task, commits in self.unmerged.items()}
        self.pending: dict[str, Mapping[str, Change]] = {}  # in the plan's order
        for task in sorted(self._with_commits(), key=relations.node_of.__getitem__):
            if not has_copy(git, history, base.tip, self.branches[task].tip, self.on_branch[task]):
                self.on_branch[task] = self._without_copies(task)
                self.pending |= {task: self.on_branch[task]} if self.on_branch[task] else {}

    def is_plan_file(self, path: str) -> bool:
        return path in self._plan_files or path.startswith(self._plan_folders)

    def changes(self, commits: int) -> dict[str, Change]:
        net = self.history.net_changes(commits)
        return {path: change for path, change in net.items() if not self.is_plan_file(path)}

    def paths_of(self, task: str) -> Collection[str]:
        return {*self.in_base.get(task, ()), *self.on_branch.get(task, ())}

    def awaited(self, task: str) -> list[str]:
        """The tasks that it waits for, of those that have a branch or merged work."""
        return [other for other in {**self.merged, **self.unmerged} if waits_for(self.relations, task, other)]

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
            if has_copy(self.git, history, self.base.tip, history.ids[number], changes):
                yield number, changes.keys()

    def _is_about(self, task: str, paths: Collection[str]) -> bool:
        declared = self.relations.tasks[self.relations.node_of[task]].write_set or ()
        merged = self.changes(self.merged.get(task, 0))
        return any(map(covering(declared), paths)) or any(path in merged for path in paths)

    def _without_copies(self, task: str) -> dict[str, Change]:
        """A stacked branch still holds the old commits of a dependency that has since been rebased."""
        commits, tip = self.unmerged[task], self.branches[task].tip
        for other in self.awaited(task):
            if not self.on_branch[task].keys().isdisjoint(self.paths_of(other)):
                home = self.branches[other] if self.unmerged.get(other) else self.base
                commits &= ~replayed(self.git, self.history, tip, home.tip)
        return self.changes(commits)
