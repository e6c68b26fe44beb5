"""Suggestions from real repositories."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import workgraph
from tests.repository.repos import Repo
from workgraph.suggesting.layout import Layout


def suggested(repo, *tasks, field="writeSet", **plan):
    """For the first task, by value."""
    records = [{"id": f"t{number}", **task} for number, task in enumerate(tasks)]
    found = workgraph.suggest(workgraph.analyze({"tasks": records, **plan}), repo=repo.root)
    return {each.value: each for each in found["t0"][field]}


def likely(found):
    return [value for value, each in found.items() if each.likely]


def command(folder, *arguments):
    program = Path(sys.executable).with_name("workgraph")
    return subprocess.run([program, *arguments], cwd=folder, capture_output=True, text=True)


@pytest.fixture
def shop(tmp_path):
    files = {
        "src/shop/__init__.py": "",
        "src/shop/billing.py": "def total_with_tax(): ...\n",
        "src/shop/login.py": "def sign_in(password): ...\n",
        "tests/test_login.py": "from shop.login import sign_in\n",
        "pyproject.toml": "[tool.pytest.ini_options]\n",
        "uv.lock": "",
        "web/src/ui/Cart.tsx": "export const Cart = 1\n",
        "web/package.json": {"scripts": {"lint": "eslint .", "test": "vitest run", "dev": "vite"}},
        "web/pnpm-lock.yaml": "",
    }
    return Repo(tmp_path / "shop", files)


def test_a_name_in_the_code_is_found_in_either_case_style_and_is_the_reason(shop):
    before = shop.contents()
    first = next(iter(suggested(shop, {"title": "Round totalWithTax"}).values()))
    assert first.value == "src/shop/billing.py" and "totalWithTax" in first.why and not first.likely
    assert shop.contents() == before


def test_a_new_file_is_likely_and_brings_a_test_where_the_project_keeps_them(shop):
    task = {"description": "Create src/shop/refunds.py, like src/shop/login.py."}
    found = suggested(shop, task)
    assert likely(found) == ["src/shop/refunds.py"]
    assert "test of src/shop/refunds.py" in found["tests/test_refunds.py"].why
    assert list(suggested(shop, task, field="outputs")) == ["src/shop/refunds.py"]
    assert list(suggested(shop, task, field="inputs")) == ["src/shop/login.py"]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Update `billing.py`.", ["src/shop/billing.py"]),
        ("Create src/ui/Basket.tsx", ["web/src/ui/Basket.tsx"]),
        ("Add a query to store.py", ["src/shop/db/store.py"]),  # which the other task creates
        ("Create app/pages/Home.vue", []),  # no such package yet, so where it starts is unknown
        ("Create notes.py", []),
        ("Do not edit src/shop/login.py", []),
    ],
)
def test_a_short_path_is_likely_only_where_it_can_be_placed(shop, text, meant):
    assert likely(suggested(shop, {"description": text}, {"description": "Create src/shop/db/store.py"})) == meant


def test_a_file_in_the_title_is_likely_unless_the_task_only_tests_it(shop):
    assert likely(suggested(shop, {"title": "Round in billing.py"})) == ["src/shop/billing.py"]
    assert likely(suggested(shop, {"title": "Speed up the test in test_login.py"})) == ["tests/test_login.py"]
    found = suggested(shop, {"title": "Unit tests for login.py"})
    assert not likely(found) and "tests/test_login.py" in list(found)[:2]


def test_a_document_comes_first_only_where_the_title_asks_for_one(shop):
    shop.commit("More", {"guide/coupons.md": "Coupons expire.\n", "src/shop/coupons.py": "def expire(coupons): ...\n"})
    assert next(iter(suggested(shop, {"title": "Let coupons expire"}))) == "src/shop/coupons.py"
    assert next(iter(suggested(shop, {"title": "Document in the guide that coupons expire"}))) == "guide/coupons.md"


def test_nothing_ignored_or_outside_is_suggested_or_read(shop, tmp_path):
    (tmp_path / "private.py").write_text("zanzibar\n")
    (shop.root / "link.py").symlink_to(tmp_path / "private.py")
    shop.commit("Ignore builds", {".gitignore": "dist\n", "dist/out.js": ""})
    text = "zanzibar: update ../private.py and /etc/app.conf and dist/out.js, see https://example.com/a.html, Node.js"
    found = suggested(shop, {"description": text})
    assert set(found) <= set(shop.git("ls-files").split())
    assert not any("zanzibar" in each.why for each in found.values())


def test_a_planning_tools_state_and_an_exclusion_are_not_offered(shop):
    shop.commit("Track coupons", {".beads/issues.jsonl": "coupons"})
    assert ".beads/issues.jsonl" not in suggested(shop, {"title": "Add coupons"})
    assert list(suggested(shop, {"writeSet": ["a.py", "src/", "!src/b.py"]}, field="outputs")) == ["a.py"]


def test_a_commit_with_a_similar_subject_shows_its_files(shop):
    shop.commit("Support coupons at checkout", {"src/shop/rules.py": "x = 1\n"})
    shop.commit("Tidy", {"src/shop/login.py": "y = 2\n"})
    first = next(iter(suggested(shop, {"title": "Let coupons expire"}).values()))
    assert first.value == "src/shop/rules.py" and "Support coupons at checkout" in first.why


def test_a_write_set_is_shown_the_lock_file_that_it_forgets_unless_that_is_covered(shop):
    task = {"description": "Run pnpm add zod.", "writeSet": ["web/package.json"]}
    assert likely(suggested(shop, task)) == ["web/pnpm-lock.yaml"]
    unsure = suggested(shop, task | {"description": "Add a script."})
    assert "lock file of web/package.json" in unsure["web/pnpm-lock.yaml"].why and not likely(unsure)
    assert "web/pnpm-lock.yaml" not in suggested(shop, task, sharedWrites=["**/*.yaml"])
    assert "web/pnpm-lock.yaml" not in suggested(shop, task | {"writeSet": ["web/package.json", "web/"]})
    assert not suggested(shop, task | {"writeSet": []})


def test_a_write_set_is_shown_what_changed_with_each_new_neighbour_and_the_tests_that_import_it(shop):
    for name in ("one", "two", "three"):
        shop.commit(f"Migrate {name}", {f"db/{name}.sql": "", "meta/journal.json": name})
    found = suggested(shop, {"writeSet": ["db/four.sql", "src/shop/login.py"]})
    assert "3 of 3 commits that added a file to db/" in found["meta/journal.json"].why
    assert "imports src/shop/login.py" in found["tests/test_login.py"].why


def test_checks_are_the_commands_of_the_tasks_own_package_and_pass_as_checks(shop):
    web = list(suggested(shop, {"title": "Update web/src/ui/Cart.tsx"}, field="check"))
    python = list(suggested(shop, {"title": "Update src/shop/login.py"}, field="check"))
    assert web == ["cd web && pnpm run test", "cd web && pnpm run lint"]
    assert python == ["uv run pytest tests/test_login.py", "uv run pytest"]
    for check in web + python:
        analysis = workgraph.analyze([{"id": "a", "check": check}], repo=shop.root)
        assert analysis.answers("a").verifiable.verdict == "pass", check


def test_the_test_script_that_always_fails_is_not_offered(tmp_path):
    scripts = {"test": 'echo "Error: no test specified" && exit 1'}
    repo = Repo(tmp_path, {"package.json": {"scripts": scripts}, "Makefile": "check:\n\ttrue\n"})
    assert list(suggested(repo, {"title": "Anything"}, field="check")) == ["make check"]


@pytest.mark.parametrize(
    ("files", "source", "test"),
    [
        ("a/x.ts a/x.spec.ts", "a/b/new.ts", "a/b/new.spec.ts"),
        ("a/x.ts a/__tests__/x.test.ts", "b/New.tsx", "b/__tests__/New.test.tsx"),
        ("src/p/api/x.py tests/api/test_x.py", "src/p/core/new.py", "tests/core/test_new.py"),
        ("src/p/api/x.py tests/api/test_x.py", "src/p/api/routes/new.py", "tests/api/test_new.py"),
        ("src/main/java/p/X.java src/test/java/p/XTest.java", "src/main/java/p/N.java", "src/test/java/p/NTest.java"),
        ("a/x.go a/x_test.go b/x.go b/x_test.go", "b/x.go", "b/x_test.go"),
        ("a/x.go a/x_test.go", "a/new.py", ""),
    ],
)
def test_a_test_goes_where_its_neighbours_tests_are(files, source, test):
    assert Layout(files.split()).test_of(source) == test


def test_the_command_leaves_out_the_plan_and_puts_likely_files_in_the_prompt(shop):
    shop.commit("Plan", {"plan.json": [{"id": "a", "title": "Update billing.py"}]})
    done = command(shop.root, "suggest", "plan.json", "--repo", ".", "--format", "json")
    assert "plan.json" not in [each["value"] for each in json.loads(done.stdout)["tasks"][0]["writeSet"]]
    assert "shallow" not in done.stderr
    assert (
        "src/shop/billing.py" in command(shop.root, "suggest", "plan.json", "--repo", ".", "--format", "prompt").stdout
    )


def test_a_shallow_clone_is_told_that_history_is_lacking(shop, tmp_path):
    shop.commit("Plan", {"plan.json": [{"id": "a", "title": "Update billing.py"}]})
    shop.git("clone", "--depth=1", shop.root.as_uri(), tmp_path / "clone")
    done = command(tmp_path / "clone", "suggest", "plan.json", "--repo", ".")
    assert "src/shop/billing.py" in done.stdout and "git fetch --unshallow" in done.stderr


def test_a_new_package_brings_the_files_that_no_plan_spells_out(shop):
    found = suggested(shop, {"writeSet": ["src/shop/db/store.py"]})
    assert (
        next(iter(found)) == "src/shop/db/__init__.py" and "new folder src/shop/db/" in next(iter(found.values())).why
    )
    assert "src/shop/__init__.py" not in suggested(shop, {"writeSet": ["src/shop/refunds.py"]})
    for text, lock in (("Set it up", "package-lock.json"), ("Set it up with `yarn`", "yarn.lock")):
        found = suggested(shop, {"description": text, "writeSet": ["admin/package.json"]})
        assert set(found) == {f"admin/{lock}", ".gitignore"} and not likely(found)


def test_a_file_that_changes_with_a_declared_one_is_offered_with_the_count(shop):
    for number in range(3):
        shop.commit("Work", {"src/shop/billing.py": f"{number}", "rates.csv": f"{number}"})
    assert "3 of 4 commits that changed src/shop/billing.py" in (
        suggested(shop, {"writeSet": ["src/shop/billing.py"]})["rates.csv"].why
    )


def test_a_named_new_file_that_no_task_claims_goes_before_one_that_another_creates(shop):
    task = {"description": "It needs src/shop/a.py and src/shop/b.py.", "writeSet": ["src/shop/login.py"]}
    found = list(suggested(shop, task, {"writeSet": ["src/shop/a.py"]}))
    assert found.index("src/shop/b.py") < found.index("src/shop/a.py")


@pytest.mark.parametrize("title", ["Unit tests for billing.py", "[Unit] billing.py"])
def test_the_subject_of_a_test_is_not_likely_to_change(shop, title):
    assert likely(suggested(shop, {"title": title})) == []


@pytest.mark.parametrize(
    ("text", "locks"),
    [
        ("Run `uv add httpx`.", ["uv.lock"]),
        ("Run `pnpm add zod`, then `uv add httpx`.", ["uv.lock", "web/pnpm-lock.yaml"]),
        ("Run `yarn add zod`.", ["web/yarn.lock"]),
        ("Run `bun add zod`.", []),
        ("Users run `pnpm add -g shop`.", []),
        ("Run pnpm install --frozen-lockfile on every job.", []),
    ],
)
def test_only_the_lock_file_of_the_package_manager_that_installs_is_likely(shop, text, locks):
    shop.commit("Try yarn", {"web/yarn.lock": ""})
    task = {"description": text, "writeSet": ["src/shop/login.py", "web/src/ui/Cart.tsx"]}
    assert sorted(likely(suggested(shop, task))) == locks


def test_of_two_lock_files_the_one_that_changed_of_late_is_offered(shop):
    for version in "12":
        shop.commit("Upgrade", {"web/yarn.lock": version})
    assert next(iter(suggested(shop, {"writeSet": ["web/package.json"]}))) == "web/yarn.lock"


def test_a_workspaces_first_lock_file_lies_at_its_top(tmp_path):
    repo = Repo(tmp_path, {"package.json": {}, "apps/web/package.json": {}})
    found = suggested(repo, {"description": "Set it up with pnpm", "writeSet": ["apps/web/package.json"]})
    assert "first install" in found["pnpm-lock.yaml"].why and "apps/web/pnpm-lock.yaml" not in found


def test_a_new_module_brings_its_barrel_and_a_new_test_does_not(shop):
    shop.commit("Export", {"src/shop/__init__.py": "from .login import sign_in\n"})
    assert "export the new" in suggested(shop, {"writeSet": ["src/shop/refunds.py"]})["src/shop/__init__.py"].why
    others = suggested(shop, {"writeSet": ["src/shop/test_refunds.py", "src/shop/login.py"]})
    assert not any("export" in each.why for each in others.values())


@pytest.mark.parametrize("written", ["ui/Cart.tsx", "web/src/components/Cart.tsx"])
def test_a_declared_path_that_is_cut_short_or_misplaced_brings_the_real_file(shop, written):
    assert f"{written} does not exist" in suggested(shop, {"writeSet": [written]})["web/src/ui/Cart.tsx"].why


def test_a_file_is_known_by_the_identifier_that_it_is_named_after(shop):
    shop.commit("More", {"web/src/ui/price-tag.tsx": ""})
    found = suggested(shop, {"description": "Show it in PriceTag too.", "writeSet": ["src/shop/login.py"]})
    assert "speaks of PriceTag" in found["web/src/ui/price-tag.tsx"].why


@pytest.mark.parametrize(("own", "number"), [([], "0002"), (["db/0004_a.sql", "db/0005_b.sql"], "0005")])
def test_a_generated_migration_brings_its_snapshot(shop, own, number):
    shop.commit("Migrate", {"db/0000_start.sql": "", "db/0001_users.sql": "", "db/meta/_journal.json": {}})
    task = {"description": "Run drizzle-kit generate.", "writeSet": ["schema.ts", *own]}
    assert [path for path in suggested(shop, task) if "snapshot" in path] == [f"db/meta/{number}_snapshot.json"]
    assert not any("snapshot" in path for path in suggested(shop, task | {"description": "Write it by hand."}))
