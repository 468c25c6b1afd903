"""The `lrcore` command. Everything heavy is imported after the arguments are parsed."""

from __future__ import annotations

import argparse
import json
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import lrcore

if TYPE_CHECKING:
    from lrcore.tables import Table
    from lrcore.tables.analysis.result import Analysis


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="lrcore", description="With no command, start the dashboard.")
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    parser.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, this machine only")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--version", action="version", version=f"lrcore {lrcore.__version__}")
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
    classify.add_argument("--any-order", action="store_true", help="the rows' order means nothing")
    column(classify, "--number", "use this column as numbers", many=True)
    column(classify, "--category", "use this column as categories", many=True)
    classify.add_argument("--predict", type=Path, metavar="FILE", help="a second table to label")
    classify.add_argument("--predict-sheet", metavar="NAME", help="its sheet, in a workbook")
    classify.add_argument("--predict-header", type=int, metavar="ROW", help="its row of names")

    rescore = command("rescore", _rescore, "correct any model's table of scores")
    column(rescore, "--label", "the true classes; may be partly empty")
    column(rescore, "--group", "speaker, site or device: rows that share a bias")
    column(rescore, "--scores", "a score column, or a pattern such as 'p_*'", many=True)
    rescore.add_argument(
        "--method", default="auto", metavar="M", help="auto (default), plain, kl, clusters and more"
    )

    for sub in (classify, rescore):
        column(sub, "--ignore", "leave this column out", many=True)
        sub.add_argument(
            "--cost",
            type=_cost,
            action="append",
            default=[],
            metavar="CLASS=COST",
            help="what missing a row of CLASS costs; others cost 1 (repeatable)",
        )
        add = sub.add_argument_group("reading (default: guessed)").add_argument
        add("--sheet", metavar="NAME", help="the sheet of a workbook")
        add("--header", type=int, metavar="ROW", help="the row of names, from 1; 0 for none")
        add("--separator", metavar="CHAR", help="one character, tab or space")
        add("--decimal", choices=".,", metavar="MARK", help="the decimal mark, . or ,")
        add("--encoding", help="for text in neither Unicode nor Windows-1252")
        add = sub.add_argument_group("writing").add_argument
        add("--output", type=Path, metavar="FILE", help="write the predictions here")
        add("--probabilities", action="store_true", help="add one for each class to the output")
        add("--report", type=Path, metavar="FILE", help="write a self-contained HTML report")
        add("--json", action="store_true", help="print one JSON object")

    text = "write the dashboard's lessons as a static site"
    publish = commands.add_parser("publish", help=text, description=text)
    publish.add_argument("folder", type=Path, metavar="FOLDER")
    publish.add_argument("--course", type=Path, metavar="FILE", help="your own lessons")
    publish.set_defaults(run=_publish)
    return parser


def _cost(text: str) -> tuple[str, float]:
    name, equals, cost = text.rpartition("=")
    try:
        return name, float(cost if equals else "")
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected CLASS=COST, not {text!r}") from None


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


def _publish(args: argparse.Namespace) -> None:
    from lrcore.dashboard import publish

    print(publish(args.folder, args.course))


def _classify(args: argparse.Namespace) -> None:
    from lrcore import tables

    table, new = _tables(args, args.predict)
    target = table.column(args.target).name if args.target else tables.guess_target(table, new)
    kinds: dict[str, Any] = {
        name: kind for kind in ("number", "category", "ignore") for name in vars(args)[kind]
    }
    guesses = [] if args.target else [f"Took {target!r} as the target; --target names another."]
    group = args.group
    if not (group or args.no_group):
        group = tables.guess_group(table, [target, *(table.column(name).name for name in kinds)])
        guesses += [f"Took {group!r} as the group; --no-group makes it a feature."] * bool(group)

    if new:  # A file that does not fit stops the run before the work.
        tables.dataset(table, target, group, kinds).features_of(new)
    with _progress(guesses) as progress:
        result = lrcore.classify_table(
            table, target, group, kinds, progress, costs=dict(args.cost), any_order=args.any_order
        )
        rows = result.score(new) if new else None
        summary, notes = result.summary(), [*guesses, *result.notes]
    lines = [*result.verdict(rows), "", f"{'held-out error':<24}{'plain':>8}{'corrected':>11}"]
    lines += [f"{m:<24}{e.before.value:>8.1%}{e.after.value:>11.1%}" for m, e in result.trials]
    lines += ["", *result.comparison()]
    if new and rows:
        frame, remarks = result.predict(rows, args.probabilities)
        notes += [f"{new.name}: {remark}" for remark in remarks]
        summary["predicted_rows"], summary["verdict"] = len(frame), result.verdict(rows)
        summary["predicted_error"] = result.expected_error(rows).value
        if not args.output:
            summary["predictions"] = frame["prediction"].tolist()
            lines += ["", "predictions:", *frame["prediction"]]
    if args.output:
        tables.write_table(frame if new else result.held_out(args.probabilities), args.output)
    _finish(args, result, summary, lines, notes)


