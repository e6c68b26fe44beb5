"""What every benchmark shares."""

import time
from collections.abc import Callable
from typing import Any

Rows = list[tuple[str, str]]  # each a measure and its figure


def fastest(function: Callable[..., Any], *arguments: Any, times: int = 3) -> float:
    """Seconds on the clock. The fastest run is the one least disturbed by the rest of the machine."""
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        function(*arguments)
        taken.append(time.perf_counter() - start)
    return min(taken)
