"""The entries of path lists that could not be read as paths, and what follows from each."""

from collections.abc import Iterator
from typing import NamedTuple

from workgraph.checks.artifacts import unclear_inputs
from workgraph.graph import members
from workgraph.model import Location
from workgraph.paths import read_entry
from workgraph.relations import Relations
from workgraph.wording import listing, quote
from workgraph.writes import unclear_writes


class Unclear(NamedTuple):
    message: str
    tasks: tuple[str, ...]
    place: Location
    field: str
    entry: str


def unclear_entries(relations: Relations) -> Iterator[Unclear]:
    plan = relations.plan
    for entry in plan.shared_writes:
        if not read_entry(entry).clear:
            message = _message(entry, "sharedWrites", "it is left out")
            yield Unclear(message, (), plan.place_of("sharedWrites"), "sharedWrites", entry)
    for agent in plan.agents:
        for entry in agent.allowed_write_prefixes or ():
            if not read_entry(entry).clear:
                message = _message(entry, f"the allowedWritePrefixes of {quote(agent.id)}", "it is left out")
                yield Unclear(message, (), agent.place_of("allowedWritePrefixes"), "agents.allowedWritePrefixes", entry)
    for node in members(relations.writes.unclear):
        task = relations.tasks[node]
        for field, entry in unclear_writes(task):
            message = _message(entry, f"the {field} of {quote(task.id)}", "what the task writes is not known in full")
            yield Unclear(message, (task.id,), task.place_of(field), field, entry)
    for task in relations.tasks:
        for entry in unclear_inputs(task):
            message = _message(entry, f"the inputs of {quote(task.id)}", "what the task reads is not known in full")
            yield Unclear(message, (task.id,), task.place_of("inputs"), "inputs", entry)


def _message(entry: str, where: str, consequence: str) -> str:
    paths, clear = read_entry(entry)
    if clear:
        return f"{quote(entry)} in {where} has no paths to exclude from, so {consequence}. List those too."
    fault = f"names {listing(paths)}, but may mean more or less" if paths else "is not a path"
    return (
        f"{quote(entry)} in {where} {fault}, so {consequence}. "
        "Give one file, folder or glob in each entry, with backticks around a name that has spaces."
    )
