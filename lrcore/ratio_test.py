"""The likelihood-ratio test between two Gaussian models: its rates, threshold and exponents.

"Say p" is the alarm: a miss says q on data from p, and a false alarm says p on data from q.
"""

from itertools import combinations_with_replacement
from math import comb, lgamma
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.classes.error import Evidence, model_evidence, number_or_array
from lrcore.classes.gaussian import GaussianLike, as_gaussian, check_same_size, standardised
from lrcore.classes.mixture import Mixture
from lrcore.classes.quadratic import Quadratic
from lrcore.helpers.checks import check_count, check_prior
from lrcore.helpers.lazy import lazy
from lrcore.helpers.printing import brief

_MOST_TERMS = 100_000  # in all the forms of a mixture's summed evidence: about a second a rate
_HALVINGS = 52  # one for each binary digit of a float


@brief
class Rates(NamedTuple):
    """P(say q | p) and P(say p | q): numbers, or arrays shaped as the thresholds."""

    miss: Any
    false_alarm: Any


@brief
class Decay(NamedTuple):
    """For each number of observations: Pr(err), and the miss rate of Neyman and Pearson's test."""

    error: np.ndarray
    miss: np.ndarray


class RatioTest:
    """Say p when ln p̂/q̂, summed over independent observations, exceeds a threshold. All exact.

    Parameters
    ----------
    p, q : Gaussian, or one of SciPy's frozen normals
        The classes that the data come from. With `models`, each may be a Mixture.
    models : (p̂, q̂), optional
        The densities that the test believes; by default the true ones.
    observations : int
        How many draws of one class the test sees.

    Examples
    --------
    >>> from lrcore import Gaussian
    >>> test = RatioTest(Gaussian(2, 1), Gaussian(0, 1))
    >>> test
    RatioTest on 1 observation: AUC 0.9214; at threshold 0, miss 0.1587, false alarm 0.1587
    >>> round(test.rates(test.threshold_at(0.05)).miss, 4)
    0.3612
    """

    def __init__(
        self,
        p: GaussianLike | Mixture,
        q: GaussianLike | Mixture,
        models: tuple[GaussianLike, GaussianLike] | None = None,
        observations: int = 1,
    ) -> None:
        self.observations = check_count(observations, "observations")
        self._one = model_evidence(p, q, models)
        self.evidence = _summed(self._one, observations)

    def rates(self, threshold: ArrayLike) -> Rates:
        """The miss and false-alarm rates at one threshold or many: the ROC."""
        says_q, says_p = self.evidence.tails(threshold)
        return Rates(number_or_array(says_q[..., 0]), number_or_array(says_p[..., 1]))

    def densities(self, value: ArrayLike) -> tuple[Any, Any]:
        """The density of the summed log-ratio at each value: under p, and under q."""
        density = self.evidence.density(value)
        return number_or_array(density[..., 0]), number_or_array(density[..., 1])

    def threshold_at(self, false_alarm: ArrayLike) -> Any:
        """Neyman and Pearson's threshold: the one with this false-alarm rate, or with each."""
        return number_or_array(_threshold_at(self.evidence, false_alarm))

    def error(self, prior: float = 0.5) -> float:
        """Pr(err) at the Bayes threshold for equal costs, where `prior` is P(p)."""
        return float(self.evidence.error(prior, -check_prior(prior)))

    def by_observations(
        self, counts: ArrayLike, prior: float = 0.5, false_alarm: float = 0.05
    ) -> Decay:
        """`error(prior)`, and the miss rate at `false_alarm`, for each number of observations.

        With the true densities they fall at the rates `chernoff_information` and D(q‖p).
        """
        numbers = [check_count(n, "observations") for n in np.ravel(counts)]
        # Gaussian classes take every count in one integral.
        batches = numbers if _is_mixed(self._one) else [numbers]
        sums = [_summed(self._one, batch) for batch in batches]
        errors = [each.error(prior, -check_prior(prior)) for each in sums]
        misses = [each.under(0).tails(_threshold_at(each, false_alarm))[0] for each in sums]
        return Decay(np.ravel(errors), np.ravel(misses))

    @lazy
    def auc(self) -> float:
        """The area under the ROC: the chance that data from p score higher than data from q."""
        (squares, linear, constant, repeats), weights = self.evidence
        chances = np.outer(*weights.T)
        of_p, of_q = chances.nonzero()  # every pair of a component of p and one of q
        gaps = Quadratic(
            np.hstack([squares[of_p], -squares[of_q]]),
            np.hstack([linear[of_p], linear[of_q]]),
            constant[of_p] - constant[of_q],
            repeats,
        )
        return float(np.where(gaps.spread > 0, gaps.tails()[1], 0.5) @ chances[of_p, of_q])

    @property
    def span(self) -> tuple[float, float]:
        """The thresholds within four standard deviations of any component's mean log-ratio."""
        ends = self.evidence.around([-4, 4])
        return float(ends.min()), float(ends.max())

    def __repr__(self) -> str:
        miss, false_alarm = self.rates(0)
        noun = "observation" if self.observations == 1 else "observations"
        return (
            f"RatioTest on {self.observations} {noun}: AUC {self.auc:.4g}; "
            f"at threshold 0, miss {miss:.4g}, false alarm {false_alarm:.4g}"
        )


