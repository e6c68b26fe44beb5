"""Spec Kitty, Cursor, Ralph, Claude Code and GitHub."""

import json

import pytest

import workgraph
from tests.formats.tools.reading import column, note
from tests.formats.tools.samples import CLAUDE, CURSOR, GITHUB, RALPH, SPECKITTY, github_issue, story
from workgraph.errors import ReadError
from workgraph.formats import read_source
from workgraph.model import Source


def read(files):
    return read_source(Source(files if isinstance(files, dict) else {"pasted": files}))


def test_spec_kitty_joins_packages_manifest_and_events():
    plan = read(SPECKITTY)
    assert (plan.title, plan.choices) == ("001-cart", ())
    assert column(plan, "depends_on") == {"WP02": ("WP01",), "WP03": ("WP02",)}
    assert [(task.status, task.hold) for task in plan.tasks] == [
        ("completed", None),
        ("running", None),
        ("pending", "blocked"),
    ]
    first, second, _ = plan.tasks
    assert (first.write_set, first.outputs) == (("src/model/**", "src/model/cart.py"), ("src/model/cart.py",))
    assert (first.check, first.agent, second.title, second.write_set) == (
        ("pytest tests/model",),
        None,
        "Page",
        ("src/page.py",),
    )


@pytest.mark.parametrize("named", ["", "tasks.md", "tasks", "wps.yaml"])
def test_any_part_of_a_mission_brings_the_rest(named, tmp_path):
    for name, text in SPECKITTY.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    plan = workgraph.load(tmp_path / "kitty-specs/001-cart" / named)
    assert column(plan, "status") == column(read(SPECKITTY), "status")


def test_older_missions_keep_the_lane_in_the_folder():
    text = "---\nwork_package_id: WP0{}\ndependencies: []\n---\n"
    plan = read({"m/tasks/done/WP01-a.md": text.format(1), "m/tasks/planned/WP02-b.md": text.format(2)})
    assert column(plan, "status") == {"WP01": "completed", "WP02": "pending"}


def test_cursor_takes_the_todos_and_their_own_dependencies():
    plan = read(CURSOR)
    assert (plan.title, plan.choices, column(plan, "implied_depends_on")) == ("Search", (), {})
    assert column(plan, "depends_on") == {"box": ("index",), "docs": ("index",)}
    assert column(plan, "outputs") == {"index": ("src/index.ts",)}
    assert plan.tasks[1].place_of("dependsOn").line == 12


def test_cursor_todos_without_dependencies_run_in_order():
    plan = read("---\ntodos: []\nphases:\n- name: One\n  todos: [{id: a, content: A}, {id: b, content: B}]\n---\n")
    assert (column(plan, "by_position"), column(plan, "group")) == ({"b": ("a",)}, {"a": "One", "b": "One"})


def test_a_packages_file_and_the_manifest_both_count():
    (task,) = read(
        {
            "tasks/WP01.md": "---\nwork_package_id: WP01\ndependencies: []\ncreate_intent: [a.py]\n---\n",
            "wps.yaml": "work_packages:\n- {id: WP01, create_intent: [b.py], duration: 2h, resources: [db]}\n",
        }
    ).tasks
    assert (task.outputs, task.resources, task.duration.amount) == (("a.py", "b.py"), ("db",), 120)


def test_ralph_goes_by_priority_after_what_passes():
    plan = read(RALPH)
    assert column(plan, "by_position") == {"US-2": ("US-3",), "US-1": ("US-2",), "US-4": ("US-1",)}
    first = plan.tasks[0]
    assert (first.write_set, first.write_set_guessed, first.description) == (("src/part2.ts",), True, "Mind the tax")
    analysis = workgraph.analyze(plan)
    assert (analysis.estimate.width, analysis.estimate.potential.finish) == (1, 1)


