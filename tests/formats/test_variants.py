"""Less usual shapes of other tools' plans, read as a user gives them, and again from what a link shares."""

import json

import pytest

from tests.formats.shapes import edges, read
from workgraph.errors import ReadError
from workgraph.formats import read_source
from workgraph.model import Source
from workgraph.sharing.excerpts import shareable

TAGS = {
    "master": {"tasks": [{"id": 1, "title": "Secret", "subtasks": [], "dependencies": []}]},
    "plain": {"tasks": [{"id": 1}, {"id": 2, "dependencies": [1]}]},
}
DIAGRAM = "```mermaid\ngraph TD\nT001 --> T002\n```\n"


def implied(plan):
    return {task.id: list(task.implied_depends_on) for task in plan.tasks}


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        (json.dumps(TAGS, indent=1), "plain"),
        (f"Here:\n```json\n{json.dumps(TAGS, indent=1)}\n```\n", "block 1 plain"),
        ("```yaml\n- {id: Secret, deps: []}\n```\n\n  ```\n\n  - id: 1\n  - {id: 2, deps: 1}\n  ```\n", "block 2"),
        ("|id|deps|\n|-|-|\n|Secret||\n\n```csv\nid,deps\n1,\n2,1\n```\n", "block 1"),
    ],
)
def test_the_shared_source_holds_the_chosen_plan_alone(text, tag):
    plan = read(text, tag=tag)
    again = read_source(shareable(plan))
    assert (edges(again), again.format) == ({"1": [], "2": ["1"]}, plan.format)
    assert [task.location for task in again.tasks] == [task.location for task in plan.tasks]
    assert "Secret" not in shareable(plan).files["pasted"]


def test_task_master_with_an_assignee_and_no_subtasks():
    task = {"id": 1, "title": "A", "status": "waiting-info", "dependencies": [], "details": "", "priority": "low"}
    plan = read(json.dumps({"tasks": [task | {"assignee": "Author"}]}))
    assert (plan.format, plan.tasks[0].agent, plan.tasks[0].status) == ("taskmaster", None, "pending")


def test_a_task_list_with_no_ids():
    text = "# Tasks: Search\n## Setup\n- [x] A\n- [ ] [P] B\n  - [ ] step\n- [ ] [P] C\n## Notes\n- [ ] Remember\n"
    plan = read(text)
    assert (plan.format, implied(plan)) == ("speckit", {"T001": [], "T002": ["T001"], "T003": ["T001"]})
    assert plan.source.files == {"pasted": text}


def test_any_other_checklist_is_no_plan():
    with pytest.raises(ReadError, match="No plan"):
        read("# Release\n- [ ] Tag it\n- [ ] Announce it\n")


@pytest.mark.parametrize(
    "beside",
    ["# Tasks\n- [ ] Review\n", "# Plan\n- T001 is quick\n- T002 is slow\n", "|Name|File|\n|-|-|\n|x|x.py|\n"],
)
def test_a_diagram_comes_before_remarks_on_it(beside):
    assert read(f"{beside}\n{DIAGRAM}").format == "mermaid"


def test_a_bare_diagram_with_an_invisible_link():
    assert edges(read("graph TD\na --> b\nb ~~~ c\n")) == {"a": [], "b": ["a"], "c": []}


def test_an_empty_tag_hides_no_other_plan():
    files = {"tasks.json": '{"master": {"tasks": []}}', "specs/001/tasks.md": "- [ ] T001 a\n"}
    assert read_source(Source(files)).format == "speckit"


@pytest.mark.parametrize("opening", ["", "version: 1\n", "tasks:\n"])
def test_crews_of_other_shapes(opening):
    indent = "  " * (opening == "tasks:\n")
    crew = f"{indent}a b: {{expected_output: x}}\n{indent}c: {{expected_output: x, context: [a b]}}\n"
    plan = read(opening + crew)
    assert (plan.format, edges(plan)) == ("crewai", {"a b": [], "c": ["a b"]})


def test_a_crew_is_told_of_a_key_that_it_ignores():
    plan = read("a:\n  expected_output: x\nb:\n  expected_output: x\n  depends_on: [a]\n")
    assert [finding.location.line for finding in plan.findings if '"depends_on"' in finding.message] == [5]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {
                "1.md": "parallel: true",
                "2.md": "dependencies: [1]",
                "3-ui.md": "depends_on: []",
                "2-x.md": "depends_on:",
            },
            {"1": [], "2": ["1"], "3-ui": []},
        ),
        (
            {"task-1 - A.md": "id: task-1\ntitle: A\nstatus: Done", "task-2 - B.md": "id: task-2\ndepends_on: [1]"},
            {"task-1": [], "task-2": ["task-1"]},
        ),
        ({"1-01-PLAN.md": "wave: 1", "1-02-PLAN.md": "wave: 2\ndependencies: [1-01]"}, {"1-01": [], "1-02": ["1-01"]}),
    ],
)
def test_dependencies_under_another_key_are_implied(files, expected):
    assert implied(read_source(Source({name: f"---\n{keys}\n---\n" for name, keys in files.items()}))) == expected


