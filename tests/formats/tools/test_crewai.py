import pytest

from tests.formats.tools.reading import column, note, read
from tests.formats.tools.samples import CREWAI
from workgraph.errors import ReadError


def test_order():
    plan = read("crewai", {"tasks.yaml": CREWAI})
    assert column(plan, "depends_on") == {"title": ("brief",), "edit": ("title",)}
    assert column(plan, "implied_depends_on") == {
        "news": ("brief",),
        "papers": ("brief",),
        "draft": ("news", "papers"),
        "edit": ("draft",),
        "send": ("in_python", "edit"),
    }
    assert note(plan, "overwrites").location.line == 10


def test_each_input_is_the_output_of_its_context():
    title, edit = read("crewai", {"tasks.yaml": CREWAI}).tasks[4:6]
    assert edit.inputs == title.outputs
    assert (title.write_set, edit.write_set, edit.check) == (None, ("out/text.md",), ("A text",))


def test_a_name_given_twice_is_two_tasks():
    plan = read("crewai", {"tasks.yaml": CREWAI + "brief: {description: Again}\n"})
    assert [task.location.line for task in plan.tasks if task.id == "brief"] == [2, 12]


def test_a_damaged_file_names_its_line():
    with pytest.raises(ReadError, match="yaml:3"):
        read("crewai", {"tasks.yaml": "a:\n  description: x\n  expected_output: y: z\n"})
