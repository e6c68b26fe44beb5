import json
import subprocess
import sys

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.formats.shapes import edges, faults, read
from workgraph.errors import ReadError
from workgraph.formats.native.records import build_plan
from workgraph.formats.syntax.document import parse_json
from workgraph.model import Agent, Usage


def test_ids_stay_as_typed():
    ids = ["1.10", "010", "no", "0", "true", "True", "1e3", "2024-01-01"]
    assert [task.id for task in read("".join(f"- id: {id}\n" for id in ids)).tasks] == ids
    assert edges(read('[{"id": 1.10}, {"id": 2, "deps": [1.10]}]')) == {"1.10": [], "2": ["1.10"]}


@pytest.mark.parametrize(
    "text",
    [
        "- {ID: a}\n- {id: b, Depends On: a}",
        "tasks:\n  a:\n  b: {needs: [a]}",
        "---\n# note\nworkItems:\n- id: a\r- id: b\r  blocked_by: [a]\r\n---\n",
        "- id:\xa0a\n- id: b\n\xa0\xa0deps: a",
        '\ufeff{"plan": {"tasks": [{"id": "a", "deps": "none"}, {"id": "b", "deps": "a"}]}}',
        "[{'id': 'a'}, {'id': 'b', 'deps': ['a']}]",
        "base: &base {deps: [a]}\ntasks:\n- id: a\n- {<<: *base, id: b}",
    ],
)
def test_ways_to_write_one_plan(text):
    plan = read(text)
    assert (edges(plan), faults(plan)) == ({"a": [], "b": ["a"]}, [])


@pytest.mark.parametrize(
    ("written", "paths"),
    [
        ("a.py b.py", ("a.py", "b.py")),
        ("Terms and Conditions.md", ("Terms and Conditions.md",)),
        ("none", ()),
        ("TBD", None),
    ],
)
def test_a_write_set_on_one_line(written, paths):
    assert read(f"- id: a\n  writeSet: {written}").tasks[0].write_set == paths


def test_accents_match_however_they_are_stored():
    assert edges(read('[{"id": "e\\u0301"}, {"id": "b", "deps": ["\\u00e9"]}]')) == {"é": [], "b": ["é"]}


def test_half_a_surrogate_pair_is_replaced():
    task = read(r'[{"id": "a", "title": "\ud83d\udcd8 \\ud83d", "note": "\ud83d"}]').tasks[0]
    assert (task.title, task.own_fields) == ("📘 \\ud83d", {"note": "\ufffd"})


def test_plan_fields_and_agents():
    plan = read("title: T\nbudget: {tokens: 2M}\nsharedWrites: a.md\nagents: [x, {id: y, instances: 2}]\ntasks: []")
    assert (plan.title, plan.budget, plan.shared_writes) == ("T", Usage(tokens=2e6), ("a.md",))
    assert plan.agents == (Agent("x"), Agent("y", instances=2))


@pytest.mark.parametrize(
    ("written", "amount"),
    [
        ("90s", 1.5), ("1h30m", 90), ("1h30", 90), ("2 hours", 120), ("1d", 480), ("PT1H", 60), ("2-4h", 180),
        ("30m-1h", 45), ("1,5h", 90), ("~2h", 120), ("1 hour and 5 minutes", 65), ("1:30:00", 90), ("5e-1", 0.5),
    ],
)  # fmt: skip
def test_durations(written, amount):
    assert build_plan([{"id": "a", "duration": written}]).tasks[0].duration.amount == amount


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *(("duration", text) for text in ["soon", "-1", "4-2h", "1,200", "NaN", "1e999", "2 months", "9" * 2000]),
        *(("maxAttempts", value) for value in [0, 1.5, True, "many", [1, 2]]),
        ("fanOut", 0),
        ("idempotent", "maybe"),
        ("status", "sleeping"),
        ("dependsOn", {"a": 1}),
        ("writeSet", [{"a": None}]),
        ("usage", {"cost": 1, "costUnits": 2}),
        ("usage", {"tokens": -1}),
    ],
)
def test_a_bad_value_is_reported_and_marked(field, value):
    plan = build_plan([{"id": "a", field: value}])
    rule = "invalid-max-attempts" if field == "maxAttempts" else "invalid-field"
    assert [(finding.rule, finding.field) for finding in plan.findings] == [(rule, field)]
    assert plan.tasks[0].unreadable == (field,)


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("- id: a\n- id: b\n  depnds_on: [a]", 3, "Did you mean dependsOn?"),
        ("- id: a\n  deps: []\n  deps: [b]", 3, "given twice"),
        ("- id: a\n  deps: []\n  needs: [b]", 3, "given twice"),
        ("- id: a\n- title: b", 2, "has no id"),
        ("- {id: a, writeSet: x.py, y.py}", 1, "has no value"),
        ("- id: a\n- id: b\n  upstream: [a]", 2, "Call it dependsOn"),
        ("- {id: a, blocks: [b, z]}\n- id: b", 1, "no task has such an id"),
        ("nodes: [{id: a}, {id: b}]\nedges: [{from: a, to: b}]", 2, '"edges" names tasks'),
        ("agents: 3\ntasks: [{id: a}]", 1, "has no id"),
    ],
)
def test_nothing_is_lost_in_silence(text, line, says):
    [error] = [finding for finding in read(text).findings if finding.severity == "error"]
    assert (error.rule, error.location.line) == ("invalid-field", line)
    assert says in error.message


