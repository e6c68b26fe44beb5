"""Who may come in, of those who have logged in."""

import re
from collections.abc import Mapping

from workgraph.sharing.snapshot import to_bytes

ALLOWED_EMAILS = "WORKGRAPH_ALLOWED_EMAILS"


def refusal(claims: Mapping[str, object], allowed: str) -> str | None:
    """Why the holder of these OIDC claims may not come in, or None if they may.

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
