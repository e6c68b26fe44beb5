"""An outline → a plan. What differs from tool to tool is a `Dialect`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from workgraph.formats.outlines.order import Order, top_to_bottom
from workgraph.formats.outlines.outline import Item, Outline
from workgraph.formats.outlines.references import References
from workgraph.formats.outlines.remarks import read_statements, warn_of_lost_tasks, warn_of_remarks
from workgraph.formats.outlines.status import BOXES
from workgraph.formats.outlines.tasks import tasks_of
from workgraph.formats.outlines.waits import in_fields, in_phrases
from workgraph.formats.reader import Candidate, File, Sureness
from workgraph.formats.shared.common import NO_TIME, Notes, finish, natural_order, text_of
from workgraph.formats.shared.values import State
from workgraph.formats.syntax.markdown import Line
from workgraph.grouping import grouped
from workgraph.model import NOTHING, Location, Plan, Task
from workgraph.wording import quote

_GUESSED = "Write sets are guessed from the files that each task names. It may only read some, or write others."
_BY_POSITION = (
    "The order is implied by the list: a task follows the one above it, unless the plan says that they may run "
    "together. That need not mean that it builds on that one."
)


@dataclass(frozen=True)
class Dialect:
    name: str
    outline: Callable[[File], Outline | None]  # None for a file that is not this tool's
    order: Callable[[Outline, Order], None] = lambda outline, order: top_to_bottom(order)
    boxes: Mapping[str, State] = field(default_factory=lambda: BOXES)  # what each mark in a checkbox means
    reads_what_it_edits: bool = False  # whether a file under "Modify:" is an input too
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

    def read(self, outline: Outline, states: Mapping[str, State] = NOTHING, notes: Notes | None = None) -> Plan:
        """`states` are those that the tool keeps in another file, by id, and `notes` what was found there."""
        file, notes, references = outline.file, notes or Notes(), References(outline)
        tasks = list(tasks_of(outline, self.boxes, states, references, notes, self.reads_what_it_edits))
        order = Order(outline.items, _with_parents(outline.items, tasks), references, notes)
        _from_relatives(references, order)
        _from_sections(outline, references, order)
        self.order(outline, order)
        read_statements(outline, order)
        warn_of_lost_tasks(outline, references, notes)
        if renamed := next((item for item in outline.items if item.id != item.head["id"]), None):
            wording = "The list does not give each task an id of its own, so they were numbered, as in {}."
            notes.add(wording, tasks[0].location, quote(renamed.id))
        if order.has_placed:
            notes.add(_BY_POSITION, tasks[0].location)
        if guessed := next((task for task in tasks if task.write_set_guessed), None):
            notes.add(_GUESSED, guessed.location)
        title = re.sub(r"(?i)^(?:implementation (?:plan|tasks)|tasks)\s*[:–—-]", "", outline.title or "")
        tasks = order.result()
        warn_of_remarks(outline, order, tasks)
        return finish(self.name, tasks, notes, [file], text_of(title))


def _with_parents(items: Sequence[Item], tasks: Sequence[Task]) -> list[Task]:
    """A parent is unfinished while a subtask is. If it names no files of its own, it only marks their end."""
    by_item = dict(zip(items, tasks, strict=True))
    for item in reversed(items):
        if item.parent:
            parent = by_item[item.parent]
            if not (parent.write_set or parent.duration is NO_TIME):
                parent = replace(parent, duration=NO_TIME, write_set=None)
            if by_item[item].status != "completed" and parent.status != "pending":
                parent = replace(parent, status="pending")
            by_item[item.parent] = parent
    return list(by_item.values())


def _from_relatives(references: References, order: Order) -> None:
    """The order that a task gets from its parents, from "Blocks:", and from the makers of its inputs."""
    for item, task in order.tasks.items():
        parent = item.parent
        if parent:
            order.require([task.id], [parent.id])
        while parent:
            inherited = [id for id in order.tasks[parent].depends_on if not id.startswith(f"{parent.id}.")]
            order.require(inherited, [task.id])
            parent = parent.parent
        if item.kinds.isdisjoint(("waits", "blocks", "inputs")):
            continue
        for mention in in_fields(item.labelled("waits"), references, ()) if not task.depends_on else ():
            if not mention.understood and mention.is_loose:
                order.unclear_gates.append((task.place_of("dependsOn"), mention.text, [task.id]))
        for mention in in_fields(item.labelled("blocks"), references, ()):
            order.require([task.id], mention.ids)
        for line in (line for each in item.labelled("inputs") for line in each.prose):
            order.require([id for id in references.named_in(line) if references.is_above(id, task.id)], [task.id])


def _from_sections(outline: Outline, references: References, order: Order) -> None:
    """What a phase waits for, each of its tasks waits for."""
    members = grouped((section, item) for item in outline.items for section in item.section.with_parents)
    ids = [item.id for item in outline.items]
    positions = {item: at for at, item in enumerate(outline.items)}
    for section, items in members.items():
        fields = [each for each in section.fields if each.kind == "waits" and each.line < items[0].line]
        above, own = ids[: positions[items[0]]] if fields else [], dict.fromkeys(item.id for item in items)
        title = Line(section.line, section.title)
        for mention in (*in_fields(fields, references, above), *in_phrases(title, references, above)):
            order.require([id for id in mention.ids if id not in own], own)
            if section.level > 1 and not (mention.understood and all(map(references.knows, mention.ids))):
                order.unclear_gates.append((Location(outline.file.name, mention.line), mention.text, list(own)))
