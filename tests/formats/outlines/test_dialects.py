import random

import pytest

from benchmarks.outline_plans import GENERATORS
from tests.formats.outlines.reading import read, waits, warnings
from tests.formats.tools.reading import column, note
from workgraph.errors import ReadError
from workgraph.formats import read_source
from workgraph.model import Source

KIRO = """# Implementation Plan: Scores

- [x] 1. Storage
  - [x] 1.1 Create `src/store.ts`
    - Use the client in `src/client.ts`
    - _Requirements: 2.1, 2.2_
  - [ ]* 1.2 Test it
- [ ] 2. Handlers
- [-] 2.1 Handle scores
  - Modify `src/on.ts`
- [ ] 2.2 Handle resets
  - [ ] 3 retries at most
- [ ] 3. Checkpoint - Ensure all tests pass
"""
WAVES = '```json\n{"waves": [{"id": 0, "tasks": ["1.1"]}, {"wave": 1, "tasks": ["1.2", "2"]}]}\n```\n'


def test_kiro():
    plan = read("kiro", KIRO)
    assert (plan.title, warnings(plan)) == ("Scores", [])
    assert [task.id for task in plan.tasks if task.is_milestone] == ["1", "2"]
    assert {task.id: task.status for task in plan.tasks if task.status != "pending"} == {
        "1.1": "completed",
        "2.1": "running",
    }
    assert waits(plan) == {"1": "1.1 1.2", "1.2": "1.1", "2": "2.1 2.2", "2.1": "1.2", "2.2": "2.1", "3": "2.2"}
    assert column(plan, "by_position").keys() == {"1.2", "2.1", "2.2", "3"}
    assert column(plan, "write_set") == {"1.1": ("src/store.ts",), "2.1": ("src/on.ts",)}
    assert column(plan, "outputs") == {"1.1": ("src/store.ts",)}
    assert plan.tasks[1].description == "- Use the client in `src/client.ts`\n- _Requirements: 2.1, 2.2_"


def test_kiros_waves_replace_the_list_and_a_checkpoint_follows_what_is_above_it():
    plan = read("kiro", KIRO + WAVES)
    assert {id: waits(plan)[id] for id in ("1.2", "2.1", "2.2", "3")} == {
        "1.2": "1.1",
        "2.1": "1.1",
        "2.2": "1.1",
        "3": "1.2 2.1 2.2",
    }
    assert (column(plan, "wave"), warnings(plan)) == ({"1.2": 1, "2.1": 1, "2.2": 1}, [])
    assert column(plan, "by_position").keys() == {"3"}


@pytest.mark.parametrize(
    ("old", "new", "says", "line"),
    [
        ('"1.2", ', "", "in no wave", 7),
        ('"1.2"', '"1.2", "9.9"', '"9.9"', 14),
        ("]}]}", "]}", "not valid JSON", 15),
        ('["1.1"]', '"1.1"', "a list of ids", 14),
        ('{"waves"', '{"dependencies": {"2.2": ["2.1"]}, "waves"', '"dependencies"', 14),
        ('{"waves"', '{"e": [], "a": [], "d": [], "b": [], "c": [], "waves"', '"e", "a", "d", "b" and "c"', 14),
    ],
)
def test_faults_in_the_waves(old, new, says, line):
    finding = note(read("kiro", KIRO + WAVES.replace(old, new)), says)
    assert (finding.severity != "info", finding.location.line) == (True, line)


def test_cc_sdd_marks_and_dependencies():
    text = "- [ ] 1. a\n- [ ] 2. b\n- [ ] 2.1 (P) c\n- [ ] 2.2 (P) d\n  - _Depends: 1_\n- [ ] 3. e\n"
    plan = read("kiro", text)
    assert waits(plan) == {"2": "2.1 2.2", "2.1": "1", "2.2": "1", "3": "2.1 2.2"}
    assert (plan.tasks[3].title, column(plan, "depends_on")) == ("d", {"2.2": ("1",)})


def test_parents_that_are_marked_start_together():
    plan = read("kiro", "- [ ] 1. a\n- [ ] 2. (P) b\n- [ ] 2.1 c\n- [ ] 3. (P) d\n- [ ] 3.1 e\n- [ ] 4. f\n")
    assert waits(plan) == {"2": "2.1", "2.1": "1", "3": "3.1", "3.1": "1", "4": "2.1 3.1"}


def test_a_parent_with_files_of_its_own_works_after_its_subtasks():
    plan = read("kiro", "- [ ] 1. a\n  - Edit `a.py`\n  - [ ] 1.1 b\n- [ ] 2. c\n")
    assert (waits(plan), column(plan, "write_set")) == ({"1": "1.1", "2": "1"}, {"1": ("a.py",)})


