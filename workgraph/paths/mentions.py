"""The files that a task's text plainly says it edits. It would rather miss one than name one that is only read."""

import re
from collections.abc import Iterator

from workgraph.paths.entry import is_plain_file
from workgraph.paths.names import EXTENSIONS

_CHANGES = frozenset("update modify edit change extend patch rewrite refactor create delete".split())  # "update a.py"
_PUTS = _CHANGES | frozenset(  # "register it in a.py"
    "add append insert register wire mount export expose declare define implement document record list bump fix "
    "replace remove rename set configure enable write put move hook".split()
)
_FILLERS = frozenset("the a new existing file main root".split())
_NOT_AN_ORDER = frozenset(
    "not don't never no without avoid if unless optionally instead e.g example later previously already".split()
)
# Between the verb and "in", these turn the sentence towards another file: "add a route like the one in a.py".
_ELSEWHERE = frozenset(
    "as like similar per see from using use uses following follow matching mirroring pattern patterns according refer "
    "link links reference references pointing compared next that which found shown given".split()
)
IN_MANY_FOLDERS = frozenset("index __init__ mod page route layout skill types".split())
_MOST_WORDS = 16  # between a verb and its file


def files_edited_in(text: str) -> Iterator[str]:
    for prose in text.split("```")[::2]:
        for sentence in re.split(r"\n|[.;!?] ", prose):
            if "." not in sentence[:-1]:
                continue
            words = [word.lstrip("`*\"'([").rstrip("`*\"')],:.") for word in sentence.split()]
            for at, word in enumerate(words):
                if "." in word and _is_one_file(file := re.sub(r"^\./|:\d[\d-]*$", "", word)):
                    before = [each.lower() for each in words[max(0, at - _MOST_WORDS) : at]]
                    if _says_edit(before):
                        yield file


def _is_one_file(word: str) -> bool:
    is_library = word.endswith(".js") and word[0].isupper()  # Node.js
    is_vague = "/" not in word and (is_library or word.partition(".")[0].lower() in IN_MANY_FOLDERS)
    return len(word) < 200 and word.rpartition(".")[2] in EXTENSIONS and is_plain_file(word) and not is_vague


def _says_edit(before: list[str]) -> bool:
    if not _NOT_AN_ORDER.isdisjoint(before):
        return False
    while before and (before[-1] in _FILLERS or before[-1] == "and" or is_plain_file(before[-1])):
        before.pop()
    if not before or before[-1] in _CHANGES:
        return bool(before)
    if before.pop() not in ("in", "to", "into"):
        return False
    for word in reversed(before):
        if word in _PUTS:
            return True
        if word in _ELSEWHERE or (word is before[-1] and word.endswith("ed")):  # "defined in"
            return False
    return False