def _rescore(args: argparse.Namespace) -> None:
    from lrcore import tables

    table, _ = _tables(args)
    chosen = args.label, args.group, args.method, args.ignore
    with _progress() as progress:
        result = lrcore.rescore_table(
            table, *chosen, progress, costs=dict(args.cost), scores=args.scores
        )
    notes = list(result.notes)
    if not args.label and (label := tables.guess_label(table)):
        notes.append(f"{label!r} looks like the true classes; name it with --label to use it.")
    if not args.group and (group := tables.guess_group(table, result.columns)):
        notes.append(f"{group!r} looks like a group; name it with --group to use it.")
    if args.output:
        tables.write_table(result.predictions(args.probabilities), args.output)
    _finish(args, result, result.summary(), result.verdict(), notes)


def _tables(args: argparse.Namespace, second: Path | None = None) -> tuple[Table, Table | None]:
    """The tables to work on, once it is sure that the outputs can be written."""
    from lrcore import tables

    def read(path: Path, sheet: str | None, header: int | None, flag: str = "--") -> Table:
        marks = {"separator": args.separator, "decimal": args.decimal}
        try:
            return tables.read_table(path, None, args.encoding, sheet=sheet, header=header, **marks)
        except ValueError as error:
            cause = re.sub("--(?=sheet|header)", flag, str(error))
            raise ValueError(f"{path.name}: {cause}") from None

    inputs = [args.file, *filter(None, [second])]
    if args.probabilities and not args.output:
        raise ValueError("--probabilities adds columns to the output, so it needs --output")
    if args.output and args.report and args.output.resolve() == args.report.resolve():
        raise ValueError("--output and --report name the same file")
    if args.output:
        tables.check_output(args.output, inputs)
    if args.report:
        tables.check_output(args.report, inputs, suffixes=(".html", ".htm"))
    table = read(args.file, args.sheet, args.header)
    new = read(second, args.predict_sheet, args.predict_header, "--predict-") if second else None
    if args.output:
        tables.check_output(args.output, inputs, new or table)
    return table, new


def _finish(
    args: argparse.Namespace,
    result: Analysis,
    summary: dict[str, object],
    lines: list[str],
    notes: list[str],
) -> None:
    from lrcore.tables.files.writing import write_bytes

    if args.report:
        write_bytes(result.report().encode(), args.report)
    if args.json:
        print(json.dumps(summary | {"notes": notes}))
        return
    held = result.evaluation
    classes = held.lines() if held else [f"classes: {', '.join(map(repr, result.classes))}"]
    lines = [result.heading(), "", *classes, "", *lines, *[""] * bool(notes)]
    lines += [f"note: {note}" for note in notes]
    lines += [f"Wrote {path}." for path in (args.output, args.report) if path]
    print("\n".join(map(_printable, lines)))


def _printable(line: str) -> str:
    """A file's text cannot steer the terminal, nor fail on its encoding."""
    line = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)
    encoding = sys.stdout.encoding or "ascii"
    return line.encode(encoding, "backslashreplace").decode(encoding)


@contextmanager
def _progress(first: Sequence[str] = ()) -> Iterator[Callable[[float], None]]:
    """The `first` lines as the work starts, then on a terminal a percentage, after a second."""
    start, waiting = time.monotonic(), list(first)

    def show(text: str) -> None:
        while text and waiting:
            print(_printable(waiting.pop(0)), file=sys.stderr, flush=True)
        if sys.stderr.isatty() and time.monotonic() > start + 1:
            print(f"{text:<14}", end="\r", file=sys.stderr, flush=True)

    try:
        yield lambda done: show(f"working: {done:.0%}")
    finally:
        show("")
