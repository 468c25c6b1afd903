"""Find the table in a grid: past its title, under its header, above its totals."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.tables.files import formats
from lrcore.tables.files.cells import are_whole, decimal_mark, matches, parse_numbers
from lrcore.tables.files.columns import Column, Table, as_pandas
from lrcore.tables.files.delimited import read_text
from lrcore.tables.files.limits import check, check_shape
from lrcore.tables.files.messages import Note, Question, listed
from lrcore.tables.files.names import tidy

Source: TypeAlias = Table | str | Path | bytes | pd.DataFrame  # or any library's data frame
_TOP = 30  # The header is looked for in this many rows,
_SAMPLE = 200  # which are compared with this many.
_FOOTERS = 5  # Totals and remarks are looked for in this many.
_TOTAL = re.compile(r"(?i)(grand )?totals?:?|sum|summe|gesamt|```")


def read_table(
    source: Source,
    name: str | None = None,
    encoding: str | None = None,
    *,
    sheet: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    like: Table | None = None,
) -> Table:
    """Read `source`: a path, an upload's bytes or any data frame. The content decides the format.

    `name` is for messages. The rest are worked out unless given: the `encoding` of text; a
    workbook's `sheet`; the number of the `header` row, from 1, or 0 for none; the `separator`, one
    character or `tab` or `space`; and the `decimal` mark. A second file takes the encoding,
    separator and decimal mark that were given for the table that it is `like`.

    >>> table = read_table(b"Trees in May\\nheight;tree\\n7,9;oak\\n11,9;elm\\n8,2;oak\\n")
    >>> table
    Table 'table': 3 rows, 2 columns
    columns: 'height', 'tree'
    Skipped as titles, units or totals: row 1.
    >>> table.column("height").numbers.values.tolist()
    [7.9, 11.9, 8.2]
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"the decimal mark must be '.' or ',', not {decimal!r}")
    if header is not None and header < 0:
        raise ValueError(f"the header row must be counted from 1, or be 0 for none, not {header}")
    if isinstance(source, Table):
        return source
    options: dict = {"encoding": encoding, "separator": separator, "decimal": decimal}
    if like:
        options = {key: value or like.options.get(key) for key, value in options.items()}
    options |= {"sheet": sheet, "header": header}
    if isinstance(source, str | PathLike):
        path = Path(source)
        check("MB", path.stat().st_size / 2**20)
        name = name or path.name
        source = path.read_bytes()
    try:
        table = _read(as_pandas(source), options)
    except pa.ArrowMemoryError:
        raise
    except formats.DAMAGE:
        raise ValueError(formats.DAMAGED) from None
    given = {option: value for option, value in options.items() if value is not None}
    return replace(table, name=name or "table", options=given)


def _read(source: object, options: dict) -> Table:
    encoding, separator, decimal, sheet, header = options.values()
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, decimal)
    if not isinstance(source, bytes):
        raise TypeError(f"a table is a path, bytes or a data frame, not {type(source).__name__}")
    data = formats.unpacked(source)
    if data.startswith(b"PAR1\x15"):
        return _from_frame(formats.read_parquet(data), decimal)
    if data.startswith(b"PK\x03\x04"):
        return _locate(formats.read_workbook(data, sheet), header, decimal)
    return _locate(read_text(data, encoding, separator, (header or 1) - 1), header, decimal)


def _from_frame(frame: pd.DataFrame, decimal: str | None) -> Table:
    if frame.empty:
        raise ValueError("the table has no rows")
    check_shape(*frame.shape)
    names, notes = _distinct(map(str, frame.columns))
    columns = {n: Column.of(n, frame.iloc[:, j], decimal or ".") for j, n in enumerate(names)}
    return Table(columns, np.arange(len(frame)) + 1, notes)


