"""Every field of a plan, declared once for the readers, the writers, the schema and the editor."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

FieldType = Literal[
    "id", "text", "prose", "ids", "words", "paths", "artifacts", "checks", "count", "rate", "flag", "duration",
    "status", "usage",
]  # fmt: skip
LIST_TYPES = frozenset({"ids", "words", "paths", "artifacts", "checks"})
KINDS = ("plan", "code", "test", "security", "docs", "review")


class Field(NamedTuple):
    name: str  # in files
    attribute: str  # on the model
    type: FieldType
    help: str
    aliases: str = ""  # everyday names, best first


TASK_FIELDS = (
    Field("id", "id", "id", "A unique name, kept exactly as typed.", "taskId"),
    Field("title", "title", "text", "What people call it.", "name taskName taskTitle"),
    Field("kind", "kind", "text", f"{', '.join(KINDS)}, or a word of your own.", "type"),
    Field(
        "dependsOn",
        "depends_on",
        "ids",
        "Tasks that must finish first.",
        "dependencies dependency depends dependsUpon deps needs blockedBy after requires waitsFor "
        "predecessors predecessor prerequisites",
    ),
    Field("inputs", "inputs", "artifacts", "Paths or named artifacts that it needs.", "input reads"),
    Field("outputs", "outputs", "artifacts", "Paths or named artifacts that it leaves.", "output produces"),
    Field(
        "writeSet",
        "write_set",
        "paths",
        "Files, folders and globs that it may change. An empty list means read-only.",
        "writes files filesModified modifiedFiles filesTouched touches",
    ),
    Field("resources", "resources", "words", "Named things that one task holds at a time, such as test-db.", "locks"),
    Field("check", "check", "checks", "How completion is verified: a command or a sentence.", "checks verify"),
    Field("maxAttempts", "max_attempts", "count", "How often it may be tried.", "attempts"),
    Field("failureRate", "failure_rate", "rate", "The chance that one attempt fails, such as 0.3 or 30%."),
    Field("idempotent", "idempotent", "flag", "False if running it twice does harm."),
    Field("duration", "duration", "duration", "30m, 1h30m, 1d, a range such as 2-4h, or a bare number.", "estimate"),
    Field("fanOut", "fan_out", "count", "How many identical workers it spawns."),
    Field("status", "status", "status", "pending, running, completed or failed; blocked or deferred to hold it."),
    Field("agent", "agent", "text", "Who executes it.", "owner assignee assignedTo role"),
    Field("usage", "usage", "usage", "Calls, tokens and cost units for one attempt of one worker."),
    Field("group", "group", "text", "A phase, story or epic, for drawing and folding.", "phase epic story"),
    Field("impliedDependsOn", "implied_depends_on", "ids", "Dependencies inferred from another format."),
    Field("writeSetGuessed", "write_set_guessed", "flag", "True if the write set was guessed from prose."),
    Field("description", "description", "prose", "The task's own text, on as many lines as it needs."),
)

AGENT_FIELDS = (
    Field("id", "id", "id", "A unique name.", "name agentId"),
    Field("instances", "instances", "count", "How many may run at once."),
    Field("accepts", "accepts", "words", "The kinds of task that it takes.", "kinds acceptedKinds"),
    Field("allowedWritePrefixes", "allowed_write_prefixes", "paths", "Where it may write.", "writePrefixes"),
    Field("allowedHandoffs", "allowed_handoffs", "words", "The agents that it may hand work to.", "handoffs"),
)

PLAN_FIELDS = (
    Field("title", "title", "text", "The name of the plan.", "name"),
    Field("budget", "budget", "usage", "The most calls, tokens and cost units that the plan may use."),
    Field("sharedWrites", "shared_writes", "paths", "Paths that the team merges as a matter of course."),
)

USAGE_FIELDS = (
    Field("calls", "calls", "count", "Model calls."),
    Field("tokens", "tokens", "count", "Tokens in and out."),
    Field("costUnits", "cost_units", "count", "Cost, in any one unit.", "cost"),
)
USAGE_NOUNS = ("calls", "tokens", "cost units")  # the same, in a sentence


@lru_cache(maxsize=1024)
def plain_key(key: str) -> str:
    """A field name without its case, spaces, dashes and underscores."""
    return re.sub(r"[\s_-]+", "", key).casefold()


def loose_id(text: str) -> str:
    """An id without its letter case and the zeros that pad its numbers."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", text.casefold())


def spellings(fields: tuple[Field, ...]) -> dict[str, Field]:
    """Each plain key that names one of the fields, a field's better names first."""
    return {plain_key(name): field for field in fields for name in (field.name, *field.aliases.split())}
