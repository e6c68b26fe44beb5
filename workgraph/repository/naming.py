"""Which tasks a branch's name or a commit's subject speaks of."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from workgraph.fields import loose_id
from workgraph.lazy import regex

_WORD = regex(r"[^\W_]+")
_LONGEST_ID = 12  # words
# What stands before an id that is meant as one: `api: …`, `feat(api)`, `[api]`, `Task 3`, `Issue #3`, `agent/api`.
_LEADS_IN = regex(r"(?:^\W*|[(\[/']|\b(?:task|issue|story|plan|wp)[ :#-]*)$", re.IGNORECASE)
_PART_OF_A_NUMBER = regex(r"\d\.\d")


class Names:
    def __init__(self, ids: Iterable[str]) -> None:
        self._ids: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for id in dict.fromkeys(ids):
            self._ids[tuple(_WORD.findall(loose_id(id)))].append(id)
        self._longest = min(_LONGEST_ID, max(map(len, self._ids), default=0))

    def in_text(self, text: str) -> set[str]:
        """The ids that are whole words of it, whatever their case, padding and punctuation."""
        return {id for id, _ in self._find(text)}

    def marked_in(self, text: str) -> set[str]:
        """Only those that cannot be an everyday word or number there."""
        return {id for id, is_marked in self._find(text) if is_marked}

    def _find(self, text: str) -> Iterator[tuple[str, bool]]:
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
                    is_plain = text[start:end].isalpha() or text[start:end].replace(".", "").isdigit()
                    is_marked = not is_plain or bool(_LEADS_IN.search(text, max(0, start - 12), start))
                    yield from ((id, is_marked) for id in self._ids[key])
                    at += length - 1
                    break
            at += 1
