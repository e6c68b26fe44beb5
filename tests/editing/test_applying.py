"""The exact text that an edit leaves, for each way of writing a plan."""

import pytest

from tests.editing.samples import read, text_of
from workgraph.editing.applying import BLANK, apply_edits, converted, is_native
from workgraph.edits import AddEntry, RemoveEntry, SetField, SetListEntry, add_dependency, delete_tasks, rename
from workgraph.errors import EditError, ReadError
from workgraph.formats import read_source


def put(index, field, value):
    return SetField("tasks", index, field, value)


def drop(index, id):
    return SetListEntry("tasks", index, "dependsOn", id, None)


SHARE = SetListEntry("plan", 0, "sharedWrites", None, "x.py")
CASES = {
    "a value keeps its quotes and comment": (
        "- id: é😀\n  name: 'Old'  # why\n",
        [put(0, "title", "It's new")],
        "- id: é😀\n  name: 'It''s new'  # why\n",
    ),
    "a new field is spelt and laid out as its neighbours are": (
        "- id: a\n  needs:\n    - x\n- id: 010\n  files: []  # none\n",
        [add_dependency(1, "a")],
        "- id: a\n  needs:\n    - x\n- id: 010\n  needs:\n    - a\n  files: []  # none\n",
    ),
    "a reference is typed as ids are": (
        '[{"id": 1, "write_set": []},\n {"id": 2}]',
        [add_dependency(1, "1")],
        '[{"id": 1, "write_set": []},\n {"id": 2, "depends_on": [1]}]',
    ),
    "indented JSON": (
        '[\n  {\n    "id": "a",\n    "deps": [\n      "x"\n    ]\n  }\n]\n',
        [add_dependency(0, "y"), AddEntry("tasks", {"id": "b", "dependsOn": ["a"]})],
        '[\n  {\n    "id": "a",\n    "deps": [\n      "x",\n      "y"\n    ]\n  },\n'
        '  {\n    "id": "b",\n    "deps": [\n      "a"\n    ]\n  }\n]\n',
    ),
    "a single value": ("- {id: a, needs: x}", [add_dependency(0, "z")], "- {id: a, needs: [x, z]}"),
    "ids on one line": ("- id: a\n  needs: w, x\n", [add_dependency(0, "z")], "- id: a\n  needs: w, x, z\n"),
    "an emptied block list": ("- id: a\n  needs:  # why\n  - x\n", [drop(0, "x")], "- id: a\n  needs: []  # why\n"),
    "a block scalar": (
        "- id: a\n  check: |  # why\n    old\n\n- id: b\n",
        [put(0, "check", ["one\ntwo"])],
        "- id: a\n  check: |  # why\n    one\n    two\n\n- id: b\n",
    ),
    "one figure": (
        "- {id: a, usage: {tokens: 150k, cost: 1}}\n",
        [put(0, "usage", {"tokens": 150000, "costUnits": 2})],
        "- {id: a, usage: {tokens: 150k, cost: 2}}\n",
    ),
    "a bad value is written as typed": ("- id: a\n", [put(0, "duration", "soon")], "- id: a\n  duration: soon\n"),
    "a misspelt key": (
        "- id: a\n  depnds_on: [x]  # why\n",
        [put(0, "depnds_on", None), put(0, "dependsOn", ["x"])],
        "- id: a\n  dependsOn: [x]  # why\n",
    ),
    "another name does not take over": (
        "- {id: a, title: x, name: y}\n",
        [put(0, "title", None)],
        "- {id: a, title: null, name: y}\n",
    ),
    "entries without an id are not counted": (
        "- title: x\n-\n- id: [1, 2]\n- id: a\n",
        [put(0, "kind", "docs")],
        "- title: x\n-\n- id: [1, 2]\n- id: a\n  kind: docs\n",
    ),
    "an inherited field": (
        "base: &base {kind: code, needs: [x]}\ntasks:\n- <<: *base\n  id: a\n",
        [put(0, "kind", None), add_dependency(0, "y")],
        'base: &base {kind: code, needs: [x]}\ntasks:\n- <<: *base\n  id: a\n  kind: null\n  needs: [x, "y"]\n',
    ),
    "an alias keeps its value when the anchor changes": (
        "- {id: a, files: &files [x.py]}\n- {id: b, files: *files}\n",
        [put(0, "writeSet", ["x.py", "y.py"])],
        "- {id: a, files: &files [x.py, y.py]}\n- {id: b, files: [x.py]}\n",
    ),
    "or goes": (
        "- &a\n  id: a\n  kind: code\n- <<: *a\n  id: b\n",
        [RemoveEntry("tasks", 0)],
        "- <<: {id: a, kind: code}\n  id: b\n",
    ),
    "a task that is an alias": (
        "- &a {id: a}\n- *a\n",
        [put(1, "id", "b")],
        "- &a {id: a}\n- {id: b}\n",
    ),
    "keyed by id": (
        "tasks:\n  a:\n  b:\n    kind: code\n",
        [put(0, "id", "c"), put(0, "kind", "docs"), AddEntry("tasks", {"id": "d", "kind": "test"})],
        "tasks:\n  c: {kind: docs}\n  b:\n    kind: code\n  d:\n    kind: test\n",
    ),
    "a key that is given twice": (
        "tasks:\n  a: {kind: code}\n  a: {kind: docs}\n  b: {}\n",
        [RemoveEntry("tasks", 2)],
        "tasks:\n  a: {kind: code}\n  b: {}\n",
    ),
    "blank lines between tasks": (
        "- id: a\n\n- id: b\n\n- id: c\n",
        [RemoveEntry("tasks", 1), AddEntry("tasks", {"id": "d"})],
        "- id: a\n\n- id: c\n\n- id: d\n",
    ),
    "the last task": ("- id: a\n", [RemoveEntry("tasks", 0)], "tasks: []\n"),
    "the last step": ("steps:\n- id: a\n", [RemoveEntry("tasks", 0)], "tasks: []\n"),
    "a comment in an empty list": ("tasks: [ # why\n]", [AddEntry("tasks", {"id": "a"})], "tasks: [ # why\n{id: a}]"),
    "a bare list gains a setting": ("# Plan\n- id: a", [SHARE], "# Plan\nsharedWrites: [x.py]\ntasks:\n- id: a"),
    "so does one in JSON": ('[{"id": "a"}]', [SHARE], '{"sharedWrites": ["x.py"], "tasks": [{"id": "a"}]}'),
    "and one on the line that starts the document": (
        "--- [{id: a}]\n",
        [SHARE],
        "--- {sharedWrites: [x.py], tasks: [{id: a}]}\n",
    ),
    "accents that are not composed": (
        "- {id: a, needs: [cafe\u0301], e\u0301: 1}\n",
        [add_dependency(0, "b"), put(0, "e\u0301", 2)],
        "- {id: a, needs: [cafe\u0301, b], e\u0301: 2}\n",
    ),
    "agents that are only names": (
        "agents: one, two\ntasks: [{id: a}]\n",
        [SetField("agents", 1, "instances", 2)],
        "agents: [one, {id: two, instances: 2}]\ntasks: [{id: a}]\n",
    ),
    "a blank plan": (
        BLANK.files["plan.yaml"],
        [AddEntry("tasks", {"id": "a", "title": None, "check": ["pytest"]}), AddEntry("agents", {"id": "one"})],
        "agents:\n  - id: one\ntasks:\n  - id: a\n    check: pytest\n",
    ),
    "an edge that is written in reverse": (
        "- {id: a, blocks: [b, c]}\n- {id: b}\n- {id: c}\n",
        [drop(1, "a"), put(2, "id", "d")],
        "- {id: a, blocks: [d]}\n- {id: b}\n- {id: d}\n",
    ),
    "dropping from an unknown list leaves it unknown": (
        "- id: a\n",
        [SetListEntry("tasks", 0, "writeSet", "x.py", None)],
        "- id: a\n",
    ),
}


