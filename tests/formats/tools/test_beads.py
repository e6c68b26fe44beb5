import json

import pytest

from tests.formats.tools.reading import column, note, read
from tests.formats.tools.samples import BEADS, issue
from workgraph.errors import ReadError


def plan_of(text):
    return read("beads", {"issues.jsonl": text})


def test_links_and_fields():
    plan = plan_of(BEADS)
    assert column(plan, "depends_on") == {"epic": ("a", "b")}
    assert column(plan, "implied_depends_on") == {"epic": ("c",), "b": ("a",), "c": ("a",), "d": ("gone", "b", "c")}
    assert [task.id for task in plan.tasks if task.is_milestone] == ["epic", "idea"]
    first = plan.tasks[0]
    assert (first.duration.amount, first.agent, first.check) == (90, None, ("It works",))
    assert column(plan, "status")["c"] == "running"
    assert [note(plan, words).location.line for words in ("related", "external:x:y", "Deleted")] == [3, 4, 6]


def test_grandchildren_inherit_blockers_but_keep_their_own_status():
    text = issue("x") + issue("top", status="closed", links=[("blocks", "x")])
    leaf = plan_of(
        text + issue("mid", links=[("parent-child", "top")]) + issue("leaf", links=[("parent-child", "mid")])
    )
    assert (leaf.tasks[3].implied_depends_on, leaf.tasks[3].status) == (("x",), "pending")


@pytest.mark.parametrize(("of_a", "of_b"), [([("blocks", "b")], []), ([], [("parent-child", "a")])])
def test_a_cycle_that_comes_only_from_nesting_is_a_warning(of_a, of_b):
    plan = plan_of(issue("a", links=[("parent-child", "b"), *of_a]) + issue("b", links=of_b))
    assert not plan.tasks[1].implied_depends_on
    assert note(plan, 'close a cycle is left out: "b" on "a"').rule == "not-read"


@pytest.mark.parametrize("bad", ['{"id": "cut', "<<<<<<< HEAD", "[" * 5000, '{"title": "no id"}', "7"])
@pytest.mark.parametrize("line", [1, 2, 3])
def test_a_bad_line_hides_no_other(bad, line):
    lines = [issue("a"), issue("b")]
    lines.insert(line - 1, bad + "\n")
    plan = plan_of("".join(lines))
    assert [task.id for task in plan.tasks] == ["a", "b"]
    assert [(f.rule, f.field, f.location.line) for f in plan.findings] == [("invalid-field", None, line)]


def test_a_file_with_no_good_line_is_refused():
    with pytest.raises(ReadError, match="jsonl:1"):
        plan_of(issue("a")[:-5])


def test_the_list_that_the_command_prints():
    issues = [issue("a", created_at="2026"), issue("b", links=[("blocks", "a")])]
    assert column(plan_of(json.dumps(list(map(json.loads, issues)), indent=1)), "depends_on") == {"b": ("a",)}
