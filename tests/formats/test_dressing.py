"""A clean plan, dressed as people write one, has the same conflicts and order, or else a warning."""

import csv
import io
import random

from tests.formats.shapes import read, workbook
from workgraph import analyze
from workgraph.formats import read_bytes
from workgraph.formats.native.records import build_plan

FILES = ["src/a.py", "src/b.py", "web/app.tsx", "README.md", "db/001.sql"]
TITLES = ["Design schema", "Build endpoints", "Draw screens", "Write guide", "Seed data", "Tune cache"]
ID_FORMS = ["T{}", "{}", "TASK-00{}"]
EDGE_HEADINGS = ["Depends on", "Predecessors", "Starts after", "Vorgänger", "Edeltäjät", "Gated by", "Upstream"]
FILE_HEADINGS = ["Files", "Files to modify", "Dateien", "Scope", "Tiedostot"]
SIZE_HEADINGS = ["Duration", "Effort", "Estimated time", "Kesto", "How long"]
PATH_DRESS = ["{}", "{} (new)", "Modify {}", "Create: {}", "`{}`", "{}:10-20", "./{}", "{} (small, safe)"]
SIZE_DRESS = ["{}h", "{} hours", "{}:00", "~{}h", "about {} hours"]
REMARKS = ["after {}", "{} must be merged first", "needs {}", "blocked by {}", "cannot start until {} is done"]
SENTENCES = ["{late} depends on {early}.", "{early} → {late}", "Run {early} before {late}.", "- {late} needs {early}"]
PENDING = ["todo", "✅ Ready to start", "Not started", "[ ]", "✅ Approved", ""]


def clean_tasks(rng):
    ids = list(map(rng.choice(ID_FORMS).format, range(1, rng.randint(3, 6) + 1)))
    return [
        {
            "id": id,
            "title": TITLES[at],
            "dependsOn": rng.sample(ids[:at], rng.randint(0, min(at, 2))),
            "writeSet": rng.sample(FILES, rng.randint(1, 2)),
            "duration": f"{rng.randint(1, 9)}h",
        }
        for at, id in enumerate(ids)
    ]


def dressed_tables(rng, tasks, has_prose):
    """One or two tables, and the sentences that say what they leave out."""
    titles = {task["id"]: task["title"] for task in tasks}
    name = rng.choice([str, titles.get, "task {}".format])
    in_prose = rng.choice([titles.get, "task {}".format])
    remarking = rng.choice([0, 0, 0.4])
    rows, prose = [], []
    for task in tasks:
        edges, remark, note = list(task["dependsOn"]), "", ""
        if edges and rng.random() < remarking:
            early, place = in_prose(edges.pop()), rng.choice(["cell", "note", "prose"][: 2 + has_prose])
            said = rng.choice(REMARKS).format(early)
            remark, note = f" ({said})" * (place == "cell"), said * (place == "note")
            prose += [rng.choice(SENTENCES).format(early=early, late=in_prose(task["id"]))] * (place == "prose")
        rows.append(
            [
                task["id"],
                task["title"],
                (rng.choice([", ", "; "]).join(map(name, edges)) or rng.choice(["None", "-"])) + remark,
                ", ".join(rng.choice(PATH_DRESS).format(path) for path in task["writeSet"]),
                rng.choice(SIZE_DRESS[: rng.choice([4, 4, 5])]).format(task["duration"][:-1]),
                rng.choice(PENDING[: rng.choice([4, 4, 6])]),
                note,
            ]
        )
    headings = [rng.choice(each[: rng.choice([3, 9])]) for each in (EDGE_HEADINGS, FILE_HEADINGS, SIZE_HEADINGS)]
    table = [["ID", "Task", *headings, "Status", "Notes"], *rows]
    at = rng.randint(2, len(rows))
    place = rng.randint(2, 4)
    by_rows = [table[:at], table[:1] + table[at:]]
    by_columns = [[row[:place] + row[place + 1 :] for row in table], [[row[0], row[place]] for row in table]]
    by_columns = by_columns[:: rng.choice([1, -1])]
    return rng.choice([[table], by_columns, by_rows if has_prose else by_columns]), prose


def dressed(rng, tasks):
    form = rng.choice(["markdown", "csv", "tsv", "xlsx"])
    tables, prose = dressed_tables(rng, tasks, has_prose=form != "xlsx")
    if form == "xlsx":
        return read_bytes({"plan.xlsx": workbook({f"Sheet{at}": rows for at, rows in enumerate(tables)})})
    text = io.StringIO()
    for header, *rows in tables:
        if form == "markdown":
            text.writelines(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))
        else:
            csv.writer(text, delimiter="," if form == "csv" else "\t").writerows([header, *rows])
        text.write("\n")
    return read(text.getvalue() + "\n".join([*prose, "Let me know if you want changes."]))


def essence(plan):
    """The conflicts, the order, and the finish."""
    analysis = analyze(plan)
    earlier = {}
    for task in sorted(plan.tasks, key=lambda task: task.id):
        direct = task.depends_on + task.implied_depends_on
        earlier[task.id] = set(direct).union(*(earlier.get(id, ()) for id in direct))
    conflicts = {(each.path, each.tasks) for each in analysis.findings if each.rule == "write-conflict"}
    return conflicts, earlier, analysis.estimate.span, analysis.estimate.work


def test_a_dressed_plan_never_looks_better_in_silence():
    quiet = 0
    for seed in range(300):
        rng = random.Random(seed)
        tasks = clean_tasks(rng)
        plan = dressed(rng, tasks)
        if all(finding.severity == "info" for finding in plan.findings):
            assert essence(plan) == essence(build_plan(tasks)), seed
            quiet += 1
    assert quiet > 50  # a reader that warned of everything would pass the rest
