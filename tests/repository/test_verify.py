import os
import random
from itertools import combinations

import pytest

from tests.repository.repos import Repo, raised
from workgraph import ReadError
from workgraph.repository.branches import stamp
from workgraph.repository.git import open_repository
from workgraph.repository.naming import Names

TASKS = [
    {"id": "api", "writeSet": ["api/"]},
    {"id": "web", "writeSet": ["web/"]},
    {"id": "docs", "dependsOn": ["api"], "writeSet": ["docs/"]},
]
LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "project", {"plan.json": TASKS, "server.ts": LINES, "api/a.py": LINES, "web/a.ts": ""})


def changed(report):
    return {work["task"]: work["changed"] for work in report["work"] if work["changed"]}


def test_a_stacked_branch_owns_only_its_own_work(repo):
    repo.branch("agent/api", {"api/a.py": "x\n", "api/{i}.py": "", "plan.json": [*TASKS, {"id": "later"}]})
    repo.branch("agent/docs", {"docs/a.md": "x\n"}, start="agent/api")
    repo.branch("agent/web", {"web/a.ts": "x\n"}, start="agent/docs")
    repo.commit("Move on", {"README.md": ""})
    repo.git("checkout", "agent/web")
    repo.git("merge", "main")
    report = repo.verify()
    assert changed(report) == {"api": ["api/a.py", "api/{i}.py"], "web": ["web/a.ts"], "docs": ["docs/a.md"]}
    assert (raised(report), report["mergeOrder"]) == (set(), ["api", "docs", "web"])
    assert list(changed(report)) == ["api", "web", "docs"]


def test_strays_conflicts_and_a_stale_base_with_whose_file_it_was(repo):
    repo.branch("agent/api", {"api/a.py": "x\n"})
    repo.branch("agent/web", {"web/a.ts": "x\n", "api/a.py": "y\n"})
    repo.branch("agent/docs", {"docs/a.md": ""})
    report = repo.verify()
    assert raised(report) == {("stray-write", "web"), ("merge-conflict", "api", "web"), ("stale-base", "api", "docs")}
    found = {finding["rule"]: finding for finding in report["findings"]}
    assert 'The plan gives it to "api"' in found["merge-conflict"]["message"]
    assert found["stray-write"]["fixes"][0]["label"] == 'Add api/a.py to its write set, which then conflicts with "api"'
    assert raised(repo.verify(branches={"docs": "agent/docs"}, only=True)) == {("stale-base", "api", "docs")}


def test_a_file_that_merges_is_a_warning_unless_it_is_shared(repo):
    repo.branch("api", {"server.ts": "first\n" + LINES})
    repo.branch("web", {"server.ts": LINES + "last\n"})
    assert raised(repo.verify()) == {("stray-write", "api"), ("stray-write", "web"), ("same-file", "api", "web")}
    repo.write({"plan.json": {"tasks": TASKS, "sharedWrites": ["server.ts"]}})
    assert raised(repo.verify()) == set()


def test_a_guess_is_a_warning_an_unknown_is_said_and_a_contract_holds(repo):
    tasks = [{"id": "api", "writeSet": ["api/"], "writeSetGuessed": True}, {"id": "web", "agent": "ui"}]
    repo.commit("Plan", {"plan.json": {"tasks": tasks, "agents": [{"id": "ui", "allowedWritePrefixes": ["web/"]}]}})
    repo.branch("api", {"a.txt": ""})
    repo.branch("web", {"b.txt": ""})
    report = repo.verify()
    assert [(each["rule"], each["severity"]) for each in report["findings"]] == [
        ("write-not-allowed", "error"),
        ("stray-write", "warning"),
    ]
    assert "cannot be told for 1" in report["summary"]


@pytest.mark.parametrize("how", ["merge", "fast-forward", "squash", "squash and delete"])
def test_merged_work_is_still_its_tasks_and_counts_as_a_base(repo, how):
    repo.branch("agent/api", {"api/a.py": "first\n" + LINES, "stray.txt": ""})
    repo.branch("agent/docs", {"docs/a.md": ""}, start="agent/api")
    repo.branch("agent/web", {"web/a.ts": "x\n"})
    if how != "fast-forward":
        repo.commit("Move on", {"api/a.py": LINES + "last\n"} if how != "squash and delete" else {"b.txt": ""})
    if how.startswith("squash"):
        repo.git("merge", "--squash", "agent/api")
        repo.commit("api: add it (#12)" if "delete" in how else "Add it", {})
    else:
        repo.git("merge", "agent/api")
    if "delete" in how:
        repo.git("branch", "-D", "agent/api")
    report = repo.verify()
    assert changed(report) == {"api": ["api/a.py", "stray.txt"], "web": ["web/a.ts"], "docs": ["docs/a.md"]}
    assert (raised(report), sorted(report["mergeOrder"])) == ({("stray-write", "api")}, ["docs", "web"])
    repo.git("branch", "-D", "agent/docs")
    repo.branch("agent/docs", {"docs/a.md": ""}, start="agent/web")
    assert ("stale-base", "api", "docs") in raised(repo.verify())
    repo.git("branch", "-D", "agent/docs")
    repo.branch("agent/docs", {"docs/a.md": ""})
    assert raised(repo.verify()) == {("stray-write", "api")}


