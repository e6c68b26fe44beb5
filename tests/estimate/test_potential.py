import random
from dataclasses import replace
from itertools import combinations

import networkx as nx
import pytest

from tests.estimate.samples import FILES, clash, task
from workgraph.estimate import estimate
from workgraph.estimate.potential import potential_edits
from workgraph.model import Finding, Plan
from workgraph.relations import relate


def listed(*tasks):
    befores = [(), *((each.id,) for each in tasks)]
    return Plan(
        tuple(replace(each, implied_depends_on=ids, by_position=ids) for each, ids in zip(tasks, befores, strict=False))
    )


def confirmed(plan):
    tasks = list(plan.tasks)
    for edit in potential_edits(relate(plan)):
        tasks[edit.index] = replace(tasks[edit.index], implied_depends_on=tuple(edit.value or ()), by_position=())
    return replace(plan, tasks=tuple(tasks))


def order(plan):
    graph = nx.DiGraph((id, each.id) for each in plan.tasks for id in each.depends_on + each.implied_depends_on)
    return set(nx.transitive_closure_dag(graph).edges)


def test_the_headline_tells_a_list_from_a_chain():
    a, b, c = (task(id, writes=(f"{file}.py",)) for id, file in zip("abc", "xyx", strict=True))
    opening = "Little useful parallelism: the tasks wait for each other because of their position in the list. "
    found = estimate(relate(listed(a, b, c)))
    assert found.potential[:2] == (2, 2)
    assert found.headline == opening + "If only their files ordered the tasks, up to 2 agents could finish in 2 rounds."
    found = estimate(relate(listed(a, c)))
    assert (found.potential, found.headline) == (None, opening + "Their files call for much the same order.")
    found = estimate(relate(listed(a, task("unknown", writes=None), b)))
    assert found.potential is None
    assert found.headline == opening + "Declare each task's files to see which could run together."
    found = estimate(relate(listed(a, c)), findings=[Finding("not-read", "warning", "", may_hide_edge=True)])
    assert found.headline.startswith("At most 1 agent: 2 tasks in 2 rounds. The tasks wait for each other because of")


@pytest.mark.parametrize(
    ("fields", "keeps_order"),
    [
        ({"description": "Call `app/writer.py:10` from here."}, True),
        ({"title": "Wrap writer.py."}, True),
        ({"description": "from app.writer import write"}, True),
        ({"description": "import { write } from '../writer'"}, True),
        ({"check": ("python app/writer.py",)}, True),
        ({"inputs": ("app/",)}, True),
        ({"inputs": ("The format",)}, True),
        ({"write_set": ()}, True),
        ({"write_set": (), "inputs": ("README.md",)}, False),
        ({"description": "Add a writer of our own, in app/ as lib/writer.py."}, False),
    ],
)
def test_a_task_that_names_a_file_of_another_keeps_its_order(fields, keeps_order):
    writer = task("writer", writes=("app/writer.py",), outputs=("the format",))
    other = replace(task("other", writes=("lib/writer.py",)), **fields)
    assert (estimate(relate(listed(writer, other))).potential is None) == keeps_order
    assert (estimate(relate(listed(other, writer))).potential is None) == keeps_order


def test_what_waits_for_a_parent_waits_for_all_of_its_children():
    plan = listed(task("a", writes=("a.py",)), task("b", writes=("b.py",)), task("parent", 0))
    plan = replace(plan, tasks=(*plan.tasks, task("c", after="parent", writes=("c.py",))))
    assert order(plan) - order(confirmed(plan)) == {("a", "b")}


def test_the_edits_keep_just_the_order_that_is_needed_and_give_the_potential():
    for seed in range(150):
        rng = random.Random(seed)
        tasks = [
            task(
                f"t{number}",
                rng.randint(1, 9),
                " ".join(f"t{before}" for before in range(number) if rng.random() < 0.1),
                None if rng.random() < 0.1 else (rng.choice([*FILES[:5], f"own{number}.py"]),),
            )
            for number in range(rng.randint(2, 9))
        ]
        needed = nx.DiGraph(
            (a.id, b.id)
            for a, b in combinations(tasks, 2)
            if a.id in b.depends_on or None in (a.write_set, b.write_set) or clash(a, b)
        )
        plan = listed(*tasks)
        assert order(confirmed(plan)) == set(nx.transitive_closure_dag(needed).edges)
        before, after = estimate(relate(plan)), estimate(relate(confirmed(plan)))
        gain = (after.useful_agents, after.finish) if after.finish < before.finish else None
        assert (before.potential and before.potential[:2]) == gain
