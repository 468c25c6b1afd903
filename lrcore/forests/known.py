"""What forests need to know of two known classes. A family that has forests has a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from lrcore.classes import discrete
from lrcore.classes.discrete import Discrete
from lrcore.classes.error import Evidence
from lrcore.classes.families import Distribution, check_classes
from lrcore.classes.gaussian import Gaussian, check_same_size
from lrcore.classes.quadratic import Quadratic
from lrcore.forests.least_error import Guess, Rows, three_ways
from lrcore.forests.trees import Forests, Pairs
from lrcore.helpers.batches import blocks

_MOST_CELLS = 1024  # that guide the search for edges; errors always count every cell
_GOLDEN = (5**0.5 - 1) / 2  # its multiples fall evenly between whole numbers
_ROUNDING = 1e-12
_SIGNS = np.array([[1], [-1]])  # p̂'s terms add to the log-ratio, and q̂'s take away


class KnownPair(ABC):
    """Classes p and q of one family. Along an axis of length 2, p comes first."""

    def __init__(self, p: Any, q: Any) -> None:
        self.classes = p, q
        self.dim = p.dim
        self.ends = np.column_stack(np.triu_indices(p.dim, 1))  # of every possible edge

    @abstractmethod
    def expected_pmi(self) -> np.ndarray:
        """2 × 2 × d × d: the mean of each class's pmi, for data from each class."""

    @abstractmethod
    def model(self, side: int, edges: Pairs) -> Any:
        """The slides' equation 1: the class's node marginals, and its pair marginals on `edges`."""

    @abstractmethod
    def errors(self, tests: Sequence[Forests]) -> np.ndarray:
        """The exact error of each pair of forests, at equal priors."""

    @abstractmethod
    def guesser(self) -> Guess:
        """A quick way to rank all of `ends` by the error that would follow from adding each."""


