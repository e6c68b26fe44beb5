"""Fixes, recommended fixes, prices and speed-ups on seeded faulty plans."""

import json
import random
from collections import Counter

import networkx as nx
import pytest

from tests.editing.samples import faulty_plan, read, text_of
from workgraph.analysis import analyze
from workgraph.editing.applying import apply_edits
from workgraph.edits import Fix, SetField
from workgraph.fixing.fixes import fix_data, fixes_for, recommended
from workgraph.fixing.prices import outcome_of, price, price_in_words
from workgraph.fixing.speedups import speedups


def subject(finding):
    return finding.rule, finding.severity, finding.tasks, finding.path, finding.value


def digraph(plan):
    graph = nx.DiGraph((id, task.id) for task in plan.tasks for id in task.depends_on if id != task.id)
    graph.add_nodes_from(task.id for task in plan.tasks)
    return graph


def on_cycles(plan):
    return {id for group in nx.strongly_connected_components(digraph(plan)) if len(group) > 1 for id in group}


def check_fixes(seed):
    plan, whole = faulty_plan(random.Random(seed), sound=seed % 2), seed % 5 == 0
    analysis = analyze(plan, whole=whole)
    rules = set()
    for finding in analysis.findings:
        for fix in fixes_for(analysis.context, finding):
            rules.add(finding.rule)
            fixed = apply_edits(plan, fix.edits)
            after = analyze(fixed, whole=whole)
            assert subject(finding) not in map(subject, after.findings), fix
            assert price(analysis, fix) == outcome_of(after)
            assert text_of(apply_edits(fixed, fix.edits)) == text_of(fixed)
            assert (
                on_cycles(fixed) <= on_cycles(plan)
                or finding.rule == "invalid-field"
                or (on_cycles(plan) and fix.label.startswith("Use"))
            )
            assert json.loads(json.dumps(fix_data(fix)))["edits"]
    return rules


def test_every_fix_clears_its_finding_settles_and_costs_what_it_says():
    assert set().union(*map(check_fixes, range(120))) >= {
        *("write-conflict", "resource-conflict", "fan-out-conflict", "missing-dependency", "unknown-dependency"),
        *("self-dependency", "redundant-dependency", "cycle", "output-outside-write-set", "invalid-field"),
    }


def check_recommended(seed):
    sound, whole = seed % 2, seed % 5 == 0
    plan = faulty_plan(random.Random(seed), sound)
    analysis = analyze(plan, whole=whole)
    fix = recommended(analysis)
    fixed = apply_edits(plan, fix.edits) if fix else plan
    after = analyze(fixed, whole=whole)
    assert recommended(after) is None
    assert on_cycles(fixed) == on_cycles(plan)
    assert not fix or price(analysis, fix) == outcome_of(after)
    in_scope = {task.id for task in analysis.relations.tasks}
    old, new = (digraph(each).subgraph(in_scope).copy() for each in (plan, fixed))
    for task, became in zip(plan.tasks, fixed.tasks, strict=True):
        if task.status in ("running", "completed"):
            assert set(became.depends_on) <= set(task.depends_on)
        if task.status == "running":
            assert nx.ancestors(new, task.id) == nx.ancestors(old, task.id)
    for edge in new.edges - old.edges:
        assert not nx.has_path(nx.restricted_view(new, [], [edge]), *edge) or on_cycles(plan)
    if sound and all(task.status in ("pending", "failed") for task in plan.tasks):
        left = {finding.rule for finding in after.findings}
        assert left.isdisjoint({"write-conflict", "resource-conflict", "missing-dependency"})
        if not any(task.inputs or task.fan_out > 1 for task in plan.tasks):
            assert after.estimate.curve[-1].finish <= analysis.estimate.curve[-1].finish


def test_recommended_fixes_are_few_safe_and_settled():
    for seed in range(300):
        check_recommended(seed)


def check_speedups(seed):
    plan = faulty_plan(random.Random(seed), sound=True)
    analysis = analyze(plan)
    found = speedups(analysis)
    for speedup in found:
        fixed = apply_edits(plan, speedup.fix.edits)
        after = analyze(fixed)
        assert speedup.outcome == outcome_of(after) and after.estimate.finish < analysis.estimate.finish
        before = {(error.rule, error.path) for error in analysis.errors}
        assert {(error.rule, error.path) for error in after.errors} <= before
        if speedup.fix.label.startswith("Run"):
            ids = {task.id for task in analysis.relations.tasks}
            old, new = (set(nx.transitive_closure(digraph(each).subgraph(ids)).edges) for each in (plan, fixed))
            assert len(old - new) == 1 and new <= old
    return ["in two" if "in two" in speedup.fix.label else speedup.fix.label.split()[0] for speedup in found]


