"""What both entry points give to `st.App`. Streamlit finds that call only in the file that it is asked to run."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from threading import Thread

from starlette.middleware import Middleware

from workgraph.ui import guards, internals, markup

MIDDLEWARE = [Middleware(guard) for guard in (guards.own_origin_only, guards.secure_cookies, guards.login_steps)]


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # All visitors share one interpreter, and one who opens a huge plan must not stall the rest.
    gc.freeze()  # the garbage collector need not walk every imported library,
    gc.set_threshold(50_000)  # nor a large plan again and again while it is being read
    Thread(target=_warm_up, daemon=True).start()
    internals.open_in_browser()
    yield


def _warm_up() -> None:
    """What the first visitor would otherwise wait for, done while their browser loads the page."""
    markup.compile_templates()
    import_module("workgraph.sharing.store")
    internals.load_emojis()
