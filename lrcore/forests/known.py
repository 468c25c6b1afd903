"""What forests need to know of two known classes. A new family is one more subclass here."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from lrcore import discrete
from lrcore.batches import blocks
from lrcore.discrete import Discrete
from lrcore.error import error_bounds, error_of_forms
from lrcore.forests.trees import Forests, Pairs
from lrcore.gaussian import Gaussian, check_same_size
from lrcore.lazy import lazy
from lrcore.quadratic import Quadratic


class KnownPair(ABC):
    """Classes p and q of one family. Along an axis of length 2, p comes first."""

    def __init__(self, p: Any, q: Any) -> None:
        self.classes, self.dim = (p, q), p.dim

    @abstractmethod
    def expected_pmi(self) -> np.ndarray:
        """2 × 2 × d × d: the mean of each class's pmi, for data from each class."""

    @abstractmethod
    def model(self, side: int, edges: Pairs) -> Any:
        """The slides' equation 1: the class's node marginals, and its pair marginals on `edges`."""

    @abstractmethod
    def errors(self, tests: Sequence[Forests]) -> np.ndarray:
        """The exact error of each pair of forests, at equal priors."""

    def bounds(self, j_divergence: float) -> tuple[float, float | None]:
        """The slides' bounds on the Bayes error. Only the lower holds for every family."""
        return error_bounds(j_divergence)[0], None


class GaussianPair(KnownPair):
    """Works in each class's own standard units, where a forest's precision matrix is sparse."""

    def __init__(self, p: Gaussian, q: Gaussian) -> None:
        check_same_size(p, q)
        super().__init__(p, q)
        mean, cov = np.stack([p.mean, q.mean]), np.stack([p.cov, q.cov])
        self.spread = spread = np.sqrt(np.diagonal(cov, axis1=1, axis2=2))
        self.r = cov / spread[:, None] / spread[..., None] * (1 - np.eye(p.dim))
        # In the units of class i, class j is shift[i, j] + root[i, j] @ z, with z standard normal.
        self.shift = (mean - mean[:, None]) / spread[:, None]
        self.root = np.stack([p.root, q.root]) / spread[:, None, :, None]
        # pmi(s, t) = level + cross x_s x_t − square (x_s² + x_t²) / 2
        rest = (1 - self.r) * (1 + self.r)
        self.level, self.cross, self.square = -np.log(rest) / 2, self.r / rest, self.r**2 / rest

    def expected_pmi(self) -> np.ndarray:
        moments = self.root @ self.root.mT + self.shift[..., None] * self.shift[..., None, :]
        squares = np.diagonal(moments, axis1=2, axis2=3)[..., None]
        half = self.cross[:, None] * moments - self.square[:, None] * squares
        return self.level[:, None] + (half + half.mT) / 2

    def model(self, side: int, edges: Pairs) -> Gaussian:
        correlation, spread = np.eye(self.dim), self.spread[side]
        for s, t in edges:  # correlations multiply along each path
            across = np.outer(correlation[s] * self.r[side, s, t], correlation[t])
            correlation += across + across.T
        return Gaussian(self.classes[side].mean, correlation * np.outer(spread, spread))

    def errors(self, tests: Sequence[Forests]) -> np.ndarray:
        forms = [self._forms(tests[part]) for part in blocks(len(tests), 2 * self.dim**2)]
        return error_of_forms(Quadratic(*map(np.concatenate, zip(*forms, strict=True))))

    def bounds(self, j_divergence: float) -> tuple[float, float]:
        return error_bounds(j_divergence)

    def _forms(self, tests: Sequence[Forests]) -> Quadratic:
        """tests × 2: ln p̂/q̂ under each class, with no model built or inverted."""
        joined = np.zeros((len(tests), 2, self.dim, self.dim), dtype=bool)
        for test, forests in zip(joined, tests, strict=True):
            for side, edges in zip(test, forests, strict=True):
                side.put([s * self.dim + t for s, t in edges], True)
        joined |= joined.mT
        precision = -self.cross * joined
        np.einsum("...ii->...i", precision)[...] = 1 + (self.square * joined).sum(axis=-1)
        level = (self.level * joined).sum(axis=(2, 3)) / 2 - np.log(self.spread).sum(axis=1)
        pull = self.shift @ precision
        constant = level[..., None] - np.vecdot(pull, self.shift) / 2
        slope = (pull[..., None, :] @ self.root)[..., 0, :]

        units = self.spread[0] / self.spread[1]
        for_p, for_q = precision[:, 0], precision[:, 1] * np.outer(units, units)
        curve = for_q - for_p
        # A test has no scale, so rounding noise left in it would act as a real test.
        curve *= np.abs(curve) > 1e-12 * (np.abs(for_p) + np.abs(for_q))
        differ = curve.any(axis=(1, 2)) | self.shift.any()
        squares, axes = np.linalg.eigh(self.root[0].mT @ curve[:, None] @ self.root[0])
        linear = ((slope[:, 1] - slope[:, 0])[..., None, :] @ axes)[..., 0, :]
        return Quadratic(squares / 2, linear, (constant[:, 0] - constant[:, 1]) * differ[:, None])


