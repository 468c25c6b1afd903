"""Tournaments at the paper's size, beside plain vectorised NumPy."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Result, faster, fresh_seed, measure, within
from lrcore import hmm, words
from lrcore.correction import correction_matrix
from lrcore.tournament.random_orders import random_orders
from lrcore.tournament.strategies import STRATEGIES, play


def plain_passes(scores: np.ndarray, D: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """RANDn as one would first write it: each order in turn, on all rows at once."""
    columns, rows = scores.T.copy(), np.arange(len(scores))
    wins = np.zeros(scores.shape, dtype=np.int32)
    with np.errstate(invalid="ignore"):
        for order in orders:
            champion, best = np.full(len(scores), order[0]), columns[order[0]].copy()
            for player in order[1:]:
                dethroned = columns[player] - best > D[player].take(champion)
                np.putmask(champion, dethroned, player)
                np.putmask(best, dethroned, columns[player])
            wins[rows, champion] += 1
    return np.where(wins == wins.max(axis=1, keepdims=True), scores, -np.inf).argmax(axis=1)


def plain_top_cycles(scores: np.ndarray, D: np.ndarray) -> np.ndarray:
    """Count wins only where the largest score is beaten. The top cycle is then the fewest classes
    with most wins that hold every win they can."""
    finite, best, classes = scores.clip(min=-1e9), scores.argmax(axis=1), np.arange(len(D))
    top = best[:, None] == classes
    for n in np.flatnonzero((finite.max(axis=1)[:, None] - finite < D[best]).any(axis=1)):
        wins = (finite[n, :, None] - finite[n] > D).sum(axis=1)
        ranked = np.argsort(-wins)
        last = np.argmax(wins[ranked].cumsum() == classes[::-1].cumsum())
        top[n] = wins >= wins[ranked[last]]
    return top


def _agreement(name: str, same: np.ndarray) -> Result:
    return Result(name, f"{same.sum():,} of {len(same):,} rows", target="all", met=bool(same.all()))


def _rand1000(
    name: str, scores: np.ndarray, D: np.ndarray, times: float | None
) -> Iterator[Result]:
    seed, found = fresh_seed(), []
    orders = random_orders(len(D), 1000, seed)
    ours = measure(lambda: found.append(play(scores, D, "random", seed=seed).winners), repeats=1)
    theirs = measure(lambda: found.append(plain_passes(scores, D, orders)), 1, memory=False)
    yield faster(f"RAND1000, {name}", ours, "1,000 plain passes", theirs, times)
    yield _agreement("… with the same winners", found[0] == found[-1])
    peak = ours.megabytes or 0
    yield Result("… peak memory", f"{peak:,.0f} MB", target="< 1 GB", met=peak < 1000)


def _top_cycles(name: str, scores: np.ndarray, D: np.ndarray) -> Iterator[Result]:
    ours = measure(lambda: play(scores, D).top_cycle)
    theirs, game = measure(lambda: plain_top_cycles(scores, D), memory=False), play(scores, D)
    share = len(game.open_rows) / len(scores)
    title = f"top cycle of every row (ours also plays the winners), {name}, {share:.0%} cyclic"
    yield faster(title, ours, "NumPy, counting wins only on doubtful rows", theirs, 2)
    same = (plain_top_cycles(scores, D) == game.top_cycle).all(axis=1)
    yield _agreement("… with the same members", same)


def run(data: Path | None) -> Iterator[Result]:
    rng = np.random.default_rng(fresh_seed())
    for size, times in ((75, None), (600, 30)):
        corpus = words.simulate(size, seed=fresh_seed())
        scores = hmm.score(corpus.models, corpus.sequences)
        D = correction_matrix(scores)
        task = f"word task, {size} × {len(scores):,}"
        yield from _rand1000(task, scores, D, times)
        yield from _top_cycles(task, scores, D)

    yield Result("D from 7,291 × 600 scores", str(measure(lambda: correction_matrix(scores))))
    for name in STRATEGIES:
        cost = measure(lambda name=name: play(scores, D, name))  # type: ignore[misc]
        yield Result(f"strategy {name}, 600 × 7,291", str(cost))
    yield Result("triangles of every row", str(measure(lambda: play(scores, D).triangles)))

    tenfold = np.tile(scores, (10, 1))
    small, large = (measure(lambda s=s: play(s, D, "random")) for s in (scores, tenfold))  # type: ignore[misc]
    yield within("RAND1000 on ten times the rows", large, "7,291 rows", small, 12)

    noise, upper = rng.normal(size=scores.shape), rng.normal(size=D.shape)
    cyclic = 0.6 * (upper - upper.T)
    share = (play(noise, cyclic).top_cycle.sum(axis=1) > 300).mean()
    yield from _rand1000(f"{share:.0%} of 7,291 rows with a top cycle over 300", noise, cyclic, 1)

    grid = rng.normal(size=(150 * 150, 30))
    cost = measure(lambda: play(grid, cyclic[:30, :30]).has_cycle)
    yield Result("winners and cycles of a 150 × 150 map, 30 classes", str(cost))
