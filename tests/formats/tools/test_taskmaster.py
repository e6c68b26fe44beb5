import pytest

from tests.formats.tools.reading import candidates, column, note, read
from tests.formats.tools.samples import SAMPLES
from workgraph.errors import ReadError


@pytest.fixture
def plan():
    return read("taskmaster", SAMPLES["taskmaster"])


def test_master_is_the_default_and_an_empty_tag_comes_last():
    assert [found.part for found in candidates("taskmaster", SAMPLES["taskmaster"])] == ["master", "private", "empty"]


def test_each_tag_can_be_read_again_from_its_own_source():
    for candidate in candidates("taskmaster", SAMPLES["taskmaster"]):
        plan = candidate.read()
        assert read("taskmaster", plan.source.files) == plan


def test_dependencies_resolve_to_siblings_and_ids_stay_as_typed(plan):
    assert column(plan, "depends_on") == {"2": ("1",), "3": ("2",), "3.10": ("3.1",), "3.4": ("3.10",)}
    assert plan.title == "Team"
    assert plan.tasks[3].place_of("dependsOn") == ("tasks.json", 10)


@pytest.mark.parametrize(("tag", "title"), [("master", None), ("search", "search")])
def test_a_tag_other_than_master_is_the_title(tag, title):
    assert read("taskmaster", {"x": f'{{"{tag}": {{"tasks": []}}}}'}).title == title


def test_a_parent_is_a_container(plan):
    implied = column(plan, "implied_depends_on")
    assert [task.id for task in plan.tasks if task.is_milestone] == ["1", "3"]
    assert implied["3"] == ("3.1", "3.10", "3.4", "3.5")
    assert implied["3.10"] == ("2",), "its completed sibling passes nothing on"
    assert "3.4" not in implied, "its unfinished sibling does"
    assert column(plan, "group")["3.4"] == "3"


def test_status(plan):
    assert [id for id, status in column(plan, "status").items() if status == "completed"] == ["1", "1.1", "3.1"]
    assert note(plan, '"someday"').rule == "not-read"
    assert '"1.1"' in note(plan, "under a completed parent").message


def test_what_is_guessed_or_left_out_is_noted(plan):
    assert column(plan, "implied_depends_on")["3.5"] == ("3.2", "2")
    assert note(plan, '"3.5" on "2"').location.line == 14
    assert '"3.4"' in note(plan, "one level of subtasks").message


def test_the_older_layout_with_added_fields():
    text = '{"tasks": [{"id": 1, "testStrategy": "", "dependencies": [], "writeSet": ["a.py"], "duration": "1h"}]}'
    (task,) = read("taskmaster", {"x": text}).tasks
    assert (task.write_set, task.duration.amount, task.check) == (("a.py",), 60, None)


def test_a_lost_task_or_edge_withholds_the_estimate():
    text = '{"tasks": [\n{"title": "?"},\n{"id": 1, "subtasks": [],\n"dependencies": [{"id": 2}]}]}'
    findings = read("taskmaster", {"x": text}).findings
    assert [(f.rule, f.field, f.location.line) for f in findings] == [("invalid-field", None, n) for n in (2, 4)]


def test_a_damaged_file_names_its_line():
    (candidate,) = candidates("taskmaster", {"x": '{"tasks": [\n{"id": 1, "subtasks": [],,}]}'})
    with pytest.raises(ReadError, match="x:2"):
        candidate.read()
