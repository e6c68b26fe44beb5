"""One item of an outline → a task, as far as its own lines tell."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from workgraph.formats.outlines.outline import Item
from workgraph.formats.outlines.waits import ASIDE
from workgraph.formats.shared.common import Notes, text_of, time_of, unique
from workgraph.formats.shared.prose import Listed, checks_in, created_files, guess_paths, listed_files, without_bullet
from workgraph.formats.shared.values import State, state_named
from workgraph.model import Duration, Location, Task
from workgraph.paths import covering, looks_like_path, read_entry
from workgraph.wording import quote, shorten

PARALLEL_MARK = re.compile(r"(?<!`)\[P\]|\(P\)|[(\[](?:can run )?(?:in )?[Pp]arallel(?:izable)?[)\]]")
EXACT_CHECK = "Verify with"  # the label of checks that are taken as they stand, in place of any others
CHECKBOX = re.compile(r"[\s>]*+(?:[-*+]|\d++[.)]) \[([^P])\]\*? ")
_MARKS = re.compile(
    r"(?:[\s:)\]–—✅]|[*_`.-]++(?=[\s:\[]|$)|\(P\)|\[(?:P\d?|[xX ]|[A-Z][\w ,/+-]{0,14}+|(?=\]))\](?!\())*+"
)
BOXES: Mapping[str, State] = {
    **dict.fromkeys(("", "P"), State("pending")),
    **dict.fromkeys(("x", "X", "✓", "✔", "✅", "DONE", "SKIP", "SKIPPED"), State("completed")),
    **dict.fromkeys(("/", "WIP"), State("running")),
}
_WORDS = "done|completed?|in progress|blocked|deferred|on hold"
STATUS_IN_TITLE = re.compile(
    rf"(?<!NOT )\b({_WORDS.upper()})\b(?! [A-Za-z]{{2}})|[(\[]((?i:{_WORDS}))[)\]]|(✅|\[[xX]\])(?! ?(?i:ready))"
)
_ONLY_LOOKS = re.compile(
    r"(?i)[\W_]*+(?:use|reuse|see|read|follow|import|ref(?:erence)?|call|run|verify|ensure|check|confirm|assert|mirror"
    r"|do not|don't|note|source|spec|design|depends|requirements|validates|git)\b"
)
_COMMAND = re.compile(r"`(?:[^` ]++ [^`]++|([^`]*+))`")
_CHECK_CLAUSE = re.compile(
    r"(?:^|\band |[;,.] |[–—] )(?:then )?((?i:verify|confirm|ensure (?:that )?all \w+ pass"
    r"|run `[^`]*?\b(?:test|pytest|vitest|jest|lint|check|build|validate|tsc))(?![\w/.-]).*)"
)
_PASSES = re.compile(
    r"(?i)\bpass|succe|\bexits?(?: code| status)?\W*0|\b(?:no|0|zero|without) (?:\w+ ){0,2}(?:errors|failures)"
    r"|\bclean|\bgreen\b|\bok\b|compiles"
)
_FAILS = re.compile(r"(?i)(?<!no )(?<!0 )(?<!not )\bfail(?!ures)|^\W*+(?:red|\w*error)\b")
_SHELLS = ("", "bash", "sh", "shell", "zsh", "console")


def task_of(item: Item, text: Sequence[str], file: str, boxes: Mapping[str, State], notes: Notes) -> Task:
    """`text` is the item's lines. Dependencies are for the caller, who knows the other tasks."""
    place = Location(file, item.line)
    head = " ".join([item.rest, *(line.text.strip() for line in item.wrapped)])
    title, marks = _title(item)
    lines = {name: fields[0].line for name, kinds in _FIELDS if item.fields and (fields := item.labelled(*kinds))}
    files = [listed_files(each.prose, each.label) for each in item.labelled("files", "verb") if each.prose]
    written = unique(path for listed in files for path in listed.written)
    outputs = [path for listed in files for path in listed.created]
    sentences = [_without_asides(_MARKS.sub("", head, count=1)), *(line.text for line in item.prose)]
    # A file in the title that the list lacks puts the list in doubt.
    unlisted = _unlisted(title, files) if files else ()
    if not files:
        sentences_on_work = sentences[:1] + [each for each in sentences[1:] if not _ONLY_LOOKS.match(each)]
        written = _guessed(sentences_on_work)
        outputs = [path for each in sentences_on_work for path in created_files(each) if path in written]
    inputs = [*_artifacts(item, "inputs"), *(path for listed in files for path in listed.read)]
    status, hold = _state(item, head, place, boxes, notes)
    description = textwrap.dedent("\n".join(text[1:])).strip().removesuffix("---").rstrip()
    if len(title) < len(sentences[0].replace("**", "")) - 3:
        description = f"{sentences[0]}\n{description}"
    story = re.search(r"\[(US ?\d+)", marks)
    mark = PARALLEL_MARK.search(head if item.box != "P" else "[P]") or PARALLEL_MARK.search(marks)
    return Task(
        item.id,
        text_of(title),
        inputs=unique(inputs) if inputs or any(each.label == "consumes" for each in item.fields) else None,
        outputs=unique([*outputs, *_artifacts(item, "outputs")]) or None,
        write_set=(*written, *unlisted) if files else written or None,
        write_set_guessed=bool(unlisted if files else written),
        check=unique(_checks(item, sentences)) or None,
        duration=_duration(item, file, notes),
        status=status,
        hold=hold,
        group=story[1] if story else None,
        description=text_of(description),
        parallel_claim=f"marked {mark[0]}" if mark else None,
        location=place,
        lines=lines,
    )


