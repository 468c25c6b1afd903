"""Forests learned from a table: their probabilities, and the reasons for them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lrcore.forests.learned.folds import Folds
from lrcore.forests.learned.gaps import Regression
from lrcore.forests.learned.models import Scorer, Terms, class_pairs, pair_numbers
from lrcore.forests.learned.profile import Profile
from lrcore.helpers.batches import Progress, blocks, split_rows
from lrcore.helpers.checks import check_groups
from lrcore.tables.learning.calibration import log_softmax
from lrcore.tables.learning.encoding import (
    Columns,
    as_table,
    check_weights,
    class_numbers,
    may_hold_gaps,
)
from lrcore.tables.learning.selection import Search, Setting, candidates
from lrcore.tournament.matches import Corrected, Pairwise
from lrcore.tournament.strategies import Game

if TYPE_CHECKING:
    import networkx as nx

_MANY_CLASSES = 20  # from here on, playing only the matches that matter saves time
_MOST_REPEATED = 5_000_000  # cells of a table whose whole weights are written out as rows


class Explanation(NamedTuple):
    """ln P(winner) / P(rival) for one row: `prior`, plus `nodes`, plus `edges`.

    `nodes` is indexed by column name and `edges` by pairs of names, the largest terms first.
    What gaps add, by joining known columns or by leaving doubt, is shared among their nodes.
    Where pairs of classes have their own forests and those disagree, as in a cycle, `prior` also
    holds the part of the odds that is due to no column.
    """

    winner: Any
    rival: Any
    log_odds: float
    prior: float
    nodes: pd.Series
    edges: pd.Series

    def __repr__(self) -> str:
        terms = [*self.nodes.items(), *((" × ".join(ends), v) for ends, v in self.edges.items())]
        top = sorted(terms, key=lambda term: -abs(term[1]))[:5]
        rest = self.log_odds - self.prior - sum(value for _, value in top)
        lines = [f"{v:+8.2f}  {name}" for name, v in [("prior", self.prior), *top, ("rest", rest)]]
        return "\n".join([f"{self.winner} over {self.rival}: log-odds {self.log_odds:.2f}", *lines])


class Importances(NamedTuple):
    """How far each column's and each pair's term moves the log-odds, on average, largest first."""

    nodes: pd.Series
    edges: pd.Series

    def __repr__(self) -> str:
        return "\n".join(part[:5].round(2).to_string() for part in self if len(part))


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

    def predict(self, X: Any) -> np.ndarray:
        x, size = self.columns.read(X), len(self.classes)
        winners = np.full(len(x), -1)
        if size == 2 and not may_hold_gaps(x):  # one form is half the work of two
            winners = (self.scorer.mixed(self.scorer.match(0, 1)).scores(x)[:, 0] < 0).astype(int)
        elif size >= _MANY_CLASSES and not self.scorer.per_class and not may_hold_gaps(x):
            for part in blocks(len(x), size, cells=1 << 21):
                winners[part] = self.scorer.clear_winners(x[part])
        if (rest := winners < 0).any():
            winners[rest] = self.scores(x if rest.all() else x[rest]).argmax(axis=1)
        return self.classes[winners]

    def log_probabilities(self, X: Any) -> np.ndarray:
        return log_softmax(self.scores(self.columns.read(X)))

    def scores(self, x: np.ndarray) -> np.ndarray:
        """n × N log probabilities, up to a constant a row.

        Where each pair of classes has its own forests, they are the log confidences of the
        tournament, whose winner is lifted to the top.
        """
        parts = blocks(len(x), len(self.scorer.links), cells=1 << 21)
        return np.concatenate([self._scores(self._values(x[part])) for part in parts])

    def game(self, x: np.ndarray) -> Game:
        """The tournament that decides these rows."""
        return self._game(self._values(x))

    def explain(self, row: Any, i: int | None = None, j: int | None = None) -> Explanation:
        """Why one row favours class i, by default its winner, over j, by default the next best."""
        x = self.columns.read(one_row(row))
        if len(x) != 1:
            raise ValueError(f"explain takes one row, not {len(x)}")
        ranking = np.argsort(-self.scores(x)[0], kind="stable").tolist()
        i = ranking[0] if i is None else i
        j = ranking[ranking[0] == i] if j is None else j
        if i == j:
            raise ValueError(f"{self.classes.tolist()[j]!r} is not another class")
        terms = self.terms(x[0], i, j)
        named = self._named(terms.nodes, terms.edges)
        return Explanation(self.classes[i], self.classes[j], terms.total, terms.prior, *named)

    def terms(self, row: np.ndarray, i: int, j: int) -> Terms:
        """One row of numbers' score of class i less that of class j, split into its terms."""
        [values] = self._values(row[None])
        [scores] = self._scores(values[None])
        mix = 1.0 * self._mix(values, i) - self._mix(values, j)
        prior, nodes, edges = self.scorer.explain(row, mix * self.setting.scale)
        if (gaps := np.isnan(row) & self.marginalised).any():
            nodes[gaps] = 0
            edges |= {(s, t): 0.0 for s, t in edges if gaps[s] or gaps[t]}
            joined = gaps & np.isin(np.arange(len(row)), list(edges))
            shared = joined if joined.any() and self.setting.rounds == 1 else gaps
            nodes[shared] = (mix @ values - Terms(prior, nodes, edges).total) / shared.sum()
        return Terms(float(scores[i] - scores[j]) - Terms(0, nodes, edges).total, nodes, edges)

    def importances(self, X: Any) -> Importances:
        """Each term's mean distance from its usual value, between a row's two likeliest classes.

        At most 500 rows are used, and their 50 commonest contests.
        """
        x, size = self.columns.read(X), len(self.classes)
        x = x[np.random.default_rng(0).permutation(len(x))[:500]]
        top = np.sort(np.argsort(-self.scores(x), kind="stable")[:, :2])
        contests = sorted(split_rows(top @ [size, 1]), key=lambda each: -len(each[1]))[:50]
        unit = self.setting.scale / sum(len(rows) for _, rows in contests)
        nodes, edges = np.zeros(x.shape[1]), dict[tuple[int, int], float]()
        for contest, rows in contests:
            _, *terms, ends = self.scorer.split(x, self.scorer.match(*divmod(contest, size)))
            by_node, by_edge = (unit * np.abs(t[rows] - t.mean(axis=0)).sum(axis=0) for t in terms)
            nodes += by_node
            edges |= {pair: edges.get(pair, 0) + v for pair, v in zip(ends, by_edge, strict=True)}
        return Importances(*self._named(nodes, edges))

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
        sides = np.eye(size)[class_pairs(size)]
        odds = np.exp(values.clip(-700, 700))
        log_confidences = -np.log1p(1 / odds @ sides[:, 0] + odds @ sides[:, 1])
        return Game(Pairwise(values, log_confidences), "random")

    def _scores(self, values: np.ndarray) -> np.ndarray:
        if self.scorer.per_class:
            return values
        game = self._game(values)
        scores = game.matches.scores.copy()
        behind = np.flatnonzero(scores.argmax(axis=1) != game.winners)
        scores[behind, game.winners[behind]] = scores[behind].max(axis=1) + 1e-9
        return scores

    def _mix(self, values: np.ndarray, c: int) -> np.ndarray:
        """The share of each form in one row's score of class c.

        A log confidence is the mean of the class's margins, each weighted by that rival's chance of
        winning, less the entropy of those weights.
        """
        classes = np.arange(len(self.classes))
        if self.scorer.per_class:
            return classes == c
        forms, signs = pair_numbers(len(classes))[c], np.sign(classes - c)
        chances = np.exp(log_softmax(-signs * values[None, forms]))[0]
        return np.bincount(forms, signs * chances, len(values))

    def _named(
        self, nodes: np.ndarray, edges: dict[tuple[int, int], float]
    ) -> tuple[pd.Series, pd.Series]:
        names = np.array(self.columns.names, dtype=object)
        ends = np.array(list(edges), dtype=int).reshape(-1, 2)
        values = np.array(list(edges.values()), dtype=float)
        first, second = (np.argsort(-np.abs(part), kind="stable") for part in (nodes, values))
        pairs = pd.MultiIndex.from_arrays(names[ends[second].T], names=["s", "t"])
        return pd.Series(nodes[first], names[first]), pd.Series(values[second], pairs)


