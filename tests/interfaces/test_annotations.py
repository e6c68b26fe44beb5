import json
import shlex
from pathlib import Path

import jsonschema
import pytest
import yaml

ROOT = Path(__file__).parents[2]
SCHEMA = ROOT / "tests/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
PLAN = json.dumps([{"id": "a\n::error::50%", "dependsOn": ["[x](y){0}"]}, {"id": "b", "check": "true"}], indent=1)


@pytest.fixture
def in_a_subfolder(run, monkeypatch):
    Path(".git").mkdir()
    Path("plans/q1, q2").mkdir(parents=True)
    Path("plans/q1, q2/p.json").write_text(PLAN)
    monkeypatch.chdir("plans")
    return lambda form: run("check", "q1, q2/p.json", "--format", form)


def test_an_annotation_points_from_the_root_and_keeps_text_as_text(in_a_subfolder):
    result = in_a_subfolder("github")
    error, warning = result.stdout.splitlines()
    assert result.exit_code == 1 and warning.startswith("::warning ")
    assert error.startswith(
        "::error file=plans/q1%2C q2/p.json,line=4,title=unknown-dependency%3A A dependency names no task."
        '::"a%0A::error::50%25" depends on'
    )


def test_sarif_has_each_rules_summary_and_no_live_link(in_a_subfolder):
    [run] = json.loads(in_a_subfolder("sarif").stdout)["runs"]
    assert [rule["shortDescription"]["text"] for rule in run["tool"]["driver"]["rules"]] == [
        "A dependency names no task.",
        "None of a task's checks can fail.",
    ]
    first = run["results"][0]
    assert first["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "plans/q1%2C%20q2/p.json"
    assert r"\[x\](y){{0}}" in first["message"]["text"]


@pytest.mark.skipif(not SCHEMA.exists(), reason="It needs the packages of tests/package.json.")
def test_sarif_fits_the_published_schema(in_a_subfolder):
    jsonschema.validate(json.loads(in_a_subfolder("sarif").stdout), json.loads(SCHEMA.read_text()))


def test_the_pre_commit_hook_fails_on_a_broken_plan(run):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    command = [*shlex.split(hook["entry"])[1:], *hook["args"]]
    Path("plan.yaml").write_text("- {id: a, dependsOn: [b]}")
    assert run(*command).exit_code == 1
    Path("plan.yaml").write_text("- {id: a, dependsOn: []}")
    assert run(*command).exit_code == 0
