"""How users' text reaches the screen as text: Streamlit renders Markdown in most labels, and fetches its images."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, tzinfo
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import streamlit as st

from workgraph.model import NOTHING
from workgraph.render import html
from workgraph.render.markdown import literal

Item = TypeVar("Item")

_TEMPLATES = html.environment(__package__)
_FILES = files(__package__)
_SHEETS = [
    file.read_text(encoding="utf-8")
    for file in sorted((_FILES / "templates").iterdir(), key=lambda file: file.name)
    if file.name.endswith(".css")
]
_STYLE = f"<style>{html.STYLE}{''.join(_SHEETS)}</style>"


def _local_zone() -> tzinfo:
    """The visitor's, in which a review's dates are shown."""
    try:
        return ZoneInfo(st.context.timezone or "UTC")
    except (ZoneInfoNotFoundError, ValueError, OSError):  # the name comes from the browser
        return UTC


_TEMPLATES.globals["local_zone"] = _local_zone


def markup(macro: str, *arguments: Any) -> str:
    """What a macro of the templates gives, named as `parts.verdict`, where every value is escaped."""
    template, _, name = macro.partition(".")
    return str(getattr(_TEMPLATES.get_template(f"{template}.html").module, name)(*arguments))


def show(macro: str, *arguments: Any) -> None:
    st.html(markup(macro, *arguments))


def show_trusted(key: str, html: str) -> None:
    """Only for what `markup` gives. `st.html` would clean it again, which drops SVG and is slow for a large grid."""
    component("markup")(key=key, data={"html": html})


def compile_templates() -> None:
    for name in _TEMPLATES.list_templates(["html"]):
        _TEMPLATES.get_template(name)


def show_style() -> None:
    st.html(_STYLE)


def complain(message: str) -> None:
    st.error(literal(message), icon=":material/error:")


@contextmanager
def complaining(*kinds: type[Exception]) -> Iterator[None]:
    """Shows any of these errors in place of the rest of the block."""
    try:
        yield
    except kinds as error:
        complain(str(error))


def component(name: str, script: str = "") -> Callable[..., Any]:
    """`components/NAME.html` and `NAME.js`, or another `script`, ready to mount. Either may be missing."""
    sources = {"html": _asset(f"{name}.html"), "js": _asset(f"{script or name}.js")}
    mount = st.components.v2.component(name, **sources, isolate_styles=False)

    def mount_with(data: Mapping[str, Any] = NOTHING, **options: Any) -> Any:
        """To tell whether a list, or data that is no dict, is a table, Streamlit would import all of pandas."""
        plain = {key: tuple(value) if isinstance(value, list) else value for key, value in data.items()}
        return mount(data=plain, **options)

    return mount_with


@cache
def _asset(name: str) -> str | None:
    file = _FILES / "components" / name
    return file.read_text(encoding="utf-8") if file.is_file() else None


def page_of(items: Sequence[Item], size: int, key: str) -> Sequence[Item]:
    """Draws a pager if one is needed, and gives the items of its page."""
    pages = -(-len(items) // size)
    page = st.pagination(pages, key=f"{key}-{pages}") if pages > 1 else 1
    return items[(page - 1) * size : page * size]
