"""The exact error of any likelihood-ratio test between Gaussian models, and the J bounds."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.classes.gaussian import (
    Gaussian,
    GaussianLike,
    as_gaussian,
    check_same_size,
    standardised,
)
from lrcore.classes.mixture import Mixture, as_mixture
from lrcore.classes.quadratic import Quadratic
from lrcore.helpers.checks import check_prior

Models = tuple[Gaussian, Gaussian]

_ROUNDING = 3e-14  # models that differ by less than this share are the same model
_NARROWEST = 1e6  # a model so much narrower than a class leaves its log-ratio to rounding


class Evidence(NamedTuple):
    """The exact distribution of the models' log-ratio, on data from p and on data from q.

    Under each Gaussian component of a class it is a quadratic form, so every result is a weighted
    sum over the components. The last axis of a result is the true class: p, then q.
    """

    forms: Quadratic  # one a component, along the last leading axis
    weights: np.ndarray = np.eye(2)  # components × 2: each one's share of p, and of q

    @property
    def mean(self) -> np.ndarray:
        return self.forms.mean @ self.weights

    def under(self, side: int) -> "Evidence":
        """With only the components of p (side 0), or of q (side 1)."""
        squares, linear, constant, repeats = self.forms
        own = self.weights[:, side] > 0
        forms = Quadratic(squares[own], linear[own], constant[..., own], repeats)
        return Evidence(forms, self.weights[own, side])

    def around(self, deviations: ArrayLike) -> np.ndarray:
        """The values that lie so many standard deviations from each component's mean."""
        return (self.forms.mean + np.multiply.outer(deviations, self.forms.spread)).ravel()

    def density(self, value: ArrayLike) -> np.ndarray:
        return self._beyond(value).density() @ self.weights

    def tails(self, threshold: ArrayLike) -> np.ndarray:
        """How often the test says q, and how often it says p, along the first axis."""
        return self._beyond(threshold).tails() @ self.weights

    def sides(self, threshold: ArrayLike) -> np.ndarray:
        """The `tails`, and the part of the mean of (log-ratio − threshold) that lies in each."""
        return self._beyond(threshold).sides() @ self.weights

    def error(self, prior: float, threshold: ArrayLike) -> np.ndarray:
        says_q, says_p = self.tails(threshold)
        return prior * says_q[..., 0] + (1 - prior) * says_p[..., 1]

    def _beyond(self, threshold: ArrayLike) -> Quadratic:
        values = np.asarray(threshold, dtype=float)
        if np.isnan(values).any():
            raise ValueError("a threshold must be a number, not NaN")
        return self.forms.minus(values[..., None])


def model_evidence(
    p: GaussianLike | Mixture,
    q: GaussianLike | Mixture,
    models: tuple[GaussianLike, GaussianLike] | None = None,
) -> Evidence:
    """ln p̂/q̂, whitened and diagonalised under each component of p and of q."""
    p_model, q_model = map(as_gaussian, models or (p, q))
    p, q = as_mixture(p), as_mixture(q)
    components = p.components + q.components
    check_same_size(*components, p_model, q_model)
    forms = [log_ratio(p_model, q_model, under) for under in components]
    curve, slope, constant = map(np.array, zip(*forms, strict=True))
    squares, axes = np.linalg.eigh(curve)
    weights = [(weight, 0) for weight in p.weights] + [(0, weight) for weight in q.weights]
    return Evidence(Quadratic(squares, (slope[:, None] @ axes)[:, 0], constant), np.array(weights))


def gaussian_error(
    p: Gaussian, q: Gaussian, models: Models | None, prior: float, offset: ArrayLike
) -> np.ndarray:
    return model_evidence(p, q, models).error(prior, -check_offset(offset, prior))


def error_bounds(j_divergence: float, prior: float = 0.5) -> tuple[float, float]:
    """Lower and upper bounds on the Bayes error from the true J. They do not bound other tests."""
    lower = min(prior, 1 - prior) * np.exp(-j_divergence) / 2
    upper = np.sqrt(prior * (1 - prior)) * (j_divergence / 4) ** -0.25 if j_divergence else np.inf
    return float(lower), float(upper)


def check_offset(offset: ArrayLike, prior: float) -> np.ndarray:
    """The log prior odds plus each offset."""
    with np.errstate(invalid="ignore"):
        shift = np.asarray(check_prior(prior) + np.asarray(offset, dtype=float))
    if np.isnan(shift).any():
        raise ValueError("the offset must be a number, and finite when the prior is 0 or 1")
    return shift


def number_or_array(values: np.ndarray) -> Any:
    return float(values) if values.ndim == 0 else values


def log_ratio(p: Gaussian, q: Gaussian, under: Gaussian) -> tuple[np.ndarray, np.ndarray, float]:
    """A, b and c of ln p/q = zᵀA z + bᵀz + c, in coordinates where `under` is N(0, I)."""
    map_p, far_p = standardised(under, p)
    map_q, far_q = standardised(under, q)
    curve_p, curve_q = map_p.T @ map_p, map_q.T @ map_q
    size = np.sqrt(np.diag(curve_p) + np.diag(curve_q))
    if size.max() > _NARROWEST:
        raise ValueError(
            "the Gaussians are too unlike for an exact error: in any direction, their standard "
            f"deviations may differ {_NARROWEST:,.0f} times at most"
        )
    distance = far_p @ far_p + far_q @ far_q
    curve = _without_rounding(curve_q - curve_p, np.outer(size, size))
    slope = _without_rounding(far_q @ map_q - far_p @ map_p, size * np.sqrt(distance))
    constant = ((far_q - far_p) @ (far_q + far_p) + (q.log_det - p.log_det)) / 2
    return curve / 2, slope, constant if curve.any() or slope.any() else 0.0


def _without_rounding(difference: np.ndarray, size: np.ndarray) -> np.ndarray:
    """A test has no scale, so rounding noise left in it would act as a real test."""
    return np.where(np.abs(difference) > _ROUNDING * size, difference, 0.0)
