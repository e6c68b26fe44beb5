"""The page in Chromium: from an action to its result on screen, timed inside the browser."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.plans import SHAPES, make_tasks
from benchmarks.timing import Rows
from tests.dashboard import Visitor, chromium, serving

# The clock starts at the user's event, and stops at the first frame in which `shown` holds.
_WATCH = """([event, shown]) => {
  const test = new Function(`return ${shown}`)
  window.longest ??= (new PerformanceObserver((tasks) => {
    for (const task of tasks.getEntries()) window.longest = Math.max(window.longest, task.duration)
  }).observe({ type: "longtask" }), 0)
  window.timed = new Promise((done) => document.addEventListener(event, () => {
    const start = performance.now()
    const look = () => (test() ? done((performance.now() - start) / 1000) : requestAnimationFrame(look))
    look()
  }, { capture: true, once: true }))
}"""
_DRAWN = "document.querySelector('.wg-verdict') && document.querySelector('.st-key-wg-graph .node')"
_TAB_SHOWS = {
    "Findings": "[role=tabpanel] :is(.wg-finding, [data-testid=stAlert]):not(.st-key-wg-panel *)",
    "Five questions": ".wg-answers",
    "Parallelism": ".wg-gantt",
    "Progress": ".wg-brief textarea",
    "Edit": ".wg-sheet [role=textbox]",
    "Graph": ".st-key-wg-graph .node",
}


def _timed(user: Visitor, event: str, shown: str, act: Callable[[], object]) -> float:
    user.page.evaluate(_WATCH, [event, shown])
    act()
    seconds = user.page.evaluate("Promise.race([timed, new Promise((_, fail) => setTimeout(fail, 60000))])")
    user.settle()
    return float(seconds)


def _upload(user: Visitor, plan: Path, shape: str, size: int) -> float:
    """From a file on disk: Playwright would decode a buffer in the page, and freeze it for seconds."""
    plan.write_text(json.dumps(make_tasks(shape, size, seed=2), indent=1))
    return _timed(user, "change", _DRAWN, lambda: user.file_input().set_input_files(plan))


def _select(user: Visitor, node: int) -> float:
    if user.page.locator(".node.fold").count():
        user.choose("View", "Critical path")
    element = user.page.locator(".st-key-wg-graph .node:not(.fold)").nth(node)
    title = json.dumps(element.locator("text").first.text_content())
    shown = f"document.querySelector('.wg-task h3')?.textContent === {title}"
    return _timed(user, "click", shown, lambda: element.dispatch_event("click"))


def _switch(user: Visitor, tab: str) -> float:
    shown = f"[...document.querySelectorAll({json.dumps(_TAB_SHOWS[tab])})].some((each) => each.checkVisibility())"
    return _timed(user, "pointerdown", shown, lambda: user.tab(tab))


def _edit(user: Visitor, node: int) -> float:
    _select(user, node)
    before = json.dumps(user.page.locator(".wg-summary").text_content())
    shown = f"document.querySelector('.wg-summary').textContent !== {before}"
    return _timed(user, "keydown", shown, lambda: user.type("outputs", f"elsewhere/{node}.py"))


def _spread(seconds: list[float]) -> str:
    return f"{median(seconds):.2f} s, at worst {max(seconds):.2f} s"


def run(quick: bool) -> Rows:
    taken: dict[str, list[float]] = defaultdict(list)
    freezes = []
    with tempfile.TemporaryDirectory() as folder, serving(folder) as server, chromium() as browser:
        cold = Visitor(browser, server.url)
        taken["Upload at a cold first visit, 300 tasks"].append(
            _upload(cold, Path(folder, "plan.json"), "layered", 300)
        )
        cold.context.close()
        for size in (100, 300) if quick else (100, 300, 1000, 10_000):
            for shape in ("layered", "random") if quick or size in (100, 1000) else SHAPES:
                user = Visitor(browser, server.url)
                user.page.wait_for_timeout(1500)  # the time that it takes to pick a file
                seconds = _upload(user, Path(folder, "plan.json"), shape, size)
                if size in (300, 10_000):
                    taken[f"Upload to verdict and drawn graph, {size:,} tasks"].append(seconds)
                if size != 300:
                    taken[f"Edit to new verdict, {size:,} tasks"] += (_edit(user, node) for node in range(3))
                if size == 300:
                    taken["Selecting a task, 300 tasks"] += (_select(user, node) for node in range(3))
                    for visit in ("First visit to a tab", "Return to a tab"):
                        taken[f"{visit}, 300 tasks"] += (_switch(user, tab) for tab in _TAB_SHOWS)
                freezes.append((user.page.evaluate("longest") / 1000, f"{shape}, {size:,} tasks"))
                user.context.close()
    rows = [(measure, _spread(seconds)) for measure, seconds in taken.items()]
    return [*rows, ("Longest freeze of the tab", "{:.2f} s ({})".format(*max(freezes)))]
