"""GSD's phase folders. One folder is a plan, and each PLAN file in it is a task."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from workgraph import limits
from workgraph.formats.reader import Candidate, File, folder_plan, unfinished_first
from workgraph.formats.shared.common import Notes, base_name, besides, finish, text_of, unique
from workgraph.formats.shared.entries import with_other_fields
from workgraph.formats.shared.front_matter import FrontMatter, fronts_by_folder, unquoted
from workgraph.formats.shared.prose import checks_in, first_heading, guess_paths
from workgraph.formats.shared.values import State, state_named
from workgraph.formats.syntax.markdown import scan
from workgraph.formats.tools.gsd_references import (
    PLAN_WORD,
    PlanNames,
    declared_wave,
    gsd_resolves,
    id_of,
    numbers_in,
    stem_of,
)
from workgraph.lazy import regex
from workgraph.model import Location, Plan, Task
from workgraph.paths import looks_like_path, read_entry
from workgraph.wording import quote, shorten

_COMPANION = regex(r"\d[\w.-]*-[A-Z]+\.md")
_NO_PLAN = regex(r"(?:\.pre-bounce|-OUTLINE|-PLAN-REVIEW)\.md$", re.IGNORECASE)
_FINISHED = regex(r"\W*+(?:complete|done|pass|success|finished|shipped|verified|approved|executed)", re.IGNORECASE)
_READ_KEYS = ("title", "status", "files_modified", "files_deleted", "wave", "plan", "phase")
_KEYS_OF_FIELDS = {
    "dependsOn": "depends_on", "impliedDependsOn": "depends_on", "writeSet": "files_modified", "wave": "wave",
    "outputs": "must_haves",
}  # fmt: skip
_MISPLACED = regex(r"^(?:depends_on|files_modified):", re.MULTILINE)
_TOP = 1000  # characters: further down, such keys are an example
_ARTIFACT = regex(r"^[ \t-]*+(?:\{ *)?path:[ \t]*+(\"[^\"\n]*\"|'[^'\n]*'|[^\s,]+)", re.MULTILINE)
_MENTIONED_FILE = regex(r"^[ \t-]*+@([^\s~$/]\S*)", re.MULTILINE)
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&", "<![CDATA[": "", "]]>": ""}
_ESCAPED = regex("|".join(map(re.escape, _ENTITIES)))


def find(files: Sequence[File]) -> Iterator[Candidate]:
    phases = []
    for folder, fronts in fronts_by_folder(files, _may_be_plan).items():
        members = [front.file for front in fronts]
        if not any(map(_is_plan, fronts)):
            continue
        plans = [front for front in fronts if _is_plan(front) or _is_numbered_plan(front.file)]
        summaries = _summaries(plans, members)
        claimed = [front.file for front in (*plans, *summaries.values())]
        claimed += [file for file in members if _COMPANION.fullmatch(base_name(file)) or _NO_PLAN.search(file.name)]
        read = partial(_read, plans, summaries)
        candidate = folder_plan(folder, (file.name for file in claimed), read)
        finished = all(_state(front, summaries.get(front.file.name), Notes()).status == "completed" for front in plans)
        phases.append((finished, candidate))
    return unfinished_first(phases)


def _summaries(plans: Sequence[FrontMatter], files: Sequence[File]) -> dict[str, FrontMatter]:
    """Each plan's summary, by the plan's file. `03-01-SUMMARY.md` also fits `03-01-login-PLAN.md`."""
    summaries = (file for file in files if "SUMMARY" in base_name(file) or file.name.endswith("-summary.md"))
    written = {stem_of(re.sub(r"(?i)summary", "plan", base_name(file))): file for file in summaries}
    matches = {}
    for front in plans if written else ():
        stem = stem_of(base_name(front.file))
        if summary := written.get(stem) or written.get("-".join(numbers_in(stem) or ())):
            matches[front.file.name] = FrontMatter(summary)
    return matches


def _state(front: FrontMatter, summary: FrontMatter | None, notes: Notes) -> State:
    """Only its summary says that a plan was carried out."""
    own = (front.text("status") or "").casefold()
    if own == "superseded":
        return State("completed")
    if not summary:
        return State("pending", (state_named(own) or State("pending")).hold)
    word = summary.text("status") or "complete"
    if state := State("failed") if word.casefold() == "halted" else state_named(word):
        return state
    if _FINISHED.match(word):
        return State("completed")
    wording = "A summary whose status is not known does not complete its plan: {}."
    notes.not_read(wording, summary.location, quote(word), id_of(front))
    return State("pending", word)


def _may_be_plan(file: File) -> bool:
    return "wave" in file.front_matter or "plan" in base_name(file).lower()


def _is_plan(front: FrontMatter) -> bool:
    name = base_name(front.file)
    if _NO_PLAN.search(name):
        return False
    if PLAN_WORD.search(name) and not name.endswith("SUMMARY.md"):
        is_data = name.endswith((".yaml", ".yml", ".json", ".csv", ".tsv"))  # an export holds the plans' text
        tagged = "<objective>" in front.body and "<task" in front.body and not is_data
        has_keys = front.has("phase", "plan", "wave") and front.has("depends_on", "files_modified", "wave")
        return tagged or has_keys or bool(_misplaced_keys(front))
    return not _COMPANION.fullmatch(name) and all(map(front.has, ("phase", "plan", "wave", "depends_on")))


def _misplaced_keys(front: FrontMatter) -> Location | None:
    """Where a plan has in a code block, or below its title, the keys that belong in its front matter."""
    if not _is_numbered_plan(front.file) or not (found := _MISPLACED.search(front.body, 0, _TOP)):
        return None
    return Location(front.file.name, front.file.line_at(len(front.file.text) - len(front.body) + found.start()))


def _is_numbered_plan(file: File) -> bool:
    """GSD runs such a file whatever it holds."""
    return base_name(file)[:1].isdigit() and file.name.endswith("-PLAN.md")


def _read(plans: Sequence[FrontMatter], summaries: Mapping[str, FrontMatter]) -> Plan:
    limits.WORKERS.enforce(len(plans), plans[0].file.name)
    notes = Notes()
    ids = list(map(id_of, plans))
    names = PlanNames(dict(zip(ids, plans, strict=True)))
    source, tasks = [front.file for front in plans], []
    for id, front in zip(ids, plans, strict=True):
        if summary := summaries.get(front.file.name):
            word = summary.text("status")
            source.append(File(summary.file.name, f"---\nstatus: {json.dumps(word)}\n---\n" if word else "# Summary\n"))
        state = _state(front, summary, notes)
        task = _task(id, front, state, *_dependencies(id, front, names, notes))
        tasks.append(with_other_fields(task, front.record(*_READ_KEYS), (), notes))
        if place := _misplaced_keys(front):
            wording = "GSD reads order and files only between two --- lines at the very top. Move those of {} there."
            notes.not_read(wording, place, quote(id), id, may_hide_edge=True)
        elif not front.has("depends_on", "files_modified", "wave"):
            wording = "With no front matter, the order and files of {} are unknown."
            notes.not_read(wording, front.location, quote(id), id, may_hide_edge=True)
        if front.text("autonomous") == "false":
            notes.add("A person has to take part in {} (autonomous: false).", front.location, quote(id))
    tasks = _in_waves(tasks, notes)
    return finish("gsd", tasks, notes, source, plans[0].text("phase"))


def _dependencies(
    id: str, front: FrontMatter, names: PlanNames, notes: Notes
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The plans that it waits for: as written, and as implied, which are missing or stand under another key."""
    found: list[str] = []
    implied: list[str] = []
    place = Location(front.file.name, front.lines(key="depends_on").get("key"))
    written, misnamed = front.dependencies("depends_on", notes, id)
    for reference in (*written, *misnamed):
        if target := names.resolve(reference, id):
            (found if reference in written else implied).append(target)
            if reference in written and not gsd_resolves(reference, target):
                wording = "GSD drops a reference that is not written like a plan's file name. Write {}."
                notes.not_read(wording, place, f"{quote(target)} for {quote(reference)}", id)
        elif names.is_in_this_phase(reference, id):
            implied.append(reference)
        elif names.is_in_earlier_phase(reference, id):
            notes.add("A dependency on an earlier phase is taken as met: {}.", place, quote(reference))
        else:
            wording = "A dependency that names no plan of this phase or an earlier one is left out: {}."
            notes.not_read(wording, place, quote(reference), id, may_hide_edge=True)
    return unique(found), besides(implied, *found)


