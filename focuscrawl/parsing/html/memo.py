"""A cache of what a string means, for the hot loops. Its misses cost much less than those of `lru_cache`."""

from collections.abc import Callable
from typing import AnyStr, Generic, TypeVar

Value = TypeVar("Value")

_MAX_ENTRIES = 30_000
_MAX_KEY = 300  # characters, so that it is bounded in bytes too


class Memo(dict[AnyStr, Value], Generic[AnyStr, Value]):
    """`memo[key]` is `function(key)`."""

    def __init__(self, function: Callable[[AnyStr], Value]) -> None:
        self._function: Callable[[AnyStr], Value] = function

    def __missing__(self, key: AnyStr) -> Value:
        value = self._function(key)
        if len(self) >= _MAX_ENTRIES:
            self.clear()
        if len(key) <= _MAX_KEY:
            self[key] = value
        return value
