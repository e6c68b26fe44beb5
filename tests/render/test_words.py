"""Search, lettering, the Gantt chart's labels, and advice."""

import pytest

import workgraph
from workgraph.model import Task
from workgraph.render import exports
from workgraph.render.advice import in_common, next_step
from workgraph.render.gantt import gantt_of, ticks
from workgraph.render.html import to_html
from workgraph.render.lettering import wrapped
from workgraph.render.markdown import to_markdown
from workgraph.render.search import find
from workgraph.render.text import to_text


def test_an_exact_title_or_id_wins_the_search():
    tasks = [Task("login-1", "Fix it"), Task("a", "Login page tests"), Task("a-long-id", "Login"), Task("b", "A b")]
    assert [task.id for task in find(tasks, " login ")] == ["a-long-id", "a", "login-1"]
    assert find(tasks, "a")[0].id == "a"
    assert [task.id for task in find(tasks, "tests login")] == ["a"]
    assert not find(tasks, " ")


def test_titles_break_between_words_and_japanese_ones_anywhere():
    assert wrapped("Add the invoice tables", 7, 3) == ["Add the", "invoice tables"]
    assert wrapped("ユーザー認証とセッション管理", 5, 2) == ["ユーザー認", "証とセッ…"]


def test_an_axis_has_whole_rounds_and_round_times():
    assert [label for _, label in ticks(0, 29, "steps", 6)] == ["0", "5", "10", "15", "20", "25"]
    assert [label for _, label in ticks(0, 3, "steps", 12)] == ["0", "1", "2", "3"]
    assert [label for _, label in ticks(50, 130, "minutes", 4)] == ["1 h", "1 h 30 min", "2 h"]


def test_a_gantt_chart_widens_until_its_bars_hold_their_ids():
    tasks = [{"id": f"epic-12.task-{at}", "dependsOn": [f"epic-12.task-{at - 1}"] if at else []} for at in range(40)]
    chart = gantt_of(workgraph.analyze(tasks).estimate.schedule.slots, "steps")
    assert [bar.name for bar in chart.lanes["1"]] == [task["id"] for task in tasks]
    assert chart.width > 40 * 7


WHOLE = {"id": "a", "inputs": [], "outputs": ["a.py"], "writeSet": ["a.py"], "check": "pytest"}


@pytest.mark.parametrize(
    ("change", "step"),
    [
        ({"dependsOn": ["a"]}, "Next: mend the error, before any agent starts."),
        ({"status": "failed"}, 'Next: retry or replace "a", which failed.'),
        ({"writeSet": None}, "Next: say which files each task changes."),
        ({"check": None}, "Next: give each task a command that can fail."),
        ({"status": "completed"}, "Nothing is left to do: this is a look back."),
        ({"status": "running"}, "Nothing more can start now."),
        ({}, 'Next: start "a".'),
    ],
)
def test_the_next_step(change, step):
    assert next_step(workgraph.analyze([WHOLE | change])) == step


def test_what_many_tasks_share_is_said_once():
    analysis = workgraph.analyze([WHOLE | {"id": at, "check": None} for at in range(5)])
    common = [(each.verdict, each.questions, len(each.tasks), each.field) for each in in_common(analysis)]
    assert ("fail", ["retry"], 5, None) in common and ("unknown", ["verifiable"], 5, "check") in common


def test_every_report_gives_p50_p90_and_what_drives_them():
    analysis = workgraph.analyze([{"id": "slow", "duration": "1-3h"}, {"id": "quick", "duration": "5m"}])
    for report in (to_text(analysis), to_markdown(analysis), to_html(analysis, exports.report_picture(analysis), None)):
        assert "P50" in report and "P90" in report and "depends most on slow" in report
