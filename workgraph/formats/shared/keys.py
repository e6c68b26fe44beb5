"""What the keys of a mapping mean: which name a field, which are slips, and which are the user's own."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from workgraph.fields import AGENT_FIELDS, PLAN_FIELDS, TASK_FIELDS, Field, plain_key, spellings
from workgraph.lazy import regex

TASKS = Field("tasks", "tasks", "text", "", "workItems items steps nodes")
AGENTS = Field("agents", "agents", "text", "", "roles")
PHASE_WORD = "phase|wave|stage|milestone|batch|sprint|iteration|level|layer"
# A plain key that may hold phases of tasks, such as `phases` and `executionWaves`, or one phase, such as `phase1`.
PHASES = regex(rf"(?:execution|implementation|parallel)?(?:{PHASE_WORD})(?:e?s|(?P<number>\d).*)")
PHASED = "tasks in phases"  # among a plan's `lines` if they stand so
SPELLINGS = {
    "task": spellings(TASK_FIELDS),
    "agent": spellings(AGENT_FIELDS),
    "plan": spellings((*PLAN_FIELDS, TASKS, AGENTS)),
}
_RANKS = {noun: {spelling: rank for rank, spelling in enumerate(known)} for noun, known in SPELLINGS.items()}
# Two names for one of these would lose edges or files. Elsewhere `name` beside `title` is just the user's own field.
_ONE_NAME_ONLY = frozenset({"dependsOn", "writeSet"})
# Real words that lie one slip from a field's name.
_NO_TYPOS = frozenset({
    "writer", "written", "filed", "fixes", "lines", "rules", "tiles", "roles", "rule", "state", "stats", "store",
    "checked", "estimated", "estimator", "alter", "needed", "required", "produced", "producer", "product", "created",
    "links", "blocks", "types", "times", "names", "notes", "grouped", "verified", "attempt", "reader", "ready", "leads",
    "seeds", "terms", "modes", "codes", "stops", "blocked", "owned", "assigned", "source", "sources", "resource",
})  # fmt: skip


class Layout(NamedTuple):
    """Tasks share a few sets of keys, so each set is worked out once."""

    fields: tuple[tuple[str, Field], ...]  # each key that names a field
    own: tuple[str, ...]
    twice: tuple[tuple[str, Field], ...]
    misspelt: tuple[tuple[str, Field], ...]

    def key_of(self, name: str) -> str | None:
        return next((key for key, field in self.fields if field.name == name), None)


@lru_cache(maxsize=4096)
def layout(noun: str, keys: tuple[str, ...]) -> Layout:
    """`noun` is "task", "agent" or "plan"."""
    known, rank = SPELLINGS[noun], _RANKS[noun]
    plain = {key: plain_key(str(key)) for key in keys}
    taken: dict[Field, str] = {}
    own, twice = [], []
    for key in sorted(keys, key=lambda key: rank.get(plain[key], len(rank))):
        field = known.get(plain[key])
        if field and field not in taken:
            taken[field] = key
        elif field and (field.name in _ONE_NAME_ONLY or plain[taken[field]] == plain[key]):
            twice.append((key, field))
        else:
            own.append(key)
    meant = [(key, _nearest_field(plain[key], noun)) for key in own if plain[key] not in known]
    return Layout(
        tuple((key, field) for field, key in taken.items()),
        tuple(own),
        tuple(twice),
        tuple((key, field) for key, field in meant if field and (field not in taken or field.name in _ONE_NAME_ONLY)),
    )


@lru_cache(maxsize=4096)
def _nearest_field(key: str, noun: str) -> Field | None:
    if key in _NO_TYPOS:
        return None
    letters = set(key)
    for spelling, field in SPELLINGS[noun].items():
        if field.type == "prose":  # `descripcion` and `descriptions` hide nothing
            continue
        slips = 2 if len(spelling) >= 9 else 1
        # Short words lie close together: of those, only two swapped letters count as a slip.
        if len(spelling) <= 4 and (len(key) <= 2 or sorted(key) != sorted(spelling)):
            continue
        if abs(len(key) - len(spelling)) <= slips and len(letters.difference(spelling)) <= slips:
            from rapidfuzz.distance import OSA  # few keys come this far, so few plans pay for the import

            if OSA.distance(key, spelling, score_cutoff=slips) <= slips:
                return field
    return None


def may_have_phases(document: Any) -> bool:
    """Whether it may be a mapping of phases, or a list of them, rather than one of tasks."""
    if isinstance(document, list):
        first = document[0] if document and isinstance(document[0], Mapping) else {}
        return "tasks" in first and any(re.fullmatch(PHASE_WORD, plain_key(key)) for key in first) and "id" not in first
    keys = document if isinstance(document, Mapping) else ()
    return any(PHASES.fullmatch(plain_key(key)) for key in keys) and not section_key(document, "tasks")


def section_key(document: Mapping[str, Any], name: str) -> str | None:
    """The key under which a plan holds its "tasks" or "agents"."""
    spelt = SPELLINGS["plan"]
    return layout("plan", tuple(key for key in document if plain_key(str(key)) in spelt)).key_of(name)
