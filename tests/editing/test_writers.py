"""Changes to other tools' plans arrive in the tools' own files, and nothing else in those files moves."""

import difflib
import json
import re
from random import Random

import pytest

import workgraph
from benchmarks.tool_plans import GENERATORS
from tests.formats.tools.samples import CREW_JSONC, SAMPLES, issue
from workgraph.editing.applying import apply_edits, converted
from workgraph.edits import AddEntry, RemoveEntry, SetField, SetListEntry
from workgraph.errors import EditError
from workgraph.formats import read_source
from workgraph.model import Source

WRITTEN = [name for name in GENERATORS if name not in ("speckit", "github")]
WITH_FILES = ("gsd", "backlogmd", "speckitty", "ccpm")
WITH_TITLES = ("taskmaster", "ccpm", "backlogmd", "speckitty", "ralph", "claude", "beads")
WITH_STATUSES = ("taskmaster", "ccpm", "backlogmd", "cursor", "claude", "beads")
TITLES = ['Say "no": twice', "# 1, [x] & {y}", "Größe 检查", "true", "it's"]


def read(files, tag=None):
    return read_source(Source(files, tag))


def own_files(plan):
    return {name: text for name, text in plan.source.files.items() if name != plan.side_file}


def changed(files, id, tag=None, **fields):
    """The text of the files that differ after the update."""
    after = own_files(workgraph.update(read(files, tag), [{"id": id, **fields}]))
    return {name: text for name, text in after.items() if text != files.get(name)}


def tokens(text):
    return re.findall(r"[\w.-]+|[^\s,\[\]]", text)


def random_change(format, plan, random):
    """The position of a task, the attribute and its new value, and the edit."""
    position = random.choice([at for at, task in enumerate(plan.tasks) if at > 6 and not task.is_milestone])
    task, roll = plan.tasks[position], random.random()
    if roll < 0.15 and format in WITH_TITLES:
        return position, "title", (title := random.choice(TITLES)), SetField("tasks", position, "title", title)
    if roll < 0.3 and format in WITH_STATUSES:
        return position, "status", "completed", SetField("tasks", position, "status", "completed")
    if roll < 0.5 and format in WITH_FILES:
        paths = (*task.write_set[random.randrange(2) :], random.choice(["app/[id]/page.tsx", "*.css", "a b.md"]))
        return position, "write_set", paths, SetField("tasks", position, "writeSet", list(paths))
    if roll < 0.7 and task.depends_on and format != "crewai":
        return (
            position,
            "depends_on",
            task.depends_on[1:],
            SetListEntry("tasks", position, "dependsOn", task.depends_on[0], None),
        )
    free = [other.id for other in plan.tasks[:position] if other.id not in task.depends_on and not other.is_milestone]
    if format == "crewai" and not task.depends_on:  # it already waits for all above it
        return random_change(format, plan, random)
    other = random.choice(free)
    return position, "depends_on", (*task.depends_on, other), SetListEntry("tasks", position, "dependsOn", None, other)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("format", WRITTEN)
def test_random_changes_read_back_and_leave_the_rest_alone(format, line_end):
    random = Random(format)
    files = {name: "\ufeff" + text.replace("\n", line_end) for name, text in GENERATORS[format](20).items()}
    plan = read(files)
    for _ in range(25):
        position, attribute, value, edit = random_change(format, plan, random)
        edited = apply_edits(plan, [edit])
        assert edited.source.files.keys() == files.keys(), "nothing needed the side file"
        again = {task.id: task for task in read(edited.source.files).tasks}
        assert getattr(again[plan.tasks[position].id], attribute) == value or set(
            getattr(again[plan.tasks[position].id], attribute)
        ) == set(value)
        for task in plan.tasks[:position] + plan.tasks[position + 1 :]:
            assert (again[task.id].depends_on, again[task.id].title) == (task.depends_on, task.title)
        for name, text in edited.source.files.items():
            assert text.startswith("\ufeff") and not re.search(r"(?<!\r)\n" if line_end == "\r\n" else "\r", text)
            lines = difflib.ndiff(files[name].splitlines(), text.splitlines()) if text != files[name] else ()
            touched = [line for line in lines if line[0] in "+-" and "wave:" not in line]
            assert len(touched) <= 4, touched


