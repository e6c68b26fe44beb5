"""The rule for tasks that will probably collide, although what they declare is apart."""

from collections.abc import Iterator

from workgraph.graph import members
from workgraph.model import Finding
from workgraph.rules.conflicts import contested
from workgraph.rules.likely_clues import compose_stacks, files_in_text, migration_numbers, other_readings, ports
from workgraph.rules.repository_clues import barrels, lock_files
from workgraph.rules.rule import Context, Rule
from workgraph.rules.turns import take_turns
from workgraph.wording import names

_KINDS = (migration_numbers, files_in_text, other_readings, ports, compose_stacks, lock_files, barrels)


@Rule(
    "likely-conflict",
    "warning",
    "Tasks that may run together will probably collide, although their write sets are apart.",
    fixes=take_turns,
    subject=lambda finding: None,  # a clue that fewer tasks share is still the same finding
)
def likely_conflict(context: Context) -> Iterator[Finding]:
    relations = context.relations

    def unguarded(node: int, among: int) -> int:
        """Tasks that declare one path or resource are reported for that, and take turns already."""
        return relations.in_one_wave(node, among & ~relations.excludes[node])

    for kind in _KINDS:
        for clue in kind(context):
            if clue.tasks.bit_count() < 2 or relations.writes.is_merged(clue.path):
                continue
            if tasks := contested(clue.tasks, clue.tasks, unguarded):
                ids, first = relations.ids(tasks), relations.tasks[next(members(tasks))]
                message = f"{names(ids)} may run together, and {clue.evidence}. Order them, or {clue.advice}."
                yield likely_conflict.finding(message, ids, first.place_of(clue.field), clue.path)
