"""One row's game in full, for drawing: its graph, its matches in order and its cycles."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lrcore.helpers.lazy import lazy
from lrcore.tournament.cycles import Challenge, Sequel, count_triangles, top_cycles, watch_cycles
from lrcore.tournament.matches import Index, Matches
from lrcore.tournament.random_orders import count_winners, random_orders
from lrcore.tournament.strategies import Game, check_strategy

if TYPE_CHECKING:
    import networkx as nx


class Match(NamedTuple):
    """`round` counts from 1; `margin` is the winner's; `flipped`: the lower score won.

    Under skip and break a match may close a `cycle`, in which each class loses to the next. `then`
    says what follows: a "restart" with the next two classes, a "fall back" on the largest score,
    or the "drop" of class `dropped`.
    """

    round: int
    first: int
    second: int
    winner: int
    margin: float
    flipped: bool
    cycle: tuple[int, ...] = ()
    then: Sequel = ""
    dropped: int = -1

    @property
    def loser(self) -> int:
        return self.second if self.winner == self.first else self.first


class _OneRow(Matches):
    def __init__(self, matches: Matches, row: int) -> None:
        self.scores, self._all, self._row = matches.scores[[row]], matches, matches.rows[row]

    def margin(self, rows: Index, i: Index, j: Index) -> np.ndarray:
        return self._all.margin(rows + self._row, i, j)


class RowGame:
    """The game of one row of `matches`.

    In the N × N arrays `margins`, `beats` and `flipped`, entry [i, j] is about i beating j.
    """

    def __init__(self, matches: Matches, row: int = 0) -> None:
        self._matches = matches = _OneRow(matches, row)
        self.scores = matches.scores[0]
        pairs = matches.rows, matches.classes[:, None], matches.classes
        margins = matches.margin(*pairs)
        self.margins = np.where(np.isnan(margins), 0.0, margins)
        self.beats = matches.beats(*pairs)
        self.flipped = self.beats & ~matches.ahead(*pairs)
        self.wins = self.beats.sum(axis=1)
        self.triangles = int(count_triangles(self.wins, len(self.wins)))

    @lazy
    def top_cycle(self) -> np.ndarray:
        """The classes of the smallest set that beats all others: one, if it wins outright."""
        return np.flatnonzero(top_cycles(self._matches, self._matches.rows)[0])

    @lazy
    def in_cycle(self) -> np.ndarray:
        """N × N: whether i's win over j lies on some cycle."""
        # The k classes with most wins beat all the rest exactly when they hold every such win.
        ranked = np.argsort(-self.wins, kind="stable")
        closes = np.cumsum(self.wins[ranked]) == np.cumsum(np.arange(len(ranked))[::-1])
        tier = np.empty_like(ranked)
        tier[ranked] = np.cumsum(closes) - closes
        return self.beats & (tier[:, None] == tier)

    def histogram(self, tournaments: int = 1000, seed: int = 0) -> np.ndarray:
        """How many sequential tournaments in random orders each class wins."""
        orders = random_orders(len(self.wins), tournaments, seed)
        return count_winners(self._matches, self._matches.rows, orders)[0]

    def winner(self, strategy: str, order: Sequence[int] | np.ndarray) -> int:
        return int(Game(self._matches, strategy, order).winners[0])

    def played(self, strategy: str, order: Sequence[int] | np.ndarray) -> list[Match]:
        """The matches of a knockout, of skip or of break, in the order played."""
        how, order = check_strategy(strategy), Game(self._matches, order=order).order
        if how.on_cycle != "count":
            steps: list[Challenge] = []
            watch_cycles(self._matches, order, how.on_cycle, steps)
            return [self._match(number, step) for number, step in enumerate(steps, start=1)]
        if how.bracket is None:
            raise ValueError(f"the strategy {strategy!r} plays many orders, not one")
        log: list[Match] = []
        rounds = dict.fromkeys(order.tolist(), 0)

        def meet(i: int, j: int) -> int:
            log.append(match := self._match(max(rounds[i], rounds[j]) + 1, Challenge(i, j)))
            rounds[match.winner] = match.round
            return match.winner

        how.bracket(meet, list(rounds))
        return log

    def _match(self, number: int, step: Challenge) -> Match:
        i, j, cycle, then, dropped = step
        won = (i, j) if self.beats[i, j] else (j, i)
        margin, flipped = float(self.margins[won]), bool(self.flipped[won])
        return Match(number, i, j, won[0], margin, flipped, cycle, then, dropped)

    def example_cycles(self, limit: int = 10, first: int = -1) -> list[tuple[int, int, int]]:
        """Up to `limit` triangles, those through class `first` or the strongest classes first.

        Each class of a triangle loses to the next.
        """
        ranked = self.contenders(len(self.wins))
        ranked = ranked[np.argsort(ranked != first, kind="stable")]
        loses = self.in_cycle.T[np.ix_(ranked, ranked)]
        triangles = (
            (int(ranked[a]), int(ranked[a + b]), int(ranked[a + c]))
            for a in np.flatnonzero(loses.any(axis=1))
            for b, c in np.argwhere(loses[a, a:, None] & loses[a:, a:] & loses[a:, a])
        )
        return list(islice(triangles, limit))

    def contenders(self, limit: int) -> np.ndarray:
        """Up to `limit` classes, by wins and then by score: the top cycle comes first."""
        return np.lexsort((-self.scores, -self.wins))[:limit]

    def graph(self, names: Sequence[str] | None = None) -> nx.DiGraph:
        """Edges point at the winner and carry `margin`, `flipped` and `in_cycle`."""
        import networkx as nx

        nodes = range(len(self.wins)) if names is None else names
        graph = nx.DiGraph()
        for node, score, wins in zip(nodes, self.scores.tolist(), self.wins.tolist(), strict=True):
            graph.add_node(node, score=score, wins=wins)
        for i, j in np.argwhere(self.beats):
            graph.add_edge(
                nodes[j],
                nodes[i],
                margin=float(self.margins[i, j]),
                flipped=bool(self.flipped[i, j]),
                in_cycle=bool(self.in_cycle[i, j]),
            )
        return graph

    def __repr__(self) -> str:
        top = np.array2string(self.top_cycle, threshold=12)
        return f"RowGame: {len(self.wins)} classes, top cycle {top}, triangles: {self.triangles:,}"