def test_blocks_is_read_in_reverse():
    plan = read("- {id: a, blocks: [b, c]}\n- {id: b}\n- {id: c, deps: [a, b]}")
    assert edges(plan) == {"a": [], "b": ["a"], "c": ["a", "b"]}
    assert faults(plan) == [("import-note", 1)]


def test_other_own_fields_are_kept_and_left_alone():
    plan = read("- {id: 1, title: T, name: N, priority: 2, blocks: [hero], required: true}\n- {id: 2, priority: 1}")
    assert plan.tasks[0].own_fields == {"name": "N", "priority": "2", "blocks": ["hero"], "required": True}
    assert not plan.findings


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ('[\n{"id": "a"},\n{"id": "b" "deps": []}\n]', 3, "not valid JSON"),
        ('[\n{"id": "a"},\n]', 3, "comma after the last"),
        ('{"id": "a"}\n{"id": "b", "dependsOn": ["a"]}\n', 2, "in one list"),
        ('// plan\n[{"id": "a"}]', 1, "no comments"),
        ('{"tasks": [\n{"id": "a"},\n', 2, "cut off"),
        ('[{"id": "a", "writeSet": ["src\\x.py"]}]', 1, "forward slashes"),
        ("- id: a\n  writeSet:\n    - **/x.ts\n", 3, "quotes"),
        ("- id: a\n  writeSet: [*ts]\n", 2, "quotes"),
        ("tasks:\n- id: a\n\tdeps: []\n", 3, "spaces, not tabs"),
        ("- id: a\n  title: Fix: login\n", 2, "quotes"),
        ("My plan\n- id: a\n", 2, "not valid YAML"),
        ("- id: a\n---\n- id: b\n", 3, "second YAML document"),
        ("- id: a\n  title: \x07\n", 2, "control characters"),
    ],
)
def test_damage_is_named_with_its_line(text, line, says):
    with pytest.raises(ReadError, match=says) as raised:
        read(text)
    assert raised.value.line == line


AWKWARD = st.text('a"\\{}[]:,\n', max_size=6)
VALUES = st.recursive(AWKWARD, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(AWKWARD, inner, max_size=3))


@settings(derandomize=True, database=None, deadline=None)
@given(VALUES, st.sampled_from([None, 1]))
def test_json_lines_agree_with_a_yaml_parser(value, indent):
    text = json.dumps(value, indent=indent)
    assert parse_json(text) == value
    pending = [(parse_json(text), yaml.compose(text))]
    while pending:
        ours, node = pending.pop()
        if isinstance(ours, dict):
            assert ours.line == node.start_mark.line + 1
            assert list(ours.key_lines) == [key.start_mark.line + 1 for key, _ in node.value]
            pending += zip(ours.values(), (value for _, value in node.value), strict=True)
        elif isinstance(ours, list):
            pending += zip(ours, node.value, strict=True)


def test_a_line_break_inside_a_json_string_is_counted():
    assert read('[{"id": "a", "title": "x\ny"},\n{"id": "b"}]').tasks[1].location.line == 3


@pytest.mark.parametrize("text", ['[{"id": "a", "ticket": 1}]', "---\n- {id: T1, check: a | b}"])
def test_a_native_plan_imports_no_other_reader(text):
    script = f"import sys, workgraph.formats as f; f.read_bytes({{'p': {text!r}.encode()}}); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "workgraph.formats.native.reading" in modules
    heavy = ("formats.tools", "formats.tables", "calamine", "rapidfuzz")
    assert [module for module in modules if any(name in module for name in heavy)] == []
