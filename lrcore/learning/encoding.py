"""Any table as one array of numbers: categories become level numbers, and gaps become NaN."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

MOST_LEVELS = 64  # a column with more categories is grouped by the class that each one favours
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean"}
_DATES, _SPANS = {"date", "datetime", "datetime64", "period"}, {"timedelta", "timedelta64"}


class Columns:
    """A table's columns as training showed them. `categories[j]` numbers column j's values."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.categories: dict[int, dict[str, int]] = {}
        self._groups: dict[int, np.ndarray] = {}
        self._kinds: dict[int, str] = {}  # of the columns that did not hold plain numbers

    def learn(self, table: Any, y: np.ndarray) -> np.ndarray:
        """Learn the columns from training rows of classes `y`, and return those rows as numbers."""
        table = as_table(table)
        self.names = [f"x{j}" for j in range(table.shape[1])]
        if isinstance(table, pd.DataFrame):
            self.names = [str(name) for name in table.columns]
            for j, (_, column) in enumerate(table.items()):
                if (kind := _kind(column)) == "text":
                    distinct = list(dict.fromkeys(_factorize(column)[1]))
                    if not _are_measurements(distinct, column):
                        self.categories[j] = {text: level for level, text in enumerate(distinct)}
                if kind != "numbers":
                    self._kinds[j] = kind
        x = self._numbers(table)
        empty = (j for j in np.flatnonzero(np.isnan(x[0])).tolist() if np.isnan(x[:, j]).all())
        self._kinds |= dict.fromkeys(empty, "nothing")  # whatever they hold later is ignored
        folds = np.random.default_rng(0).permutation(len(y)) % 5 if self.categories else y
        for j, values in self.categories.items():
            if len(values) > MOST_LEVELS:
                levels = x[:, j].copy()
                groups = _groups(levels, y, len(values), y.max() + 1)
                for held in folds == np.arange(5)[:, None]:  # a row's class must not set its group
                    blind = _groups(levels[~held], y[~held], len(values), y.max() + 1)
                    x[held, j] = _look_up(blind, levels[held])
                codes, used = pd.factorize(x[:, j], sort=True)
                x[:, j] = np.where(codes < 0, np.nan, codes)
                numbers = pd.Index(used).get_indexer(groups)
                self._groups[j] = np.where(numbers < 0, np.nan, numbers)
        return x

    def read(self, table: Any) -> np.ndarray:
        """New rows as numbers. A category that training never saw is −1."""
        table = as_table(table)
        if table.shape[1] != len(self.names):
            raise ValueError(f"the rows need {len(self.names)} columns, not {table.shape[1]}")
        if isinstance(table, pd.DataFrame):  # scikit-learn checks only names that are text
            names = [str(name) for name in table.columns]
            if names != self.names and sorted(names) == sorted(self.names):
                raise ValueError("the columns must be in the same order as in training")
        x = self._numbers(table)
        for j, groups in self._groups.items():
            x[:, j] = _look_up(groups, x[:, j])
        return x

    def _numbers(self, table: Any) -> np.ndarray:
        x = None if self._kinds else plain_array(table)
        if x is None:
            x = np.empty(table.shape, order="F")
            for j, (_, column) in enumerate(pd.DataFrame(table, copy=False).items()):
                x[:, j] = self._column(j, column)
        if x.dtype.kind == "f" and _holds_infinity(x):
            name = self.names[np.isinf(x).any(axis=0).argmax()]
            raise ValueError(f"column {name!r} holds infinity; use a number or leave a gap")
        return x

    def _column(self, j: int, column: pd.Series) -> np.ndarray:
        if j in self.categories:
            codes, values = _factorize(column)
            return np.array([*(self.categories[j].get(v, -1) for v in values), np.nan])[codes]
        learned, kind = self._kinds.get(j, "numbers"), _kind(column)
        if learned == "nothing" or (kind != learned and column.isna().all()):
            return np.full(len(column), np.nan)
        if learned == "text" and kind in ("text", "numbers"):
            return _parse(column)
        if kind == learned != "numbers":
            return _seconds(column, kind)
        if learned == "numbers" and kind in ("text", "numbers"):
            with suppress(TypeError, ValueError):
                return column.to_numpy(dtype=float, na_value=np.nan)
        raise ValueError(
            f"column {self.names[j]!r} held {learned} in training, but now holds {kind}"
        )


