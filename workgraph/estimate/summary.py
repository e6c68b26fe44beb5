"""Puts the estimate together."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from workgraph.estimate.critical import Chains, chains_of
from workgraph.estimate.doubts import assumptions_of, doubts_of
from workgraph.estimate.figures import Bottleneck, Estimate, Potential, Risk, Schedule
from workgraph.estimate.headline import headline
from workgraph.estimate.scheduling.curve import Scheduler, nearly
from workgraph.estimate.scheduling.slots import schedule_on
from workgraph.estimate.team.contracts import names_agents
from workgraph.estimate.usage import usage_of
from workgraph.graph import mask_of
from workgraph.model import Finding
from workgraph.relations import Relations


def estimate(
    relations: Relations, agents: int | None = None, *, team: bool = True, findings: Iterable[Finding] = ()
) -> Estimate:
    """For a graph without cycles. `schedule` is for `agents`, or else for the useful number.

    `findings` may tell of lost dependencies, besides those that the plan's reader told of.
    """
    scheduler = Scheduler(relations)
    timing, work, useful = scheduler.timing, scheduler.work, scheduler.useful_agents
    chains = chains_of(scheduler)
    limit, one_path = _limit(scheduler, chains)
    doubts = doubts_of(relations, timing, (*relations.plan.findings, *findings))
    own_team = None
    if team and names_agents(relations.plan):
        from workgraph.estimate.team.summary import team_of  # many plans have no agents

        own_team = team_of(scheduler)
    figures = Estimate(
        unit=timing.unit,
        work=timing.time(work),
        span=timing.time(chains.span),
        width=scheduler.width,
        critical_path=chains.critical_path,
        durations=timing.times(timing.ticks),
        slack=timing.times(chains.slack),
        waits_longest_for=chains.waits_longest_for,
        curve=scheduler.curve,
        useful_agents=useful,
        finish=timing.time(scheduler.finish),
        at_most=bool(doubts.order or doubts.files),
        speedup=work / scheduler.finish if work else 1.0,
        limit=limit,
        headline="",
        schedule=schedule_on(scheduler, scheduler.curve, agents or useful),
        potential=_potential(scheduler),
        risk=_risk(scheduler, agents or useful, useful),
        team=own_team,
        usage=usage_of(relations.tasks, own_team.proposed if own_team else {}),
        assumptions=assumptions_of(relations, timing, doubts),
    )
    return replace(figures, headline=headline(relations, figures, doubts, one_path))


def schedule_for(relations: Relations, estimate: Estimate, agents: int) -> Schedule:
    """What `estimate(relations, agents).schedule` gives, without working out the curve again."""
    if agents == estimate.schedule.agents:
        return estimate.schedule
    return schedule_on(Scheduler(relations), estimate.curve, agents)


def risk_for(relations: Relations, estimate: Estimate, agents: int) -> Risk | None:
    """What `estimate(relations, agents).risk` gives, without working out the curve again."""
    if not estimate.risk or agents == estimate.risk.agents:
        return estimate.risk
    return _risk(Scheduler(relations), agents, estimate.useful_agents)


def best_finish(relations: Relations) -> float:
    """The finish with enough agents: that of the curve's last point."""
    scheduler = Scheduler(relations)
    return scheduler.timing.time(scheduler.fastest().finish)


def best_starts(relations: Relations) -> Sequence[float]:
    """When each node's first worker starts in that schedule."""
    scheduler = Scheduler(relations)
    starts = scheduler.fastest().starts(scheduler.jobs)
    for job, node in enumerate(scheduler.jobs.nodes[len(relations.tasks) :], len(relations.tasks)):
        if scheduler.jobs.durations[job]:
            starts[node] = min(starts[node], starts[job])
    return scheduler.timing.times(starts[: len(relations.tasks)])


def _potential(scheduler: Scheduler) -> Potential | None:
    if not any(task.by_position for task in scheduler.relations.tasks):
        return None
    from workgraph.estimate.potential import potential_of

    return potential_of(scheduler)


def _risk(scheduler: Scheduler, agents: int, useful_agents: int) -> Risk | None:
    if not scheduler.timing.ranges and all(task.failure_rate is None for task in scheduler.relations.tasks):
        return None
    from workgraph.estimate.risk import simulate

    return simulate(scheduler, agents, useful_agents)


def _limit(scheduler: Scheduler, chains: Chains) -> tuple[Bottleneck, bool]:
    """Also says whether the path or resource is common to all the tasks."""
    worst, tasks = scheduler.stages.worst_contention, scheduler.relations.tasks
    best = min(scheduler.finishes.values())
    # Close to the span, turn-taking gets the blame only if it is proven to account for all of the difference.
    if not worst or (nearly(best, chains.span) and not best == scheduler.stages.floor > chains.span):
        return Bottleneck("chain", chains.critical_path), False
    kind, name, holders = worst.lock
    return Bottleneck(kind, tuple([tasks[node].id for node in worst.nodes]), name), not mask_of(worst.nodes) & ~holders
