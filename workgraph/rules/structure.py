"""Rules about ids and edges. They look at the whole plan, completed tasks included."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from workgraph import graph as graphs
from workgraph.checks.spelling import nearest_ids
from workgraph.edits import MOST_EDITS, SetListEntry, dependencies_of, drop_dependency
from workgraph.grouping import grouped
from workgraph.model import Agent, Finding, Location, Task
from workgraph.relations import graph_of
from workgraph.rules.rule import MOST_CHOICES, Context, Offers, Rule
from workgraph.wording import chain, count, listing, names, quote, short_name

_MOST_REDUNDANT_EDGES = 1000


@Rule("empty-plan", "error", "The plan has no tasks.", concern="structure")
def empty_plan(context: Context) -> Iterator[Finding]:
    if not context.plan.tasks:
        message = "The plan has no tasks. Add one, as in {id: api}."
        yield empty_plan.finding(message, (), context.plan.place_of("tasks"), field="id")


@Rule("duplicate-id", "error", "Several tasks or agents have one id.", concern="structure")
def duplicate_id(context: Context) -> Iterator[Finding]:
    for id, places in _repeated(context.plan.tasks):
        message = f"{len(places):,} tasks have the id {quote(id)}{_where(places)}. Give each its own."
        yield duplicate_id.finding(message, (id,), places[1], field="id", value=id)
    for id, places in _repeated(context.plan.agents):
        message = f"{len(places):,} agents have the id {quote(id)}{_where(places)}. Keep one, with more instances."
        yield duplicate_id.finding(message, (), places[1], field="agents.id", value=id)


def _repeated(items: Sequence[Task] | Sequence[Agent]) -> list[tuple[str, list[Location]]]:
    if len({item.id for item in items}) == len(items):
        return []
    places = grouped((item.id, item.place_of("id")) for item in items)
    return [(id, found) for id, found in places.items() if len(found) > 1]


def _where(places: list[Location]) -> str:
    if places[0].line is None:
        return ""
    if len({place.file for place in places}) == 1:
        return f", on lines {listing((str(place.line) for place in places), most=50)}"
    return f", in {listing((f'{place.file}:{place.line}' for place in places), most=50)}"


def _replace_or_drop(context: Context, finding: Finding) -> Offers:
    if not (finding.tasks and finding.value and finding.field in ("dependsOn", "impliedDependsOn")):
        return
    field, wrong, meant = finding.field, finding.value, finding.suggestion
    indexes = context.lookup.at_fault(finding, field)
    # While a cycle stands, who waits for whom is itself in doubt.
    if meant and (
        context.relations.graph.cycles
        or not any(context.lookup.ancestors[context.lookup.indexes[meant][0]] >> index & 1 for index in indexes)
    ):
        yield f"Use {short_name(meant)}", [SetListEntry("tasks", index, field, wrong, meant) for index in indexes]
    label = f"Drop {short_name(wrong)} from its {'own ' * (wrong == finding.tasks[0])}dependencies"
    yield label, [SetListEntry("tasks", index, field, wrong, None) for index in indexes]


@Rule("unknown-dependency", "error", "A dependency names no task.", fixes=_replace_or_drop, concern="structure")
def unknown_dependency(context: Context) -> Iterator[Finding]:
    tasks = context.plan.tasks
    ids = {task.id for task in tasks}
    suspects = (task for task in tasks if not ids.issuperset(task.waits_for))
    unknown = [(task, field, id) for task in suspects for field, id in dependencies_of(task) if id not in ids]
    if not unknown:
        return
    written = (id for _, field, id in unknown if field == "dependsOn")
    nearest = nearest_ids(written, [task.id for task in tasks], {task.title: task.id for task in tasks if task.title})
    for task, field, id in unknown:
        at = unknown_dependency.finding("", (task.id,), task.place_of("dependsOn"), field=field, value=id)
        if field == "impliedDependsOn":
            message = f"{quote(task.id)} refers to {quote(id)}, which is not in this plan. That edge is left out."
            yield at._replace(severity="warning", message=message, may_hide_edge=True)
        else:
            meant = next((other for other, _ in nearest.get(id, ()) if other != task.id), None)
            advice = f"Did you mean {quote(meant)}?" if meant else "Add that task, or remove the entry."
            message = f"{quote(task.id)} depends on {quote(id)}, which is not a task. {advice}"
            yield at._replace(message=message, suggestion=meant, may_hide_edge=True)


@Rule("self-dependency", "error", "A task depends on itself.", fixes=_replace_or_drop, concern="structure")
def self_dependency(context: Context) -> Iterator[Finding]:
    for task in context.plan.tasks:
        if task.id in task.waits_for:
            message = f"{quote(task.id)} depends on itself. Remove that entry."
            for field in (field for field, id in dependencies_of(task) if id == task.id):
                yield self_dependency.finding(message, (task.id,), task.place_of(field), field=field, value=task.id)


def _break_cycle(context: Context, finding: Finding) -> Offers:
    """Edges that point to a later task come first, as the likelier slips."""
    indexes = context.lookup.unique(finding.tasks)
    tasks = [context.plan.tasks[index] for index in indexes]
    graph = graph_of(tasks)
    if not graph.cycles:
        return
    loop = graphs.shortest_loop(graph, graph.cycles[0])
    edges = sorted(pairwise([*loop, loop[0]]), key=lambda edge: edge[0] > edge[1])[:MOST_CHOICES]
    breaking = [(then, first) for then, first in edges if _breaks_up(graph, then, first)]
    for then, first in breaking:
        label = f"Stop {short_name(tasks[then].id)} waiting for {short_name(tasks[first].id)}"
        yield label, drop_dependency(context.plan, indexes[then], tasks[first].id)
    if not breaking:
        forward = ((then, first) for then, firsts in enumerate(graph.predecessors) for first in firsts if first > then)
        dropped = [drop_dependency(context.plan, indexes[t], tasks[f].id) for t, f in islice(forward, MOST_EDITS + 1)]
        label = f"Drop {count(len(dropped), 'dependency', 'dependencies')} on tasks listed later"
        if len(dropped) <= MOST_EDITS:
            yield label, [edit for edits in dropped for edit in edits]


def _breaks_up(graph: graphs.Graph, then: int, first: int) -> bool:
    predecessors = list(graph.predecessors)
    predecessors[then] = [before for before in predecessors[then] if before != first]
    return all(len(cycle) < len(predecessors) for cycle in graphs.make_graph(predecessors).cycles)


@Rule("cycle", "error", "Tasks wait for each other.", fixes=_break_cycle, concern="structure")
def dependency_cycle(context: Context) -> Iterator[Finding]:
    tasks = context.plan.tasks
    graph = context.relations.graph if len(tasks) == len(context.relations.tasks) else graph_of(tasks)
    for cycle in graph.cycles:
        loop = [tasks[node].id for node in graphs.shortest_loop(graph, cycle)]
        message = (
            f"{count(len(cycle), 'task')} wait for each other, so none can start: {chain([*loop, loop[0]], most=12)}, "
            "where each waits for the next. Remove one of these dependencies."
        )
        members = tuple(dict.fromkeys(tasks[node].id for node in cycle))
        yield dependency_cycle.finding(message, members, tasks[cycle[0]].place_of("dependsOn"), field="dependsOn")


def _drop_redundant(context: Context, finding: Finding) -> Offers:
    if indexes := context.lookup.unique(finding.tasks):
        first, then = finding.tasks
        edit = SetListEntry("tasks", indexes[1], "dependsOn", first, None)
        yield f"Drop {short_name(first)} from {short_name(then)}", [edit]


@Rule("redundant-dependency", "info", "Other dependencies imply this one.", fixes=_drop_redundant, minor=True)
def redundant_dependency(context: Context) -> Iterator[Finding]:
    tasks = context.relations.tasks
    edges = context.relations.redundant_written_edges
    for before, after, through in edges[:_MOST_REDUNDANT_EDGES]:
        first, then = tasks[before].id, tasks[after]
        message = f"{quote(then.id)} need not name {quote(first)}: it waits for it through {quote(tasks[through].id)}."
        place = then.place_of("dependsOn")
        yield redundant_dependency.finding(message, (first, then.id), place, field="dependsOn", value=first)
    if rest := edges[_MOST_REDUNDANT_EDGES:]:
        message = f"Other dependencies imply {len(rest):,} more, from here on."
        yield redundant_dependency.finding(message, (), tasks[rest[0][1]].place_of("dependsOn"))


@Rule("status-order", "info", "A task has started before one that it depends on was completed.")
def status_order(context: Context) -> Iterator[Finding]:
    tasks = context.plan.tasks
    unfinished = {task.id for task in tasks if task.status != "completed"}
    for task in tasks:
        has_started = task.status in ("running", "completed")
        if has_started and (early := [id for id in task.depends_on if id in unfinished and id != task.id]):
            message = (
                f"{quote(task.id)} is {task.status}, but depends on {names(early)}, not yet completed. "
                "Update a status, or remove the dependency."
            )
            yield status_order.finding(message, (task.id, *early), task.place_of("status"))
