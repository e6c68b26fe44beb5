"""All the Python that leans on parts of Streamlit which are not its public API. Check it on every upgrade."""

import json
from collections.abc import Callable
from threading import Thread
from typing import Any

import streamlit as st
from starlette.requests import Request
from streamlit import auth_util, cli_util, string_util
from streamlit.runtime.scriptrunner import add_script_run_ctx
from streamlit.web.server import server_util
from streamlit.web.server.starlette import starlette_auth_routes

LOGIN_COOKIE = server_util.AUTH_COOKIE_NAME
LOGIN_ROUTE, LOGOUT_ROUTE, CALLBACK_ROUTE = "auth/login", "auth/logout", "oauth2callback"


def claims_in(request: Request) -> dict[str, Any] | None:
    """Of the request's login cookie, if it has one whose signature holds. `origin` is the page that it is for."""
    signed = starlette_auth_routes._get_cookie_value_from_request(request, LOGIN_COOKIE)
    return json.loads(signed) if signed else None


def login_origin() -> str | None:
    """Of the `redirect_uri` in secrets.toml."""
    return auth_util.get_origin_from_redirect_uri()


def without_yielding(draw: Callable[[], None]) -> None:
    """Wherever a run draws, Streamlit may abandon it for a newer event. It does so only on the run's own thread."""
    drawing = add_script_run_ctx(Thread(target=draw))
    drawing.start()
    drawing.join()


def load_emojis() -> None:
    """As the first label that is not ASCII would."""
    string_util.extract_leading_emoji("✓")


def open_in_browser() -> None:
    """As `streamlit run` does for a plain script, but not for an `st.App`."""
    if not st.get_option("server.headless"):
        cli_util.open_browser(server_util.get_url(st.get_option("browser.serverAddress")))
