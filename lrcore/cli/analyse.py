"""The commands for people's own tables: classify and rescore."""

import json
from argparse import Namespace
from pathlib import Path
from typing import Any

import lrcore
from lrcore import tables
from lrcore.cli.terminal import progress, say, with_flag
from lrcore.tables import Table
from lrcore.tables.analysis.result import Analysis
from lrcore.tables.files.writing import write_bytes

_READING = "sheet", "header", "separator", "decimal", "encoding"
_ADDED = 4  # columns that the output has beyond the input's


def classify(args: Namespace) -> None:
    table, new = _tables(args, args.predict)
    chosen = {option: value for option, value in vars(args).items() if value is not None}
    _, target, group, kinds, guesses = tables.guess_roles(
        table, chosen | {"holds": "features"}, new
    )
    assert target
    if new:  # A file that does not fit stops the run before the work.
        tables.dataset(table, target, group, kinds).features_of(new)
    result = lrcore.classify_table(
        table, target, group, kinds, progress, costs=dict(args.cost), any_order=args.any_order
    )
    rows = result.score(new) if new else None
    summary = result.summary(rows)
    notes = [*guesses, *result.notes]
    lines = [*result.verdict(rows), "", f"{'held-out error':<24}{'plain':>8}{'corrected':>11}"]
    lines += [f"{m:<24}{e.before.value:>8.1%}{e.after.value:>11.1%}" for m, e in result.trials]
    lines += ["", *result.comparison()]
    if rows:
        frame, remarks = result.predict(rows, args.probabilities)
        notes += [f"{rows.table.name}: {with_flag(remark, second_file=True)}" for remark in remarks]
        if not args.output:
            summary["predictions"] = frame["prediction"].tolist()
            lines += ["", "predictions:", *frame["prediction"]]
    if args.output:
        tables.write_table(frame if new else result.held_out(args.probabilities), args.output)
    _finish(args, result, summary, lines, notes)


def rescore(args: Namespace) -> None:
    table, _ = _tables(args)
    result = lrcore.rescore_table(
        table,
        args.label,
        args.group,
        args.method,
        args.ignore,
        progress,
        costs=dict(args.cost),
        scores=args.scores,
        decisions=args.decisions,
    )
    notes = list(result.notes)
    if not args.label and (label := tables.guess_label(table)):
        notes.append(f"{label!r} looks like the true classes; name it to use it. (--label)")
    if not args.group and (group := tables.guess_group(table, result.columns)):
        notes.append(f"{group!r} looks like a group; name it to use it. (--group)")
    if args.output:
        tables.write_table(result.predictions(args.probabilities), args.output)
    _finish(args, result, result.summary(), result.verdict(), notes)


def _tables(args: Namespace, second: Path | None = None) -> tuple[Table, Table | None]:
    """The tables to work on, once it is sure that the outputs can be written."""
    inputs = [args.file, second or args.file]
    if args.probabilities and not args.output:
        raise ValueError("--probabilities adds columns to the output, so it needs --output")
    if args.output and args.report and args.output.resolve() == args.report.resolve():
        raise ValueError("--output and --report name the same file")
    if args.output:
        tables.check_output(args.output, inputs)
    if args.report:
        tables.check_output(args.report, inputs, (".html", ".htm"))
    table = _read(args.file, **{option: getattr(args, option) for option in _READING})
    new = None
    if second:
        new = _read(second, sheet=args.predict_sheet, header=args.predict_header, like=table)
    if args.output:
        tables.check_fits((new or table).frame(), args.output.suffix, _ADDED)
    return table, new


def _read(path: Path, **options: Any) -> Table:
    try:
        return tables.read_table(path, **options)
    except ValueError as error:
        raise ValueError(f"{path.name}: {with_flag(error, 'like' in options)}") from None


def _finish(
    args: Namespace, result: Analysis, summary: dict, lines: list[str], notes: list[str]
) -> None:
    if args.report:
        write_bytes(result.report().encode(), args.report)
    notes = list(map(with_flag, notes))
    if args.json:
        print(json.dumps(summary | {"notes": notes}))
        return
    held = result.evaluation
    classes = held.lines() if held else [f"classes: {', '.join(map(repr, result.classes))}"]
    say(result.heading(), "", *classes, "", *lines, "")
    say(*(f"note: {note}" for note in notes))
    say(*(f"Wrote {path}." for path in (args.output, args.report) if path))
