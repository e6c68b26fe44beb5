"""Spec Kitty's mission folders. The work packages are the tasks, and the T001 lines are only their steps."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from workgraph import limits
from workgraph.errors import ReadError
from workgraph.formats.reader import Candidate, File, folder_plan, unfinished_first
from workgraph.formats.shared.common import (
    Notes,
    base_name,
    finish,
    joined,
    natural_order,
    state_of,
    text_of,
    unique,
    warn_behind_cancelled,
)
from workgraph.formats.shared.entries import identified, lines_of, references, with_other_fields
from workgraph.formats.shared.front_matter import FrontMatter
from workgraph.formats.shared.prose import checks_in, first_heading, section
from workgraph.formats.shared.values import split_list
from workgraph.formats.syntax.document import Record
from workgraph.grouping import grouped
from workgraph.lazy import regex
from workgraph.model import Location, Plan, Task
from workgraph.wording import quote

# Older missions move each package's file into a folder named after its lane.
_PACKAGE_PATH = regex(r"(?:(.*?)/)??(?:tasks/)?(?:(planned|doing|for_review|done)/)?(?:phase[^/]*/)?[^/]*")
_PACKAGE_NAME = regex(r"(WP\d+[a-z]?)\b.*\.md")
_LANES = {"genesis": "pending", "claimed": "running", "for_review": "running", "approved": "completed"}
_KEYS_OF_FIELDS = {"dependsOn": "dependencies", "writeSet": "owned_files", "outputs": "create_intent", "status": "lane"}
_LISTS = ("depends_on", "write_set", "inputs", "outputs", "check", "resources")
_READ_KEYS = ("id", "work_package_id", "title", "dependencies", "owned_files", "create_intent", "lane")


def find(files: Sequence[File]) -> Iterator[Candidate]:
    missions = grouped((_place(file)[0], file) for file in files if _is_package(file) or is_manifest(file))
    named = {file.name: file for file in files}
    found = []
    for folder in sorted(missions, key=natural_order):
        members = missions[folder]
        if any(_is_under_tasks(file) for file in members):  # then a WP file beside that folder is a report on one
            members = [file for file in members if _is_under_tasks(file) or is_manifest(file)]
        if any(is_manifest(file) or "work_package_id" in file.text for file in members):
            prefix = f"{folder}/" if folder else ""
            log = named.get(f"{prefix}status.events.jsonl")
            claimed = unique([*(file.name for file in members), f"{prefix}tasks.md", log.name if log else None])
            lanes = set(_lanes(log, Notes()).values()) if log else {_own_lane(file) for file in members}
            finished = bool(lanes) and lanes <= {"done", "approved", "canceled"}
            found.append((finished, folder_plan(folder, claimed, partial(_read, members, log))))
    return unfinished_first(found)


def _is_package(file: File) -> bool:
    if _PACKAGE_NAME.fullmatch(base_name(file)):
        return "work_package_id" in file.text or file.name.split("/")[-2:-1] in ([], ["tasks"])
    return file.alone and "work_package_id" in file.text and FrontMatter(file).has("work_package_id")


def _is_under_tasks(file: File) -> bool:
    return file.name.removeprefix(_place(file)[0]).lstrip("/").startswith("tasks/")


def is_manifest(file: File) -> bool:
    named = base_name(file) == "wps.yaml" or (file.alone and "owned_files" in file.text)
    return named and not file.fenced and re.search("^work_packages:", file.text, re.MULTILINE) is not None


def _place(file: File) -> tuple[str, str | None]:
    """The mission's folder, and the lane that the file's own folder stands for."""
    found = _PACKAGE_PATH.fullmatch(file.name)
    return (found[1] or "", found[2]) if found else ("", None)


def _own_lane(file: File) -> str | None:
    return _place(file)[1] or (FrontMatter(file).text("lane") if "lane" in file.text else None)


def _lanes(log: File, notes: Notes) -> dict[str, str]:
    """Each package's lane after the last of its events. Merged branches leave these out of order."""
    moves = []
    for number, line in enumerate(log.text.split("\n"), 1):
        try:
            event = json.loads(line) if line.strip() else None
        except (ValueError, RecursionError):
            notes.not_read("A line that is not valid JSON may hold a package's status.", Location(log.name, number))
            continue
        if isinstance(event, dict) and (id := text_of(event.get("wp_id"))) and (lane := text_of(event.get("to_lane"))):
            moves.append((text_of(event.get("at")) or "", id, lane))
    return {id: lane for _, id, lane in sorted(moves, key=lambda move: move[0])}


