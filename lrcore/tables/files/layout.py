"""Find the table in a grid: past its title, under its header, above its totals."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.tables.files import formats
from lrcore.tables.files.cells import GAPS, decimal_mark, parse_numbers
from lrcore.tables.files.columns import Column, Table
from lrcore.tables.files.limits import check, check_shape
from lrcore.tables.files.names import listed, tidy

Source: TypeAlias = Table | str | Path | bytes | pd.DataFrame
_TOP = 30  # The header is looked for in this many rows,
_SAMPLE = 300  # which are compared with this many.
_TOTAL = re.compile(r"(grand )?totals?:?|sum|summe|gesamt|average|mean|```", re.I)


def read_table(
    source: Source,
    name: str | None = None,
    encoding: str | None = None,
    *,
    sheet: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
) -> Table:
    """Read `source`: a path, an upload's bytes or a data frame. The content decides the format.

    `name` is for messages. The rest are worked out unless given: the `encoding` of text; a
    workbook's `sheet`; the number of the `header` row, from 1, or 0 for none; the `separator`, one
    character or `tab` or `space`; and the `decimal` mark.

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
    if not isinstance(source, bytes | pd.DataFrame):
        path = Path(source)
        check("MB", path.stat().st_size / 2**20)
        name, source = name or path.name, path.read_bytes()
    name = name or "table"
    try:
        if isinstance(source, pd.DataFrame):
            table = _from_frame(name, source, decimal)
        elif (data := formats.unpacked(source)).startswith(b"PAR1\x15"):
            table = _from_frame(name, formats.read_parquet(data), decimal)
        elif data.startswith(b"PK\x03\x04"):
            table = _locate(name, formats.read_workbook(data, sheet), header, decimal)
        else:
            grid = formats.read_text(data, encoding, separator, max((header or 0) - 1, 0))
            table = _locate(name, grid, header, decimal)
    except pa.ArrowMemoryError:
        raise
    except formats.DAMAGE:
        raise ValueError(formats.DAMAGED) from None
    given = {
        "encoding": encoding,
        "sheet": sheet,
        "header": header,
        "separator": separator,
        "decimal": decimal,
    }
    return replace(table, options={key: value for key, value in given.items() if value is not None})


def _from_frame(name: str, frame: pd.DataFrame, decimal: str | None) -> Table:
    if frame.empty:
        raise ValueError("the table has no rows")
    check_shape(*frame.shape)
    names, notes = _distinct([str(label) for label in frame.columns])
    columns = {n: Column.of(n, frame.iloc[:, j], decimal or ".") for j, n in enumerate(names)}
    return Table(name, columns, np.arange(1, len(frame) + 1), tuple(notes))


def _locate(name: str, grid: formats.Grid, header_row: int | None, decimal: str | None) -> Table:
    body = pa.table(grid.columns, names=[""] * len(grid.columns))
    rows = _filled_rows(body)
    if header_row:
        if header_row - 1 not in rows:
            raise ValueError(f"row {header_row} is empty, so it cannot be the header")
        rows = rows[rows >= header_row - 1]
    if not len(rows):
        raise ValueError("the file is empty")
    sample = _texts(body, rows[:_SAMPLE])
    decimal = decimal or decimal_mark(pa.array(sample.ravel()[-5000:], pa.string())) or grid.decimal
    header, skipped = (0 if header_row else None), list[int]()
    if header_row is None:
        header, skipped = _find_header(sample, decimal)
    notes, top = list(grid.notes), [] if header is None else [rows[header]]
    titles = [""] * body.num_columns if header is None else list(sample[header])
    data = np.delete(rows, skipped)
    if top:
        data = data[~np.isin(data, _repeats(body, top[0]))]
    footers = _footers(body, data, decimal)
    if passed := [int(row) + 1 for row in (*rows[skipped], *data[len(data) - footers :])]:
        notes.append(f"Skipped as titles, units or totals: row {listed(passed)}.")
    if not top and header_row is None:
        notes.append("Found no header row, so the columns are numbered; --header names one.")
    if not len(rows := data[: len(data) - footers]):
        raise ValueError("the file has no rows of data")
    check_shape(len(rows), body.num_columns)
    whole = rows[-1] - rows[0] + 1 == len(rows)
    body = body.slice(rows[0], len(rows)) if whole else body.take(rows)
    used = [i for i, title in enumerate(titles) if title or len(_filled_rows(body.select([i])))]
    _check_lengths(grid.lengths, np.r_[top, rows], used[-1] + 1)
    names, renamed = _distinct([titles[i] for i in used])
    columns = {}
    for title, i in zip(names, used, strict=True):
        mark, original = decimal, None
        if grid.values is not None:
            values = grid.values[rows, i]
            original = pd.Series(np.where(values == "", None, values), dtype=object)
            mark = "." if float in map(type, values) else decimal
        columns[title] = Column(title, body[i], mark, original)
    target = dict(zip(used, names, strict=True)).get(-1 if grid.target is None else grid.target)
    notes += renamed
    return Table(name, columns, rows + 1, tuple(notes), bool(top), grid.sheets, grid.sheet, target)


