"""Folds for cross-validation, made so that a held-out row is as new as the next one will be."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.forests.learned.profile import association
from lrcore.helpers.batches import split_rows
from lrcore.helpers.fitting import FOLDS, deal, held_by_fold
from lrcore.tables.learning.copies import originals

if TYPE_CHECKING:
    from lrcore.tables.files.kinds import Field

Unit = Literal["rows", "copies", "blocks", "groups"]
_HELD_OUT = {
    "rows": "Rows were held out at random.",
    "copies": "Some rows repeat others, exactly or nearly, so each was held out with its copies.",
    "blocks": "Rows resemble their neighbours, as in a log, so they were held out in blocks.",
    "groups": "Each group was held out whole.",
}
_TIME = re.compile(  # in the name of a column of plain numbers
    r"(?i:time(?!s\b)|(?<![a-z])(t|ts|ms|(date|year|month|week|day|hour|min|minute|sec|second|epoch|"
    r"elapsed|tick|frame|step|cycle)s?)(?![a-z]))"
)
_BLOCKS_A_FOLD = 4  # side by side: they are the units of an interval
_FEWEST_PAIRS = 10  # of neighbours, to show a likeness
_MOST_PAIRS = 2000
_MOST_COLUMNS = 200
_CLEAR_LIKENESS = 0.3  # the mean rank correlation of neighbours that makes a log
_SLIGHT_LIKENESS = 0.05  # is enough where classes come in runs, as a neighbour gives the class away
_BEYOND_CHANCE = 4  # standard errors


class Folds(NamedTuple):
    """Each row's fold, and its unit: the group, block or set of copies that is held out whole.

    Units are numbered from 0. They, and not the rows, are what an interval may take as independent.
    """

    numbers: np.ndarray
    units: np.ndarray
    kind: Unit

    @property
    def held(self) -> np.ndarray:
        """folds × rows: the rows that each fold holds out."""
        return held_by_fold(self.numbers)

    @property
    def are_grouped(self) -> bool:
        """Whether rows come in groups or blocks, or over a third of them repeat others."""
        many_copies = int(self.units.max()) < len(self.units) * 2 / 3
        return many_copies or self.kind in ("groups", "blocks")

    @property
    def reason(self) -> str:
        return _HELD_OUT[self.kind]

    def __repr__(self) -> str:
        return f"{len(self.held)} folds of {len(self.numbers):,} rows. {self.reason}"


def assign_folds(
    labels: ArrayLike,
    x: np.ndarray | None = None,
    groups: ArrayLike | None = None,
    count: int = FOLDS,
    seed: int = 0,
    in_order: bool = False,
    times: Sequence[int] = (),
) -> Folds:
    """Deal the rows to at most `count` folds, class by class.

    Parameters
    ----------
    labels
        Each row's class number.
    x
        The rows as numbers, NaN for gaps. Copies and near copies of a row then share a fold.
    groups
        Each row's group number. Groups are held out whole, whatever `x` shows.
    in_order
        The rows are in the order in which they came. If they resemble their neighbours, and not
        merely as they are sorted by some columns, each fold is then one stretch of them.
    times
        The columns known to hold a time. To be sorted by one of these, or by any column that
        behaves like a clock, is to be a log.

    >>> assign_folds([0, 1, 0, 1, 0, 1], groups=[7, 7, 8, 8, 9, 9])
    3 folds of 6 rows. Each group was held out whole.
    """
    labels = np.asarray(labels, dtype=int)
    together = groups
    if together is None:
        together = np.arange(len(labels)) if x is None else originals(x, labels)
    _, first, units = np.unique(together, return_index=True, return_inverse=True)
    numbers = deal(labels[first], count, seed)[units]

    if groups is not None:
        if len(first) < 2:
            raise ValueError("there is only one group, so no group can be held out")
        return Folds(numbers, units, "groups")
    if in_order and x is not None and _is_log(x[first], labels[first], times):
        block = _blocks(labels[first], count * _BLOCKS_A_FOLD)[units]
        return Folds(_numbered(block // _BLOCKS_A_FOLD), _numbered(block), "blocks")
    return Folds(numbers, units, "copies" if len(first) < len(units) else "rows")


def time_columns(fields: Sequence["Field"]) -> list[int]:
    """The places of the columns that hold a time, by their type or by their name."""
    return [j for j, field in enumerate(fields) if field.is_time or _TIME.search(field.name)]


def leaving_every_class(held: np.ndarray, y: np.ndarray) -> np.ndarray:
    """folds × rows: `held`, but a class that one fold would hold out whole stays in training."""
    left = np.array([np.bincount(y, ~rows) for rows in held])
    return held & (left > 0)[:, y]


def _is_log(x: np.ndarray, labels: np.ndarray, times: Sequence[int]) -> bool:
    """Whether a row is more like the next of its class than its class and sort keys explain."""
    by_class = np.argsort(labels, kind="stable")
    at = np.flatnonzero(np.diff(labels[by_class]) == 0)
    at = at[:: len(at) // _MOST_PAIRS + 1]
    rows, next_rows = by_class[at], by_class[at + 1]
    steps = x[next_rows] - x[rows]
    never_still = np.flatnonzero((steps > 0).all(axis=0) | (steps < 0).all(axis=0))
    clocks = [int(j) for j in never_still if not _tells_of_class(x[:, j], labels)]
    keys, tied = _sort_keys(steps, [*times, *clocks])
    rows, next_rows = rows[tied], next_rows[tied]
    if len(rows) < _FEWEST_PAIRS:
        return False
    stretch = _numbered(np.column_stack([labels[rows], np.nan_to_num(x[rows][:, keys])]))

    correlations = []
    for column in x.T[:: x.shape[1] // _MOST_COLUMNS + 1]:
        values = column[[rows, next_rows]]
        ranks = np.searchsorted(np.sort(values, axis=None), values).astype(float)
        if _goes_both_ways(ranks[1] - ranks[0]):
            ranks -= (np.bincount(stretch, ranks.mean(axis=0)) / np.bincount(stretch))[stretch]
            correlations.append(2 * ranks[0] @ ranks[1] / (ranks**2).sum())
    if not correlations:
        return False
    independent_columns = min(len(correlations), 2)  # all that can be counted on
    chance = _BEYOND_CHANCE / np.sqrt(len(rows) * independent_columns)
    enough = _SLIGHT_LIKENESS if _in_runs(labels) else _CLEAR_LIKENESS
    return bool(np.mean(correlations) > max(enough, chance))


def _tells_of_class(column: np.ndarray, labels: np.ndarray) -> bool:
    """Whether classes keep to parts of its range, more than runs of them would by chance.

    A measurement that the rows are sorted by may do so. A clock does not.
    """
    in_order = labels[np.argsort(column)]
    part = np.arange(len(labels)) * FOLDS // len(labels)
    deviation = np.sqrt(2 * (FOLDS - 1) * labels.max())
    return association(part, in_order, _runs(in_order) / len(labels)) > _BEYOND_CHANCE * deviation


def _sort_keys(steps: np.ndarray, times: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The columns that the rows are sorted by, before any time; and the neighbours tied in those.

    A key goes only one way between the neighbours that earlier keys leave tied.
    """
    differ = abs(steps) > 0
    keys = np.zeros(steps.shape[1], dtype=bool)
    while True:
        tied = np.logical_not(differ[:, keys].any(axis=1))
        one_way = ~_goes_both_ways(steps[tied])
        in_time_order = (one_way & differ[tied].any(axis=0))[times].any()
        if in_time_order or (one_way == keys).all():
            return keys, tied
        keys = one_way


