"""The core's learned forests for any table: an array, or a data frame of any kinds of column."""

import numpy as np
from numpy.typing import ArrayLike

from lrcore.forests.learned.chow_liu import tree_of_levels
from lrcore.forests.learned.curves import TablePath
from lrcore.forests.path import Edge
from lrcore.helpers.batches import blocks
from lrcore.tables.learning.encoding import AnyTable, Columns, as_rows, is_numbers

_FEW_LEVELS = 16  # whole numbers under this are taken as they are, used or not


def table_path(
    rows: AnyTable,
    is_p: ArrayLike,
    held_rows: AnyTable,
    held_is_p: ArrayLike,
    method: str = "discriminative",
    numeric: str = "auto",
) -> TablePath:
    """`forest_path` for samples: learn from `rows`, and test every k on them and on `held_rows`.

    Parameters
    ----------
    rows, held_rows : array or data frame
    is_p, held_is_p : array of bool
        True for a row of class p, and false for one of class q.
    method : str
        "discriminative", "chow-liu", "joint" or "least-error", as in `forest_path`.
    numeric : str
        How numeric columns are modelled: "gaussian", "bins", "soft_bins" or "auto".

    Examples
    --------
    >>> rows, is_p = [[0, 0], [1, 1], [0, 1], [1, 0]] * 20, [True, True, False, False] * 20
    >>> path = table_path(rows, is_p, rows, is_p)
    >>> path.edges(1), path.held_out.error
    (([(0, 1)], [(0, 1)]), array([0.5, 0. ]))
    """
    table = as_rows(rows)
    columns = Columns()
    y = _p_or_q(is_p, len(table))
    x = columns.learn(table, y)
    held_x = columns.read(held_rows)
    held_y = _p_or_q(held_is_p, len(held_x))
    return TablePath(x, y, held_x, held_y, method, numeric, columns.categories)


def chow_liu_tree(table: AnyTable) -> list[Edge]:
    """The tree that fits a discrete table best, by falling mutual information. No edge is forced.

    Parameters
    ----------
    table
        An array or a data frame. Every distinct value is a level, and so is a gap. Edges name
        columns by position, and their weights are in nats.

    Examples
    --------
    >>> [edge[:2] for edge in chow_liu_tree([[0, 0, 0], [0, 1, 0], [1, 0, 1], [1, 1, 1]])]
    [(0, 2)]
    """
    rows = as_rows(table)
    codes = _bytes(np.asarray(rows))
    if codes is None or codes.max() >= _FEW_LEVELS:
        import pandas as pd

        columns = (column for _, column in pd.DataFrame(rows).items())
        codes = np.array([column.factorize(use_na_sentinel=False)[0] for column in columns]).T
    return tree_of_levels(codes)


def _bytes(table: np.ndarray) -> np.ndarray | None:
    """The table as bytes, if it holds only whole numbers from 0 to 255."""
    if not is_numbers(table):
        return None
    if table.dtype == np.uint8:
        return table
    codes = np.empty_like(table, dtype=np.uint8)
    source, target = (table.T, codes.T) if table.flags.f_contiguous else (table, codes)
    for block in blocks(*source.shape):  # checked while it is still in the cache
        with np.errstate(invalid="ignore"):
            target[block] = source[block]
        if (target[block] != source[block]).any():
            return None
    return codes


def _p_or_q(is_p: ArrayLike, rows: int) -> np.ndarray:
    """Each row's class number: 0 for p, and 1 for q."""
    given = np.asarray(is_p)
    if given.shape != (rows,) or not np.isin(given, (0, 1)).all():
        raise ValueError("each row needs one label: true for class p, false for class q")
    return np.where(given, 0, 1)