def _locate(grid: formats.Grid, header_row: int | None, decimal: str | None) -> Table:
    body, notes, assumed_mark, lengths, values, sheets = grid
    titles = [""] * body.num_columns
    rows = np.delete(np.arange(len(body)), _rows_like(body, titles))
    if header_row:
        if header_row - 1 not in rows:
            raise ValueError(f"row {header_row} is empty, so it cannot be the header")
        rows = rows[rows >= header_row - 1]
    if not len(rows):
        raise ValueError("the file is empty")
    sample = _texts(body, rows[:_SAMPLE])
    decimal = decimal or decimal_mark(pa.array(sample.ravel()[-5000:])) or assumed_mark
    header, start = (0, 1) if header_row else (None, 0)
    if header_row is None:
        header, start = _find_header(sample, decimal)
        if header is None:
            found = "Found no header, so the columns are numbered."
            notes.append(Note(found, "header", [int(rows[0]) + 1]))
        elif any(re.match(r"-?\d", title) for title in sample[header]):
            notes.append(
                Note("Took the first row as the header, though it has numbers.", "header", [0])
            )
    top = rows[:0] if header is None else rows[[header]]
    skipped = np.setdiff1d(rows[:start], top)
    data = rows[start:]
    if header is not None:
        titles = sample[header]
        data = data[~np.isin(data, _rows_like(body, titles))]  # Joined files repeat the header.
    data, footers = np.split(data, [len(data) - _footers(body, data)])
    if passed := [int(row) + 1 for row in (*skipped, *footers)]:
        notes.append(f"Skipped as titles, units or totals: row {listed(passed)}.")
    if not len(data):
        raise ValueError("the file has no rows of data")
    check_shape(len(data), body.num_columns)
    body = _take(body, data)
    used = [i for i, title in enumerate(titles) if title or matches(body[i], r"\S").any()]
    _check_lengths(lengths, np.r_[top, data], used[-1] + 1)
    names, renamed = _distinct(titles[i] for i in used)
    columns = {
        name: Column(name, body[i], decimal)
        if values is None
        else _sheet_column(name, body[i], values[data, i], decimal)
        for name, i in zip(names, used, strict=True)
    }
    return Table(columns, data + 1, notes + renamed, header is not None, sheets)


def _sheet_column(name: str, cells: pa.Array, values: np.ndarray, decimal: str | None) -> Column:
    """A sheet has `values` too, and its real numbers were written as text with a point."""
    original = pd.Series(values, dtype=object).where(values != "", None)
    return Column(name, cells, "." if float in map(type, values) else decimal, original)


def _check_lengths(lengths: dict[int, int], rows: np.ndarray, width: int) -> None:
    """Nothing tells which cell a row lacks or has too many, so its cells may have shifted."""
    uneven = rows[np.isin(rows, list(lengths))].tolist()
    if wrong := [row + 1 for row in uneven if lengths[row] != width]:
        raise Question(
            f"row {wrong[0]} has {lengths[wrong[0] - 1]} cells where the table has {width} "
            f"(rows to correct: {listed(wrong)}); give each row one cell a column, with quotes "
            "round text that holds the separator, or name another separator",
            "separator",
        )


def _rows_like(body: pa.Table, texts: list[str]) -> np.ndarray:
    """The rows that hold just these `texts`. Each column leaves fewer to look at."""
    alike = np.arange(len(body))
    for cells, text in zip(body, texts, strict=True):
        if len(alike):
            trimmed = pc.utf8_trim(_take(cells, alike), " \t\r\n\xa0\x1a").fill_null("")
            alike = alike[pc.equal(trimmed, text).to_numpy()]
    return alike


def _take(cells: pa.Table | pa.ChunkedArray, rows: np.ndarray) -> pa.Table | pa.ChunkedArray:
    """Rows that follow each other need no copy."""
    span = cells[rows[0] : rows[-1] + 1]
    return span if len(span) == len(rows) else span.take(rows - rows[0])


def _texts(body: pa.Table, rows: np.ndarray) -> np.ndarray:
    return np.array([list(map(tidy, cells.to_pylist())) for cells in _take(body, rows)], object).T


