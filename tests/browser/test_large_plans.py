"""A plan that is large enough for a worker process, under both ways to start the server."""

import json
import os
import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect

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