def _goes_both_ways(steps: np.ndarray) -> np.ndarray:
    return np.logical_and((steps > 0).any(axis=0), (steps < 0).any(axis=0))


def _runs(labels: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(labels))) + 1


def _in_runs(labels: np.ndarray) -> bool:
    """Whether the class changes under half as often as by chance, but not just by sorting."""
    shares = np.bincount(labels) / len(labels)
    by_chance = len(labels) * float(1 - shares @ shares)
    return _runs(labels) < by_chance / 2 and not _sorted_by_class(labels)


def _sorted_by_class(labels: np.ndarray) -> bool:
    """Whether there are too few runs to give each fold a run of each class."""
    return _runs(labels) < FOLDS * len(np.unique(labels))


def _blocks(labels: np.ndarray, count: int) -> np.ndarray:
    """Equal stretches of the rows; of each class's rows, if the table is sorted by class."""
    block = np.empty(len(labels), dtype=int)
    for _, own in split_rows(labels if _sorted_by_class(labels) else np.zeros_like(labels)):
        block[own] = np.arange(len(own)) * count // len(own)
    return block


def _numbered(values: np.ndarray) -> np.ndarray:
    """Equal values, or equal rows, get the same number, from 0 up."""
    return np.unique(values, axis=0, return_inverse=True)[1].ravel()
