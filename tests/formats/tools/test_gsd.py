import pytest

from tests.formats.tools.reading import candidates, column, note, read
from tests.formats.tools.samples import GSD


def plan_file(depends_on="[]", wave=1):
    return f"---\nphase: 03-auth\nwave: {wave}\ndepends_on: {depends_on}\n---\n"


def test_a_plan_file_with_invalid_yaml():
    task = read("gsd", GSD).tasks[0]
    assert (task.id, task.title, task.parallel_claim) == ("03-01", "Schema & seeds", "in wave 1")
    assert task.write_set == ("app/[id]/page.tsx", "src/*.{ts,tsx}")
    assert (task.inputs, task.outputs) == (("docs/auth.md",), ("src/db.ts",))
    assert task.check == ("cd app && npm test 2>&1",)
    assert [task.place_of(field).line for field in ("dependsOn", "writeSet", "check")] == [5, 6, 21]


def test_status_checks_and_notes():
    plan = read("gsd", GSD)
    assert column(plan, "status") == {"03-01": "completed", "03-02": "failed", "03-10": "pending"}
    assert column(plan, "check")["03-02"] == ("npm run build", "The page shows a form", "npm start")
    assert [task.write_set for task in plan.tasks[1:]] == [("src/app.ts",), None]
    assert column(plan, "implied_depends_on") == {"03-02": ("03-09",)}
    assert '"02-04"' in note(plan, "an earlier phase").message
    assert note(plan, '"03-02" is in wave 1 but waits for "03-01"').location.line == 4
    assert '"03-10"' in note(plan, "no front matter").message


@pytest.mark.parametrize("name", ["03-01-PLAN.md", "03-01-db-PLAN.md", "01-PLAN.md", "PLAN-01.md", "03-PLAN-1.md"])
@pytest.mark.parametrize("reference", ["03-01", "1", "[01]", "03-auth/01", "3-1-PLAN.md", "Plan 3.1", "PLAN-01"])
def test_every_spelling_of_a_reference(name, reference):
    plan = read("gsd", {name: plan_file(), "03-02-PLAN.md": plan_file(reference, 2)})
    (other,) = [task.id for task in plan.tasks if task.id != "03-02"]
    assert column(plan, "depends_on") == {"03-02": (other,)}


def test_a_later_wave_is_no_edge_and_gets_a_warning():
    plan = read("gsd", {"03-01-PLAN.md": plan_file(), "03-02-PLAN.md": plan_file(wave=2)})
    assert not column(plan, "implied_depends_on")
    assert note(plan, 'wave before "03-02" (wave 2)').rule == "not-read"
    assert column(plan, "wave") == {"03-01": 1}


def test_the_default_is_the_first_phase_with_work_left():
    files = {f"{phase}/{phase}-01-PLAN.md": plan_file() for phase in (10, 1, 2)} | {"1/1-01-SUMMARY.md": ""}
    assert [candidate.name for candidate in candidates("gsd", files)] == ["2", "10", "1"]


def test_a_pasted_plan_takes_its_id_from_its_front_matter():
    assert read("gsd", {"pasted": GSD["phases/03-auth/03-02-PLAN.md"]}).tasks[0].id == "03-02"


@pytest.mark.parametrize(("start", "end"), [("```yaml", "```"), ("---", "---")])
def test_keys_below_the_title_are_reported_since_gsd_does_not_see_them(start, end):
    text = f"# Plan\n\n{start}\nwave: 2\ndepends_on: [03-01]\n{end}\n"
    plan = read("gsd", {"03-01-PLAN.md": text.replace("[03-01]", "[]"), "03-02-PLAN.md": text})
    assert [task.id for task in plan.tasks] == ["03-01", "03-02"]
    found = note(plan, "at the very top")
    assert (found.rule, found.location.line) == ("not-read", 5) and '"03-02"' in found.message
