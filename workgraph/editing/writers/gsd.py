"""GSD keeps dependencies and files in each plan's front matter, where the wave has to follow the dependencies."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from workgraph.editing.writers import Revision, TaskChange, entries
from workgraph.formats.reader import File
from workgraph.formats.shared.front_matter import FrontMatter
from workgraph.formats.tools.gsd_references import PlanNames, declared_wave
from workgraph.model import Location, Task
from workgraph.relations import graph_of

_NEW_PLAN = """---
wave: {wave}
depends_on: []
files_modified: []
autonomous: true
---

<objective>
{title}
</objective>

<tasks>
<task type="auto">
  <name>{title}</name>
  <action>{action}</action>
</task>
</tasks>
"""


def write(revision: Revision) -> Mapping[str, str]:
    revision = _with_new_plans(revision)
    rewired = [change for change in revision.changed if entries.dependencies(change)]
    tasks = revision.plan.tasks if rewired else ()
    fronts = {task.id: FrontMatter(File(task.location.file, revision.texts[task.location.file])) for task in tasks}
    written = entries.set_in_each_file(revision, partial(_values, revision, PlanNames(fronts)))
    for id, wave in _moved_waves(revision, rewired, fronts):
        name, text = fronts[id].file.name, fronts[id].file.text
        written[name] = entries.set_front_matter(written.get(name, text), {"wave": wave})
    return written


def _with_new_plans(revision: Revision) -> Revision:
    """Each new task gets an empty plan file, and is then a change like any other."""
    texts, blanks = dict(revision.texts), []
    wave = min((task.wave for task in revision.plan.tasks if task.wave is not None), default=1)
    for task in revision.added:
        if re.fullmatch(r"\d[\w.-]*", task.id) and (name := entries.new_file(revision, f"{task.id}-PLAN.md")):
            title, action = (html.escape(text, quote=False) for text in (task.label, task.description or task.label))
            texts[name] = _NEW_PLAN.format(wave=wave, title=title, action=action)
            blanks.append(TaskChange(Task(task.id, location=Location(name)), task))
    plan = replace(revision.plan, tasks=(*revision.plan.tasks, *(old for old, _ in blanks)))
    return Revision(plan, texts, [*revision.changed, *blanks])


def _values(revision: Revision, names: PlanNames, change: TaskChange) -> entries.Values:
    files = entries.files(change)
    deletes = files and "files_deleted" in revision.texts[change.old.location.file]
    return {
        "depends_on": entries.dependencies(change, lambda text: names.resolve(text, change.old.id) or text),
        "files_modified": files,
        "files_deleted": files._replace(added=()) if files and deletes else None,
    }


def _moved_waves(
    revision: Revision, rewired: list[TaskChange], fronts: Mapping[str, FrontMatter]
) -> Iterator[tuple[str, int]]:
    """Each plan whose dependencies changed or moved goes into the wave after the last of them."""
    waves = {id: wave for id, front in fronts.items() if (wave := declared_wave(front)) is not None}
    if not waves:
        return
    first = min(waves.values())
    moved: set[str] = set()
    tasks = {task.id: task for task in revision.plan.tasks} | {old.id: new for old, new in rewired}
    graph = graph_of(list(tasks.values()))
    ids, reconsidered = list(tasks), {change.old.id for change in rewired}
    for id in (ids[node] for node in graph.order if ids[node] in waves):
        awaited = [other for other in tasks[id].depends_on if other in waves]
        if id in reconsidered or not moved.isdisjoint(awaited):
            wave = max((waves[other] + 1 for other in awaited), default=first)
            if wave != waves[id]:
                waves[id] = wave
                moved.add(id)
                yield id, wave
