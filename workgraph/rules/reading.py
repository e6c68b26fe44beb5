"""Rules about what could not be read. Readers raise most of their findings."""

from collections.abc import Hashable, Iterable, Iterator, Sequence

from workgraph.edits import SetField
from workgraph.model import Finding, Severity, Task
from workgraph.rules.paths import unclear_entries
from workgraph.rules.rule import Context, Offers, Rule
from workgraph.wording import quote, short_name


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
    for message, tasks, place, field, entry in unclear_entries(context.relations):
        yield NOT_READ.finding(message, tasks, place, field=field, value=entry)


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