@pytest.mark.parametrize("format", [name for name in WRITTEN if name not in ("ralph", "crewai")])
def test_adding_a_dependency_and_dropping_it_again_restores_every_byte(format):
    files = GENERATORS[format](20)
    plan = read(files)
    position, task = next((at, task) for at, task in reversed(list(enumerate(plan.tasks))) if task.depends_on)
    other = plan.tasks[1].id if plan.tasks[1].id not in task.depends_on else plan.tasks[2].id
    there = apply_edits(plan, [SetListEntry("tasks", position, "dependsOn", None, other)])
    back = apply_edits(there, [SetListEntry("tasks", position, "dependsOn", other, None)])
    assert there.source.files != files
    assert back.source.files == files or format == "claude"  # whose empty list stays on its lines
    assert back.tasks == plan.tasks


def test_task_master_writes_within_the_tag_and_spells_each_kind_of_id():
    files = SAMPLES["taskmaster"]
    [text] = changed(files, "3.5", dependsOn=["3.10", "1.1"]).values()
    assert json.loads(text)["master"]["tasks"][2]["subtasks"][3]["dependencies"] == [2, 10, "1.1"]
    [text] = changed(files, "1", "private", status="deferred").values()
    assert text == files["tasks.json"].replace('merger", "status": "pending"', 'merger", "status": "deferred"')
    with pytest.raises(EditError, match='Let "3" wait for "1"'):
        changed(files, "3.4", dependsOn=["3.10", "1"])


def test_gsd_waves_follow_also_behind_the_changed_plan():
    def plan_file(wave, waits):
        return f"---\nwave: {wave}  # when\ndepends_on: {waits}\nfiles_modified: [app/[id]/a.ts]\n---\n"

    files = {"1-01-PLAN.md": plan_file(1, []), "1-02-PLAN.md": plan_file(1, []), "1-03-PLAN.md": plan_file(2, "[02]")}
    after = changed(files, "1-02", dependsOn=["1-01"])
    assert [tokens(text)[3] for text in after.values()] == ["2", "3"]
    assert after["1-03-PLAN.md"] == plan_file(3, "[02]")
    assert changed(files, "1-03", dependsOn=[]) == {"1-03-PLAN.md": plan_file(1, [])}
    [text] = changed(files, "1-01", writeSet=["app/[id]/a.ts", "b.ts"]).values()
    assert 'files_modified: ["app/[id]/a.ts", "b.ts"]\n---' in text


def test_ccpm_gets_the_one_line_that_its_scripts_read():
    files = {"001.md": "---\nname: A\nparallel: true\n---\n", "002.md": "---\nname: B\n---\n"}
    files["003.md"] = (
        '---\nname: C\ndepends_on:\n  - "1"\n\nparallel: true\n---\n## Files\n- `a.py`\n- `b.py` (why)\n\n# End\n'
    )
    after = changed(files, "003", dependsOn=["001", "002"], writeSet=["a.py", "c.py"])
    assert after == {
        "003.md": "---\nname: C\ndepends_on: [001, 002]\n\nparallel: true\n---\n## Files\n- `a.py`\n- `c.py`\n\n# End\n"
    }


def test_ccpm_drops_a_pair_that_no_longer_shares_files():
    plan = read(SAMPLES["ccpm"])
    edits = [SetField("tasks", at, "resources", []) for at, task in enumerate(plan.tasks) if task.resources]
    files = apply_edits(plan, edits).source.files
    assert "conflicts_with: [77]" in files["epics/pay/010.md"]
    assert "conflicts_with: []" in files["epics/pay/012.md"]


