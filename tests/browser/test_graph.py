"""Plans of real size: the graph, the panel, the five questions and the charts."""

import csv
import io
import json
import re
from importlib.resources import files

import pytest
from playwright.sync_api import expect

from benchmarks.plans import make_tasks
from tests.browser.reviewing import close_dialog, comment, new_review, retitle, sees_comment, store_of
from tests.render.shapes import SHAPES, parents, phases

LAPTOP = {"width": 1440, "height": 900}
# What is wrong with the picture on screen: nothing, if each box is in sight and holds its text at 11 px or more.
FLAWS = """() => {
  const frame = document.querySelector('.st-key-wg-graph').getBoundingClientRect()
  const within = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1
    && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1
  const nodes = [...document.querySelectorAll('.st-key-wg-graph .node[role]')]
  return nodes.length ? nodes.flatMap((node) => {
    const outline = node.querySelector('path, polygon').getBoundingClientRect()
    const flaws = within(outline, frame) ? [] : [`out of sight: ${node.ariaLabel}`]
    for (const text of node.querySelectorAll('text')) {
      const pixels = parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a
      if (pixels < 11) flaws.push(`${pixels} px: ${text.textContent}`)
      const { left, right } = text.getBoundingClientRect()
      if (left < outline.left || right > outline.right) flaws.push(`too wide: ${text.textContent}`)
    }
    return flaws
  }) : ['not drawn']
}"""
AXE = """async () => {
  const ours = [...document.querySelectorAll(
    '[data-testid=stHtml], [data-testid=stBidiComponentRegular], .st-key-wg-graph, body > main'
  )]
  const { violations } = await axe.run({ include: ours })
  const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact))
  return serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))
}"""


@pytest.fixture
def user(visit, server):
    return visit(server.url, viewport=LAPTOP)


def open_plan(user, tasks):
    user.upload("plan.json", json.dumps(tasks))
    expect(user.page.locator(".wg-title")).to_contain_text(f"{len(tasks):,} tasks")
    drawn(user)


def drawn(user):
    user.settle()
    user.page.locator(".st-key-wg-graph .node[role]").first.wait_for()


def search(user, text):
    user.page.get_by_role("searchbox", name="Find a task").fill(text)


def expect_readable(user):
    user.page.wait_for_function(f"!({FLAWS})().length")


def test_the_first_view_holds_the_whole_plan_and_can_be_read(user):
    for shape, tasks in SHAPES.items():
        open_plan(user, tasks())
        assert user.page.evaluate(FLAWS) == [], shape
        expect(user.page.locator(".st-key-wg-graph")).to_be_in_viewport(ratio=1)
        expect(user.page.get_by_role("list", name="Legend")).not_to_contain_text(re.compile(r"Not drawn: \S+ task"))


def test_a_smaller_window_folds_further(user):
    open_plan(user, parents())
    user.page.set_viewport_size({"width": 390, "height": 800})
    expect_readable(user)
    assert 1 < user.page.locator(".node").count() < 14


def test_a_fold_opens_and_closes_by_keyboard_and_selects_nothing(user):
    open_plan(user, phases())
    user.node("Phase 0").press("Enter")
    opened = user.page.get_by_role("button", name="Phase 0", expanded=True)
    expect(opened).to_be_focused()
    expect(user.page.locator(".node")).to_have_count(9)
    expect(user.page.locator(".wg-selected, .wg-dimmed")).to_have_count(0)
    user.node("P0-1").press("Enter")
    expect(user.panel.locator(".wg-task")).to_contain_text("P0-1")
    opened.locator("text").click()
    expect(user.page.locator(".node")).to_have_count(5)
    user.node("Phase 0").click()
    expect(opened).to_be_visible()

    open_plan(user, make_tasks("chain", 4))
    expect(user.page.locator(".node")).to_have_count(4)
    expect(user.page.locator(".wg-selected, .wg-dimmed")).to_have_count(0)


