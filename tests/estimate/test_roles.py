from dataclasses import replace
from itertools import combinations

import pytest

from tests.estimate.samples import contract_findings, findings_of, task
from workgraph.estimate import estimate
from workgraph.formats import read_bytes
from workgraph.model import Agent, Plan, Usage
from workgraph.relations import relate
from workgraph.rules.roles import over_budget, serial_roles


def read(text):
    return relate(read_bytes({"plan.yaml": text.encode()}))


def test_every_contract_fault_has_its_line_and_says_what_to_do():
    relations = read("""\
agents:
  - {id: writer, accepts: [Docs], allowedWritePrefixes: [docs/], allowedHandoffs: [editor]}
  - {id: tester, accepts: [test], allowedWritePrefixes: [tests/, "**/*.snap"]}
tasks:
  - {id: a, kind: test, agent: writer, writeSet: []}
  - {id: gate, duration: 0, dependsOn: [a]}
  - id: b
    agent: tester
    dependsOn: [gate]
    writeSet: [ui/card.snap, "*/x.py"]
  - {id: c, kind: docs, agent: Writter}
  - {id: d, kind: security}
  - {id: e, kind: docs, writeSet: [README.md]}
""")
    found = sorted(contract_findings(relations), key=lambda each: each.location.line)
    assert [(each.location.line, each.rule, each.tasks, each.field, each.value, each.suggestion) for each in found] == [
        (2, "unknown-agent", (), "agents.allowedHandoffs", "editor", None),
        (5, "kind-not-accepted", ("a",), "kind", "test", "tester"),
        (9, "handoff-not-allowed", ("a", "b"), "dependsOn", "gate", None),
        (10, "write-not-allowed", ("b",), "writeSet", "*/x.py", None),
        (11, "unknown-agent", ("c",), "agent", "Writter", "writer"),
        (12, "no-eligible-agent", ("d",), "kind", "security", None),
        (13, "no-eligible-agent", ("e",), "writeSet", "README.md", None),
    ]
    assert [each.message for each in found] == [
        '"writer" may hand off to "editor", which is not among the agents. Add it, or use "writer" or "tester".',
        '"a" is of kind "test", but its agent "writer" accepts only "Docs". '
        'Give the task to "tester", or add that kind to the agent\'s accepts.',
        '"b" waits for "a" through "gate", but "writer" may not hand off to "tester". '
        'Add "tester" to the allowedHandoffs of "writer", or give one of the tasks to another agent.',
        '"b" writes "*/x.py", which takes in "x/x.py", but its agent "tester" may write only in "tests/" and '
        '"**/*.snap". Narrow the write set, or widen the agent\'s allowedWritePrefixes.',
        '"c" is given to "Writter", which is not among the agents. Did you mean "writer"?',
        'No agent can take "d": none accepts the kind "security". Add it to an agent\'s accepts.',
        'No agent can take "e": "writer" may not write "README.md"; no other accepts the kind "docs". '
        "Split the task, or widen an agent's allowedWritePrefixes.",
    ]


def test_contracts_are_checked_on_a_broken_graph():
    agents = (Agent("x", allowed_handoffs=()), Agent("y", allowed_handoffs=()))
    tasks = [task("a", 1, "b nowhere", agent="x"), task("m", 0, "n a"), task("n", 0, "m"), task("b", 1, "m", agent="y")]
    found = contract_findings(relate(Plan((*tasks, task("a"), task("c", 1, "c")), agents)))
    assert [each.tasks for each in found if each.rule == "handoff-not-allowed"] == [("b", "a"), ("a", "b")]


def test_a_task_caught_between_handoffs_names_its_neighbours():
    agents = (Agent("x", allowed_handoffs=()), Agent("y", allowed_handoffs=()))
    tasks = (task("a", agent="x"), task("b", agent="y"), task("join", after="a b"))
    [found] = contract_findings(relate(Plan(tasks, agents)))
    assert (found.rule, found.severity, found.tasks) == ("no-eligible-agent", "error", ("join", "a", "b"))
    assert found.message == (
        'No agent can take "join" ("x" or "y") without breaking a handoff with "a" ("x") or "b" ("y"). '
        "Widen the allowedHandoffs of these agents."
    )


