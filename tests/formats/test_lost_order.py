"""An order or a plan that is not read gets a warning, and a plan that is rightly clean gets none."""

import pytest

from workgraph.formats import read_bytes
from workgraph.rules.reading import NOT_READ

TABLE = "| ID | Title | Depends on |\n|---|---|---|\n| T1 | Schema | - |\n| T2 | API | - |\n| T3 | UI | T2 |\n\n"


def not_read(files, tag=None):
    return list(NOT_READ.among(read_bytes({name: text.encode() for name, text in files.items()}, tag).findings))


@pytest.mark.parametrize(
    "prose",
    [
        "Start with T1.",
        "Begin with the schema.",
        "T1 goes first.",
        "First T1, and the rest afterwards.",
        "Everything else depends on T1.",
        "T1 blocks everything.",
        "Nothing can start until T1 is done.",
        "Once T1 is done, the rest can run in parallel.",
        "### T1\nDo this first.",
    ],
)
def test_a_task_that_is_said_to_go_first(prose):
    [warning] = not_read({"plan.md": TABLE + prose})
    assert warning.tasks == ("T2", "T3")
    assert warning.may_hide_edge


@pytest.mark.parametrize("prose", ["Do T1 last.", "Finish with T1.", "Finally, T1.", "T1 runs after all the others."])
def test_a_task_that_is_said_to_go_last(prose):
    [warning] = not_read({"plan.md": TABLE + prose})
    assert warning.tasks == ("T1",)


@pytest.mark.parametrize(
    "prose",
    [
        "Start with T1 and T2.",
        "Ann: start with T1.\nBob: start with T2.",
        "T2 first, then T3.",
        "T1 is the first table.",
        "T1 does not need to go first.",
        "### T1\nWrite the test first.",
        "Start with a clean checkout.",
    ],
)
def test_words_that_add_no_order(prose):
    assert not not_read({"plan.md": TABLE + prose})


@pytest.mark.parametrize(
    "files",
    [
        {"plan.csv": "id,depends on,notes\nT1,,do this first\nT2,,\n"},
        {"plan.yaml": "notes: Start with T1\ntasks: [{id: T1}, {id: T2}]\n"},
        {"plan.md": "Start with Task 1.\n\n### Task 1: A\nDepends on: none\n\n### Task 2: B\nDepends on: none\n"},
    ],
)
def test_the_same_in_notes_and_outlines(files):
    assert len(not_read(files)) == 1


def with_column(heading, cells, waits=("", "", "", "")):
    rows = (f"T{n},{n}.py,{cell},{wait}" for n, (cell, wait) in enumerate(zip(cells.split(), waits, strict=True), 1))
    return {"plan.csv": "\n".join([f"id,files,{heading},depends on", *rows])}


@pytest.mark.parametrize(
    "files",
    [
        with_column("Fala", "1 1 2 3"),
        with_column("웨이브", "0 0 1 1"),
        with_column("Vlna", "Vlna1 Vlna1 Vlna2 Vlna2"),
        with_column("Reihenfolge", "1 2 3 4"),
        with_column("Aalto", "1 2 1 2", ("", "T1", "", "")),
    ],
)
def test_numbers_that_count_up_may_be_waves(files):
    [warning] = not_read(files)
    assert "may state an order" in warning.message


@pytest.mark.parametrize(
    "files",
    [
        with_column("Fala", "1 1 2 3", ("", "", "T1", "T3")),
        with_column("Priority", "1 1 2 3"),
        with_column("S.No", "1 2 3 4"),
        with_column("Ryzyko", "2 1 3 1"),
        with_column("Kosten", "5 8 20 40"),
    ],
)
def test_other_numbers_are_not(files):
    assert not not_read(files)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("web.csv", "id,title,depends on\nW1,Page,\n"),
        ("web.csv", "id,title,depends on\nT1,Page,\n"),
        ("web.csv", 'id,title,depends on\nW1,Page,\nW2,"Form,\nW3,Menu,\n'),
        ("web.json", '[{"id": "W1", "dependsOn": []}]'),
    ],
)
def test_a_second_plan_in_the_folder(name, text):
    files = {"plan.csv": "id,title,depends on\nT1,Schema,\n", name: text}
    [warning] = not_read(files)
    assert name in warning.message
    assert not not_read(files, tag="plan.csv")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("copy.json", '[{"id": "T1", "title": "Schema", "dependsOn": []}]'),
        ("old/web.csv", "id,title,depends on\nW1,Page,\n"),
        ("users.csv", "id,name\n1,Ann\n"),
    ],
)
def test_a_copy_or_other_data_is_no_second_plan(name, text):
    assert not not_read({"plan.csv": "id,title,depends on\nT1,Schema,\n", name: text})
