"""Changes go into a table's own cells, read back as asked, and leave every other cell and line alone."""

import csv
import io
import random
from dataclasses import replace

import pytest

from tests.formats.shapes import read
from workgraph.editing.writers import Revision, TaskChange, tables
from workgraph.errors import EditError
from workgraph.model import Task


def written(text, changes=None, added=(), removed=()):
    plan = read(text)
    by_id = {task.id: task for task in plan.tasks}
    changed = [TaskChange(by_id[id], replace(by_id[id], **values)) for id, values in (changes or {}).items()]
    revision = Revision(plan, {"pasted": text}, changed, added, [by_id[id] for id in removed])
    return tables.write(revision).get("pasted", text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("ID,Deps\n1,\n2,1\n3,1\n", 'ID,Deps\n1,\n2,1\n3,"1, 2"\n'),
        ("ID;Deps\n1;-\n2;#1\n3;#1 (why)", "ID;Deps\n1;-\n2;#1\n3;#1 (why), #2"),
        ("ID\tTask\tDeps\n1\tA\t\n2\tB\tA\n3\tC\tA\n", "ID\tTask\tDeps\n1\tA\t\n2\tB\tA\n3\tC\tA, B\n"),
        (
            "|ID|Deps|\n|-|-|\n|1||\n|2|Task 1|\n|3|Task 1|\n",
            "|ID|Deps|\n|-|-|\n|1||\n|2|Task 1|\n|3|Task 1, Task 2|\n",
        ),
        (
            "| ID | Deps     |\n|-|-|\n| 1 | |\n| 2 | |\n| 3 | `1`      |\n",
            "| ID | Deps     |\n|-|-|\n| 1 | |\n| 2 | |\n| 3 | `1`, `2` |\n",
        ),
        ("ID;Deps\n1;\n2;\n3;None (easy)\n", "ID;Deps\n1;\n2;\n3;1, 2 (easy)\n"),
        (
            "ID;Files\n1;a.py\n2;\n3;\n\nThanks a lot!\n",
            "ID;Files;Depends on\n1;a.py;\n2;;\n3;;1, 2\n\nThanks a lot!\n",
        ),
        (
            "> | ID | Files |\n> | --- | --- |\n> | 1 | a.py |\n> | 2 | - |\n> | 3 | - |",
            "> | ID | Files | Depends on |\n> | --- | --- | --- |\n> | 1 | a.py | |\n> | 2 | - | |\n> | 3 | - | 1, 2 |",
        ),
        ("ID;Deps;Blocks\n1;;3\n2;;\n3;;\n", "ID;Deps;Blocks\n1;;3\n2;;\n3;2;\n"),
    ],
)
def test_a_dependency_is_added_in_the_way_of_the_table(before, after):
    assert written(before, {"3": {"depends_on": ("1", "2")}}) == after


def test_row_numbers_stay_row_numbers():
    text = "Task;Days;Predecessors\nA;1;\nB;1;\nC;1;1FS+2 days\n"
    assert written(text, {"C": {"depends_on": ("A", "B")}}) == text.replace("days\n", "days, 2\n")
    with pytest.raises(EditError, match="row numbers"):
        written(text, removed=["B"])


def test_a_dependency_is_dropped_wherever_it_is_said():
    text = "ID;Deps;Blocks\nT1;-;T4\nT2;-;T3, T4\nT3;T2;\nT4;T1-T3;\n"
    changes = {"T3": {"depends_on": ()}, "T4": {"depends_on": ("T1", "T3")}}
    assert written(text, changes) == "ID;Deps;Blocks\nT1;-;T4\nT2;-;\nT3;-;\nT4;T1, T3;\n"


def test_files_keep_their_remarks():
    text = "|ID|Files|\n|-|-|\n|a|`a.py` (new)<br>`b.py`|\n"
    assert written(text, {"a": {"write_set": ("a.py", "**/c.py")}}) == text.replace("b.py", "**/c.py")


def test_other_fields_go_where_there_is_a_column():
    changes = {"a": {"title": "=x", "status": "completed", "check": ("pytest",), "agent": None}}
    assert written("ID,Task,Done,Owner,Deps\na,A,no,x,\n", changes) == "ID,Task,Done,Owner,Deps\na,'=x,yes,,\n"


def test_rows_come_and_go():
    text = "# Plan\n| ID | Deps |\n|-|-|\n| a | |\n| b | a |\n\nThat is all.\n"
    new = written(text, added=[Task("c", title="A | B", depends_on=("a",))], removed=["b"])
    assert new == "# Plan\n| ID | Deps | Title |\n|-|-|---|\n| a | | |\n| c | a | A \\| B |\n\nThat is all.\n"


PATHS = ["a.py", "src/api/", "src/*.{ts,tsx}", "**/*.md", "app/__init__.py", "app/[id]/(shop)/page.tsx", "My Notes.md"]


def table_text(rng, rows):
    separator = rng.choice([",", ";", "\t", "|"])
    if separator == "|":
        margin = rng.choice(["", " "])
        lines = ["|" + "|".join(margin + cell + margin for cell in row) + "|" for row in rows]
        return "\n".join(["# Plan", "", lines[0], "|---" * len(rows[0]) + "|", *lines[1:], "", "Good luck.", ""])
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    csv.writer(text, delimiter=separator, lineterminator="\n", quoting=quoting).writerows([["Sprint"], *rows])
    return text.getvalue()


@pytest.mark.parametrize("seed", range(150))
def test_random_changes_read_back_and_touch_nothing_else(seed):
    rng = random.Random(seed)
    form = rng.choice(["T{}", "{}", "step-{}", "Build, part {}"])
    ids = [form.format(number) for number in range(1, 7)]
    headings = ["ID", "Task", *rng.sample(["Depends on", "Files", "Notes"], rng.randint(0, 3))]
    rows = [headings]
    for at, id in enumerate(ids):
        cells = {
            "Depends on": rng.choice(ids[:at] or [""]) if rng.random() < 0.6 else rng.choice(["", "-"]),
            "Files": ", ".join(rng.sample(PATHS, rng.randint(0, 2))),
            "Notes": rng.choice(["", 'say "hi", ok', "é 📘"]),
        }
        rows.append([id, f"Work {'abcdef'[at]}", *map(cells.get, headings[2:])])
    text = table_text(rng, rows)
    changes = {
        ids[at]: {
            "depends_on": tuple(rng.sample(ids[:at], rng.randint(0, min(at, 3)))),
            "write_set": rng.choice([None, tuple(rng.sample(PATHS, rng.randint(0, 3)))]),
        }
        for at in rng.sample(range(6), 2)
    }
    new = written(text, changes)
    before, after = read(text), read(new)
    assert after.tasks == tuple(replace(task, **changes.get(task.id, {})) for task in before.tasks)
    assert [finding for finding in after.findings if finding.severity != "info"] == []

    changed_lines = {task.location.line for task in before.tasks if task.id in changes}
    is_widened = new.count("Depends on") + new.count("Files") > text.count("Depends on") + text.count("Files")
    for number, (old_line, line) in enumerate(zip(text.split("\n"), new.split("\n"), strict=True), 1):
        if number not in changed_lines:
            assert line.startswith(old_line) if is_widened else line == old_line
