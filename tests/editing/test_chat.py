"""Changes, in the shapes in which chat models give them."""

import pytest
from click.testing import CliRunner

from tests.editing.samples import read
from workgraph import ReadError, load, update
from workgraph.cli.changes import update as update_command

PLAN = read("- id: a\n- id: b\n")
A, B = "- id: a\n  writeSet: [x.py]\n", "- id: b\n  writeSet: [y.py]\n"


def fenced(code, language="yaml", margin=""):
    return "".join(f"{margin}{line}\n" for line in f"```{language}\n{code}```".split("\n"))


ANSWERS = {
    "in a numbered list": f"1. Here:\n\n{fenced(A, margin='    ')}2. And:\n{fenced(B, margin='   ')}",
    "quoted": fenced(A + B, margin="> "),
    "half in a fence": f"{fenced(A)}And also:\n{B}",
    "beside the project's own files": fenced('{"scripts": {"check": "tsc"}}\n', "json") + fenced(A + B),
    "with remarks": f"Sure:\n\n{A}\n{B}\n- Note: b is small\n\nNotes:\n- check: I could not tell\n",
    "with another field first": f"Sure.\n\n{A}\n- duration: 1h\n  id: b\n  writeSet: [y.py]\n",
    "under tasks": f"Here you go.\n\ntasks:\n{A}{B}\nHope that helps!",
    "under changes": f"changes:\n{A}{B}",
    "by id": "a:\n  writeSet: [x.py]\nb:\n  writeSet: [y.py]\n",
    "as documents": "---\nid: a\nwriteSet: [x.py]\n---\nid: b\nwriteSet: [y.py]\n",
    "as JSON lines": 'Here:\n{"id": "a", "writeSet": ["x.py"]}\n{"id": "b", "writeSet": ["y.py"]}\nDone.',
    "with curly quotes": f"- id: “a”\n  writeSet: [“x.py”]\n{B}",
    "after thoughts": f"<think>\n- id: c\n  writeSet: [no.py]\n</think>\n{fenced(A + B)}",
    "with a correction": fenced(A.replace("x.py", "wrong.py") + B) + "Sorry:\n" + fenced(A),
    "with no closing fence": f"```yaml\n{A}{B}",
}


@pytest.mark.parametrize("shape", ANSWERS)
def test_every_change_in_an_answer_is_taken(shape):
    assert [task.write_set for task in update(PLAN, ANSWERS[shape]).tasks] == [("x.py",), ("y.py",)]


@pytest.mark.parametrize(
    ("answer", "says"),
    [
        ("```yaml\n- id: a\n  writeSet:\n    - src/ex", "changes:1: This answer seems cut off"),
        (A + A.replace("x.py", "y.py"), 'changes:3: writeSet of "a" is given twice'),
        ("I cannot read the repository.", "No changes were found"),
        (fenced(A) + fenced("- id: b\n  writeSet: [*.py]\n"), "changes:7: This is not valid YAML"),
    ],
)
def test_an_answer_that_would_be_taken_in_part_is_refused(answer, says):
    with pytest.raises(ReadError, match=says):
        update(PLAN, answer)


def test_an_answer_in_the_plans_folder_is_not_taken_for_the_plan(tmp_path):
    (tmp_path / "flow.mmd").write_text("graph TD\n  a --> b\n")
    (answer := tmp_path / "answer.md").write_text(fenced(A))
    assert CliRunner().invoke(update_command, [str(tmp_path), str(answer), "--write"]).exit_code == 0
    assert load(tmp_path / "flow.mmd").tasks[0].write_set == ("x.py",)
