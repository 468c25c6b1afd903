"""Nested forests grown by what lowers the error itself. This method is ours, not the slides'.

ψ averages an edge's term over the whole of each class, but errors are made at the boundary, and
where that lies depends on the edges so far. So each step guesses, for all edges at once, the loss
that would follow; pairs the best few with the best edge for the other forest; and keeps whichever
proposal truly has the least loss. Guesses can be poor where the classes differ widely, so
Kruskal's next edges are proposed too.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lrcore.forests import trees
from lrcore.forests.trees import Forests

# Ways × edges: a rough loss, in any units, once an edge joins a test in way 0 (p̂), 1 (q̂) or
# 2 (both). There is a test for each way that is asked for, or one for all.
Guess = Callable[[Sequence[Forests], np.ndarray], np.ndarray]
Judge = Callable[[Sequence[Forests]], np.ndarray]  # the true loss of each test

_PATIENCE = 3  # steps that may gain nothing, in the hope of more later
_LOWER = 1 - 1e-9  # a loss is lower than another only if it is below this share of it
_NEWTON_STEPS = 6
_TINY = 1e-12  # keeps a test with no evidence from dividing by zero


class Search(NamedTuple):
    """The steps found; and for each k, how many of them are taken and the loss with those."""

    steps: trees.Steps
    taken: np.ndarray
    losses: np.ndarray


def grow(
    d: int, ends: np.ndarray, guess: Guess, judge: Judge, weights: Sequence[np.ndarray] = ()
) -> Search:
    """The path that takes the best step it sees, each time.

    `ends` (edges × 2, with s < t) are the edges on offer, in the order of the guesses. Each of
    `weights` (2 × d × d) proposes its heaviest edges, for as long as that pays now and then. A step
    that does not pay at once waits for the one that makes it pay, so the loss never rises.
    """
    s, t = ends.T
    forests: Forests = [], []
    tree_of = np.tile(np.arange(d), (2, 1))  # in each forest, the tree that each node is in
    chosen = np.zeros((2, d - 1, 2), np.intp)  # forests × steps × ends; (0, 0) is no edge
    taken = np.zeros(d, np.intp)
    losses = judge([forests]).repeat(d)
    weights_last_won = 0
    for k in range(1, d):
        free = tree_of[:, s] != tree_of[:, t]
        if not free.any(axis=1).all():
            break
        proposals = _proposals(forests, free, ends, guess)
        guessed = len(proposals)
        if k - weights_last_won <= _PATIENCE:
            heaviest = (ends[np.where(free, w[:, s, t], -np.inf).argmax(axis=1)] for w in weights)
            proposals += [_with(_with(forests, 0, p), 1, q) for p, q in heaviest]
        judged = judge(proposals)
        pick = np.argmax(judged * _LOWER <= judged.min())  # the first of those that tie
        if pick >= guessed:
            weights_last_won = k
        for side, labels in enumerate(tree_of):
            for first, second in proposals[pick][side][len(forests[side]) :]:
                chosen[side, k - 1] = first, second
                labels[labels == labels[second]] = labels[first]
        forests = proposals[pick]
        if judged[pick] < losses[k] * _LOWER:
            taken[k:] = k
            losses[k:] = judged[pick]
        elif k - taken[k] > _PATIENCE:
            break
    used = chosen[..., 1] > 0
    used[:, taken[-1] :] = False
    return Search(trees.Steps(chosen[..., 0], chosen[..., 1], used), taken, losses)


def or_else(greedy: Search, weights: np.ndarray, judge: Judge) -> Search:
    """Kruskal's path on `weights`, if it is lower at the end and on average; else `greedy`.

    An edge that pays at once can close off a forest that fits the classes, and none is taken back.
    """
    s, t, used = trees.kruskal(weights)
    for_p, for_q = (list(zip(s[i, used[i]], t[i, used[i]], strict=True)) for i in (0, 1))
    if judge([(for_p, for_q)])[0] >= greedy.losses[-1] * _LOWER:
        return greedy
    least = np.minimum.accumulate(
        judge([(for_p[:k], for_q[:k]) for k in range(len(greedy.losses))])
    )
    if least.mean() >= greedy.losses.mean():
        return greedy
    taken = np.searchsorted(-least, -least)  # the first k that has each least loss
    used[:, taken[-1] :] = False
    return Search(trees.Steps(s, t, used), taken, least)


def three_ways(sides: np.ndarray) -> np.ndarray:
    """What an edge adds in p̂ and in q̂, followed by what it adds in both."""
    return np.concatenate([sides, sides[:1] + sides[1:]])


def _proposals(forests: Forests, free: np.ndarray, ends: np.ndarray, guess: Guess) -> list[Forests]:
    """The likeliest ways to add an edge to one forest or to each. `free` edges close no loop."""
    width = 3 + 100 // len(ends)  # with few variables, guesses are rough and judging is cheap
    free_in_both = free.all(axis=0)
    first = np.where([*free, free_in_both], guess([forests], np.arange(3)), np.inf)
    ways, edges = np.divmod(_least(first.ravel(), width), len(ends))
    sides = ways % 2  # an edge for both opens in p̂, and may yet find a better partner
    openings = [_with(forests, side, ends[edge]) for side, edge in zip(sides, edges, strict=True)]
    second = np.where(free[1 - sides], guess(openings, 1 - sides), np.inf)
    tests = openings.copy()
    guesses = list(first[sides, edges])
    for opening, side, values in zip(openings, sides, second, strict=True):
        for partner in _least(values, 2):
            tests.append(_with(opening, 1 - side, ends[partner]))
            guesses.append(values[partner])
    ranked = [tests[i] for i in _least(np.array(guesses), len(tests))]
    distinct = [test for i, test in enumerate(ranked) if test not in ranked[:i]]
    return distinct[:width]


def _with(forests: Forests, side: int, edge: np.ndarray) -> Forests:
    grown = [*forests[side], tuple(edge.tolist())]
    return (forests[0], grown) if side else (grown, forests[1])


def _least(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the least finite values, in order. Rounding noise breaks no tie."""
    values = values.astype(np.float32)
    limit = np.partition(values, min(count, len(values)) - 1)[:count].max()
    near = np.flatnonzero((values <= limit) & (values < np.inf))
    return near[np.argsort(values[near], kind="stable")[:count]]


