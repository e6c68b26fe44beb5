"""Seeded plans of several shapes, with their tasks in shuffled order."""

import random
from collections.abc import Callable
from typing import Any

TaskData = dict[str, Any]
Waits = Callable[[random.Random, int, int], list[int]]  # the earlier tasks that task i of n waits for


def _layered(rng: random.Random, at: int, size: int) -> list[int]:
    width = max(2, round(size**0.5))
    start = (at // width - 1) * width
    return rng.sample(range(start, start + width), min(width, rng.randint(1, 3))) if start >= 0 else []


def _random(rng: random.Random, at: int, size: int) -> list[int]:
    return rng.sample(range(at), min(at, rng.randint(0, 4)))


def _chain(rng: random.Random, at: int, size: int) -> list[int]:
    return [at - 1] if at else []


def _fork_join(rng: random.Random, at: int, size: int) -> list[int]:
    fork = (at - 1) // 21 * 21
    return [] if not at else list(range(fork + 1, at)) if at % 21 == 0 else [fork]


def _own_files(rng: random.Random, at: int, size: int) -> list[str]:
    """One task in ten also edits a file that a few others edit."""
    shared = [f"src/shared/common_{rng.randrange(max(1, size // 40))}.py"] if rng.random() < 0.1 else []
    return [f"src/part_{at % 50}/module_{at}.py", *shared]


def _hot_file(rng: random.Random, at: int, size: int) -> list[str]:
    return [f"src/part_{at % 50}/module_{at}.py", *(["src/routes.py"] if rng.random() < 0.3 else [])]


def _globs(rng: random.Random, at: int, size: int) -> list[str]:
    part = rng.randrange(size)
    shapes = (f"src/part_{part}/**/*.py", f"src/part_{part}/*.{{ts,tsx}}", f"tests/**/test_{part}_*.py", f"lib/{part}/")
    return [rng.choice(shapes)]


SHAPES: dict[str, tuple[Waits, Callable[[random.Random, int, int], list[str]]]] = {
    "layered": (_layered, _own_files),
    "random": (_random, _own_files),
    "chain": (_chain, _own_files),
    "fork-join": (_fork_join, _own_files),
    "hot-file": (_layered, _hot_file),
    "glob-heavy": (_layered, _globs),
}


def make_tasks(shape: str, size: int, seed: int = 0) -> list[TaskData]:
    rng = random.Random(f"{shape} {size} {seed}")
    waits, writes = SHAPES[shape]
    tasks = [
        {
            "id": f"t{at}",
            "title": f"Task number {at}",
            "kind": rng.choice(["code", "code", "test", "docs", "review"]),
            "dependsOn": [f"t{before}" for before in waits(rng, at, size)],
            "writeSet": writes(rng, at, size),
            "duration": f"{rng.randint(1, 24) * 5}m",
            "maxAttempts": rng.randint(1, 3),
        }
        for at in range(size)
    ]
    rng.shuffle(tasks)
    return tasks


def make_agents(instances: int) -> list[dict[str, Any]]:
    """Two for each kind of task."""
    kinds = ["code", "test", "docs", "review"] * 2
    return [
        {"id": f"agent{at}", "instances": instances, "accepts": [kind], "allowedWritePrefixes": ["src/"]}
        for at, kind in enumerate(kinds)
    ]


def make_full_plan(size: int, seed: int = 0) -> dict[str, Any]:
    """A layered plan that also declares inputs, outputs, checks, usage, a budget and eight agents."""
    tasks, rng = make_tasks("layered", size, seed), random.Random(seed)
    made_by = {task["id"]: task["writeSet"][0] for task in tasks}
    for task in tasks:
        task["inputs"] = ["docs/spec.md", *(made_by[id] for id in task["dependsOn"])]
        task["outputs"] = [made_by[task["id"]]]
        task["check"] = f"pytest -q tests/test_{task['id']}.py"
        task["usage"] = {"calls": rng.randint(1, 40), "tokens": rng.randint(1, 99) * 1000}
    agents = make_agents(instances=3)
    return {"budget": {"tokens": size * 200_000}, "sharedWrites": ["CHANGELOG.md"], "agents": agents, "tasks": tasks}
