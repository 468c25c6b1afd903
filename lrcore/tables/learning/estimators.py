"""scikit-learn classifiers whose classes meet in pairs, and a tournament picks the winner."""

from __future__ import annotations

from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, _safe_indexing, check_random_state, get_tags
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted, column_or_1d, has_fit_parameter, validate_data

from lrcore.correction import correction_matrix
from lrcore.forests.learned.folds import assign_folds, leaving_every_class
from lrcore.helpers.batches import Progress, split_rows, stages
from lrcore.helpers.checks import check_groups
from lrcore.tables.learning.calibration import log_softmax
from lrcore.tables.learning.encoding import as_table, check_weights, class_numbers
from lrcore.tables.learning.learner import Explanation, Importances, learn, one_row
from lrcore.tournament.matches import Corrected
from lrcore.tournament.strategies import Game, check_strategy

if TYPE_CHECKING:
    import networkx as nx

RandomState = int | np.random.RandomState | None
_SCORERS = ("predict_joint_log_proba", "predict_log_proba", "predict_proba", "decision_function")
_STRENGTHS = (0.0, 0.25, 0.5, 1.0)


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
        X: Any,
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
        table, labels = as_table(X), _labels(y)
        validate_data(self, table, skip_check_array=True)
        self.learned_ = learned = learn(
            *(table, labels, self.method, self.k, self.rounds, self.numeric),
            weights=sample_weight,
            groups=groups,
            seed=_seed(self.random_state),
            progress=progress,
        )
        self.classes_, self.class_prior_ = learned.classes, learned.priors
        self.numeric_, self.method_, self.k_, self.rounds_ = learned.setting[:4]
        self.model_, self.trials_, self.scale_ = (
            learned.scorer,
            learned.tried,
            learned.setting.scale,
        )
        return self

    def predict(self, X: Any) -> np.ndarray:
        table = self._table(X)
        return self.learned_.predict(table)

    def predict_proba(self, X: Any) -> np.ndarray:
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: Any) -> np.ndarray:
        return log_softmax(self.predict_joint_log_proba(X))

    def predict_joint_log_proba(self, X: Any) -> np.ndarray:
        """The n × N score matrix, priors included. Its softmax is `predict_proba`.

        If each class has one forest, it is the log prior plus `scale_` × the log-likelihood of the
        standardised or binned columns. Otherwise it holds the log confidences.
        """
        table = self._table(X)
        return self.learned_.scores(self.learned_.columns.read(table))

    def tournament(self, X: Any) -> Game:
        """The game that decides these rows, with its confidence, cycles and winner histogram."""
        table = self._table(X)
        return self.learned_.game(self.learned_.columns.read(table))

    def explain(self, row: Any, rival: Any = None) -> Explanation:
        """Why one row's winner is likelier than `rival`, by default the runner-up."""
        table = self._table(one_row(row))
        return self.learned_.explain(table, j=None if rival is None else self._index(rival))

    def importances(self, X: Any) -> Importances:
        """The columns, and the pairs of columns, that move these rows' log-odds most."""
        table = self._table(X)
        return self.learned_.importances(table)

    def graphs(self, first: Any = None, second: Any = None) -> tuple[nx.Graph, nx.Graph]:
        """The forests of two classes as they face each other, by default the first two.

        Nodes are column names. After boosting, a graph is the weighted union of its rounds.
        """
        check_is_fitted(self)
        i = 0 if first is None else self._index(first)
        j = int(i == 0) if second is None else self._index(second)
        if i == j:
            raise ValueError(f"{second!r} is not another class")
        return self.learned_.graphs(i, j)

    def _index(self, label: Any) -> int:
        if (index := pd.Index(self.classes_).get_indexer([label])[0]) < 0:
            raise ValueError(f"{label!r} is not a class")
        return int(index)

    def _table(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, as_table(X), skip_check_array=True, reset=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class TournamentClassifier(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """A KL-corrected tournament over the per-class log scores of `estimator`.

    The priors that the estimator assumes, `priors_`, are kept out of D.

    Parameters
    ----------
    strength
        The multiple of D to apply: 1 is the paper's, and 0 is `estimator` itself. The correction
        can do harm, so "auto" takes the least of 0, ¼, ½ and 1 that makes the fewest errors under
        those priors, if the gain is beyond chance: on the training rows, or on held-out `groups`.
    gate, strategy
        As in `correction_matrix` and `play`.
    per_batch
        Estimate D afresh from each batch's first-pass labels, for batches that share a speaker, a
        device or a site. A row's class then depends on its batch, and without `groups` "auto" is 1.
    random_state
        Seeds the folds and the orders of play.

    >>> from sklearn.naive_bayes import GaussianNB
    >>> model = TournamentClassifier(GaussianNB(), strength=1)
    >>> model.fit([[-4], [0], [4], [0], [1], [2]], list("pppqqq")).predict([[1], [9]]).tolist()
    ['q', 'p']
    """

    def __init__(
        self,
        estimator: Any,
        strength: float | str = "auto",
        gate: float | None = 1.0,
        strategy: str = "random",
        per_batch: bool = False,
        random_state: RandomState = 0,
    ) -> None:
        self.estimator = estimator
        self.strength = strength
        self.gate = gate
        self.strategy = strategy
        self.per_batch = per_batch
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        progress: Progress = None,
    ) -> Self:
        """Fit the estimator and D. The arguments are those of `ForestClassifier.fit`."""
        number = isinstance(self.strength, Real) and np.isfinite(float(self.strength))
        if not number and self.strength != "auto":
            raise ValueError(f'strength must be "auto" or a number, not {self.strength!r}')
        check_strategy(self.strategy)
        settings = self.estimator.get_params().items()
        if any(name.endswith("decision_function_shape") and v == "ovo" for name, v in settings):
            raise ValueError('"ovo" scores pairs, not classes: use decision_function_shape="ovr"')
        X = X if hasattr(X, "shape") or isinstance(X, list) else np.asarray(X)
        count = len(X) if isinstance(X, list) else X.shape[0]
        labels, self.classes_ = class_numbers(_labels(y), count)
        weights = None if sample_weight is None else check_weights(sample_weight, count)
        groups = None if groups is None else check_groups(groups, count)
        self.seed_ = _seed(self.random_state)
        scores = self._fit(X, labels, weights, groups)
        validate_data(self, X, skip_check_array=True)

        counts = np.ones(count) if weights is None else weights
        costs = counts * (self.priors_ / np.bincount(labels, counts))[labels]
        if number or (self.per_batch and groups is None):
            self.strength_ = float(self.strength) if number else 1.0
        else:
            if groups is None:
                winners = self._by_strength(X, scores)
            else:
                winners = self._held_out(X, labels, weights, groups, progress)
            wrong = (winners != labels).astype(int)
            gain, spread = (
                (wrong[0] - wrong) @ costs,
                (wrong[0] != wrong) @ (costs**2 / counts.clip(min=1)),
            )
            self.strength_ = _STRENGTHS[(gain * (gain**2 > 4 * spread)).round(12).argmax()]
        if progress:
            progress(1)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if not self.strength_:
            return self.estimator_.predict(X)
        return self.classes_[self.tournament(X).winners]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's confidence, scaled to sum to 1. The winner's is never below another's."""
        check_is_fitted(self)
        if not self.strength_ and hasattr(self.estimator_, "predict_proba"):
            return self.estimator_.predict_proba(X)
        game, correction = self._game(self._scores(X), self.strength_)
        logs = log_softmax(game.matches.scores)
        logs -= np.log(np.exp(logs) @ np.exp(correction.T.clip(-300, 300)) + 1e-300)
        logs[game.matches.rows, game.winners] = logs.max(axis=1) + 1e-9
        return np.exp(log_softmax(logs))

    def predict_log_proba(self, X: Any) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def tournament(self, X: Any) -> Game:
        """The game that decides these rows, with its confidence, cycles and winner histogram."""
        check_is_fitted(self)
        return self._game(self._scores(X), self.strength_)[0]

    def _fit(
        self, X: Any, labels: np.ndarray, weights: np.ndarray | None, groups: np.ndarray | None
    ) -> np.ndarray:
        """Fit the estimator and D, and return the rows' scores."""
        sizes, (prefix, last) = np.bincount(labels, weights), _last_step(self.estimator)
        if not sizes.all():
            raise ValueError(f"the class {self.classes_.tolist()[sizes.argmin()]!r} has no weight")
        if weights is not None and not has_fit_parameter(last, "sample_weight"):
            raise ValueError(f"{type(last).__name__} takes no sample_weight")
        given = {"sample_weight": weights, "groups": groups}.items()
        extras = {prefix + k: v for k, v in given if v is not None and has_fit_parameter(last, k)}
        self.estimator_ = clone(self.estimator).fit(X, self.classes_[labels], **extras)
        self.priors_ = _assumed_priors(self.estimator_, self.classes_, sizes)
        offered = [name for name in _SCORERS if hasattr(self.estimator_, name)]
        if not offered:
            raise ValueError(f"{type(self.estimator).__name__} gives no score for each class")
        said = self.estimator_.predict(X)
        for self.scorer_ in offered:  # clipped probabilities may not rank as the model does
            scores = self._scores(X)
            if np.isfinite(scores).all() and (self.classes_[scores.argmax(axis=1)] == said).all():
                break
        self.correction_ = correction_matrix(scores, labels, self.gate, self.priors_, weights)
        return scores

    def _held_out(
        self,
        X: Any,
        labels: np.ndarray,
        weights: np.ndarray | None,
        groups: np.ndarray,
        progress: Progress,
    ) -> np.ndarray:
        """strengths × rows: the winners in each group, under a fit that did not see it."""
        winners = np.full((len(_STRENGTHS), len(labels)), -1)
        folds = assign_folds(labels, groups=groups, seed=self.seed_)
        for held, _ in stages(leaving_every_class(folds.held, labels), progress):
            twin, rest, at = clone(self), np.flatnonzero(~held), np.flatnonzero(held)
            twin.classes_, twin.seed_ = self.classes_, self.seed_
            part = None if weights is None else weights[rest]
            twin._fit(_safe_indexing(X, rest), labels[rest], part, groups[rest])
            for _, own in split_rows(groups[at]):
                batch = _safe_indexing(X, at[own])
                winners[:, at[own]] = twin._by_strength(batch, twin._scores(batch))
        return winners

    def _by_strength(self, X: Any, scores: np.ndarray) -> np.ndarray:
        plain = pd.Index(self.classes_).get_indexer(self.estimator_.predict(X))
        return np.array([plain, *(self._game(scores, s)[0].winners for s in _STRENGTHS[1:])])

    def _game(self, scores: np.ndarray, strength: float) -> tuple[Game, np.ndarray]:
        correction = self.correction_
        if self.per_batch:
            correction = correction_matrix(scores, None, self.gate, self.priors_)
        correction = strength * correction
        return Game(Corrected(scores, correction), self.strategy, seed=self.seed_), correction

    def _scores(self, X: Any) -> np.ndarray:
        with np.errstate(divide="ignore"):
            scores = getattr(self.estimator_, self.scorer_)(X)
            scores = np.log(scores) if self.scorer_ == "predict_proba" else scores
        return np.outer(scores, [-0.5, 0.5]) if scores.ndim == 1 else scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags


def _labels(y: Any) -> np.ndarray:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    # scikit-learn would turn pandas's nullable integers and booleans into floats.
    return column_or_1d(y.to_numpy() if isinstance(y, pd.Series) else y, warn=True)


def _seed(state: RandomState) -> int:
    return state if isinstance(state, int) else int(check_random_state(state).randint(2**31))


def _last_step(estimator: Any) -> tuple[str, Any]:
    """The classifier within pipelines and fitted searches, and the prefix of its parameters."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    if not isinstance(estimator, Pipeline):
        return "", estimator
    prefix, last = _last_step(estimator.steps[-1][1])
    return f"{estimator.steps[-1][0]}__{prefix}", last


def _assumed_priors(estimator: Any, classes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The priors in a fitted model's scores: its own, or the class sizes as it weighted them."""
    model = _last_step(estimator)[1]
    if hasattr(model, "class_log_prior_"):
        priors = np.exp(model.class_log_prior_)
    elif isinstance(weighting := getattr(model, "class_weight", None), str):  # "balanced"
        priors = np.ones(len(classes))
    else:
        weighted = sizes * compute_class_weight(weighting, classes=classes, y=classes)
        priors = getattr(model, "class_prior_", getattr(model, "priors_", weighted))
    priors = np.asarray(priors, dtype=float).clip(min=1e-300)
    return priors / priors.sum()
