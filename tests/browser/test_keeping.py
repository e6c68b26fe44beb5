"""Nothing that was typed or edited is lost: not to a slow browser, a reload, a restart or another plan."""

import codecs
import json
import re
from contextlib import contextmanager
from io import BytesIO

import yaml
from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.browser.reviewing import box, has_title, new_review, open_share, retitle, status, store_of
from tests.browser.test_editing import PLAN, edit_view, pick, saved_tasks, type_in_cell
from tests.dashboard import serving
from workgraph.model import Source
from workgraph.sharing.reviews import Author
from workgraph.sharing.snapshot import Snapshot

LONG_PLAN = "tasks:\n" + "".join(f"  - {{id: t{number}}}\n" for number in range(60))


@contextmanager
def restarted(user, folder, stopped):
    """Starts the server again, and waits until the page has greeted its new session."""
    expect(user.page.locator('[data-test-connection-state="CONNECTED"]')).to_have_count(0)
    token = user.page.evaluate("workgraphPage.token")
    with serving(folder, port=stopped.port) as server:
        back = "token => workgraphPage.token !== token && workgraphPage.inStep"
        user.page.wait_for_function(back, arg=token, timeout=90_000)
        user.settle()
        yield server


def reload(user):
    user.page.reload()
    user.settle()


def warns_on_closing(user):
    return user.page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))")


def test_no_cell_is_lost_by_a_slow_browser_on_a_slow_line(user):
    user.slow_down()
    user.upload("plan.yaml", LONG_PLAN)
    user.tab("Edit")
    user.cell("duration", "t0").click()
    user.throttle(3)
    user.page.keyboard.type("".join(f"{minutes}m\n" for minutes in range(1, 12)), delay=20)
    with user.hearing_nothing():
        user.page.keyboard.type("".join(f"{minutes}m\n" for minutes in range(12, 16)))
    user.throttle(1)
    durations = [task.get("duration") for task in saved_tasks(user).values()]
    assert durations == [f"{minutes}m" for minutes in range(1, 16)] + [None] * 45


def test_cells_are_pasted_as_a_block_and_undo_keeps_the_scroll_position(user):
    user.context.grant_permissions(["clipboard-read", "clipboard-write"])
    user.upload("plan.yaml", LONG_PLAN)
    user.tab("Edit")
    user.cell("writeSet", "t50").click()
    user.page.evaluate("text => navigator.clipboard.writeText(text)", 'a.py\t1h\r\n"b.py\nc.py"\t2h\r\n')
    user.page.keyboard.press("Control+v")
    user.see("edited")
    expect(user.cell("writeSet", "t51")).to_have_text("b.py, c.py")
    expect(user.cell("duration", "t51")).to_have_text("2h")
    user.click("Undo")
    expect(user.cell("duration", "t50")).to_have_text("")
    expect(user.cell("duration", "t50")).to_be_in_viewport()
    expect(user.cell("duration", "t0")).not_to_be_in_viewport()


def test_a_refused_edit_stays_beside_its_reason(user):
    user.upload("plan.yaml", PLAN + "agents: [{id: coder}, {id: lead, allowedHandoffs: [coder]}]\n")
    user.tab("Edit")
    type_in_cell(user, "a", "id", "b")
    expect(user.page.get_by_role("cell").filter(has=user.cell("id", "a"))).to_contain_text('has the id "b"')
    for label, text in (("New task's id", "c"), ("title", "Typed with care")):
        box(user, label).fill(text)
    user.click("Add task")
    user.see('Not added. Another task has the id "c"')
    expect(box(user, "title")).to_have_value("Typed with care")
    user.see("YAML: 4 tasks")

    edit_view(user, "Agents")
    user.page.get_by_text("Delete agents").click()
    user.page.wait_for_function("!document.getAnimations().some((each) => each.playState === 'running')")
    user.settle()
    pick(user, "Agents to delete", "coder")
    user.see('Still named by agent "lead"')

    user.tab("Graph")
    user.node("b").click()
    user.page.get_by_text("Edit this task").click()
    user.type("id", "a")
    expect(user.panel.get_by_role("alert")).to_contain_text('Another task has the id "a"')
    expect(box(user, "id")).to_have_value("a")


def test_a_value_that_cannot_be_read_stays_in_its_box_and_can_be_cleared(user):
    user.upload("plan.yaml", PLAN)
    user.node("d").click()
    user.page.get_by_text("Edit this task").click()
    user.type("duration", "before lunch")
    expect(user.panel.get_by_role("alert")).to_contain_text("duration")
    expect(box(user, "duration")).to_have_value("before lunch")
    user.tab("Edit")
    expect(user.cell("duration", "d")).to_have_text("before lunch")
    user.cell("duration", "d").click()
    user.page.keyboard.press("Delete")
    user.page.keyboard.press("Enter")
    expect(user.verdict).to_contain_text("Incomplete")
    assert user.export() == PLAN


def test_mending_the_source_keeps_an_edit_that_was_made_meanwhile(user):
    user.upload("plan.yaml", PLAN)
    user.tab("Edit")
    edit_view(user, "Source")
    user.type("Source", PLAN + "  - {id: e, writeSet: [*.ts]}\n")
    user.see("plan.yaml:8")
    edit_view(user, "Tasks")
    type_in_cell(user, "b", "duration", "2h")
    edit_view(user, "Source")
    expect(box(user, "Source")).to_contain_text("2h")
    user.type("Source", box(user, "Source").input_value().replace("*.ts", "e.ts"))
    user.see("YAML: 5 tasks")
    assert saved_tasks(user)["b"]["duration"] == "2h"


