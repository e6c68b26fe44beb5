"""Following the work in a real repository. No browser is needed."""

import json
import shutil

import pytest

import workgraph
from tests.repository.repos import Repo
from workgraph.edits import SetField
from workgraph.fixing.fixes import fixes_for
from workgraph.formats import source_at
from workgraph.render import board
from workgraph.repository.git import Git
from workgraph.ui import served_plan, served_repository
from workgraph.ui.session import Session
from workgraph.ui.state.watching import Watch

PLAN = """\
tasks:
  - {id: api, title: Change src/user.py, writeSet: [api.py, docs/], inputs: [spec.md]}
  - {id: web, writeSet: [web.py]}
  - {id: ops}
"""
FILES = {"plan.yaml": PLAN, "api.py": "1\n", "web.py": "1\n", "src/user.py": ""}


@pytest.fixture
def repo(tmp_path, monkeypatch):
    made = Repo(tmp_path / "project", FILES)
    monkeypatch.setenv("WORKGRAPH_PLAN", str(made.root / "plan.yaml"))
    monkeypatch.setenv("WORKGRAPH_REPOSITORY", json.dumps([str(made.root), None, {}]))
    monkeypatch.setattr(Watch, "poll", lambda *_: None)  # each test says when the repository is read
    return made


def viewer(served=True):
    session = Session()
    served_repository.offer(session)
    session.open_files(source_at(served_plan.path()), {}, served_plan.name() if served else "")
    served_repository.follow(session)
    return session


def catch_up(session):
    """As the poll and the next run of the page do. Whether there was news."""
    served_repository._watch().refresh()
    had_news = served_repository.has_news(session)
    served_repository.offer(session)
    served_repository.follow(session)
    return had_news


def work(session):
    return served_repository.following(session).verification


def rules(analysis):
    return [finding.rule for finding in analysis.findings if finding.severity != "info"]


def test_the_board_follows_commits_and_a_fix(repo):
    session = viewer()
    assert served_repository.alert(session).label == "being verified"
    assert catch_up(session) and served_repository.alert(session) is None
    repo.branch("api", {"api.py": "2\n"})
    assert catch_up(session) and served_repository.alert(session).tone == "pass"
    repo.branch("web", {"api.py": "3\n", "web.py": "3\n", "extra.py": ""})
    assert catch_up(session) and served_repository.alert(session)[:2] == ("error", "3 errors")
    assert {card.task.id: card.files for card in board.cards(work(session))} == {
        "api": [("api.py", "conflict"), ("docs/", "untouched")],
        "web": [("api.py", "conflict"), ("extra.py", "stray"), ("web.py", "declared")],
    }
    assert [(mark.tag, mark.tasks, mark.pairs) for mark in board.marks(work(session))] == [
        ("conflict", ("api", "web"), (("api", "web"),)),
        ("stray", ("web",), ()),
    ]
    stray = next(each for each in work(session).findings if (each.rule, each.path) == ("stray-write", "api.py"))
    [fix] = fixes_for(work(session).context, stray)
    assert "conflicts with" in fix.label
    session.apply(fix.edits)
    served_repository.follow(session)
    assert not served_repository.following(session).is_current
    assert served_repository.alert(session).tone == "error"
    assert catch_up(session) and work(session).stray["web"] == ["extra.py"]


def test_work_that_declares_no_files_is_not_called_fine(repo):
    repo.branch("ops", {"ops.py": ""})
    catch_up(session := viewer())
    assert served_repository.alert(session).tone == "unknown"
    assert board.cards(work(session))[0].files == [("ops.py", "changed")]


def test_only_a_change_that_shows_is_news(repo):
    tree = repo.worktree("../api", "-b", "api")
    catch_up(session := viewer())
    analysis = session.analysis
    tree.write({"api.py": "2\n"})
    assert catch_up(session) and work(session).survey.work[0].uncommitted
    tree.write({"api.py": "3\n"})
    assert not catch_up(session)
    assert session.analysis is analysis and rules(analysis) == ["missing-path"]
    repo.write({"spec.md": ""})
    assert catch_up(session) and rules(session.analysis) == []


def test_viewers_share_one_reading(repo, monkeypatch):
    calls, verify = [], workgraph.api.verify
    monkeypatch.setattr(workgraph.api, "verify", lambda *given, **more: calls.append(1) or verify(*given, **more))
    sessions = [viewer(), viewer(), viewer()]
    for session in sessions:
        catch_up(session)
    assert len(calls) == 1 and all(map(work, sessions))


def test_git_runs_for_no_plan_but_the_served_one(repo, monkeypatch):
    catch_up(served := viewer())
    monkeypatch.setattr(Git, "run_for_bytes", lambda *_, **__: pytest.fail("git ran"))
    other = viewer(served=False)
    assert (rules(served.analysis), rules(other.analysis)) == (["missing-path"], [])
    other.apply([SetField("tasks", 1, "inputs", ["gone.md"])])
    served_repository.follow(other)
    assert rules(other.analysis) == [] and not served_repository.following(other).board
    assert not served_repository.suggestions(other, wait=True)["api"]["writeSet"]
    served.open(served.draft.source)
    served_repository.follow(served)
    assert rules(served.analysis) == [] and served_repository.alert(served) is None


def test_suggestions_come_from_the_repository(repo):
    suggested = served_repository.suggestions(viewer(), wait=True)
    assert "src/user.py" in [each.value for each in suggested["api"]["writeSet"]]


@pytest.mark.parametrize("inside_another", [False, True])
def test_a_repository_that_goes_bad_is_never_clean_and_may_come_back(repo, tmp_path, inside_another):
    repo.branch("api", {"api.py": "2\n"})
    catch_up(session := viewer())
    shutil.move(repo.root / ".git", tmp_path / "away")
    if inside_another:
        Repo(tmp_path, {})
    assert catch_up(session) and not work(session)
    assert served_repository.alert(session).label == "not verified"
    assert "git repository" in served_repository.following(session).reading.problem
    assert session.edit(lambda plan: [SetField("tasks", 1, "title", "Still editable")])
    shutil.move(tmp_path / "away", repo.root / ".git")
    served_repository.follow(session)
    assert catch_up(session) and served_repository.alert(session).tone == "pass"
    assert rules(session.analysis) == ["missing-path"]
