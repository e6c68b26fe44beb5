"""How an analysis travels between the server and a worker."""

import pickle
import time
from collections.abc import Callable
from types import MappingProxyType
from typing import IO, Any

from workgraph.model import Task, make_task, values_of_task
from workgraph.paths import PathIndex
from workgraph.relations import Relations
from workgraph.rules import RULES
from workgraph.rules.rule import Rule

_PAUSE_SECONDS, _MOST_PAUSES = 0.003, 10
_SMALL_PIECE = 10_000  # bytes


def _rule(id: str) -> Rule:
    return RULES[id]


def _without_closures(relations: Relations) -> Any:
    """They are most of an analysis's bytes, as quick to work out as to receive, and often not needed."""
    state = {name: value for name, value in vars(relations).items() if name not in ("ancestors", "descendants")}
    return object.__new__, (Relations,), state


# For each type, a function and the arguments that make it again. Most hold functions or caches, which do not pickle.
_REDUCERS: dict[type, Callable[[Any], Any]] = {
    Rule: lambda rule: (_rule, (rule.id,)),
    Relations: _without_closures,
    PathIndex: lambda index: (PathIndex, (index.owners,)),
    MappingProxyType: lambda mapping: (dict, (dict(mapping),)),
    Task: lambda task: (make_task, values_of_task(task)),
}


def send(message: object, pipe: IO[bytes]) -> None:
    pickler = pickle.Pickler(pipe, pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = _REDUCERS
    pickler.dump(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    return pickle.load(_GivingWay(pipe))


class _GivingWay:
    """Pickle reads 64 KB at a time. Before each piece this pauses while other threads are at work, up to a limit.

    Taking turns is not enough: a run of the page gives up the GIL at every element, and would wait each time.
    """

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe, self.readline = pipe, pipe.readline
        self._spent_by_others = 0.0

    def read(self, size: int) -> bytes:
        for _ in range(_MOST_PAUSES if size > _SMALL_PIECE else 0):
            before, self._spent_by_others = self._spent_by_others, time.process_time() - time.thread_time()
            if self._spent_by_others - before < _PAUSE_SECONDS / 10:
                break
            time.sleep(_PAUSE_SECONDS)
        return self._pipe.read(size)
