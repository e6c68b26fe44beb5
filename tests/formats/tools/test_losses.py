"""Each plan means what its own tool would do with it, and what that tool ignores gets a warning."""

import json

import pytest

import workgraph
from tests.formats.tools.reading import column
from tests.formats.tools.samples import CREW_JSONC, issue
from workgraph.formats import read_source
from workgraph.model import Source


def read(files):
    return read_source(Source(files))


def warnings(plan):
    return [finding.message for finding in plan.findings if finding.rule == "not-read"]


def gsd(front="", body="", wave=1):
    return f"---\nwave: {wave}\n{front}\n---\n<objective>Work</objective>\n{body}"


def task_master(*tasks):
    common = {"title": "Work", "status": "pending", "dependencies": [], "subtasks": []}
    return {"tasks.json": json.dumps({"master": {"tasks": [common | task for task in tasks]}})}


def backlog(number, more="", status="To Do"):
    return {f"backlog/tasks/task-{number} - A.md": f"---\nid: task-{number}\ntitle: A\nstatus: {status}\n{more}\n---\n"}


def ccpm(front="", body=""):
    return {"001.md": "---\nname: A\ndepends_on: []\n---\n", "002.md": f"---\nname: B\n{front}\n---\n{body}"}


def crew(*tasks):
    return {"tasks.yaml": "".join(f"{id}: {{expected_output: x, {more}}}\n" for id, more in tasks)}


def test_gsd_writes_and_reads_what_its_steps_name():
    steps = "<files>a.py, lib/b.py (new)</files><files>none (checkpoint)</files>"
    steps += "<read_first>\n- lib/c.py — the pattern, and why\n- The notes\n</read_first>"
    [task] = read({"01-01-PLAN.md": gsd("files_modified: [a.py]\nfiles_deleted: [old.py]\ntype: tdd", steps)}).tasks
    assert (task.write_set, task.inputs) == (("a.py", "old.py", "lib/b.py"), ("lib/c.py",))
    assert (task.own_fields, "the pattern" in task.description) == ({"type": "tdd"}, True)


@pytest.mark.parametrize(
    ("word", "status", "hold"),
    [
        ("Complete", "completed", None),
        ("passed", "completed", None),
        ("Blocked # by the key", "pending", "blocked"),
        ("HALTED", "failed", None),
        ("in_progress", "running", None),
        ("partial", "pending", "partial"),
    ],
)
def test_a_gsd_summary_completes_its_plan_only_if_it_says_so(word, status, hold):
    files = {"03-01-login-PLAN.md": gsd(), "03-01-SUMMARY.md": f"---\nstatus: {word}\n---\n"}
    [task] = read(files | {"03-01-login-PLAN.pre-bounce.md": gsd()}).tasks
    assert (task.status, task.hold) == (status, hold)


@pytest.mark.parametrize(
    ("reference", "dropped"),
    (
        dict.fromkeys(["03-01", "01", "03-01-DB"], False)
        | dict.fromkeys(["3-1", "1", "03-auth/01", "03-01-db-PLAN.md", "Plan 3.1"], True)
    ).items(),
)
def test_a_reference_that_gsd_drops_gets_a_warning(reference, dropped):
    plan = read({"03-01-db-PLAN.md": gsd(), "03-02-PLAN.md": gsd(f'depends_on: ["{reference}"]', wave=2)})
    assert (column(plan, "depends_on"), bool(warnings(plan))) == ({"03-02": ("03-01-db",)}, dropped)


def test_task_master_files_text_and_holds():
    files = [{"path": f"{action}.py", "action": action} for action in ("create", "modify", "reference")]
    first = {"id": 1, "relevantFiles": files, "description": "Why", "details": "How", "priority": "high"}
    plan = read(task_master(first, {"id": 2, "status": "deferred", "subtasks": [{"id": 1}], "writeSet": ["a.py"]}))
    task, parent, _ = plan.tasks
    assert (task.write_set, task.outputs, task.inputs) == (
        ("create.py", "modify.py"),
        ("create.py",),
        ("reference.py",),
    )
    assert (task.description, task.own_fields["priority"]) == ("Why\n\nHow", "high")
    assert column(plan, "hold") == {"2": "deferred", "2.1": "deferred"}
    assert parent.write_set == ("a.py",), "none of its children declares that file"


@pytest.mark.parametrize("named", [".", ".taskmaster/tasks/tasks.json"])
def test_the_active_tag_is_the_default(named, tmp_path):
    (tmp_path / ".taskmaster/tasks").mkdir(parents=True)
    tags = {tag: {"tasks": [{"id": 1, "title": tag}]} for tag in ("master", "search")}
    (tmp_path / ".taskmaster/tasks/tasks.json").write_text(json.dumps(tags))
    (tmp_path / ".taskmaster/state.json").write_text('{"currentTag": "search"}')
    plan = workgraph.load(tmp_path / named)
    assert (plan.tasks[0].title, read_source(plan.source)) == ("search", plan)


