"""The estimate in a sentence or two, which claim no more than is known."""

from collections.abc import Sequence
from itertools import pairwise

from workgraph.estimate.doubts import Doubts
from workgraph.estimate.figures import Estimate, Risk, Team
from workgraph.relations import Relations
from workgraph.wording import chain, count, length, listing, shorten

_WORTHWHILE = 1.2  # a smaller speed-up is "little useful parallelism"
_BY_POSITION = "the tasks wait for each other because of their position in the list"
_NEXT = {1: "A second", 2: "A third", 3: "A fourth", 4: "A fifth", 5: "A sixth", 6: "A seventh", 7: "An eighth"}


def serial_roles(estimate: Estimate) -> list[str]:
    """The agents that have work, in order of their first task, if they are several and hardly faster than one."""
    team = estimate.team
    if not team or not team.finish or _is_worthwhile(estimate.work / team.finish):
        return []
    roles = dict.fromkeys(slot.role for slot in team.slots if slot.end > slot.start)
    return list(roles) if len(roles) > 1 else []


def _is_worthwhile(speedup: float) -> bool:
    return round(speedup, 9) >= _WORTHWHILE


def times_faster(speedup: float) -> str:
    """`2.4×`. Just under the threshold is never rounded up to it."""
    return f"{speedup if _is_worthwhile(speedup) else min(speedup, 1.1):,.1f}".removesuffix(".0") + "×"


def headline(relations: Relations, estimate: Estimate, doubts: Doubts, one_path: bool) -> str:
    """`one_path` says that the limit's path or resource is common to all of its tasks."""
    tasks = [task for task in relations.tasks if not task.is_milestone]
    if not estimate.work:
        return "Nothing to schedule: " + ("no task takes any time." if tasks else "there are only milestones.")
    roles, reason = serial_roles(estimate), _reason(relations, estimate, one_path)
    listed = f"{_BY_POSITION.capitalize()}." if _is_listed_order(relations, estimate) else ""
    if _is_worthwhile(estimate.speedup):
        team = _slow_team(estimate, estimate.team, roles) if roles and estimate.team else ""
        more = listed if estimate.at_most or team else _more_agents(estimate, reason)
        sentences = [team, _pace(relations, estimate), more, *doubts]
    elif doubts.order:
        sentences = [_pace(relations, estimate), listed, doubts.order]
    elif len(tasks) == 1 and tasks[0].fan_out == 1:
        sentences = [_one_task(relations, estimate)]
    else:
        sentences = [_little(relations, estimate, roles, reason)]
    sentences += [_potential(relations, estimate), _lateness(estimate)]
    return " ".join(filter(None, sentences))


def risk_sentences(risk: Risk, unit: str) -> list[str]:
    p50, p90, agents = length(risk.p50, unit), length(risk.p90, unit), count(risk.agents, "agent")
    runs = f"{risk.samples:,} simulated runs{' that succeed' if risk.failure else ''}"
    sentences = [f"With {agents}, half of {runs} end within {p50}, and 9 in 10 within {p90}."]
    if risk.failure:
        sentences.append(f"The chance that some task uses up its attempts is {_chance(risk.failure)}.")
    if risk.drivers:
        drivers = (f"{shorten(task, 40)} ({share:.0%})" for task, share in risk.drivers)
        sentences.append(f"The finish depends most on {listing(drivers)}.")
    if risk.more_agents:
        more, finish = risk.more_agents
        late = f"with {more:,}, 9 runs in 10 end within {length(finish, unit)}"
        sentences.append(f"More agents help in late runs, though hardly at the midpoints: {late}.")
    return sentences


def _chance(chance: float) -> str:
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def _lateness(estimate: Estimate) -> str:
    risk, unit = estimate.risk, estimate.unit
    if not risk or (risk.p90 == estimate.finish and risk.failure < 0.01):
        return ""
    fails = f", and the chance of failure is {_chance(risk.failure)}" if risk.failure >= 0.01 else ""
    return f"Allow {length(risk.p90, unit)} with {count(risk.agents, 'agent')} (P90){fails}."


def _potential(relations: Relations, estimate: Estimate) -> str:
    if potential := estimate.potential:
        agents, time = count(potential.useful_agents, "agent"), length(potential.finish, estimate.unit)
        return f"If only their files ordered the tasks, up to {agents} could finish in {time}."
    if _is_worthwhile(estimate.speedup) or not _is_listed_order(relations, estimate):
        return ""
    if any(task.write_set is None and not task.is_milestone for task in relations.tasks):
        return "Declare each task's files to see which could run together."
    return "Their files call for much the same order."


def _is_listed_order(relations: Relations, estimate: Estimate) -> bool:
    """Whether the limit is a chain of which most links rest on nothing but position."""
    kind, ids, _ = estimate.limit
    links = [(before, relations.task(id)) for before, id in pairwise(ids) if kind == "chain"]
    listed = [
        before in task.by_position and before not in task.depends_on for before, task in links if not task.is_milestone
    ]
    return any(listed) and 2 * sum(listed) >= len(listed)


