import pytest

import workgraph
from workgraph.model import Agent, Plan, Task


def analysis_of(*tasks, **plan):
    return workgraph.analyze(Plan(tuple(Task(id, **fields) for id, fields in zip("abc", tasks, strict=False)), **plan))


def found(*tasks, **plan):
    findings = analysis_of(*tasks, **plan).findings
    return [(finding.rule, finding.severity) for finding in findings if finding.severity != "info"]


def writes(*entries, **fields):
    return {"write_set": entries} | fields


CONFLICT, NOT_READ = [("write-conflict", "error")], [("not-read", "warning")]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["api/", "!**/*.test.ts"], ["web/", "!**/*.test.ts"], []),
        (["src/", "!src/auth/"], ["src/auth/keys.py"], []),
        (["!src/auth/", "src/"], ["src/auth/**"], []),
        (["src/", "!**/*.test.ts"], ["**/*.test.ts"], []),
        (["src/", "!src/auth/"], ["src/api/a.py"], CONFLICT),
        (["src/", "!src/a/"], ["src/", "!src/b/"], CONFLICT),
        (["src/", "!src/auth/", "src/auth/keys.py"], ["src/auth/"], CONFLICT),
        (["src/a.py", "!src/a.py"], ["src/a.py"], []),
        (["!src/auth/"], ["a.py"], NOT_READ),
        (["src/", "!src/<name>"], ["src/a.py"], CONFLICT + NOT_READ),
    ],
)
def test_exclusions_in_write_sets(first, second, expected):
    assert found(writes(*first), writes(*second)) == expected


@pytest.mark.parametrize(
    ("prefixes", "entries", "allowed"),
    [
        (["src/**", "!src/auth/**"], ["src/api/a.py"], True),
        (["src/**", "!src/auth/**"], ["src/auth/keys.py"], False),
        (["src/", "!src/auth/"], ["src/"], False),
        (["src/", "!src/auth/"], ["src/", "!src/auth/"], True),
        (["src/", "!src/auth/", "src/auth/login.py"], ["src/auth/login.py"], True),
        (["`src/` (the backend)"], ["Modify src/a.py:10"], True),
        (["db/[0-9]*.sql"], ["db/[1-3]*.sql"], True),
        (["db/[0-9]*.sql"], ["db/*.sql"], False),
        (["src/ (except auth)"], ["src/auth/keys.py"], False),
        (["everything but src/auth/"], ["src/auth/keys.py"], False),
        (["Never: src/auth/"], ["src/auth/keys.py"], False),
    ],
)
def test_what_a_contract_grants(prefixes, entries, allowed):
    rules = dict(found(writes(*entries, agent="d"), agents=(Agent("d", allowed_write_prefixes=tuple(prefixes)),)))
    assert ("write-not-allowed" not in rules) == allowed


def test_exclusions_in_shared_writes_and_inputs():
    shared = {"shared_writes": ("docs/ (merged by hand)", "!docs/api.md")}
    assert found(writes("docs/a.md"), writes("docs/a.md"), **shared) == []
    assert found(writes("docs/api.md"), writes("docs/api.md"), **shared) == CONFLICT
    reader = writes(inputs=("src/", "!src/gen/"))
    assert found(writes("src/gen/a.py"), reader) == found(writes("b.py"), reader) == []
    assert found(writes("src/a.py"), reader) == [("missing-dependency", "warning")]


@pytest.mark.parametrize("fields", [writes("a.py", "various"), writes("a.py", outputs=("out/<name>.md",))])
def test_an_entry_that_is_no_path_leaves_the_overlap_unknown(fields):
    analysis = analysis_of(fields, writes("b.py"))
    assert [(finding.rule, finding.tasks) for finding in analysis.findings] == [("not-read", ("a",))]
    assert [analysis.answers(id).overlap.verdict for id in "ab"] == ["unknown", "unknown"]


def test_a_path_in_outputs_is_written():
    report = {"outputs": ("notes/findings.md",)}
    assert found(report, report) == found(report, writes("notes/")) == CONFLICT
    assert found(report | {"fan_out": 3}) == [("fan-out-conflict", "error")]
    assert found({"outputs": ("notes/",), "fan_out": 3}) == []
    assert found(report | {"agent": "d"}, agents=(Agent("d", allowed_write_prefixes=("src/",)),))
    for name in ("findings", "a summary of notes/findings.md", "/api/users"):
        assert found({"outputs": (name,)}, {"outputs": (name,)}) == []


@pytest.mark.parametrize(
    ("entry", "waits"),
    [
        *[(entry, True) for entry in ("src", "`src/a.py:10`", "the types in src/a.py", "a", "A", "output of a")],
        *[(entry, False) for entry in ("schema", "b", "a design")],
    ],
)
def test_what_an_input_may_name(entry, waits):
    maker, reader = writes("src/a.py", "**/*.md"), writes(inputs=(entry,))
    assert found(maker, reader) == [("missing-dependency", "warning")] * waits
    assert found(maker, reader | {"depends_on": ("a",)}) == []


def test_an_input_that_is_no_path_is_not_assumed_to_exist():
    analysis = analysis_of(writes(inputs=("src/...",)))
    assert [finding.rule for finding in analysis.findings] == ["not-read"]
    assert analysis.answers("a").input.verdict == "unknown"


def test_running_tasks_run_together_whatever_the_edges_say():
    first = writes("a.py", status="running", resources=("db",))
    assert {*CONFLICT, ("resource-conflict", "warning")} <= {*found(first, first | {"depends_on": ("a",)})}
    assert found(first, first | {"depends_on": ("a",), "status": "pending"}) == []


def test_writers_that_only_waves_keep_apart_get_a_warning():
    early, late = writes("a.py", wave=1), writes("a.py", wave=2)
    assert found(early, late) == [("write-conflict", "warning")]
    assert found(early, late, late) == found(early, writes("a.py")) == CONFLICT
    assert found(early | {"status": "running"}, late | {"status": "running"}) == CONFLICT


def test_past_its_effort_the_comparison_of_exclusions_errs_towards_conflict(monkeypatch):
    apart = writes("src/", "!src/auth/"), writes("src/auth/keys.py")
    assert found(*apart) == []
    monkeypatch.setattr("workgraph.paths.index._EFFORT", -1)
    assert found(*apart) == CONFLICT


def test_too_many_exclusions_are_refused():
    with pytest.raises(workgraph.ReadError, match="100 exclusions"):
        found(writes("src/", "!src/{1..101}/"))
