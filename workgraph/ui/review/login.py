"""Who is at the page: someone who has logged in, or else whoever they say they are."""

import os
from collections.abc import Mapping
from typing import Any

import streamlit as st
from streamlit.errors import StreamlitAuthError, StreamlitSecretNotFoundError

from workgraph.render.markdown import literal
from workgraph.sharing import access, quotas
from workgraph.sharing.reviews import Author
from workgraph.ui.inputs import bind_attribute
from workgraph.ui.markup import complain, component, show
from workgraph.ui.review.state import Outbox
from workgraph.ui.session import Session
from workgraph.wording import shorten

_ASK = "Ask whoever runs this server to"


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
    if settings is None:
        unguarded = f"{access.ALLOWED_EMAILS} is set, but login is not, so nobody can come in. {_ASK} set up login."
        return _bar_entry(unguarded) if allowed.strip() else True
    if not _logged_in():
        return _bar_entry(settings=settings)
    refusal = access.refusal(st.user.to_dict(), allowed)
    return _bar_entry(refusal) if refusal else True


def _bar_entry(reason: str = "", settings: Mapping[str, Any] | None = None) -> bool:
    with st.container(key="wg-login"):
        show("review.login")
        if reason:
            complain(reason)
        if settings is not None:
            _offer_providers(settings)
        show_log_out()
    with st.container(key="wg-unseen"):
        component("arrival")()
    return False


def _offer_providers(settings: Mapping[str, Any]) -> None:
    named = [name for name, section in settings.items() if isinstance(section, Mapping) and "client_id" in section]
    for provider in [None, *named] if "client_id" in settings or not named else named:
        if st.button(f"Log in with {literal(provider)}" if provider else "Log in", type="primary"):
            try:
                st.login(provider)
            except StreamlitAuthError as error:
                complain(f"Login is not working. {_ASK} mend it. {' '.join(str(error).split())}")


def _logged_in() -> bool:
    return st.user.get("is_logged_in") is True


def verified_author() -> Author | None:
    """Two people can share a name, so it comes with their address, or with their account's id if they have none."""
    if not _logged_in():
        return None
    claims = st.user.to_dict()
    email = claims.get("email") if claims.get("email_verified") not in (False, "false") else None
    unique = shorten(str(email or claims.get("sub")), 130)
    name = shorten(str(claims.get("name") or unique), 60)
    return Author(" ".join((unique if name == unique else f"{name} ({unique})").split()), verified=True)


def author_of(session: Session) -> Author:
    return verified_author() or Author(" ".join(session.state(Outbox).name.split()))


def show_name(session: Session, place: str) -> None:
    """`place` tells this input from another that is on screen with it."""
    if author := verified_author():
        show("review.signed_as", author)
    else:
        bound = bind_attribute(session, "name", of=session.state(Outbox), key=f"name-{place}")
        st.text_input("Your name", **bound, max_chars=quotas.NAME.most, placeholder="Shown as self-declared")


def show_log_out() -> None:
    if _logged_in():
        st.button("Log out", icon=":material/logout:", on_click=st.logout)
