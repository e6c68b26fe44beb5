import json

import pytest

from tests.repository.repos import Repo, raised
from workgraph import analysis, analyze, report
from workgraph.repository.facts import Facts

FILES = {
    "src/server.ts": "",
    "src/step1.ts": "",
    "src/ui/index.ts": "export * from './button'\n",
    "src/ui/button.tsx": "",
    "src/lib/index.ts": "main()\n",
    "src/lib/dates.ts": "",
    "package.json": {"scripts": {"test": "vitest", "lint:css": "stylelint"}},
    "pnpm-lock.yaml": "",
    "web/package.json": {"scripts": {"build": "vite build"}},
    "api/package.json": {},
    "Makefile": "CC := cc\nlint check: deps\n\truff check\n",
    ".gitignore": ".env\n",
    ".env": "",
    "secret-name.md": "",
}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    made = Repo(tmp_path_factory.mktemp("project"), FILES)
    for number in range(6):
        made.commit("Edit", {"src/server.ts": str(number)})
    return made.root


def messages(repo, *tasks):
    return [finding.message for finding in analyze(list(tasks), repo=repo).findings if finding.severity != "info"]


def test_an_input_that_exists_says_so_and_one_that_does_not_fails(repo):
    found = analyze(
        [{"id": "a", "inputs": ["src/server.ts", "src/**/*.tsx", "./.env"]}, {"id": "b", "inputs": ["src/sever.ts"]}],
        repo=repo,
    )
    assert found.answers("a").input.reason == "src/server.ts, src/**/*.tsx and ./.env exist."
    assert found.answers("b").input.verdict == "fail"
    [finding] = [each for each in report(found)["findings"] if each["rule"] == "missing-path"]
    assert "Did you mean src/server.ts?" in finding["message"] and finding["fixes"][0]["label"] == 'Use "src/server.ts"'


def test_an_input_that_an_earlier_task_makes_is_not_missing(repo):
    assert (
        messages(repo, {"id": "a", "writeSet": ["new/"]}, {"id": "b", "needs": "a", "inputs": ["new/x.ts", "the spec"]})
        == []
    )


@pytest.mark.parametrize(
    ("paths", "is_slip"),
    [
        (["src/sevrer.ts"], True),
        (["scr/server.ts"], True),
        (["src/Server.ts"], True),
        (["src/step2.ts"], False),
        (["src/client.ts"], False),
        (["src/server.ts", "src/servers.ts"], False),
    ],
)
def test_a_new_file_one_slip_from_an_old_one(repo, paths, is_slip):
    assert bool(messages(repo, {"id": "a", "writeSet": paths})) == is_slip


@pytest.mark.parametrize(
    ("check", "says"),
    [
        ("npm run tset", "Did you mean test?"),
        ("pnpm lint:js", "package.json does not define"),
        ("cd web && npm test", "web/package.json does not define"),
        ("make lint chekc", "Did you mean check?"),
        ("uv run pytest tests/test_gone.py::test_it", "tests/test_gone.py, which does not exist"),
        ("./scripts/smoke.sh", "scripts/smoke.sh, which does not exist"),
        ("cd web && npm run build && cd .. && make -j 4 lint && pnpm test", None),
        ("pnpm --filter web build && yarn vitest && node dist/app.js", None),
        ("pytest tests/test_own.py", None),
    ],
)
def test_a_check_that_calls_what_is_not_there(repo, check, says):
    found = analyze([{"id": "a", "writeSet": ["tests/test_own.py"], "check": check}], repo=repo)
    assert [says in each.message for each in found.findings] == ([True] if says else [])
    assert found.answers("a").verifiable.verdict == ("fail" if says else "pass")


@pytest.mark.parametrize("earlier", [{"writeSet": ["package.json"]}, {}])
def test_a_script_that_an_earlier_task_may_add_is_not_missing(repo, earlier):
    assert (
        messages(repo, {"id": "a", **earlier}, {"id": "b", "needs": "a", "writeSet": [], "check": "npm run e2e"}) == []
    )


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ("web/package.json", "api/package.json", "pnpm-lock.yaml"),
        ("src/ui/card.tsx", "src/ui/menu.tsx", "src/ui/index.ts"),
        ("src/ui/card.tsx", "src/ui/button.tsx", None),
        ("src/ui/card.tsx", "src/ui/menu.test.tsx", None),
        ("src/lib/money.ts", "src/lib/units.ts", None),
    ],
)
def test_a_lock_file_or_a_barrel_that_two_tasks_will_both_touch(repo, first, second, shared):
    tasks = [{"id": "a", "writeSet": [first]}, {"id": "b", "writeSet": [second]}]
    assert [each.path for each in analyze(tasks, repo=repo).findings] == ([shared] if shared else [])
    assert not raised(report(analyze({"tasks": tasks, "sharedWrites": [shared or "x"]}, repo=repo)))


def test_a_busy_file_matters_only_beside_undeclared_tasks(repo):
    [finding] = analyze([{"id": "a"}, {"id": "b"}], repo=repo).findings
    assert (finding.rule, finding.path) == ("busy-file", "src/server.ts")
    assert not analyze([{"id": "a"}, {"id": "b", "needs": "a"}], repo=repo).findings


def test_the_record_gives_the_same_report_and_holds_nothing_else(repo):
    tasks = [
        {
            "id": "a",
            "inputs": ["src/sever.ts", "../outside.txt"],
            "writeSet": ["web/package.json"],
            "check": "npm run tset",
        },
        {"id": "b", "inputs": ["src/step1.ts"], "writeSet": ["api/package.json"]},
    ]
    live = analyze(tasks, repo=repo)
    record = live.context.facts.record()
    assert report(analysis.analyze(live.plan, facts=Facts(record))) == report(live) != report(analyze(tasks))
    assert "secret-name" not in json.dumps(record) and str(repo) not in json.dumps(record)


@pytest.mark.parametrize(
    ("check", "missing"),
    [
        ("(cd web && npm run build) && npm run lint", []),
        ("pushd web && npm run build && popd && npm run other", []),
        ("cd .github && npm run build", []),
        ("docker compose run api python manage.py test", []),
        ("gcc a.c -o app && ./app && node .next/server.js", []),
        ("make -Cweb test", []),
        ("cd web && npm run lint", ["web/package.json"]),
        ("npm run-script other", ["package.json"]),
        ("pytest -q tests/gone.py::test_it", ["tests/gone.py"]),
    ],
)
def test_a_script_is_looked_for_where_it_runs(tmp_path, check, missing):
    builds = {"scripts": {"build": ""}}
    Repo(
        tmp_path,
        {"package.json": {"scripts": {"lint": ""}}, "web/package.json": builds, ".github/package.json": builds},
    )
    found = analyze([{"id": "a", "writeSet": ["a.py"], "check": check}], repo=tmp_path).findings
    assert [finding.path for finding in found] == missing


def test_a_shallow_clone_says_that_busy_files_may_be_missed(tmp_path):
    whole = Repo(tmp_path / "whole", FILES)
    whole.git("clone", "--depth=1", whole.root.as_uri(), tmp_path / "clone")
    for folder, said in (("whole", False), ("clone", True)):
        findings = analyze([{"id": "a"}, {"id": "b"}], repo=tmp_path / folder).findings
        assert any("shallow" in each.message for each in findings) == said