def test_beads_knows_what_is_no_work_and_what_must_wait():
    rows = [issue("m", "milestone"), issue("t", is_template=True), issue("p", pinned=True), issue("e", ephemeral=True)]
    rows += [
        issue("g", "gate"),
        issue("soon", defer_until="2999-01-01T00:00:00Z"),
        issue("due", defer_until="2020-01-01"),
    ]
    plan = read({"list": json.dumps({"schema_version": 1, "data": list(map(json.loads, rows))})})
    assert [task.id for task in plan.tasks if task.is_milestone] == ["m", "t", "p", "e", "g"]
    assert column(plan, "hold") == {"g": "blocked", "soon": "deferred"}


def test_only_the_last_column_of_a_backlog_is_final():
    config = {"backlog.config.yml": "statuses: [Ideas, QA wanted, Done, Shipped]\n"}
    statuses = ["Ideas", "QA wanted", "Done", "Shipped"]
    plan = read(config | {k: v for n, status in enumerate(statuses) for k, v in backlog(n, "", status).items()})
    assert [(task.status, task.hold) for task in plan.tasks] == [
        ("pending", None), ("pending", "QA wanted"), ("pending", "Done"), ("completed", None),
    ]  # fmt: skip


def test_a_backlog_child_keeps_its_own_status():
    assert column(read(backlog(1, status="Done") | backlog(1.1)), "status") == {
        "task-1": "completed",
        "task-1.1": "pending",
    }


def test_ccpm_reads_every_list_of_files():
    body = "## Files to Create\n```sh\n# look\n```\n- `new.py`\n## Files to Read\n- `x.py`\n"
    body += "## Files to Modify\n- `old.py` (why)\n"
    task = read(ccpm("depends_on: []", body)).tasks[1]
    assert (task.write_set, task.outputs, task.write_set_guessed) == (("new.py", "old.py"), ("new.py",), False)


def test_a_crew_in_json_with_comments():
    plan = read({"pasted": CREW_JSONC})
    assert (plan.format, plan.title, column(plan, "depends_on")) == ("crewai", "Desk", {"write": ("ask",)})
    assert (plan.tasks[0].description, plan.tasks[2].place_of("dependsOn").line) == ("See https://example.com/*,]", 9)


def test_mermaid_ids_arrows_and_labels_as_it_draws_them():
    plan = read({"p": "graph TD\n R&D(Two\n lines) --> 50% x--> a,b{Is\n it?}\n"})
    assert column(plan, "depends_on") == {"50%": ("R&D",), "a,b": ("50%",)}
    assert (column(plan, "title"), warnings(plan)) == ({"R&D": "Two lines", "a,b": "Is it?"}, [])


ASYNC = "async_execution: true"
WARNED = {
    "no plan of this phase": {"03-01-PLAN.md": gsd("depends_on: [the schema]")},
    '"04-01"': {"03-01-PLAN.md": gsd("depends_on: [04-01]")},
    "not under depends_on": {"03-01-PLAN.md": gsd(), "03-02-PLAN.md": gsd("depends_on: []\nblocked_by: [03-01]")},
    "This file was left out": {"03-01-PLAN.md": gsd(), "03-02-PLAN.md": "\0It is no text."},
    '"files_modified" is given twice': {"03-01-PLAN.md": gsd("files_modified: [a.py]\nfiles_modified: [b.py]")},
    '"writeSet" is given twice': crew(("a", "writeSet: [a.py], writeSet: [b.py]")),
    "cancelled": task_master({"id": 1, "status": "cancelled"}, {"id": 2, "dependencies": [1]}),
    "Spec Kitty never starts": {
        "tasks/WP01.md": "---\nwork_package_id: WP01\nlane: canceled\ndependencies: []\n---\n",
        "tasks/WP02.md": "---\nwork_package_id: WP02\nlane: planned\ndependencies: [WP01]\n---\n",
    },
    "Move the stories under stories": {"prd.json": '{"userStories": [{"id": "a"}], "stories": [{"id": "b"}]}'},
    "duration of a parent": task_master({"id": 1, "duration": "3d", "subtasks": [{"id": 1}]}),
    "outside this project": {"i.jsonl": issue("a", links=[("blocks", "external:x:y")])},
    '"blocked-by"': {"i.jsonl": issue("a") + issue("b", links=[("blocked-by", "a")])},
    "not a list": backlog(1) | backlog(2, "dependencies: task-1"),
    "several weeks": ccpm("depends_on: []", "Effort: several weeks\n"),
    "2months": ccpm("depends_on: []", "- Hours: 2 months\n"),
    "one line": ccpm("depends_on:\n  - 001"),
    "file names": ccpm("depends_on: [1]"),
    "no quotes": ccpm('depends_on: ["001"]'),
    "parallel: false": ccpm("parallel: false"),
    "comes last": crew(("a", ASYNC), ("b", ASYNC)),
    "async neighbour": crew(("a", ASYNC), ("b", f"{ASYNC}, context: [a]"), ("c", "")),
    "later task": crew(("a", "context: [b]"), ("b", "context: []")),
    "both ways": {"p": "graph TD\na <--> b\n"},
    "for one node": {"p": "graph TD\na\nb\na&b --> c\n"},
}


@pytest.mark.parametrize("words", WARNED)
def test_what_may_hide_something_is_a_warning_also_when_read_again(words):
    plan = read(WARNED[words])
    [message] = warnings(plan)
    assert words in message
    assert warnings(read_source(plan.source)) == [message]


def test_a_task_that_already_runs_alone_needs_no_warning():
    assert warnings(read(ccpm("depends_on: [001]\nparallel: false"))) == []
