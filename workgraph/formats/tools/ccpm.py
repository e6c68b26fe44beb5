"""CCPM's epic folders, with a numbered Markdown file for each task."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from functools import partial

from workgraph import limits
from workgraph.formats.reader import Candidate, File, folder_plan, unfinished_first
from workgraph.formats.shared.common import Notes, base_name, duration_of, finish, state_of, text_of, time_of, unique
from workgraph.formats.shared.entries import with_other_fields
from workgraph.formats.shared.file_lists import with_listed_files
from workgraph.formats.shared.front_matter import FrontMatter, fronts_by_folder
from workgraph.formats.shared.names import id_resolver, number_in
from workgraph.formats.shared.prose import acceptance_criteria, first_heading, section
from workgraph.formats.shared.remarks import Remarks
from workgraph.formats.shared.values import says_completed
from workgraph.lazy import regex
from workgraph.model import Duration, Plan, Task, shared_files
from workgraph.wording import quote

_NUMBERED = regex(r"\d+\.md")
_HOURS_LINE, _EFFORT_LINE = (
    re.compile(rf"^[ \t*-]*+(?:estimated |total )?(?:{label})\**+:[ \t*]*+(\S.*)", re.IGNORECASE | re.MULTILINE)
    for label in ("hours", "effort|estimate|time|duration")
)
_AMOUNT = regex(r"[~ ]*+(\d[\d.]*+(?: ?[-–] ?\d[\d.]*+)?)\+? ?([a-z]*+)", re.IGNORECASE)
_READ_KEYS = ("name", "title", "status", "conflicts_with", "files", "files_modified", "hours", "effort", "estimate")


def find(files: Sequence[File]) -> Iterator[Candidate]:
    epics = []
    for folder, fronts in fronts_by_folder(files, _may_be_task).items():
        members = [front.file for front in fronts]
        if not any(map(_is_task, fronts)):
            continue
        numbers = {number_in(base_name(file)) for file in members if _NUMBERED.fullmatch(base_name(file))}
        tasks = [front for front in fronts if _is_task(front) or _is_numbered_task(front, numbers)]
        epic = next((front for front in fronts if base_name(front.file) == "epic.md"), None)
        claimed = [front.file.name for front in tasks]
        claimed += [file.name for file in members if re.match(r"\d+-|epic\.|github-mapping\.", base_name(file))]
        finished = all(says_completed(front.text("status")) for front in tasks)
        epics.append((finished, folder_plan(folder, claimed, partial(_read, tasks, epic))))
    return unfinished_first(epics)


def _may_be_task(file: File) -> bool:
    has_key = "parallel" in file.front_matter or "conflicts" in file.front_matter
    return has_key or bool(_NUMBERED.fullmatch(base_name(file)))


def _is_task(front: FrontMatter) -> bool:
    name = base_name(front.file)
    if name == "epic.md":
        return False
    if _NUMBERED.fullmatch(name):
        is_synced = all(map(front.has, ("name", "status", "github")))
        return is_synced or front.has("depends_on", "parallel", "conflicts_with")
    return all(map(front.has, ("name", "status", "depends_on"))) and front.has("parallel", "conflicts_with")


def _is_numbered_task(front: FrontMatter, numbers: set[str]) -> bool:
    """`5-login.md` is a task only if it has dependencies and is no companion of a `5.md`."""
    name = base_name(front.file)
    named = name[0].isdigit() and front.has("depends_on") and number_in(name) not in numbers
    return named or bool(_NUMBERED.fullmatch(name))


def _read(fronts: Sequence[FrontMatter], epic: FrontMatter | None) -> Plan:
    limits.WORKERS.enforce(len(fronts), fronts[0].file.name)
    notes = Notes()
    ids = [base_name(front.file).removesuffix(".md") for front in fronts]
    resolve, positions = id_resolver(ids), {id: position for position, id in enumerate(ids)}
    tasks = [_task(id, front, resolve, positions, notes) for id, front in zip(ids, fronts, strict=True)]

    shared = defaultdict(list)
    for task, front in zip(tasks, fronts, strict=True):
        for reference in front.entries("conflicts_with") or ():
            other = resolve(reference)
            if other not in positions:
                wording = "conflicts_with names no task of this epic, and is left out: {}."
                notes.not_read(wording, task.place_of("resources"), quote(reference), task.id)
            elif other != task.id:
                pair = sorted((task.id, other), key=positions.__getitem__)
                for id in pair:
                    shared[id].append(shared_files(*pair))
    tasks = [replace(task, resources=unique(shared[task.id])) if task.id in shared else task for task in tasks]
    remarks = Remarks(tasks, notes)
    remarks.check_descriptions()
    # `parallel: false` does not say what to wait for, so it holds only where the dependencies make it hold.
    solitary = [id for id, front in zip(ids, fronts, strict=True) if _parallel(front) == "false"]
    for id in remarks.reach.unordered(solitary, ids) if solitary else ():
        wording = "parallel: false adds no order, and depends_on lets other tasks run beside {}."
        notes.not_read(wording, remarks.by_id[id].location, quote(id), id)

    source = [front.file for front in fronts]
    title = (epic.text("title") or epic.text("name")) if epic else None
    if epic and title:
        source.append(File(epic.file.name, f"---\nname: {json.dumps(title, ensure_ascii=False)}\n---\n"))
    return finish("ccpm", tasks, notes, source, title)


def _parallel(front: FrontMatter) -> str:
    return (front.text("parallel") or "").casefold()


def _task(id: str, front: FrontMatter, resolve: Callable[[str], str], ids: Container[str], notes: Notes) -> Task:
    location = front.location
    if not front.has("name", "title", "status", "depends_on"):
        wording = "With no front matter, the order and status of {} are unknown."
        notes.not_read(wording, location, quote(id), id, may_hide_edge=True)
    written, misnamed = front.dependencies("depends_on", notes, id)
    status, hold = state_of(front.text("status"), location, notes, id)
    task = Task(
        id,
        front.text("title") or front.text("name") or first_heading(front.body),
        depends_on=unique(map(resolve, written)),
        implied_depends_on=unique(map(resolve, misnamed)),
        write_set=front.entries("files") or front.entries("files_modified") or None,
        check=acceptance_criteria(front.body),
        duration=_duration(id, front, notes),
        status=status,
        hold=hold,
        description=text_of(front.body),
        parallel_claim="marked parallel: true" if _parallel(front) == "true" else None,
        location=location,
        lines=front.lines(dependsOn="depends_on", resources="conflicts_with", writeSet="files", status="status"),
    )
    seen_by_scripts = re.split(r"[][, ]+", front.raw("depends_on").partition("\n")[0])
    if any(other in ids and other not in seen_by_scripts for other in task.depends_on):
        wording = (
            "CCPM reads depends_on only from one line, as file names with no quotes: [001, 002]. Rewrite it in {}."
        )
        notes.not_read(wording, task.place_of("dependsOn"), quote(id), id)
    task = task if task.write_set else with_listed_files(task, front.body, notes)
    return with_other_fields(task, front.record(*_READ_KEYS), (), notes)


def _duration(id: str, front: FrontMatter, notes: Notes) -> Duration | None:
    line = _HOURS_LINE.search(front.body)
    hours = front.text("hours") or front.text("estimated_hours") or (line and line[1])
    hours = hours or "".join(section(front.body, "estimated hours")[:1])
    line = None if hours else _EFFORT_LINE.search(front.body)
    written = hours or front.text("effort") or front.text("estimate") or (line[1] if line else None)
    if written and not time_of(written) and (amount := _AMOUNT.match(written)):
        # The amount without its remark, as in "2-4 (rough)".
        written = amount[1] + (amount[2] or ("h" if hours else ""))
    return duration_of(written, front.location, notes, id)
