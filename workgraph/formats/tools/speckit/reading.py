"""Spec Kit's tasks.md: a checklist with lines such as `- [ ] T001 [P] [US1] Add the model in src/models.py`."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from workgraph.formats.reader import Candidate, File
from workgraph.formats.shared.common import Notes, finish, natural_order, text_of, time_of, unique
from workgraph.formats.shared.prose import checks_in, guess_paths, without_bullet
from workgraph.formats.tools.speckit.omissions import note_omissions
from workgraph.formats.tools.speckit.order import in_order
from workgraph.formats.tools.speckit.outline import Item, Outline, read_outline
from workgraph.formats.tools.speckit.phrases import ID, Ids
from workgraph.model import Location, Plan, Status, Task
from workgraph.wording import quote, shorten

_SIGN = re.compile(r"^[ \t]*+(?:[-*+#\[]|\d++[.)]|(?=T)).{0,40}?T(?:ASK)?-?\d", re.MULTILINE)
_MARKS = re.compile(r"(?:[\s:\]–—✅]|[*_`.-]++(?=[\s:\[]|$)|\[(?:P\d?|[xX ]|[A-Z][\w ,/+-]{0,14}+|(?=\]))\](?!\())*+")
_ONE_ID = rf"[*`]*+{ID}[*`]*+(?:[-–]\d++)?(?: \([^()]*+\))?"
_DEPENDS = re.compile(
    r"(?<!not )(?<!no )(?<!longer )(?i:\b(?:depends?(?: (?:up)?on)?|dependent on|dependenc(?:y|ies)|deps?|after"
    r"|requires|needs|blocked by|prerequisites?|depende de)|依[赖存賴]于?)[\s:\uff1a*]*+(?:tasks? )?"
    rf"({_ONE_ID}(?:(?:[\s,&+/.~、–—-]|and|to|through){{1,8}}+{_ONE_ID})*+)"
)
_DEPENDS_ASIDE = re.compile(r"\((?:depends|dependent|deps|blocked by)\b([^();]*+)[;)]", re.IGNORECASE)
_NUMBER_ONLY = r"\b(?:task|step)s? #?\d++(?![\w.]*+ ?[(\[]T)"
_AFTER_A_NUMBER = re.compile(rf"\b(?:depends on|after|requires|needs|blocked by) {_NUMBER_ONLY}", re.IGNORECASE)
_DEPENDS_LABEL = re.compile(r"depend(?!ed|[ae]nts)|deps|prereq|requires$|blocked[ _-]by|after$|依[赖存賴]")
_FILES_LABEL = re.compile(r"(?:(?:target|output|new|affected) )?(?:file|path)(?!.*read)|location|touches|ファイル|文件")
_CHECK_LABEL = re.compile(r"verif|validat|acceptance|done when|test$")
_TIME_LABEL = re.compile(r"estimat|effort|duration|time$")
_TICKS = ("x", "X", "✓", "✔", "✅", "DONE", "SKIP", "SKIPPED")
_DONE = re.compile(r"\[[xX]\]|✅|\b(?:DONE|COMPLETED?)\b")


def find(files: Sequence[File]) -> Iterator[Candidate]:
    found = []
    for file in sorted(files, key=lambda file: natural_order(file.name)):
        if not _SIGN.search(file.text):
            continue
        outline = read_outline(file)
        if _is_task_list(outline.items):
            finished = all(_status(item) == "completed" for item in outline.items)
            rank = (not file.name.endswith("tasks.md"), finished)
            # Plain lines beside a diagram are more likely remarks on it.
            doubtful = "```mermaid" in file.text and not any(item.is_marked for item in outline.items)
            read = partial(read_tasks, file, outline)
            found.append((rank, Candidate(file.name, (file.name,), read, doubtful=doubtful)))
    # The default is the first spec that has work left.
    yield from (candidate for _, candidate in sorted(found, key=lambda spec: spec[0]))


def _is_task_list(items: Sequence[Item]) -> bool:
    """Other documents have a heading or a bullet "T1" too, so without checkboxes it takes Spec Kit's long ids."""
    return any(item.box is not None for item in items) or sum(bool(re.search(r"\d{3}", item.id)) for item in items) > 1


