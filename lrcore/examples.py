"""Generated classes, and the named examples that the pages offer.

To add one, give it a line in FOREST_EXAMPLES. Saved links name the forest examples and seed the
generators, so an existing one must keep its numbers.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lrcore.classes.discrete import Discrete
from lrcore.classes.gaussian import Gaussian

Correlations = dict[tuple[int, int], float]  # by edge

_GOLDEN_ANGLE = 2.39996  # in radians: points that turn by it never line up


def random_pair(dim: int, seed: int = 0) -> tuple[Gaussian, Gaussian]:
    """Two classes that share most of their correlations, and overlap in any dimension."""
    rng = np.random.default_rng([dim, seed])
    shared = rng.normal(size=(dim, 2 + dim // 4))
    gap = rng.normal(size=dim)
    gap *= rng.uniform(0.5, 1.3) / np.linalg.norm(gap)

    def one(mean: np.ndarray) -> Gaussian:
        # Differences add up over the variables, so each shrinks with about the root of `dim`.
        factors = shared + rng.normal(size=shared.shape) * 0.8 / dim**0.45
        noise = 0.5 * np.exp(rng.normal(size=dim) * 0.7 / dim**0.5)
        return Gaussian(mean, factors @ factors.T / shared.shape[1] + np.diag(noise))

    return one(-gap), one(gap)


def plane_classes(count: int, seed: int = 0) -> list[Gaussian]:
    """Classes of varied shape on a spiral, so that adding one leaves the others in place."""
    classes = []
    for index, draw in enumerate(np.random.default_rng(seed).random((count, 5))):
        turn = _GOLDEN_ANGLE * index
        on_spiral = 1.15 * np.sqrt(index + 0.6) * np.array([np.cos(turn), np.sin(turn)])
        tilt = np.pi * draw[0]
        axes = np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]])
        root = axes * [0.5 + 0.25 * draw[1], 0.8 + 0.6 * draw[2]]  # a short axis, and a long one
        jitter = 0.6 * (draw[3:] - 0.5)
        classes.append(Gaussian(on_spiral + jitter, root @ root.T))
    return classes


def _tree(dim: int, edges: Correlations, mean: float = 0.0) -> Gaussian:
    """Unit variances, these correlations on the edges, and no other dependence."""
    precision = np.eye(dim)
    for ends, r in edges.items():
        precision[np.ix_(ends, ends)] += np.array([[r, -1], [-1, r]]) * r / (1 - r * r)
    return Gaussian(np.zeros(dim) + mean, np.linalg.inv(precision))


def _block() -> tuple[Gaussian, Gaussian]:
    """Seven strongly linked variables that the classes share, and five on which they differ."""
    lags = np.abs(np.subtract.outer(np.arange(12), np.arange(12)))
    p, q = 0.04 + 0.96 * np.eye(12), 0.04 + 0.96 * np.eye(12)
    p[:7, :7] = q[:7, :7] = 0.85 ** lags[:7, :7] ** 0.8
    p[7:, 7:] = 0.6 ** lags[:5, :5] ** 0.8
    shuffled = [0, 3, 1, 4, 2]
    q[7:, 7:] = ((-0.55) ** lags[:5, :5])[np.ix_(shuffled, shuffled)]
    return Gaussian(np.zeros(12), p), Gaussian(np.zeros(12), q)


_STRONG = {(0, 1): 0.9, (2, 3): 0.88, (4, 5): 0.86, (6, 7): 0.84, (8, 9): 0.82}
_WEAK_P = {(1, 2): 0.6, (3, 4): 0.55, (5, 6): 0.5, (7, 8): 0.45}
_WEAK_Q = {(0, 5): -0.58, (1, 6): -0.53, (2, 7): -0.48, (4, 9): -0.43}


def _trees() -> tuple[Gaussian, Gaussian]:
    return _tree(10, _STRONG | _WEAK_P), _tree(10, _STRONG | _WEAK_Q)


def _redundant() -> tuple[Gaussian, Gaussian]:
    copies = {(0, t): 0.95 - 0.01 * t for t in range(1, 6)}
    return _tree(9, copies | {(6, 7): 0.2}), _tree(9, copies | {(7, 8): 0.2}, mean=1.2)


def _binary() -> tuple[Discrete, Discrete]:
    def ising(edges: Correlations) -> Discrete:
        couplings = np.zeros((10, 10))
        couplings[tuple(np.transpose(list(edges)))] = np.arctanh(list(edges.values()))
        return Discrete.ising(couplings, 0.05)

    return ising(_STRONG | _WEAK_P | {(0, 9): 0.3}), ising(_STRONG | _WEAK_Q | {(3, 8): -0.3})


def _two() -> tuple[Gaussian, Gaussian]:
    return _tree(2, {(0, 1): 0.8}), _tree(2, {(0, 1): -0.8})


def _lopsided() -> tuple[Discrete, Discrete]:
    """Its Bayes error is over the upper bound from J, which holds for Gaussians only."""
    return Discrete(np.ones((2, 2))), Discrete([[1e-40, 1.0], [1.0, 1.0]])


class Example(NamedTuple):
    title: str
    make: Callable[[], tuple[Gaussian, Gaussian] | tuple[Discrete, Discrete]]


FOREST_EXAMPLES = {
    "block": Example("Example II: only one block differs", _block),
    "trees": Example("Like Example I: trees that share strong edges", _trees),
    "redundant": Example("Chow-Liu wins: near-copies of one variable", _redundant),
    "binary": Example("Discrete: ten binary variables", _binary),
    "two": Example("Two variables, one edge", _two),
    "lopsided": Example("Discrete: a lopsided 2 × 2 table", _lopsided),
}
