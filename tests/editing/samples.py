"""Seeded plans as plain data, the same written in many styles, and edits made on the data itself."""

import copy
import json
import re

import yaml

from workgraph.edits import AddEntry, RemoveEntry, SetField, SetListEntry
from workgraph.formats import read_source
from workgraph.model import Source

WORDS = ("api", "010", "1.10", "no", "7", "café", "😀 x", "a: b", "it's", "#1", "[x]", 'say "hi"', "null", "-")
PATHS = ("src/a.py", "src/b.py", "src/", "**/*.ts", "app/[id]/x.tsx", "web/*.{ts,tsx}", "docs/é.md")


def read(text, name="plan.yaml"):
    return read_source(Source({name: text}))


def text_of(plan):
    [text] = plan.source.files.values()
    return text


def task_value(rng, field):
    return {
        "title": lambda: rng.choice([*WORDS, "two\nlines", "long " * 30 + "title"]),
        "dependsOn": lambda: rng.sample(WORDS[:-1], rng.randint(0, 3)),
        "writeSet": lambda: rng.sample(PATHS, rng.randint(0, 3)),
        "check": lambda: rng.sample(["pytest", "make lint, then look", "a\nb"], rng.randint(1, 2)),
        "duration": lambda: rng.choice(["30m", "2-4h", "soon", "15"]),
        "maxAttempts": lambda: rng.randint(2, 4),
        "idempotent": lambda: False,
        "usage": lambda: {name: rng.randint(1, 3) for name in rng.sample(["calls", "tokens"], rng.randint(1, 2))},
        "ticket": lambda: rng.choice(["PAY-7", ["x", "y"], {"team": "web"}]),
    }[field]()


TASK_FIELDS = ("title", "dependsOn", "writeSet", "check", "duration", "maxAttempts", "idempotent", "usage", "ticket")


def random_task(rng, id):
    pairs = [("id", id), *((field, task_value(rng, field)) for field in rng.sample(TASK_FIELDS, rng.randint(0, 5)))]
    if rng.random() < 0.3:
        rng.shuffle(pairs)
    return dict(pairs)


def random_document(rng):
    document = {"tasks": [random_task(rng, id) for id in rng.sample(WORDS, rng.randint(1, 5))]}
    if rng.random() < 0.3:
        document = {"title": "Billing", "agents": [{"id": "builder", "accepts": ["code"]}, {"id": "b2"}], **document}
    return document


def random_edits(rng, document):
    tasks, edits = document["tasks"], []
    for _ in range(rng.choice([1, 1, 2, 6])):
        index, field, roll = rng.randrange(len(tasks)), rng.choice(TASK_FIELDS), rng.random()
        fresh = f"{rng.choice(WORDS)}{rng.randrange(10**6)}"
        if roll < 0.3:
            edits.append(SetField("tasks", index, field, task_value(rng, field)))
        elif roll < 0.45:
            edits.append(SetField("tasks", index, rng.choice([*sorted(tasks[index].keys() - {"id"}), field]), None))
        elif roll < 0.65:
            old = rng.choice([None, *tasks[index].get("writeSet", ())])
            edits.append(SetListEntry("tasks", index, "writeSet", old, rng.choice([None, f"new/{len(edits)}.py"])))
        elif roll < 0.7:
            edits.append(SetField("tasks", index, "id", fresh))
        elif roll < 0.8:
            edits.append(RemoveEntry("tasks", index))
        elif roll < 0.9:
            edits.append(AddEntry("tasks", random_task(rng, fresh)))
        elif roll < 0.94:
            edits.append(AddEntry("agents", {"id": fresh, "instances": 2}))
        elif roll < 0.96 and "agents" in document:
            edits.append(rng.choice([RemoveEntry("agents", 0), SetField("agents", 1, "accepts", [])]))
        else:
            edits.append(
                rng.choice([SetField("plan", 0, "sharedWrites", ["a.md"]), SetField("plan", 0, "title", None)])
            )
    return edits


def edited_document(document, edits):
    document = copy.deepcopy(document)
    doomed = []
    for edit in edits:
        entries = [document] if edit.section == "plan" else document.setdefault(edit.section, [])
        if isinstance(edit, AddEntry):
            entries.append(edit.values)
        elif isinstance(edit, RemoveEntry):
            doomed.append(entries[edit.index])
        elif isinstance(edit, SetListEntry):
            old = entries[edit.index].get(edit.field) or []
            new = [edit.new if entry == edit.old else entry for entry in old] if edit.old else [*old, edit.new]
            if (new := list(filter(None, new))) != old:
                entries[edit.index][edit.field] = new
        elif edit.value is None:
            entries[edit.index].pop(edit.field, None)
        else:
            entries[edit.index][edit.field] = edit.value
    for section in ("tasks", "agents"):
        document[section] = [entry for entry in document.get(section, ()) if not any(entry is d for d in doomed)]
    return document


