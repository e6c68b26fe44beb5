"""`verify` on histories in which it is hard to tell whose work a commit is."""

import pytest

from tests.repository.repos import Repo, raised
from tests.repository.test_verify import LINES, TASKS, changed
from workgraph.repository.naming import Names


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "project", {"plan.json": TASKS, "api/a.py": LINES})


@pytest.mark.parametrize(
    ("subject", "found"),
    [
        ("3: add it", {"3"}),
        ("feat(3): add it", {"3"}),
        ("Finish task 3", {"3"}),
        ("3 more tests", set()),
        ("Format (3 files)", set()),
        ("Add it (#3)", set()),
        ("Mend a typo in src/api/a.py", set()),
        ("T2: use the model of T1", {"T2"}),
        ("feat: add the model (T1)", {"T1"}),
        ("Merge agent/api", {"api"}),
        ("Merge branch 'worktree-api'", {"api"}),
        ("Merge pull request #3 from api/add-t1", {"T1"}),
        ("Merge pull request #9 from us/dependabot/actions/checkout-3", set()),
    ],
)
def test_a_subject_names_a_task_only_where_it_means_it(subject, found):
    assert Names(["3", "api", "T1", "T2"]).in_subject(subject) == found


def test_stacked_branches_are_told_apart_by_their_subjects(repo):
    repo.branch("zz", {"api/a.py": ""}, subject="api: add it")
    repo.branch("aa", {"docs/a.md": ""}, start="zz", subject="docs: explain it")
    repo.branch("dependabot/pip/web-2", {"lock": ""}, subject="Bump web")
    report = repo.verify()
    assert (changed(report), raised(report)) == ({"api": ["api/a.py"], "docs": ["docs/a.md"]}, set())


def test_a_dependency_whose_branch_is_gone_is_still_verified(repo):
    repo.branch("api", {"api/a.py": "", "stray.txt": ""}, subject="api: add it")
    repo.branch("docs", {"docs/a.md": ""}, start="api")
    repo.git("branch", "-D", "api")
    report = repo.verify()
    assert (raised(report), report["mergeOrder"]) == ({("stray-write", "api")}, ["api", "docs"])


def test_a_commit_that_mentions_a_merged_dependency_stays_with_its_branch(repo):
    repo.commit("api: add it", {"api/a.py": ""})
    repo.branch("docs", {"docs/a.md": "", "stray.txt": ""}, subject="API explained")
    assert raised(repo.verify()) == {("stray-write", "docs")}


@pytest.mark.parametrize("is_merged", [False, True])
def test_a_rebased_dependency_is_neither_stray_nor_lacking(repo, is_merged):
    repo.branch("api", {"api/a.py": "first\n" + LINES})
    repo.branch("docs", {"docs/a.md": ""}, start="api")
    repo.commit("Move on", {"api/a.py": LINES + "last\n"})
    repo.git("rebase", "main", "api")
    repo.git("checkout", "main")
    if is_merged:
        repo.git("merge", "--ff-only", "api")
    report = repo.verify()
    assert (changed(report), raised(report)) == ({"api": ["api/a.py"], "docs": ["docs/a.md"]}, set())


def test_work_that_also_commits_the_plan_counts(tmp_path):
    repo = Repo(tmp_path, {"README.md": ""})
    repo.commit("api: add it", {"plan.json": TASKS, "stray.txt": ""})
    assert raised(repo.verify()) == {("stray-write", "api")}


def test_an_earlier_plans_commits_do_not_count_for_a_plan_on_a_branch(tmp_path):
    repo = Repo(tmp_path, {"README.md": ""})
    repo.commit("web: the work of last year", {"old.txt": ""})
    repo.git("checkout", "-b", "api")
    repo.commit("Work", {"plan.json": TASKS, "api/a.py": ""})
    assert changed(repo.verify()) == {"api": ["api/a.py"]}


def test_work_on_the_base_itself_is_not_called_clean(repo):
    repo.branch("web", {"web/a.ts": ""})
    repo.commit("Work", {"stray.txt": ""})
    report = repo.verify(branches={"api": "HEAD"}, only=True)
    assert raised(report) == {("unmatched-work", "api")} and "none was verified" in report["summary"]
    assert raised(repo.verify(branches={"api": "HEAD"}, only=True, base="HEAD~")) == {("stray-write", "api")}


def test_a_dependency_with_no_work_is_noted(repo):
    repo.branch("docs", {"docs/a.md": ""})
    [finding] = repo.verify()["findings"]
    assert 'waits for "api", of which no work was found' in finding["message"]


def test_an_unfinished_merge_brings_no_strays(repo):
    repo.branch("api", {"api/a.py": "ours\n"})
    repo.commit("Move on", {"api/a.py": "theirs\n", "other.txt": ""})
    tree = Repo(repo.root.parent / "tree")
    repo.git("worktree", "add", tree.root, "api")
    assert tree.git("merge", "main", check=False)
    tree.write({"api/a.py": "both\n"})
    assert changed(repo.verify()) == {"api": ["api/a.py"]}


def test_a_clone_takes_the_remotes_base_and_a_rewritten_local_branch(repo, tmp_path):
    repo.branch("develop", {"other.txt": ""})
    repo.branch("api", {"api/a.py": ""}, start="develop")
    repo.git("checkout", "api")
    repo.commit("More", {"stray.txt": ""})
    repo.git("checkout", "develop")
    repo.git("clone", repo.root, tmp_path / "web")
    clone = Repo(tmp_path / "web")
    clone.git("checkout", "--detach")
    report = clone.verify()
    assert (report["base"], changed(report)) == ("develop", {"api": ["api/a.py", "stray.txt"]})
    clone.git("checkout", "-b", "api")
    clone.commit("All in one", {"api/a.py": "x"})
    assert changed(clone.verify()) == {"api": ["api/a.py"]}


def test_a_plan_that_is_read_from_another_worktree_is_still_nobodys_work(repo):
    tree = repo.worktree("../tree", "-b", "api")
    tree.write({"plan.json": "[]", "api/a.py": ""})
    assert changed(tree.verify(repo.root / "plan.json")) == {"api": ["api/a.py"]}
