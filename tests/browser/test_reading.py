"""From a first visit to the answers."""

import csv
import io
import json
import zipfile

from playwright.sync_api import expect

from benchmarks.tool_plans import GENERATORS
from tests.dashboard import fetch, serving

PLAN = """\
title: Invites
tasks:
  - {id: schema, title: Add the tables, writeSet: [db/], duration: 30m, check: make migrate}
  - {id: api, title: Build the API, dependsOn: [schema], writeSet: [src/api/], duration: 1h}
  - {id: web, title: Build the screens, dependsOn: [schema], writeSet: [web/], duration: 1h}
  - {id: ship, title: Ship it, dependsOn: [api, web], writeSet: [], duration: 10m}
"""
HOSTILE = [
    "![x](http://example.com/x.png)",
    "<img src=//example.com/y>",
    '"a" \\n \\N b\\',
    "**b** `c` $x$ :smile:",
    "&amp; {a|b} -> <b>",
]


def view_box(user):
    return [float(n) for n in user.page.locator(".st-key-wg-graph svg:has(.graph)").get_attribute("viewBox").split()]


def test_upload_click_slide_and_download(user):
    user.upload("plan.yaml", PLAN)
    expect(user.verdict).to_contain_text("Incomplete")
    expect(user.verdict).to_contain_text("2 agents finish in 1 h 40 min")

    user.node("Build the API").click()
    expect(user.panel).to_contain_text('It waits for "schema", but does not say what it reads.')
    expect(user.panel).to_contain_text("No other task contests src/api/.")
    expect(user.page.locator(".node.wg-lit")).to_have_count(3)
    expect(user.node("Build the screens")).not_to_contain_class("wg-lit")

    user.tab("Parallelism")
    user.see("With 2 agents it takes 1 h 40 min, which is optimal.")
    user.page.get_by_role("slider", name="Agents").press("ArrowLeft")
    user.see("With 1 agent it takes 2 h 40 min")

    user.tab("Five questions")
    rows = list(csv.DictReader(io.StringIO(user.download("Download table"))))
    assert [(row["id"], row["verifiable"]) for row in rows][:2] == [("schema", "pass"), ("api", "unknown")]
    user.type("Search", "screens")
    expect(user.page.locator(".wg-answers tbody tr")).to_have_count(1)


def test_the_server_holds_no_upload_once_it_has_been_read(visit, tmp_path):
    with serving(tmp_path) as server:
        user = visit(server.url)
        user.upload("notes.txt", "No plan.")
        user.see("No plan was found here")
        user.upload("plan.yaml", PLAN)
        expect(user.verdict).to_be_visible()
        assert b"UploadedFileManager" not in fetch(f"{server.url}_stcore/metrics?families=cache_memory_bytes")


def test_a_changed_graph_is_drawn_afresh_however_slowly_the_messages_come(user):
    """Morphing one picture into the next measures every point of every edge, and freezes the tab for seconds."""
    user.slow_down()
    user.upload("plan.yaml", PLAN)
    expect(user.node("Build the API")).to_be_visible()
    user.page.evaluate("() => { SVGPathElement.prototype.getPointAtLength = () => (window.morphed = new DOMPoint()) }")
    user.node("Build the API").click()
    user.type("outputs", "elsewhere.py")
    expect(user.node("Build the API")).to_contain_text("✕")
    assert user.page.evaluate("window.morphed") is None
    expect(user.page.locator(".st-key-wg-graph .stGraphVizChart")).to_have_count(1)


def test_the_graph_zooms_pans_and_keeps_its_place_when_a_task_is_clicked(user):
    user.upload("plan.yaml", PLAN)
    user.node("Build the API").hover()
    fitted = view_box(user)
    user.page.mouse.wheel(0, -100)
    user.settle()
    zoomed = view_box(user)
    assert zoomed[2] < fitted[2]
    user.page.mouse.down()
    user.page.mouse.move(300, 600, steps=4)
    user.page.mouse.up()
    panned = view_box(user)
    assert panned[0] != zoomed[0] and panned[2] == zoomed[2]
    expect(user.page.locator(".wg-selected")).to_have_count(0)
    user.node("Ship it").click()
    expect(user.panel).to_contain_text("It is a join")
    user.tab("Findings")
    user.tab("Graph")
    assert view_box(user) == panned
    user.click("Fit")
    assert view_box(user) == fitted


