import difflib
import random
import re
from dataclasses import replace

import pytest

import workgraph
from benchmarks.outline_plans import GENERATORS
from tests.formats.outlines.reading import waits, warnings
from workgraph.editing.writers import Revision, TaskChange
from workgraph.editing.writers.outlines import write
from workgraph.errors import EditError
from workgraph.formats import read_source
from workgraph.model import Source, Task


def saved(files, changes=None, added=(), removed=()):
    """The files after the changes, which are {id: {field: value}}, and the plan that they give."""
    plan = read_source(Source(files))
    tasks = {task.id: task for task in plan.tasks}
    changed = [TaskChange(tasks[id], replace(tasks[id], **fields)) for id, fields in (changes or {}).items()]
    files = files | write(Revision(plan, files, changed, added, [tasks[id] for id in removed]))
    return files, read_source(Source(files))


def text_after(text, changes=None, name="tasks.md", **more):
    return saved({name: text}, changes, **more)[0][name]


def random_change(chance, task, earlier):
    options = {
        "depends_on": tuple(chance.sample(earlier, min(len(earlier), chance.randint(0, 2)))),
        "status": chance.choice(["pending", "running", "completed"]),
        "title": "Another title",
    }
    if task.write_set and not task.write_set_guessed:
        options["write_set"] = (*task.write_set[: chance.randint(0, 2)], *["lib/new.py"] * chance.randint(0, 1))
    if task.check:
        options["check"] = ("make test",)
    return dict(chance.sample(sorted(options.items()), chance.randint(1, 3)))


def ancestors(plan):
    above = {}
    for task in plan.tasks:
        awaited = {*task.depends_on, *task.implied_depends_on}
        above[task.id] = awaited.union(*(above.get(id, ()) for id in awaited))
    return above


@pytest.mark.parametrize("format", GENERATORS)
def test_random_changes_are_read_back_and_leave_every_other_line_alone(format):
    for seed in range(40):
        chance = random.Random(seed)
        files = GENERATORS[format](chance, 9)
        plan = read_source(Source(files))
        work = [task for task in plan.tasks if not task.is_milestone]
        assert (plan.format, len(work), warnings(plan)) == (format, 9, [])
        changes = {
            work[at].id: random_change(chance, work[at], [task.id for task in work[:at]])
            for at in chance.sample(range(9), 3)
        }
        written, after = saved(files, changes)
        assert (after.format, warnings(after)) == (format, []), seed
        for old, new in zip(plan.tasks, after.tasks, strict=True):
            wanted = replace(old, **changes.get(old.id, {}))
            assert (new.id, new.title, set(new.depends_on)) == (wanted.id, wanted.title, set(wanted.depends_on)), seed
            assert new.status == wanted.status or old.is_milestone, seed
            if "title" not in changes.get(old.id, {}):  # a title may hold a file or a check
                assert (set(new.write_set or ()), new.check) == (set(wanted.write_set or ()), wanted.check), seed
            # The order that the list gave stays, and a task that was free of it stays free.
            if not any("status" in fields for fields in changes.values()):
                assert set(old.by_position) <= ancestors(after)[new.id], seed
                assert format != "outline" or old.by_position or not new.by_position, seed
        name = plan.location.file
        starts = [task.location.line for task in plan.tasks] + [files[name].count("\n") + 2]
        own = {n for at, task in enumerate(plan.tasks) if task.id in changes for n in range(*starts[at : at + 2])}
        before, now = files[name].split("\n"), written[name].split("\n")
        for kind, start, end, _, _ in difflib.SequenceMatcher(None, before, now, autojunk=False).get_opcodes():
            if kind in ("replace", "delete"):
                assert all(n + 1 in own or '"tasks"' in before[n] for n in range(start, end)), seed


@pytest.mark.parametrize("format", GENERATORS)
def test_a_task_is_added_and_another_removed(format):
    for seed in range(8):
        files = GENERATORS[format](random.Random(seed), 7)
        *others, gone = read_source(Source(files)).tasks
        id = re.sub(r"\d$", "9", gone.id)
        _, plan = saved(files, added=[Task(id, "Register it", depends_on=(others[-1].id,))], removed=[gone.id])
        assert [task.id for task in plan.tasks] == [*(task.id for task in others), id]
        new = plan.tasks[-1]
        assert (new.title, new.depends_on, new.status) == ("Register it", (others[-1].id,), "pending")
        assert [task.write_set for task in plan.tasks[:-1]] == [task.write_set for task in others]


