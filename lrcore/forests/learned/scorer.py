"""Fitted forests, which score rows and split each score into its terms."""

import math
from typing import NamedTuple

import numpy as np

from lrcore.forests.learned.families import Family, Form
from lrcore.forests.learned.gaps import Regression, marginal_gain
from lrcore.forests.learned.pairs import class_pairs, facing, pair_numbers
from lrcore.forests.trees import Pairs
from lrcore.helpers.batches import blocks

_FEWEST_ROWS = 20  # that repay a step of `clear_winners`
_NEAR_TIE = 1e-6  # a lead so small may be rounding
_NEGLIGIBLE = 1e-9  # a share of a mix, as a part of the largest


class Scorer(NamedTuple):
    """A form for each class if `per_class`, or else for each of `class_pairs`.

    `links` holds each forest's edge weights between linked columns: classes × d × d, or
    pairs × 2 × d × d. Gaps need the `full` forms of the classes, from which the forests of pairs
    were cut, or after boosting a `regression`.
    """

    family: Family
    form: Form
    links: np.ndarray
    per_class: bool
    full: Form | None = None
    regression: Regression | None = None

    def scores(self, x: np.ndarray, gaps: np.ndarray | None = None, scale: float = 1) -> np.ndarray:
        """Each form's value, as rows × forms, whatever the cells marked as `gaps` may hold.

        `scale` × a value is a log-odds.
        """
        family = self.family
        rows = family.encode(x)
        if gaps is None:
            return family.score_rows(self.form, rows, _joined(self.links))
        rows = np.where(gaps, family.blank, rows)
        values = family.score_rows(self.form, rows, _joined(self.links))

        incomplete = np.flatnonzero(gaps.any(axis=1))
        beliefs_a_row = len(self.links) * x.shape[1] * family.sizes.max()
        for block in blocks(len(incomplete), beliefs_a_row, cells=1 << 21):
            at = incomplete[block]
            z = family.features(rows[at])
            if self.regression:
                values[at] = self.regression.log_odds(self.form, z, gaps[at], scale).T
            else:
                values[at] += self._marginal_gain(z, gaps[at]).T
        return values

    def _marginal_gain(self, z: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        if self.full is None:
            return marginal_gain(self.family, self.form, self.links != 0, z, gaps)
        gains = []
        for side, owners in enumerate(class_pairs(self._n_classes).T):
            joined = self.links[:, side] != 0
            forests = self.family.keep(self.full.at(owners), joined)
            gains.append(marginal_gain(self.family, forests, joined, z, gaps))
        return gains[0] - gains[1]

    def clear_winners(self, x: np.ndarray) -> np.ndarray:
        """The class that beats all others, found in about 2N of the N(N − 1)/2 matches, or −1.

        A row's champion meets every class and hands over to its strongest conqueror. Cycles, near
        ties and champions with too few rows to repay a step are left at −1.
        """
        rows = self.family.encode(x)
        joined = _joined(self.links)
        size = self._n_classes
        numbers = pair_numbers(size)
        winners = np.full(len(x), -1)
        champions = np.zeros(len(x), dtype=int)  # −1 once a row is settled
        unbeaten = np.ones((len(x), size), dtype=bool)
        while (waiting := np.bincount(champions + 1, minlength=2)[1:]).max() >= _FEWEST_ROWS:
            c = waiting.argmax()
            at = np.flatnonzero(champions == c)
            others = np.delete(np.arange(size), c)
            values = self.family.score_rows(self.form.at(numbers[c, others]), rows[at], joined)
            margins = np.insert(values * np.sign(others - c), c, np.inf, axis=1)
            winners[at[margins.min(axis=1) > _NEAR_TIE]] = c
            unbeaten[at] &= margins < 0
            conquerors = np.where(unbeaten[at], margins, 0).argmin(axis=1)
            champions[at] = np.where(unbeaten[at].any(axis=1), conquerors, -1)
        return winners

    @property
    def _n_classes(self) -> int:
        """N, from the N(N − 1)/2 pairs."""
        return math.isqrt(2 * len(self.links)) + 1

    def match(self, i: int, j: int) -> np.ndarray:
        """The mix of the forms that is the log-ratio of class i over class j."""
        mix = np.zeros(len(self.links))
        if self.per_class:
            mix[[i, j]] = 1, -1
        else:
            mix[pair_numbers(self._n_classes)[i, j]] = np.sign(j - i)
        return mix

    def mixed(self, mix: np.ndarray) -> "Scorer":
        """The sum of the forms, each times its share, as one form."""
        used = np.flatnonzero(np.abs(mix) > _NEGLIGIBLE * np.abs(mix).max())
        form = Form(*(np.tensordot(mix[None, used], part, 1) for part in self.form.at(used)))
        return Scorer(self.family, form, _joined(self.links[used])[None], per_class=False)

    def forests(self, i: int, j: int) -> np.ndarray:
        """The edge weights of the forests of classes i and j, as they face each other."""
        return self.links[[i, j]] if self.per_class else facing(self.links, i, j, self._n_classes)

    def shifted(self, offsets: np.ndarray) -> "Scorer":
        """With an offset added to each class's score, and in double precision."""
        if not self.per_class:
            i, j = class_pairs(len(offsets)).T
            offsets = offsets[i] - offsets[j]
        bias, node, edge = self.form.precise()
        return self._replace(form=Form(bias + offsets, node, edge))

    def split(self, x: np.ndarray, mix: np.ndarray) -> tuple[float, np.ndarray, np.ndarray, Pairs]:
        """A mix of the forms as a constant, rows × columns, rows × edges, and the edges' ends."""
        family = self.family
        mixed = self.mixed(mix)
        form = mixed.form.at(0)
        places = np.argwhere(np.triu(mixed.links[0]))
        rows = family.encode(x)
        nodes = family.node_terms(form, family.features(rows))
        edges = family.edge_terms(form, rows, *places.T)
        return float(form.bias), nodes, edges, list(map(tuple, family.linked[places].tolist()))


def _joined(links: np.ndarray) -> np.ndarray:
    """d × d: the edges that any forest has."""
    return np.any(links, axis=tuple(range(links.ndim - 2)))
