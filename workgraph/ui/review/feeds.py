"""The store, and the last that was read from it, shared by all the sessions that need it."""

import threading
import time
from abc import ABC, abstractmethod
from functools import cache
from typing import TYPE_CHECKING, Generic, TypeVar
from weakref import WeakValueDictionary

from workgraph.sharing.reviews import NotFoundError, Review, StoreError
from workgraph.ui.state.background import start_unless_running

if TYPE_CHECKING:
    from workgraph.sharing.store import Store

_FRESH_SECONDS = 0.5
_PATIENCE_SECONDS = 0.05  # long enough for a database that is well

Value = TypeVar("Value")

_lock = threading.Lock()


@cache
def store() -> "Store":
    from workgraph.sharing.store import Store  # SQLAlchemy is slow to import, and most visits never share

    return Store()


class Polled(ABC, Generic[Value]):
    """Something in the store that others may change at any time."""

    def __init__(self, id: str) -> None:
        self.id = id
        self.value: Value | None = None  # it outlasts a failure of the store, but not its own deletion
        self.failure: StoreError | None = None  # of the last reading
        self._read_at = 0.0  # when the last reading began
        self._polling = threading.Lock()

    @abstractmethod
    def _read(self) -> Value: ...

    def refresh(self) -> None:
        began, failure = time.monotonic(), None
        try:
            value: Value | None = self._read()
        except StoreError as error:
            value, failure = None if isinstance(error, NotFoundError) else self.value, error.with_traceback(None)
        with _lock:
            if began >= self._read_at:  # a slow reading must not undo a later one
                self.value, self.failure, self._read_at = value, failure, began

    def poll(self) -> None:
        """Refreshes in a thread of its own, so that a database which hangs holds nobody up."""
        if time.monotonic() - self._read_at > _FRESH_SECONDS:
            start_unless_running(self.refresh, self._polling, 0 if self.failure else _PATIENCE_SECONDS)


class Feed(Polled[Review]):
    @property
    def review(self) -> Review | None:
        return self.value

    @property
    def gone(self) -> bool:
        return isinstance(self.failure, NotFoundError)

    def _read(self) -> Review:
        known = self.value
        return known if known and store().changes(self.id) == known.changes else store().review(self.id)


_feeds: WeakValueDictionary[str, Feed] = WeakValueDictionary()


def feed_of(review_id: str) -> Feed:
    """It lives as long as some session holds it."""
    with _lock:
        return _feeds.setdefault(review_id, Feed(review_id))
