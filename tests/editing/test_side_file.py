import json

import pytest

from workgraph import EditError, ReadError, analyze, load, prompts, save, suggest, update
from workgraph.editing.applying import apply_edits
from workgraph.edits import AddEntry, SetField, SetListEntry
from workgraph.formats import read_source
from workgraph.model import Source
from workgraph.render.suggestions import to_yaml
from workgraph.sharing.excerpts import shareable

LIST = "# Tasks\r\n\r\n- [ ] T001 [P] Add the model in src/model.py\r\n- [ ] T002 [P] Add the page\r\n"
SIDE = "tasks.workgraph.yaml"


def read(side=None, text=LIST):
    return read_source(Source({"tasks.md": text, **({SIDE: side} if side is not None else {})}))


def warnings(plan):
    return [finding.message for finding in analyze(plan).findings if finding.severity != "info"]


def test_what_the_tool_has_no_place_for_goes_beside_it_and_outlives_its_edits(tmp_path):
    (path := tmp_path / "tasks.md").write_bytes(LIST.encode())
    changes = "tasks: [{id: T002, outputs: [page.tsx], duration: 1h}]\nsharedWrites: [yarn.lock]\nagents: [{id: web}]"
    plan = load(path)
    assert save(plan, update(plan, changes)) == [str(tmp_path / SIDE)]
    assert path.read_bytes() == LIST.encode()
    path.write_text(LIST.replace("[ ] T001", "[x] T001"))
    for plan in (load(path), load(tmp_path), read_source(shareable(load(path)))):
        first, second = plan.tasks
        assert (plan.format, first.status, second.outputs) == ("speckit", "completed", ("page.tsx",))
        assert (plan.shared_writes, plan.agents[0].id) == (("yarn.lock",), "web")


def test_a_field_that_is_cleared_leaves_the_side_file():
    plan = update(read("- {id: T001, kind: code, duration: 1h}  # mine\n"), [{"id": "T001", "duration": None}])
    assert plan.tasks[0].duration is None
    assert "duration" not in plan.source.files[SIDE] and "# mine" in plan.source.files[SIDE]


def test_confirming_a_guess_declares_it_and_adding_to_one_does_not():
    assert read().tasks[0].write_set_guessed
    typed = apply_edits(read(), [SetField("tasks", 0, "writeSet", ["src/model.py"])]).tasks[0]
    assert (typed.write_set, typed.write_set_guessed) == (("src/model.py",), False)
    added = apply_edits(read(), [SetListEntry("tasks", 0, "writeSet", None, "b.py")]).tasks[0]
    assert (added.write_set, added.write_set_guessed) == (("src/model.py", "b.py"), True)


def test_agents_in_the_side_file_are_edited_there():
    plan = apply_edits(
        read("agents: [{id: a}]\ntasks: []"), [SetField("agents", 0, "instances", 2), AddEntry("agents", {"id": "b"})]
    )
    assert [(agent.id, agent.instances) for agent in plan.agents] == [("a", 2), ("b", 1)]


@pytest.mark.parametrize(
    ("side", "says"),
    [
        ("- {id: T009, duration: 1h}", "no longer has"),
        ("- {id: T002, title: Drop the table, duration: 1h}", "correct its title"),
        ("- {id: T002, dependsOn: [T001]}", "only in the side file"),
        ("- {id: T002, duration: soon}", "soon"),
    ],
)
def test_an_entry_that_cannot_be_used_is_reported_and_not_used(side, says):
    plan = read(side)
    [warning] = warnings(plan)
    assert says in warning and (plan.tasks[1].duration, plan.tasks[1].depends_on) == (None, ())


def test_an_entry_made_for_another_task_is_replaced_whole():
    plan = update(read("- {id: T002, title: Drop the table, writeSet: [db/]}"), [{"id": "T002", "kind": "code"}])
    assert (plan.tasks[1].kind, plan.tasks[1].write_set, warnings(plan)) == ("code", None, [])


def test_a_damaged_side_file_is_never_passed_over():
    with pytest.raises(ReadError, match=SIDE):
        read("- {id: T001, writeSet: [a.py}\n")
    assert read("# nothing yet\n") == read() == read("")


def test_the_plans_own_value_wins_and_checks_add_up():
    files = {
        "plan.csv": "id,files,check\na,a.py,It loads\n",
        "plan.workgraph.yaml": "- {id: a, writeSet: [b.py], check: pytest}",
    }
    [task] = read_source(Source(files)).tasks
    assert (task.write_set, task.check) == (("a.py",), ("It loads", "pytest"))


def test_a_list_that_the_plan_declares_can_be_added_to_but_not_cut():
    plan = read_source(Source({"plan.xlsx/Sheet1": "id,files\na,a.py\n"}))
    assert update(plan, [{"id": "a", "writeSet": ["a.py", "b.py"]}]).tasks[0].write_set == ("a.py", "b.py")
    with pytest.raises(EditError, match=r"itself names a\.py"):
        update(plan, [{"id": "a", "writeSet": ["b.py"]}])


