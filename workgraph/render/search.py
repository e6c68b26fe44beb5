"""Finds tasks by what someone typed."""

from collections.abc import Iterable

from workgraph.model import Task


def find(tasks: Iterable[Task], query: str) -> list[Task]:
    """Those whose id and title hold every word. An exact id or title comes first, then the closest title."""
    words = query.casefold().split()
    phrase = " ".join(words)

    def distance(task: Task) -> tuple[bool, bool, bool, bool, int]:
        title = " ".join(task.label.casefold().split())
        exact = query.strip() in (task.id, task.label)
        return not exact, title != phrase, task.id.casefold() != phrase, phrase not in title, len(title)

    found = (task for task in tasks if words and all(word in f"{task.id}: {task.label}".casefold() for word in words))
    return sorted(found, key=distance)
