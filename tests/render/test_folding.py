"""A picture holds the whole plan, fits its frame, and hides nothing that is wrong."""

import random
import re
import shutil
from collections import Counter

import networkx as nx
import pytest

import workgraph
from benchmarks.plans import make_tasks
from tests.render.shapes import SHAPES, parents, phases
from workgraph.render import exports
from workgraph.render.boxes import Mark
from workgraph.render.dot import to_dot, to_svg
from workgraph.render.html import to_html
from workgraph.render.layout import Frame
from workgraph.render.links import ordering
from workgraph.render.markdown import to_markdown
from workgraph.render.picture import draw
from workgraph.render.views import View

LAPTOP, PHONE = Frame(990, 565), Frame(360, 420)
needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz's dot is not installed.")


def random_tasks(seed):
    """With groups that interleave, parents that loop, cycles, typos and conflicts."""
    rng = random.Random(seed)
    size, faults = rng.choice([5, 20, 60, 200]), rng.choice([0, 0, 0.05])
    groups = rng.choice([[None], [None, "ui", "api"], [f"t{at}" for at in range(6)]])
    return [
        {
            "id": f"t{at}",
            "dependsOn": [f"t{other}" for other in rng.sample(range(at), min(at, rng.randint(0, seed % 4)))]
            + ([f"t{rng.randrange(size + 9)}"] if rng.random() < faults else []),
            "group": rng.choice(groups),
            "writeSet": [f"f{rng.randrange(size * 4)}.py"],
            "status": "completed" if rng.random() < seed % 3 / 5 else "pending",
        }
        for at in range(size)
    ]


def held(picture):
    return Counter(id for box in picture.boxes for id in box.tasks)


@pytest.mark.parametrize("seed", range(40))
def test_every_task_is_in_one_box_and_every_error_is_marked_until_all_is_open(seed):
    analysis, view = workgraph.analyze(random_tasks(seed)), View()
    frame = PHONE if seed % 5 == 0 else LAPTOP
    in_error = {id for error in analysis.errors for id in error.tasks}
    assert draw(analysis, view, frame).layout.frame
    for _ in range(12):
        picture = draw(analysis, view, frame)
        assert all(held(picture)[task.id] == 1 for task in analysis.plan.tasks)
        for box in picture.boxes:
            assert box.shape == "missing" or box.error == ("error" in box.details) == bool(in_error & {*box.tasks})
        if not (folds := [box.id for box in picture.boxes if box.shape == "fold"]):
            break
        view = view._replace(opened=(*view.opened, *folds))
    else:
        raise AssertionError("Opening folds never reaches the tasks.")


@pytest.mark.parametrize("seed", range(0, 40, 3))
def test_folding_loses_no_order_and_invents_no_link(seed):
    analysis = workgraph.analyze(random_tasks(seed))
    picture = draw(analysis, View(), LAPTOP)
    box_of = {id: at for at, box in enumerate(picture.boxes) for id in box.tasks}
    real = {(box_of[id], box_of[task.id]) for task in analysis.plan.tasks for id in task.depends_on}
    drawn = nx.DiGraph(ordering(picture.links))
    assert set(drawn.edges) <= real
    assert all(nx.has_path(drawn, start, end) for start, end in real if start != end)


@needs_dot
@pytest.mark.parametrize("frame", [LAPTOP, PHONE])
@pytest.mark.parametrize("shape", SHAPES)
def test_graphviz_lays_it_out_within_the_frame(shape, frame):
    picture = draw(workgraph.analyze(SHAPES[shape]()), View(), frame)
    assert picture.layout.frame and len(picture.boxes) > 1
    assert float(re.search(r"scale\(([\d.]+)", to_svg(picture))[1]) > 11 / 12


def test_groups_that_wait_for_each_other_are_each_folded_once():
    tasks = [{"id": at, "group": f"g{at // 4}-{at % 2}", "dependsOn": [at - 1] if at else []} for at in range(80)]
    assert held(draw(workgraph.analyze(tasks), View(), PHONE)).total() == 80


def test_a_small_plan_is_not_folded_and_runs_in_the_direction_that_fits():
    chain = workgraph.analyze(make_tasks("chain", 7))
    fan = workgraph.analyze([{"id": "a"}, *({"id": at, "dependsOn": ["a"]} for at in range(8))])
    pictures = [draw(analysis, View(), LAPTOP) for analysis in (chain, fan)]
    assert [(len(each.boxes), each.layout.direction, each.omitted) for each in pictures] == [
        (7, "TB", ""),
        (9, "LR", ""),
    ]