class GaussianPair(KnownPair):
    """Works in each class's own standard units, where a forest's precision matrix is sparse."""

    def __init__(self, p: Gaussian, q: Gaussian) -> None:
        check_same_size(p, q)
        super().__init__(p, q)
        mean = np.stack([p.mean, q.mean])
        cov = np.stack([p.cov, q.cov])
        self.spread = spread = np.sqrt(cov.diagonal(0, 1, 2))
        # The correlations, with zeros on the diagonal: no edge joins a variable to itself.
        self.r = r = cov / spread[:, None] / spread[..., None] * (1 - np.eye(p.dim))
        # In the units of class i, class j is shift[i, j] + root[i, j] @ z, with z standard normal.
        self.shift = (mean - mean[:, None]) / spread[:, None]
        self.root = np.stack([p.root, q.root]) / spread[:, None, :, None]
        # pmi(s, t) = level + cross x_s x_t − square (x_s² + x_t²) / 2
        unexplained = (1 - r) * (1 + r)
        self.level = -np.log(unexplained) / 2
        self.cross = r / unexplained
        self.square = r * self.cross

    def expected_pmi(self) -> np.ndarray:
        moments = self.root @ self.root.mT + self.shift[..., None] * self.shift[..., None, :]
        squares = moments.diagonal(0, 2, 3)[..., None]
        half = self.cross[:, None] * moments - self.square[:, None] * squares
        return self.level[:, None] + (half + half.mT) / 2

    def model(self, side: int, edges: Pairs) -> Gaussian:
        correlation = np.eye(self.dim)
        for s, t in edges:  # correlations multiply along each path
            across = np.outer(correlation[s] * self.r[side, s, t], correlation[t])
            correlation += across + across.T
        spread = self.spread[side]
        return Gaussian(self.classes[side].mean, correlation * np.outer(spread, spread))

    def errors(self, tests: Sequence[Forests]) -> np.ndarray:
        forms = []
        for part in blocks(len(tests), 2 * self.dim**2):
            curve, slope, constant = self._ratios(tests[part])
            squares, axes = np.linalg.eigh(curve)
            forms.append((squares / 2, (slope[..., None, :] @ axes)[..., 0, :], constant))
        return Evidence(Quadratic(*map(np.concatenate, zip(*forms, strict=True)))).error(
            prior=0.5, threshold=0
        )

    def guesser(self) -> Guess:
        """The error if the log-ratio were normal under each class, with its exact two moments.

        An edge adds one term to a test. The sum's mean is the sum of the means. Its variance is the
        test's, the term's and twice their covariance; and as a term has two variables, that needs
        only five of the test's numbers. All that is the term's alone is worked out once.
        """
        d = self.dim
        root = self.root[0]
        ends = self.ends
        s, t = ends.T
        # Ways × classes × edges: a term is x'Ax / 2 + b'x + a constant, where x is the edge's two
        # variables in p's units, less the mean of the class that they come from.
        units = (self.spread[0] / self.spread)[:, None, ends]
        a = np.where(np.eye(2), -self.square[:, s, t, None, None], self.cross[:, s, t, None, None])
        a = (_SIGNS[..., None, None] * a)[:, None] * units[..., None]
        b = three_ways((a @ self.shift[:, :, ends, None])[..., 0])
        a = three_ways(a * units[..., None, :])
        term_mean = three_ways(_SIGNS[..., None] * self.expected_pmi()[..., s, t])
        cov = (root @ root.mT)[:, ends[..., None], ends[:, None]]
        a_cov = a @ cov
        cov_b = (cov @ b[..., None])[..., 0]
        term_variance = (a_cov * a_cov.mT).sum(axis=(3, 4)) / 2 + np.vecdot(b, cov_b)
        # Twice the covariance is the sum of each factor times the entry of `moments` at its place.
        factors = a[..., 0, 0], a[..., 1, 1], 2 * a[..., 0, 1], 2 * b[..., 0], 2 * b[..., 1]
        places = s * d + s, t * d + t, s * d + t, d * d + s, d * d + t

        def guess(tests: Sequence[Forests], ways: np.ndarray) -> np.ndarray:
            curve, slope, constant = self._ratios(tests)
            moments = np.concatenate([root @ curve, slope[..., None, :]], axis=2) @ root.mT
            test_mean = constant + curve.trace(0, 2, 3) / 2
            test_variance = (curve**2).sum(axis=(2, 3)) / 2 + np.vecdot(slope, slope)
            mean = term_mean[ways] + test_mean[..., None]
            variance = term_variance[ways] + test_variance[..., None]
            for factor, place in zip(factors, places, strict=True):
                variance += factor[ways] * moments.reshape(len(tests), 2, -1).take(place, axis=2)
            return _normal_tail(_SIGNS * mean / np.sqrt(variance.clip(_ROUNDING))).sum(axis=1)

        return guess

    def _ratios(self, tests: Sequence[Forests]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """tests × 2: ln p̂/q̂ = z' curve z / 2 + slope' z + constant, in each class's own z."""
        joined = np.zeros((len(tests), 2, self.dim, self.dim), dtype=bool)
        for test, forests in zip(joined, tests, strict=True):
            for side, edges in zip(test, forests, strict=True):
                side.put([s * self.dim + t for s, t in edges], True)
        joined |= joined.mT
        precision = -self.cross * joined
        nodes = np.arange(self.dim)
        precision[..., nodes, nodes] = 1 + (self.square * joined).sum(axis=-1)
        level = (self.level * joined).sum(axis=(2, 3)) / 2 - np.log(self.spread).sum(axis=1)
        # tests × models × classes: each model's log density and its slope, at each class's mean.
        pull = self.shift @ precision
        constant = level[..., None] - np.vecdot(pull, self.shift) / 2
        slope = (pull[..., None, :] @ self.root)[..., 0, :]

        units = self.spread[0] / self.spread[1]
        for_p = precision[:, 0]
        for_q = precision[:, 1] * np.outer(units, units)
        curve = for_q - for_p
        # A test has no scale, so rounding noise left in it would act as a real test.
        curve *= abs(curve) > _ROUNDING * (abs(for_p) + abs(for_q))
        curve = self.root[0].mT @ curve[:, None] @ self.root[0]
        return curve, slope[:, 1] - slope[:, 0], constant[:, 0] - constant[:, 1]


class DiscretePair(KnownPair):
    """Sums over every cell of the joint tables."""

    def __init__(self, p: Discrete, q: Discrete) -> None:
        discrete.check_same_shape(p, q)
        super().__init__(p, q)
        self.nodes = []  # for each variable, both classes' log marginals
        self.joint = {}  # for each s < t, their pair marginals
        self.pmi = {}
        # Variables are summed out from the front, so each sum is over a smaller table.
        from_s = np.stack([p.table, q.table])
        for s in range(self.dim):
            rest = from_s  # over s, and the variables from t on
            node = rest.reshape(*rest.shape[:2], -1).sum(axis=2)
            self.nodes.append(np.log(node))
            for t in range(s + 1, self.dim):
                self.joint[s, t] = joint = rest.reshape(*rest.shape[:3], -1).sum(axis=3)
                self.pmi[s, t] = np.log(joint / joint.sum(axis=1)[:, None] / node[..., None])
                rest = rest.sum(axis=2)
            from_s = from_s.sum(axis=1)

    def expected_pmi(self) -> np.ndarray:
        means = np.zeros((2, 2, self.dim, self.dim))
        for (s, t), pmi in self.pmi.items():
            means[..., s, t] = np.einsum("iab,jab->ij", pmi, self.joint[s, t])
        return means + means.mT

    def model(self, side: int, edges: Pairs) -> Discrete:
        terms = [(edge, self.pmi[edge][side]) for edge in edges]
        return Discrete(np.exp(_summed([node[side] for node in self.nodes], terms)))

    def errors(self, tests: Sequence[Forests]) -> np.ndarray:
        return np.array([discrete.error_of_scores(*self.classes, self._ratio(f)) for f in tests])

    def guesser(self) -> Guess:
        """The cells are rows. Of many, some are drawn, at golden-ratio quantiles of p + q."""
        mass = np.stack([each.table.ravel() for each in self.classes]) / 2
        cells = np.arange(mass.shape[1])
        if len(cells) > _MOST_CELLS:
            quantiles = np.arange(_MOST_CELLS) * _GOLDEN % 1
            cells = np.searchsorted(mass.sum(axis=0).cumsum(), quantiles)
            mass = mass[:, cells] / mass[:, cells].sum(axis=0) / _MOST_CELLS
        x = np.unravel_index(cells, self.classes[0].table.shape)
        terms = np.empty((2, len(self.pmi), len(cells)), dtype=np.float32)
        for edge, ((s, t), pmi) in enumerate(self.pmi.items()):
            terms[:, edge] = _SIGNS * pmi[:, x[s], x[t]]
        return Rows(self.ends, self._ratio(([], [])).ravel()[cells], terms, mass).guesses

    def _ratio(self, forests: Forests) -> np.ndarray:
        """ln p̂/q̂ in every cell."""
        terms = [(edge, self.pmi[edge][0]) for edge in forests[0]]
        terms += [(edge, -self.pmi[edge][1]) for edge in forests[1]]
        return _summed([p - q for p, q in self.nodes], terms)


PAIRS: dict[type, type[KnownPair]] = {Gaussian: GaussianPair, Discrete: DiscretePair}


def known_pair(p: Distribution, q: Distribution) -> KnownPair:
    _, classes = check_classes(p, q)
    for kind, pair in PAIRS.items():
        if isinstance(classes[0], kind):
            return pair(*classes)
    raise ValueError(f"{type(p).__name__} classes have no forests")


def _normal_tail(z: np.ndarray) -> np.ndarray:
    """Nearly P(Z > z): a cubic in z is close to the normal's log-odds."""
    log_odds = z * (1.6 + 0.07 * z * z)
    return 1 / (1 + np.exp(log_odds.clip(max=80)))  # more could overflow


def _summed(nodes: list[np.ndarray], edges: list[tuple[tuple[int, int], np.ndarray]]) -> np.ndarray:
    """The table of summed terms. It gains an axis at a time, so most terms meet few cells."""
    table = np.zeros(())
    for s in reversed(range(len(nodes))):
        table = np.add.outer(nodes[s], table)
        for (first, t), term in edges:
            if first == s:  # the table's axes are now s, s + 1, …
                shape = [1] * table.ndim
                shape[0], shape[t - s] = term.shape
                table += term.reshape(shape)
    return table
