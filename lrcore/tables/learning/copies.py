"""Rows that repeat others, exactly or nearly, and so are no test of a model that has seen those.

Among independent rows, the distances to a row's first, second, third… neighbours grow smoothly: in
d dimensions the second is twice the first with chance 2⁻ᵈ. Repeated measurements of one item leave
a jump, and the neighbours before it are the row's copies. An exact copy is the extreme case.
Near copies are heeded if most rows have a jump; in real tables of independent rows a third may.
"""

import numpy as np

from lrcore.forests.learned.families import distinct_values, evenly_spaced
from lrcore.forests.learned.gaussian import GaussianFamily
from lrcore.helpers.batches import blocks, split_rows

_FEW_VALUES = 20  # a column with more is a measurement
_RARE_TWIN = 0.1  # a row with fewer equals expected by chance has been copied

_FEWEST_DIMENSIONS = 3  # of the measurements: in fewer, chance leaves jumps too
_FLAT = 0.01  # a direction with a smaller share of the widest one's spread is no dimension
_MOST_COLUMNS = 50
_SAMPLE = 500  # rows that set the scales
_PROBES = 100  # rows whose neighbours are looked at
_NEIGHBOURS = 100
_FEWEST_ITEMS = 4  # in a class: fewer clumps are rather the shape of the class
_JUMP = 2  # times the distance before it


def originals(x: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The row that each row is a copy or a near copy of, or else itself."""
    _, first, same = np.unique(_as_bytes(x), return_index=True, return_inverse=True)
    if len(first) == len(x):
        return _near_originals(x, labels)
    found = first[_near_originals(x[first], labels[first])][same]
    for _, own in split_rows(labels):  # Rows of a few categories recur, and will in new data too.
        by_chance = own[_expected_twins(x[own], same[own]) >= _RARE_TWIN]
        found[by_chance] = by_chance
    return found


def _as_bytes(x: np.ndarray) -> np.ndarray:
    """Each row as one value, which only equal rows share."""
    cells = np.add(x, 0, order="C", dtype=float)  # −0 becomes 0
    return np.fmin(cells, np.inf).view(f"V{8 * x.shape[1]}").ravel()  # and every NaN the same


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
    points = _measurements(x)
    spreads = np.linalg.svdvals(points[evenly_spaced(len(x), _SAMPLE)])
    dimensions = np.sum(spreads > _FLAT * spreads[:1])
    if dimensions < _FEWEST_DIMENSIONS or not (usual := _usual_jump(points, labels)):
        return np.arange(len(x))
    from scipy.sparse import coo_array, csgraph

    links = []
    for _, own in split_rows(labels):
        members = points[own]
        for block in blocks(len(own), len(own), cells=1 << 20):
            squares = _squared_distances(members[block], members)
            reach = _jumps(squares).clip(min=usual)  # another item may hide a row's own jump
            row, neighbour = np.nonzero(squares <= reach[:, None])
            links.append([own[block][row], own[neighbour]])
    ends = np.hstack(links)
    item = csgraph.connected_components(coo_array((np.ones(ends.shape[1]), ends)), False)[1]
    return np.unique(item, return_index=True)[1][item]


def _usual_jump(points: np.ndarray, labels: np.ndarray) -> float:
    """The median of some rows' `_jumps`, which is 0 unless most rows have one."""
    probes = np.random.default_rng(0).permutation(len(points))[:_PROBES]
    jumps = [
        _jumps(_squared_distances(points[probes[at]], points[labels == label]))
        for label, at in split_rows(labels[probes])
    ]
    return float(np.quantile(np.concatenate(jumps), 0.5, method="lower"))


def _measurements(x: np.ndarray) -> np.ndarray:
    """Those columns as standard scores, so that units do not matter. A gap is in the middle."""
    sample = x[evenly_spaced(len(x), _SAMPLE)].astype(float)
    measured = np.flatnonzero(distinct_values(sample) > _FEW_VALUES)
    measured = measured[evenly_spaced(len(measured), _MOST_COLUMNS)]
    family = GaussianFamily(sample[:, measured])
    return family.features(family.encode(x.take(measured, axis=1)))


def _jumps(squares: np.ndarray) -> np.ndarray:
    """For each row of squared distances, the one midway across its last jump; 0 if it has none."""
    count = min(_NEIGHBOURS, squares.shape[1] // _FEWEST_ITEMS)
    nearest = np.sort(np.partition(squares, count)[:, : count + 1])
    before, after = nearest[:, 1:-1], nearest[:, 2:]  # the very nearest is the row itself
    return np.sqrt(before * after).max(axis=1, where=after > _JUMP**2 * before, initial=0)


def _squared_distances(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    squares = -2 * some @ others.T
    squares += np.vecdot(others, others)
    squares += np.vecdot(some, some)[:, None]
    return squares.clip(min=1e-12, out=squares)  # less is rounding
