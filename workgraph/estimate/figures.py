"""What an estimate holds. Every time is in `Estimate.unit`, and every per-task list is by node."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from workgraph.model import Usage

Unit = Literal["minutes", "units", "steps"]


class Slot(NamedTuple):
    """One worker's turn. Milestones have none."""

    task: str
    role: str  # the id of one of the plan's own agents, or "" where agents are interchangeable
    instance: int  # from 1
    start: float
    end: float

    @property
    def agent(self) -> str:
        """`2`, or `builder#2`."""
        return f"{self.role}#{self.instance}" if self.role else str(self.instance)


class Point(NamedTuple):
    agents: int
    finish: float  # of a real schedule
    lower_bound: float  # proven; where the two are equal, the schedule is optimal


class Schedule(NamedTuple):
    agents: int
    finish: float
    lower_bound: float
    wave_finish: float  # if each wave had to end before the next began
    slots: Sequence[Slot]


class Bottleneck(NamedTuple):
    """Why more agents do not help."""

    kind: Literal["chain", "shared-write", "resource"]
    tasks: tuple[str, ...]
    path: str | None = None  # or the resource's name


class Load(NamedTuple):
    agent: str
    instances: int
    tasks: int
    busy: float  # summed over its instances, as is `idle`
    idle: float


class Team(NamedTuple):
    """The plan's own agents, within their contracts and instances."""

    finish: float
    lower_bound: float
    slots: Sequence[Slot]
    loads: Sequence[Load]
    proposed: Mapping[str, str]  # an agent for each task that names none, by task id
    bottleneck: str | None  # the role of which one more instance saves the most; None if none saves anything
    saving: float
    never_together: Sequence[tuple[str, str]]  # roles that can never work at the same time


class Spend(NamedTuple):
    planned: Usage  # one attempt each
    worst_case: Usage  # every attempt


class UsageTotals(NamedTuple):
    total: Spend
    by_agent: Mapping[str, Spend]  # "" holds the tasks that have no agent
    tasks_without_figures: int


class Potential(NamedTuple):
    """The estimate if a list's order held only between the tasks that may need it."""

    useful_agents: int
    finish: float
    assumptions: tuple[str, ...]


class Driver(NamedTuple):
    task: str
    share: float  # of the samples, in which it decided the finish


class Bin(NamedTuple):
    start: float
    end: float
    share: float  # of the samples, which ended within it


class Risk(NamedTuple):
    """The finish where durations are ranges and attempts may fail, in the runs that succeed."""

    agents: int
    p50: float
    p90: float
    failure: float  # the chance that some task uses up its attempts
    samples: int
    drivers: Sequence[Driver]
    histogram: Sequence[Bin]
    more_agents: tuple[int, float] | None  # a number that helps at P90 though not at the midpoints, and its P90


@dataclass(frozen=True)
class Estimate:
    unit: Unit
    work: float
    span: float
    width: int
    critical_path: tuple[str, ...]
    durations: Sequence[float]  # of one worker, assumptions applied
    slack: Sequence[float]
    waits_longest_for: Mapping[str, str]  # at each join, by task id
    curve: Sequence[Point]
    useful_agents: int
    finish: float  # with that many
    at_most: bool  # some files or dependencies are not known, so fewer agents may be useful, and the finish later
    speedup: float
    limit: Bottleneck
    headline: str
    schedule: Schedule
    potential: Potential | None
    risk: Risk | None  # at the schedule's number of agents
    team: Team | None
    usage: UsageTotals | None
    assumptions: tuple[str, ...]
