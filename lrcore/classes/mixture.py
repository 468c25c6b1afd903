"""True classes that are not Gaussian: outliers, skew or several humps, as mixtures of Gaussians."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lrcore.classes.gaussian import Gaussian, GaussianLike, Seed, as_gaussian, check_same_size

MOST_INTEGRATED = 2  # dimensions in which a lattice of points still gives an accurate integral

# Consecutive Fibonacci numbers: their lattice covers a square evenly, along every direction.
_FINE, _ROUGH = (46_368, 28_657), (2584, 1597)
_REACH = 7  # standard deviations, beyond which lies 3e-12 of a Gaussian


class Mixture:
    """A weighted sum of Gaussians. It can be a true class wherever Gaussian `models` are given.

    Parameters
    ----------
    weights : one positive number a component; they are scaled to sum to 1
    components : Gaussian, or SciPy's frozen normals, all of one dimension

    Examples
    --------
    >>> outliers = Mixture([0.8, 0.2], [Gaussian(0, 1), Gaussian(-4, 4)])
    >>> outliers
    Mixture of 2 Gaussians, d = 1
    >>> outliers.mean, outliers.cov
    (array([-0.8]), array([[4.16]]))
    """

    def __init__(self, weights: ArrayLike, components: Sequence[GaussianLike]) -> None:
        self.components = [as_gaussian(each) for each in components]
        check_same_size(*self.components)
        shares = np.array(weights, dtype=float)
        positive = shares.size > 0 and ((shares > 0) & (shares < np.inf)).all()
        if shares.shape != (len(self.components),) or not positive:
            raise ValueError("a mixture needs components, and one positive weight for each")
        self.weights = shares / shares.sum()
        self.dim = self.components[0].dim

    @property
    def mean(self) -> np.ndarray:
        return self.weights @ [each.mean for each in self.components]

    @property
    def cov(self) -> np.ndarray:
        gaps = [each.mean - self.mean for each in self.components]
        within = np.average([each.cov for each in self.components], 0, self.weights)
        return within + np.transpose(gaps) * self.weights @ gaps

    def logpdf(self, x: ArrayLike) -> np.ndarray:
        """The log density of points, given as to `Gaussian.logpdf`."""
        parts = zip(self.weights, self.components, strict=True)
        return np.logaddexp.reduce([np.log(weight) + each.logpdf(x) for weight, each in parts])

    def sample(self, n: int, seed: Seed = None) -> np.ndarray:
        """An n × d array of draws."""
        rng = np.random.default_rng(seed)
        parts = zip(rng.multinomial(n, self.weights), self.components, strict=True)
        return rng.permutation(np.vstack([each.sample(count, rng) for count, each in parts]))

    def __repr__(self) -> str:
        return f"Mixture of {len(self.components)} Gaussians, d = {self.dim}"


TrueClass = Gaussian | Mixture


def as_mixture(true_class: GaussianLike | Mixture) -> Mixture:
    return true_class if isinstance(true_class, Mixture) else Mixture([1], [true_class])


def lattice(true_class: TrueClass, rough: bool) -> tuple[np.ndarray, np.ndarray]:
    """Points x and their masses, such that `masses @ f(x)` is the mean of f over the class."""
    mixture = as_mixture(true_class)
    if mixture.dim > MOST_INTEGRATED:
        raise ValueError(
            "the true log-ratio of a Mixture has no closed form, and is integrated in "
            f"{MOST_INTEGRATED} dimensions at most, not {mixture.dim}"
        )
    count, stride = _ROUGH if rough else _FINE
    steps = np.outer(np.arange(count), [1, stride][: mixture.dim]) % count
    z = _REACH * (2 * steps / count - 1)
    density = np.exp(-np.einsum("ni,ni->n", z, z) / 2)
    points = np.vstack([each.mean + z @ each.root.T for each in mixture.components])
    return points, np.outer(mixture.weights, density / density.sum()).ravel()
