"""Left-to-right hidden Markov models with one diagonal Gaussian a state.

A sequence is a frames × d array. It starts in the first state, visits each in turn and ends on
leaving the last, so one with fewer frames than the model has states scores −inf.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lrcore.classes.gaussian import Seed
from lrcore.helpers.batches import Progress, blocks, split_rows
from lrcore.helpers.checks import check_count

Sequences = Sequence[Any] | np.ndarray  # of frames × d arrays
_NEVER = -1e300  # stands for −inf, so that a difference of two is not NaN
_VARIANCE_FLOOR = 0.01  # of the variance of all frames: a state of few frames must not collapse
_LEAST_STAY = 1e-3  # a state that training always left at once may still be stayed in
# Tiny exponentials are slow, so logs are raised to where their exponentials count for nothing.
_LEAST_LOG_SHARE, _LEAST_LOG_TERM = -200, -40


class HMM:
    """A model of one word.

    Parameters
    ----------
    means, variances
        States × d.
    stay
        Each state's chance of emitting another frame.

    >>> word = HMM(means=[[0], [5]], variances=[[1], [1]], stay=[0.5, 0.5])
    >>> word.logpdf([[[0], [5]], [[0]]]).round(3).tolist()
    [-3.224, -inf]
    """

    def __init__(self, means: ArrayLike, variances: ArrayLike, stay: ArrayLike) -> None:
        self.means = np.asarray(means, dtype=float)
        self.variances = np.asarray(variances, dtype=float)
        self.stay = np.asarray(stay, dtype=float)
        shape = self.means.shape
        is_table = len(shape) == 2 and all(shape)
        if not (is_table and self.variances.shape == shape and self.stay.shape == shape[:1]):
            raise ValueError("an HMM needs states × d means and variances, and one stay a state")
        if not (np.isfinite(self.means + self.variances).all() and (self.variances > 0).all()):
            raise ValueError("an HMM needs finite means and positive variances")
        if not ((self.stay > 0) & (self.stay < 1)).all():
            raise ValueError("the chance of staying in a state must lie between 0 and 1")

    def __repr__(self) -> str:
        return "HMM(states={}, d={})".format(*self.means.shape)

    def chain(self, states: ArrayLike) -> HMM:
        """The model that passes through these states of this one: a word, from a bank of phones."""
        index = np.asarray(states)
        return HMM(self.means[index], self.variances[index], self.stay[index])

    def logpdf(self, x: Sequences) -> np.ndarray:
        """The log-likelihood of each sequence."""
        return score([self], x)[:, 0]

    def sample(self, n: int, seed: Seed = None) -> np.ndarray:
        """n sequences, in an array of objects."""
        rng = np.random.default_rng(seed)
        durations = rng.geometric(1 - self.stay, (n, len(self.stay)))
        states = np.repeat(np.tile(np.arange(len(self.stay)), n), durations.ravel())
        frames = rng.normal(self.means[states], np.sqrt(self.variances[states]))
        ends = np.cumsum(durations.sum(axis=1))
        return np.fromiter(np.split(frames, ends[:-1]), dtype=object, count=n)

    def _weights(self, origin: np.ndarray) -> np.ndarray:
        """ln(stay · density) of a frame x is this times `_powers(x − origin)`."""
        means = self.means - origin
        precision = 1 / self.variances
        constant = -(means**2 * precision + np.log(2 * np.pi * self.variances)).sum(axis=1) / 2
        return np.column_stack([constant + np.log(self.stay), means * precision, -precision / 2])


def score(models: Sequence[HMM], sequences: Sequences, progress: Progress = None) -> np.ndarray:
    """The n × N log-likelihoods of n sequences under N models, by the forward algorithm.

    Models that begin with the same states share that part of the work: their chains are merged
    into a tree, and `alpha` holds each node's log probability of the frames so far. Each distinct
    state's log densities are one matrix product, for a batch of sequences of like length.
    """
    if not len(models):
        raise ValueError("scoring needs at least one model")
    frames, starts, lengths = _flatten(sequences)
    if any(model.means.shape[1] != frames.shape[1] for model in models):
        raise ValueError(f"sizes do not match: every model needs {frames.shape[1]} numbers a frame")
    origin = models[0].means.mean(axis=0)
    weights, states = np.unique(
        np.concatenate([model._weights(origin) for model in models]), axis=0, return_inverse=True
    )
    chains = np.split(states.ravel(), np.cumsum([len(model.stay) for model in models])[:-1])
    parent, state, reached, last = _prefix_tree(chains)
    result = np.empty((len(lengths), len(models)))
    by_length = np.argsort(lengths)
    for part in blocks(len(lengths), max(len(parent), 64), cells=1 << 15):
        some = by_length[part]
        powers = _powers(_padded(frames, starts[some], lengths[some]) - origin)
        alpha = np.full((len(parent), len(some)), _NEVER)
        alpha[0] = 0
        for t in range(powers.shape[1]):
            live = slice(1, reached[min(t, len(reached) - 1)])  # the nodes at most t + 1 deep
            _log_add(alpha[live], alpha.take(parent[live], axis=0))
            alpha[live] += (weights @ powers[:, t].T).take(state[live], axis=0)
            alpha[0] = _NEVER
            ending = slice(*lengths[some].searchsorted([t + 1, t + 2]))
            result[some[ending]] = alpha[last, ending].T
        if progress:
            progress(part.stop / len(lengths))
    result[result < _NEVER / 2] = -np.inf
    # Every frame was charged for staying, but the last frame in each state leaves.
    return result + [np.log(1 / model.stay - 1).sum() for model in models]


def train(sequences: Sequences, chains: Sequence[Any] | np.ndarray, iterations: int = 8) -> HMM:
    """A bank of states fitted by Baum-Welch, from an even split of each sequence.

    `chains[n]` lists the states that sequence n passes through. Sequences may share states, as
    words share phones. `bank.chain(states)` is then the model of a word.
    """
    frames, starts, lengths = _flatten(sequences)
    sizes = np.array([len(chain) for chain in chains])
    if len(sizes) != len(lengths):
        raise ValueError(f"{len(lengths)} sequences need {len(lengths)} chains, not {len(sizes)}")
    if (lengths < sizes).any():
        raise ValueError(f"sequence {np.argmax(lengths < sizes)} has fewer frames than states")
    visits = np.bincount(np.concatenate(list(chains)))
    if not visits.all():
        raise ValueError(f"no sequence passes through state {visits.argmin()}")
    origin, spread = frames.mean(axis=0), frames.var(axis=0)
    floor = _VARIANCE_FLOOR * np.where(spread > 0, spread, 1)
    batches = []  # of sequences with equally many states, and nearly as many frames
    for size, alike in split_rows(sizes):
        alike = alike[np.argsort(lengths[alike])]
        for part in blocks(len(alike), size, cells=1 << 11):
            some = alike[part]
            powers = _powers(_padded(frames, starts[some], lengths[some]) - origin)
            batches.append((powers, lengths[some], np.array([chains[n] for n in some])))

    weights = None
    for _ in range(iterations + 1):
        sums = np.zeros((len(visits), 1 + 2 * len(origin)))  # each state's `_powers`, summed
        for powers, length, states in batches:
            if weights is None:
                even = np.arange(powers.shape[1]) * states.shape[1] // length[:, None]
                share = even[:, None] == np.arange(states.shape[1])[:, None]
            else:
                share = _occupancy(weights[states] @ powers.mT, length)
            np.add.at(sums, states, share @ powers)
        means, squares = np.split(sums[:, 1:] / sums[:, :1], 2, axis=1)
        stay = (1 - visits / sums[:, 0]).clip(min=_LEAST_STAY)
        bank = HMM(means + origin, np.maximum(squares - means**2, floor), stay)
        weights = bank._weights(origin)
    return bank


def train_words(
    sequences: Sequences, labels: ArrayLike, states: int = 6, iterations: int = 8
) -> list[HMM]:
    """One model for each distinct label, in sorted order, sharing no states.

    Parameters
    ----------
    sequences
        Frames × d arrays.
    labels
        Each sequence's word, as text or as a number from 0 up.
    states
        In each model. No sequence may have fewer frames.
    iterations
        Of Baum-Welch.

    >>> train_words([[[0], [1]], [[5], [4]], [[1], [1]]], ["no", "yes", "no"], states=2)
    [HMM(states=2, d=1), HMM(states=2, d=1)]
    """
    if np.shape(labels) != (len(sequences),):
        raise ValueError(f"{len(sequences)} sequences need one label each, not {np.size(labels)}")
    check_count(states, "states")
    names, words = np.unique(np.asarray(labels), return_inverse=True)
    if names.dtype.kind in "iuf" and (names != np.arange(len(names))).any():
        raise ValueError("numbered labels are column indices, so they must run from 0 with no gap")
    chains = np.arange(len(names) * states).reshape(-1, states)
    bank = train(sequences, chains[words], iterations)
    return [bank.chain(chain) for chain in chains]


def _occupancy(emitted: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Forward-backward: sequences × states × frames, from log emissions to posteriors."""
    emitted = emitted.T.copy()
    alpha, beta = np.full((2, *emitted.shape), _NEVER)
    alpha[0, 0] = emitted[0, 0]
    for t in range(1, len(emitted)):
        alpha[t] = alpha[t - 1]
        _log_add(alpha[t, 1:], alpha[t - 1, :-1])
        alpha[t] += emitted[t]
    for t in reversed(range(len(emitted))):
        if t + 1 < len(emitted):
            beta[t] = after = beta[t + 1] + emitted[t + 1]
            _log_add(beta[t, :-1], after[1:])
        beta[t, -1, lengths == t + 1] = 0
    total = alpha[lengths - 1, -1, np.arange(len(lengths))]
    return np.exp((alpha + beta - total).clip(min=_LEAST_LOG_SHARE)).T.copy()