def _check_lengths(lengths: dict[int, int], rows: np.ndarray, width: int) -> None:
    """Nothing tells which cell a row lacks or has too many, so its cells may have shifted."""
    uneven = rows[np.isin(rows, list(lengths))].astype(int).tolist()
    if wrong := [row for row in uneven if lengths[row] != width]:
        count, also = lengths[wrong[0]], [row + 1 for row in wrong[1:]]
        raise ValueError(
            f"row {wrong[0] + 1} has {count} cells where the table has {width}"
            + (f" (also wrong: row {listed(also)})" if also else "")
            + "; give each row one cell a column, with quotes round text that holds the separator, "
            "or name another with --separator"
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
    """The header's place in the sample, if there is one, and the places of titles and units."""
    filled = sample != ""
    wide = filled.sum(1) > np.median(filled.sum(1)) / 2
    naming, worded = _naming_rows(sample, decimal)
    top = range(len(naming))
    start = next((i for i in top if wide[i] and not naming[i]), len(naming))
    above = [i for i in range(start) if wide[i]]
    if not above:
        return None, [i for i in range(start) if naming[i]]
    used = filled[min(start, len(sample) - 1) :].any(0)
    header = max(above, key=lambda i: len(set(sample[i, used]) - {""}) - filled[i, ~used].sum())
    return header, [*range(header), *(i for i in range(header + 1, start) if worded[i])]


def _naming_rows(sample: np.ndarray, decimal: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Which of the top rows name the columns rather than fill them, and which of those have only
    words above the numbers."""
    parsed = parse_numbers(pa.array(sample.ravel(), pa.string()), decimal or ",")
    values, text = (part.reshape(sample.shape) for part in parsed)
    number = ~np.isnan(values)
    lower = slice(min(_TOP, len(sample) // 2), None)
    numeric = number[lower].sum(0) > text[lower].sum(0)
    fractional = (np.nan_to_num(values[lower], posinf=0, neginf=0) % 1 != 0).any(0)
    # A header that recurs, as in joined files, must not make its own words look like data.
    others = sample[np.r_[True, (sample[1:] != sample[0]).any(1)]]
    counts = {j: Counter(others[:, j]) for j in np.flatnonzero(~numeric)}
    repeating = {j: count for j, count in counts.items() if len(count) <= 0.5 * len(others) + 1}
    naming, worded = [], []
    for i, row in enumerate(sample[:_TOP]):
        words, numbers = text[i, numeric].sum(), values[i, numeric & number[i]]
        seen = [count[row[j]] > 1 for j, count in repeating.items() if row[j] not in GAPS]
        if words:
            naming.append(words >= len(numbers) or not any(seen))
        elif len(numbers):
            among_fractions = fractional[numeric & number[i]].all()
            naming.append(not any(seen) and _are_names(numbers, among_fractions, bool(seen)))
        else:
            naming.append(sum(seen) < len(seen) / 2 or not seen)
        worded.append(numeric.any() and not len(numbers) and not any(seen))
    return np.array(naming), np.array(worded)


def _are_names(numbers: np.ndarray, among_fractions: bool, beside_words: bool) -> bool:
    """Numbers may name columns too: the classes 0 to 9, years, or a spectrum's wavelengths."""
    if len(numbers) < 2 or np.isinf(numbers).any() or len(set(numbers)) < len(numbers):
        return False
    steps = np.diff(numbers)
    counting = len(numbers) > 2 and (beside_words or numbers[0] in (0, 1)) and (steps == 1).all()
    rising = beside_words and len(numbers) > 4 and (steps > 0).all()
    return bool(counting or rising or (among_fractions and not (numbers % 1).any()))


def _footers(body: pa.Table, rows: np.ndarray, decimal: str | None) -> int:
    """How many of the last rows are totals, or remarks set apart under the table."""
    remarks: list[bool] = []
    for place in range(len(rows) - 1, max(len(rows) - 6, 0), -1):
        row = _texts(body, rows[place : place + 1])[0]
        first, *rest = np.flatnonzero(row != "").tolist() or [0]
        alone = pc.sum(pc.equal(body[first], body[first][rows[place]])).as_py() == 1
        apart = (np.diff(rows[-6 : place + 1]) > 1).any() or row[first].startswith(("#", "```"))
        remark = apart and not rest and body.num_columns > 2
        if not alone or not (remark or _TOTAL.fullmatch(row[first])):
            break
        remarks.append(remark)
    for count, remark in enumerate(remarks):
        if not remark and not _is_total(body, [*rows[: -len(remarks)], rows[-1 - count]], decimal):
            return count
    return len(remarks)


def _is_total(body: pa.Table, rows: list[int], decimal: str | None) -> bool:
    """`average` may be a category. A total adds up, or has a gap or a word where no row does."""
    adds_up = []
    for cells in body.take(rows).columns:
        values, text = Column("", cells, decimal or ".").numbers
        if any(odd[-1] and not odd[:-1].any() for odd in (text, np.isnan(values) & ~text)):
            return True
        if np.isfinite(values[-1]) and len(above := values[:-1][np.isfinite(values[:-1])]):
            adds_up.append(np.isclose(values[-1], [above.sum(), above.mean()], 0.01).any())
    return bool(sum(adds_up) > len(adds_up) / 2)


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
