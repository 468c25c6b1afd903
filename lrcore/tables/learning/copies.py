"""Rows that repeat others, exactly or nearly, and so are no test of a model that has seen those.

Among independent rows, the distances to a row's first, second, third… neighbours grow smoothly: in
d dimensions the second is twice the first with chance 2⁻ᵈ. Repeated measurements of one item leave
a jump, and the neighbours before it are the row's copies. An exact copy is the extreme case.
"""

import numpy as np

from lrcore.forests.learned.families import evenly_spaced, mid_ranks
from lrcore.helpers.batches import blocks, split_rows

_FEW_VALUES = 20  # a column with more is a measurement
_RARE_TWIN = 0.1  # a row with fewer equals expected by chance has been copied

_FEWEST_COLUMNS = 3  # of measurements: in fewer, chance leaves jumps too
_MOST_COLUMNS = 50
_SAMPLE = 3000  # rows that set the ranks
_PROBES = 200  # rows whose neighbours are looked at
_FEWEST_PROBES = 30
_NEIGHBOURS = 30
_JUMP = 2  # times the distance before it
_USUAL_SHARE = 0.5  # of rows with a jump: real tables of independent rows stay well under it


def originals(x: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The row that each row is a copy or a near copy of, or else itself."""
    _, first, same = np.unique(_fingerprints(x), return_index=True, return_inverse=True)
    if len(first) == len(x):
        return _near_originals(x, labels)
    found = first[_near_originals(x[first], labels[first])][same]
    for _, own in split_rows(labels):  # Rows of a few categories recur, and will in new data too.
        by_chance = own[_expected_twins(x[own], same[own]) >= _RARE_TWIN]
        found[by_chance] = by_chance
    return found


def _fingerprints(x: np.ndarray) -> np.ndarray:
    """A number for each row that only equal rows share: a random mix of the bits of its cells."""
    prints = np.empty(len(x), dtype=np.uint64)
    odd = np.random.default_rng(0).integers(1 << 63, size=x.shape[1], dtype=np.uint64) * 2 + 1
    for block in blocks(*x.shape):
        cells = np.add(x[block], 0, dtype=float)  # −0 becomes 0
        bits = np.where(np.isnan(cells), np.inf, cells).view(np.uint64)
        prints[block] = (bits ^ bits >> 32) @ odd
    return prints


def _expected_twins(x: np.ndarray, same: np.ndarray) -> np.ndarray:
    """How many others would equal each row, were the columns independent."""
    expected = np.full(len(x), len(x) - 1.0)
    distinct = np.unique(same, return_index=True)[1]
    for column in x.T:
        values, value = np.unique(column, return_inverse=True)
        common_only_by_copying = len(values) > _FEW_VALUES and (values % 1 > 0).any()
        counts = np.bincount(value[distinct] if common_only_by_copying else value)
        expected *= (counts[value] - 1) / max(counts.sum() - 1, 1)
        if expected.max() < _RARE_TWIN:
            break
    return expected


def _near_originals(x: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """`originals` of distinct rows. It looks within classes, or a tight class would be one item."""
    found = np.arange(len(x))
    points = _ranked_measurements(x)
    if points.shape[1] < _FEWEST_COLUMNS or not (reach := _reach(points, labels)):
        return found
    for _, own in split_rows(labels):
        members = points[own]
        for block in blocks(len(own), len(own), cells=1 << 22):
            near = _squared_distances(members[block], members[: block.stop]) <= reach
            found[own[block]] = own[near.argmax(axis=1)]  # the first of them, which may be itself
    while (found != found[found]).any():
        found = found[found]
    return found


def _ranked_measurements(x: np.ndarray) -> np.ndarray:
    """Those columns as ranks from −½ to ½, so that units do not matter. A gap is in the middle."""
    sample = x[evenly_spaced(len(x), _SAMPLE)]
    ranked = []
    for j in evenly_spaced(x.shape[1], _MOST_COLUMNS):
        values, ranks = mid_ranks(sample[:, j])
        if len(values) > _FEW_VALUES:
            ranked.append(np.interp(x[:, j], values, ranks - 0.5))
    return np.nan_to_num(ranked).reshape(-1, len(x)).T


def _reach(points: np.ndarray, labels: np.ndarray) -> float:
    """The squared distance midway across the usual jump, or 0 if too few rows have one."""
    probes = np.random.default_rng(0).permutation(len(points))[:_PROBES]
    midways = []
    for label, at in split_rows(labels[probes]):
        squares = _squared_distances(points[probes[at]], points[labels == label])
        nearest = np.sort(squares)[:, 1 : _NEIGHBOURS + 2]  # the first is the row itself
        for before, after in zip(nearest[:, :-1], nearest[:, 1:], strict=True):
            if len(jumps := np.flatnonzero(after > _JUMP**2 * before)):
                midways.append(np.sqrt(before[jumps[-1]] * after[jumps[-1]]))
    common = len(probes) >= _FEWEST_PROBES and len(midways) > _USUAL_SHARE * len(probes)
    return float(np.median(midways)) if common else 0.0


def _squared_distances(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    squares = -2 * some @ others.T
    squares += np.vecdot(others, others)
    squares += np.vecdot(some, some)[:, None]
    return squares.clip(min=1e-12, out=squares)  # less is rounding
