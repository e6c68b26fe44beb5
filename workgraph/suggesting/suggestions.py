"""What each task's missing fields might hold. A suggestion changes no answer until someone accepts it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from workgraph.analysis import Analysis
from workgraph.model import NOTHING, Task
from workgraph.paths import is_clearly_file
from workgraph.wording import quote

SUGGESTED_FIELDS = {"writeSet": "write_set", "inputs": "inputs", "outputs": "outputs", "check": "check"}
MOST_SUGGESTIONS = 10  # for one field


class Suggestion(NamedTuple):
    value: str
    why: str
    likely: bool = False


Suggestions = Mapping[str, Mapping[str, Sequence[Suggestion]]]  # by task id and then by field, the best first


def missing_fields(analysis: Analysis) -> dict[str, list[str]]:
    """For each task in scope, those of its own fields that would settle an unknown answer."""
    relations, missing = analysis.relations, {}
    for node, (task, five) in enumerate(zip(relations.tasks, analysis.answers_by_node, strict=True)):
        if five:
            lacks = {
                "writeSet": relations.undeclared >> node & 1,
                "inputs": task.inputs is None,
                "outputs": task.outputs is None,
                "check": five.verifiable.verdict != "pass",
            }
            missing[task.id] = [field for field in SUGGESTED_FIELDS if lacks[field]]
    return missing


def suggest(analysis: Analysis, from_repository: Suggestions = NOTHING) -> Suggestions:
    """For every task in scope, without what is declared already. What the repository shows ranks first."""
    by_id = {task.id: task for task in analysis.plan.tasks}
    suggestions = {}
    for id, missing in missing_fields(analysis).items():
        task, found = by_id[id], from_repository.get(id, NOTHING)
        fields = {}
        for field in SUGGESTED_FIELDS:
            own = _from_the_plan(task, field, by_id) if field in missing else ()
            best: dict[str, Suggestion] = {}
            for suggestion in (*found.get(field, ()), *own):
                if suggestion.value not in declared(task, field):
                    best.setdefault(suggestion.value, suggestion)
            fields[field] = list(best.values())[:MOST_SUGGESTIONS]
        suggestions[id] = fields
    return suggestions


def declared(task: Task, field: str) -> Sequence[str]:
    guessed = field == "writeSet" and task.write_set_guessed
    return () if guessed else getattr(task, SUGGESTED_FIELDS[field]) or ()


def _from_the_plan(task: Task, field: str, by_id: Mapping[str, Task]) -> Iterator[Suggestion]:
    if field == "writeSet":
        yield from (Suggestion(path, "It is one of its outputs.", True) for path in _files(task.outputs))
        yield from (Suggestion(path, "Its text names it.") for path in task.write_set or ())
    elif field == "outputs":
        yield from (Suggestion(path, "It writes this file.") for path in _files(declared(task, "writeSet")))
    elif field == "inputs":
        for awaited in (by_id[id] for id in task.depends_on if id in by_id):
            why = f"It waits for {quote(awaited.id)}, which outputs this."
            yield from (Suggestion(entry, why) for entry in awaited.outputs or ())


def _files(entries: Sequence[str] | None) -> list[str]:
    return [entry for entry in entries or () if " " not in entry and entry[:1] != "!" and is_clearly_file(entry)]
