"""Edits as data, and the changes that take several of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from workgraph import graph
from workgraph.errors import EditError
from workgraph.model import Agent, Plan, Task
from workgraph.wording import quote

MOST_EDITS = 25  # tasks that the fix of one finding may change; a larger tangle is left to the recommended fixes

Section = Literal["tasks", "agents", "plan"]
NOUNS: Mapping[Section, str] = {"tasks": "task", "agents": "agent", "plan": "plan"}  # for one entry

# In every edit, `index` is the position in `plan.tasks` or `plan.agents`, and 0 for the plan itself. It hides the
# tuple method of that name, which is what the type checker is told to overlook.


class SetField(NamedTuple):
    section: Section
    index: int  # type: ignore[assignment]
    field: str  # a name from `workgraph.fields`, or a key of the user's own
    value: Any  # plain data; None removes the field


class SetListEntry(NamedTuple):
    """Replaces one entry of a list field. Without `old` it adds one, and without `new` it drops one."""

    section: Section
    index: int  # type: ignore[assignment]
    field: str
    old: str | None
    new: str | None


class AddEntry(NamedTuple):
    section: Section
    values: Mapping[str, Any]


class RemoveEntry(NamedTuple):
    section: Section
    index: int  # type: ignore[assignment]


Edit = SetField | SetListEntry | AddEntry | RemoveEntry


class Fix(NamedTuple):
    label: str
    edits: Sequence[Edit]
    ids: Sequence[str | None] = ()  # for each edit, the task or agent that it changes


def make_fix(plan: Plan, label: str, edits: Iterable[Edit]) -> Fix:
    edits = tuple(edits)
    owners = (None if isinstance(edit, AddEntry) else entries_of(plan, edit.section)[edit.index] for edit in edits)
    return Fix(label, edits, tuple(getattr(owner, "id", None) for owner in owners))


def entries_of(plan: Plan, section: Section) -> Sequence[Any]:
    """What an edit's index counts."""
    return {"tasks": plan.tasks, "agents": plan.agents, "plan": (plan,)}[section]


def dependencies_of(task: Task) -> Iterator[tuple[str, str]]:
    """Each id that the task waits for, after the field that holds it."""
    yield from (("dependsOn", id) for id in task.depends_on)
    yield from (("impliedDependsOn", id) for id in task.implied_depends_on)


def add_dependency(index: int, id: str, field: str = "dependsOn") -> SetListEntry:
    return SetListEntry("tasks", index, field, None, id)


def drop_dependency(plan: Plan, index: int, id: str) -> list[Edit]:
    held = dependencies_of(plan.tasks[index])
    return [SetListEntry("tasks", index, field, id, None) for field, other in held if other == id]


def rename(plan: Plan, section: Section, index: int, new_id: str) -> list[Edit]:
    """Gives a task or an agent a new id, and updates all that refers to it. Raises EditError if the id is taken."""
    entries: Sequence[Task | Agent] = entries_of(plan, section)
    old, new = entries[index].id, new_id.strip()
    others = {entry.id for position, entry in enumerate(entries) if position != index}
    if new == old:
        return []
    if new in others:  # their references would merge, and renaming it back could not part them again
        raise EditError(f"Another {NOUNS[section]} has the id {quote(new)}. Choose a different one.")
    edits: list[Edit] = [SetField(section, index, "id", new)]
    if old in others:  # what refers to a duplicated id stays with the entry that keeps it
        return edits
    if section == "tasks":
        return edits + [
            SetListEntry("tasks", position, field, old, new)
            for position, task in enumerate(plan.tasks)
            for field, id in dependencies_of(task)
            if id == old
        ]
    edits += (SetField("tasks", at, "agent", new) for at, task in enumerate(plan.tasks) if task.agent == old)
    return edits + [
        SetListEntry("agents", position, "allowedHandoffs", old, new)
        for position, agent in enumerate(plan.agents)
        if old in (agent.allowed_handoffs or ())
    ]


def delete_tasks(plan: Plan, indexes: Iterable[int], reconnect: bool) -> list[Edit]:
    """Removes tasks and the edges to them. With `reconnect`, what waited for one waits for what that waited for."""
    doomed = set(indexes)
    kept = {index: task for index, task in enumerate(plan.tasks) if index not in doomed}
    kept_ids = {task.id for task in kept.values()}
    gone: dict[str, list[str]] = {}
    for task in (plan.tasks[index] for index in sorted(doomed)):
        if task.id not in kept_ids:
            gone.setdefault(task.id, []).extend(task.waits_for)
    heirs = _heirs(gone, kept_ids) if reconnect else {}
    edits: list[Edit] = [RemoveEntry("tasks", index) for index in sorted(doomed)]
    for index, task in kept.items():
        named = {task.id, *task.waits_for}
        for field, id in dependencies_of(task):
            if id in gone:
                inherited = [heir for heir in heirs.get(id, ()) if heir not in named]
                named.update(inherited)
                edits.append(SetListEntry("tasks", index, field, id, None))
                edits += (add_dependency(index, heir, field) for heir in inherited)
    return edits


def _heirs(gone: Mapping[str, Sequence[str]], kept: set[str]) -> dict[str, list[str]]:
    """For each deleted task, the remaining ones that it waited for, directly or through other deleted ones."""
    nearest = [id for id in dict.fromkeys(id for ids in gone.values() for id in ids) if id in kept]
    node_of = {id: node for node, id in enumerate([*nearest, *gone])}
    waits_for = [list({node_of[id] for id in ids if id in node_of and id != own}) for own, ids in gone.items()]
    reach = graph.ancestors(graph.make_graph([*[()] * len(nearest), *waits_for]))
    remaining = graph.first_nodes(len(nearest))
    return {id: [nearest[node] for node in graph.members(reach[node_of[id]] & remaining)] for id in gone}