class Rows:
    """Guesses and losses for labelled rows, whose log-ratio is `start` plus the terms of edges.

    `terms` (2 × edges × rows) are what each edge of p̂ and of q̂ adds to the log-ratio. Row i counts
    `mass[0, i]` times for p and `mass[1, i]` times for q. The loss is logistic at the best scale,
    as a test has none: it gives weight to the rows near the boundary, and to those beyond it.
    """

    def __init__(
        self, ends: np.ndarray, start: np.ndarray, terms: np.ndarray, mass: np.ndarray
    ) -> None:
        self.start = start
        self.mass = mass
        self.terms = three_ways(terms)
        self.squares = self.terms**2
        self.number = {(s, t): number for number, (s, t) in enumerate(ends.tolist())}

    def losses(self, tests: Sequence[Forests]) -> np.ndarray:
        odds = self._calibrated(self._ratios(tests))
        return np.logaddexp(0, odds) @ self.mass.sum(axis=0) - odds @ self.mass[0]

    def guesses(self, tests: Sequence[Forests], ways: np.ndarray) -> np.ndarray:
        """To second order, the loss falls as the new log-ratio lines up with Newton's target."""
        ratios = self._ratios(tests)
        odds = self._calibrated(ratios)
        slope, curve = self._derivatives(odds)
        parts = np.array([ratios, slope + curve * odds, curve], np.float32)
        guesses = []
        for place, way in enumerate(ways):
            ratio, target, weight = parts[:, place % len(tests)]  # one test may serve every way
            # For the log-ratio with each edge added: its product with the target, and its size.
            along = self.terms[way] @ target + ratio @ target
            size = self.squares[way] @ weight + 2 * (self.terms[way] @ (weight * ratio))
            guesses.append(-along / np.sqrt(np.maximum(size + weight @ ratio**2, _TINY)))
        return np.array(guesses)

    def _ratios(self, tests: Sequence[Forests]) -> np.ndarray:
        ratios = np.tile(self.start, (len(tests), 1))
        for ratio, forests in zip(ratios, tests, strict=True):
            for terms, edges in zip(self.terms[:2], forests, strict=True):
                ratio += terms[[self.number[edge] for edge in edges]].sum(axis=0)
        return ratios

    def _derivatives(self, odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How fast the loss falls as each row's log-odds rise, and its curvature."""
        says_p = (1 + np.tanh(odds / 2)) / 2  # the logistic function, with no overflow
        expected = self.mass.sum(axis=0) * says_p
        return self.mass[0] - expected, expected * (1 - says_p)

    def _calibrated(self, ratios: np.ndarray) -> np.ndarray:
        """Each test's log-ratios at their best scale. From 0, Newton's steps never overshoot."""
        scale = np.zeros((len(ratios), 1))
        for _ in range(_NEWTON_STEPS):
            slope, curve = self._derivatives(scale * ratios)
            step = np.vecdot(slope, ratios) / (np.vecdot(curve, ratios**2) + _TINY)
            scale = np.maximum(scale + step[:, None], 0)
        return scale * ratios