def test_a_phase_is_one_box_with_its_count_and_worst_answer():
    tasks = phases()
    tasks[6]["outputs"] = []
    boxes = draw(workgraph.analyze(tasks), View(), LAPTOP).boxes
    assert [(box.title, box.details) for box in boxes[:2]] == [("Phase 0", "? 5 tasks"), ("Phase 1", "✕ 24 tasks")]


def test_a_parent_opens_in_place():
    analysis = workgraph.analyze(parents())
    closed = draw(analysis, View(), LAPTOP)
    [fold] = [box for box in closed.boxes if "2.1" in box.tasks]
    opened = draw(analysis, View(opened=(fold.id,)), LAPTOP)
    [(_, inside)] = opened.open_folds
    assert [opened.boxes[at].id for at in inside] == ["2.0", "2.1", "2.2", "2.3", "2.4", "2"]
    assert [box for at, box in enumerate(opened.boxes) if at not in inside] == [b for b in closed.boxes if b != fold]


def test_a_task_in_focus_has_a_line_to_each_dependency_even_a_redundant_or_completed_one():
    tasks = make_tasks("chain", 2000)
    tasks += [{"id": "done", "status": "completed"}, {"id": "x", "dependsOn": ["t5", "t900", "t1999", "done"]}]
    picture = draw(workgraph.analyze(tasks), View("around", ("x",)), LAPTOP)
    drawn = {(picture.boxes[start].id, picture.boxes[end].id) for start, end, _ in picture.links}
    assert drawn == {(id, "x") for id in tasks[-1]["dependsOn"]}
    assert picture.omitted == "Not drawn: 1,997 tasks."


def test_a_task_in_focus_stays_itself_among_hundreds_of_neighbours():
    tasks = [*({"id": f"t{at}"} for at in range(400)), {"id": "x", "dependsOn": [f"t{at}" for at in range(400)]}]
    picture = draw(workgraph.analyze(tasks), View("around", ("x",)), LAPTOP)
    assert len(held(picture)) == 401 and "x" in [box.id for box in picture.boxes] and picture.layout.frame


def test_marks_show_on_tasks_pairs_and_the_folds_that_hold_them():
    marks = [Mark("new", "Added since", ("P1-0", "P1-1")), Mark("clash", "Cannot merge", pairs=(("P0-0", "P2-0"),))]
    picture = draw(workgraph.analyze(phases()), View(), LAPTOP, marks=marks)
    assert [box.details for box in picture.boxes if box.marked] == [
        "? 5 tasks · 1 clash",
        "? 24 tasks · 2 new",
        "? 22 tasks · 1 clash",
    ]
    assert (0, 2, "marked") in picture.links


@needs_dot
def test_the_svg_and_the_report_of_a_large_plan_hold_all_of_it_and_say_what_is_folded():
    analysis = workgraph.analyze(make_tasks("layered", 400))
    picture, overview = exports.bounded_picture(analysis), exports.report_picture(analysis)
    assert len(held(picture)) == len(held(overview)) == 400
    assert re.search(r"<text[^>]*>\d+ tasks are folded into \d+ boxes", to_svg(picture))
    assert overview.omitted in to_html(analysis, overview, to_svg(overview))


def dense():
    return [{"id": f"t{at}", "dependsOn": [f"t{other}" for other in range(30 * (at >= 30))]} for at in range(60)]


def symbols():
    return [{"id": f"{at}{'😀' * 30}", "title": "😀" * 90, "agent": "😀" * 30} for at in range(60)]


@pytest.mark.parametrize("tasks", [dense, symbols, SHAPES["hot file"], SHAPES["mistyped"]])
def test_embedded_mermaid_stays_within_what_renderers_accept(tasks):
    report = to_markdown(workgraph.analyze(tasks()))
    chart, after = re.search(r"```mermaid\n(.*?)```\n\n(.*?)\n", report, re.DOTALL).groups()
    assert len(re.findall(r"^  n\d+ \S+ n\d+$", chart, re.MULTILINE)) <= 500
    assert len(chart.encode("utf-16-le")) / 2 <= 50_000
    assert "folded into" in after


def test_dot_and_mermaid_leave_out_no_dependency():
    assert to_dot(exports.whole_picture(workgraph.analyze(dense()))).count(" -> ") == 900
