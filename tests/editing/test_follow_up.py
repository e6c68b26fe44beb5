from tests.editing.samples import read
from workgraph import analyze
from workgraph.editing.applying import apply_edits
from workgraph.fixing.fixes import fixes_for
from workgraph.fixing.prices import outcome_of, price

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
