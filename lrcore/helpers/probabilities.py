"""From scores to probabilities, and how small a probability counts as beyond chance."""

from statistics import NormalDist

import numpy as np

LEVEL = 0.05  # a difference is beyond chance when its p-value is under this

_ROUNDING = 1e-6  # a probability in single precision may pass 1 by this much
_NEGLIGIBLE = -30  # nats under a row's best: a smaller share would be zero, or slow to multiply
_IMPOSSIBLE = -1e290  # stands in for −inf, which cannot be taken from itself


def are_probabilities(table: np.ndarray) -> bool:
    """Whether no score is negative or above 1, as no table of log scores has it."""
    return bool(table.size and table.min() >= 0 and table.max() <= 1 + _ROUNDING)


def log_softmax(scores: np.ndarray) -> np.ndarray:
    """Log probabilities along the last axis, however small. A row of −inf is a tie."""
    logs = scores.clip(min=_IMPOSSIBLE)
    logs -= logs.max(axis=-1, keepdims=True)
    return logs - np.log(np.exp(logs).sum(axis=-1, keepdims=True))


def softmax(scores: np.ndarray) -> np.ndarray:
    """Probabilities along the last axis, none under e⁻³⁰ of its row's largest.

    It works in one array, for inner loops. Where the smallest matter, use `log_softmax`.

    >>> softmax(np.log([1.0, 3.0]))
    array([0.25, 0.75])
    """
    shares = scores - scores.max(axis=-1, keepdims=True)
    np.maximum(shares, _NEGLIGIBLE, out=shares)
    np.exp(shares, out=shares)
    shares /= shares.sum(axis=-1, keepdims=True)
    return shares


def wilson_ends(share: float | np.ndarray, total: float) -> np.ndarray:
    """The low and the high end of the 95% Wilson interval of each share of `total` rows."""
    z = NormalDist().inv_cdf(1 - LEVEL / 2)
    centre = (share * total + z**2 / 2) / (total + z**2)
    half = z * np.sqrt(share * (1 - share) * total + z**2 / 4) / (total + z**2)
    return np.array([np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)])
