"""A plan that is part of a document is shared without the rest of it."""

import getpass
import json

import pytest
from click.testing import CliRunner

from workgraph.cli import main
from workgraph.formats import read_source
from workgraph.model import Source
from workgraph.sharing.excerpts import shareable
from workgraph.sharing.snapshot import decode

TABLE = "| id | depends on |\n|---|---|\n| api | |\n| docs | api |\n"
YAML = "- id: api  # why\n- {id: docs, needs: api, check: '`make` | tee'}\n"
PARTS = {
    "a table": TABLE,
    "a table for each phase": TABLE + "\n## Private\n\n| id | depends on |\n|---|---|\n| ui | api |\n",
    "a table beside another version of it": TABLE + "\n" + TABLE.replace("docs", "Private"),
    "a table beside a table of other things": "| Person | Pay |\n|---|---|\n| Private | 1 |\n\n" + TABLE,
    "a table right below a line with a bar": "Private | aside\n" + TABLE,
    "a table with a gap": TABLE + "\n| ui | api |\n",
    "a quoted table": "> Private\n>\n" + "".join(f"> {line}\n" for line in TABLE.splitlines()),
    "a table in a fenced answer": f"```markdown\nPrivate\n\n{TABLE}```\n",
    "a block": f"```sh\nPrivate\n```\n\n```yaml\n{YAML}```\n",
    "an indented block": "1. Private\n\n   ```yaml\n   - {id: api, needs: []}\n   ```\n",
    "JSON that has lost its fences": 'Private:\n[{"id": "api", "needs": []},\n {"id": "docs"}]\n',
    "another tool's list": "```markdown\n- [ ] T001 Write a.py\n- [ ] T002 [P] Write b.py\n```\n",
    "a diagram": "```mermaid\nflowchart LR\n  api -->|then| docs\n```\n",
}


def document(part):
    return f"# Private\n\nPrivate notes.\n\n{part}\nPrivate again.\n"


def read(text):
    return read_source(Source({"notes.md": text}))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("part", PARTS.values(), ids=PARTS)
def test_the_same_tasks_are_shared_on_the_same_lines_and_nothing_else(part, line_end):
    plan = read(document(part).replace("\n", line_end))
    source = shareable(plan)
    assert "Private" not in repr(source)
    shared = read_source(source)
    assert [(task, task.location) for task in shared.tasks] == [(task, task.location) for task in plan.tasks]
    assert shareable(shared) == source


@pytest.mark.parametrize("text", [YAML, "flowchart LR\n  a --> b\n", "# Tasks\n\n- [ ] T001 Write a.py\n"])
def test_a_file_that_is_all_plan_is_shared_whole(text):
    assert shareable(read(text)).files == {"notes.md": text}


@pytest.fixture
def run(tmp_path):
    runner = CliRunner(env={"WORKGRAPH_DATABASE_URL": f"sqlite:///{tmp_path}/reviews.db", "WORKGRAPH_PUBLIC_URL": ""})
    return lambda *arguments, plan=None: runner.invoke(main, arguments, input=plan)


def test_both_commands_leave_the_other_text_out_and_say_so(run):
    linked, stored = (run(command, "-", plan=document(TABLE)) for command in ("link", "share"))
    [revision] = json.loads(run("reviews", "show", stored.stdout.strip().partition("=")[2]).stdout)["revisions"]
    assert revision["files"] == decode(linked.stdout.partition("#")[2]).source.files == {"stdin": "\n" * 4 + TABLE}
    assert all("without the text around it" in result.stderr for result in (linked, stored))
    assert "stdin in full" in run("link", "-", plan=YAML).stderr


def test_a_blank_review_id_starts_no_new_review(run):
    assert run("share", "-", "--review", "", plan=YAML).exit_code == 2
    assert run("reviews", "list").stdout == ""


def test_an_account_without_a_name_is_asked_for_one(run, monkeypatch):
    monkeypatch.setattr(getpass, "getuser", lambda: {}["uid"])
    result = run("share", "-", plan=YAML)
    assert (result.exit_code, "--name" in result.stderr) == (2, True)


def test_a_link_to_a_second_tag_with_only_common_fields_opens(run):
    task = {"id": 1, "status": "pending", "dependencies": []}
    tags = {"master": {"tasks": [task | {"title": "Private"}]}, "later": {"tasks": [task | {"title": "Public"}]}}
    source = decode(run("link", "-", "--tag", "later", plan=json.dumps(tags)).stdout.partition("#")[2]).source
    plan = read_source(source)
    assert (plan.format, plan.tasks[0].title, "Private" in repr(source)) == ("taskmaster", "Public", False)
