"""What a server process knows of logins and reviews, with and without its database."""

import threading
import time

import pytest

from workgraph.sharing.reviews import StoreError
from workgraph.ui.review import feeds, logouts
from workgraph.ui.review.feeds import Feed
from workgraph.ui.review.logouts import Login

CLAIMS = {"iss": "https://login.example.com", "sub": "1", "iat": time.time(), "nonce": "a"}


@pytest.fixture(autouse=True)
def use_the_store(store, monkeypatch):
    for module in (feeds, logouts):
        monkeypatch.setattr(module, "store", lambda: store)


def standing(login):
    login.refresh()
    return login.standing


def fail(*_):
    raise StoreError("It is down.")


def test_a_logout_reaches_other_processes_and_spares_other_logins():
    here, there = Login(CLAIMS), Login(CLAIMS)
    assert standing(there) == "valid"
    assert here.end() and here.end()
    assert [here.standing, standing(there), standing(Login(CLAIMS | {"nonce": "b"}))] == ["ended", "ended", "valid"]


def test_while_the_store_is_down_only_a_login_that_was_checked_before_counts(store, monkeypatch):
    known = Login(CLAIMS)
    known.refresh()
    monkeypatch.setattr(store, "login_has_ended", fail)
    assert [standing(known), standing(Login(CLAIMS))] == ["valid", "unknown"]


def test_a_logout_is_stored_as_soon_as_the_store_is_back(store, monkeypatch):
    login, threads = Login(CLAIMS), set(threading.enumerate())
    monkeypatch.setattr(logouts, "_RETRY_SECONDS", 0.01)
    with monkeypatch.context() as outage:
        outage.setattr(store, "end_login", fail)
        assert (login.end(), standing(login)) == (False, "ended")
        [retrying] = [each for each in set(threading.enumerate()) - threads if "keep_trying" in each.name]
    retrying.join(60)
    assert standing(Login(CLAIMS)) == "ended"


def test_a_review_outlasts_a_failure_but_not_its_deletion(store, review_id, monkeypatch):
    feed = Feed(review_id)
    feed.refresh()
    with monkeypatch.context() as outage:
        outage.setattr(store, "changes", fail)
        feed.refresh()
        assert (feed.review.id, feed.gone) == (review_id, False)
    store.delete_as_operator(review_id)
    feed.refresh()
    assert (feed.review, feed.gone) == (None, True)
