"""Whose work each commit is."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from workgraph.graph import mask_of, members
from workgraph.relations import Relations
from workgraph.repository.branches import Branch
from workgraph.repository.git import Git
from workgraph.repository.history import History
from workgraph.repository.naming import Names
from workgraph.wording import names, quote


class Matching(NamedTuple):
    branches: Mapping[str, Branch]  # by task id
    unclear: Sequence[tuple[str, tuple[str, ...]]]  # a sentence, and the tasks in question
    strangers: Sequence[Branch]  # with unmerged work that is no task's


def match(history: History, ids: Names, branches: Sequence[Branch], told: Mapping[str, Branch]) -> Matching:
    """A branch's name counts before its worktree's, and both before its commits' subjects."""
    claims: dict[str, list[Branch]] = defaultdict(list)
    unclear, nameless = [], []
    for branch in branches:
        folder = branch.worktree.name if branch.worktree and (branch.worktree / ".git").is_file() else ""
        tasks = ids.in_text(branch.name) or ids.in_text(folder)
        # In `agent-2/task-3` and `api/docs`, one may be meant more plainly than the other.
        tasks = tasks if len(tasks) < 2 else _plainest(ids, branch.name) or tasks
        if len(tasks) == 1:
            claims[min(tasks)].append(branch)
        else:
            nameless.append((branch, tasks))
    known = history.in_base | history.behind(history.number.get(each.tip) for each in told.values())
    known |= history.behind(history.number.get(each.tip) for found in claims.values() for each in found)
    strangers = []
    for branch, tasks in nameless:
        if fresh := history.reach(branch.tip) & ~known:
            subjects = [history.subjects[number] for number in members(fresh)]
            said = set().union(*map(ids.marked_in, subjects)) or set().union(*map(ids.in_text, subjects))
            tasks = tasks & said or tasks or said
            if len(tasks) == 1:
                claims[min(tasks)].append(branch)
            elif tasks:
                unclear.append(
                    (
                        f"{quote(branch.name)} may be the work of {names(sorted(tasks), word='or')}.",
                        tuple(sorted(tasks)),
                    )
                )
            else:
                strangers.append(branch)
    chosen = dict(told)
    for task, found in claims.items():
        latest = _latest(history, found)
        if task not in told and len(latest) > 1:
            unclear.append(
                (f"The work of {quote(task)} may be in {names((each.name for each in latest), word='or')}.", (task,))
            )
        elif task not in told:
            chosen[task] = latest[0]
    return Matching(chosen, unclear, strangers)


def _plainest(ids: Names, name: str) -> set[str]:
    after_task = re.search(r"(?i)\b(?:task|issue|story)[-_/ ]*([^\W_]+(?:[.-]\d+)*)", name)
    return ids.in_text(after_task[1]) if after_task else set()


def _latest(history: History, branches: Sequence[Branch]) -> list[Branch]:
    """Those whose unmerged work no other holds. A remote copy yields to the local branch, which may be rebased."""
    local = {branch.name for branch in branches if not branch.ref.startswith("refs/remotes/")}
    latest: list[Branch] = []
    held = 0
    for branch in sorted(branches, key=lambda branch: -(history.reach(branch.tip) & ~history.in_base).bit_count()):
        work = history.reach(branch.tip) & ~history.in_base
        is_copy = branch.name not in local and branch.name.partition("/")[2] in local
        if not latest or (work & ~held and not is_copy):
            latest.append(branch)
            held |= work
    return latest


def unmerged_commits(
    history: History, ids: Names, relations: Relations, branches: Mapping[str, Branch]
) -> dict[str, int]:
    """By task: the commits of its branch, less those that came with the base or with another task's branch."""
    reach = {task: history.reach(branch.tip) & ~history.in_base for task, branch in branches.items()}
    holders: dict[int, list[str]] = defaultdict(list)
    for task, mask in reach.items():
        for number in members(mask):
            holders[number].append(task)
    made_on = {task: history.first_parents(branch.tip) for task, branch in branches.items()}

    def awaited(task: str) -> int:
        return relations.ancestors[relations.node_of[task]] & ~(1 << relations.node_of[task])

    owned: dict[str, list[int]] = defaultdict(list)
    for number, tasks in holders.items():
        said = ids.marked_in(history.subjects[number])
        # A commit that names a dependency came with that dependency's branch, even if the branch is gone.
        if (
            len(said) == 1
            and all(awaited(task) >> relations.node_of[min(said)] & 1 for task in tasks)
            and min(said) not in branches
        ):
            continue
        if len(tasks) > 1:
            group = mask_of(relations.node_of[task] for task in tasks)
            tasks = [task for task in tasks if task in said] or tasks
            tasks = [task for task in tasks if task in said or not awaited(task) & group] or tasks
            tasks = [task for task in tasks if made_on[task] >> number & 1] or tasks
            # Of two stacked branches, it belongs to the lower. If nothing tells, it counts for each.
            tasks = [
                task
                for task in tasks
                if not any(reach[other] & ~reach[task] == 0 and reach[other] != reach[task] for other in tasks)
            ]
        for task in tasks:
            owned[task].append(number)
    return {task: mask_of(owned[task]) for task in branches}


def merged_commits(
    git: Git, history: History, ids: Names, relations: Relations, branches: Mapping[str, Branch], recent: int
) -> dict[str, int]:
    """By task: its commits among the `recent` ones of the base."""
    started = {
        task.id for task in relations.tasks if task.status != "pending" and not task.id.replace(".", "").isdigit()
    }
    task_at = {history.number.get(branch.tip): task for task, branch in branches.items()}
    owner: dict[int, str] = {}
    merges = []
    for number in members(recent):
        subject, parents = history.subjects[number], history.parents[number]
        said = ids.marked_in(subject.partition(" into ")[0] if parents[1:] else subject)
        if not parents[1:]:
            said = said or ids.in_text(subject) & started
        elif not said and parents[1] is not None and parents[1] in task_at and " into " not in subject:
            said = {task_at[parents[1]]}
        if len(said) == 1:
            owner[number] = min(said)
            merges += [number] * bool(parents[1:])
    for task, branch in branches.items():
        if branch.ref and not history.reach(branch.tip) & ~history.in_base:
            owner |= dict.fromkeys(_made_on(git, history, branch), task)
    for merge in merges:  # the earliest first, so that a dependency keeps what a later branch also brought
        first, *others = history.parents[merge]
        task = owner.pop(merge)
        for number in members(history.behind(others) & ~history.behind([first])):
            owner.setdefault(number, task)
    owned: dict[str, int] = defaultdict(int)
    for number, task in owner.items():
        owned[task] |= 1 << number
    return dict(owned)


def _made_on(git: Git, history: History, branch: Branch) -> Iterator[int]:
    """After a fast-forward, only the branch's own log tells which commits were made on it."""
    for line in git.run("log", "--walk-reflogs", "--format=%H %gs", branch.ref, "--", may_fail=True).splitlines():
        id, _, action = line.partition(" ")
        if action.startswith("commit") and id in history.number and history.reach(branch.tip) >> history.number[id] & 1:
            yield history.number[id]
