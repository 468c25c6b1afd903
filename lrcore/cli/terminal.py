"""What the commands show: safe lines, the flag that a message calls for, and progress."""

import sys
from typing import TextIO


def with_flag(message: object, second_file: bool = False) -> str:
    """A note or an error, with the flag of the option that it carries."""
    option = getattr(message, "option", None)
    choices = getattr(message, "choices", [])
    if option == "group" and "" in choices:
        option = "group or --no-group"
    elif option == "decisions":
        option = f"decisions {choices[0]}"
    elif second_file and option in ("sheet", "header"):
        option = f"predict-{option}"
    return f"{message} (--{option})" if option else str(message)


def say(*lines: object, file: TextIO | None = None) -> None:
    """A file's text cannot steer the terminal, nor fail on its encoding."""
    encoding = sys.stdout.encoding or "ascii"
    for line in lines:
        safe = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in with_flag(line))
        print(safe.encode(encoding, "backslashreplace").decode(encoding), file=file)


def progress(done: float) -> None:
    """A percentage on a terminal, which the next line covers."""
    if sys.stderr.isatty():
        print(f"working: {done:.0%}" if done < 1 else " " * 14, end="\r", file=sys.stderr)
