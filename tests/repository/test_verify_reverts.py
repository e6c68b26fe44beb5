"""`verify` where work has left the base again, or goes to another branch than the usual one."""

import pytest

from tests.repository.repos import Repo, raised
from tests.repository.test_verify import LINES, TASKS, changed

API = {"api/a.py": "first\n" + LINES, "api/b.py": "b\n"}
WAYS = ["merge", "fast-forward", "cherry-pick", "squash", "unnamed squash"]


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "project", {"plan.json": TASKS, "api/a.py": LINES})


def land(repo, how):
    """Gives what `git revert` needs to undo it."""
    repo.branch("agent/api", API, subject="api: add it")
    if how != "fast-forward":
        repo.commit("Move on", {"README.md": ""})
    if "squash" in how:
        repo.git("merge", "--squash", "agent/api")
        repo.commit("api: add it (#12)" if how == "squash" else "Add it", {})
    else:
        repo.git("cherry-pick" if how == "cherry-pick" else "merge", "agent/api")
    return ["--no-edit", *["-m", "1"] * (how == "merge"), repo.git("rev-parse", "HEAD")]


def merged(report):
    return [work["task"] for work in report["work"] if work["merged"]]


@pytest.mark.parametrize("how", WAYS)
@pytest.mark.parametrize("message", ["git's own", "subject only", "reworded"])
def test_reverted_work_is_not_merged_until_the_revert_is_reverted(repo, how, message):
    undo = land(repo, how)
    if message != "reworded":  # so that the revert puts no file back exactly
        repo.commit("Add a line", {"api/a.py": API["api/a.py"] + "last\n"})
    repo.git("revert", *undo)
    if message != "git's own":
        repo.git(
            "commit", "--amend", "-m", "Back out" if message == "reworded" else repo.git("log", "-1", "--format=%s")
        )
    repo.branch("agent/docs", {"docs/a.md": ""})
    report = repo.verify()
    can_merge_again = how not in ("merge", "fast-forward")
    lost = set() if can_merge_again else {("reverted-work", "api", "docs")}
    assert (raised(report), merged(report)) == ({("stale-base", "api", "docs"), *lost}, [])
    assert report["mergeOrder"] == ["api"] * can_merge_again + ["docs"]

    repo.git("revert", "--no-edit", "HEAD")
    assert (raised(report := repo.verify()), merged(report)) == ({("stale-base", "api", "docs")}, ["api"])
    repo.git("rebase", "main", "agent/docs")
    repo.git("checkout", "main")
    assert (raised(report := repo.verify()), changed(report)["api"]) == (set(), list(API))

    repo.git("revert", "--no-edit", "HEAD")
    assert merged(repo.verify()) == []


@pytest.mark.parametrize("how", WAYS[:-1])
def test_a_branch_that_began_before_the_revert_is_told_of_it(repo, how):
    undo = land(repo, how)
    repo.git("branch", "-D", "agent/api")
    repo.branch("agent/docs", {"docs/a.md": ""})
    repo.git("revert", *undo)
    report = repo.verify(branches={"docs": "agent/docs"}, only=True)
    assert ("reverted-work", "api", "docs") in raised(report) and not report["ok"]


@pytest.mark.parametrize(("status", "severity"), [("pending", "warning"), ("completed", "error")])
@pytest.mark.parametrize("how", ["pull request", "by hand"])
def test_a_revert_that_names_the_task_is_not_its_work(repo, status, severity, how):
    repo.commit("Plan", {"plan.json": [{"id": "T1", "status": status}]})
    repo.commit("T1: add it", API)
    if how == "by hand":
        repo.commit("T1: back out", {"api/a.py": LINES, "api/b.py": None})
    else:
        repo.git("checkout", "-b", "revert-1-t1")
        repo.git("revert", "--no-edit", "HEAD")
        repo.git("checkout", "main")
        repo.git("merge", "--no-ff", "revert-1-t1", "-m", "Merge pull request #2 from us/revert-1-t1")
    report = repo.verify()
    assert [(each["rule"], each["severity"]) for each in report["findings"]] == [("reverted-work", severity)]
    assert (changed(report), merged(report)) == ({}, [])


