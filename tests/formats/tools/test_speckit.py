import pytest

from tests.formats.tools.reading import column, note, read
from tests.formats.tools.samples import SPECKIT
from workgraph.formats.tools.prose import guess_paths


def plan_of(text):
    return read("speckit", {"tasks.md": text})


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
    assert (task.title, task.group, task.check, task.write_set_guessed) == ("Send it", "US1", ("Send an invite",), True)
    assert task.place_of("dependsOn").line == 16
    assert note(plan, "no id such as").location.line == 9
    assert '"T003" on "T002"' in note(plan, "[P] neighbour").message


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


def test_a_written_edge_overrules_the_list():
    plan = plan_of("- [ ] T1 a (after T2)\n- [ ] T2 b")
    assert not column(plan, "implied_depends_on")
    assert '"T2" on "T1"' in note(plan, "close a cycle").message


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


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Test GET /tags/{id} and https://example.com/a.html with Node.js and/or user.save", ()),
        ("Add the page (app/(shop)/[id]/page.tsx).", ("app/(shop)/[id]/page.tsx",)),
        ("Edit **src/a.py:12** and [b](../b.md), using src/c.py", ("src/a.py",)),
        ("Write a Dockerfile, .gitignore and `src/**/*.{ts,tsx}`", ("src/**/*.{ts,tsx}", "Dockerfile", ".gitignore")),
        ("Add a model in src/models/ (it reads config.yaml)", ()),
        ("`a/x.py` (create), `a/y.py` (read only)", ("a/x.py",)),
        ("`src/models/`", ("src/models/",)),
    ],
)
def test_guessing_paths(text, paths):
    assert guess_paths(text) == paths
