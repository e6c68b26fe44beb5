"""Seeded plans with the shapes that real ones have."""

import random

from benchmarks.plans import make_tasks

WORDS = "add build the invoice export queue retry policy for tenant settings migrate WebSocket API audit log".split()


def _titled(tasks):
    rng = random.Random(len(tasks))
    return [{"title": " ".join(rng.choices(WORDS, k=rng.randint(3, 12))).capitalize()} | task for task in tasks]


def parents(amount=14):
    """Two tracks of parents, each with a chain of subtasks, as Task Master writes them."""
    tasks = []
    for parent in range(amount):
        before = [f"{parent - 2}"] if parent > 1 else []
        children = [f"{parent}.{child}" for child in range(3 + parent % 5)]
        for child, waits in zip(children, [before, *([id] for id in children)], strict=False):
            tasks.append({"id": child, "group": f"{parent}", "impliedDependsOn": waits})
        tasks.append({"id": f"{parent}", "duration": 0, "dependsOn": before, "impliedDependsOn": children})
    return _titled(tasks)


def phases():
    """Each phase forks, and then runs in a row, as in Spec Kit."""
    tasks, last = [], []
    for phase, (abreast, in_a_row) in enumerate([(2, 3), (18, 6), (9, 13), (1, 5), (7, 3)]):
        for ids in [[f"P{phase}-{at}" for at in range(abreast)], *([f"S{phase}-{at}"] for at in range(in_a_row))]:
            tasks += ({"id": id, "group": f"Phase {phase}", "impliedDependsOn": last} for id in ids)
            last = ids
    return _titled(tasks)


def epics():
    """One epic holds many, with loose tasks, completed ones and a cycle, as in Beads."""
    tasks = [{"id": "root", "duration": 0, "impliedDependsOn": [f"e{epic}" for epic in range(20)]}]
    for epic in range(20):
        children = [f"e{epic}.{child}" for child in range(4)]
        tasks.append({"id": f"e{epic}", "group": "root", "duration": 0, "impliedDependsOn": children})
        waits = [f"e{epic - 1}"] if 0 < epic < 9 else ["e3"] if not epic else []
        tasks += ({"id": id, "group": f"e{epic}", "dependsOn": waits} for id in children)
    return _titled(tasks + [{"id": f"loose{at}", "status": "completed" if at % 2 else "pending"} for at in range(30)])


def mistyped():
    return _titled([{"id": f"t{at}", "dependsOn": [f"gone{at}"], "writeSet": [f"f{at % 4}.py"]} for at in range(40)])


def japanese():
    title = "ユーザー認証とセッション管理の仕組みを設計し、データベースの移行手順を作成する"
    return [{"id": f"作業{at}", "title": title[at:], "dependsOn": [f"作業{at // 3}"] if at else []} for at in range(25)]


SHAPES = {
    "parents": parents,
    "phases": phases,
    "epics": epics,
    "mistyped": mistyped,
    "japanese": japanese,
    "no order": lambda: _titled([{"id": f"t{at}"} for at in range(120)]),
    "chain": lambda: make_tasks("chain", 60),
    "random": lambda: make_tasks("random", 300),
    "hot file": lambda: make_tasks("hot-file", 100),
}