def test_backlog_turns_a_lone_dependency_into_a_list():
    files = {
        f"task-{n} - A.md": f"---\nid: TASK-{n}\ntitle: A\nstatus: To Do\ndependencies: 1\n---\n" for n in (1, 2, 3)
    }
    [text] = changed(files, "TASK-3", dependsOn=["TASK-1", "TASK-2"]).values()
    assert "dependencies: [1, TASK-2]\n" in text


def test_claude_keeps_both_ends_of_a_dependency():
    after = changed(SAMPLES["claude"], "2", dependsOn=[]) | changed(SAMPLES["claude"], "10", dependsOn=["2"])
    assert {name: json.loads(text)["blocks"] for name, text in after.items()} == {"list/1.json": []}
    after = changed(SAMPLES["claude"], "10", dependsOn=["2", "1"])
    assert json.loads(after["list/1.json"])["blocks"] == ["2", "10"]


def test_spec_kitty_changes_the_package_and_the_manifest():
    after = changed(SAMPLES["speckitty"], "WP02", dependsOn=[])
    assert [name.rpartition("/")[2] for name in after] == ["WP02-page.md", "wps.yaml"]


def test_a_crew_keeps_its_comments():
    [text] = changed({"crew.jsonc": CREW_JSONC}, "write", dependsOn=["ask", "look"]).values()
    assert text == CREW_JSONC.replace('["ask",]', '["ask", "look",]')


@pytest.mark.parametrize(
    ("files", "id", "later", "says"),
    [({"crew.jsonc": CREW_JSONC}, "ask", "look", "Move"), (SAMPLES["ralph"], "US-2", "US-1", "priority")],
)
def test_a_dependency_that_the_tool_would_not_honour_is_refused(files, id, later, says):
    with pytest.raises(EditError, match=says):
        changed(files, id, dependsOn=[later])


def test_fix_adds_only_a_dependency_that_a_crew_can_hold():
    """It would end sooner if b went first, but a context cannot name a later task."""
    task = "{}:\n  expected_output: Text\n  context: [{}]\n"
    crew = task.format("a", "") + task.format("b", "") + task.format("c", "b")
    side = "tasks: [{id: a, writeSet: [same.py]}, {id: b, writeSet: [same.py]}]"
    plan = read({"tasks.yaml": crew, "tasks.workgraph.yaml": side})
    assert [task.depends_on for task in workgraph.fix(plan).tasks] == [(), ("a",), ("b",)]
    assert [task.depends_on for task in workgraph.fix(converted(plan)).tasks] == [("b",), (), ("b",)]


def test_mermaid_drops_one_arrow_of_a_fan_and_keeps_the_labels():
    [text] = changed({"p.mmd": "graph TD\n  a[A] & b --> c(C) --> d"}, "c", dependsOn=["b"]).values()
    assert text == "graph TD\n  a[A] & b\n  c(C) --> d\n  b --> c"


def test_beads_gets_commands_in_place_of_a_changed_export():
    before = read({"issues.jsonl": issue("a") + issue("b") + issue("c", links=[("blocks", "a"), ("related", "b")])})
    after = workgraph.update(before, [{"id": "c", "dependsOn": ["b"], "title": "It's $HOME", "status": "done"}])
    assert workgraph.tool_commands(before, after) == [
        "bd dep remove c a",
        "bd dep add c b",
        """bd update c '--title=It'"'"'s $HOME'""",
        "bd close c",
    ]


NEW_IDS = {
    "taskmaster": "9",
    "gsd": "01-09",
    "ccpm": "009",
    "backlogmd": "task-9",
    "cursor": "t9",
    "claude": "9",
    "mermaid": "t9",
}


