"""The one cache, and what a board may ask of the request that it answers.

A result is found only by the same arguments. So one that came from an upload, which must be among
them, is found by no other tab, and goes when the upload does.
"""

import gc
import secrets
import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from types import FunctionType, ModuleType
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from lrcore.helpers.batches import Progress

if TYPE_CHECKING:
    from lrcore.tables import Dataset

MOST_BYTES = 80 << 20
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


@dataclass(eq=False)
class Upload:
    """What one browser tab offers the boards. `stamp` tells one table from the next, in a link."""

    name: str = ""
    table: "Dataset | None" = None
    scores: tuple[Any, Any, Any, list[str]] | None = None  # the arguments of `scores_task`
    reading: tuple[str, ...] = ()  # the lines of a script that read the table, or the scores
    row_numbers: np.ndarray | None = None  # as the user's file numbers them
    stamp: str = field(default_factory=lambda: secrets.token_hex(4))
    forgotten: bool = field(default=False, init=False)

    def features(self) -> "Dataset":
        if self.table is None:
            raise ValueError("this tab holds no table of features; upload one under Your data")
        return self.table


NO_UPLOAD = Upload(stamp="")


@dataclass
class Request:
    """`patience` is how many results of `later` may be worked out now."""

    moving: str = ""
    patience: float = float("inf")
    progress: Progress = None
    waiting: bool = False  # set when a result of `later` is still to come
    used: set[Hashable] = field(default_factory=set)


@dataclass
class _Entry:
    value: Any
    size: int = 0
    uses: int = 0
    upload: Upload = NO_UPLOAD  # the one among its arguments


_request: ContextVar[Request | None] = ContextVar("request", default=None)
_entries: dict[Any, _Entry] = {}  # by (function, arguments), the last used last
_lock = threading.Lock()
_CODE = (type, ModuleType, FunctionType)
_ENTRY_BYTES = MOST_BYTES // 2000  # the least that one counts for, which bounds their number too


@contextmanager
def answering(request: Request) -> Iterator[Request]:
    token = _request.set(request)
    try:
        yield request
    finally:
        _request.reset(token)
        _trim(request)


def moving() -> str:
    """The name of the control that is being dragged, if any: a rougher picture may then do.

    Pass what follows from it to a remembered function; do not ask from inside one.
    """
    return _current().moving


def progress() -> Progress:
    """For long work under `later`. It shows a bar, and raises once the user has moved on."""
    return _current().progress


def remembered(function: F) -> F:
    """Cache a pure function of hashable arguments. Callers must not alter the result."""

    @wraps(function)
    def call(*arguments: Hashable) -> Any:
        if entry := _find(call, arguments):
            return entry.value
        value = function(*arguments)
        uploads = (each for each in _reached(arguments) if isinstance(each, Upload) and each.stamp)
        upload = next(uploads, NO_UPLOAD)
        with _lock:
            if not upload.forgotten:  # as it may have been, while this was worked out
                _entries[call, arguments] = _Entry(value, upload=upload)
        _current().used.add((call, arguments))
        return value

    return cast(F, call)


def later(function: Callable[..., T], *arguments: Hashable) -> T | None:
    """A remembered function's result, or None for now: the board is then asked for again.

    Results arrive one at a time, in the order asked. Do not call it from a remembered function.
    A caller that keeps the result itself may pass any function, until it has that result.
    """
    request = _current()
    if not _find(function, arguments):
        if request.patience < 1:
            request.waiting = True
            return None
        request.patience -= 1
    return function(*arguments)


def forget(gone: Upload) -> None:
    with _lock:
        gone.forgotten = True
        for key in [key for key, entry in _entries.items() if entry.upload is gone]:
            del _entries[key]


def constants() -> dict[Callable[[], Any], Any]:
    """The results of functions that take no argument. They are never dropped."""
    with _lock:
        return {function: x.value for (function, given), x in _entries.items() if not given}


def adopt(known: dict[Callable[[], Any], Any]) -> None:
    """Take in the `constants` of another process."""
    with _lock:
        _entries.update({(function, ()): _Entry(value) for function, value in known.items()})


def size() -> int:
    with _lock:
        return sum(entry.size for entry in _entries.values())


def _current() -> Request:
    return _request.get() or Request()


def _find(function: object, arguments: object) -> _Entry | None:
    key = function, arguments
    with _lock:
        if entry := _entries.pop(key, None):
            _entries[key] = entry
            _current().used.add(key)
        return entry


def _trim(request: Request) -> None:
    """Weigh what the request used, then drop the results that have waited longest for a use."""
    for key in request.used:
        if entry := _entries.get(key):
            _weigh(key, entry)
    excess = size() - MOST_BYTES
    with _lock:
        for key in list(_entries):
            _, arguments = key
            if excess <= 0 or key in request.used:
                break
            if arguments:
                excess -= _entries.pop(key).size


def _weigh(key: Hashable, entry: _Entry) -> None:
    """Results grow as their lazy parts are asked for, so each is weighed at use 1, 2, 4, 8…"""
    entry.uses += 1
    if entry.uses.bit_count() == 1:
        parts = vars(entry.upload).values()
        theirs = [each for part in parts for each in getattr(part, "__dict__", {}).values()]
        held = _reached((key, entry.value), apart_from=[*parts, *theirs])
        entry.size = max(sum(map(sys.getsizeof, held)), _ENTRY_BYTES)


def _reached(value: object, apart_from: Sequence[object] = ()) -> Iterator[object]:
    """All the data that `value` keeps alive. It stops at an upload."""
    seen = set(map(id, apart_from))
    found = [value]
    while found:
        fresh = {number: each for each in found if (number := id(each)) not in seen}
        seen.update(fresh)
        data = [each for each in fresh.values() if not isinstance(each, _CODE)]
        yield from data
        found = gc.get_referents(*(each for each in data if not isinstance(each, Upload)))
        found += [each.base for each in data if isinstance(each, np.ndarray)]
        found += [each.__closure__ for each in fresh.values() if type(each) is FunctionType]
