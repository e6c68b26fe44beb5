"""Changes to a plan in workgraph's own JSON or YAML, and the way from any other format to that."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from yaml import YAMLError

from workgraph.editing.changes import FIELDS, Changes, changed_plan
from workgraph.editing.rewriting import rewrite
from workgraph.edits import Section, entries_of
from workgraph.errors import EditError, LimitError, WorkgraphError
from workgraph.formats import read_source
from workgraph.formats.native.writing import inline_value, to_yaml
from workgraph.formats.shared.keys import PHASED
from workgraph.formats.shared.values import tidy
from workgraph.model import Plan, Source
from workgraph.wording import quote


def is_native(plan: Plan) -> bool:
    """Whether the plan's own text can be edited in place."""
    return plan.format in ("yaml", "json") and len(plan.source.files) == 1 and not is_phased(plan)


def is_phased(plan: Plan) -> bool:
    """Whether it is JSON or YAML with its tasks in phases. As in a tool's plan, their order is then implied."""
    return PHASED in (plan.lines or ())


def converted(plan: Plan) -> Plan:
    """The plan itself, or the same tasks in the same order as workgraph YAML. Raises EditError if any would differ."""
    if is_native(plan):
        return plan
    copy = read_source(Source({_yaml_name(plan): to_yaml(plan)}))
    if place := _first_difference(copy, plan):
        raise EditError(f"This plan cannot be converted: {place} would change in workgraph YAML.")
    return copy


def _yaml_name(plan: Plan) -> str:
    """Named after its one file, but never the same, so that saving it replaces nothing."""
    names = [PurePosixPath(name) for name in plan.source.files]
    stem = names[0].stem if len(names) == 1 else "plan"
    return f"{stem}-converted.yaml"


def edit_native(plan: Plan, changes: Changes) -> Plan:
    """The plan, read again from its edited text. Raises EditError unless that is just what the changes ask for."""
    expected = changed_plan(plan, changes)
    [(name, text)] = plan.source.files.items()
    try:
        text, reversed_keys = rewrite(text, plan, changes, expected)
        edited = read_source(plan.source._replace(files={name: text}, choice=None))
        edited = replace(edited, source=plan.source._replace(files=edited.source.files))
        place = _first_difference(edited, expected, reversed_keys) if is_native(edited) else "the plan"
    except LimitError:
        raise
    except (WorkgraphError, YAMLError):
        place = "the plan"
    if place:
        raise EditError(f"Nothing was changed: {place} would not read back as asked. Edit the text instead.", name)
    return edited


def _first_difference(plan: Plan, expected: Plan, reversed_keys: Collection[str] = ()) -> str | None:
    for section in FIELDS:
        entries, wanted = entries_of(plan, section), entries_of(expected, section)
        if len(entries) != len(wanted):
            return f"the {section}"
        for entry, other in zip(entries, wanted, strict=True):
            if section == "plan" or entry != other:
                got, asked = _content(entry, section, reversed_keys), _content(other, section, reversed_keys)
                if name := next((name for name in got | asked if got.get(name) != asked.get(name)), None):
                    return f"{name} of {'the plan' if section == 'plan' else quote(other.id)}"
    return None


def _content(entry: Any, section: Section, reversed_keys: Collection[str]) -> dict[str, Any]:
    """The user's own values are compared as text, which is how they are read."""
    own = {str(key): value for key, value in (entry.own_fields or {}).items() if key not in reversed_keys}
    content: dict[str, Any] = {key: inline_value(value, lambda text: tidy(text).strip()) for key, value in own.items()}
    content |= {name: getattr(entry, field.attribute) for name, field in FIELDS[section].items()}
    if reversed_keys and section == "tasks":  # edges that are written in reverse are read last
        content["dependsOn"] = set(entry.depends_on)
    return content
