import pytest

import workgraph
from workgraph.editing.applying import apply_edits
from workgraph.fixing.fixes import fixes_for
from workgraph.model import Plan, Task
from workgraph.paths.mentions import files_edited_in


def likely(first, second, **plan):
    tasks = (Task("a", **{"write_set": ("a.py",)} | first), Task("b", **{"write_set": ("b.py",)} | second))
    findings = workgraph.analyze(Plan(tasks, **plan)).findings
    return [finding.path for finding in findings if finding.rule == "likely-conflict"]


@pytest.mark.parametrize(
    ("first", "second", "contested"),
    [
        ("db/migrations/0031_coupons.sql", "Create: db/migrations/031-wishlist.sql", ["db/migrations/31"]),
        ("shop/migrations/0002_a.py", "shop/migrations/0002_b.py", ["shop/migrations/2"]),
        ("sql/V1_2__a.sql", "sql/V1_2__b.sql", ["sql/1_2"]),
        ("src/Migrations/2026_a.cs", "src/Migrations/2026_b.cs", ["src/Migrations/2026"]),
        ("db/migrations/20260101_a/migration.sql", "db/migrations/20260101_b/", ["db/migrations/20260101"]),
        ("sql/V1_2__a.sql", "sql/V1_3__b.sql", []),
        ("migrations/2026_01_01_000001_a.php", "migrations/2026_01_01_000002_b.php", []),
        ("shop/migrations/0002_a.py", "blog/migrations/0002_b.py", []),
        ("migrations/0002_a.up.sql", "migrations/0002_a.down.sql", []),
        ("docs/migration/01-a.md", "docs/migration/01-b.md", []),
        ("lessons/01_a.py", "lessons/01_b.py", []),
    ],
)
def test_one_migration_number_in_one_folder(first, second, contested):
    assert likely({"write_set": (first,)}, {"write_set": (second,)}) == contested


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("Add prune and register it in src/cli/table.ts", ["src/cli/table.ts"]),
        ("Do the work. Then update `README.md` and **docs/api.md**.", ["README.md", "docs/api.md"]),
        ("- Modify: `./src/app.py:10-20`", ["src/app.py"]),
        ("Add the dependency to the root package.json", ["package.json"]),
        ("Add a route like the one in src/app.py", []),
        ("Implement the schema defined in docs/spec.md", []),
        ("Add a link to docs/api.md", []),
        ("Do not edit src/app.py", []),
        ("See src/app.py, and run tests/test_a.py", []),
        ("Update Node.js, and export it in index.ts", []),
        ("```\nupdate src/app.py\n```", []),
    ],
)
def test_the_files_that_a_text_says_it_edits(text, files):
    assert list(files_edited_in(text)) == files


def test_a_file_in_both_texts_counts_unless_it_is_declared_shared_or_guarded():
    says = {"description": "Register it in src/table.ts"}
    assert likely(says, says) == likely(says, {"write_set": ("src/",)}) == ["src/table.ts"]
    assert not likely(says, {})
    assert not likely(says, says | {"depends_on": ("a",)})
    assert not likely(says | {"wave": 1}, says | {"wave": 2})
    assert not likely(says, says, shared_writes=("src/*.ts",))
    assert not likely(says | {"resources": ("table",)}, says | {"resources": ("table",)})
    short = {"title": "Update urls.py"}
    assert not likely(short | {"write_set": ("shop/urls.py",)}, short | {"write_set": ("blog/urls.py",)})


@pytest.mark.parametrize(
    ("first", "second", "contested"),
    [
        ("curl -f localhost:3000/a", "PORT=3000 npm test", ["port 3000"]),
        ("vite --port 5173", "docker run -p 5173:80 web", ["port 5173"]),
        ("curl -f localhost:3000", "curl -f localhost:3001", []),
        ("curl -f https://example.com:8443", "curl -f https://example.com:8443", []),
        ("go test -p 16 ./a", "go test -p 16 ./b", []),
        ("docker compose up -d && pytest", "docker-compose -f test.yml run web pytest", ["the compose stack"]),
        ("docker compose -p e2e up", "COMPOSE_PROJECT_NAME=e2e docker compose up", ["the compose stack e2e"]),
        ("docker compose -p a up", "docker compose -p b up", []),
        ("docker compose -p $TASK up", "docker compose -p $TASK up", []),
        ("cd api && docker compose up", "docker compose -f web/compose.yml up", []),
        ("docker compose config", "docker compose config", []),
    ],
)
def test_one_port_or_compose_stack_in_both_checks(first, second, contested):
    assert likely({"check": (first,)}, {"check": (second,)}) == contested


def test_taking_turns_settles_it(tmp_path):
    file = tmp_path / "plan.yaml"
    file.write_text("[{id: a, writeSet: [migrations/1_a.sql]}, {id: b, writeSet: [migrations/1_b.sql]}]")
    plan = workgraph.load(file)
    analysis = workgraph.analyze(plan)
    [finding] = analysis.findings
    fixes = fixes_for(analysis.context, finding)
    assert [fix.label for fix in fixes] == ['Run "a" before "b"', 'Run "b" before "a"']
    assert not any(workgraph.analyze(apply_edits(plan, fix.edits)).findings for fix in fixes)
