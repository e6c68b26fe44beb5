"""`check --repo` and `suggest --repo` on a large repository with a history."""

import json
import random
import subprocess
import sys
import tempfile
from itertools import accumulate, product
from pathlib import Path

from benchmarks.timing import Rows, process

_TASKS, _COMMITS = 100, 500
_WORDS = ["".join(each) for each in product("bdfgklmnprt", "aiou", "lmnrst", "aiou", "kmnt")]
_ZIPF = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def _words(rng: random.Random, many: int) -> list[str]:
    """A few are common and most are rare, as in real text."""
    return rng.choices(_WORDS, cum_weights=_ZIPF, k=many)


def _commit(subject: str, files: dict[str, str]) -> str:
    """In the language of `git fast-import`."""
    changes = "".join(f"M 644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items())
    return f"commit refs/heads/main\ncommitter a <a@example.com> 0 +0000\ndata {len(subject)}\n{subject}\n{changes}"


def _repository(root: Path, size: int) -> None:
    """Packages of 400 files of some 4 KB, one in four a test. Half of the tasks declare their files."""
    rng = random.Random(size)
    lines = [
        "const {}{} = {}({}, {}.{});\n".format(a, b.title(), *rest)
        for a, b, *rest in (_words(rng, 6) for _ in range(50_000))
    ]
    files = {"package.json": json.dumps({"scripts": {"test": "vitest run"}}), "package-lock.json": "{}"}
    while len(files) < size:
        stem = f"packages/p{len(files) // 400}/src/m{len(files) // 20}/{'-'.join(_words(rng, 2))}"
        for ending in (".ts", ".test.ts") if rng.random() < 1 / 3 else (".ts",):
            files[stem + ending] = "".join(rng.choices(lines, k=rng.randrange(10, 160)))
    paths, stream = list(files)[2:], [_commit("Start", files)]
    for _ in range(_COMMITS):
        stream.append(_commit(" ".join(_words(rng, 6)), {path: files[path] + "\n" for path in rng.sample(paths, 5)}))
    for command, given in (("init -qb main", ""), ("fast-import --quiet", "".join(stream)), ("reset -q --hard", "")):
        subprocess.run(["git", *command.split()], cwd=root, input=given, text=True, check=True)
    tasks = []
    for number in range(_TASKS):
        old, read = rng.sample(paths, 2)
        text = f"Update {old}. {' '.join(_words(rng, 150))}"
        fields = {"writeSet": [old, old.replace(".ts", "-new.ts")], "inputs": [read], "check": "npm test"}
        tasks.append(
            {"id": f"t{number}", "title": " ".join(_words(rng, 6)), "description": text}
            | (fields if number % 2 else {})
        )
    (root / "plan.json").write_text(json.dumps(tasks))


def run(quick: bool) -> Rows:
    size, command = 2000 if quick else 20_000, Path(sys.executable).with_name("workgraph")
    with tempfile.TemporaryDirectory() as folder:
        _repository(root := Path(folder), size)
        plan = (root / "plan.json", "--format", "json")
        plain = process(command, "check", *plan, times=5)
        checked = process(command, "check", *plan, "--repo", root, times=5)
        suggested = process(command, "suggest", *plan, "--repo", root, times=2)
    assert not suggested.status and checked.status == plain.status, suggested.complaint + checked.complaint
    return [
        (f"{size:,} files: what --repo adds to check", f"{checked.seconds - plain.seconds:.2f} s"),
        (f"{size:,} files: suggest for {_TASKS} tasks", f"{suggested.seconds:.1f} s, {suggested.megabytes} MB"),
    ]
