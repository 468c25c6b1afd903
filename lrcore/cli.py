"""The `lrcore` command. Everything heavy is imported after the arguments are parsed."""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="lrcore", description="With no command, start the dashboard.")
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, this machine only")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(run=_serve)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, run: Callable[[argparse.Namespace], None], text: str) -> Any:
        sub = commands.add_parser(name, help=text, description=text)
        sub.add_argument("file", type=Path, metavar="FILE", help="CSV, TSV, xlsx or Parquet")
        sub.set_defaults(run=run)
        return sub

    def column(sub: argparse.ArgumentParser, flag: str, text: str, many: bool = False) -> None:
        repeated: dict[str, Any] = {"action": "append", "default": []} if many else {}
        sub.add_argument(flag, metavar="COL", help=text + " (repeatable)" * many, **repeated)

    classify = command("classify", _classify, "compare classifiers on a table of features")
    column(classify, "--target", "the column of classes (default: guessed)")
    column(classify, "--group", "speaker, site or device, held out whole (default: guessed)")
    classify.add_argument("--no-group", action="store_true", help="do not guess a group")
    column(classify, "--number", "use this column as numbers", many=True)
    column(classify, "--category", "use this column as categories", many=True)
    classify.add_argument("--predict", type=Path, metavar="FILE", help="a second table to label")

    rescore = command("rescore", _rescore, "correct any model's table of scores")
    column(rescore, "--label", "the true classes; may be partly empty")
    column(rescore, "--group", "speaker, site or device: rows that share a bias")
    rescore.add_argument(
        "--method", default="auto", metavar="M", help="auto (default), plain, kl, clusters and more"
    )

    for sub in (classify, rescore):
        column(sub, "--ignore", "leave this column out", many=True)
        sub.add_argument("--encoding", help="for text in neither Unicode nor Windows-1252")
        sub.add_argument("--output", type=Path, metavar="FILE", help="write the predictions here")
        sub.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    try:
        args = _parser().parse_args(argv)
        args.run(args)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except (ValueError, OSError, MemoryError) as error:
        cause = str(error) or "out of memory"
        if isinstance(error, OSError) and error.strerror:
            cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        print(_printable(f"lrcore: {cause}"), file=sys.stderr)
        return 2
    return 0


def _serve(args: argparse.Namespace) -> None:
    from lrcore.dashboard import serve

    if args.port is not None and not 0 < args.port < 2**16:
        raise ValueError(f"the port must be from 1 to 65535, not {args.port}")
    serve(host=args.host, port=args.port, browser=not args.no_browser)


def _classify(args: argparse.Namespace) -> None:
    from lrcore import tables

    _check_output(args.output, args.file, args.predict)
    table = _read(args.file, args.encoding)
    new = args.predict and _read(args.predict, args.encoding)
    target = table.column(args.target).name if args.target else tables.guess_target(table)
    kinds: dict[str, Any] = {
        name: kind for kind in ("number", "category", "ignore") for name in vars(args)[kind]
    }
    notes = [] if args.target else [f"Took {target!r} as the target; --target names another."]
    group = args.group
    if not (group or args.no_group):
        group = tables.guess_group(table, [target, *(table.column(name).name for name in kinds)])
        notes += [f"Took {group!r} as the group; --no-group makes it a feature."] * bool(group)

    from lrcore.analysis.features import classify_table

    with _progress() as progress:
        result = classify_table(table, target, group, kinds, progress=progress)
    summary = result.summary()
    lines = [
        f"{len(table):,} rows, {result.data.features.shape[1]:,} features, "
        f"{len(result.data.classes):,} classes",
        "",
        f"{'held-out error':<24}{'plain':>8}{'corrected':>11}",
        *(f"{m:<24}{e.before.value:>8.1%}{e.after.value:>11.1%}" for m, e in result.trials),
        "",
        *result.verdict(),
    ]
    notes += result.notes
    if new:
        frame, remarks = result.predict(new)
        notes += [f"{new.name}: {remark}" for remark in remarks]
        summary["predicted_rows"] = len(frame)
        if not args.output:
            summary["predictions"] = frame["prediction"].tolist()
            lines += ["", "predictions:", *frame["prediction"]]
    if args.output:
        tables.write_table(frame if new else result.held_out(), args.output)
    _report(args, summary, lines, notes)


def _rescore(args: argparse.Namespace) -> None:
    from lrcore import tables
    from lrcore.analysis.scores import guess_label, rescore_table

    _check_output(args.output, args.file)
    table = _read(args.file, args.encoding)
    with _progress() as progress:
        result = rescore_table(table, args.label, args.group, args.method, args.ignore, progress)
    notes = list(result.notes)
    if not args.label and (label := guess_label(table)):
        notes.append(f"{label!r} looks like the true classes; name it with --label to use it.")
    if not args.group and (group := tables.guess_group(table, result.columns)):
        notes.append(f"{group!r} looks like a group; name it with --group to use it.")
    if args.output:
        tables.write_table(result.predictions(), args.output)
    summary = result.summary()
    counts = "{rows:,} rows ({labelled_rows:,} labelled), {classes:,} classes".format(**summary)
    _report(args, summary, [counts, "", *result.verdict()], notes)


def _check_output(output: Path | None, *inputs: Path | None) -> None:
    from lrcore.tables.writing import check_output

    if output:
        check_output(output, filter(None, inputs))


def _read(path: Path, encoding: str | None) -> Any:
    from lrcore.tables import read_table

    try:
        return read_table(path, encoding=encoding)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def _report(
    args: argparse.Namespace, summary: dict[str, object], lines: list[str], notes: list[str]
) -> None:
    if args.json:
        print(json.dumps(summary | {"notes": notes}))
        return
    lines = [*lines, *[""] * bool(notes), *(f"note: {note}" for note in notes)]
    print("\n".join(map(_printable, lines + [f"Wrote {args.output}."] * bool(args.output))))


def _printable(line: str) -> str:
    """A file's text cannot steer the terminal, nor fail on its encoding."""
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
    encoding = sys.stdout.encoding or "ascii"
    return line.encode(encoding, "backslashreplace").decode(encoding)


@contextmanager
def _progress() -> Iterator[Callable[[float], None]]:
    """A percentage on a terminal, once the work has taken a second."""
    start = time.monotonic()

    def show(text: str) -> None:
        if sys.stderr.isatty() and time.monotonic() > start + 1:
            print(f"{text:<14}", end="\r", file=sys.stderr, flush=True)

    try:
        yield lambda done: show(f"working: {done:.0%}")
    finally:
        show("")
