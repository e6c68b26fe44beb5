"""Whose write sets overlap, whatever the order of the tasks. Nodes and masks are as in `workgraph.relations`."""

from collections.abc import Iterable, Sequence

from workgraph.paths import PathIndex, Pattern, owners_by_pattern, path_outside, patterns


class Writes:
    def __init__(self, write_sets: Sequence[Sequence[str]], shared_writes: Sequence[str]) -> None:
        self.declared = (write_sets, shared_writes)
        self._shared = PathIndex(owners_by_pattern([shared_writes]))
        owners = owners_by_pattern(write_sets)
        merged = list(filter(self._lies_within_shared, owners)) if shared_writes else []
        self.merged = PathIndex({pattern: owners.pop(pattern) for pattern in merged})  # who writes within sharedWrites
        self.exclusive = PathIndex(owners)  # and who writes all else

        met = ((pattern, self.exclusive.owners_meeting(pattern)) for pattern in self.exclusive.crowded())
        distinct: dict[int, int] = {}  # equal masks share their memory
        # For each exclusive entry that two or more tasks meet, those tasks.
        self.rivals = {pattern: distinct.setdefault(mask, mask) for pattern, mask in met if mask.bit_count() > 1}
        # For each node, the tasks whose write sets overlap its own. It may hold the node itself.
        self.overlaps = join_by_owner(len(write_sets), ((owners[each], mask) for each, mask in self.rivals.items()))

    def is_merged(self, entry: str) -> bool:
        """Whether all of the entry lies within `sharedWrites`."""
        return bool(self._shared.owners) and all(map(self._lies_within_shared, patterns(entry)))

    def _lies_within_shared(self, pattern: Pattern) -> bool:
        return not path_outside(pattern, self._shared.meeting(pattern))


def join_by_owner(size: int, masks: Iterable[tuple[Sequence[int], int]]) -> list[int]:
    """For each node, the union of the masks that list it among their owners."""
    joined = [0] * size
    for owners, mask in masks:
        for node in owners:
            # Taking a first mask as it is lets ten thousand writers of one file share one integer.
            joined[node] = joined[node] | mask if joined[node] else mask
    return joined
