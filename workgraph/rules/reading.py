"""Rules about what could not be read. Readers raise most of their findings, through the constants at the end."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from workgraph.checks.artifacts import unclear_inputs
from workgraph.edits import SetField
from workgraph.graph import members
from workgraph.model import Finding, Severity, Task
from workgraph.paths import read_entry
from workgraph.rules.rule import Context, Offers, Rule
from workgraph.wording import listing, quote, short_name
from workgraph.writes import unclear_writes


def _mixed_durations(context: Context) -> Iterator[Finding]:
    for tasks in (context.relations.tasks, context.plan.tasks):
        given = [(task, task.duration) for task in tasks if task.duration and task.duration.amount]
        bare = [(task, duration) for task, duration in given if not duration.timed]
        if not 0 < len(bare) < len(given):
            continue
        timed, with_unit = next((task, duration) for task, duration in given if duration.timed)
        task, duration = bare[0]
        message = (
            f"{quote(task.id)} has the duration {duration.text}, with no unit, but {quote(timed.id)} has "
            f"{with_unit.text}. Give every duration a unit, or none."
        )
        ids = tuple(task.id for task, _ in bare)
        severity: Severity = "error" if tasks is context.relations.tasks else "warning"
        yield INVALID_FIELD.finding(message, ids, task.place_of("duration"), severity=severity, field="duration")
        return


def _correct_key(context: Context, finding: Finding) -> Offers:
    """The finding's value is the misspelt key, and its suggestion the field that was meant."""
    for index in context.lookup.unique(finding.tasks[:1]):
        task, key, meant = context.plan.tasks[index], finding.value, finding.suggestion
        if key and meant and task.own_fields and key in task.own_fields and meant not in (task.lines or ()):
            edits = [SetField("tasks", index, key, None), SetField("tasks", index, meant, task.own_fields[key])]
            yield f"Correct {short_name(key)} to {meant}", edits


def may_lack_edges(findings: Iterable[Finding], tasks: Sequence[Task]) -> dict[str, Finding]:
    """The tasks that may depend on more than could be read, each with the first finding that says so."""
    doubts: dict[str, Finding] = {}
    for finding in findings:
        if finding.may_hide_edge or (finding.field == "dependsOn" and finding.rule == INVALID_FIELD.id):
            if not finding.tasks:
                return dict.fromkeys((task.id for task in tasks), finding) | doubts
            doubts.update((id, finding) for id in finding.tasks if id not in doubts)
    return doubts


def _unclear_paths(context: Context) -> Iterator[Finding]:
    """The entries of path lists that could not be read as paths."""
    plan, relations = context.plan, context.relations
    for entry in plan.shared_writes:
        if not read_entry(entry).clear:
            message = _not_a_path(entry, "sharedWrites", "it is left out")
            yield NOT_READ.finding(message, (), plan.place_of("sharedWrites"), field="sharedWrites", value=entry)
    for agent in plan.agents:
        for entry in agent.allowed_write_prefixes or ():
            if not read_entry(entry).clear:
                message = _not_a_path(entry, f"the allowedWritePrefixes of {quote(agent.id)}", "it is left out")
                place = agent.place_of("allowedWritePrefixes")
                yield NOT_READ.finding(message, (), place, field="agents.allowedWritePrefixes", value=entry)
    for node in members(relations.writes.unclear):
        task = relations.tasks[node]
        yield from (_unclear_in_task(task, field, entry, "writes") for field, entry in unclear_writes(task))
    for task in relations.tasks:
        for entry in unclear_inputs(task):
            yield _unclear_in_task(task, "inputs", entry, "reads")


def _unclear_in_task(task: Task, field: str, entry: str, verb: str) -> Finding:
    message = _not_a_path(entry, f"the {field} of {quote(task.id)}", f"what the task {verb} is not known in full")
    return NOT_READ.finding(message, (task.id,), task.place_of(field), field=field, value=entry)


def _not_a_path(entry: str, where: str, consequence: str) -> str:
    paths, clear = read_entry(entry)
    if clear:
        return f"{quote(entry)} in {where} has no paths to exclude from, so {consequence}. List those too."
    fault = f"names {listing(paths)}, but may mean more or less" if paths else "is not a path"
    return (
        f"{quote(entry)} in {where} {fault}, so {consequence}. "
        "Give one file, folder or glob in each entry, with backticks around a name that has spaces."
    )


def _wording(finding: Finding) -> Hashable:
    """Only the message tells a reader's findings apart."""
    return frozenset(finding.tasks), finding.message


INVALID_FIELD = Rule(
    "invalid-field",
    "error",
    "A value cannot be read, or a field is misspelt.",
    _mixed_durations,
    _correct_key,
    "structure",
)
INVALID_MAX_ATTEMPTS = Rule("invalid-max-attempts", "error", "maxAttempts is not a whole number from 1.")
NOT_READ = Rule(
    "not-read",
    "warning",
    "Something that may be a task, an order, a path or a status was not read.",
    _unclear_paths,
    subject=_wording,
)
IMPORT_NOTE = Rule(
    "import-note",
    "info",
    "A reader guessed something, or left something out.",
    subject=_wording,
)
