from dataclasses import replace

import pytest

from tests.estimate.samples import task
from workgraph.estimate import estimate
from workgraph.model import Duration, Finding, Plan
from workgraph.relations import relate

FORK = [task("schema", 20), task("api", 60, "schema"), task("ui", 55, "schema"), task("docs", 50, "schema")]
FORK += [task("e2e", 50, "api ui docs")]
STEPS = [replace(each, duration=None) for each in FORK]
ROUNDS = " Time is counted in rounds, as no task has a duration."


def all_with(tasks, **fields):
    return [replace(each, **fields) for each in tasks]


HEADLINES = {
    "3 agents finish in 2 h 10 min, 1.8× faster than one. "
    "A fourth adds nothing: schema → api → e2e is one chain.": FORK,
    "3 agents finish 5 tasks in 3 rounds. A fourth adds nothing: schema → api → e2e is one chain." + ROUNDS: STEPS,
    "3 agents could have finished in 2 h 10 min, 1.8× faster than one. "
    "A fourth adds nothing: schema → api → e2e is one chain.": all_with(FORK, status="completed"),
    "2 agents finish in 1 h 2 min, 2× faster than one. A third saves only 2 min: a alone takes 1 h.": [
        task("a", 60),
        task("b", 60),
        task("c", 2),
    ],
    "12 agents finish in 10 min, 12× faster than one. More agents add nothing: each worker of scan takes 10 min.": [
        task("scan", 10, fan_out=12)
    ],
    "2 agents finish 2 tasks in 1 round. A third adds nothing: all the work already runs at once." + ROUNDS: [
        task("a"),
        task("b"),
    ],
    "2 agents finish in 1 h, 1.5× faster than one. A third adds nothing: a and b take turns to write x.py.": [
        task("a", 30, writes=("x.py",)),
        task("b", 30, writes=("x.py",)),
        task("c", 30),
    ],
    "At most 3 agents: 2 h 10 min, 1.8× faster than one. No task declares its files.": all_with(FORK, write_set=None),
    "At most 3 agents: 7 tasks in 3 rounds. The files of 2 tasks are not declared." + ROUNDS: [
        *STEPS,
        task("x", writes=None),
        task("y", writes=None),
    ],
    "At most 3 agents: 5 tasks in 3 rounds. The files of every task are guessed." + ROUNDS: all_with(
        STEPS, write_set_guessed=True
    ),
    "At most 3 agents: 4 tasks (1 of them a milestone) in 1 round. The files of 1 task are not declared, and of 1 "
    "more guessed. Time is counted in rounds until 1 more task has a duration.": [
        task("a", 5, writes=None),
        task("b", write_set_guessed=True),
        task("c"),
        task("end", 0, "a b c"),
    ],
    "2 agents finish in 10 min, 2× faster than one. A third adds nothing: a alone takes 10 min. 1 task has no duration "
    "and takes the median of the others, 10 min. The time that 1 task stays on hold is not counted.": [
        task("a", 10),
        task("b", hold="blocked"),
    ],
    "Little useful parallelism: planner, coder and reviewer sit on one chain.": [
        task("plan", 60, agent="planner"),
        task("code", 120, "plan", agent="coder"),
        task("review", 60, "code", agent="reviewer"),
        task("docs", 15, agent="writer"),
    ],
    "Little useful parallelism: t0 → … → t4 → t5 is one chain of 6 tasks.": [
        task(f"t{number}", after=f"t{number - 1}" if number else "") for number in range(6)
    ],
    "Little useful parallelism for x and y: a and b take turns with db.": [
        task("a", resources=("db",), agent="x"),
        task("b", resources=("db",), agent="y"),
    ],
    "Little useful parallelism: the workers of scan take turns to write report.md.": [
        task("scan", writes=("report.md",), fan_out=3)
    ],
    "Little useful parallelism: a and b take turns to write x.py, if the guessed files are right.": [
        task(id, writes=("x.py",), write_set_guessed=True) for id in "ab"
    ],
    "Little useful parallelism: a, b and c take turns on what they share, such as x.py.": [
        task("a", writes=("x.py", "y.py")),
        task("b", writes=("y.py", "z.py")),
        task("c", writes=("z.py", "x.py")),
    ],
    "As a team, coder and writer are hardly faster than one agent: coder has 92% of the work. "
    "3 agents could finish in 1 h 15 min, 2.6× faster than one.": [
        *(task(id, 60, agent="coder") for id in "abc"),
        task("docs", 15, "a", agent="writer"),
    ],
    "One task of 30 min and 1 milestone: nothing to run in parallel.": [task("a", 30), task("end", 0, "a")],
    "One task left: nothing to run in parallel.": [task("a", status="completed"), task("b")],
    "Nothing to schedule: there are only milestones.": [task("a", 0), task("b", 0, "a")],
    "Nothing to schedule: no task takes any time.": [task("a", 0, writes=("x.py",))],
}


