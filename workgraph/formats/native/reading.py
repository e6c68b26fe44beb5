"""workgraph's own format, in JSON or YAML."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from workgraph.errors import LimitError, ReadError
from workgraph.fields import plain_key
from workgraph.formats.native.records import build_plan
from workgraph.formats.reader import Candidate, File, damaged
from workgraph.formats.shared.keys import layout, may_have_phases, section_key
from workgraph.lazy import regex
from workgraph.model import Plan, Source

_DATA_START = regex(r"""(?:\s*+(?:#|//|%|---).*+)*+\s*+(?:[\[{]|-\s|["']?\$?[\w -]{1,60}+["']?:)""")
_KEY = r"""(?:^|[-{{,\[])[ \t]*+["']?(?:{})["']?[ \t]*+:"""
_ID_KEY = regex(_KEY.format("id|task[ _-]?id"), re.IGNORECASE | re.MULTILINE)
_TELLING_KEY = regex(
    _KEY.format("tasks|work[ _-]?items|depends[ _-]?on|dependencies|deps|needs|blocked[ _-]?by|write[ _-]?set|writes"),
    re.IGNORECASE | re.MULTILINE,
)
_PLAIN_NAMES = ("plan.yaml", "plan.yml", "plan.json")  # among other files, these need no more than ids
_GLANCE = 200_000  # characters: a large file of data is not searched to its end, let alone parsed
_SHORT_GLANCE = 10_000  # where the text does not even start like data
_SAMPLE = 200  # tasks
# Build tools and CI services also have tasks with ids and dependencies.
_RUNNER_KEYS = frozenset({"cmds", "uses", "entry", "script", "args", "image", "cache", "runs-on"})


def find(files: Sequence[File]) -> Iterator[Candidate]:
    for file in (file for file in files if not file.fenced):
        starts_well = bool(_DATA_START.match(file.text))
        glance = _GLANCE if starts_well else _SHORT_GLANCE
        signs = [sign for sign in (_ID_KEY, _TELLING_KEY) if sign.search(file.text, 0, glance)]
        is_named = file.name.rpartition("/")[2] in _PLAIN_NAMES and starts_well and _ID_KEY in signs
        if file.alone or is_named:
            worth_parsing = starts_well or bool(signs)
        else:
            worth_parsing = starts_well and (len(signs) == 2 or (bool(signs) and "tasks" in file.text[:_GLANCE]))
        if not worth_parsing:
            continue
        try:
            document = unwrapped(file.document)
        except ReadError as error:
            lone_json = file.alone and file.syntax == "json"
            evident = starts_well and not file.has_front_matter and len(signs) >= (1 if lone_json else 2)
            if evident or lone_json or (file.alone and signs) or isinstance(error, LimitError):
                yield damaged(file, error, doubtful=not evident)
            continue
        build = partial(build_plan, document)
        if may_have_phases(document):
            from workgraph.formats.native import phases  # a plain plan does not pay for it

            if found := phases.phases_in(document):
                document, build = phases.flattened(document, found), partial(phases.read_phases, document)
        evident = _is_evident(document)
        if evident or ((file.alone or is_named) and _could_be_plan(document)):
            yield Candidate(file.name, (file.name,), partial(_read, file, build), doubtful=not evident)


def _read(file: File, build: Callable[[str, str], Plan]) -> Plan:
    return replace(build(file.name, file.syntax), source=Source({file.name: file.text}))


def unwrapped(document: Any) -> Any:
    """Models like to answer with `{"plan": {"tasks": […]}}`."""
    if isinstance(document, Mapping) and len(document) == 1 and not section_key(document, "tasks"):
        [(key, inner)] = document.items()
        has_tasks = isinstance(inner, Mapping) and (section_key(inner, "tasks") or may_have_phases(inner))
        if (has_tasks and not may_have_phases(document)) or plain_key(key).endswith("plan"):
            return inner
    return document


def _could_be_plan(document: Any) -> bool:
    if isinstance(document, list):
        return not document or any(layout("task", tuple(task)).fields for task in _sample(document))
    key = section_key(document, "tasks") if isinstance(document, Mapping) else None
    return key is not None and (_is_named_tasks(key) or _could_be_plan(_sample(document[key]) or None))


def _is_evident(document: Any) -> bool:
    """Whether it is a plan beyond doubt, among the other files of a project."""
    key = section_key(document, "tasks") if isinstance(document, Mapping) else None
    if key is None and not isinstance(document, list):
        return False
    entries = document[key] if key else document
    keys = {name for task in _sample(entries) for name in task}
    fields = {field.name for _, field in layout("task", tuple(sorted(keys))).fields}
    if not _RUNNER_KEYS.isdisjoint(keys):
        return False
    if "id" not in fields:  # keyed by id, as a build tool's tasks are too
        return isinstance(entries, Mapping) and not fields.isdisjoint({"writeSet", "duration", "title", "agent"})
    return not fields.isdisjoint({"dependsOn", "writeSet"}) or (key is not None and _is_named_tasks(key))


def _is_named_tasks(key: str) -> bool:
    return plain_key(key) in ("tasks", "workitems")


def _sample(entries: Any) -> list[Mapping[str, Any]]:
    listed = entries.values() if isinstance(entries, Mapping) else entries if isinstance(entries, list) else ()
    return [entry for entry in islice(listed, _SAMPLE) if isinstance(entry, Mapping)]
