"""Run with UPDATE_GOLDEN=1 to rewrite the golden files, then read the diff."""

import json
import os
import random
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pytest
from markdown_it import MarkdownIt

import workgraph
from benchmarks.hard_input import TANGLES
from workgraph.formats import read_source
from workgraph.model import Source
from workgraph.render import exports
from workgraph.render.dot import to_dot, to_svg
from workgraph.render.html import to_html
from workgraph.render.markdown import literal, to_markdown
from workgraph.render.mermaid import to_mermaid
from workgraph.render.picture import draw
from workgraph.render.text import to_text
from workgraph.render.views import View

GOLDEN = Path(__file__).with_name("golden")
EXAMPLES = Path(workgraph.__file__).with_name("examples")
HOSTILE = [
    "<script>alert(1)</script>",
    "![x](http://example.com/x)",
    '"]; a -> b ["',
    "a\\ \\N \\l b\\",
    "``` | `x` *y*",
    "&lt; #35; %%{init}%%",
    "<<b>x</b>>",
    "@team www.example.com",
]
needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz's dot is not installed.")


@pytest.fixture(scope="module")
def hostile():
    tasks = [{"id": text, "agent": text, "writeSet": ["x.py"], "check": text} for text in HOSTILE]
    return workgraph.analyze({"title": HOSTILE[0], "tasks": tasks})


@pytest.mark.parametrize(
    ("example", "command", "golden"),
    [
        ("three-roles", "check", "three-roles.txt"),
        ("map-reduce", "check", "map-reduce.txt"),
        ("ready", "check --strict", "ready.txt"),
        ("three-roles", "check --format json", "three-roles.json"),
        ("hidden-conflict", "check --format markdown", "hidden-conflict.md"),
        ("contracts", "export --to dot", "contracts.dot"),
    ],
)
def test_golden(run, example, command, golden):
    output = run(*command.split(), shutil.copy(EXAMPLES / f"{example}.yaml", ".")).stdout
    if os.environ.get("UPDATE_GOLDEN"):
        (GOLDEN / golden).write_text(output, encoding="utf-8")
    assert output == (GOLDEN / golden).read_text(encoding="utf-8")


def test_an_unknown_answer_names_the_field_that_would_settle_it(run):
    [task] = json.loads(run("check", "-", "--format", "json", plan="- {id: a, outputs: [a.md]}").stdout)["tasks"]
    fields = {question: answer.get("field") for question, answer in task["answers"].items()}
    assert fields == {
        "input": "inputs",
        "artifact": None,
        "verifiable": "check",
        "overlap": "writeSet",
        "retry": "writeSet",
    }


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *(name for name, _ in attributes if name in ("src", "href", "xlink:href"))}

    def handle_data(self, data):
        self.text += data


def test_markdown_shows_hostile_text_as_typed(hostile):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for text in [*HOSTILE, "_a_ ~~b~~ [c] \\* :smile: $x$", 'Use "a_b_c", or `.']:
        assert Page(parser.renderInline(literal(text))).text == text
    page = Page(parser.render(to_markdown(hostile)))
    assert not page.tags & {"script", "img", "a", "b", "em"}
    assert all(text in page.text for text in HOSTILE)
    assert "`@team www.example.com`" in to_markdown(hostile)


@needs_dot
def test_svg_and_html_show_hostile_text_as_typed(hostile):
    picture = exports.bounded_picture(hostile)
    svg = to_svg(picture)
    drawn = "".join(text.text or "" for text in ElementTree.fromstring(svg).iterfind(".//{*}text"))
    assert all("".join(text.split()) in "".join(drawn.split()) for text in HOSTILE)
    page = Page(to_html(hostile, picture, svg))
    assert "svg" in page.tags and not page.tags & {"script", "img", "link", "src", "href", "xlink:href"}
    assert all(text in page.text for text in HOSTILE)


def test_mermaid_labels_hold_no_markup(hostile):
    labels = re.findall(r'^  n\d+\("(.*)<br>', to_mermaid(exports.whole_picture(hostile)), re.MULTILINE)
    assert not re.search(r"[\"<>`%\\\[\]&]", "".join(labels))
    assert [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels] == HOSTILE


def test_our_mermaid_reads_back_with_its_order_and_no_more():
    analysis = workgraph.analyze(workgraph.load(EXAMPLES / "hidden-conflict.yaml"))
    again = read_source(Source({"plan.mmd": to_mermaid(exports.whole_picture(analysis))}))
    assert [len(task.depends_on) for task in again.tasks] == [len(task.depends_on) for task in analysis.plan.tasks]


def links(analysis, view=View("every"), **options):  # noqa: B008
    picture = draw(analysis, view, **options)
    return {(picture.boxes[start].id, picture.boxes[end].id): kind for start, end, kind in picture.links}


def test_each_kind_of_edge_is_drawn_as_itself_and_redundant_ones_only_on_request():
    analysis = workgraph.analyze(
        [
            {"id": "a", "writeSet": []},
            {"id": "b", "dependsOn": ["a"], "writeSet": ["x.py"]},
            {"id": "c", "dependsOn": ["a", "b"], "writeSet": []},
            {"id": "d", "impliedDependsOn": ["a"], "writeSet": ["x.py"], "writeSetGuessed": True},
        ]
    )
    expected = {("a", "b"): "critical", ("b", "c"): "critical", ("a", "d"): "implied", ("b", "d"): "guessed-conflict"}
    assert links(analysis) == expected
    assert links(analysis, redundant=True) == expected | {("a", "c"): "redundant"}


@pytest.mark.parametrize("tangle", TANGLES)
def test_a_tangle_gives_a_report_that_a_person_can_read(tangle):
    analysis = workgraph.analyze(json.loads(json.dumps(TANGLES[tangle](600))))
    text = to_text(analysis)
    assert len(text.splitlines()) < 60 and max(map(len, text.splitlines())) < 400
    assert len(to_markdown(analysis)) < 65_000
    assert len(exports.bounded_picture(analysis).links) < 1000


def test_a_large_cycle_is_not_unrolled_into_hundreds_of_columns():
    rng = random.Random(0)
    tasks = [{"id": f"t{at}", "dependsOn": [f"t{other}" for other in rng.sample(range(300), 2)]} for at in range(300)]
    text = to_dot(draw(workgraph.analyze(tasks), View("every"), redundant=True))
    ranked = nx.DiGraph(re.findall(r"(n\d+) -> (n\d+) (?!.*constraint=false)", text))
    assert text.count(" -> ") == 600
    assert 5 < nx.dag_longest_path_length(ranked) < 40
