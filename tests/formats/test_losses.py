"""What may be an order, a task, a path, a status or a size is read or reported, and what is none of them is left be."""

import pytest

from tests.formats.shapes import read
from workgraph import analyze


def waits(plan):
    """`b<a` for each edge, written or implied."""
    return {f"{task.id}<{id}" for task in plan.tasks for id in task.depends_on + task.implied_depends_on}


def doubts(plan):
    return [finding for finding in plan.findings if finding.severity != "info"]


def table(*rows):
    header, *body = rows
    return "\n".join([f"|{header}|", "|-" * (header.count("|") + 1) + "|", *(f"|{row}|" for row in body)]) + "\n\n"


FILES = table("ID|Task|Files", "T1|Schema|a.py", "T2|Build the API|b.py", "T3|Docs|c.py")
LINKED = table("ID|Task|Depends on|Files", "T1|Schema||a.py", "T2|Build the API|T1|b.py", "T3|Docs|T1|c.py")
FORK = {"T2<T1", "T3<T1"}


@pytest.mark.parametrize(
    "text",
    [
        *(f"ID,{heading}\nT1,\nT2,T1\nT3,T1" for heading in ("Abhängigkeiten", "依赖", "Starts after", "Riippuu")),
        "ID,Task,Gate\nT1,Schema,-\nT2,API,Schema\nT3,Docs,task 1",
        "ID;Deps\nT1;\nT2;1\nT3;T1 (the schema, at least)",
        "ID,Deps\nT1,None (first task)\nT2,T1 (parallel with T3)\nT3,T1 (not blocked by T2)",
        *(
            f"ID,{h}\nT1,{a}\nT2,{b}\nT3,{b}"
            for h, a, b in [("Wave", 9, 10), ("Batch", "A", "B"), ("Wave #", "W0", "final")]
        ),
        "ID,Phase\nT1,Wave 1\nT2,Wave 2: Build\nT3,Wave 2: Build",
        "ID,Files\nWave 1,\nT1,a.py\nWave 2,\nT2,b.py\nT3,c.py",
        "Task Name,Predecessors\nT1,\nT2,1FS\nT3,1",
        "## Wave 1\n" + table("ID|Files", "T1|a.py") + "## Wave 2\n" + table("ID|Files", "T2|b.py", "T3|c.py"),
        "ID,Phase,Deps\nT1,1,\nT2,2,Phase 1\nT3,2,all phase 1 tasks",
        "## Wave 1\n```sh\n# Wave 9\n```\n### Tasks\n"
        + table("Task|Title|Branch", "T1|A|x")
        + "## Wave 2\n### Tasks\n"
        + table("Task|Title|Depends on", "T2|B|", "T3|C|Wave 1"),
        FILES + table("Task|Depends on", "T2|T1", "T3|T1"),
        FILES + table("Task|Depends on", "Build the API|Schema", "T3 (docs)|Schema"),
        FILES + table("Task|Depends on", "T2-T3|T1"),
        FILES + table("Task|Blocks", "T1|T2, T3"),
        FILES + table("Wave|Tasks|Effort", "1|T1|", "2|T2, T3|5h"),
        FILES + table("Predecessor|Successor", "T1|T2", "T1|T3"),
        table("Task|Depends on", "T2|T1", "T3|T1") + FILES,
        table("ID|Task|Duration", "T1|A|1h") + table("ID|Task|Depends on", "T2|B|T1", "T3|C|T1"),
        "ID,Files\nT1,a.py\nT2,b.py\nT3,c.py\n\nTask,Depends on\nT2,T1\nT3,T1\n",
        "Task,Deps\nT2,T1\nT3,T1\n\nFiles\nID,Title,Files\nT1,A,a.py\nT2,B,b.py\nT3,C,c.py\n",
        "ID\tDeps\nT1\t-\nT2\tT1\nT3\tT1\n\nT1 has to go first.\nThanks!\n",
        "ID,Task,Deps\nT1,A,\nT2,B,T1\nT3,C,T1\n\nAlso, if you like, I can add tests.\nSure, just ask.\n",
        LINKED + "T2 and T3 can run in parallel after T1. T3 does not depend on T2.\n\nCritical path: T1 → T2",
        LINKED + "- Wave 1: T1\n- Wave 2: T2, T3 (in parallel)\n\n### T2\nCreate `b.py` with Node.js, after 3 tries.",
        LINKED + table("ID|Risk|Owner", "R1|Late|Lead") + table("#|Question", "1|Why?", "2|How?"),
        LINKED + table("Wave|Tasks", "1|1", "2|2"),
        LINKED + "<!--\n" + table("ID|Depends on", "T9|") + "-->",
        "ID,Deps,Related,Parallel with,Priority,Sprint\nT1,,,,1,1\nT2,T1,T3,T3,2,2\nT3,T1,T2,T2,2,2",
        "ID,Deps,Notes,Spec\nT1,,Needs a review,a.md\nT2,T1,After T1. See T3,a.md\nT3,T1,Independent of T2,b.md",
        "- {id: T1, wave: 1}\n- {id: T2, wave: 2, deps: T1}\n- {id: T3, wave: 2, deps: T1, timeout: 5m, parallel: no}",
        "risks: [{id: R1, title: Late}]\nwaves: [[T1], [T2, T3]]\ntasks: {T1: {}, T2: {deps: T1}, T3: {deps: T1}}",
        "- {id: T1, steps: [a, b], criteria: [{id: C1, text: x}]}\n- {id: T2, deps: T1}\n- {id: T3, deps: T1}",
    ],
)
def test_an_order_is_read_and_nothing_is_in_doubt(text):
    plan = read(text)
    assert (sorted(task.id for task in plan.tasks), waits(plan), doubts(plan)) == (["T1", "T2", "T3"], FORK, [])


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"ID,Task,Deps\nT1,Schema,\nT2,API,{cell}"
            for cell in ("None (T1 must be merged first)", "- (needs Schema)")
        ),
        "ID,Deps\nT0,\nT1,\nT2,T0 (and T1)",
        "ID,Deps\nT1,\nT2,none (once legal agrees)",
        *(
            f'ID,Task,Deps,Notes\nT1,Schema,,\nT2,API,,"{note}"'
            for note in (
                "Must run after T1.",
                "Easy. T1 has to land first",
                "Can't start until the schema is merged",
                "not in parallel with T1",
                "parallel with others, after task 1",
                "T1",
            )
        ),
        "ID,Notes\nT1,Do this before T2\nT2,",
        "ID,Task\nT1,Schema\nT2,API (after T1)",
        "ID,Status\nT1,todo\nT2,Blocked by T1",
        "ID,Conflicts with\nT1,\nT2,T1",
        "ID,Seuraajat\nT1,T2\nT2,",
        "ID,Wave\nT1,backend\nT2,frontend",
        "ID,Wave\nT1,1\nT2,1 (sequential)",
        "## Wave 1 (sequential)\n" + FILES,
        "ID,Wave\nT0,1\nT1,2\nT2,",
        *(f"ID,{heading}\nT1,1\nT2,2" for heading in ("Order", "Phase", "Sprint", "Stage", "Parallel group")),
        "ID,Start date\nT1,2026-01-05\nT2,2026-01-12",
        "ID,Upstream\nT1,\nT2,all of the above",
        "ID,Parallel\nT1,yes\nT2,no",
        "## Phase 1\n" + table("ID|Files", "T1|a.py") + "## Phase 2\n" + table("ID|Files", "T2|b.py"),
        "ID\tTask\nT1\tSchema\nT2\tAPI\n\nT2 has to wait for T1.",
        *(
            FILES + prose
            for prose in (
                "T2 depends on T1.",
                "Order: T1 → T2",
                "After T1, start T2.",
                "Do the schema first, then build the API.",
                "## Dependencies\n- **T2**: T1",
                "### T2: The API\n**Depends on:** T1",
                "Wave 1: T1, T3\nWave 2: T2",
                "```\nT1 --> T2\n```",
            )
        ),
        "- {id: T1, wave: 1}\n- {id: T2, wave: 2}",
        "- {id: T1}\n- {id: T2, description: Starts once T1 is done.}",
        "- {id: T1}\n- {id: T2, vorher: [T1]}",
        "executionOrder: [T1, T2]\ntasks: {T1: {}, T2: {}}",
        "phases: [{name: A, members: [T1]}, {name: B, members: [T2]}]\ntasks: {T1: {}, T2: {}}",
        "notes: T2 must follow T1; T1 goes before T2\ntasks: {T1: {}, T2: {}}",
    ],
)
def test_an_order_that_is_not_read_keeps_its_task_from_starting(text):
    [finding] = doubts(read(text))
    assert (finding.rule, finding.may_hide_edge, "T2" in finding.tasks) == ("not-read", True, True)
    assert finding.location.line


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("tasks: [{id: a}]\nfollowUpTasks: [{id: b}]", "followUpTasks"),
        ("tasks: [{id: a}]\nlater: {b: {files: [a.py]}}", "later"),
        ("tasks: [{id: a}]\nsteps: [{id: b, needs: a}]", "steps"),
        ("tasks: [{id: a}]\nphase2: {tasks: [{title: Ship}]}", "tasks"),
        ("tasks: [{id: a}]\nbacklog: [Ship it]", "backlog"),
        ("tasks: [{id: a}]\nownership: {a: [a.py]}", "ownership"),
        ("- {id: a, subtasks: [{id: a1, title: Part}]}", "subtasks"),
        ("- {id: a, parts: [{name: Part, files: [a.py]}]}", "parts"),
        ("- {id: a, writeSet: [a.py], filesCreated: [b.py]}", "b.py"),
        ("- {id: a, writeSet: [a.py], meta: {deletes: [b.py]}}", "b.py"),
        ("- {id: a, writeSet: [a.py], changes: [{path: b.py, action: create}]}", "b.py"),
        ("- {id: a, writeSet: [a.py], notes: Also updates package.json.}", "package.json"),
        ("agents: [{id: d, forbidden: [src/auth/]}]\ntasks: [{id: a}]", "forbidden"),
        ("- {id: a, effort: 3d}", "3d"),
        ("- {id: a, estimatedHours: 4}", "estimatedHours"),
        ("- {id: a, blocked: true}", "blocked"),
        ("- {id: a, state: failed}", "failed"),
        ("- {id: a, status: cancelled}\n- {id: b, deps: a}", "never done"),
        ("ID,Files,Tiedostot\na,a.py,src/b.py", "src/b.py"),
        ("ID,Effort\na,several weeks", "several weeks"),
        ("ID,Deps,Backend effort (days)\na,,3", "Backend effort"),
        ("ID,Deps,Size\na,,XL", "XL"),
        ("ID,Deps,Kesto\na,,3 days", "3 days"),
        ("ID,Deps,Tila\na,,blocked", "blocked"),
        ("ID,Files\na,#REF!", "#REF!"),
        ("ID,Parent,Duration\na,,5d\nb,a,1h", "parent's duration"),
        ("ID,Deps,Duration\n1,,2\n2,1FS+50%,2", "50%"),
        ("ID,Deps,Files\n1,,a.py\n2,1SS,a.py", "1SS"),
        ("ID,Riippuu,Files\nT1,,a.py\nT2,T1,a.py", "Riippuu"),
        ("Task,Predecessors\nA,\n,\nB,1\nC,2", "row numbers"),
        *((f"ID,Status\na,{cell}", cell) for cell in ("✅ Approved", "Done (except tests)", "Done?", "[ ] Done", "❌")),
        (FILES + "- T4: Deploy", "T4: Deploy"),
        (FILES + "### T1\nFiles: `a.py`, `d.py`", "d.py"),
        (FILES + "## Files\n- T1: a.py, d.py", "d.py"),
        (FILES + table("Task|Status", "T1|done", "T9|done"), "T9"),
        (table("ID|Deps|Duration", "T1||1h") + table("ID|Duration", "T1|1d"), "duration"),
        (table("#|Task|Files", "1|Schema|a.py") + table("#|Task|Files", "1|API|a.py"), "left out"),
        (table("#|Task|Files", "1|Schema|a.py") + table("#|Task|Deps", "1|API|", "2|UI|1"), "left out"),
    ],
)
def test_what_is_not_read_is_quoted_in_a_warning(text, says):
    [finding] = doubts(read(text))
    assert finding.rule == "not-read"
    assert says in finding.message


