"""In the task panel: values for a field, each with its reason, to add with one click."""

import streamlit as st

from workgraph.edits import SetListEntry
from workgraph.model import Task
from workgraph.render.markdown import literal
from workgraph.suggesting.suggestions import SUGGESTED_FIELDS
from workgraph.ui import served_repository
from workgraph.ui.markup import page_of, show
from workgraph.ui.session import Session

_PAGE = 4


def show_suggestions(session: Session, index: int, task: Task, field: str) -> None:
    """A guessed write set stays a guess when a file is added to it."""
    epoch, suggestions = session.epoch, served_repository.suggestions(session)

    def add(value: str) -> None:
        assert session.analysis
        # The click may come after the plan was replaced, or be the second half of a double click.
        if session.epoch == epoch and value not in _entries(session.analysis.plan.tasks[index], field):
            session.apply([SetListEntry("tasks", index, field, None, value)])

    if suggestions is None and field == "writeSet":
        st.caption("Looking for its files in the repository…")
    found = (suggestions or {}).get(task.id, {}).get(field, ())
    offered = [each for each in found if each.value not in _entries(task, field)]
    if not offered or field in task.unreadable:
        return
    with st.container(gap=None, key=f"wg-suggested-{field}"):
        for each in page_of(offered, _PAGE, f"suggested-{index}-{field}"):
            label, key = literal(each.value), f"suggested-{epoch}-{index}-{field}-{hash(each.value)}"
            st.button(label, key, on_click=add, args=(each.value,), type="tertiary", icon=":material/add:", wrap=True)
            show("board.reason", each)


def _entries(task: Task, field: str) -> tuple[str, ...]:
    return getattr(task, SUGGESTED_FIELDS[field]) or ()
