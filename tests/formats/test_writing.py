import csv
import io
import json
from dataclasses import replace

import jsonschema
import openpyxl
import pytest
import yaml
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from tests.formats.shapes import read
from workgraph.errors import ReadError
from workgraph.formats import read_bytes
from workgraph.formats.native.records import build_plan
from workgraph.formats.native.schema import plan_schema
from workgraph.formats.native.writing import agent_data, task_data, to_csv, to_json, to_yaml, yaml_scalar
from workgraph.formats.tables.writing import to_xlsx
from workgraph.model import Plan, Task

WRITERS = [to_yaml, to_json, to_csv, to_xlsx]
PLAN = """\
title: Team invites
budget: {tokens: 2000000}
sharedWrites: [CHANGELOG.md]
agents:
  - id: builder
    instances: 2
    allowedHandoffs: []
tasks:
  - id: "1.10"
    title: "Invites: the API"
    writeSet: [src/api/, "src/*.{ts,tsx}"]
    check: [pytest tests/api]
    idempotent: false
    duration: 30m-1h
    usage: {calls: 40, costUnits: 0.5}
    priority: 2
  - id: "2"
    dependsOn: ["1.10"]
    writeSet: []
    labels: {ui: true}
"""


def again(write, plan):
    written = write(plan)
    return read_bytes({"plan.xlsx": written}) if write is to_xlsx else read(written)


def test_yaml_is_as_a_person_writes_it():
    assert to_yaml(read(PLAN)) == PLAN


def test_json_keeps_ids_as_text_and_numbers_as_numbers():
    assert json.loads(to_json(read(PLAN))) == yaml.safe_load(PLAN)


def test_yaml_keeps_text_that_looks_like_a_number():
    [task] = yaml.safe_load(to_yaml(read('[{"id": 1, "ticket": "12", "points": 12, "duration": 3}]')))["tasks"]
    assert task == {"id": "1", "ticket": "12", "points": 12, "duration": 3}


def test_a_workbook_holds_only_text():
    plan = read('- {id: "1.10", title: "=1+1", duration: 2}\n- {id: "010", title: "<r><t>x</t></r>", deps: "1.10"}')
    sheet = openpyxl.load_workbook(io.BytesIO(to_xlsx(plan))).active
    assert [cell.value for cell in sheet["A"]] == ["id", "1.10", "010"]
    assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}
    assert again(to_xlsx, plan).tasks == plan.tasks
    with pytest.raises(ReadError, match="too long"):
        to_xlsx(build_plan([{"id": "a", "description": "x" * 40_000}]))


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize(
    "text", ["ID,Deps\nT1,\nT2,None (after T1)", "ID,Status\nT2,Approved", "- {id: T2, effort: L}", "ID,Size\nT2,L"]
)
def test_a_warning_outlives_every_export(write, text):
    [warning] = read(text).findings
    [kept] = again(write, again(write, read(text))).findings
    assert (kept.rule, kept.tasks, kept.may_hide_edge) == ("not-read", ("T2",), warning.may_hide_edge)
    assert kept.message.startswith(warning.message)


@pytest.mark.parametrize("write", WRITERS)
def test_the_own_fields_of_another_tool_stay_its_own(write):
    own = {"priority": "high", "assignee": "Author", "files": "none", "blocks": "none", "titel": "x"}
    [task] = again(write, Plan((Task("a", own_fields=own),), format="taskmaster")).tasks
    assert (task.agent, task.write_set, sorted(task.own_fields.values())) == (None, None, sorted(own.values()))


def test_csv_has_a_row_for_each_task():
    assert to_csv(replace(read(PLAN), agents=(), budget=None, shared_writes=())).splitlines() == [
        "id,title,dependsOn,writeSet,check,idempotent,duration,calls,costUnits,priority,ownFields,planSettings",
        '1.10,Invites: the API,,"src/api/, src/*.{ts,tsx}",pytest tests/api,false,30m-1h,40,0.5,2,,'
        '"{""title"": ""Team invites""}"',
        '2,,1.10,none,,,,,,,"{""labels"": {""ui"": true}}",',
    ]


