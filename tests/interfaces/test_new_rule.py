"""The recipe for a rule in docs/architecture.md, followed on a copy of the project."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
TOY = """
from workgraph.edits import SetField
from workgraph.rules.rule import Rule


def _hush(context, finding):
    for index in context.lookup.unique(finding.tasks):
        yield "Hush", [SetField("tasks", index, "title", context.plan.tasks[index].label.lower())]


@Rule("shouting", "warning", "A title is in capitals.", fixes=_hush)
def shouting(context):
    for task in context.relations.tasks:
        if task.label.isupper():
            yield shouting.finding(f"{task.id} shouts.", (task.id,), task.location)
"""


def test_a_rule_is_one_module_and_one_line(tmp_path):
    for folder in ("workgraph", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file in ("README.md", "tests/interfaces/test_docs.py"):
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, tmp_path / file)
    (tmp_path / "workgraph/rules/toy.py").write_text(TOY)
    listing = tmp_path / "workgraph/rules/__init__.py"
    listing.write_text(listing.read_text().replace("_MODULES = (\n", '_MODULES = (\n    "toy",\n'))
    (tmp_path / "plan.yaml").write_text("- {id: a, title: LOUD}")

    def python(*arguments):
        return subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, encoding="utf-8").stdout

    def check(form):
        return python("-c", "from workgraph.cli import run; run()", "check", "plan.yaml", "--format", form)

    assert "plan.yaml:1: warning: a shouts. [shouting]" in check("text")
    assert json.loads(check("json"))["findings"][0]["fixes"][0]["label"] == "Hush"
    label = (
        "import workgraph; from workgraph.render.html import environment\n"
        "[finding] = workgraph.analyze(workgraph.load('plan.yaml')).findings\n"
        "print(environment().get_template('parts.html').module.finding(finding))"
    )
    assert 'title="A title is in capitals.">shouting<' in python("-c", label)
    complaint = python("-m", "pytest", "tests/interfaces/test_docs.py", "-k", "every_rule")
    assert "1 failed" in complaint and "shouting" in complaint