def test_a_conflict_with_the_base_is_not_blamed_on_a_newer_branch(repo):
    repo.branch("api", {"api/a.py": "x\n", "server.ts": "first\n" + LINES})
    repo.commit("Move on", {"api/a.py": "y\n"})
    repo.branch("web", {"server.ts": LINES + "last\n"})
    assert {each for each in raised(repo.verify()) if each[0] == "merge-conflict"} == {("merge-conflict", "api")}


def test_uncommitted_work_counts_and_a_detached_head_goes_by_its_folder(repo):
    api, web = repo.worktree(".trees/task-api", "--detach"), repo.worktree("../elsewhere", "-b", "misc")
    before = stamp(open_repository(repo.root))
    odd = os.fsdecode(b'api/caf\xe9 "x"\n*.py')
    api.write({odd: "", "server.ts": "one\n", "api/a.py": None})
    web.write({"server.ts": "two\n"})
    contents = repo.contents()
    report = repo.verify(branches={"web": "misc"})
    assert changed(report) == {"api": ["api/a.py", 'api/caf\\xe9 "x"\n*.py', "server.ts"], "web": ["server.ts"]}
    assert ("merge-conflict", "api", "web") in raised(report)
    assert repo.contents() == contents and stamp(open_repository(repo.root)) != before


def test_a_rename_is_both_names_and_a_change_that_was_undone_is_none(repo):
    repo.branch("api", {"server.ts": None, "api/server.ts": LINES, "web/a.ts": "x\n"})
    repo.git("checkout", "api")
    repo.commit("Undo", {"web/a.ts": ""})
    assert changed(repo.verify()) == {"api": ["api/server.ts", "server.ts"]}


def test_a_submodule_is_one_path_and_work_inside_it_is_seen(repo, tmp_path):
    Repo(tmp_path / "library", {"a.c": ""})
    repo.git("submodule", "add", "../library", "lib")
    repo.commit("Add the library", {})
    repo.git("checkout", "-b", "api")
    (repo.root / "lib/a.c").write_text("changed")
    assert changed(repo.verify()) == {"api": ["lib"]}


def test_a_plan_in_a_subfolder_and_a_missing_output(repo):
    tasks = [{"id": "api", "status": "done", "outputs": ["api/a.py", "api/b.py", "web/*.ts"], "writeSet": ["api/"]}]
    repo.commit("Plan", {"plans/q1/plan.json": tasks})
    [finding] = [each for each in repo.verify("plans/q1")["findings"] if each["severity"] != "info"]
    assert (finding["rule"], finding["path"]) == ("missing-output", "api/b.py")


def test_an_unclear_branch_is_said_and_can_be_settled(repo):
    repo.branch("api-and-web", {"server.ts": ""})
    repo.branch("spike", {"b.txt": ""}, subject="docs: explain it")
    repo.branch("hotfix", {"c.txt": ""})
    report = repo.verify()
    assert raised(report) == {("unmatched-work", "api", "web"), ("stray-write", "docs")}
    assert any('"hotfix"' in finding["message"] for finding in report["findings"])
    assert ("stray-write", "web") in raised(repo.verify(branches={"web": "api-and-web"}))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("task-1.2-login", {"1.2"}),
        ("t1/x", {"T001"}),
        ("feat(03-01): x", {"03-01"}),
        ("v1.7", set()),
        ("rapid", set()),
        ("epic/phase-1-engine", set()),
    ],
)
def test_an_id_is_a_whole_word(text, found):
    assert Names(["1", "1.2", "T001", "03", "03-01", "api"]).in_text(text) == found