_FIELDS = (
    ("dependsOn", ("waits",)),
    ("writeSet", ("files", "verb")),
    ("check", ("check", "run")),
    ("duration", ("time",)),
)


def _title(item: Item) -> tuple[str, str]:
    """The title, and the marks before it, such as "[P] [US1]"."""
    line = item.head.string
    inline = [each.start for each in item.fields if each.line == item.line]
    text = (
        line[item.head.end() : inline[0]] if inline else " ".join([item.rest, *(w.text.strip() for w in item.wrapped)])
    )
    title = _MARKS.sub("", text, count=1)
    marks = item.head[0] + text.removesuffix(title)
    title = _without_asides(title)
    return shorten(title.replace("**", "") if "/**" not in title else title, 300).strip(), marks


def _without_asides(text: str) -> str:
    """Without "(depends on …)", so that a task keeps its title when its dependencies change."""
    return ASIDE.sub(lambda aside: " (" * aside[0].endswith(";"), text).replace("( ", "(") if "(" in text else text


def _guessed(sentences: Sequence[str]) -> tuple[str, ...]:
    """The files that the sentences name, but for those in a command."""
    paths = unique(
        path
        for sentence in sentences
        for path in guess_paths(_COMMAND.sub(lambda code: f"`{code[1] or ''}`", without_bullet(sentence)))
    )
    in_folders = {path.rpartition("/")[2] for path in paths if "/" in path}
    return tuple(path for path in paths if path not in in_folders)


def _unlisted(title: str, files: Sequence[Listed]) -> tuple[str, ...]:
    """The files that a title is about to write, and that no list of the task names."""
    named = _guessed([re.sub(r"\b(?:for|of) \S++", "", title)])
    entries = [entry for listed in files for entry in (*listed.written, *listed.read)] if named else []
    covers = covering(entries)
    return tuple(path for path in named if not covers(path) and not any(path in entry for entry in entries))


def _artifacts(item: Item, kind: str) -> Iterator[str]:
    """Inputs or outputs: paths where an entry is nothing else, and otherwise its words."""
    for field in item.fields:
        # A plain "Input:" is more often part of an example.
        if field.kind == kind and (field.stressed or field.label in ("consumes", "produces")):
            for line in field.values:
                text = without_bullet(line.text)
                if not line.fence and not re.match(r"(?i)\W*+(?:none|nothing|n/a|$)", text):
                    yield from read_entry(text).paths if looks_like_path(text) else [shorten(text, 200)]


