"""An outline → a plan. What differs from tool to tool is a `Dialect`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from workgraph.formats.outlines.order import Order, top_to_bottom
from workgraph.formats.outlines.outline import Item, Outline, Section
from workgraph.formats.outlines.references import References
from workgraph.formats.outlines.remarks import read_statements, warn_of_lost_tasks
from workgraph.formats.outlines.tasks import BOXES, steps_of, task_of
from workgraph.formats.outlines.waits import Mention, awaited, in_fields, in_phrases, written_on
from workgraph.formats.reader import Candidate, File, Sureness
from workgraph.formats.shared.common import NO_TIME, Notes, finish, natural_order, text_of, unique
from workgraph.formats.shared.prose import without_bullet
from workgraph.formats.shared.values import State
from workgraph.formats.syntax.markdown import Line
from workgraph.model import Location, Plan, Task
from workgraph.wording import quote

_GUESSED = "Write sets are guessed from the files that each task names. It may only read some, or write others."
_BY_POSITION = (
    "The order is implied by the list: a task follows the one above it, unless the plan says that they may run "
    "together. That need not mean that it builds on that one."
)
_NO_ID = "A dependency that names no task is left out: {}."


@dataclass(frozen=True)
class Dialect:
    name: str
    outline: Callable[[File], Outline | None]  # None for a file that is not this tool's
    order: Callable[[Outline, Order], None] = lambda outline, order: top_to_bottom(order)
    boxes: Mapping[str, State] = field(default_factory=lambda: BOXES)  # what each mark in a checkbox means
    # How to add a dependency to a task that has none.
    waits_label: str | None = None  # a line with `{}` for the ids, or None for "(depends on …)" in its title

    def find(self, files: Sequence[File]) -> Iterator[Candidate]:
        for outline in self.outlines(files):
            name, doubtful = outline.file.name, outline.sureness == Sureness.DOUBTFUL
            yield Candidate(name, (name,), partial(self.read, outline), doubtful=doubtful, sureness=outline.sureness)

    def outlines(self, files: Sequence[File]) -> list[Outline]:
        """The likeliest first: the first by name that has work left."""
        found = [outline for outline in map(self.outline, files) if outline and outline.items]

        def likelihood(outline: Outline) -> tuple[bool, bool, str]:
            finished = all((item.box or "").strip() in ("x", "X") for item in outline.items)
            return not outline.file.name.endswith("tasks.md"), finished, natural_order(outline.file.name)

        return sorted(found, key=likelihood)

    def read(self, outline: Outline, revise: Callable[[list[Task], Notes], list[Task]] | None = None) -> Plan:
        """`revise` adds what the tool keeps in other files."""
        file, notes, references = outline.file, Notes(), References(outline)
        tasks = _tasks(outline, self.boxes, references, notes)
        order = Order(outline.items, _with_parents(outline.items, revise(tasks, notes) if revise else tasks), notes)
        _inherit(outline, references, order)
        self.order(outline, order)
        read_statements(outline, references, order)
        warn_of_lost_tasks(outline, references, notes)
        if order.has_placed:
            notes.add(_BY_POSITION, tasks[0].location)
        if guessed := next((task for task in tasks if task.write_set_guessed), None):
            notes.add(_GUESSED, guessed.location)
        title = re.sub(r"(?i)^(?:implementation (?:plan|tasks)|tasks)\s*[:–—-]", "", outline.title or "")
        return finish(self.name, order.result(), notes, [file], text_of(title))


def _is_loose(mention: Mention) -> bool:
    """Whether its label is as often about tools and settings as about tasks."""
    return bool(mention.field and not mention.ids and re.match("after|requires|needs|prereq", mention.field.label))


def _tasks(outline: Outline, boxes: Mapping[str, State], references: References, notes: Notes) -> list[Task]:
    file, tasks = outline.file, []
    lines = file.text.split("\n")
    earlier: list[str] = []
    for item in outline.items:
        mentions = written_on(item, references, earlier)
        earlier.append(item.id)
        for mention in mentions:
            if not mention.understood and not _is_loose(mention):
                place = Location(file.name, mention.line)
                notes.not_read(_NO_ID, place, f"{quote(mention.text)} of {quote(item.id)}", item.id, may_hide_edge=True)
        text = lines[item.line - file.first_line : item.last_line - file.first_line + 1]
        task = task_of(item, text, file.name, boxes, notes)
        phase = item.section.phase
        above = item.section.with_parents()
        tests = [each for section in above for each in section.fields if each.label.startswith("independent test")]
        # The phase's test also holds for a task whose only check is a clause of its sentence.
        test = (
            None if "check" in (task.lines or ()) or not tests else text_of(without_bullet("".join(tests[0].prose[:1])))
        )
        tasks.append(
            replace(
                task,
                depends_on=unique(id for mention in mentions for id in awaited(item, mention)),
                group=task.group or (item.parent.id if item.parent else text_of(phase.title) if phase else None),
                check=unique([*(task.check or ()), test]) or None,
            )
        )
    # Steps that were left unticked further up are more likely forgotten than under way.
    at = next((at for at in reversed(range(len(tasks))) if any(steps_of(outline.items[at]))), None)
    if at is not None and outline.items[at].level and not outline.items[at].labelled("status"):
        tasks[at] = (
            replace(tasks[at], status="running") if tasks[at].status == "pending" and not tasks[at].hold else tasks[at]
        )
    return tasks


def _with_parents(items: Sequence[Item], tasks: Sequence[Task]) -> list[Task]:
    """A parent is unfinished while a subtask is. If it names no files of its own, it only marks their end."""
    by_item = dict(zip(items, tasks, strict=True))
    for item in reversed(items):
        if item.parent:
            parent = by_item[item.parent]
            if not parent.write_set:
                parent = replace(parent, duration=NO_TIME, write_set=None)
            if by_item[item].status != "completed" and parent.status != "pending":
                parent = replace(parent, status="pending")
            by_item[item.parent] = parent
    return list(by_item.values())


def _inherit(outline: Outline, references: References, order: Order) -> None:
    """The order that is stated elsewhere than in a task's own dependencies: by its parent, its phase or its blocker."""
    by_id = {task.id: task for task in order.tasks.values()}
    members: dict[Section, list[Task]] = defaultdict(list)
    for item, task in order.tasks.items():
        for section in item.section.with_parents():
            members[section].append(task)
        parent = item.parent
        if parent:
            order.require([task.id], [order.tasks[parent]])
        while parent:
            above = order.tasks[parent].depends_on
            order.require([id for id in above if id in by_id and not id.startswith(f"{parent.id}.")], [task])
            parent = parent.parent
        for mention in in_fields(item.labelled("waits"), references, ()) if not task.depends_on else ():
            if not mention.understood and _is_loose(mention):
                order.unclear_gates.append((task.place_of("dependsOn"), mention.text, [task]))
        for mention in in_fields(item.labelled("blocks"), references, ()):
            order.require([task.id], [by_id[id] for id in mention.ids if id in by_id])
        for line in (line for each in item.labelled("inputs") for line in each.prose):
            made_by = (id for id in references.named_in(line) if id in by_id)
            order.require([id for id in made_by if by_id[id].location < task.location], [task])
    ids = [item.id for item in outline.items]
    positions = {id: at for at, id in enumerate(ids)}
    for section, tasks in members.items():
        fields = [each for each in section.fields if each.kind == "waits" and each.line < (tasks[0].location.line or 0)]
        earlier = ids[: positions[tasks[0].id]] if fields else []
        title = Line(section.line, section.title)
        for mention in (*in_fields(fields, references, earlier), *in_phrases(title, references, earlier)):
            own = {task.id for task in tasks}
            order.require([id for id in mention.ids if id in by_id and id not in own], tasks)
            if section.level > 1 and not (mention.understood and by_id.keys() >= set(mention.ids)):
                order.unclear_gates.append((Location(outline.file.name, mention.line), mention.text, tasks))
