"""Forests learned from a table: their probabilities, and the reasons for them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lrcore.forests.learned.pairs import facing
from lrcore.forests.learned.profile import Profile
from lrcore.helpers.batches import Progress, blocks, part_of, split_rows
from lrcore.helpers.checks import check_weights
from lrcore.helpers.probabilities import log_softmax
from lrcore.tables.learning.encoding import AnyTable, Columns, as_rows, class_numbers, may_hold_gaps
from lrcore.tables.learning.explanation import Explanation, Importances
from lrcore.tables.learning.selection import Search, Setting, Wanted
from lrcore.tournament.matches import Corrected, Pairwise
from lrcore.tournament.strategies import Game

if TYPE_CHECKING:
    import networkx as nx

_LEAST_LEAD = 1e-9  # of a tournament's winner, in its row's scores
_MANY_CLASSES = 20  # from here on, playing only the matches that matter saves time
_MOST_REPEATED = 5_000_000  # cells of a table whose whole weights are written out as rows
_BLOCK = 1 << 21  # scores worked out at a time
_OVERFLOW = 700  # a larger log-odds has no exponential
_TYPICAL_ROWS = 500  # that importances are averaged over,
_TYPICAL_MATCHES = 50  # in their commonest matches
_SEARCH_SHARE = 0.8  # of the time of a fit


@dataclass(eq=False)
class Learner:
    """`ForestClassifier` without scikit-learn, which is slow to import.

    Within it, classes i and j are places in `classes_`, `x` is a table as numbers, and `values` are
    the scaled values of the forms of `model_`.

    >>> Learner(k=0, rounds=1).learn([[0.1], [0.3], [2.0], [2.4]], [0, 0, 1, 1]).predict([[3]])
    array([1])
    """

    method: str = "auto"
    k: int | str = "auto"
    rounds: int | str = "auto"
    numeric: str = "auto"

    def learn(
        self,
        X: AnyTable,
        labels: ArrayLike,
        weights: ArrayLike | None = None,
        groups: np.ndarray | None = None,
        setting: Setting | None = None,
        seed: int = 0,
        progress: Progress = None,
    ) -> Self:
        """Search and fit; or fit, as it is, a `setting` that a search has tried.

        `groups` are numbers from 0. Those of folds make the search use these folds.
        """
        table = as_rows(X)
        y, self.classes_ = class_numbers(labels, len(table))
        counts = np.ones(len(y))
        if weights is not None:
            rows, counts = _weighted_rows(check_weights(weights, len(y)), table.shape[1])
            table = table.take(rows, axis=0)
            y, self.classes_ = class_numbers(self.classes_[y[rows]], len(rows))
            groups = None if groups is None else groups[rows]
        if groups is not None and not np.ptp(groups):  # a lone group cannot be held out
            groups = None

        self._columns = Columns()
        profile = Profile(self._columns.learn(table, y, groups), y, self._columns.categories)
        search = Search(
            profile, Wanted(self.method, self.k, self.rounds, self.numeric), counts, seed
        )
        self.trials_: list[Setting] = []
        if setting is None:
            setting, self.trials_ = search.choose(groups, part_of(progress, 0, _SEARCH_SHARE))
        self.model_ = search.fit(
            setting, part_of(progress, _SEARCH_SHARE if self.trials_ else 0, 1)
        )
        if progress:
            progress(1)

        family = self.model_.family
        self.setting_ = setting._replace(k=min(setting.k, len(family.linked) - 1))
        self.numeric_, self.method_, self.k_, self.rounds_, *_ = self.setting_
        self.scale_ = setting.scale
        self.class_prior_ = search.priors
        self._marginalised = ~(family.gaps & profile.telling_gaps)  # where a gap tells nothing
        return self

    def predict(self, X: AnyTable) -> np.ndarray:
        x = self._read(X)
        size = len(self.classes_)
        if size < _MANY_CLASSES or self.model_.per_class or may_hold_gaps(x):
            return self.classes_[self._scores(x).argmax(axis=1)]
        parts = blocks(len(x), size, _BLOCK)
        winners = np.concatenate([self.model_.clear_winners(x[part]) for part in parts])
        unclear = winners < 0
        winners[unclear] = self._scores(x[unclear]).argmax(axis=1)
        return self.classes_[winners]

    def predict_proba(self, X: AnyTable) -> np.ndarray:
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: AnyTable) -> np.ndarray:
        return log_softmax(self.predict_joint_log_proba(X))

    def predict_joint_log_proba(self, X: AnyTable) -> np.ndarray:
        """The n × N score matrix, priors included. Its softmax is `predict_proba`.

        If each class has one forest, it is the log prior plus `scale_` × the log-likelihood of the
        standardised or binned columns. Otherwise it holds the log confidences of the tournament,
        whose winner is lifted to the top.
        """
        return self._scores(self._read(X))

    def tournament(self, X: AnyTable) -> Game:
        """The game that decides these rows, with its confidence, cycles and winner histogram."""
        x = self._read(X)
        size = len(self.classes_)
        if self.model_.per_class or size == 2:
            return Game(Corrected(self._scores(x), np.zeros((size, size))), "random")
        return self._game(self._values(x))

    def explain(
        self, row: AnyTable, rival: Hashable = None, winner: Hashable = None
    ) -> Explanation:
        """Why one row favours `winner` over `rival`: by default, its two likeliest classes."""
        x = self._read(_one_row(row))
        if len(x) != 1:
            raise ValueError(f"explain takes one row, not {len(x)}")
        [scores] = self._scores(x)
        i, j = self._two(winner, rival, np.argsort(-scores, kind="stable").tolist())
        [values] = self._values(x)
        mix = self._mix(values, i) - self._mix(values, j)
        constant, [nodes], [edges], ends = self.model_.split(x, mix * self.scale_)

        if (gaps := np.isnan(x[0]) & self._marginalised).any():
            columns = self.model_.family.linked[ends]
            nodes[gaps] = edges[gaps[columns].any(axis=0)] = 0
            # What marginalising adds comes through the gaps' edges, unless forests are boosted.
            joined = gaps & np.isin(np.arange(len(gaps)), columns)
            shared = joined if joined.any() and self.rounds_ == 1 else gaps
            nodes[shared] = (mix @ values - constant - nodes.sum() - edges.sum()) / shared.sum()
        log_odds = float(scores[i] - scores[j])
        prior = float(log_odds - nodes.sum() - edges.sum())
        named = self._named(nodes, edges, ends)
        return Explanation(self.classes_[i], self.classes_[j], log_odds, prior, *named)

    def importances(self, X: AnyTable) -> Importances:
        """Each term's mean distance from its usual value, between a row's two likeliest classes."""
        x = self._read(X)
        x = x[np.random.default_rng(0).permutation(len(x))[:_TYPICAL_ROWS]]
        size = len(self.classes_)
        i, j = np.sort(np.argsort(-self._scores(x), kind="stable")[:, :2]).T
        matches = sorted(split_rows(i * size + j), key=lambda match: -len(match[1]))
        matches = matches[:_TYPICAL_MATCHES]
        unit = self.scale_ / sum(len(rows) for _, rows in matches)

        nodes = np.zeros(x.shape[1])
        edges = np.zeros(self.model_.links.shape[2:])
        for pair, rows in matches:
            _, *terms, ends = self.model_.split(x, self.model_.match(*divmod(pair, size)))
            by_node, by_edge = (unit * np.abs(t[rows] - t.mean(axis=0)).sum(axis=0) for t in terms)
            nodes += by_node
            edges[*ends] += by_edge
        return self._named(nodes, edges[edges > 0], np.argwhere(edges > 0).T)

    def graphs(self, first: Hashable = None, second: Hashable = None) -> tuple[nx.Graph, ...]:
        """The forests of two classes as they face each other, by default the first two.

        Nodes are column names. After boosting, a graph is the weighted union of its rounds.
        """
        import networkx as nx

        i, j = self._two(first, second, range(2))
        names = self._columns.names
        graphs = nx.empty_graph(names), nx.empty_graph(names)
        forests = self.model_.links[facing(self.model_.owners, i, j)]
        for graph, links in zip(graphs, forests, strict=True):
            ends = np.argwhere(np.triu(links)).T
            weights = links[*ends].tolist()
            graph.add_weighted_edges_from(zip(*self._names(ends), weights, strict=True))
        return graphs

    def _read(self, X: AnyTable) -> np.ndarray:
        return self._columns.read(X)

    def _two(self, first: Hashable, second: Hashable, order: Sequence[int]) -> tuple[int, int]:
        """The places of two classes. One that is not named is the first free one in `order`."""
        classes = list(self.classes_)
        for label in (first, second):
            if label is not None and label not in classes:
                raise ValueError(f"{label!r} is not a class")
        i = order[0] if first is None else classes.index(first)
        j = next(c for c in order if c != i) if second is None else classes.index(second)
        if i == j:
            raise ValueError(f"{second!r} is not another class")
        return i, j

    def _names(self, ends: np.ndarray) -> np.ndarray:
        """2 × edges: the names of their ends."""
        return np.array(self._columns.names, dtype=object)[self.model_.family.linked[ends]]

    def _named(self, nodes: np.ndarray, edges: np.ndarray, ends: np.ndarray) -> Importances:
        """Terms by their columns' names, the largest first."""
        pairs = pd.MultiIndex.from_arrays(self._names(ends), names=["s", "t"])
        both = pd.Series(nodes, self._columns.names), pd.Series(edges, pairs)
        return Importances(*(t.sort_values(key=abs, ascending=False, kind="stable") for t in both))

    def _values(self, x: np.ndarray) -> np.ndarray:
        gaps = np.isnan(x) & self._marginalised if may_hold_gaps(x) else None
        return self.scale_ * self.model_.scores(x, gaps, self.scale_)

    def _game(self, values: np.ndarray) -> Game:
        """Of classes that meet in pairs."""
        first, second = np.eye(len(self.classes_))[self.model_.owners.T]
        odds = np.exp(values.clip(-_OVERFLOW, _OVERFLOW))
        log_confidences = -np.log1p(1 / odds @ first + odds @ second)
        return Game(Pairwise(values, log_confidences), "random")

    def _scores(self, x: np.ndarray) -> np.ndarray:
        scores = np.empty((len(x), len(self.classes_)))
        for part in blocks(len(x), len(self.model_.owners), _BLOCK):
            values = self._values(x[part])
            if self.model_.per_class:
                scores[part] = values
            elif len(self.classes_) == 2:
                scores[part] = values @ [[0.5, -0.5]]
            else:
                game = self._game(values)
                scores[part] = lifted(game.matches.scores, game.winners)
        return scores

    def _mix(self, values: np.ndarray, c: int) -> np.ndarray:
        """The share of each form in one row's score of class c.

        A log confidence is the mean of the class's margins, each weighted by that rival's chance of
        winning, less the entropy of those weights.
        """
        signs = np.subtract.reduce(c == self.model_.owners.T, dtype=float)  # of c, in each form
        if self.model_.per_class:
            return signs
        rival_odds = abs(signs) * np.exp((-signs * values).clip(max=_OVERFLOW))
        return signs * rival_odds / (1 + rival_odds.sum())


def lifted(scores: np.ndarray, winners: np.ndarray) -> np.ndarray:
    """`scores`, changed in place so that each row's winner is at the top."""
    behind = np.flatnonzero(scores.argmax(axis=1) != winners)
    scores[behind, winners[behind]] = scores[behind].max(axis=1) + _LEAST_LEAD
    return scores


def _one_row(row: AnyTable) -> AnyTable:
    """A series, a dict or a list of values as a table. A table stays as it is."""
    if isinstance(row, pd.Series | dict):
        return pd.DataFrame([dict(row.items())])
    return [row] if np.ndim(row) == 1 else row


def _weighted_rows(weights: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers and their weights. Whole weights count rows; others are scaled to a mean of 1."""
    if not (weights % 1).any() and weights.sum() * width <= _MOST_REPEATED:
        rows = np.repeat(np.arange(len(weights)), weights.astype(int))
        return rows, np.ones(len(rows))
    rows = np.flatnonzero(weights)
    return rows, weights[rows] / weights[rows].mean()
