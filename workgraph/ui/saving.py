"""Save, for the plan that was named to `workgraph serve` on the user's own machine. It shows the diff first."""

import streamlit as st

from workgraph import api
from workgraph.editing.saving import files_to_save
from workgraph.errors import StaleError
from workgraph.formats import read_source
from workgraph.model import Plan
from workgraph.render.markdown import literal
from workgraph.ui import served_plan
from workgraph.ui.changes import show_diff, show_tool_commands
from workgraph.ui.markup import complain
from workgraph.ui.session import Session
from workgraph.wording import count, listing


def show_dialog(session: Session) -> None:
    assert session.draft
    if not served_plan.can_save(session):
        return
    if session.draft.unparsed:
        complain("The text in Source cannot be read yet. Mend it or discard it, and then save.")
        return
    before, after = _before_and_after(session)
    show_tool_commands(before, after)
    if left := [name for name in before.source.files if name not in after.source.files]:
        st.warning(literal(f"Save deletes no file. Delete {listing(left)} yourself."))
    if not (files := files_to_save(before, after)):
        st.info("There is nothing to write for this plan.")
        return
    show_diff(api.diff(before, after))
    if st.button(f"Write {count(len(files), 'file')}", type="primary", icon=":material/save:"):
        try:
            paths = api.save(before, after)
        except StaleError as error:
            complain(f"{error.file} has changed on disk, so nothing was saved. Download your edits, or reload it.")
        else:
            session.mark_written(files)
            session.dialog, session.notice = None, f"Saved {listing(paths)}."
            st.rerun()


def _before_and_after(session: Session) -> tuple[Plan, Plan]:
    """The folder is the server's own word for it, and never the draft's, which may have come from the browser."""
    assert session.draft
    source = session.draft.source._replace(folder=served_plan.folder(session))
    before = read_source(source._replace(files=session.draft.upload.files))
    # An Undo past an earlier save can leave the plan without the side file that is now on disk.
    emptied = {before.side_file: "tasks: []\n"} if before.side_file in before.source.files else {}
    return before, read_source(source._replace(files={**emptied, **source.files}))