class DiscretePair(KnownPair):
    """Sums over every cell of the joint tables."""

    def __init__(self, p: Discrete, q: Discrete) -> None:
        discrete.check_same_shape(p, q)
        super().__init__(p, q)
        # For each s < t, both classes' marginals and pmi: 2 × levels of s × levels of t.
        self.joint, self.pmi = {}, {}
        tables = np.stack([p.table, q.table])
        for s in range(self.dim):
            rest, tables = tables, tables.sum(axis=1)
            for t in range(s + 1, self.dim):
                self.joint[s, t] = joint = rest.reshape(*rest.shape[:3], -1).sum(axis=3)
                nodes = joint.sum(axis=1)[:, None], joint.sum(axis=2)[..., None]
                self.pmi[s, t], rest = np.log(joint / nodes[0] / nodes[1]), rest.sum(axis=2)

    def expected_pmi(self) -> np.ndarray:
        means = np.zeros((2, 2, self.dim, self.dim))
        for s, t in combinations(range(self.dim), 2):
            means[..., s, t] = np.einsum("iab,jab->ij", self.pmi[s, t], self.joint[s, t])
        return means + means.mT

    def model(self, side: int, edges: Pairs) -> Discrete:
        return self.classes[side].forest(edges)

    def errors(self, tests: Sequence[Forests]) -> np.ndarray:
        return np.array([discrete.error_of_scores(*self.classes, self._ratio(f)) for f in tests])

    @lazy
    def _node_terms(self) -> list[np.ndarray]:
        p, q = self.classes
        return [np.log(p.marginal(s) / q.marginal(s)).ravel() for s in range(self.dim)]

    def _ratio(self, forests: Forests) -> np.ndarray:
        """ln p̂/q̂ in every cell. It gains an axis at a time, so most terms meet few cells."""
        ratio = np.zeros(())
        for s in reversed(range(self.dim)):
            ratio = np.add.outer(self._node_terms[s], ratio)
            for side, edges in enumerate(forests):
                for t in (t for first, t in edges if first == s):
                    term = (1 - 2 * side) * self.pmi[s, t][side]
                    ratio += np.expand_dims(term, [n - s for n in range(s + 1, self.dim) if n != t])
        return ratio


def known_pair(p: Gaussian | Discrete, q: Gaussian | Discrete) -> KnownPair:
    if isinstance(p, Gaussian) and isinstance(q, Gaussian):
        return GaussianPair(p, q)
    if isinstance(p, Discrete) and isinstance(q, Discrete):
        return DiscretePair(p, q)
    raise ValueError("p and q must both be Gaussian or both be Discrete")
