"""A plan that is large enough for a worker process, under both ways to start the server."""

import json
import os
import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.plans import make_tasks
from tests.browser.test_serving import STREAMLIT_RUN
from tests.dashboard import serving
from workgraph.ui.analyses import LONGEST_IN_PLACE

PLAN = {"tasks": [{"id": id, "writeSet": ["same.py"]} for id in "ab"]}


def only_child(process):
    [child] = "".join(path.read_text() for path in Path(f"/proc/{process.pid}/task").glob("*/children")).split()
    return int(child)


@pytest.mark.parametrize("start", [{}, STREAMLIT_RUN], ids=["serve", "streamlit run"])
def test_a_cell_outlasts_the_death_of_its_worker(visit, tmp_path, start):
    with serving(tmp_path, **start) as server:
        user = visit(server.url)
        user.upload("plan.json", json.dumps(PLAN) + " " * LONGEST_IN_PLACE)
        user.tab("Findings")
        user.see("Apply recommended fixes")
        user.tab("Edit")
        os.kill(worker := only_child(server.process), signal.SIGSTOP)
        try:
            user.type("writeSet of b", "other.py")
            user.see("Working…")
        finally:
            os.kill(worker, signal.SIGKILL)
        user.see("stopped unexpectedly")
        expect(user.cell("writeSet", "b")).to_have_text("other.py")
        user.type("writeSet of b", "another.py")
        expect(user.verdict).to_contain_text("Incomplete")
        assert "Traceback" not in server.log.read_text()


_RECORD_BANNERS = """() => {
  window.banners = new Set()
  const note = () => document.querySelectorAll(".wg-verdict").forEach((each) => banners.add(each.innerText))
  new MutationObserver(note).observe(document.body, { subtree: true, childList: true })
}"""


def test_the_verdict_shows_ahead_of_the_estimate_and_an_event_meanwhile_loses_no_edit(visit, tmp_path):
    with serving(tmp_path) as server:
        user = visit(server.url)
        user.upload("plan.json", json.dumps(make_tasks("hot-file", 4000)))
        user.tab("Edit")
        user.page.evaluate(_RECORD_BANNERS)
        user.page.get_by_role("textbox", name="outputs of").first.fill("elsewhere.py")
        os.kill(worker := only_child(server.process), signal.SIGSTOP)
        try:
            user.page.keyboard.press("Enter")
            user.see("Working…")
            user.page.get_by_role("tab", name="Progress").click()
        finally:
            os.kill(worker, signal.SIGCONT)
        expect(user.verdict).to_contain_text("output-outside-write-set")
        user.settle()
        early = [text for text in user.page.evaluate("[...banners]") if "Working out" in text]
        assert len(early) == 1 and "output-outside-write-set" in early[0]
        expect(user.verdict).to_have_count(1)
        expect(user.verdict).to_contain_text("Useful agents")
        expect(user.button("Undo")).to_be_enabled()
