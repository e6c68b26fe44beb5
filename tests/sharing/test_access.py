import time

import pytest

from workgraph.errors import ReadError
from workgraph.sharing.access import author_of, has_expired, login_hours, login_id, refusal

ALLOWED = "Lead@example.org, work.example.com;@example.net\n*@team.example"


@pytest.mark.parametrize("email", ["lead@EXAMPLE.org", "a@work.example.com", "a@example.net", "a@team.example"])
def test_a_listed_address_or_domain_comes_in(email):
    assert refusal({"email": email, "email_verified": True}, ALLOWED) is None


@pytest.mark.parametrize(
    "email",
    [
        *("other@example.org", "a@sub.example.net", "a@notexample.net", "a@example.net.example", "example.net"),
        *("a@example.net@example.com", "a@example.com@example.net", "a@wor\u212a.example.com", "a@", "", None, 1),
    ],
)
def test_no_look_alike_comes_in(email):
    assert "e-mail address" in refusal({"email": email, "email_verified": True}, ALLOWED)


@pytest.mark.parametrize("claims", [{}, {"email_verified": False}, {"email_verified": "false"}, {"xms_edov": False}])
def test_an_unverified_address_counts_for_nothing(claims):
    assert "not verified" in refusal({"email": "a@example.net", **claims}, ALLOWED)


@pytest.mark.parametrize("claims", [{"email_verified": "true"}, {"xms_edov": True}])
def test_other_ways_to_vouch_for_an_address(claims):
    assert refusal({"email": "a@example.net", **claims}, ALLOWED) is None


def test_no_list_admits_all_and_a_botched_list_nobody():
    assert refusal({}, " ") is None
    assert "not on" in refusal({"email": "a@example.net", "email_verified": True}, ", @")


CLAIMS = {
    "iss": "https://login.example.com",
    "sub": "1",
    "name": "Ann",
    "email": "ann@example.com",
    "iat": 1,
    "nonce": "a",
}


def test_an_account_outlasts_its_name_and_address_and_belongs_to_one_provider():
    account = author_of(CLAIMS).account
    assert author_of(CLAIMS | {"name": "Anne", "email": "anne@example.com", "iat": 2}).account == account
    assert account not in [
        author_of(CLAIMS | other).account for other in ({"sub": "2"}, {"iss": "https://example.org"})
    ]


def test_two_logins_in_one_second_are_told_apart():
    assert login_id(CLAIMS) != login_id(CLAIMS | {"nonce": "b"})


@pytest.mark.parametrize(("setting", "hours", "expired"), [("", 11.9, False), ("", 12.1, True), ("0.5", 0.6, True)])
def test_a_login_lasts_its_hours_whatever_the_token_says(monkeypatch, setting, hours, expired):
    monkeypatch.setenv("WORKGRAPH_LOGIN_HOURS", setting)
    assert has_expired({"iat": time.time() - hours * 3600, "exp": 0}) is expired


@pytest.mark.parametrize("setting", ["0", "-1", "nan", "721", "12h"])
def test_a_length_that_cannot_be_kept_is_refused(monkeypatch, setting):
    monkeypatch.setenv("WORKGRAPH_LOGIN_HOURS", setting)
    with pytest.raises(ReadError, match="at most 720"):
        login_hours()
