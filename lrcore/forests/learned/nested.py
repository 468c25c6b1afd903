"""The second paper's forests, learned from rows: every k at once, for any number of classes."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.forests import trees
from lrcore.forests.learned import least_error
from lrcore.forests.learned.families import Family, Form, Moments
from lrcore.forests.learned.pairs import class_pairs, class_rows, facing
from lrcore.forests.learned.scorer import Scorer
from lrcore.forests.path import LEAST_ERROR
from lrcore.helpers.batches import blocks

_FAINT = 1e-30  # the weight that marks an edge whose own is zero


class Terms(NamedTuple):
    """One row's log-ratio, split into the prior's part, a term a column and a term an edge."""

    prior: float
    nodes: np.ndarray
    edges: dict[tuple[int, int], float]

    @property
    def total(self) -> float:
        return self.prior + float(self.nodes.sum()) + sum(self.edges.values())


class Nested:
    """The forests of classes `y`. All `rows`, here and below, come from `family.encode`.

    Chow-Liu grows one forest a class, and the other methods two for each pair of classes. `owners`
    (classes × 1, or pairs × 2) holds each forest's class. `weights` and `steps` have its axes.
    `full` is each class's log prior and marginals, with the term of every edge that it could have.
    An edge's ends are places in `family.linked`, which is all columns unless the table is wide.
    """

    def __init__(
        self,
        family: Family,
        rows: np.ndarray,
        y: np.ndarray,
        method: str,
        row_weights: np.ndarray | None = None,
    ) -> None:
        self.family = family
        self.per_class = method == "chow-liu"
        row_weights = np.ones(len(y)) if row_weights is None else row_weights
        classes = class_rows(y)
        moments = [family.summed_moments(rows, members, row_weights) for members in classes]
        form, statistics = family.fit(Moments(*map(np.stack, zip(*moments, strict=True))))
        sizes = np.bincount(y, row_weights)
        self.n_classes = len(sizes)
        self.full = form._replace(bias=np.log(sizes / sizes.sum()))

        if self.per_class:
            self.owners = np.arange(self.n_classes)[:, None]
            self.weights = trees.edge_weights(family.expected_pmi(form.edge, statistics))[:, None]
        else:
            self.owners = own = class_pairs(self.n_classes)
            rival = own[:, ::-1]
            means = np.stack([family.expected_pmi(edge, statistics) for edge in form.edge])
            self.weights = trees.edge_weights(means[own, own], means[own, rival])

        if method == LEAST_ERROR:
            grown = (
                least_error.grow(family, rows, [classes[c] for c in pair], row_weights, psi)
                for pair, psi in zip(self.owners, self.weights, strict=True)
            )
            self.steps = trees.Steps(*map(np.stack, zip(*grown, strict=True)))
        else:
            self.steps = trees.grow(self.weights, method)

    def edges(self, i: int, j: int, k: int) -> trees.Forests:
        """The edges of class i's forest and of class j's, as they face each other after k steps."""
        forests = facing(self.owners, i, j)
        s, t, used = (part[forests][:, :k] for part in self.steps)
        ends = np.stack([s, t], axis=-1)
        for_i, for_j = (list(map(tuple, ends[side, used[side]].tolist())) for side in (0, 1))
        return for_i, for_j

    def edge_terms(self, rows: np.ndarray, c: int, edges: ArrayLike) -> np.ndarray:
        """rows × edges: what each of any edges would add to the log density of class c."""
        s, t = np.array(edges, np.intp).reshape(-1, 2).T
        return self.family.edge_terms(self.full.at(c), rows, s, t)

    def terms(self, row: np.ndarray, i: int, j: int, k: int) -> Terms:
        """One row's log-ratio of class i over class j after k steps, split into its terms."""
        z = self.family.features(row[None])
        [own], [rival] = (self.family.node_terms(self.full.at(c), z) for c in (i, j))
        edges = defaultdict[tuple[int, int], float](float)
        for c, sign, forest in zip((i, j), (1, -1), self.edges(i, j, k), strict=True):
            for edge, term in zip(forest, self.edge_terms(row[None], c, forest)[0], strict=True):
                edges[edge] += sign * float(term)
        return Terms(float(self.full.bias[i] - self.full.bias[j]), own - rival, dict(edges))

    def class_scores(self, rows: np.ndarray, ks: ArrayLike) -> np.ndarray:
        """ks × rows × classes: log prior plus log density, but for edges that belong to a pair."""
        scores = np.tile(self.full.bias, (np.size(ks), len(rows), 1))
        for block in blocks(len(rows), len(self.family.owner), cells=1 << 20):
            z = self.family.features(rows[block])
            for c in range(self.n_classes):
                scores[:, block, c] += self.family.node_terms(self.full.at(c), z).sum(axis=1)
        if self.per_class:
            for c in range(self.n_classes):
                scores[..., c] += self._gains(rows, ks, c, (c, 0))
        return scores

    def log_ratios(self, rows: np.ndarray, ks: ArrayLike) -> np.ndarray:
        """ks × rows × `class_pairs`: the log-ratio of class i over class j, priors included."""
        sides = self.class_scores(rows, ks)[..., class_pairs(self.n_classes)]
        if not self.per_class:
            for c in range(self.n_classes):
                sides[:, :, self.owners == c] += self._gains(rows, ks, c, self.owners == c)
        return sides[..., 0] - sides[..., 1]

    def margins(self, rows: np.ndarray, y: np.ndarray, ks: ArrayLike) -> np.ndarray:
        """ks × rows × classes: the log-ratio of each row's own class over each class.

        It plays N − 1 matches a row, where `log_ratios` plays all.
        """
        scores = self.class_scores(rows, ks)
        margins = np.take_along_axis(scores, y[None, :, None], axis=2) - scores
        if not self.per_class:
            for pair, (i, j) in enumerate(self.owners):
                at = np.flatnonzero((y == i) | (y == j))
                lead = self._gains(rows[at], ks, i, (pair, 0))
                lead -= self._gains(rows[at], ks, j, (pair, 1))
                is_i = y[at] == i
                margins[:, at, np.where(is_i, j, i)] += np.where(is_i, lead, -lead)
        return margins

    def _gains(
        self, rows: np.ndarray, ks: ArrayLike, c: int, forests: tuple | np.ndarray
    ) -> np.ndarray:
        """ks × rows × …: what the first k steps add in some forests of class c, given by index."""
        s, t, used = (part[forests][..., : np.max(ks)] for part in self.steps)
        terms = self.family.edge_terms(self.full.at(c), rows, s.ravel(), t.ravel())
        by_step = np.moveaxis(terms.reshape(len(rows), *s.shape) * used, -1, 0)
        return np.insert(by_step.cumsum(axis=0), 0, 0, axis=0).take(ks, axis=0, mode="clip")

    def scorer(self, k: int) -> Scorer:
        """The forests after k steps, in the shape that scores many rows fastest."""
        joined = adjacency(self.steps, k)
        links = (np.where(self.weights, self.weights, _FAINT) * joined).astype(np.float32)
        if self.per_class:
            return Scorer(
                self.family, self.family.keep(self.full, joined[:, 0]), links, self.owners
            )
        form = Form(*(np.empty((len(self.owners), *part.shape[1:])) for part in self.full))
        for pair, classes in enumerate(self.owners):  # one at a time, to spare memory
            forests = self.family.keep(self.full.at(classes), joined[pair])
            for part, (own, rival) in zip(form, forests, strict=True):
                part[pair] = own - rival
        return Scorer(self.family, form, links, self.owners, self.full)


def adjacency(steps: trees.Steps, k: int) -> np.ndarray:
    """The symmetric d × d adjacency of each forest after k steps."""
    *forests, most = steps.s.shape
    upper = np.zeros((*forests, most + 1, most + 1), dtype=bool)
    at = np.nonzero(steps.used[..., :k])
    upper[*at[:-1], steps.s[at], steps.t[at]] = True
    return upper | upper.mT
