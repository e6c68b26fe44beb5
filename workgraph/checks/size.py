"""Refuses a plan that is past a limit, wherever it came from, before any real work is spent on it."""

from collections.abc import Iterator, Sequence

from workgraph import limits
from workgraph.errors import LimitError
from workgraph.model import Location, Plan
from workgraph.paths import exclusions, patterns


def enforce_limits(plan: Plan) -> None:
    """Raises LimitError. Once it has passed, no path of the plan can raise one later."""
    file = plan.location.file
    limits.WORKERS.enforce(sum([task.fan_out for task in plan.tasks]), file)
    limits.DEPENDENCIES.enforce(sum([len(t.depends_on) + len(t.implied_depends_on) for t in plan.tasks]), file)
    places = list(_names(plan))
    try:
        _enforce([id for _, ids, _ in places for id in ids], [entries for _, _, entries in places])
    except LimitError:  # only now is it worth finding the place
        paths = 0
        for location, ids, entries in places:
            try:
                paths = _enforce(ids, [entries], paths)
            except LimitError as error:
                raise LimitError(error.cause, *location) from None


def _enforce(ids: Sequence[str], lists: Sequence[Sequence[str]], paths: int = 0) -> int:
    """`paths` counts those seen before. Returns that count with the paths of these lists added."""
    entries = [entry for each in lists for entry in each]
    limits.NAME_LENGTH.enforce(max(map(len, [*ids, *entries]), default=0))
    if "!" in "".join(entries):
        for each in lists:
            limits.EXCLUSIONS.enforce(excluded := sum([len(exclusions(entry)) for entry in each]))
            limits.PATHS.enforce(paths := paths + excluded)
    for entry in entries:
        paths += len(patterns(entry)) if "{" in entry or " " in entry or "," in entry else 1
        if paths > limits.PATHS.most:
            break
    limits.PATHS.enforce(paths)
    return paths


def _names(plan: Plan) -> Iterator[tuple[Location, Sequence[str], Sequence[str]]]:
    """Each place, with the ids and the paths that are written there."""
    yield plan.place_of("sharedWrites"), (), plan.shared_writes
    for agent in plan.agents:
        yield agent.location, (agent.id,), agent.allowed_write_prefixes or ()
    for task in plan.tasks:
        yield task.location, (task.id, *task.waits_for), task.write_set or ()
        if task.inputs or task.outputs:
            yield task.location, (), list(filter(_may_be_path, (*(task.inputs or ()), *(task.outputs or ()))))


def _may_be_path(entry: str) -> bool:
    """An input or an output may also be a long piece of prose."""
    return len(entry) <= limits.NAME_LENGTH.most or (" " not in entry and "/" in entry)
