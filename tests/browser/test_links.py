"""What a link shares, and how it opens."""

import base64
import json
import zlib

from playwright.sync_api import expect

from tests.browser.reviewing import (
    PLAN,
    box,
    fragment,
    has_title,
    is_on_tab,
    new_review,
    open_share,
    retitle,
    store_of,
)
from tests.dashboard import serving
from workgraph.sharing.snapshot import decode


def test_a_snapshot_survives_tabs_and_reloads_and_gives_way_to_the_next_link(visit, server):
    link = server.url + fragment(agents=2)
    user = visit(link)
    has_title(user, "Invites")
    user.tab("Parallelism")
    user.page.reload()
    is_on_tab(user, "Parallelism")
    expect(user.page.get_by_role("slider")).to_have_value("2")
    assert user.page.url == link

    retitle(user, "Edited")
    user.page.goto(server.url + fragment("title: Second\ntasks: [{id: a}]\n"))
    has_title(user, "Second")
    user.click("Undo")
    has_title(user, "Edited")
    expect(user.page).to_have_url(link)


def test_bad_links_get_a_plain_message_and_cost_no_draft(visit, server):
    oversized = base64.urlsafe_b64encode(zlib.compress(bytes(51_000_000), wbits=31)).decode().rstrip("=")
    user = visit(server.url + fragment()[:-20])
    user.see("This link is cut short")
    user.upload("plan.yaml", PLAN)
    has_title(user, "Invites")
    for ending, message in (
        (f"#v1.{oversized}", "past the limit of 50 MB"),
        ("#v9.abcd", "a newer release"),
        ("?review=unknown", "There is no such review here"),
        ("?review=unknown&revision=x", "must be a whole number"),
    ):
        user.page.goto(server.url + ending)
        has_title(user, "Invites")
        user.see(message)
    user.tab("Findings")
    user.see(message)
    assert user.page.url.endswith(ending)


def test_a_review_link_pins_a_place_and_outranks_a_draft_and_the_served_plan(visit, tmp_path):
    (tmp_path / "served.yaml").write_text("title: Served\ntasks: [{id: a}]\n")
    with serving(tmp_path, "served.yaml") as server, store_of(server) as store:
        review = new_review(store)
        user = visit(server.url)
        retitle(user, "Draft")
        user.page.goto(f"{server.url}?review={review}&revision=1&tab=Parallelism&task=docs&agents=2")
        has_title(user, "Invites")
        expect(user.page.get_by_role("slider")).to_have_value("2")
        open_share(user)
        for pin in ("revision 1", "the Parallelism tab", 'task "docs"', "2 agents"):
            user.dialog.get_by_text(pin).click()
        pinned = f"{server.url}?review={review}&revision=1&tab=Parallelism&task=docs&agents=2"
        expect(box(user, "Review link")).to_have_value(pinned)
        user.click("Close")
        user.click("Undo")
        has_title(user, "Draft")

        user.page.goto(f"{server.url}?review={review}&tab=Nowhere&task=lost&agents=999999999")
        user.see("which this revision does not have")
        is_on_tab(user, "Graph")
        has_title(visit(server.url + fragment()), "Invites")


def test_only_the_chosen_plan_is_shared_and_only_on_request(visit, tmp_path):
    tags = {tag: {"tasks": [{"id": 1, "title": f"Task of {tag}", "dependencies": []}]} for tag in ("master", "secret")}
    folder = tmp_path / "project"
    (folder / ".taskmaster/tasks").mkdir(parents=True)
    (folder / ".taskmaster/tasks/tasks.json").write_text(json.dumps(tags))
    (folder / "notes.txt").write_text("A secret of another kind.")
    with serving(tmp_path, env={"WORKGRAPH_PUBLIC_URL": "https://plans.example.com"}) as server:
        user = visit(server.url, permissions=["clipboard-read"])
        user.file_input(folder=True).set_input_files(folder)
        user.see("Task Master: 1 task")
        open_share(user)
        expect(user.dialog.get_by_role("listitem")).to_have_text(["project/.taskmaster/tasks/tasks.json"])
        user.see("Anyone who has the link and can reach this server")
        user.click("Copy")
        base, _, shared = user.page.evaluate("navigator.clipboard.readText()").partition("#")
        assert base == "https://plans.example.com/"
        assert not (tmp_path / "reviews.db").exists()

        box(user, "Your name").fill("Author")
        user.click("Create review link")
        user.see("Keep this delete key")
        with store_of(server) as store:
            stored = store.snapshot(store.summaries()[0].id, 1)
    [text] = stored.source.files.values()
    assert stored == decode(shared) and "Task of master" in text and "secret" not in text


def test_the_dialog_owns_up_to_a_local_address_and_a_long_snapshot(user):
    user.upload("plan.json", json.dumps([{"id": f"{7**power % 10**30:x}"} for power in range(40, 290)]))
    open_share(user)
    user.see("It opens only on this computer")
    user.see("a teammate needs workgraph running there")
    user.see("too long for most chats")


def test_a_table_is_shared_without_the_text_around_it(user, server):
    user.upload("notes.md", "Private notes.\n\n| id | depends on |\n|---|---|\n| api | |\n| docs | api |\n")
    open_share(user)
    user.see("without the text around it")
    link = user.dialog.get_by_role("textbox", name="Snapshot link").input_value()
    shared = decode(link.partition("#")[2]).source
    assert "| docs |" in repr(shared) and "Private" not in repr(shared)
    box(user, "Your name").fill("Author")
    user.click("Create review link")
    user.see("Keep this delete key")
    with store_of(server) as store:
        assert store.snapshot(store.summaries()[0].id, 1).source == shared
