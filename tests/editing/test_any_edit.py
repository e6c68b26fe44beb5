"""Random edits on sources in many styles, against the same edits on plain data."""

import json
import random
import re

import pytest

import workgraph
from tests.editing.samples import edited_document, random_document, random_edits, read, text_of, written
from workgraph.editing.applying import apply_edits
from workgraph.edits import AddEntry, RemoveEntry, SetField
from workgraph.formats.native.records import build_plan
from workgraph.formats.native.writing import task_data


def content(plan):
    return plan.tasks, plan.agents, plan.title, plan.shared_writes


def check_edits(seed):
    rng = random.Random(seed)
    document = random_document(rng)
    text = written(document, rng)
    plan = read(text)
    assert content(plan) == content(build_plan(document))
    edits = random_edits(rng, document)
    edited = apply_edits(plan, edits)
    new = text_of(edited)
    assert content(edited) == content(build_plan(edited_document(document, edits)))
    assert edited.format == plan.format
    assert (new[0] == "\ufeff", new[-1] in "\r\n") == (text[0] == "\ufeff", text[-1] in "\r\n")
    if ends := set(re.findall("\r\n|\r|\n", text)):
        assert set(re.findall("\r\n|\r|\n", new)) <= ends
    if plan.format == "json":
        json.loads(new.removeprefix("\ufeff"))
    if not any(isinstance(edit, RemoveEntry) or getattr(edit, "field", "") in ("ticket", "usage") for edit in edits):
        assert new.count("# kept") == text.count("# kept") or any(getattr(e, "value", 0) is None for e in edits)
    if not any(isinstance(edit, AddEntry | RemoveEntry) or edit.section != "tasks" for edit in edits):
        assert_other_tasks_untouched(plan, text, new, {edit.index for edit in edits})


def assert_other_tasks_untouched(plan, text, new, touched):
    """Every line that lies wholly outside the edited tasks is still there, in order."""
    lines = text.removeprefix("\ufeff").splitlines()
    starts = [task.location.line - 1 for task in plan.tasks] + [len(lines)]
    loose = {at for index in touched for at in range(starts[index], max(starts[index] + 1, starts[index + 1]))}
    remaining = iter(new.removeprefix("\ufeff").splitlines())
    assert all(line in remaining for at, line in enumerate(lines) if at not in loose and "*id0" not in line)


@pytest.mark.parametrize("batch", range(6))
def test_edits_on_text_give_what_they_give_on_data(batch):
    for seed in range(batch * 200, batch * 200 + 200):
        check_edits(seed)


def test_edits_that_ask_for_what_is_there_change_no_byte():
    for seed in range(200):
        rng = random.Random(seed)
        text = written(random_document(rng), rng)
        plan = read(text)
        same = [
            SetField("tasks", index, field, value)
            for index, task in enumerate(plan.tasks)
            for field, value in task_data(task).items()
        ]
        assert text_of(apply_edits(plan, [])) == text
        assert text_of(apply_edits(plan, same)) == text


def test_an_earlier_analysis_changes_nothing_in_the_next():
    for seed in range(300):
        rng = random.Random(seed)
        document = random_document(rng)
        before = workgraph.analyze(read(written(document, rng)))
        edited = apply_edits(before.plan, random_edits(rng, document))
        assert workgraph.report(workgraph.analyze(edited, before=before)) == workgraph.report(workgraph.analyze(edited))
