"""Beads' issues.jsonl, with one issue on each line, and the list that `bd list --json` prints."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from workgraph import limits
from workgraph.errors import ReadError
from workgraph.formats.reader import Candidate, File
from workgraph.formats.shared.common import NO_TIME, Notes, duration_of, finish, joined, state_of, text_of, unique
from workgraph.formats.shared.entries import with_other_fields
from workgraph.formats.shared.hierarchy import nest
from workgraph.formats.syntax.document import Bare
from workgraph.lazy import regex
from workgraph.model import Location, Plan, Task
from workgraph.wording import quote

_MERGE_MARKERS = ("<<<<<<<", "=======", ">>>>>>>")
_OWN_FORMAT = regex(r'"(?:tasks|dependsOn|depends_on|writeSet)"\s*+:')
_TWO_OBJECTS = regex(r"\s*+\{.*\}[ \t]*+\n\s*+\{")
_STATUS_WORDS = {"hooked": "running", "pinned": "completed"}  # a pinned issue blocks nothing
_BLOCKING = ("blocks", "conditional-blocks")
_CONTAINERS = ("epic", "molecule")
_NOT_WORK = ("gate", "message", "agent", "role", "rig", "event", "milestone")
_NOT_WORK_FLAGS = ("pinned", "ephemeral", "is_template")
_MEANT_TO_BLOCK = regex("block|depend|parent|child|requir|wait|after|need", re.IGNORECASE)
_LIST = regex(r'\s*+(?:\{\s*+(?:"schema_version"\s*+:\s*+\d++\s*+,\s*+)?"data"\s*+:\s*+)?\[\s*+\{')
_READ_KEYS = frozenset({
    "_type", "id", "title", "issue_type", "status", "dependencies", "dependency_count", "dependent_count",
    "estimated_minutes", "acceptance_criteria", "description", "design", "notes",
})  # fmt: skip

Issue = Mapping[str, Any]


def find(files: Sequence[File]) -> Iterator[Candidate]:
    for file in sorted(files, key=lambda file: not file.name.endswith("issues.jsonl")):
        told = file.told and file.alone
        if not (told or ('"title"' in file.text and ('"issue_type"' in file.text or _is_untyped_export(file)))):
            continue
        if is_list(file.text):
            marked = '"created_at"' in file.text or '"schema_version"' in file.text
            if told or (marked and not _OWN_FORMAT.search(file.text)):
                yield Candidate(file.name, (file.name,), partial(_read_list, file))
        elif _is_json_lines(file.text):
            yield Candidate(file.name, (file.name,), partial(_read_lines, file))


def is_list(text: str) -> bool:
    """Whether it is one JSON document, rather than one for each line."""
    return _LIST.match(text) is not None


def _is_untyped_export(file: File) -> bool:
    """Beads leaves out an empty `issue_type`. Among other files, only its links tell such lines from data."""
    if not _TWO_OBJECTS.match(file.text) or _OWN_FORMAT.search(file.text):
        return False
    return '"depends_on_id"' in file.text or (file.alone and '"id"' in file.text and '"priority"' in file.text)


def _is_json_lines(text: str) -> bool:
    """Whether at least half of its first lines are whole objects: any one of them may be damaged."""
    lines = [line for line in map(str.strip, text.split("\n", 20)[:20]) if line and not line.startswith(_MERGE_MARKERS)]
    if not lines or re.match(r'\{\s*"tasks"', lines[0]):
        return False
    if len(lines) == 1:
        return lines[0].startswith("{") and not _OWN_FORMAT.search(text)
    return 2 * sum(line.startswith("{") and line.endswith("}") for line in lines) >= len(lines)


def _read_lines(file: File) -> Plan:
    notes, rows, damage = Notes(), [], []
    decoder = json.JSONDecoder(strict=False, parse_int=Bare, parse_float=Bare)
    _refuse_too_many(file)
    lines = file.text.split("\n")
    for position, line in enumerate(lines):
        if not line.strip():
            continue
        location = Location(file.name, file.first_line + position)
        try:
            rows.append((row := decoder.decode(line), location))
        except (ValueError, RecursionError):
            merge = line.startswith(_MERGE_MARKERS)
            cause = "is a merge conflict's marker. Resolve it" if merge else "is not valid JSON. Repair or remove it"
            damage.append((f"This line {cause}.", location))
        else:
            if isinstance(row, dict) and row.get("_type", "issue") != "issue":
                lines[position] = json.dumps({"_type": row["_type"]})  # no part of the plan, so not for sharing
        limits.WORKERS.enforce(len(damage), *location)
    if not rows:
        raise ReadError(damage[0][0], *damage[0][1])
    for message, location in damage:
        notes.lost(message, location)
    return _plan(rows, notes, replace(file, text="\n".join(lines)))


def _refuse_too_many(file: File) -> None:
    """Counted in the text, since parsing a file that is far past the limit takes seconds."""
    rows = file.text.count('"issue_type"') or file.text.count("\n{")
    limits.WORKERS.enforce(rows - file.text.count('"tombstone"'), file.name)


def _read_list(file: File) -> Plan:
    rows = file.document if isinstance(file.document, list) else file.document["data"]
    return _plan([(row, Location(file.name, getattr(row, "line", 1))) for row in rows], Notes(), file)


def _plan(rows: Sequence[tuple[Any, Location]], notes: Notes, file: File) -> Plan:
    issues = list(_issues(rows, notes))
    limits.WORKERS.enforce(len(issues), file.name)
    ids = {id for id, _, _ in issues}
    links = [_links(id, issue, location, notes) for id, issue, location in issues]
    parents: dict[str, list[str]] = defaultdict(list)
    children: dict[str, list[str]] = defaultdict(list)
    for (id, _, location), its_links in zip(issues, links, strict=True):
        for parent in unique(its_links["parent-child"]):
            if parent in ids and parent != id:
                parents[id].append(parent)
                children[parent].append(id)
            else:
                notes.add("A link to a parent that is not in the file is left out: {}.", location, quote(parent))

    tasks, edges = [], 0
    for (id, issue, location), its_links in zip(issues, links, strict=True):
        blockers = unique(target for kind in _BLOCKING for target in its_links[kind])
        gated = [child for target in unique(its_links["waits-for"]) for child in children.get(target, ())]
        limits.DEPENDENCIES.enforce(edges := edges + len(gated), *location)
        if gated:
            notes.add("A waits-for link is read as waiting for all of its target's children: {}.", location, quote(id))
        # Beads ignores a blocker that is missing, so that one is only implied.
        implied = [*(target for target in blockers if target not in ids), *(child for child in gated if child != id)]
        written = tuple(target for target in blockers if target in ids)
        tasks.append(_task(id, issue, location, written, unique(implied), notes))
    containers = {task.id for task in tasks if task.kind in _CONTAINERS}
    return finish("beads", nest(tasks, parents, notes, containers, inherit_completion=False), notes, [file])


def _issues(rows: Sequence[tuple[Any, Location]], notes: Notes) -> Iterator[tuple[str, Issue, Location]]:
    for row, location in rows:
        id = text_of(row.get("id")) if isinstance(row, dict) else None
        if isinstance(row, dict) and row.get("_type", "issue") != "issue":
            notes.add("Rows that are not issues, such as memories, are left out.", location)
        elif not id:
            notes.lost("This issue has no id. Give it one.", location)
        elif row.get("status") == "tombstone":
            notes.add("Deleted issues are left out: {}.", location, quote(id))
        else:
            yield id, row, location


def _links(id: str, issue: Issue, location: Location, notes: Notes) -> dict[str, list[str]]:
    """The targets of the issue's links, by type."""
    links = defaultdict(list)
    written = issue.get("dependencies") or []
    if not written and text_of(issue.get("dependency_count")) not in (None, "0"):
        notes.lost(f"Issue {quote(id)} counts dependencies, but does not list them. Use `bd export`.", location)
    for link in written if isinstance(written, list) else [written]:
        fields = link if isinstance(link, dict) else {"depends_on_id": link}
        target = text_of(fields.get("depends_on_id") or fields.get("id"))
        kind = text_of(fields.get("type") or fields.get("dependency_type")) or "blocks"
        if not target:
            notes.lost(f"Issue {quote(id)} has a dependency with no depends_on_id. Give it one.", location)
        elif kind not in (*_BLOCKING, "parent-child", "waits-for"):
            if _MEANT_TO_BLOCK.search(kind):
                wording = 'Beads takes no order from a link of the type {}. Use "blocks" or "parent-child".'
                notes.not_read(wording, location, quote(kind), id, may_hide_edge=True)
            else:
                notes.add("Links that block nothing are left out: {}.", location, quote(kind))
        elif target.startswith("external:"):
            wording = "Whether a dependency outside this project is met is unknown: {}."
            notes.not_read(wording, location, quote(target), id, may_hide_edge=True)
        else:
            links[kind].append(target)
    return links


