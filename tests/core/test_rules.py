import pytest
import yaml
from msgspec.structs import asdict

import workgraph
from workgraph.formats import read_source
from workgraph.model import Source


def check(text, **options):
    return workgraph.analyze(read_source(Source({"plan.yaml": text})), **options)


def found(analysis, rule=None):
    return [(f.rule, f.severity, f.tasks) for f in analysis.findings if rule in (None, f.rule)]


def conflicts(*write_sets, **plan):
    tasks = [{"id": id, "writeSet": entries} for id, entries in zip("abcdef", write_sets, strict=False)]
    analysis = workgraph.analyze({"tasks": tasks, **plan})
    return [(f.severity, f.path, "".join(f.tasks)) for f in analysis.findings if f.rule == "write-conflict"]


def test_every_fault_is_reported_in_one_pass_worst_first_then_by_line():
    analysis = check(
        """\
- {id: twin, check: echo done}
- {id: twin}
- {id: selfish, dependsOn: [selfish]}
- {id: lost, dependsOn: [twim]}
- {id: hen, dependsOn: [egg]}
- {id: egg, dependsOn: [hen], maxAttempts: 1.5}
- {id: bystander, dependsOn: [egg], writeSet: [x.py]}
- {id: rival, writeSet: [x.py]}
"""
    )
    assert [(f.location.line, f.rule, f.tasks) for f in analysis.findings] == [
        (2, "duplicate-id", ("twin",)),
        (3, "self-dependency", ("selfish",)),
        (4, "unknown-dependency", ("lost",)),
        (5, "cycle", ("hen", "egg")),
        (6, "invalid-max-attempts", ("egg",)),
        (7, "write-conflict", ("bystander", "rival")),
        (1, "weak-check", ("twin",)),
    ]
    assert "on lines 1 and 2" in analysis.findings[0].message
    assert "hen → egg → hen" in analysis.findings[3].message
    assert analysis.estimate is None


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("tset", "test"), ("TEST", "test"), ("28", "028"), ("Run the tests", "test"), ("27", None), ("deploy", None)],
)
def test_the_nearest_id_is_suggested_only_if_it_is_near(typed, meant):
    tasks = [{"id": "test", "title": "Run the tests"}, {"id": "028"}, {"id": "x", "dependsOn": [typed]}]
    [finding] = workgraph.analyze(tasks).errors
    assert finding.suggestion == meant


def test_tasks_that_share_an_id_or_a_cycle_do_not_also_conflict():
    twins = check("- {id: a, writeSet: [x.py]}\n- {id: a, writeSet: [x.py]}\n- {id: b, needs: a, writeSet: [x.py]}")
    loop = check("- {id: a, needs: b, writeSet: [x.py]}\n- {id: b, needs: a, writeSet: [x.py]}")
    assert [f.rule for f in [*twins.findings, *loop.findings]] == ["duplicate-id", "cycle"]


@pytest.mark.parametrize(
    ("fault", "withheld"),
    [
        ("duration: soon", True),
        ("fanOut: 0", True),
        ("depnds_on: [a]", True),
        ("dependsOn: {a: 1}", True),
        ("maxAttempts: 0", False),
        ("usage: {tokens: -1}", False),
        ("idempotent: perhaps", False),
    ],
)
def test_a_bad_value_withholds_only_what_it_feeds(fault, withheld):
    analysis = check(f"- {{id: a}}\n- {{id: b, {fault}}}")
    assert [f.location.line for f in analysis.errors] == [2]
    assert (analysis.estimate is None) == withheld


def test_a_bad_contract_is_a_finding_and_the_rest_still_appears():
    analysis = check("agents:\n  - {id: x, instances: 0}\ntasks:\n  - {id: a, agent: x}\n  - {id: b, agent: ghost}")
    assert [(f.rule, f.location.line) for f in analysis.errors] == [("invalid-field", 2), ("unknown-agent", 5)]
    assert (analysis.estimate.work, analysis.estimate.team) == (2, None)


def test_structural_errors_among_completed_tasks_are_warnings_until_they_are_in_scope():
    text = "- {id: a, status: done, needs: b}\n- {id: b, status: done, needs: a}\n- {id: c, needs: b}"
    assert found(check(text)) == [("cycle", "warning", ("a", "b"))]
    assert check(text).estimate.work == 1
    assert found(check(text, whole=True)) == [("cycle", "error", ("a", "b"))]


def test_a_finished_plan_is_a_retrospective_whose_conflicts_are_warnings():
    analysis = check("- {id: a, status: done, writeSet: [x.py]}\n- {id: b, status: done, writeSet: [x.py]}")
    assert found(analysis) == [("write-conflict", "warning", ("a", "b"))]
    assert analysis.verdict.scope == "2 tasks, all completed"