def _one_task(relations: Relations, estimate: Estimate) -> str:
    takes = "" if estimate.unit == "steps" else f" of {length(estimate.work, estimate.unit)}"
    milestones = f" and {count(len(relations.tasks) - 1, 'milestone')}" if len(relations.tasks) > 1 else ""
    left = " left" if len(relations.plan.tasks) > len(relations.tasks) else ""
    return f"One task{takes}{milestones}{left}: nothing to run in parallel."


def _little(relations: Relations, estimate: Estimate, roles: list[str], reason: str) -> str:
    opening, last = "Little useful parallelism", estimate.curve[-1]
    if last.lower_bound < last.finish and _is_worthwhile(estimate.work / last.lower_bound):
        opening += " was found"
    blamed = [relations.task(id) for id in estimate.limit.tasks]
    if estimate.limit.kind == "shared-write" and any(task.write_set_guessed for task in blamed):
        reason += ", if the guessed files are right"
    if not roles or not estimate.team:
        return f"{opening}: {reason}."
    agents = (task.agent or estimate.team.proposed[task.id] for task in blamed if not task.is_milestone)
    on_chain = list(dict.fromkeys(agents))
    if estimate.limit.kind == "chain" and len(on_chain) > 1 and not _is_listed_order(relations, estimate):
        return f"{opening}: {_roles(on_chain)} sit on one chain."
    return f"{opening} for {_roles(roles)}: {reason}."


def _slow_team(estimate: Estimate, team: Team, roles: list[str]) -> str:
    busiest = max(team.loads, key=lambda load: load.busy)
    pace = "no faster" if team.finish >= estimate.work else "hardly faster"
    share = int(100 * busiest.busy / estimate.work)
    why = f": {shorten(busiest.agent, 40)} has {share}% of the work" if share >= 70 else ""
    return f"As a team, {_roles(roles)} are {pace} than one agent{why}."


def _pace(relations: Relations, estimate: Estimate) -> str:
    agents, done = count(estimate.useful_agents, "agent"), _tasks(relations)
    time, faster = length(estimate.finish, estimate.unit), f"{times_faster(estimate.speedup)} faster than one"
    if estimate.at_most:
        timed = f"{time}, {faster}" if estimate.useful_agents > 1 else time
        figures = f"{done} in {time}" if estimate.unit == "steps" else timed
        return f"At most {agents}{' would have helped' if relations.retrospective else ''}: {figures}."
    verb = "could have finished" if relations.retrospective else "could finish" if serial_roles(estimate) else "finish"
    return f"{agents} {verb} {done} in {time}." if estimate.unit == "steps" else f"{agents} {verb} in {time}, {faster}."


def _tasks(relations: Relations) -> str:
    """All that are in scope, as the verdict counts them."""
    milestones = sum(task.is_milestone for task in relations.tasks)
    workers = sum(task.fan_out for task in relations.tasks if not task.is_milestone)
    details = [f"{milestones:,} of them {'milestones' if milestones > 1 else 'a milestone'}"] if milestones else []
    details += [f"{workers:,} workers"] if workers + milestones > len(relations.tasks) else []
    return count(len(relations.tasks), "task") + (f" ({', '.join(details)})" if details else "")


def _more_agents(estimate: Estimate, reason: str) -> str:
    useful, finish, last = estimate.useful_agents, estimate.finish, estimate.curve[-1]
    if finish == last.lower_bound:
        return f"{_NEXT[useful] + ' adds' if useful in _NEXT else 'More agents add'} nothing: {reason}."
    if last.finish == last.lower_bound:
        fewest = next(point.agents for point in estimate.curve if point.finish == last.finish)
        who = f"{_NEXT[useful]} saves" if fewest == useful + 1 and useful in _NEXT else "More agents save"
        return f"{who} only {length(finish - last.finish, estimate.unit)}: {reason}."
    return f"More agents save at most {length(finish - last.lower_bound, estimate.unit)}: {reason}."


def _reason(relations: Relations, estimate: Estimate, one_path: bool) -> str:
    kind, ids, path = estimate.limit
    if kind == "chain":
        timed = [id for id in ids if estimate.durations[relations.node_of[id]]]
        if _is_listed_order(relations, estimate) and len(timed) > 1:
            return _BY_POSITION
        if len(timed) > 1:
            return f"{chain(timed, 4)} is one chain" + (f" of {len(timed):,} tasks" if len(timed) > 4 else "")
        if estimate.unit == "steps":
            return "all the work already runs at once"
        who = "each worker of {}" if relations.task(timed[0]).fan_out > 1 else "{} alone"
        return f"{who.format(shorten(timed[0], 40))} takes {length(estimate.span, estimate.unit)}"
    name = shorten(path or "", 60)
    if len(ids) == 1 and relations.node_of[ids[0]] in relations.worker_locks:
        who = f"the workers of {shorten(ids[0], 40)}"
    else:
        who = listing(shorten(id, 40) for id in ids) if len(ids) <= 3 else count(len(ids), "task")
    if not one_path:
        return f"{who} take turns on what they share, such as {name}"
    return f"{who} take turns {'with' if kind == 'resource' else 'to write'} {name}"


def _roles(roles: Sequence[str]) -> str:
    return listing(shorten(role, 40) for role in roles)
