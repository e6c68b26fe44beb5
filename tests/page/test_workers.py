"""Large plans are read, edited and analysed in a worker process. Here every plan counts as large."""

import os
import select
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from weakref import WeakValueDictionary

import pytest

from workgraph.api import analyze
from workgraph.edits import SetField
from workgraph.examples import examples
from workgraph.fixing.fixes import recommended
from workgraph.fixing.speedups import speedups
from workgraph.formats import read_source
from workgraph.model import Source
from workgraph.render.json_report import to_json
from workgraph.repository.files import Repository
from workgraph.ui import analyses, workers
from workgraph.ui.session import Session

PLAN = Source({"plan.yaml": "tasks:\n  - id: a  # kept\n  - id: b\n"})
RETITLE = [SetField("tasks", 1, "title", "Second")]


@pytest.fixture(autouse=True)
def every_plan_is_large(monkeypatch):
    monkeypatch.setattr(analyses, "LONGEST_IN_PLACE", 0)
    monkeypatch.setattr(analyses, "_analyses", WeakValueDictionary())  # nothing is known from other tests


@pytest.fixture
def fresh_workers():
    workers.end_spares()
    yield
    workers.end_spares()


def opened(source=PLAN):
    session = Session()
    assert session.open(source), session.problem
    return session


def kill_workers_at_work(monkeypatch):
    run = workers.run
    monkeypatch.setattr(workers, "run", lambda *_, **__: run(signal.raise_signal, signal.SIGKILL))


@pytest.mark.parametrize("example", examples(), ids=lambda example: example.name)
def test_a_worker_gives_the_same_report(example):
    assert to_json(opened(example.source).analysis) == to_json(analyze(read_source(example.source)))


@pytest.mark.parametrize("advice", [recommended, speedups])
def test_a_worker_gives_the_same_advice(advice):
    plans = [opened(example.source).analysis for example in examples()]
    in_place = list(map(advice, plans))
    assert any(in_place)
    assert [analyses.work_out(advice, analysis) for analysis in plans] == in_place


def test_a_worker_holds_a_plan_to_its_repository(tmp_path):
    (tmp_path / "spec.md").write_text("")
    for command in ("init", "add .", "-c user.name=a -c user.email=a@example.com commit -m First"):
        subprocess.run(["git", "-C", tmp_path, *command.split()], check=True, capture_output=True)
    source = Source({"plan.yaml": "tasks: [{id: a, inputs: [spek.md], writeSet: ['src/**/*.py']}]"})
    report = to_json(analyses.analysis_of(source, False, Repository(tmp_path)))
    assert report == to_json(analyze(read_source(source), repo=tmp_path))
    assert b"spec.md" in report


def test_only_a_large_plan_leaves_the_server(monkeypatch):
    kill_workers_at_work(monkeypatch)
    monkeypatch.setattr(analyses, "LONGEST_IN_PLACE", 20)
    assert Session().open(Source({"plan.yaml": "tasks: [{id: a}]"}))
    assert not Session().open(Source({"plan.yaml": "tasks: [{id: a}, {id: b}]"}))


def test_an_edit_is_the_same_whether_or_not_the_worker_has_seen_the_plan():
    session = opened()
    session.apply(RETITLE)
    workers.end_spares()
    session.apply([SetField("tasks", 1, "dependsOn", ["a"])])
    text = "tasks:\n  - id: a  # kept\n  - id: b\n    title: Second\n    dependsOn: [a]\n"
    assert session.draft.source.files == {"plan.yaml": text}
    assert to_json(session.analysis) == to_json(analyze(read_source(session.draft.source)))


def test_the_verdict_comes_ahead_of_the_analysis():
    session, heard = opened(), []
    with analyses.early_verdicts(lambda verdict: heard.append((verdict, session.analysis))):
        before = session.analysis
        session.apply([SetField("tasks", 1, "dependsOn", ["nobody"])])
    assert heard == [(session.analysis.verdict, before)]
    assert (before.verdict.name, session.analysis.verdict.name) == ("incomplete", "blocked")


def test_a_plan_goes_back_to_the_worker_that_has_it(tmp_path, fresh_workers):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(workers.run, Path.read_text, pipe, topic="first")
        with pipe.open("w"):  # while the first worker is busy, a second one starts
            second = workers.run(os.getpid, topic="second")
    assert workers.run(os.getpid, topic="first") != second
    assert workers.run(os.getpid, topic="second") == second


