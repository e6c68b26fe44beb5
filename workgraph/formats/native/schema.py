"""The JSON Schema of a plan, for editors and for models that write plans."""

from typing import Any, get_args

from workgraph.fields import AGENT_FIELDS, KINDS, PLAN_FIELDS, TASK_FIELDS, USAGE_FIELDS, Field, FieldType
from workgraph.model import Status

Schema = dict[str, Any]


def plan_schema() -> Schema:
    """Describes the fields by their proper names. Others are allowed, since they may be the user's own."""
    tasks = {"type": "array", "items": {"$ref": "#/$defs/task"}, "minItems": 1}
    agents = {"type": ["array", "null"], "items": {"$ref": "#/$defs/agent"}}
    plan = _object(PLAN_FIELDS, required="tasks")
    plan["properties"] |= {
        "agents": agents | {"description": "Who may execute the tasks, and within what bounds."},
        "tasks": tasks | {"description": "The work, in any order."},
    }
    task = _object(TASK_FIELDS, required="id")
    task["properties"]["kind"]["examples"] = list(KINDS)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "workgraph plan",
        "description": "A plan, or just its list of tasks.",
        "anyOf": [plan, tasks],
        "$defs": {"task": task, "agent": _object(AGENT_FIELDS, required="id")},
    }


def _object(fields: tuple[Field, ...], required: str) -> Schema:
    properties = {field.name: {"description": field.help, **_value(field.type)} for field in fields}
    return {"type": "object", "properties": properties, "required": [required]}


def _value(kind: FieldType) -> Schema:
    """Null stands for an absent field, and a single value for a list of one."""
    scalar = ["string", "number"]
    if kind == "usage":
        figure = {"type": ["number", "string", "null"], "minimum": 0}
        figures = {field.name: {"description": field.help, **figure} for field in USAGE_FIELDS}
        return {"type": ["object", "null"], "properties": figures, "additionalProperties": False}
    single: dict[FieldType, Schema] = {
        "id": {"type": scalar, "minLength": 1},
        "text": {"type": [*scalar, "null"]},
        "prose": {"type": [*scalar, "array", "object", "null"]},
        "rate": {"type": [*scalar, "null"], "minimum": 0, "exclusiveMaximum": 1},
        "count": {"type": ["integer", "null"], "minimum": 1},
        "flag": {"type": ["boolean", "null"]},
        "duration": {"type": [*scalar, "null"], "minimum": 0},
        "status": {"type": ["string", "null"], "examples": list(get_args(Status))},
    }
    return single.get(kind, {"type": ["array", *scalar, "null"], "items": {"type": scalar}})
