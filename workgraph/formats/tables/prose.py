"""The text around a table. It is not read, but it may state an order, a file or a task that the table lacks."""

import re
from collections.abc import Iterable
from itertools import pairwise

from workgraph.formats.shared.order_words import ON_SEQUENCE
from workgraph.formats.shared.remarks import MAY_HOLD_PATH, Remarks
from workgraph.formats.shared.waves import WAVE_TITLE, in_waves, read_wave
from workgraph.formats.syntax.markdown import Line
from workgraph.lazy import regex
from workgraph.model import Location
from workgraph.wording import quote

_BULLET = regex(r"\W*+(?:\[[ xX]\] |\d++[.)] )?\W*+")
_LEAD = regex(r"((?:task |step )?[\w.-]{1,40}?)(?:[:.,]?(?: |$)|:)", re.IGNORECASE)
_CODE = regex(r"([A-Za-z-]{1,20})\d+")
_ON_ORDER = regex(r"depend|order|sequenc|critical path", re.IGNORECASE)
_NUMBERED = regex(r"\d++[.)] ")
_IN_A_ROW = regex(r"(?i)[\w ]{0,30}?\b(?:order|sequence): ([^:]+?)\.?")
_IN_TURN = regex(r"(?i)sequential|serially|in (?:this |that )?(?:order|sequence)(?! to)|one (?:at a time|by one|after)")
_NO_ORDER = regex(r"(?i)parallel|independent|concurrent|any order|\b(?:no|not|none)\b|n't")
_EVERY_TASK = regex(r"(?i)\b(?:both|all|each|every)(?: of the| \w+)? tasks?\b")
_ON_FILES = regex(r"\bfiles?\b", re.IGNORECASE)
_DIAGRAMS = ("", "text", "txt", "mermaid", "yaml", "json")


def check_prose(lines: Iterable[Line], file: str, remarks: Remarks) -> None:
    names = remarks.names
    prefixes = {code[1] for code in map(_CODE.fullmatch, names.ids) if code}
    heading, topic = "", None  # the topic is the task that a heading, or the item of a list, is about
    ranks: dict[str, float] = {}
    first_wave = None
    steps: list[tuple[str, Location, str]] = []  # the numbered entries under a heading such as "Order"
    prose: list[tuple[str, Location, str]] = []
    about: list[tuple[str, Location, str | None]] = []
    for line in lines:
        if not line.text or (line.fence and line.fence.language not in _DIAGRAMS):
            continue
        place, whole = Location(file, line.number), re.sub(r"`|\*\*", "", line.title if line.level else line.text)
        text = whole[_BULLET.match(whole).end() :]  # type: ignore[union-attr]  # it matches any text
        lead = _LEAD.match(text)
        own = names.one(lead[1]) if lead and (line.level or re.search(r"\d", lead[1]) or ":" in lead[0]) else None
        if line.level:
            heading, topic = text, own or names.one(text)
        steps += [(whole, place, own)] if own and _is_step(whole, heading) else []
        if lead and not own and (code := _CODE.fullmatch(lead[1])) and code[1] in prefixes:
            wording = "This may be a task, but it is in no row of the table: {}."
            remarks.notes.not_read(wording, place, quote(text), may_hide_edge=True)
        if re.search(r"(?i)<td\b", text):
            wording = "A table in HTML is not read, and may hold tasks or an order. Write it in Markdown."
            remarks.notes.not_read(wording, place, may_hide_edge=True)

        title = text if WAVE_TITLE.match(text) else heading if own and WAVE_TITLE.match(heading) else ""
        if wave := title and read_wave(title):
            members = [own] if own else names.mentioned(re.sub(r"\([^()]*\)", "", text).partition(":")[2])
            ranks |= {id: wave.rank for id in members if id not in ranks}
            first_wave = first_wave or (text, place)
        if lead and own and lead[0].strip().endswith(":") and _ON_ORDER.search(heading):
            text = f"{own} after {text[lead.end() :]}" if names.listed(text[lead.end() :]) else text
        _check_listed_order(text, place, remarks)
        remarks.check_order(text, place, own or topic)
        prose.append((whole, place, heading))
        about.append((text, place, own or topic))
        if _EVERY_TASK.search(text):
            remarks.check_shared_files(text, place, list(remarks.by_id))
        elif whole.startswith("|") and MAY_HOLD_PATH.search(whole):
            cells = whole.replace("|", ",")
            if len(ids := names.mentioned(cells)) > 1:
                remarks.check_shared_files(f"files: {cells}", place, ids)
        if subject := own or topic:
            is_entry = topic and whole.lstrip().startswith(("-", "*")) and " " not in text
            remarks.check_files(f"files: {text}" if is_entry or _ON_FILES.search(heading) else text, place, subject)
    remarks.check_ends(about)
    _check_steps(steps, remarks)
    if first_wave and (late := remarks.reach.ahead_of_their_wave(in_waves(ranks))):
        remarks.report_order(*first_wave, late)
    if not first_wave and not any(task.waits_for for task in remarks.tasks):
        _check_only_order(prose, remarks)


def _is_step(line: str, heading: str) -> bool:
    return bool(_NUMBERED.match(line) and ON_SEQUENCE.search(heading)) and not _NO_ORDER.search(f"{heading} {line}")


def _check_steps(steps: Iterable[tuple[str, Location, str]], remarks: Remarks) -> None:
    """Each is a text, its place, and a task that the text puts after the one before."""
    for (_, _, early), (line, place, late) in pairwise(steps):
        if remarks.reach.unordered([late], [early]):
            remarks.report_order(line, place, [late])


def _check_listed_order(text: str, place: Location, remarks: Remarks) -> None:
    """As in "Order: T1, T2, T3"."""
    row = None if _NO_ORDER.search(text) else _IN_A_ROW.fullmatch(text)
    ids = row and remarks.names.listed(row[1])
    _check_steps(((text, place, id) for id in ids or ()), remarks)


def _check_only_order(prose: list[tuple[str, Location, str]], remarks: Remarks) -> None:
    """Where a table has no dependencies at all, a list or a drawing of its tasks may be all the order that it has."""
    listed: set[str] = set()
    on_order = False
    for text, place, heading in prose:
        label, colon, _ = text.partition(":")
        on_order = bool(_ON_ORDER.search(label)) or on_order if colon else on_order and text.startswith((" ", "-"))
        if _NO_ORDER.search(text):
            continue
        named = remarks.names.mentioned(text) if on_order or _ON_ORDER.search(heading) or "└" in text else []
        listed.update(named)
        if _IN_TURN.search(text) or (named and ("└" in text or len(listed) > 1)):
            if late := remarks.reach.unordered(remarks.by_id, remarks.by_id):
                remarks.report_order(text.strip(), place, late)
            return
