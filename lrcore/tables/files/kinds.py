"""The one column typer, for files and data frames: what a first table teaches reads a second."""

import re
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from lrcore.tables.files.cells import Numbers, are_dates, are_whole, day_first, matches
from lrcore.tables.files.columns import Column

Kind = Literal["number", "date", "category", "identifier", "ignore"]
KINDS = get_args(Kind)
FEW = 20  # With more distinct values than this, a column of mostly numbers is numeric.
_STRAY = 0.02  # Words in at most this share of the rows, or in one row, are stray.
IDENTIFIER = re.compile(
    r"(?i:(.*[ _.-])?id|id[ _.-].*|index|row|no\.?|#|unnamed: 0|__index_level_\d+__)|.*[a-z]I[dD]"
)
_MAYBE_IDENTIFIER = re.compile(
    r"(customer|user|patient|sample|subject|record|row)id|"
    r"(.*[ _.-])?(no|nr|num|number|code|key)\.?|column 1",
    re.I,
)


def value_kind(column: Column) -> Kind:
    """Whether the cells are numbers, dates or categories."""
    if pa.types.is_dictionary(column.cells.type):
        return "category"
    if pa.types.is_temporal(column.cells.type):
        return "date"
    worded = not pa.types.is_primitive(column.cells.type) and not re.search(r"\d", column.cell(0))
    if worded and not matches(column.distinct, r"\pN").any():  # spares most of the work
        return "category" if column.labels.names else "ignore"
    values, text = column.numbers
    if text.any():
        numbers = values[np.isfinite(values)]
        stray = text.sum() <= max(1, _STRAY * len(numbers)) and len(numbers) >= 10
        if stray or (len(numbers) > text.sum() and len(pd.unique(numbers[:5000])) > FEW):
            return "number"
        return "date" if are_dates(column.distinct[:1000]) else "category"
    if np.isnan(values).all():
        return "ignore"
    # Whole numbers that a data frame holds as text, and that repeat, are codes such as postcodes.
    declared = column.original is not None and isinstance(column.original.dtype, pd.StringDtype)
    if declared and are_whole(values) and len(column.distinct) <= max(FEW, len(values) / 4):
        return "number" if column.unit or column.has_clocks else "category"
    return "number"


def guess_kind(column: Column) -> Kind:
    """The kind of a column's values, unless it is constant or only tells the rows apart."""
    if column.name.lower() in ("split", "fold"):  # Someone else's cross-validation.
        return "ignore"
    kind = value_kind(column)
    if kind == "number":
        values = column.numbers.values
        if values.min() == values.max():
            return "ignore"
        return "identifier" if _numbers_rows(column.name, values[np.isfinite(values)]) else kind
    if kind == "date":
        return kind if len(column.cells.unique()) > 1 else "ignore"
    codes, names = column.labels
    if len(names) + (codes < 0).any() < 2:
        return "ignore"
    filled = (codes >= 0).sum()
    unique = len(names) == filled > 5 or len(names) > max(FEW, filled / 2)
    return "identifier" if unique else kind


def _numbers_rows(name: str, numbers: np.ndarray) -> bool:
    """Whole numbers that are called an id and mostly differ, or that count the rows."""
    if not are_whole(numbers[:100]) or len(numbers) < 3:
        return False
    if IDENTIFIER.fullmatch(name):
        return len(pd.unique(numbers)) > len(numbers) / 2
    dense = len(numbers) - 1 <= np.ptp(numbers) < 1.5 * len(numbers)
    suspect = bool(dense or _MAYBE_IDENTIFIER.fullmatch(name))
    return suspect and len(pd.unique(numbers)) == len(numbers) > 10