def test_each_tag_has_a_side_file_of_its_own():
    tag = {"tasks": [{"id": 1, "title": "Work", "details": "", "subtasks": []}]}
    source = Source({"tasks.json": json.dumps({"master": tag, "next": tag})}, "next")
    files = update(read_source(source), [{"id": "1", "duration": "1h"}]).source.files
    assert list(files) == ["tasks.json", "tasks.next.workgraph.yaml"]
    assert [bool(read_source(Source(files, name)).tasks[0].duration) for name in ("master", "next")] == [False, True]


def test_a_plan_in_a_chat_answer_is_edited_in_its_block():
    text = "1. Here it is:\n\n   ```yaml\n   - id: a\n   - id: b  # last\n   ```\n\nGood luck.\n"
    edited = update(read_source(Source({"answer.md": text})), [{"id": "b", "dependsOn": ["a"]}])
    assert edited.source.files == {"answer.md": text.replace("# last\n", "# last\n     dependsOn: [a]\n")}


def test_a_dependency_that_the_tool_would_not_see_is_refused():
    with pytest.raises(EditError, match="cannot set dependsOn"):
        update(read_source(Source({"plan.xlsx/Sheet1": "id,depends on\na,\nb,\n"})), [{"id": "b", "dependsOn": ["a"]}])


@pytest.mark.parametrize(
    "answer",
    [
        "- {id: T002, writeSet: [a.py]}",
        '[{"id": "T002", "files": ["a.py"]}]',
        "id: T002\nwriteSet: a.py",
        "Sure:\n\n```yaml\n- id: T002\n  writeSet: [a.py]\n```\n\nRun it with:\n```sh\nnpm test\n```",
        'Part 1\n```\n- {id: T001, inputs: []}\n```\nPart 2\n```json\n[{"id": "T002", "writeSet": ["a.py"]}]\n```',
        "Here you are:\r\n\r\n- id: T002\r\n  writeSet:\r\n    - a.py\r\n\r\nAnything else?",
        "- id: T002\n  writeSet:\n    - a.py\n\nLet me know if that helps.",
    ],
)
def test_changes_are_taken_as_they_come(answer):
    assert update(read(), answer).tasks[1].write_set == ("a.py",)


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        (
            "- {id: T001, kind: code}\n- {id: T2, kind: code}",
            'changes:2: The plan has no task "T2". Did you mean "T002"',
        ),
        ("- {id: T001, dependsOn: [T077]}", "T077"),
        ("- {id: T001, duration: soon}", "soon"),
        ("- {id: T001, wrietSet: [a.py]}", "Did you mean writeSet"),
        ("- {id: T001, colour: red}", '"colour" is not a field'),
        ("- {writeSet: [a.py]}", "has no id"),
        ("Sorry, I cannot.", "No changes were found"),
        ("Sure:\n```yaml\n- {id: T001, writeSet: [a.py\n```", "changes:[34]"),
    ],
)
def test_bad_changes_are_refused_with_their_cause(answer, says):
    with pytest.raises(ReadError, match=says):
        update(read(), answer)


def test_a_prompt_asks_only_for_what_is_missing_in_parts_that_fit():
    tasks = [{"id": f"t{n}", "description": "Use a cursor", "writeSet": [f"{n}.py"], "inputs": []} for n in range(60)]
    tasks[0]["status"] = "done"
    parts = prompts(analyze(tasks))
    assert [part.count("## id") for part in parts] == [25, 25, 9]
    assert all(
        "> Use a cursor" in part and "writeSet" not in part and "Lacks: outputs, check" in part for part in parts
    )
    assert prompts(analyze([tasks[1] | {"outputs": ["1.py"], "check": "pytest"}])) == []


def test_only_likely_suggestions_are_live_in_the_changes_that_are_printed():
    analysis = analyze([{"id": "1.10", "outputs": ["a.py"]}, {"id": "b", "dependsOn": ["1.10"]}])
    assert [each.value for each in suggest(analysis)["b"]["inputs"]] == ["a.py"]
    first, second = update(analysis.plan, to_yaml(analysis.plan, suggest(analysis))).tasks
    assert (first.write_set, second.inputs) == (("a.py",), None)


def test_a_second_entry_for_a_task_is_reported_and_the_first_one_is_edited():
    side = "- {id: a, writeSet: [a.py]}\n- {id: a, writeSet: [b.py]}\n"
    plan = read_source(Source({"plan.mmd": "graph TD\n  a --> b\n", "plan.workgraph.yaml": side}))
    assert [(each.rule, each.location.line) for each in plan.findings if each.severity != "info"] == [("not-read", 2)]
    assert update(plan, [{"id": "a", "writeSet": ["c.py"]}]).tasks[0].write_set == ("c.py",)
