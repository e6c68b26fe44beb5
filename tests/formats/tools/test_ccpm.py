from tests.formats.tools.reading import column, note, read
from tests.formats.tools.samples import CCPM


def test_tasks():
    plan = read("ccpm", CCPM)
    assert plan.title == "Payments"
    assert [task.label for task in plan.tasks] == ["Cards: part one", "Refunds", "011", "Receipts"]
    assert column(plan, "depends_on") == {"010": ("008", "011", "099")}
    assert {id: time.amount for id, time in column(plan, "duration").items()} == {"008": 180, "010": 300}
    task = plan.tasks[1]
    assert (task.write_set, task.write_set_guessed) == (("src/{refund.py,ledger.py}",), True)
    assert (task.check, task.status, task.place_of("dependsOn").line) == (("A refund arrives",), "running", 4)
    assert note(plan, "no front matter").location.file == "epics/pay/011.md"


def test_a_declared_conflict_is_one_resource_for_the_pair():
    plan = read("ccpm", CCPM)
    assert column(plan, "resources") == dict.fromkeys(["010", "012"], ("files shared by 010 and 012",))
    assert '"77"' in note(plan, "conflicts_with").message
