"""The order of a Spec Kit task list: what its phases, its [P] marks and its Dependencies section imply."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from workgraph import limits
from workgraph.formats.shared.common import NO_TIME, Notes, besides, unique
from workgraph.formats.tools.speckit.outline import Outline, Phase
from workgraph.formats.tools.speckit.phrases import ID, NO_ORDER, Ids, sentences, statements
from workgraph.model import Status, Task
from workgraph.wording import quote

_STORY = re.compile(r"\b(?:user story |US[- ]?)(\d{1,4})(?!\d)", re.IGNORECASE)
_MORE_THAN_STORIES = re.compile(rf"(?i)\b(?:all|previous|stories|phases? (?:[3-9]|\d\d)|US\d+[-–]\w+|{ID})\b")
_MOST_PAIRS = 10_000

Stage = list[Task]  # tasks that may run together: a run of [P] lines under one heading, or one unmarked task


def in_order(tasks: Sequence[Task], outline: Outline, ids: Ids, notes: Notes) -> list[Task]:
    """The tasks, one for each item of the outline, with their implied edges."""
    phases = _stages(tasks, outline)
    follows = _phase_order(phases, outline, notes)
    implied: dict[str, list[str]] = defaultdict(list)
    # A completed task leaves the graph, so the order must also hold among the unfinished ones alone.
    last: list[tuple[Sequence[str], Sequence[str]]] = []
    joins: list[Task] = []
    edges = 0
    for (_, stages), earlier in zip(phases, follows, strict=True):
        previous = unique(id for phase in earlier for id in last[phase][0])
        unfinished = unique(id for phase in earlier for id in last[phase][1])
        for stage in stages:
            if len(stage) * len(awaited := unique([*previous, *unfinished])) > _MOST_PAIRS:
                joins.append(join := _join(awaited, stage[0], bool(unfinished), notes))
                previous, unfinished = (join.id,), (join.id,) if unfinished else ()
            for task in stage:
                awaited = previous if task.status == "completed" else unique([*previous, *unfinished])
                limits.DEPENDENCIES.enforce(edges := edges + len(awaited), *task.location)
                implied[task.id] += awaited
            _compare_marks(stage, notes)
            previous = tuple(task.id for task in stage)
            unfinished = tuple(task.id for task in stage if task.status != "completed") or unfinished
        last.append((previous, unfinished))
    for late, early in _stated_edges(outline, ids, phases, follows):
        implied[late.id].append(early.id)
        wording = "The Dependencies section is read as ordering tasks that could otherwise run together: {}."
        notes.add(wording, late.location, f"{quote(late.id)} after {quote(early.id)}")
    if edges:
        notes.add(
            "The order is implied by the list: each task follows the one above it, and a run of [P] tasks under one "
            "heading may run together.",
            tasks[0].location,
        )
    return [
        replace(task, implied_depends_on=besides(implied[task.id], task.id, *task.depends_on)) for task in tasks
    ] + joins


def _join(awaited: tuple[str, ...], first: Task, pending: bool, notes: Notes) -> Task:
    """A milestone that stands for an edge between each pair of tasks in two long runs."""
    id = f"before {first.id}"
    notes.add("A milestone is added between two long runs of [P] tasks: {}.", first.location, quote(id))
    status: Status = "pending" if pending else "completed"
    return Task(id, implied_depends_on=awaited, duration=NO_TIME, status=status, location=first.location)


def _stages(tasks: Sequence[Task], outline: Outline) -> list[tuple[Phase, list[Stage]]]:
    phases = []
    for phase, members in groupby(zip(tasks, outline.items, strict=True), key=lambda pair: pair[1].phase):
        runs = groupby(members, key=lambda pair: pair[1].heading if pair[0].parallel_claim else -pair[1].line)
        phases.append((phase, [[task for task, _ in run] for _, run in runs]))
    return phases


def _compare_marks(stage: Stage, notes: Notes) -> None:
    together = {task.id for task in stage}
    for task in stage:
        if other := next((id for id in task.depends_on if id in together and id != task.id), None):
            wording = "A task is marked [P] but depends on its [P] neighbour, which is what counts: {}."
            notes.add(wording, task.place_of("dependsOn"), f"{quote(task.id)} on {quote(other)}")


def _phase_order(phases: Sequence[tuple[Phase, list[Stage]]], outline: Outline, notes: Notes) -> list[list[int]]:
    """The phases that each one directly follows. A story follows another unless the file says what it needs."""
    needs = _story_needs(outline)
    follows: list[list[int]] = []
    foundation: list[int] = []
    stories: dict[str, int] = {}
    loose_ends: dict[int, None] = {}
    for position, (phase, stages) in enumerate(phases):
        named = _STORY.findall(phase.title or "")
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
            notes.add(wording, stages[0][0].location, f"US{story}")
        follows.append(earlier)
        for other in earlier:
            loose_ends.pop(other, None)
        loose_ends[position] = None
        if story:
            stories[story] = position
        else:
            foundation = [position]
    return follows


def _story_needs(outline: Outline) -> dict[str, set[str]]:
    """From lines such as "User Story 2 (P2): Can start after Foundational. Depends on US1."."""
    needs: dict[str, set[str]] = {}
    unclear = set()
    for _, line in outline.on_order:
        subject, _, rest = line.partition(":")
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


def _stated_edges(
    outline: Outline, ids: Ids, phases: Sequence[tuple[Phase, list[Stage]]], follows: Sequence[Sequence[int]]
) -> Iterator[tuple[Task, Task]]:
    """Each waiting and awaited task of the Dependencies section that the list leaves unordered.

    Free text is easily misread, so it never overrules the list.
    """
    above: list[int] = []  # for each phase, a bit for each that comes before it
    for earlier in follows:
        above.append(0)
        for other in earlier:
            above[-1] |= above[other] | 1 << other
    places = {
        task.id: (phase, step, task)
        for phase, (_, stages) in enumerate(phases)
        for step, stage in enumerate(stages)
        for task in stage
    }

    def by_phase(text: str, latest: bool) -> dict[int, list[tuple[int, Task]]]:
        """Of the tasks that it names in each phase, those of the first or last stage: the list orders the rest."""
        named = defaultdict(list)
        for phase, step, task in (places[id] for id in ids.named_in(text) if id in places):
            named[phase].append((step, task))
        ends = {phase: (max if latest else min)(step for step, _ in found) for phase, found in named.items()}
        return {phase: [entry for entry in found if entry[0] == ends[phase]] for phase, found in named.items()}

    pairs = 0
    stated = ((line, pair) for line, text in outline.on_order for part in sentences(text) for pair in statements(part))
    for line, (early_text, late_text) in stated:
        early, late = by_phase(early_text, latest=True), by_phase(late_text, latest=False)
        for phase, firsts in early.items():
            for other, thens in late.items():
                apart = not (above[phase] >> other & 1 or above[other] >> phase & 1)
                unordered = firsts[0][0] == thens[0][0] if phase == other else apart
                pairs += len(firsts) * len(thens) if unordered else 1
                limits.DEPENDENCIES.enforce(pairs, firsts[0][1].location.file, line)
                if unordered:
                    yield from (
                        (then, first)
                        for _, then in thens
                        for _, first in firsts
                        if first is not then and first.id not in then.depends_on
                    )
