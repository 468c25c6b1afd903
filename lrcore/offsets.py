"""Whether adding a constant to a log-ratio helps, for two Gaussian classes and wrong models."""

from typing import NamedTuple

import numpy as np

from lrcore.error import Models, error_of_forms, error_probability, log_ratio_forms
from lrcore.gaussian import Gaussian, correction_terms, expected_log_ratio, kl_divergence
from lrcore.lazy import lazy


def fitted_models(p: Gaussian, q: Gaussian, samples: int, seed: int = 0) -> Models:
    """Each class fitted to its own samples: at least d + 2, or there would be no density."""
    count = max(samples, p.dim + 2)
    return Gaussian.fit(p.sample(count, 2 * seed)), Gaussian.fit(q.sample(count, 2 * seed + 1))


def diagonal_models(p: Gaussian, q: Gaussian) -> Models:
    p_model, q_model = (Gaussian(c.mean, np.diag(np.diag(c.cov))) for c in (p, q))
    return p_model, q_model


def shifted_models(p: Gaussian, q: Gaussian, shift: float, scale: float = 1.0) -> Models:
    """Both classes as another population has them: stretched by `scale` about their midpoint, and
    moved `shift` pooled standard deviations in the direction from p to q."""
    pooled = Gaussian((p.mean + q.mean) / 2, (p.cov + q.cov) / 2)
    gap = q.mean - p.mean
    distance = np.linalg.norm(pooled.whitener @ gap)
    origin = pooled.mean + shift * (gap / distance if distance else pooled.root[:, 0])
    p_model, q_model = (
        Gaussian(origin + scale * (c.mean - pooled.mean), scale**2 * c.cov) for c in (p, q)
    )
    return p_model, q_model


def correction_by_ratio(p: Gaussian, q: Gaussian, ratios: np.ndarray) -> np.ndarray:
    """2 × n: D_ij, and the paper's printed form, as p's covariance is rescaled until its variance
    ratio to q (see `variance_ratio`) takes each value."""
    terms = correction_terms(p, q, ratios / variance_ratio(p, q))
    return np.array([terms.total, terms.printed])


def variance_ratio(p: Gaussian, q: Gaussian) -> float:
    """σ_p² / σ_q², or its geometric mean over directions."""
    return float(np.exp((p.log_det - q.log_det) / p.dim))


class Mark(NamedTuple):
    offset: float
    error: float


class OffsetStudy:
    """The exact error of ln p̂/q̂ + R + offset on data from p and q, at the offsets that matter.

    `plain` is offset 0, `corrected` the paper's −D̂_ij, `least_squares` its α*, and `best` the
    error-minimising one. `estimated` holds D̂(i‖j) and D̂(j‖i), averaged under the true classes.
    """

    def __init__(
        self, p: Gaussian, q: Gaussian, models: Models | None = None, prior: float = 0.5
    ) -> None:
        self.p, self.q, self.models, self.prior = p, q, models or (p, q), prior
        p_model, q_model = self.models
        self.forms = log_ratio_forms(p, q, self.models)
        self.divergences = kl_divergence(p, q), kl_divergence(q, p)
        self.estimated = (
            expected_log_ratio(p_model, q_model, under=p),
            expected_log_ratio(q_model, p_model, under=q),
        )
        self.terms = correction_terms(p, q)
        alpha = np.subtract(self.divergences, self.estimated) @ [prior, prior - 1]
        marks = np.array([0.0, (self.estimated[1] - self.estimated[0]) / 2, alpha])
        marks[np.abs(marks) < 1e-12] = 0
        # Where either class's log-ratios lie, a threshold can change the error.
        reach = self.forms.mean + self.forms.spread * np.linspace(-4, 4, 13)[:, None]
        offsets = np.append(marks, -reach - self.log_odds)
        errors = self.errors(offsets)
        self.plain, self.corrected, self.least_squares = (
            Mark(float(offsets[i]), float(errors[i])) for i in range(3)
        )
        self._scan = offsets, errors

    @property
    def log_odds(self) -> float:
        """R_ij."""
        return float(np.log(self.prior / (1 - self.prior)))

    def errors(self, offsets: np.ndarray) -> np.ndarray:
        return error_of_forms(self.forms, self.prior, offsets)

    @lazy
    def bayes_error(self) -> float:
        return error_probability(self.p, self.q, prior=self.prior)

    @lazy
    def best(self) -> Mark:
        """Two finer scans about the least error, then the vertex of a parabola."""
        offsets, first = np.unique(self._scan[0].round(9), return_index=True)
        errors = self._scan[1][first]
        for _ in range(2):
            low, high = offsets.take(errors.argmin() + np.array([-1, 1]), mode="clip")
            offsets = np.linspace(low, high, 17)
            errors = self.errors(offsets)
        i = int(errors.argmin())
        found = [Mark(float(offsets[i]), float(errors[i]))]
        if 0 < i < 16 and (bend := errors[i - 1] - 2 * errors[i] + errors[i + 1]) > 0:
            step = (errors[i - 1] - errors[i + 1]) / bend * (offsets[1] - offsets[0]) / 2
            found.append(Mark(float(offsets[i] + step), float(self.errors(offsets[i] + step))))
        marks = [self.plain, self.corrected, self.least_squares, *found]
        least = min(mark.error for mark in marks)
        return next(mark for mark in marks if mark.error <= least * (1 + 1e-11))

    def histograms(self, bins: int = 40) -> tuple[np.ndarray, np.ndarray]:
        """Bin edges for ln p̂/q̂ + R, and (bins × 2) the exact share of p and of q in each bin."""
        reach = self.forms.mean + self.log_odds + self.forms.spread * np.array([[-3], [3]])
        edges = np.linspace(min(reach.min(), -1), max(reach.max(), 1), bins + 1)
        shifted = self.forms.constant + self.log_odds - edges[:, None]
        return edges, np.diff(self.forms._replace(constant=shifted).tails()[0], axis=0)