def test_there_is_one_finding_for_each_contested_path():
    assert conflicts(["x.py"], ["x.py"], ["x.py"]) == [("error", "x.py", "abc")]
    assert conflicts(["x.py", "y.py"], ["x.py"], ["y.py"]) == [("error", "x.py", "ab"), ("error", "y.py", "ac")]
    assert conflicts(["src/"], ["src/x.py"], ["src/*.py"]) == [("error", "src/x.py", "abc")]
    assert conflicts(["src/"], ["src/api"]) == [("error", "src/api/", "ab")]
    assert conflicts(["src/*/m.py"], ["src/a/*.py"]) == [("error", "src/a/m.py", "ab")]


def test_a_task_that_is_ordered_with_all_the_writers_is_not_blamed():
    text = "- {id: a, writeSet: [src/]}\n- {id: b, writeSet: [src/]}\n- {id: c, needs: [a, b], writeSet: [src/x.py]}"
    assert [(f.path, f.tasks) for f in check(text).findings] == [("src/", ("a", "b"))]


def test_letter_case_alone_makes_a_warning():
    assert conflicts(["README.md"], ["Readme.md"]) == [("warning", "README.md", "ab")]
    assert conflicts(["README.md"], ["Readme.md"], ["README.md"]) == [("error", "README.md", "abc")]


def test_an_overlap_wholly_within_shared_writes_is_only_a_note():
    assert conflicts(["log.md"], ["*.md"], sharedWrites=["log.md"]) == [("info", "log.md", "ab")]
    assert conflicts(["docs/"], ["docs/"], sharedWrites=["docs/log.md"]) == [("error", "docs/", "ab")]


def test_a_guessed_path_makes_a_warning_that_names_the_claim_it_contradicts():
    analysis = check("## Phase 1\n- [ ] T001 [P] Add src/m.py\n- [ ] T002 [P] Fix src/m.py\n")
    [finding] = [f for f in analysis.findings if f.rule == "write-conflict"]
    assert finding.severity == "warning"
    assert "contradicts the plan, where they are marked [P]" in finding.message


def test_only_written_edges_make_another_redundant():
    plan = "- {id: a}\n- {id: b, %s: [a]}\n- {id: c, dependsOn: [a, b]}"
    assert found(check(plan % "dependsOn")) == [("redundant-dependency", "info", ("a", "c"))]
    assert found(check(plan % "impliedDependsOn")) == []


def test_the_smaller_rules():
    analysis = check(
        """\
- {id: a, resources: [Test-DB], idempotent: false, maxAttempts: 2, writeSet: [/etc/hosts.conf]}
- {id: b, resources: [test-db], outputs: [y.py, a report], writeSet: [x.py]}
- {id: c, fanOut: 3, writeSet: ["out/{i}.json", out.log]}
- {id: d, status: running, dependsOn: [c], inputs: [x.py], writeSet: []}
"""
    )
    assert sorted(found(analysis)) == [
        ("fan-out-conflict", "error", ("c",)),
        ("missing-dependency", "warning", ("d", "b")),
        ("output-outside-write-set", "warning", ("b",)),
        ("path-outside-repo", "warning", ("a",)),
        ("resource-conflict", "warning", ("a", "b")),
        ("status-order", "info", ("d", "c")),
        ("unsafe-retry", "warning", ("a",)),
    ]


@pytest.mark.parametrize(
    ("verdict", "checks"),
    [
        (
            "pass",
            [
                "pytest -q && echo ok",
                "`npm test`",
                "./scripts/verify",
                "CI=1 mytool run",
                "set -o pipefail; npm test | tail -5",
                "set -e; pytest; echo done",
                "pytest || exit 1",
                "pytest || (echo FAIL; exit 1)",
                "pytest || { echo FAIL; false; }",
                "curl -s localhost | grep -q ok",
                "grep -q 'a || true' notes.txt",
                'test "$(ls | wc -l)" -eq 3',
                "if [ -f a ]; then pytest; fi",
                ["echo start", "pytest"],
            ],
        ),
        (
            "fail",
            [
                "pytest || true",
                "pytest || :",
                "pytest && echo PASS || echo FAIL",
                "npm test 2>&1 | tail -5",
                "pytest | tee log.txt",
                "pytest; echo $?",
                "pytest; exit 0",
                "(cd web && npm test) || true",
                "bash -c 'pytest || true'",
                "if pytest; then echo ok; else echo bad; fi",
                "ruff check --exit-zero",
                "echo the tests pass",
                "true",
                "LGTM",
                "Looks good",
                "The agent confirms that it works",
            ],
        ),
        (
            "unknown",
            [
                "make sure that the page loads",
                "test the login with two accounts",
                "npm test passes",
                "Open /invites. The list has three rows, and the layout looks right.",
                ["echo done", "The e-mail arrives"],
                "none",
                [],
            ],
        ),
    ],
)
def test_whether_a_check_can_fail(verdict, checks):
    for each in checks:
        analysis = workgraph.analyze([{"id": "a", "check": each}])
        assert analysis.answers("a").verifiable.verdict == verdict, each
        assert bool(analysis.findings) == (verdict == "fail"), each


