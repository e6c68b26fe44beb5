"""The work that has been done on a plan, as git shows it. Judging it is left to the rules."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from workgraph.errors import ReadError
from workgraph.paths import covering, looks_like_path, read_entry
from workgraph.relations import Relations
from workgraph.repository.branches import Branch, list_branches, named, usual_base, with_uncommitted
from workgraph.repository.files import own_files
from workgraph.repository.git import Git, is_shallow, shown
from workgraph.repository.history import History
from workgraph.repository.integration import Clash, clashes, merge_order, stale_bases
from workgraph.repository.ledger import Ledger
from workgraph.repository.matching import Doubt, likely_bases, match
from workgraph.repository.naming import Names
from workgraph.wording import quote


class Work(NamedTuple):
    task: str
    ref: str  # its branch or worktree, or the base if its commits are all that is left
    changed: Sequence[str]
    merged: bool
    uncommitted: bool


@dataclass(frozen=True)
class Survey:
    base: str
    work: Sequence[Work]  # in the plan's order
    clashes: Sequence[Clash]
    stale: Sequence[tuple[str, str]]  # a task, and one that it waits for whose work its branch lacks
    reverted: Mapping[str, Sequence[str]]  # by task, the paths whose changes were merged and then undone
    missing_outputs: Sequence[tuple[str, str]]  # a completed task, and the entry
    unclear: Sequence[Doubt]
    strangers: Sequence[str]  # branches whose work is no task's
    likely_bases: Sequence[str]  # other branches that work seems to be merged into, if the user named no base
    unread: Sequence[str]  # branches whose worktree lay out of bounds
    told: Sequence[str]  # the tasks whose branch the user named
    merge_order: Sequence[str]


def survey(git: Git, relations: Relations, base: str | None, told: Mapping[str, str], within: Path | None) -> Survey:
    """`relations` holds every task. `told` names the branch of some of them. Raises ReadError."""
    if is_shallow(git):
        cause = "This is a shallow clone, which cannot show where each branch began. Run `git fetch --unshallow` first."
        raise ReadError(cause, str(git.root))
    if unknown := [task for task in told if task not in relations.node_of]:
        raise ReadError(f"The plan has no task {quote(unknown[0])}.")
    listed = list_branches(git)
    unread = [each.name for each in listed if within and each.worktree and not each.worktree.is_relative_to(within)]
    listed = [each._replace(worktree=None) if each.name in unread else each for each in listed]
    target = named(git, listed, base) if base else usual_base(git, listed)
    chosen = {task: named(git, listed, name) for task, name in told.items()}
    # A copy of the base is no task's branch, whatever its commits say.
    others = [each for each in listed if each.local_name != target.local_name and each not in chosen.values()]
    with git.with_scratch() as scratch:
        chosen = {task: with_uncommitted(scratch, branch, listed) for task, branch in chosen.items()}
        others = [with_uncommitted(scratch, branch, listed) for branch in others]
        history = History(scratch, target.tip, [each.tip for each in (*chosen.values(), *others)])
        ids = Names(task.id for task in relations.tasks)
        matching = match(history, ids, others, chosen)
        ledger = Ledger(
            scratch, history, relations, ids, target, matching.branches, _plan_files(git, relations, listed)
        )
        work, found = list(_work(ledger)), list(clashes(ledger))
        return Survey(
            base=shown(target.name),
            work=work,
            clashes=found,
            stale=list(stale_bases(ledger, told)),
            reverted={task: [shown(path) for path in paths] for task, paths in ledger.reverted.items()},
            missing_outputs=list(_missing_outputs(ledger)),
            unclear=[doubt._replace(sentence=shown(doubt.sentence)) for doubt in matching.unclear],
            strangers=[shown(branch.name) for branch in matching.strangers],
            likely_bases=[] if base else [shown(each.name) for each in likely_bases(history, ids, others, matching)],
            unread=[each.ref for each in work if each.ref in map(shown, unread)],
            told=list(told),
            merge_order=merge_order(ledger, found),
        )


def _plan_files(git: Git, relations: Relations, branches: Sequence[Branch]) -> list[str]:
    """The plan may have been read from another worktree than the one that the command runs in."""
    roots = [git.root, *(branch.worktree for branch in branches if branch.worktree)]
    folder = Path(relations.plan.source.folder).resolve()
    holding = (root for root in roots if folder.is_relative_to(root))
    return own_files(relations.plan, max(holding, key=lambda root: len(root.parts), default=git.root))


def _work(ledger: Ledger) -> Iterator[Work]:
    for task in dict.fromkeys(task.id for task in ledger.relations.tasks):
        branch = ledger.branches.get(task)
        loose = [path for path in branch.uncommitted if not ledger.is_plan_file(path)] if branch else []
        changed = [shown(path) for path in sorted({*ledger.paths_of(task), *loose})]
        if branch or changed or task in ledger.reverted:
            is_merged = bool(changed) and task not in ledger.pending and not loose
            yield Work(task, shown((branch or ledger.base).name), changed, is_merged, bool(loose))


def _missing_outputs(ledger: Ledger) -> Iterator[tuple[str, str]]:
    @cache
    def files_at(commit: str) -> set[str]:
        return set(ledger.git.names("ls-tree", "-r", "-z", "--name-only", "--full-tree", commit))

    def exists(entry: str, branch: Branch) -> bool:
        files, folder = files_at(branch.tip), branch.worktree or ledger.git.root
        paths = read_entry(entry).paths
        if any(path in files or path.startswith(("/", "..", "~")) for path in paths):  # the last are not ours to judge
            return True
        # What a build leaves is on the disk, and not in git.
        return any(os.path.lexists(folder / path) for path in paths) or any(map(covering([entry]), files))

    for task in (task for task in ledger.relations.tasks if task.status == "completed"):
        branch = ledger.branches[task.id] if task.id in ledger.pending else ledger.base
        for entry in task.outputs or ():
            if looks_like_path(entry) and not entry.startswith("!") and not exists(entry, branch):
                yield task.id, entry