def test_a_mark_goes_only_where_it_no_longer_holds():
    text = "- [ ] T001 a\n- [ ] T002 [P] b\n- [ ] T003 [P] [US1] c\n"
    changes = {"T002": {"depends_on": ("T001",)}, "T003": {"depends_on": ("T002",)}}
    assert text_after(text, changes) == (
        "- [ ] T001 a\n- [ ] T002 [P] b (depends on T001)\n- [ ] T003 [US1] c (depends on T002)\n"
    )


def test_a_range_is_spelt_out_when_it_loses_a_task():
    text = "- [ ] T001 a\n- [ ] T002 b\n- [ ] T003 c\n- [ ] T004 d (depends on T001-T003) now\n"
    assert text_after(text, {"T004": {"depends_on": ("T001", "T003")}}).endswith("d (depends on T001, T003) now\n")
    assert text_after(text, {"T004": {"depends_on": ()}}).endswith("T004 d now\n")


@pytest.mark.parametrize("words", [", after T1", " (requires T1)", ". Depends on T1.", " — needs T1"])
def test_a_dependency_in_a_sentence_goes_with_its_verb_and_the_title_stays(words):
    files = {"tasks.md": f"- [ ] T1 a\n- [ ] T2 b{words}\n"}
    assert read_source(Source(files)).tasks[1].title == "b"
    assert saved(files, {"T2": {"depends_on": ()}})[0] == {"tasks.md": "- [ ] T1 a\n- [ ] T2 b\n"}


def test_the_writer_takes_the_same_lines_for_tasks_as_the_reader():
    text = "# Implementation Plan\n## 1. Goals\n## 2. Work\n### Phase 1: a\n### Phase 2: b\n"
    assert text_after(text, {"2": {"status": "completed"}}, "plan.md") == f"{text}\n**Status:** done\n"


def test_kiros_waves_follow():
    waves = '{{"waves": [\n  {}\n]}}\n```\n'.format
    head = "- [ ] 1. a\n- [ ] 2. b\n{}- [ ] 3. c\n```json\n".format
    before = head("") + waves('{ "id": 0, "tasks": ["1", "2"] },\n  { "id": 1, "tasks": [ "3" ] }')
    assert text_after(before, {"2": {"depends_on": ("1",)}}) == head("  - _Depends: 1_\n") + waves(
        '{ "id": 0, "tasks": ["1"] },\n  { "id": 1, "tasks": ["2"] },\n  { "id": 2, "tasks": [ "3" ] }'
    )


def test_a_first_dependency_frees_no_task_of_a_plain_list():
    text = "### Task 1: a [P]\nFiles: a.py\n### Task 2: b [P]\nFiles: a.py\n### Task 3: c\n"
    _, plan = saved({"plan.md": text}, {"2": {"depends_on": ("1",)}})
    assert waits(plan) == {"2": "1", "3": "2"}


def test_files_join_a_superpowers_list_in_its_own_form():
    text = "### Task 1: a\n\n**Files:**\n- Create: `a.py`\n- Test: `t.py`\n\nExpected: PASS\n"
    assert text_after(text, {"1": {"write_set": ("a.py", "b.py")}}) == text.replace("Test: `t.py`", "Modify: `b.py`")


def test_a_status_goes_into_the_sprint_file():
    files = {
        "epics.md": "## Epic 1\n### Story 1.1: a\n",
        "sprint-status.yaml": "development_status:\n  1-1-a: backlog # x\n",
    }
    written, _ = saved(files, {"1.1": {"status": "running"}})
    assert written == {name: text.replace("backlog", "in-progress") for name, text in files.items()}


def test_a_list_in_a_chat_answer_is_changed_where_it_stands():
    text = "Here:\n```markdown\n- [ ] T001 a\n- [ ] T002 b\n```\n"
    edited = workgraph.update(read_source(Source({"answer.md": text})), [{"id": "T001", "status": "completed"}])
    assert edited.source.files == {"answer.md": text.replace("[ ] T001", "[x] T001")}


def test_what_a_list_cannot_express_is_refused():
    with pytest.raises(EditError, match="Add ids"):
        text_after("# Tasks\n- [ ] a\n- [ ] b\n", {"T002": {"depends_on": ("T001",)}})
    with pytest.raises(EditError, match='an id like "T001"'):
        text_after("- [ ] T001 a\n", added=[Task("follow-up")])
