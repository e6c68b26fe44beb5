"""The two ways to start the page, and what they expose."""

import http.client
import sys
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import oidc
from tests.browser.reviewing import write_secrets
from tests.dashboard import serving

ROOT = Path(__file__).parents[2]


# Python imports `sitecustomize` before all else, so no look-up can leave the machine even if a guard fails.
NO_LOOK_UPS = """\
from streamlit import net_util
net_util.get_external_ip = net_util.get_internal_ip = lambda: print("LOOKED UP", flush=True)
"""
STREAMLIT_RUN = {"command": (sys.executable, "-m", "streamlit", "run", ROOT / "app.py"), "port_flag": "--server.port"}


@pytest.fixture
def no_look_ups(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NO_LOOK_UPS)
    return {"PYTHONPATH": str(tmp_path), "PYTHONUNBUFFERED": "1"}


def answer(server, path, **headers):
    with closing(http.client.HTTPConnection("localhost", server.port, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse()


def socket_status(server, **headers):
    handshake = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    return answer(server, "/_stcore/stream", **handshake, **{"Sec-WebSocket-Key": "A" * 22 + "=="}, **headers).status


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


@pytest.mark.parametrize("start", [{}, STREAMLIT_RUN], ids=["serve", "streamlit run"])
def test_only_the_pages_own_origin_may_connect_from_the_first_moment(visit, tmp_path, no_look_ups, start):
    with serving(tmp_path, env=no_look_ups, **start) as server:
        foreign = ["http://localhost:3000", "http://localhost", f"http://127.0.0.1:{server.port}", "http://example.com"]
        for origin in [*foreign, "null", ""]:
            assert socket_status(server, Origin=origin) == 403, origin
        assert socket_status(server, Host="example.com", Origin="http://example.com") == 403
        assert socket_status(server, Origin=server.url.rstrip("/")) == 101
        visit(server.url).see("Try an example")
        assert f"URL: http://localhost:{server.port}" in server.log.read_text()
        assert "LOOKED UP" not in server.log.read_text()


def test_under_https_cookies_are_secure_and_a_plain_page_is_foreign(tmp_path, no_look_ups):
    base = "https://plans.example.com"
    with oidc.provider([]) as metadata:
        write_secrets(tmp_path, oidc.secrets_for(base + "/", metadata))
        with serving(tmp_path, env=no_look_ups | {"WORKGRAPH_PUBLIC_URL": base}) as server:
            for path in ("/_stcore/health", "/auth/logout"):
                cookies = answer(server, path, Host="plans.example.com").headers.get_all("Set-Cookie")
                assert {cookie.count("; Secure") for cookie in cookies} == {1}
            assert "Secure" not in answer(server, "/_stcore/health").getheader("Set-Cookie")
            assert socket_status(server, Host="plans.example.com", Origin=base) == 101
            assert socket_status(server, Host="plans.example.com", Origin="http://plans.example.com") == 403
