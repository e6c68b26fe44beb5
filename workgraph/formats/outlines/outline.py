"""An outline as it is written: its sections, its tasks, and the lines that belong to each."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache

from workgraph.fields import loose_id
from workgraph.formats.outlines.labels import Field, Kind
from workgraph.formats.reader import File, Sureness
from workgraph.formats.syntax.markdown import Fence, Line
from workgraph.lazy import cached_property, regex

PHASE = regex(r"\W*+(?:(?:phase|stage|epic|wave|batch|user story) \w{1,3}\b|US\d)", re.IGNORECASE)


@lru_cache(maxsize=1 << 16)
def id_key(id: str) -> str:
    """The same for `T001`, `T-1` and `TASK-01`."""
    return loose_id(id).replace("task", "t").replace("t-", "t")


@dataclass(eq=False)
class Section:
    title: str = ""
    level: int = 0
    line: int = 0
    parent: "Section | None" = None
    is_commentary: bool = False  # it speaks about the tasks, as "Notes" and "Dependencies" do
    is_on_order: bool = False
    fields: list[Field] = field(default_factory=list)

    @property
    def is_phase(self) -> bool:
        return self.level > 1 and not self.is_commentary and bool(PHASE.match(self.title))

    @cached_property
    def phase(self) -> "Section | None":
        """The outermost heading above that is called a phase, or else the outermost below the document's title."""
        above = [each for each in reversed(self.with_parents) if each.level > 1]
        return next((each for each in above if each.is_phase), above[0] if above else None)

    @cached_property
    def with_parents(self) -> list["Section"]:
        """Innermost first, and without the document itself."""
        return [self, *self.parent.with_parents] if self.parent else []


@dataclass(eq=False, slots=True)
class Item:
    """One task as it is written."""

    id: str
    head: re.Match[str]  # its first line, by the outline's shape
    line: int
    section: Section
    level: int  # as a heading, or 0 for a list entry
    indent: int
    box: str | None
    last_line: int
    parent: "Item | None" = None
    scope: str = ""  # what was put before its id to tell it from another phase's, such as "2."
    wrapped: list[Line] = field(default_factory=list)  # where its first line runs on below
    fields: list[Field] = field(default_factory=list)
    kinds: set[Kind] = field(default_factory=set)  # those of its fields, once all are read
    body: list[Line] = field(default_factory=list)  # every line below the first that is not blank
    prose: list[Line] = field(default_factory=list)  # those of them that are neither code nor part of a field

    @property
    def first_line(self) -> Line:
        return Line(self.line, self.head.string)

    @property
    def rest(self) -> str:
        """Its first line after the id."""
        return self.head.string[self.head.end() :]

    @property
    def words(self) -> str:
        """The same with the lines on which it runs on."""
        return " ".join([self.rest, *(line.text.strip() for line in self.wrapped)]) if self.wrapped else self.rest

    @property
    def title(self) -> str:
        """Those words up to the first field on its line."""
        has_inline = self.fields and self.fields[0].line == self.line
        return self.head.string[self.head.end() : self.fields[0].start] if has_inline else self.words

    @property
    def is_marked(self) -> bool:
        """Whether it is a heading or a checkbox, and no plain line."""
        return self.level > 0 or self.box is not None

    def is_under(self, other: "Item") -> bool:
        return self.id.startswith(f"{other.id}.") and self.parent is not None

    def labelled(self, *kinds: Kind) -> list[Field]:
        return [] if self.kinds.isdisjoint(kinds) else [each for each in self.fields if each.kind in kinds]


@dataclass
class Outline:
    file: File
    shape: re.Pattern[str]
    items: list[Item] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    loose: list[tuple[Line, Section]] = field(default_factory=list)  # the lines that belong to no task
    sureness: Sureness = Sureness.TOOL
    unclosed: Fence | None = None  # a code block that runs to the end of the file

    @property
    def title(self) -> str | None:
        return next((section.title for section in self.sections if section.level == 1), None)

    def disown(self, items: Collection[Item]) -> None:
        """Makes loose lines of items that are no tasks after all."""
        if items:
            self.items = [item for item in self.items if item not in items]
            self.loose += [(line, item.section) for item in items for line in (item.first_line, *item.body)]
            self.loose.sort(key=lambda each: each[0].number)
