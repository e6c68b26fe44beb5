"""The page under `serve PLAN --repo DIR`, with real git."""

import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser.reviewing import box, close_dialog, open_share
from tests.dashboard import WORKGRAPH, serving
from tests.repository.repos import Repo

READY = """\
tasks:
  - {id: api, inputs: [README.md], outputs: [api.py], writeSet: [api.py], check: pytest -k api}
  - {id: web, inputs: [README.md], outputs: [web.py], writeSet: [web.py], check: pytest -k web}
"""
THIN = "tasks:\n  - {id: login, title: Add a login to src/users.py, inputs: [src/user.py]}\n"
FILES = {"README.md": "", "api.py": "1\n", "web.py": "1\n", "src/users.py": "", "src/deep/orders.py": ""}


def test_the_board_follows_the_work(visit, tmp_path):
    repo = Repo(tmp_path / "project", {**FILES, "plan.yaml": READY})
    with serving(tmp_path, repo.root / "plan.yaml", "--repo", repo.root) as server:
        user = visit(server.url)
        user.tab("Progress")
        user.see("No work of any task was found")
        assert f"verify {repo.root}/plan.yaml --task api=HEAD" in box(user, "Brief for api").input_value()
        user.button("Copy").click()
        user.see("Copied")

        repo.branch("api", {"api.py": "2\n"})
        expect(user.verdict).to_contain_text("Work: no errors")
        repo.worktree("../web", "-b", "web").write({"api.py": "3\n", "<b>new</b>.py": ""})
        expect(user.verdict).to_contain_text("Work: 3 errors")
        expect(user.verdict).to_contain_text("Plan: Ready")
        expect(user.page.get_by_role("region", name="Work of web")).to_contain_text("<b>new</b>.py not declared")
        user.see("Merge in this order: api → web")
        user.tab("Graph")
        expect(user.node("web")).to_contain_text("conflict")
        user.tab("Progress")
        user.click("Add api.py to its write set, which then conflicts with")
        expect(user.verdict).to_contain_text("Work: 2 errors")
        expect(user.verdict).to_contain_text("write-conflict")

        shutil.rmtree(repo.root / ".git")
        user.see("The work was not verified")
        expect(user.verdict).to_contain_text("Work: not verified")
        assert "Traceback" not in server.log.read_text()


def test_suggestions_completion_and_a_link_for_someone_without_the_repository(visit, server, tmp_path):
    repo = Repo(tmp_path / "project", {**FILES, "plan.yaml": THIN})
    with serving(tmp_path, repo.root / "plan.yaml", "--repo", repo.root) as own:
        user = visit(own.url)
        options = user.page.get_by_role("option")
        user.click("Ask your agent")
        assert "bears it out: src/users.py" in box(user, "The prompt").input_value()
        close_dialog(user)
        user.node("login").click()
        user.panel.locator(".st-key-wg-suggested-writeSet").get_by_role("button", name="src/users.py").click()
        field = box(user, "writeSet")
        expect(field).to_have_value("src/users.py")
        user.settle()
        field.click()
        field.press("End")
        field.press_sequentially(", ord")
        expect(options).to_have_text(["src/deep/orders.py"])
        for key in ("ArrowDown", "Enter", "Enter"):
            field.press(key)
        user.settle()

        user.tab("Edit")
        expect(user.cell("writeSet", "login")).to_have_text("src/users.py, src/deep/orders.py")
        user.cell("outputs", "login").click()
        user.page.keyboard.type("sr")
        options.get_by_text("src/deep/", exact=True).click()
        options.get_by_text("src/deep/orders.py").click()
        user.page.keyboard.press("Enter")
        user.settle()
        expect(user.cell("outputs", "login")).to_have_text("src/deep/orders.py")

        expect(user.verdict).to_contain_text("missing-path")
        verdict = user.verdict.text_content()
        open_share(user)
        user.see("from the repository, such as that a path exists")
        fragment = box(user, "Snapshot link").input_value().partition("#")[2]
        other = visit(f"{server.url}#{fragment}")
        expect(other.verdict).to_have_text(verdict)
        other.see("with facts recorded from a repository")
        assert "Traceback" not in own.log.read_text()


@pytest.mark.parametrize(("options", "cause"), [(["--repo", "."], "git repository"), (["--base", "x"], "need --repo")])
def test_a_bad_repository_fails_in_the_terminal(tmp_path, options, cause):
    (tmp_path / "plan.yaml").write_text(READY)
    command = [WORKGRAPH, "serve", "plan.yaml", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.returncode, cause in done.stderr) == (2, True)
