"""Any table as one array of numbers: categories become level numbers, and gaps become NaN.

An array of numbers needs no pandas, which the browser lacks.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from lrcore.forests.learned.folds import assign_folds
from lrcore.helpers.lazy import lazy

if TYPE_CHECKING:
    import pandas as pd

    from lrcore.tables import Schema

MOST_LEVELS = 64  # a column with more categories is grouped by the class that each one favours


class Columns:
    """A table's columns as training showed them. `categories[j]` lists column j's levels."""

    def __init__(self) -> None:
        self.categories: dict[int, list[str]] = {}
        self._merged: dict[int, np.ndarray] = {}

    def learn(self, table: Any, y: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
        """Learn the columns from training rows of classes `y`, and return those rows as numbers."""
        table = as_table(table)
        if isinstance(table, np.ndarray) and not np.isnan(table[0]).any():  # no column is empty
            self.names, self._plain = _numbered(table), True
            return self._finite(table)
        self._schema, x = _typed(table)
        self.names, self.categories = self._schema.names, self._schema.categories
        self._plain = all(field.kind == "number" for field in self._schema.fields)
        many = {j: len(each) for j, each in self.categories.items() if len(each) > MOST_LEVELS}
        folds = assign_folds(y, x, groups).held if many else ()
        for j, count in many.items():
            levels = x[:, j].copy()
            for held in folds:  # a row's class must not set its level
                x[held, j] = _look_up(_merge(levels, y, ~held, count), levels[held])
            used = np.isin(np.arange(MOST_LEVELS), x[:, j])
            numbers = np.where(used, used.cumsum() - 1, np.nan)
            x[:, j] = _look_up(numbers, x[:, j])
            self._merged[j] = _look_up(numbers, _merge(levels, y, y >= 0, count))
        return self._finite(x)

    def read(self, table: Any) -> np.ndarray:
        """New rows as numbers. A category that training never saw is a gap."""
        table = as_table(table)
        if not isinstance(table, np.ndarray):  # scikit-learn checks only names that are text
            names = [str(name) for name in table.columns]
            if names != self.names and sorted(names) == sorted(self.names):
                raise ValueError("the columns must be in the same order as in training")
        elif self._plain and table.shape[1] == len(self.names):
            return self._finite(table)
        x = self._schema.read(_frame(table))
        for j, merged in self._merged.items():
            x[:, j] = _look_up(merged, x[:, j])
        return self._finite(x)

    @lazy
    def _schema(self) -> Schema:
        """For a frame that follows an array."""
        return _typed(np.zeros((1, len(self.names))))[0]

    def _finite(self, x: np.ndarray) -> np.ndarray:
        if may_hold_gaps(x) and np.isinf(x).any():
            name = self.names[np.isinf(x).any(axis=0).argmax()]
            raise ValueError(f"column {name!r} holds infinity; use a number or leave a gap")
        return x


def may_hold_gaps(x: np.ndarray) -> bool:
    """False if all numbers are finite, as their sum of squares shows in one quick pass."""
    flat = x.ravel(order="K")
    with np.errstate(all="ignore"):
        return x.dtype.kind == "f" and not np.isfinite(flat @ flat)


def as_table(table: Any) -> Any:
    """A data frame, or a two-dimensional array of real numbers."""
    if hasattr(table, "tocsr"):
        raise ValueError("sparse matrices are not supported: convert with .toarray()")
    if not (hasattr(table, "iloc") and table.ndim == 2):
        array = np.asarray(table)
        table = np.asarray(table, dtype=object) if array.dtype.kind in "US" else array
        if table.ndim != 2:
            raise ValueError(
                f"expected a table of rows × columns, not shape {table.shape}. "
                "Reshape your data with .reshape(-1, 1) if it is one column"
            )
        table = table if _is_plain(table.dtype) else _frame(table)
    if not isinstance(table, np.ndarray) and any(dtype.kind == "c" for dtype in table.dtypes):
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


def class_numbers(y: ArrayLike, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class as a number from 0, and the classes in order."""
    import pandas as pd

    labels = np.asarray(y)
    codes, classes = pd.factorize(labels, sort=True)
    if len(labels) != rows:
        raise ValueError(f"there are {rows} rows but {len(labels)} labels")
    if (codes < 0).any():
        raise ValueError(f"row {codes.argmin()} has no label: y holds NaN")
    if labels.dtype.kind == "f" and not all(c.is_integer() for c in classes):
        raise ValueError("Unknown label type: y is continuous, not a set of classes")
    if len(classes) < 2:
        raise ValueError("a classifier needs two or more classes, and y holds one class or none")
    return codes, classes


def check_weights(weights: ArrayLike, rows: int) -> np.ndarray:
    given = np.asarray(weights)
    if given.shape != (rows,) or not ((given >= 0) & (given < np.inf)).all():
        raise ValueError(f"{rows} rows need {rows} weights, each a number from 0 up")
    if not given.any():
        raise ValueError("every weight is zero")
    return given.astype(float)


def _frame(table: np.ndarray | pd.DataFrame) -> pd.DataFrame:
    import pandas as pd

    if isinstance(table, pd.DataFrame):
        return table
    return pd.DataFrame(table, columns=_numbered(table), copy=False)


def _numbered(table: np.ndarray) -> list[str]:
    return [f"x{j}" for j in range(table.shape[1])]


def _typed(table: np.ndarray | pd.DataFrame) -> tuple[Schema, np.ndarray]:
    from lrcore.tables import Schema

    return Schema.learn(_frame(table))


def _is_plain(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _look_up(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """`values[levels]`, and NaN for gaps."""
    return np.append(values, np.nan)[np.nan_to_num(levels, nan=-1).astype(np.intp)]


def _merge(levels: np.ndarray, y: np.ndarray, shown: np.ndarray, n_levels: int) -> np.ndarray:
    """Each level's new one: the class that its `shown` rows favour, and how strongly; or NaN."""
    seen, n_classes = shown & ~np.isnan(levels), y.max() + 1
    cells, count = np.unique(levels[seen].astype(int) * n_classes + y[seen], return_counts=True)
    level, label = np.divmod(cells, n_classes)
    mass = count * shown.sum() / (n_classes * np.bincount(y[shown])[label])
    share = mass / (np.bincount(level, mass)[level] + 2)
    grades = np.clip(32 // n_classes, 1, 8)
    order = np.lexsort((-mass, level))
    top = order[np.unique(level[order], return_index=True)[1]]
    merged = np.full(n_levels, np.nan)
    merged[level[top]] = (label[top] * grades + np.floor(share[top] * grades)) % MOST_LEVELS
    return merged