def test_an_upload_keeps_its_plans_its_edits_its_encoding_and_undo_through_a_reload(user, tmp_path):
    for name in ("first", "second"):
        (tmp_path / f"{name}.yaml").write_text(f"title: {name}\ntasks: [{{id: é}}]\n", encoding="utf-16")
    user.file_input().set_input_files([tmp_path / "first.yaml", tmp_path / "second.yaml"])
    has_title(user, "first")
    assert not warns_on_closing(user)
    retitle(user, "Edited")
    user.choose("Plan", "second")
    has_title(user, "second")
    assert warns_on_closing(user)
    reload(user)
    user.choose("Plan", "first")
    has_title(user, "Edited")
    user.click("Download")
    with user.page.expect_download() as download:
        user.click("Plan file")
    assert download.value.suggested_filename == "first.yaml"
    assert download.value.path().read_bytes() == "title: Edited\ntasks: [{id: é}]\n".encode("utf-16")
    user.click("Close")
    assert not warns_on_closing(user)
    for title in ("second", "Edited", "first"):
        user.click("Undo")
        has_title(user, title)


def test_what_is_still_being_typed_survives_a_reload(user):
    box(user, "Or paste a plan, a table or a chat answer").fill(PLAN)
    reload(user)
    user.click("Check this plan")
    user.tab("Edit")
    user.cell("title", "a").click()
    user.page.keyboard.type("Half a ti")
    reload(user)
    expect(user.cell("title", "a")).to_have_text("Half a ti")
    edit_view(user, "Source")
    expect(box(user, "Source")).to_contain_text("Half a ti")
    box(user, "Source").fill(typed := PLAN + "  - {id: unfinish")
    assert warns_on_closing(user)
    reload(user)
    expect(box(user, "Source")).to_have_value(typed)


def test_a_restart_keeps_the_revision_and_the_comment_and_a_reload_says_that_it_moves_on(visit, tmp_path):
    with serving(tmp_path) as first, store_of(first) as store:
        review = new_review(store)
        user = visit(f"{first.url}?review={review}&tab=Review")
        box(user, "Your name").fill("Ann")
        box(user, "Comment").press_sequentially("Half a thought")
    with store_of(first) as store:
        store.save(review, Snapshot(Source({"plan.yaml": "title: Later\ntasks: [{id: a}]\n"})), Author("Bo"), "")
    with restarted(user, tmp_path, first):
        has_title(user, "Invites")
        expect(status(user)).to_contain_text("Not the latest")
        expect(box(user, "Comment")).to_have_value("Half a thought")
        user.click("Comment")
        expect(box(user, "Comment")).to_have_value("")
        reload(user)
        has_title(user, "Later")
        user.see("Before the reload you had revision 1")


def test_a_comment_s_answer_and_a_delete_key_that_was_not_confirmed_survive_a_reload(user):
    user.upload("plan.yaml", PLAN)
    open_share(user)
    box(user, "Your name").fill("Ann")
    user.click("Create review link")
    key = box(user, "Your delete key").input_value()
    user.click("Close")
    assert warns_on_closing(user)
    user.tab("Review")
    user.choose("About", "b")
    user.choose("Answer", "Retry")
    box(user, "Comment").press_sequentially("Half a thought")
    reload(user)
    expect(box(user, "Comment")).to_have_value("Half a thought")
    expect(user.page.get_by_role("combobox", name="Answer")).to_have_value(re.compile("Retry"))
    open_share(user)
    expect(box(user, "Your delete key")).to_have_value(key)


def test_edits_and_undo_outlive_the_server(visit, tmp_path):
    with serving(tmp_path) as first:
        user = visit(first.url)
        user.upload("plan.yaml", PLAN)
        user.tab("Edit")
        type_in_cell(user, "d", "check", "pytest")
        user.see("edited")
        user.settle()
    type_in_cell(user, "a", "title", "Typed while it was down")
    with restarted(user, tmp_path, first):
        assert saved_tasks(user)["a"]["title"] == "Typed while it was down"
        for _ in range(2):
            user.click("Undo")
        assert user.export() == PLAN


def test_a_plan_for_a_spreadsheet_keeps_its_ids_as_text(user):
    user.upload("plan.yaml", "tasks: [{id: 1.10, title: Café}, {id: 010}]")
    user.click("Download")
    files = {}
    for form in ("CSV", "XLSX"):
        with user.page.expect_download() as download:
            user.button(form).click()
        files[form] = download.value.path().read_bytes()
    assert files["CSV"].startswith(codecs.BOM_UTF8)
    assert [cell.value for cell in load_workbook(BytesIO(files["XLSX"])).active["A"]] == ["id", "1.10", "010"]


def test_a_conversion_keeps_the_text_and_takes_a_name_of_its_own(user):
    task = {"id": 1, "title": "Log in", "description": "With a password", "details": "Use argon2", "priority": "high"}
    user.upload("tasks.json", json.dumps({"master": {"tasks": [task | {"dependencies": []}]}}))
    user.tab("Edit")
    type_in_cell(user, "1", "duration", "1h")
    user.see("edited")
    user.click("Download")
    with user.page.expect_download() as download:
        user.button("JSON", exact=False).click()
    assert download.value.suggested_filename == "tasks-converted.json"
    [converted] = yaml.safe_load(download.value.path().read_text())["tasks"]
    assert "With a password" in converted["description"] and "Use argon2" in converted["description"]
    assert (converted["priority"], converted["duration"]) == ("high", "1h")
