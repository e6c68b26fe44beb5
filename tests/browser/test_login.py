"""Login, against a provider on loopback."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests import oidc
from tests.browser.reviewing import comment, fragment, has_title, is_on_tab, new_review, retitle, store_of
from tests.dashboard import free_port, serving
from workgraph.sharing.reviews import Author

ACCOUNTS = [
    {"name": "Reviewer", "email": "reviewer@example.com", "email_verified": True},
    {"name": "Lead", "email": "lead@example.com", "email_verified": True},
    {"name": "Outsider", "email": "outsider@example.org", "email_verified": True},
]
SECRETS = """\
[auth]
redirect_uri = "{base}oauth2callback"
cookie_secret = "a-secret-for-this-test-alone"
client_id = "{client}"
client_secret = "another"
server_metadata_url = "{metadata}"
"""


def write_secrets(folder, text):
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit/secrets.toml").write_text(text)


@pytest.fixture(scope="module")
def guarded(browser, tmp_path_factory):
    """A server under a path prefix, which admits example.com. Yields its address and its store."""
    folder, port = tmp_path_factory.mktemp("guarded"), free_port()
    base = f"http://localhost:{port}/plans/"
    env = {"WORKGRAPH_PUBLIC_URL": base, "WORKGRAPH_ALLOWED_EMAILS": "example.com", "NO_PROXY": "127.0.0.1"}
    with oidc.provider(ACCOUNTS) as metadata:
        write_secrets(folder, SECRETS.format(base=base, client=oidc.CLIENT, metadata=metadata))
        with serving(folder, port=port, env=env) as server, store_of(server) as store:
            yield base, store


def log_in(user, email):
    user.button("Log in").click()
    user.page.get_by_role("link", name=email).click()


def test_a_review_link_opens_after_login_under_the_name_that_it_gave(visit, guarded):
    base, store = guarded
    review = new_review(store)
    user = visit(f"{base}?review={review}&tab=Review")
    has_title(user, "workgraph")
    assert "Invites" not in user.page.content()
    log_in(user, "reviewer@example.com")
    is_on_tab(user, "Review")
    comment(user, "Looks sound")
    user.see("Looks sound")
    [thread] = store.review(review).threads
    assert thread.comments[0].author == Author("Reviewer (reviewer@example.com)", verified=True)

    retitle(user, "Private draft")
    user.button("Log out").click()
    user.page.wait_for_url(base)
    user.page.goto(f"{base}?review={review}")
    log_in(user, "lead@example.com")
    has_title(user, "Invites")
    expect(user.button("Undo")).to_be_disabled()  # the draft of whoever was here before is not theirs


def test_an_outsider_is_refused_and_a_snapshot_waits_for_the_right_account(visit, guarded):
    link = guarded[0] + fragment()
    user = visit(link)
    log_in(user, "outsider@example.org")
    user.see("not on this server's list")
    expect(user.verdict).to_have_count(0)
    user.button("Log out").click()
    log_in(user, "reviewer@example.com")
    has_title(user, "Invites")
    assert user.page.url == link


@pytest.mark.parametrize(
    ("secrets", "allowed", "message"),
    [("", "example.com", "but login is not"), ("[auth\n", "", "secrets.toml cannot be read")],
)
def test_a_server_whose_login_is_set_up_wrongly_admits_nobody(visit, tmp_path, secrets, allowed, message):
    write_secrets(tmp_path, secrets)
    with serving(tmp_path, env={"WORKGRAPH_ALLOWED_EMAILS": allowed}) as server:
        user = visit(server.url + fragment())
        user.see(message)
        has_title(user, "workgraph")


def test_the_page_starts_without_the_database_library():
    check = "import sys, workgraph.ui.page; sys.exit('sqlalchemy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True).returncode == 0
