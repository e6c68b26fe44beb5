"""Outlines that call their tasks, or their dependencies, by less common names."""

import pytest

from workgraph.formats import read_bytes
from workgraph.rules.reading import NOT_READ


def read(text, name="plan.md"):
    return read_bytes({name: text.encode()})


@pytest.mark.parametrize("noun", ["Unit", "Slice", "Increment", "Chunk", "Item", "PR"])
def test_tasks_are_named_by_the_noun_of_their_headings(noun):
    waits = ["None", f"{noun} 1", f"{noun}s 1-2"]
    plan = read("".join(f"### {noun} {n}: Part\n**Dependencies**: {text}\n\n" for n, text in enumerate(waits, 1)))
    assert [task.depends_on for task in plan.tasks] == [(), ("1",), ("1", "2")]
    assert not list(NOT_READ.among(plan.findings))


def test_a_label_of_two_words():
    text = "### IC-01 Gate\n- **Sequencing/depends-on**: none\n\n### IC-02 Docs\n- **Sequencing/depends-on**: IC-01.\n"
    assert read(text).tasks[1].depends_on == ("IC-01",)


def test_a_phase_of_another_document_is_no_numbered_heading():
    text = "## 1. Core\n- [ ] 1.1 Stats\n  - **Dependencies**: Rooms (from Phase 2)\n## 2. Pages\n- [ ] 2.1 Home\n"
    plan = read(text, "openspec/changes/a/tasks.md")
    assert plan.tasks[0].depends_on == ()
    assert [finding.tasks for finding in NOT_READ.among(plan.findings)] == [("1.1",)]


def test_tasks_of_another_series_are_not_lost():
    text = (
        "## Needs\n\n**FR001: Sign in**\n\n## Steps\n\n### Tests\n\n**T001: Hook**\n\n**T002: Page**\n\n"
        "### Code\n\n**I001: Hook**\n\n## Risks\n\n**R001: Lockout**\n"
    )
    [warning] = NOT_READ.among(read(text).findings)
    assert warning.message.endswith('"I001".')
