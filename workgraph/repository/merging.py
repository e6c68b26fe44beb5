"""Trial merges, and which pairs are worth one."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations, product
from operator import and_
from typing import NamedTuple

from workgraph.graph import mask_of, members
from workgraph.repository.git import Git
from workgraph.repository.history import Change, History

_MOST_LOOKALIKES = 3  # commits that are tried as the squash of one branch


class Merge(NamedTuple):
    tree: str
    conflicts: Sequence[str]  # paths
    is_clean: bool


def merge_all(git: Git, pairs: Sequence[tuple[str, str]]) -> list[Merge]:
    """In one run of git, which must have a scratch folder."""
    if not pairs:
        return []
    options = ("--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "--stdin")
    output = git.run("merge-tree", *options, input="".join(f"{one} {other}\n" for one, other in pairs))
    records = (record.split("\0") for record in output.split("\0\0")[:-1])
    return [Merge(tree, paths, status == "1") for status, tree, *paths in records]


def may_clash(changes: Mapping[str, Mapping[str, Change]]) -> list[tuple[str, str]]:
    """The pairs of tasks that git might not merge, each in the order given."""
    # By path or folder, the tasks that change it, change something beneath it, add there, or delete there.
    changing, beneath, adding, deleting = (defaultdict[str, set[str]](set) for _ in range(4))
    for task, changed in changes.items():
        for path, change in changed.items():
            changing[path].add(task)
            for folder in _folders(path):
                beneath[folder].add(task)
                if change.old is None or change.new is None:
                    (adding if change.old is None else deleting)[folder].add(task)
    pairs = {pair for tasks in changing.values() for pair in combinations(tasks, 2)}
    for path, tasks in changing.items():  # one's file is the other's folder
        pairs.update(product(tasks, beneath.get(path, ())))
    adders = {task for task, changed in changes.items() if any(change.old is None for change in changed.values())}
    for folder, tasks in deleting.items():  # one adds to a folder that the other may have renamed
        pairs.update(product(tasks & adders, adding.get(folder, ())))
    rank = {task: rank for rank, task in enumerate(changes)}
    ordered = {(one, other) if rank[one] < rank[other] else (other, one) for one, other in pairs if one != other}
    return sorted(ordered, key=lambda pair: (rank[pair[0]], rank[pair[1]]))


def _folders(path: str) -> Iterator[str]:
    while path := posixpath.dirname(path):
        yield path


def replayed(git: Git, history: History, source: str, target: str) -> int:
    """The commits of `source` whose patch `target` has in another commit, as after a rebase."""
    marked = git.run("rev-list", "--cherry-mark", "--right-only", "--no-merges", f"{target}...{source}").split()
    return mask_of(history.number[id[1:]] for id in marked if id[0] == "=" and id[1:] in history.number)


def has_copy(git: Git, history: History, target: str, source: str, changes: Mapping[str, Change]) -> bool:
    """Whether `target` holds these changes of `source` under other commits, as after a squash or a rebase."""
    others = history.reach(target) & ~history.reach(source)
    history.load_changes(others)
    touching = {path: history.touching(path) & others for path in changes}
    if not changes or not all(touching.values()):
        return False

    def was_reached(path: str) -> bool:
        return any(history.changes_of(number)[path].new == changes[path].new for number in members(touching[path]))

    if all(map(was_reached, changes)):
        return True
    # A squash also takes in what others did to the same files. It is a commit to which the source adds nothing.
    lookalikes = [history.ids[number] for number in members(reduce(and_, touching.values()))]
    candidates = [*lookalikes[:_MOST_LOOKALIKES], target]
    trees = git.run("rev-parse", *(f"{id}^{{tree}}" for id in candidates)).split()
    merges = merge_all(git, [(id, source) for id in candidates])
    return any(merge.is_clean and merge.tree == tree for merge, tree in zip(merges, trees, strict=True))
