"""The first visit, and the ways to open a plan."""

from importlib.resources import files

import streamlit as st

from workgraph.editing.applying import BLANK
from workgraph.examples import examples
from workgraph.formats.registry import readable
from workgraph.model import Source
from workgraph.ui.inputs import form_key
from workgraph.ui.markup import complain, component, show
from workgraph.ui.session import Session
from workgraph.ui.uploads import PASTED

_EXAMPLES = examples()
_PROMPT = (files("workgraph.examples") / "prompt.txt").read_text(encoding="utf-8")
_PASTE_HINT = """\
- {id: api, writeSet: [src/], duration: 1h}
- {id: docs, dependsOn: [api], duration: 20m}"""


def show_welcome(session: Session) -> None:
    with st.container(key="wg-welcome"):
        show("opening.welcome", sorted(readable().values(), key=str.casefold))
        show_sources(session)
        with st.expander("No plan yet? Copy a prompt that makes a model write one"):
            st.code(_PROMPT, language=None, wrap_lines=True)


def show_sources(session: Session) -> None:
    with st.container():
        if session.problem:
            complain(session.problem)
    left, right = st.columns(2) if not session.dialog else (st.container(), st.container())
    with left:
        component("pickers")(key="pickers")
    with right, st.form("paste", border=False):
        label = "Or paste a plan, a table or a chat answer"
        st.text_area(label, key=form_key(session, "pasted"), height=143, placeholder=_PASTE_HINT)
        with st.container(horizontal=True):
            st.form_submit_button("Check this plan", type="primary", on_click=_open_pasted, args=(session,))
            st.form_submit_button("Start from blank", on_click=_open, args=(session, BLANK, "Edit"))
    st.subheader("Try an example", anchor=False)
    with st.container(horizontal=True, key="wg-examples"):
        for at, example in enumerate(_EXAMPLES):
            label = f"**{example.name}** {example.lesson}"
            st.button(label, key=f"example-{at}", on_click=_open, args=(session, example.source), wrap=True)


def _open_pasted(session: Session) -> None:
    _open(session, Source({PASTED: st.session_state.pasted}))


def _open(session: Session, source: Source, tab: str = "Graph") -> None:
    if session.open(source):
        session.tab = tab
