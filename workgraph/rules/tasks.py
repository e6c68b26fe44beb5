"""Rules about how well each task is defined."""

from collections.abc import Iterator

from workgraph.edits import SetField, SetListEntry, add_dependency
from workgraph.model import Finding
from workgraph.rules.rule import MOST_CHOICES, MOST_NAMED, Context, Offers, Rule
from workgraph.wording import names, quote, short_name, shorten


def _try_once(context: Context, finding: Finding) -> Offers:
    indexes = context.lookup.at_fault(finding, "maxAttempts")
    yield "Try it only once", [SetField("tasks", index, "maxAttempts", 1) for index in indexes]


@Rule(
    "unsafe-retry", "warning", "A task that is not safe to repeat may be tried again.", fixes=_try_once, in_answers=True
)
def unsafe_retry(context: Context) -> Iterator[Finding]:
    for task in context.relations.tasks:
        if not task.idempotent and task.max_attempts > 1:
            message = (
                f"{quote(task.id)} may be tried {task.max_attempts:,} times, but running it twice does harm. "
                "Set maxAttempts to 1, or make it safe to repeat."
            )
            yield unsafe_retry.finding(message, (task.id,), task.place_of("maxAttempts"))


@Rule("path-outside-repo", "warning", "A task writes outside the repository.")
def path_outside_repo(context: Context) -> Iterator[Finding]:
    relations = context.relations
    for index in (relations.writes.exclusive, relations.writes.merged):
        for pattern, owners in index.owners.items():
            for node in owners if pattern.outside else ():
                task = relations.tasks[node]
                message = (
                    f"{quote(task.id)} writes {pattern.text}, which lies outside the repository. "
                    "Give the path from the repository's root."
                )
                place = task.place_of("writeSet")
                yield path_outside_repo.finding(message, (task.id,), place, pattern.text)


def _wait_for_makers(context: Context, finding: Finding) -> Offers:
    reader, *makers = finding.tasks
    indexes = context.lookup.unique(finding.tasks) if len(makers) < MOST_NAMED else []  # or some are not named
    if indexes and all(context.lookup.may_wait(indexes[0], maker) for maker in indexes[1:]):
        ids = context.lookup.latest(makers)
        if len(ids) <= MOST_CHOICES:
            label = f"Make {short_name(reader)} wait for {names((shorten(id, 30) for id in ids), most=2)}"
            yield label, [add_dependency(indexes[0], id) for id in ids]


@Rule(
    "missing-dependency",
    "warning",
    "A task reads what another writes, and does not wait for it.",
    fixes=_wait_for_makers,
    stops=lambda finding: finding.tasks[:1],
    in_answers=True,
    subject=lambda finding: finding.tasks[0],
)
def missing_dependency(context: Context) -> Iterator[Finding]:
    """The reader is the first of the finding's tasks."""
    for node, found in context.evidence.supplies.items():
        task = context.relations.tasks[node]
        for supply in found:
            if supply.unordered:
                makers, total = context.relations.ids(supply.unordered, MOST_NAMED), supply.unordered.bit_count()
                fault = (
                    f"needs the result of {names(makers)}, but does not wait for it"
                    if makers == (supply.entry,)
                    else f"reads {shorten(supply.entry)}, but does not wait for {names(makers, total)}, "
                    f"which {'writes' if total == 1 else 'write'} it"
                )
                message = f"{quote(task.id)} {fault}. Add the dependency."
                place = task.place_of("inputs")
                yield missing_dependency.finding(message, (task.id, *makers), place, supply.entry)


def _cover_output(context: Context, finding: Finding) -> Offers:
    indexes = context.lookup.at_fault(finding, "outputs")
    edits = [SetListEntry("tasks", index, "writeSet", None, finding.path) for index in indexes]
    yield f"Add {shorten(finding.path or '', 40)} to its write set", edits


@Rule(
    "output-outside-write-set",
    "warning",
    "A task outputs a path that its write set does not cover.",
    fixes=_cover_output,
    in_answers=True,
)
def output_outside_write_set(context: Context) -> Iterator[Finding]:
    for node, entries in context.evidence.stray_outputs.items():
        task = context.relations.tasks[node]
        for entry in entries:
            message = f"{quote(task.id)} outputs {entry}, which its write set does not cover. Add it to writeSet."
            yield output_outside_write_set.finding(message, (task.id,), task.place_of("outputs"), entry)


@Rule("weak-check", "warning", "None of a task's checks can fail.", in_answers=True)
def weak_check(context: Context) -> Iterator[Finding]:
    for node, judged in context.evidence.checks.items():
        if judged.kind == "weak":
            task = context.relations.tasks[node]
            message = (
                f"The check of {quote(task.id)}, {judged.quoted}, {judged.flaw}. "
                "Use a command that exits with an error when the work is wrong."
            )
            yield weak_check.finding(message, (task.id,), task.place_of("check"))
