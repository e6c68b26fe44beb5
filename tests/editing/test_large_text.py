"""An edit to a long text, of which only a part is looked at."""

import json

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
