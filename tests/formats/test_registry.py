"""A format is one module and one line, and the lines may stand in any order."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

import workgraph
from tests.formats.shapes import DIAGRAM, NATIVE
from tests.formats.test_discovery import NO_PLANS, PLANS, save
from tests.formats.tools.samples import SAMPLES
from workgraph.errors import ReadError
from workgraph.formats import FORMAT_NAMES, discovery, load, read_source
from workgraph.formats.native.writing import to_csv, to_json, to_yaml
from workgraph.formats.registry import FORMATS
from workgraph.model import Source
from workgraph.sharing.excerpts import shareable

ROOT = Path(__file__).parents[2]
TOY = """
from workgraph.formats.reader import Candidate
from workgraph.formats.shared.common import Notes, finish
from workgraph.model import Task

def find(files):
    for file in files:
        tasks = [Task(id) for id in file.text.split()[1:]]
        yield Candidate(file.name, (file.name,), lambda: finish("toy", tasks, Notes(), [file]))
"""


def undocumented(names):
    """The formats that the manual does not list by name and label."""
    manual = (ROOT / "docs/other-tools.md").read_text(encoding="utf-8")
    rows = dict(re.findall(r"^\| `(\w+)` \| \[?([^]|]+?)(?:\]| \|)", manual, re.MULTILINE))
    return [name for name, label in names.items() if rows.get(name) != label and name != "python"]


def test_every_format_is_documented():
    assert undocumented(FORMAT_NAMES) == []


def test_a_new_format_is_one_module_and_one_line(tmp_path):
    package = shutil.copytree(ROOT / "workgraph", tmp_path / "workgraph")
    (package / "formats/tools/toy.py").write_text(TOY)
    registry = package / "formats/registry.py"
    line = '    Format("toy", "Toy box", "tools.toy", _holds("TOYS")),\n'
    registry.write_text(
        registry.read_text(encoding="utf-8").replace("FORMATS = [\n", f"FORMATS = [\n{line}"), encoding="utf-8"
    )
    (tmp_path / "plan.txt").write_text("TOYS ball kite")

    def python(*arguments):
        return subprocess.run([sys.executable, *arguments], cwd=tmp_path, capture_output=True, encoding="utf-8").stdout

    check = ("-c", "from workgraph.cli import run; run()", "check", "plan.txt")
    assert "Toy box: 2 tasks" in python(*check, "--from", "toy")
    assert json.loads(python(*check, "--format", "json"))["format"] == "toy"
    labels = json.loads(python("-c", "import json, workgraph.formats as f; print(json.dumps(f.FORMAT_NAMES))"))
    assert labels["toy"] == "Toy box", "the page takes its labels from here"
    assert undocumented(labels) == ["toy"]


def test_the_order_of_the_list_does_not_matter(monkeypatch):
    project = (
        PLANS
        | NO_PLANS
        | {f"{format}/{name}": text for format, files in SAMPLES.items() for name, text in files.items()}
    )
    inputs = [project, *SAMPLES.values(), *({"pasted": text} for text in PLANS.values())]

    def outcomes():
        return [(plan.format, plan.choices, plan.tasks) for plan in (read_source(Source(files)) for files in inputs)]

    expected = outcomes()
    for seed in range(5):
        monkeypatch.setattr(discovery, "FORMATS", Random(seed).sample(FORMATS, len(FORMATS)))
        assert outcomes() == expected


@pytest.mark.parametrize("format", SAMPLES)
@pytest.mark.parametrize("writer", [to_yaml, to_json, to_csv])
def test_an_export_keeps_the_text_and_is_taken_for_no_tool(format, writer):
    plan, suffix = read_source(Source(SAMPLES[format])), writer.__name__.removeprefix("to_")
    again = read_source(Source({f"plan.{suffix}": writer(plan)}))
    assert again.format == suffix
    assert [(task.id, task.description) for task in again.tasks] == [(task.id, task.description) for task in plan.tasks]


def test_a_named_format_overrides_the_guess_and_stays_with_the_plan():
    files = {"tasks.json": '{"tasks": [{"id": 1, "title": "A"}, {"id": 2, "dependencies": [1]}]}'}
    assert read_source(Source(files)).format == "json"
    plan = read_source(Source(files, format="taskmaster"))
    edited = workgraph.update(plan, [{"id": "1", "title": "B"}])
    assert {each.format for each in (plan, edited, read_source(shareable(edited)))} == {"taskmaster"}
    assert read_source(Source({"p": '{"tasks": [{"id": "a"},]}  # YAML'}, format="yaml")).format == "yaml"


@pytest.mark.parametrize(("format", "says"), [("gsd", "in the format GSD"), ("gds", 'no format called "gds".*gsd')])
def test_a_named_format_that_does_not_fit(format, says):
    with pytest.raises(ReadError, match=says):
        read_source(Source({"plan.yaml": NATIVE}, format=format))


def test_the_folder_is_in_messages_but_is_never_shared(tmp_path, monkeypatch):
    monkeypatch.chdir(
        save(tmp_path, {"private/p.yaml": "- {id: a, dependsOn: [z]}\n", "private/bad.yaml": "tasks:\n- id: [a"})
    )
    plan = load(tmp_path / "private/p.yaml")
    assert workgraph.report(workgraph.analyze(plan))["findings"][0]["file"] == "private/p.yaml"
    assert "private" not in repr(shareable(plan))
    with pytest.raises(ReadError, match=r"^private/bad\.yaml:2"):
        load("private/bad.yaml")


def test_a_plan_known_by_its_folder_is_shared_as_its_format(tmp_path):
    save(tmp_path, {".kiro/specs/cart/tasks.md": "- [ ] 1.1 Add the cart\n- [ ] 1.2 Show it\n"})
    plan = load(tmp_path / ".kiro/specs/cart/tasks.md")
    assert (plan.format, read_source(shareable(plan))) == ("kiro", plan)


EXAMPLE = "An example:\n\n```yaml\ntasks:\n- {id: a, dependsOn: [z]}\n```\n"
EXAMPLES = {"docs/guide.md": EXAMPLE, "README.md": DIAGRAM, "tests/fixtures/bad.yaml": "tasks:\n- id: [a\n"}


@pytest.mark.parametrize("format", [format for format in SAMPLES if format != "mermaid"])
def test_a_tools_own_plan_wins_over_examples(format):
    files = {f"a/b/c/{name}": text for name, text in SAMPLES[format].items()}
    assert (
        read_source(
            Source(EXAMPLES | {"examples/plan.yaml": NATIVE, "docs/sample.yaml": NATIVE, "data.yaml": NATIVE} | files)
        ).format
        == format
    )


def test_examples_alone_are_no_plan_but_can_be_chosen():
    with pytest.raises(ReadError, match=r"No plan was found.*guide\.md"):
        read_source(Source(EXAMPLES))
    assert read_source(Source(EXAMPLES, "guide.md")).tasks[0].id == "a"


@pytest.mark.parametrize("sample", ['{"id": 1, ...}', '[{"id": 1, "name": "A"}]', "{ broken"])
def test_a_code_sample_is_neither_a_plan_nor_a_syntax_error(sample):
    with pytest.raises(ReadError, match="No plan was found"):
        read_source(Source({"README.md": f"# The API\n\nIt answers:\n\n```json\n{sample}\n```\n"}))


def test_among_many_files_only_likely_documents_are_searched():
    pages = {f"blog/{number}.md": EXAMPLE for number in range(300)}
    plan = read_source(Source(pages | {"notes/roadmap.md": DIAGRAM}))
    assert (plan.format, plan.choices) == ("mermaid", ())
