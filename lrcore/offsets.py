"""Whether adding a constant to a log-ratio helps, for two classes and wrong Gaussian models."""

import operator
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.classes.error import (
    Evidence,
    Models,
    check_offset,
    log_ratio,
    model_evidence,
    number_or_array,
)
from lrcore.classes.families import error_probability, kl_correction, kl_divergence
from lrcore.classes.gaussian import CorrectionTerms, Gaussian, as_gaussian, correction_terms
from lrcore.classes.mixture import MOST_INTEGRATED, Mixture, TrueClass, lattice
from lrcore.helpers.checks import check_count, check_prior
from lrcore.helpers.lazy import lazy

# Each component's weight, its mean in standard deviations towards the rival, and its variance.
SHAPES: dict[str, tuple[list[float], ...]] = {
    "outliers": ([0.8, 0.2], [0, -4], [1, 4]),
    "skew": ([0.55, 0.3, 0.15], [-0.4, 0.6, 2], [0.5, 1, 2]),
    "hump": ([0.65, 0.35], [0, -3], [1, 0.3]),
}

_ROUNDING = 1e-12  # a smaller offset is 0, and errors this close are equal
# The first scan for the least error, in standard deviations: a log-ratio's tails can be long.
_DEVIATIONS = np.sinh(np.linspace(-4, 4, 13))
_DOUBTED = 2, 1, 0  # in each finer scan, the gaps that are searched besides those at the least
_CUTS = np.arange(1, 6)[:, None] / 6  # across each gap


def fitted_models(p: TrueClass, q: TrueClass, samples: int, seed: int = 0) -> Models:
    """Each class fitted to its own `training_rows`."""
    p_model, q_model = map(Gaussian.fit, training_rows(p, q, samples, seed))
    return p_model, q_model


def training_rows(p: TrueClass, q: TrueClass, samples: int, seed: int = 0) -> list[np.ndarray]:
    """Rows of each class: at least d + 2, or a Gaussian fitted to them would have no density."""
    count = max(samples, p.dim + 2)
    return [p.sample(count, 2 * seed), q.sample(count, 2 * seed + 1)]


def diagonal_models(p: TrueClass, q: TrueClass) -> Models:
    p_model, q_model = (Gaussian(c.mean, np.diag(np.diag(c.cov))) for c in (p, q))
    return p_model, q_model


def shifted_models(p: TrueClass, q: TrueClass, shift: float, scale: float = 1.0) -> Models:
    """Both classes as another population has them: stretched by `scale` about their midpoint, and
    moved `shift` pooled standard deviations in the direction from p to q."""
    pooled = Gaussian((p.mean + q.mean) / 2, (p.cov + q.cov) / 2)
    origin = pooled.mean + shift * _one_deviation(pooled, q.mean - p.mean)
    p_model, q_model = (
        Gaussian(origin + scale * (c.mean - pooled.mean), scale**2 * c.cov) for c in (p, q)
    )
    return p_model, q_model


def reshaped(p: Gaussian, rival: Gaussian, shape: str) -> Mixture:
    """p with one of `SHAPES`: outliers or a second hump away from its rival, or skew towards it."""
    if shape not in SHAPES:
        raise ValueError(f"the shape must be one of {', '.join(SHAPES)}, not {shape!r}")
    weights, means, variances = SHAPES[shape]
    p = as_gaussian(p)
    step = _one_deviation(p, rival.mean - p.mean)
    parts = zip(means, variances, strict=True)
    return Mixture(weights, [Gaussian(p.mean + far * step, wide * p.cov) for far, wide in parts])


def _one_deviation(p: Gaussian, direction: np.ndarray) -> np.ndarray:
    """A step of one of p's standard deviations: along `direction`, or if that is zero along any."""
    length = np.linalg.norm(p.whitener @ direction)
    return direction / length if length else p.root[:, 0]


class Mark(NamedTuple):
    offset: float
    error: float


class Pass(NamedTuple):
    """One round: its offset and error, and the D̂(i‖j) and D̂(j‖i) that gave the offset."""

    mark: Mark
    estimated: tuple[float, float]


