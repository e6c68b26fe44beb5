"""Rules about ids and edges. They look at the whole plan, completed tasks included."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from workgraph import graph as graphs
from workgraph.checks.spelling import nearest_ids
from workgraph.model import Agent, Finding, Location, Task
from workgraph.relations import Relations, graph_of
from workgraph.wording import chain, count, listing, names, quote

_MOST_REDUNDANT_EDGES = 1000


def empty_plan(relations: Relations) -> Iterator[Finding]:
    plan = relations.plan
    if not plan.tasks:
        message = "The plan has no tasks. Add one, as in {id: api}."
        yield Finding("empty-plan", "error", message, (), plan.place_of("tasks"), field="id")


def duplicate_ids(relations: Relations) -> Iterator[Finding]:
    for id, places in _repeated(relations.plan.tasks):
        message = f"{len(places):,} tasks have the id {quote(id)}{_where(places)}. Give each its own."
        yield Finding("duplicate-id", "error", message, (id,), places[1], field="id", value=id)
    for id, places in _repeated(relations.plan.agents):
        message = f"{len(places):,} agents have the id {quote(id)}{_where(places)}. Keep one, with more instances."
        yield Finding("duplicate-id", "error", message, (), places[1], field="agents.id", value=id)


def _repeated(items: Sequence[Task] | Sequence[Agent]) -> list[tuple[str, list[Location]]]:
    if len({item.id for item in items}) == len(items):
        return []
    places = defaultdict(list)
    for item in items:
        places[item.id].append(item.place_of("id"))
    return [(id, found) for id, found in places.items() if len(found) > 1]


def _where(places: list[Location]) -> str:
    if places[0].line is None:
        return ""
    if len({place.file for place in places}) == 1:
        return f", on lines {listing((str(place.line) for place in places), most=50)}"
    return f", in {listing((f'{place.file}:{place.line}' for place in places), most=50)}"


def bad_dependencies(relations: Relations) -> Iterator[Finding]:
    tasks = relations.plan.tasks
    ids = {task.id for task in tasks}
    bad = [
        (task, field, id)
        for task in tasks
        if task.implied_depends_on or task.id in task.depends_on or not ids.issuperset(task.depends_on)
        for field, written in (("dependsOn", task.depends_on), ("impliedDependsOn", task.implied_depends_on))
        for id in written
        if id not in ids or id == task.id
    ]
    if not bad:
        return
    unknown = (id for _, field, id in bad if field == "dependsOn" and id not in ids)
    nearest = nearest_ids(unknown, [task.id for task in tasks], {task.title: task.id for task in tasks if task.title})
    for task, field, id in bad:
        at = Finding("unknown-dependency", "error", "", (task.id,), task.place_of(field), field=field, value=id)
        if id == task.id:
            yield at._replace(rule="self-dependency", message=f"{quote(id)} depends on itself. Remove that entry.")
        elif field == "impliedDependsOn":
            message = f"{quote(task.id)} refers to {quote(id)}, which is not in this plan. That edge is left out."
            yield at._replace(severity="warning", message=message, location=task.place_of("dependsOn"))
        else:
            meant = next((other for other, _ in nearest.get(id, ()) if other != task.id), None)
            advice = f"Did you mean {quote(meant)}?" if meant else "Add that task, or remove the entry."
            message = f"{quote(task.id)} depends on {quote(id)}, which is not a task. {advice}"
            yield at._replace(message=message, suggestion=meant)


def cycles(relations: Relations) -> Iterator[Finding]:
    tasks = relations.plan.tasks
    graph = relations.graph if len(tasks) == len(relations.tasks) else graph_of(tasks)
    for cycle in graph.cycles:
        loop = [tasks[node].id for node in graphs.shortest_loop(graph, cycle)]
        message = (
            f"{count(len(cycle), 'task')} wait for each other, so none can start: {chain([*loop, loop[0]], most=12)}, "
            "where each waits for the next. Remove one of these dependencies."
        )
        members = tuple(dict.fromkeys(tasks[node].id for node in cycle))
        yield Finding("cycle", "error", message, members, tasks[cycle[0]].place_of("dependsOn"), field="dependsOn")


def mixed_durations(relations: Relations) -> Iterator[Finding]:
    for tasks in (relations.tasks, relations.plan.tasks):
        given = [(task, task.duration) for task in tasks if task.duration and task.duration.amount]
        bare = [(task, duration) for task, duration in given if not duration.timed]
        if not 0 < len(bare) < len(given):
            continue
        timed, with_unit = next((task, duration) for task, duration in given if duration.timed)
        task, duration = bare[0]
        message = (
            f"{quote(task.id)} has the duration {duration.text}, with no unit, but {quote(timed.id)} has "
            f"{with_unit.text}. Give every duration a unit, or none."
        )
        ids = tuple(task.id for task, _ in bare)
        yield Finding(
            "invalid-field",
            "error" if tasks is relations.tasks else "warning",
            message,
            ids,
            task.place_of("duration"),
            field="duration",
        )
        return


def redundant_dependencies(relations: Relations) -> Iterator[Finding]:
    tasks = relations.tasks
    edges = relations.redundant_written_edges
    for before, after, through in edges[:_MOST_REDUNDANT_EDGES]:
        first, then = tasks[before].id, tasks[after]
        message = f"{quote(then.id)} need not name {quote(first)}: it waits for it through {quote(tasks[through].id)}."
        place = then.place_of("dependsOn")
        yield Finding("redundant-dependency", "info", message, (first, then.id), place, None, "dependsOn", first)
    if rest := edges[_MOST_REDUNDANT_EDGES:]:
        message = f"Other dependencies imply {len(rest):,} more, from here on."
        yield Finding("redundant-dependency", "info", message, (), tasks[rest[0][1]].place_of("dependsOn"))


def status_order(relations: Relations) -> Iterator[Finding]:
    tasks = relations.plan.tasks
    unfinished = {task.id for task in tasks if task.status != "completed"}
    for task in tasks:
        if task.status in ("running", "completed") and (
            early := [id for id in task.depends_on if id in unfinished and id != task.id]
        ):
            message = (
                f"{quote(task.id)} is {task.status}, but depends on {names(early)}, not yet completed. "
                "Update a status, or remove the dependency."
            )
            yield Finding("status-order", "info", message, (task.id, *early), task.place_of("status"))