def read_tasks(file: File, outline: Outline) -> Plan:
    notes = Notes()
    ids = Ids([item.id for item in outline.items], file.name)
    tasks = in_order([_task(item, file, ids, notes) for item in outline.items], outline, ids, notes)
    if guessed := next((task for task in tasks if task.write_set_guessed), None):
        wording = "Write sets are guessed from the files that each task names. It may only read some, or write others."
        notes.add(wording, guessed.location)
    note_omissions(file, outline, tasks, notes)
    return finish("speckit", tasks, notes, [file], outline.title)


def _task(item: Item, file: File, ids: Ids, notes: Notes) -> Task:
    text = " ".join([item.text, *item.wrapped])
    title = _MARKS.sub("", text.removeprefix("Task "), count=1)
    marks = text.removesuffix(title)
    story = re.search(r"\[(US ?\d+)", marks)
    lines: dict[str, int] = {}

    def values(label: re.Pattern[str], field: str) -> list[str]:
        found = [written for name, written in item.fields.items() if label.match(name)]
        if found:
            lines[field] = found[0][0]
        return [value for _, values in found for value in values]

    mentions = [_without_asides(found) for found in _DEPENDS.findall(text)]
    mentions += map(_awaited, [*_DEPENDS_ASIDE.findall(text), *values(_DEPENDS_LABEL, "dependsOn")])
    if _AFTER_A_NUMBER.search(text) or any(map(_lacks_id, mentions)):
        place = Location(file.name, lines.get("dependsOn", item.line))
        notes.add("A dependency that is not given as an id such as T001 is left out, in {}.", place, quote(item.id))
    listed = unique(path for value in values(_FILES_LABEL, "writeSet") for path in guess_paths(without_bullet(value)))
    paths = listed or guess_paths(title)
    checks = checks_in("\n".join(values(_CHECK_LABEL, "check")))
    time = re.split(r"[(→]", "".join(values(_TIME_LABEL, "duration")[:1]))[0]
    in_hours = any(_TIME_LABEL.match(label) and "hours" in label for label in item.fields)
    return Task(
        item.id,
        text_of(shorten(title.replace("**", "") if "/**" not in title else title, 300)),
        depends_on=ids.named_in(", ".join(mentions)),
        write_set=paths or None,
        write_set_guessed=bool(paths),
        check=unique(checks or [item.phase.test]) or None,
        duration=time_of(time) or (time_of(f"{time}h") if in_hours else None),
        status=_status(item),
        group=story[1] if story else item.phase.title,
        parallel_claim="marked [P]" if "[P]" in text.replace("`[P]`", "") or item.box == "P" else None,
        location=Location(file.name, item.line),
        lines=lines,
    )


def _without_asides(text: str) -> str:
    return re.sub(r"\([^()]*+\)", "", text)


def _awaited(value: str) -> str:
    """The part of a "Depends on" line that names dependencies: a mention is not always one."""
    if re.match(r"(?i)\W*+(?:none|nothing|no|n/a|无|なし)\b", value):
        return ""
    named = _without_asides(value) if re.search(ID, _without_asides(value)) else value
    return re.split(r"(?i)\b(?:parallel|blocks|not|before|independent)\b", named)[0]


def _lacks_id(mention: str) -> bool:
    return bool(re.search(rf"(?i){_NUMBER_ONLY}" if re.search(ID, mention) else r"\w", mention))


def _status(item: Item) -> Status:
    if item.box is not None:
        return "completed" if item.box.strip() in _TICKS else "pending"
    stated = "".join(item.fields.get("status", (0, []))[1]).upper()
    return "completed" if _DONE.search(item.text) or _DONE.match(stated) else "pending"
