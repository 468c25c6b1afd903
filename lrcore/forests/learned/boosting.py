"""Boosted forests: refit each pair of forests on reweighted rows, and add up the log-ratios.

A row's weight is the probability that the sum so far gives to the wrong class, and a round is
scaled by half a Newton step on the logistic loss. Every pair of classes in every fold is one
*contest*; the contests of a batch share each array operation.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lrcore.forests import trees
from lrcore.forests.learned.families import Family, Form
from lrcore.forests.learned.models import Scorer, adjacency, class_pairs, class_rows, pair_numbers

_SHRINKAGE = 0.5
_BLUR = 0.1  # added to Gaussian variances, as reweighting leaves few rows that count
_DRAWS = 30  # a row of weight w joins a stage with probability _DRAWS × w, or surely
_MOST_DRAWN = 4000  # rows of one class in one contest
_BATCH = 1 << 19  # numbers in the arrays of one batch of contests
_SIDES = np.array([[1], [-1]], dtype=np.float32)


class Stage(NamedTuple):
    """The state after `rounds` rounds. `scorer` goes on changing, and holds folds × pairs forms.

    `margins` (folds × rows × classes) is the log-ratio of each row's own class over each class.
    """

    rounds: int
    scorer: Scorer
    margins: np.ndarray


def boost(
    family: Family,
    x: np.ndarray,
    y: np.ndarray,
    train: np.ndarray,
    method: str,
    k: int,
    rounds: int,
    seed: int = 0,
) -> Iterator[Stage]:
    """Boost on each line of `train` (folds × rows: a row's weight, or 0), a stage at a time.

    A stage is a few rounds on a weighted draw of the rows, so settled rows cost almost nothing.
    """
    rng = np.random.default_rng(seed)
    n_classes, rows = int(y.max()) + 1, family.encode(x)
    z = np.concatenate([family.features(rows[b], np.float32) for b in family.blocks(len(x))])
    members, pairs = class_rows(y), class_pairs(n_classes)
    contests = np.arange(len(train))[:, None, None] * len(pairs) + pair_numbers(n_classes)
    rivals = y[:, None] != np.arange(n_classes)
    side_of = 2 * contests[:, y] + (y[:, None] > np.arange(n_classes))
    log_sizes = np.log([np.bincount(y, weights) for weights in train])
    scorer = _prior_scorer(family, z, np.subtract(*log_sizes[:, pairs.T].swapaxes(0, 1)).ravel())
    margins = (log_sizes[:, y, None] - log_sizes[:, None]).astype(np.float32)
    done, train = 0, train.astype(np.float32)
    while done < rounds:
        length = min(1 + done // 4, 6, rounds - done)
        chance = np.minimum(_DRAWS * _wrong(margins) * train[..., None], 1) * rivals
        expected = np.bincount(side_of.ravel(), chance.ravel())
        if expected.max() > _MOST_DRAWN:
            chance *= _MOST_DRAWN / np.maximum(expected, _MOST_DRAWN)[side_of]
        drawn = np.flatnonzero(rng.random(chance.shape, dtype=np.float32) < chance)
        for batch, at, real in _batches(side_of.ravel()[drawn], scorer, z.shape[1]):
            cells = drawn[at]
            stands_for = real * train.ravel()[cells // n_classes] / chance.ravel()[cells]
            margin = margins.ravel()[cells]
            features = z[cells // n_classes % len(y)]
            _add_rounds(scorer, batch, features, margin, stands_for, method, k, length)
        for c, own in enumerate(members):
            others = np.flatnonzero(np.arange(n_classes) != c)
            form, sign = scorer.form.at(contests[:, c, others]), np.sign(others - c)
            for block in family.blocks(len(own), form.bias.size):
                margins[:, own[block, None], others] = family.score(form, z[own[block]]).mT * sign
        done += length
        yield Stage(done, scorer, margins)


def _prior_scorer(family: Family, z: np.ndarray, log_odds: np.ndarray) -> Scorer:
    shapes, _ = family.fit(family.moments(z[:1]))
    node, edge = (np.zeros((len(log_odds), *part.shape), np.float32) for part in shapes[1:])
    links = np.zeros((len(log_odds), 2, len(family.linked), len(family.linked)), np.float32)
    return Scorer(family, Form(log_odds.astype(np.float32), node, edge), links, per_class=False)


def _batches(
    sides: np.ndarray, scorer: Scorer, width: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Contests of like size, their 2 × m places in `sides`, and which are not padding."""
    counts = np.bincount(sides, minlength=2 * len(scorer.links))
    order = np.argsort(sides, kind="stable")
    starts, counts = (counts.cumsum() - counts).reshape(-1, 2, 1), counts.reshape(-1, 2, 1)
    waiting = np.argsort(-counts.max(axis=(1, 2)), kind="stable")
    waiting = waiting[counts[waiting].min(axis=(1, 2)) > 0]
    while len(waiting):
        places = np.arange(counts[waiting[0]].max())
        size = max(_BATCH // (len(places) * width + scorer.form.edge[0].size), 1)
        batch, waiting = waiting[:size], waiting[size:]
        real = places < counts[batch]
        yield batch, order[starts[batch] + places * real], real


def _add_rounds(
    scorer: Scorer,
    batch: np.ndarray,
    z: np.ndarray,
    margin: np.ndarray,
    stands_for: np.ndarray,
    method: str,
    k: int,
    rounds: int,
) -> None:
    """Add rounds to a batch of contests, whose drawn rows are laid out as contests × 2 classes × m.

    `stands_for` is how many rows each one represents: 0 for padding.
    """
    family = scorer.family
    for _ in range(rounds):
        wrong = _wrong(margin)
        weight = wrong * stands_for
        fitted, statistics = family.fit(family.moments(z, weight), _BLUR)
        if method != "chow-liu":
            statistics = statistics - statistics[:, ::-1]  # ψ: the own mean less the rival's
        weights = trees.edge_weights(family.expected_pmi(fitted.edge, statistics))
        joined = adjacency(trees.grow(weights, method), k)
        fitted = fitted._replace(edge=family.keep(fitted.edge, joined))
        ratio = Form(*(part[:, :1] - part[:, 1:] for part in fitted))
        values = family.score(ratio, z)

        slope, curve = weight * _SIDES, weight * np.maximum(1 - wrong, 0.02)
        centre = _total(curve * values) / _total(curve)
        values -= centre
        step = _SHRINKAGE * np.clip(_total(slope * values) / _total(curve * values**2), 0, 1)
        shift = np.clip(_total(slope) / (_total(curve) + 1), -1, 1)
        margin += (step * values + shift) * _SIDES

        scorer.form.bias[batch] += (shift - step * centre).ravel()
        for total, part in zip(scorer.form[1:], ratio[1:], strict=True):
            total[batch] += part[:, 0] * step.reshape(-1, *[1] * (total.ndim - 1))
        scorer.links[batch] += step[..., None] * weights * joined


def _wrong(margins: np.ndarray) -> np.ndarray:
    """The probability of the rival class."""
    return 1 / (1 + np.exp(margins.clip(-20, 20)))


def _total(values: np.ndarray) -> np.ndarray:
    """The sum over each contest's rows, never quite zero."""
    return values.sum(axis=(1, 2), keepdims=True) + 1e-12