def bayes_threshold(
    prior: float = 0.5, miss_cost: float = 1.0, false_alarm_cost: float = 1.0
) -> float:
    """The threshold on the true log-ratio with the least expected cost, where `prior` is P(p).

    >>> round(bayes_threshold(prior=0.1, miss_cost=3), 4)  # ln 3
    1.0986
    """
    if not (0 < miss_cost < np.inf and 0 < false_alarm_cost < np.inf):
        raise ValueError(f"costs must be positive numbers, not {miss_cost} and {false_alarm_cost}")
    return float(np.log(false_alarm_cost / miss_cost) - check_prior(prior))


def chernoff_information(p: GaussianLike, q: GaussianLike) -> float:
    """The largest −ln ∫ pˢ q¹⁻ˢ, in nats: the Bayes error on n observations falls as exp(−n C).

    Parameters
    ----------
    p, q : Gaussian, or one of SciPy's frozen normals

    Examples
    --------
    >>> from lrcore import Gaussian
    >>> round(chernoff_information(Gaussian(0, 4), Gaussian(1, 1)), 7)
    0.1721167
    """
    pair = _side_by_side(p, q)
    low, high = 0.0, 1.0
    for _ in range(5):  # it is concave in s, and each scan narrows s 32 times
        s = np.linspace(low, high, 65)
        exponents = _exponents(*pair, s[:, None])
        low, high = s.take(exponents.argmax() + np.array([-1, 1]), mode="clip")
    return float(exponents.max())


def bhattacharyya_distance(p: GaussianLike, q: GaussianLike) -> float:
    """−ln ∫ √(p q), in nats: Chernoff's exponent at s = ½, so never more than his information."""
    return float(_exponents(*_side_by_side(p, q), 0.5))


def _side_by_side(p: GaussianLike, q: GaussianLike) -> tuple[np.ndarray, np.ndarray]:
    """p's variances and mean, in coordinates where q is N(0, I) and p's are independent too."""
    p, q = as_gaussian(p), as_gaussian(q)
    check_same_size(p, q)
    root, mean = standardised(p, q)
    axes, spreads, _ = np.linalg.svd(root)
    return spreads**2, mean @ axes


def _exponents(variances: np.ndarray, mean: np.ndarray, s: np.ndarray | float) -> np.ndarray:
    blend = s + (1 - s) * variances
    terms = s * (1 - s) * mean**2 / blend + np.log(blend) - (1 - s) * np.log(variances)
    return np.maximum(terms.sum(axis=-1) / 2, 0)


def _is_mixed(evidence: Evidence) -> bool:
    return len(evidence.weights) > 2


def _summed(one: Evidence, count: Any) -> Evidence:
    """The evidence in `count` independent observations. Gaussian classes take many counts at once.

    From a mixture, each way to share the observations among its components is a new component.
    """
    squares, linear, constant, _ = one.forms
    if not _is_mixed(one):
        repeats = np.array(count)[..., None]
        return Evidence(Quadratic(squares, linear, repeats * constant, repeats))

    ways, weights = [], []
    for side, shares in zip(np.eye(2), one.weights.T, strict=True):
        members = np.flatnonzero(shares)
        if comb(count + len(members) - 1, count) * count * squares.shape[1] > _MOST_TERMS:
            raise ValueError(f"{count} observations are too many for so large a mixture")
        for way in combinations_with_replacement(members, count):
            log_orders = lgamma(count + 1) - sum(lgamma(n + 1) for n in np.bincount(way))
            ways.append(way)
            weights.append(side * np.exp(log_orders + np.log(shares.take(way)).sum()))
    chosen = np.array(ways)
    squares, linear = (part[chosen].reshape(len(ways), -1) for part in (squares, linear))
    return Evidence(Quadratic(squares, linear, constant[chosen].sum(axis=1)), np.array(weights))


def _threshold_at(evidence: Evidence, false_alarm: ArrayLike) -> np.ndarray:
    """A mixture's threshold lies between those of its components, and is found by halving."""
    level = np.asarray(false_alarm, dtype=float)
    if not ((level >= 0) & (level <= 1)).all():
        raise ValueError(f"a false-alarm rate must be between 0 and 1, not {level}")
    under_q = evidence.under(1)
    own = under_q.forms.exceeded(level[..., None])
    low, high = own.min(axis=-1), own.max(axis=-1)
    for _ in range(_HALVINGS if (low < high).any() else 0):
        middle = (low + high) / 2
        too_low = under_q.tails(middle)[1] > level
        low, high = np.where(too_low, (middle, high), (low, middle))
    return high