def test_hostile_text_appears_as_typed_everywhere(user):
    tasks = [{"id": text, "title": text, "agent": text, "group": text, "writeSet": ["x.py"]} for text in HOSTILE]
    user.upload("plan.json", json.dumps({"title": HOSTILE[0], "tasks": tasks}))
    expect(user.page.get_by_role("heading", level=1)).to_have_text(HOSTILE[0])
    expect(user.page.locator(".st-key-wg-graph .node")).to_have_count(len(HOSTILE))
    labels = [" ".join(node.locator("text").all_text_contents()) for node in user.page.locator(".node").all()]
    for text in HOSTILE:
        assert any("".join(text.split()) in "".join(label.split()) for label in labels), text
    user.node("**b**").click()
    expect(user.panel.locator(".wg-task h3")).to_have_text(HOSTILE[3])
    user.tab("Findings")
    user.see(f'from "{HOSTILE[4]}"')
    for tab in ("Five questions", "Parallelism", "Progress"):
        user.tab(tab)
        user.see(HOSTILE[1])
    user.tab("Edit")
    assert user.page.locator("[data-testid=stMain] img").count() == 0


def test_hostile_text_stays_text_in_the_grid(user):
    tasks = [{"id": f"{text}{copy}", "title": text, "writeSet": [text]} for text in HOSTILE for copy in "ab"]
    user.upload("plan.json", json.dumps(tasks))
    user.tab("Five questions")
    expect(user.page.locator(".wg-grid details strong")).to_have_text([task["title"] for task in tasks])
    tags = user.page.locator(".wg-grid *").evaluate_all("all => all.map((each) => each.localName)")
    assert set(tags) == {"div", "p", "span", "i", "details", "summary", "small", "strong"}


def test_an_unreadable_upload_names_its_line_and_leaves_the_plan_open(user):
    user.upload("plan.yaml", PLAN)
    user.upload("broken.json", '[\n{"id": "a"},\n{"id": "b" "dependsOn": []}\n]')
    expect(user.dialog).to_contain_text("broken.json:3")
    expect(user.dialog).to_contain_text("not valid JSON")
    user.page.keyboard.press("Escape")
    expect(user.page.get_by_role("heading", level=1)).to_have_text("Invites")
    expect(user.node("Ship it")).to_be_visible()


def test_pasted_text_that_is_no_plan_stays_in_its_box(user):
    box = user.page.get_by_role("textbox", name="paste")
    box.fill("Some notes, and no plan.")
    user.click("Check this plan")
    user.see("No plan was found")
    expect(box).to_have_value("Some notes, and no plan.")
    box.fill("ID\tDepends on\na\t\nb\ta\n")
    user.click("Check this plan")
    user.see("2 tasks and 1 dependency")


def test_a_board_s_own_status_appears_as_typed(user):
    status = "![x](/x.png) **soon**"
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as backlog:
        backlog.writestr("backlog/config.yml", f"statuses: {json.dumps(['To Do', status, 'Done'])}\n")
        backlog.writestr("backlog/tasks/task-1 - A.md", f'---\nid: task-1\ntitle: A\nstatus: "{status}"\n---\n')
    user.upload("backlog.zip", archive.getvalue())
    user.tab("Progress")
    expect(user.page.get_by_test_id("stCaptionContainer").filter(has_text="soon")).to_have_text(f"1 {status}")
    assert not any(url.endswith("/x.png") for url in user.requests)


