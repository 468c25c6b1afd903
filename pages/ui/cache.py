"""Results kept by scenario: for everyone if generated, for one browser tab if from its upload."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar

from pages.ui import own_data

T = TypeVar("T")


def remembered(function: Callable[..., T]) -> Callable[..., T]:
    """Cache a function whose first argument is a scenario. Callers must not alter the result."""
    shared = lru_cache(maxsize=32)(function)

    @wraps(function)
    def call(scenario: Any, *more: Any) -> T:
        if getattr(scenario, "source", None) != "own":
            return shared(scenario, *more)
        return own_data.caches().setdefault(function, lru_cache(4)(function))(scenario, *more)

    return call
