"""The tools' own commands honour a dependency that we wrote, and our added fields outlast their next edit."""

import json
import os
import subprocess
from pathlib import Path

import pytest

import workgraph
from benchmarks.tool_plans import GENERATORS

COMMANDS = Path(__file__).parents[1] / "node_modules/.bin"
pytestmark = pytest.mark.skipif(not (COMMANDS / "task-master").exists(), reason="needs `npm install` in tests/")


@pytest.fixture
def project(tmp_path):
    class Project:
        def write(self, files):
            for name, text in files.items():
                (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name).write_text(text)

        def run(self, command, *arguments):
            env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "CI": "1", "TASKMASTER_SKIP_AUTO_UPDATE": "1"}
            done = subprocess.run(
                [COMMANDS / command, *arguments], cwd=tmp_path, env=env, capture_output=True, text=True, timeout=120
            )
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        def json(self, *command):
            output = self.run(*command)
            return json.JSONDecoder().raw_decode(output, output.index("{"))[0]

        def update(self, id, **fields):
            before = workgraph.load(tmp_path)
            workgraph.save(
                before, workgraph.update(before, [{"id": id, "writeSet": ["b.py"], "duration": "1h", **fields}])
            )

        def task(self, id):
            plan = workgraph.load(tmp_path)
            assert [finding for finding in plan.findings if finding.severity != "info"] == []
            [task] = [task for task in plan.tasks if task.id == id]
            assert (task.write_set, task.duration.amount) == (("b.py",), 60)
            return task

    return Project()


def test_task_master(project):
    common = {"description": "Do it", "status": "pending", "dependencies": [], "priority": "high", "subtasks": []}
    tasks = [{"id": id, "title": f"Part {id}", **common} for id in (1, 2)]
    project.write(
        {
            ".taskmaster/tasks/tasks.json": json.dumps({"master": {"tasks": tasks}}, indent=2),
            ".taskmaster/config.json": '{"global": {"anonymousTelemetry": false}, "storage": {"type": "file"}}',
        }
    )

    def next_id():
        return str(project.json("task-master", "next", "--format", "json")["task"]["id"])

    assert next_id() == "1"
    project.update("1", dependsOn=["2"])
    assert next_id() == "2"
    project.run("task-master", "set-status", "--id", "1", "--status", "in-progress")
    task = project.task("1")
    assert (task.status, task.depends_on) == ("running", ("2",))


def test_gsd(project):
    text = "---\nphase: 01-core\nwave: 1\ndepends_on: []\nfiles_modified: []\n---\n<objective>Work</objective>\n"
    project.write({f".planning/phases/01-core/01-0{number}-PLAN.md": text for number in (1, 2)})
    assert project.json("gsd-tools", "phase-plan-index", "1")["waves"] == {"1": ["01-01", "01-02"]}
    project.update("01-02", dependsOn=["01-01"])
    index = project.json("gsd-tools", "phase-plan-index", "1")
    assert (index["waves"], index.get("warnings")) == ({"1": ["01-01"], "2": ["01-02"]}, None)
    assert index["plans"][1]["files_modified"] == ["b.py"]
    plan_file = ".planning/phases/01-core/01-02-PLAN.md"
    project.run("gsd-tools", "frontmatter", "set", plan_file, "--field", "type", "--value", "tdd")
    task = project.task("01-02")
    assert (task.own_fields["type"], task.depends_on, task.wave) == ("tdd", ("01-01",), 2)


def test_backlog(project):
    files = GENERATORS["backlogmd"](1)
    files["backlog/tasks/task-2 - Task.md"] = files["backlog/tasks/task-1 - Task.md"].replace("task-1", "task-2")
    settings = 'project_name: Shop\nstatuses: ["To Do", "In Progress", "Done"]\n'
    project.write(files | {"backlog/config.yml": settings + "remote_operations: false\ncheck_active_branches: false\n"})

    def ready():
        listed = project.run("backlog", "task", "list", "--ready", "--plain").lower()
        return [id for id in ("task-1", "task-2") if id in listed]

    assert ready() == ["task-1", "task-2"]
    project.update("task-2", dependsOn=["task-1"])
    assert ready() == ["task-1"]
    project.run("backlog", "task", "edit", "2", "--status", "In Progress")
    task = project.task("task-2")
    assert (task.status, task.depends_on) == ("running", ("task-1",))