def test_a_broken_plan_is_still_drawn(user):
    user.upload("plan.yaml", "- {id: a, dependsOn: [b]}\n- {id: b, dependsOn: [a]}\n- {id: c, dependsOn: [c, gone]}")
    expect(user.verdict).to_contain_text("No estimate")
    expect(user.node("gone")).to_contain_text("no such task")
    expect(user.page.locator(".edge[id$=cycle]")).to_have_count(3)
    for tab in ("Findings", "Five questions", "Parallelism", "Progress", "Edit"):
        user.tab(tab)


def test_a_folder_and_a_zip_of_several_plans(user, tmp_path):
    for name, text in GENERATORS["gsd"](6).items():
        (tmp_path / "phase" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "phase" / name).write_text(text)
    user.file_input(folder=True).set_input_files(tmp_path / "phase")
    user.see("GSD: 6 tasks")

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as plans:
        plans.writestr("first.yaml", PLAN)
        plans.writestr("second.yaml", "tasks: [{id: only, dependsOn: []}]")
    user.upload("plans.zip", archive.getvalue())
    user.see("YAML: 4 tasks")
    user.choose("Plan", "second")
    user.see("YAML: 1 task")


def test_the_contracts_example(user):
    user.click("Agents with contracts")
    expect(user.verdict).to_contain_text("write-not-allowed")
    user.tab("Parallelism")
    user.see("The team cannot be scheduled")
    user.tab("Graph")
    user.node("Document the syntax").click()
    expect(user.panel.locator(".wg-task h3")).to_have_text("Document the syntax")
    expect(user.panel).to_contain_text('may write only in "docs/"')
    user.panel.get_by_text("Edit this task").click()
    user.type("writeSet", "docs/search.md")
    expect(user.verdict).to_contain_text("Ready")
    user.tab("Parallelism")
    user.see('The bottleneck is "builder": one more instance would save 45 min.')
    user.see("labels → builder")
    user.tab("Progress")
    assert "Agent: builder" in user.page.locator(".st-key-wg-briefs textarea").first.input_value()


def test_the_map_and_reduce_example(user):
    user.click("Map and reduce")
    expect(user.verdict).to_contain_text("12 agents finish in 30 min")
    expect(user.page.locator(".node")).to_have_count(3)
    expect(user.page.locator(".node.stack")).to_contain_text("×12")
    user.tab("Parallelism")
    expect(user.page.locator(".wg-bar")).to_have_count(14)
    expect(user.page.locator(".wg-usage")).to_contain_text("1,540,000")


def test_every_download(user):
    user.upload("plan.yaml", PLAN)
    user.click("Download")
    assert user.download("Plan file") == PLAN
    assert [row["id"] for row in csv.DictReader(io.StringIO(user.download("CSV")))] == ["schema", "api", "web", "ship"]
    assert "```mermaid" in user.download("Markdown report")
    assert json.loads(user.download("JSON report"))["verdict"] == "incomplete"
    assert user.download("DOT").startswith("digraph")
    assert "Build the API</text>" in user.download("SVG")
    report = user.download("HTML report")
    assert "Build the API</text>" in report and "2 agents finish" in report


def test_a_phone_needs_no_sideways_scrolling(visit, server):
    user = visit(server.url, viewport={"width": 390, "height": 800}, color_scheme="dark")
    user.click("A hidden write conflict")
    for tab in ("Graph", "Findings", "Five questions", "Parallelism", "Progress", "Edit"):
        user.tab(tab)
        assert user.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth"), tab


def test_the_keyboard_alone_reaches_a_tasks_answers(user):
    def tab_to(target):
        for _ in range(40):
            user.page.keyboard.press("Tab")
            if target.evaluate("target => target === document.activeElement"):
                return
        raise AssertionError("The Tab key does not reach it.")

    tab_to(user.button("A hidden write conflict"))
    user.page.keyboard.press("Enter")
    user.node("Build invoices").wait_for()
    tab_to(user.page.get_by_role("searchbox", name="Find a task"))
    user.page.keyboard.type("Build invoices")
    expect(user.panel).to_contain_text('It can run beside "audit"')
    fitted = view_box(user)
    tab_to(user.page.locator(".st-key-wg-graph"))
    user.page.keyboard.press("+")
    assert view_box(user)[2] < fitted[2]
