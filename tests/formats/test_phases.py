import json

import pytest
import yaml

from workgraph.editing.applying import apply_edits, converted
from workgraph.edits import AddEntry, RemoveEntry, SetField
from workgraph.errors import EditError, ReadError
from workgraph.formats import read_bytes

A, B, C = ({"id": id, "writeSet": [f"{id}.py"]} for id in "abc")
PHASED = """\
title: Shop
phases:
  - name: Setup  # first
    tasks:
      - id: a
        writeSet: [a.py]
      - id: b
  - name: Build
    tasks:
      - id: c
"""


def read(document, name="plan.yaml"):
    dump = json.dumps if name.endswith("json") else yaml.safe_dump
    return read_bytes({name: (document if isinstance(document, str) else dump(document)).encode()})


def waits(plan):
    return {task.id: {*task.depends_on, *task.implied_depends_on} for task in plan.tasks}


def warnings(plan):
    return [finding.message for finding in plan.findings if finding.severity != "info"]


SHAPES = [
    {"phases": [{"name": "Setup", "tasks": [A, B]}, {"name": "Build", "tasks": [C]}]},
    {"waves": [[A, B], [C]]},
    {"execution_waves": [{"wave": 2, "tasks": [C]}, {"wave": 1, "parallel": True, "tasks": [A, B]}]},
    {"stages": {"first": [A, B], "second": {"goal": "Ship it", "tasks": [C]}}},
    {"phase1": {"tasks": [A, B]}, "phase_2": [C]},
    {"milestones": [{"id": "M1", "phases": [{"tasks": [A, B]}, {"tasks": []}]}, {"id": "M2", "tasks": [C]}]},
    {"project": {"title": "Shop", "sprints": [{"tasks": {"a": {"title": "A"}, "b": {"title": "B"}}}, {"tasks": [C]}]}},
    {"phases": [{"id": "phase-1", "dependsOn": [], "tasks": [A, B]}, {"id": "phase-2", "dependsOn": 1, "tasks": [C]}]},
    {"phases": [{"tasks": [A, B]}, C], "milestones": [{"name": "Launch", "date": "May"}]},
    {"phases": [{"tasks": [A, B], "stages": [{"tasks": [C]}]}]},
    [{"phase": "Setup", "tasks": [A, B]}, {"phase": "Build", "tasks": [C]}],
]


@pytest.mark.parametrize("name", ["plan.yaml", "plan.json"])
@pytest.mark.parametrize("document", SHAPES)
def test_each_phase_waits_for_the_one_before_it_and_can_be_edited(document, name):
    plan = read(document, name)
    assert waits(plan) == {"a": set(), "b": set(), "c": {"a", "b"}}
    assert not warnings(plan)
    index = [task.id for task in plan.tasks].index("b")
    edited = apply_edits(plan, [SetField("tasks", index, "dependsOn", ["a"])])
    assert waits(edited) == {"a": set(), "b": {"a"}, "c": {"a", "b"}}


def test_a_phase_is_the_group_and_a_task_keeps_its_line():
    plan = read(PHASED)
    assert plan.title == "Shop"
    assert [(task.group, task.location.line) for task in plan.tasks] == [("Setup", 5), ("Setup", 7), ("Build", 10)]


@pytest.mark.parametrize(
    "field",
    [
        {"dependsOn": []},
        {"dependsOn": ["Design"]},
        {"parallelWith": "Setup"},
        {"sequential": True},
        {"files": ["x.py"]},
        {"status": "blocked"},
        {"duration": "2d"},
        {"stories": [{"id": "d"}]},
    ],
)
def test_what_else_a_phase_says_is_reported(field):
    [warning] = warnings(read({"phases": [{"name": "Setup", "tasks": [A]}, {"name": "Build", "tasks": [B], **field}]}))
    assert f'"{next(iter(field))}"' in warning


def test_a_dependency_against_the_phases_wins_with_a_warning():
    plan = read({"waves": [[A | {"dependsOn": ["b"]}], [B]]})
    assert waits(plan) == {"a": {"b"}, "b": set()}
    assert "close a cycle" in warnings(plan)[0]


@pytest.mark.parametrize(
    "text",
    [
        PHASED + "    tasks: [{id: d}]\n",
        PHASED + "phases: []\n",
        PHASED + "      - write the docs\n",
        PHASED + "  - d\n",
        "phases:\n  one: [{id: a}]\n  one: [{id: b}]\n",
    ],
)
def test_no_task_is_lost_in_silence(text):
    assert warnings(read(text))


def test_the_stages_of_a_build_are_no_plan():
    pipeline = yaml.safe_dump({"stages": [{"steps": [{"id": "lint", "needs": [], "script": "make"}]}]})
    with pytest.raises(ReadError, match="No plan"):
        read_bytes({"ci.yaml": pipeline.encode(), "notes.txt": b"hello", "map.json": b'{"layers": [[{"id": "sky"}]]}'})


def test_a_field_is_changed_in_place():
    edited = apply_edits(read(PHASED), [SetField("tasks", 2, "writeSet", ["c.py"])])
    assert edited.source.files == {"plan.yaml": PHASED + "        writeSet: [c.py]\n"}


def test_tasks_are_added_to_the_last_phase_and_removed_from_their_own():
    edited = apply_edits(read(PHASED), [RemoveEntry("tasks", 1), AddEntry("tasks", {"id": "d"})])
    assert waits(edited) == {"a": set(), "c": {"a"}, "d": {"a"}}
    assert waits(apply_edits(read(PHASED), [RemoveEntry("tasks", 2)])) == {"a": set(), "b": set()}


def test_settings_go_into_the_side_file():
    edited = apply_edits(read(PHASED), [AddEntry("agents", {"id": "builder"})])
    assert [agent.id for agent in edited.agents] == ["builder"]
    assert edited.source.files["plan.yaml"] == PHASED


@pytest.mark.parametrize(
    "text", ["all: &all [{id: a}]\nwaves: [*all, [{id: b}]]\n", "waves: [[{title: No id}, {id: a}], [{id: b}]]\n"]
)
def test_an_edit_that_could_land_elsewhere_is_refused(text):
    with pytest.raises(EditError, match="Nothing was changed"):
        apply_edits(read(text), [SetField("tasks", 0, "duration", "2h")])


def test_it_converts_to_one_list_with_the_same_order():
    assert waits(converted(read(PHASED))) == waits(read(PHASED))
