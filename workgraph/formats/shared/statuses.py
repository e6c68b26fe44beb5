"""A status as people write it, with a tick, a date or a remark."""

import re

from workgraph.formats.shared.values import says_completed, state_named
from workgraph.lazy import regex

_MARKS = {"completed": ("[x]", *"✅✓✔☑"), "pending": ("[ ]", *"⬜☐🔲⏳⚪"), "running": "🔄🚧", "blocked": "⛔🚫"}
_STATUS_MARKS = {mark: word for word, marks in _MARKS.items() for mark in marks}
_STATUS_END = regex(r"[(:,;—–#\d]| - | (?:by|on|in|at|for|until)\b(?! hold)")
_STAMP = regex(r"(?:\b(?:[\da-f]{4,40}|pr)\b|[\W\d_])*+")  # a date, a commit or a pull request
_NOT_QUITE = regex(
    r"\[ \]|[?❌]|(?<!100)%|\b(?:except|but|not|no|partial|partly|pending|needs?|await|wait|unless|mostly|almost|"
    r"remain|todo|missing|locally|failing|revert|reopen|un(?:merged|tested|verified)|(?:only|until|for)\b)"
    r"|~~|^\W*+complete by\b"
    r"|(?<![\d/])(\d{1,2})(?:/| of )(?!\1\b)\d{1,2}(?![\d/])"  # "2/5", though it may be a date
)


def status_word(text: str) -> str | None:
    """The word that `state_named` knows. None if there is none, or if a remark puts "done" in doubt."""
    text = text.casefold().replace("\ufe0f", "")  # the selector that makes an emoji of a tick
    mark = next((mark for mark in (text[:3], text[:1]) if mark in _STATUS_MARKS), "")
    words = text.removeprefix(mark)
    if re.match(r"\W*waiting (?:on|for)\b", words):
        return "blocked"
    word = next(filter(state_named, (words, _STATUS_END.split(words, maxsplit=1)[0])), None)
    if not word and mark and _STAMP.fullmatch(words):
        word = _STATUS_MARKS[mark]
    return None if says_completed(word) and _NOT_QUITE.search(text) else word