@pytest.mark.parametrize(("headline", "tasks"), HEADLINES.items(), ids=range(len(HEADLINES)))
def test_headline(headline, tasks):
    assert estimate(relate(Plan(tuple(tasks)))).headline == headline


@pytest.mark.parametrize(
    ("named", "at_most"),
    [((), True), (("api",), True), (("done", "ui"), True), (("unread",), True), (("done",), False)],
)
def test_a_dependency_that_may_be_lost_makes_the_figures_upper_limits(named, at_most):
    lost = Finding("not-read", "warning", "", named, may_hide_edge=True)
    found = estimate(relate(Plan((*FORK, task("done", status="completed")), findings=(lost,))))
    assert found.at_most == found.headline.startswith("At most 3 agents: ") == at_most
    assert ("A dependency may be missing" in found.headline) == at_most


def test_a_chain_that_may_have_lost_a_dependency_says_so_too():
    lost = Finding("unknown-dependency", "warning", "", may_hide_edge=True)
    found = estimate(relate(Plan((task("a", 5), task("b", 5, "a")))), findings=[lost])
    assert found.headline == "At most 1 agent: 10 min. A dependency may be missing: see the warnings."


def test_a_saving_that_is_not_ruled_out_is_not_called_nothing():
    """A ring of shared files, of odd length, takes three rounds. It is too large to be searched in full."""
    ring = [task(f"t{number}", writes=(f"{number}.py", f"{(number + 1) % 201}.py")) for number in range(201)]
    found = estimate(relate(Plan(tuple(ring))))
    assert found.curve[-1] == (201, 3, 2)
    assert " agents finish 201 tasks in 3 rounds. More agents save at most 1 round: " in found.headline


def test_assumed_durations_are_applied_and_listed():
    ranged = replace(task("b"), duration=Duration(180, True, "2-4h", spread=60))
    found = estimate(relate(Plan((task("a", 1 / 3), ranged, task("c"), task("end", 0)))))
    assert found.durations == pytest.approx([1 / 3, 180, 90 + 1 / 6, 0])
    assert found.assumptions == (
        "1 task has no duration and takes the median of the others, 1 h 30 min.",
        "1 range counts as its midpoint.",
    )
    found = estimate(relate(Plan((task("a", 120), task("b"), task("c"), task("end", 0)))))
    assert (found.unit, found.work) == ("steps", 3)
    assert found.assumptions == ("Only 1 of 3 tasks has a duration, so each task counts as one step.",)


def test_the_smallest_and_largest_durations_can_share_a_plan():
    amounts = (5e-324, 3e14, 3e14, 2e14, 2e14, 2e14)
    found = estimate(relate(Plan(tuple(task(f"t{at}", amount) for at, amount in enumerate(amounts)))), 2)
    assert found.schedule.finish == pytest.approx(6e14)
