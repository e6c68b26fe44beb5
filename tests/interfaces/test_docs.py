"""The docs' examples are run, and what the product offers is looked up in the docs."""

import doctest
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import workgraph
from workgraph.cli import main
from workgraph.fields import AGENT_FIELDS, PLAN_FIELDS, TASK_FIELDS
from workgraph.rules import RULES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(*languages):
    return [
        pytest.param(token.content, id=f"{page.name}:{token.map[0] + 1}")
        for page in PAGES
        for token in MarkdownIt().parse(page.read_text(encoding="utf-8"))
        if token.type == "fence" and token.info in languages
    ]


@pytest.fixture
def checkout(run):
    shutil.copytree(ROOT / "workgraph/examples", "workgraph/examples")


@pytest.mark.parametrize(
    "plan", [block for block in blocks("yaml", "json", "csv") if re.search(r"\bid\b", *block[0], re.I)]
)
def test_a_plan_in_the_docs_has_no_errors(run, plan):
    result = run("check", "-", plan=plan)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("session", blocks("console"))
def test_a_command_in_the_docs_prints_what_they_show(run, checkout, session):
    for command, shown in re.findall(r"^\$ workgraph (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        printed = run(*shlex.split(command)).output
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


@pytest.mark.parametrize("session", blocks("pycon"))
def test_python_in_the_docs_gives_what_they_show(checkout, session):
    failed, tried = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(session, {}, "docs", None, 0))
    assert tried and not failed


def test_the_prompts_own_example_is_a_plan_that_passes(run):
    prompt = (ROOT / "workgraph/examples/prompt.txt").read_text()
    assert run("check", "-", "--strict", plan=prompt.split("\n\n")[1]).exit_code == 0


def test_every_rule_is_documented_with_its_severity():
    rows = re.findall(r"^\| `([a-z-]+)` \| (error|warning|info) \|", (ROOT / "docs/rules.md").read_text(), re.MULTILINE)
    assert dict(rows) == {id: rule.severity for id, rule in RULES.items()}


def test_every_command_option_and_field_is_documented():
    commands, fields = ((ROOT / f"docs/{page}.md").read_text() for page in ("commands", "plan-format"))
    for name, command in main.commands.items():
        assert f"workgraph {name}" in commands
        assert all(option in commands for parameter in command.params for option in parameter.opts if "--" in option)
    assert all(f"`{field.name}`" in fields for field in TASK_FIELDS + AGENT_FIELDS + PLAN_FIELDS)
    assert all(f"`{name}" in commands or f"workgraph.{name}" in commands for name in workgraph.__all__)


def test_every_key_of_the_json_report_is_documented(run):
    documented = (ROOT / "docs/commands.md").read_text()
    for example in ("three-roles", "map-reduce"):
        output = run("check", ROOT / f"workgraph/examples/{example}.yaml", "--format", "json").stdout
        report = json.loads(output)
        estimate = report["estimate"]
        parts = (report, report["findings"][0], report["tasks"][0], estimate, estimate["team"] or estimate["usage"])
        assert [key for part in parts for key in part if f"`{key}`" not in documented] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