def test_a_found_task_is_centred_among_all_its_neighbours_which_the_panel_links_to(user):
    found = {"id": "x", "title": "Task number", "description": "Its own **text**.", "dependsOn": ["t5", "t90", "t1999"]}
    open_plan(user, [*make_tasks("chain", 2000), found])
    search(user, "Task number")
    expect(user.page.locator(".wg-selected")).to_contain_text("x")
    expect(user.page.locator(".edge.wg-lit")).to_have_count(3)
    expect_readable(user)
    box, frame = (user.page.locator(each).bounding_box() for each in (".wg-selected", ".st-key-wg-graph"))
    for side, size in (("x", "width"), ("y", "height")):
        assert box[side] + box[size] / 2 == pytest.approx(frame[side] + frame[size] / 2, abs=3)
    expect(user.panel).to_contain_text("Its own **text**.")

    user.page.locator(".st-key-wg-links-Waits-for").get_by_role("button", name="t90:").click()
    expect(user.page.locator(".wg-selected")).to_contain_text("Task number 90")
    expect(user.page.locator(".node.wg-lit")).to_have_count(4)
    expect(user.page.locator(".st-key-wg-links-Waited-for-by")).to_contain_text("x: Task number")
    user.click("Back to the whole plan")
    user.see("tasks are folded")


def test_five_questions_are_a_grid_with_reasons_on_demand(user):
    open_plan(user, phases())
    user.tab("Five questions")
    rows = user.page.locator(".wg-grid details")
    expect(rows).to_have_count(67)
    reason = rows.first.get_by_text("Nothing says how to verify it")
    expect(reason).to_be_hidden()
    rows.first.locator("summary").press("Enter")
    expect(reason).to_be_visible()
    expect(user.page.get_by_text("Say what each task reads.")).to_have_count(1)
    user.click("Start with")
    expect(user.panel.get_by_role("textbox", name="writeSet")).to_be_visible()


def test_the_download_follows_a_search_that_the_server_has_not_answered_yet(user):
    user.slow_down()
    open_plan(user, make_tasks("chain", 30))
    user.tab("Five questions")
    with user.page.expect_download() as download, user.hearing_nothing():
        user.page.get_by_role("textbox", name="Search").fill("number 17")
        user.button("Download table").click()
    rows = csv.DictReader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig")))
    assert [row["id"] for row in rows] == ["t17"]


def test_the_spread_follows_the_slider(user):
    open_plan(user, [{"id": id, "duration": "1-3h", "writeSet": []} for id in "ab"])
    expect(user.verdict).to_contain_text("P90")
    user.tab("Parallelism")
    expect(user.page.locator(".wg-p90")).to_contain_text("P90 2 h 5")
    user.page.get_by_role("slider", name="Agents").press("ArrowLeft")
    expect(user.page.locator(".wg-p90")).to_contain_text("P90 5 h")
    expect(user.page.locator(".wg-curve .wg-chosen")).to_contain_text("1 agent: ")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious_in_our_own_markup(visit, server, scheme):
    def violations():
        user.page.evaluate((files("axe_playwright_python") / "axe.min.js").read_text(encoding="utf-8"))
        return user.page.evaluate(AXE)

    user = visit(server.url, viewport=LAPTOP, color_scheme=scheme)
    risky = {"duration": "10-30m", "description": "Some text.", "agent": "builder"}
    open_plan(user, [task | risky for task in make_tasks("hot-file", 12)])
    search(user, "t5")
    user.see("Some text.")
    for tab in ("Graph", "Findings", "Five questions", "Parallelism", "Progress", "Edit", "Agents", "Plan"):
        user.tab(tab)
        assert violations() == [], tab
    for button in ("Ask your agent", "Open", "Share"):
        user.click(button)
        assert violations() == [], button
        close_dialog(user)
    report = user.export("HTML report")
    with store_of(server) as store:
        user = visit(f"{server.url}?review={new_review(store)}&tab=Review", viewport=LAPTOP, color_scheme=scheme)
    comment(user, "Why first?", name="Ann")
    sees_comment(user, "Why first?")
    assert violations() == [], "Review"
    retitle(user, "Other title")
    user.click("Save as a new revision")
    assert violations() == [], "the changes of a revision"
    user.page.goto("about:blank")
    user.page.set_content(report)
    assert violations() == []


def test_the_potential_is_a_change_to_confirm(user):
    steps = "".join(f"- [ ] T00{at} Create the {name} model in src/{name}.py\n" for at, name in enumerate("abc", 1))
    user.upload("tasks.md", f"# Tasks: Models\n\n## Phase 1: Models\n\n{steps}")
    expect(user.verdict).to_contain_text("up to 3 agents could finish in 1 round")
    user.tab("Parallelism")
    user.page.get_by_text("Review the change").click()
    expect(user.page.get_by_role("row", name="T003")).to_contain_text("T002 nothing")
    user.click("Confirm for 2 tasks")
    expect(user.verdict).to_contain_text("3 tasks in 1 round")