def _log_add(total: np.ndarray, other: np.ndarray) -> None:
    """total = ln(e^total + e^other), several times faster than `np.logaddexp`."""
    gap = np.minimum(total, other)
    np.maximum(total, other, out=total)
    gap -= total
    np.exp(gap.clip(_LEAST_LOG_TERM, 0, out=gap), out=gap)
    gap += 1
    total += np.log(gap, out=gap)


def _prefix_tree(chains: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray, list[int], np.ndarray]:
    """Each node's parent and state, the node count at each depth, and each chain's last node."""
    nodes = {(-1, 0): 0}  # (parent, state) → node; node 0 is the start
    last = np.zeros(len(chains), dtype=int)
    reached = []
    for depth in range(max(map(len, chains))):
        for n, chain in enumerate(chains):
            if depth < len(chain):
                last[n] = nodes.setdefault((last[n], chain[depth]), len(nodes))
        reached.append(len(nodes))
    parent, state = np.array(list(nodes)).T.copy()
    return parent, state, reached, last


def _flatten(sequences: Sequences) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All frames in one array, with each sequence's start and length."""
    shapes = [np.shape(sequence) for sequence in sequences]
    if not shapes or any(len(s) != 2 or 0 in s or s[1] != shapes[0][1] for s in shapes):
        raise ValueError("the sequences must be frames × d arrays, none empty, with the same d")
    frames = np.concatenate(list(sequences), dtype=float)
    lengths = np.array([shape[0] for shape in shapes])
    ends = np.cumsum(lengths)
    if not np.isfinite(frames).all():
        bad = ends.searchsorted(np.isfinite(frames).all(axis=1).argmin(), side="right")
        raise ValueError(f"sequence {bad} holds NaN or infinity")
    return frames, ends - lengths, lengths


def _padded(frames: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """sequences × frames × d; a shorter sequence repeats its last frame."""
    return frames[starts[:, None] + np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)]


def _powers(x: np.ndarray) -> np.ndarray:
    """1, x and x²: a diagonal Gaussian's log density is linear in them."""
    return np.concatenate([np.ones_like(x[..., :1]), x, x * x], axis=-1)
