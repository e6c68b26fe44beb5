"""Evidence of a collision that takes a repository to see. Each kind is one function from a context to its clues."""

from collections.abc import Iterator

from workgraph.graph import first_members, mask_of, union
from workgraph.grouping import grouped
from workgraph.repository.facts import LOCK_FILES, Question
from workgraph.rules.likely_clues import Clue
from workgraph.rules.rule import Context
from workgraph.wording import listing


def lock_files(context: Context) -> Iterator[Clue]:
    manifests = {
        path: tasks for path, tasks in _declared_files(context).items() if path.rpartition("/")[2] in LOCK_FILES
    }
    for lock, (tasks, paths) in _by_answer(context, "lock file", manifests).items():
        yield Clue(lock, tasks, f"change {listing(paths, most=3)}, which share {lock}", "list it in sharedWrites")


def barrels(context: Context) -> Iterator[Clue]:
    for barrel, (tasks, paths) in _by_answer(context, "barrel", _declared_files(context)).items():
        evidence = f"add {listing(paths, most=3)} beside {barrel}, which lists the files of that folder"
        yield Clue(barrel, tasks, evidence, "give that edit to one later task")


def _declared_files(context: Context) -> dict[str, int]:
    """The mask of the writers of each. Without a repository there is nothing to ask about them."""
    owners = context.relations.writes.exclusive.owners.items() if context.facts else ()
    return {pattern.text: mask_of(nodes) for pattern, nodes in owners if pattern.kind == "file"}


def _by_answer(context: Context, question: Question, writers: dict[str, int]) -> dict[str, tuple[int, list[str]]]:
    """By the repository's answer: the tasks that write these paths, and the paths."""
    together, everyone = context.relations.together, union(writers.values())
    may_meet = (path for path, tasks in writers.items() if any(together(n, everyone) for n in first_members(tasks, 8)))
    groups = grouped((answer, path) for path in may_meet if (answer := context.facts.ask(question, path)))
    return {answer: (union(map(writers.__getitem__, paths)), paths) for answer, paths in groups.items()}
