import json

import pytest

import workgraph
from workgraph.render.briefs import hand_out
from workgraph.render.json_report import to_json

GATE = [
    {"id": "a", "status": "done"},
    {"id": "gate", "duration": 0, "dependsOn": ["a"]},
    {"id": "b", "dependsOn": "gate"},
]
AGENTS = [{"id": "web", "allowedWritePrefixes": ["web/"], "allowedHandoffs": []}, {"id": "api"}]


def offered(plan):
    """The tasks that are offered, which must be the same wherever one asks."""
    analysis = workgraph.analyze(plan)
    report = json.loads(to_json(analysis))
    ready = [task["id"] for task in report["tasks"] if task["ready"]]
    assert ready == report["progress"]["canStart"] == [each.id for each in hand_out(analysis).tasks]
    assert [task.id for task in analysis.plan.tasks if hand_out(analysis, task=task.id).tasks] == ready
    return ready


def test_a_milestone_holds_nothing_up_unless_it_is_itself_in_doubt():
    assert offered(GATE) == ["b"]
    assert offered([GATE[0], GATE[1] | {"status": "deferred"}, GATE[2]]) == []
    assert offered([GATE[0], GATE[1] | {"depnds_on": "x"}, GATE[2]]) == []


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"status": "blocked"}, "blocked"),
        ({"status": "Deferred"}, "deferred"),
        ({"depnds_on": ["schema"]}, "depnds_on"),
        ({"dependsOn": ["shcema"]}, "shcema"),
        ({"inputs": ["db/schema.sql"]}, "does not wait"),
        ({"maxAttempts": 0}, "maxAttempts"),
        ({"agent": "web", "writeSet": ["api/"]}, "may write only"),
    ],
)
def test_a_task_with_a_hold_or_a_fault_of_its_own_is_left_out_with_the_reason(fields, reason):
    plan = {"agents": AGENTS, "tasks": [{"id": "schema", "writeSet": ["db/"]}, {"id": "x", **fields}]}
    assert offered(plan) == ["schema"]
    assert reason in workgraph.analyze(plan).progress.not_ready["x"]


def test_a_forbidden_handoff_stops_only_the_task_that_would_take_it():
    tasks = [{"id": "a", "agent": "web"}, {"id": "b", "agent": "api", "dependsOn": ["a"]}]
    assert offered({"agents": AGENTS, "tasks": tasks}) == ["a"]


def test_a_failed_task_leaves_the_plan_short_of_ready():
    task = {"id": "a", "inputs": [], "outputs": ["a.py"], "writeSet": ["a.py"], "check": "pytest"}
    assert workgraph.analyze([task]).verdict.name == "ready"
    verdict = workgraph.analyze([task | {"status": "failed"}]).verdict
    assert verdict.name == "needs-work" and "back to pending" in verdict.summary


def test_a_brief_is_enough_to_work_from():
    tasks = [
        {"id": "db", "title": "Schema", "status": "done", "outputs": ["db/schema.sql"]},
        {"id": "gate", "duration": 0, "dependsOn": ["db"]},
        {"id": "web", "status": "running", "writeSet": ["web/"]},
        {
            "id": "my api",
            "dependsOn": ["gate"],
            "description": "Use a cursor.",
            "writeSet": ["api/"],
            "check": "pytest",
        },
    ]
    [brief] = hand_out(workgraph.analyze(tasks), path="plan.yaml").tasks
    assert brief.brief.split("\n\n") == [
        "Task my api",
        "Use a cursor.",
        "It builds on:\n- db (Schema), which produced db/schema.sql",
        "Change only: api/",
        "Other tasks hold these files now, so leave them alone:\n- web: web/",
        "Check: pytest\nBefore you report, run: workgraph verify plan.yaml --task 'my api=HEAD' --only",
    ]


def test_guessed_files_are_never_a_limit():
    [brief] = hand_out(workgraph.analyze([{"id": "a", "writeSet": ["a.py"], "writeSetGuessed": True}])).tasks
    assert "Change only" not in brief.brief and "mentions a.py" in brief.brief


def test_busy_agents_take_no_more_work():
    tasks = [{"id": "a", "status": "running", "agent": "x"}, *({"id": id, "agent": id[0]} for id in ("x2", "y1", "y2"))]
    assert [each.id for each in hand_out(workgraph.analyze(tasks), agents=2).tasks] == ["x2"]
    handout = hand_out(workgraph.analyze({"agents": [{"id": "x"}, {"id": "y"}], "tasks": tasks}))
    assert [each.id for each in handout.tasks] == ["y1"]
    assert handout.waiting == ['Running: "a".', '2 more tasks can start, given an agent: "x2" and "y2".']


def test_a_brief_claims_no_more_than_the_plan_says():
    tasks = [{"id": id, "writeSet": [f"{id}.py", "NEWS.md"]} for id in "ab"] + [{"id": "c", "writeSet": ["various"]}]
    first, _, vague = hand_out(workgraph.analyze({"tasks": tasks, "sharedWrites": ["NEWS.md"]})).tasks
    assert "Change only: a.py, NEWS.md" in first.brief and "- b: b.py\n1 other task works" in first.brief
    assert "Change only" not in vague.brief


def test_a_task_does_not_start_beside_a_running_one_that_should_have_waited_for_it():
    tasks = [
        {"id": "a", "writeSet": ["x.py"]},
        {"id": "b", "dependsOn": ["a"], "status": "running", "writeSet": ["x.py"]},
    ]
    assert workgraph.analyze(tasks).progress.must_wait == {"a": "b"}