class Field(NamedTuple):
    """How a column was read in the first table, and so how it is read in any other."""

    name: str
    kind: Kind = "number"
    levels: tuple[str, ...] = ()
    decimal: str | None = None
    day_first: bool | None = None
    unit: str = ""
    is_time: bool = False  # a date, a time of day or a duration

    @classmethod
    def learn(cls, column: Column, kind: Kind) -> "Field":
        if kind == "category":
            codes, names = column.labels
            levels = tuple(names[i] for i in pd.unique(codes) if i >= 0)  # in no order of spelling
            return cls(column.name, kind, levels)
        if kind == "date":
            return cls(column.name, kind, day_first=day_first(column.distinct), is_time=True)
        decimal = column.decimal if column.original is None else None
        return cls(column.name, kind, decimal=decimal, unit=column.unit, is_time=column.has_clocks)

    def read(self, column: Column) -> Numbers:
        """Numbers, seconds or level numbers. Cells that fit none are NaN, and marked as text."""
        if self.kind == "number":
            if column.decimal is None and self.decimal:
                column = replace(column, decimal=self.decimal)
            return (
                column.numbers if self.unit in ("", column.unit) else column.numbers_in(self.unit)
            )
        if self.kind == "date":
            return column.dates(self.day_first)
        levels = column.labels.among(self.levels)
        is_new = (levels < 0) & (column.labels.codes >= 0)
        return Numbers(np.where(levels < 0, np.nan, levels), is_new)


class Schema(NamedTuple):
    """The columns of a data frame as training showed them, to turn any like it into numbers.

    Dates and time spans become seconds, categories level numbers, and gaps and new categories NaN.

    >>> schema, x = Schema.learn(pd.DataFrame({"soil": ["sand", "clay"], "share": ["5%", "14%"]}))
    >>> schema.read(pd.DataFrame({"soil": ["Sand", "peat"], "share": [0.2, None]})).tolist()
    [[0.0, 0.2], [nan, nan]]
    """

    fields: list[Field]

    @classmethod
    def learn(cls, frame: pd.DataFrame) -> tuple["Schema", np.ndarray]:
        """The schema of `frame`, and its rows as numbers."""
        fields = [Field(str(name)) for name in frame.columns]
        columns = _not_plain(frame, fields)
        for j, column in columns.items():
            fields[j] = Field.learn(column, value_kind(column))
        x = _numbers(frame, fields, columns)
        for j in np.flatnonzero(np.isnan(x[:1]).any(0)).tolist():
            if np.isnan(x[:, j]).all():  # Whatever it holds later means nothing to a model.
                fields[j] = Field(fields[j].name, "ignore")
        return cls(fields), x

    def read(self, frame: pd.DataFrame) -> np.ndarray:
        """The rows of `frame`, whose columns are in the order of training, as numbers."""
        if frame.shape[1] != len(self.fields):
            raise ValueError(f"the rows need {len(self.fields)} columns, not {frame.shape[1]}")
        return _numbers(frame, self.fields, _not_plain(frame, self.fields))

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    @property
    def categories(self) -> dict[int, list[str]]:
        """The levels of each column of categories, by its position."""
        return {j: list(f.levels) for j, f in enumerate(self.fields) if f.kind == "category"}


def _not_plain(frame: pd.DataFrame, fields: list[Field]) -> dict[int, Column]:
    """The columns that need more than NumPy's own conversion, by position."""
    return {
        j: Column.of(field.name, frame.iloc[:, j])
        for j, (field, dtype) in enumerate(zip(fields, frame.dtypes, strict=True))
        if not (field.kind == "number" and isinstance(dtype, np.dtype) and dtype.kind in "biuf")
    }


def _numbers(frame: pd.DataFrame, fields: list[Field], columns: dict[int, Column]) -> np.ndarray:
    if not columns:
        return frame.to_numpy(np.result_type(np.float32, *set(frame.dtypes)))
    x, plain = np.empty(frame.shape, order="F"), sorted(set(range(len(fields))) - set(columns))
    x[:, plain] = frame.iloc[:, plain].to_numpy(float)
    for j, column in columns.items():
        x[:, j], text = fields[j].read(column)
        if fields[j].kind in ("number", "date") and text.any() and np.isnan(x[:, j]).all():
            raise ValueError(
                f"column {column.name!r} held {fields[j].kind}s in training, "
                f"but now holds {column.cell(int(text.argmax()))!r}"
            )
    return x
