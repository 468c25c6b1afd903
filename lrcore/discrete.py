"""Discrete classes small enough to hold as one joint table, so that everything is exact."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from lrcore.gaussian import Seed


class Discrete:
    """A distribution given by a positive table, one axis a variable, scaled to sum to 1."""

    def __init__(self, table: ArrayLike) -> None:
        cells = np.array(table, dtype=float, ndmin=1)
        if cells.size == 0 or not (np.isfinite(cells) & (cells > 0)).all():
            raise ValueError("every cell of a joint table must be a positive number")
        self.table = cells / cells.sum()
        self.table.flags.writeable = False

    @classmethod
    def ising(cls, couplings: ArrayLike, fields: ArrayLike = 0.0) -> Discrete:
        """Binary variables z = ±1 with p ∝ exp(Σ_{s<t} couplings_st z_s z_t + Σ fields_s z_s)."""
        upper = np.triu(np.asarray(couplings, dtype=float), 1)
        shape = (2,) * len(upper)
        if len(upper) > 20:
            raise ValueError(f"a joint table holds at most 20 binary variables, not {len(upper)}")
        z = 2.0 * np.indices(shape).reshape(len(upper), -1).T - 1
        energy = ((z @ upper + np.asarray(fields)) * z).sum(axis=1)
        return cls(np.exp(energy - energy.max()).reshape(shape))

    @property
    def dim(self) -> int:
        return self.table.ndim

    def marginal(self, *variables: int) -> np.ndarray:
        """The table summed over all other variables, whose axes stay with length 1."""
        return self.table.sum(tuple(set(range(self.dim)) - set(variables)), keepdims=True)

    def pmi(self, s: int, t: int) -> np.ndarray:
        """ln p(x_s, x_t) / (p(x_s) p(x_t)), shaped as `marginal(s, t)`."""
        pair = self.marginal(s, t)
        return np.log(pair / pair.sum(s, keepdims=True) / pair.sum(t, keepdims=True))

    def logpdf(self, x: ArrayLike) -> np.ndarray:
        """The log probability of rows of level numbers."""
        return np.log(self.table[tuple(np.moveaxis(np.asarray(x, dtype=np.intp), -1, 0))])

    def sample(self, n: int, seed: Seed = None) -> np.ndarray:
        """An n × d array of level numbers."""
        cells = np.random.default_rng(seed).choice(self.table.size, n, p=self.table.ravel())
        return np.column_stack(np.unravel_index(cells, self.table.shape))

    def forest(self, edges: Iterable[tuple[int, int]]) -> Discrete:
        """The model with this class's node marginals, and its pair marginals on the edges."""
        log_table = sum(np.log(self.marginal(s)) for s in range(self.dim))
        return Discrete(np.exp(sum((self.pmi(s, t) for s, t in edges), log_table)))


def expected_pmi(model: Discrete, under: Discrete) -> np.ndarray:
    """The d × d means, for data from `under`, of the pointwise mutual information of `model`."""
    means = np.zeros((model.dim, model.dim))
    for s, t in combinations(range(model.dim), 2):
        means[s, t] = means[t, s] = np.vdot(under.marginal(s, t), model.pmi(s, t))
    return means


def error_probability(p: Discrete, q: Discrete, models: tuple[Discrete, Discrete]) -> float:
    """The error of "say p when p̂ > q̂" at equal priors, summed over every cell."""
    says_p = models[0].table > models[1].table * (1 + 1e-12)  # rounding must not break a tie
    return float(np.where(says_p, q.table, p.table).sum() / 2)
