"""Find the table in a grid: past its title, under its header, above its totals."""

import re
from collections import Counter
from dataclasses import replace
from itertools import takewhile
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.tables.files import formats
from lrcore.tables.files.cells import are_whole, decimal_mark, parse_numbers
from lrcore.tables.files.columns import Column, Table, as_pandas
from lrcore.tables.files.delimited import read_text
from lrcore.tables.files.limits import check, check_shape
from lrcore.tables.files.messages import Note, Question, listed
from lrcore.tables.files.names import tidy

Source: TypeAlias = Table | str | Path | bytes | pd.DataFrame  # or any library's data frame
_TOP = 30  # The header is looked for in this many rows,
_SAMPLE = 200  # which are compared with this many.
_FOOTERS = 5  # Totals and remarks are looked for in this many.
_TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt|```", re.I)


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
    if like is not None:
        options = {key: value or like.options.get(key) for key, value in options.items()}
    options |= {"sheet": sheet, "header": header}
    given = {option: value for option, value in options.items() if value is not None}
    if isinstance(source, str | PathLike):
        path = Path(source)
        check("MB", path.stat().st_size / 2**20)
        name = name or path.name
        source = path.read_bytes()
    try:
        table = _read(as_pandas(source), name or "table", given)
    except pa.ArrowMemoryError:
        raise
    except formats.DAMAGE:
        raise ValueError(formats.DAMAGED) from None
    return replace(table, options=given)


def _read(source: object, name: str, given: dict) -> Table:
    header, decimal = given.get("header"), given.get("decimal")
    if isinstance(source, pd.DataFrame):
        return _from_frame(name, source, decimal)
    if not isinstance(source, bytes):
        raise TypeError(f"a table is a path, bytes or a data frame, not {type(source).__name__}")
    data = formats.unpacked(source)
    if data.startswith(b"PAR1\x15"):
        return _from_frame(name, formats.read_parquet(data), decimal)
    if data.startswith(b"PK\x03\x04"):
        grid = formats.read_workbook(data, given.get("sheet"))
    else:
        grid = read_text(data, given.get("encoding"), given.get("separator"), (header or 1) - 1)
    return _locate(name, grid, header, decimal)


def _from_frame(name: str, frame: pd.DataFrame, decimal: str | None) -> Table:
    if frame.empty:
        raise ValueError("the table has no rows")
    check_shape(*frame.shape)
    names, notes = _distinct([str(label) for label in frame.columns])
    columns = {n: Column.of(n, frame.iloc[:, j], decimal or ".") for j, n in enumerate(names)}
    return Table(name, columns, np.arange(1, len(frame) + 1), tuple(notes))


def _locate(name: str, grid: formats.Grid, header_row: int | None, decimal: str | None) -> Table:
    body = grid.body
    rows = _filled_rows(body)
    if header_row:
        if header_row - 1 not in rows:
            raise ValueError(f"row {header_row} is empty, so it cannot be the header")
        rows = rows[rows >= header_row - 1]
    if not len(rows):
        raise ValueError("the file is empty")
    sample = _texts(body, rows[:_SAMPLE])
    decimal = decimal or decimal_mark(pa.array(sample.ravel()[-5000:], pa.string())) or grid.decimal
    notes = list(grid.notes)
    header, skipped = _find_header(sample, decimal) if header_row is None else (None, [])
    if header_row:
        header = 0
    elif header_row is None:
        notes += _on_header(None if header is None else sample[header], rows[0] + 1)
    top = [] if header is None else [rows[header]]
    titles = [""] * body.num_columns if header is None else list(sample[header])
    data = np.delete(rows, skipped)
    if top:
        data = data[~np.isin(data, _repeats(body, top[0]))]
    footers = _footers(body, data)
    if passed := [int(row) + 1 for row in (*rows[skipped], *data[len(data) - footers :])]:
        notes.append(f"Skipped as titles, units or totals: row {listed(passed)}.")
    if not len(rows := data[: len(data) - footers]):
        raise ValueError("the file has no rows of data")
    check_shape(len(rows), body.num_columns)
    whole = rows[-1] - rows[0] + 1 == len(rows)
    body = body.slice(rows[0], len(rows)) if whole else body.take(rows)
    used = [i for i, title in enumerate(titles) if title or len(_filled_rows(body.select([i])))]
    _check_lengths(grid.lengths, np.r_[top, rows], used[-1] + 1)
    names, renamed = _distinct([titles[i] for i in used])
    columns = {
        title: _column(
            title, body[i], None if grid.values is None else grid.values[rows, i], decimal
        )
        for title, i in zip(names, used, strict=True)
    }
    target = dict(zip(used, names, strict=True)).get(-1 if grid.target is None else grid.target)
    notes += renamed
    return Table(name, columns, rows + 1, tuple(notes), bool(top), grid.sheets, grid.sheet, target)


def _column(name: str, cells: pa.Array, values: np.ndarray | None, decimal: str | None) -> Column:
    """A sheet has `values` too, and its real numbers were written as text with a point."""
    if values is None:
        return Column(name, cells, decimal)
    original = pd.Series(values, dtype=object).where(values != "", None)
    return Column(name, cells, "." if float in map(type, values) else decimal, original)


def _on_header(titles: np.ndarray | None, first_row: int) -> list[str]:
    """A note wherever the guess may have been wrong."""
    if titles is None:
        return [Note("Found no header, so the columns are numbered.", "header", [int(first_row)])]
    if any(re.match(r"-?\d", title) for title in titles):
        return [Note("Took the first row as the header, though it has numbers.", "header", [0])]
    return []


def _check_lengths(lengths: dict[int, int], rows: np.ndarray, width: int) -> None:
    """Nothing tells which cell a row lacks or has too many, so its cells may have shifted."""
    uneven = rows[np.isin(rows, list(lengths))].astype(int).tolist()
    if wrong := [row for row in uneven if lengths[row] != width]:
        also = [row + 1 for row in wrong[1:]]
        raise Question(
            f"row {wrong[0] + 1} has {lengths[wrong[0]]} cells where the table has {width}"
            + (f" (also wrong: row {listed(also)})" if also else "")
            + "; give each row one cell a column, with quotes round text that holds the separator, "
            "or name another separator",
            "separator",
        )


def _filled_rows(body: pa.Table) -> np.ndarray:
    empty = np.arange(len(body))
    for cells in body.columns:
        if len(empty):
            rest = cells if len(empty) == len(body) else cells.take(empty)
            blank = pc.equal(pc.utf8_trim(rest, " \t\r\n\xa0\x1a"), "").fill_null(True)
            empty = empty[blank.to_numpy()]
    return np.delete(np.arange(len(body)), empty)


def _texts(body: pa.Table, rows: np.ndarray) -> np.ndarray:
    part = body.slice(rows[0], rows[-1] - rows[0] + 1).take(rows - rows[0])
    return np.array([list(map(tidy, cells.to_pylist())) for cells in part.columns], object).T


def _find_header(sample: np.ndarray, decimal: str | None) -> tuple[int | None, list[int]]:
    """The header's place in the sample, if there is one, and the places of titles and units.

    The header is the first row of full width, unless that is plainly data.
    """
    filled = sample != ""
    wide = filled.sum(1) > np.median(filled.sum(1)) / 2
    parsed = parse_numbers(pa.array(sample.ravel(), pa.string()), decimal or ",")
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
        return bool(alike.sum() > unlike.sum())

    top = range(min(_TOP, len(sample)))
    start = next((i for i in top if wide[i] and is_data(i)), len(top))
    above = [i for i in range(start) if wide[i]]
    if not above:
        return None, list(takewhile(lambda i: not is_data(i), range(start)))
    used = filled[lower].any(0)
    used[0] = False  # Row names often have no header.
    header = max(above, key=lambda i: len(set(sample[i, used]) - {""}))
    skipped = list(range(header))
    if (under := header + 1) < start:  # Is it a row of units?
        named = re.search(r"\d", "".join(sample[under, ~numeric]))  # such as the sample S-101
        words_only = text[under, numeric].any() and np.isnan(values[under]).all() and not named
        if words_only or set(sample[under]) <= {"", "-"}:  # A dash stands for no unit.
            skipped.append(under)
    return header, skipped


def _may_be_names(numbers: np.ndarray, below: np.ndarray) -> bool:
    """Numbers name columns too: the classes 0 to 9, years, or a spectrum's wavelengths."""
    if not 1 < len(numbers) == len(set(numbers)):
        return False
    steps = np.diff(numbers)
    rising = (steps > 0).all() and len(numbers) > (2 if (steps == 1).all() else 7)
    return bool(rising or (are_whole(numbers) and not any(map(are_whole, below.T))))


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


def _repeats(body: pa.Table, header: int) -> np.ndarray:
    """The rows that equal the header."""
    rows = np.arange(len(body))
    for cells in body.columns:
        if len(rows) > 1 and cells[header].is_valid:
            rest = cells if len(rows) == len(body) else cells.take(rows)
            rows = rows[pc.equal(rest, cells[header]).fill_null(False).to_numpy()]
    return rows


def _distinct(header: list[str]) -> tuple[list[str], list[str]]:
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