def test_ralph_stories_may_declare_more():
    stories = [story(1, "high", files=["a.py"], estimate="2h"), story(2, "whenever", dependsOn=["US-1"])]
    plan = read(json.dumps({"userStories": stories}))
    first, second = plan.tasks
    assert (first.write_set, first.write_set_guessed, first.duration.amount) == (("a.py",), False, 120)
    assert (second.depends_on, note(plan, "priority").rule) == (("US-1",), "not-read")


def test_claude_has_edges_at_either_end():
    plan = read(CLAUDE)
    assert column(plan, "depends_on") == {"2": ("1",), "10": ("2",)}
    assert (column(plan, "implied_depends_on"), column(plan, "outputs")) == ({"10": ("7",)}, {"1": ("src/a.py",)})


def test_a_damaged_task_file_is_an_error_at_its_line():
    [damage] = [each for each in read(CLAUDE | {"list/4.json": '{\n"id": "4",'}).findings if each.severity == "error"]
    assert damage.location == ("list/4.json", 2)


@pytest.mark.parametrize(
    ("text", "line"), [(CURSOR.replace("Describe it,", "[Describe"), 14), (RALPH[:150], 8), (GITHUB[:200], 12)]
)
def test_a_damaged_file_gets_its_line(text, line):
    with pytest.raises(ReadError, match="not valid") as caught:
        read({"prd.json" if "Stories" in text else "pasted": text})
    assert caught.value.line == line


def test_github_issues():
    plan = read(GITHUB)
    assert column(plan, "depends_on") == {"2": ("1",), "3": ("2",)}
    assert (column(plan, "implied_depends_on"), column(plan, "hold")) == (
        {"4": ("3",)},
        {"3": "blocked", "4": "blocked"},
    )
    assert (plan.tasks[1].check, plan.tasks[1].group) == (("It works",), "v1")


@pytest.mark.parametrize(
    ("body", "waits", "warns"),
    [
        ("**Depends on:** #1, #2 and see #4", "12", False),
        ("Can start after #1. Related to #2", "1", False),
        ("## Blocked by\n\n- [ ] #1 the schema\n- #2\n\n## Notes\n- #4", "12", False),
        ("## Blocked by\n\nNone - can start now", "", False),
        ("Requires https://github.com/acme/shop/issues/2", "2", False),
        ("Depends on acme/shop#1, blocks #4", "1", False),
        ("It is not blocked by #1, and depends on the weather", "", False),
        ("```\nBlocked by #1\n```\n<!-- Depends on #2 -->", "", False),
        ("Blocked by: the schema", "", True),
        ("- **Blocker (Depends on):** Issue 1", "", True),
        ("Blocked by #99", "", True),
        ("Blocked by other/repo#1", "", True),
    ],
)
def test_what_an_issue_says_that_it_waits_for(body, waits, warns):
    plan = read(json.dumps([github_issue(number, body if number == 3 else "") for number in (1, 2, 3, 4)]))
    assert plan.tasks[2].depends_on == tuple(waits)
    assert any(finding.may_hide_edge for finding in plan.findings) == warns


@pytest.mark.parametrize("separator", "\t,;")
def test_a_project_export(separator):
    url = "https://github.com/acme/shop/issues/"
    rows = [
        "Title\tURL\tStatus\tParent issue",
        f"Epic\t{url}1\tTodo\t",
        f"Part\t{url}2\tIn Progress\t{url}1",
        "Idea\t\t\t",
    ]
    plan = read("\n".join([*rows, "  "]).replace("\t", separator))
    assert column(plan, "status") == {"1": "pending", "2": "running", "draft 4": "pending"}
    assert (column(plan, "implied_depends_on"), note(plan, "no dependencies").may_hide_edge) == ({"1": ("2",)}, True)


def test_a_table_with_ids_of_its_own_is_no_export():
    assert read("ID,Title,URL\nA,Cart,https://github.com/acme/shop/issues/1\n").format == "csv"
