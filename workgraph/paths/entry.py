"""One entry of a list of paths, as people type it → the paths in it."""

from collections.abc import Sequence
from functools import lru_cache

from workgraph import limits
from workgraph.lazy import regex
from workgraph.paths.dressing import JOINED, PATH_LIKE, VAGUE, Entry, undress
from workgraph.paths.names import FOLDER_ENDINGS

_NAME = r"[\w+-][\w@+-]*+"
_FOLDERS = rf"(?:\.?(?:{_NAME}\.?)++/)*+"
_FILE = regex(rf"{_FOLDERS}(?:{_NAME}\.)++([a-z][a-z0-9]*+)")
# As most lists in Markdown give a file: "Modify: `src/a.py:10-20`".
_IN_BACKTICKS = regex(r"(?:(?:Create|Modify|Delete|Test): )?`([^`:]++)(?::\d++(?:-\d++)?)?`")
# Two or more segments of words, single dots and stars, with no `**/**`.
_TIDY = regex(r"(?=.*/)(?:(?:\*\*(?!/\*\*)|\.?(?:(?:[\w-]++|\*(?!\*))\.?)++)(?:/|\Z))++(?<!\.)")
# A part of a name that is not known yet, as in `XXX_add_users.sql`. The letters come first, which is quick to search.
STAND_IN = regex(r"(?:XXX|xxx|NNN|YYY)(?<![A-Za-z]...)[XxNY]*+(?:[-_]?(?:MM|DD|HH|mm|SS|ss))*+(?![A-Za-z])")


@lru_cache(maxsize=1 << 16)
def is_plain_file(entry: str) -> bool:
    """Whether there is nothing to shed or to normalise, as in most entries."""
    file = "*" not in entry and _FILE.fullmatch(entry)
    return bool(file and file[1] not in FOLDER_ENDINGS) and not _is_joined(entry)


def are_plain_files(entries: Sequence[str]) -> bool:
    """The same for a whole list, which spares a large plan most of the work on each entry."""
    return all(map(is_plain_file, entries)) and not STAND_IN.search(" ".join(entries))


@lru_cache(maxsize=1 << 16)
def is_tidy(entry: str) -> bool:
    """Whether it is a folder or a glob with nothing to shed or to normalise."""
    if not _TIDY.fullmatch(entry) or _is_joined(entry):
        return False
    return entry.lower() != "n/a" and not (entry[0] in "*_" and entry[-1] == entry[0])


def _is_joined(entry: str) -> bool:
    """Most paths have their only dot in their last segment, and need not be searched."""
    return ("+" in entry or 0 <= entry.find(".") < entry.rfind("/")) and bool(JOINED.search(entry))


@lru_cache(maxsize=1 << 16)
def read_entry(entry: str) -> Entry:
    """Sheds a verb, a remark, a line range, an anchor and Markdown. A rename is both paths."""
    if len(entry) > limits.NAME_LENGTH.most:
        return Entry((), clear=False)
    if is_plain_file(entry) or is_tidy(entry):
        return Entry((entry,))
    if (quoted := _IN_BACKTICKS.fullmatch(entry)) and is_plain_file(quoted[1]):
        return Entry((quoted[1],))
    text = entry.strip()
    if text.startswith("!") and not text.startswith("!("):
        paths, clear = undress(text.lstrip("! "))
        return Entry(("!" + paths[0],)) if clear and len(paths) == 1 else Entry((), clear=False)
    return undress(text)


def looks_like_path(entry: str) -> bool:
    """Whether an input or an output is a path, as `src/api` and `a.py (new)` are, and `threat model` is not."""
    paths, clear = read_entry(entry)
    return clear and bool(paths) and "://" not in entry and all(map(PATH_LIKE.search, paths))


def fails_as_path(entry: str) -> bool:
    """Whether an input or an output is neither a path nor a name: `src/<name>.py`, `a.py b.py` or `various`."""
    if read_entry(entry).clear or "://" in entry:  # a URL is a name
        return False
    return entry.startswith("!") or entry.lower() in VAGUE or all(map(PATH_LIKE.search, entry.split()))
