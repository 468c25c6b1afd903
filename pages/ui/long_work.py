"""Long work that shows its progress, stops when a control changes, and is remembered.

Streamlit's own caches cannot update a progress bar from inside, and make everyone who wants the
same result wait on the first to ask.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from streamlit.delta_generator import DeltaGenerator

T = TypeVar("T")


class Memo:
    """The `size` results used last. Work that is abandoned leaves nothing behind."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._results: OrderedDict[Hashable, Any] = OrderedDict()

    def get(self, key: Hashable, work: Callable[[], T]) -> T:
        with self._lock:
            if key in self._results:
                self._results.move_to_end(key)
                return self._results[key]
        result = work()
        with self._lock:
            self._results[key] = result
            if len(self._results) > self._size:
                self._results.popitem(last=False)
        return result


def progress_bar(place: DeltaGenerator, text: str) -> Callable[[float], None]:
    """A callback that draws in `place`, ten times a second and not at all for quick work.

    Drawing is also where Streamlit stops a run whose controls have changed.
    """
    due = time.monotonic() + 0.2

    def report(fraction: float) -> None:
        nonlocal due
        if time.monotonic() > due:
            place.progress(min(fraction, 1.0), f"{text} Changing a control stops this.")
            due = time.monotonic() + 0.1

    return report
