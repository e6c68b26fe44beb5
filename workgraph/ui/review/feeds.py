"""The store, and the last that was read of each review, shared by everyone who has that review open."""

import threading
import time
from functools import cache
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from workgraph.sharing.reviews import NotFoundError, Review, StoreError

if TYPE_CHECKING:
    from workgraph.sharing.store import Store

_FRESH_SECONDS = 0.5
_PATIENCE_SECONDS = 0.05  # long enough for a database that is well

_lock = threading.Lock()


@cache
def store() -> "Store":
    from workgraph.sharing.store import Store  # SQLAlchemy is slow to import, and most visits never share

    return Store()


class Feed:
    def __init__(self, review_id: str) -> None:
        self.id = review_id
        self.review: Review | None = None  # it outlasts a failure, so that the discussion stays on screen
        self.failure: StoreError | None = None  # of the last reading
        self._read_at = 0.0  # when the last reading began
        self._polling = threading.Lock()

    @property
    def gone(self) -> bool:
        return isinstance(self.failure, NotFoundError)

    def refresh(self) -> None:
        began, review, failure = time.monotonic(), self.review, None
        try:
            if not review or store().changes(self.id) != review.changes:
                review = store().review(self.id)
        except StoreError as error:
            failure = error.with_traceback(None)
        with _lock:
            if began >= self._read_at:  # a slow reading must not undo a later one
                self.review, self.failure, self._read_at = review, failure, began

    def poll(self) -> None:
        """Refreshes in a thread of its own, so that a database which hangs holds nobody up."""
        if time.monotonic() - self._read_at > _FRESH_SECONDS and self._polling.acquire(blocking=False):
            reader = threading.Thread(target=self._refresh_and_release, daemon=True)
            reader.start()
            reader.join(0 if self.failure else _PATIENCE_SECONDS)

    def _refresh_and_release(self) -> None:
        try:
            self.refresh()
        finally:
            self._polling.release()


_feeds: WeakValueDictionary[str, Feed] = WeakValueDictionary()


def feed_of(review_id: str) -> Feed:
    """It lives as long as some session holds it."""
    with _lock:
        return _feeds.setdefault(review_id, Feed(review_id))
