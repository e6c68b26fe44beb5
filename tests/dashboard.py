"""A real server and a real Chromium, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
WORKGRAPH = str(Path(sys.executable).with_name("workgraph"))
_QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic --no-first-run"
_ONE_MESSAGE_AT_A_TIME = """
  const listen = WebSocket.prototype.addEventListener
  window.queue = Promise.resolve()
  WebSocket.prototype.addEventListener = function (type, take, options) {
    const later = (event) => (queue = queue.then(() => new Promise((go) => setTimeout(go, 15))).then(() => take(event)))
    listen.call(this, type, type === "message" ? later : take, options)
  }
"""

# Streamlit sends some events from a timer, so the page counts as at rest only when it has looked so for a few polls.
_AT_REST = """() => {
  const drawn = document.querySelector('[data-test-script-state="notRunning"] .st-key-wg-unseen')
  const greeted = window.workgraphPage?.inStep || document.querySelector(".st-key-wg-login")
  const busy = window.unanswered || document.querySelector(".wg-sending, .wg-arriving")
  window.calm = drawn && greeted && !busy ? (window.calm ?? 0) + 1 : 0
  return window.calm >= 5 && !(window.calm = 0)
}"""
_NOTE_UNANSWERED = """
  const send = WebSocket.prototype.send
  WebSocket.prototype.send = function (message) {
    window.unanswered = true
    const answered = () => (window.unanswered = false)
    for (const type of ["message", "close"]) this.addEventListener(type, answered, { once: true })
    send.call(this, message)
  }
"""

expect.set_options(timeout=60_000)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@dataclass(frozen=True)
class Server:
    url: str
    port: int
    process: subprocess.Popen
    log: Path


@contextmanager
def serving(folder, *arguments, port=None, env=None, command=(WORKGRAPH, "serve"), port_flag="--port"):
    """Runs the dashboard in `folder`, with its reviews there too unless `env` says otherwise."""
    port = port or free_port()
    log = Path(folder, f"server-{port}.log")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("WORKGRAPH_")}
    environment |= {"STREAMLIT_SERVER_HEADLESS": "true", "WORKGRAPH_DATABASE_URL": f"sqlite:///{folder}/reviews.db"}
    with log.open("ab") as output:
        call = [*command, *map(str, arguments), port_flag, str(port)]
        process = subprocess.Popen(call, cwd=folder, env=environment | (env or {}), stdout=output, stderr=output)
    try:
        wait_until_listening(port, process, log)
        with suppress(HTTPError):  # the port is open before the page's code has been imported: wait for any answer
            fetch(f"http://localhost:{port}/_stcore/health")
        yield Server(f"http://localhost:{port}/", port, process, log)
    finally:
        process.kill()
        process.wait()


def wait_until_listening(port, process, log):
    deadline = time.monotonic() + 60
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("localhost", port), timeout=1):
            return
        time.sleep(0.1)
    raise RuntimeError(f"The server did not start:\n{log.read_text()}")


def fetch(url):
    return build_opener(ProxyHandler({})).open(url, timeout=60).read()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET.split())
        yield browser
        browser.close()


class Visitor:
    """One person at the page, with a browser profile of their own."""

    def __init__(self, browser, url, **options):
        self.context = browser.new_context(**{"viewport": {"width": 1366, "height": 900}} | options)
        self.page = self.context.new_page()
        self.page.add_init_script(_NOTE_UNANSWERED)
        self.requests, self.crashes = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.crashes.append(str(error)))
        self.page.set_default_timeout(60_000)
        self.verdict = self.page.get_by_role("region", name="Verdict")
        self.panel = self.page.locator(".st-key-wg-panel")
        self.dialog = self.page.get_by_role("dialog")
        self.page.goto(url)
        self.settle()

    def settle(self):
        """Waits until the server has answered all that was sent. Prefer to wait for the very thing that is expected."""
        self.page.wait_for_function(_AT_REST, polling=40)

    def slow_down(self):
        """Reloads the page on a slow line, where the messages of one run reach the browser apart."""
        self.page.add_init_script(_ONE_MESSAGE_AT_A_TIME)
        self.page.reload()
        self.settle()

    @contextmanager
    def hearing_nothing(self):
        """After `slow_down`, holds back the server's answers while the user goes on."""
        self.page.evaluate("() => { queue = Promise.all([queue, new Promise((go) => (window.release = go))]) }")
        yield
        self.page.evaluate("release()")
        self.settle()

    def button(self, name, **options):
        return self.page.get_by_role("button", name=name, **options).filter(visible=True).first

    def click(self, name, **options):
        self.button(name, **options).click()
        self.settle()

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()
        self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label).filter(visible=True).first
        box.click()
        self.page.get_by_role("option", name=option).first.click()
        self.settle()

    def type(self, label, text, within=None):
        box = (within or self.page).get_by_role("textbox", name=label, exact=True).filter(visible=True).first
        box.fill(text)
        box.press("Control+Enter" if box.evaluate("box => box.tagName") == "TEXTAREA" else "Enter")

    def upload(self, name, content):
        data = content if isinstance(content, bytes) else content.encode()
        self.file_input().set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})
        self.settle()

    def file_input(self, folder=False):
        self.settle()
        if self.verdict.count() and not self.dialog.count():
            self.click("Open")
        return self.page.locator("input[type=file]").nth(int(folder))

    def cell(self, field, id):
        return self.page.get_by_role("textbox", name=f"{field} of {id}", exact=True)

    def throttle(self, times):
        self.context.new_cdp_session(self.page).send("Emulation.setCPUThrottlingRate", {"rate": times})

    def drop(self, *paths):
        """Drags files and folders from the desktop onto the middle of the page."""
        devtools = self.context.new_cdp_session(self.page)
        data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
        for step in ("dragEnter", "dragOver", "drop"):
            devtools.send("Input.dispatchDragEvent", {"type": step, "x": 200, "y": 200, "data": data})

    def node(self, text):
        return self.page.locator(".st-key-wg-graph .node", has_text=text).first

    def download(self, name):
        """The text of the file that a button on the page gives."""
        with self.page.expect_download() as download:
            self.button(name).click()
        return Path(download.value.path()).read_bytes().decode("utf-8-sig")

    def export(self, name="Plan file"):
        """The same for a button of the Download dialog."""
        self.page.locator(".st-key-download-button button").click()
        self.settle()
        text = self.download(name)
        self.dialog.get_by_role("button", name="Close").click()
        expect(self.dialog).to_have_count(0)
        self.settle()
        return text

    def see(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()
