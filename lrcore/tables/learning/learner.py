"""Forests learned from a table: their probabilities, and the reasons for them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lrcore.forests.learned.nested import Terms
from lrcore.forests.learned.pairs import class_pairs, pair_numbers
from lrcore.forests.learned.profile import Profile
from lrcore.forests.learned.scorer import Scorer
from lrcore.helpers.batches import Progress, blocks, split_rows
from lrcore.helpers.checks import check_groups, check_weights
from lrcore.helpers.probabilities import log_softmax
from lrcore.tables.learning.encoding import AnyTable, Columns, as_rows, class_numbers, may_hold_gaps
from lrcore.tables.learning.explanation import Explanation, Importances, named
from lrcore.tables.learning.folds import Folds
from lrcore.tables.learning.selection import Search, Setting, Wanted
from lrcore.tournament.matches import Corrected, Pairwise
from lrcore.tournament.strategies import Game

if TYPE_CHECKING:
    import networkx as nx

LEAST_LEAD = 1e-9  # lifts a tournament's winner to the top of its row's scores
_MANY_CLASSES = 20  # from here on, playing only the matches that matter saves time
_MOST_REPEATED = 5_000_000  # cells of a table whose whole weights are written out as rows
_BLOCK = 1 << 21  # scores worked out at a time
_OVERFLOW = 700  # a larger log-odds has no exponential
_TYPICAL_ROWS = 500  # that importances are averaged over,
_TYPICAL_MATCHES = 50  # in their commonest matches
_SEARCH_SHARE = 0.8  # of the time of a fit


@dataclass(frozen=True, eq=False, repr=False)
class Learned:
    """The result of `learn`. Classes i and j, and the columns of scores, are places in `classes`.

    `X` is a table like the training one, and `x` is `columns.read(X)`.
    """

    classes: np.ndarray
    priors: np.ndarray
    columns: Columns
    scorer: Scorer
    setting: Setting
    tried: list[Setting]
    marginalised: np.ndarray  # the columns in which a gap tells nothing of the class

    def __repr__(self) -> str:
        numeric, method, k, rounds = self.setting[:4]
        return f"{method} forests for {len(self.classes)} classes: {numeric}, {k=}, {rounds=}"

    def predict(self, X: AnyTable) -> np.ndarray:
        x = self.columns.read(X)
        size = len(self.classes)
        winners = np.full(len(x), -1)
        if size == 2 and not may_hold_gaps(x):  # one form is half the work of two
            log_ratio = self.scorer.mixed(self.scorer.match(0, 1)).scores(x)[:, 0]
            winners = (log_ratio < 0).astype(int)
        elif size >= _MANY_CLASSES and not self.scorer.per_class and not may_hold_gaps(x):
            for part in blocks(len(x), size, _BLOCK):
                winners[part] = self.scorer.clear_winners(x[part])
        if (rest := winners < 0).any():
            winners[rest] = self.scores(x if rest.all() else x[rest]).argmax(axis=1)
        return self.classes[winners]

    def log_probabilities(self, X: AnyTable) -> np.ndarray:
        return log_softmax(self.scores(self.columns.read(X)))

    def scores(self, x: np.ndarray) -> np.ndarray:
        """n × N log probabilities, up to a constant a row.

        Where each pair of classes has its own forests, they are the log confidences of the
        tournament, whose winner is lifted to the top.
        """
        parts = blocks(len(x), len(self.scorer.links), _BLOCK)
        return np.concatenate([self._scores(self._values(x[part])) for part in parts])

    def game(self, x: np.ndarray) -> Game:
        """The tournament that decides these rows."""
        return self._game(self._values(x))

    def explain(self, row: AnyTable, i: int | None = None, j: int | None = None) -> Explanation:
        """Why one row favours class i, by default its winner, over j, by default the next best."""
        x = self.columns.read(one_row(row))
        if len(x) != 1:
            raise ValueError(f"explain takes one row, not {len(x)}")
        ranking = np.argsort(-self.scores(x)[0], kind="stable").tolist()
        i = ranking[0] if i is None else i
        j = next(c for c in ranking if c != i) if j is None else j
        if i == j:
            raise ValueError(f"{self.classes.tolist()[j]!r} is not another class")
        terms = self.terms(x[0], i, j)
        nodes, edges = named(self.columns.names, terms.nodes, terms.edges)
        return Explanation(self.classes[i], self.classes[j], terms.total, terms.prior, nodes, edges)

    def terms(self, row: np.ndarray, i: int, j: int) -> Terms:
        """One row of numbers' score of class i less that of class j, split into its terms."""
        [values] = self._values(row[None])
        [scores] = self._scores(values[None])
        mix = self._mix(values, i) - self._mix(values, j)
        prior, [nodes], [by_edge], ends = self.scorer.split(row[None], mix * self.setting.scale)
        edges = dict(zip(ends, by_edge.tolist(), strict=True))
        if (gaps := np.isnan(row) & self.marginalised).any():
            nodes[gaps] = 0
            edges |= {(s, t): 0.0 for s, t in edges if gaps[s] or gaps[t]}
            # What marginalising adds comes through the gaps' edges, unless forests are boosted.
            joined = gaps & np.isin(np.arange(len(row)), list(edges))
            shared = joined if joined.any() and self.setting.rounds == 1 else gaps
            nodes[shared] = (mix @ values - Terms(prior, nodes, edges).total) / shared.sum()
        return Terms(float(scores[i] - scores[j]) - Terms(0, nodes, edges).total, nodes, edges)

    def importances(self, X: AnyTable) -> Importances:
        """Each term's mean distance from its usual value, between a row's two likeliest classes."""
        x = self.columns.read(X)
        x = x[np.random.default_rng(0).permutation(len(x))[:_TYPICAL_ROWS]]
        size = len(self.classes)
        i, j = np.sort(np.argsort(-self.scores(x), kind="stable")[:, :2]).T
        matches = sorted(split_rows(i * size + j), key=lambda match: -len(match[1]))
        matches = matches[:_TYPICAL_MATCHES]
        unit = self.setting.scale / sum(len(rows) for _, rows in matches)

        nodes = np.zeros(x.shape[1])
        edges = defaultdict[tuple[int, int], float](float)
        for pair, rows in matches:
            _, *terms, ends = self.scorer.split(x, self.scorer.match(*divmod(pair, size)))
            by_node, by_edge = (unit * np.abs(t[rows] - t.mean(axis=0)).sum(axis=0) for t in terms)
            nodes += by_node
            for edge, moved in zip(ends, by_edge, strict=True):
                edges[edge] += moved
        return Importances(*named(self.columns.names, nodes, edges))

    def graphs(self, i: int = 0, j: int = 1) -> tuple[nx.Graph, nx.Graph]:
        """The forests of two classes as they face each other, on the column names."""
        import networkx as nx

        names = [self.columns.names[column] for column in self.scorer.family.linked]
        graphs = nx.empty_graph(self.columns.names), nx.empty_graph(self.columns.names)
        for graph, links in zip(graphs, self.scorer.forests(i, j), strict=True):
            ends = np.argwhere(np.triu(links))
            graph.add_weighted_edges_from((names[s], names[t], float(links[s, t])) for s, t in ends)
        return graphs

    def _values(self, x: np.ndarray) -> np.ndarray:
        gaps = np.isnan(x) & self.marginalised if may_hold_gaps(x) else None
        return self.setting.scale * self.scorer.scores(x, gaps, self.setting.scale)

    def _game(self, values: np.ndarray) -> Game:
        size = len(self.classes)
        if self.scorer.per_class or size == 2:
            scores = values if self.scorer.per_class else values * [0.5, -0.5]
            return Game(Corrected(scores, np.zeros((size, size))), "random")
        first, second = np.eye(size)[class_pairs(size).T]
        odds = np.exp(values.clip(-_OVERFLOW, _OVERFLOW))
        log_confidences = -np.log1p(1 / odds @ first + odds @ second)
        return Game(Pairwise(values, log_confidences), "random")

    def _scores(self, values: np.ndarray) -> np.ndarray:
        if self.scorer.per_class:
            return values
        game = self._game(values)
        scores = game.matches.scores.copy()
        behind = np.flatnonzero(scores.argmax(axis=1) != game.winners)
        scores[behind, game.winners[behind]] = scores[behind].max(axis=1) + LEAST_LEAD
        return scores

    def _mix(self, values: np.ndarray, c: int) -> np.ndarray:
        """The share of each form in one row's score of class c.

        A log confidence is the mean of the class's margins, each weighted by that rival's chance of
        winning, less the entropy of those weights.
        """
        classes = np.arange(len(self.classes))
        if self.scorer.per_class:
            return (classes == c).astype(float)
        forms = pair_numbers(len(classes))[c]
        signs = np.sign(classes - c)
        chances = np.exp(log_softmax(-signs * values[forms]))
        return np.bincount(forms, signs * chances, len(values))


