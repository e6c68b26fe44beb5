"""How fast a 300-task review opens, and how it answers twenty people at once. All on loopback, by the clock."""

import asyncio
import json
import re
import tempfile
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Browser

from benchmarks import crowd
from benchmarks.plans import make_tasks
from benchmarks.timing import Rows
from tests.dashboard import Server, Visitor, chromium, serving
from workgraph.model import Source
from workgraph.sharing.reviews import Author
from workgraph.sharing.snapshot import Snapshot
from workgraph.sharing.store import Store

PEOPLE = 20


def new_review(folder: str, seed: int) -> str:
    """Each has a plan of its own, so that none finds its analysis already made."""
    plan = Source({"plan.json": json.dumps(make_tasks("layered", 300, seed), indent=1)})
    with closing(Store(f"sqlite:///{folder}/reviews.db")) as store:
        return store.create("Benchmark", Snapshot(plan), Author("Author")).id


def seconds_to_open(browser: Browser, link: str) -> float:
    """In a browser with an empty cache, until the graph is drawn."""
    with browser.new_context() as context:
        page = context.new_page()
        start = time.perf_counter()
        page.goto(link, wait_until="commit")
        page.wait_for_function("document.querySelector('.st-key-wg-graph .node')", polling=20)
        return time.perf_counter() - start


def crowd_rows(name: str, server: Server, review: str, seconds: float, uploaders: Sequence[Visitor] = ()) -> Rows:
    started = threading.Event()
    plans = [server.log.with_name(f"huge-{seed}.json") for seed in range(len(uploaders))]
    for seed, plan in enumerate(plans):
        plan.write_text(json.dumps(make_tasks("layered", 25_000, seed)))
    with ThreadPoolExecutor(1) as pool:
        acting = pool.submit(asyncio.run, crowd.gather(server.port, review, PEOPLE, seconds, started.set))
        rows = []
        if uploaders and started.wait(60):
            start = time.perf_counter()
            for uploader, plan in zip(uploaders, plans, strict=True):
                uploader.file_input().set_input_files(plan)
            for uploader in uploaders:
                uploader.page.locator(".st-key-wg-graph .node").first.wait_for(timeout=120_000)
            rows.append((f"{name}: all uploads, to their graphs", f"{time.perf_counter() - start:.1f} s"))
        taken = acting.result()
    quick = sum(each <= 1 for each in taken) / len(taken)
    spread = f"{median(taken):.2f} s, {quantiles(taken, n=100, method='inclusive')[-1]:.2f} s, {max(taken):.2f} s"
    return [
        (f"{name}: actions within 1 s", f"{quick:.1%} of {len(taken)}"),
        (f"{name}: median, 99th percentile, slowest", spread),
        (f"{name}: the server's peak memory, without its workers", f"{peak_megabytes(server)} MB"),
        *rows,
    ]


def peak_megabytes(server: Server) -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[0]) // 1024


def run(quick: bool) -> Rows:
    seconds = 15 if quick else 60
    with tempfile.TemporaryDirectory() as folder, serving(folder) as server, chromium() as browser:
        links = [f"{server.url}?review={new_review(folder, seed)}" for seed in range(4 if quick else 8)]
        first, *others = (seconds_to_open(browser, link) for link in links)
        return [
            ("A 300-task review opens, to its drawn graph", f"{median(others):.2f} s"),
            ("The same, as a new server's first visit", f"{first:.2f} s"),
            *crowd_rows(f"{PEOPLE} people on one review", server, new_review(folder, 100), seconds),
            *crowd_rows(
                "With two 25,000-task uploads",
                server,
                new_review(folder, 101),
                seconds,
                [Visitor(browser, server.url) for _ in range(2)],
            ),
        ]
