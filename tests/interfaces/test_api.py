import pickle

import pytest

import workgraph


def test_load_and_analyze(tmp_path):
    (tmp_path / "plan.yaml").write_text("- {id: a, duration: 1h}\n- {id: b, duration: 2h}")
    analysis = workgraph.analyze(workgraph.load(tmp_path / "plan.yaml"), agents=1)
    assert (analysis.ok, analysis.estimate.span, analysis.estimate.schedule.finish) == (True, 120, 180)


def test_python_values_are_read_like_a_files():
    analysis = workgraph.analyze([{"id": 1, "maxAttempts": 2.0}, {"id": "2", "depends_on": (1,), "duration": None}])
    assert [(task.id, task.depends_on, task.max_attempts) for task in analysis.plan.tasks] == [
        ("1", (), 2),
        ("2", ("1",), 1),
    ]


def test_validate_raises_one_error_that_holds_them_all():
    with pytest.raises(workgraph.InvalidPlanError) as raised:
        workgraph.validate([{"id": "a", "dependsOn": ["a", "gone"], "maxAttempts": True}])
    rules = {error.rule for error in pickle.loads(pickle.dumps(raised.value)).errors}
    assert rules == {"self-dependency", "unknown-dependency", "invalid-max-attempts"}
    assert len(str(raised.value).splitlines()) == 3


def test_validate_passes_warnings_and_refuses_an_empty_plan():
    workgraph.validate([{"id": "a", "check": "echo done"}])
    with pytest.raises(workgraph.InvalidPlanError, match="empty-plan"):
        workgraph.validate([])


def test_a_path_is_not_taken_for_a_plan():
    with pytest.raises(TypeError, match="use load"):
        workgraph.analyze("plan.yaml")


@pytest.mark.parametrize(
    ("tasks", "limit"),
    [
        ([{"id": "a", "fanOut": 25_001}], "25,000 workers"),
        ([{"id": "a" * 1001}], "1,000 characters"),
        ([{"id": "a", "inputs": ["a/" * 501]}], "1,000 characters"),
        ([{"id": "a", "writeSet": ["{a,b}" * 10]}], "1,000 expansions"),
        ({"sharedWrites": ["{a,b}" * 10], "tasks": [{"id": "a"}]}, "1,000 expansions"),
        ([{"id": "a", "dependsOn": list(map(str, range(250_001)))}], "250,000 dependencies"),
    ],
)
def test_a_plan_past_a_limit_is_refused_by_name(tasks, limit):
    with pytest.raises(workgraph.ReadError, match=limit):
        workgraph.analyze(tasks)
