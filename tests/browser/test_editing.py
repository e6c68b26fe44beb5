"""Changing a plan in the page, and losing nothing."""

import yaml
from playwright.sync_api import expect

PLAN = """\
# Agreed on Monday
tasks:
  - id: a
    ticket: X-1  # ours
  - {id: b, dependsOn: [a]}
  - {id: c, dependsOn: [b]}
  - {id: d}
"""


def type_in_cell(user, id, field, text):
    user.cell(field, id).click()
    user.page.keyboard.type(f"{text}\n")


def pick(user, label, option):
    """By keyboard, since a list moves while its expander opens. A click elsewhere then closes the list."""
    box = user.page.get_by_role("combobox", name=label).filter(visible=True).first
    box.click()
    box.fill(option)
    expect(user.page.get_by_role("option").first).to_have_text(option)
    box.press("Enter")
    user.settle()
    user.page.mouse.click(5, 5)


def edit_view(user, name):
    user.page.get_by_role("tab", name=name, exact=True).click()


def saved_tasks(user):
    return {task["id"]: task for task in yaml.safe_load(user.export())["tasks"]}


def test_a_five_task_plan_from_blank(user):
    user.click("Start from blank")
    for number, (id, after) in enumerate([("a", ""), ("b", "a"), ("c", "a"), ("d", "a"), ("e", "d")], 1):
        if after:
            pick(user, "dependsOn", after)
        for label, text in (("New task's id", id), ("writeSet", f"{id}.py"), ("duration", "1h")):
            user.page.get_by_role("textbox", name=label, exact=True).fill(text)
        user.click("Add task")
        user.see(f"YAML: {number} task")
    expect(user.verdict).to_contain_text("2 agents finish in 3 h")
    assert saved_tasks(user)["e"] == {"id": "e", "dependsOn": ["d"], "writeSet": ["e.py"], "duration": "1h"}


def test_a_box_that_comes_back_on_a_slow_line_does_not_erase_its_field(user):
    user.slow_down()
    user.upload("plan.yaml", PLAN)
    user.node("d").click()
    user.type("check", "pytest")
    user.tab("Edit")
    edit_view(user, "Plan")
    user.type("title", "Renamed")  # the graph is now out of date, and its boxes leave the page
    user.tab("Graph")
    expect(user.panel.get_by_role("textbox", name="check")).to_have_value("pytest")
    assert saved_tasks(user)["d"] == {"id": "d", "check": "pytest"}


def test_a_second_click_on_a_slow_line_does_not_undo_the_first(user):
    user.slow_down()
    user.upload("plan.yaml", PLAN)
    user.page.locator("#n0").click()
    user.see("Edit this task")
    user.settle()
    with user.hearing_nothing():
        for number in (2, 3):
            user.page.locator(f"#n{number}").click()
            user.page.wait_for_timeout(400)
    last = user.page.locator("#n3 text").first.text_content()
    expect(user.panel.get_by_role("heading")).to_have_text(last)

    user.tab("Edit")
    user.tab("Source")
    for title in ("One", "Two", "Three"):
        user.type("Source", f"title: {title}\n{PLAN}")
        expect(user.page.get_by_role("heading", level=1)).to_have_text(title)
        user.settle()
    with user.hearing_nothing():
        for _ in range(2):
            user.button("Undo").click()
            user.page.wait_for_timeout(400)
    expect(user.page.get_by_role("heading", level=1)).to_have_text("One")
    expect(user.button("Redo")).to_be_enabled()


def test_ten_quick_edits_across_tabs_all_arrive(user):
    user.upload("plan.yaml", PLAN)
    user.node("d").click()
    for label, text in (("inputs", "spec.md"), ("outputs", "d.py"), ("check", "pytest"), ("writeSet", "d.py")):
        user.type(label, text)
    user.page.get_by_role("tab", name="Edit").click()
    for id in "abc":
        type_in_cell(user, id, "title", f"Task {id}")
    type_in_cell(user, "a", "duration", "2h")
    edit_view(user, "Plan")
    user.type("title", "Renamed")
    user.type("sharedWrites", "CHANGELOG.md")
    user.page.get_by_role("tab", name="Graph").click()
    user.settle()

    text = user.export()
    assert text.startswith("# Agreed on Monday\n") and "ticket: X-1  # ours" in text
    assert yaml.safe_load(text) == {
        "title": "Renamed",
        "sharedWrites": ["CHANGELOG.md"],
        "tasks": [
            {"id": "a", "ticket": "X-1", "title": "Task a", "duration": "2h"},
            {"id": "b", "dependsOn": ["a"], "title": "Task b"},
            {"id": "c", "dependsOn": ["b"], "title": "Task c"},
            {"id": "d", "inputs": ["spec.md"], "outputs": ["d.py"], "check": "pytest", "writeSet": ["d.py"]},
        ],
    }


