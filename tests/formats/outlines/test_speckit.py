import pytest

from tests.formats.outlines.reading import read
from tests.formats.tools.reading import column, note
from tests.formats.tools.samples import SPECKIT


def plan_of(text):
    return read("speckit", text)


def test_fields():
    plan = plan_of(SPECKIT)
    assert (plan.title, len(plan.tasks)) == ("Invites", 8)
    assert column(plan, "depends_on") == {"T003": ("T002",), "T005": ("T001", "T002", "T003")}
    assert column(plan, "write_set") == {
        "T002": ("src/models/invite.py",),
        "T003": ("src/api.py",),
        "T005": ("src/mail.py", "src/queue.py"),
        "T008": ("README.md",),
    }
    task = plan.tasks[4]
    assert (task.title, task.group, task.check, task.write_set_guessed) == (
        "Send it",
        "US1",
        ("Send an invite",),
        False,
    )
    assert task.place_of("dependsOn").line == 16
    assert note(plan, "reminder").location.line == 9
    assert column(plan, "write_set_guessed").keys() == {"T002", "T003", "T008"}
    assert '"T003" on "T002"' in note(plan, "its neighbour").message


def test_the_implied_order():
    assert column(plan_of(SPECKIT), "implied_depends_on") == {
        "T002": ("T001",),
        "T003": ("T001",),
        "T004": ("T002", "T003"),
        "T005": ("T004",),
        "T006": ("T002", "T003"),
        "T007": ("T002", "T003", "T006"),
        "T008": ("T005", "T006", "T007"),
    }


@pytest.mark.parametrize(
    "words", ["Depends on US-1 (the mail)", "Depends on the shared store", "After all other stories", "Comes second"]
)
def test_a_story_follows_the_one_above_unless_the_file_frees_it(words):
    plan = plan_of(SPECKIT.replace("Can start after Setup - May integrate with US1", words))
    assert column(plan, "implied_depends_on")["T006"] == ("T005",)


def test_a_ticked_task_does_not_break_the_chain():
    assert plan_of("- [ ] T1 a\n- [x] T2 b\n- [ ] T3 c").tasks[2].implied_depends_on == ("T2", "T1")


def test_a_written_edge_overrules_the_list_and_the_rest_of_the_order_stays():
    plan = plan_of("- [ ] T1 a\n- [ ] T2 b (after T4)\n- [ ] T3 c\n- [ ] T4 d\n- [ ] T5 e")
    assert column(plan, "implied_depends_on") == {"T4": ("T1",), "T3": ("T2",), "T5": ("T3",)}


def test_a_file_to_create_is_an_output():
    plan = plan_of("- [ ] T1 Create the model in src/a.py\n- [ ] T2 Update src/b.py")
    assert column(plan, "outputs") == {"T1": ("src/a.py",)}


def test_a_list_without_ids_is_numbered():
    plan = plan_of(
        "# Tasks\n- [ ] a\n  - [ ] a step\n- [x] b\n- [ ] e\n## Checklist\n- [ ] c\n## Update dependencies\n- [ ] d"
    )
    assert column(plan, "title") == {"T001": "a", "T002": "b", "T003": "e"}
    assert note(plan, "has no id").message.startswith("What looks like a task has no id, and is left out: line 9.")


@pytest.mark.parametrize(
    ("words", "awaited"),
    [
        ("(depends on T001-003)", ("T001", "T002", "T003")),
        ("(requires T1 (the model) and T003)", ("T001", "T003")),
        ("\n  in two lines, blocked by T002", ("T002",)),
        ("(depends only on T001 for the model, T002 for the view; see T003)", ("T001", "T002")),
        ("\n  - blocked_by: T002", ("T002",)),
        ("(depends on T099)", ("T099",)),
        ("\n  - Dependents: T003", ()),
        ("(does not depend on T001; like T002)", ()),
        ("\n  - **Dependencies**:\n    - T001: the model\n    - T002", ("T001", "T002")),
        ("\n  - Depends on: none (can start in parallel with T001)", ()),
    ],
)
def test_written_dependencies(words, awaited):
    assert plan_of(f"- [ ] T001 a\n- [ ] T002 b\n- [ ] T003 c\n- [ ] T004 d {words}").tasks[3].depends_on == awaited


