"""What each task has changed, and how much of that has yet to reach the base."""

from collections.abc import Collection, Mapping, Sequence

from workgraph.graph import mask_of, members
from workgraph.relations import Relations
from workgraph.repository.branches import Branch
from workgraph.repository.commits import carried_dependencies, merged_commits, unmerged_commits, waits_for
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
        carried = carried_dependencies(history, ids, relations, branches)
        self.branches = {**branches, **{task: each for task, each in carried.items() if self._may_be_its(task, each)}}
        self.unmerged = unmerged_commits(history, ids, relations, self.branches)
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

    def _may_be_its(self, task: str, carried: Branch) -> bool:
        """Once a task is merged, a commit that names it but is not in the base merely mentions it."""
        changes = self.changes(self.history.unmerged(carried.tip))
        return task not in self.merged or has_copy(self.git, self.history, self.base.tip, carried.tip, changes)

    def _without_copies(self, task: str) -> dict[str, Change]:
        """A stacked branch still carries the old commits of a dependency that has since been rebased or squashed."""
        commits, tip = self.unmerged[task], self.branches[task].tip
        sharing = [other for other in self.awaited(task) if self.on_branch[task].keys() & self.paths_of(other)]
        for other in sharing:
            home = self.branches[other] if self.unmerged.get(other) else self.base
            commits &= ~replayed(self.git, self.history, tip, home.tip)
            commits &= ~mask_of(self._squashed(commits, self.in_base.get(other, {})))
        return self.changes(commits)

    def _squashed(self, commits: int, squash: Mapping[str, Change]) -> Sequence[int]:
        """The first of these commits, as far as they come to just what the squash did."""
        numbers = list(members(commits)) if squash else []
        prefixes = (numbers[:length] for length in range(1, len(numbers) + 1))
        return next((prefix for prefix in prefixes if self.changes(mask_of(prefix)) == squash), [])
