"""What a row's scores become when some of its values are unknown.

Both routines start from features `z` that are zero in the gaps.
"""

import numpy as np

from lrcore.forests.learned.families import Family, Form
from lrcore.helpers.batches import blocks, split_rows
from lrcore.helpers.lazy import lazy

_MOST_RELATED = 1500  # features whose covariance is kept
_LEAST_SHRINKAGE = 0.01  # of that covariance towards its diagonal; more where rows are few
_ROWS_A_FEATURE = 1 / 4  # at which it is shrunk by half
_PROBIT = np.pi / 8  # the mean logistic of N(m, v) is near the logistic of m / √(1 + this × v)


def marginal_gain(
    family: Family, forests: Form, joined: np.ndarray, z: np.ndarray, gaps: np.ndarray
) -> np.ndarray:
    """forests × rows: what summing over every value of the `gaps` adds to each log density.

    This is exact. Known neighbours give each gap a belief about its value; where gaps are `joined`,
    leaves pass theirs on, until one gap is left of each run.
    """
    columns = np.flatnonzero(gaps.any(axis=0))
    absent = gaps.T[columns]
    linked = np.isin(columns, family.linked)
    place = np.searchsorted(family.linked, columns) * linked
    among = joined[:, place[:, None], place] & linked & linked[:, None]
    degree = among.sum(axis=2)
    beliefs = family.beliefs(forests, z, columns)
    left = np.tile(absent, (len(joined), 1, 1))  # the gaps that still hold a belief
    while len(f := np.flatnonzero((degree == 1).any(axis=1))):  # the forests with a leaf
        leaf = (degree[f] == 1).argmax(axis=1)
        stem = (among[f, leaf] & (degree[f] > 0)).argmax(axis=1)
        degree[f, leaf] -= 1
        degree[f, stem] -= 1
        if (both := absent[leaf] & absent[stem]).any():
            message = family.message(forests, f, beliefs[f, leaf], place[leaf], place[stem])
            beliefs[f, stem] += both[..., None] * message
            left[f, leaf] &= ~both
    return (family.log_mass(beliefs) * left).sum(axis=1)


class Regression:
    """The mean and covariance of some features given the others, fitted to sample rows `z`.

    A boosted sum is no density, so it cannot be marginalised. It is averaged over this instead.
    """

    def __init__(self, family: Family, z: np.ndarray) -> None:
        self.family = family
        self.mean = z.mean(axis=0)
        features = np.arange(z.shape[1])
        self.related = features if len(features) <= _MOST_RELATED else features[family.paired]
        centred = (z - self.mean)[:, self.related]
        covariance = centred.T @ centred / len(z)
        needed = _ROWS_A_FEATURE * len(self.related)
        shrinkage = _LEAST_SHRINKAGE + (1 - _LEAST_SHRINKAGE) * needed / (needed + len(z))
        ridge = np.diag(shrinkage * covariance.diagonal() + 1e-6)
        self._covariance = (1 - shrinkage) * covariance + ridge

    @lazy
    def _precision(self) -> np.ndarray:
        return np.linalg.inv(self._covariance)

    def log_odds(self, forms: Form, z: np.ndarray, gaps: np.ndarray, scale: float) -> np.ndarray:
        """forms × rows: each mean value, drawn towards even odds by the doubt that gaps leave."""
        values = np.empty((len(forms.bias), len(z)))
        unknown = gaps[:, self.family.owner]
        z = np.where(unknown, self.mean, z)
        unknown = unknown[:, self.related]
        pull = (z - self.mean)[:, self.related] @ self._precision
        for size, rows in split_rows(unknown.sum(axis=1)):  # rows with as many unknowns go together
            for block in blocks(len(rows), len(values) * size**2, 1 << 21):
                part = rows[block]
                each = np.arange(len(part))[:, None]
                at = np.nonzero(unknown[part])[1].reshape(len(part), size)
                features = self.related[at]

                # The unknowns' covariance and mean, given the rest.
                spread = np.linalg.inv(self._precision[at[..., None], at[:, None]])
                filled = z[part]
                filled[each, features] -= np.vecdot(spread, pull[part[:, None], at][:, None])

                # The form's mean and variance over those.
                bend = (self.family.curvature(forms, features) * spread).sum(axis=(2, 3))
                mean = self.family.score(forms, filled) + bend
                slope = scale * self.family.slope(forms, filled)[:, each, features].swapaxes(0, 1)
                variance = np.vecdot(slope @ spread, slope).T
                values[:, part] = mean / np.sqrt(1 + _PROBIT * variance)
        return values