def test_gsd_plans_with_letters():
    keys = {"A": "wave: 1", "B": "wave: 2\ndepends_on: [A]"}
    files = {f"7-{plan}-PLAN.md": f"---\nphase: 7\nplan: {plan}\n{more}\n---\n" for plan, more in keys.items()}
    assert edges(read_source(Source(files)))["7-B"] == ["7-A"]


def test_a_gsd_dependency_written_as_a_mapping():
    files = {"1-01-PLAN.md": "---\nwave: 1\n---\n", "1-02-PLAN.md": "---\nwave: 2\ndepends_on:\n- plan: 1-01\n---\n"}
    assert edges(read_source(Source(files)))["1-02"] == ["1-01"]


@pytest.mark.parametrize(
    "block",
    [
        ":::mermaid\ngraph TD\na:::done --> b\n:::",
        "::: mermaid\ngraph TD\na --> b\n:::\n\n:::note\nc --> d\n:::",
        "> ```mermaid\n> graph TD\n> a --> b\n>\n> ```",
        "  > > ~~~\n  > > graph TD\n  > > a --> b\n  > > ~~~",
        "> :::mermaid\n> graph TD\n> a --> b\n> :::",
        "> ```yaml\n> - id: a\n> - id: b\n>   deps: a\n> ```",
    ],
)
def test_a_block_in_a_quote_or_between_colons(block):
    plan = read(f"# Plan\n\n{block}\n\nThat is all.\n")
    assert (edges(plan), plan.tasks[1].location.line) == ({"a": [], "b": ["a"]}, 5)
    assert read_source(plan.source) == plan
    assert "That is all" not in shareable(plan).files["pasted"]


@pytest.mark.parametrize("own", [DIAGRAM, "|id|deps|\n|-|-|\n|T001||\n|T002|T001|\n"])
def test_a_quoted_example_displaces_no_plan(own):
    assert list(edges(read(f"> ```yaml\n> - {{id: example, deps: []}}\n> ```\n\n{own}"))) == ["T001", "T002"]


@pytest.mark.parametrize("label", ["depends on", "depends_on", "DependsOn", "depends upon", "blocked-by", "waits on"])
def test_an_arrow_label_however_it_is_spelt(label):
    assert edges(read(f"graph TD\na -->|{label}| b\n")) == {"a": ["b"], "b": []}


@pytest.mark.parametrize("beside", [{}, {"version": "1.0"}, {"tasks": []}])
def test_tags_under_a_key(beside):
    text = json.dumps(beside | {"tags": TAGS}, indent=1)
    assert read(text).choices == ("master", "plain")
    plan = read(text, tag="plain")
    assert (plan.format, edges(plan)) == ("taskmaster", {"1": [], "2": ["1"]})
    assert text.split("\n")[plan.tasks[1].location.line].strip() == '"id": 2,'
    assert read_source(plan.source) == plan
    assert "Secret" not in shareable(plan).files["pasted"]


def test_tags_under_a_key_and_beside_it():
    plan = read(json.dumps({"master": TAGS["plain"], "tags": TAGS}))
    assert (list(edges(plan)), len(plan.findings)) == (["1", "2"], 1)
    assert "Secret" not in shareable(plan).files["pasted"]


def test_beads_without_issue_types():
    first, second = ({"id": id, "title": "A", "priority": 2} for id in "ab")
    unlinked = f"{json.dumps(first)}\n{json.dumps(second)}\n"
    linked = f"{json.dumps(first)}\n{json.dumps(second | {'dependencies': [{'depends_on_id': 'a'}]})}\n"
    assert read(unlinked).format == "beads"
    plan = read_source(Source({"data.jsonl": unlinked, "issues.jsonl": linked}))
    assert (plan.format, edges(plan), plan.choices) == ("beads", {"a": [], "b": ["a"]}, ())
    assert read(json.dumps([first | {"created_at": ""}, second])).format == "json"


@pytest.mark.parametrize(
    ("text", "severity", "says"),
    [
        ('{"id": "a", "title": "A", "issue_type": "bug", "blocked_by": ["b"]}', "warning", '"blocked_by" are not read'),
        ('{"id": "a", "title": "A", "issue_type": "bug", "dependency_count": 2}', "error", "does not list them"),
        ('{"master": {"tasks": [{"id": 1, "depends_on": [2]}]}}', "warning", '"depends_on" are not read'),
        ('{"master": {"tasks": [{"id": 1, "duration": 3}]}}', "warning", "not a time"),
        ('{"master": {"tasks": [{"id": 1, "writeSet": {"a": 1}}]}}', "warning", "must be a list"),
        ('{"master": {"tasks": [{"id": 1}], "tasks": [{"id": 2}]}}', "error", '"tasks" is given twice'),
        ('{"master": {"tasks": [{"id": 1, "subtasks": [], "subtasks": [{"id": 1}]}]}}', "error", "given twice"),
        ('{"master": {"tasks": [{"id": 1, "dependencies": [], "dependencies": [2]}]}}', "error", "given twice"),
        ("---\nid: t-1\ntitle: A\nstatus: Done\ndependencies: []\ndependencies: [2]\n---\n", "error", "given twice"),
        ("a:\n  expected_output: x\n  context: []\n  context: [b]\n", "error", '"context" is given twice'),
    ],
)
def test_what_is_left_out_is_reported(text, severity, says):
    assert [finding.severity for finding in read(text).findings if says in finding.message] == [severity]