@pytest.mark.parametrize(
    ("heading", "cell", "state"),
    [
        *(("Status", cell, "completed") for cell in ("✅", "[x] 76e6", "✔️ 2026-01-02", "Merged in #12", "Erledigt")),
        *(("Status", cell, "pending") for cell in ("✅ Ready to start", "🔲", "Not done", "[ ]")),
        *(("Status", cell, "blocked") for cell in ("⛔", "Blocked on legal", "Waiting for design")),
        ("Status", "On hold (budget)", "on hold"),
        ("State", "In progress - 50%", "running"),
        ("Done", "TRUE", "completed"),
        ("% Complete", "40%", "running"),
        ("% Complete", "100%", "completed"),
    ],
)
def test_a_status_as_people_write_it(heading, cell, state):
    plan = read(f"ID,{heading}\na,{cell}")
    assert (plan.tasks[0].hold or plan.tasks[0].status, doubts(plan)) == (state, [])


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("Task Name,Duration,Predecessors\nDesign,2d,\nBuild,3d,1", 2400),
        ("Task,Duration,Predecessors\nA,1h,\nB,2h,2\nC,4h,3", 420),  # by the numbers in a spreadsheet's margin
        ("WBS,Duration,Predecessors\n1,1h,\n1.1,2h,1\n1.2,4h,2\n2,8h,3", 900),
        ("ID,Duration,Predecessors\n1,2 days,\n2,1 day,1FS+3 days", 2880),
        ("ID,Duration,Deps\nT1,1h,\nT2,1h,T1 (+2h)", 240),
        ("ID,Deps,Estimated time\n1,,2:30\n2,1,4:00", 390),
        ("ID,Deps,Duration \uff08h\uff09\na,,2", 120),
        ("ID,Deps,Story points\na,,13\nb,a,3 pts", 16),
        ("ID,Deps,Duration\nSum up results,,1h\nStage the release,Sum up results,", 120),
    ],
)
def test_sizes_and_lags(text, span):
    plan = read(text)
    assert (analyze(plan).estimate.span, doubts(plan)) == (span, [])


