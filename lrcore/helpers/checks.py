"""One check for each kind of input. Each gives a plain array, or a ValueError naming the cause."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

# The start of text that a spreadsheet would run as a formula.
FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"


def check_scores(scores: ArrayLike) -> np.ndarray:
    """An n × N float array. −inf (an impossible class) is allowed; NaN and +inf are not."""
    try:
        table = np.ascontiguousarray(scores, dtype=float)
    except (TypeError, ValueError):
        raise ValueError("the scores must be numbers, in rows of equal length") from None
    if table.ndim != 2 or table.shape[1] == 0:
        raise ValueError(f"the scores must be rows × classes, not shape {table.shape}")
    if not table.max(initial=0) < np.inf:
        row, column = np.argwhere(~(table < np.inf))[0]
        value = "NaN" if np.isnan(table[row, column]) else "+inf"
        raise ValueError(f"the score in row {row}, column {column} is {value} (counting from 0)")
    return table


def check_labels(labels: ArrayLike | None, rows: int, classes: int) -> np.ndarray:
    """One column index a row, −1 where unknown. None means that all are unknown."""
    given = np.full(rows, -1) if labels is None else np.asarray(labels)
    if given.shape != (rows,):
        raise ValueError(f"{rows} rows need {rows} labels, not shape {given.shape}")
    wrong = ~np.isin(given, np.arange(-1, classes))
    if wrong.any():
        raise ValueError(
            f"the label in row {wrong.argmax()} is not a column index from 0 to {classes - 1}, "
            "or −1 for unknown"
        )
    return given.astype(np.intp)


def check_groups(groups: ArrayLike | None, rows: int) -> np.ndarray:
    """Each row's group, numbered from 0 as they first appear, so that names change nothing.

    Missing names (None, NaN) form one more group. With no `groups`, all rows are in group 0.

    >>> check_groups(["b", None, "a", "b", float("nan")], 5).tolist()
    [0, 1, 2, 0, 1]
    """
    if groups is None:
        return np.zeros(rows, dtype=np.intp)
    if isinstance(groups, list | tuple):  # or NumPy would turn a NaN among names into text
        groups = np.fromiter(groups, "O")
    names = np.asarray(groups)
    if names.shape != (rows,):
        raise ValueError(f"{rows} rows need {rows} groups, one name each, not shape {names.shape}")
    values = names.tolist()
    try:
        distinct = dict.fromkeys(values, 0)
    except TypeError:
        raise ValueError("the groups must be hashable values, such as names or numbers") from None
    numbers: dict[Any, int] = {}
    for name in distinct:
        distinct[name] = numbers.setdefault(None if _missing(name) else name, len(numbers))
    return np.fromiter(map(distinct.__getitem__, values), np.intp, rows)


def check_weights(weights: ArrayLike | None, rows: int) -> np.ndarray:
    """One weight a row, from 0 up, and not all zero. None weighs every row 1."""
    given = np.ones(rows) if weights is None else np.array(weights, dtype=float)
    if given.shape != (rows,) or not ((given >= 0) & (given < np.inf)).all():
        raise ValueError(f"{rows} rows need {rows} weights, each a number from 0 up")
    if rows and not given.any():
        raise ValueError("every weight is zero")
    return given


def check_prior(prior: float) -> float:
    """The log prior odds R of a probability: infinite at 0 and 1."""
    if not 0 <= prior <= 1:
        raise ValueError(f"the prior must be a probability between 0 and 1, not {prior}")
    with np.errstate(divide="ignore"):
        return float(np.log(prior) - np.log(1 - prior))


def check_count(count: int, name: str, least: int = 1) -> int:
    """A whole number from `least` up."""
    if not isinstance(count, int | np.integer) or count < least:
        raise ValueError(f"{name} must be a whole number from {least} up, not {count!r}")
    return int(count)


def _missing(name: Any) -> bool:
    same = name == name  # False for NaN and NaT; pandas' NA answers with itself
    return not isinstance(same, bool | np.bool_) or not same
