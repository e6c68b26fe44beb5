"""What the page says about a review's state, and a reviewer who comes back to it."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.reviewing import PLAN, box, has_title, new_review, open_share, sees_comment, status, store_of
from workgraph.model import Source
from workgraph.sharing.reviews import Author, Topic
from workgraph.sharing.snapshot import Snapshot

ANN, BOB = Author("Ann"), Author("Bob")
REVISED = Snapshot(Source({"plan.yaml": PLAN.replace("docs, duration: 1h", "docs, duration: 2h") + "  - {id: qa}\n"}))
CONTRAST = """(button) => {
  const luminance = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4)
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05
  }
  const style = getComputedStyle(button)
  return luminance(style.color) / luminance(style.backgroundColor)
}"""


@pytest.fixture
def store(server):
    with store_of(server) as store:
        yield store


@pytest.fixture
def review(store):
    """With three open threads."""
    review = new_review(store)
    for text in ("First", "Second", "Third"):
        store.start_thread(review, 1, Topic(), ANN, text)
    return review


@pytest.fixture
def come_as(visit, server, review):
    def come_as(name, **options):
        user = visit(f"{server.url}?review={review}&tab=Review", **options)
        user.type("Your name", name)
        user.settle()
        return user

    return come_as


def click_twice(user, name, in_between):
    """The second click lands on the same spot once the page has answered the first, which is the worst moment."""
    user.button(name).scroll_into_view_if_needed()
    area = user.button(name).bounding_box()
    spot = area["x"] + area["width"] / 2, area["y"] + area["height"] / 2
    user.page.mouse.click(*spot)
    user.see(in_between)
    user.settle()
    user.page.mouse.click(*spot)
    user.settle()


def test_a_deleted_review_leaves_the_tabs_that_had_it_open(come_as, store, review):
    user, _holding_the_feed = come_as("Bob"), come_as("Ann")
    sees_comment(user, "Third")
    store.delete_as_operator(review)
    for _ in ("at once", "after a reload"):
        expect(status(user)).to_contain_text("no longer")
        user.see("Share for review")
        expect(user.page.locator(".wg-comment")).to_have_count(0)
        expect(user.button("Approve")).to_have_count(0)
        has_title(user, "Invites")
        user.page.reload()


def test_history_tells_who_saved_from_who_decided_and_the_status_says_what_is_lacking(come_as, store, review):
    store.save(review, REVISED, ANN)
    store.decide(review, 2, BOB, "approved")
    store.save(review, REVISED, BOB, based_on=1)
    user = come_as("Lead")
    expect(status(user)).to_contain_text("Lacks the changes of revision 2")
    user.tab("History")
    second = user.page.locator(".st-key-wg-revisions .wg-thread", has_text="Revision 2 saved")
    expect(second.locator("p")).to_contain_text(["Revision 2 saved by Ann", "Approved by Bob"])


def test_a_second_click_does_nothing_more(come_as, store, review):
    user = come_as("Bob")
    click_twice(user, "Resolve", "by Bob")
    box(user, "Reason").fill("Too wide")
    click_twice(user, "Request changes", "Changes requested")
    stored = store.review(review)
    assert [bool(thread.resolved_by) for thread in stored.threads] == [False, False, True]
    assert [made.note for made in stored.decisions] == ["Too wide"]

    store.resolve(review, 1, ANN)
    user.page.get_by_role("radio", name="Resolved").click()
    user.see("by Ann")
    user.settle()
    click_twice(user, "Reopen", "Reopened")
    assert [bool(thread.resolved_by) for thread in store.review(review).threads] == [True, False, False]


def test_both_links_to_the_second_of_two_bare_tags_open(user, visit):
    tags = {tag: {"tasks": [{"id": 1, "title": f"Task of {tag}", "dependencies": []}]} for tag in ("master", "side")}
    user.upload("tasks.json", json.dumps(tags))
    user.choose("Plan", "side")
    open_share(user)
    box(user, "Your name").fill("Ann")
    user.click("Create review link")
    for label in ("Review link", "Snapshot link"):
        expect(visit(box(user, label).input_value()).node("Task of side")).to_be_visible()


def test_a_second_look_starts_with_what_changed_and_the_open_threads(come_as, store, review):
    store.decide(review, 1, BOB, "changes-requested")
    store.save(review, REVISED, ANN, "Made room for tests")
    user = come_as("Bob")
    since = user.page.get_by_role("region", name="Since your last decision")
    expect(since).to_contain_text("1 task added, 1 task changed")
    expect(since).to_contain_text("Made room for tests")
    expect(since).to_contain_text("docs duration: 1h → 2h")
    expect(user.page.locator(".st-key-wg-discussion .wg-text").first).to_have_text("Threads")
    user.click("Show on the graph")
    expect(user.node("qa")).to_contain_text("new")
    expect(user.node("docs")).to_contain_text("changed")
    expect(user.node("api")).not_to_contain_text("changed")
    user.tab("Review")
    user.click("Approve")
    expect(since).to_have_count(0)


def test_a_reply_can_be_typed_at_once_and_the_dark_button_can_be_read(come_as):
    user = come_as("Bob", color_scheme="dark")
    assert user.button("Comment").evaluate(CONTRAST) >= 4.5
    user.click("Reply")
    expect(box(user, "Reply")).to_be_focused()
    user.page.keyboard.type("Agreed")
    user.click("Send reply")
    sees_comment(user, "Agreed")
