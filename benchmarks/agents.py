"""What a coding agent waits for: `next`, and a call of the MCP server once it is warm."""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mcp import Client, StdioServerParameters

from benchmarks.plans import make_full_plan
from benchmarks.timing import Rows, process

_COMMAND = str(Path(sys.executable).with_name("workgraph"))
_CALLS = 10


def _next(folder: Path) -> Rows:
    (plan := folder / "large.json").write_text(json.dumps(make_full_plan(1000)))
    size = len(subprocess.run([_COMMAND, "next", plan], capture_output=True, check=True).stdout)
    return [("`next`, 1,000 tasks", f"{process(_COMMAND, 'next', plan, times=7).seconds:.2f} s, {size / 1000:.1f} KB")]


async def _calls(folder: Path, where: str) -> Rows:
    figures = []
    async with Client(StdioServerParameters(command=_COMMAND, args=["mcp", "plan.json"], cwd=folder)) as client:
        for changes in (False, True):
            taken = []
            for _ in range(_CALLS):
                if changes:
                    with (folder / "plan.json").open("a") as plan:
                        plan.write("\n")
                start = time.perf_counter()
                assert not (await client.call_tool("check", {})).is_error
                taken.append(time.perf_counter() - start)
            figures.append(f"{min(taken) * 1000:.0f} ms")
    return [(f"MCP `check`, 300 tasks, {where}: plan as before, plan changed", ", ".join(figures))]


def _make_repository(folder: Path) -> None:
    for number in range(2000):
        (file := folder / f"src/part{number % 50}/module{number}.py").parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    for command in ("init -q", "add -A", "-c user.name=a -c user.email=a@example.com commit -qm Start"):
        subprocess.run(["git", *command.split()], cwd=folder, check=True)


def run(quick: bool) -> Rows:
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).joinpath("plan.json").write_text(json.dumps(make_full_plan(300)))
        rows = _next(folder) + asyncio.run(_calls(folder, "no repository"))
        _make_repository(folder)
        return rows + asyncio.run(_calls(folder, "a repository of 2,000 files"))
