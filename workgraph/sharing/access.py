"""What the claims of an OpenID Connect login mean here: who it is, whether they may come in, and for how long."""

import hashlib
import json
import os
import re
import time
from collections.abc import Mapping
from datetime import timedelta

from workgraph.errors import ReadError
from workgraph.sharing.reviews import Author
from workgraph.sharing.snapshot import to_bytes
from workgraph.wording import shorten

ALLOWED_EMAILS = "WORKGRAPH_ALLOWED_EMAILS"
LOGIN_HOURS = "WORKGRAPH_LOGIN_HOURS"
LONGEST_LOGIN = timedelta(days=30)  # Streamlit's cookie lasts no longer

Claims = Mapping[str, object]


def author_of(claims: Claims) -> Author:
    """Two people can share a name, so it comes with their address, or with their account's id if they have none."""
    email = claims.get("email") if claims.get("email_verified") not in (False, "false") else None
    unique = shorten(str(email or claims.get("sub")), 130)
    name = shorten(str(claims.get("name") or unique), 60)
    shown = " ".join((unique if name == unique else f"{name} ({unique})").split())
    return Author(shown, verified=True, account=_digest(claims, "iss", "sub"))


def login_id(claims: Claims) -> str:
    """The same in every tab and every copy of one cookie, and different for the account's next login."""
    return _digest(claims, "iss", "sub", "iat", "nonce")


def _digest(claims: Claims, *names: str) -> str:
    return hashlib.sha256(json.dumps([claims.get(name) for name in names]).encode()).hexdigest()


def login_hours() -> float:
    """Raises `ReadError` if it is set wrongly."""
    text, most = os.environ.get(LOGIN_HOURS, "").strip() or "12", LONGEST_LOGIN / timedelta(hours=1)
    if not (re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) and 0 < float(text) <= most):
        raise ReadError(f"{LOGIN_HOURS} must be a number above 0, and at most {most:.0f}.")
    return float(text)


def has_expired(claims: Claims) -> bool:
    """The token's own `exp` is no guide: it limits the exchange with the provider, often to five minutes."""
    issued = claims.get("iat")
    return not isinstance(issued, int | float) or time.time() - issued >= login_hours() * 3600


def refusal(claims: Claims, allowed: str) -> str | None:
    """Why the holder of these claims may not come in, or None if they may.

    `allowed` lists addresses and domains (`example.com`, `@example.com` or `*@example.com`), apart by commas,
    semicolons or spaces. A domain does not cover its subdomains. If it is blank, all who log in may come in.
    """
    if not allowed.strip():
        return None
    email = claims.get("email")
    if not isinstance(email, str) or not re.fullmatch(r"[^@\s]+@[^@\s]+", email):
        return "Your login gave no e-mail address, and this server admits people by address. Use another account."
    # Many providers let people type any address. Microsoft Entra vouches for one with a claim of its own.
    if claims.get("email_verified", claims.get("xms_edov")) not in (True, "true"):
        return "Your login provider has not verified your e-mail address. Verify it there, and log in again."
    address = to_bytes(email).lower()  # as bytes, so that no foreign letter is lowered into an ASCII one
    entries = {
        entry.removeprefix(b"*@").removeprefix(b"@") for entry in re.split(rb"[\s,;]+", to_bytes(allowed).lower())
    }
    if entries.isdisjoint((address, address.partition(b"@")[2])):
        return "Your e-mail address is not on this server's list. Ask whoever runs it to add you."
    return None
