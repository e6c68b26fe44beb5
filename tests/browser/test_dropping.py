"""Files and folders that are dropped, picked or pasted."""

import pytest
from playwright.sync_api import expect

from tests.browser.reviewing import box, has_title


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def bytes_sent(user):
    """Counts from now on, in the one number of the list."""
    sent, devtools = [0], user.context.new_cdp_session(user.page)
    devtools.send("Network.enable")

    def count(frame):
        sent[0] += len(frame["response"]["payloadData"])

    devtools.on("Network.webSocketFrameSent", count)
    return sent


def phase(number):
    text = f"---\nphase: 0{number}-work\nplan: 01\nwave: 1\ndepends_on: []\nfiles_modified: [app.py]\n---\n"
    return {f".planning/phases/0{number}-work/0{number}-01-PLAN.md": text + "<objective>Work</objective>\n"}


@pytest.mark.parametrize("way", ["drop", "pick"])
def test_a_folder_keeps_its_shape_and_leaves_its_packages_and_history_at_home(user, tmp_path, way):
    junk = dict.fromkeys(("node_modules/a/package.json", ".git/x.txt", "env/x.md", "main.c"), "x" * 2000000)
    epics = {
        f".claude/epics/{epic}/00{number}.md": f"---\nname: {epic}\nstatus: open\ndepends_on: []\nparallel: true\n---\n"
        for epic in ("billing", "search")
        for number in (1, 2)
    }
    root = write(tmp_path / "project", junk | epics | {"env/pyvenv.cfg": "", "empty.md": ""})
    user.upload("plan.yaml", "title: Open already\ntasks: [{id: a}]\n")
    has_title(user, "Open already")
    sent = bytes_sent(user)
    user.drop(root) if way == "drop" else user.file_input(folder=True).set_input_files(root)
    user.see("CCPM: 2 tasks")
    assert 0 < sent[0] < 1_000_000
    user.choose("Plan", "search")
    user.click("Download")
    user.see("project/.claude/epics/search/001.md")


def test_dropped_phases_stay_apart(user, visit, server, tmp_path):
    folder = write(tmp_path, phase(1) | phase(2) | phase(3)) / ".planning"
    user.drop(folder)
    picker = visit(server.url)
    picker.file_input(folder=True).set_input_files(folder)
    picker.see("GSD:")
    expect(user.verdict).to_have_text(picker.verdict.text_content())
    expect(user.verdict).not_to_contain_text("Blocked")


def test_a_folder_without_a_plan_and_a_file_past_the_limit_say_so(user, tmp_path):
    user.drop(write(tmp_path / "code", {"main.c": "int main;"}))
    user.see("no file that could hold a plan")
    with (tmp_path / "huge.json").open("wb") as huge:
        huge.truncate(200_000_000)
    user.drop(tmp_path / "huge.json")
    user.see("past the limit of 50 MB")


def test_thirty_megabytes_can_be_pasted(user):
    paste = """box => {
      const clipboardData = new DataTransfer()
      clipboardData.setData("text/plain", JSON.stringify({ tasks: [{ id: "a" }] }) + " ".repeat(30e6))
      box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }))
    }"""
    box(user, "Or paste a plan, a table or a chat answer").evaluate(paste)
    expect(user.page.get_by_text("JSON: 1 task")).to_be_visible(timeout=120_000)
