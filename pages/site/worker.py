"""What assets/worker.js calls in the visitor's browser."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pages.boards.kit import cache
from pages.boards.kit.answer import answer, read_question

CONSTANTS = Path(__file__).with_name("constants.pickle")  # slow results, made on publishing


class _Overtaken(Exception):
    """The page has asked something newer."""


def start() -> None:
    cache.adopt(pickle.loads(CONSTANTS.read_bytes()))


def reply(text: str, wanted: Callable[[float], bool]) -> str | None:
    """The answer, or None if `wanted`, which is told how much of any long work is done, says no."""

    def report(done: float) -> None:
        if not wanted(float(done)):
            raise _Overtaken

    with suppress(_Overtaken):
        return answer(read_question(text), progress=report).decode()
    return None
