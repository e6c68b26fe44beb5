"""The session's side of browser.js, which keeps the address and the tab's own storage in step with it."""

import msgspec
import streamlit as st

from workgraph.ui.markup import component
from workgraph.ui.review import login
from workgraph.ui.session import Session
from workgraph.ui.state import arrival
from workgraph.ui.state.packing import Packer

_KEY = "browser"
_HISTORY_KEY = "stored-history"


def take_greeting(session: Session) -> None:
    try:
        greeting = msgspec.convert(st.session_state.get(_KEY, {}).get("greeting"), arrival.Greeting)
    except msgspec.ValidationError:
        return
    arrival.take_greeting(session, greeting, login.account())


def keep_in_step(session: Session) -> bool:
    """False if the open plan has edits that a reload would lose."""
    data: dict[str, object] = {"token": session.token}
    if session.greeted:
        place = arrival.place_of(session, login.account())
        data |= {"place": place, "link": arrival.address_of(session), "unsaved": session.has_unsaved_work}
        data["upload"] = session.draft and session.draft.upload.id
    component("browser")(key=_KEY, data=data, on_greeting_change=lambda: None)
    if not (session.greeted and session.draft):
        return True
    # Apart from the place, which changes with every click: Streamlit does not send a large message twice.
    history, complete = session.state(Packer).pack(session, login.account())
    stored = component("history")(key=_HISTORY_KEY, data={"history": history}, on_full_change=lambda: None)
    return (complete and not stored.get("full")) or not session.draft.unsaved