def test_speedups_save_what_they_say_and_bring_no_error():
    assert Counter(kind for seed in range(80) for kind in check_speedups(seed)).keys() == {"Run", "Split", "in two"}


def test_a_file_that_is_the_only_reason_for_an_edge_can_be_split():
    plan = read("- {id: a, writeSet: [x.spec.ts]}\n- {id: b, needs: [a], inputs: [], writeSet: [x.spec.ts]}\n")
    [speedup] = speedups(analyze(plan))
    assert text_of(apply_edits(plan, speedup.fix.edits)).endswith("needs: [], inputs: [], writeSet: [x_2.spec.ts]}\n")


@pytest.mark.parametrize("fields", ["writeSet: [b.py]", "inputs: []"])
def test_a_dependency_is_never_called_needless_for_what_is_unknown(fields):
    assert not speedups(analyze(read(f"- {{id: a, writeSet: [a.py]}}\n- {{id: b, needs: [a], {fields}}}\n")))


def test_a_price_is_the_banners_finish_and_owns_up_to_more_agents():
    analysis = analyze(
        read("- {id: a, duration: 2h, writeSet: [a.py], outputs: [a.py]}\n- {id: b, duration: 1m, needs: a}")
    )
    [speedup] = speedups(analysis)
    assert (
        price_in_words(outcome_of(analysis), speedup.outcome) == "finish 1 h 1 min (−1 h), with 2 agents instead of 1"
    )
    halves = apply_edits(analysis.plan, speedup.fix.edits).tasks
    assert [task.outputs for task in halves if task.id != "b"] == [("a.py",), ("a_2.py",)]


def test_a_near_id_is_offered_while_a_cycle_stands():
    plan = "[{id: test, needs: [ship]}, {id: ship, needs: [docs, test]}, {id: docs, needs: [tset]}]"
    assert offered(plan, "unknown-dependency")[0].label == 'Use "test"'


def test_an_agent_that_is_gone_can_be_put_back_or_done_without():
    plan = "{agents: [{id: a, allowedHandoffs: [builder]}], tasks: [{id: t, agent: builder}]}"
    labels = {fix.label for fix in offered(plan, "unknown-agent")}
    assert labels == {'Add "builder" to the agents', "Leave it to any agent", 'Drop "builder"'}


def offered(text, rule):
    analysis = analyze(read(text))
    return [
        fix for finding in analysis.findings if finding.rule == rule for fix in fixes_for(analysis.context, finding)
    ]


@pytest.mark.parametrize(
    ("text", "rule", "labels"),
    [
        (
            "[{id: api, writeSet: x.py}, {id: docs, writeSet: x.py}]",
            "write-conflict",
            ['Run "api" before "docs"', 'Run "docs" before "api"', "Declare x.py shared"],
        ),
        (
            "[{id: a, writeSet: 'src/*.py'}, {id: b, writeSet: 'src/x.*', status: running}]",
            "write-conflict",
            ['Run "b" before "a"'],
        ),
        (
            "[{id: test}, {id: a, dependsOn: tset}]",
            "unknown-dependency",
            ['Use "test"', 'Drop "tset" from its dependencies'],
        ),
        (
            "[{id: a, needs: b}, {id: b, needs: a}]",
            "cycle",
            ['Stop "a" waiting for "b"', 'Stop "b" waiting for "a"'],
        ),
        (
            "[{id: a, needs: [b, c]}, {id: b, needs: [a, c]}, {id: c, needs: [a, b]}]",
            "cycle",
            ["Drop 3 dependencies on tasks listed later"],
        ),
        (
            "{agents: [builder], tasks: [{id: a, agent: bulder}]}",
            "unknown-agent",
            ['Give it to "builder"', 'Add "bulder" to the agents', "Leave it to any agent"],
        ),
        ("[{id: a, idempotent: false, maxAttempts: 3}]", "unsafe-retry", ["Try it only once"]),
    ],
)
def test_what_is_offered(text, rule, labels):
    assert [fix.label for fix in offered(text, rule)] == labels


