"""The warnings that an export carries, since what a reader could not read is missing from the export too."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from workgraph.formats.native.reverse import entries_in
from workgraph.model import Finding, Plan
from workgraph.rules.reading import NOT_READ

KEY = "notRead"
_ADVICE = f" This came with an export: once it is settled, delete it from {KEY}."


def carried_data(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    return [
        {"message": each.message.removesuffix(_ADVICE), "tasks": list(each.tasks), "mayHideEdge": each.may_hide_edge}
        for each in findings
    ]


def with_carried_warnings(plan: Plan) -> Plan:
    own = dict(plan.own_fields or {})
    entries = own.pop(KEY, None)
    if not isinstance(entries, list) or not all(isinstance(entry, dict) and "message" in entry for entry in entries):
        return plan
    ids = {task.id for task in plan.tasks}
    warnings = [
        NOT_READ.finding(
            f"{entry['message']}{_ADVICE}",
            tuple(id for id in entries_in(entry.get("tasks")) if id in ids),
            plan.place_of(KEY),
            may_hide_edge=entry.get("mayHideEdge") is not False,
        )
        for entry in entries
    ]
    return replace(plan, own_fields=own or None, findings=(*plan.findings, *warnings))
