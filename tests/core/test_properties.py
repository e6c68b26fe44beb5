"""Seeded plans, sound and broken, against slower and simpler ways to the same answer."""

import json
import os
import random
import subprocess
from contextlib import suppress
from itertools import combinations

import networkx as nx
import pytest

import workgraph
from benchmarks import plain_networkx
from benchmarks.plans import SHAPES, make_tasks
from tests.dashboard import WORKGRAPH
from workgraph.examples import examples
from workgraph.formats import read_source
from workgraph.model import Source
from workgraph.paths import common_path, patterns
from workgraph.render import exports
from workgraph.render.html import to_html
from workgraph.render.json_report import to_json
from workgraph.render.markdown import to_markdown
from workgraph.render.text import to_text

ENTRIES = ["a.py", "A.py", "src/", "src/a.py", "src/*.py", "**/a.*", "src/{a,b}.ts", "docs", "docs/x.md", ".github"]


def random_tasks(rng):
    ids = [f"t{number}" for number in range(rng.randint(1, 9))]
    return [
        {
            "id": id,
            "dependsOn": [other for other in ids if rng.random() < (0.2 if other < id else 0.03)],
            "writeSet": rng.sample(ENTRIES, rng.randint(0, 2)),
        }
        for id in ids
    ]


def meet(first, second):
    every = [
        [pattern.folded() for entry in task["writeSet"] for pattern in patterns(entry)] for task in (first, second)
    ]
    return any(common_path(one, other) for one in every[0] for other in every[1])


def test_conflicts_are_just_the_unordered_pairs_that_meet_and_each_is_in_a_finding():
    for seed in range(400):
        tasks = random_tasks(random.Random(seed))
        graph = nx.DiGraph((before, task["id"]) for task in tasks for before in task["dependsOn"])
        graph.add_nodes_from(task["id"] for task in tasks)
        expected = {
            (a["id"], b["id"])
            for a, b in combinations(tasks, 2)
            if meet(a, b) and not nx.has_path(graph, a["id"], b["id"]) and not nx.has_path(graph, b["id"], a["id"])
        }
        result = json.loads(to_json(workgraph.analyze(tasks)))
        assert {(t["id"], o) for t in result["tasks"] for o in t["conflictsWith"] if t["id"] < o} == expected
        groups = [set(f["tasks"]) for f in result["findings"] if f["rule"] == "write-conflict"]
        assert all(any(group >= set(pair) for group in groups) for pair in expected)
        assert set().union(*groups) == {id for pair in expected for id in pair}


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape != "glob-heavy"])
def test_the_figures_agree_with_the_plain_networkx_script(shape):
    tasks = make_tasks(shape, 150)
    result = json.loads(to_json(workgraph.analyze(tasks)))
    assert plain_networkx.figures(tasks) == {
        "span": result["estimate"]["span"],
        "width": result["estimate"]["width"],
        "redundant": sum(finding["rule"] == "redundant-dependency" for finding in result["findings"]),
        "conflicts": sum(task["conflictCount"] for task in result["tasks"]) // 2,
    }


def mutated(rng, text):
    lines = text.splitlines()
    for _ in range(rng.randint(1, 5)):
        at = rng.randrange(len(lines))
        key, _, value = lines[at].partition(": ")
        odd = rng.choice(["", "0", "-1", "[]", "[[a]]", "{a: b}", "none", "true", "1e9", "'\\'", "[api, e2e]", "done"])
        other = rng.choice(lines)
        lines[at] = rng.choice(
            ["", other, f"{key}: {odd}", f"{key}: {other.partition(': ')[2]}", lines[at][:-1], value]
        )
    return "\n".join(lines)


def test_any_text_gives_every_report_or_a_read_error():
    rng, analysed = random.Random(0), 0
    texts = [text for example in examples() for text in example.source.files.values()]
    for turn in range(500):
        with suppress(workgraph.ReadError):
            analysis = workgraph.analyze(read_source(Source({"plan.yaml": mutated(rng, rng.choice(texts))})))
            analysed += 1
            picture = exports.whole_picture(analysis)
            assert json.loads(to_json(analysis))["ok"] == (not analysis.errors)
            assert to_text(analysis) and to_markdown(analysis) and exports.GRAPH_WRITERS["dot"](picture)
            assert turn % 20 or to_html(analysis, picture, None)
    assert analysed > 100


@pytest.mark.parametrize("command", ["check --format json", "check --format markdown", "fix"])
def test_the_output_is_the_same_under_two_hash_seeds(command, tmp_path):
    tasks = make_tasks("hot-file", 40) + [{**t, "id": "g" + t["id"]} for t in make_tasks("glob-heavy", 40)]
    plan = tmp_path / "plan.json"
    plan.write_text(json.dumps({"agents": [{"id": "x", "instances": 2}, {"id": "y"}], "tasks": tasks}))
    first, second = (
        subprocess.run([WORKGRAPH, *command.split(), plan], capture_output=True, env=os.environ | {"PYTHONHASHSEED": n})
        for n in "12"
    )
    assert first.stdout == second.stdout != b""
