"""Find the table in a grid: past its title, under its header, above its totals."""

import re
from collections import Counter
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.tables import formats
from lrcore.tables.columns import GAPS, Column, Table, decimal_mark, listed, parse_numbers, tidy
from lrcore.tables.limits import check, check_shape

Source: TypeAlias = Table | str | Path | bytes | pd.DataFrame
_TOP = 30  # The header is looked for in this many rows,
_SAMPLE = 300  # which are compared with this many.
_FOOTER = re.compile(r"(grand )?totals?:?|sum|summe|gesamt|average|mean|```", re.I)


def read_table(source: Source, name: str | None = None, encoding: str | None = None) -> Table:
    """Read a path, an upload's bytes or a data frame. The content decides the format."""
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        cells = [_from_series(source.iloc[:, i]) for i in range(source.shape[1])]
        return _typed(name or "table", [str(label) for label in source.columns], cells)
    if not isinstance(source, bytes):
        path = Path(source)
        check("MB", path.stat().st_size / 2**20)
        name, source = name or path.name, path.read_bytes()
    name = name or "table"
    check("MB", len(source) / 2**20)
    if not source or source.isspace():
        raise ValueError("the file is empty")
    if source.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("the file is an old or password-protected Office file; save it as xlsx")
    try:
        if source.startswith(b"PAR1\x15"):
            table = formats.read_parquet(source)
            return _typed(name, table.column_names, table.columns)
        if source.startswith(b"PK\x03\x04"):
            return _locate(name, formats.read_workbook(source))
        return _locate(name, formats.read_text(source, encoding))
    except formats.DAMAGE:
        raise ValueError("the file is damaged, or is not a table") from None


def _from_series(series: pd.Series) -> pa.ChunkedArray:
    if not pd.api.types.is_numeric_dtype(series):
        series = series.astype("string")
    cells = pa.array(series, from_pandas=True)
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])


def _typed(name: str, header: list[str], columns: list[pa.ChunkedArray]) -> Table:
    """A table whose source knows its own header, and which columns are numbers."""
    if not columns or not len(columns[0]):
        raise ValueError("the table has no rows")
    check_shape(len(columns[0]), len(columns))
    for i, cells in enumerate(columns):
        if pa.types.is_floating(cells.type):
            columns[i] = pc.if_else(pc.is_nan(cells), None, cells)
        elif not pa.types.is_integer(cells.type):
            columns[i] = cells.cast(pa.string())
    names, notes = _distinct(header)
    named = {name: Column(name, cells) for name, cells in zip(names, columns, strict=True)}
    return Table(name, named, np.arange(1, len(columns[0]) + 1), tuple(notes))


def _locate(name: str, grid: formats.Grid) -> Table:
    body = pa.table(grid.columns, names=[""] * len(grid.columns))
    rows = _filled_rows(body)
    if not len(rows):
        raise ValueError("the file is empty")
    sample = _texts(body, rows[:_SAMPLE])
    decimal = decimal_mark(pa.array(sample.ravel()[-5000:], pa.string())) or grid.decimal
    header, skipped = _find_header(sample, decimal)
    keep = np.ones(len(rows), bool)
    keep[skipped] = False
    footers = _footers(body, rows)
    keep[footers] = False
    notes = list(grid.notes)
    if not keep.all():
        numbers = ", ".join(str(row + 1) for row in rows[~keep])
        notes.append(f"Skipped as titles, units or totals: row {numbers}.")
    if header is None:
        notes.append("Found no header row, so the columns are numbered.")
    else:
        keep[header] = False
        keep &= ~np.isin(rows, _repeats(body, rows[header]))
    if not keep.any():
        raise ValueError("the file has no rows of data")
    rows = rows[keep]
    check_shape(len(rows), body.num_columns)
    whole = rows[-1] - rows[0] + 1 == len(rows)
    body = body.slice(rows[0], len(rows)) if whole else body.take(rows)
    titles = [""] * body.num_columns if header is None else list(sample[header])
    used = [i for i, title in enumerate(titles) if title or len(_filled_rows(body.select([i])))]
    names, renamed = _distinct([titles[i] for i in used])
    columns = {name: Column(name, body[i], decimal) for name, i in zip(names, used, strict=True)}
    return Table(name, columns, rows + 1, (*notes, *renamed), header is not None)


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


def _footers(body: pa.Table, rows: np.ndarray) -> list[int]:
    """The places of totals, and of remarks set apart under the table."""
    footers: list[int] = []
    for place in range(len(rows) - 1, max(len(rows) - 6, 1), -1):
        row = _texts(body, rows[place : place + 1])[0]
        first, *rest = np.flatnonzero(row != "").tolist() or [0]
        alone = pc.sum(pc.equal(body[first], body[first][rows[place]])).as_py() == 1
        apart = (np.diff(rows[-6 : place + 1]) > 1).any() or row[first].startswith("#")
        remark = apart and not rest and body.num_columns > 2
        if not alone or not (remark or _FOOTER.fullmatch(row[first])):
            break
        footers.append(place)
    return footers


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
