"""Columns keep their cells as they came, and are read as numbers, dates or labels on demand."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.helpers.lazy import lazy
from lrcore.tables.files import cells as typed
from lrcore.tables.files.cells import GAPS, Numbers
from lrcore.tables.files.messages import Question, listed
from lrcore.tables.files.names import match, tidy

# A text file's cells, which a format that has types may store as numbers or dates.
UNTYPED = pd.ArrowDtype(pa.string())
# Beside the first form, the second is in doubt: is 14 a percent, and are 45 or 45:10 minutes?
_CLASHES = {
    "%": r"^\s*-?([2-9]|[1-9]\d|1[.,]\d*[1-9])[\d.,]*\s*$",
    r"\d:\d": r"^\s*[1-9][\d.,]*\s*$",
    r":\d\d:": r"^\s*(2[5-9]|[3-5]\d):\d\d\s*$",
}


def as_pandas(source: object) -> object:
    """Any library's data frame as one of pandas, with its names. Anything else stays as it is."""
    if isinstance(source, pd.DataFrame):
        return source
    frame = nw.from_native(source, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    return frame.to_pandas() if isinstance(frame, nw.DataFrame) else source


class Labels(NamedTuple):
    codes: np.ndarray  # indices into `names`; −1 for a gap
    names: list[str]  # sorted


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    """One column of a `Table`."""

    name: str
    cells: pa.ChunkedArray  # text; or numbers, dates or categories from a typed source
    decimal: str | None = "."  # the file's mark, where it is known
    original: pd.Series | None = None  # the values themselves, unless the source was text

    @classmethod
    def of(cls, name: str, series: pd.Series, decimal: str = ".") -> "Column":
        """The column of a data frame, whatever it holds."""
        values = series.dt.start_time if isinstance(series.dtype, pd.PeriodDtype) else series
        try:
            cells = pa.array(values, from_pandas=True)
            kind = cells.type
            if pa.types.is_duration(kind):
                cells = pa.array(pd.to_timedelta(values).dt.total_seconds())
            elif pa.types.is_floating(kind):
                cells, decimal = pc.if_else(pc.is_nan(cells), None, cells), "."
            elif pa.types.is_dictionary(kind):
                cells[:1].cast(pa.string())  # Fails on categories such as intervals.
            elif not pa.types.is_primitive(kind) or pa.types.is_time(kind):
                cells = cells.cast(pa.string())
        except (pa.ArrowException, OverflowError, TypeError):
            pairs = zip(series, series.isna(), strict=True)
            cells = pa.array([None if gap else typed.as_text(v) for v, gap in pairs], pa.string())
        return cls(
            name, pa.chunked_array(getattr(cells, "chunks", [cells]), cells.type), decimal, series
        )

    def __repr__(self) -> str:
        first = [self.cell(row) for row in range(min(len(self.cells), 3))]
        return f"Column {self.name!r}: {len(self.cells):,} cells, starting {listed(first)}"

    @lazy
    def numbers(self) -> Numbers:
        if self._plain is None:
            return self.numbers_in(self.unit)
        return Numbers(self._plain, np.zeros(len(self.cells), bool))

    @lazy
    def unit(self) -> str:
        """The unit that all of the numbers have, if there is one. A currency may be left off."""
        units = typed.units(self.distinct) if self._plain is None else []
        if len(units) != 1:
            return ""
        some_are_bare = typed.matches(self.distinct, r"^[-+\s]*\d[\d.,\s]*$").any()
        return "" if some_are_bare and units[0] not in "$€£¥" else units[0]

    @property
    def has_clocks(self) -> bool:
        """Whether there are cells such as `16:39`."""
        return self._plain is None and bool(typed.matches(self.distinct[:100], typed.CLOCK).any())

    def numbers_in(self, unit: str) -> Numbers:
        """The cells as numbers of `unit`. Those in another unit are text."""
        distinct = typed.without_unit(self.distinct, unit)
        mark = typed.decimal_mark(distinct[:1000]) or self.decimal
        values, text = typed.parse_numbers(distinct, mark or ".")

        def holding(pattern: str) -> pa.Array:
            return distinct.filter(typed.matches(distinct, pattern) & ~text)

        if text.sum() <= np.isfinite(values).sum() / 10:  # The column is one of numbers.
            if mark is None and (commas := holding(",")):
                raise Question(
                    f"{commas[0].as_py()!r} in column {self.name!r} may have a decimal comma or a "
                    "thousands comma. Which is the decimal mark?",
                    "decimal",
                    ".,",
                )
            for form, doubt in _CLASHES.items():
                if holding(form) and (doubtful := holding(doubt)):
                    raise Question(
                        f"column {self.name!r} mixes {holding(form)[0].as_py()!r} with "
                        f"{doubtful[0].as_py()!r}; write them all one way, or leave it out:",
                        "ignore",
                        [self.name],
                    )
        return self._spread(values, text)

    @lazy
    def _plain(self) -> np.ndarray | None:
        """The quick way, for a column of nothing but bare numbers and empty cells."""
        if pa.types.is_temporal(self.cells.type):
            return None
        try:
            for cells in self.cells[:100], self.cells:  # A long cast is slow to fail.
                if self.decimal == "," and cells.type == pa.string():  # 1.234 is not plain then.
                    cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
                numbers = cells.cast(pa.float64(), safe=False)
        except pa.ArrowException:
            return None
        return numbers.to_numpy(zero_copy_only=False)

    def dates(self, day_first: bool | None = None) -> Numbers:
        """Seconds since 1970. `day_first` settles `01/02/2024` where no other cell does."""
        if pa.types.is_temporal(self.cells.type):
            seconds = typed.since_1970(self.cells.to_numpy(zero_copy_only=False))
            return Numbers(seconds, np.zeros(len(seconds), bool))
        own = typed.day_first(self.distinct)
        try:
            return self._spread(
                *typed.parse_dates(self.distinct, day_first if own is None else own)
            )
        except ValueError as error:
            advice = "write dates as 2024-01-31, or leave it out:"
            cause = f"in column {self.name!r}, {error}; {advice}"
            raise Question(cause, "ignore", [self.name]) from None

    @lazy
    def labels(self) -> Labels:
        index = self._coded[1]
        present = np.bincount(index + 1, minlength=len(self.distinct) + 1)[1:] > 0
        texts = [tidy(cell) for cell in self.distinct.to_pylist()]
        whole = {f"{cell}.0": cell for cell in texts if cell.isdecimal()}  # as in joined files
        texts = [whole.get(cell, cell) for cell in texts]
        names = sorted({cell for cell, used in zip(texts, present, strict=True) if used} - GAPS)
        place = {name: i for i, name in enumerate(names)}
        return Labels(np.array([place.get(c, -1) for c in texts] + [-1], np.int32)[index], names)

    @property
    def distinct(self) -> pa.Array:
        """Each different cell once, as text."""
        return self._coded[0]

    @lazy
    def _coded(self) -> tuple[pa.Array, np.ndarray]:
        coded = self.cells.combine_chunks().dictionary_encode()
        index = coded.indices.cast(pa.int32()).fill_null(-1).to_numpy()
        return coded.dictionary.cast(pa.string()), index

    def _spread(self, values: np.ndarray, text: np.ndarray) -> Numbers:
        """From the distinct cells to all."""
        index = self._coded[1]
        return Numbers(np.append(values, np.nan)[index], np.append(text, False)[index])

    def as_it_came(self, head: int | None = None) -> pd.Series:
        if self.original is not None:
            return self.original.iloc[:head].reset_index(drop=True)
        cells = self.cells[:head]
        # Only the file's mark tells what 1.234 is, and a writer does not know that mark.
        doubtful = self.decimal != "." and typed.matches(cells, r"\d\.\d").any()
        stays_text = doubtful and not typed.decimal_mark(self.distinct[:1000])
        return pd.Series(cells, dtype="string" if stays_text else UNTYPED)

    def cell(self, row: int) -> str:
        return tidy(str(self.cells[int(row)]))[:40]


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A file's columns by name, from `read_table`.

    `rows` holds each row's number in the file, and `notes` what was skipped or assumed. A workbook
    has `sheets`, of which `sheet` was read. `options` are the keywords that `read_table` was given.
    """

    name: str
    columns: dict[str, Column]
    rows: np.ndarray
    notes: tuple[str, ...] = ()
    has_header: bool = True
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    target: str | None = None  # where the file itself marks one
    options: Mapping[str, str | int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        size = f"Table {self.name!r}: {len(self):,} rows, {len(self.columns):,} columns"
        return "\n".join([size, f"columns: {listed(list(self.columns))}", *self.notes])

    def column(self, name: str) -> Column:
        """The column called `name`, in any letter case, or at that position, counted from 1."""
        names = list(self.columns)
        index = names.index(name) if name in self.columns else match([tidy(name)], names)[0]
        if index < 0 and name.isdecimal() and 1 <= int(name) <= len(names):
            return self.columns[names[int(name) - 1]]
        if index < 0 and not self.has_header:
            raise Question(f"there is no column {name!r}, as no header row was found", "header")
        if index < 0:
            raise ValueError(f"there is no column {name!r}; there are {listed(names)}")
        column = self.columns[names[index]]
        twin = self.columns.get(f"{column.name} (2)")
        if twin is not None and not twin.cells.equals(column.cells):
            raise ValueError(
                f"two different columns are called {column.name!r}; rename one or give its place"
            )
        return column

    def first(self, column: Column, marked: np.ndarray) -> str:
        """The first marked cell of a column, and where it is, for a message."""
        row = int(marked.argmax())
        return f"{column.cell(row)!r} in row {self.rows[row]}"

    def frame(self, numeric: Iterable[str] = (), head: int | None = None) -> pd.DataFrame:
        """The cells exactly as they came, except that the `numeric` columns become numbers."""
        columns = {name: column.as_it_came(head) for name, column in self.columns.items()}
        for name in numeric:
            if not self.columns[name].numbers.text.any():
                columns[name] = self.columns[name].numbers.values[:head]
        return pd.DataFrame(columns, copy=False)
