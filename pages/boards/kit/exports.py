"""The contents of exported files."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from lrcore.helpers.checks import FORMULA
from pages.boards.kit.items import Columns, Download

_LATEX = {char: "\\" + char for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "[": "{[}",
    "−": "$-$",
    "×": r"$\times$",
}


def as_csv(columns: Columns) -> str:
    """Text that a spreadsheet would run as a formula gains a leading apostrophe."""

    def cell(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and re.match(FORMULA, value) else value

    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in _rows(columns))
    return "\ufeff" + text.getvalue()


def as_latex(columns: Columns) -> str:
    """A booktabs table."""

    def cell(value: Any) -> str:
        written = f"{value:.4g}" if isinstance(value, float) else str(value)
        return "".join(_LATEX.get(char, char) for char in written)

    head, *body = (" & ".join(map(cell, row)) + r" \\" for row in _rows(columns))
    start = rf"\begin{{tabular}}{{l{'r' * (len(columns) - 1)}}}"
    lines = [start, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def _rows(columns: Columns) -> list[Sequence[Any]]:
    cells = ([x.item() if isinstance(x, np.generic) else x for x in c] for c in columns.values())
    rows = zip(*cells, strict=True)
    return [list(columns), *(["" if x is None or x != x else x for x in row] for row in rows)]


def samples(classes: Sequence[Any], names: Sequence[str], seed: int) -> Download:
    """500 rows a class, laid out so that the file can be uploaded again."""

    def make() -> str:
        rng = np.random.default_rng(seed)
        rows = np.vstack([each.sample(500, rng) for each in classes])
        columns = {f"x{number}": column for number, column in enumerate(rows.T, start=1)}
        return as_csv(columns | {"class": np.repeat(list(names), 500)})

    return Download("samples-file", "Samples as CSV", "samples.csv", make)


def graphml(graph: Any) -> str:
    import networkx as nx

    return "\n".join(nx.generate_graphml(graph))
