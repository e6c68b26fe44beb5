"""The two ways to start the page, and what they expose."""

import http.client
import sys
from pathlib import Path

from playwright.sync_api import expect

from tests.dashboard import serving

ROOT = Path(__file__).parents[2]


def socket_status(server, host):
    connection = http.client.HTTPConnection("localhost", server.port, timeout=20)
    handshake = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    handshake |= {"Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==", "Host": host}
    connection.request("GET", "/_stcore/stream", headers=handshake)
    status = connection.getresponse().status
    connection.close()
    return status


def test_serve_opens_its_plan_and_offers_a_reload_when_the_file_changes(visit, tmp_path):
    plan = tmp_path / "plan.yaml"
    plan.write_text("- {id: a}\n")
    with serving(tmp_path, plan) as server:
        user = visit(server.url)
        user.see("YAML: 1 task")
        plan.write_text("- {id: a}\n- {id: b}\n")
        user.see("The plan has changed on disk")
        user.click("Reload")
        user.see("YAML: 2 tasks")
        expect(user.page.get_by_text("changed on disk")).to_have_count(0)


def test_streamlit_run_has_the_same_safe_defaults(visit, tmp_path):
    command = (sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py"))
    with serving(tmp_path, command=command, port_flag="--server.port") as server:
        visit(server.url).see("Try an example")
        assert socket_status(server, "example.com") == 403
        assert f"started on localhost:{server.port}" in server.log.read_text()


def test_only_its_own_host_names_are_accepted(server):
    assert socket_status(server, f"localhost:{server.port}") == 101
    assert socket_status(server, f"example.com:{server.port}") == 403
