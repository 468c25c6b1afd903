"""One row's game in full, for drawing: its graph, its matches in order and its cycles."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lrcore.lazy import lazy
from lrcore.tournament.cycles import count_triangles, top_cycles
from lrcore.tournament.matches import Matches
from lrcore.tournament.random_orders import count_winners, random_orders
from lrcore.tournament.strategies import STRATEGIES

if TYPE_CHECKING:
    import networkx as nx


class Match(NamedTuple):
    """`round` counts from 1; `margin` is the winner's; `flipped`: the lower score won."""

    round: int
    first: int
    second: int
    winner: int
    margin: float
    flipped: bool


class RowGame:
    """The game of one row of `matches`.

    In the N × N arrays `margins`, `beats` and `flipped`, entry [i, j] is about i beating j.
    """

    def __init__(self, matches: Matches, row: int = 0) -> None:
        self._matches, self._rows = matches, matches.rows[[row]]
        self.scores = matches.scores[row]
        pairs = self._rows, matches.classes[:, None], matches.classes
        margins = matches.margin(*pairs)
        self.margins = np.where(np.isnan(margins), 0.0, margins)
        self.beats = matches.beats(*pairs)
        self.flipped = self.beats & ~matches.ahead(*pairs)
        self.wins = self.beats.sum(axis=1)
        self.triangles = int(count_triangles(self.wins, len(self.wins)))

    @lazy
    def top_cycle(self) -> np.ndarray:
        """The classes of the smallest set that beats all others: one, if it wins outright."""
        return np.flatnonzero(top_cycles(self._matches, self._rows)[0])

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
        return count_winners(self._matches, self._rows, orders)[0]

    def played(self, strategy: str, order: Sequence[int] | np.ndarray) -> list[Match]:
        """The matches of a knockout strategy, in the order played."""
        bracket = STRATEGIES[strategy].bracket
        if bracket is None:
            raise ValueError(f"the strategy {strategy!r} has no fixed bracket")
        log: list[Match] = []
        rounds = dict.fromkeys(map(int, order), 0)

        def meet(i: int, j: int) -> int:
            won = (i, j) if self.beats[i, j] else (j, i)
            rounds[won[0]] = stage = max(rounds[i], rounds[j]) + 1
            log.append(
                Match(stage, i, j, won[0], float(self.margins[won]), bool(self.flipped[won]))
            )
            return won[0]

        bracket(meet, list(rounds))
        return log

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