class OffsetStudy:
    """The exact error of ln p̂/q̂ + R̂ + offset on data from p and q, at the offsets that matter.

    Each is a `Mark`. The paper's offset −D̂_ij can be estimated three ways: from the test's own
    answers (`first_pass`, the paper's procedure), from the models alone (`closed_form`), or from
    the true labels (`corrected`, its "cheating" experiment). `plain` is offset 0, `least_squares`
    the paper's α*, and `best` the offset with the least error.

    Parameters
    ----------
    p, q : Gaussian, or with `models` a Mixture
        The classes that the data come from. `divergences` holds D(p‖q) and D(q‖p).
    models : (p̂, q̂), optional
        By default the true ones. `estimated` holds D̂(i‖j) and D̂(j‖i) under the true labels.
    prior : float
        P(p), strictly between 0 and 1.
    assumed_prior : float, optional
        The P(p) that the test believes, if it is not the true one.

    Notes
    -----
    `divergences`, `bayes_error`, `least_squares` and `cost` need the true log-ratio. That of a
    Mixture is integrated in one or two dimensions. In more, `knows_truth` is False, and they
    raise a ValueError.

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

    rough = False  # for a moving picture: a Mixture's true log-ratio is integrated at few points

    def __init__(
        self,
        p: TrueClass,
        q: TrueClass,
        models: Models | None = None,
        prior: float = 0.5,
        assumed_prior: float | None = None,
    ) -> None:
        self.p, self.q = p, q
        self.prior = prior
        self.assumed_prior = prior if assumed_prior is None else assumed_prior
        for name, value in (("prior", prior), ("assumed prior", self.assumed_prior)):
            if not 0 < value < 1:
                raise ValueError(f"the {name} must lie strictly between 0 and 1, not {value}")
        p_model, q_model = map(as_gaussian, models or (p, q))
        self.models = p_model, q_model
        self.evidence = model_evidence(p, q, self.models)

        self.log_odds = check_prior(self.assumed_prior)  # R̂
        self.true_log_odds = check_prior(prior)  # R
        under_p, under_q = self.evidence.mean.tolist()
        self.estimated = under_p, -under_q
        self._shares = np.array([prior, 1 - prior])
        self._mixed = isinstance(p, Mixture) or isinstance(q, Mixture)
        self.knows_truth = not self._mixed or p.dim <= MOST_INTEGRATED

    def errors(self, offsets: ArrayLike) -> np.ndarray:
        return self.evidence.error(self.prior, -check_offset(offsets, self.assumed_prior))

    @lazy
    def plain(self) -> Mark:
        return self._mark(0.0)

    @lazy
    def corrected(self) -> Mark:
        return self._mark(-self.evidence.mean.mean())

    @lazy
    def closed_form(self) -> Mark:
        return self._mark(-kl_correction(*self.models))

    @lazy
    def least_squares(self) -> Mark:
        return self._mark(self.alpha)

    @property
    def alpha(self) -> float:
        """α* = E[L + R] − E[L̂ + R̂], over both classes."""
        believed = self._shares @ self.evidence.mean + self.log_odds
        return float(self.mean_log_ratio + self.true_log_odds - believed)

    def first_pass(self, rounds: int = 1) -> Mark:
        """The paper's procedure on endless data: D̂_ij from the labels that the test itself gives.

        Each further round relabels with the corrected test.
        """
        return self.passes(rounds)[-1].mark

    def passes(self, rounds: int) -> list[Pass]:
        """Rounds 0 (the plain test) to `rounds`, at one integral each."""
        endless = first_passes(self.evidence, self.prior, self.log_odds)
        return [
            Pass(Mark(float(offset), float(error)), (float(for_p), float(for_q)))
            for offset, error, for_p, for_q in islice(endless, check_count(rounds, "rounds", 0) + 1)
        ]

    @lazy
    def best(self) -> Mark:
        """The error can have several dips, so each scan also cuts up the gaps that may hide one.

        Misses fall with the offset and false alarms rise, so no error within a gap is under the
        misses at its top plus the false alarms at its bottom.
        """
        first = -self.evidence.around(_DEVIATIONS) - self.log_odds
        known = self._mistakes(np.union1d([0, 1], first.round(9)))
        for doubted in _DOUBTED:
            offsets, misses, alarms = known[np.unique(known[:, 0], return_index=True)[1]].T
            errors, widths = misses + alarms, np.diff(offsets)
            beside = (errors.argmin() - np.array([1, 0])).clip(0, len(widths) - 1)
            gaps = np.union1d(beside, (misses[1:] + alarms[:-1]).argsort()[:doubted])
            cuts = offsets[gaps] + _CUTS * widths[gaps]
            slopes, middles = np.diff(errors) / widths, offsets[1:] - widths / 2
            level = np.interp(0, slopes[beside], middles[beside])  # a parabola's vertex
            known = np.vstack([known, self._mistakes(np.append(cuts, level))])

        # The smallest offset wins a tie, so that exact models are best at exactly 0.
        offsets, errors = known[:, 0], known[:, 1:].sum(axis=1)
        tied = errors <= errors.min() * (1 + 10 * _ROUNDING)
        found = np.where(tied, abs(offsets), np.inf).argmin()
        return Mark(float(offsets[found]), float(errors[found]))

    def _mistakes(self, offsets: np.ndarray) -> np.ndarray:
        """A row an offset: itself, and the shares of all cases that are misses and false alarms."""
        rates = self.evidence.tails(-offsets - self.log_odds).diagonal(0, 0, -1)
        return np.column_stack([offsets, rates * self._shares])

    @lazy
    def divergences(self) -> tuple[float, float]:
        if not self._mixed:
            p, q = self._gaussians
            return kl_divergence(p, q), kl_divergence(q, p)
        under_p, under_q = (float(masses @ ratio) for _, masses, ratio in self._lattices)
        return under_p, -under_q

    @property
    def terms(self) -> CorrectionTerms:
        """The parts of the true D_ij, for Gaussian classes."""
        return correction_terms(*self._gaussians)

    @property
    def mean_log_ratio(self) -> float:
        """E[L] over both classes. The paper's derivation takes it to be 0."""
        for_p, for_q = self.divergences
        return self.prior * for_p - (1 - self.prior) * for_q

    @lazy
    def bayes_error(self) -> float:
        if not self._mixed:
            return error_probability(self.p, self.q, prior=self.prior)
        # At each point, the Bayes test errs with the smaller of the two posteriors.
        errors = [
            masses @ np.exp(-np.logaddexp(0, abs(ratio + self.true_log_odds)))
            for _, masses, ratio in self._lattices
        ]
        # The lattice's rounding must not lift it over a test that is all but Bayes' own.
        return min(float(self._shares @ errors), self.plain.error)

    def cost(self, offsets: ArrayLike) -> Any:
        """The paper's 𝓛(α) = E[(L + R − L̂ − R̂ − α)²] at each offset α: a parabola, least at α*."""
        means, variances = np.transpose([self._misfit(side) for side in (0, 1)])
        gaps = means + self.true_log_odds - self.log_odds - np.expand_dims(offsets, -1)
        return number_or_array((variances + gaps**2) @ self._shares)

    def _misfit(self, side: int) -> tuple[float, float]:
        """The mean and the variance of L − L̂ under p (side 0) or q (side 1)."""
        if self._mixed:
            points, masses, ratio = self._lattices[side]
            misfit = ratio - self.models[0].logpdf(points) + self.models[1].logpdf(points)
            return masses @ misfit, masses @ (misfit - masses @ misfit) ** 2
        truth = self._gaussians
        true = log_ratio(*truth, truth[side])
        believed = log_ratio(*self.models, truth[side])
        curve, slope, constant = map(operator.sub, true, believed)
        return np.trace(curve) + constant, 2 * np.vdot(curve, curve) + slope @ slope

    @property
    def _gaussians(self) -> Models:
        return as_gaussian(self.p), as_gaussian(self.q)

    @lazy
    def _lattices(self) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each class: points, their masses, and the true log-ratio at each."""
        lattices = (lattice(each, self.rough) for each in (self.p, self.q))
        return [(x, masses, self.p.logpdf(x) - self.q.logpdf(x)) for x, masses in lattices]

    def _mark(self, offset: float) -> Mark:
        offset = float(_settled(offset))
        return Mark(offset, float(self.errors(offset)))

    def __repr__(self) -> str:
        marks = {
            "plain": self.plain,
            "first_pass()": self.first_pass(),
            "closed_form": self.closed_form,
            "corrected": self.corrected,
        }
        if self.knows_truth:
            marks["least_squares"] = self.least_squares
        marks["best"] = self.best
        lines = [f"{name:<14}{mark.offset:+9.4f}  {mark.error:.4g}" for name, mark in marks.items()]
        return "\n".join(["OffsetStudy      offset   error", *lines])


def first_passes(evidence: Evidence, prior: float, log_odds: float) -> Iterator[tuple[Any, ...]]:
    """Each round's offset, error, D̂(i‖j) and D̂(j‖i), for one test or a stack of them."""
    shares = prior, 1 - prior
    for_p = for_q = np.zeros(())
    while True:
        offset = _settled((for_q - for_p) / 2)
        threshold = -log_odds - offset
        # Each is indexed by [the test's answer, q then p; the true class, p then q].
        chances, partial_means = evidence.sides(threshold)
        yield offset, chances.diagonal(0, 0, -1) @ shares, for_p, for_q

        named = chances @ shares
        with np.errstate(invalid="ignore", divide="ignore"):
            given_q, given_p = threshold + partial_means @ shares / named
        # A class that is never named gets no correction.
        for_p, for_q = np.where(named.all(axis=0), (given_p, -given_q), 0.0)


def _settled(offset: Any) -> Any:
    return np.where(abs(offset) > _ROUNDING, offset, 0.0)
