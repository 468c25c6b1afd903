"""The one cache, and what a board may ask of the request that it answers.

A board reaches an upload through `upload` alone. Whatever was worked out with its help, at any
depth, is kept under that upload and found by nobody else. All the rest is shared.
"""

import gc
import secrets
import sys
import threading
from collections.abc import Callable, Hashable, Iterator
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

    upload: Upload = NO_UPLOAD
    moving: str = ""
    patience: float = float("inf")
    progress: Progress = None
    waiting: bool = False  # set when a result of `later` is still to come
    private: bool = False  # set when the work in hand has seen the upload
    used: set[Hashable] = field(default_factory=set)


@dataclass
class _Entry:
    value: Any
    size: int = 0
    uses: int = 0


_request: ContextVar[Request | None] = ContextVar("request", default=None)
_entries: dict[Any, _Entry] = {}  # by (owner, function, arguments), the last used last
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


def upload() -> Upload:
    """This tab's upload; an empty one if it has none."""
    request = _current()
    request.private = True
    return request.upload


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
        request = _current()
        if entry := _find(request, call, arguments):
            return entry.value
        outer, request.private = request.private, False
        try:
            value = function(*arguments)
            key = (request.upload if request.private else None, call, arguments)
        finally:
            request.private |= outer
        with _lock:
            if not (key[0] and key[0].forgotten):
                _entries[key] = _Entry(value)
                request.used.add(key)
        return value

    return cast(F, call)


def later(function: Callable[..., T], *arguments: Hashable) -> T | None:
    """A remembered function's result, or None for now: the board is then asked for again.

    Results arrive one at a time, in the order asked. Do not call it from a remembered function.
    A caller that keeps the result itself may pass any function, until it has that result.
    """
    request = _current()
    if not _find(request, function, arguments):
        if request.patience < 1:
            request.waiting = True
            return None
        request.patience -= 1
    return function(*arguments)


def forget(gone: Upload) -> None:
    with _lock:
        gone.forgotten = True
        for key in [key for key in _entries if key[0] is gone]:
            del _entries[key]


def constants() -> dict[Callable[[], Any], Any]:
    """The shared results of functions that take no argument. They are never dropped."""
    with _lock:
        return {key[1]: entry.value for key, entry in _entries.items() if _is_constant(key)}


def adopt(known: dict[Callable[[], Any], Any]) -> None:
    """Take in the `constants` of another process."""
    with _lock:
        _entries.update({(None, function, ()): _Entry(value) for function, value in known.items()})


def size() -> int:
    with _lock:
        return sum(entry.size for entry in _entries.values())


def _is_constant(key: Any) -> bool:
    owner, _, arguments = key
    return not (owner or arguments)


def _current() -> Request:
    return _request.get() or Request()


def _find(request: Request, function: object, arguments: object) -> _Entry | None:
    with _lock:
        for owner in (None, request.upload):
            if entry := _entries.get(key := (owner, function, arguments)):
                _entries[key] = _entries.pop(key)
                request.private |= owner is not None
                request.used.add(key)
                return entry
    return None


def _trim(request: Request) -> None:
    """Results grow as their lazy parts are asked for, so each is weighed at use 1, 2, 4, 8…"""
    for key in request.used:
        if entry := _entries.get(key):
            entry.uses += 1
            if entry.uses.bit_count() == 1:
                entry.size = max(_weigh((key, entry.value), request.upload), _ENTRY_BYTES)
    excess = size() - MOST_BYTES
    with _lock:
        for key in list(_entries):
            if excess <= 0 or key in request.used:
                break
            if not _is_constant(key):
                excess -= _entries.pop(key).size


def _weigh(value: object, own: Upload) -> int:
    """The bytes that `value` keeps alive, apart from the upload, its parts and theirs."""
    parts = [own, *vars(own).values()]
    seen = {id(x) for part in parts for x in (part, *getattr(part, "__dict__", {}).values())}
    total, found = 0, [value]
    while found:
        fresh = {number: each for each in found if (number := id(each)) not in seen}
        seen.update(fresh)
        held = [x for x in fresh.values() if not isinstance(x, _CODE)]
        total += sum(map(sys.getsizeof, held))
        found = gc.get_referents(*held) + [x.base for x in held if isinstance(x, np.ndarray)]
        found += [x.__closure__ for x in fresh.values() if type(x) is FunctionType]
    return total
