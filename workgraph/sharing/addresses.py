"""Both kinds of link, and the base address that they are built on."""

import os
import re
import socket
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import IPv6Address, ip_address
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from workgraph.sharing.snapshot import LinkError, Snapshot, encode

PUBLIC_URL = "WORKGRAPH_PUBLIC_URL"
DEFAULT_BASE = "http://localhost:8501/"


class ReviewAddress(NamedTuple):
    """A review, and what the link pins. The fields are named as the query parameters are."""

    review: str
    revision: int | None = None
    tab: str | None = None
    task: str | None = None
    agents: int | None = None


def snapshot_link(base: str, snapshot: Snapshot) -> str:
    return f"{base_url(base)}#{encode(snapshot)}"


def review_link(base: str, address: ReviewAddress) -> str:
    return base_url(base) + review_query(address)


def review_query(address: ReviewAddress) -> str:
    given = {name: value for name, value in address._asdict().items() if value is not None}
    query = urlencode(given, quote_via=quote, errors="replace")
    if query[-1] in "._-~":  # a chat would take it for the sentence's own punctuation
        query = f"{query[:-1]}%{ord(query[-1]):X}"
    return f"?{query}"


def read_query(query: Mapping[str, str]) -> ReviewAddress | None:
    """The review that query parameters name, if any. Raises `LinkError` for a pin that is not a number."""
    if "review" not in query:
        return None
    revision, agents = _number(query, "revision"), _number(query, "agents")
    return ReviewAddress(query["review"], revision, query.get("tab") or None, query.get("task") or None, agents)


def read_review_link(text: str) -> tuple[str, str | None]:
    """The review's id, and the link's base if it has one. `text` is a link, or just an id. Raises `LinkError`."""
    text = text.strip().lstrip("<").rstrip(">.,)")  # as copied out of a sentence
    if not re.search("[/?#]", text):
        return text, None
    base, _, query = text.partition("#")[0].partition("?")
    if not (review := dict(parse_qsl(query)).get("review")):
        raise LinkError('This is no review link, which has "?review=" in it. A snapshot link is not stored anywhere.')
    return review, base_url(base) if "://" in base else None


def _number(query: Mapping[str, str], name: str) -> int | None:
    if not query.get(name):
        return None
    if not re.fullmatch(r"[1-9][0-9]{0,8}", query[name]):
        raise LinkError(f'This link is damaged: "{name}" must be a whole number, 1 or more. Copy the link again.')
    return int(query[name])


def public_url() -> str | None:
    """The team server's base, if one is set. Raises `LinkError` if it is set wrongly."""
    text = os.environ.get(PUBLIC_URL, "").strip()
    return base_url(text, PUBLIC_URL) if text else None


def base_url(text: str, name: str = "The base URL") -> str:
    """The address, checked, with its path prefix and one final slash. `name` is what a `LinkError` calls it."""
    with suppress(ValueError):
        parts = urlsplit(text.strip())
        is_plain = re.fullmatch(r"([\w.-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]+)?", parts.netloc)
        if parts.scheme in ("http", "https") and is_plain and parts.port != 0 and not (parts.query or parts.fragment):
            return f"{parts.scheme}://{parts.netloc.lower()}{quote(parts.path.rstrip('/'), safe='/%')}/"
    # The text is not repeated, since it may hold a password.
    raise LinkError(
        f"{name} must be an address such as https://plans.example.com or http://example.com:8501/workgraph, "
        'with no password, "?" or "#".'
    )


def host_name(base: str) -> str:
    """Without port or brackets."""
    return urlsplit(base_url(base)).hostname or ""


def is_local(base: str) -> bool:
    """Whether the address leads each person to their own machine, and so is of no use to a teammate."""
    host = host_name(base).rstrip(".")
    try:
        address = ip_address(host if ":" in host else socket.inet_aton(host))  # browsers too read "127.1" and "0"
    except OSError:
        return host in ("localhost", "localhost.localdomain", "ip6-localhost") or host.endswith(".localhost")
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    return address.is_loopback or address.is_unspecified