def colouring(size, colours):
    """Tasks that all depend on each other, and handoffs that allow no two of them the same colour."""
    pairs = [(number, colour) for number in range(size) for colour in range(colours)]
    agents = [
        Agent(f"{n}-{c}", accepts=(f"k{n}",), allowed_handoffs=tuple(f"{m}-{d}" for m, d in pairs if d != c))
        for n, c in pairs
    ]
    earlier = {b: [f"t{a}" for a, other in combinations(range(size), 2) if other == b] for b in range(size)}
    return relate(Plan(tuple(task(f"t{n}", 1, " ".join(earlier[n]), kind=f"k{n}") for n in earlier), tuple(agents)))


def test_no_assignment_is_ruled_out_until_that_is_proven():
    assert not contract_findings(colouring(4, 4))
    [proven], [unproven] = contract_findings(colouring(4, 3)), contract_findings(colouring(12, 11))
    assert (proven.severity, sorted(proven.tasks)) == ("error", ["t0", "t1", "t2", "t3"])
    assert unproven.severity == "warning"
    assert unproven.message.startswith("A limited search found no agent for")
    assert estimate(colouring(12, 11)).team is None


def test_the_team_names_its_bottleneck_and_who_never_meet():
    relations = read("""\
agents:
  - {id: builder, accepts: [code]}
  - {id: reviewer, accepts: [review], instances: 1000000000000}
  - {id: spare, accepts: []}
tasks:
  - {id: a, kind: code, duration: 1h}
  - {id: b, kind: code, duration: 1h}
  - {id: r, kind: review, duration: 10m, dependsOn: [a, b]}
""")
    found = estimate(relations)
    assert (found.team.finish, found.team.lower_bound) == (130, 130)
    assert found.team.proposed == {"a": "builder", "b": "builder", "r": "reviewer"}
    assert (found.team.bottleneck, found.team.saving) == ("builder", 60)
    assert found.team.never_together == [("builder", "reviewer")]
    assert found.team.loads[::2] == [("builder", 1, 2, 120, 10), ("spare", 1, 0, 0, 130)]
    assert [each.message for each in findings_of(serial_roles, relations)] == [
        '"builder" and "reviewer" take turns: together they are no faster than one agent alone. '
        'One more instance of "builder" would save 1 h.'
    ]
    assert estimate(relations, team=False).team is None


@pytest.mark.parametrize(
    "text",
    [
        "[{id: a}]",
        "{agents: [{id: x, instances: 0}], tasks: [{id: a}]}",
        "{agents: [{id: x}], tasks: [{id: a, agent: {not: text}}]}",
    ],
)
def test_no_team_without_agents_that_can_be_read(text):
    assert estimate(read(text)).team is None


SPENDING = (
    task("a", fan_out=3, max_attempts=2, usage=Usage(2, 2000, 0.1), agent="x"),
    task("b", usage=Usage(1, None, None), agent="y"),
    task("c", agent="y"),
    task("end", 0),
)


def test_usage_counts_workers_and_attempts():
    usage = estimate(relate(Plan(SPENDING))).usage
    assert usage.total == ((7, 6000, 0.3), (13, 12000, 0.6))
    assert usage.by_agent["y"] == ((1, None, None), (1, None, None))
    assert usage.tasks_without_figures == 1


def test_a_bad_value_withholds_only_what_it_feeds():
    def with_bad(field):
        return estimate(relate(Plan((replace(SPENDING[0], unreadable=(field,)), *SPENDING[1:]))))

    assert with_bad("usage").usage is None
    assert with_bad("usage").team
    assert with_bad("maxAttempts").usage.total == ((7, 6000, 0.3), (None, None, None))
    assert estimate(relate(Plan(SPENDING[2:]))).usage is None


def test_a_budget_is_broken_by_the_plan_or_only_by_its_retries():
    assert not findings_of(over_budget, relate(Plan(SPENDING, budget=Usage(13, None, 0.6))))
    found = findings_of(over_budget, relate(Plan(SPENDING, budget=Usage(None, 5999, 0.3))))
    assert [(each.severity, each.value, each.message) for each in found] == [
        (
            "error",
            "tokens",
            "The tasks need 6,000 tokens, not counting 2 tasks without a figure, and the budget is 5,999. "
            "Cut the work, or raise the budget.",
        ),
        (
            "warning",
            "costUnits",
            "If every attempt is used, the tasks need 0.6 cost units, and the budget is 0.3. "
            "Lower maxAttempts, or raise the budget.",
        ),
    ]
