"""A *signal* is one kind of evidence that a task will change a file. It gives files a strength, and can say why."""

import heapq
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")
Strengths = Mapping[str, float]  # by path, from 0 to 1
Reason = tuple[str, float, str]  # a path, its strength, and why


class Signal(NamedTuple):
    strengths: Strengths
    why: Callable[[str], str]  # of one of those files


def signal_of(reasons: Iterable[Reason]) -> Signal:
    """A file keeps its strongest reason."""
    best = {path: (strength, why) for path, strength, why in sorted(reasons, key=lambda each: each[1]) if path}
    return Signal({path: strength for path, (strength, _) in best.items()}, lambda path: best[path][1])


def strongest(strengths: Mapping[Key, float], most: int) -> dict[Key, float]:
    return {key: strengths[key] for key in heapq.nlargest(most, strengths, key=strengths.__getitem__)}
