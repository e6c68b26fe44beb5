import random
import subprocess

import pytest

from workgraph.checks.commands import judge
from workgraph.checks.shell import Rehearsal, parse, with_inner_scripts

KINDS = {
    "command": [
        "pytest",
        "pipenv run pytest",
        *('echo "$(app)" | grep ok', "echo 2 | python square.py --expect 4", "test -d dist", 'test -n "$(app)"'),
        "uv run --with ruff ruff check",
        "npx some-linter src",
        "make lint test build",
        "cd web && npm test -- --run",
        "CI=1 ./scripts/smoke.sh",
        "set -o errexit; pytest; echo ok",
        "set -euo pipefail; npm test | tail -n 5",
        "bash -o pipefail -c 'npm test | tail'",
        "pytest || exit 1",
        "pytest; status=$?; rm -rf tmp; exit $status",
        "pytest; [ $? -eq 0 ]",
        "if pytest; then echo ok; else exit 1; fi",
        "for f in a b; do shellcheck $f || exit 1; done",
        "! grep -rn TODO src",
        "test -f dist/app.js",
        "curl -fsS localhost:3000/health",
        "curl -s localhost:3000 | grep -q ok",
        "git diff --exit-code",
        "cargo fmt --check",
        "docker compose run --rm api pytest -q",
        "python -c 'import app'",
        "pytest -k 'the login is slow'",
        "`npm test`",
        "pytest | tee log; exit ${PIPESTATUS[0]}",
        "pytest || [ $? -eq 5 ]",
        "pytest -v",
        "All of `pytest` and `go test ./...` pass",
        "```sh\n$ go test ./...\n```",
        "Escape cells, and verify `pytest tests/test_writer.py` passes",
        "`src/a.ts` compiles: `npx tsc --noEmit`",
    ],
    "weak": [
        "pytest || true",
        *("echo ok | grep -q ok", "test -d .", "[ 1 = 1 ]", 'test -n "yes"'),
        "pytest && echo ok || echo failed",
        "pytest; echo done",
        "pytest > out.log 2>&1; cat out.log",
        "cd x && pytest 2>&1 | tail -n 20",
        'cd x && bash -c "pytest || true"',
        "docker run image sh -c 'pytest; true'",
        "set -e; pytest && echo ok; echo done",
        "set -e; set +e; pytest; echo done",
        "if pytest; then echo ok; else echo failed; fi",
        "for f in a b; do shellcheck $f; done",
        "pytest &",
        'echo "$(pytest)"',
        "pytest; exit 0",
        "flake8 --exit-zero",
        "git status",
        "git diff --stat",
        "ls -la",
        "find . -name '*.py' | wc -l",
        "npx tsc --version",
        "Looks good",
        "pytest || exit 256",
        "pytest; [ $? -lt 2 ]",
        "cd x && eval 'pytest || true'",
        "exec echo hi; pytest",
        "set -e; x=$(pytest; echo hi); echo",
        "node -v",
        "make --dry-run test",
        "git commit --quiet -m x",
    ],
    "unclear": [
        "ls dist/app.js",
        "curl localhost:3000",
        "npm run dev",
        "npm install",
        "ruff format",
        "python -c 'print(1)'",
        "pytest --collect-only",
        "pytest\necho done",
        "pytest; exit $elsewhere",
        "pytest 2>&1 | grep -E 'passed|failed'",
        "pytest; ./scripts/cleanup.sh",
        "pytest || notify-send -u critical failed",
        "npm ci && (npm test || true)",
        "trap 'exit 0' EXIT; pytest",
        "pytest & wait $!",
        "command -v pytest",
        "docker run -d image pytest",
        "python -c 'import sys; sys.exit(0)'",
        "$TEST_COMMAND --all",
    ],
    "prose": [
        "export produces valid CSV",
        "make sure it starts",
        "go to the login page",
        "find bugs quickly",
        "test login flow",
        "npm test passes",
        "users can log in",
        "The `git status` output is clean",
        "`src/app.py` has a main function",
        "Set up the project with `bun init`",
        "`notes --repair` mends the index",
        "`npx notes` starts, and so does `pytest <file>`",
        "Login works (also on a phone)",
        "while true; do pytest; done",
        "(" * 2000 + "pytest" + ")" * 2000,
    ],
}


@pytest.mark.parametrize(
    ("kind", "check"), [(kind, check) for kind in KINDS for check in KINDS[kind]], ids=lambda text: text[:40]
)
def test_a_check_is_judged_by_its_structure(kind, check):
    assert judge([check]).kind == kind


def random_script(rng, depth):
    if not depth:
        return rng.choice(["good", "good", "bad", "bad >/dev/null 2>&1", "true", "set -e", "set -o pipefail", "exit 1"])
    a, b, c = (random_script(rng, rng.randrange(depth)) for _ in range(3))
    return rng.choice(
        [
            f"{a} && {b}",
            f"{a} || {b}",
            f"{a}; {b}",
            f"( {a} ) | ( {b} )",
            f"( {a} )",
            f"{{ {a}; }} && {b}",
            f"! bad | good; {a}",
            f"if {a}; then {b}; else {c}; fi",
            f"if {a}; then {b}; elif bad; then {c}; fi",
            f"{a}; s=$?; good; exit $s",
            f"{a}; [ $? -gt 0 ]",
            f"x=$( {a}; {b} )",
            f"( {a} ) | good; exit ${{PIPESTATUS[0]}}",
        ]
    )


def test_a_rehearsal_ends_as_bash_does():
    rng = random.Random(1)
    scripts = [random_script(rng, 3) for _ in range(300)]
    program = "good() { return 0; }; bad() { return 1; }\n" + "".join(f"( {script} ); echo $?\n" for script in scripts)
    statuses = subprocess.run(["bash"], input=program, capture_output=True, text=True, check=True).stdout.split()
    rehearsal = Rehearsal(lambda command: command.words[0] == "bad")
    ours = [rehearsal.ends_badly(with_inner_scripts(parse(script))) for script in scripts]
    assert [
        script for script, failed, status in zip(scripts, ours, statuses, strict=True) if failed != (status != "0")
    ] == []
    assert 50 < sum(ours) < 250
