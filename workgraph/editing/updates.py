"""*Changes*, as an agent or a person gives them → edits. They are a list of `{id, field: value, …}`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from workgraph import limits
from workgraph.checks.spelling import nearest_ids
from workgraph.edits import AddEntry, Edit, RemoveEntry, SetField
from workgraph.errors import ReadError
from workgraph.fields import PLAN_FIELDS
from workgraph.formats.native.records import read_records
from workgraph.formats.native.writing import agent_data
from workgraph.formats.reader import File, uniform
from workgraph.formats.shared.keys import layout, section_key
from workgraph.formats.syntax.markdown import fences
from workgraph.lazy import regex
from workgraph.model import Agent, Plan, Task
from workgraph.wording import quote

Changes = str | Sequence[Mapping[str, Any]] | Mapping[str, Any]

_NAMES_A_FIELD = regex(
    r"""(?:^[ -]*+|[{,] *+)["']?"""
    r"""(?:id|tasks|agents|sharedWrites|budget|writeSet|inputs|outputs|check|dependsOn)["']? *:""",
    re.MULTILINE,
)
_DATA_LANGUAGES = ("", "yaml", "yml", "json", "jsonc", "text")
# A list that has lost its fences: from its first entry to the last line that belongs to one.
_BARE_LIST = regex(
    r"""^- +\{? *["']?\w+["']? *:.*+(?:\n++(?:- +\{? *["']?\w+["']? *:|[ \t}#]).*+)*+"""
    r"|^\[\s*+\{(?s:.*)\}\s*\]",
    re.MULTILINE,
)
_SHAPE = "Changes are a list such as [{id: api, writeSet: [src/api/]}], in YAML or JSON."


class Update(NamedTuple):
    """The changes to one task, or to the plan's own settings, which can be taken or left as one."""

    task: str | None
    values: Mapping[str, Any]  # by field name, as they were given
    edits: Sequence[Edit]


def updates_of(plan: Plan, changes: Changes, name: str = "changes") -> list[Update]:
    """Raises ReadError for an unknown id, field or value, so that none of the changes is made."""
    documents = _documents(uniform(changes), name) if isinstance(changes, str) else [changes]
    return [update for document in documents for update in _updates(plan, document, name)]


def _documents(text: str, name: str) -> list[Any]:
    """The text itself, or each list of changes in a chat answer."""
    limits.INPUT_BYTES.enforce(len(text))

    def parsed(start: int, end: int) -> Any:
        return File(name, text[start:end], text.count("\n", 0, start) + 1).document

    if re.search(r"(?m)^ {0,3}(?:```|~~~)", text):
        fenced = [(fence.start, fence.end) for fence in fences(text) if fence.language in _DATA_LANGUAGES]
        blocks = [(start, end) for start, end in fenced if _NAMES_A_FIELD.search(text[start:end])]
    elif text.strip() == "[]" or _NAMES_A_FIELD.search(_BARE_LIST.sub("", text)):
        blocks = [(0, len(text))]  # what lies around any list is no prose
    else:
        blocks = [found.span() for found in _BARE_LIST.finditer(text)]
    if not blocks:
        raise ReadError(f"No changes were found here. {_SHAPE}", name)
    return [parsed(*block) for block in blocks]


def _updates(plan: Plan, document: Any, name: str) -> Iterator[Update]:
    if isinstance(document, Mapping) and layout("task", tuple(document)).key_of("id"):
        document = [document]
    if isinstance(document, list | tuple):
        document = {"tasks": document}
    if not isinstance(document, Mapping):
        raise ReadError(f"These are no changes. {_SHAPE}", name)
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
    indexes: dict[str, list[int]] = {}
    for index, task in enumerate(plan.tasks):
        indexes.setdefault(task.id, []).append(index)
    for entry, record in zip(given.tasks, records, strict=True):
        _refuse_unknown_ids(entry, plan, indexes)
        values = {field.name: record[key] for key, field in layout("task", tuple(record)).fields if field.name != "id"}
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
