"""Discrete classes small enough to hold as one joint table, so that everything is exact."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from lrcore.classes.error import check_offset
from lrcore.classes.gaussian import Seed

_TIE = 1e-12  # rounding must not tip a log-ratio of zero
_MOST_BINARY = 20  # variables, which make a million cells


class Discrete:
    """A distribution given by its joint table.

    Parameters
    ----------
    table : positive numbers, one axis a variable; they are scaled to sum to 1

    Examples
    --------
    >>> coins = Discrete([[3, 1], [1, 3]])
    >>> coins
    Discrete: 2 variables, 2 × 2 levels
    >>> coins.table[0]
    array([0.375, 0.125])
    """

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
        if len(upper) > _MOST_BINARY:
            raise ValueError(
                f"a joint table holds at most {_MOST_BINARY} binary variables, not {len(upper)}"
            )
        z = 2.0 * np.indices(shape).reshape(len(upper), -1).T - 1
        energy = ((z @ upper + np.asarray(fields)) * z).sum(axis=1)
        return cls(np.exp(energy - energy.max()).reshape(shape))

    @property
    def dim(self) -> int:
        return self.table.ndim

    def logpdf(self, x: ArrayLike) -> np.ndarray:
        """The log probability of rows of level numbers."""
        return np.log(self.table[tuple(np.moveaxis(np.asarray(x, dtype=np.intp), -1, 0))])

    def sample(self, n: int, seed: Seed = None) -> np.ndarray:
        """An n × d array of level numbers."""
        cells = np.random.default_rng(seed).choice(self.table.size, n, p=self.table.ravel())
        return np.column_stack(np.unravel_index(cells, self.table.shape))

    def __repr__(self) -> str:
        return f"Discrete: {self.dim} variables, {' × '.join(map(str, self.table.shape))} levels"


def expected_log_ratio(p: Discrete, q: Discrete, under: Discrete) -> float:
    """E[ln p/q] for data from `under`."""
    check_same_shape(p, q, under)
    return float(np.vdot(under.table, np.log(p.table) - np.log(q.table)))


def error_probability(
    p: Discrete,
    q: Discrete,
    models: tuple[Discrete, Discrete] | None = None,
    prior: float = 0.5,
    offset: ArrayLike = 0.0,
) -> np.ndarray:
    """The error of "say p when ln p̂/q̂ + ln(prior / (1 − prior)) + offset > 0", for each offset."""
    p_model, q_model = models or (p, q)
    check_same_shape(p, q, p_model, q_model)
    shifts = check_offset(offset, prior)
    ratio = np.log(p_model.table) - np.log(q_model.table)
    errors = [error_of_scores(p, q, ratio + shift, prior) for shift in shifts.flat]
    return np.reshape(errors, shifts.shape)


def error_of_scores(p: Discrete, q: Discrete, scores: np.ndarray, prior: float = 0.5) -> float:
    """The error of saying p in the cells whose score is positive."""
    says_p = scores > _TIE
    return float(prior * np.vdot(p.table, ~says_p) + (1 - prior) * np.vdot(q.table, says_p))


def check_same_shape(*classes: Discrete) -> None:
    shapes = [each.table.shape for each in classes]
    if len(set(shapes)) > 1:
        raise ValueError(f"sizes do not match: the tables have shapes {shapes}")
