"""What the commands show: safe lines, the flag that a message calls for, and progress."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager


def with_flag(message: object) -> str:
    """A note or an error, with the flag of the option that it carries."""
    option = getattr(message, "option", None)
    choices = getattr(message, "choices", [])
    if option == "group" and "" in choices:
        option = "group or --no-group"
    elif option == "decisions":
        option = f"decisions {choices[0]}"
    return f"{message} (--{option})" if option else str(message)


def say(*lines: object) -> None:
    print("\n".join(_printable(with_flag(line)) for line in lines))


def warn(line: object) -> None:
    print(_printable(with_flag(line)), file=sys.stderr, flush=True)


def _printable(line: str) -> str:
    """A file's text cannot steer the terminal, nor fail on its encoding."""
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
    encoding = sys.stdout.encoding or "ascii"
    return line.encode(encoding, "backslashreplace").decode(encoding)


@contextmanager
def progress(first: Sequence[str] = ()) -> Iterator[Callable[[float], None]]:
    """The `first` lines as the work starts, then on a terminal a percentage, after a second."""
    start = time.monotonic()
    waiting = list(first)

    def show(text: str) -> None:
        while text and waiting:
            warn(waiting.pop(0))
        if sys.stderr.isatty() and time.monotonic() > start + 1:
            print(f"{text:<14}", end="\r", file=sys.stderr, flush=True)

    try:
        yield lambda done: show(f"working: {done:.0%}")
    finally:
        show("")