def _respelt(task, rng):
    names = {"dependsOn": "needs", "writeSet": "write_set", "maxAttempts": "Max Attempts"}
    task = {names.get(key, key): value for key, value in task.items()}
    for key in ("needs", "write_set", "check"):
        if task.get(key) and len(task[key]) == 1:
            [task[key]] = task[key]
        elif task.get(key) and key != "check" and rng.random() < 0.5:
            task[key] = ", ".join(task[key])
    return task


class _Indented(yaml.SafeDumper):
    def increase_indent(self, flow=False, indentless=False):
        return super().increase_indent(flow, False)


_Indented.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)
)


def _yaml(document, rng):
    options = {"sort_keys": False, "allow_unicode": True, "indent": rng.choice([2, 4]), "width": rng.choice([40, 999])}
    options |= {"default_flow_style": rng.choice([False, False, None]), "default_style": rng.choice([None, None, "'"])}
    text = yaml.dump(document, Dumper=rng.choice([_Indented, yaml.SafeDumper]), **options)
    text = re.sub(r"!!\w+ '(\w+)'", r"\1", text)
    if "|" not in text and options["width"] > 40 and "\n\n" not in text:
        text = re.sub("\n", lambda _: rng.choice(["\n", "\n", "  # why\n", "\n# kept\n", "\n\n"]), text)
    return "# kept\n" + text


def _flow_yaml(document, rng):
    """Brackets over many lines, with comments and perhaps trailing commas."""
    text = json.dumps(document, indent=2, ensure_ascii=False)
    if rng.random() < 0.5:
        text = re.sub(r"(?<=[^\[{,])\n(?=\s*[\]}])", ",\n", text)
    return "# kept\n" + re.sub("\n", lambda _: rng.choice(["\n", "\n", " # why\n", "\n# kept\n"]), text) + "\n"


def _json(document, rng):
    options = rng.choice([{"indent": 2}, {"indent": "\t"}, {}, {"separators": (",", ":")}])
    text = json.dumps(document, ensure_ascii=rng.random() < 0.5, **options) + "\n"
    return text if options else text.replace("}, {", "},\n {")


def written(document, rng):
    """The document as text, in a random shape and style."""
    document = copy.deepcopy(document)
    if rng.random() < 0.3:
        document["tasks"] = [_respelt(task, rng) for task in document["tasks"]]
    for task in document["tasks"][1:] if rng.random() < 0.2 else ():  # one object in two places becomes an alias
        first = document["tasks"][0]
        task.update({key: first[key] for key in task.keys() & first.keys() if task[key] == first[key]})
    shape = rng.random()
    if shape < 0.2:
        document["tasks"] = {task.pop("id"): task or None for task in document["tasks"]}
    elif shape < 0.5 and len(document) == 1:
        document = document["tasks"]
    elif shape < 0.6:
        document = {"plan": document}
    elif shape < 0.7 and len(document["tasks"]) == 1:
        [document["tasks"]] = document["tasks"]
    text = rng.choice([_yaml, _yaml, _yaml, _flow_yaml, _json, _json])(document, rng)
    text = text.rstrip("\n") if rng.random() < 0.2 else text
    return "\ufeff" * (rng.random() < 0.1) + text.replace("\n", rng.choice(["\n", "\n", "\n", "\r\n", "\r"]))


def faulty_plan(rng, sound=False):
    """Conflicts and missing edges and, unless `sound`, broken ids and edges too."""
    ids = [f"task-{letter * 3}" for letter in "abcdefgh"[: rng.randint(2, 8)]]
    files = ["src/a.py", "src/b.py", "src/c.py", "src/A.py", "src/", "src/*.py", "**/a.py", "docs/a.md"]
    tasks = []
    for position, id in enumerate(ids):
        task = {"id": id, "duration": f"{rng.randint(1, 9)}0m", "writeSet": rng.sample(files, rng.randint(0, 2))}
        task["dependsOn"] = [other for other in ids[:position] if rng.random() < 0.25]
        extras = {
            "inputs": [rng.choice(files[:3])],
            "outputs": [rng.choice(files[:3])],
            "resources": ["db"],
            "status": rng.choice(["running", "completed", "failed"]),
            "fanOut": 2,
        }
        task |= {field: value for field, value in extras.items() if rng.random() < 0.2}
        if not sound and rng.random() < 0.3:
            task["dependsOn"] = list(dict.fromkeys([*task["dependsOn"], rng.choice([*ids, ids[0] + "x", "ghost"])]))
        if not sound and rng.random() < 0.05:
            task |= rng.choice(
                [{"depnds_on": task.pop("dependsOn")}, {"idempotent": False, "maxAttempts": 2}, {"id": ids[0]}]
            )
        tasks.append(task)
    rng.shuffle(tasks)
    return read(yaml.safe_dump(tasks, sort_keys=False, default_flow_style=None))
