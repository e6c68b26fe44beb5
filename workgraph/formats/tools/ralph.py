"""Ralph's prd.json: user stories, which one agent takes one at a time in order of priority."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import partial

from workgraph.errors import ReadError
from workgraph.formats.reader import Candidate, File, damaged, unfinished_first
from workgraph.formats.shared.common import Notes, finish, joined, one_after_another, state_of, text_of, unique
from workgraph.formats.shared.entries import dependency_key, identified, lines_of, references, with_other_fields
from workgraph.formats.shared.file_lists import with_named_files
from workgraph.formats.shared.values import State
from workgraph.formats.syntax.document import Record
from workgraph.model import Location, Plan, Task
from workgraph.wording import quote

STORY_KEYS = ("userStories", "user_stories", "stories")
_PRIORITY_WORDS = {"critical": 0, "high": 1, "medium": 2, "low": 3}


def find(files: Sequence[File]) -> Iterator[Candidate]:
    found = []
    for file in files:
        marked = '"passes"' in file.text or file.name.endswith("prd.json") or file.told
        if file.syntax != "json" or not (marked or file.alone):
            continue
        try:
            document = file.document
        except ReadError as error:
            found += [(True, damaged(file, error))] if marked else []
            continue
        keys = STORY_KEYS if marked else STORY_KEYS[:2]
        key = next((key for key in keys if isinstance(document, Record) and isinstance(document.get(key), list)), None)
        if key and (file.told or "tasks" not in document):
            finished = all(isinstance(story, Record) and story.get("passes") is True for story in document[key])
            found.append((finished, Candidate(file.name, (file.name,), partial(_read, file, key))))
    return unfinished_first(found)


def _read(file: File, key: str) -> Plan:
    notes = Notes()
    stories = identified(file.document, key, file, notes)
    for other in (other for other in STORY_KEYS if other != key and file.document.get(other)):
        place = Location(file.name, file.document.line_of(other))
        notes.not_read(f"Only {key} is read. Move the stories under {{}} there.", place, other, may_hide_edge=True)
    stories.sort(key=lambda story: _rank(story[0], story[1], file, notes))
    tasks = one_after_another([_task(id, story, file, notes) for id, story in stories])
    return finish("ralph", tasks, notes, [file], text_of(file.document.get("project")))


def _rank(id: str, story: Record, file: File, notes: Notes) -> float:
    priority = (text_of(story.get("priority")) or "").casefold()
    if number := re.fullmatch(r"p?(-?\d++(?:\.\d++)?)", priority):
        return float(number[1])
    if priority and priority not in _PRIORITY_WORDS:
        place = Location(file.name, story.line_of("priority"))
        notes.not_read("A story whose priority is not a number is put last: {}.", place, quote(id), id)
    return _PRIORITY_WORDS.get(priority, math.inf)


def _task(id: str, story: Record, file: File, notes: Notes) -> Task:
    location, waits = Location(file.name, story.line), dependency_key(story)
    criteria_key = "acceptance_criteria" if "acceptance_criteria" in story else "acceptanceCriteria"
    written = story.get(criteria_key)
    criteria = unique(map(joined, written if isinstance(written, list) else [written]))
    title = text_of(story.get("title"))
    status, hold = State("completed") if story.get("passes") is True else _unfinished(id, story, location, notes)
    task = Task(
        id,
        title,
        depends_on=references(id, story, waits, file, notes),
        check=criteria or None,
        status=status,
        hold=hold,
        description=joined(story.get("description"), story.get("notes")),
        location=location,
        lines=lines_of(story, id="id", dependsOn=waits, check=criteria_key, status="passes"),
    )
    read = ("id", "title", "description", "notes", "passes", "status", criteria_key, waits)
    return with_other_fields(with_named_files(task, [title or "", *criteria], notes), story, read, notes)


def _unfinished(id: str, story: Record, location: Location, notes: Notes) -> State:
    """Ralph goes by `passes` alone, so a status can complete only a story that lacks it."""
    if not isinstance(story.get("passes"), bool | None):
        notes.not_read("passes is neither true nor false, so {} counts as pending.", location, quote(id), id)
    state = state_of(text_of(story.get("status")), location, notes, id)
    return State("pending") if state.status == "completed" and "passes" in story else state