def learn(
    X: AnyTable,
    labels: ArrayLike,
    method: str = "auto",
    k: int | str = "auto",
    rounds: int | str = "auto",
    numeric: str = "auto",
    *,
    weights: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    folds: Folds | None = None,
    setting: Setting | None = None,
    seed: int = 0,
    progress: Progress = None,
) -> Learned:
    """`ForestClassifier.fit` without scikit-learn, which is slow to import.

    Parameters
    ----------
    folds
        Those for the search, in place of its own.
    setting
        One that a search has tried, to fit as it is.

    >>> learn([[0.1], [0.3], [2.0], [2.4]], ["low", "low", "high", "high"], k=0, rounds=1)
    chow-liu forests for 2 classes: gaussian, k=0, rounds=1
    """
    table = as_rows(X)
    y, classes = class_numbers(labels, len(table))
    units = None if groups is None else check_groups(groups, len(y))
    fold_numbers = None
    if folds is not None:
        fold_numbers, units, _ = folds
    if weights is not None:
        rows, weights = _weighted_rows(check_weights(weights, len(y)), table.shape[1])
        table = table.take(rows, axis=0)
        y, classes = class_numbers(classes[y[rows]], len(rows))
        units, fold_numbers = (None if of is None else of[rows] for of in (units, fold_numbers))
    if units is not None and not np.ptp(units):  # a lone group cannot be held out
        units = None

    columns = Columns()
    profile = Profile(columns.learn(table, y, units), y, columns.categories)
    search = Search(profile, Wanted(method, k, rounds, numeric), weights, seed)
    tell = progress or (lambda _: None)
    tried: list[Setting] = []
    if setting is None:
        setting, tried = search.choose(units, fold_numbers, lambda done: tell(_SEARCH_SHARE * done))
    start = _SEARCH_SHARE if tried else 0
    scorer = search.fit(setting, lambda done: tell(start + (1 - start) * done))
    tell(1)

    setting = setting._replace(k=min(setting.k, len(scorer.family.linked) - 1))
    marginalised = ~(scorer.family.gaps & profile.telling_gaps)
    return Learned(classes, search.priors, columns, scorer, setting, tried, marginalised)


def one_row(row: AnyTable) -> AnyTable:
    """A series, a dict or a list of values as a table. A table stays as it is."""
    if isinstance(row, pd.Series | dict):
        return pd.DataFrame([dict(row.items())])
    return [row] if np.ndim(row) == 1 else row


def _weighted_rows(weights: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray | None]:
    """Row numbers and their weights. Whole weights count rows; others are scaled to a mean of 1."""
    if not (weights % 1).any() and weights.sum() * width <= _MOST_REPEATED:
        return np.repeat(np.arange(len(weights)), weights.astype(int)), None
    rows = np.flatnonzero(weights)
    return rows, weights[rows] / weights[rows].mean()
