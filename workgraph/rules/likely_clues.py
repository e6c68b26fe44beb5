"""Evidence of a collision that the plan alone shows. Each kind is one function from a context to its clues."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from workgraph.graph import mask_of, masks_by, union
from workgraph.paths import covering, patterns, read_entry
from workgraph.paths.entry import is_plain_file
from workgraph.paths.mentions import files_edited_in
from workgraph.rules.rule import Context
from workgraph.wording import names, quote

_MIGRATION = r"(?i)(.*?/)?v?(\d+(?:[._-]\d+)*)[_-]+([^/.]+)[^/]*(?:/[^/]*)?"  # its folder, number and name
_PORT = (
    r"(?:\b(?:localhost|127\.0\.0\.1|0\.0\.0\.0):|\[::1?\]:|--port[= ]|(?<![A-Z])PORT=|\b(?:http\.server|runserver) "
    r"| (?:-p|--publish) (?=\d+:|\d{4}\b))(\d{2,5})\b"
)
_COMPOSE = (
    r"(?:\bcd (\S++) && )?\b(?:docker|podman)[ -]compose((?: -\S++(?: (?!-)\S+)??)*)"
    r" (?:up|down|run|exec|start|stop|restart)\b"
)


class Clue(NamedTuple):
    path: str  # what is contested
    tasks: int  # the mask of all who touch it, whatever their order
    evidence: str  # completes '"a" and "b" may run together, and …'
    advice: str  # completes "Order them, or …"
    field: str = "writeSet"  # where the evidence is written


def migration_numbers(context: Context) -> Iterator[Clue]:
    owners = context.relations.writes.exclusive.owners
    takers: dict[tuple[str, str], dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for pattern, nodes in owners.items():
        if "igrat" in pattern.text or "alembic/" in pattern.text or pattern.text.endswith(".sql"):
            migration = re.fullmatch(_MIGRATION, pattern.text)
            if migration and not pattern.text.endswith((".md", ".txt")):
                folder, number, name = migration.groups("")
                takers[folder, number.lstrip("0") or "0"][name] |= mask_of(nodes)
    for (folder, number), by_name in takers.items():
        if len(by_name) > 1:  # the up and the down of one migration share its name
            evidence = f"each takes migration number {number} in {folder or './'} (for {names(by_name)})"
            tasks = union(by_name.values())
            yield Clue(f"{folder}{number}", tasks, evidence, "give each migration a number of its own")


def files_in_text(context: Context) -> Iterator[Clue]:
    """A file that a task's text says it edits, and that it does not declare."""
    relations = context.relations
    editors: dict[str, int] = defaultdict(int)
    for node, task in enumerate(relations.tasks):
        if files := "." in task.text and list(files_edited_in(task.text)):
            declared = relations.writes.by_node[node]
            covers, endings = covering(declared), "".join(f"/{pattern.text}\n" for pattern in declared)
            for file in files:
                if not (task.is_milestone or covers(file) or f"/{file}\n" in endings):  # prose often shortens a path
                    editors[file] |= 1 << node
    for file, tasks in editors.items():
        declaring = relations.writes.exclusive.owners_meeting(patterns(file)[0])
        evidence = f"each says that it edits {file}, which {'not all declare' if declaring else 'none declares'}"
        yield Clue(file, tasks | declaring, evidence, "leave that edit to one task", "description")


def other_readings(context: Context) -> Iterator[Clue]:
    """An entry that may as well mean another task's file."""
    relations = context.relations
    for node, task in enumerate(relations.tasks):
        for entry, meant in _may_mean(task.write_set or ()):
            if others := relations.writes.exclusive.owners_meeting(patterns(meant)[0]) & ~(1 << node):
                evidence = f"the entry {quote(entry)} may mean {meant}"
                yield Clue(meant, others | 1 << node, evidence, "write that entry in full, with no word before it")


def _may_mean(entries: Sequence[str]) -> Iterator[tuple[str, str]]:
    """`Tweak Assets/x.cs` may be a verb and a path, and the `b.py` of `src/a.py, b.py` may lie in `src`."""
    previous = ""
    for entry in entries:
        for path in read_entry(entry).paths if " " in entry else (entry,):
            if " " in path:
                meant = path.partition(" ")[2]
            elif "/" in path:
                previous = path
                continue
            else:
                is_alike = previous.endswith(f".{path.rpartition('.')[2]}")
                meant = f"{previous.rpartition('/')[0]}/{path}" if is_alike else ""
            if meant and is_plain_file(meant):
                yield path, meant


def ports(context: Context) -> Iterator[Clue]:
    for port, tasks in _in_checks(context, lambda check: re.findall(_PORT, check)).items():
        yield Clue(f"port {port}", tasks, f"each check uses port {port}", "give each a port of its own", "check")


def compose_stacks(context: Context) -> Iterator[Clue]:
    for stack, tasks in _in_checks(context, _stacks).items():
        yield Clue(stack, tasks, f"each check uses {stack}", "give each a project name of its own with -p", "check")


def _stacks(check: str) -> Iterator[str]:
    """Compose tells stacks apart by their project name, which by default is that of the file's folder."""
    for folder, options in re.findall(_COMPOSE, check) if "compose" in check else ():
        project = re.search(r"(?: -p | --project-name[= ]|COMPOSE_PROJECT_NAME=)(\S+)", f"{options} ; {check}"[:2000])
        file = re.search(r" (?:-f |--file[= ])(?:\./)?(\S+)/", options)
        name = project[1] if project else "/".join(filter(None, (folder, file and file[1])))
        if "$" not in name:
            yield f"the compose stack {name}".strip()


def _in_checks(context: Context, find: Callable[[str], Iterable[str]]) -> dict[str, int]:
    checks = ((node, check) for node, task in enumerate(context.relations.tasks) for check in task.check or ())
    return masks_by((found, node) for node, check in checks for found in find(check))
