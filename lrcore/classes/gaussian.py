"""Gaussian classes: densities, samples and divergences."""

from __future__ import annotations

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from lrcore.helpers.batches import blocks
from lrcore.helpers.lazy import lazy

Seed = int | np.random.Generator | None

_FARTHEST = 1e100  # standard deviations: squares and their sums then stay finite
_ASYMMETRY = 1e-5  # in a correlation, which lets single precision pass


class Gaussian:
    """A normal distribution.

    Parameters
    ----------
    mean : a number, or d of them
    cov : the variance, or the d × d covariance

    Examples
    --------
    >>> Gaussian(0, 4).logpdf([0, 2]).round(4)
    array([-1.6121, -2.1121])

    `mean` and `cov` are kept as read-only arrays; `root` is the Cholesky factor of `cov`.
    """

    def __init__(self, mean: ArrayLike, cov: ArrayLike) -> None:
        self.mean = np.atleast_1d(_numbers(mean, "mean"))
        cov = np.atleast_2d(_numbers(cov, "covariance"))
        if self.mean.ndim != 1 or self.mean.size == 0:
            raise ValueError(f"the mean must be a number or a vector, not shape {self.mean.shape}")
        if cov.shape != (self.dim, self.dim):
            raise ValueError(
                f"sizes do not match: a mean of length {self.dim} needs a "
                f"{self.dim} × {self.dim} covariance, not shape {cov.shape}"
            )
        self.root = _cholesky(cov)
        self.cov = cov / 2 + cov.T / 2
        self.mean.flags.writeable = self.cov.flags.writeable = False

    @classmethod
    def fit(cls, x: ArrayLike, shrinkage: float = 0.0) -> Gaussian:
        """Fit to n × d rows; `shrinkage` in [0, 1] scales the correlations towards zero."""
        rows = _numbers(x, "sample")
        if rows.ndim not in (1, 2) or len(rows) < 2:
            raise ValueError("fitting a Gaussian needs an n × d sample with at least two rows")
        if not 0 <= shrinkage <= 1:
            raise ValueError(f"the shrinkage must be between 0 and 1, not {shrinkage}")
        cov = np.atleast_2d(np.cov(rows, rowvar=False))
        return cls(rows.mean(axis=0), (1 - shrinkage) * cov + shrinkage * np.diag(np.diag(cov)))

    @property
    def dim(self) -> int:
        return len(self.mean)

    @lazy
    def log_det(self) -> float:
        return float(2 * np.log(np.diag(self.root)).sum())

    @lazy
    def whitener(self) -> np.ndarray:
        """The inverse of `root`: it maps x − mean to independent unit normals."""
        spread = np.sqrt(np.diag(self.cov))  # pivoting then cannot depend on the units
        return np.tril(np.linalg.inv(self.root / spread[:, None])) / spread

    def logpdf(self, x: ArrayLike) -> np.ndarray:
        """The log density of points along the last axis; in 1-D, of plain numbers too."""
        points = np.asarray(x, dtype=float)
        if self.dim == 1 and (points.ndim < 2 or points.shape[-1] != 1):
            points = points[..., None]
        if points.shape[-1:] != (self.dim,):
            raise ValueError(
                f"sizes do not match: points need {self.dim} coordinates, not shape {points.shape}"
            )
        rows = points.reshape(-1, self.dim)
        distance = np.empty(len(rows))
        for part in blocks(len(rows), self.dim):
            z = self.whitener @ np.subtract(rows[part].T, self.mean[:, None], order="C")
            distance[part] = np.einsum("in,in->n", z, z)
        constant = self.log_det + self.dim * np.log(2 * np.pi)
        return -0.5 * (distance.reshape(points.shape[:-1]) + constant)

    def sample(self, n: int, seed: Seed = None) -> np.ndarray:
        """An n × d array of draws."""
        return self.mean + np.random.default_rng(seed).standard_normal((n, self.dim)) @ self.root.T

    def __repr__(self) -> str:
        if self.dim <= 3:
            return f"Gaussian({self.mean.tolist()}, {self.cov.tolist()})"
        with np.printoptions(precision=3, threshold=6):
            return f"Gaussian, d = {self.dim}: mean {self.mean}, variances {self.cov.diagonal()}"


class _Frozen(Protocol):
    """SciPy's `norm(…)`, `multivariate_normal(…)` or `Normal(…)`."""

    def entropy(self) -> Any: ...


GaussianLike = Gaussian | _Frozen


