import tracemalloc
from contextlib import suppress

import pytest

from tests.sharing.samples import plan
from workgraph.sharing.quotas import OVERALL_WRITES, SOURCE, VISITOR_WRITES, RateLimit
from workgraph.sharing.reviews import RefusedError


def admitted(limit, visitors, snapshot=None):
    total = 0
    for visitor in visitors:
        with suppress(RefusedError):
            limit.admit(visitor, snapshot)
            total += 1
    return total


def test_a_hasty_visitor_waits_and_holds_nobody_up():
    now = 0.0
    limit = RateLimit(lambda: now)
    assert admitted(limit, ["hasty"] * 1_000) == VISITOR_WRITES
    with pytest.raises(RefusedError, match="Try again in 2 seconds"):
        limit.admit("hasty")
    assert admitted(limit, ["calm"]) == 1
    now += 2
    assert admitted(limit, ["hasty"] * 5) == 1


def test_new_names_do_not_get_round_the_limit():
    assert admitted(RateLimit(lambda: 0), map(str, range(2_000))) == OVERALL_WRITES


def test_the_largest_plan_is_admitted_but_not_twice_at_once():
    assert admitted(RateLimit(lambda: 0), ["a"] * 3, plan("a" * SOURCE.most)) == 1


def test_past_visitors_are_forgotten():
    limit = RateLimit(iter(range(10_000)).__next__)
    tracemalloc.start()
    try:
        assert admitted(limit, map(str, range(10_000))) == 10_000
        assert tracemalloc.get_traced_memory()[0] < 100_000
    finally:
        tracemalloc.stop()
