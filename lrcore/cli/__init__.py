"""The `lrcore` command. Everything heavy is imported after the arguments are parsed."""

import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from lrcore.cli.options import parser
from lrcore.cli.terminal import say, with_flag


def main(argv: Sequence[str] | None = None) -> int:
    # Leaving by an exception gives each writer the chance to remove its draft.
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        args = parser().parse_args(argv)
        module, function = args.run
        getattr(import_module(f"lrcore.cli.{module}"), function)(args)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except (ValueError, OSError, MemoryError) as error:
        cause = with_flag(error) or "out of memory"
        if isinstance(error, OSError) and error.strerror:
            cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        say(f"lrcore: {cause}", file=sys.stderr)
        return 2
    finally:
        signal.signal(signal.SIGTERM, usual)
    return 0
