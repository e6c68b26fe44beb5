"""The items of an outline → tasks, as far as their own lines tell."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence

from workgraph.formats.outlines.checks import checks_of
from workgraph.formats.outlines.files import files_of
from workgraph.formats.outlines.outline import Item, Outline
from workgraph.formats.outlines.references import References
from workgraph.formats.outlines.status import state_of, steps_of
from workgraph.formats.outlines.waits import ASIDE, Mention, awaited, written_on
from workgraph.formats.shared.common import Notes, text_of, time_of, unique
from workgraph.formats.shared.prose import without_bullet
from workgraph.formats.shared.values import State
from workgraph.lazy import regex
from workgraph.model import Duration, Location, Task
from workgraph.wording import quote, shorten

PARALLEL_MARK = regex(r"(?<!`)\[P\]|\(P\)|[(\[](?:can run )?(?:in )?[Pp]arallel(?:izable)?[)\]]")
_MARKS = regex(r"(?:[\s:)\]–—✅]|[*_`.-]++(?=[\s:\[]|$)|\(P\)|\[(?:P\d?|[xX ]|[A-Z][\w ,/+-]{0,14}+|(?=\]))\](?!\())*+")
_STORY_MARK = regex(r"\[(US ?\d+)")
_FIELD_NAMES = {"waits": "dependsOn", "files": "writeSet", "verb": "writeSet", "check": "check", "time": "duration"}


def tasks_of(
    outline: Outline,
    boxes: Mapping[str, State],
    states: Mapping[str, State],
    references: References,
    notes: Notes,
    reads_edits: bool,
) -> Iterator[Task]:
    name, lines = outline.file.name, [""] * outline.file.first_line + outline.file.text.split("\n")
    latest = next((item for item in reversed(outline.items) if item.box is None and any(steps_of(item))), None)
    above: list[str] = []
    for item in outline.items:
        mentions = written_on(item, references, above)
        whole, title, marks = _head(item, mentions)
        sentences = [whole] + [without_bullet(line.text) for line in item.prose]
        files = files_of(item, title, sentences, reads_edits)
        status, hold = states.get(item.id) or state_of(item, boxes, item is latest, name, notes)
        mark = "[P]" if item.box == "P" else (found := PARALLEL_MARK.search(item.head.string)) and found[0]
        yield Task(
            item.id,
            text_of(shorten(title, 300)),
            depends_on=_depends_on(item, mentions, name, notes),
            inputs=files.inputs,
            outputs=files.outputs,
            write_set=files.written,
            write_set_guessed=files.guessed,
            check=checks_of(item, sentences) or None,
            duration=_duration(item, name, notes),
            status=status,
            hold=hold,
            group=_group(item, marks),
            description=_description(whole if whole != title or len(title) > 300 else "", item, lines),
            parallel_claim=f"marked {mark}" if mark else None,
            location=Location(name, item.line),
            lines={_FIELD_NAMES[each.kind]: each.line for each in item.fields[::-1] if each.kind in _FIELD_NAMES},
        )
        above.append(item.id)


def _head(item: Item, mentions: Sequence[Mention]) -> tuple[str, str, str]:
    """All that follows the id, the title within that, and the marks before it, such as "[P] [US1]"."""
    written = item.words
    words = _MARKS.sub("", written, 1)
    whole = _tidy(words)
    title = whole if item.title == written else _tidy(_MARKS.sub("", item.title, 1))
    for mention in mentions[::-1]:  # nor is "after T001" at its end a part of the title
        if mention.phrase and (stem := title.rstrip(").")).endswith(mention.phrase):
            title = stem.removesuffix(mention.phrase).rstrip(" ,;.(–—-") or title
    return whole, title, item.head[0] + written.removesuffix(words)


def _tidy(words: str) -> str:
    """Without emphasis, and without "(depends on …)", so that a task keeps its title when its dependencies change."""
    if "(" in words:
        words = ASIDE.sub(lambda aside: " (" * aside[0].endswith(";"), words).replace("( ", "(")
    return (words if "/**" in words else words.replace("**", "")).strip()


def _description(head: str, item: Item, lines: list[str]) -> str | None:
    below = lines[item.line + len(item.wrapped) + 1 : item.last_line + 1]
    closing = [lines[item.last_line + 1]] if below and item.body[-1].fence and item.body[-1].fence.closed else []
    body = "\n".join(below + closing)
    body = (textwrap.dedent(body) if body.lstrip("\n")[:1].isspace() else body).strip().removesuffix("---")
    return text_of(f"{head}\n{body}") if head or body else None


def _group(item: Item, marks: str) -> str | None:
    if story := _STORY_MARK.search(marks):
        return story[1]
    return item.parent.id if item.parent else text_of(phase.title) if (phase := item.section.phase) else None


def _depends_on(item: Item, mentions: Sequence[Mention], file: str, notes: Notes) -> tuple[str, ...]:
    for mention in mentions:
        if not mention.understood and not mention.is_loose:
            wording = "A dependency that names no task is left out: {}."
            what = f"{quote(mention.text)} of {quote(item.id)}"
            notes.not_read(wording, Location(file, mention.line), what, item.id, may_hide_edge=True)
    return unique([id for mention in mentions for id in awaited(item, mention)])


def _duration(item: Item, file: str, notes: Notes) -> Duration | None:
    for field in item.labelled("time"):
        time = re.split(r"[(→]", "".join(field.prose[:1]))[0].strip("*`. ")
        if duration := time_of(time) or (time_of(f"{time}h") if "hours" in field.label else None):
            return duration
        if time and (field.stressed or field.label.startswith(("est", "effort"))):
            wording = "An estimate that is no time, such as 30m or 2-4h, is left out: {}."
            notes.not_read(wording, Location(file, field.line), quote(time), item.id)
    return None
