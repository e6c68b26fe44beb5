"""BMAD's `epics.md`: `### Story 1.2: Name` under `## Epic 1`, run in order. Status is in `sprint-status.yaml`."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from workgraph.errors import ReadError
from workgraph.formats.outlines.outline import Outline, id_key
from workgraph.formats.outlines.parsing import parse
from workgraph.formats.outlines.reading import Dialect
from workgraph.formats.outlines.shapes import headings
from workgraph.formats.reader import Candidate, File
from workgraph.formats.shared.common import UNKNOWN_STATUS, Notes, text_of
from workgraph.formats.shared.values import State, state_named
from workgraph.formats.syntax.document import Record
from workgraph.lazy import regex
from workgraph.model import Location, Plan, Source
from workgraph.wording import quote

STATUS_FILE = "sprint-status.yaml"
_EPIC = regex(r"^#{1,4} \W*+Epic \d", re.MULTILINE)
_STORY_KEY = regex(r"(?:story-)?(\d++[a-z]?)[-.](\d++[a-z]?)(?:-|$)", re.IGNORECASE)
_OWN_STATES = dict.fromkeys(("ready-for-dev", "drafted", "contexted"), State("pending"))


def _outline(file: File) -> Outline | None:
    is_marked = (file.alone or "epic" in file.path.casefold()) and _EPIC.search(file.text)
    return parse(file, headings("Story")) if file.told or is_marked else None


BMAD = Dialect("bmad", _outline, waits_label="**Depends on:** {}")


def find(files: Sequence[File]) -> Iterator[Candidate]:
    sprints = [file for file in files if file.name.endswith(STATUS_FILE)]
    outlines = BMAD.outlines([file for file in files if "Story " in file.text and file not in sprints])
    for outline in sorted(outlines, key=lambda each: not each.file.name.endswith("epics.md")):
        name = outline.file.name
        sprint = max(sprints, key=lambda file: len(posixpath.commonpath([f"/{file.name}", f"/{name}"])), default=None)
        yield Candidate(name, (name, sprint.name) if sprint else (name,), partial(_read, outline, sprint))


def _read(outline: Outline, sprint: File | None) -> Plan:
    notes = Notes()
    if not sprint:
        wording = f"Statuses are kept in {STATUS_FILE}. To see them, give the folder that holds both files."
        notes.add(wording, Location(outline.file.name, outline.items[0].line))
        return BMAD.read(outline, notes=notes)
    plan = BMAD.read(outline, _states(sprint, [item.id for item in outline.items], notes), notes)
    return replace(plan, source=Source({**plan.source.files, sprint.name: sprint.text}))


def story_keys(sprint: File) -> tuple[Record, dict[str, str]]:
    """The statuses, and the key of each story among them by its loose id: `1-2-sign-in` for 1.2."""
    statuses = sprint.document.get("development_status") if isinstance(sprint.document, Record) else None
    if not isinstance(statuses, Record):
        raise ReadError('It has no "development_status" with a line for each story.', sprint.name, 1)
    return statuses, {id_key(f"{found[1]}.{found[2]}"): key for key in statuses if (found := _STORY_KEY.match(key))}


def _states(sprint: File, ids: Sequence[str], notes: Notes) -> dict[str, State]:
    try:
        statuses, keys = story_keys(sprint)
    except ReadError as error:
        notes.not_read("The statuses cannot be read. {}", Location(sprint.name, error.line), error.cause)
        return {}
    states, lines = {}, statuses.lines()
    known = {id_key(id): id for id in ids}
    epics = {story.partition(".")[0] for story in known}
    for story, key in keys.items():
        word, place = text_of(statuses[key]) or "pending", Location(sprint.name, lines.get(key))
        state = _OWN_STATES.get(word) or state_named(word)
        if story in known and state:
            states[known[story]] = state
        elif story in known:
            notes.not_read(UNKNOWN_STATUS, place, quote(word), known[story])
        elif story.partition(".")[0] in epics and state != State("completed"):
            notes.not_read("An unfinished story is not among the epics, and is left out: {}.", place, quote(key))
    return states
