"""An edit to a long text, of which only a part is looked at."""

import json
from random import Random

from tests.editing.samples import random_document, written
from tests.editing.test_applying import CASES
from workgraph.editing import spans
from workgraph.editing.applying import apply_edits
from workgraph.edits import SetField
from workgraph.formats import read_source
from workgraph.model import Source


def edited(tasks, *edits):
    plan = read_source(Source({"plan.json": json.dumps({"tasks": tasks}, indent=1)}))
    return json.loads(apply_edits(plan, edits).source.files["plan.json"])["tasks"]


def test_a_new_field_is_spelt_as_the_one_task_that_has_it_spells_it():
    tasks = [{"id": f"t{at}"} for at in range(1000)]
    tasks[1]["deps"] = ["t0"]
    assert edited(tasks, SetField("tasks", 500, "dependsOn", ["t2"]))[500] == {"id": "t500", "deps": ["t2"]}


def test_braces_in_text_and_maps_within_maps_hide_no_task():
    tasks = [
        {"id": "a", "title": 'a } and a " and a {', "usage": {"calls": 1}},
        {"id": "b", "notes": {"deep": [{"deeper": {"deepest": "}"}}, {}]}},
        {"id": "c", "title": "\\"},
    ]
    edits = [SetField("tasks", at, "usage", {"calls": 2}) for at in range(3)]
    assert edited(tasks, *edits) == [task | {"usage": {"calls": 2}} for task in tasks]


def outline(node):
    return node.kind, node.start, node.end, node.style, node.value, list(map(outline, node.items))


def test_entries_that_are_parsed_late_lie_where_the_parser_would_have_found_them(monkeypatch):
    texts = [written(random_document(rng), rng) for rng in map(Random, range(600))]
    texts += [before for before, _, _ in CASES.values()]
    texts += [
        "note: |\n  - a: 1\n  - a: 2\ntasks:\n- id: a\n- id: b\n",
        "- id: a\n  note: |+\n    text\n\n\n- id: b  # why\n- id: c\n  # later\n  kind:\n- id: d\n",
        "tasks:\r\n  -   id: a\r\n\r\n      files:\r\n      - path: x\r\n      - path: y\r\n  -   id: b\r\n",
        '- id: "a\n- b: c"\n- id: d\n',
    ]
    texts = [text.removeprefix("\ufeff") for text in texts if not text.lstrip("\ufeff").startswith(("{", "["))]
    at_once = [outline(spans.yaml_tree(text).root) for text in texts]
    monkeypatch.setattr(spans, "LONG_YAML", 0)
    assert [outline(spans.yaml_tree(text).root) for text in texts] == at_once
    assert [type(item) is spans.Node for item in spans.yaml_tree("- id: a\n- id: b\n").root.items] == [False, True]
