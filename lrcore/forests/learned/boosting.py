"""Boosted forests: refit each pair of forests on reweighted rows, and add up the log-ratios.

A row's weight is the probability that the sum so far gives to the wrong class, and a round is
scaled by half a Newton step on the logistic loss. Every pair of classes in every fold is one
match, with a side for each class. The matches of a batch share each array operation.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lrcore.forests import trees
from lrcore.forests.learned.families import Family, Form
from lrcore.forests.learned.nested import adjacency
from lrcore.forests.learned.pairs import class_pairs, class_rows, pair_numbers
from lrcore.forests.learned.scorer import Scorer
from lrcore.helpers.batches import Progress

_SHRINKAGE = 0.5
_BLUR = 0.1  # added to Gaussian variances, as reweighting leaves few rows that count
_DRAWS = 30  # a row of weight w joins a stage with probability _DRAWS × w, or surely
_MOST_DRAWN = 4000  # rows of one side of one match
_LONGEST_STAGE = 6  # rounds; the first stages are shorter, as the weights still move fast
_LEAST_CURVATURE = 0.02  # a hopelessly wrong row has none, and would ask for an endless step
_CERTAIN = 20  # a log-odds past which nothing changes
_BATCH = 1 << 19  # numbers in the arrays of one batch of matches
_SIGNS = np.array([[1], [-1]], dtype=np.float32)  # of the two sides in a log-ratio


class Stage(NamedTuple):
    """The state after `rounds` rounds. `scorer` goes on changing, and holds folds × pairs forms.

    `margins` (folds × rows × classes) is the log-ratio of each row's own class over each class.
    """

    rounds: int
    scorer: Scorer
    margins: np.ndarray


class _Draw(NamedTuple):
    """The rows drawn for some `matches`, each array laid out as matches × 2 sides × rows."""

    matches: np.ndarray
    z: np.ndarray
    margins: np.ndarray
    stands_for: np.ndarray  # how many rows each one represents: 0 for padding


def boost(
    family: Family,
    x: np.ndarray,
    y: np.ndarray,
    train: np.ndarray,
    method: str,
    k: int,
    rounds: int,
    seed: int = 0,
    progress: Progress = None,
) -> Iterator[Stage]:
    """Boost on each line of `train` (folds × rows: a row's weight, or 0), a stage at a time.

    A stage is a few rounds on a weighted draw of the rows, so settled rows cost almost nothing.
    """
    rng = np.random.default_rng(seed)
    rows = family.encode(x)
    z = np.concatenate([family.features(rows[b], np.float32) for b in family.blocks(len(x))])
    members = class_rows(y)
    classes = np.arange(len(members))
    owners = class_pairs(len(classes))
    matches = np.arange(len(train))[:, None, None] * len(owners) + pair_numbers(len(classes))
    sides = 2 * matches[:, y] + (y[:, None] > classes)  # of each row against each class
    is_rival = y[:, None] != classes

    log_sizes = np.log([np.bincount(y, weights) for weights in train])
    scorer = _prior_scorer(family, z, owners, -np.diff(log_sizes[:, owners]).ravel())
    margins = (log_sizes[:, y, None] - log_sizes[:, None]).astype(np.float32)
    train = train.astype(np.float32)
    done = 0
    while done < rounds:
        length = min(1 + done // 4, _LONGEST_STAGE, rounds - done)
        chance = np.minimum(_DRAWS * _wrong(margins) * train[..., None], 1) * is_rival
        expected = np.bincount(sides.ravel(), chance.ravel())
        if expected.max() > _MOST_DRAWN:
            chance *= _MOST_DRAWN / np.maximum(expected, _MOST_DRAWN)[sides]
        drawn = np.flatnonzero(rng.random(chance.shape, dtype=np.float32) < chance)
        for batch, places, real in _batches(sides.take(drawn), scorer, z.shape[1]):
            cells = drawn[places]
            lines = cells // len(classes)  # in `train`, flattened
            stands_for = real * train.take(lines) / chance.take(cells)
            draw = _Draw(batch, z[lines % len(y)], margins.take(cells), stands_for)
            for _ in range(length):
                _add_round(scorer, draw, method, k)

        for c, own in enumerate(members):
            others = np.delete(classes, c)
            form = scorer.form.at(matches[:, c, others])
            for block in family.blocks(len(own), form.bias.size):
                values = family.score(form, z[own[block]])
                margins[:, own[block, None], others] = values.mT * np.sign(others - c)
        done += length
        if progress:
            progress(done / rounds)
        yield Stage(done, scorer, margins)


def _prior_scorer(
    family: Family, z: np.ndarray, owners: np.ndarray, log_odds: np.ndarray
) -> Scorer:
    """A form for each match, that holds nothing but its prior log-odds."""
    example, _ = family.fit(family.moments(z[:1]))
    node, edge = (np.zeros((len(log_odds), *part.shape), np.float32) for part in example[1:])
    links = np.zeros((len(log_odds), 2, len(family.linked), len(family.linked)), np.float32)
    return Scorer(family, Form(log_odds.astype(np.float32), node, edge), links, owners)


def _batches(
    sides: np.ndarray, scorer: Scorer, width: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Matches of like size, their 2 × m places in `sides`, and which of those are not padding."""
    order = np.argsort(sides, kind="stable")
    counts = np.bincount(sides, minlength=2 * len(scorer.links)).reshape(-1, 2, 1)
    starts = counts.cumsum().reshape(counts.shape) - counts
    largest_first = np.argsort(-counts.max(axis=(1, 2)), kind="stable")
    waiting = largest_first[counts[largest_first].all(axis=(1, 2))]  # each side needs a row
    while len(waiting):
        places = np.arange(counts[waiting[0]].max())
        size = max(_BATCH // (len(places) * width + scorer.form.edge[0].size), 1)
        batch, waiting = waiting[:size], waiting[size:]
        real = places < counts[batch]
        yield batch, order[starts[batch] + places * real], real


def _add_round(scorer: Scorer, draw: _Draw, method: str, k: int) -> None:
    """Fit a pair of forests to each match, and add their log-ratio to `scorer` and the margins."""
    family = scorer.family
    matches, z, margins, stands_for = draw
    wrong = _wrong(margins)
    weight = wrong * stands_for
    fitted, statistics = family.fit(family.moments(z, weight), _BLUR)
    if method != "chow-liu":
        statistics = statistics - statistics[:, ::-1]  # ψ: the own mean less the rival's
    edge_weights = trees.edge_weights(family.expected_pmi(fitted.edge, statistics))
    joined = adjacency(trees.grow(edge_weights, method), k)
    ratio = Form(*(part[:, :1] - part[:, 1:] for part in family.keep(fitted, joined)))
    values = family.score(ratio, z)

    # Newton's step for the factor of the centred values, and another for the constant.
    slope = weight * _SIGNS
    curvature = weight * np.maximum(1 - wrong, _LEAST_CURVATURE)
    centre = _total(curvature * values) / _total(curvature)
    values -= centre
    step = _SHRINKAGE * np.clip(_total(slope * values) / _total(curvature * values**2), 0, 1)
    shift = np.clip(_total(slope) / (_total(curvature) + 1), -1, 1)

    margins += (step * values + shift) * _SIGNS
    scorer.form.bias[matches] += (shift - step * centre).ravel()
    for total, part in ((scorer.form.node, ratio.node), (scorer.form.edge, ratio.edge)):
        total[matches] += part[:, 0] * step.reshape(-1, *[1] * (total.ndim - 1))
    scorer.links[matches] += step[..., None] * edge_weights * joined


def _wrong(margins: np.ndarray) -> np.ndarray:
    """The probability of the rival class."""
    return 1 / (1 + np.exp(margins.clip(-_CERTAIN, _CERTAIN)))


def _total(values: np.ndarray) -> np.ndarray:
    """The sum over each match's rows, never quite zero."""
    return values.sum(axis=(1, 2), keepdims=True) + 1e-12