@pytest.mark.parametrize(
    ("created", "changed", "files"),
    [
        ("none", "TBD", None),
        ("none", "", None),
        ("none", "none", ()),
        ("a.py", "?", ("a.py", "TBD")),
        ("a.py", "", ("a.py",)),
    ],
)
def test_files_are_known_only_if_no_column_says_otherwise(created, changed, files):
    assert read(f"ID,Files to create,Files to modify\na,{created},{changed}").tasks[0].write_set == files


@pytest.mark.parametrize(
    ("ids", "cell", "meant"),
    [
        (("TASK-API-001", "TASK-UI-001"), "API-001", "TASK-API-001"),
        (("TASK-API-001", "TASK-UI-001"), "001", "001"),
        (("TASK-B032", "TASK-F632"), "B032", "TASK-B032"),
        (("oauth2", "login"), "2", "2"),
        (("build-api", "ship"), "api", "api"),
    ],
)
def test_the_end_of_an_id_names_its_task_only_beyond_doubt(ids, cell, meant):
    assert read(f"ID,Deps\n{ids[0]},\n{ids[1]},{cell}").tasks[1].depends_on == (meant,)


def test_a_closed_parent_finishes_no_open_child():
    assert read("ID,Parent,Status\na,,done\nb,a,todo").tasks[1].status == "pending"


def test_a_row_for_each_file_adds_to_the_tasks():
    plan = read(table("File|Task", "a.py|1", "b.py|1", "b.py|2") + table("#|Task|Deps", "1|Schema|", "2|API|1"))
    assert [(task.title, task.write_set) for task in plan.tasks] == [("Schema", ("a.py", "b.py")), ("API", ("b.py",))]


def test_large_waves_take_few_edges():
    plan = read("ID,Wave\n" + "".join(f"t{number},{number // 500}\n" for number in range(1500)))
    assert len(waits(plan)) == 2000
    assert (analyze(plan).estimate.span, doubts(plan)) == (3, [])


def test_a_completed_wave_passes_on_the_wait():
    assert "c<a" in waits(read("ID,Wave,Status\na,1,todo\nb,2,done\nc,3,todo"))
