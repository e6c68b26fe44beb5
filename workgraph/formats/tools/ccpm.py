"""CCPM's epic folders, with a numbered Markdown file for each task."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from workgraph import limits
from workgraph.fields import loose_id
from workgraph.formats.reader import Candidate, File
from workgraph.formats.shared.common import Notes, base_name, by_folder, finish, status_of, time_of, unique
from workgraph.formats.shared.front_matter import FrontMatter
from workgraph.formats.shared.prose import acceptance_criteria, first_heading, guess_paths, section
from workgraph.formats.shared.values import status_named
from workgraph.model import Duration, Plan, Task
from workgraph.wording import quote

_NUMBERED = re.compile(r"\d+\.md")
_NUMBER = re.compile(r"(?:(?:task|issue|t)?[ #_-]*+)(\d+)(?:[-_ ].*|\.md)?")
_HOURS_LINE = re.compile(r"^[ \t*-]*+(?:estimated |total )?hours\**+:[ \t*]*+(.*)", re.IGNORECASE | re.MULTILINE)
_AMOUNT = re.compile(r"[~ ]*+(\d[\d.]*+(?: ?[-–] ?\d[\d.]*+)?) ?(min|day|week)?")
_FILES_LINE = re.compile(
    r"^[ \t*-]*+files(?: [a-z /]{1,30})?\**+:[ \t*]*+(.*(?:\n[ \t]++[-*] .*|(?<=,)\n.*)*+)", re.I | re.M
)
_FILES_TITLE = r"files? (?:to |affected|modified|changed|created)|(?:affected|modified|new) files|files\s*$"


def find(files: Sequence[File]) -> Iterator[Candidate]:
    epics = []
    for folder, members in by_folder(files).items():
        fronts = [FrontMatter(file) for file in members]
        if not any(map(_is_task, fronts)):
            continue
        numbers = {_number(base_name(file)) for file in members if _NUMBERED.fullmatch(base_name(file))}
        tasks = [front for front in fronts if _is_task(front) or _is_numbered_task(front, numbers)]
        epic = next((front for front in fronts if base_name(front.file) == "epic.md"), None)
        claimed = [front.file.name for front in tasks]
        claimed += [file.name for file in members if re.match(r"\d+-|epic\.|github-mapping\.", base_name(file))]
        finished = all(status_named(front.text("status") or "") == "completed" for front in tasks)
        epics.append((finished, Candidate(folder or tasks[0].file.name, unique(claimed), partial(_read, tasks, epic))))
    # The default is the first epic that has work left.
    yield from (candidate for _, candidate in sorted(epics, key=lambda epic: epic[0]))


def _is_task(front: FrontMatter) -> bool:
    name = base_name(front.file)
    if name == "epic.md":
        return False
    if _NUMBERED.fullmatch(name):
        return front.has("depends_on", "parallel", "conflicts_with") or all(
            map(front.has, ("name", "status", "github"))
        )
    return all(map(front.has, ("name", "status", "depends_on"))) and front.has("parallel", "conflicts_with")


def _is_numbered_task(front: FrontMatter, numbers: set[str]) -> bool:
    """`5-login.md` is a task only if it has dependencies and is no companion of a `5.md`."""
    name = base_name(front.file)
    named = name[0].isdigit() and front.has("depends_on") and _number(name) not in numbers
    return named or bool(_NUMBERED.fullmatch(name))


def _read(fronts: Sequence[FrontMatter], epic: FrontMatter | None) -> Plan:
    limits.WORKERS.enforce(len(fronts), fronts[0].file.name)
    notes = Notes()
    ids = [base_name(front.file).removesuffix(".md") for front in fronts]
    known = {_number(id): id for id in reversed(ids)} | {id: id for id in ids}
    tasks = [_task(id, front, known, notes) for id, front in zip(ids, fronts, strict=True)]

    positions = {id: position for position, id in enumerate(ids)}
    shared = defaultdict(list)
    for task, front in zip(tasks, fronts, strict=True):
        for reference in front.entries("conflicts_with") or ():
            other = _resolve(reference, known)
            if other not in positions:
                wording = "conflicts_with names no task of this epic, and is left out: {}."
                notes.add(wording, task.place_of("resources"), quote(reference))
            elif other != task.id:
                pair = sorted((task.id, other), key=positions.__getitem__)
                for id in pair:
                    shared[id].append(f"files shared by {pair[0]} and {pair[1]}")
    tasks = [replace(task, resources=unique(shared[task.id])) if task.id in shared else task for task in tasks]

    source = [front.file for front in fronts]
    title = (epic.text("title") or epic.text("name")) if epic else None
    if epic and title:
        source.append(File(epic.file.name, f"---\nname: {json.dumps(title, ensure_ascii=False)}\n---\n"))
    return finish("ccpm", tasks, notes, source, title)


def _number(reference: str) -> str:
    """`010`, `#10` and `task-10` are one task."""
    text = loose_id(reference)
    return found[1] if (found := _NUMBER.fullmatch(text)) else text


def _resolve(reference: str, known: Mapping[str, str]) -> str:
    return known.get(reference) or known.get(_number(reference), reference)


def _task(id: str, front: FrontMatter, known: Mapping[str, str], notes: Notes) -> Task:
    location = front.location
    if not front.has("name", "title", "status", "depends_on"):
        notes.add("With no front matter, the order and status of {} are unknown.", location, quote(id))
    parallel = (front.text("parallel") or "").casefold()
    if parallel == "false":
        notes.add(
            "parallel: false does not say what a task must wait for, so it adds no order: {}.", location, quote(id)
        )
    declared = front.entries("files") or front.entries("files_modified")
    mentions = [*_FILES_LINE.findall(front.body), *section(front.body, _FILES_TITLE)]
    guessed = () if declared else unique(path for text in mentions for path in guess_paths(text))
    if guessed:
        notes.add("Write sets are guessed from the files that a task's text lists: {}.", location, quote(id))
    written, misnamed = front.dependencies("depends_on", notes)
    return Task(
        id,
        front.text("title") or front.text("name") or first_heading(front.body),
        depends_on=unique(_resolve(reference, known) for reference in written),
        implied_depends_on=unique(_resolve(entry, known) for entry in misnamed),
        write_set=declared or guessed or None,
        write_set_guessed=bool(guessed),
        check=acceptance_criteria(front.body),
        duration=_hours(front),
        status=status_of(front.text("status"), location, notes),
        parallel_claim="marked parallel: true" if parallel == "true" else None,
        location=location,
        lines=front.lines(dependsOn="depends_on", resources="conflicts_with", writeSet="files", status="status"),
    )


def _hours(front: FrontMatter) -> Duration | None:
    written = front.text("hours") or front.text("estimated_hours")
    if not written and (line := _HOURS_LINE.search(front.body)):
        written = line[1]
    amount = _AMOUNT.match(written or "".join(section(front.body, "estimated hours")[:1]))
    return time_of(amount[1] + (amount[2] or "h")) if amount else None
