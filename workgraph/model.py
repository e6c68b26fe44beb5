"""A plan as it was written, faults included, and the findings made about it."""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, make_dataclass
from operator import attrgetter
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning", "info"]
Status = Literal["pending", "running", "completed", "failed"]

Record = tuple[tuple[str, str], ...]  # questions about a repository, each with its answer; see `repository.facts`

NOTHING: Mapping[Any, Any] = MappingProxyType({})


class Location(NamedTuple):
    file: str = ""
    line: int | None = None  # from 1; None for a plan that was given as Python data


class Duration(NamedTuple):
    amount: float  # minutes if `timed`, else the bare number; a range counts as its midpoint
    timed: bool
    text: str  # as written, and readable again
    spread: float = 0  # how far each end of a range lies from `amount`


class Usage(NamedTuple):
    """A figure that was not given is None, never zero."""

    calls: float | None = None
    tokens: float | None = None
    cost_units: float | None = None


class Source(NamedTuple):
    """All that it takes to read one plan again: its own files as text, by name, and which plan in them it is."""

    files: Mapping[str, str] = NOTHING
    choice: str | None = None
    format: str | None = None  # named by the user, in place of the guess
    folder: str = ""  # where the files lie on disk, from the working directory; never part of what is shared
    facts: Record = ()  # what the repository showed to whoever shared the plan

    def path_of(self, name: str) -> str:
        """The path to one of the files from the working directory."""
        return f"{self.folder.rstrip('/')}/{name}" if self.folder and name else name

    def locate(self, location: Location) -> Location:
        return Location(self.path_of(location.file), location.line)


@dataclass(frozen=True, slots=True, kw_only=True)
class Written:
    """What a plan, a task and an agent have in common: a place in a file, and fields of the user's own."""

    location: Location = field(default=Location(), compare=False)
    lines: Mapping[str, int] | None = field(default=None, compare=False)  # by field name, such as "dependsOn"
    own_fields: Mapping[str, Any] | None = field(default=None, hash=False)
    unreadable: tuple[str, ...] = ()  # the fields whose value was bad, and so holds its default

    def place_of(self, name: str) -> Location:
        """Where a field is written, or else where its owner is."""
        return Location(self.location.file, (self.lines or NOTHING).get(name, self.location.line))


@dataclass(frozen=True, slots=True)
class Task(Written):
    """`None` in a list field means unknown; an empty tuple means "declared, and there are none"."""

    id: str
    title: str | None = None
    kind: str | None = None
    depends_on: tuple[str, ...] = ()
    inputs: tuple[str, ...] | None = None
    outputs: tuple[str, ...] | None = None
    write_set: tuple[str, ...] | None = None
    resources: tuple[str, ...] = ()
    check: tuple[str, ...] | None = None
    max_attempts: int = 1
    idempotent: bool = True
    duration: Duration | None = None
    fan_out: int = 1
    status: Status = "pending"
    agent: str | None = None
    usage: Usage | None = None
    group: str | None = None
    implied_depends_on: tuple[str, ...] = ()  # one that names no task is only a warning
    write_set_guessed: bool = False
    description: str | None = None  # the task's own text
    hold: str | None = None  # the status, such as "blocked" or "deferred", that keeps a pending task from starting
    failure_rate: float | None = None  # of one attempt
    # Those of `implied_depends_on` that rest on nothing but the order of a list.
    by_position: tuple[str, ...] = field(default=(), compare=False)
    wave: int | None = field(default=None, compare=False)  # where the plan's own tool runs one wave after another
    # Why the plan's own tool would run this beside the tasks with the same claim: "marked [P]", "in wave 2".
    parallel_claim: str | None = field(default=None, compare=False)

    @property
    def label(self) -> str:
        return self.title or self.id

    @property
    def text(self) -> str:
        return f"{self.title or ''}\n{self.description or ''}"

    @property
    def waits_for(self) -> tuple[str, ...]:
        """Its dependencies, written and implied."""
        implied = self.implied_depends_on
        return tuple(dict.fromkeys(self.depends_on + implied)) if implied else self.depends_on

    @property
    def is_milestone(self) -> bool:
        return self.duration is not None and self.duration.amount == 0 and not self.write_set


@dataclass(frozen=True, slots=True)
class Agent(Written):
    """A list that is `None` allows everything; an empty one allows nothing."""

    id: str
    instances: int = 1
    accepts: tuple[str, ...] | None = None
    allowed_write_prefixes: tuple[str, ...] | None = None
    allowed_handoffs: tuple[str, ...] | None = None


class Finding(NamedTuple):
    rule: str
    severity: Severity
    message: str
    tasks: tuple[str, ...] = ()
    location: Location = Location()
    path: str | None = None  # the contested path, resource, input or output
    field: str | None = None  # the field at fault, as "dependsOn", "agents.instances" or "budget"
    value: str | None = None  # the entry of that field that is at fault
    suggestion: str | None = None  # what was probably meant instead
    may_hide_edge: bool = False  # what could not be read may be a dependency of `tasks`, or of any task if it has none


@dataclass(frozen=True, slots=True)
class Plan(Written):
    """May hold a broken graph: judging it is the job of `workgraph.analyze`."""

    tasks: tuple[Task, ...] = ()
    agents: tuple[Agent, ...] = ()
    title: str | None = None
    budget: Usage | None = None
    shared_writes: tuple[str, ...] = ()
    format: str = "python"
    findings: tuple[Finding, ...] = field(default=(), compare=False)  # what the reader could not read, or guessed
    source: Source = field(default=Source(), compare=False)
    choices: tuple[str, ...] = field(default=(), compare=False)  # every plan in the input, where it held several
    side_file: str = field(default="", compare=False)  # its name in the source, or the name that it would get
    without_side: "Plan | None" = field(default=None, compare=False)  # as its own files give it, if it has a side file


def shared_files(first: str, second: str) -> str:
    """The resource that stands for the files which a plan says that two tasks share, without naming them."""
    return f"files shared by {first} and {second}"


DEFAULTS = {each.name: each.default for model in (Plan, Agent, Task) for each in fields(model)}  # by attribute
values_of_task = attrgetter(*(each.name for each in fields(Task)))
_SETTABLE = [(each.name, Any, None if each.default is MISSING else each.default) for each in fields(Task)]


class _Unfrozen(Task):
    """A frozen dataclass fills its fields several times as slowly as a plain one, and a plan has very many tasks."""

    __slots__ = ()
    __setattr__, __delattr__ = object.__setattr__, object.__delattr__
    __init__ = make_dataclass("Plain", _SETTABLE, repr=False, eq=False).__init__  # type: ignore[misc]


def make_task(*values: Any, **given: Any) -> Task:
    """As `Task(**given)`, or the reverse of `values_of_task`."""
    task: Task = _Unfrozen(*values, **given)
    task.__class__ = Task
    return task