def as_table(table: Any) -> Any:
    """A data frame, or a two-dimensional array of real numbers."""
    if issparse(table):
        raise ValueError("sparse matrices are not supported: convert with .toarray()")
    if not isinstance(table, pd.DataFrame):
        array = np.asarray(table)
        table = np.asarray(table, dtype=object) if array.dtype.kind in "US" else array
        if table.ndim != 2:
            raise ValueError(
                f"expected a table of rows × columns, not shape {table.shape}. "
                "Reshape your data with .reshape(-1, 1) if it is one column"
            )
        table = table if _is_plain(table.dtype) else pd.DataFrame(table)
    if isinstance(table, pd.DataFrame) and any(dtype.kind == "c" for dtype in table.dtypes):
        raise ValueError("Complex data not supported")
    if 0 in table.shape:
        lacks = "feature(s)" if len(table) else "sample(s)"
        raise ValueError(f"0 {lacks} (shape={table.shape}) while a minimum of 1 is required.")
    return table


def plain_array(table: np.ndarray | pd.DataFrame) -> np.ndarray | None:
    """The result of `as_table` as one array, if every column has one of NumPy's number types."""
    if isinstance(table, np.ndarray):
        return table
    dtypes = set(table.dtypes)
    return table.to_numpy(np.result_type(*dtypes)) if all(map(_is_plain, dtypes)) else None


def _look_up(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """`values[levels]`, and NaN for gaps and unseen categories."""
    return np.append(values, np.nan)[np.nan_to_num(levels, nan=-1).astype(np.intp)]


def _holds_infinity(x: np.ndarray) -> bool:
    flat = x.ravel(order="K")
    with np.errstate(all="ignore"):  # a finite sum of squares rules it out in one quick pass
        return not np.isfinite(flat @ flat) and bool(np.isinf(flat).any())


def _is_plain(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _kind(column: pd.Series) -> str:
    """One of "numbers", "dates", "time spans" and "text", which covers all other values."""
    if column.dtype.kind in "biuf":
        return "numbers"
    if isinstance(column.dtype, pd.CategoricalDtype | pd.StringDtype):
        return "text"
    found = pd.api.types.infer_dtype(column.dropna() if column.dtype == object else column)
    if column.dtype.kind == "M" or found in _DATES:
        return "dates"
    if column.dtype.kind == "m" or found in _SPANS:
        return "time spans"
    return "numbers" if found in _NUMBERS else "text"


def _are_measurements(distinct: list[str], column: pd.Series) -> bool:
    """Whether text is numbers with a few marks for gaps, such as "?", and too varied for levels.

    Whole numbers with no such mark were made text on purpose, as postcodes are.
    """
    if isinstance(column.dtype, pd.CategoricalDtype) or len(distinct) <= max(len(column) / 10, 12):
        return False
    if np.isnan(_parse(pd.Series(distinct[:12]))).sum() > 3:  # spares parsing a million names
        return False
    numbers = _parse(pd.Series(distinct))
    return bool(np.isnan(numbers).sum() <= 3 and (numbers != numbers.round()).any())


def _parse(column: pd.Series) -> np.ndarray:
    """Text as finite numbers, and NaN where it is none."""
    numbers = pd.to_numeric(column.astype(object), errors="coerce").to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _seconds(column: pd.Series, kind: str) -> np.ndarray:
    """Time spans, or dates since 1970, in seconds."""
    if kind == "time spans":
        spans = pd.to_timedelta(column)
    else:
        column = column.infer_objects()
        dates = column.dt.start_time if isinstance(column.dtype, pd.PeriodDtype) else column
        spans = pd.to_datetime(dates, utc=True) - pd.Timestamp(0, tz="UTC").as_unit("s")
    return spans.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)


def _factorize(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Codes, −1 for gaps, into the values as text: 1, 1.0 and "1" are one category."""
    try:
        codes, values = column.array.factorize()
    except TypeError:  # lists or dicts in cells
        codes, values = column.map(str, na_action="ignore").array.factorize()
    listed = np.asarray(values, dtype=object).tolist()
    return codes, [str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in listed]


def _groups(levels: np.ndarray, y: np.ndarray, n_levels: int, n_classes: int) -> np.ndarray:
    """Each level's group: the class that it favours, and how strongly. NaN for absent levels."""
    seen = ~np.isnan(levels)
    cells, count = np.unique(levels[seen].astype(int) * n_classes + y[seen], return_counts=True)
    level, label = np.divmod(cells, n_classes)
    mass = count * len(y) / (n_classes * np.bincount(y)[label])
    share = mass / (np.bincount(level, mass)[level] + 2)
    grades = np.clip(32 // n_classes, 1, 8)
    order = np.lexsort((-mass, level))
    top = order[np.unique(level[order], return_index=True)[1]]
    groups = np.full(n_levels, np.nan)
    groups[level[top]] = (label[top] * grades + np.floor(share[top] * grades)) % MOST_LEVELS
    return groups
