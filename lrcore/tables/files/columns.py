"""Columns keep their cells as they came, and are read as numbers, dates or labels on demand."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn, Self

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lrcore.helpers.lazy import lazy
from lrcore.tables.files import cells as typed
from lrcore.tables.files.cells import Numbers, matches
from lrcore.tables.files.messages import Question, listed
from lrcore.tables.files.names import find, match, tidy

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
    frame = (
        source if isinstance(source, pd.DataFrame) else nw.from_native(source, pass_through=True)
    )
    return source if frame is source else frame.lazy().collect().to_pandas()


class Labels(NamedTuple):
    codes: np.ndarray  # indices into `names`; −1 for a gap
    names: list[str]  # sorted

    def among(self, known: Sequence[str]) -> np.ndarray:
        """Each row's index in `known`, or −1."""
        return np.append(match(self.names, known, shared=True), -1)[self.codes]


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a `Table`."""

    name: str
    cells: pa.ChunkedArray  # text; or numbers, dates or categories from a typed source
    decimal: str | None = "."  # the file's mark, where it is known
    original: pd.Series | None = None  # the values themselves, unless the source was text

    @classmethod
    def of(cls, name: str, series: pd.Series, decimal: str = ".") -> Self:
        """The column of a data frame, whatever it holds."""
        values = series.dt.start_time if isinstance(series.dtype, pd.PeriodDtype) else series
        try:
            cells = pa.array(values, from_pandas=True)
            kind = cells.type
            if pa.types.is_duration(kind):
                cells = pa.array(pd.to_timedelta(values).dt.total_seconds())
            elif pa.types.is_floating(kind):
                cells = pc.if_else(pc.is_nan(cells), None, cells)
                decimal = "."
            elif pa.types.is_dictionary(kind):
                cells[:1].cast("string")  # Fails on categories such as intervals.
            elif not pa.types.is_primitive(kind) or pa.types.is_time(kind):
                cells = cells.cast("string")
        except (pa.ArrowException, OverflowError, TypeError):
            cells = as_texts(series)
        return cls(name, pa.table({name: cells})[0], decimal, series)

    @lazy
    def numbers(self) -> Numbers:
        return self._plain or self.numbers_in(self.unit)

    @lazy
    def unit(self) -> str:
        """The unit that all of the numbers have, if there is one. A currency may be left off."""
        units = [] if self._plain else typed.units(self.distinct)
        if len(units) != 1:
            return ""
        some_are_bare = matches(self.distinct, r"^[-+\s]*\d[\d.,\s]*$").any()
        return "" if some_are_bare and units[0] not in "$€£¥" else units[0]

    @property
    def has_clocks(self) -> bool:
        """Whether there are cells such as `16:39`."""
        return not self._plain and any(matches(self.distinct[:100], typed.CLOCK))

    def numbers_in(self, unit: str) -> Numbers:
        """The cells as numbers of `unit`. Those in another unit are text."""
        distinct = typed.without_unit(self.distinct, unit)
        mark = typed.decimal_mark(distinct[:1000]) or self.decimal
        values, text = typed.parse_numbers(distinct, mark or ".")

        def example(pattern: str) -> str | None:
            return next(map(str, distinct.filter(matches(distinct, pattern) & ~text)), None)

        if text.sum() <= np.isfinite(values).sum() / 10:  # The column is one of numbers.
            if mark is None and (comma := example(",")):
                raise Question(
                    f"{comma!r} in column {self.name!r} may have a decimal comma or a "
                    "thousands comma. Which is the decimal mark?",
                    "decimal",
                    ".,",
                )
            for form, doubt in _CLASHES.items():
                if (usual := example(form)) and (odd := example(doubt)):
                    self.refuse(f"mixes {usual!r} with {odd!r}; write them all one way")
        return self._spread(values, text)

    @lazy
    def _plain(self) -> Numbers | None:
        """The quick way, for a column of nothing but bare numbers and empty cells."""
        try:
            for cells in self.cells[:100], self.cells:  # A long cast is slow to fail.
                if self.decimal == "," and cells.type == "string":  # 1.234 is not plain then.
                    cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
                numbers = cells.cast("float64", safe=False)
        except pa.ArrowException:
            return None
        return Numbers(numbers.to_numpy(), np.zeros(len(numbers), bool))

    def dates(self, day_first: bool | None) -> Numbers:
        """Seconds since 1970. `day_first` settles `01/02/2024` where no other cell does."""
        if pa.types.is_temporal(self.cells.type):
            seconds = typed.since_1970(self.cells.to_numpy())
            return Numbers(seconds, np.zeros(len(seconds), bool))
        if (own := typed.day_first(self.distinct)) is not None:
            day_first = own
        if day_first is None and (doubts := matches(self.distinct, typed.YEAR_LAST)).any():
            self.refuse(
                f"has {str(self.distinct[doubts.argmax()])!r}, which may start with the day or the "
                "month; write dates as 2024-01-31"
            )
        return self._spread(*typed.parse_dates(self.distinct, day_first))

    @lazy
    def labels(self) -> Labels:
        texts = [tidy(cell) for cell in self.distinct.to_pylist()]
        whole = {f"{cell}.0": cell for cell in texts if cell.isdecimal()}  # as in joined files
        texts = [whole.get(cell, cell) for cell in texts]
        index = self._coded[1]
        names = sorted({texts[i] for i in np.flatnonzero(np.bincount(index + 1)[1:])} - typed.GAPS)
        place = {name: i for i, name in enumerate(names)}
        return Labels(np.array([place.get(c, -1) for c in texts] + [-1], np.int32)[index], names)

    @property
    def groups(self) -> np.ndarray:
        """Each row's group, numbered as they appear. The rows that name none form one together."""
        return pd.factorize(self.labels.codes)[0]

    @property
    def distinct(self) -> pa.Array:
        """Each different cell once, as text."""
        return self._coded[0]

    @lazy
    def _coded(self) -> tuple[pa.Array, np.ndarray]:
        coded = self.cells.combine_chunks().dictionary_encode()
        index = coded.indices.cast("int32").fill_null(-1).to_numpy()
        return coded.dictionary.cast("string"), index

    def _spread(self, values: np.ndarray, text: np.ndarray) -> Numbers:
        """From the distinct cells to all."""
        index = self._coded[1]
        return Numbers(np.append(values, np.nan)[index], np.append(text, False)[index])

    def as_it_came(self, head: int | None) -> pd.Series:
        if self.original is not None:
            return self.original.iloc[:head].reset_index(drop=True)
        cells = self.cells[:head]
        # Only the file's mark tells what 1.234 or 1,234 is, and a writer does not know that mark.
        doubtful = self.decimal != "." and matches(cells, r"\d[.,]\d").any()
        stays_text = doubtful and not typed.decimal_mark(self.distinct[:1000])
        return pd.Series(cells, dtype="string" if stays_text else UNTYPED)

    def cell(self, row: int | np.integer) -> str:
        return tidy(str(self.cells[row]))[:40]

    def refuse(self, cause: str) -> NoReturn:
        raise Question(f"column {self.name!r} {cause}, or leave it out:", "ignore", [self.name])