def _task(id: str, front: FrontMatter, state: State, written: tuple[str, ...], implied: tuple[str, ...]) -> Task:
    objective = "".join(_elements("objective", front.body)[:1]).strip().partition("\n")[0]
    inputs = _MENTIONED_FILE.findall("".join(_elements("context", front.body)[:1]))
    inputs += (path for text in _elements("read_first", front.body) for path in _named_files(text))
    declared = front.entries("files_modified")
    files = [path for entry in (*(declared or ()), *(front.entries("files_deleted") or ())) for path in _tidy(entry)]
    files += (path for text in _elements("files", front.body) for path in _named_files(text))
    wave = front.text("wave")
    lines = front.lines(**_KEYS_OF_FIELDS)
    for field, tag in (("check", "<verify>"), ("inputs", "<context>")):
        if (position := front.file.text.find(tag)) >= 0:
            lines[field] = front.file.line_at(position)
    return Task(
        id,
        text_of(shorten(_unescaped(objective), 200)) or front.text("title") or first_heading(front.body),
        depends_on=written,
        implied_depends_on=implied,
        inputs=unique(map(text_of, inputs)) or None,
        outputs=unique(text_of(unquoted(path)) for path in _ARTIFACT.findall(front.raw("must_haves"))) or None,
        write_set=unique(files) if files or declared is not None else None,
        check=_checks(front.body) or None,
        status=state.status,
        hold=state.hold,
        description=text_of(front.body),
        wave=declared_wave(front),
        parallel_claim=f"in wave {wave}" if wave else None,
        location=front.location,
        lines=lines,
    )


