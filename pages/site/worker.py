"""What assets/worker.js calls in the visitor's browser."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pages.boards.kit import cache
from pages.boards.kit.answer import answer, read_question

_CONSTANTS = Path(__file__).with_name("constants.pickle")


class _Overtaken(Exception):
    """The page has asked something newer."""


def keep_constants() -> None:
    """On publishing: save the results of functions that take no argument, such as the claims."""
    known = {key: entry.value for key, entry in cache._entries.items() if not key[2]}
    _CONSTANTS.write_bytes(pickle.dumps(known, protocol=5))


def start() -> None:
    for key, value in pickle.loads(_CONSTANTS.read_bytes()).items():
        cache._entries[key] = cache._Entry(value)


def reply(text: str, wanted: Callable[[float], bool]) -> str | None:
    """The answer, or None if `wanted`, which is told how much of any long work is done, says no."""

    def report(done: float) -> None:
        if not wanted(float(done)):
            raise _Overtaken

    with suppress(_Overtaken):
        return answer(read_question(text), progress=report).decode()
    return None