def test_a_refusal_comes_back_as_it_was_raised():
    session = opened()
    assert session.try_edit(lambda plan: [SetField("tasks", 7, "title", "x")]) == "The plan has no task number 8."
    assert not session.open(Source({"plan.json": '{"tasks": [\n{"id": }]}'}))
    assert session.problem.startswith("plan.json:2: This is not valid JSON")


def test_a_killed_worker_loses_nothing_that_was_entered(monkeypatch):
    session = opened()
    session.apply(RETITLE)
    past, draft = [*session.past], session.draft
    typed = draft.source.files["plan.yaml"] + "  - id: c\n"
    with monkeypatch.context() as patch:
        kill_workers_at_work(patch)
        assert "stopped unexpectedly" in session.try_edit(lambda plan: [SetField("tasks", 0, "title", "First")])
        session.undo()
        assert "stopped unexpectedly" in session.problem
        assert (session.past, session.draft) == (past, draft)
        session.retype("plan.yaml", typed)
        assert session.draft.unparsed == {"plan.yaml": typed}
    session.retype("plan.yaml", typed)
    assert [task.label for task in session.analysis.plan.tasks] == ["a", "Second", "c"]


def test_a_draft_that_a_reload_could_not_show_is_under_undo(monkeypatch):
    old, new = opened(), Session()
    old.apply(RETITLE)
    old.analysis = None
    with monkeypatch.context() as patch:
        kill_workers_at_work(patch)
        assert not new.restore(old.past, old.draft, old.future, whole=False)
    new.open(Source({"other.yaml": "tasks: [{id: z}]"}))
    new.undo()
    assert new.draft == old.draft


def test_a_death_costs_only_its_own_request(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(workers.run, Path.read_text, pipe)
        with pipe.open("w") as writing:  # it opens once the other worker is reading
            with pytest.raises(workers.WorkerError, match="stopped unexpectedly"):
                workers.run(signal.raise_signal, signal.SIGKILL)
            writing.write("unharmed")
        assert other.result() == "unharmed"


def test_visitors_who_open_one_plan_at_once_share_one_request(monkeypatch):
    requests, run = [], workers.run
    monkeypatch.setattr(workers, "run", lambda job, *rest, **more: requests.append(job) or run(job, *rest, **more))
    advice = analyses.per_analysis(lambda analysis: analyses.work_out(speedups, analysis))
    with ThreadPoolExecutor(8) as pool:
        sessions = list(pool.map(opened, [PLAN] * 8))
        list(pool.map(advice, [session.analysis for session in sessions]))
    assert len(requests) == 2


def test_a_worker_that_died_while_idle_costs_nothing():
    idle = workers.run(os.getpid)
    os.kill(idle, signal.SIGKILL)
    os.waitid(os.P_PID, idle, os.WEXITED | os.WNOWAIT)
    assert workers.run(os.getpid) not in (idle, os.getpid())


def test_the_cap_on_time(monkeypatch):
    monkeypatch.setattr(workers, "MOST_SECONDS", 0.2)
    with pytest.raises(workers.WorkerError, match=r"more than the 0\.2 seconds"):
        workers.run(time.sleep, 600)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this cap")
def test_the_cap_on_memory(monkeypatch, fresh_workers):
    monkeypatch.setattr(workers, "MOST_MEGABYTES", 200)
    with pytest.raises(workers.WorkerError, match="more than the 200 MB"):
        workers.run(bytearray, 300 << 20)
    assert opened().analysis.ok


def test_a_busy_worker_ends_with_a_server_that_is_killed():
    work = "print('at work', flush=True)\nwhile True: pass"
    server = f"from workgraph.ui import workers; workers.run(exec, {work!r})"
    with subprocess.Popen([sys.executable, "-c", server], stderr=subprocess.PIPE) as process:
        assert process.stderr.readline() == b"at work\n"
        process.kill()
        assert select.select([process.stderr], [], [], 60)[0]  # the pipe closes when the worker lets go of it too
        assert process.stderr.read() == b""


def test_a_worker_imports_nothing_from_the_working_directory(monkeypatch, tmp_path, fresh_workers):
    (tmp_path / "pickle.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert opened().analysis.ok
