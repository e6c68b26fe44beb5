"""The scripts and targets that a project defines."""

import json
import posixpath
import re
from collections.abc import Collection
from typing import NamedTuple

from workgraph.lazy import regex
from workgraph.repository.files import Repository, nearest_above

DEFINED_IN = {
    "npm": ("package.json",),
    "make": ("GNUmakefile", "makefile", "Makefile"),
    "just": ("justfile", "Justfile"),
}
_TARGETS = regex(r"^@?([^\s:=#][^:=#\n]*+)(?:=[^:\n]*+)?::?(?!=)", re.MULTILINE)
# With any of these, the file does not show all that it can run.
_OPEN_ENDED = regex(
    r"^(?:-?s?include |import |mod |alias |\.DEFAULT:|%\s*:|\$[({][^\n=]*:(?!=)|\$\(eval )", re.MULTILINE
)


class Scripts(NamedTuple):
    file: str  # where they are defined, or would have to be
    names: Collection[str] | None  # None if that cannot be told


def scripts_in(repository: Repository, runner: str, folder: str) -> Scripts:
    """`runner` is a key of DEFINED_IN."""
    wanted = posixpath.join(folder, DEFINED_IN[runner][-1])
    own = (path for name in DEFINED_IN[runner] if (path := posixpath.join(folder, name)) in repository.files)
    file = next(own, "") if runner == "make" else nearest_above(wanted, DEFINED_IN[runner], repository.files)
    if not file:
        return Scripts(wanted, ())
    text = repository.text(file)
    if runner != "npm":
        targets = (found.split() if runner == "make" else found.split()[:1] for found in _TARGETS.findall(text))
        return Scripts(file, None if _OPEN_ENDED.search(text) else [name for names in targets for name in names])
    try:
        return Scripts(file, list(json.loads(text.removeprefix("\ufeff")).get("scripts", {})))
    except (ValueError, AttributeError, TypeError, RecursionError):
        return Scripts(file, None)
