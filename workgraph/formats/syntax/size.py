"""Refuses a JSON or YAML plan that is past a limit, before time and memory are spent on the whole of it."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any

from workgraph import limits
from workgraph.fields import plain_key
from workgraph.formats.shared.keys import SPELLINGS, section_key

_MOST_TAGS = 1_000


def survey(document: Any, file: str, opened: Callable[[Any], Any] = lambda value: value) -> None:
    """Counts tasks and dependencies. `opened` parses one more level of a value that is still text."""
    names_edges = cache(lambda key: (field := SPELLINGS["task"].get(plain_key(str(key)))) and field.type == "ids")
    for tasks in _task_lists(opened(document), opened):
        limits.WORKERS.enforce(len(tasks), file)
        edges = 0
        for task in map(opened, tasks.values() if isinstance(tasks, dict) else tasks):
            for key in filter(names_edges, task) if isinstance(task, dict) else ():
                entries = opened(task[key])
                edges += len(entries) if isinstance(entries, list) else 0
                limits.DEPENDENCIES.enforce(edges, file)


def _task_lists(top: Any, opened: Callable[[Any], Any]) -> Iterator[list[Any] | dict[str, Any]]:
    """The document itself, its tasks, or the tasks under each of its tags."""
    if isinstance(top, list):
        yield top
    elif isinstance(top, dict):
        if len(top) > limits.WORKERS.most:  # tasks by name, with nothing around them
            yield top
        for plan in [top] if section_key(top, "tasks") else map(opened, islice(top.values(), _MOST_TAGS)):
            key = section_key(plan, "tasks") if isinstance(plan, dict) else None
            if key and isinstance(tasks := opened(plan[key]), list | dict):
                yield tasks


def survey_json(text: str, file: str) -> None:
    import msgspec  # it can step over a value without building it; only large files pay for the import

    decoder = msgspec.json.Decoder(list[msgspec.Raw] | dict[str, msgspec.Raw] | str | float | bool | None)
    try:
        survey(text, file, decoder.decode)
    except RecursionError:
        limits.NESTING.enforce(float("inf"), file)
    except (msgspec.DecodeError, UnicodeError):
        return  # the parser proper names the damage and its line
