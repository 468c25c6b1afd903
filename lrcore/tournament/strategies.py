"""The strategies that pick a winner in a game that may cycle (the paper's section 3).

To add one, write a bracket or a rule below and give it a line in STRATEGIES.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lrcore.helpers.batches import Progress, blocks
from lrcore.helpers.checks import check_count
from lrcore.helpers.lazy import lazy
from lrcore.tournament import cycles
from lrcore.tournament.cycles import Played
from lrcore.tournament.matches import Corrected, Matches
from lrcore.tournament.random_orders import count_winners, random_orders, typical_winners

Meet = Callable[[Any, Any], Any]  # two players in, the winner out
Bracket = Callable[[Meet, Sequence[Any]], Any]

_GROUPS = 8  # of the World Cup
_LARGEST_EXPONENT = 600  # e^600, summed over the classes, does not overflow


def sequential(meet: Meet, players: Sequence[Any]) -> Any:
    """The winner stays on."""
    return reduce(meet, players)


def tree(meet: Meet, players: Sequence[Any]) -> Any:
    """Neighbours meet, round after round; an odd player out, the last, gets a bye."""
    while len(players) > 1:
        players = [reduce(meet, players[i : i + 2]) for i in range(0, len(players), 2)]
    return players[0]


def world_cup(meet: Meet, players: Sequence[Any]) -> Any:
    """Eight sequential groups, the larger ones first, then a tree of their winners."""
    size, spare = divmod(len(players), _GROUPS)
    cuts = [group * size + min(group, spare) for group in range(_GROUPS + 1)]
    return tree(meet, [sequential(meet, players[a:b]) for a, b in pairwise(cuts) if a < b])


def _knockout(game: Game) -> Played:
    """An outright winner wins any bracket, so only the other rows play."""
    bracket = STRATEGIES[game.strategy].bracket or sequential
    winners = game.outright.copy()
    for part in blocks(len(game.open_rows), 1, cells=1 << 13):
        rows = game.open_rows[part]
        winners[rows] = bracket(partial(cycles.meet, game.matches, rows), game.order.tolist())
    return Played(winners)


def _most_wins(game: Game) -> Played:
    winners = game.outright.copy()
    counts = game.open_histogram
    most = counts == counts.max(axis=1, keepdims=True)
    winners[game.open_rows] = cycles.best_among(game.matches.scores[game.open_rows], most)
    return Played(winners)


def _watched(game: Game) -> Played:
    return cycles.watch_cycles(game.matches, game.order, STRATEGIES[game.strategy].on_cycle)


class Strategy(NamedTuple):
    title: str
    summary: str
    bracket: Bracket | None = None  # a knockout needs only this
    rule: Callable[[Game], Played] = _knockout
    shuffles: bool = True  # with no order given: a seeded random one, or else 0, 1, 2…
    on_cycle: cycles.OnCycle = "count"


STRATEGIES = {
    "sequential": Strategy(
        "Sequential", "The winner stays on and meets the next class.", sequential, shuffles=False
    ),
    "tree": Strategy("Tree", "Neighbours meet, round after round.", tree, shuffles=False),
    "random": Strategy(
        "Random orders", "The class that wins most sequential tournaments.", rule=_most_wins
    ),
    "world-cup": Strategy("World Cup", "Eight sequential groups, then a tree.", world_cup),
    "skip": Strategy(
        "Skip",
        "Sequential, but on meeting a cycle start afresh with the next two classes.",
        rule=_watched,
        on_cycle="skip",
    ),
    "break": Strategy(
        "Break",
        "Sequential, but on meeting a cycle drop its least likely class.",
        rule=_watched,
        on_cycle="break",
    ),
}


def check_strategy(name: str) -> Strategy:
    if not isinstance(name, str) or name not in STRATEGIES:
        raise ValueError(f"unknown strategy {name!r}; choose from {', '.join(STRATEGIES)}")
    return STRATEGIES[name]


class Game:
    """One strategy played on n rows. `winners` is ready; the rest is worked out on first use."""

    def __init__(
        self,
        matches: Matches,
        strategy: str = "sequential",
        order: ArrayLike | None = None,
        tournaments: int = 1000,
        seed: int = 0,
        progress: Progress = None,
    ) -> None:
        how = check_strategy(strategy)
        check_count(tournaments, "tournaments")
        self.matches = matches
        self.strategy = strategy
        self._tournaments = tournaments
        self._seed = seed
        self._progress = progress
        self.order = matches.classes
        if order is not None:
            given = _check_orders(order, matches.classes, several=strategy == "random")
            self.order = given[0]
            if strategy == "random":
                self.orders = given
        elif how.shuffles:
            self.order = random_orders(len(self.order), 1, seed)[0]
        self._played = how.rule(self)
        self._progress = None  # what is worked out later is no part of the work reported on
        self.winners = self._played.winners

    @lazy
    def orders(self) -> np.ndarray:
        """The orders behind `histogram`."""
        return random_orders(len(self.order), self._tournaments, self._seed)

    @lazy
    def outright(self) -> np.ndarray:
        """The class that beats all others, or −1."""
        leader, outright = cycles.leaders(self.matches, self.matches.rows)
        return np.where(outright, leader, -1)

    @lazy
    def open_rows(self) -> np.ndarray:
        """The rows with no outright winner: only there can the order matter."""
        return np.flatnonzero(self.outright < 0)

    @lazy
    def open_histogram(self) -> np.ndarray:
        """`histogram[open_rows]`."""
        if not len(self.open_rows):  # spare drawing the orders
            return np.zeros((0, len(self.order)), dtype=np.int32)
        return count_winners(self.matches, self.open_rows, self.orders, self._progress)

    @lazy
    def histogram(self) -> np.ndarray:
        """n × N: how many sequential tournaments in random orders each class wins."""
        return self._all_rows(self.open_histogram, len(self.orders))

    @lazy
    def typical_winners(self) -> np.ndarray:
        """2^H of `histogram`: 1 where the order never matters."""
        spread = np.ones(len(self.winners))
        spread[self.open_rows] = typical_winners(self.open_histogram)
        return spread

    @lazy
    def top_cycle(self) -> np.ndarray:
        """n × N: the members of the smallest set that beats every class outside it."""
        return self._all_rows(cycles.top_cycles(self.matches, self.open_rows), True)

    @lazy
    def triangles(self) -> np.ndarray:
        """The number of 3-cycles anywhere in the game."""
        return cycles.count_triangles(self.matches.wins(self.matches.rows), len(self.order))

    @lazy
    def top_triangles(self) -> np.ndarray:
        """The number of 3-cycles within the top cycle: those that can change the winner."""
        size = self.top_cycle[self.open_rows].sum(axis=1)
        # Each member beats every outsider, and no outsider has that many wins.
        within = self.matches.wins(self.open_rows) - (len(self.order) - size)[:, None]
        triangles = np.zeros_like(self.winners)
        triangles[self.open_rows] = cycles.count_triangles(within.clip(min=0), size)
        return triangles

    @property
    def has_cycle(self) -> np.ndarray:
        return self.triangles > 0

    @lazy
    def met(self) -> Played:
        """`.cycles` and `.longest`: what skip, break, or a sequential pass in `order` meets."""
        return _watched(self) if self._played.cycles is None else self._played

    @lazy
    def confidence(self) -> np.ndarray:
        """1 / Σ_j exp(−S_wj) for the winner w.

        With D = 0 this is the posterior of w. It is at most ½ if any class beats w.
        """
        confidence = np.empty(len(self.winners))
        for part in blocks(*self.matches.scores.shape):
            margins = self.matches.margins(self.matches.rows[part], self.winners[part])
            margins[np.isnan(margins)] = 0
            confidence[part] = 1 / np.exp(-margins.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT)).sum(
                axis=1
            )
        return confidence

    def __repr__(self) -> str:
        changed = np.count_nonzero(self.winners != self.matches.scores.argmax(axis=1))
        return (
            f"Game: {self.strategy}, {len(self.order)} classes, {len(self.winners):,} rows\n"
            f"  winners: {np.array2string(self.winners, threshold=12)}\n"
            f"  rows that the correction changed: {changed:,}; "
            f"with no outright winner: {len(self.open_rows):,}"
        )

    def _all_rows(self, open_values: np.ndarray, outright_value: int) -> np.ndarray:
        """n × N, from the values of the open rows and that of an outright winner."""
        table = np.zeros(self.matches.scores.shape, dtype=open_values.dtype)
        table[self.matches.rows, self.outright] = outright_value
        table[self.open_rows] = open_values
        return table


def play(
    scores: ArrayLike,
    D: ArrayLike,
    strategy: str = "sequential",
    order: ArrayLike | None = None,
    tournaments: int = 1000,
    seed: int = 0,
    progress: Progress = None,
) -> Game:
    """Pick each row's class by a tournament in which i beats j when s_i − s_j − D_ij > 0.

    Ties go to the larger score, then to the lower index.

    Parameters
    ----------
    scores : n × N log-likelihoods
    D : the N × N correction, as from `correction_matrix`
    strategy : "sequential", "tree", "random", "world-cup", "skip" or "break"
    order : the classes as they enter, optional
        By default 0, 1, 2… for "sequential" and "tree", and drawn from `seed` for the others.
    tournaments : how many orders "random" plays, unless they are given as the rows of `order`
    progress : a callback that is told the fraction done, optional

    Examples
    --------
    >>> play([[0.2, 0.1, 0], [5, 0, 0]], [[0, 1, -1], [-1, 0, 1], [1, -1, 0]])
    Game: sequential, 3 classes, 2 rows
      winners: [2 0]
      rows that the correction changed: 1; with no outright winner: 1
    """
    return Game(Corrected(scores, D), strategy, order, tournaments, seed, progress)


def _check_orders(order: ArrayLike, classes: np.ndarray, several: bool) -> np.ndarray:
    orders = np.atleast_2d(order)
    right_count = len(orders) >= 1 if several else len(orders) == 1
    if not (
        right_count and orders.shape[1:] == classes.shape and (np.sort(orders) == classes).all()
    ):
        raise ValueError(f"an order must list each class from 0 to {classes[-1]} once")
    return orders.astype(np.intp)
