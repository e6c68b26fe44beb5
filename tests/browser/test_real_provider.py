"""Login against a provider that is not of our own making."""

from playwright.sync_api import expect

from tests import oidc
from tests.browser.reviewing import has_title, new_review, second_tab, status, store_of, write_secrets
from tests.dashboard import free_port, serving
from tests.glewlwyd import PASSWORD, USER, glewlwyd


def log_in(user):
    user.button("Log in").click()
    user.page.get_by_role("textbox", name="Login").fill(USER)
    user.page.get_by_role("textbox", name="Password").fill(PASSWORD)
    user.button("OK").click()
    with user.page.expect_response("**/auth/grant/*"):
        user.button("Grant access").click()
    user.button("Continue").click()


def test_login_logout_expiry_refusal_and_an_outage(visit, tmp_path):
    port, env = free_port(), {"NO_PROXY": "127.0.0.1"}
    base = f"http://localhost:{port}/"
    with glewlwyd(tmp_path, base) as provider:
        write_secrets(tmp_path, oidc.secrets_for(base, provider.metadata))
        with serving(tmp_path, port=port, env=env) as server, store_of(server) as store:
            link = f"{base}?review={new_review(store)}&tab=Review"
            user = visit(link)
            log_in(user)
            user.see("Reviewer (reviewer@example.com)")
            user.click("Approve")
            expect(status(user)).to_contain_text("Approved")
            saved, other = user.context.storage_state(), second_tab(user, link)
            has_title(other, "Invites")

            user.button("Log out").click()
            user.see("End session")  # the provider offers to end its own too
            other.see("You have logged out")
            visit(link, storage_state=saved).see("You have logged out")

            late = visit(link)
            log_in(late)
            has_title(late, "Invites")
            saved = late.context.storage_state()

        with serving(tmp_path, port=port, env=env | {"WORKGRAPH_LOGIN_HOURS": "0.0001"}):
            user = visit(link, storage_state=saved)
            user.see("Your login has expired")

            provider.refuse(base)
            user.button("Log in").click()
            user.see("The login provider refused the login")

            provider.stop()
            user.button("Log in").click()
            user.see("The login provider cannot be reached")
