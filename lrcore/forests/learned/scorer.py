"""Fitted forests, which score rows and split each score into its terms."""

from typing import NamedTuple

import numpy as np

from lrcore.forests.learned.families import Family, Form
from lrcore.forests.learned.gaps import Regression, marginal_gain
from lrcore.forests.learned.pairs import facing, pair_numbers
from lrcore.helpers.batches import blocks

_FEWEST_ROWS = 20  # that repay a step of `clear_winners`
_NEAR_TIE = 1e-6  # a lead so small may be rounding
_NEGLIGIBLE = 1e-9  # a share of a mix, as a part of the largest


class Scorer(NamedTuple):
    """A form for each line of `owners`: the log density of one class, or the log-ratio of two.

    `links` (forms × sides × d × d) holds each forest's edge weights between linked columns. Gaps
    need the `full` forms of the classes, from which the forests of pairs were cut, or after
    boosting a `regression`.
    """

    family: Family
    form: Form
    links: np.ndarray
    owners: np.ndarray
    full: Form | None = None
    regression: Regression | None = None

    @property
    def per_class(self) -> bool:
        return self.owners.shape[1] == 1

    def scores(self, x: np.ndarray, gaps: np.ndarray | None = None, scale: float = 1) -> np.ndarray:
        """Each form's value, as rows × forms, whatever the cells marked as `gaps` may hold.

        `scale` × a value is a log-odds.
        """
        family = self.family
        rows = family.encode(x)
        if gaps is not None:
            rows = np.where(gaps, family.blank, rows)
        values = family.score_rows(self.form, rows, _edges(self.links))
        if gaps is None:
            return values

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
            return marginal_gain(self.family, self.form, self.links[:, 0] != 0, z, gaps)
        gains = []
        for side, owners in enumerate(self.owners.T):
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
        edges = _edges(self.links)
        size = self.owners.max() + 1
        numbers = pair_numbers(size)
        winners = np.full(len(x), -1)
        champions = np.zeros(len(x), dtype=int)  # −1 once a row is settled
        unbeaten = np.ones((len(x), size), dtype=bool)
        while (waiting := np.bincount(champions + 1, minlength=2)[1:]).max() >= _FEWEST_ROWS:
            c = waiting.argmax()
            at = np.flatnonzero(champions == c)
            others = np.delete(np.arange(size), c)
            values = self.family.score_rows(self.form.at(numbers[c, others]), rows[at], edges)
            margins = np.insert(values * np.sign(others - c), c, np.inf, axis=1)
            winners[at[margins.min(axis=1) > _NEAR_TIE]] = c
            unbeaten[at] &= margins < 0
            conquerors = np.where(unbeaten[at], margins, 0).argmin(axis=1)
            champions[at] = np.where(unbeaten[at].any(axis=1), conquerors, -1)
        return winners

    def match(self, i: int, j: int) -> np.ndarray:
        """The mix of the forms that is the log-ratio of class i over class j."""
        forms, _ = facing(self.owners, i, j)
        mix = np.zeros(len(self.owners))
        mix[forms] = np.where(self.owners[forms, 0] == i, 1, -1)
        return mix

    def shifted(self, offsets: np.ndarray) -> "Scorer":
        """With an offset added to each class's score, and in double precision."""
        bias, node, edge = self.form.precise()
        shift = np.subtract.reduce(offsets[self.owners.T])
        return self._replace(form=Form(bias + shift, node, edge))

    def split(self, x: np.ndarray, mix: np.ndarray) -> tuple[np.ndarray, ...]:
        """The sum of the forms, each times its share in `mix`, split into its terms.

        They are a constant, rows × columns, and rows × edges. Last come the edges' ends, 2 × edges,
        as places in `family.linked`.
        """
        family = self.family
        used = np.flatnonzero(np.abs(mix) > _NEGLIGIBLE * np.abs(mix).max())
        form = Form(*(np.tensordot(mix[used], part, 1) for part in self.form.at(used)))
        ends = _edges(self.links[used])
        rows = family.encode(x)
        nodes = family.node_terms(form, family.features(rows))
        return form.bias, nodes, family.edge_terms(form, rows, *ends), ends


def _edges(links: np.ndarray) -> np.ndarray:
    """2 × m: the ends of the edges that any forest has."""
    return np.argwhere(np.triu(links.any(axis=(0, 1)))).T