def test_tasks_as_headings():
    plan = plan_of(
        "## Phase 1\n### T001 [P]: Model ✅\n**Files**:\n- `a/x.py`\n- `a/y.py`\n**Estimated Time**: 45 minutes\n"
        "### T002 [P] View\n- [x] T002 first step\n- [ ] T002 second step\n"
        "### T003 - Ship\n**Verification**: `npm test`\n#### Dependencies\n- T001\n"
    )
    assert column(plan, "status") == {"T001": "completed", "T002": "pending", "T003": "pending"}
    assert (plan.tasks[0].write_set, plan.tasks[0].duration.amount) == (("a/x.py", "a/y.py"), 45)
    last = plan.tasks[2]
    assert (last.title, last.check, last.depends_on, last.implied_depends_on) == (
        "Ship",
        ("npm test",),
        ("T001",),
        ("T002",),
    )


@pytest.mark.parametrize("id", ["T013.1", "T013a", "T-013", "T2-001", "T013-FIX", "T013-1", "T013.a", "TASK-013"])
@pytest.mark.parametrize(
    "form", ["- [ ] {} Do it", "* [X] **{}**: Do it", "1. [ ] [{}] [P] Do it", "- [ ] [P] `{}` Do it"]
)
def test_ids_however_they_are_wrapped(id, form):
    assert column(plan_of(form.format(id)), "title") == {id: "Do it"}


def test_a_title_may_start_with_a_path():
    assert column(plan_of("- [ ] T1 .gitignore\n- [ ] T2 `a.py` too"), "title") == {
        "T1": ".gitignore",
        "T2": "`a.py` too",
    }


def test_a_repeated_task_is_kept_but_a_mention_is_not():
    plan = plan_of("## Setup\n- [ ] T1 a\n- [ ] T1 b\n- [ ] T2 c\n## Progress\n- [x] T2 done\n- [x] T1-T2 all")
    assert [task.title for task in plan.tasks] == ["a", "b", "c"]


def test_two_long_parallel_runs_meet_at_a_milestone():
    plan = plan_of("".join(f"### Part\n- [ ] T{n} [P]\n" if n == 600 else f"- [ ] T{n} [P]\n" for n in range(1200)))
    join = plan.tasks[-1]
    assert (join.implied_depends_on, join.duration.amount) == (tuple(f"T{n}" for n in range(600)), 0)
    assert {task.implied_depends_on for task in plan.tasks[600:1200]} == {(join.id,)}


@pytest.mark.parametrize(
    "form",
    ["{} x", "**{}**: x", "[ ] {} x", "-[ ] {} x", "- [ x] {} x", "- [DONE] {}", "- [ ] [Web-UI] {}", "### - [ ] {} x"],
)
def test_other_ways_to_start_a_task(form):
    plan = plan_of(f"## Setup\n{form.format('T001')}\n\n{form.format('T002')}\n  - Depends on: T001\n")
    assert [(task.id, task.depends_on) for task in plan.tasks] == [("T001", ()), ("T002", ("T001",))]


def test_a_checkbox_for_a_range_is_a_task_unless_it_only_sums_up():
    plan = plan_of(
        "## A\n- [ ] T001 a\nT001 comes first.\n- [ ] T002-T004 b\n- [ ] T001-T002 done\n- [ ] T005 - T001 too"
    )
    assert [task.id for task in plan.tasks] == ["T001", "T002", "T005"]


def test_fields_in_a_table_and_bare_hours():
    text = "### T001 a\n**Estimated Hours**: 3\n### T002 b\n| Key | Value |\n|-|-|\n| **Depends on** | T001 |\n"
    first, second = plan_of(text).tasks
    assert (first.duration.amount, second.depends_on) == (180, ("T001",))


@pytest.mark.parametrize("form", ["### Task {0} (T00{0}): Do it", "- [ ] **Step {0} [T00{0}]** — Do it"])
def test_an_id_after_a_running_number(form):
    plan = plan_of(f"{form.format(1)}\n{form.format(2)}\n  Depends on: Task 1 (T001)\n")
    assert column(plan, "title") == {"T001": "Do it", "T002": "Do it"}
    assert (column(plan, "depends_on"), len(plan.findings)) == ({"T002": ("T001",)}, 1)


