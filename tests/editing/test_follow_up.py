import json

import pytest

from tests.editing.samples import read
from workgraph import analyze, update
from workgraph.editing.applying import apply_edits
from workgraph.fixing.fixes import fixes_for
from workgraph.fixing.prices import outcome_of, price
from workgraph.formats import read_source
from workgraph.model import Source

PLAN = """\
- {id: T08, duration: 1h, writeSet: [src/add.ts, src/cli.ts]}
- {id: T09, duration: 1h, writeSet: [src/log.ts, src/cli.ts]}
- {id: T10, duration: 1h, writeSet: [src/show.ts, src/cli.ts]}
- {id: T11, duration: 1h, dependsOn: [T09], writeSet: [e2e/]}
"""


def follow_ups(text):
    analysis = analyze(read(text))
    fixes = (fix for finding in analysis.errors for fix in fixes_for(analysis.context, finding))
    return analysis, [fix for fix in fixes if "follow-up" in fix.label]


def test_the_edits_of_a_registry_move_into_one_task_that_later_work_waits_for():
    analysis, [fix] = follow_ups(PLAN)
    after = analyze(apply_edits(analysis.plan, fix.edits))
    *_, end_to_end, new = after.plan.tasks
    assert (new.id, new.depends_on, new.write_set) == ("T12", ("T08", "T09", "T10"), ("src/cli.ts",))
    assert after.ok and "T12" in end_to_end.depends_on
    assert price(analysis, fix) == outcome_of(after) == (135, 3, "minutes")


def test_it_is_not_offered_for_a_file_that_is_itself_the_work():
    assert follow_ups(PLAN.replace("cli.ts", "parser.ts"))[1] == []
    assert follow_ups(PLAN.replace("src/add.ts, ", ""))[1] == []
    assert follow_ups(PLAN.replace("id: T08,", "id: T08, status: running,"))[1] == []


@pytest.mark.parametrize(("ids", "new"), [(("1.1", "1.2"), "1.3"), (("1.2", "2"), "3")])
def test_it_takes_a_place_that_task_master_can_hold(ids, new):
    def entry(id, **more):
        return {"id": id, "title": f"Work {id}", "status": "pending", "dependencies": [], **more}

    tasks = [entry(1, subtasks=[entry(1), entry(2)]), entry(2, subtasks=[])]
    plan = read_source(Source({"tasks.json": json.dumps({"master": {"tasks": tasks}}, indent=1)}))
    analysis = analyze(update(plan, [{"id": id, "writeSet": [f"{id}.ts", "index.ts"]} for id in ids]))
    [fix] = [fix for fix in fixes_for(analysis.context, analysis.errors[0]) if "follow-up" in fix.label]
    after = analyze(apply_edits(analysis.plan, fix.edits))
    assert after.ok and [task.id for task in after.plan.tasks if task.write_set == ("index.ts",)] == [new]
