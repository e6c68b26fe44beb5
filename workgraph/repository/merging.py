"""Trial merges, and which pairs are worth one."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import NamedTuple

from workgraph.repository.git import Git
from workgraph.repository.history import Change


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
