"""GSD's phase folders. One folder is a plan, and each PLAN file in it is a task."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from workgraph import limits
from workgraph.formats.reader import Candidate, File
from workgraph.formats.tools.common import Notes, base_name, by_folder, finish, loose_id, text_of, unique
from workgraph.formats.tools.front_matter import FrontMatter, unquoted
from workgraph.formats.tools.prose import checks_in, lines_with_fences
from workgraph.model import Plan, Status, Task
from workgraph.wording import quote, shorten

_PLAN_NAME = re.compile(r"(?:(.+)[-_])?PLAN(?:-(\d.*))?\.md", re.IGNORECASE)
_COMPANION = re.compile(r"\d[\w.-]*-[A-Z]+\.md")
_PHASE = r"(?:phase[-_ ]?)?(\d+[a-z]?(?:\.\d+)*)"
_PLAN_NUMBER = r"(?:plan[-_ ]?)?(\d+[a-z]?)"
_NUMBERED = re.compile(rf"{_PHASE}[-/ ]{_PLAN_NUMBER}(?![\w.])")  # 03-01, with anything after it
_IN_NAMED_PHASE = re.compile(rf"{_PHASE}-[a-z].*[-/]{_PLAN_NUMBER}")  # 03-auth/01
_ARTIFACT = re.compile(r"^[ \t-]*+(?:\{ *)?path:[ \t]*+(\"[^\"\n]*\"|'[^'\n]*'|[^\s,]+)", re.MULTILINE)
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&", "<![CDATA[": "", "]]>": ""}
_ESCAPED = re.compile("|".join(map(re.escape, _ENTITIES)))


def find(files: Sequence[File]) -> Iterator[Candidate]:
    phases = []
    for folder, members in by_folder(files).items():
        fronts = [FrontMatter(file) for file in members]
        if not any(map(_is_plan, fronts)):
            continue
        plans = [front for front in fronts if _is_plan(front) or _is_numbered_plan(front.file)]
        named = {base_name(file).casefold(): file for file in members}
        summaries = {
            front.file.name: summary
            for front in plans
            if (summary := named.get("summary".join(base_name(front.file).casefold().rsplit("plan", 1))))
            and summary is not front.file
        }
        claimed = [front.file for front in plans] + list(summaries.values())
        claimed += [file for file in members if _COMPANION.fullmatch(base_name(file))]
        read = partial(_read, plans, summaries)
        candidate = Candidate(folder or plans[0].file.name, unique(file.name for file in claimed), read)
        phases.append((len(summaries) == len(plans), candidate))
    # The default is the first phase that has work left.
    yield from (candidate for _, candidate in sorted(phases, key=lambda phase: phase[0]))


def _is_plan(front: FrontMatter) -> bool:
    name = base_name(front.file)
    if _PLAN_NAME.fullmatch(name):
        tagged = "<objective>" in front.body and "<task" in front.body
        return tagged or (front.has("phase", "plan", "wave") and front.has("depends_on", "files_modified", "wave"))
    return not _COMPANION.fullmatch(name) and all(map(front.has, ("phase", "plan", "wave", "depends_on")))


def _is_numbered_plan(file: File) -> bool:
    """GSD runs such a file whatever it holds."""
    return base_name(file)[:1].isdigit() and file.name.endswith("-PLAN.md")


def _read(plans: Sequence[FrontMatter], summaries: Mapping[str, File]) -> Plan:
    limits.WORKERS.enforce(len(plans), plans[0].file.name)
    notes = Notes()
    ids = [_id(front) for front in plans]
    numbers = [_numbers(id) or _declared_numbers(front) for id, front in zip(ids, plans, strict=True)]
    known: dict[str | tuple[str, str], str] = dict(zip(reversed(numbers), reversed(ids), strict=True))
    known |= {loose_id(id): id for id in ids}
    source, tasks = [front.file for front in plans], []
    for id, (phase, _), front in zip(ids, numbers, plans, strict=True):
        status: Status = "completed" if front.text("status") == "superseded" else "pending"
        if summary := summaries.get(front.file.name):
            halted = FrontMatter(summary).text("status") == "halted"
            status = "failed" if halted else "completed"
            source.append(File(summary.name, "---\nstatus: halted\n---\n" if halted else "# Summary\n"))
        tasks.append(_task(id, front, status, *_dependencies(id, phase, front, known, notes)))
        if not front.has("depends_on", "files_modified", "wave"):
            notes.add("With no front matter, the order and files of {} are unknown.", front.location, quote(id))
        if front.text("autonomous") == "false":
            notes.add("A person has to take part in {} (autonomous: false).", front.location, quote(id))
    _compare_waves(tasks, [front.text("wave") or "" for front in plans], notes)
    return finish("gsd", tasks, notes, source, plans[0].text("phase"))


def _id(front: FrontMatter) -> str:
    name = base_name(front.file)
    if (named := _PLAN_NAME.fullmatch(name)) and (id := "-".join(filter(None, named.groups()))):
        return id
    phase = (front.text("phase") or "").partition("-")[0]
    return "-".join(filter(None, [phase, front.text("plan")])) or name.removesuffix(".md")


def _numbers(reference: str) -> tuple[str, str] | None:
    """The phase and the plan that an id or a reference names."""
    text = loose_id(reference[:200])
    found = _NUMBERED.match(text.rpartition("/")[2]) or _NUMBERED.match(text) or _IN_NAMED_PHASE.fullmatch(text)
    return (found[1], found[2]) if found else None


def _declared_numbers(front: FrontMatter) -> tuple[str, str]:
    return loose_id((front.text("phase") or "").partition("-")[0]), loose_id(front.text("plan") or "")


def _dependencies(
    id: str, phase: str, front: FrontMatter, known: Mapping[str | tuple[str, str], str], notes: Notes
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The plans of this folder that it waits for, and those of this phase that are missing."""
    found, missing = [], []
    place = front.location._replace(line=front.lines(key="depends_on").get("key"))
    for reference in front.entries("depends_on") or ():
        stem = re.sub(r"[-_]plan(?:\.md)?$", "", loose_id(reference))
        numbers = _numbers(stem)
        short = re.fullmatch(rf"(?:{re.escape(phase)}\.)?{_PLAN_NUMBER}", stem)
        if target := known.get(stem) or (numbers and known.get(numbers)):
            found.append(target)
        elif short and (target := known.get((phase, short[1]))) and target != id:
            found.append(target)
            wording = "A short reference is read as a plan of this phase: {}. GSD may ignore it, so write the full id."
            notes.add(wording, place, f"{quote(reference)} as {quote(target)}")
        elif numbers and numbers[0] == phase:
            missing.append(reference)
        else:
            notes.add("A dependency outside this phase is taken as met: {}.", place, quote(reference))
    return unique(found), unique(missing)