def as_texts(series: pd.Series) -> pa.Array:
    """Python values of any types, as text."""
    pairs = zip(series, series.isna(), strict=True)
    return pa.array([None if gap else typed.as_text(value) for value, gap in pairs], "string")


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A file's columns by name, from `read_table`.

    `rows` holds each row's number in the file, and `notes` what was skipped or assumed. A workbook
    has `sheets`. `options` are the keywords that `read_table` was given.
    """

    columns: dict[str, Column]
    rows: np.ndarray
    notes: list[str]
    has_header: bool = True
    sheets: Sequence[str] = ()
    name: str = ""
    options: dict[str, str | int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        size = f"Table {self.name!r}: {len(self):,} rows, {len(self.columns):,} columns"
        return "\n".join([size, f"columns: {listed(list(self.columns))}", *self.notes])

    def column(self, name: str) -> Column:
        """The column called `name`, in any letter case, or at that position, counted from 1."""
        if not self.has_header and not name[-1:].isdecimal():
            raise Question(f"there is no column {name!r}, as no header row was found", "header")
        column = self.columns.get(name) or self.columns[find("column", name, list(self.columns))]
        twin = self.columns.get(f"{column.name} (2)")
        by_place = name.isdecimal() and name != column.name
        if twin and not (by_place or twin.cells.equals(column.cells)):
            raise ValueError(
                f"two different columns are called {column.name!r}; rename one or give its place"
            )
        return column

    def split(
        self, target: str | None, group: str | None, ignore: Iterable[str] = ()
    ) -> tuple[Column | None, Column | None, list[Column]]:
        """The column of classes, that of groups, and the others but for those to `ignore`."""
        if len(self.columns) < 2:
            raise Question("the file is not a table, or has another separator", "separator")
        classes, groups = (self.column(name) if name else None for name in (target, group))
        if classes and classes is groups:
            raise ValueError(f"{classes.name!r} cannot be both the classes and the group")
        taken = [classes, groups, *map(self.column, ignore)]
        return classes, groups, [column for column in self.columns.values() if column not in taken]

    def first(self, column: Column, marked: np.ndarray) -> str:
        """The first marked cell of a column, and where it is, for a message."""
        row = marked.argmax()
        return f"{column.cell(row)!r} in row {self.rows[row]}"

    def frame(self, numeric: Iterable[str] = (), head: int | None = None) -> pd.DataFrame:
        """The cells exactly as they came, except that the `numeric` columns become numbers."""
        columns = {name: column.as_it_came(head) for name, column in self.columns.items()}
        for name in numeric:
            values, text = self.columns[name].numbers
            if not text.any():
                columns[name] = values[:head]
        return pd.DataFrame(columns, copy=False)
