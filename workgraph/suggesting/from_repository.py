"""What a repository suggests for each task's fields."""

import re

from workgraph.analysis import Analysis
from workgraph.repository.files import Repository
from workgraph.repository.git import is_shallow
from workgraph.suggesting.suggestions import Suggestion, Suggestions


def from_repository(analysis: Analysis, repository: Repository) -> Suggestions:
    found = {}
    for task in analysis.plan.tasks:
        words = dict.fromkeys(re.findall(r"[\w./-]*\w", f"{task.title or ''} {task.description or ''}"))
        named = (word for word in words if word in repository.files)
        found[task.id] = {"writeSet": [Suggestion(path, "Its text names it.") for path in named]}
    return found


def history_note(repository: Repository) -> str:
    """What to tell the user beside the suggestions. Empty if the history is whole."""
    return (
        "This clone is shallow, so the suggestions draw on only part of the history. "
        "`git fetch --unshallow` gets the rest."
        if is_shallow(repository.git)
        else ""
    )
