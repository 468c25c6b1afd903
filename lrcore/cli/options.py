"""The commands and their flags. Each command's `run` names its module and its function."""

import argparse
from pathlib import Path
from typing import NoReturn

import lrcore


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")

    def switch(self, flag: str, text: str) -> None:
        self.add_argument(flag, action="store_true", help=text)

    def file(self, flag: str, text: str) -> None:
        self.add_argument(flag, type=Path, metavar="FILE", help=text)

    def column(self, flag: str, text: str) -> None:
        self.add_argument(flag, metavar="COL", help=text)

    def columns(self, flag: str, text: str) -> None:
        text += " (repeatable)"
        self.add_argument(flag, metavar="COL", action="append", default=[], help=text)


def parser() -> argparse.ArgumentParser:
    main = _Parser(prog="lrcore", description="With no command, start the dashboard.")
    main.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    main.add_argument("--host", default="127.0.0.1", help="default: 127.0.0.1, this machine only")
    main.switch("--no-browser", "do not open a browser")
    main.add_argument("--version", action="version", version=f"lrcore {lrcore.__version__}")
    main.set_defaults(run=("dashboard", "serve"))
    commands = main.add_subparsers(title="commands", metavar="COMMAND")

    def command(module: str, name: str, text: str) -> _Parser:
        sub = commands.add_parser(name, help=text, description=text)
        sub.set_defaults(run=(module, name))
        return sub

    classify = command("analyse", "classify", "compare classifiers on a table of features")
    classify.column("--target", "the column of classes (default: guessed)")
    classify.column("--group", "speaker, site or device, held out whole (default: guessed)")
    classify.add_argument(
        "--no-group", action="store_const", dest="group", const="", help="no column is a group"
    )
    classify.switch("--any-order", "the rows' order means nothing")
    classify.columns("--number", "use this column as numbers")
    classify.columns("--category", "use this column as categories")
    classify.file("--predict", "a second table to label")
    classify.add_argument("--predict-sheet", metavar="NAME", help="its sheet, in a workbook")
    classify.add_argument("--predict-header", type=int, metavar="ROW", help="its row of names")
    _add_table_options(classify)

    rescore = command("analyse", "rescore", "correct any model's table of scores")
    rescore.column("--label", "the true classes; may be partly empty")
    rescore.column("--group", "speaker, site or device: rows that share a bias")
    rescore.columns("--scores", "a score column, or a pattern such as 'p_*'")
    rescore.add_argument(
        "--method", default="auto", metavar="M", help="auto (default), plain, kl, clusters and more"
    )
    rescore.add_argument(
        "--decisions",
        choices=["own", "recalibrated"],
        help="default: the model's own, or with costs recalibrated",
    )
    _add_table_options(rescore)

    publish = command("dashboard", "publish", "write the dashboard's lessons as a static site")
    publish.add_argument("folder", type=Path, metavar="FOLDER")
    publish.file("--course", "your own lessons")

    mark = command("dashboard", "mark", "work out the goals in students' hand-ins")
    mark.add_argument("course", type=Path, metavar="COURSE")
    mark.add_argument("hand_ins", type=Path, nargs="+", metavar="HAND_IN", help="file or folder")
    mark.file("--output", "write the table here: a row a student, a column a step")
    return main


def _add_table_options(sub: _Parser) -> None:
    sub.file("file", "CSV, TSV, xlsx or Parquet")
    sub.columns("--ignore", "leave this column out")
    sub.add_argument(
        "--cost",
        type=_cost,
        action="append",
        default=[],
        metavar="CLASS=COST",
        help="what missing a row of CLASS costs; others cost 1 (repeatable)",
    )
    sub.file("--output", "write the predictions here")
    sub.switch("--probabilities", "add one for each class to the output")
    sub.file("--report", "write a self-contained HTML report")
    sub.switch("--json", "print one JSON object")
    add = sub.add_argument_group("reading (default: guessed)").add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--header", type=int, metavar="ROW", help="the row of names, from 1; 0 for none")
    add("--separator", metavar="CHAR", help="one character, tab or space")
    add("--decimal", choices=".,", metavar="MARK", help="the decimal mark, . or ,")
    add("--encoding", help="for text in neither Unicode nor Windows-1252")


def _cost(text: str) -> tuple[str, float]:
    try:
        name, cost = text.rsplit("=", 1)
        return name, float(cost)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected CLASS=COST, not {text!r}") from None
