"""Refuses a plan that is past a limit, wherever it came from, before any real work is spent on it."""

from collections.abc import Iterator, Sequence

from workgraph import limits
from workgraph.errors import LimitError
from workgraph.model import Location, Plan
from workgraph.paths import are_plain_files, exclusions, patterns


def enforce_limits(plan: Plan) -> None:
    """Raises LimitError. Once it has passed, no path of the plan can raise one later."""
    file = plan.location.file
    limits.WORKERS.enforce(sum([task.fan_out for task in plan.tasks]), file)
    limits.DEPENDENCIES.enforce(sum([len(t.depends_on) + len(t.implied_depends_on) for t in plan.tasks]), file)
    paths = longest = 0
    for location, ids, entries in _names(plan):
        try:
            for id in ids:
                if len(id) > longest:
                    limits.NAME_LENGTH.enforce(longest := len(id))
            if len(entries) > 4 and are_plain_files(entries):  # a long list is quicker in one step
                limits.NAME_LENGTH.enforce(max(map(len, entries)))
                limits.PATHS.enforce(paths := paths + len(entries))
                continue
            limits.EXCLUSIONS.enforce(sum([len(exclusions(entry)) for entry in entries]))
            for entry in entries:
                paths += len(patterns(entry) or exclusions(entry))
                limits.PATHS.enforce(paths)
        except LimitError as error:
            raise LimitError(error.cause, *location) from None


def _names(plan: Plan) -> Iterator[tuple[Location, Sequence[str], Sequence[str]]]:
    """Each place, with the ids and the paths that are written there."""
    yield plan.place_of("sharedWrites"), (), plan.shared_writes
    for agent in plan.agents:
        yield agent.location, (agent.id,), agent.allowed_write_prefixes or ()
    for task in plan.tasks:
        yield task.location, (task.id, *task.depends_on, *task.implied_depends_on), task.write_set or ()
        if task.inputs or task.outputs:
            yield task.location, (), list(filter(_may_be_path, (*(task.inputs or ()), *(task.outputs or ()))))


def _may_be_path(entry: str) -> bool:
    """An input or an output may also be a long piece of prose."""
    return len(entry) <= limits.NAME_LENGTH.most or (" " not in entry and "/" in entry)