def test_openspec():
    plan = read(
        "openspec", "## 1. A\n- [x] 1.9 Add `a.py`\n- [ ] 1.10 Fix it and verify `pytest t.py` passes\n- [ ] More\n"
    )
    assert column(plan, "group") == {"1.9": "1. A", "1.10": "1. A"}
    assert (column(plan, "check"), column(plan, "write_set")) == (
        {"1.10": ("verify `pytest t.py` passes",)},
        {"1.9": ("a.py",)},
    )
    assert [finding.location.line for finding in warnings(plan)] == [4]


def test_an_openspec_change_without_numbers():
    plan = read("openspec", "## 1. A\n- [x] a\n- [ ] b\n")
    assert (plan.format, waits(plan)) == ("openspec", {"T002": "T001"})


SUPERPOWERS = """### Task 1: Writer

**Files:**
- Create: `a.py`
- Modify: `cli.py:10-20` (the flag)
- Test: `test_a.py`

**Interfaces:**
- Consumes: nothing
- Produces: `write(rows)`

- [x] **Step 1: Fail**

Run: `pytest -k new`
Expected: FAIL with "not defined"

- [x] **Step 2: Pass**

Run:
```bash
pytest
```
Expected: all pass

### Task 2: Docs

**Files:**
- No source edits

- Consumes: `write(rows)` from Task 1

- [x] **Step 1: Look**
- [ ] **Step 2: Look again**

Run: `curl localhost`
Expected: a table
"""


def test_superpowers():
    first, second = read("superpowers", SUPERPOWERS).tasks
    assert (first.write_set, first.write_set_guessed) == (("a.py", "cli.py", "test_a.py"), False)
    assert (first.inputs, first.outputs, first.check) == (("cli.py",), ("a.py", "`write(rows)`"), ("pytest",))
    assert (first.status, second.status, second.write_set) == ("completed", "running", ())
    assert second.check == ("The output of curl localhost is as expected: a table",)
    assert (second.implied_depends_on, second.by_position) == (("1",), ())


def test_the_newest_superpowers_plan_is_the_default():
    files = {f"docs/superpowers/plans/2026-0{month}-01-a.md": SUPERPOWERS for month in (1, 3, 2)}
    assert "2026-03" in read_source(Source(files)).location.file


def test_a_route_that_a_task_produces_is_no_file():
    [task] = read("superpowers", "### Task 1: a\n- Produces: `GET /admin`, `/admin/a.css`\n- Produces: `a.py`").tasks
    assert task.outputs == ("`GET /admin`, `/admin/a.css`", "a.py")


def test_a_step_that_runs_the_tests_is_a_check_and_their_file_an_output():
    step = "- [ ] **Step {}**\n```bash\n{}\n```\n".format
    steps = (
        step("1: Run tests to see them fail", "make a") + step("2: Run tests", "make b") + step("3: Commit", "git ci")
    )
    [task] = read("superpowers", f"### Task 1: a\n**Files:**\n- Modify: `a.py`\n- Test: `t.py`\n{steps}").tasks
    assert (task.check, task.outputs) == (("make b",), ("t.py",))


@pytest.mark.parametrize("line", ["###Task 2: b", "**Task 2: b**", "> ### Task 2: b", "### Tsak 2: b\nFiles: b.py"])
def test_a_task_in_another_form_than_the_rest_is_reported(line):
    [finding] = warnings(read("superpowers", f"### Task 1: a\n{line}\n"))
    assert (finding.rule, finding.location.line) == ("not-read", 2)


def test_a_list_of_files_ends_where_another_list_starts():
    [task] = read("superpowers", "### Task 1: a\n**Files:**\n- `a.py`\n\n- `b.py`\n\n1. Add a test\n").tasks
    assert task.write_set == ("a.py", "b.py")


def test_work_packages_are_the_tasks_of_a_list_that_has_them():
    text = "## Work Package WP01: a\n- [x] T001 b\n## Work Package WP02: c\n"
    text += "### Dependencies\n- WP01\n### Steps\n- [ ] T002 d"
    plan = read_source(Source({"tasks.md": text}))
    assert (column(plan, "status"), waits(plan)) == ({"WP01": "completed", "WP02": "pending"}, {"WP02": "WP01"})


def test_a_file_in_the_title_that_the_list_lacks_puts_the_list_in_doubt():
    plan = read(
        "outline", "### Task 1: Edit src/a.py\nFiles: b.py\n### Task 2: Add c.py, tests for d.py\nFiles: src/c.py"
    )
    assert column(plan, "write_set") == {"1": ("b.py", "src/a.py"), "2": ("src/c.py",)}
    assert column(plan, "write_set_guessed").keys() == {"1"}


