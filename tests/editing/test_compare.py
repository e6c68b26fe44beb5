import random
import re

from tests.editing.samples import read
from workgraph.analysis import analyze
from workgraph.comparing.plans import compare
from workgraph.comparing.sources import source_diff
from workgraph.model import Source

BEFORE = """
agents: [one, two]
tasks:
- {id: a, duration: 10m, writeSet: [x.py], ticket: PAY-7}
- {id: b, duration: 10m, writeSet: [x.py]}
- {id: c, duration: 10m, needs: [a], check: echo done}
- {id: old, duration: 5m}
"""
AFTER = """
title: Billing
agents: [{id: one, instances: 2}]
tasks:
- {id: new, duration: 1h, idempotent: false, maxAttempts: 2}
- {id: a, duration: 10m, writeSet: [], ticket: PAY-8}
- {id: b, duration: 10m, writeSet: [x.py]}
- {id: c, duration: 10m, needs: [b], check: echo done}
"""


def compared(before, after):
    return compare(analyze(read(before)), analyze(read(after)))


def test_two_versions():
    found = compared(BEFORE, AFTER)
    assert found.tasks == (
        ["new"],
        ["old"],
        {"a": [("writeSet", "x.py", "none"), ("ticket", "PAY-7", "PAY-8")], "c": [("dependsOn", "a", "b")]},
    )
    assert found.agents == ([], ["two"], {"one": [("instances", "1", "2")]})
    assert found.plan_fields == [("title", "", "Billing")]
    assert (found.edges_added, found.edges_removed) == ([("b", "c")], [("a", "c")])
    assert [finding.rule for finding in found.findings_fixed] == ["write-conflict"]
    assert [finding.rule for finding in found.findings_new] == ["unsafe-retry"]
    assert (found.before, found.after, found.finish_change) == ((20, 2, "minutes"), (60, 2, "minutes"), 40)
    assert not found.same_plan


def test_findings_that_only_moved_are_neither_fixed_nor_new():
    text = "- {id: a}\n- {id: a}\n"
    found = compared(text, "# Moved down\n" + text)
    assert (found.same_plan, found.findings_fixed, found.findings_new, found.after) == (True, [], [], None)


def test_finishes_in_different_units_are_not_subtracted():
    assert compared("- {id: a}", "- {id: a, duration: 5m}").finish_change is None


def patched(lines, diff):
    result, done = [], 0
    for line in diff.splitlines()[2:]:
        if header := re.fullmatch(r"@@ -(\d+),(\d+) \+(\d+),(\d+) @@", line):
            start = int(header[1]) - (header[2] != "0")
            result, done = result + lines[done:start], start
            assert len(result) == int(header[3]) - (header[4] != "0")
            continue
        if line[0] != "+":
            assert lines[done] == line[1:]
            done += 1
        if line[0] != "-":
            result.append(line[1:])
    return result + lines[done:]


def test_a_diff_turns_the_old_text_into_the_new():
    for seed in range(300):
        rng = random.Random(seed)
        old = [str(rng.randrange(30)) for _ in range(rng.randrange(40))]
        new = list(old)
        for _ in range(rng.randrange(4)):
            at = rng.randint(0, len(new))
            new[at : at + rng.randrange(3)] = [str(rng.randrange(30)) for _ in range(rng.randrange(3))]
        diff = source_diff(*(Source({"p": "".join(line + "\n" for line in lines)}) for lines in (old, new)))
        assert patched(old, diff) == new
        assert bool(diff) == (old != new)


def test_a_diff_shows_only_the_change_and_its_surroundings():
    before, after = Source({"p": "\n".join("abcdefgh")}), Source({"p": "\n".join("abcdefgX")})
    assert source_diff(before, after) == "--- a/p\n+++ b/p\n@@ -5,4 +5,4 @@\n e\n f\n g\n-h\n+X\n"
