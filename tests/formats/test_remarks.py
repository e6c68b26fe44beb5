"""What people write around a path, a status or a list of tasks is read or reported, and harmless words are let be."""

import json

import pytest

from tests.formats.shapes import read, workbook
from tests.formats.test_losses import FILES, doubts, waits
from workgraph import analyze
from workgraph.formats import load, read_bytes


def rules(plan):
    return {finding.rule for finding in analyze(plan).findings if finding.severity != "info"}


def writers(*write_sets):
    return read(json.dumps([{"id": f"t{at}", "writeSet": paths} for at, paths in enumerate(write_sets)]))


def outline(depends="none", line="", title="Api"):
    first = "### Task 1: Schema\n**Depends on:** none\n**Files:** `a.py`\n\n"
    return read(f"{first}### Task 2: {title}\n**Depends on:** {depends}\n**Files:** `b.py`\n{line}\n", "plan.md")


@pytest.mark.parametrize(
    "entry",
    [
        *(f"src/a.tsx{mark}" for mark in ("@L10", "[10:20]", "†", "!", "\u200b", "\uff08新規\uff09", "—add a route")),
        *("修改\uff1asrc/a.tsx", "src/b.py、src/a.tsx", "«src/a.tsx»", "src/a.ts(x)", "src/b.py <- src/a.tsx"),
        *("src/b.py (split from src/a.tsx)", "**Create room**: `src/a.tsx` — mock it"),
    ],
)
def test_marks_around_a_path_hide_no_conflict(entry):
    assert rules(writers([entry], ["src/a.tsx"])) == {"write-conflict"}


@pytest.mark.parametrize(
    ("entry", "meets", "misses"),
    [
        ("db/XXX_users.sql", "db/007_users.sql", "db/XXX_orders.sql"),
        ("db/NNNN-users.sql", "db/0007-users.sql", "db/0007-orders.sql"),
        ("db/YYYYMMDD_HHMMSS_users.rb", "db/20260102_030405_users.rb", "db/20260102_030405_orders.rb"),
        ("docs/YYYY-MM-DD-plan.md", "docs/2026-01-02-plan.md", "docs/2026-01-02-notes.md"),
        ("ui/XXXLarge.tsx", "ui/XXXLarge.tsx", "ui/Large.tsx"),
        ("src/**.py", "src/deep/er/a.py", "src/deep/a.ts"),
    ],
)
def test_a_name_with_a_part_left_open_meets_what_it_may_become(entry, meets, misses):
    assert rules(writers([entry], [meets])) == {"write-conflict"}
    assert rules(writers([entry], [misses])) == set()


@pytest.mark.parametrize(("title", "status"), [("Mark the order as DONE", "pending"), ("Orders - DONE", "completed")])
def test_a_title_may_speak_of_done_without_being_so(title, status):
    assert outline(title=title).tasks[-1].status == status


def test_a_table_in_html_beside_the_plan_is_reported():
    text = "|ID|Files|\n|-|-|\n|T1|a.py|\n\n<table><tr><td>Two</td><td>a.py</td></tr></table>\n"
    assert rules(read(text, "plan.md")) == {"not-read"}


@pytest.mark.parametrize("entry", ["repo-wide", "https://example.com/blob/main/a.py"])
def test_an_entry_that_may_be_any_file_is_reported(entry):
    assert rules(writers([entry], ["a.py"])) == {"not-read"}


@pytest.mark.parametrize("entries", [["Tweak Assets/x.cs"], ["Assets/w.cs", "x.cs"], ["Assets/w.cs and x.cs"]])
def test_an_entry_is_doubted_only_if_its_other_reading_is_contested(entries):
    assert rules(writers(entries, ["Assets/x.cs"])) == {"likely-conflict"}
    assert rules(writers(entries, ["Assets/y.cs"])) == set()


@pytest.mark.parametrize(
    ("status", "is_done"),
    [
        *((text, False) for text in ("Done?", "Done (pending review)", "Done: 2/5", "~~Done~~", "Done - API only")),
        *((text, False) for text in ("Complete by Friday", "Completed 0 of 3", "✅ 2/5", "Done for backend")),
        *((text, True) for text in ("✅", "Done (5/5)", "Done by Ann", "✅ Complete (2026-01-02)", "Done 1/2/2026")),
    ],
)
def test_tables_and_outlines_agree_on_a_status(status, is_done):
    for plan in (read(f"|ID|Status|Files|\n|-|-|-|\n|2|{status}|a.py|\n"), outline(line=f"**Status:** {status}")):
        assert (plan.tasks[-1].status == "completed", not doubts(plan)) == (is_done, is_done)