def test_each_broken_contract_can_be_widened():
    plan = read(
        """
        agents: [{id: x, accepts: [docs], allowedWritePrefixes: [], allowedHandoffs: []}, {id: y, accepts: []}]
        tasks: [{id: a, agent: x, kind: code, writeSet: [a.py]}, {id: b, agent: y, dependsOn: [a]}]
        """
    )
    analysis = analyze(plan)
    fixes = [fix for finding in analysis.errors for fix in fixes_for(analysis.context, finding)]
    assert {fix.label for fix in fixes} == {'Let "x" accept code', 'Let "x" write a.py', 'Let "x" hand off to y'}
    assert analyze(apply_edits(plan, [edit for fix in fixes for edit in fix.edits])).ok


def test_the_report_names_tasks_by_id():
    [fix, _] = offered("[{id: test}, {id: a, dependsOn: tset}]", "unknown-dependency")
    edit = {"action": "replace", "task": "a", "field": "dependsOn", "value": "tset", "with": "test"}
    assert fix_data(fix) == {"label": 'Use "test"', "edits": [edit]}


def test_a_crowded_file_gets_a_short_answer_and_one_chain():
    text = json.dumps([{"id": f"t{at}", "writeSet": ["x.py"]} for at in range(300)])
    assert [fix.label for fix in offered(text, "write-conflict")] == ["Declare x.py shared"]
    assert len(recommended(analyze(read(text))).edits) == 299


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        pytest.param(
            "[{id: a, writeSet: x.py}, {id: b, writeSet: x.py}, {id: c, needs: b}]", {"b a"}, id="the cheap way round"
        ),
        pytest.param(
            "[{id: a, writeSet: x.py}, {id: c, needs: a}, {id: b, writeSet: x.py, status: running}]",
            {"b a"},
            id="what is running goes first",
        ),
        pytest.param(
            "[{id: a, inputs: y.py, writeSet: x.py}, {id: b, inputs: x.py, writeSet: y.py}]",
            {"a b"},
            id="two that read each other's files get one edge",
        ),
        pytest.param(
            "[{id: a, inputs: y.py, writeSet: x.py}, {id: c, needs: a}, {id: b, writeSet: [x.py, y.py]}]",
            {"b a"},
            id="an input outweighs the schedule",
        ),
        pytest.param(
            "[{id: a, writeSet: x.py, writeSetGuessed: true}, {id: b, writeSet: x.py}, {id: c, inputs: x.py}]",
            {"b c"},
            id="a guessed path orders nothing",
        ),
        pytest.param("[{id: a, resources: db}, {id: b, resources: DB}]", {"a b"}, id="a resource"),
        pytest.param(
            "[{id: a, needs: tset, writeSet: x.py}, {id: c, needs: a}, {id: test, writeSet: x.py}]",
            {"test a"},
            id="a task that lost an edge does not go first",
        ),
        pytest.param(
            "[{id: r, needs: ghost}, {id: a, needs: r, writeSet: x.py}, {id: b, needs: r, writeSet: x.py}]",
            {"a b"},
            id="a lost edge above both holds nothing up",
        ),
        pytest.param(
            "[{id: a, needs: c, writeSet: x.py}, {id: c, needs: b, status: done}, {id: b, writeSet: x.py}]",
            {"b a"},
            id="no cycle through a completed task",
        ),
        pytest.param(
            "{agents: [{id: r, handoffs: []}, {id: w}],"
            " tasks: [{id: a, agent: r, writeSet: x.py}, {id: b, agent: w, writeSet: x.py}]}",
            {"b a"},
            id="no forbidden handoff",
        ),
    ],
)
def test_what_is_recommended(text, edges):
    fix = recommended(analyze(read(text)))
    assert {f"{edit.new} {id}" for edit, id in zip(fix.edits, fix.ids, strict=True)} == edges


def test_a_large_knot_of_inputs_is_ordered():
    tasks = [{"id": at, "writeSet": f"{at}.py", "inputs": [f"{at + 1}.py", f"{at * 7 % 500}.py"]} for at in range(500)]
    plan = read(json.dumps(tasks))
    findings = analyze(apply_edits(plan, recommended(analyze(plan)).edits)).findings
    assert [finding for finding in findings if finding.severity != "info"] == []


def test_a_bad_value_has_no_price():
    analysis = analyze(read("[{id: a, duration: 5m}]"))
    assert price(analysis, Fix("", [SetField("tasks", 0, "duration", "soon")])) is None
    assert price(analysis, Fix("", [SetField("tasks", 0, "duration", "1h")])) == (60, 1, "minutes")