EPICS = "## Epic 1A: A\n### Story 1A.1: a\n**Acceptance Criteria:**\n\n**Given** b\n**Then** c\n### Story 1A.2: d\n"


def bmad(statuses):
    return read_source(Source({"plans/epics.md": EPICS, "work/sprint-status.yaml": f"development_status:\n{statuses}"}))


def test_bmad():
    plan = bmad("  epic-1a: done\n  1a-1-a: done\n  1a-2-d: review\n  2-1-other: backlog")
    assert (column(plan, "status"), warnings(plan)) == ({"1A.1": "completed", "1A.2": "running"}, [])
    assert (plan.tasks[0].check, plan.tasks[0].group) == (("**Given** b", "**Then** c"), "Epic 1A: A")
    assert read_source(plan.source) == plan


@pytest.mark.parametrize(
    ("statuses", "says"),
    [("  1a-1-a: nearly", '"nearly"'), ("  1a-3-new: backlog", '"1a-3-new"'), ("  [", "cannot be read")],
)
def test_faults_in_the_sprint_file(statuses, says):
    finding = note(bmad(statuses), says)
    assert (finding.rule, finding.location) == ("not-read", ("work/sprint-status.yaml", 2))


@pytest.mark.parametrize(
    "form",
    [
        "### Task {n}: {title}\n**Depends on:** {waits} | **Files:** `{file}`\n",
        "## Task {n} — {title}\n- **Dependencies**: {waits}\n- **Files to modify**:\n  - `{file}` - the rest\n",
        "### Step {n}. {title}\n#### Depends on\n{waits}\n#### Files\n- {file}\n",
        "### {n}. {title}\nDepends on: {waits}. Files: {file}\n",
        "### Task {n}: {title}\n| Field | Value |\n|-|-|\n| Blocked by | {waits} |\n| Files | {file} |\n",
        "**Task {n}: {title}**\n- Depends on: {waits}\n- Files: {file}\n",
        "Task {n}: {title}\nDepends on: {waits}\nFiles: {file}\n",
        "{n}. **{title}**\n   - *Depends on:* {waits}\n   - *Files:* {file}",
        "**{n}. {title}**\nDepends on: {waits}\nFiles: {file}\n",
        "{n}. **{title}**\n- Depends on: {waits}\n- Files: {file}",
        "{n}. {title} — Depends on: {waits}; Files: {file}",
        "{n}) {title} (depends on {waits})\n   Files: {file}",
        "- [ ] {n}. {title}\n  - **Depends on: {waits}**\n  - Files: {file}",
        "- **Task {n}:** {title}\n  - Prerequisites: {waits}\n  - File: {file}",
    ],
)
def test_outlines_as_models_write_them(form):
    rows = [(1, "Schema", "None", "db/a.sql"), (2, "Api", "Task 1", "api.py"), (3, "Admin", "#1", "api.py")]
    tasks = "\n".join(form.format(n=n, title=title, waits=waits, file=file) for n, title, waits, file in rows)
    plan = read_source(
        Source({"answer.md": f"# Shop\n\n## Goals\n1. Fast\n2. Small\n\n## Tasks and their dependencies\n\n{tasks}\n"})
    )
    assert (plan.format, waits(plan), warnings(plan)) == ("outline", {"2": "1", "3": "1"}, [])
    assert [(task.title, task.write_set, task.write_set_guessed) for task in plan.tasks] == [
        (title, (file,), False) for _, title, _, file in rows
    ]


PHASES = "## Phase 1: A\n### Task 1.1: a\n### Task 1.2: b\n### Task 1.3: c\n"
PHASES += "## Phase 2: B\n### Task 2.1: d\n### Task 2.2: e\n"


@pytest.mark.parametrize(
    ("words", "awaited"),
    [
        ("Tasks 1.1, 1.3", "1.1 1.3"),
        ("1.1 and 2.1", "1.1 2.1"),
        ("Tasks 1.1–1.3", "1.1 1.2 1.3"),
        ("1.1-1.2 (the model, 2 tables)", "1.1 1.2"),
        ("Task 1.1 (schema), Task 1.2 — for the types", "1.1 1.2"),
        ("Phase 1 complete", "1.1 1.2 1.3"),
        ("Phases 1-2", "1.1 1.2 1.3 2.1"),
        ("All previous tasks", "1.1 1.2 1.3 2.1"),
        ("Task 1.1, in parallel with Task 2.1", "1.1"),
        ("Task 9.9", "9.9"),
        ("—", ""),
    ],
)
def test_ways_to_name_dependencies(words, awaited):
    plan = read("outline", f"{PHASES}**Depends on:** {words}\n")
    assert (plan.tasks[-1].depends_on, warnings(plan)) == (tuple(awaited.split()), [])