def test_data_leaves_defaults_out():
    plan = read(PLAN)
    assert task_data(plan.tasks[1]) == {"id": "2", "dependsOn": ["1.10"], "writeSet": [], "labels": {"ui": True}}
    assert agent_data(plan.agents[0]) == {"id": "builder", "instances": 2, "allowedHandoffs": []}


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("task", ["{id: b, maxAttempts: 0}", "{id: b, deps: {a: 1}}", "{title: No id}"])
def test_what_could_not_be_read_is_not_exported_as_clean(write, task):
    with pytest.raises(ReadError, match=r"^pasted:2: Mend this first"):
        write(read(f"- id: a\n- {task}"))


WORDS = ["-", "none", "n/a", "?", "Total", "Phase 1", "id", "null", "true", "010", "1", "2", "1-2", "a", "b", "a, b"]
WORDS += [
    "=1+1",
    "'=x",
    "'",
    "@a",
    "[]",
    '["a"]',
    "[a]",
    "a.py b.py",
    "a (b)",
    "```",
    "a\n```\nb",
    "|-|-|",
    "<<",
    "- [ ] T001",
]
TEXT = st.sampled_from(WORDS) | st.text("ab,;'\"\\{}[]|:#*- \t\n\r\0\x85\xa0\u2028é\u0301📘", min_size=1, max_size=6)
LIST = st.lists(TEXT, max_size=3)
OWN_KEY = st.sampled_from(["name", "Task", "hours", "cost", "ownFields", "planSettings", "=x", "expected_output"])
OWN = st.dictionaries(OWN_KEY | TEXT, TEXT | LIST | st.booleans() | st.dictionaries(TEXT, TEXT, max_size=2), max_size=2)
USAGE = st.dictionaries(st.sampled_from(["calls", "tokens", "costUnits"]), st.floats(0, 1e12), min_size=1)
TASK = st.fixed_dictionaries(
    {"id": TEXT},
    optional=dict.fromkeys(["title", "kind", "agent", "group"], TEXT)
    | dict.fromkeys(["dependsOn", "impliedDependsOn", "inputs", "writeSet", "resources", "check"], LIST)
    | {
        "duration": st.sampled_from(["0", "1.20", "1,5", "2-4h", 1e-7, "PT1H"]),
        "fanOut": st.integers(1, 3),
        "idempotent": st.booleans(),
        "status": st.sampled_from(["done", "todo"]),
        "usage": USAGE,
    },
)
DOCUMENT = st.fixed_dictionaries(
    {"tasks": st.lists(st.builds(dict.__or__, OWN, TASK), max_size=4)},
    optional={
        "title": TEXT,
        "budget": USAGE,
        "sharedWrites": LIST,
        "agents": st.lists(st.fixed_dictionaries({"id": TEXT}, optional={"accepts": LIST}), max_size=2),
        "team": TEXT,
    },
)


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(DOCUMENT)
@example({"tasks": [{"id": "Phase 1"}], "sharedWrites": ["-", "-"]})
def test_every_export_reads_back_as_the_same_plan(document):
    plan = build_plan(document)
    assume(all(finding.severity == "info" for finding in plan.findings))
    for write in WRITERS:
        read_back = again(write, plan)
        assert replace(read_back, format=plan.format) == plan
        assert all(finding.severity == "info" for finding in read_back.findings)
    cells = [cell for row in csv.reader(io.StringIO(to_csv(plan))) for cell in row]
    assert not any(cell.startswith(("=", "+", "-", "@", "\t", "\r")) for cell in cells)


@settings(derandomize=True, database=None, deadline=None)
@given(TEXT | st.text())
def test_another_yaml_parser_reads_a_scalar_as_it_was(text):
    scalar = yaml_scalar(text)
    block, [flow] = yaml.safe_load(f"a: {scalar}\nb: [{scalar}]").values()
    assert str(block) == str(flow) == text


@pytest.mark.parametrize(
    ("document", "valid"),
    [
        (yaml.safe_load(PLAN), True),
        ([{"id": 1, "dependsOn": "a", "title": None}], True),
        ([{"title": "No id"}], False),
        ([{"id": "a", "maxAttempts": 0}], False),
        ({"tasks": [{"id": "a", "usage": {"pounds": 1}}]}, False),
        ({"title": "No tasks"}, False),
    ],
)
def test_the_schema(document, valid):
    jsonschema.Draft202012Validator.check_schema(plan_schema())
    assert jsonschema.Draft202012Validator(plan_schema()).is_valid(document) == valid
