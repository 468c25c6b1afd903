"""Any table as one array of numbers: categories become level numbers, and gaps become NaN.

An array of numbers needs no pandas, which the browser lacks.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard, cast

import numpy as np
from numpy.typing import ArrayLike

from lrcore import tables
from lrcore.forests.learned.profile import MOST_LEVELS
from lrcore.helpers.lazy import lazy
from lrcore.tables.learning.folds import assign_folds

if TYPE_CHECKING:
    import pandas as pd

AnyTable: TypeAlias = Any  # an array, a list of rows, or any library's data frame
Rows: TypeAlias = "np.ndarray | pd.DataFrame"  # the same, once checked

_MOST_GRADES = 8  # of how strongly a category favours a class
_DOUBT = 2  # rows that favour no class, added to each category


class Columns:
    """A table's columns as training showed them. `categories[j]` lists column j's levels."""

    def __init__(self) -> None:
        self.categories: dict[int, list[str]] = {}
        self._merged: dict[int, np.ndarray] = {}

    def learn(self, rows: Rows, y: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
        """Learn the columns from training rows of classes `y`, and return those rows as numbers."""
        if is_numbers(rows) and not np.isnan(rows[0]).any():  # no column is empty
            self.names = _numbered(rows)
            self._all_numbers = True
            return self._finite(rows)
        self._schema, x = tables.Schema.learn(_frame(rows))
        self.names = self._schema.names
        self.categories = self._schema.categories
        self._all_numbers = all(field.kind == "number" for field in self._schema.fields)
        if many := [j for j, levels in self.categories.items() if len(levels) > MOST_LEVELS]:
            folds = assign_folds(y, x, groups).held
            for j in many:
                x[:, j] = self._learn_merged(j, x[:, j], y, folds)
        return self._finite(x)

    def _learn_merged(
        self, j: int, levels: np.ndarray, y: np.ndarray, folds: np.ndarray
    ) -> np.ndarray:
        """Group column j's categories by the class that they favour, and give the rows' groups."""
        merge = partial(_merge, n_levels=len(self.categories[j]), n_classes=y.max() + 1)
        merged = np.empty(len(y))
        for held in folds:  # a row's class must not set its level
            merged[held] = _look_up(merge(levels[~held], y[~held]), levels[held])
        used = np.isin(np.arange(MOST_LEVELS), merged)
        numbers = np.where(used, used.cumsum() - 1, np.nan)
        self._merged[j] = _look_up(numbers, merge(levels, y))
        return _look_up(numbers, merged)

    def read(self, table: AnyTable) -> np.ndarray:
        """New rows as numbers. A category that training never saw is a gap."""
        rows = as_rows(table)
        if not isinstance(rows, np.ndarray):  # scikit-learn checks only names that are text
            names = [str(name) for name in rows.columns]
            if names != self.names and sorted(names) == sorted(self.names):
                raise ValueError("the columns must be in the same order as in training")
        elif is_numbers(rows) and self._all_numbers and rows.shape[1] == len(self.names):
            return self._finite(rows)
        x = self._schema.read(_frame(rows))
        for j, merged in self._merged.items():
            x[:, j] = _look_up(merged, x[:, j])
        return self._finite(x)

    @lazy
    def _schema(self) -> tables.Schema:
        """For a frame that follows an array."""
        return tables.Schema.learn(_frame(np.zeros((1, len(self.names)))))[0]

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


def as_rows(table: AnyTable) -> Rows:
    """A pandas data frame, or a two-dimensional array.

    scikit-learn's checks of an estimator ask for these very words in the errors.
    """
    if hasattr(table, "tocsr"):
        raise ValueError("sparse matrices are not supported: convert with .toarray()")
    if hasattr(table, "columns"):
        rows = cast(Rows, tables.as_pandas(table))
    else:
        rows = np.asarray(table)
        if rows.dtype.kind in "US":  # NumPy would turn the numbers among text into text
            rows = np.asarray(table, dtype=object)
        if rows.ndim != 2:
            raise ValueError(
                f"expected a table of rows × columns, not shape {rows.shape}. "
                "Reshape your data with .reshape(-1, 1) if it is one column"
            )
    dtypes = [rows.dtype] if isinstance(rows, np.ndarray) else rows.dtypes
    if any(dtype.kind == "c" for dtype in dtypes):
        raise ValueError("Complex data not supported")
    if 0 in rows.shape:
        lacks = "feature(s)" if len(rows) else "sample(s)"
        raise ValueError(f"0 {lacks} (shape={rows.shape}) while a minimum of 1 is required.")
    return rows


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


def is_numbers(rows: Rows) -> TypeGuard[np.ndarray]:
    """Whether it is an array of real numbers."""
    return isinstance(rows, np.ndarray) and rows.dtype.kind in "biuf"


def _frame(rows: Rows) -> pd.DataFrame:
    import pandas as pd

    if isinstance(rows, pd.DataFrame):
        return rows
    return pd.DataFrame(rows, columns=_numbered(rows), copy=False)


def _numbered(rows: np.ndarray) -> list[str]:
    return [f"x{j}" for j in range(rows.shape[1])]


def _look_up(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """`values[levels]`, and NaN for gaps."""
    return np.append(values, np.nan)[np.nan_to_num(levels, nan=-1).astype(np.intp)]


def _merge(levels: np.ndarray, y: np.ndarray, n_levels: int, n_classes: int) -> np.ndarray:
    """Each level's new one: the class that its rows favour, and how strongly; or NaN."""
    seen = ~np.isnan(levels)
    cells, count = np.unique(levels[seen].astype(int) * n_classes + y[seen], return_counts=True)
    level, label = np.divmod(cells, n_classes)
    mass = count * len(y) / (n_classes * np.bincount(y)[label])  # as if classes were of one size
    share = mass / (np.bincount(level, mass)[level] + _DOUBT)
    grades = np.clip(MOST_LEVELS // 2 // n_classes, 1, _MOST_GRADES)
    order = np.lexsort((-mass, level))
    top = order[np.unique(level[order], return_index=True)[1]]  # each level's heaviest cell
    merged = np.full(n_levels, np.nan)
    merged[level[top]] = (label[top] * grades + np.floor(share[top] * grades)) % MOST_LEVELS
    return merged