@pytest.mark.parametrize(("before", "edits", "after"), CASES.values(), ids=CASES)
def test_only_the_edited_text_changes(before, edits, after):
    assert text_of(apply_edits(read(before), edits)) == after


@pytest.mark.parametrize(
    ("text", "edit", "says"),
    [
        ("- id: a\n", put(0, "id", " "), "needs an id"),
        ("- id: a\n", AddEntry("tasks", {"title": "x"}), "needs an id"),
        ("- id: a\n", RemoveEntry("tasks", -1), "no task number"),
        ("- {id: a, needs: [{x: 1}]}\n", add_dependency(0, "b"), "would lose it"),
        ("--- !!seq\n- id: a\n", SHARE, "would not read back"),
        ("- id: a\n", put(0, "deps", ["b"]), "would not read back"),
        ("base: &base {own: 1}\ntasks: [{<<: *base, id: a}]\n", put(0, "own", None), "would not read back"),
    ],
)
def test_what_cannot_be_done_exactly_is_refused(text, edit, says):
    with pytest.raises(EditError, match=says):
        apply_edits(read(text), [edit])


def test_another_format_becomes_yaml():
    table = read("id,depends on,ticket\nb,a,PAY-7\na,,\n", "sprint.csv")
    copy = converted(table)
    assert (is_native(table), is_native(copy), is_native(read_source(BLANK))) == (False, True, True)
    assert (list(copy.source.files), copy.tasks) == (["sprint-converted.yaml"], table.tasks)
    assert converted(copy) is copy


def test_a_value_that_could_not_be_read_is_not_converted_away():
    with pytest.raises(ReadError, match="soon"):
        converted(read("id,duration\na,soon\n", "sprint.csv"))


TEAM = "agents: [{id: one}, {id: two, handoffs: [one]}]\ntasks:\n- {id: a, agent: one}\n- {id: b, needs: [a, x]}\n"


def test_renaming_updates_what_refers_to_it():
    plan = read(TEAM)
    assert text_of(apply_edits(plan, rename(plan, "agents", 0, "lead"))) == TEAM.replace("one", "lead")
    renamed = TEAM.replace("id: a", "id: api").replace("[a,", "[api,")
    assert text_of(apply_edits(plan, rename(plan, "tasks", 0, "api"))) == renamed
    with pytest.raises(EditError, match="Another task"):
        rename(plan, "tasks", 0, "b")


def test_references_stay_with_the_task_that_keeps_a_duplicated_id():
    plan = read("[{id: a}, {id: a}, {id: b, needs: [a]}]")
    assert text_of(apply_edits(plan, rename(plan, "tasks", 1, "c"))) == "[{id: a}, {id: c}, {id: b, needs: [a]}]"
    assert text_of(apply_edits(plan, delete_tasks(plan, [1], True))) == "[{id: a}, {id: b, needs: [a]}]"


@pytest.mark.parametrize(("reconnect", "left"), [(True, ("x", "a")), (False, ("x",))])
def test_deleting_tasks(reconnect, left):
    plan = read("[{id: a}, {id: b, needs: [a, c]}, {id: c, needs: [b, d]}, {id: d, needs: [x, c]}, {id: x}]")
    edited = apply_edits(plan, delete_tasks(plan, [1, 2], reconnect))
    assert {task.id: task.depends_on for task in edited.tasks} == {"a": (), "d": left, "x": ()}