def test_a_further_commit_on_a_reverted_branch_brings_nothing_back(repo):
    repo.git("revert", *land(repo, "merge"))
    repo.git("checkout", "agent/api")
    repo.commit("Mend it", {"api/c.py": ""})
    assert raised(repo.verify()) == {("reverted-work", "api")}
    repo.git("merge", "main")
    repo.git("revert", "--no-edit", "main")
    assert (raised(report := repo.verify()), report["mergeOrder"]) == (set(), ["api"])


@pytest.mark.parametrize(("subject", "text"), [("api: try again", "better\n"), ("Try again", "b\n")])
def test_work_that_was_done_again_is_merged(repo, subject, text):
    repo.git("revert", *land(repo, "merge"))
    repo.commit(subject, API | {"api/b.py": text})
    repo.branch("agent/docs", {"docs/a.md": ""})
    assert (raised(report := repo.verify()), merged(report)) == (set(), ["api"])


@pytest.mark.parametrize(("path", "found"), [("api/c.py", {("reverted-work", "api")}), ("stray.txt", set())])
def test_a_reverted_part_is_a_warning_unless_it_was_stray(repo, path, found):
    repo.commit("api: add it", API)
    repo.commit("api: add more", {path: ""})
    repo.git("revert", "--no-edit", "HEAD")
    report = repo.verify()
    assert (raised(report), changed(report), report["ok"]) == (found, {"api": list(API)}, True)


def test_a_task_may_take_back_its_own_commit_or_remove_what_another_added(repo):
    repo.branch("agent/api", {"api/shim.py": ""})
    repo.git("checkout", "agent/api")
    repo.commit("Try this", {"api/c.py": ""})
    repo.git("revert", "--no-edit", "HEAD")
    repo.git("checkout", "main")
    repo.git("merge", "--no-ff", "agent/api")
    repo.commit("docs: remove the shim", {"api/shim.py": None})
    assert raised(repo.verify()) == {("stray-write", "docs")}


def base_advice(report):
    return [each["severity"] for each in report["findings"] if "--base" in each["message"]]


@pytest.mark.parametrize("how", ["merge", "merge and delete", "fast-forward", "squash", "start"])
@pytest.mark.parametrize("name", ["develop", "release-train"])
def test_work_that_goes_to_another_branch_asks_for_the_base(repo, how, name):
    repo.git("branch", name)
    if how == "start":
        repo.git("checkout", name)
        repo.commit("Prepare", {"web/a.ts": "theirs\n"})
    repo.branch("agent/api", API, start=name)
    repo.branch("agent/web", {"web/a.ts": "ours\n"}, start=name)
    repo.git("checkout", name)
    if how == "squash":
        repo.commit("api: add it (#12)", API)
    elif how != "start":
        repo.git("merge", "--ff" if how == "fast-forward" else "--no-ff", "agent/api")
    if how != "start":
        repo.commit("Mend it", {"web/a.ts": "theirs\n"})
    if "delete" in how:
        repo.git("branch", "-D", "agent/api")
    assert base_advice(repo.verify(branches={"web": "agent/web"}, only=True)) == ["warning"]
    assert base_advice(repo.verify(base="main")) == []
    assert raised(repo.verify(base=name)) == (set() if how == "start" else {("merge-conflict", "web")})


def test_a_copy_or_a_stranger_is_no_base(repo):
    repo.branch("agent/api", API)
    repo.branch("agent/docs", {"docs/a.md": ""}, start="agent/api")
    repo.branch("experiment", {"a.txt": ""})
    repo.git("branch", "backup", "agent/api")
    repo.git("branch", "develop")
    assert raised(repo.verify()) == set()
