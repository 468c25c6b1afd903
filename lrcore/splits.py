"""Two classes' rows, split for learning and testing, from a table or from known classes."""

from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lrcore.classes.discrete import Discrete
from lrcore.classes.gaussian import Gaussian

if TYPE_CHECKING:
    import pandas as pd

    from lrcore.tables import Dataset

# With more than these, the forests would not follow a slider.
MOST_COLUMNS = 100
MOST_HELD = 3000
_FOLDS = 3  # One part in this many is held out.


class Split(NamedTuple):
    """The first four arguments of `table_path`."""

    rows: Any  # an array, or a data frame if the source is a table
    is_p: np.ndarray
    held_rows: Any
    held_is_p: np.ndarray


def sampled_split(
    p: Gaussian | Discrete, q: Gaussian | Discrete, rows: int, seed: int = 0
) -> Split:
    """`rows` training rows, half from each class. The held-out rows do not depend on `rows`."""

    def draw(count: int, stream: int) -> tuple[np.ndarray, np.ndarray]:
        parts = [c.sample(count // 2, 4 * seed + stream + i) for i, c in enumerate((p, q))]
        x = np.stack(parts, axis=1).reshape(-1, p.dim)
        return x, np.arange(len(x)) % 2 == 0

    return Split(*draw(rows, 0), *draw(MOST_HELD, 2))


def table_split(data: "Dataset", first: int, second: int, rows: int, seed: int = 0) -> Split:
    """Hold out a third of each class, or of the groups, and learn from at most `rows` others.

    Only the first MOST_COLUMNS columns are used.
    """
    rng = np.random.default_rng(seed)
    chosen = rng.permutation(_rows_of(data, first, second))
    is_p = data.labels[chosen] == first
    held = _rank_in_class(is_p) % _FOLDS == _FOLDS - 1
    if data.groups is not None and len(groups := np.unique(data.groups[chosen])) >= _FOLDS:
        held = np.isin(data.groups[chosen], rng.permutation(groups)[::_FOLDS])
    learn = np.flatnonzero(~held)
    test = np.flatnonzero(held)[:MOST_HELD]
    # Any prefix keeps the classes' proportions, and at least two rows of each.
    rank = _rank_in_class(is_p[learn])
    size = np.bincount(is_p[learn])[is_p[learn].astype(int)]
    learn = learn[np.argsort(np.where(rank < 2, 0, rank / size), kind="stable")[:rows]]
    if not len(test):
        raise ValueError("these two classes have too few rows to hold any out")
    table = data.features.iloc[:, :MOST_COLUMNS]
    return Split(table.iloc[chosen[learn]], is_p[learn], table.iloc[chosen[test]], is_p[test])


def closest_pair(data: "Dataset") -> dict[str, int]:
    """A pair worth telling apart: of the six commonest classes, the two whose means are nearest."""
    import pandas as pd

    common = np.argsort(-np.bincount(data.labels), kind="stable")[:6]
    rows = np.concatenate([np.flatnonzero(data.labels == label)[:100] for label in common])
    table = data.features.iloc[rows, :MOST_COLUMNS]
    columns = pd.get_dummies(table.apply(_ranks_or_text), dtype=float)
    means = columns.groupby(data.labels[rows]).mean().fillna(0.5)
    first, second = min(
        combinations(means.index.tolist(), 2),
        key=lambda pair: np.abs(means.loc[pair[0]] - means.loc[pair[1]]).sum(),
    )
    return {"first": first, "second": second}


def _ranks_or_text(column: "pd.Series") -> "pd.Series":
    return column.astype(str) if column.dtype == "category" else column.rank(pct=True)


def _rows_of(data: "Dataset", first: int, second: int) -> np.ndarray:
    if first == second or max(first, second) >= len(data.classes):
        raise ValueError("choose two different classes")
    return np.flatnonzero((data.labels == first) | (data.labels == second))


def _rank_in_class(is_p: np.ndarray) -> np.ndarray:
    return np.where(is_p, is_p.cumsum(), (~is_p).cumsum()) - 1
