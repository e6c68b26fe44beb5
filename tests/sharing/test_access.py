import pytest

from workgraph.sharing.access import refusal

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
