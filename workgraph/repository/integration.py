"""Whether the tasks' work fits together: merge conflicts, stale bases, and an order to merge in."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from workgraph.graph import make_graph
from workgraph.repository.branches import Branch
from workgraph.repository.git import shown
from workgraph.repository.ledger import Ledger
from workgraph.repository.merging import Merge, may_clash, merge_all


class Clash(NamedTuple):
    """Work that git cannot merge."""

    tasks: tuple[str, ...]
    paths: Sequence[str]
    with_base: bool  # then the first task's work does not go into the base, where any others changed those paths


def clashes(ledger: Ledger) -> Iterator[Clash]:
    history, pending = ledger.history, ledger.pending
    tips = {task: ledger.branches[task].tip for task in pending}
    behind = [task for task, tip in tips.items() if history.in_base & ~history.reach(tip)]
    pairs = may_clash(pending)
    trials = [(ledger.base.tip, tips[task]) for task in behind] + [(tips[one], tips[other]) for one, other in pairs]
    merges = merge_all(ledger.git, trials)
    with_base = dict(zip(behind, merges, strict=False))
    landed = [task.id for task in ledger.relations.tasks if task.id not in pending]
    for task, merge in with_base.items():
        if (paths := _conflicts(ledger, merge)) is not None:
            others = (other for other in landed if not set(merge.conflicts).isdisjoint(ledger.paths_of(other)))
            yield Clash((task, *others), paths, with_base=True)
    for (one, other), merge in zip(pairs, merges[len(behind) :], strict=True):
        # One may be at odds with the base, and the other merely have more of the base.
        at_odds = {path for task in (one, other) if task in with_base for path in with_base[task].conflicts}
        changed_by_both = pending[one].keys() & pending[other].keys()
        if (paths := _conflicts(ledger, merge, excused=at_odds - changed_by_both)) is not None:
            yield Clash((one, other), paths, with_base=False)


def _conflicts(ledger: Ledger, merge: Merge, excused: Collection[str] = ()) -> list[str] | None:
    """None if there is no conflict to report. Git names no path for some, such as a folder that was split."""
    paths = [shown(path) for path in merge.conflicts if not ledger.is_plan_file(path) and path not in excused]
    return None if merge.is_clean or (merge.conflicts and not paths) else paths


def stale_bases(ledger: Ledger, told: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each task, with one that it waits for whose work its branch lacks."""
    relations = ledger.relations
    for task, branch in ledger.branches.items():
        is_about_to_start = not ledger.paths_of(task) and (branch.worktree or task in told)
        if task in ledger.pending or is_about_to_start:
            lacking = [other for other in ledger.awaited(task) if not _has_work(ledger, branch, other)]
            for other in lacking:
                # Taking in a later task's work brings this one's along.
                if relations.graph.cycles or not any(relations.waits_for(later, other) for later in lacking):
                    yield task, other


def _has_work(ledger: Ledger, branch: Branch, task: str) -> bool:
    unmerged, merged = ledger.unmerged.get(task, 0), ledger.merged.get(task, 0)
    if task in ledger.pending:
        return _holds(ledger, branch, unmerged | merged)
    # Once a branch is squashed into the base, either form of its work will do.
    forms = [commits for commits in (unmerged, merged) if ledger.changes(commits)]
    return any(_holds(ledger, branch, commits) for commits in forms) if forms else task not in ledger.reverted


def _holds(ledger: Ledger, branch: Branch, commits: int) -> bool:
    """Whether the branch has these commits, or copies of them."""
    history = ledger.history
    standing = ledger.reverts.standing_at(branch.tip)
    absent = commits & ~standing
    if not (changes := ledger.changes(absent)):
        return True
    last = history.last(absent)
    if ledger.has_copy(branch.tip, last, changes):
        return True
    may_have_copies = changes.keys() <= history.net_changes(standing & ~history.reach(last)).keys()
    return may_have_copies and not ledger.changes(absent & ~ledger.replayed(last, branch.tip))


def merge_order(ledger: Ledger, found: Sequence[Clash]) -> list[str]:
    """Each after what it waits for or is stacked on. Otherwise work that merges cleanly goes first."""
    troubled = {task for clash in found for task in clash.tasks}
    tasks = sorted(ledger.pending, key=troubled.__contains__)

    def comes_after(task: str, other: str) -> bool:
        is_stacked = task != other and not ledger.unmerged[other] & ~ledger.history.reach(ledger.branches[task].tip)
        return is_stacked or ledger.relations.waits_for(task, other)

    graph = make_graph([[node for node, other in enumerate(tasks) if comes_after(task, other)] for task in tasks])
    return [tasks[node] for node in graph.order]