def answers(text, id):
    return {key: (answer.verdict, answer.reason) for key, answer in asdict(check(text).answers(id)).items()}


def test_passing_reasons_name_their_evidence():
    text = """\
- {id: old, status: done, outputs: [db.sql]}
- {id: types, outputs: [types.ts, API contract], writeSet: [types.ts, index.ts]}
- id: api
  dependsOn: [types]
  inputs: [types.ts, api contract, db.sql, docs/spec.md]
  outputs: [api/a.ts]
  writeSet: [api/, index.ts]
  check: npm test
  maxAttempts: 2
- {id: ship, dependsOn: [api], writeSet: []}
"""
    assert answers(text, "api") == {
        "input": (
            "pass",
            'types.ts comes from "types". api contract comes from "types". db.sql comes from "old", completed. '
            "docs/spec.md is assumed to exist.",
        ),
        "artifact": ("pass", "It leaves api/a.ts."),
        "verifiable": ("pass", 'Anyone can run "npm test", and it can fail.'),
        "overlap": ("pass", 'It shares files with "types", safely: never at once.'),
        "retry": ("pass", "Yes. It has 2 attempts, and 1 task waits behind it."),
    }


def test_an_input_that_only_a_later_task_outputs_is_unknown_but_one_that_it_edits_is_fine():
    plan = "- {id: a, inputs: [x.py]}\n- {id: b, dependsOn: [a], %s: [x.py]}"
    assert answers(plan % "outputs", "a")["input"][0] == "unknown"
    assert answers(plan % "writeSet", "a")["input"][0] == "pass"


def test_an_undeclared_write_set_leaves_its_neighbours_unknown_unless_they_are_ordered_or_read_only():
    text = "- {id: vague}\n- {id: a, writeSet: [a.py]}\n- {id: b, writeSet: []}\n- {id: c, needs: vague, writes: c.py}"
    verdicts = [answers(text, id)["overlap"][0] for id in ("vague", "a", "b", "c")]
    assert verdicts == ["unknown", "unknown", "pass", "pass"]
    gap = next(gap for gap in check(text).verdict.gaps if gap.field == "writeSet")
    assert (gap.tasks, gap.answers) == (("vague",), 4)


def test_a_milestone_has_no_questions_and_leaves_no_doubt():
    analysis = check("- {id: m, duration: 0}\n- {id: a, inputs: [], outputs: [a.py], writeSet: [a.py], check: pytest}")
    assert (analysis.answers("m"), analysis.verdict.name) == (None, "ready")


@pytest.mark.parametrize(
    ("task", "verdict"),
    [("{id: a, needs: a}", "blocked"), ("{id: a, outputs: []}", "needs-work"), ("{id: a}", "incomplete")],
)
def test_only_a_fully_answered_plan_is_ready(task, verdict):
    assert workgraph.analyze([yaml.safe_load(task)]).verdict.name == verdict


def test_what_can_start_now_and_what_a_failure_holds_up():
    analysis = check(
        """\
- {id: start, duration: 0}
- {id: busy, status: running, writeSet: [a.py], duration: 5}
- {id: rival, writeSet: [a.py], duration: 1}
- {id: relaxed, dependsOn: [start], writeSet: [b.py], duration: 1}
- {id: urgent, writeSet: [b.py], duration: 9}
- {id: broken, status: failed, writeSet: [], duration: 1}
- {id: stuck, dependsOn: [broken], writeSet: [], duration: 1}
- {id: later, dependsOn: [stuck], writeSet: [], duration: 1}
"""
    )
    progress = analysis.progress
    assert progress.can_start == ["urgent"]
    assert progress.must_wait == {"rival": "busy", "relaxed": "urgent"}
    assert analysis.relations.ids(progress.held_up["broken"]) == ("stuck", "later")


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("['a.py, b/']", ("a.py", "b/")),
        ("[none]", ()),
        ("[TBD]", None),
        ("['']", None),
        ("['Me, too.md']", ("Me, too.md",)),
    ],
)
def test_a_write_set_of_one_entry_that_is_no_path_is_not_taken_for_a_harmless_one(written, read):
    assert check(f"- {{id: a, writeSet: {written}}}").plan.tasks[0].write_set == read


def test_a_budget_that_nothing_can_be_set_against_is_not_passed_in_silence():
    assumptions = check("budget: {tokens: 10}\ntasks: [{id: a}]").estimate.assumptions
    assert "No task gives its usage, so the budget is not checked." in assumptions