@pytest.mark.parametrize(
    ("short", "awaited"),
    [
        ("T012a/b", "T012a T012b"),
        ("T012a/b/c", "T012a T012b T012c"),
        ("T012a, c", "T012a T012c"),
        ("T012a-c", "T012a T012b T012c"),
        ("T013/14", "T013 T014"),
        ("T013, 014", "T013 T014"),
        ("T012a, a model", "T012a"),
        ("T013, 500 rows", "T013"),
    ],
)
def test_shortened_ids(short, awaited):
    above = "".join(f"- [ ] {id} x\n" for id in ["T012a", "T012b", "T012c", "T013", "T014"])
    assert plan_of(f"{above}- [ ] T015 x (depends on {short})").tasks[-1].depends_on == tuple(awaited.split())


def test_files_listed_with_a_verb():
    text = "- [ ] T001 x\n  Files:\n  - Create: `a/x.py`\n  - Test: `b/y.py`\n  - Verify: `make test`\n"
    [task] = plan_of(text).tasks
    assert (task.write_set, task.check) == (("a/x.py", "b/y.py"), ("make test",))


SIDE_BY_SIDE = "## Setup\n### T001 [P] a\n### T002 [P] b\n"


@pytest.mark.parametrize(
    ("more", "says"),
    [
        ("- [ ] T012a/b c", '"T012b"'),
        ("- [ ] T003-T005 c", '"T005"'),
        ("### The form (T003)", '"T003"'),
        ("## More\n| T003 | c |", '"T003"'),
        ("## More\n- T003 c", '"T003"'),
        ("```\n- [ ] T003 c", "never closed"),
        ("```py\n- [ ] T003 c\n```sh\nls\n```", "inside a code block"),
        ("<<<<<<< HEAD\n=======", "merge conflict"),
        ("### Task 3: c", "has no id"),
        ("### Clean up\n**Files**: a.py", "has no id"),
        ("## More\n1. [ ] c", "has no id"),
        ("## More\n- [ ] Remember to edit a.py", "has no id"),
        ("## More\n\x1b[32m- [ ] T003 c", '"T003"'),
        ("- [?] T003 c", '"[?]"'),
        ("**Status**: nearly", '"nearly"'),
        ("**Effort**: several weeks", '"several weeks"'),
        ("Starts once T001 is merged.", '"T002" names "T001"'),
        ("**Depends on**: None (T001 must be merged first)", '"T002" names "T001"'),
        ("**Depends on**: the schema", "names no task"),
        ("**Depends on**: T001, Task 7", "names no task"),
        ("**Depends on**: T001 and the schema", "names no task"),
        ("**Requires**: the schema", "unclear"),
        ("### T003 c, after task 1", "names no task"),
        ("## Notes\nDepends on: T001", "left out: line 5"),
        ("## Dependencies\n| T002 | T001 |", "left out: line 5"),
        ("### T003 c\n## Dependencies\n- T003 blocks T001", "contradicts the rest of the plan is left out: line 6"),
    ],
)
def test_nothing_that_may_be_a_task_an_order_or_a_status_is_dropped_in_silence(more, says):
    assert note(plan_of(SIDE_BY_SIDE + more), says).rule == "not-read"


@pytest.mark.parametrize(
    "more",
    [
        "## Notes\nT002 depends on T001.",
        "## Graph\n```\nT001 -> T002\n```",
        "## Dependencies\n```mermaid\ngraph TD\n  T001 --> T002\n```",
        "## Dependencies\n| Task | Depends on |\n|-|-|\n| T002 | T001 |",
        "Depends on T001 for the model.",
    ],
)
def test_an_order_that_is_stated_elsewhere_is_read(more):
    plan = plan_of(SIDE_BY_SIDE + more)
    assert (*plan.tasks[1].depends_on, *plan.tasks[1].implied_depends_on, *plan.tasks[1].by_position) == ("T001",)
    assert all(finding.severity == "info" for finding in plan.findings)


@pytest.mark.parametrize(
    "more",
    [
        "**Depends on**: none (in parallel with T001)",
        "**Blocks**: T003\n### T003 c, like T001\n- [ ] a step",
        "### T003 c\n## Notes\nT003 depends on T001. T001 and T002 are small.",
        "## Dependencies\n- T001 and T002 can run in parallel",
        "## Notes\n- [P] tasks = different files",
    ],
)
def test_what_the_plan_agrees_with_needs_no_note(more):
    assert all(finding.message.startswith("The order is implied") for finding in plan_of(SIDE_BY_SIDE + more).findings)
