"""Work that is put off until it is needed."""

import re
from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

Value = TypeVar("Value")


class cached_property(Generic[Value]):
    """That of `functools`, without its lock.

    In Python 3.11 that lock is shared by all instances, so one visitor's large plan would hold up everyone else's.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type) -> Value:
        if instance is None:  # looked up on the class, as help() does
            return self  # type: ignore[return-value]
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value


class _Regex:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> Any:
        """Runs once for each of a pattern's methods, which is then found without it."""
        value = vars(self)[name] = getattr(re.compile(*self._source), name)
        return value


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """`re.compile`, on first use. A command needs few of the hundreds that its modules define."""
    return cast(re.Pattern[str], _Regex(pattern, flags))
