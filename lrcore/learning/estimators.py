"""scikit-learn classifiers whose classes meet in pairs, and a tournament picks the winner."""

from __future__ import annotations

from collections.abc import Iterator
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from lrcore.batches import Progress, blocks
from lrcore.correction import correction_matrix
from lrcore.learning.encoding import Columns, as_table
from lrcore.learning.models import class_pairs
from lrcore.learning.selection import Search
from lrcore.tournament.matches import Corrected, Pairwise
from lrcore.tournament.strategies import Game

if TYPE_CHECKING:
    import networkx as nx

_MANY_CLASSES = 20  # from here on, playing only the matches that matter saves time
_SCORERS = ("predict_joint_log_proba", "predict_log_proba", "predict_proba", "decision_function")


class Explanation(NamedTuple):
    """The log-odds of `winner` over `rival` for one row: `prior`, plus `nodes`, plus `edges`.

    `nodes` is indexed by column name and `edges` by pairs of names, the largest terms first.
    """

    winner: Any
    rival: Any
    log_odds: float
    prior: float
    nodes: pd.Series
    edges: pd.Series


class _GameClassifier(ClassifierMixin, BaseEstimator):
    """Every prediction follows from `_games`."""

    def _games(self, X: Any) -> Iterator[Game]:
        raise NotImplementedError

    def predict(self, X: Any) -> np.ndarray:
        winners = np.concatenate([game.winners for game in self._games(X)])
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's confidence, scaled to sum to 1. The winner's is never below another's."""
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: Any) -> np.ndarray:
        return np.concatenate([_log_probabilities(game) for game in self._games(X)])

    def _learn_classes(self, y: Any, n_rows: int) -> np.ndarray:
        if y is None:
            raise ValueError("fit requires y to be passed, but the target y is None")
        # scikit-learn would turn pandas's nullable integers and booleans into floats.
        labels = column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)
        codes, self.classes_ = pd.factorize(labels, sort=True)
        if len(labels) != n_rows:
            raise ValueError(f"there are {n_rows} rows but {len(labels)} labels")
        if (codes < 0).any():
            raise ValueError(f"row {codes.argmin()} has no label: y holds NaN")
        if labels.dtype.kind == "f" and not all(c.is_integer() for c in self.classes_):
            raise ValueError("Unknown label type: y is continuous, not a set of classes")
        if len(self.classes_) < 2:
            raise ValueError(
                "a classifier needs two or more classes, and y holds one class or none"
            )
        return codes


