"""Seeded plans of any size in each other tool's format: `GENERATORS[format](n)` gives file name → text."""

import json
from collections.abc import Callable, Iterator
from random import Random

_PROSE = "Build the part that the title names, keep its interface small, and cover each branch with a test. " * 3


def _tasks(n: int) -> Iterator[tuple[int, list[int], str]]:
    """Each task's number, from 1, the earlier tasks that it waits for, and its file."""
    random = Random(n)
    for number in range(1, n + 1):
        recent = range(max(1, number - 40), number)
        awaited = sorted(random.sample(recent, min(len(recent), random.randint(0, 3))))
        yield number, awaited, f"src/part{number % 50}/module{random.randrange(4 * n)}.py"


def taskmaster(n: int) -> dict[str, str]:
    """Every fifth task is a parent, with the next four as its subtasks."""
    parents: list[dict] = []
    for number, awaited, _ in _tasks(n):
        parent, position = divmod(number + 4, 5)
        item = {"title": f"Task {number}", "details": _PROSE, "testStrategy": "Run the tests.", "status": "pending"}
        if position:
            siblings = [other % 5 for other in awaited if 0 < other % 5 < position]
            parents[-1]["subtasks"].append({"id": position, **item, "dependencies": siblings})
        else:
            earlier = sorted({(other + 4) // 5 for other in awaited})
            parents.append({"id": parent, **item, "dependencies": earlier, "subtasks": []})
    return {"tasks.json": json.dumps({"master": {"tasks": parents}}, indent=2)}


def gsd(n: int) -> dict[str, str]:
    files, waves = {}, {}
    for number, awaited, path in _tasks(n):
        waves[number] = 1 + max((waves[other] for other in awaited), default=0)
        files[f"01-core/01-{number:02}-PLAN.md"] = (
            f"---\nphase: 01-core\nplan: {number:02}\nwave: {waves[number]}\n"
            f"depends_on: {json.dumps([f'01-{other:02}' for other in awaited])}\nfiles_modified:\n  - {path}\n"
            f'autonomous: true\nmust_haves:\n  artifacts:\n    - path: "{path}"\n---\n\n'
            f"<objective>\nTask {number}\n</objective>\n<context>\n@.planning/PROJECT.md\n</context>\n"
            f"<task><action>{_PROSE}</action><verify><automated>pytest -k t{number}</automated></verify></task>\n"
        )
    return files


def speckit(n: int) -> dict[str, str]:
    lines = ["# Tasks: Benchmark"]
    for number, awaited, path in _tasks(n):
        story = number // 25 + 1
        if number == 1 or number % 25 == 0:
            lines += ["", f"## Phase {story}: User Story {story}", "", "**Independent Test**: Try it.", ""]
        mark = "[P] " if number % 5 else ""
        after = f" (depends on {', '.join(f'T{other:03}' for other in awaited)})" if awaited else ""
        lines.append(f"- [ ] T{number:03} {mark}[US{story}] Write part {number} of the feature in {path}{after}")
    return {"tasks.md": "\n".join(lines) + "\n"}


def beads(n: int) -> dict[str, str]:
    """Every tenth issue is an epic, with the next nine as its children."""
    lines = []
    for number, awaited, _ in _tasks(n):
        epic = number - (number - 1) % 10
        links = [(other, "blocks") for other in awaited if other != epic] + [(epic, "parent-child")] * (epic != number)
        issue = {"id": f"bd-{number}", "title": f"Task {number}", "description": _PROSE, "status": "open"}
        links_as_json = [{"issue_id": issue["id"], "depends_on_id": f"bd-{to}", "type": kind} for to, kind in links]
        kind = "epic" if number == epic else "task"
        lines.append(json.dumps({**issue, "priority": 2, "issue_type": kind, "dependencies": links_as_json}))
    return {"issues.jsonl": "\n".join(lines) + "\n"}


def ccpm(n: int) -> dict[str, str]:
    return {
        f"epic/{number:03}.md": (
            f"---\nname: Task {number}\nstatus: open\ndepends_on: [{', '.join(f'{other:03}' for other in awaited)}]\n"
            "parallel: true\n"
            f"conflicts_with: {[number - 1] if number % 10 == 0 else []}\n---\n\n{_PROSE}\n\n"
            f"## Acceptance Criteria\n- [ ] It works\n\n## Details\n- Files: `{path}`\n- Hours: {number % 8 + 1}\n"
        )
        for number, awaited, path in _tasks(n)
    }


def backlogmd(n: int) -> dict[str, str]:
    return {
        f"backlog/tasks/task-{number} - Task.md": (
            f"---\nid: task-{number}\ntitle: 'Task {number}'\nstatus: To Do\nassignee: []\n"
            f"dependencies: {[f'task-{other}' for other in awaited]}\nmodified_files:\n  - {path}\n---\n\n"
            f"## Description\n{_PROSE}\n\n## Acceptance Criteria\n- [ ] #1 It works\n"
        )
        for number, awaited, path in _tasks(n)
    }


def crewai(n: int) -> dict[str, str]:
    entries = (
        f"task_{number}:\n  description: >\n    {_PROSE}\n  expected_output: A report\n  agent: agent_{number % 5}\n"
        f"  output_file: {path}\n" + f"  context: {[f'task_{other}' for other in awaited]}\n" * bool(awaited)
        for number, awaited, path in _tasks(n)
    )
    return {"tasks.yaml": "\n".join(entries)}


def mermaid(n: int) -> dict[str, str]:
    lines = ["flowchart LR"]
    for number, awaited, _ in _tasks(n):
        lines += [f'  t{number}["Task {number}"]', *(f"  t{other} --> t{number}" for other in awaited)]
    return {"plan.mmd": "\n".join(lines) + "\n"}


def speckitty(n: int) -> dict[str, str]:
    return {
        f"mission/tasks/WP{number:02}-part.md": (
            f"---\nwork_package_id: WP{number:02}\ntitle: Task {number}\ndependencies:"
            + ("".join(f"\n- WP{other:02}" for other in awaited) or " []")
            + f"\nsubtasks:\n- T{number:03}\nowned_files:\n- {path}\n---\n\n## Objective\n{_PROSE}\n\n"
            f"## Definition of Done\n- `pytest -k t{number}` passes\n"
        )
        for number, awaited, path in _tasks(n)
    }


def cursor(n: int) -> dict[str, str]:
    todos = (
        f"  - id: t{number}\n    content: Write part {number} in {path}\n    status: pending\n"
        + "    dependencies:\n" * bool(awaited)
        + "".join(f"      - t{other}\n" for other in awaited)
        for number, awaited, path in _tasks(n)
    )
    return {"core.plan.md": f"---\nname: Core\ntodos:\n{''.join(todos)}---\n\n# Core\n\n{_PROSE}\n"}


def ralph(n: int) -> dict[str, str]:
    stories = [
        {"id": f"US-{number:03}", "title": f"Task {number}", "description": _PROSE, "priority": number, "passes": False}
        | {"acceptanceCriteria": [f"Add the part to {path}", "Typecheck passes"]}
        for number, _, path in _tasks(n)
    ]
    return {"prd.json": json.dumps({"project": "Core", "userStories": stories}, indent=2)}


def claude(n: int) -> dict[str, str]:
    entries = {}
    for number, awaited, _ in _tasks(n):
        entries[number] = {"id": str(number), "subject": f"Task {number}", "description": _PROSE, "status": "pending"}
        entries[number] |= {"blocks": [], "blockedBy": list(map(str, awaited))}
        for other in awaited:
            entries[other]["blocks"].append(str(number))
    return {f"list/{number}.json": json.dumps(entry, indent=2) for number, entry in entries.items()}


def github(n: int) -> dict[str, str]:
    issues = [
        {"number": number, "title": f"Task {number}", "state": "OPEN"}
        | {"body": f"{_PROSE}\n\nFiles: `{path}`\n" + "".join(f"\nBlocked by #{other}" for other in awaited)}
        for number, awaited, path in _tasks(n)
    ]
    return {"issues.json": json.dumps(issues)}


_ALL = (taskmaster, gsd, speckit, beads, ccpm, backlogmd, crewai, mermaid, speckitty, cursor, ralph, claude, github)
GENERATORS: dict[str, Callable[[int], dict[str, str]]] = {generate.__name__: generate for generate in _ALL}