def _task(
    id: str, issue: Issue, location: Location, written: tuple[str, ...], implied: tuple[str, ...], notes: Notes
) -> Task:
    kind, word = text_of(issue.get("issue_type")), text_of(issue.get("status"))
    status, hold = state_of(_STATUS_WORDS.get(word or "", word), location, notes, id)
    minutes = text_of(issue.get("estimated_minutes"))
    estimate = f"{minutes}m" if minutes and minutes != "0" else None
    is_work = kind not in _NOT_WORK and not any(issue.get(flag) is True for flag in _NOT_WORK_FLAGS)
    if not is_work:
        notes.add("Gates, milestones, templates and the like are not work, and take no time: {}.", location, quote(id))
    if status == "pending" and not hold:
        hold = "deferred" if _lies_ahead(text_of(issue.get("defer_until"))) else "blocked" if kind == "gate" else None
    task = Task(
        id,
        text_of(issue.get("title")),
        kind,
        depends_on=written,
        implied_depends_on=implied,
        check=unique([text_of(issue.get("acceptance_criteria"))]) or None,
        duration=duration_of(estimate, location, notes, id) if is_work else NO_TIME,
        status=status,
        hold=hold,
        description=joined(*map(issue.get, ("description", "design", "notes"))),
        location=location,
    )
    return with_other_fields(task, issue, _READ_KEYS, notes)


def _lies_ahead(timestamp: str | None) -> bool:
    """Timestamps in ISO 8601 sort as text."""
    return timestamp is not None and timestamp > datetime.now(UTC).isoformat()
