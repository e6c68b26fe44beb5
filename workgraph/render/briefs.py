"""What to hand out next, and the brief that an agent needs to do one task."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from workgraph.analysis import Analysis
from workgraph.errors import ReadError
from workgraph.model import Task
from workgraph.render.summary import place
from workgraph.wording import count, listing, names, quote, shorten

USUAL_BRIEFS = 5  # where no number of agents is given
_LONGEST_DESCRIPTION = 6000
_MOST_LISTED = 8


class Brief(NamedTuple):
    id: str
    title: str
    brief: str


class Handout(NamedTuple):
    tasks: Sequence[Brief]  # the most urgent first
    waiting: Sequence[str]  # why the other tasks are not among them, a sentence for each cause

    def to_data(self) -> dict[str, Any]:
        return {"tasks": [each._asdict() for each in self.tasks], "waiting": self.waiting}


def hand_out(analysis: Analysis, agents: int | None = None, task: str | None = None, path: str = "PLAN") -> Handout:
    """`agents` includes those that are busy with a running task. `path` is how commands name the plan."""
    if task is not None:
        reason = _why_not(analysis, task)
        return Handout([], [reason]) if reason else Handout(briefs(analysis, [task], path), [])
    running = [each for each in analysis.relations.tasks if each.status == "running"]
    free = USUAL_BRIEFS if agents is None else max(0, agents - len(running))
    chosen = list(_within_instances(analysis, running))[:free]
    return Handout(briefs(analysis, chosen, path), list(_waiting(analysis, running, chosen)))


def _within_instances(analysis: Analysis, running: Sequence[Task]) -> Iterator[str]:
    """The tasks that can start, less those whose agent has no instance left."""
    instances = {agent.id: agent.instances for agent in analysis.plan.agents}
    busy = Counter(analysis.agent_of(task) for task in running)
    for id in analysis.progress.can_start:
        agent = analysis.agent_of(analysis.relations.task(id))
        busy[agent] += 1
        if agent not in instances or busy[agent] <= instances[agent]:
            yield id


def _why_not(analysis: Analysis, id: str) -> str | None:
    """None if the task can start, or is running."""
    relations, progress = analysis.relations, analysis.progress
    task = next((task for task in analysis.plan.tasks if task.id == id), None)
    if task is None:
        raise ReadError(f"The plan has no task {quote(id)}.")
    if task.status in ("completed", "failed"):
        return f"{quote(id)} has {task.status}. Set it back to pending to have it done again."
    if id in progress.not_ready:
        return f"{quote(id)} cannot start. {progress.not_ready[id]}"
    if task.is_milestone:
        return f"{quote(id)} is a milestone, which nobody has to do."
    rival = progress.must_wait.get(id)
    if task.status == "running" or (id in progress.ready and not rival):
        return None
    if rival:
        return f"{quote(id)} must not run beside {quote(rival)}, which goes first."
    awaited = (relations.tasks[node] for node in relations.graph.predecessors[relations.node_of[id]])
    return f"{quote(id)} waits for {names(each.id for each in awaited if each.status != 'completed')}."


def _waiting(analysis: Analysis, running: Sequence[Task], chosen: Sequence[str]) -> Iterator[str]:
    progress = analysis.progress
    if errors := analysis.errors:
        yield f"The plan has {count(len(errors), 'error')}, which `workgraph check` shows."
    if running:
        yield f"Running: {names(task.id for task in running)}."
    if spare := [id for id in progress.can_start if id not in chosen]:
        yield f"{count(len(spare), 'more task')} can start, given an agent: {names(spare)}."
    stuck = [*progress.held_up, *progress.not_ready, *progress.must_wait]
    yield from filter(None, (_why_not(analysis, id) for id in stuck[:_MOST_LISTED]))
    if stuck[_MOST_LISTED:]:
        yield f"{count(len(stuck) - _MOST_LISTED, 'more task')} cannot start for reasons like these."
    named = {*progress.can_start, *stuck}
    pending = (task for task in analysis.relations.tasks if task.status == "pending" and not task.is_milestone)
    if behind := sum(task.id not in named for task in pending):
        yield f"{count(behind, 'task waits', 'tasks wait')} for others to finish."
    elif analysis.relations.retrospective and analysis.plan.tasks:
        yield "Everything is completed."


def briefs(analysis: Analysis, ids: Sequence[str], path: str = "PLAN") -> list[Brief]:
    """For tasks that start together, beside those that are running."""
    tasks = [analysis.relations.task(id) for id in ids]
    active = [task for task in analysis.relations.tasks if task.status == "running" and task.id not in ids] + tasks
    by_id = {task.id: task for task in analysis.plan.tasks}
    made = []
    for task in tasks:
        others = [other for other in active[: 2 * _MOST_LISTED] if other is not task]
        paragraphs = [
            _heading(analysis, task),
            _description(task),
            _builds_on(task, by_id),
            _work(analysis, task),
            _held_by(analysis, others, len(active) - 1),
            _before_reporting(analysis, task, path),
        ]
        made.append(Brief(task.id, task.label, "\n\n".join(filter(None, map("\n".join, paragraphs)))))
    return made


def _heading(analysis: Analysis, task: Task) -> Iterator[str]:
    yield f"Task {task.id}: {task.title}" if task.title else f"Task {task.id}"
    if task.location.file:
        yield f"Source: {place(analysis.plan.source.locate(task.location))}"
    if agent := analysis.agent_of(task):
        yield f"Agent: {agent}"
    if task.fan_out > 1:
        yield f"Workers: {task.fan_out}"
    if task.max_attempts > 1:
        yield f"Attempts: {task.max_attempts}"


def _description(task: Task) -> Iterator[str]:
    if task.description:
        yield shorten(task.description, _LONGEST_DESCRIPTION)
        if len(task.description) > _LONGEST_DESCRIPTION:
            yield "Read the rest in the source."


def _builds_on(task: Task, by_id: dict[str, Task]) -> Iterator[str]:
    """A milestone made nothing, so the tasks behind it stand in its place."""
    pending, seen, done = [*task.waits_for], {task.id}, []
    for id in pending:
        if id in by_id and id not in seen:
            seen.add(id)
            if by_id[id].is_milestone:
                pending += by_id[id].waits_for
            else:
                done.append(by_id[id])
    if done:
        yield "It builds on:"
    for each in done[:_MOST_LISTED]:
        made = each.outputs or (None if each.write_set_guessed else each.write_set)
        name = f"{each.id} ({shorten(each.title)})" if each.title else each.id
        yield f"- {name}" + (f", which produced {listing(made, most=_MOST_LISTED)}" if made else "")
    if done[_MOST_LISTED:]:
        yield f"- and {len(done) - _MOST_LISTED:,} more"


def _work(analysis: Analysis, task: Task) -> Iterator[str]:
    if task.inputs:
        yield f"Read: {', '.join(task.inputs)}"
    if task.outputs:
        yield f"Produce: {', '.join(task.outputs)}"
    if analysis.relations.declares_all_files(task.id):
        yield (
            f"Change only: {', '.join(task.write_set)}" if task.write_set else "Change no file: this task is read-only."
        )
    else:
        guess = f" Its text mentions {listing(task.write_set, most=_MOST_LISTED)}." if task.write_set else ""
        yield f"The plan does not say which files it may change.{guess} Report each file that you change."
    if task.resources:
        yield f"It has the use of: {', '.join(task.resources)}"


def _held_by(analysis: Analysis, others: Sequence[Task], total: int) -> Iterator[str]:
    """`others` are the first of the `total` tasks that work beside this one. Nobody holds a shared file."""
    is_shared = analysis.relations.writes.is_merged
    held = {
        other.id: [entry for entry in other.write_set or () if not is_shared(entry)]
        for other in others
        if analysis.relations.declares_all_files(other.id)
    }
    holders = [id for id in held if held[id]]
    if holders:
        yield "Other tasks hold these files now, so leave them alone:"
        yield from (f"- {id}: {listing(held[id], most=_MOST_LISTED)}" for id in holders[:_MOST_LISTED])
    if rest := total - len(held) + len(holders[_MOST_LISTED:]):
        yield f"{count(rest, 'other task works', 'other tasks work')} beside it, on files that are not listed here."


def _before_reporting(analysis: Analysis, task: Task, path: str) -> Iterator[str]:
    yield from (f"Check: {check}" for check in task.check or ())
    source = analysis.plan.source
    options = ["--tag", source.choice] if source.choice else []
    options += ["--from", source.format] if source.format else []
    command = ["workgraph", "verify", path, *options, "--task", f"{task.id}=HEAD", "--only"]
    yield f"Before you report, run: {shlex.join(command)}"