def test_one_click_mends_the_conflict_and_undo_takes_it_back(user):
    user.click("A hidden write conflict")
    user.tab("Findings")
    expect(user.button('Run "audit" before "invoices"')).to_contain_text("finish 2 h 5 min (+5 min)")
    user.click('Run "audit" before "invoices"')
    expect(user.verdict).to_contain_text("Ready")
    expect(user.verdict).to_contain_text("2 h 5 min")
    user.tab("Edit")
    edit_view(user, "Changes")
    user.see("audit → invoices")
    user.click("Undo")
    expect(user.verdict).to_contain_text("Blocked")
    user.click("Redo")
    expect(user.verdict).to_contain_text("Ready")


def test_recommended_fixes_show_their_diff_first(user):
    user.click("A hidden write conflict")
    user.tab("Findings")
    user.click("Apply recommended fixes")
    expect(user.dialog).to_contain_text("+    dependsOn: [schema, invoices]")
    expect(user.page.locator(".wg-verdict")).to_contain_text("Blocked")
    user.dialog.get_by_role("button", name="Apply").click()
    expect(user.verdict).to_contain_text("Ready")


def test_a_speedup_is_tried_with_one_click(user):
    user.click("Three roles, one chain")
    user.tab("Parallelism")
    card = user.page.locator(".wg-answer", has_text='Run "email" beside "tokens"')
    expect(card).to_contain_text("finish 1 h 35 min")
    card.locator("xpath=ancestor::*[.//button][1]").get_by_role("button").click()
    expect(user.verdict).to_contain_text("1 h 35 min")


def test_renaming_and_deleting_keep_the_order(user):
    user.upload("plan.yaml", PLAN)
    user.tab("Edit")
    type_in_cell(user, "a", "id", "first")
    user.see("edited")
    user.settle()
    user.page.get_by_text("Delete tasks").click()
    user.settle()
    pick(user, "Tasks to delete", "b")
    user.page.locator(".st-key-table-delete button").click()
    user.see("YAML: 3 tasks")
    assert saved_tasks(user)["c"]["dependsOn"] == ["first"]


def test_text_that_does_not_parse_stays_through_a_change_of_tab_and_a_reload(user):
    user.upload("plan.yaml", PLAN)
    user.tab("Edit")
    edit_view(user, "Source")
    broken = PLAN + "  - {id: e, writeSet: [*.ts]}\n"
    user.type("Source", broken)
    user.see("plan.yaml:8")
    user.tab("Graph")
    user.page.reload()
    user.see("YAML: 4 tasks")
    user.tab("Edit")
    edit_view(user, "Source")
    expect(user.page.get_by_role("textbox", name="Source")).to_have_value(broken)
    user.type("Source", broken.replace("*.ts", '"*.ts"'))
    user.see("YAML: 5 tasks")


def test_undo_brings_back_an_edited_plan_after_another_was_opened(user):
    user.upload("plan.yaml", PLAN)
    user.node("d").click()
    user.type("check", "pytest")
    user.click("Open")
    user.click("Map and reduce")
    user.see("Licence audit")
    user.click("Undo")
    assert saved_tasks(user)["d"]["check"] == "pytest"


def test_a_table_stays_a_table(user):
    user.upload("plan.csv", "id,dependsOn,writeSet\na,,\nb,a,\n")
    user.tab("Edit")
    type_in_cell(user, "b", "writeSet", "b.py")
    user.see("CSV: 2 tasks and 1 dependency · edited")
    assert user.export() == "id,dependsOn,writeSet\na,,\nb,a,b.py\n"


def test_a_file_that_is_not_edited_comes_back_byte_for_byte(user):
    uploaded = PLAN.replace("Monday", "Müller's Monday").replace("\n", "\r\n").encode("utf-16")
    user.upload("plan.yaml", uploaded)
    user.click("Download")
    with user.page.expect_download() as download:
        user.button("Plan file").click()
    assert download.value.path().read_bytes() == uploaded


def test_a_table_with_a_bad_value_is_mended_in_its_own_text(user):
    user.upload("plan.csv", table := "id,dependsOn,duration\na,,1h\nb,a,soon\n")
    user.tab("Edit")
    edit_view(user, "Source")
    expect(user.page.get_by_role("textbox", name="Source")).to_have_value(table)
    user.type("Source", table.replace("soon", "2h"))
    expect(user.verdict).to_contain_text("3 h")
