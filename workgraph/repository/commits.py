"""Whose work each commit is."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from workgraph.graph import masks_by, members
from workgraph.grouping import grouped
from workgraph.relations import Relations
from workgraph.repository.branches import Branch
from workgraph.repository.git import Git
from workgraph.repository.history import History
from workgraph.repository.naming import Names, is_number


def unmerged_commits(
    git: Git, history: History, ids: Names, relations: Relations, branches: Mapping[str, Branch]
) -> dict[str, int]:
    """By task: the commits of its branch, less those that came with the base or with another task's branch."""
    reach = {task: history.unmerged(branch.tip) for task, branch in branches.items()}
    made_on = cache(lambda task: history.first_parents(branches[task].tip))
    holders = grouped((number, task) for task, mask in reach.items() for number in members(mask))

    def is_stacked_on(task: str, other: str) -> bool:
        return reach[other] != reach[task] and not reach[other] & ~reach[task]

    @cache
    def inherited(task: str) -> int:
        """What its branch held when it was created, if its log still tells."""
        return next((history.reach(id) for id, action in _reflog(git, branches[task]) if "Created from" in action), 0)

    def owners(number: int, tasks: list[str]) -> list[str]:
        """Each sign narrows the choice, unless it would leave nobody. If none tells, the commit counts for each."""
        said = ids.in_subject(history.subjects[number])
        earliest = [task for task in tasks if not any(relations.waits_for(task, other) for other in tasks)]
        tasks = [task for task in tasks if task in said] or earliest or tasks
        tasks = [task for task in tasks if made_on(task) >> number & 1] or tasks
        tasks = [task for task in tasks if not any(is_stacked_on(task, other) for other in tasks)]
        return [task for task in tasks if len(tasks) > 1 and not inherited(task) >> number & 1] or tasks

    owned = dict.fromkeys(branches, 0)
    for number, tasks in holders.items():
        for task in tasks if len(tasks) == 1 else owners(number, tasks):
            owned[task] |= 1 << number
    return owned


def merged_commits(
    git: Git, history: History, ids: Names, relations: Relations, branches: Mapping[str, Branch], recent: int
) -> dict[str, int]:
    """By task: its commits among the `recent` ones of the base."""
    started = {task.id for task in relations.tasks if task.status != "pending" and not is_number(task.id)}
    task_at = {history.number.get(branch.tip, -1): task for task, branch in branches.items()}
    owner: dict[int, str] = {}
    merges = {}
    for number in members(recent):
        subject, parents = history.subjects[number], history.parents[number]
        if len(parents) < 2:
            said = ids.in_subject(subject) or (ids.in_text(subject) & started if started else set())
            owner |= {number: min(said)} if len(said) == 1 else {}
        elif len(said := ids.in_subject(subject.partition(" into ")[0])) == 1:
            merges[number] = min(said)
        elif not said and parents[1] is not None and parents[1] in task_at and " into " not in subject:
            merges[number] = task_at[parents[1]]
    rebased = []
    for task, branch in branches.items():
        if not history.unmerged(branch.tip):
            for commits, is_certain in _from_reflog(git, history, branch):
                if is_certain:
                    owner |= dict.fromkeys(members(commits), task)
                else:
                    rebased.append((task, commits))
    merged_in = [
        (task, history.behind(history.parents[number][1:]) & ~history.behind(history.parents[number][:1]))
        for number, task in merges.items()
    ]
    # The earliest first, so that a dependency keeps what a later branch also brought.
    for task, commits in sorted([*merged_in, *rebased], key=lambda pair: pair[1].bit_length()):
        owner = dict.fromkeys(members(commits), task) | owner
    return masks_by((task, number) for number, task in owner.items())


def _reflog(git: Git, branch: Branch) -> list[tuple[str, str]]:
    """Each commit that the branch has pointed at, with how it got there."""
    if not branch.ref:
        return []
    lines = git.run("log", "--walk-reflogs", "--format=%H %gs", branch.ref, "--", may_fail=True).splitlines()
    return [line.partition(" ")[::2] for line in lines]


def _from_reflog(git: Git, history: History, branch: Branch) -> Iterator[tuple[int, bool]]:
    """After a fast-forward, only the branch's own log tells which commits were made on it.

    Each mask comes with whether that is certain, since a rebase may also have moved another task's commits.
    """
    for id, action in _reflog(git, branch):
        if id in history.number and history.reach(branch.tip) >> history.number[id] & 1:
            if action.startswith(("commit", "cherry-pick", "revert", "am:")):
                yield 1 << history.number[id], True
            elif (rebase := re.search(r"\(finish\): \S+ onto (\w+)$", action)) and rebase[1] in history.number:
                yield history.reach(id) & ~history.reach(rebase[1]), False