@pytest.mark.parametrize("words", ["the schema", "Task 1.1, Node.js 18+", "Phase 7", "2 days of soak"])
def test_a_dependency_that_is_no_task_is_reported(words):
    [finding] = warnings(read("outline", f"{PHASES}**Depends on:** {words}\n"))
    assert (finding.rule, finding.tasks, finding.may_hide_edge, finding.location.line) == (
        "not-read",
        ("2.2",),
        True,
        8,
    )


@pytest.mark.parametrize(
    ("tasks", "more", "order"),
    [
        (["", "", "", ""], "", {"2": "1", "3": "2", "4": "3"}),
        (["none", "1", "1", ""], "", {"2": "1", "3": "1", "4": "2 3"}),
        (["", "", "1", "2"], "", {"3": "1", "4": "2"}),
        (["", "", "", "1"], "", {"2": "1", "3": "2", "4": "1"}),
        (["", "", "", ""], "After Task 1, Tasks 2 and 3 can run in parallel.", {"2": "1", "3": "1", "4": "2 3"}),
        (["", "", "", ""], "Tasks 2 and 3 cannot run in parallel.", {"2": "1", "3": "2", "4": "3"}),
        (["", "", "", ""], "- Task 1 → Task 3\n- Task 4 depends on Task 2", {"3": "1", "4": "2"}),
        (["", "", "", ""], "| Task | Depends on |\n|-|-|\n| 1 | - |\n| 2 | - |\n| 3 | 1 |", {"3": "1", "4": "2 3"}),
        (
            ["", "", "", ""],
            "| Task | Wave |\n|-|-|\n| 1 | 1 |\n| 2 | 2 |\n| 3 | 1 |\n| 4 | 3 |",
            {"2": "1 3", "4": "2"},
        ),
    ],
)
def test_where_the_order_comes_from(tasks, more, order):
    text = "".join(f"### Task {n}: a\n" + f"Depends on: {each}\n" * bool(each) for n, each in enumerate(tasks, 1))
    plan = read("outline", f"{text}## Dependencies\n{more}\n")
    assert (waits(plan), warnings(plan)) == (order, [])


def test_what_a_phase_waits_for_binds_each_of_its_tasks():
    plan = read("outline", PHASES.replace("B\n", "B\n**Prerequisites**: Phase 1\n"))
    assert (waits(plan)["2.2"], plan.tasks[-1].by_position) == ("1.1 1.2 1.3 2.1", ("2.1",))


def test_numbered_headings_without_labels_are_tasks_in_a_tasks_file():
    assert waits(read_source(Source({"tasks.md": "### 1. a\n### 2. b\n"}))) == {"2": "1"}


def test_numbers_that_start_again_in_each_phase():
    text = "## Phase 1\n### Task 1: a\n## Phase 2\n### Task 1: b\nDepends on: none\n### Task 2: c\nDepends on: Task 1\n"
    assert waits(read("outline", text)) == {"2.2": "2.1"}


@pytest.mark.parametrize(
    ("more", "state"),
    [
        (" ✅", ("completed", None)),
        (" ✅ Ready to start", ("pending", None)),
        (" (blocked)", ("pending", "blocked")),
        (": Mark an order COMPLETE on payment", ("pending", None)),
        ("\n**Status:** In Progress (since May)", ("running", None)),
        ("\n**Status:** Not Started\n- [x] a", ("pending", None)),
        ("\n- [x] a\n- [X] b", ("completed", None)),
    ],
)
def test_the_status_of_a_heading(more, state):
    [task] = read("outline", f"### Task 1{more}").tasks
    assert (task.status, task.hold) == state


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.md", "# Tool\n## Install\n1. Clone it\n2. Build it\n### Task 1: Try\n### Task 2: Share\n"),
        ("guide.md", "# Guide\n### Step 1: Install\nPrerequisites: Node 18\n### Step 2: Run\n"),
        ("design.md", "# Design\n## 1. Goals\n## 2. Storage\nDependencies: Postgres\n"),
    ],
)
def test_a_document_is_no_plan(name, text):
    with pytest.raises(ReadError, match="No plan"):
        read_source(Source({name: text}))


@pytest.mark.parametrize("format", GENERATORS)
def test_a_plan_that_is_cut_short_anywhere_is_read_or_refused_with_a_cause(format):
    files = GENERATORS[format](random.Random(1), 4)
    name, text = next(iter(files.items()))
    for end in range(1, len(text), 7):
        try:
            plan = read_source(Source(files | {name: text[:end]}))
        except ReadError as error:
            assert error.cause
        else:
            assert text[:end].count("```") % 2 == 0 or warnings(plan), end
