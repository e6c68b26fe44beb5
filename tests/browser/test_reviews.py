"""Several people at one review."""

from contextlib import closing

from playwright.sync_api import expect

from tests.browser.reviewing import (
    PLAN,
    box,
    close_dialog,
    comment,
    has_title,
    new_review,
    open_share,
    retitle,
    save,
    sees_comment,
    status,
    store_of,
)
from tests.dashboard import serving
from tests.postgres import postgres_server
from workgraph.model import Source
from workgraph.sharing.reviews import Author, Topic
from workgraph.sharing.snapshot import Snapshot
from workgraph.sharing.store import Store

HOSTILE = "<img src=//example.com/a onerror=alert(1)> ![b](http://example.com/b) **c** :red[d] $e$"


def test_two_people_review_a_plan_and_a_restart_loses_nothing(visit, tmp_path):
    with serving(tmp_path) as server:
        author = visit(server.url)
        author.upload("plan.yaml", PLAN)
        author.tab("Review")
        author.click("Share for review")
        author.click("Create review link")
        author.see("Give your name first")
        box(author, "Your name").fill("Author")
        author.click("Create review link")
        expect(box(author, "Review link")).to_have_value(author.page.url)
        link, key = author.page.url, box(author, "Your delete key").input_value()
        close_dialog(author)
        comment(author, "Is this enough?")
        author.click("Approve")
        expect(status(author)).to_contain_text("Approved")
        author.click("Reply")
        box(author, "Reply").press_sequentially("Half a ")

        reviewer = visit(link + "&tab=Review&task=docs")
        reviewer.choose("Answer", "Overlap")
        comment(reviewer, "Which files?", name="Reviewer")
        retitle(reviewer, "Team invites")
        save(reviewer, "Reviewer")
        expect(status(reviewer)).to_have_text("In review: revision 2 No decision yet")

        sees_comment(author, "Which files?")
        author.see('Task "docs" › overlap')
        expect(status(author)).to_contain_text("Revision 2 is by Reviewer self-declared")
        author.page.keyboard.type("thought")
        author.click("Send reply")
        sees_comment(author, "Half a thought")
        author.tab("Five questions")
        author.see("1 open thread")
        author.tab("Graph")
        author.node("1 thread").click()
        author.click("Discuss (1 open thread)")
        sees_comment(author, "Which files?")

    with serving(tmp_path, port=server.port), store_of(server) as store:
        late = visit(link + "&tab=Review")
        has_title(late, "Team invites")
        sees_comment(late, "Half a thought")
        late.click("Resolve")
        late.see("Give your name first")
        box(late, "Your name").fill("Lead")
        late.click("Resolve")
        late.page.get_by_role("radio", name="Resolved").click()
        late.see("by Lead")
        late.click("Reopen")
        late.see("Reopened")

        open_share(late)
        expect(box(late, "Your delete key")).to_have_count(0)
        late.dialog.get_by_text("Delete this review").click()
        box(late, "Delete key").fill("a guess")
        late.click("Delete for everyone")
        late.see("That is not this review's delete key")
        box(late, "Delete key").fill(key)
        late.click("Delete for everyone")
        late.see("Share for review")
        assert store.summaries() == []


def test_two_saves_from_one_revision_are_both_kept(visit, server):
    with store_of(server) as store:
        review = new_review(store)
        first, second = (visit(f"{server.url}?review={review}") for _ in range(2))
        retitle(first, "First")
        retitle(second, "Second")
        save(first, "Author")
        expect(status(second)).to_contain_text("Not the latest")
        second.page.reload()
        has_title(second, "Second")
        second.tab("Review")
        expect(second.button("Approve")).to_be_disabled()
        save(second, "Reviewer")
        expect(second.dialog).to_contain_text("title: Invites → First")
        titles = [saved["files"]["plan.yaml"].splitlines()[0] for saved in store.show(review)["revisions"]]
        assert titles == ["title: Invites", "title: First", "title: Second"]

    first.click("See what changed")
    first.see("title: First → Second")
    first.click("Open revision 1")
    has_title(first, "Invites")
    first.see("This is an old revision")
    expect(first.page).to_have_url(f"{server.url}?review={review}&revision=1")

    first.upload("rewritten.yaml", "title: Rewritten\ntasks: [{id: a}]\n")
    first.tab("Review")
    first.click('Take it into the review "Invites"')
    expect(status(first)).to_contain_text("Unsaved edits")
    has_title(first, "Rewritten")


def test_hostile_text_stays_text(visit, server):
    villain, plan = Author(HOSTILE), Source({f"{HOSTILE}.json": f'[{{"id": "{HOSTILE}"}}]'})
    with store_of(server) as store:
        review = new_review(store)
        store.save(review, Snapshot(plan), villain, HOSTILE)
        store.start_thread(review, 2, Topic(HOSTILE), villain, "Hello")
        store.decide(review, 2, villain, "approved", HOSTILE)
    user = visit(f"{server.url}?review={review}&tab=Review")
    user.choose("About", "onerror")
    comment(user, f"Typed {HOSTILE}", name=HOSTILE)
    sees_comment(user, f"Typed {HOSTILE}")
    expect(user.page.locator(".wg-person")).to_have_text([HOSTILE] * 3)
    user.tab("History")
    expect(user.page.locator(".st-key-wg-revisions .wg-text")).to_have_text(HOSTILE)
    open_share(user)
    expect(user.dialog.get_by_role("listitem")).to_have_text([f"{HOSTILE}.json"])
    expect(user.page.locator("img, .katex")).to_have_count(0)


def test_two_servers_share_one_postgresql_and_outlast_its_failure(visit, tmp_path):
    with postgres_server() as database, closing(Store(database.url)) as store:
        query, env = f"?review={new_review(store)}&tab=Review", {"WORKGRAPH_DATABASE_URL": database.url}
        with serving(tmp_path, env=env) as one, serving(tmp_path, env=env) as other:
            author, reviewer = visit(one.url + query), visit(other.url + query)
            comment(author, "From one server", name="Author")
            sees_comment(reviewer, "From one server")

            database.stop()
            reviewer.see("Your plan is still here")
            comment(reviewer, "From the other", name="Reviewer")
            expect(reviewer.page.get_by_test_id("stAlert").filter(has_text="cannot be reached")).to_have_count(2)
            retitle(reviewer, "Still checking")
            reviewer.page.reload()
            has_title(reviewer, "Still checking")
            reviewer.tab("Review")
            database.start()
            expect(box(reviewer, "Comment")).to_have_value("From the other")
            reviewer.click("Comment")
            sees_comment(author, "From the other")
            expect(reviewer.page.get_by_test_id("stAlert")).to_have_count(0)
