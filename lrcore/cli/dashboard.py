"""The commands that need the pages, wherever the package is installed: serve, publish and mark."""

import runpy
import sys
from argparse import Namespace
from pathlib import Path

from lrcore.cli.terminal import progress, say
from lrcore.helpers.app import APP_FOLDER, page_module


def serve(args: Namespace) -> None:
    """Run until interrupted. With no port, take 8501 or the next free one."""
    options = [f"--server.address={args.host}", f"--server.headless={args.no_browser}"]
    if args.host not in ("0.0.0.0", "::"):
        options.append(f"--browser.serverAddress={args.host}")
    if args.port is not None:
        if not 0 < args.port < 2**16:
            raise ValueError(f"the port must be from 1 to 65535, not {args.port}")
        options.append(f"--server.port={args.port}")
    sys.argv = ["streamlit", "run", str(APP_FOLDER / "app.py"), *options]
    runpy.run_module("streamlit", run_name="__main__")


def publish(args: Namespace) -> None:
    say(*page_module("site.publish").publish(args.folder, args.course).splitlines())


def mark(args: Namespace) -> None:
    import pandas as pd

    from lrcore import tables

    hand_ins = []
    for path in args.hand_ins:  # A folder stands for its files, but for hidden ones.
        hand_ins += sorted(filter(Path.is_file, path.glob("[!.]*"))) if path.is_dir() else [path]
    if not hand_ins:
        raise ValueError("there are no hand-ins in that folder")
    if args.output:
        tables.check_output(args.output, [args.course, *hand_ins])
    marks = page_module("boards.frame.marking").mark(args.course, hand_ins, progress)
    for problem in marks.problems:
        say(f"lrcore: {problem}", file=sys.stderr)
    frame = pd.DataFrame(marks.columns)
    if args.output:
        tables.write_table(frame, args.output)
        say(f"Wrote {args.output}, with {len(frame):,} of the {len(hand_ins):,} hand-ins.")
    elif len(frame):
        say(*frame.to_string(index=False, na_rep="").split("\n"))