def _task(id: str, front: FrontMatter, status: Status, found: tuple[str, ...], missing: tuple[str, ...]) -> Task:
    objective = next(_elements("objective", front.body), "").strip().partition("\n")[0]
    context = next(_elements("context", front.body), "")
    inputs = re.findall(r"^[ \t-]*+@([^\s~$/]\S*)", context, re.MULTILINE)
    files = front.entries("files_modified")
    wave = front.text("wave")
    lines = front.lines(dependsOn="depends_on", impliedDependsOn="depends_on", writeSet="files_modified", wave="wave")
    lines |= front.lines(outputs="must_haves")
    for field, tag in (("check", "<verify>"), ("inputs", "<context>")):
        if (position := front.file.text.find(tag)) >= 0:
            lines[field] = front.file.first_line + front.file.text.count("\n", 0, position)
    return Task(
        id,
        text_of(shorten(_unescaped(objective), 200)) or front.text("title"),
        depends_on=found,
        implied_depends_on=missing,
        inputs=unique(map(text_of, inputs)) or None,
        outputs=unique(text_of(unquoted(path)) for path in _ARTIFACT.findall(front.raw("must_haves"))) or None,
        write_set=files and unique(unquoted(path.partition(" (")[0]) for path in files),
        check=_checks(front.body) or None,
        status=status,
        parallel_claim=f"in wave {wave}" if wave else None,
        location=front.location,
        lines=lines,
    )


def _elements(tag: str, text: str) -> Iterator[str]:
    """The text within each `<tag>`. The body only looks like XML: it holds bare `&` and `<`."""
    for piece in text.split(f"</{tag}>")[:-1]:
        _, opening, inside = piece.rpartition(f"<{tag}>")
        if opening:
            yield inside


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda entity: _ENTITIES[entity[0]], text)


def _checks(body: str) -> tuple[str, ...]:
    checks: list[str | None] = []
    for verify in list(_elements("verify", body)) or _elements("verification", body):
        scripts = list(_elements("automated", verify))
        for script in scripts:
            lines = [line.strip() for _, line, _ in lines_with_fences(_unescaped(script))]
            command = "\n".join(line for line in lines if line and not line.startswith("#"))
            checks += checks_in(command) if command.startswith(("`", "- ")) else [text_of(command)]
        for prose in _elements("manual", verify) if scripts else [re.sub(r"</?(?:manual|human[\w-]*)>", "", verify)]:
            checks += checks_in(_unescaped(prose))
    return unique(checks)


def _compare_waves(tasks: Sequence[Task], declared: Sequence[str], notes: Notes) -> None:
    waves = {task.id: int(wave) for task, wave in zip(tasks, declared, strict=True) if re.fullmatch(r"\d{1,9}", wave)}
    first = min(waves.values(), default=0)
    for task in tasks:
        if task.id not in waves:
            continue
        wave, place = waves[task.id], task.place_of("wave")
        if late := [id for id in task.depends_on if waves.get(id, -1) >= wave and id != task.id]:
            claim = f"{quote(task.id)} is in wave {wave} but waits for {quote(late[0])} in wave {waves[late[0]]}"
            notes.add("The waves contradict depends_on, which is what counts: {}.", place, claim)
        elif wave > first and not any(waves.get(id, wave - 1) == wave - 1 for id in task.depends_on):
            notes.add(
                "Only depends_on orders plans here, and it names nothing in the wave before {}. "
                "If the earlier wave must finish first, add it.",
                place,
                f"{quote(task.id)} (wave {wave})",
            )
