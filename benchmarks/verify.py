"""`verify` against plain git, which merges every pair of branches and does nothing else."""

import json
import random
import subprocess
import sys
import tempfile
from itertools import combinations
from pathlib import Path

from benchmarks.timing import Rows, fastest

_FILES = 2000
_LINES = "".join(f"line {number}\n" for number in range(40))


def _commit(branch: str, files: dict[str, str]) -> str:
    """In the language of `git fast-import`."""
    start = "" if branch == "main" else "from refs/heads/main\n"
    changes = "".join(f"M 644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items())
    return f"commit refs/heads/{branch}\ncommitter a <a@example.com> 0 +0000\ndata 4\nWork\n{start}{changes}"


def _repository(root: Path, branches: int) -> None:
    """Each branch changes five files of its own folder, and one in five also edits a line of a common file."""
    rng = random.Random(branches)
    plan = json.dumps([{"id": f"t{task}", "writeSet": [f"part{task}/"]} for task in range(branches)])
    files = {f"part{number % 100}/{number // 100}.py": _LINES for number in range(_FILES)}
    stream = [_commit("main", {"plan.json": plan, "common.py": _LINES, **files})]
    for task in range(branches):
        changed = {f"part{task}/{number}.py": f"work of {task}\n" for number in range(5)}
        if task % 5 == 0:
            changed["common.py"] = _LINES.replace(f"line {rng.randrange(40)}\n", f"edit of {task}\n")
        stream.append(_commit(f"agent/t{task}", changed))
    stream.append(_commit("main", {"README.md": "The base moves on.\n"}))
    for command, given in (("init -qb main", ""), ("fast-import --quiet", "".join(stream)), ("reset -q --hard", "")):
        subprocess.run(["git", *command.split()], cwd=root, input=given, text=True, check=True)


def _run_all(root: Path, commands: list[list[str]]) -> None:
    for command in commands:
        assert subprocess.run(command, cwd=root, capture_output=True).returncode in (0, 1)


def run(quick: bool) -> Rows:
    rows, ours = [], [str(Path(sys.executable).with_name("workgraph")), "verify", "plan.json", "--format", "json"]
    for branches in (30,) if quick else (30, 100):
        with tempfile.TemporaryDirectory() as folder:
            _repository(root := Path(folder), branches)
            pairs = combinations([f"agent/t{task}" for task in range(branches)], 2)
            verify = fastest(_run_all, root, [ours], times=5)
            plain = fastest(_run_all, root, [["git", "merge-tree", "--write-tree", *pair] for pair in pairs], times=2)
        rows.append(
            (f"{branches} branches: verify, plain git", f"{verify:.2f} s, {plain:.2f} s: {plain / verify:.1f}×")
        )
    return rows
