"""Repository paths and globs."""

import re

_PATH_LIKE = re.compile(r"[/\\]|\.[A-Za-z{*][\w{},*]*$")


def looks_like_path(entry: str) -> bool:
    """An input or output is a path if it has no space, and has a slash or an extension."""
    return " " not in entry and bool(_PATH_LIKE.search(entry))
