"""Divergences and exact errors for two known classes of any one family.

To add a family, write the parts of a `Family` and give it a line in FAMILIES.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.classes import discrete, gaussian
from lrcore.classes.discrete import Discrete
from lrcore.classes.error import gaussian_error, number_or_array
from lrcore.classes.gaussian import Gaussian, GaussianLike, as_gaussian
from lrcore.classes.mixture import Mixture

Distribution = GaussianLike | Discrete


class Family(NamedTuple):
    expected_log_ratio: Callable[..., float]  # (p, q, under)
    error: Callable[..., np.ndarray]  # (p, q, models, prior, offset)


FAMILIES: dict[type, Family] = {
    Gaussian: Family(gaussian.expected_log_ratio, gaussian_error),
    Discrete: Family(discrete.expected_log_ratio, discrete.error_probability),
}


def check_classes(*classes: object) -> tuple[Family, list[Any]]:
    """The one family of the classes, and the classes, with SciPy's normals made `Gaussian`."""
    known = [c if isinstance(c, tuple(FAMILIES)) else as_gaussian(c) for c in classes]
    for kind, family in FAMILIES.items():
        if all(isinstance(c, kind) for c in known):
            return family, known
    kinds = " and ".join(sorted({type(c).__name__ for c in known}))
    raise ValueError(f"the classes and models must be of one family, not {kinds}")


def kl_divergence(p: Distribution, q: Distribution) -> float:
    """D(p‖q) = E_p[ln p/q], in nats.

    Parameters
    ----------
    p, q : Gaussian, Discrete, or one of SciPy's frozen normals

    Examples
    --------
    >>> round(kl_divergence(Gaussian(0, 4), Gaussian(1, 1)), 4)
    1.3069
    """
    family, (p, q) = check_classes(p, q)
    return max(family.expected_log_ratio(p, q, p), 0.0)


def kl_correction(p: Distribution, q: Distribution) -> float:
    """The paper's correction D_ij = ½ (D(p‖q) − D(q‖p)), which it subtracts from ln p/q.

    Parameters
    ----------
    p, q : Gaussian, Discrete, or one of SciPy's frozen normals

    Examples
    --------
    >>> round(kl_correction(Gaussian(0, 4), Gaussian(1, 1)), 4)
    0.4319
    """
    return (kl_divergence(p, q) - kl_divergence(q, p)) / 2


def error_probability(
    p: Distribution | Mixture,
    q: Distribution | Mixture,
    models: tuple[Distribution, Distribution] | None = None,
    prior: float = 0.5,
    offset: ArrayLike = 0.0,
) -> Any:
    """The exact error of "say p when ln p̂/q̂ + ln(prior / (1 − prior)) + offset > 0".

    Parameters
    ----------
    p, q : Gaussian, Discrete, or one of SciPy's frozen normals
        The classes that the data come from. With Gaussian `models`, each may be a Mixture.
    models : (p̂, q̂), optional
        The densities that the test believes; by default the true ones.
    prior : float
        P(p).
    offset : float or array
        One offset gives a float, and an array gives an array.

    Examples
    --------
    >>> round(error_probability(Discrete([3, 1]), Discrete([1, 3])), 4)
    0.25
    """
    believed = models or (p, q)
    # A mixture is of its components' family.
    unmixed = [each.components[0] if isinstance(each, Mixture) else each for each in (p, q)]
    family, _ = check_classes(*believed, *unmixed)
    return number_or_array(family.error(p, q, believed, prior, offset))