def _tidy(entry: str) -> tuple[str, ...]:
    """An entry that is not clearly paths stays as it is, for the analysis to report."""
    paths, clear = read_entry(entry)
    return () if entry.startswith("# ") else paths if clear else (entry,)


def _named_files(text: str) -> Iterator[str]:
    """The paths in a step's list. Steps that change nothing hold remarks there, such as "none (checkpoint)"."""
    for line in filter(None, map(str.strip, _unescaped(text).split("\n"))):
        paths, clear = read_entry(line.removesuffix(","))
        yield from paths if clear and all(map(looks_like_path, paths)) else guess_paths(line)


def _elements(tag: str, text: str) -> list[str]:
    """The text within each `<tag>`. The body only looks like XML: it holds bare `&` and `<`."""
    pieces = (piece.rpartition(f"<{tag}>") for piece in text.split(f"</{tag}>")[:-1])
    return [inside for _, opening, inside in pieces if opening]


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda entity: _ENTITIES[entity[0]], text)


def _checks(body: str) -> tuple[str, ...]:
    checks: list[str | None] = []
    for verify in _elements("verify", body) or _elements("verification", body):
        scripts = _elements("automated", verify)
        for script in scripts:
            lines = [line.text.strip() for line in scan(_unescaped(script))]
            command = "\n".join(line for line in lines if line and not line.startswith("#"))
            checks += checks_in(command) if command.startswith(("`", "- ")) else [text_of(command)]
        for prose in _elements("manual", verify) if scripts else [re.sub(r"</?(?:manual|human[\w-]*)>", "", verify)]:
            checks += checks_in(_unescaped(prose))
    return unique(checks)


def _in_waves(tasks: Sequence[Task], notes: Notes) -> list[Task]:
    """GSD works out each plan's wave from depends_on, so a declared wave counts only where the two agree."""
    waves = {task.id: task.wave for task in tasks if task.wave is not None}
    first = min(waves.values(), default=0)
    agreed: dict[str, int] = {}
    for task in sorted((task for task in tasks if task.id in waves), key=lambda task: waves[task.id]):
        wave, place = waves[task.id], task.place_of("wave")
        if late := [id for id in task.depends_on if waves.get(id, -1) >= wave and id != task.id]:
            claim = f"{quote(task.id)} is in wave {wave} but waits for {quote(late[0])} in wave {waves[late[0]]}"
            notes.add("The waves contradict depends_on, which is what counts: {}.", place, claim)
        elif wave > first and not any(waves.get(id, wave - 1) == wave - 1 for id in task.depends_on):
            wording = (
                "GSD orders plans only by depends_on, which names nothing in the wave before {}. "
                "Add the plans that must finish first, or lower the wave."
            )
            notes.not_read(wording, place, f"{quote(task.id)} (wave {wave})", task.id, may_hide_edge=True)
        elif all(id in agreed for id in task.depends_on):
            agreed[task.id] = wave
    return [task if task.wave == agreed.get(task.id) else replace(task, wave=None) for task in tasks]
