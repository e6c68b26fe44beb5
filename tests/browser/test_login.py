"""Login, against a provider on loopback."""

import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests import oidc
from tests.browser.reviewing import (
    close_dialog,
    comment,
    fragment,
    has_title,
    is_on_tab,
    new_review,
    open_share,
    retitle,
    second_tab,
    status,
    store_of,
    write_secrets,
)
from tests.dashboard import free_port, serving
from workgraph.sharing.reviews import Author

ACCOUNTS = [
    {"name": "Reviewer", "email": "reviewer@example.com", "email_verified": True},
    {"name": "Renamed", "email": "renamed@example.com", "email_verified": True, "sub": "reviewer@example.com"},
    {"name": "Lead", "email": "lead@example.com", "email_verified": True},
    {"name": "Outsider", "email": "outsider@example.org", "email_verified": True},
    {"name": "Forged", "email": "forged@example.com", "aud": "another-client"},
]


@contextmanager
def guarded_server(folder, accounts):
    """A server under a path prefix, which admits example.com. Yields its address and its store."""
    port = free_port()
    base = f"http://localhost:{port}/plans/"
    env = {"WORKGRAPH_PUBLIC_URL": base, "WORKGRAPH_ALLOWED_EMAILS": "example.com", "NO_PROXY": "127.0.0.1"}
    with oidc.provider(accounts) as metadata:
        write_secrets(folder, oidc.secrets_for(base, metadata))
        with serving(folder, port=port, env=env) as server, store_of(server) as store:
            yield base, store


@pytest.fixture(scope="module")
def guarded(browser, tmp_path_factory):
    with guarded_server(tmp_path_factory.mktemp("guarded"), ACCOUNTS) as guarded:
        yield guarded


def log_in(user, email):
    user.button("Log in").click()
    user.page.get_by_role("link", name=email).click()


def log_out(user, button="Log out"):
    with user.page.expect_navigation(wait_until="load"), user.page.expect_request("**/auth/logout"):
        user.button(button).click()
    expect(user.button("Log in")).to_be_visible()
    user.see("You have logged out")


def is_at_the_first_page(user, base):
    user.see("Try an example")
    user.settle()
    expect(status(user)).to_have_count(0)
    assert user.page.url == base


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
    user.click("Log out")
    close_dialog(user)
    has_title(user, "Private draft")
    user.click("Log out")
    log_out(user, "Discard them and log out")
    user.page.goto(f"{base}?review={review}")
    log_in(user, "lead@example.com")
    has_title(user, "Invites")
    expect(user.button("Undo")).to_be_disabled()  # the draft of whoever was here before is not theirs


def test_a_logout_ends_the_other_tabs_and_leaves_nothing_for_the_next_person(visit, guarded):
    base, store = guarded
    link = f"{base}?review={new_review(store)}&tab=Review"
    user = visit(link)
    log_in(user, "reviewer@example.com")
    has_title(user, "Invites")
    other = second_tab(user, link)
    has_title(other, "Invites")
    log_out(user)
    other.see("You have logged out")
    for tab in (user, other):
        expect(tab.page).to_have_url(base)
        assert tab.page.evaluate("Object.keys(sessionStorage).filter((key) => key.startsWith('workgraph'))") == []
    for tab in (user, other):
        log_in(tab, "lead@example.com")
        is_at_the_first_page(tab, base)


def test_a_saved_cookie_is_dead_on_a_replica_and_after_a_restart(visit, tmp_path):
    port, env = free_port(), {"NO_PROXY": "127.0.0.1"}
    base = f"http://localhost:{port}/"
    with oidc.provider(ACCOUNTS) as metadata:
        write_secrets(tmp_path, oidc.secrets_for(base, metadata))
        with serving(tmp_path, port=port, env=env) as server, store_of(server) as store:
            review = new_review(store)
            user, elsewhere = visit(base), visit(base)
            for each in (user, elsewhere):
                log_in(each, "reviewer@example.com")
                each.see("Try an example")
            saved, kept = user.context.storage_state(), elsewhere.context.storage_state()
            with serving(tmp_path, env=env) as replica:
                user.page.goto(replica.url + "auth/logout")  # cookies do not tell ports apart
            visit(base, storage_state=saved).see("You have logged out")
        with serving(tmp_path, port=port, env=env):
            thief = visit(f"{base}?review={review}", storage_state=saved)
            thief.see("You have logged out")
            assert "Invites" not in thief.page.content()
            has_title(visit(f"{base}?review={review}", storage_state=kept), "Invites")