def test_a_tick_within_a_title_is_no_status():
    assert outline(title="Show ✅ on success").tasks[1].status == "pending"
    assert outline(title="Show it ✅").tasks[1].status == "completed"


@pytest.mark.parametrize(
    "prose",
    [
        *("Order: T1, T2", "## Execution order\n- T1\n- T2", "Do these sequentially.", "```\nT1\n └── T2\n```"),
        *("```yaml\ndependencies:\n  T2: [T1]\n```", "T2 relies upon T1.", "T1 gates T2.", "T2 依赖 T1。"),
        *("All tasks also update `package.json`.", "|File|Tasks|\n|-|-|\n|d.py|T1, T2|"),
    ],
)
def test_prose_that_a_table_lacks_is_reported(prose):
    assert [finding.rule for finding in doubts(read(FILES + prose))] == ["not-read"]


@pytest.mark.parametrize(
    "prose", ["## Dependencies\nNone: T1, T2 and T3 are independent.", "I split it in order to go faster."]
)
def test_prose_that_states_no_order_is_let_be(prose):
    assert not doubts(read(FILES + prose))


@pytest.mark.parametrize(
    "text",
    [
        "ID,Phase\nT1,A\nT2,B",
        "ID,Parallel group\nT1,I\nT2,II",
        "ID,Est\nT1,half a day",
        "- {id: a}\n- {id: b, relations: [{type: blocked_by, id: a}]}",
        "- {id: a, writeSet: [b.py], steps: [Edit a.py]}",
    ],
)
def test_an_own_field_that_may_matter_is_reported(text):
    assert doubts(read(text))


def test_a_sheet_or_a_block_with_other_tasks_is_reported_unless_one_was_chosen():
    def book(id):
        return {"p.xlsx": workbook({"A": [["ID", "Files"], ["T1", "a.py"]], "B": [["ID", "Files"], [id, "a.py"]]})}

    blocks = {"p.md": b"```yaml\n- {id: a, writeSet: [a.py]}\n```\n\n```yaml\n- {id: b, writeSet: [a.py]}\n```\n"}
    assert rules(read_bytes(book("T2"))) == rules(read_bytes(blocks)) == {"not-read"}
    assert rules(read_bytes(book("T2"), "A")) == rules(read_bytes(book("T1"))) == set()


@pytest.mark.parametrize(
    ("depends", "line"),
    [("None (after 1)", ""), ("None, but needs the Schema", ""), ("?", ""), ("none", "Start after the Schema.")],
)
def test_a_remark_in_an_outline_that_may_be_an_order_is_reported(depends, line):
    plan = outline(depends, line)
    assert "2<1" in waits(plan) or doubts(plan)[0].may_hide_edge


@pytest.mark.parametrize(
    "line",
    [
        "**Tests:** `a.py`",
        "**Also touches:** a.py",
        "```sh\ngit add a.py b.py\n```",
        "**Files to delete:**\n```\na.py\n```",
    ],
)
def test_files_that_an_outline_declares_apart_from_its_list_count(line):
    assert rules(outline(line=line)) == {"write-conflict"}


@pytest.mark.parametrize(
    ("start", "noun", "line"),
    [
        ("All tasks can run in parallel.", "Task", ""),
        ("", "Task", "Parallel: yes"),
        ("## Wave A", "Task", ""),
        ("", "Agent", ""),
    ],
)
def test_tasks_that_are_meant_to_run_together_are_not_chained(start, noun, line):
    tasks = "".join(f"### {noun} {number}: Work\n{line}\nFiles: a.py\n" for number in (1, 2))
    assert rules(read(f"# Plan\n{start}\n{tasks}", "plan.md")) == {"write-conflict"}


def claude(description, blocked_by=()):
    entries = [("Create a.py", "", []), ("Api", description, list(blocked_by))]
    return read_bytes(
        {
            f"{id}.json": json.dumps({"id": id, "subject": subject, "description": text, "blockedBy": ids}).encode()
            for id, (subject, text, ids) in zip("12", entries, strict=True)
        }
    )


def test_a_wait_that_only_a_description_names_is_reported():
    assert doubts(claude("It depends on task 1."))[0].tasks == ("2",)
    assert not doubts(claude("It depends on task 1.", "1"))
    assert not doubts(claude("It does not depend on task 1. Retry after 1 second."))


def test_a_claude_code_task_has_the_files_of_its_subject():
    task = claude("").tasks[0]
    assert (task.write_set, task.write_set_guessed, task.outputs) == (("a.py",), True, ("a.py",))


