"""*Changes*, as an agent or a person gives them → edits. They are a list of `{id, field: value, …}`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from workgraph import limits
from workgraph.checks.spelling import nearest_ids
from workgraph.editing.chat import documents_in
from workgraph.edits import AddEntry, Edit, RemoveEntry, SetField
from workgraph.errors import ReadError
from workgraph.fields import PLAN_FIELDS
from workgraph.formats.native.records import read_records
from workgraph.formats.native.writing import agent_data
from workgraph.formats.reader import uniform
from workgraph.formats.shared.keys import layout, section_key
from workgraph.model import Agent, Plan, Task
from workgraph.relations import nodes_by_id
from workgraph.wording import quote

Changes = str | Sequence[Mapping[str, Any]] | Mapping[str, Any]

_SHAPE = "Changes are a list such as [{id: api, writeSet: [src/api/]}], in YAML or JSON."


class Update(NamedTuple):
    """The changes to one task, or to the plan's own settings, which can be taken or left as one."""

    task: str | None
    values: Mapping[str, Any]  # by field name, as they were given
    edits: Sequence[Edit]


def updates_of(plan: Plan, changes: Changes, name: str = "changes") -> list[Update]:
    """Raises ReadError for an unknown id, field or value, so that none of the changes is made."""
    indexes = nodes_by_id(plan.tasks)
    documents: list[Any] = [changes]
    if isinstance(changes, str):
        limits.INPUT_BYTES.enforce(len(changes))
        documents = documents_in(uniform(changes), name)
    documents = [_in_full(document, indexes) for document in documents]
    # An answer may also quote the project's own files, such as a package.json.
    documents = [each for each in documents if _holds_changes(each)] or documents
    if not documents or not all(isinstance(each, Mapping) for each in documents):
        raise ReadError(f"No changes were found here. {_SHAPE}", name)
    return [update for document in documents for update in _updates(plan, indexes, document, name)]


def _in_full(document: Any, ids: Collection[str]) -> Any:
    """With its tasks under `tasks`, in whichever way they were given."""
    if isinstance(document, list | tuple):
        return {"tasks": document}
    if not isinstance(document, Mapping) or section_key(document, "tasks"):
        return document
    if layout("task", tuple(document)).key_of("id"):
        return {"tasks": [document]}
    if list(document) == ["changes"]:
        return {"tasks": document["changes"]}
    is_by_id = any(key in ids and isinstance(value, Mapping) for key, value in document.items())
    return {"tasks": document} if is_by_id else document


def _holds_changes(document: Any) -> bool:
    if not isinstance(document, Mapping):
        return False
    has_field = any(key in ("sharedWrites", "budget", "writeSet", "dependsOn", "check") for key in document)
    return has_field or any(section_key(document, section) for section in ("tasks", "agents"))


def _updates(
    plan: Plan, indexes: Mapping[str, Sequence[int]], document: Mapping[str, Any], name: str
) -> Iterator[Update]:
    given = read_records(document, name, "python")
    for finding in given.findings:
        if finding.severity != "info":
            raise ReadError(finding.message, *finding.location)
    for owner in (given, *given.tasks):
        if owner.own_fields:
            key = str(next(iter(owner.own_fields)))
            raise ReadError(f"{quote(key)} is not a field. Take it out, or see `workgraph schema`.", *owner.location)
    records = document.get(section_key(document, "tasks") or "") or ()
    records = [each for each in (records.values() if isinstance(records, Mapping) else records) if each is not None]
    seen: dict[tuple[str, str], Any] = {}
    for entry, record in zip(given.tasks, records, strict=True):
        _refuse_unknown_ids(entry, plan, indexes)
        values = {field.name: record[key] for key, field in layout("task", tuple(record)).fields if field.name != "id"}
        for field, value in values.items():
            if seen.setdefault((entry.id, field), value) != value:
                raise ReadError(f"{field} of {quote(entry.id)} is given twice. Keep one.", *entry.location)
        edits = [SetField("tasks", indexes[entry.id][0], field, value) for field, value in values.items()]
        yield Update(entry.id, values, edits)
    yield from _settings(plan, document, given.agents)


def _refuse_unknown_ids(entry: Task, plan: Plan, indexes: Mapping[str, Sequence[int]]) -> None:
    if len(indexes.get(entry.id, ())) > 1:
        raise ReadError(f"Several tasks have the id {quote(entry.id)}. Give each its own first.", *entry.location)
    old = plan.tasks[indexes[entry.id][0]].depends_on if entry.id in indexes else ()
    for id in (entry.id, *entry.depends_on):
        if id not in indexes and id not in old:
            near = nearest_ids([id], list(indexes), {task.title: task.id for task in plan.tasks if task.title}).get(id)
            advice = f" Did you mean {quote(near[0][0])}?" if near else ""
            raise ReadError(f"The plan has no task {quote(id)}.{advice} Nothing was changed.", *entry.location)


def _settings(plan: Plan, document: Mapping[str, Any], agents: Sequence[Agent]) -> Iterator[Update]:
    values = {
        field.name: document[key] for key, field in layout("plan", tuple(document)).fields if field in PLAN_FIELDS
    }
    edits: list[Edit] = [SetField("plan", 0, field, value) for field, value in values.items()]
    if key := section_key(document, "agents"):
        values["agents"] = document[key]
        edits += (RemoveEntry("agents", index) for index in range(len(plan.agents)))
        edits += (AddEntry("agents", agent_data(agent)) for agent in agents)
    if edits:
        yield Update(None, values, edits)
