"""Spec Kit's tasks.md: a checklist with lines such as `- [ ] T001 [P] [US1] Add the model in src/models.py`."""

import re
from itertools import groupby

from workgraph.formats.outlines.order import Ends, Order
from workgraph.formats.outlines.outline import Outline
from workgraph.formats.outlines.parsing import parse, parse_unnumbered
from workgraph.formats.outlines.reading import Dialect
from workgraph.formats.outlines.shapes import WORK_PACKAGE, shape
from workgraph.formats.reader import File, Sureness
from workgraph.formats.shared.order_words import NO_ORDER
from workgraph.formats.shared.prose import first_heading
from workgraph.lazy import regex

_ID = (
    r"T(?:\d-(?=\d{3})|(?:ASK)?-?)[0-9]++"
    r"(?:[a-zA-Z]\d?|[._]\d++|(?<=\d{3})[.-][A-Za-z\d](?![A-Za-z0-9]))*+(?![A-Za-z0-9])"
)
_TASK = shape(
    r"(?(hashes)(?:\d[\d.]*+ )?)"
    r"(?P<ordinal>\**+(?:Task|Step) \d[\w.]*+[*: ]*+[(\[](?=[\w.-]++[)\]]))?"  # "Task 5 (T005)"
    r"(?:[^\w\[]|\[(?!T(?:ASK)?-?\d)[\w /-]{1,20}\]|\[(?=T)|_|Task )*+"
    rf"(?P<id>{_ID}(?:-[A-Z]{{2,}}+\d?(?!-\d))?)(?(ordinal)[)\]])",
    start=r"(?=[ \t]*+(?:[-+#\[\dT]|\* |\*\[|\*\*T))",
)
_SIGN = regex(r"^[ \t]*+(?:[-*+#\[]|\d++[.)]|(?=T)).{0,40}?T(?:ASK)?-?\d", re.MULTILINE)
_STORY = regex(r"\b(?:user story |US[- ]?)(\d{1,4})(?!\d)", re.IGNORECASE)
_MORE_THAN_STORIES = regex(rf"(?i)\b(?:all|previous|stories|phases? (?:[3-9]|\d\d)|US\d+[-–]\w+|{_ID})\b")


def _outline(file: File) -> Outline | None:
    if not file.told and WORK_PACKAGE.search(file.text):
        return None
    outline = parse(file, _TASK) if _SIGN.search(file.text) else Outline(file, _TASK)
    if any(item.box is not None for item in outline.items):
        outline.sureness = Sureness.LIST
    # Other documents have a heading or a bullet "T1" too, so without checkboxes it takes Spec Kit's long ids.
    elif sum(bool(re.search(r"\d{3}", item.id)) for item in outline.items) > 1 or (file.told and outline.items):
        # Plain lines beside a diagram are more likely remarks on it.
        is_remarks = "```mermaid" in file.text and not any(item.is_marked for item in outline.items)
        outline.sureness = Sureness.DOUBTFUL if is_remarks else Sureness.LOOSE_LIST
    elif not any(item.is_marked for item in outline.items):
        return _numbered(file)
    else:
        return None
    return outline


def _numbered(file: File) -> Outline | None:
    """A list with no ids. Any README or pull request has checkboxes, so it must also say that they are tasks."""
    signs = [file.name.casefold().endswith("tasks.md"), "] [P] " in file.text, file.alone, bool(file.told)]
    if not any(signs):
        return None
    if sum(signs) < 2 and not re.search(r"(?i)\btasks\b|\btask (?:list|breakdown)", first_heading(file.text) or ""):
        return None
    return parse_unnumbered(file, Sureness.DOUBTFUL)


def _order(outline: Outline, order: Order) -> None:
    """Phase follows phase. A story runs beside another only where the file says what it needs."""
    needs = _story_needs(outline)
    ends: list[Ends] = []  # by phase
    foundation: list[int] = []
    stories: dict[str, int] = {}
    loose_ends: dict[int, None] = {}
    for position, (phase, items) in enumerate(groupby(order.work, key=lambda item: item.section.phase)):
        named, stages = _STORY.findall(phase.title if phase else ""), order.stages(items)
        story = named[0] if len(named) == 1 and named[0] not in stories else None
        earlier = list(loose_ends)
        if story in needs and needs[story] <= stories.keys():
            # One that comes before the last shared phase is finished by then.
            needed = sorted(stories[other] for other in needs[story])
            earlier = [other for other in needed if other > max(foundation, default=-1)] or foundation
        if story and stories:
            wording = (
                "Stories run one after another, as the implement command runs them: {}."
                if position - 1 in earlier
                else "As the Dependencies section allows, these stories do not wait for the one above them: {}."
            )
            order.notes.add(wording, stages[0][0].location, f"US{story}")
        ends.append(order.in_turn(stages, [ends[other] for other in earlier]))
        for other in earlier:
            loose_ends.pop(other, None)
        loose_ends[position] = None
        if story:
            stories[story] = position
        else:
            foundation = [position]


def _story_needs(outline: Outline) -> dict[str, set[str]]:
    """From lines such as "User Story 2 (P2): Can start after Foundational. Depends on US1."."""
    needs: dict[str, set[str]] = {}
    unclear = set()
    for line in (line for line, section in outline.loose if section.is_on_order and not line.level):
        subject, _, rest = line.text.partition(":")
        stories = _STORY.findall(subject)
        if len(stories) != 1 or not re.search(r"(?i)after|depend|requires", rest):
            continue
        clauses = [clause for clause in re.split(r" [-–—] |[.;(] ?|\bbut\b", rest) if not NO_ORDER.search(clause)]
        needed = needs.setdefault(stories[0], set())
        needed.update(other for clause in clauses for other in _STORY.findall(clause) if other != stories[0])
        named = needed or re.search(r"(?i)foundation|set-?up|phase [12]\b|independent|no dep", rest)
        if not named or any(map(_MORE_THAN_STORIES.search, clauses)):
            unclear.add(stories[0])
    return {story: needed for story, needed in needs.items() if story not in unclear}


SPECKIT = Dialect("speckit", _outline, _order)
find = SPECKIT.find
