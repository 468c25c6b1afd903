"""The exact error of any likelihood-ratio test between Gaussian models, and the J bounds."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lrcore.gaussian import Gaussian, check_same_size
from lrcore.quadratic import Quadratic

Models = tuple[Gaussian, Gaussian]

_ROUNDING = 3e-14  # models that differ by less than this share are the same model


def error_probability(
    p: Gaussian,
    q: Gaussian,
    models: Models | None = None,
    prior: float = 0.5,
    offset: ArrayLike = 0.0,
) -> Any:
    """The error of "say p when ln p̂/q̂ + ln(prior / (1 − prior)) + offset > 0" on data from p, q.

    `models` is (p̂, q̂), by default (p, q), and `prior` is P(p). One offset gives a float; an array
    of offsets gives an array.
    """
    error = error_of_forms(log_ratio_forms(p, q, models), prior, offset)
    return float(error) if error.ndim == 0 else error


def error_probabilities(
    p: Gaussian, q: Gaussian, tests: Iterable[Models], prior: float = 0.5
) -> np.ndarray:
    """`error_probability` for many pairs of models, integrated together."""
    forms = [log_ratio_forms(p, q, models) for models in tests]
    stacked = Quadratic(*(np.stack(part) for part in zip(*forms, strict=True)))
    return error_of_forms(stacked, prior)


def error_bounds(j_divergence: float, prior: float = 0.5) -> tuple[float, float]:
    """Lower and upper bounds on the Bayes error from the true J. They do not bound other tests."""
    lower = min(prior, 1 - prior) * np.exp(-j_divergence) / 2
    upper = np.sqrt(prior * (1 - prior)) * (j_divergence / 4) ** -0.25 if j_divergence else np.inf
    return float(lower), float(upper)


def log_ratio_forms(p: Gaussian, q: Gaussian, models: Models | None = None) -> Quadratic:
    """ln p̂/q̂ as two quadratic forms along the last leading axis: under p, then under q."""
    p_model, q_model = (p, q) if models is None else models
    check_same_size(p, q, p_model, q_model)
    forms = [_log_ratio(p_model, q_model, under) for under in (p, q)]
    return Quadratic(*(np.stack(part) for part in zip(*forms, strict=True)))


def error_of_forms(forms: Quadratic, prior: float = 0.5, offset: ArrayLike = 0.0) -> np.ndarray:
    """The error of the tests whose log-ratios are `forms`, laid out as `log_ratio_forms` does."""
    if not 0 <= prior <= 1:
        raise ValueError(f"the prior must be a probability between 0 and 1, not {prior}")
    with np.errstate(divide="ignore", invalid="ignore"):
        shift = np.log(prior) - np.log(1 - prior) + np.asarray(offset, dtype=float)
    if np.isnan(shift).any():
        raise ValueError("the offset must be a number, and finite when the prior is 0 or 1")
    says_q, says_p = forms._replace(constant=forms.constant + shift[..., None]).tails()
    return prior * says_q[..., 0] + (1 - prior) * says_p[..., 1]


def _log_ratio(p: Gaussian, q: Gaussian, under: Gaussian) -> Quadratic:
    """ln p/q in coordinates where `under` is N(0, I) and the form is diagonal."""
    map_p, map_q = p.whitener @ under.root, q.whitener @ under.root
    far_p, far_q = p.whitener @ (under.mean - p.mean), q.whitener @ (under.mean - q.mean)
    curve_p, curve_q = map_p.T @ map_p, map_q.T @ map_q
    size = np.sqrt(np.diag(curve_p) + np.diag(curve_q))
    distance = far_p @ far_p + far_q @ far_q
    curve = _without_rounding(curve_q - curve_p, np.outer(size, size))
    slope = _without_rounding(far_q @ map_q - far_p @ map_p, size * np.sqrt(distance))
    constant = np.asarray((far_q - far_p) @ (far_q + far_p) + (q.log_det - p.log_det)) / 2
    if not curve.any() and not slope.any():
        return Quadratic(slope, slope, np.zeros(()))
    squares, axes = np.linalg.eigh(curve / 2)
    return Quadratic(squares, slope @ axes, constant)


def _without_rounding(difference: np.ndarray, size: np.ndarray) -> np.ndarray:
    """A test has no scale, so rounding noise left in it would act as a real test."""
    return np.where(np.abs(difference) > _ROUNDING * size, difference, 0.0)