def _checks(item: Item, sentences: Sequence[str]) -> list[str | None]:
    if exact := [line for field in item.fields if field.label == EXACT_CHECK.casefold() for line in field.prose]:
        return [text_of(re.sub(r"^`(.*)`$", r"\1", without_bullet(line))) for line in exact]
    checks: list[str | None] = []
    for field in item.labelled("check"):
        for fence, lines in groupby(field.values, key=lambda line: line.fence):
            text = "\n".join(line.text for line in lines)
            checks += checks_in(f"```\n{text}" if fence else text) if not fence or fence.language in _SHELLS else []
    if item.labelled("expected"):
        checks += _runs(item)
    return checks or [text_of(found[1]) for each in sentences if (found := _CHECK_CLAUSE.search(without_bullet(each)))]


def _runs(item: Item) -> Iterator[str | None]:
    """Each command that an "Expected:" follows. A test that is meant to fail at first is no check."""
    commands = {each.line: each.values[0].text for each in item.labelled("run") if each.span[0] < each.span[1]}
    for fence, lines in groupby(item.body, key=lambda line: line.fence):
        if fence and fence.language in _SHELLS:
            commands[fence.line] = "\n".join(
                line.text.strip() for line in lines if not line.text.lstrip().startswith("#")
            )
    waiting = sorted(commands, reverse=True)
    for field in item.labelled("expected"):
        command = ""
        while waiting and waiting[-1] <= field.line:
            command = commands[waiting.pop()]
        command = command.split("`")[1] if command.startswith("`") else command
        expected = " ".join(without_bullet(line.text) for line in field.values)
        passes, fails = _PASSES.search(expected), _FAILS.search(expected)
        if command and passes and not (fails and fails.start() < passes.start()):
            yield text_of(command)
        elif command and expected and not fails:  # only a person can compare the output, so it must stay prose
            yield text_of(f"The output of {command} is as expected: {expected}".replace("`", ""))


def _duration(item: Item, file: str, notes: Notes) -> Duration | None:
    for field in item.labelled("time"):
        time = re.split(r"[(→]", "".join(field.prose[:1]))[0].strip("*`. ")
        if duration := time_of(time) or (time_of(f"{time}h") if "hours" in field.label else None):
            return duration
        if time and (field.stressed or field.label.startswith(("est", "effort"))):
            wording = "An estimate that is no time, such as 30m or 2-4h, is left out: {}."
            notes.not_read(wording, Location(file, field.line), quote(time), item.id)
    return None


def _state(item: Item, head: str, place: Location, boxes: Mapping[str, State], notes: Notes) -> State:
    """By its checkbox, its "Status:" or its title, whichever first says more than "pending", or else by its steps."""
    wording = "A status that is not known counts as pending: {}."
    ticked = boxes.get((item.box or "").strip())
    if not ticked:
        notes.not_read(wording, place, quote(f"[{item.box}]"), item.id)
    elif ticked.status != "pending":
        return ticked
    said = None
    # Under a checkbox, a plain "Status:" more often describes the product.
    for field in item.labelled("status"):
        if field.prose and (field.stressed or item.box is None):
            words = re.split(r"\s[-–—(]|[,.;]|\s\d", field.prose[0])[0]
            if not (said := state_named(words)) and field.stressed:
                notes.not_read(wording, place._replace(line=field.line), quote(words), item.id)
                said = State("pending")
    if not said and (found := STATUS_IN_TITLE.search(item.head[0] + head)):
        said = state_named(found[1] or found[2] or "done")
    if item.box is not None:
        return said if said and said.status != "completed" else State("pending")
    steps = steps_of(item)
    return said or State("completed" if steps and all(steps) else "pending")


def steps_of(item: Item) -> list[bool]:
    """Whether each checkbox under it is ticked."""
    return [box[1] in "xX" for line in item.body if not line.fence and (box := CHECKBOX.match(line.text))]
