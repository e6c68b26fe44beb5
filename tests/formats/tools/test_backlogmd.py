from tests.formats.tools.reading import candidates, column, note, read
from tests.formats.tools.samples import BACKLOGMD


def test_tasks():
    (candidate,) = candidates("backlogmd", BACKLOGMD)
    plan = candidate.read()
    assert plan.title == "Shop"
    assert column(plan, "depends_on") == {"task-2": ("task-1", "task-3")}
    assert column(plan, "implied_depends_on") == {"task-2": ("task-2.1",)}
    task = plan.tasks[1]
    assert (task.title, task.kind, task.check) == ("Total: with tax", "feature", ("It adds up",))
    assert [task.write_set for task in plan.tasks] == [None, ("src/cart.ts",), None, None]
    assert not column(plan, "agent")
    assert "task-4" in note(plan, "no id").message


def test_the_last_column_and_the_completed_folder_are_done():
    statuses = column(read("backlogmd", BACKLOGMD), "status")
    assert statuses == {"task-2": "pending", "task-2.1": "running", "task-3": "completed", "task-1": "completed"}


def test_the_archive_is_a_plan_of_its_own_and_not_the_default():
    archived = {"backlog/archive/tasks/task-9 - Old.md": "---\nid: task-9\ntitle: Old\nstatus: To Do\n---\n"}
    found = candidates("backlogmd", archived | BACKLOGMD)
    assert [candidate.name for candidate in found] == ["backlog/tasks", "backlog/archive/tasks"]
