"""One forest a class, or one pair of forests for each pair of classes, learned from rows."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lrcore.forests import trees
from lrcore.forests.learned import least_error
from lrcore.forests.learned.families import Family, Form, Moments
from lrcore.forests.learned.gaps import Regression, marginal_gain
from lrcore.helpers.batches import blocks, split_rows

# Methods that grow a pair of forests from its rows, not by Kruskal's rule. None is boosted.
GROWERS: dict[str, Callable[..., trees.Slots]] = {"least-error": least_error.grow}
_FEWEST_ROWS = 20


class Terms(NamedTuple):
    """One row's log-ratio, split into the prior's part, a term a column and a term an edge."""

    prior: float
    nodes: np.ndarray
    edges: dict[tuple[int, int], float]

    @property
    def total(self) -> float:
        return self.prior + float(self.nodes.sum()) + sum(self.edges.values())


class Scorer(NamedTuple):
    """Fitted forests: a form for each class if `per_class`, else for each of `class_pairs`.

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
        family, rows = self.family, self.family.encode(x)
        if gaps is None:
            return family.score_rows(self.form, rows, _joined(self.links))
        rows, some = np.where(gaps, family.blank, rows), np.flatnonzero(gaps.any(axis=1))
        values = family.score_rows(self.form, rows, _joined(self.links))
        width = len(self.links) * x.shape[1] * family.sizes.max()
        for at in (some[block] for block in blocks(len(some), width, cells=1 << 21)):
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
            forests, joined = self.full.at(owners), self.links[:, side] != 0
            forests = forests._replace(edge=self.family.keep(forests.edge, joined))
            gains.append(marginal_gain(self.family, forests, joined, z, gaps))
        return gains[0] - gains[1]

    def clear_winners(self, x: np.ndarray) -> np.ndarray:
        """The class that beats all others, found in about 2N of the N(N − 1)/2 matches, or −1.

        A row's champion meets every class and hands over to its strongest conqueror. Cycles, near
        ties and champions with too few rows to repay a step are left at −1.
        """
        rows, joined, size = self.family.encode(x), _joined(self.links), self._n_classes
        winners, champions = np.full(len(x), -1), np.zeros(len(x), dtype=int)
        unbeaten, numbers = np.ones((len(x), size), dtype=bool), pair_numbers(size)
        while (waiting := np.bincount(champions + 1, minlength=2)[1:]).max() >= _FEWEST_ROWS:
            c = waiting.argmax()
            at, others = np.flatnonzero(champions == c), np.delete(np.arange(size), c)
            margins = np.zeros((len(at), size))
            values = self.family.score_rows(self.form.at(numbers[c, others]), rows[at], joined)
            margins[:, others] = values * np.sign(others - c)
            winners[at[margins[:, others].min(axis=1) > 1e-6]] = c
            unbeaten[at] = left = unbeaten[at] & (margins < 0)
            champions[at] = np.where(left.any(axis=1), (margins * left).argmin(axis=1), -1)
        return winners

    @property
    def _n_classes(self) -> int:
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
        used = np.flatnonzero(np.abs(mix) > 1e-9 * np.abs(mix).max())
        form = Form(*(np.tensordot(mix[None, used], part, 1) for part in self.form.at(used)))
        return Scorer(self.family, form, _joined(self.links[used])[None], per_class=False)

    def forests(self, i: int, j: int) -> np.ndarray:
        """The edge weights of the forests of classes i and j, as they face each other."""
        if self.per_class:
            return self.links[[i, j]]
        return self.links[pair_numbers(self._n_classes)[i, j], :: np.sign(j - i)]

    def shifted(self, offsets: np.ndarray) -> "Scorer":
        """With an offset added to each class's score, and in double precision."""
        if not self.per_class:
            offsets = np.subtract(*offsets[class_pairs(len(offsets)).T])
        bias, node, edge = (part.astype(float, copy=False) for part in self.form)
        return self._replace(form=Form(bias + offsets, node, edge))

    def split(
        self, x: np.ndarray, mix: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray, list[tuple[int, int]]]:
        """A mix of the forms as a constant, rows × columns, rows × edges, and the edges' ends."""
        family, forms, [joined], *_ = self.mixed(mix)
        form, (s, t) = forms.at(0), np.nonzero(np.triu(joined))
        rows = family.encode(x)
        ends = list(zip(family.linked[s].tolist(), family.linked[t].tolist(), strict=True))
        nodes = family.node_terms(form, family.features(rows))
        return float(form.bias), nodes, family.edge_terms(form, rows, s, t), ends

    def explain(self, row: np.ndarray, mix: np.ndarray) -> Terms:
        """`split` for one row."""
        prior, [nodes], [edges], ends = self.split(row[None], mix)
        return Terms(prior, nodes, dict(zip(ends, edges.tolist(), strict=True)))


def _joined(links: np.ndarray) -> np.ndarray:
    """d × d: the edges that any forest has."""
    return np.any(links, axis=tuple(range(links.ndim - 2)))


