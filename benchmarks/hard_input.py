"""Plans that are past a limit, and plans that are within the limits but as awkward as can be, under a cap of 2 GB."""

import io
import json
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.timing import Rows, check

Tasks = list[dict[str, Any]]


def _each(fields: Callable[[int], dict[str, Any]]) -> Callable[[int], Tasks]:
    return lambda size: [{"id": f"task-{at}", **fields(at)} for at in range(size)]


def _all_on_all(size: int) -> Tasks:
    ids = [f"task-{at}" for at in range(size * 3 // 100)]
    return [{"id": id, "dependsOn": [other for other in ids if other != id]} for id in ids]


TANGLES: dict[str, Callable[[int], Tasks]] = {
    "all write one file": _each(lambda at: {"writeSet": ["package.json"]}),
    "all read and write one file": _each(lambda at: {"inputs": ["package.json"], "writeSet": ["package.json"]}),
    "all have a mistyped dependency": _each(lambda at: {"dependsOn": [f"tsak-{at + 1}"]}),
    "all have their own folder glob": _each(lambda at: {"writeSet": [f"src/part{at}/**/*.py"]}),
    "all have their own name glob": _each(lambda at: {"writeSet": [f"**/*_{at}.py", f"src/part{at}/main.py"]}),
    "all have their own glob, and all meet": _each(lambda at: {"writeSet": [f"src/**/*part{at}*"]}),
    "three in a hundred, which all depend on each other": _all_on_all,
}


def _zipped(text: bytes) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("plan.yaml", text)
    return archive.getvalue()


def _aliases() -> bytes:
    levels = (f"l{at}: &l{at} [{', '.join([f'*l{at - 1}'] * 9)}]" for at in range(1, 12))
    return "\n".join(["tasks: [{id: a}]", "l0: &l0 [x]", *levels]).encode()


def _json(tasks: Tasks) -> bytes:
    return json.dumps(tasks).encode()


def _edges() -> Tasks:
    return [{"id": at, "dependsOn": list(range(at))} for at in range(800)]


# Each is the words that must name the limit, and the input.
PAST_LIMITS: dict[str, tuple[str, Callable[[], bytes]]] = {
    "a file": ("50 MB", lambda: b"- {id: a}\n" + b"#" * 51_000_000),
    "an archive": ("50 MB", lambda: _zipped(b"- {id: a}\n" + b"#" * 400_000_000)),
    "aliases": ("50 MB", _aliases),
    "JSON tasks": ("25,000", lambda: _json([{"id": at} for at in range(2_500_000)])),
    "YAML tasks": ("25,000", lambda: b"".join(b"- {id: %d}\n" % at for at in range(2_500_000))),
    "CSV rows": ("25,000", lambda: b"id,deps\n" + b"".join(b"%d,\n" % at for at in range(4_000_000))),
    "Beads issues": ("25,000", lambda: b'{"id":"a","title":"","status":"open","issue_type":"task"}\n' * 800_000),
    "a fan-out": ("25,000", lambda: _json([{"id": "a", "fanOut": 10**9}])),
    "dependencies": ("250,000", lambda: _json(_edges())),
    "nesting": ("100 levels", lambda: b'[{"id": "a", "x": ' + b"[" * 100_000 + b"]" * 100_000 + b"}]"),
    "an id": ("1,000 characters", lambda: _json([{"id": "a" * 1_000_000}])),
    "paths": ("300,000", lambda: _json([{"id": at, "writeSet": [f"{at}/{{1..1000}}.py"]} for at in range(25_000)])),
    "a glob": ("1,000 expansions", lambda: _json([{"id": "a", "writeSet": ["{a,b}" * 100]}])),
}


def run(quick: bool) -> Rows:
    size, rows, refusals = 1000 if quick else 10_000, [], {}
    with tempfile.TemporaryDirectory() as folder:
        plan = Path(folder, "plan")
        for name, (words, make) in PAST_LIMITS.items():
            plan.write_bytes(make())
            done = check(plan)
            if done.status != 2 or words not in done.complaint:
                raise AssertionError(f"{name} was not refused by name: {done.complaint}")
            refusals[name] = done.seconds
        slowest = max(refusals, key=refusals.__getitem__)
        rows.append((f"Slowest of {len(refusals)} refusals past a limit", f"{refusals[slowest]:.2f} s ({slowest})"))
        for name, tangle in TANGLES.items():
            plan.write_bytes(_json(tangle(size)))
            done = check(plan)
            if done.status == 2 or done.complaint:
                raise AssertionError(f"{name} was not answered: {done.complaint}")
            rows.append((f"{size:,} tasks: {name}", f"{done.seconds:.2f} s, {done.megabytes} MB"))
    return rows
