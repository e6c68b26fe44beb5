"""From a thin plan to a complete one, in the user's own files: copy a prompt, paste the answer, save."""

import json
import re
import zipfile

from playwright.sync_api import expect

from tests.browser.reviewing import box, open_share
from tests.browser.test_editing import edit_view, type_in_cell
from tests.dashboard import serving
from workgraph import load

TASKS = [{"id": n, "title": f"Step {n}", "details": f"Details of {n}", "dependencies": []} for n in range(1, 31)]
PLAN = json.dumps({"master": {"tasks": TASKS}}, indent=2)
ANSWER = """Here you are:
```yaml
- {id: 1, writeSet: [a.py], check: pytest}
- {id: 2, writeSet: [b.py], dependsOn: [1]}
- {id: 3, writeSet: [wrong.py]}
```"""


def paste(user, answer):
    user.type("The answer", answer, user.dialog)
    user.settle()


def test_an_answer_is_accepted_in_part_and_comes_back_in_the_tool_s_files_and_in_a_link(user, visit):
    user.context.grant_permissions(["clipboard-read"])
    user.upload("tasks.json", PLAN)
    user.click("Ask your agent")
    user.choose("in parts", "Part 2 of 2")
    expect(box(user, "The prompt")).to_have_value(re.compile("Details of 30"))
    user.click("Copy")
    assert "Details of 30" in user.page.evaluate("navigator.clipboard.readText()")
    paste(user, "- {id: 99, check: pytest}")
    user.see('The plan has no task "99"')
    paste(user, ANSWER)
    expect(user.dialog.get_by_role("status").filter(has_text="→")).to_contain_text("answers unknown")
    user.dialog.get_by_text("3: Step 3").click()
    user.click("Apply 2 changes")
    user.see("Undo takes it back")

    user.click("Download")
    with user.page.expect_download() as download:
        user.click("Plan files, as a ZIP")
    files = zipfile.ZipFile(download.value.path())
    assert json.loads(files.read("tasks.json"))["master"]["tasks"][1] == TASKS[1] | {"dependencies": [1]}
    assert b"b.py" in files.read("tasks.workgraph.yaml") and b"wrong" not in files.read("tasks.workgraph.yaml")
    user.click("Close")

    open_share(user)
    reader = visit(box(user, "Snapshot link").input_value())
    reader.tab("Edit")
    edit_view(reader, "Source")
    reader.choose("File", "tasks.workgraph.yaml")
    expect(box(reader, "Source")).to_contain_text("b.py")
    user.click("Close")
    user.click("Undo")
    assert user.export() == PLAN


def test_save_shows_its_diff_first_and_refuses_a_file_that_has_changed(visit, tmp_path):
    plan = tmp_path / "tasks.json"
    plan.write_text(PLAN)
    with serving(tmp_path, plan) as server:
        user = visit(server.url)
        user.tab("Edit")
        type_in_cell(user, "2", "duration", "1h")
        user.see("edited")
        user.click("Save")
        expect(user.dialog).to_contain_text("+++ b/tasks.workgraph.yaml")
        assert load(plan).tasks[1].duration is None
        user.click("Write 1 file")
        user.see("Saved tasks.workgraph.yaml")
        assert load(plan).tasks[1].duration.amount == 60
        expect(user.page.get_by_text("changed on disk")).to_have_count(0)

        for step in ("Undo", "Save", "Write 1 file"):
            user.click(step)
        expect(user.dialog).to_have_count(0)
        assert load(plan).tasks[1].duration is None

        type_in_cell(user, "2", "dependsOn", "1")
        plan.write_text(theirs := PLAN.replace("Step 9", "Their step"))
        user.see("The plan has changed on disk")
        for step in ("Save", "Write 1 file"):
            user.click(step)
        user.see("nothing was saved")
        assert plan.read_text() == theirs


def test_a_team_server_has_no_save(visit, tmp_path):
    (tmp_path / "tasks.json").write_text(PLAN)
    with serving(tmp_path, "tasks.json", env={"WORKGRAPH_PUBLIC_URL": "https://plans.example.com"}) as server:
        user = visit(server.url)
        expect(user.button("Download")).to_be_visible()
        expect(user.button("Save")).to_have_count(0)


def test_a_phone_shows_the_verdict_and_the_chosen_tab(visit, server):
    user = visit(server.url, viewport={"width": 390, "height": 740})
    user.click("Start from blank")
    chosen = user.page.get_by_role("tab", selected=True).first
    expect(chosen).to_have_text("Edit")
    expect(chosen).to_be_in_viewport(ratio=1)
    user.click("Open")
    user.click("A hidden write conflict")
    expect(user.verdict).to_be_in_viewport(ratio=1)
    user.page.reload()
    expect(user.verdict).to_be_in_viewport(ratio=1)