def _find_header(sample: np.ndarray, decimal: str | None) -> tuple[int | None, int]:
    """The header's place in the sample, if there is one, and the place of the first row of data.

    The header is the first row of full width, unless that is plainly data.
    """
    filled = sample != ""
    wide = filled.sum(1) > np.median(filled.sum(1)) / 2
    parsed = parse_numbers(pa.array(sample.ravel()), decimal or ",")
    values, text = (part.reshape(sample.shape) for part in parsed)
    lower = slice(min(_TOP, len(sample) // 2), None)  # rows that are surely data
    numeric = np.isfinite(values[lower]).sum(0) > text[lower].sum(0)
    distinct = np.array([len(set(cells)) for cells in sample.T])
    repeating = distinct < min(len(sample), len(sample) / 2 + 2)

    def is_data(i: int) -> bool:
        """More of its cells are like those below them than unlike."""
        same = sample == sample[i]
        copies = same.all(1)
        # A header that recurs now and then, as in joined files, does not vouch for itself.
        recurs = same[~copies].any(0) | (copies.sum() > max(2, len(sample) / 5))
        numbers = numeric & np.isfinite(values[i])
        alike = filled[i] & repeating & recurs & ~numeric
        if not _may_be_names(values[i, numbers], values[lower, numbers]):
            alike |= numbers
        unlike = text[i] & (numeric | repeating) & ~recurs
        return alike.sum() > unlike.sum()

    top = range(min(_TOP, len(sample)))
    start = next((i for i in top if wide[i] and is_data(i)), len(top))
    above = [i for i in range(start) if wide[i]]
    if not above:
        return None, next(filter(is_data, range(start)), start)
    used = filled[lower].any(0)
    used[0] = False  # Row names often have no header.
    header = max(above, key=lambda i: len(set(sample[i, used]) - {""}))
    under = header + 1
    if under < start:  # Is it a row of units?
        named = re.search(r"\d", "".join(sample[under, ~numeric]))  # such as the sample S-101
        words_only = text[under, numeric].any() and np.isnan(values[under]).all() and not named
        if words_only or set(sample[under]) <= {"", "-"}:  # A dash stands for no unit.
            return header, under + 1
    return header, under


def _may_be_names(numbers: np.ndarray, below: np.ndarray) -> bool:
    """Numbers name columns too: the classes 0 to 9, years, or a spectrum's wavelengths."""
    if not 1 < len(numbers) == len(set(numbers)):
        return False
    steps = np.diff(numbers)
    rising = (steps > 0).all() and len(numbers) > (2 if (steps == 1).all() else 7)
    return rising or (are_whole(numbers) and not any(map(are_whole, below.T)))


def _footers(body: pa.Table, rows: np.ndarray) -> int:
    """How many of the last rows are called totals, or are remarks set apart under the table."""
    last = rows[1:][-_FOOTERS:]
    for count, place in enumerate(last[::-1]):
        row = _texts(body, np.array([place]))[0]
        first, *rest = np.flatnonzero(row != "").tolist() or [0]
        recurs = pc.sum(pc.equal(body[first], body[first][place])).as_py() > 1
        after_a_gap = (np.diff(rows[rows <= place][-_FOOTERS:]) > 1).any()
        remark = (after_a_gap or row[first].startswith("#")) and not rest and body.num_columns > 2
        if recurs or not (remark or _TOTAL.fullmatch(row[first])):
            return count
    return len(last)


def _distinct(header: Iterable[str]) -> tuple[list[str], list[str]]:
    """A name for every column, no two alike, and a note on those that had to change."""
    names: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for position, title in enumerate(header, 1):
        name = title = tidy(title) or f"column {position}"
        while name in names:
            copies[title] += 1
            name = f"{title} ({copies[title] + 1})"
        names[name] = None
    notes = [f"Numbered the repeated column names: {listed(list(copies))}."] if copies else []
    return list(names), notes
