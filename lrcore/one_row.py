"""One row's game in full, for drawing: its graph, its matches in order and its cycles."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from lrcore.helpers.lazy import lazy
from lrcore.tournament.cycles import Challenge, OnCycle, count_triangles, watch_cycles
from lrcore.tournament.matches import Index, Matches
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
    then: Literal["", "restart", "fall back", "drop"] = ""
    dropped: int = -1

    @property
    def loser(self) -> int:
        return self.second if self.winner == self.first else self.first


class _OneRow(Matches):
    def __init__(self, matches: Matches, row: int) -> None:
        self.scores = matches.scores[[row]]
        self._all = matches
        self._row = matches.rows[row]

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
        return np.flatnonzero(Game(self._matches).top_cycle)

    def histogram(self, tournaments: int = 1000, seed: int = 0) -> np.ndarray:
        """How many sequential tournaments in random orders each class wins."""
        return Game(self._matches, tournaments=tournaments, seed=seed).histogram[0]

    def winner(self, strategy: str, order: Sequence[int] | np.ndarray) -> int:
        return int(Game(self._matches, strategy, order).winners[0])

    def played(self, strategy: str, order: Sequence[int] | np.ndarray) -> list[Match]:
        """The matches of a knockout, of skip or of break, in the order played."""
        how = check_strategy(strategy)
        order = Game(self._matches, order=order).order
        if how.on_cycle != "count":
            return self._watched(order, how.on_cycle)
        if how.bracket is None:
            raise ValueError(f"the strategy {strategy!r} plays many orders, not one")
        log: list[Match] = []
        last_round = dict.fromkeys(order.tolist(), 0)

        def meet(i: int, j: int) -> int:
            match = self._match(max(last_round[i], last_round[j]) + 1, i, j)
            log.append(match)
            last_round[match.winner] = match.round
            return match.winner

        how.bracket(meet, order.tolist())
        return log

    def _watched(self, order: np.ndarray, action: OnCycle) -> list[Match]:
        challenges: list[Challenge] = []
        watch_cycles(self._matches, order, action, challenges)
        log = []
        for number, (champion, player, cycle) in enumerate(challenges, start=1):
            match = self._match(number, champion, player)._replace(cycle=cycle)
            if cycle and action == "break":
                weakest = min(cycle, key=lambda each: (self.scores[each], -each))
                match = match._replace(then="drop", dropped=weakest)
            elif cycle:
                match = match._replace(then="restart" if challenges[number:] else "fall back")
            log.append(match)
        return log

    def _match(self, number: int, i: int, j: int) -> Match:
        won = (i, j) if self.beats[i, j] else (j, i)
        return Match(number, i, j, won[0], float(self.margins[won]), bool(self.flipped[won]))

    def example_cycles(self, limit: int = 10, first: int = -1) -> list[tuple[int, ...]]:
        """Up to `limit` triangles, those through class `first` or the strongest classes first.

        Each class of a triangle loses to the next.
        """
        ranked = sorted(self.contenders().tolist(), key=lambda each: each != first)
        loses = self.beats.T[np.ix_(ranked, ranked)]
        triangles = (  # each is found once, from its class of highest rank, a
            (ranked[a], ranked[a + b], ranked[a + c])
            for a in range(len(ranked))
            for b, c in np.argwhere(loses[a, a:, None] & loses[a:, a:] & loses[a:, a])
        )
        return list(islice(triangles, min(limit, self.triangles)))

    def contenders(self, limit: int | None = None) -> np.ndarray:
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
            margin, flipped = float(self.margins[i, j]), bool(self.flipped[i, j])
            graph.add_edge(nodes[j], nodes[i], margin=margin, flipped=flipped, in_cycle=False)
        for component in nx.strongly_connected_components(graph):
            nx.set_edge_attributes(graph.subgraph(component), True, "in_cycle")
        return graph

    def __repr__(self) -> str:
        top = np.array2string(self.top_cycle, threshold=12)
        return f"RowGame: {len(self.wins)} classes, top cycle {top}, triangles: {self.triangles:,}"