@pytest.mark.parametrize("cell", ["after T1 and T2", "T1/T2", "T1+T2", "T1、T2", "T1 ✅, T2."])
def test_a_cell_of_dependencies_sheds_the_words_around_its_ids(cell):
    plan = read(f"|ID|Depends on|\n|-|-|\n|T1||\n|T2||\n|T3|{cell}|\n")
    assert (waits(plan), rules(plan)) == ({"T3<T1", "T3<T2"}, set())


def test_an_agent_is_a_task_only_where_the_tasks_are_called_so():
    assert waits(read("### Agent 1: A\nFiles: a.py\n### Agent 2: B\nDepends on: Agent 1\n", "plan.md")) == {"2<1"}
    assert doubts(outline("Agent 1"))


def test_kiro_waves_run_by_number_and_hold_a_task_once():
    def kiro(*waves):
        block = json.dumps({"waves": [{"id": id, "tasks": list(tasks)} for id, tasks in waves]})
        return read(f"- [ ] 1. A\n- [ ] 2. B\n\n```json\n{block}\n```\n", "tasks.md")

    assert waits(kiro((1, "2"), (0, "1"))) == {"2<1"}
    assert "two waves" in doubts(kiro((0, "12"), (1, "2")))[0].message


def test_files_under_a_key_that_the_tool_ignores_are_reported():
    def gsd(created):
        return read(f"---\nwave: 1\nfiles_modified: [a.py]\nfiles_created: [{created}]\n---\n", "03-01-PLAN.md")

    assert (len(doubts(gsd("b.py"))), len(doubts(gsd("a.py")))) == (1, 0)


def test_a_cursor_todo_that_names_a_wait_is_reported():
    todos = "- {id: a, content: A}\n- {id: b, content: B, dependencies: [a]}\n- {id: c, content: Ship after b}\n"
    assert doubts(read(f"---\ntodos:\n{todos}---\n"))[0].tasks == ("c",)


def test_libraries_under_dependencies_are_no_lost_order_in_a_chain():
    text = "### Task 1: A\nFiles: a.rs\n### Task 2: B\nDependencies: `std::fs`, `anyhow`\nFiles: b.rs\n"
    assert not doubts(read(text, "plan.md"))


def test_what_yaml_takes_for_a_tag_stays_text():
    [task] = read("- id: a\n  writeSet:\n  - src/\n  - !src/a.py\n  check: ! grep -r TODO src\n").tasks
    assert (task.write_set, task.check) == (("src/", "!src/a.py"), ("! grep -r TODO src",))


def test_a_file_called_plan_needs_only_ids_among_other_files():
    assert read_bytes({"plan.yaml": b"- {id: a}\n", "data.yaml": b"- {id: b}\n"}).tasks[0].id == "a"


def test_files_beside_a_plan_are_not_taken_through_a_linked_folder(tmp_path):
    for number, folder in enumerate(("project/backlog/tasks", "elsewhere"), 1):
        (tmp_path / folder).mkdir(parents=True)
        text = f"---\nid: TASK-{number}\ntitle: Work\nstatus: To Do\n---\n"
        (tmp_path / folder / f"task-{number} - Work.md").write_text(text)
    (tmp_path / "project/backlog/completed").symlink_to(tmp_path / "elsewhere")
    assert [task.id for task in load(tmp_path / "project/backlog/tasks").tasks] == ["TASK-1"]


@pytest.mark.parametrize(
    ("prose", "late"),
    [
        ("Order: T1, T2, T3", [("T3",)]),
        ("Do them in this order: T1; T3; T2.", [("T2",)]),
        ("Execution order: T1 T3", []),
        ("In any order: T2, T3", []),
        ("## Order\n\n1. T1\n2. T2 (the API)\n3. T3", [("T3",)]),
        ("## Order\n\n1. T1\n2. T2\n3. T3, in parallel with it", []),
        ("## Order\n\n1. T1\n2. T3", []),
        ("## Order\n\n1. T1\n2. T2\n3. T2 again", []),
        ("## Notes\n\n1. T2 is large\n2. T3 is small", []),
    ],
)
@pytest.mark.parametrize(
    "table",
    [
        "| id | depends on |\n|-|-|\n| T1 | |\n| T2 | T1 |\n| T3 | T1 |\n\n",
        "# Plan\n\n| id | depends on | files |\n|-|-|-|\n| T1 | | a.py |\n| T2 | T1 | b.py |\n| T3 | T1 | c.py |\n\n",
    ],
)
def test_a_listed_order_is_held_against_the_dependencies(table, prose, late):
    assert [finding.tasks for finding in doubts(read(table + prose))] == late