@pytest.mark.parametrize("button", ["Approve", "Create review link"])  # a dialog does not run the whole page
def test_a_tab_that_has_not_heard_of_the_logout_cannot_write(visit, guarded, button):
    base, store = guarded
    user = visit(base + (f"?review={new_review(store)}&tab=Review" if button == "Approve" else fragment()))
    user.page.add_init_script("window.setInterval = () => 0")  # as in a tab that the browser has put to sleep
    log_in(user, "reviewer@example.com")
    has_title(user, "Invites")
    if button != "Approve":
        open_share(user)
    before = store.summaries()
    user.context.request.get(base + "auth/logout")
    user.button(button).click()
    user.see("You have logged out")
    assert store.summaries() == before


def test_a_request_for_changes_can_be_lifted_under_a_new_name_and_address(visit, guarded):
    base, store = guarded
    link = f"{base}?review={new_review(store)}&tab=Review"
    for email, button, verdict in [
        ("reviewer", "Request changes", "Changes requested"),
        ("renamed", "Approve", "Approved"),
    ]:
        user = visit(link)
        log_in(user, f"{email}@example.com")
        user.click(button)
        expect(status(user)).to_contain_text(verdict)


def test_an_expired_login_says_so_and_its_owner_gets_the_draft_back(visit, tmp_path):
    old = ACCOUNTS[0] | {"email": "old@example.com", "sub": ACCOUNTS[0]["email"], "iat": int(time.time()) - 13 * 3600}
    with guarded_server(tmp_path, [ACCOUNTS[0], old]) as (base, _):
        user = visit(base + fragment())
        log_in(user, "reviewer@example.com")
        retitle(user, "Private draft")
        user.settle()
        user.context.clear_cookies()
        other = second_tab(user, base)
        log_in(other, "old@example.com")
        other.see("Your login has expired")
        user.page.on("dialog", lambda dialog: dialog.accept())
        user.page.reload()
        user.see("Your login has expired")
        log_in(user, "reviewer@example.com")
        has_title(user, "Private draft")


def test_an_outsider_is_refused_and_a_snapshot_waits_for_the_right_account(visit, guarded):
    link = guarded[0] + fragment()
    user = visit(link)
    log_in(user, "outsider@example.org")
    user.see("not on this server's list")
    expect(user.verdict).to_have_count(0)
    log_out(user)
    log_in(user, "forged@example.com")
    user.see("The login could not be completed")
    log_in(user, "reviewer@example.com")
    has_title(user, "Invites")
    assert user.page.url == link


@pytest.mark.parametrize(
    ("secrets", "env", "message"),
    [
        ("", {"WORKGRAPH_ALLOWED_EMAILS": "example.com"}, "but login is not"),
        ("[auth\n", {}, "secrets.toml cannot be read"),
        ("[auth]\n", {"WORKGRAPH_LOGIN_HOURS": "a day"}, "must be a number above 0"),
    ],
)
def test_a_server_whose_login_is_set_up_wrongly_admits_nobody(visit, tmp_path, secrets, env, message):
    write_secrets(tmp_path, secrets)
    with serving(tmp_path, env=env) as server:
        user = visit(server.url + fragment())
        user.see(message)
        has_title(user, "workgraph")


def test_the_page_starts_without_the_database_library():
    check = "import sys, workgraph.ui.launcher.app; sys.exit('sqlalchemy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True).returncode == 0
