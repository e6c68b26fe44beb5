"""Whether a login still counts. Its cookie cannot be taken back, so logouts are stored where every replica looks."""

import threading
import time
from typing import Literal
from weakref import WeakValueDictionary

from workgraph.sharing import access
from workgraph.sharing.reviews import StoreError
from workgraph.ui.review.feeds import Polled, store

_RETRY_SECONDS = 2

Standing = Literal["valid", "ended", "expired", "unknown"]


class Login(Polled[bool]):
    """Its value is whether the store has a logout for it."""

    def __init__(self, claims: access.Claims) -> None:
        super().__init__(access.login_id(claims))
        self._claims = claims
        self._ended_here = False

    @property
    def standing(self) -> Standing:
        """While the store is down, a login is what it was last seen to be. One that was never seen is unknown."""
        if self._ended_here or self.value:
            return "ended"
        if access.has_expired(self._claims):
            return "expired"
        return "unknown" if self.value is None else "valid"

    def end(self) -> bool:
        """Holds in this process at once, and everywhere once the store takes it. False if that has to wait."""
        is_first, self._ended_here = not self._ended_here, True
        stored = self._try_to_store()
        if is_first and not stored:
            threading.Thread(target=self._keep_trying, daemon=True).start()
        return stored

    def _try_to_store(self) -> bool:
        try:
            store().end_login(self.id)
        except StoreError:
            return False
        return True

    def _keep_trying(self) -> None:
        while not self._try_to_store():
            time.sleep(_RETRY_SECONDS)

    def _read(self) -> bool:
        return store().login_has_ended(self.id)


_logins: WeakValueDictionary[str, Login] = WeakValueDictionary()
_lock = threading.Lock()


def login_of(claims: access.Claims) -> Login:
    """It lives as long as some session holds it."""
    new = Login(claims)
    with _lock:
        return _logins.setdefault(new.id, new)
