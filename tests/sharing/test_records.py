"""A link made with a repository shows the same to people who have none."""

import random

import msgspec
import pytest
from click.testing import CliRunner

import workgraph
from tests.repository.repos import Repo
from workgraph.cli import main
from workgraph.edits import SetField
from workgraph.errors import LimitError, ReadError
from workgraph.model import Source
from workgraph.render.json_report import to_json
from workgraph.sharing import snapshot
from workgraph.sharing.records import shareable_facts
from workgraph.sharing.snapshot import Snapshot
from workgraph.sharing.store import Store
from workgraph.ui.analyses import analysis_of
from workgraph.ui.review import links
from workgraph.ui.session import Session
from workgraph.ui.state import packing

PLAN = """\
tasks:
  - {id: a, inputs: [src/users.ts, README.md], writeSet: [web/package.json, lib/new.ts], check: npm run tset}
  - {id: b, writeSet: [api/package.json]}
  - {id: c}
  - {id: d}
"""
FILES = {
    "plan.yaml": PLAN,
    "README.md": "",
    "src/user.ts": "",
    "package.json": {"scripts": {"test": "x"}},
    "pnpm-lock.yaml": "",
    "lib/index.ts": "export * from './old'",
    "lib/old.ts": "",
}


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKGRAPH_DATABASE_URL", f"sqlite:///{tmp_path}/reviews.db")
    made = Repo(tmp_path / "project", FILES)
    monkeypatch.chdir(made.root)
    return made


def run(*arguments):
    done = CliRunner().invoke(main, arguments)
    assert done.exit_code == 0, done.output
    return done


def live():
    return workgraph.analyze(workgraph.load("plan.yaml"), repo=".")


def test_a_link_shows_the_same_through_an_edit_and_a_reload(repo):
    done, expected, session = run("link", "plan.yaml", "--repo", "."), workgraph.report(live()), Session()
    assert "facts from the repository" in done.stderr
    assert {"missing-path", "missing-script", "likely-conflict"} <= {each["rule"] for each in expected["findings"]}
    assert links.open_link(session, "#" + done.stdout.strip().partition("#")[2])
    assert workgraph.report(session.analysis) == expected
    session.apply([SetField("tasks", 3, "title", "Edited")])
    reloaded = Session()
    assert reloaded.restore(*packing.unpack(packing.Packer().pack(session, "")[0], ""), False)
    assert reloaded.draft.source == session.draft.source
    assert [each.message for each in reloaded.analysis.findings] == [each["message"] for each in expected["findings"]]


def test_a_review_keeps_the_facts(repo):
    done, store = run("share", "plan.yaml", "--repo", ".", "--name", "test"), Store()
    source = store.snapshot(done.stdout.strip().partition("=")[2], 1).source
    store.close()
    assert "facts from the repository" in done.stderr
    assert workgraph.report(analysis_of(source, False)) == workgraph.report(live())


def test_what_no_finding_uses_is_not_shared(repo):
    analysis = live()
    assert "lib/index.ts" in analysis.context.facts.record().values()
    facts = shareable_facts(analysis, False)
    assert "lib/index.ts" not in repr(facts)
    mended = Source({"plan.yaml": PLAN.replace("src/users.ts, ", "")}, facts=facts)
    assert "src/user" in repr(facts)
    assert "src/user" not in repr(shareable_facts(analysis_of(mended, False), False))


def test_a_plan_without_facts_makes_a_version_1_link(repo):
    repo.write({"plan.yaml": "- id: a\n"})
    done = run("link", "plan.yaml", "--repo", ".")
    assert "#v1." in done.stdout
    assert "repository" not in done.stderr


@pytest.mark.parametrize("facts", [[], "x", {b"a": 1}, {b"a": None}, {b"a": "x" * 2001}, {1: "x"}])
def test_a_record_of_the_wrong_shape_is_refused(facts):
    with pytest.raises(msgspec.ValidationError):
        snapshot.unpack(msgspec.msgpack.encode([{b"plan.yaml": b"- id: a"}, None, False, None, None, facts]))


def test_no_link_is_made_that_would_not_open():
    with pytest.raises(LimitError):
        snapshot.encode(Snapshot(Source({"plan.yaml": PLAN}, facts=(("busy: ", "x" * 2001),))))


def test_no_answer_in_a_record_breaks_the_analysis(repo):
    questions = [*live().context.facts.record(), "busy: ", "slip: lib/new.ts", "barrel: api/package.json"]
    odd = [
        "",
        "no",
        "yes",
        " ",
        "\0",
        "\0 \0",
        "a b c",
        "[",
        "{a,b}" * 30,
        "../..",
        "/",
        "!",
        "**",
        "\ud800",
        "x" * 2000,
    ]
    rng = random.Random(1)
    for _ in range(100):
        same = rng.choice(odd)
        facts = tuple((question, rng.choice([same, same, *odd[:2], rng.choice(odd)])) for question in questions)
        source = snapshot.decode(snapshot.encode(Snapshot(Source({"plan.yaml": PLAN}, facts=facts)))).source
        try:
            assert to_json(analysis_of(source, False))
        except ReadError as error:
            assert "past the limit" in str(error)
