import subprocess
import sys
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.sharing.samples import AWKWARD
from workgraph.sharing import addresses
from workgraph.sharing.addresses import ReviewAddress, read_query, review_link, snapshot_link
from workgraph.sharing.snapshot import LinkError, decode


def test_a_snapshot_link_keeps_the_plan_in_its_fragment():
    base, _, fragment = snapshot_link("https://example.com/plans", AWKWARD).partition("#")
    assert (base, decode(fragment)) == ("https://example.com/plans/", AWKWARD)


def test_a_review_link_holds_only_what_is_pinned():
    assert review_link("http://example.com", ReviewAddress("ab", agents=2)) == "http://example.com/?review=ab&agents=2"


@pytest.mark.parametrize("task", ["a&b=c #d+é/%20", "0", "ends.", "ends_"])
def test_a_review_link_reads_back(task):
    address = ReviewAddress("ab", 2, "Five questions", task, 4)
    link = review_link("https://example.com", address)
    assert read_query(dict(parse_qsl(urlsplit(link).query))) == address
    assert review_link("https://example.com", address._replace(agents=None))[-1].isalnum()


def test_a_query_without_a_review_names_none():
    assert read_query({"tab": "graph"}) is None


@pytest.mark.parametrize("value", ["0", "-1", "two", "²", "9" * 30])
def test_a_bad_pin_is_not_taken_for_the_latest_revision(value):
    with pytest.raises(LinkError, match='"revision" must be a whole number'):
        read_query({"review": "ab", "revision": value})


@pytest.mark.parametrize(
    ("text", "base", "host"),
    [
        (" HTTPS://Plans.Example.com ", "https://plans.example.com/", "plans.example.com"),
        ("http://example.com:8501/Team/our plans//", "http://example.com:8501/Team/our%20plans/", "example.com"),
        ("http://[2001:db8::1]:80/a%20b", "http://[2001:db8::1]:80/a%20b/", "2001:db8::1"),
    ],
)
def test_the_public_url(monkeypatch, text, base, host):
    assert addresses.public_url() is None
    monkeypatch.setenv("WORKGRAPH_PUBLIC_URL", text)
    assert (addresses.public_url(), addresses.host_name(base)) == (base, host)


@pytest.mark.parametrize(
    "text",
    [
        *("example.com", "ftp://example.com", "javascript:alert(1)", "https://", "http://[::1", "http://a b"),
        *("http://example.com:99999", "https://me:secret@example.com", "http://example.com/?a", "http://example.com#a"),
    ],
)
def test_a_bad_public_url_is_named_and_not_repeated(monkeypatch, text):
    monkeypatch.setenv("WORKGRAPH_PUBLIC_URL", text)
    with pytest.raises(LinkError, match="WORKGRAPH_PUBLIC_URL must be") as caught:
        addresses.public_url()
    assert "secret" not in str(caught.value)


def test_which_bases_are_of_no_use_to_a_teammate():
    local = ["LOCALHOST.", "app.localhost", "127.0.0.1", "127.1", "0.0.0.0", "[::1]", "[::]", "[::ffff:127.0.0.1]"]
    shared = ["example.com", "localhost.example.com", "127.example.com", "192.0.2.1", "[2001:db8::1]", "laptop"]
    assert [host for host in local + shared if addresses.is_local(f"http://{host}:8501")] == local


def test_links_need_no_database_library():
    code = "import sys, workgraph.sharing.addresses, workgraph.sharing.quotas; sys.exit('sqlalchemy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
