"""ASGI middleware for what Streamlit's server leaves open: foreign origins, cookies, and the steps of a login."""

from contextlib import suppress

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from workgraph.errors import ReadError
from workgraph.sharing import addresses
from workgraph.ui import internals
from workgraph.ui.review.logouts import login_of

NOTICE_COOKIE = "workgraph_login_notice"  # tells the login page how the last login or logout went

_NOTICE_SECONDS = 60
_POLICY_VIOLATION = 1008  # a WebSocket's close code


def own_origin_only(app: ASGIApp) -> ASGIApp:
    """Streamlit admits a page on any port of this machine, and for other pages asks an outside host for its address."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        is_foreign = scope["type"] == "websocket" and not _is_own_origin(HTTPConnection(scope))
        await (WebSocketClose(_POLICY_VIOLATION) if is_foreign else app)(scope, receive, send)

    return guarded


def _is_own_origin(connection: HTTPConnection) -> bool:
    """Only browsers send an origin. A proxy may have turned https into http without saying so."""
    origin, host = connection.headers.get("origin"), connection.headers.get("host")
    return origin in (None, f"https://{host}") or (origin == f"http://{host}" and not _is_https(connection))


def _is_https(connection: HTTPConnection) -> bool:
    own = [f"{internals.login_origin()}/"]
    with suppress(ReadError):  # the page says what is wrong with it
        own.append(addresses.public_url() or "")
    secure = f"https://{connection.headers.get('host')}/"
    return connection.scope["scheme"] in ("https", "wss") or any(url.startswith(secure) for url in own)


def secure_cookies(app: ASGIApp) -> ASGIApp:
    """Under https, no cookie may travel over plain http."""

    async def securing(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_secured(message: Message) -> None:
            for at, (name, value) in enumerate(message.get("headers", ())):
                if name == b"set-cookie" and b"; secure" not in value.lower() and _is_https(HTTPConnection(scope)):
                    message["headers"][at] = name, value + b"; Secure"
            await send(message)

        await app(scope, receive, send_secured)

    return securing


def login_steps(app: ASGIApp) -> ASGIApp:
    """Makes a logout final, and brings a failed login back to the page with its reason."""
    steps = {
        internals.LOGIN_ROUTE: _begin_login,
        internals.CALLBACK_ROUTE: _finish_login,
        internals.LOGOUT_ROUTE: _log_out,
    }

    async def stepping(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (step := steps.get(scope["path"].removeprefix(_page_path()))):
            response = await step(app, Request(scope, receive))
            await response(scope, receive, send)
        else:
            await app(scope, receive, send)

    return stepping


async def _begin_login(app: ASGIApp, request: Request) -> Response:
    response = await _answer_of(app, request)
    return _noting("unreachable", _to_page()) if response.status_code >= 400 else _noting(None, response)


async def _finish_login(app: ASGIApp, request: Request) -> Response:
    # A second login would replace the cookie, and then a logout could not end the first, which other tabs still use.
    if await run_in_threadpool(_is_logged_in, request):
        return _to_page()
    response = await _answer_of(app, request)
    if "error" in request.query_params:
        return _noting("refused", response)
    if "code" in request.query_params:  # a provider also comes back here after a logout, with neither
        return _noting(None if _gives_login(response) else "unfinished", response)
    return response


async def _log_out(app: ASGIApp, request: Request) -> Response:
    claims = internals.claims_in(request)
    stored = not claims or await run_in_threadpool(login_of(claims).end)
    return _noting("ended" if stored else "ended-here", await _answer_of(app, request))


def _is_logged_in(request: Request) -> bool:
    claims = internals.claims_in(request)
    if not claims or claims.get("origin") != internals.login_origin():
        return False
    login = login_of(claims)
    login.refresh()
    return login.standing == "valid"


async def _answer_of(app: ASGIApp, request: Request) -> Response:
    """Its status and headers, which are all that a redirect has."""
    response = Response()

    async def take(message: Message) -> None:
        if message["type"] == "http.response.start":
            response.status_code, response.raw_headers = message["status"], message["headers"]

    await app(request.scope, request.receive, take)
    return response


def _noting(notice: str | None, response: Response) -> Response:
    response.set_cookie(NOTICE_COOKIE, notice or "", _NOTICE_SECONDS if notice else 0, path=_page_path(), httponly=True)
    return response


def _to_page() -> Response:
    return RedirectResponse(_page_path(), status_code=302)


def _gives_login(response: Response) -> bool:
    cookies = response.headers.getlist("set-cookie")
    return any(cookie.startswith(f"{internals.LOGIN_COOKIE}=") and "Max-Age=0" not in cookie for cookie in cookies)


def _page_path() -> str:
    prefix = st.get_option("server.baseUrlPath").strip("/")
    return f"/{prefix}/" if prefix else "/"
