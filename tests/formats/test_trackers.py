"""Tables as trackers export them, and as people fill them in."""

import pytest

from tests.formats.shapes import edges, read
from workgraph.formats.native.writing import to_csv


def sound(text):
    plan = read(text)
    assert {finding.severity for finding in plan.findings} <= {"info"}
    return plan


def test_jira():
    link = "issue link (Blocks)"
    plan = sound(
        f"Summary,Issue key,Issue id,Status,Original estimate,Parent,Inward {link},Inward {link},Outward {link}\n"
        "Schema,P-1,1001,Done,7200,,,,P-2\nAPI,P-2,1002,In QA,3600,1004,,,\nUI,P-3,1003,To Do,1800,,P-1,P-2,\n"
        "Backend,P-4,1004,To Do,3600,,,,\n"
    )
    assert edges(plan) == {"P-1": [], "P-2": ["P-1"], "P-3": ["P-1", "P-2"], "P-4": []}
    assert [task.duration.amount for task in plan.tasks] == [120, 60, 30, 0]
    assert plan.tasks[3].implied_depends_on == ("P-2",)
    assert plan.tasks[1].status == "running"


def test_asana():
    plan = sound(
        "Task ID,Completed At,Name,Blocked By (Dependencies),Blocking (Dependencies)\n"
        '11,2026-01-02,Schema,,API\n12,,API,,\n13,,UI,"Schema, 12",\n'
    )
    assert edges(plan) == {"11": [], "12": ["11"], "13": ["11", "12"]}
    assert [task.status for task in plan.tasks] == ["completed", "pending", "pending"]


def test_notion():
    plan = sound('Name,Blocked by\n"A, b",\nC,\nD,"A, b (https://example.com/A-1?x=1), C (C%201.md)"\n')
    assert edges(plan)["D"] == ["A, b", "C"]


def test_github_projects():
    [task] = sound("Title\tURL\tAssignees\tStatus\nSchema\thttps://example.com/1\tauthor\tDone\n").tasks
    assert (task.id, task.agent, task.status) == ("Schema", "author", "completed")


def test_microsoft_project():
    plan = sound(
        "ID,Name,Duration,Predecessors,Outline Level\n1,Build,3 days?,,1\n2,A,1 day?,,2\n3,B,2 days,2FS+1 day,2\n"
        '4,Ship,1 day,"1FS,3SS",1\n'
    )
    assert edges(plan) == {"1": [], "2": [], "3": ["2"], "4": ["1", "3"]}
    assert plan.tasks[1].own_fields is None
    assert [task.duration.amount for task in plan.tasks] == [0, 480, 1440, 480]
    assert any('"3SS"' in finding.message for finding in plan.findings)


@pytest.mark.parametrize("rows", ["a,,,a.py,1h\nb,a,,,1h", "a,,,,1h\nb,a,a,,1h"])
def test_a_parent_that_is_work_of_its_own_keeps_its_time(rows):
    assert read(f"id,Parent issue,deps,files,duration\n{rows}").tasks[0].duration.amount == 60


@pytest.mark.parametrize("cell", ["Task 1, Task 2", "Tasks 1-2", "steps 01 and 02", "schema; API"])
def test_ways_to_name_a_task(cell):
    assert edges(sound(f"|#|Task|Depends on|\n|-|-|-|\n|1|Schema||\n|2|API||\n|3|UI|{cell}|\n"))["3"] == ["1", "2"]


def test_a_label_names_its_row_but_a_shared_title_names_none():
    assert edges(sound("Task,Depends on\nT1: Models,\nT2 Views,T1\n"))["T2 Views"] == ["T1: Models"]
    assert edges(read("id,title,deps\na,Test,\nb,Test,\nc,Ship,Test\n"))["c"] == ["Test"]


def test_a_count_of_files_is_no_path():
    assert sound("id,deps,files\na,,4\n").tasks[0].write_set is None


def test_an_export_is_not_taken_for_a_tracker():
    plan = read("- {id: a, title: A, duration: 1h}\n- {id: b, parent: a, Completed At: soon, dependsOn: [A]}\n")
    assert read(to_csv(plan)).tasks == plan.tasks