@pytest.mark.parametrize(("format", "id"), [*NEW_IDS.items(), ("taskmaster", "1.9")])
def test_a_task_can_be_added(format, id):
    plan = read(GENERATORS[format](5))
    new = {"id": id, "title": 'Join <them> & "all"', "dependsOn": [plan.tasks[1].id], "writeSet": ["src/index.ts"]}
    edited = apply_edits(plan, [AddEntry("tasks", new)])
    [task] = [task for task in read(own_files(edited)).tasks if task.id == id]
    assert (task.title, task.depends_on) == (new["title"], (plan.tasks[1].id,))
    assert {finding.severity for finding in edited.findings} <= {"info"}


@pytest.mark.parametrize("format", ["taskmaster", "cursor", "ralph"])
def test_a_task_can_be_removed_from_a_list(format):
    plan = read(GENERATORS[format](5))
    assert [task.id for task in apply_edits(plan, [RemoveEntry("tasks", 4)]).tasks] == [
        task.id for task in plan.tasks[:4]
    ]


@pytest.mark.parametrize(
    ("files", "id", "fields", "written"),
    [
        (SAMPLES["ccpm"], "008", {"duration": "1h30m"}, "hours: 1h30m\n---"),
        (SAMPLES["beads"], "a", {"duration": "2h"}, '"estimated_minutes": 120'),
        ({"t": '{"master": {"tasks": [{"id": 1, "duration": "1h"}]}}'}, "1", {"duration": "2h"}, '"duration": "2h"'),
        (
            {"t": '{"master": {"tasks": [{"id": 1, "relevantFiles": [{"path": "a.py", "action": "modify"}]}]}}'},
            "1",
            {"writeSet": ["b.py"]},
            '[{"path": "b.py", "description": "", "action": "modify"}]',
        ),
    ],
)
def test_a_value_that_the_tools_file_has_is_changed_there(files, id, fields, written):
    [text] = changed(files, id, **fields).values()
    assert written in text


def twins(**fields):
    """Two entries that differ only in their descriptions, in a JSON list with one on each line."""
    return "[" + ",\n".join(json.dumps(fields | {"description": text}) for text in ("first", "second")) + "]"


TWINS = {
    "taskmaster": {"tasks.json": '{"master": {"tasks": ' + twins(id=1, title="A", status="pending") + "}}"},
    "ralph": {"prd.json": '{"userStories": ' + twins(id="a", title="A", passes=False) + "}"},
    "cursor": {"a.plan.md": f"---\ntodos: {twins(id='a', content='A')}\n---\n".replace(",\n", ",\n  ")},
    "beads": {"issues.json": twins(id="a", title="A", issue_type="task", created_at="2026-01-01")},
    "claude": {f"{number}.json": '{"id": "1", "subject": "A", "blocks": []}' for number in (1, 2)},
}


@pytest.mark.parametrize("edit", [RemoveEntry("tasks", 1), SetField("tasks", 1, "status", "completed")])
@pytest.mark.parametrize("format", TWINS)
def test_an_edit_never_lands_on_another_task_with_the_same_id(format, edit):
    plan = read(TWINS[format])
    assert (plan.format, len(plan.tasks)) == (format, 2)
    with pytest.raises(EditError, match="Several tasks have the id"):
        apply_edits(plan, [edit])


def test_the_first_of_two_tasks_with_one_id_can_be_removed():
    [task] = apply_edits(read(TWINS["taskmaster"]), [RemoveEntry("tasks", 0)]).tasks
    assert task.description == "second"


@pytest.mark.parametrize(
    ("text", "id"),
    [
        ('{"master": {"tasks": [{"id": "e\u0301", "title": "Old"}]}}', "é"),
        ('{"master": {"tasks": [{"id": 1, "subtasks": {"id": 1, "title": "Old"}}]}}', "1.1"),
        ('{"userStories": null, "stories": [{"id": "a", "title": "Old", "passes": false}]}', "a"),
    ],
)
def test_a_writer_finds_every_task_that_its_reader_does(text, id):
    assert changed({"t.json": text}, id, title="New") == {"t.json": text.replace("Old", "New")}