def class_pairs(n_classes: int) -> np.ndarray:
    """pairs × 2: every (i, j) with i < j."""
    return np.column_stack(np.triu_indices(n_classes, 1))


def pair_numbers(n_classes: int) -> np.ndarray:
    """Entry (i, j) is the place of that pair, in either order, in `class_pairs`."""
    i, j = class_pairs(n_classes).T
    numbers = np.zeros((n_classes, n_classes), dtype=int)
    numbers[i, j] = numbers[j, i] = np.arange(len(i))
    return numbers


def class_rows(y: np.ndarray) -> list[np.ndarray]:
    return [rows for _, rows in split_rows(y.astype(np.min_scalar_type(y.max())))]  # a radix sort


def adjacency(slots: trees.Slots, k: int) -> np.ndarray:
    """The symmetric d × d adjacency of each forest after k steps."""
    d = slots.s.shape[-1] + 1
    upper, at = np.zeros((*slots.s.shape[:-1], d, d), dtype=bool), np.nonzero(slots.used[..., :k])
    upper[(*at[:-1], slots.s[at], slots.t[at])] = True
    return upper | upper.mT


class Nested:
    """The unboosted forests of encoded rows, for every k at once.

    Chow-Liu grows one forest a class. The other methods grow two for each pair of classes.
    `weights` and `slots` have the leading axes of `owners`, which holds each forest's class.
    """

    def __init__(
        self,
        family: Family,
        rows: np.ndarray,
        y: np.ndarray,
        method: str,
        weights: np.ndarray | None = None,
    ) -> None:
        self.family, self.per_class = family, method == "chow-liu"
        moments = [family.summed_moments(rows, members, weights) for members in class_rows(y)]
        form, statistics = family.fit(Moments(*map(np.stack, zip(*moments, strict=True))))
        sizes = np.bincount(y, weights)
        self.full = form._replace(bias=np.log(sizes / sizes.sum()))
        if self.per_class:
            self.owners: np.ndarray = np.arange(len(moments))
            self.weights = trees.edge_weights(family.expected_pmi(form.edge, statistics))
        else:
            self.owners = pairs = class_pairs(len(moments))
            means = np.stack([family.expected_pmi(edge, statistics) for edge in form.edge])
            self.weights = trees.edge_weights(means[pairs, pairs], means[pairs, pairs[:, ::-1]])
        if method not in GROWERS:
            self.slots = trees.grow(self.weights, method)
            return
        grown = []
        for pair, psi in zip(list(pairs), self.weights, strict=True):
            at = np.isin(y, pair)
            own = rows[at], y[at] == pair[0], None if weights is None else weights[at]
            grown.append(GROWERS[method](family, self.full.at(pair), psi, *own))
        self.slots = trees.Slots(*map(np.stack, zip(*grown, strict=True)))

    def scorer(self, k: int) -> Scorer:
        joined = adjacency(self.slots, k)
        links = (np.where(self.weights, self.weights, 1e-30) * joined).astype(np.float32)
        if self.per_class:
            form = self.full._replace(edge=self.family.keep(self.full.edge, joined))
            return Scorer(self.family, form, links, per_class=True)
        (i, j), (bias, node, edge) = self.owners.T, self.full
        edges = np.empty((len(i), *edge.shape[1:]))
        for contest, pair in enumerate(self.owners):
            edges[contest] = np.subtract(*self.family.keep(edge[pair], joined[contest]))
        form = Form(bias[i] - bias[j], node[i] - node[j], edges)
        return Scorer(self.family, form, links, per_class=False, full=self.full)

    def edge_terms(self, rows: np.ndarray, *forest: int) -> np.ndarray:
        """rows × (d − 1): what each step of one forest adds to its log density."""
        s, t, used = (part[forest] for part in self.slots)
        return self.family.edge_terms(self.full.at(self.owners[forest]), rows, s, t) * used

    def margins(self, rows: np.ndarray, y: np.ndarray, ks: np.ndarray) -> np.ndarray:
        """ks × rows × classes: the log-ratio of each row's own class over each class."""

        def summed(terms: np.ndarray) -> np.ndarray:
            return np.pad(terms.cumsum(axis=1), ((0, 0), (1, 0)))[:, ks].T

        scores = np.tile(self.full.bias, (len(ks), len(rows), 1))
        for block in blocks(len(rows), len(self.family.owner), cells=1 << 20):
            z = self.family.features(rows[block])
            for c in range(scores.shape[2]):
                scores[:, block, c] += self.family.node_terms(self.full.at(c), z).sum(axis=1)
        if self.per_class:
            for c in self.owners:
                scores[..., c] += summed(self.edge_terms(rows, c))
        margins = np.take_along_axis(scores, y[None, :, None], axis=2) - scores
        if not self.per_class:
            for contest, (i, j) in enumerate(self.owners):
                at = np.flatnonzero((y == i) | (y == j))
                gain = summed(
                    self.edge_terms(rows[at], contest, 0) - self.edge_terms(rows[at], contest, 1)
                )
                margins[:, at, i + j - y[at]] += np.where(y[at] == i, gain, -gain)
        return margins
