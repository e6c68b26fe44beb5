"""`workgraph check --format json` as a whole process, against a plain networkx script; and the API."""

import json
import random
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import yaml

import workgraph
from benchmarks.plans import SHAPES, make_agents, make_full_plan, make_tasks
from benchmarks.timing import Rows, check, fastest, process

SCRIPT = Path(__file__).with_name("plain_networkx.py")


def _against_networkx(plan: Path, size: int) -> tuple[str, str]:
    ratios, times = [], []
    for shape in ("layered", "random"):
        plan.write_text(json.dumps(make_tasks(shape, size, seed=1), indent=1))
        # Taking turns shows both sides the same machine, whose speed drifts.
        rounds, runs = (15, 1) if size <= 1000 else (3, 5)
        turns = [(check(plan, runs), process(sys.executable, SCRIPT, plan)) for _ in range(rounds)]
        ours, theirs = map(min, zip(*turns, strict=True))
        if theirs.status or ours.status == 2:
            raise AssertionError(theirs.complaint + ours.complaint)
        ratios.append(theirs.seconds / ours.seconds)
        times.append(f"{shape} {ours.seconds:.2f} s against {theirs.seconds:.2f} s")
    return f"Against networkx, {size:,} tasks", f"{geometric_mean(ratios):.1f}× faster: {'; '.join(times)}"


def _every_shape(plan: Path, size: int) -> tuple[str, str]:
    runs = {}
    for shape in SHAPES:
        plan.write_text(json.dumps(make_tasks(shape, size, seed=1), indent=1))
        runs[shape] = check(plan, times=2)
        if runs[shape].status == 2 or runs[shape].complaint:
            raise AssertionError(runs[shape].complaint)
    slowest = max(runs, key=runs.__getitem__)
    memory = max(run.megabytes for run in runs.values())
    seconds = f"{min(runs.values()).seconds:.2f} to {runs[slowest].seconds:.2f} s"
    return f"All six shapes, {size:,} tasks", f"{seconds} (slowest: {slowest}), at most {memory} MB"


def _every_field(plan: Path, size: int) -> tuple[str, str]:
    full, figures = make_full_plan(size, seed=1), []
    for form, text in (("JSON", json.dumps(full, indent=1)), ("YAML", yaml.dump(full, Dumper=yaml.CDumper))):
        plan.write_text(text)
        if (run := check(plan, times=3)).status == 2:
            raise AssertionError(run.complaint)
        figures.append(f"{form} {run.seconds:.2f} s, {run.megabytes} MB")
    return f"With every field and a team, {size:,} tasks", "; ".join(figures)


def _cost_of_a_team() -> tuple[str, str]:
    tasks, rng = make_tasks("layered", 300, seed=1), random.Random(1)
    agents = make_agents(instances=1)
    staffed = [{**task, "usage": {"tokens": 1000}, "fanOut": rng.choice([1] * 19 + [4])} for task in tasks]
    plain, team = fastest(_estimate, tasks), fastest(_estimate, {"agents": agents, "tasks": staffed})
    return "What 8 agents, fan-out and usage add at 300 tasks", f"{team - plain:.3f} s"


def _estimate(plan: Any) -> object:
    return workgraph.analyze(plan).estimate


def run(quick: bool) -> Rows:
    sizes = (1000,) if quick else (1000, 10_000)
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "plan.json")
        rows = [_against_networkx(plan, size) for size in sizes]
        rows += (_every_shape(plan, size) for size in (sizes if quick else (*sizes, 25_000)))
        rows += (_every_field(plan, size) for size in (sizes if quick else (1000, 25_000)))
    for size in (100, *sizes):
        seconds = fastest(_estimate, make_tasks("random", size, seed=1))
        rows.append((f"`workgraph.analyze`, {size:,} tasks", f"{seconds:.3f} s"))
    return [*rows, _cost_of_a_team()]