def as_gaussian(normal: Any) -> Gaussian:
    """SciPy's normals are known by name, so that SciPy need not be imported."""
    if isinstance(normal, Gaussian):
        return normal
    name = type(getattr(normal, "dist", normal)).__name__
    if name == "norm_gen" and hasattr(normal, "dist"):
        return Gaussian(normal.mean(), normal.var())
    if name in ("Normal", "StandardNormal") and hasattr(normal, "icdf"):
        return Gaussian(normal.mean(), normal.variance())
    if name == "multivariate_normal_frozen":
        return Gaussian(normal.mean, normal.cov)
    if name == "Mixture":
        raise ValueError("a Mixture can only be a true class, with Gaussian `models` beside it")
    raise ValueError(f"expected a Gaussian or one of SciPy's frozen normals, not {name}")


class CorrectionTerms(NamedTuple):
    """The three parts of D_ij. The paper's equations 2 and 3 print only the first two."""

    trace: float
    mean: float
    log_det: float

    @property
    def total(self) -> float:
        return self.trace + self.mean + self.log_det

    @property
    def printed(self) -> float:
        return self.trace + self.mean


def expected_log_ratio(p: Gaussian, q: Gaussian, under: Gaussian) -> float:
    """E[ln p/q] for data from `under`: the paper's D̂(i‖j) when p and q are only models."""
    check_same_size(p, q, under)
    spread_p, distance_p = _mismatch(under, p)
    spread_q, distance_q = _mismatch(under, q)
    return (spread_q - spread_p + (distance_q - distance_p) + (q.log_det - p.log_det)) / 2


def correction_terms(p: Gaussian, q: Gaussian, scale: Any = 1.0) -> CorrectionTerms:
    """D_ij = ½ (D(p‖q) − D(q‖p)), split into its trace, mean and log-determinant terms.

    `scale` multiplies p's covariance first; an array of scales gives arrays of terms.
    """
    check_same_size(p, q)
    spread_pq, distance_pq = _mismatch(p, q)
    spread_qp, distance_qp = _mismatch(q, p)
    return CorrectionTerms(
        (spread_pq * scale - spread_qp / scale) / 4,
        (distance_pq - distance_qp / scale) / 4,
        (q.log_det - p.log_det - p.dim * np.log(scale)) / 2,
    )


def check_same_size(*classes: Gaussian) -> None:
    sizes = [each.dim for each in classes]
    if len(set(sizes)) > 1:
        raise ValueError(f"sizes do not match: the Gaussians have dimensions {sizes}")


def standardised(data: Gaussian, model: Gaussian) -> tuple[np.ndarray, np.ndarray]:
    """A root of `data`'s covariance, and its mean, in coordinates where `model` is N(0, I)."""
    with np.errstate(over="ignore", invalid="ignore"):
        root = model.whitener @ data.root
        mean = model.whitener @ (data.mean - model.mean)
    if not (np.abs(root).max() < _FARTHEST and np.abs(mean).max() < _FARTHEST):
        raise ValueError("the Gaussians are too unlike: the limit is 1e100 standard deviations")
    return root, mean


def _mismatch(data: Gaussian, model: Gaussian) -> tuple[float, float]:
    """tr(Σ_model⁻¹ Σ_data), and the squared Mahalanobis distance between the means."""
    spread, shift = standardised(data, model)
    return float(np.vdot(spread, spread)), float(shift @ shift)


def _numbers(values: ArrayLike, name: str) -> np.ndarray:
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"the {name} must be numbers, in rows of equal length") from None
    if not np.isfinite(array).all():
        raise ValueError(f"the {name} must be finite: it holds NaN or infinity")
    return array


def _cholesky(cov: np.ndarray) -> np.ndarray:
    """Check and factor a covariance through its correlations, so that units do not matter."""
    if (np.diag(cov) <= 0).any():
        raise ValueError("the covariance is not positive definite: a variance is zero or negative")
    spread = np.sqrt(np.diag(cov))
    correlation = cov / spread / spread[:, None]
    if np.abs(correlation - correlation.T).max() > _ASYMMETRY:
        raise ValueError("the covariance is not symmetric")
    try:
        root = np.linalg.cholesky((correlation + correlation.T) / 2)
    except np.linalg.LinAlgError:
        root = np.zeros_like(cov)
    least_unexplained = np.diag(root).min() ** 2  # of a variable, by those before it
    if least_unexplained < 4 * len(cov) * np.finfo(float).eps:
        raise ValueError(
            "the covariance is not positive definite: its correlations are impossible, "
            "or one variable is fixed by the others"
        )
    return spread[:, None] * root
