"""The commands for people's own tables: classify and rescore."""

import json
from argparse import Namespace
from pathlib import Path

import lrcore
from lrcore import tables
from lrcore.cli.terminal import progress, say, with_flag
from lrcore.tables import Note, Table
from lrcore.tables.analysis.result import Analysis
from lrcore.tables.files.writing import write_bytes


def classify(args: Namespace) -> None:
    table, new = _tables(args, args.predict)
    chosen = {option: value for option, value in vars(args).items() if value}
    if args.no_group:
        chosen.setdefault("group", "")
    _, target, group, kinds, guesses = tables.guess_roles(
        table, chosen | {"holds": "features"}, new
    )
    assert target
    if new:  # A file that does not fit stops the run before the work.
        tables.dataset(table, target, group, kinds).features_of(new)
    with progress(guesses) as show:
        result = lrcore.classify_table(
            table, target, group, kinds, show, costs=dict(args.cost), any_order=args.any_order
        )
        rows = result.score(new) if new else None
        summary = result.summary(rows)
    notes = [*guesses, *result.notes]
    lines = [*result.verdict(rows), "", f"{'held-out error':<24}{'plain':>8}{'corrected':>11}"]
    lines += [f"{m:<24}{e.before.value:>8.1%}{e.after.value:>11.1%}" for m, e in result.trials]
    lines += ["", *result.comparison()]
    if new and rows:
        frame, remarks = result.predict(rows, args.probabilities)
        notes += [f"{new.name}: {_of_second_file(remark)}" for remark in remarks]
        if not args.output:
            summary["predictions"] = frame["prediction"].tolist()
            lines += ["", "predictions:", *frame["prediction"]]
    if args.output:
        tables.write_table(frame if new else result.held_out(args.probabilities), args.output)
    _finish(args, result, summary, lines, notes)


def rescore(args: Namespace) -> None:
    table, _ = _tables(args)
    chosen = args.label, args.group, args.method, args.ignore
    with progress() as show:
        result = lrcore.rescore_table(
            table,
            *chosen,
            show,
            costs=dict(args.cost),
            scores=args.scores,
            decisions=args.decisions,
        )
    notes = list(result.notes)
    if not args.label and (label := tables.guess_label(table)):
        notes.append(Note(f"{label!r} looks like the true classes; name it to use it.", "label"))
    if not args.group and (group := tables.guess_group(table, result.columns)):
        notes.append(Note(f"{group!r} looks like a group; name it to use it.", "group"))
    if args.output:
        tables.write_table(result.predictions(args.probabilities), args.output)
    _finish(args, result, result.summary(), result.verdict(), notes)


def _tables(args: Namespace, second: Path | None = None) -> tuple[Table, Table | None]:
    """The tables to work on, once it is sure that the outputs can be written."""
    inputs = [args.file, *filter(None, [second])]
    if args.probabilities and not args.output:
        raise ValueError("--probabilities adds columns to the output, so it needs --output")
    if args.output and args.report and args.output.resolve() == args.report.resolve():
        raise ValueError("--output and --report name the same file")
    if args.output:
        tables.check_output(args.output, inputs)
    if args.report:
        tables.check_output(args.report, inputs, suffixes=(".html", ".htm"))
    reading = {"encoding": args.encoding, "separator": args.separator, "decimal": args.decimal}
    try:
        table = tables.read_table(args.file, sheet=args.sheet, header=args.header, **reading)
    except ValueError as error:
        raise ValueError(f"{args.file.name}: {with_flag(error)}") from None
    new = None
    if second:
        try:
            new = tables.read_table(
                second, sheet=args.predict_sheet, header=args.predict_header, like=table
            )
        except ValueError as error:
            raise ValueError(f"{second.name}: {_of_second_file(error)}") from None
    if args.output:
        tables.check_fits(new or table, args.output.suffix)
    return table, new


def _of_second_file(message: object) -> str:
    """The second file has flags of its own for its sheet and its header."""
    option = getattr(message, "option", None)
    return (
        f"{message} (--predict-{option})" if option in ("sheet", "header") else with_flag(message)
    )


def _finish(
    args: Namespace,
    result: Analysis,
    summary: dict[str, object],
    lines: list[str],
    notes: list[str],
) -> None:
    if args.report:
        write_bytes(result.report().encode(), args.report)
    notes = list(map(with_flag, notes))
    if args.json:
        print(json.dumps(summary | {"notes": notes}))
        return
    held = result.evaluation
    classes = held.lines() if held else [f"classes: {', '.join(map(repr, result.classes))}"]
    say(result.heading(), "", *classes, "", *lines)
    remarks = [f"note: {note}" for note in notes]
    remarks += [f"Wrote {path}." for path in (args.output, args.report) if path]
    if remarks:
        say("", *remarks)
