"""The automatic forests as a scikit-learn classifier."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from lrcore.helpers.batches import Progress
from lrcore.helpers.checks import check_groups
from lrcore.tables.learning.encoding import AnyTable, as_rows
from lrcore.tables.learning.learner import Learner

RandomState = int | np.integer | np.random.RandomState | None


@dataclass(eq=False, repr=False)
class ForestClassifier(ClassifierMixin, BaseEstimator, Learner):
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

    random_state: RandomState = 0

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
        numbers = check_groups(groups, len(table))
        seed = seed_of(self.random_state)
        return self.learn(table, labels, sample_weight, numbers, seed=seed, progress=progress)

    def _read(self, X: AnyTable) -> np.ndarray:
        check_is_fitted(self, "model_")
        return super()._read(validate_data(self, as_rows(X), skip_check_array=True, reset=False))

    def _two(self, first: Hashable, second: Hashable, order: Sequence[int]) -> tuple[int, int]:
        check_is_fitted(self, "model_")
        return super()._two(first, second, order)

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
