"""Which branch is which task's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workgraph.graph import mask_of, members, union
from workgraph.lazy import regex
from workgraph.repository.branches import Branch
from workgraph.repository.history import History
from workgraph.repository.naming import Names, is_a_bots
from workgraph.wording import names, quote

_SHARED_BRANCH = regex(r"develop(?:ment)?|dev|next|staging|integration(?:/.+|-branch)?")


class Doubt(NamedTuple):
    sentence: str
    tasks: tuple[str, ...]


class Matching(NamedTuple):
    branches: Mapping[str, Branch]  # by task id
    unclear: Sequence[Doubt]
    strangers: Sequence[Branch]  # with unmerged work that is no task's


def match(history: History, ids: Names, branches: Sequence[Branch], told: Mapping[str, Branch]) -> Matching:
    """A branch's name counts before its worktree's, and both before its commits' subjects."""
    named = [(branch, ids.in_branch(branch.name) or ids.in_branch(branch.folder_name)) for branch in branches]
    # Those that name one task go first, and then a lower branch before one that is stacked on it.
    named.sort(key=lambda pair: 0 if len(pair[1]) == 1 else 1 + history.unmerged(pair[0].tip).bit_count())
    claims: dict[str, list[Branch]] = defaultdict(list)
    unclear, strangers = [], []
    claimed = history.behind(history.number.get(branch.tip) for branch in told.values())
    for branch, tasks in named:
        fresh = history.unmerged(branch.tip) & ~claimed
        if len(tasks) != 1 and not is_a_bots(branch.name):
            said = _named_by_commits(history, ids, fresh)
            tasks = tasks & said or tasks or said
        if len(tasks) == 1:
            claims[min(tasks)].append(branch)
            claimed |= fresh
        elif fresh and tasks:
            sentence = f"{quote(branch.name)} may be the work of {names(sorted(tasks), word='or')}."
            unclear.append(Doubt(sentence, tuple(sorted(tasks))))
        elif fresh:
            strangers.append(branch)
    chosen = dict(told)
    for task in (task for task in claims if task not in told):
        latest = _latest(history, claims[task])
        if len(latest) == 1:
            chosen[task] = latest[0]
        else:
            places = names((branch.name for branch in latest), word="or")
            unclear.append(Doubt(f"The work of {quote(task)} may be in {places}.", (task,)))
    return Matching(chosen, unclear, strangers)


def likely_bases(history: History, ids: Names, branches: Sequence[Branch], matching: Matching) -> list[Branch]:
    """Those that are named after no task, and that tasks seem to be merged into or started from."""
    owner = {branch.local_name: task for task, branch in matching.branches.items()}

    def is_likely(branch: Branch) -> bool:
        commits, task = history.unmerged(branch.tip), owner.get(branch.local_name)
        if not commits or ids.in_branch(branch.name) or ids.in_branch(branch.folder_name) or is_a_bots(branch.name):
            return False
        if _SHARED_BRANCH.fullmatch(branch.local_name):
            return True
        held = [history.unmerged(each.tip) for other, each in matching.branches.items() if other != task]
        if not (own := commits & ~union(held)):  # all tasks began here, or else it is a mere copy of one's branch
            return not task and len(held) > 1 and commits not in held and all(not commits & ~each for each in held)
        merges = mask_of(number for number in members(own) if history.parents[number][1:])
        if task:  # it may have been taken for a task's branch just because that task was merged into it
            return task in _named_by_commits(history, ids, merges)
        return own != commits or any(ids.in_subject(history.subjects[number]) for number in members(own))

    return list({each.local_name: each for each in reversed(branches) if each.ref and is_likely(each)}.values())


def _named_by_commits(history: History, ids: Names, commits: int) -> set[str]:
    subjects = [history.subjects[number] for number in members(commits)]
    return set().union(*map(ids.in_subject, subjects)) or set().union(*map(ids.in_text, subjects))


def _latest(history: History, branches: Sequence[Branch]) -> list[Branch]:
    """Those whose unmerged work no other holds. A remote copy yields to a local branch that has been rewritten."""
    work = {branch.name: history.unmerged(branch.tip) for branch in branches}

    def is_outdated(branch: Branch) -> bool:
        return branch.is_remote and bool(work.get(branch.local_name, 0) & ~work[branch.name])

    latest: list[Branch] = []
    held = 0
    for branch in sorted(branches, key=lambda branch: -work[branch.name].bit_count()):
        if not is_outdated(branch) and (not latest or work[branch.name] & ~held):
            latest.append(branch)
            held |= work[branch.name]
    return latest
