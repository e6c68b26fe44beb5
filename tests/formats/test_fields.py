"""A task's text, its failure rate and its hold: read from every syntax, and kept by every export."""

import pytest

from workgraph.formats import read_bytes
from workgraph.formats.native.writing import to_csv, to_json, to_yaml


def read(text):
    return read_bytes({"plan": text.encode()})


@pytest.mark.parametrize("write", [to_yaml, to_json, to_csv])
@pytest.mark.parametrize(
    "text", [r"One line", r"Goal: x\n\n  - indented # kept\n```sh\nmake\n```", r"a\n\tb \r\nc", r"=SUM(A1)", r"none"]
)
def test_an_export_keeps_text_rate_and_hold(write, text):
    plan = read(f'- {{id: a, description: "{text}", failureRate: 30%, status: On Hold}}\n- {{id: b, dependsOn: a}}')
    first = plan.tasks[0]
    assert (first.failure_rate, first.status, first.hold) == (0.3, "pending", "on hold")
    assert first.description
    assert read(write(plan)).tasks == plan.tasks


@pytest.mark.parametrize("rate", ["1", "100%", "-0.1", "30", "often"])
def test_a_failure_rate_is_below_one(rate):
    [finding] = read(f"- {{id: a, failureRate: {rate}}}").findings
    assert (finding.rule, finding.field) == ("invalid-field", "failureRate")


def test_a_description_with_parts_becomes_lines():
    [task] = read("- id: a\n  description: {goal: Log in, steps: [form, session]}").tasks
    assert task.description == "goal: Log in\nsteps:\n- form\n- session"


def test_a_table_takes_titles_from_its_only_text():
    [alone] = read("ID,Description,Depends on,Status\n1,Build it,,⛔ Blocked (legal)").tasks
    [beside] = read("ID,Task,Description,Depends on\n1,Build,Build it well,").tasks
    assert (alone.title, alone.description, alone.hold) == ("Build it", None, "blocked")
    assert (beside.title, beside.description) == ("Build", "Build it well")