def _read(members: Sequence[File], log: File | None) -> Plan:
    limits.WORKERS.enforce(len(members), members[0].name)
    notes = Notes()
    lanes = _lanes(log, notes) if log else {}
    files = sorted(members, key=lambda file: natural_order(base_name(file)))
    packages = [file for file in files if not is_manifest(file)]
    tasks = [_from_file(FrontMatter(file), lanes, notes) for file in packages]
    stated = {task.id: _own_lane(file) for task, file in zip(tasks, packages, strict=True) if "canceled" in file.text}
    positions = {task.id: position for position, task in enumerate(tasks)}
    for manifest in filter(is_manifest, files):
        if not isinstance(manifest.document, Record):
            raise ReadError("This must be a mapping with work_packages.", manifest.name, manifest.first_line)
        for id, entry in identified(manifest.document, "work_packages", manifest, notes):
            depends_on = references(id, entry, "dependencies", manifest, notes)
            listed = replace(_task(id, entry, manifest, lanes.get(id), "", notes), depends_on=depends_on)
            if id in positions:
                tasks[positions[id]] = _merged(tasks[positions[id]], listed)
            else:
                tasks.append(listed)
    cancelled = {id for id, lane in (stated | lanes).items() if lane == "canceled"}
    warn_behind_cancelled(tasks, cancelled, "Spec Kitty", notes)
    if log:
        events = "".join(json.dumps({"wp_id": id, "to_lane": lane}) + "\n" for id, lane in lanes.items())
        is_damaged = any(finding.location.file == log.name for finding in notes.findings())
        files.append(log if is_damaged else replace(log, text=events))
    return finish("speckitty", tasks, notes, files, _place(files[0])[0].rpartition("/")[2] or "Mission")


def _merged(own: Task, listed: Task) -> Task:
    """A package's file is made from the manifest. Where they have drifted apart, both count."""
    merged: dict[str, Any] = {"own_fields": {**(listed.own_fields or {}), **(own.own_fields or {})} or None}
    for name in _LISTS:
        if (more := getattr(listed, name)) is not None:
            merged[name] = unique((*(getattr(own, name) or ()), *more))
    merged |= {name: max(getattr(own, name), getattr(listed, name)) for name in ("fan_out", "max_attempts")}
    return replace(own, **merged, duration=own.duration or listed.duration)


def _from_file(front: FrontMatter, lanes: Mapping[str, str], notes: Notes) -> Task:
    file, named = front.file, _PACKAGE_NAME.fullmatch(base_name(front.file))
    id = front.text("work_package_id") or (named[1] if named else base_name(file))
    written, misnamed = front.dependencies("dependencies", notes, id)
    if not front.has("dependencies"):
        wording = "With no dependencies in the front matter, the order of {} is unknown."
        notes.not_read(wording, front.location, quote(id), id, may_hide_edge=True)
    lane = lanes.get(id) or _place(file)[1] or front.text("lane")
    task = _task(id, front.record(), file, lane, front.body, notes)
    lines = {**(task.lines or {}), **front.lines(dependsOn="dependencies")}
    return replace(task, depends_on=written, implied_depends_on=misnamed, lines=lines)


def _task(id: str, entry: Record, file: File, lane: str | None, body: str, notes: Notes) -> Task:
    """Without its dependencies, which a package's file and the manifest give in different ways."""
    location = Location(file.name, entry.line)
    status, hold = state_of(_LANES.get(lane or "", lane), location, notes, id)
    owned, created = _paths(entry.get("owned_files")), _paths(entry.get("create_intent"))
    criteria = "\n".join(section(body, "definition of done") or section(body, "objectives? (?:&|and) success criteria"))
    task = Task(
        id,
        text_of(entry.get("title")) or first_heading(body),
        write_set=unique(owned + created) or None,  # the list is empty until the packages are finalised
        outputs=created or None,
        check=tuple(checks_in(criteria)) or None,
        status=status,
        hold=hold,
        description=joined(body),
        location=location,
        lines=lines_of(entry, **_KEYS_OF_FIELDS),
    )
    return with_other_fields(task, entry, _READ_KEYS, notes)


def _paths(value: object) -> tuple[str, ...]:
    return unique(map(joined, value if isinstance(value, list) else split_list(text_of(value) or "")))
