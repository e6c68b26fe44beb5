"""What differs between two versions of a plan, and what that does to its findings and its finish."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from workgraph.analysis import Analysis
from workgraph.editing.changes import FIELDS
from workgraph.edits import Section, entries_of
from workgraph.fields import USAGE_FIELDS
from workgraph.fixing.prices import Outcome, outcome_of
from workgraph.formats.native.writing import inline_value
from workgraph.model import Duration, Finding, Plan, Usage
from workgraph.rules import RULES


class FieldChange(NamedTuple):
    field: str
    old: str  # "" where it is not given
    new: str


class EntryChanges(NamedTuple):
    """Of the tasks or of the agents, by id."""

    added: Sequence[str]
    removed: Sequence[str]
    changed: Mapping[str, Sequence[FieldChange]]


class Comparison(NamedTuple):
    tasks: EntryChanges
    agents: EntryChanges
    plan_fields: Sequence[FieldChange]
    edges_added: Sequence[tuple[str, str]]  # the task that goes first, and the one that waits for it
    edges_removed: Sequence[tuple[str, str]]
    findings_fixed: Sequence[Finding]
    findings_new: Sequence[Finding]
    before: Outcome | None  # None while the estimate is withheld
    after: Outcome | None

    @property
    def same_plan(self) -> bool:
        return not any((*self.tasks, *self.agents, self.plan_fields))

    @property
    def finish_change(self) -> float | None:
        """Negative if it finishes sooner. None unless both finishes are known, and in one unit."""
        if self.before and self.after and self.before.unit == self.after.unit:
            return self.after.finish - self.before.finish
        return None


def compare(before: Analysis, after: Analysis) -> Comparison:
    old_edges, new_edges = _edges(before.plan), _edges(after.plan)
    fixed, new = list(before.findings), list(after.findings)
    for identity in (_wording, _subject):
        fixed, new = _unmatched(fixed, new, identity), _unmatched(new, fixed, identity)
    return Comparison(
        tasks=_entry_changes(before.plan, after.plan, "tasks"),
        agents=_entry_changes(before.plan, after.plan, "agents"),
        plan_fields=_field_changes(before.plan, after.plan, "plan"),
        edges_added=[edge for edge in new_edges if edge not in old_edges],
        edges_removed=[edge for edge in old_edges if edge not in new_edges],
        findings_fixed=fixed,
        findings_new=new,
        before=outcome_of(before),
        after=outcome_of(after),
    )


def _edges(plan: Plan) -> dict[tuple[str, str], None]:
    return dict.fromkeys((id, task.id) for task in plan.tasks for id in task.waits_for)


def _wording(finding: Finding) -> Hashable:
    return finding.rule, finding.severity, finding.message


def _subject(finding: Finding) -> Hashable:
    """A message that names other lines is still the same finding."""
    subject = RULES[finding.rule].subject(finding)
    return finding.rule, finding.severity, subject, finding.path, finding.field, finding.value


def _unmatched(
    findings: Iterable[Finding], others: Iterable[Finding], key: Callable[[Finding], Hashable]
) -> list[Finding]:
    matches = Counter(map(key, others))
    left = []
    for finding in findings:
        matches[identity := key(finding)] -= 1
        if matches[identity] < 0:
            left.append(finding)
    return left


def _entry_changes(before: Plan, after: Plan, section: Section) -> EntryChanges:
    old, new = (_by_id(entries_of(plan, section)) for plan in (before, after))
    changed: dict[str, list[FieldChange]] = defaultdict(list)
    for key, entry in new.items():
        if key in old and old[key] != entry and (changes := _field_changes(old[key], entry, section)):
            changed[entry.id] += changes
    added, removed = ([key[0] for key in one if key not in other] for one, other in ((new, old), (old, new)))
    return EntryChanges(added, removed, dict(changed))


def _by_id(entries: Sequence[Any]) -> dict[tuple[str, int], Any]:
    """Entries that share an id are paired in their order."""
    seen: Counter[str] = Counter()
    keyed = {}
    for entry in entries:
        seen[entry.id] += 1
        keyed[entry.id, seen[entry.id]] = entry
    return keyed


def _field_changes(old: Any, new: Any, section: Section) -> list[FieldChange]:
    before, after = _texts(old, section), _texts(new, section)
    changes = (FieldChange(name, before.get(name, ""), after.get(name, "")) for name in before | after)
    return [change for change in changes if change.old != change.new]


def _texts(entry: Any, section: Section) -> dict[str, str]:
    texts = {str(key): _text(value) for key, value in (entry.own_fields or {}).items()}
    fields = {name: _text(getattr(entry, field.attribute)) for name, field in FIELDS[section].items()}
    return fields | {name: "(unreadable)" for name in entry.unreadable if name in fields} | texts


def _text(value: Any) -> str:
    if isinstance(value, Duration):
        return value.text
    if isinstance(value, Usage):
        figures = zip(USAGE_FIELDS, value, strict=True)
        return ", ".join(f"{field.name} {figure:,.12g}" for field, figure in figures if figure is not None)
    if isinstance(value, tuple):
        return ", ".join(inline_value(entry, str) for entry in value) or "none"
    return "" if value is None else inline_value(value, str)
