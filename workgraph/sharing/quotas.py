"""How much may be written to the store, and how fast."""

import math
import re
import threading
import time
from collections.abc import Callable

from workgraph.limits import Limit
from workgraph.sharing.reviews import RefusedError
from workgraph.sharing.snapshot import Snapshot, pack
from workgraph.wording import count

NAME = Limit(200, "200 characters in a name")
TITLE = Limit(200, "200 characters in a title")
NOTE = Limit(2_000, "2,000 characters in a note")
COMMENT = Limit(10_000, "10,000 characters in a comment")
SOURCE = Limit(10_000_000, "10 MB in one revision")
REVISIONS = Limit(500, "500 revisions in one review")
COMMENTS = Limit(5_000, "5,000 comments in one review")
DECISIONS = Limit(2_000, "2,000 decisions in one review")

WINDOW_SECONDS = 120
VISITOR_WRITES = 60  # at once, and then as many again in each window
OVERALL_WRITES = 600
BYTES_PER_WRITE = 200_000  # a large plan counts as several writes


def storable(text: str) -> str:
    """Prose with U+FFFD for each NUL and lone surrogate, which PostgreSQL cannot hold and a page cannot show."""
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text)


def within(limit: Limit, amount: int, advice: str) -> None:
    if amount > limit.most:
        raise RefusedError(f"This is past the limit of {limit.name}. {advice}")


def prose(text: str, limit: Limit, if_blank: str = "") -> str:
    """The text as it will be stored. `if_blank` is the refusal, for a text that is required."""
    within(limit, len(text), "Shorten it.")
    if if_blank and not text.strip():
        raise RefusedError(if_blank)
    return storable(text)


class RateLimit:
    """One for the whole server. It remembers only those whom it admitted in the last window, so it stays small."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._rested: dict[str | None, float] = {}  # when each visitor's allowance is whole again; None is everyone

    def admit(self, visitor: str, snapshot: Snapshot | None = None) -> None:
        """Counts one write, with the plan that it saves if any, or raises `RefusedError` and counts nothing."""
        writes = 1 + (min(len(pack(snapshot)), SOURCE.most) // BYTES_PER_WRITE if snapshot else 0)
        with self._lock:
            now = self._clock()
            self._rested = {who: then for who, then in self._rested.items() if then > now}
            after = {
                who: self._rested.get(who, now) + writes * WINDOW_SECONDS / allowance
                for who, allowance in ((visitor, VISITOR_WRITES), (None, OVERALL_WRITES))
            }
            wait = math.ceil(round(max(after.values()) - now - WINDOW_SECONDS, 3))
            if wait > 0:
                raise RefusedError(f"Too much was saved in a short time. Try again in {count(wait, 'second')}.")
            self._rested |= after
