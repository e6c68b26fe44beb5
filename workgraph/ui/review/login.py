"""Who is at the page: someone who has logged in, or else whoever they say they are."""

import os
from collections.abc import Mapping
from typing import Any

import streamlit as st
from streamlit.errors import StreamlitAuthError, StreamlitSecretNotFoundError

from workgraph.errors import ReadError
from workgraph.render.markdown import literal
from workgraph.sharing import access, quotas
from workgraph.sharing.reviews import Author, RefusedError
from workgraph.ui.guards import NOTICE_COOKIE
from workgraph.ui.inputs import bind_attribute
from workgraph.ui.markup import complain, component, show
from workgraph.ui.review.logouts import Login, Standing, login_of
from workgraph.ui.review.state import Outbox
from workgraph.ui.session import Session

_ASK = "Ask whoever runs this server to"
_NOTICES = {  # by a login's standing, or by the notice of `guards`
    "ended": "You have logged out.",
    "ended-here": "You have logged out in this browser. Copies of the login end once the database works again.",
    "expired": "Your login has expired. Log in again to go on where you were.",
    "unknown": "Your login cannot be checked, because the server's database is not working. Reload in a moment.",
    "unreachable": f"The login provider cannot be reached, or is set up wrongly. Try again. {_ASK} read its log.",
    "refused": "The login provider refused the login, or it was cancelled. Try again, or use another account.",
    "unfinished": f"The login could not be completed. Try again. {_ASK} read its log if this lasts.",
}


def admit() -> bool:
    """Whether the visitor may see the page. If not, draws the login, or the reason."""
    allowed = os.environ.get(access.ALLOWED_EMAILS, "")
    try:
        settings = st.secrets.get("auth")
    except StreamlitSecretNotFoundError as error:
        # Streamlit takes a file that it cannot read for none at all, which would let everyone in.
        if error.error_id != "no-secrets-found":
            return _bar_entry(f"Login is not working: secrets.toml cannot be read. {_ASK} mend it.")
        settings = None
    st.session_state.no_login = settings is None
    if settings is None:
        unguarded = f"{access.ALLOWED_EMAILS} is set, but login is not, so nobody can come in. {_ASK} set up login."
        return _bar_entry(unguarded) if allowed.strip() else True
    try:
        access.login_hours()
    except ReadError as error:
        return _bar_entry(f"Login is not working: {error} {_ASK} mend it.")
    if (now := standing()) != "valid":
        return _ask_to_log_in(settings, now)
    refusal = access.refusal(st.user.to_dict(), allowed)
    return _bar_entry(refusal) if refusal else True


def standing() -> Standing | None:
    """Of the visitor's login, if they have one. It is at most a few seconds old."""
    if not (login := _login()):
        return None
    login.poll()
    return login.standing


def confirm() -> None:
    """For just before a write, where seconds count. Raises `RefusedError` if the visitor's login has lapsed."""
    if login := _login():
        login.refresh()
        if login.standing != "valid":
            raise RefusedError(_NOTICES[login.standing])


def _login() -> Login | None:
    if not _logged_in():
        return None
    if "login" not in st.session_state:
        st.session_state.login = login_of(st.user.to_dict())
        st.session_state.login.refresh()
    login: Login = st.session_state.login
    return login


def _logged_in() -> bool:
    """Where there is no secrets.toml, each look at `st.user` searches the disk for it, while other visitors wait."""
    return not st.session_state.get("no_login") and st.user.get("is_logged_in") is True


def _bar_entry(reason: str) -> bool:
    with st.container(key="wg-login"):
        show("review.login")
        complain(reason)
        show_log_out()
    _mind_the_tab(keep_draft=True)
    return False


def _ask_to_log_in(settings: Mapping[str, Any], lapse: Standing | None) -> bool:
    with st.container(key="wg-login"):
        show("review.login")
        cause = st.context.cookies.get(NOTICE_COOKIE) or lapse or ""
        if cause in _NOTICES:
            (st.info if cause in ("ended", "expired") else complain)(_NOTICES[cause])
        if lapse != "unknown" and not st.session_state.get("leaving"):
            _offer_providers(settings)
    _mind_the_tab(keep_draft=lapse in ("expired", "unknown"))
    return False


def _mind_the_tab(keep_draft: bool) -> None:
    """See arrival.js. A tab that is logging out leaves the page only when it has forgotten all."""
    leaving = bool(st.session_state.get("leaving"))
    with st.container(key="wg-unseen"):
        data = {"keepDraft": keep_draft, "leaving": leaving}
        component("arrival")(key="arrival", data=data, on_ready_change=st.logout)


def mark_admitted() -> None:
    """Tells the tab that what it holds from now on belongs to a login."""
    if _logged_in():
        component("arrival")(key="admitted", data={"account": account()})


def _offer_providers(settings: Mapping[str, Any]) -> None:
    named = [name for name, section in settings.items() if isinstance(section, Mapping) and "client_id" in section]
    for provider in [None, *named] if "client_id" in settings or not named else named:
        if st.button(f"Log in with {literal(provider)}" if provider else "Log in", type="primary"):
            try:
                st.login(provider)
            except StreamlitAuthError as error:
                complain(f"Login is not working. {_ASK} mend it. {' '.join(str(error).split())}")


def verified_author() -> Author | None:
    return access.author_of(st.user.to_dict()) if _logged_in() else None


def account() -> str:
    """Stays the same through a change of name. Empty without a login."""
    author = verified_author()
    return (author and author.account) or ""


def author_of(session: Session) -> Author:
    return verified_author() or Author(" ".join(session.state(Outbox).name.split()))


def show_name(session: Session, place: str) -> None:
    """`place` tells this input from another that is on screen with it."""
    if author := verified_author():
        show("review.signed_as", author)
    else:
        bound = bind_attribute(session, "name", of=session.state(Outbox), key=f"name-{place}")
        st.text_input("Your name", **bound, max_chars=quotas.NAME.most, placeholder="Shown as self-declared")


def show_log_out(session: Session | None = None) -> None:
    def ask_first() -> None:
        if session and session.has_unsaved_work:
            session.dialog = "logout"
        else:
            _log_out()

    if _logged_in():
        st.button("Log out", icon=":material/logout:", on_click=ask_first)


def confirm_log_out(session: Session) -> None:
    st.write("This tab holds edits or comments that are nowhere else. Download, share or send them to keep them.")
    if st.button("Discard them and log out"):
        _log_out()
        st.rerun()


def _log_out() -> None:
    st.session_state.leaving = True
    if login := _login():
        login.end()
