"""The contents of exported files."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from lrcore.helpers.checks import FORMULA
from pages.boards.kit.items import Columns, Download

_TEXT = {char: "\\" + char for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "[": "{[}",
    "*": "{*}",  # after a row's end, LaTeX would take either for an option
    "\n": " ",
    "–": "--",
    "—": "---",
    "“": "``",
    "”": "''",
    "‘": "`",
    "’": "'",
    "ß": r"\ss{}",
    "ø": r"\o{}",
}
_MATHS = {char: char for char in "<>|"} | {
    "−": "-",
    "×": r"\times",
    "·": r"\cdot",
    "±": r"\pm",
    "≤": r"\le",
    "≥": r"\ge",
    "≈": r"\approx",
    "→": r"\to",
    "∞": r"\infty",
    "‖": r"\|",
    "°": r"^\circ",
    "✓": r"\surd",
    "✗": r"\times",
}
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"  # those that LaTeX has commands for
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0308\u030c\u0327", "`'^~=\"vc", strict=True))


def columns(headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> dict[str, list]:
    """A table that was made row by row. It may have none."""
    return {heading: [row[place] for row in rows] for place, heading in enumerate(headings)}


def as_csv(columns: Columns) -> str:
    """Text that a spreadsheet would run as a formula gains a leading apostrophe."""

    def cell(value: Any) -> Any:
        return f"'{value}" if isinstance(value, str) and re.match(FORMULA, value) else value

    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in _rows(columns))
    return "\ufeff" + text.getvalue()


def as_latex(columns: Columns) -> str:
    """A booktabs table, in plain ASCII."""

    def cell(value: Any) -> str:
        written = f"{value:.4g}" if isinstance(value, float) else str(value)
        letters = re.findall("(?s).[\u0300-\u036f]?", unicodedata.normalize("NFD", written))
        return "".join(map(_in_latex, letters))

    head, *body = (" & ".join(map(cell, row)) + r" \\" for row in _rows(columns))
    start = rf"\begin{{tabular}}{{l{'r' * (len(columns) - 1)}}}"
    lines = [start, r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def _in_latex(letter: str) -> str:
    """One letter, perhaps with an accent, in ASCII. One that LaTeX lacks is given by its number."""
    char, accent = letter[0], letter[1:]
    if accent == "\u0338":  # the stroke of ≠
        return f"$\\not${_in_latex(char)}"
    if accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{_in_latex(char)}}}"
    if char in _GREEK:
        name = unicodedata.name(char).split()[-1].replace("LAMDA", "LAMBDA")
        return f"$\\{name.title() if char.isupper() else name.lower()}$"
    if char in _MATHS:
        return f"${_MATHS[char]}$"
    if char in _TEXT or " " <= char <= "~":
        return _TEXT.get(char, char)
    usual = unicodedata.normalize("NFKD", char)
    if usual == char:
        return f"(U+{ord(char):04X})"
    kind = unicodedata.decomposition(char).partition(" ")[0]
    command = {"<sub>": r"\textsubscript", "<super>": r"\textsuperscript"}.get(kind, "")
    return f"{command}{{{''.join(map(_in_latex, usual))}}}"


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
