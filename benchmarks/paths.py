"""Plans with many paths, globs or resources, against a plain plan of the same size."""

import json
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random

from benchmarks.plans import TaskData, make_tasks
from benchmarks.timing import Rows, process


def _monorepo(at: int, befores: list[int]) -> TaskData:
    """Globs that lie in different packages, though no prefix tells them apart."""
    globs = ("packages/*/src/feat{}/**", "apps/*/feat{}/*.tsx", "tests/**/feat{}_*.test.ts", "docs/**/feat{}.md")
    return {
        "writeSet": [glob.format(at) for glob in globs],
        "inputs": [f"packages/*/src/feat{before}/*.ts" for before in befores[:1]],
    }


def _meeting_globs(at: int, befores: list[int]) -> TaskData:
    """Each task's tests may lie in every other's folder, so all unordered tasks conflict."""
    globs = ("packages/*/src/feat{}/**", "**/__tests__/feat{}*.test.ts", "apps/*/feat{}/*.tsx", "docs/**/feat{}.md")
    return _monorepo(at, befores) | {"writeSet": [glob.format(at) for glob in globs]}


def _many_artifacts(at: int, befores: list[int]) -> TaskData:
    made = [f"src/part_{at}/file_{n}.py" for n in range(10)]
    read = [f"src/part_{before}/file_{n}.py" for before in befores for n in range(5)]
    return {
        "writeSet": [f"src/part_{at}/"],
        "outputs": made,
        "inputs": [*read, *(f"docs/spec_{n}.md" for n in range(15))][:15],
    }


def _exclusions(at: int, befores: list[int]) -> TaskData:
    return {"writeSet": [f"src/part_{at}/ (new)", "!**/*.test.[jt]s", f"Modify `docs/part_{at}.md:10-20`"]}


def _resources(at: int, befores: list[int]) -> TaskData:
    return {"resources": [f"service-{number}" for number in Random(at).sample(range(500), 3)]}


SHAPES: dict[str, Callable[[int, list[int]], TaskData]] = {
    "Plain": lambda at, befores: {},
    "Four monorepo globs and a glob as input": _monorepo,
    "The same, where all of them meet": _meeting_globs,
    "15 inputs and 10 outputs": _many_artifacts,
    "Remarks and exclusions": _exclusions,
    "Three resources out of 500": _resources,
    "One file that all write": lambda at, befores: {"writeSet": ["src/routes.py"]},
}
_COMMANDS = ("check --format json", "fix", "export --to dot", "export --to mermaid")


def make_plan(shape: str, size: int) -> list[TaskData]:
    return [
        task | SHAPES[shape](int(task["id"][1:]), [int(id[1:]) for id in task["dependsOn"]])
        for task in make_tasks("layered", size, seed=1)
    ]


def run(quick: bool) -> Rows:
    size, rows, plain = 1000 if quick else 10_000, [], {}
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "plan.json")
        for shape in SHAPES:
            plan.write_text(json.dumps(make_plan(shape, size), indent=1))
            figures = []
            for command in _COMMANDS:
                done = process(Path(sys.executable).with_name("workgraph"), *command.split(), plan, times=2)
                if done.status == 2:
                    raise AssertionError(done.complaint)
                ratio = done.seconds / plain.setdefault(command, done.seconds)
                figures.append(f"`{command}` {done.seconds:.2f} s ({ratio:.1f}×)")
            rows.append((f"{shape}, {size:,} tasks", "; ".join(figures)))
    return rows
