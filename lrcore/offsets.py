"""Whether adding a constant to a log-ratio helps, for two Gaussian classes and wrong models."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.classes.error import Models, error_of_forms, log_ratio, log_ratio_forms, number_or_array
from lrcore.classes.families import error_probability, kl_correction, kl_divergence
from lrcore.classes.gaussian import Gaussian, correction_terms, expected_log_ratio
from lrcore.helpers.checks import check_count, check_prior
from lrcore.helpers.lazy import lazy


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


class Mark(NamedTuple):
    offset: float
    error: float


class Pass(NamedTuple):
    """One round: its offset and error, and the D̂(i‖j) and D̂(j‖i) that gave the offset."""

    mark: Mark
    estimated: tuple[float, float]


class OffsetStudy:
    """The exact error of ln p̂/q̂ + R + offset on data from p and q, at the offsets that matter.

    Each is a `Mark`. The paper's offset −D̂_ij can be estimated three ways: from the test's own
    answers (`first_pass`, the paper's procedure), from the models alone (`closed_form`), or from
    the true labels (`corrected`, its "cheating" experiment). `plain` is offset 0, `least_squares`
    the paper's α*, and `best` the offset with the least error.

    Parameters
    ----------
    p, q : Gaussian
        The classes that the data come from. `divergences` holds D(p‖q) and D(q‖p).
    models : (p̂, q̂), optional
        By default the true ones. `estimated` holds D̂(i‖j) and D̂(j‖i) under the true labels.
    prior : float
        P(p), strictly between 0 and 1.

    Examples
    --------
    >>> p, q = Gaussian(0, 1), Gaussian(2, 1)
    >>> OffsetStudy(p, q, shifted_models(p, q, 0.5))
    OffsetStudy      offset   error
    plain           +0.0000  0.1877
    first_pass()    -0.4320  0.1683
    closed_form     +0.0000  0.1877
    corrected       -1.0000  0.1587
    least_squares   -1.0000  0.1587
    best            -1.0000  0.1587
    """

    def __init__(
        self, p: Gaussian, q: Gaussian, models: Models | None = None, prior: float = 0.5
    ) -> None:
        if not 0 < prior < 1:
            raise ValueError(f"the prior must lie strictly between 0 and 1, not {prior}")
        self.p, self.q, self.models, self.prior = p, q, models or (p, q), prior
        self.log_odds = check_prior(prior)  # R_ij
        self._shares = np.array([prior, 1 - prior])
        p_model, q_model = self.models
        self.forms = log_ratio_forms(p, q, self.models)
        self.divergences = kl_divergence(p, q), kl_divergence(q, p)
        self.estimated = (
            expected_log_ratio(p_model, q_model, under=p),
            expected_log_ratio(q_model, p_model, under=q),
        )
        self.terms = correction_terms(p, q)
        # E[L] over both classes. The paper's derivation takes it to be 0.
        self.mean_log_ratio = prior * self.divergences[0] - (1 - prior) * self.divergences[1]
        alpha = self.mean_log_ratio - self._shares @ self.forms.mean
        cheating = (self.estimated[1] - self.estimated[0]) / 2
        marks = np.array([0.0, cheating, -kl_correction(p_model, q_model), alpha])
        marks[np.abs(marks) < 1e-12] = 0
        # Where either class's log-ratios lie, a threshold can change the error.
        reach = self.forms.mean + self.forms.spread * np.linspace(-4, 4, 13)[:, None]
        offsets = np.append(marks, -reach - self.log_odds)
        errors = self.errors(offsets)
        self.plain, self.corrected, self.closed_form, self.least_squares = (
            Mark(float(offsets[i]), float(errors[i])) for i in range(4)
        )
        self._scan = offsets, errors

    def errors(self, offsets: ArrayLike) -> np.ndarray:
        return error_of_forms(self.forms, self.prior, offsets)

    def first_pass(self, rounds: int = 1) -> Mark:
        """The paper's procedure on endless data: D̂_ij from the labels that the test itself gives.

        Each further round relabels with the corrected test.
        """
        return self.passes(rounds)[-1].mark

    def passes(self, rounds: int) -> list[Pass]:
        """Rounds 0 (the plain test) to `rounds`, at one integral each."""
        found, estimated = [], (0.0, 0.0)
        for _ in range(check_count(rounds, "rounds", least=0) + 1):
            offset = (estimated[1] - estimated[0]) / 2
            threshold = -self.log_odds - offset
            says, parts = self.forms.minus(threshold).sides()  # [say q or p, under p or q]
            error = self.prior * says[0, 0] + (1 - self.prior) * says[1, 1]
            found.append(Pass(Mark(offset, float(error)), estimated))
            estimated = (0.0, 0.0)  # a class that is never named gets no correction
            if (named := says @ self._shares).all():
                given_q, given_p = (threshold + parts @ self._shares / named).tolist()
                estimated = given_p, -given_q
        return found

    def cost(self, offsets: ArrayLike) -> Any:
        """The paper's 𝓛(α) = E[(L − L̂ − α)²] at each offset α: a parabola, least at α*."""
        alpha, cost = np.asarray(offsets, dtype=float), np.zeros(())
        for share, under in zip(self._shares, (self.p, self.q), strict=True):
            true, model = log_ratio(self.p, self.q, under), log_ratio(*self.models, under)
            curve, slope, constant = (np.subtract(true[i], model[i]) for i in range(3))
            variance = 2 * np.vdot(curve, curve) + slope @ slope
            cost = cost + share * (variance + (np.trace(curve) + constant - alpha) ** 2)
        return number_or_array(cost)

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
        marks = [self.plain, self.corrected, self.least_squares, self.closed_form, *found]
        least = min(mark.error for mark in marks)
        return next(mark for mark in marks if mark.error <= least * (1 + 1e-11))

    def __repr__(self) -> str:
        marks = {"plain": self.plain, "first_pass()": self.first_pass()}
        marks |= {
            n: getattr(self, n) for n in ("closed_form", "corrected", "least_squares", "best")
        }
        lines = [
            f"{name:<14}{offset:+9.4f}  {error:.4g}" for name, (offset, error) in marks.items()
        ]
        return "\n".join(["OffsetStudy      offset   error", *lines])
