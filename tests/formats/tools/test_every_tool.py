"""What holds for the readers of all tools."""

from random import Random

import networkx
import pytest

from benchmarks.tool_plans import GENERATORS
from tests.formats.tools.reading import candidates, read
from tests.formats.tools.samples import SAMPLES
from workgraph import limits
from workgraph.analysis import analyze
from workgraph.errors import LimitError, ReadError
from workgraph.formats import read_source
from workgraph.formats.native.writing import to_yaml
from workgraph.formats.shared.cycles import drop_closing_edges
from workgraph.model import Source, Task

each_format = pytest.mark.parametrize("format", SAMPLES)
PROJECT = {f"{format}/{name}": text for format, files in SAMPLES.items() for name, text in files.items()}
OWN_PLANS = {
    "plan.json": '{"tasks": [{"id": "a", "details": "x", "writeSet": []}, {"id": "b", "dependsOn": ["a"]}]}',
    "nested.json": '{"tasks": [{"id": "a", "subtasks": ["x"], "dependsOn": []}]}',
    "list.json": '[\n{"id": "a", "title": "A", "issue_type": "bug", "dependsOn": []}\n]',
    "plan.yaml": "tasks:\n  a:\n    description: x\n    expected_output: y\n",
    "answer.md": "# Plan\n- T1: models\n- T2: views\n\nA graph of them follows.\n",
    "broken.json": '{"tasks": [',
    "empty.md": "",
}
PIECES = [
    *"[]{}\"'`:,-#*&|<>\n\r\t\\ 0.",
    "null",
    "[[]]",
    "{}",
    "true",
    '"\\ud800"',
    "---\n",
    "```",
    "T001",
    "end",
    "²",
]


def everything(plan):
    return plan, plan.findings, [(task.location, task.lines, task.parallel_claim) for task in plan.tasks]


def mutated(files, random):
    files = dict(files)
    for _ in range(random.randint(1, 4)):
        name = random.choice(list(files))
        text = files[name]
        start = random.randint(0, len(text))
        end = start + random.choice([0, 1, 2, 5, 30])
        other = random.randint(0, len(text))
        files[name] = text[:start] + random.choice(["", random.choice(PIECES), text[other : other + 40]]) + text[end:]
    return files


@each_format
def test_the_source_reads_the_same_and_holds_nothing_else(format):
    plan = read(format, SAMPLES[format])
    assert plan.format == format
    assert everything(read(format, plan.source.files)) == everything(plan)
    assert "secret" not in "".join(plan.source.files.values()).lower()


@each_format
@pytest.mark.parametrize("whole", [False, True])
def test_saved_as_yaml_it_gets_the_same_estimate_and_severities(format, whole):
    def outcome(plan):
        analysis = analyze(plan, whole=whole)
        faults = sorted(
            (f.rule, f.severity) for f in analysis.findings if f.severity != "info" and f.rule != "not-read"
        )
        estimate = analysis.estimate
        return estimate and (estimate.work, estimate.span, estimate.width, estimate.critical_path), faults

    plan = read(format, SAMPLES[format])
    assert outcome(read_source(Source({"plan.yaml": to_yaml(plan)}))) == outcome(plan)


@each_format
def test_windows_line_ends_change_nothing(format):
    saved = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in SAMPLES[format].items()}
    assert everything(read_source(Source(saved)))[1:] == everything(read_source(Source(SAMPLES[format])))[1:]
    assert read_source(Source(saved)).tasks == read(format, SAMPLES[format]).tasks


@each_format
def test_it_claims_only_its_own_files(format):
    claimed = {name for candidate in candidates(format, PROJECT | OWN_PLANS) for name in candidate.files}
    assert {name.partition("/")[0] for name in claimed} == {format}


@each_format
def test_a_generated_plan_is_read_whole_with_few_implied_edges(format):
    plan = read(format, GENERATORS[format](300))
    ids = {task.id for task in plan.tasks}
    assert len(ids) == 300
    assert all(ids.issuperset(task.depends_on + task.implied_depends_on) for task in plan.tasks)
    assert sum(len(task.implied_depends_on) for task in plan.tasks) < 900
    assert {finding.severity for finding in plan.findings} <= {"info"}


@each_format
def test_too_many_tasks_are_refused(format, monkeypatch):
    monkeypatch.setattr(limits, "WORKERS", limits.Limit(20, "20 workers"))
    with pytest.raises(LimitError):
        read(format, GENERATORS[format](21))


@each_format
def test_any_text_gives_a_plan_or_a_read_error(format):
    random, plans = Random(1), 0
    for _ in range(150):
        for candidate in candidates(format, mutated(SAMPLES[format], random)):
            try:
                plan = candidate.read()
            except ReadError as error:
                assert error.file and error.line
                continue
            plans += 1
            for task in plan.tasks:
                assert task.id and task.location.line
                f"{task.id}{task.title}{task.group}{''.join(task.depends_on + (task.check or ()))}".encode()
    assert plans > 10


def test_just_the_implied_edges_that_close_a_cycle_are_dropped():
    random = Random(2)
    for _ in range(300):
        ids = list("abcdefg")
        tasks = [
            Task(id, depends_on=tuple(random.sample(ids, random.randint(0, 1))), implied_depends_on=tuple(implied))
            for id in ids
            for implied in [random.sample(ids, random.randint(0, 2))]
        ]
        graph = networkx.DiGraph([(task.id, id) for task in tasks for id in task.depends_on])
        graph.add_nodes_from(ids)
        closing = []
        for task in tasks:
            for id in task.implied_depends_on:
                if networkx.has_path(graph, id, task.id):
                    closing.append((task, id))
                else:
                    graph.add_edge(task.id, id)
        kept, dropped = drop_closing_edges(tasks)
        assert dropped == closing
        assert {(task.id, id) for task in kept for id in task.depends_on + task.implied_depends_on} == set(graph.edges)
