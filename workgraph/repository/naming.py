"""Which tasks a branch's name or a commit's subject speaks of."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from workgraph.fields import loose_id
from workgraph.lazy import regex

_WORD = regex(r"[^\W_]+")
_LONGEST_ID = 12  # words
_PART_OF_A_NUMBER = regex(r"\d\.\d")
# These match the text before or after a word, and show that it is meant as an id.
_AFTER_A_LABEL = regex(r"\b(?:task|issue|story|plan|wp)[ :#/_-]*$", re.IGNORECASE)  # Task 3
_AFTER_AN_OPENING = regex(r"(?:^\W*|[(\[])$")  # api: …, feat(api), [api]
_BEFORE_A_CLOSING = regex(r"[:.)\],]| [-–—]|$")  # which `3 more tests` and `(3 files)` lack
# A number after one of these counts something else, as in `epic/phase-2-engine`.
_AFTER_ANOTHER_COUNT = regex(r"\b(?:phase|sprint|stage|milestone|release|version|week|wave|round|part|attempt)[ /_-]$")
_MERGED_BRANCH = regex(r"Merge (?:(?:remote-tracking )?branch '([^']+)'|pull request #\d+ from [^/ ]+/(\S+))")
_MADE_BY_A_BOT = regex(r"(?:^|/)(?:dependabot|renovate)/")  # its numbers are versions


class Names:
    def __init__(self, ids: Iterable[str]) -> None:
        self._ids: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for id in dict.fromkeys(ids):
            self._ids[tuple(_WORD.findall(loose_id(id)))].append(id)
        self._longest = min(_LONGEST_ID, max(map(len, self._ids), default=0))

    def in_text(self, text: str) -> set[str]:
        """The ids that are whole words of it, whatever their case, padding and punctuation."""
        return {id for id, *_ in self._find(text)}

    def in_branch(self, name: str) -> set[str]:
        """`agent-2/task-3` names only the task 3."""
        found = [] if is_a_bots(name) else list(self._find(name))
        return {id for id, before, *_ in found if _AFTER_A_LABEL.search(before)} or {id for id, *_ in found}

    def in_subject(self, subject: str) -> set[str]:
        """Only ids that cannot be an everyday word or number there. `T2: use the model of T1` names only T2."""
        if merge := _MERGED_BRANCH.match(subject):
            return self.in_branch(merge[1] or merge[2]) or self.in_subject(
                subject[merge.end() :].partition(" into ")[0]
            )
        marked = [(id, before) for id, before, word, after in self._find(subject) if _is_marked(before, word, after)]
        return {id for id, before in marked if ":" not in before} or {id for id, _ in marked}

    def _find(self, text: str) -> Iterator[tuple[str, str, str, str]]:
        """Each id, with the text before it, the words that spell it, and the text after it."""
        text = loose_id(text)
        words = list(_WORD.finditer(text))
        at = 0
        while at < len(words):
            # The longest wins, or `1.2` would name the task `1` too.
            for length in range(min(self._longest, len(words) - at), 0, -1):
                key = tuple(word[0] for word in words[at : at + length])
                start, end = words[at].start(), words[at + length - 1].end()
                edges = (text[max(0, start - 2) : start + 1], text[end - 1 : end + 2])
                if key in self._ids and not any(map(_PART_OF_A_NUMBER.fullmatch, edges)):
                    before, spelling = text[:start], text[start:end]
                    if not (is_number(spelling) and _AFTER_ANOTHER_COUNT.search(before)):
                        yield from ((id, before, spelling, text[end:]) for id in self._ids[key])
                    at += length - 1
                    break
            at += 1


def is_a_bots(branch: str) -> bool:
    return bool(_MADE_BY_A_BOT.search(branch))


def is_number(id: str) -> bool:
    return id.replace(".", "").isdigit()


def _is_marked(before: str, word: str, after: str) -> bool:
    if _AFTER_A_LABEL.search(before) or not (word.isalpha() or is_number(word)):
        return True
    if word.isalpha() and before.startswith("merge ") and before.endswith("/"):  # Merge agent/api
        return True
    return bool(_AFTER_AN_OPENING.search(before) and (word.isalpha() or _BEFORE_A_CLOSING.match(after)))
