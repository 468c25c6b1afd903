"""The likelihood-ratio test between two Gaussian classes: its rates, threshold and exponents.

"Say p" is the alarm: a miss says q on data from p, and a false alarm says p on data from q.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.classes.error import error_of_forms, log_ratio_forms, number_or_array
from lrcore.classes.gaussian import GaussianLike, as_gaussian, check_same_size, standardised
from lrcore.classes.quadratic import Quadratic
from lrcore.helpers.checks import check_count, check_prior
from lrcore.helpers.lazy import lazy
from lrcore.helpers.printing import brief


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
        The classes that the data come from.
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
        p: GaussianLike,
        q: GaussianLike,
        models: tuple[GaussianLike, GaussianLike] | None = None,
        observations: int = 1,
    ) -> None:
        self.observations = check_count(observations, "observations")
        self._one = log_ratio_forms(p, q, models)
        self._forms = self._summed(np.array(observations))

    def rates(self, threshold: ArrayLike) -> Rates:
        """The miss and false-alarm rates at one threshold or many: the ROC."""
        says_q, says_p = self._from(threshold).tails()
        return Rates(number_or_array(says_q[..., 0]), number_or_array(says_p[..., 1]))

    def densities(self, value: ArrayLike) -> tuple[Any, Any]:
        """The density of the summed log-ratio at each value: under p, and under q."""
        density = self._from(value).density()
        return number_or_array(density[..., 0]), number_or_array(density[..., 1])

    def threshold_at(self, false_alarm: ArrayLike) -> Any:
        """Neyman and Pearson's threshold: the one with this false-alarm rate, or with each."""
        return number_or_array(_thresholds(self._forms, false_alarm))

    def error(self, prior: float = 0.5) -> float:
        """Pr(err) at the Bayes threshold for equal costs, where `prior` is P(p)."""
        return float(error_of_forms(self._forms, prior))

    def by_observations(
        self, counts: ArrayLike, prior: float = 0.5, false_alarm: float = 0.05
    ) -> Decay:
        """`error(prior)`, and the miss rate at `false_alarm`, for each number of observations.

        With the true densities they fall at the rates `chernoff_information` and D(q‖p).
        """
        forms = self._summed(np.array([check_count(n, "observations") for n in np.ravel(counts)]))
        miss = _under(forms, 0).minus(_thresholds(forms, false_alarm)).tails()[0]
        return Decay(error_of_forms(forms, prior), miss)

    @lazy
    def auc(self) -> float:
        """The area under the ROC: the chance that data from p score higher than data from q."""
        (p_squares, q_squares), linear, constant, _ = self._forms
        gap = Quadratic(
            np.append(p_squares, -q_squares), linear.ravel(), constant @ [1, -1], self.observations
        )
        return float(gap.tails()[1]) if gap.spread else 0.5

    @property
    def span(self) -> tuple[float, float]:
        """The thresholds within four standard deviations of either class's mean log-ratio."""
        mean, reach = self._forms.mean, 4 * self._forms.spread
        return float((mean - reach).min()), float((mean + reach).max())

    def _summed(self, counts: np.ndarray) -> Quadratic:
        n = counts[..., None]
        return self._one._replace(constant=n * self._one.constant, repeats=n)

    def _from(self, threshold: ArrayLike) -> Quadratic:
        values = np.asarray(threshold, dtype=float)
        if np.isnan(values).any():
            raise ValueError("a threshold must be a number, not NaN")
        return self._forms.minus(values[..., None])

    def __repr__(self) -> str:
        n, (miss, false_alarm) = self.observations, self.rates(0)
        return (
            f"RatioTest on {n} observation{'s' * (n > 1)}: AUC {self.auc:.4g}; "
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
    pair, low, high = _side_by_side(p, q), 0.0, 1.0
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


def _under(forms: Quadratic, side: int) -> Quadratic:
    squares, linear, constant, n = forms
    return Quadratic(squares[side], linear[side], constant[..., side], np.asarray(n)[..., 0])


def _thresholds(forms: Quadratic, false_alarm: ArrayLike) -> np.ndarray:
    level = np.asarray(false_alarm, dtype=float)
    if not ((level >= 0) & (level <= 1)).all():
        raise ValueError(f"a false-alarm rate must be between 0 and 1, not {level}")
    return _under(forms, 1).exceeded(level)