class ForestClassifier(_GameClassifier):
    """Forests of any mix of numeric and categorical columns, gaps allowed.

    method: "chow-liu", "discriminative" or "joint".
    k: the most edges in a forest. With rounds=1, k=0 is naive Bayes.
    rounds: of boosting; 1 is the plain pair of forests.
    numeric: how numeric columns are modelled, "gaussian", "bins" or "soft_bins", which share a
        value between two levels. Boosting softens "bins" too, unless most columns have few values.

    Cross-validation settles whatever is "auto"; if that is only `numeric`, a rule does. The choice
    is in `method_`, `k_`, `rounds_` and `numeric_`, and every setting tried is in `trials_`.
    """

    def __init__(
        self,
        method: str = "auto",
        k: int | str = "auto",
        rounds: int | str = "auto",
        numeric: str = "auto",
    ) -> None:
        self.method = method
        self.k = k
        self.rounds = rounds
        self.numeric = numeric

    def fit(self, X: Any, y: Any, progress: Progress = None) -> Self:
        table = as_table(X)
        labels = self._learn_classes(y, len(table))
        validate_data(self, table, skip_check_array=True)
        self.columns_ = Columns()
        x = self.columns_.learn(table, labels)
        search = Search(x, labels, self.columns_.categories, **self.get_params())
        self.model_, chosen, self.trials_ = search.fit(progress)
        self.numeric_, self.method_, self.k_, self.rounds_ = chosen[:4]
        self.scale_ = chosen.scale
        return self

    def predict(self, X: Any) -> np.ndarray:
        x, size = self._read(X), len(self.classes_)
        if size == 2:
            return self.classes_[(self._values(x)[:, 0] < 0).astype(int)]
        winners = np.full(len(x), -1)
        if not self.model_.per_class and size >= _MANY_CLASSES:
            for part in blocks(len(x), size, cells=1 << 21):
                winners[part] = self.model_.clear_winners(x[part])
        if (rest := winners < 0).any():
            games = self._play(x if rest.all() else x[rest])
            winners[rest] = np.concatenate([game.winners for game in games])
        return self.classes_[winners]

    def predict_joint_log_proba(self, X: Any) -> np.ndarray:
        """The n × N score matrix: log-likelihoods plus log priors, if each class has one forest.

        The likelihood is that of the standardised or binned columns. Forests for pairs of classes
        define none; their scores are log confidences.
        """
        x = self._read(X)
        if self.model_.per_class:
            return self.model_.scores(x)
        return np.concatenate([_log_probabilities(game) for game in self._play(x)])

    def tournament(self, X: Any) -> Game:
        """The game that decides these rows, with its confidence, cycles and winner histogram."""
        return self._game(self._read(X))

    def graphs(self, first: Any = None, second: Any = None) -> tuple[nx.Graph, nx.Graph]:
        """The forests of two classes as they face each other, by default the first two.

        Nodes are column names. After boosting, a graph is the weighted union of its rounds.
        """
        import networkx as nx

        check_is_fitted(self)
        i = 0 if first is None else self._index(first)
        j = int(i == 0) if second is None else self._index(second, other_than=i)
        names = [self.columns_.names[column] for column in self.model_.family.linked]
        graphs = nx.empty_graph(self.columns_.names), nx.empty_graph(self.columns_.names)
        for graph, links in zip(graphs, self.model_.between(i, j)[1], strict=True):
            ends = np.argwhere(np.triu(links))
            graph.add_weighted_edges_from((names[s], names[t], float(links[s, t])) for s, t in ends)
        return graphs

    def explain(self, row: Any, rival: Any = None) -> Explanation:
        """Why one row's winner beats `rival`, by default the runner-up."""
        if isinstance(row, pd.Series | dict):
            row = pd.Series(row).to_frame().T
        x = self._read([row] if np.ndim(row) == 1 else row)
        if len(x) != 1:
            raise ValueError(f"explain takes one row, not {len(x)}")
        i, j = np.argsort(-_log_probabilities(next(self._play(x)))[0], kind="stable")[:2]
        j = j if rival is None else self._index(rival, other_than=i)
        terms, names = self.model_.explain(x[0], i, j), self.columns_.names
        pairs = pd.MultiIndex.from_tuples(
            [(names[s], names[t]) for s, t in terms.edges], names=["s", "t"]
        )
        nodes, edges = (
            (self.scale_ * pd.Series(values, index, float)).sort_values(key=abs, ascending=False)
            for values, index in ((terms.nodes, names), (list(terms.edges.values()), pairs))
        )
        odds, prior = self.scale_ * terms.total, self.scale_ * terms.prior
        return Explanation(self.classes_[i], self.classes_[j], odds, prior, nodes, edges)

    def _index(self, label: Any, other_than: int = -1) -> int:
        index = pd.Index(self.classes_).get_indexer([label])[0]
        if index < 0 or index == other_than:
            raise ValueError(f"{label!r} is not {'a' if index < 0 else 'another'} class")
        return int(index)

    def _read(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        table = as_table(X)
        validate_data(self, table, skip_check_array=True, reset=False)
        return self.columns_.read(table)

    def _games(self, X: Any) -> Iterator[Game]:
        return self._play(self._read(X))

    def _play(self, x: np.ndarray) -> Iterator[Game]:
        for part in blocks(len(x), len(self.model_.links), cells=1 << 21):
            yield self._game(x[part])

    def _values(self, x: np.ndarray) -> np.ndarray:
        return (self.model_.duel() if len(self.classes_) == 2 else self.model_).scores(x)

    def _game(self, x: np.ndarray) -> Game:
        values, size = self._values(x) * self.scale_, len(self.classes_)
        if self.model_.per_class or size == 2:
            scores = values * [0.5, -0.5] if size == 2 else values
            return Game(Corrected(scores, np.zeros((size, size))), "random")
        sides = np.eye(size)[class_pairs(size)]
        odds = np.exp(values.clip(-300, 300))
        log_confidences = -np.log1p(1 / odds @ sides[:, 0] + odds @ sides[:, 1])
        return Game(Pairwise(values, log_confidences), "random")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class TournamentClassifier(MetaEstimatorMixin, _GameClassifier):
    """A KL-corrected tournament over the per-class log scores of `estimator`.

    strength: the multiple of D to apply; 1 is the paper's. The correction can do harm, so "auto"
        takes the least of 0, ¼, ½ and 1 that makes the fewest errors on the training rows.
    gate, strategy: as in `correction_matrix` and `play`.
    per_batch: estimate D afresh from each batch's first-pass labels, for batches that share a
        speaker, a device or a site. "auto" is then 1, and a row's class depends on its batch.
    """

    def __init__(
        self,
        estimator: Any,
        strength: float | str = "auto",
        gate: float | None = 1.0,
        strategy: str = "random",
        per_batch: bool = False,
    ) -> None:
        self.estimator = estimator
        self.strength = strength
        self.gate = gate
        self.strategy = strategy
        self.per_batch = per_batch

    def fit(self, X: Any, y: Any) -> Self:
        number = isinstance(self.strength, Real) and np.isfinite(float(self.strength))
        if not number and self.strength != "auto":
            raise ValueError(f'strength must be "auto" or a number, not {self.strength!r}')
        settings = self.estimator.get_params().items()
        if any(name.endswith("decision_function_shape") and v == "ovo" for name, v in settings):
            raise ValueError('"ovo" scores pairs, not classes: use decision_function_shape="ovr"')
        X = X if hasattr(X, "shape") or isinstance(X, list) else np.asarray(X)
        labels = self._learn_classes(y, len(X) if isinstance(X, list) else X.shape[0])
        self.estimator_ = clone(self.estimator).fit(X, self.classes_[labels])
        validate_data(self, X, skip_check_array=True)
        scores, self.priors_ = self._scores(X), np.bincount(labels) / len(labels)
        self.correction_ = correction_matrix(scores, labels, self.gate, self.priors_)

        def errors(strength: float) -> int:
            return (self._game(scores, strength * self.correction_).winners != labels).sum()

        if self.strength == "auto":
            self.strength_ = 1.0 if self.per_batch else min((0.0, 0.25, 0.5, 1.0), key=errors)
        else:
            self.strength_ = float(self.strength)
        return self

    def tournament(self, X: Any) -> Game:
        """The game that decides these rows, with its confidence, cycles and winner histogram."""
        check_is_fitted(self)
        scores, correction = self._scores(X), self.correction_
        if self.per_batch:
            correction = correction_matrix(scores, None, self.gate, self.priors_)
        return self._game(scores, self.strength_ * correction)

    def _games(self, X: Any) -> Iterator[Game]:
        yield self.tournament(X)

    def _game(self, scores: np.ndarray, correction: np.ndarray) -> Game:
        return Game(Corrected(scores, correction), self.strategy)

    def _scores(self, X: Any) -> np.ndarray:
        for name in _SCORERS:
            if hasattr(self.estimator_, name):
                with np.errstate(divide="ignore"):
                    scores = getattr(self.estimator_, name)(X)
                    scores = np.log(scores) if name == "predict_proba" else scores
                return np.outer(scores, [-0.5, 0.5]) if scores.ndim == 1 else scores
        raise ValueError(f"{type(self.estimator).__name__} gives no score for each class")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags


def _log_probabilities(game: Game) -> np.ndarray:
    """The log of 1 / Σ_j exp(−S_cj) for each class c, with the winner lifted to the top."""
    matches = game.matches
    logs = matches.scores.copy()  # already right, up to a constant, unless there is a correction
    if isinstance(matches, Corrected) and matches.correction.any():
        logs -= logs.max(axis=1, keepdims=True).clip(min=-1e300)
        logs -= np.log(np.exp(logs) @ np.exp(matches.correction.T.clip(-300, 300)) + 1e-300)
    logs = logs.clip(min=-1e300)
    logs -= logs.max(axis=1, keepdims=True)
    logs[matches.rows, game.winners] = 1e-9
    return logs - np.log(np.exp(logs).sum(axis=1, keepdims=True))
