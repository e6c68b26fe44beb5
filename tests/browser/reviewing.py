"""Steps that the tests of links, reviews and login share."""

from contextlib import closing
from copy import copy

from playwright.sync_api import expect

from workgraph.model import Source
from workgraph.sharing.reviews import Author
from workgraph.sharing.snapshot import Snapshot, encode
from workgraph.sharing.store import Store

PLAN = "title: Invites\ntasks:\n  - {id: api, duration: 1h}\n  - {id: docs, duration: 1h}\n  - {id: ui, duration: 1h}\n"


def fragment(text=PLAN, **options):
    return "#" + encode(Snapshot(Source({"plan.yaml": text}), **options))


def write_secrets(folder, text):
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit/secrets.toml").write_text(text)


def store_of(server):
    return closing(Store(f"sqlite:///{server.log.parent}/reviews.db"))


def new_review(store):
    return store.create("Invites", Snapshot(Source({"plan.yaml": PLAN})), Author("Author")).id


def box(user, label):
    return user.page.get_by_role("textbox", name=label, exact=True).filter(visible=True).last


def second_tab(user, url):
    other = copy(user)
    other.page = user.context.new_page()
    other.page.goto(url)
    return other


def has_title(user, title):
    expect(user.page.get_by_role("heading", level=1)).to_have_text(title)


def is_on_tab(user, name):
    expect(user.page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")


def status(user):
    return user.page.get_by_role("status", name="Review status")


def open_share(user):
    user.page.locator(".st-key-share-button button").click()
    user.see("Snapshot link")


def close_dialog(user):
    user.dialog.get_by_role("button", name="Close").click()
    expect(user.dialog).to_have_count(0)


def retitle(user, title):
    user.tab("Edit")
    user.tab("Plan")
    user.type("title", title)
    has_title(user, title)


def comment(user, text, name=None):
    if name:
        box(user, "Your name").fill(name)
    box(user, "Comment").fill(text)
    user.click("Comment")


def sees_comment(user, text):
    expect(user.page.locator(".wg-comment .wg-text", has_text=text)).to_have_text(text)


def save(user, name):
    user.click("Save as a new revision")
    user.dialog.get_by_role("textbox", name="Your name").fill(name)
    user.click("Save revision")