def learn(
    X: Any,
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
    table = as_table(X)
    y, classes = class_numbers(labels, len(table))
    groups = None if groups is None else check_groups(groups, len(y))
    units, numbers = (groups, None) if folds is None else (folds.units, folds.numbers)
    if weights is not None:
        rows, weights = _weighted_rows(check_weights(weights, len(y)), table.shape[1])
        table, (y, classes) = table.take(rows, axis=0), class_numbers(classes[y[rows]], len(rows))
        units, numbers = (None if each is None else each[rows] for each in (units, numbers))
    units = units if units is not None and np.ptp(units) else None
    columns = Columns()
    x = columns.learn(table, y, units)
    profile = Profile(x, y, columns.categories)
    unsettled = "auto" in (k, rounds) or (method == "auto" and (k, rounds) != (0, 1))
    search, tried = Search(profile, weights, seed, bounded=unsettled), list[Setting]()
    report = progress or (lambda done: None)
    if setting is None:
        settings = candidates(profile, method, k, rounds, numeric)
        setting = settings[0]
        if unsettled or units is not None:
            setting, tried = search.choose(
                settings if unsettled else [setting],
                *(k == "auto", rounds == "auto", units, numbers),
                lambda done: report(0.8 * done),
            )
    scorer = search.fit(setting, lambda done: report(0.8 + 0.2 * done if tried else done))
    family = scorer.family
    if setting.rounds > 1:
        sample = family.features(family.encode(x[:: len(x) // 2000 + 1]))
        scorer = scorer._replace(regression=Regression(family, sample))
    report(1)
    setting = setting._replace(k=min(setting.k, len(family.linked) - 1))
    marginalised = ~(family.gaps & profile.telling_gaps)
    return Learned(classes, search.priors, columns, scorer, setting, tried, marginalised)


def one_row(row: Any) -> Any:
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
