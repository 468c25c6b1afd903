"""The automatic forests as a scikit-learn classifier."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from lrcore.helpers.batches import Progress
from lrcore.helpers.probabilities import log_softmax
from lrcore.tables.learning.encoding import AnyTable, Rows, as_rows
from lrcore.tables.learning.explanation import Explanation, Importances
from lrcore.tables.learning.learner import learn, one_row
from lrcore.tournament.strategies import Game

if TYPE_CHECKING:
    import networkx as nx

RandomState = int | np.integer | np.random.RandomState | None


class ForestClassifier(ClassifierMixin, BaseEstimator):
    """Forests of any mix of numeric and categorical columns, gaps allowed.

    Cross-validation settles whatever is "auto" (if that is only `numeric`, a rule does) and
    calibrates the probabilities. The choice is in `method_`, `k_`, `rounds_` and `numeric_`, and
    every setting tried is in `trials_`.

    Parameters
    ----------
    method
        "chow-liu", "discriminative", "joint", or "least-error", which is never boosted.
    k
        The most edges in a forest. With rounds=1, k=0 is naive Bayes.
    rounds
        Of boosting; 1 is the plain pair of forests.
    numeric
        How numeric columns are modelled: "gaussian", "bins" or "soft_bins", which share a value
        between two levels. Boosting softens "bins" too, unless most have few values.
    random_state
        Seeds the folds and boosting's draws.

    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = ForestClassifier(k=0, rounds=1).fit(X, y)
    >>> model.score(X, y) > 0.9, model.importances(X).nodes.index[-1]
    (True, 'sepal width (cm)')
    """

    def __init__(
        self,
        method: str = "auto",
        k: int | str = "auto",
        rounds: int | str = "auto",
        numeric: str = "auto",
        random_state: RandomState = 0,
    ) -> None:
        self.method = method
        self.k = k
        self.rounds = rounds
        self.numeric = numeric
        self.random_state = random_state

    def fit(
        self,
        X: AnyTable,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        progress: Progress = None,
    ) -> Self:
        """Learn the forests.

        Parameters
        ----------
        sample_weight
            How much each row counts. Whole numbers stand for that many rows.
        groups
            A name for each row, such as its speaker or its day. Groups are held out whole, so the
            choices and the probabilities are those for new groups.
        progress
            Told the fraction done.
        """
        labels = check_target(y)
        table = validate_data(self, as_rows(X), skip_check_array=True)
        self.learned_ = learned = learn(
            table,
            labels,
            self.method,
            self.k,
            self.rounds,
            self.numeric,
            weights=sample_weight,
            groups=groups,
            seed=seed_of(self.random_state),
            progress=progress,
        )
        self.numeric_, self.method_, self.k_, self.rounds_, *_ = learned.setting
        self.scale_ = learned.setting.scale
        self.classes_ = learned.classes
        self.class_prior_ = learned.priors
        self.model_ = learned.scorer
        self.trials_ = learned.tried
        return self

    def predict(self, X: AnyTable) -> np.ndarray:
        table = self._table(X)
        return self.learned_.predict(table)

    def predict_proba(self, X: AnyTable) -> np.ndarray:
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: AnyTable) -> np.ndarray:
        return log_softmax(self.predict_joint_log_proba(X))

    def predict_joint_log_proba(self, X: AnyTable) -> np.ndarray:
        """The n × N score matrix, priors included. Its softmax is `predict_proba`.

        If each class has one forest, it is the log prior plus `scale_` × the log-likelihood of the
        standardised or binned columns. Otherwise it holds the log confidences.
        """
        table = self._table(X)
        return self.learned_.scores(self.learned_.columns.read(table))

    def tournament(self, X: AnyTable) -> Game:
        """The game that decides these rows, with its confidence, cycles and winner histogram."""
        table = self._table(X)
        return self.learned_.game(self.learned_.columns.read(table))

    def explain(self, row: AnyTable, rival: Hashable = None) -> Explanation:
        """Why one row's winner is likelier than `rival`, by default the runner-up."""
        table = self._table(one_row(row))
        return self.learned_.explain(table, j=None if rival is None else self._index(rival))

    def importances(self, X: AnyTable) -> Importances:
        """The columns, and the pairs of columns, that move these rows' log-odds most."""
        table = self._table(X)
        return self.learned_.importances(table)

    def graphs(self, first: Hashable = None, second: Hashable = None) -> tuple[nx.Graph, nx.Graph]:
        """The forests of two classes as they face each other, by default the first two.

        Nodes are column names. After boosting, a graph is the weighted union of its rounds.
        """
        check_is_fitted(self)
        i = 0 if first is None else self._index(first)
        first_other = 1 if i == 0 else 0
        j = first_other if second is None else self._index(second)
        if i == j:
            raise ValueError(f"{second!r} is not another class")
        return self.learned_.graphs(i, j)

    def _index(self, label: Hashable) -> int:
        if (index := pd.Index(self.classes_).get_indexer([label])[0]) < 0:
            raise ValueError(f"{label!r} is not a class")
        return int(index)

    def _table(self, X: AnyTable) -> Rows:
        check_is_fitted(self)
        return validate_data(self, as_rows(X), skip_check_array=True, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def check_target(y: ArrayLike | None) -> np.ndarray:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    # scikit-learn would turn pandas's nullable integers and booleans into floats.
    return column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)


def seed_of(state: RandomState) -> int:
    if isinstance(state, int | np.integer):
        return int(state)
    return int(check_random_state(state).randint(2**31))
