"""GSD's phase folders. One folder is a plan, and each PLAN file in it is a task."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from workgraph import limits
from workgraph.fields import loose_id
from workgraph.formats.reader import Candidate, File
from workgraph.formats.shared.common import Notes, base_name, by_folder, finish, text_of, unique
from workgraph.formats.shared.front_matter import FrontMatter, unquoted
from workgraph.formats.shared.prose import checks_in, first_heading, lines_with_fences
from workgraph.model import Plan, Status, Task
from workgraph.wording import quote, shorten

_PLAN_WORD = re.compile(r"(?:^|[-_ ])plan(?![a-z])", re.IGNORECASE)
_COMPANION = re.compile(r"\d[\w.-]*-[A-Z]+\.md")
_PHASE = r"(?:phase[-_ ]?)?(\d+[a-z]?(?:\.\d+)*)"
_PLAN_NUMBER = r"(\d+[a-z]?)"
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
        written = {
            _stem(re.sub(r"(?i)summary", "plan", base_name(file))): file
            for file in members
            if "SUMMARY" in base_name(file) or base_name(file).endswith("-summary.md")
        }
        summaries = {
            front.file.name: written[stem] for front in plans if (stem := _stem(base_name(front.file))) in written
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
    if _PLAN_WORD.search(name) and not name.endswith("SUMMARY.md"):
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
    numbers = [_numbers(_stem(id)) or _declared_numbers(id, front) for id, front in zip(ids, plans, strict=True)]
    known: dict[str | tuple[str, str], str] = dict(zip(reversed(numbers), reversed(ids), strict=True))
    known |= {_stem(id): id for id in ids}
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
    name = base_name(front.file).removesuffix(".md")
    if _PLAN_WORD.search(name) and name.casefold() != "plan":
        return re.sub(r"(?i)[-_]plan$", "", name)
    return "-".join(filter(None, [_phase(front), front.text("plan")])) or name


def _phase(front: FrontMatter) -> str:
    return found[1] if (found := re.match(_PHASE, (front.text("phase") or "").casefold())) else ""


def _stem(name: str) -> str:
    """What `03-01`, `3-1-PLAN.md` and `03-PLAN-01` have in common."""
    return _PLAN_WORD.sub("", loose_id(name).removesuffix(".md").replace("/plan", "/")).strip("-_: ")


def _numbers(stem: str) -> tuple[str, str] | None:
    """The phase and the plan that a stem names."""
    text = stem[:200]
    found = _NUMBERED.match(text.rpartition("/")[2]) or _NUMBERED.match(text) or _IN_NAMED_PHASE.fullmatch(text)
    return (found[1], found[2]) if found else None


def _declared_numbers(id: str, front: FrontMatter) -> tuple[str, str]:
    return loose_id(_phase(front)), _stem(front.text("plan") or id).partition("-")[0]


def _dependencies(
    id: str, phase: str, front: FrontMatter, known: Mapping[str | tuple[str, str], str], notes: Notes
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The plans that it waits for: as written, and as implied, which are missing or stand under another key."""
    found, missing = [], []
    place = front.location._replace(line=front.lines(key="depends_on").get("key"))
    written, misnamed = front.dependencies("depends_on", notes)
    for reference in written or misnamed:
        stem = _stem(reference)
        numbers = _numbers(stem)
        short = re.fullmatch(rf"(?:{re.escape(phase)}\.)?(\d+[a-z]?|[a-z])", stem)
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
    return (unique(found), unique(missing)) if written else ((), unique(found + missing))


def _task(id: str, front: FrontMatter, status: Status, written: tuple[str, ...], implied: tuple[str, ...]) -> Task:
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
        text_of(shorten(_unescaped(objective), 200)) or front.text("title") or first_heading(front.body),
        depends_on=written,
        implied_depends_on=implied,
        inputs=unique(map(text_of, inputs)) or None,
        outputs=unique(text_of(unquoted(path)) for path in _ARTIFACT.findall(front.raw("must_haves"))) or None,
        write_set=files and unique(unquoted(path.partition(" (")[0]) for path in files if not path.startswith("# ")),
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