def test_no_program_of_the_repositorys_is_run(repo, tmp_path):
    repo.commit("Attributes", {".gitattributes": "*.ts filter=x merge=x diff=x\n"})
    repo.branch("web", {"server.ts": "two\n"})
    tree = repo.worktree("../api", "-b", "api")
    tree.write({"server.ts": "one\n"})
    (script := tmp_path / "script").write_text(f"#!/bin/sh\necho $0 $@ >> {tmp_path / 'ran'}\n")
    script.chmod(0o755)
    for hook in ("post-index-change", "reference-transaction", "post-checkout"):
        (repo.root / ".git/hooks" / hook).symlink_to(script)
    repo.git("config", "extensions.worktreeConfig", "true")
    tree.git("config", "--worktree", "filter.x.process", str(script))
    for key in (
        "core.fsmonitor",
        "filter.x.clean",
        "filter.x.smudge",
        "merge.x.driver",
        "diff.x.textconv",
        "diff.external",
    ):
        repo.git("config", key, str(script))
    repo.git("config", "core.splitIndex", "true")
    contents = repo.contents()
    assert ("merge-conflict", "api", "web") in raised(repo.verify())
    assert not (tmp_path / "ran").exists() and repo.contents() == contents
    tree.git("status", check=False)
    assert (tmp_path / "ran").exists()


def test_what_cannot_give_a_true_answer_is_refused(repo, tmp_path, monkeypatch):
    def refused(root, says):
        (root / "plan.json").write_text('[{"id": "api"}]')
        with pytest.raises(ReadError, match=says):
            Repo(root).verify()

    repo.commit("More", {"b.txt": ""})
    repo.git("clone", "--depth=1", repo.root.as_uri(), tmp_path / "shallow")
    refused(tmp_path / "shallow", "git fetch --unshallow")
    repo.git("init", tmp_path / "empty")
    refused(tmp_path / "empty", "is empty")
    refused(tmp_path, "not a git repository")
    (tmp_path / "git").write_text("#!/bin/sh\necho git version 2.30.2\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    refused(repo.root, "2.39 or later")
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    refused(repo.root, "not installed")


def random_change(rng, files):
    name = rng.choice(sorted(files))
    folder = name.partition("/")[0]
    lines = files[name].splitlines(keepends=True)
    lines[rng.randrange(len(lines))] = f"{rng.random()}\n"
    moved = {path.replace(folder, f"{folder}-moved"): text for path, text in files.items() if path.startswith(folder)}
    return rng.choice(
        [
            {name: "".join(lines)},
            {name: "".join(lines)},
            {name: None},
            {name: None, f"other/{rng.randrange(2)}": files[name]},
            {folder: None, **moved},
            {f"{folder}/new": f"{rng.randrange(2)}\n"},
            {f"{folder}/new/inside": ""},
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_merge_conflicts_agree_with_gits_own_merge_of_every_pair(tmp_path, seed):
    rng, ids = random.Random(seed), [f"t{number}" for number in range(9)]
    files = {f"{folder}/{name}": LINES.replace("line", folder + name) for folder in ("aa", "bb") for name in "xy"}
    repo = Repo(tmp_path / "project", {"plan.json": [{"id": id} for id in ids], **files})
    for id in ids:
        repo.branch(id, random_change(rng, files))
    expected = set()
    for one, other in combinations(ids, 2):
        repo.git("checkout", "-qf", "--detach", one)
        if repo.git("merge", "--no-commit", other, check=False):
            expected.add(("merge-conflict", one, other))
        repo.git("reset", "--hard")
    repo.git("checkout", "main")
    assert {each for each in raised(repo.verify()) if each[0] == "merge-conflict"} == expected != set()


@pytest.mark.parametrize("subject", ["Add it (#4)", "api: add it (#4)"])
def test_a_stacked_branch_does_not_own_a_dependency_that_was_squashed_and_deleted(repo, subject):
    repo.branch("api", {"api/a.py": "first\n" + LINES})
    repo.git("checkout", "api")
    repo.commit("More", {"api/b.py": ""})
    repo.branch("docs", {"docs/a.md": ""}, start="api")
    repo.commit("Move on", {"api/a.py": LINES + "last\n"})
    repo.git("merge", "--squash", "api")
    repo.commit(subject, {})
    repo.git("branch", "-D", "api")
    report = repo.verify()
    assert changed(report) == {"api": ["api/a.py", "api/b.py"], "docs": ["docs/a.md"]}
    assert (raised(report), report["mergeOrder"]) == (set(), ["docs"])


def test_a_branch_that_was_just_started_from_another_has_no_work_yet(repo):
    repo.branch("api", {"api/a.py": ""})
    repo.git("branch", "web", "api")
    assert changed(repo.verify()) == {"api": ["api/a.py"]}
