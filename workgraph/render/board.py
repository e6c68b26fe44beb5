"""What `verify` found, arranged for the board: a card for each task, marks for the graph, and a line for the banner."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple, get_args

from workgraph.checks.verdict import fault_counts
from workgraph.model import Finding, Task
from workgraph.paths import covering, patterns_of
from workgraph.render.boxes import Mark
from workgraph.repository.survey import Work
from workgraph.rules.work import merge_conflict, stray_write
from workgraph.verification import Verification
from workgraph.wording import listing

_MOST_PAIRS = 100  # more lines would hide the graph, and each task is marked in any case

Standing = Literal["conflict", "stray", "changed", "declared", "untouched"]
_WORST_FIRST = get_args(Standing)


class Card(NamedTuple):
    task: Task
    work: Work
    # A changed file is just "changed" where the task declares none. An entry of the write set may be "untouched".
    files: list[tuple[str, Standing]]
    errors: int


class Alert(NamedTuple):
    """How the work stands, beside the plan's own verdict."""

    tone: Literal["error", "warning", "unknown", "pass"]
    label: str
    next_step: str = ""  # if it goes before the plan's own


def cards(verification: Verification) -> list[Card]:
    """Those with errors first, and merged work last."""
    relations, survey = verification.context.relations, verification.survey
    errors = Counter(id for each in verification.findings if each.severity == "error" for id in each.tasks)
    conflicts: dict[str, set[str]] = defaultdict(set)
    for clash in survey.clashes:
        for id in clash.tasks:
            conflicts[id].update(clash.paths)
    made = []
    for work in survey.work:
        task = relations.task(work.task)
        files = _files(task, work, set(verification.stray[task.id]), conflicts[task.id])
        made.append(Card(task, work, sorted(files, key=lambda file: _WORST_FIRST.index(file[1])), errors[task.id]))
    return sorted(made, key=lambda card: (not card.errors, card.work.merged))


def _files(task: Task, work: Work, stray: set[str], conflicts: set[str]) -> Iterator[tuple[str, Standing]]:
    usual: Standing = "changed" if task.write_set is None else "declared"
    for path in work.changed:
        yield path, "conflict" if path in conflicts else "stray" if path in stray else usual
    for entry in task.write_set or ():
        if (patterns := patterns_of([entry])) and not any(map(covering(patterns), work.changed)):
            yield entry, "untouched"


def marks(verification: Verification) -> list[Mark]:
    def tasks(findings: list[Finding]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(id for finding in findings for id in finding.tasks))

    conflicts = merge_conflict.among(verification.findings)
    pairs = dict.fromkeys((each.tasks[0], other) for each in conflicts for other in each.tasks[1:])
    stale = tuple(id for id, _ in verification.survey.stale)
    found = [
        Mark("conflict", "when git merges its work", tasks(conflicts), tuple(islice(pairs, _MOST_PAIRS))),
        Mark("stray", "writes outside its write set", tasks(stray_write.among(verification.findings))),
        Mark("stale", "base: its branch lacks work that it waits for", stale),
    ]
    return [mark for mark in found if mark.tasks]


def alert(verification: Verification) -> Alert | None:
    """None before any work has begun."""
    faults = listing(fault_counts(verification.findings))
    if not verification.ok:
        return Alert("error", faults, "Mend the work before you merge it: see Progress.")
    if faults:
        return Alert("warning", faults)
    relations = verification.context.relations
    begun = [relations.task(work.task) for work in verification.survey.work if work.changed]
    if verification.findings or any(task.write_set is None for task in begun):
        return Alert("unknown", "only partly verified" if begun else "not verified")
    return Alert("pass", "no errors") if begun else None
