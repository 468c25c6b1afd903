"""What assets/worker.js calls in the visitor's browser."""

import pickle
import signal
from collections.abc import Callable
from pathlib import Path
from traceback import walk_stack
from types import FrameType

from pages.boards.frame.answer import answer, read_question
from pages.boards.kit import cache

CONSTANTS = Path(__file__).with_name("constants.pickle")  # slow results, made on publishing


class _Overtaken(BaseException):
    """The page has asked something newer."""


def start() -> None:
    cache.adopt(pickle.loads(CONSTANTS.read_bytes()))


def reply(text: str, wanted: Callable[[], bool], show: Callable[[float], object]) -> str | None:
    """The answer, or None once it is not `wanted`. `show` is told how much of long work is done.

    With one thread, work that reports no progress would hold up a drag. So the worker also sends
    a signal now and then. That ends only the core's maths, which keeps nothing half done.
    """

    def check() -> None:
        if not wanted():
            raise _Overtaken

    def report(done: float) -> None:
        show(float(done))
        check()

    def signalled(_: int, frame: FrameType | None) -> None:
        files = [each.f_code.co_filename for each, _ in walk_stack(frame)]
        is_importing = any("importlib" in name for name in files)
        if files[0].startswith("lrcore/") and not is_importing:
            check()

    signal.signal(signal.SIGINT, signalled)
    try:
        return answer(read_question(text), progress=report).decode()
    except _Overtaken:
        return None
