"""Nested forests grown by what lowers the error itself. This method is ours, not the slides'.

ψ averages an edge's term over the whole of each class, but errors are made at the boundary, and
where that lies depends on the edges so far. So each step guesses, for all edges at once, the loss
that would follow; pairs the best few with the best edge for the other forest; and keeps whichever
proposal truly has the least loss. Guesses can be poor where the classes differ widely, so
Kruskal's next edges are proposed too.
"""

from collections.abc import Callable, Sequence

import numpy as np

from lrcore.forests import trees
from lrcore.forests.trees import Forests

# Ways × edges: a rough loss, in any units, once an edge joins a test in way 0 (p̂), 1 (q̂) or
# 2 (both). There is a test for each way that is asked for, or one for all.
Guess = Callable[[Sequence[Forests], np.ndarray], np.ndarray]
Judge = Callable[[Sequence[Forests]], np.ndarray]  # the true loss of each test
# The slots; and for each k, how many of them are taken and the loss with those.
Path = tuple[trees.Slots, np.ndarray, np.ndarray]

_PATIENCE = 3  # steps that may gain nothing, in the hope of more later
_TIE = 1e-9  # losses that differ by a smaller share are equal


def grow(
    d: int, ends: np.ndarray, guess: Guess, judge: Judge, weights: Sequence[np.ndarray] = ()
) -> Path:
    """The path that takes the best step it sees, each time.

    `ends` (edges × 2, with s < t) are the edges on offer, in the order of the guesses. Each of
    `weights` (2 × d × d) proposes its heaviest edges, for as long as that pays now and then. A step
    that does not pay at once waits for the one that makes it pay, so the loss never rises.
    """
    chosen, labels = np.zeros((2, d - 1, 2), dtype=np.intp), np.tile(np.arange(d), (2, 1))
    forests: Forests = [], []
    taken, losses = np.zeros(d, dtype=np.intp), np.full(d, judge([forests])[0])
    heavy, heeded = [w[:, ends[:, 0], ends[:, 1]] for w in weights], 0
    for k in range(1, d):
        if not (free := labels[:, ends[:, 0]] != labels[:, ends[:, 1]]).any(axis=1).all():
            break
        proposals = _proposals(forests, free, ends, guess)
        guessed = len(proposals)
        for each in heavy if k - heeded <= _PATIENCE else []:
            p_edge, q_edge = ends[np.where(free, each, -np.inf).argmax(axis=1)]
            proposals.append(_with(_with(forests, 0, p_edge), 1, q_edge))
        judged = judge(proposals)
        pick = np.argmax(judged <= judged.min() * (1 + _TIE))
        heeded = k if pick >= guessed else heeded
        for side, (old, new) in enumerate(zip(forests, proposals[pick], strict=True)):
            for s, t in new[len(old) :]:
                chosen[side, k - 1] = s, t
                labels[side, labels[side] == labels[side, t]] = labels[side, s]
        forests = proposals[pick]
        if judged[pick] < losses[k] * (1 - _TIE):
            taken[k:], losses[k:] = k, judged[pick]
        elif k - taken[k] > _PATIENCE:
            break
    used = chosen.any(axis=2) & (np.arange(d - 1) < taken[-1])
    return trees.Slots(chosen[..., 0], chosen[..., 1], used), taken, losses


def or_else(greedy: Path, rival: trees.Slots, judge: Judge) -> Path:
    """The rival's path, if it ends lower and is lower on average; otherwise the greedy one.

    An edge that pays at once can close off a forest that fits the classes, and none is taken back.
    """

    def at(k: int) -> Forests:
        p_edges, q_edges = (
            list(zip(s[:k][used[:k]].tolist(), t[:k][used[:k]].tolist(), strict=True))
            for s, t, used in zip(*rival, strict=True)
        )
        return p_edges, q_edges

    ks, losses = np.arange(len(greedy[2])), greedy[2]
    if judge([at(len(ks) - 1)])[0] >= losses[-1] * (1 - _TIE):
        return greedy
    each = judge([at(k) for k in ks.tolist()])
    least = np.minimum.accumulate(each)
    if least.mean() >= losses.mean():
        return greedy
    taken = np.maximum.accumulate(ks * (np.diff(least, prepend=np.inf) < 0))
    return rival._replace(used=rival.used & (ks[:-1] < taken[-1])), taken, least


def three_ways(sides: np.ndarray) -> np.ndarray:
    """What an edge adds in p̂ and in q̂, followed by what it adds in both."""
    return np.concatenate([sides, sides[:1] + sides[1:]])


def _proposals(forests: Forests, free: np.ndarray, ends: np.ndarray, guess: Guess) -> list[Forests]:
    """The likeliest ways to add an edge to one forest or to each. `free` edges close no loop."""
    width = 3 + 100 // len(ends)  # with few variables, guesses are rough and judging is cheap
    first = np.where(np.vstack([free, free.all(axis=0)]), guess([forests], np.arange(3)), np.inf)
    ways, edges = np.divmod(_least(first.ravel(), width), len(ends))
    sides = ways % 2  # an edge for both opens in p̂, and may yet find a better partner
    openings = [_with(forests, side, ends[edge]) for side, edge in zip(sides, edges, strict=True)]
    second = np.where(free[1 - sides], guess(openings, 1 - sides), np.inf)
    found = list(zip(first[sides, edges], openings, strict=True))
    for opening, side, values in zip(openings, sides, second, strict=True):
        found += [
            (values[edge], _with(opening, 1 - side, ends[edge])) for edge in _least(values, 2)
        ]
    ranked = [found[i][1] for i in _least(np.array([value for value, _ in found]), len(found))]
    return [each for i, each in enumerate(ranked) if each not in ranked[:i]][:width]


def _with(forests: Forests, side: int, edge: np.ndarray) -> Forests:
    grown = [*forests[side], (int(edge[0]), int(edge[1]))]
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
        self.start, self.terms, self.mass = start, three_ways(terms), mass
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
        parts = np.broadcast_arrays(ways[:, None], ratios, slope + curve * odds, curve)[1:]
        guesses = []
        for way, ratio, target, weight in zip(ways, *np.array(parts, np.float32), strict=True):
            along = self.terms[way] @ target + ratio @ target
            size = self.squares[way] @ weight + 2 * (self.terms[way] @ (weight * ratio))
            guesses.append(-along / np.sqrt(np.maximum(size + weight @ ratio**2, 1e-12)))
        return np.array(guesses)

    def _ratios(self, tests: Sequence[Forests]) -> np.ndarray:
        ratios = np.tile(self.start, (len(tests), 1))
        for ratio, forests in zip(ratios, tests, strict=True):
            for terms, edges in zip(self.terms[:2], forests, strict=True):
                ratio += terms[[self.number[edge] for edge in edges]].sum(axis=0)
        return ratios

    def _derivatives(self, odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How fast the loss falls as each row's log-odds rise, and its curvature."""
        says_p = (1 + np.tanh(odds / 2)) / 2
        expected = self.mass.sum(axis=0) * says_p
        return self.mass[0] - expected, expected * (1 - says_p)

    def _calibrated(self, ratios: np.ndarray) -> np.ndarray:
        """Each test's log-ratios at their best scale. From 0, Newton's steps never overshoot."""
        scale = np.zeros((len(ratios), 1))
        for _ in range(6):
            slope, curve = self._derivatives(scale * ratios)
            step = np.vecdot(slope, ratios) / (np.vecdot(curve, ratios**2) + 1e-12)
            scale = np.maximum(scale + step[:, None], 0)
        return scale * ratios
