"""The first visit, and the ways to open a plan."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from workgraph.editing.applying import BLANK
from workgraph.errors import ReadError
from workgraph.examples import examples
from workgraph.formats import decode_files, decode_text
from workgraph.formats.files.unpacking import PLAN_SUFFIXES
from workgraph.model import Source
from workgraph.ui.markup import complain, show
from workgraph.ui.session import Session

_EXAMPLES = examples()
_PROMPT = (files("workgraph.examples") / "prompt.txt").read_text(encoding="utf-8")
_PASTE_HINT = """\
- {id: api, writeSet: [src/], duration: 1h}
- {id: docs, dependsOn: [api], duration: 20m}"""


@dataclass
class Uploads:
    taken: int = 0
    encodings: dict[str, str] = field(default_factory=dict)  # by file name, so that it can be saved as it came


def show_welcome(session: Session) -> None:
    with st.container(key="wg-welcome"):
        show("page.welcome")
        show_sources(session)
        with st.expander("No plan yet? Copy a prompt that makes a model write one"):
            st.code(_PROMPT, language=None, wrap_lines=True)


def show_sources(session: Session) -> None:
    with st.container():
        if session.problem:
            complain(session.problem)
    left, right = st.columns(2) if not session.dialog else (st.container(), st.container())
    with left:
        _show_uploader(session, "Drop a file, several files or a ZIP", folder=False)
        _show_uploader(session, "Or choose a folder, or a project's root", folder=True)
    with right, st.form("paste", border=False):
        st.text_area("Or paste a plan, a table or a chat answer", key="pasted", height=143, placeholder=_PASTE_HINT)
        with st.container(horizontal=True):
            st.form_submit_button("Check this plan", type="primary", on_click=_open_pasted, args=(session,))
            st.form_submit_button("Start from blank", on_click=_start_blank, args=(session,))
    st.subheader("Try an example", anchor=False)
    with st.container(horizontal=True, key="wg-examples"):
        for at, example in enumerate(_EXAMPLES):
            label = f"**{example.name}** {example.lesson}"
            st.button(label, key=f"example-{at}", on_click=_open, args=(session, example.source), wrap=True)


def _show_uploader(session: Session, label: str, folder: bool) -> None:
    """Each upload gets a new widget, so that it is not taken together with the one before."""
    uploads = session.state(Uploads)
    key = f"{'folder' if folder else 'files'}-{uploads.taken}"

    def watch() -> None:
        if uploaded := st.session_state[key]:
            del session.watches[key]
            uploads.taken += 1
            _open_uploaded(session, uploaded)
            _release(uploaded)

    session.watches[key] = watch
    if folder:  # of a project's root, the browser should not send the source code and the history
        st.file_uploader(label, sorted(PLAN_SUFFIXES), accept_multiple_files="directory", key=key)
    else:
        st.file_uploader(label, accept_multiple_files=True, key=key)


def _open_uploaded(session: Session, uploaded: Sequence[UploadedFile]) -> None:
    contents: dict[str, bytes] = {}
    for at, file in enumerate(uploaded, 1):
        # Files of one name can come from different folders, and neither may hide the other.
        contents[f"{at}/{file.name}" if file.name in contents else file.name] = file.getvalue()
    try:
        texts = decode_files(contents)
        if texts.keys() == contents.keys() and len(texts) == 1:
            [(name, data)] = contents.items()
            session.state(Uploads).encodings[name] = decode_text(data)[1]
        _open(session, Source(texts))
    except ReadError as error:
        session.problem = str(error)


def _release(uploaded: Sequence[UploadedFile]) -> None:
    """Streamlit would hold every upload in memory until the session ends."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file in uploaded:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def _open_pasted(session: Session) -> None:
    _open(session, Source({"Pasted plan": st.session_state.pasted}))


def _start_blank(session: Session) -> None:
    session.open(BLANK)
    session.tab = "Edit"


def _open(session: Session, source: Source) -> None:
    if session.open(source):
        session.tab = "Graph"
